"""The archive, versions, setbacks, blocks, products and firms; three times; URLs respelt."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from chuisou.urls import host_of, page_name, site_of

revision = "4"
down_revision = "3"


def _required(kind: type[sa.types.TypeEngine[Any]], *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _key(name: str) -> sa.Column[int]:
    return sa.Column(name, sa.Integer, primary_key=True, autoincrement=False)


def upgrade() -> None:
    op.rename_table("facts", "metadata")
    op.execute("ALTER TABLE links RENAME COLUMN promise TO score")
    op.drop_index("ix_links_lane")
    op.create_index(
        "ix_links_queue", "links", ["state", "host", "pattern", sa.text("priority DESC")]
    )
    op.add_column("pages", sa.Column("redirects_to", sa.Text))
    op.execute("UPDATE pages SET redirects_to = substr(detail, 4) WHERE reason = 'redirect'")
    _add_blocks()
    _split_times()
    _create_tables()
    _create_products()
    _create_pictures()
    _create_firms()
    _create_changes()
    _respell_urls()


def _add_blocks() -> None:
    op.drop_index("ix_pages_title_key")
    op.add_column("pages", sa.Column("site", sa.Text, nullable=False, server_default=""))
    op.create_index("ix_pages_site", "pages", ["site"])
    op.add_column("texts", sa.Column("kind", sa.Text, nullable=False, server_default=""))
    for name in ("blocks", "locations"):
        op.add_column("texts", sa.Column(name, sa.LargeBinary))
    op.create_table(
        "own_texts",
        _key("page"),
        *_required(sa.Text, "heading", "text"),
        *_required(sa.LargeBinary, "shown"),
    )
    op.create_table(
        "template_lines",
        sa.Column("site", sa.Text, primary_key=True),
        sa.Column("line", sa.BigInteger, primary_key=True, autoincrement=False, index=True),
    )


def _split_times() -> None:
    """Validators now come from archived headers. So each page is fetched whole once more."""
    op.execute("ALTER TABLE pages RENAME COLUMN fetched_at TO first_seen")
    for name in ("last_checked", "last_changed"):
        op.add_column("pages", sa.Column(name, sa.Double))
    op.execute("UPDATE pages SET last_checked = first_seen, last_changed = first_seen")
    with op.batch_alter_table("pages") as pages:
        pages.drop_column("title_key")
        pages.drop_column("etag")
        pages.drop_column("last_modified")
        pages.alter_column("last_checked", nullable=False)
        pages.alter_column("last_changed", nullable=False)


def _create_tables() -> None:
    op.create_table(
        "bodies",
        _key("id"),
        sa.Column("digest", sa.LargeBinary, nullable=False, index=True),
        *_required(sa.Integer, "size"),
        sa.Column("base", sa.Integer, index=True),
        sa.Column("family", sa.Text),
        *_required(sa.LargeBinary, "data"),
    )
    op.create_index("ix_bodies_family", "bodies", ["family"])
    op.create_table(
        "responses",
        _key("page"),
        _key("slot"),
        *_required(sa.Double, "time"),
        *_required(sa.SmallInteger, "status"),
        *_required(sa.Text, "headers", "source"),
        sa.Column("body", sa.Integer, nullable=False, index=True),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "versions",
        _key("page"),
        _key("number"),
        *_required(sa.Double, "since", "until"),
        *_required(sa.Text, "title", "text"),
    )
    op.create_table(
        "setbacks",
        _key("page"),
        sa.Column("host", sa.Text, nullable=False, index=True),
        *_required(sa.Double, "since"),
        *_required(sa.Integer, "refreshes"),
        *_required(sa.Text, "kind", "reason", "detail"),
        *_required(sa.SmallInteger, "stage"),
    )
    op.create_table("stale_originals", sa.Column("url", sa.Text, primary_key=True))
    op.create_table(
        "dropped_filters", _key("slice"), _key("batch"), *_required(sa.LargeBinary, "data")
    )
    host, large = sa.Column("host", sa.Text, primary_key=True), sa.BigInteger()
    op.create_table("host_gaps", host, *_required(sa.LargeBinary, "data"))
    link = large.with_variant(sa.Integer, "sqlite")
    op.create_table(
        "unrendered",
        sa.Column("link", link, primary_key=True, autoincrement=False),
        sa.Column("host", sa.Text, nullable=False, index=True),
        *_required(sa.Text, "gaps"),
        *_required(sa.SmallInteger, "is_due"),
    )


def _create_products() -> None:
    def names() -> list[sa.Column[str]]:
        return [sa.Column(name, sa.Text, primary_key=True) for name in ("name", "unit")]

    large = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "products",
        sa.Column("id", large, primary_key=True, autoincrement=False),
        *_required(sa.LargeBinary, "data"),
    )
    op.create_table("product_texts", _key("page"), *_required(sa.Text, "lines"))
    op.create_table("spec_names", *names(), sqlite_with_rowid=False)
    op.create_table(
        "specs",
        *names(),
        _key("page"),
        *_required(sa.LargeBinary, "ranges"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_specs_page", "specs", ["page"])


def _create_pictures() -> None:
    op.create_table(
        "pictures",
        _key("id"),
        sa.Column("digest", sa.LargeBinary, nullable=False, index=True),
        *_required(sa.Integer, "frame"),
        sa.Column("stage", sa.SmallInteger, nullable=False, index=True),
        *_required(sa.LargeBinary, "transcript", "data"),
    )
    op.create_table(
        "page_pictures",
        _key("page"),
        _key("place"),
        sa.Column("url", sa.Text, nullable=False, index=True),
        sa.Column("digest", sa.LargeBinary, index=True),
        sa.Column("checked", sa.Double),
    )
    op.create_table(
        "picture_texts",
        _key("page"),
        *_required(sa.Text, "text"),
        *_required(sa.LargeBinary, "blocks"),
    )


def _create_firms() -> None:
    op.create_table(
        "profiles",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("site", "seller")),
        sa.Column("firm", sa.BigInteger, nullable=False, index=True),
        *_required(sa.LargeBinary, "data"),
    )
    op.create_table("seller_pages", _key("page"), *_required(sa.Text, "site", "seller"))
    op.create_index("ix_seller_pages_profile", "seller_pages", ["site", "seller"])
    large = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "firms",
        sa.Column("id", large, primary_key=True, autoincrement=False),
        sa.Column("place", sa.Text, nullable=False, index=True),
        *_required(sa.LargeBinary, "data"),
    )


def _create_changes() -> None:
    large = sa.BigInteger().with_variant(sa.Integer, "sqlite")
    op.create_table(
        "changes",
        sa.Column("id", large, primary_key=True, autoincrement=False),
        *(sa.Column(name, sa.Integer, nullable=False, index=True) for name in ("run", "page")),
        *_required(sa.Double, "time"),
        *_required(sa.Text, "kind"),
        sa.Column("data", sa.LargeBinary),
    )
    op.create_table(
        "pending_changes",
        _key("id"),
        sa.Column("page", sa.Integer, nullable=False, index=True),
        *_required(sa.LargeBinary, "data"),
    )


def _respell_urls() -> None:
    """Of added records. One whose right spelling is taken by another page keeps its own."""
    connection = op.get_bind()

    def run(sql: str, **values: object) -> sa.CursorResult[*tuple[Any, ...]]:
        return connection.execute(sa.text(sql), values)

    latest = run("SELECT coalesce(max(revision), 0) FROM pages").scalar_one()
    added = run(
        "SELECT id, url FROM pages WHERE NOT EXISTS (SELECT 1 FROM links l WHERE l.url = pages.url)"
    )
    for key, old, new in [(key, url, new) for key, url in added if (new := page_name(url)) != url]:
        if run("SELECT 1 FROM pages WHERE url = :new", new=new).first():
            continue
        latest, host = latest + 1, host_of(new)
        change = "url = :new, host = :host, revision = :latest"
        run(f"UPDATE pages SET {change} WHERE id = :id", new=new, host=host, latest=latest, id=key)
        run("UPDATE pages SET duplicate_of = :new WHERE duplicate_of = :old", new=new, old=old)
        run("UPDATE imprints SET site = :site WHERE page = :id", site=site_of(host), id=key)
