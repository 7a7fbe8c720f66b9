"""The tables as they are today. `migrations/versions` holds the steps that make them."""

from sqlalchemy import (
    BigInteger,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    Table,
    Text,
)

FIRST_FORMAT, FORMAT = 3, 4
"""The numbers of the first migration and the last."""

tables = MetaData()

_LARGE_ID = BigInteger().with_variant(Integer, "sqlite")

metadata = Table(
    "metadata",
    tables,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

bodies = Table(
    "bodies",
    tables,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("digest", LargeBinary, nullable=False, index=True),
    Column("size", Integer, nullable=False),
    Column("base", Integer, index=True),  # The last of the bodies that it was compressed against.
    Column("family", Text, index=True),  # Set on a base: the host and season that it serves.
    Column("data", LargeBinary, nullable=False),
)

responses = Table(
    "responses",
    tables,
    Column("page", Integer, primary_key=True, autoincrement=False),
    Column("slot", Integer, primary_key=True, autoincrement=False),
    Column("time", Double, nullable=False),
    Column("status", SmallInteger, nullable=False),
    Column("headers", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("body", Integer, nullable=False, index=True),
    sqlite_with_rowid=False,
)

pages = Table(
    "pages",
    tables,
    Column("id", Integer, primary_key=True),  # In order of first fetch.
    Column("url", Text, nullable=False, unique=True),
    Column("host", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("detail", Text, nullable=False),
    Column("cosine", Double),
    Column("duplicate_of", Text, index=True),
    Column("fingerprint", LargeBinary),
    Column("redirects_to", Text),
    Column("site", Text, nullable=False, server_default="", index=True),  # Whose template it has.
    Column("first_seen", Double, nullable=False),
    Column("last_checked", Double, nullable=False),
    Column("last_changed", Double, nullable=False),
    # Rises whenever the index must look at the page again.
    Column("revision", BigInteger, nullable=False, index=True),
)

# Apart from `pages`, so that counting verdicts reads no text.
texts = Table(
    "texts",
    tables,
    Column("page", Integer, primary_key=True, autoincrement=False),
    Column("title", Text, nullable=False),
    Column("headline", Text, nullable=False),
    Column("items", LargeBinary, nullable=False),
    Column("text", Text, nullable=False),
    Column("published", Text, nullable=False, server_default=""),
    Column("kind", Text, nullable=False, server_default=""),
    Column("blocks", LargeBinary),
    Column("locations", LargeBinary),
)

own_texts = Table(
    "own_texts",
    tables,
    Column("page", Integer, primary_key=True, autoincrement=False),
    Column("heading", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("shown", LargeBinary, nullable=False),
)

template_lines = Table(
    "template_lines",
    tables,
    Column("site", Text, primary_key=True),
    Column("line", BigInteger, primary_key=True, autoincrement=False, index=True),
)

# A product's id is its page's and its place there. See `products.py`.
products = Table(
    "products",
    tables,
    Column("id", _LARGE_ID, primary_key=True, autoincrement=False),
    Column("data", LargeBinary, nullable=False),
)

product_texts = Table(
    "product_texts",
    tables,
    Column("page", Integer, primary_key=True, autoincrement=False),
    Column("lines", Text, nullable=False),
)

spec_names = Table(
    "spec_names",
    tables,
    Column("name", Text, primary_key=True),
    Column("unit", Text, primary_key=True),
    sqlite_with_rowid=False,
)

specs = Table(
    "specs",
    tables,
    Column("name", Text, primary_key=True),
    Column("unit", Text, primary_key=True),
    Column("page", Integer, primary_key=True, autoincrement=False, index=True),
    Column("ranges", LargeBinary, nullable=False),
    sqlite_with_rowid=False,
)

# One frame of some bytes, and what was read in it. See `pictures.py`.
pictures = Table(
    "pictures",
    tables,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("digest", LargeBinary, nullable=False, index=True),
    Column("frame", Integer, nullable=False),
    Column("stage", SmallInteger, nullable=False, index=True),
    Column("transcript", LargeBinary, nullable=False),
    Column("data", LargeBinary, nullable=False),  # Empty if the archive's bytes will do.
)

page_pictures = Table(
    "page_pictures",
    tables,
    Column("page", Integer, primary_key=True, autoincrement=False),
    Column("place", Integer, primary_key=True, autoincrement=False),
    Column("url", Text, nullable=False, index=True),
    Column("digest", LargeBinary, index=True),
    Column("checked", Double),
)

# What a page's pictures add to its text.
picture_texts = Table(
    "picture_texts",
    tables,
    Column("page", Integer, primary_key=True, autoincrement=False),
    Column("text", Text, nullable=False),
    Column("blocks", LargeBinary, nullable=False),
)

versions = Table(
    "versions",
    tables,
    Column("page", Integer, primary_key=True, autoincrement=False),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("since", Double, nullable=False),
    Column("until", Double, nullable=False),
    Column("title", Text, nullable=False),
    Column("text", Text, nullable=False),
)

# What each run added, changed and found gone. See `changes.py`.
changes = Table(
    "changes",
    tables,
    Column("id", _LARGE_ID, primary_key=True, autoincrement=False),
    Column("run", Integer, nullable=False, index=True),
    Column("page", Integer, nullable=False, index=True),
    Column("time", Double, nullable=False),
    Column("kind", Text, nullable=False),
    Column("data", LargeBinary),
)

# Pages that differ from what they were, until the rest of their site shows if that is only noise.
pending_changes = Table(
    "pending_changes",
    tables,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("page", Integer, nullable=False, index=True),
    Column("data", LargeBinary, nullable=False),
)

setbacks = Table(
    "setbacks",
    tables,
    Column("page", Integer, primary_key=True, autoincrement=False),
    Column("host", Text, nullable=False, index=True),
    Column("since", Double, nullable=False),
    Column("refreshes", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("detail", Text, nullable=False),
    Column("stage", SmallInteger, nullable=False),
)

# Kept pages that have changed or gone, and whose copies are still to be judged again.
stale_originals = Table("stale_originals", tables, Column("url", Text, primary_key=True))

# Which pages that were dropped as off topic may have a word. See `dropped.py`.
dropped_filters = Table(
    "dropped_filters",
    tables,
    Column("slice", Integer, primary_key=True, autoincrement=False),
    Column("batch", Integer, primary_key=True, autoincrement=False),
    Column("data", LargeBinary, nullable=False),
)

# The lines of a page that may say who runs its site.
imprints = Table(
    "imprints",
    tables,
    Column("page", Integer, primary_key=True, autoincrement=False),
    Column("site", Text, nullable=False, index=True),
    Column("lines", Text, nullable=False),
)

# What a site says of its own firm, or a marketplace of one seller.
profiles = Table(
    "profiles",
    tables,
    Column("site", Text, primary_key=True),
    Column("seller", Text, primary_key=True),  # Empty for the site's own.
    Column("firm", BigInteger, nullable=False, index=True),
    Column("data", LargeBinary, nullable=False),
)

seller_pages = Table(
    "seller_pages",
    tables,
    Column("page", Integer, primary_key=True, autoincrement=False),
    Column("site", Text, nullable=False),
    Column("seller", Text, nullable=False),
)
Index("ix_seller_pages_profile", seller_pages.c.site, seller_pages.c.seller)

firms = Table(
    "firms",
    tables,
    Column("id", _LARGE_ID, primary_key=True, autoincrement=False),
    Column("place", Text, nullable=False, index=True),  # Its names, with spaces between.
    Column("data", LargeBinary, nullable=False),
)

links = Table(
    "links",
    tables,
    Column("id", _LARGE_ID, primary_key=True),
    Column("url", Text, nullable=False, unique=True),
    Column("host", Text, nullable=False),
    Column("pattern", Text, nullable=False),
    Column("state", SmallInteger, nullable=False),
    Column("priority", Double, nullable=False),
    Column("score", Double, nullable=False),
    Column("parent_cosine", Double, nullable=False),
    Column("depth", Integer, nullable=False),
    Column("redirects", SmallInteger, nullable=False),
    Column("idle", Integer, nullable=False),
    Column("parent", _LARGE_ID),  # The link whose page first led here; none for a seed.
    Column("anchor", Text, nullable=False),
    Column("reward", Double),
)
Index("ix_links_queue", links.c.state, links.c.host, links.c.pattern, links.c.priority.desc())

# Which of a host's pages its scripts were seen to fill. See `crawler/rendering/sampling.py`.
host_gaps = Table(
    "host_gaps",
    tables,
    Column("host", Text, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

# Links whose pages have scripts that were not run.
unrendered = Table(
    "unrendered",
    tables,
    Column("link", _LARGE_ID, primary_key=True, autoincrement=False),
    Column("host", Text, nullable=False, index=True),
    Column("gaps", Text, nullable=False),
    Column("is_due", SmallInteger, nullable=False),  # The next crawl with a browser fetches it.
)

# These two hold rows only in a store that workers share.
workers = Table(
    "workers",
    tables,
    Column("name", Text, primary_key=True),
    Column("alive_until", Double, nullable=False),
)

hosts = Table(
    "hosts",
    tables,
    Column("name", Text, primary_key=True),
    Column("waiting", Double, index=True),  # The best priority that no worker has taken up.
    Column("worker", Text, index=True),
    Column("free_at", Double, nullable=False),
    Column("delay", Double, nullable=False),
)
