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

FORMAT = 3
"""The number of the last migration."""

metadata = MetaData()

_LINK_ID = BigInteger().with_variant(Integer, "sqlite")

facts = Table(
    "facts",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

pages = Table(
    "pages",
    metadata,
    Column("id", Integer, primary_key=True),  # In order of first fetch.
    Column("url", Text, nullable=False, unique=True),
    Column("host", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("detail", Text, nullable=False),
    Column("cosine", Double),
    Column("duplicate_of", Text, index=True),
    Column("fingerprint", LargeBinary),
    Column("title_key", BigInteger, index=True),  # The same for one title on one host.
    Column("etag", Text),
    Column("last_modified", Text),
    Column("fetched_at", Double, nullable=False),
    # Rises whenever the index must look at the page again.
    Column("revision", BigInteger, nullable=False, index=True),
)

# Apart from `pages`, so that counting verdicts reads no text.
texts = Table(
    "texts",
    metadata,
    Column("page", Integer, primary_key=True, autoincrement=False),
    Column("title", Text, nullable=False),
    Column("headline", Text, nullable=False),
    Column("items", LargeBinary, nullable=False),
    Column("text", Text, nullable=False),
    Column("published", Text, nullable=False, server_default=""),
)

# The lines of a page that may say who runs its site.
imprints = Table(
    "imprints",
    metadata,
    Column("page", Integer, primary_key=True, autoincrement=False),
    Column("site", Text, nullable=False, index=True),
    Column("lines", Text, nullable=False),
)

links = Table(
    "links",
    metadata,
    Column("id", _LINK_ID, primary_key=True),
    Column("url", Text, nullable=False, unique=True),
    Column("host", Text, nullable=False),
    Column("pattern", Text, nullable=False),
    Column("state", SmallInteger, nullable=False),
    Column("priority", Double, nullable=False),
    Column("promise", Double, nullable=False),
    Column("parent_cosine", Double, nullable=False),
    Column("depth", Integer, nullable=False),
    Column("redirects", SmallInteger, nullable=False),
    Column("idle", Integer, nullable=False),
    Column("parent", _LINK_ID),  # The link whose page first led here; none for a seed.
    Column("anchor", Text, nullable=False),
    Column("reward", Double),
)
Index("ix_links_lane", links.c.state, links.c.host, links.c.pattern, links.c.priority.desc())

# These two hold rows only in a store that workers share.
workers = Table(
    "workers",
    metadata,
    Column("name", Text, primary_key=True),
    Column("alive_until", Double, nullable=False),
)

hosts = Table(
    "hosts",
    metadata,
    Column("name", Text, primary_key=True),
    Column("waiting", Double, index=True),  # The best priority that no worker has taken up.
    Column("worker", Text, index=True),
    Column("free_at", Double, nullable=False),
    Column("delay", Double, nullable=False),
)
