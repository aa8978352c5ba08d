"""Reading the published table: rows, their evidence, and their changes."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, exists, func, literal, or_, select

from dipre_spider.extraction.patterns import Values
from dipre_spider.store.database import AnyRow
from dipre_spider.store.publishing import ACCEPTED
from dipre_spider.store.relations import Relation
from dipre_spider.store.tables import NUMBERS, VALUES, changes, evidence, pages, patterns, runs, tuples, versions

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_CHECKED_AT = func.coalesce(tuples.c.held_since, pages.c.checked_at)


class Condition(NamedTuple):
    """`test` is =, !=, ~ (contains), <, <=, > or >=. With a `number`, values are compared by theirs."""

    field: int
    test: str
    text: str
    number: float | None = None


@dataclass(frozen=True)
class Selection:
    """Which rows, in which order. Each of `words` must be in some field. `sort` numbers a field or names a column."""

    statuses: tuple[str, ...] = (ACCEPTED,)
    conditions: tuple[Condition, ...] = ()
    words: tuple[str, ...] = ()
    whole_words: bool = False  # as whole values
    ids: tuple[int, ...] = ()
    site: str = ""
    min_confidence: float = 0.0
    since: float | None = None
    sort: int | str | None = None
    descending: bool = False
    limit: int | None = None


class Stored(NamedTuple):
    id: int
    values: Values
    status: str
    confidence: float
    site: str | None
    url: str | None
    checked_at: float | None
    details: dict[str, Any]


def _contains(column: Any, text: str) -> ColumnElement[bool]:
    found: ColumnElement[bool] = column.icontains(text, autoescape=True)
    return found


def _holds(condition: Condition) -> ColumnElement[bool]:
    value = func.coalesce(VALUES[condition.field], "")
    if condition.test == "~":
        return _contains(value, condition.text)
    if condition.test == "!=":
        return ~func.coalesce(_holds(condition._replace(test="=")), False)
    compare = _COMPARISONS[condition.test]
    found: ColumnElement[bool] = (
        compare(value, condition.text)
        if condition.number is None
        else compare(NUMBERS[condition.field], condition.number)
    )
    return found


def query(relation: Relation, selection: Selection) -> Select[Any]:
    values = VALUES[: len(relation.fields)]
    ours = [
        tuples.c.id,
        tuples.c.status,
        tuples.c.confidence,
        tuples.c.site,
        pages.c.url,
        _CHECKED_AT,
        tuples.c.details,
    ]
    found = select(*ours, *values).select_from(tuples.outerjoin(pages, pages.c.id == tuples.c.page_id))
    # "+ 0" keeps SQLite off the relation's index, which it would walk from end to end even to find a few ids.
    owner = tuples.c.relation_id + 0 if selection.ids else tuples.c.relation_id
    found = found.where(owner == relation.id, tuples.c.status.in_(selection.statuses))
    found = found.where(*map(_holds, selection.conditions))
    test = operator.eq if selection.whole_words else _contains
    found = found.where(*(or_(*(test(value, word) for value in values)) for word in selection.words))
    if selection.ids:
        found = found.where(tuples.c.id.in_(selection.ids))
    if selection.site:
        names = [selection.site, f"www.{selection.site}"]
        shown = exists().where(
            evidence.c.tuple_id == tuples.c.id, patterns.c.id == evidence.c.pattern_id, patterns.c.site.in_(names)
        )
        found = found.where(tuples.c.site.in_(names) | shown)
    if selection.min_confidence:
        found = found.where(tuples.c.confidence >= selection.min_confidence)
    if selection.since is not None:
        found = found.where(literal(selection.since) <= _CHECKED_AT)
    keys: list[Any] = []
    if isinstance(selection.sort, int):
        keys = [NUMBERS[selection.sort], func.lower(VALUES[selection.sort])]
    elif selection.sort:
        keys = [
            {
                "_confidence": tuples.c.confidence,
                "_site": tuples.c.site,
                "_url": pages.c.url,
                "_checked_at": _CHECKED_AT,
            }[selection.sort]
        ]
    order = [(key.desc() if selection.descending else key.asc()).nulls_last() for key in keys]
    return found.order_by(*order, tuples.c.position, tuples.c.id).limit(selection.limit)


def as_stored(row: AnyRow) -> Stored:
    number, status, confidence, site, url, checked_at, details, *values = row
    return Stored(
        number, tuple([value or "" for value in values]), status, confidence, site, url, checked_at, details or {}
    )


def stream(connection: Connection, relation: Relation, selection: Selection) -> Iterator[Stored]:
    yield from map(as_stored, connection.execute(query(relation, selection).execution_options(yield_per=2000)))


def fetch(connection: Connection, relation: Relation, selection: Selection) -> list[Stored]:
    return list(map(as_stored, connection.execute(query(relation, selection))))


def evidence_of(connection: Connection, tuple_ids: Sequence[int]) -> Sequence[AnyRow]:
    found = select(evidence, pages.c.url, versions.c.fetched_at, patterns.c.fingerprint)
    found = found.join(versions, versions.c.id == evidence.c.version_id).join(pages, pages.c.id == versions.c.page_id)
    found = found.join(patterns, patterns.c.id == evidence.c.pattern_id).where(evidence.c.tuple_id.in_(tuple_ids))
    return connection.execute(found.order_by(evidence.c.tuple_id, evidence.c.number)).all()


def changes_of(
    connection: Connection, relation_id: int, *, first_run: int | None, since: float | None
) -> Iterator[AnyRow]:
    """Changes in the order they were made: from a run on, or since a time, or else the last run's."""
    found = (
        select(changes, runs.c.started_at)
        .join(runs, runs.c.id == changes.c.run_id)
        .where(runs.c.relation_id == relation_id)
    )
    if since is not None:
        found = found.where(runs.c.started_at >= since)
    else:
        last = select(func.max(runs.c.id)).where(runs.c.relation_id == relation_id, runs.c.ended_at.is_not(None))
        found = found.where(runs.c.id >= (first_run if first_run is not None else connection.scalar(last) or 0))
    yield from connection.execute(found.order_by(changes.c.run_id, changes.c.id).execution_options(yield_per=2000))
