"""Relations: finding, saving, renaming and deleting them, and their SQL views."""

from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from sqlalchemy import Connection, delete, func, insert, inspect, select, update
from sqlalchemy.schema import CreateView, DropView

from dipre_spider.errors import DipreError
from dipre_spider.store.database import AnyRow
from dipre_spider.store.pages import drop_unused
from dipre_spider.store.publishing import ACCEPTED
from dipre_spider.store.tables import CHECKED_AT, PREFIX, VALUES, metadata, pages, relations, tuples
from dipre_spider.task import Task

SAMPLE = "dipre-sample"
MAX_NAME_BYTES = 63  # PostgreSQL cuts longer names short without a word


@dataclass(frozen=True)
class Relation:
    id: int
    name: str
    task: Task
    report: dict[str, Any]

    @property
    def fields(self) -> tuple[str, ...]:
        return self.task.schema.fields


def _relation(row: AnyRow) -> Relation:
    return Relation(row.id, row.name, Task.from_dict(row.task), row.report)


def every(connection: Connection) -> list[Relation]:
    return [_relation(row) for row in connection.execute(select(relations).order_by(relations.c.name))]


def find(connection: Connection, name: str) -> Relation | None:
    row = connection.execute(select(relations).where(relations.c.name == name)).first()
    return _relation(row) if row else None


def get(connection: Connection, name: str | None) -> Relation:
    """The relation of that name; with none, the only one there is. The sample never stands in the way."""
    if name and (relation := find(connection, name)):
        return relation
    found = every(connection)
    names = [relation.name for relation in found]
    if name:
        near = get_close_matches(name, names, 1)
        hint = f"Did you mean {near[0]!r}?" if near else f"There are: {', '.join(names) or 'none yet'}."
        raise DipreError(f"There is no relation named {name!r}. {hint}")
    own = [relation for relation in found if relation.name != SAMPLE] or found
    if len(own) == 1:
        return own[0]
    if own:
        raise DipreError(f"Say which relation with --relation: {', '.join(names)}.")
    raise DipreError("There is no relation yet. Make one with: dipre crawl --seeds FILE --start-urls URL")


def lock(connection: Connection, relation_id: int) -> AnyRow:
    """Hold the relation's row until the transaction ends. SQLite's writer holds the whole file already."""
    row = connection.execute(select(relations).where(relations.c.id == relation_id).with_for_update()).first()
    if row is None:
        raise DipreError("The relation was deleted meanwhile.")
    return row


def settled_digest(connection: Connection, relation_id: int) -> int | None:
    found: int | None = connection.scalar(select(relations.c.settled_digest).where(relations.c.id == relation_id))
    return found


def set_columns(connection: Connection, /, relation_id: int, **columns: object) -> None:
    connection.execute(update(relations).where(relations.c.id == relation_id).values(**columns))


def save(connection: Connection, name: str, task: Task) -> Relation:
    if connection.dialect.name == "postgresql":  # two first runs may start at once
        connection.execute(select(func.pg_advisory_xact_lock(func.hashtext(PREFIX + name))))
    old = find(connection, name)
    if old is None:
        _check_free(connection, name)
        connection.execute(insert(relations).values(name=name, task=task.to_dict()))
    else:
        set_columns(connection, old.id, task=task.to_dict())
    new = get(connection, name)
    if old is None or _view_columns(old) != _view_columns(new):
        if old is not None:
            _drop_view(connection, old)
        connection.execute(_view(connection, new))
    return new


def rename(connection: Connection, relation: Relation, name: str) -> None:
    _drop_view(connection, relation)
    _check_free(connection, name)
    set_columns(connection, relation.id, name=name)
    connection.execute(_view(connection, get(connection, name)))


def remove(connection: Connection, relation: Relation) -> int:
    """Delete a relation, and return how many stored pages no other relation had use for."""
    _drop_view(connection, relation)
    for table in metadata.sorted_tables:
        if "relation_id" in table.c:
            connection.execute(delete(table).where(table.c.relation_id == relation.id))
    connection.execute(delete(relations).where(relations.c.id == relation.id))
    return drop_unused(connection)


def _check_free(connection: Connection, name: str) -> None:
    if not name.strip() or not name.isprintable() or len(name.encode()) > MAX_NAME_BYTES:
        raise DipreError(f"A relation's name must be 1 to {MAX_NAME_BYTES} bytes of printable text, unlike {name!r}.")
    if name.lower().startswith((PREFIX, "sqlite_")):
        raise DipreError(
            f"Names that start with {name.partition('_')[0]}_ are the store's own. Choose another relation."
        )
    found = inspect(connection)
    if name.lower() in map(str.lower, [*found.get_table_names(), *found.get_view_names()]):
        raise DipreError(f"The database already has a table, view or relation named {name!r}. Choose another relation.")


def _view_columns(relation: Relation) -> tuple[object, ...]:
    return relation.fields, bool(relation.task.schema.per_site)


def _view(connection: Connection, relation: Relation) -> CreateView:
    is_postgresql = connection.dialect.name == "postgresql"
    when = func.to_timestamp(CHECKED_AT) if is_postgresql else func.datetime(CHECKED_AT, "unixepoch")
    columns = [column.label(name) for column, name in zip(VALUES, relation.fields, strict=False)]
    columns += [tuples.c.site.label("_site")] if relation.task.schema.per_site else []
    query = (
        select(*columns, tuples.c.confidence.label("_confidence"), pages.c.url.label("_url"), when.label("_checked_at"))
        .select_from(tuples.outerjoin(pages, pages.c.id == tuples.c.page_id))
        .where(tuples.c.relation_id == relation.id, tuples.c.status == ACCEPTED)
    )
    return CreateView(query, relation.name)


def _drop_view(connection: Connection, relation: Relation) -> None:
    connection.execute(DropView(_view(connection, relation).table, if_exists=True))


def create_views(connection: Connection) -> None:
    for relation in every(connection):
        connection.execute(_view(connection, relation))
