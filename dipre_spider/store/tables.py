"""The schema. Times are seconds since 1970.

Most ids are 63-bit hashes of what a row stands for, so any process can name a row without asking.
"""

from typing import Any

from sqlalchemy import (
    DDL,
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    event,
    func,
)

from dipre_spider.extraction.schema import MAX_FIELDS

PREFIX = "dipre_"
metadata = MetaData()

_Hash = BigInteger().with_variant(Integer, "sqlite")  # only INTEGER keys are SQLite's own row ids


def _table(name: str, *columns: Column[Any]) -> Table:
    return Table(PREFIX + name, metadata, *columns, sqlite_autoincrement=columns[0].autoincrement is True)


def _serial() -> Column[int]:
    return Column("id", Integer, primary_key=True, autoincrement=True)


def _hashed(name: str = "id") -> Column[int]:
    return Column(name, _Hash, primary_key=True, autoincrement=False)


def _needed(name: str, kind: Any, default: object = None) -> Column[Any]:
    return Column(name, kind, nullable=False, default=default)


def _optional(name: str, kind: Any) -> Column[Any]:
    return Column(name, JSON(none_as_null=True) if kind is JSON else kind)


format_version = _table("format", _needed("version", Integer))

relations = _table(
    "relations",
    _serial(),
    Column("name", Text, nullable=False, unique=True),
    _needed("task", JSON),
    _optional("rules_digest", _Hash),  # of the link rules that the stored pages' links were chosen by
    _optional("settled_digest", _Hash),  # of all that the published table was learned from
    _needed("report", JSON, {}),
)

runs = _table(
    "runs",
    _serial(),
    _needed("relation_id", Integer),
    _needed("kind", Text),
    _needed("host", Text),
    _needed("pid", Integer),
    _needed("started_at", Double),
    _needed("heartbeat_at", Double),
    _needed("learning", Boolean, False),  # it has crawled, and now settles the table
    _optional("ended_at", Double),
    _optional("reason", Text),
    _needed("stats", JSON, {}),
)

sites = _table(
    "sites",
    _hashed(),
    _needed("relation_id", Integer),
    _needed("name", Text),
    _optional("run_id", Integer),  # the run that holds its lease
    _needed("claimed_at", Double, 0),
    _needed("revision", BigInteger, 0),  # rises whenever its pages need learning again
    _needed("patience", Double, 0),  # seconds that its pages have shown they need
    _needed("not_before", Double, 0),
)

pages = _table(
    "pages",
    _hashed(),
    _needed("relation_id", Integer),
    _needed("site_id", _Hash),
    _needed("url", Text),
    _needed("source", Text),
    _needed("depth", Integer),
    _needed("state", Text),
    _needed("priority", Double),  # lowest first
    _needed("sequence", BigInteger),
    _optional("cause", Text),
    _optional("redirect_id", _Hash),
    _optional("version_id", _Hash),
    _optional("content_id", _Hash),
    _needed("answers", Boolean, True),  # false from a 404 or a redirect until it shows content again
    _needed("nofollow", Boolean, False),  # said by a header, so the stored body does not show it
    _optional("etag", Text),
    _optional("last_modified", Text),
    _optional("checked_at", Double),
    _optional("due_at", Double),
    _needed("row_count", Integer, 0),
    _optional("note", LargeBinary),  # what the strategy or the query that queued it needs to know later
)
Index(PREFIX + "pages_queue", pages.c.site_id, pages.c.state, pages.c.priority, pages.c.sequence)
Index(PREFIX + "pages_relation", pages.c.relation_id)

contents = _table(
    "contents",
    _hashed(),
    _needed("size", Integer),
    _needed("encoding", Text),
    _needed("title", Text),
    _needed("body", LargeBinary),  # Zstandard
)
# Or the server would try to compress each body again.
_UNCOMPRESSED = DDL("ALTER TABLE %(table)s ALTER body SET STORAGE EXTERNAL")  # type: ignore[no-untyped-call]
event.listen(contents, "after_create", _UNCOMPRESSED.execute_if(dialect="postgresql"))

versions = _table(
    "versions",
    _hashed(),
    _needed("relation_id", Integer),
    _needed("page_id", _Hash),
    _needed("content_id", _Hash),
    _needed("fetched_at", Double),
    _optional("cleared", _Hash),
    _needed("published", Boolean, False),
)
Index(PREFIX + "versions_relation", versions.c.relation_id)
Index(PREFIX + "versions_content", versions.c.content_id)

patterns = _table(
    "patterns",
    _hashed(),
    _needed("relation_id", Integer),
    _needed("site", Text),
    _needed("fingerprint", Text),
    _needed("definition", JSON),
    _needed("confidence", Double),
    _needed("round", Integer),
    _needed("support", Integer),
    _needed("contradictions", Integer),
    _needed("row_count", Integer),  # on today's pages
)

occurrences = _table(
    "occurrences",
    _hashed(),
    _needed("relation_id", Integer),
    _needed("pattern_id", _Hash),
    _needed("url", Text),
    _needed("spelling", JSON),
    _needed("field_order", JSON),
    _needed("contexts", JSON),
    _optional("taught_by", _Hash),  # the pattern that first read this tuple; none for a seed
)

tuples = _table(
    "tuples",
    _hashed(),
    _needed("relation_id", Integer),
    _needed("status", Text),
    _needed("confidence", Double),
    _needed("position", BigInteger),
    _needed("signature", _Hash),
    _optional("site", Text),
    _optional("page_id", _Hash),
    _optional("pattern_id", _Hash),
    _optional("held_since", Double),  # set while an older version of the page stands in for it, and once it is gone
    _optional("details", JSON),
    *(_optional(f"v{n + 1}", Text) for n in range(MAX_FIELDS)),
    *(_optional(f"n{n + 1}", Double) for n in range(MAX_FIELDS)),  # each value's number, to sort and compare by
)
Index(PREFIX + "tuples_order", tuples.c.relation_id, tuples.c.status, tuples.c.position, tuples.c.id)
VALUES = [tuples.c[f"v{n + 1}"] for n in range(MAX_FIELDS)]
NUMBERS = [tuples.c[f"n{n + 1}"] for n in range(MAX_FIELDS)]
CHECKED_AT = func.coalesce(tuples.c.held_since, pages.c.checked_at)  # when its page last showed a row

evidence = _table(
    "evidence",
    _hashed("tuple_id"),
    Column("number", Integer, primary_key=True, autoincrement=False),
    _needed("relation_id", Integer),
    _needed("version_id", _Hash),
    _needed("pattern_id", _Hash),
    _needed("confidence", Double),
    _optional("spelling", JSON),  # only where the page spells the row otherwise than the table
)
evidence.dialect_options["sqlite"]["with_rowid"] = False

changes = _table(
    "changes",
    _serial(),
    _needed("relation_id", Integer),
    _needed("run_id", Integer),
    _needed("kind", Text),
    _optional("before", JSON),
    _optional("after", JSON),
)
Index(PREFIX + "changes_run", changes.c.run_id)

corrections = _table(
    "corrections",
    _serial(),
    _needed("relation_id", Integer),
    _needed("made_at", Double),
    _needed("action", Text),
    _needed("accepted", JSON, []),
    _needed("rejected", JSON, []),
    _optional("pattern", JSON),  # the definition of the pattern that was judged
)

memos = _table("memos", _hashed(), _needed("relation_id", Integer), _needed("value", LargeBinary))
