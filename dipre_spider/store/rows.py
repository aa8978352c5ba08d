"""Reading the published table: rows, their evidence, and their changes."""

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    LargeBinary,
    Select,
    case,
    cast,
    exists,
    false,
    func,
    literal,
    or_,
    select,
)

from dipre_spider.extraction.patterns import Values
from dipre_spider.store.database import AnyRow
from dipre_spider.store.publishing import ACCEPTED, CANDIDATE
from dipre_spider.store.relations import Relation
from dipre_spider.store.tables import (
    CHECKED_AT,
    NUMBERS,
    VALUES,
    changes,
    evidence,
    pages,
    patterns,
    runs,
    tuples,
    versions,
)

COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_LARGE = 20_000  # rows
CANDIDATES_COUNTED = 20_000  # so that the status of a huge table stays quick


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

    @property
    def reads_all(self) -> bool:
        """Whether every row may have to be looked at, to find a few or to find the first."""
        narrowed = self.conditions or self.words or self.site or self.since is not None
        return bool(narrowed) or self.sort is not None


class Stored(NamedTuple):
    id: int
    values: Values
    status: str
    confidence: float
    site: str | None
    url: str | None
    checked_at: float | None
    details: dict[str, Any]


def is_large(relation: Relation) -> bool:
    """By the count that was published with it."""
    return bool(sum(relation.report.get("rows", {}).values()) > _LARGE)


def sort_keys(connection: Connection, field: int) -> list[ColumnElement[Any]]:
    """By number, then by text whatever its case."""
    value = VALUES[field]
    if connection.dialect.name != "sqlite":
        return [NUMBERS[field], func.lower(value)]
    # SQLite's lower() knows ASCII alone, but is much quicker than a call into Python.
    is_ascii = func.length(value) == func.length(cast(value, LargeBinary))
    return [NUMBERS[field], case((is_ascii, func.lower(value)), else_=func.unicode_lower(value))]


def _contains(column: ColumnElement[str], text: str, *, sqlite: bool) -> ColumnElement[bool]:
    if "\0" in text:  # no value holds one, and SQLite would end the pattern there
        return false()
    if not sqlite:
        return column.icontains(text, autoescape=True)
    # SQLite's LIKE ignores the case of ASCII alone. Other letters pass as any character, and a regex checks the rest.
    exact = re.sub("[%_/]", r"/\g<0>", text)
    loose = "".join("_" if not char.isascii() and char.lower() != char.upper() else char for char in exact)
    found = column.like(f"%{loose}%", escape="/")
    return found if loose == exact else found & column.regexp_match(f"(?i){re.escape(text)}")


def _holds(condition: Condition, *, sqlite: bool) -> ColumnElement[bool]:
    value = func.coalesce(VALUES[condition.field], "")
    if condition.test == "~":
        return _contains(value, condition.text, sqlite=sqlite)
    if condition.test == "!=":
        return ~func.coalesce(_holds(condition._replace(test="="), sqlite=sqlite), False)
    compare = COMPARISONS[condition.test]
    found: ColumnElement[bool] = (
        compare(value, condition.text)
        if condition.number is None
        else compare(NUMBERS[condition.field], condition.number)
    )
    return found


def query(connection: Connection, relation: Relation, selection: Selection) -> Select[Any]:
    values, sqlite = VALUES[: len(relation.fields)], connection.dialect.name == "sqlite"
    ours = [
        tuples.c.id,
        tuples.c.status,
        tuples.c.confidence,
        tuples.c.site,
        pages.c.url,
        CHECKED_AT,
        tuples.c.details,
    ]
    found = select(*ours, *values).select_from(tuples.outerjoin(pages, pages.c.id == tuples.c.page_id))
    owner: ColumnElement[int] = tuples.c.relation_id
    status: ColumnElement[str] = tuples.c.status
    if selection.ids or (sqlite and selection.reads_all and is_large(relation)):
        # Expressions keep SQLite off the relation's index. It would walk that even to find a few ids, and since
        # ids are hashes, each step is a seek: ten times as slow as reading the table from end to end.
        owner, status = owner + 0, status + ""
    found = found.where(owner == relation.id, status.in_(selection.statuses))
    found = found.where(*(_holds(condition, sqlite=sqlite) for condition in selection.conditions))
    test: Callable[[Any, str], Any] = operator.eq if selection.whole_words else partial(_contains, sqlite=sqlite)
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
        found = found.where(literal(selection.since) <= CHECKED_AT)
    keys: list[Any] = []
    if isinstance(selection.sort, int):
        keys = sort_keys(connection, selection.sort)
    elif selection.sort:
        keys = [
            {
                "_confidence": tuples.c.confidence,
                "_site": tuples.c.site,
                "_url": pages.c.url,
                "_checked_at": CHECKED_AT,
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
    found = query(connection, relation, selection).execution_options(yield_per=2000)
    yield from map(as_stored, connection.execute(found))


def fetch(connection: Connection, relation: Relation, selection: Selection) -> list[Stored]:
    return list(map(as_stored, connection.execute(query(connection, relation, selection))))


def evidence_of(connection: Connection, tuple_ids: Sequence[int]) -> Sequence[AnyRow]:
    found = select(evidence, pages.c.url, versions.c.fetched_at, patterns.c.fingerprint)
    found = found.join(versions, versions.c.id == evidence.c.version_id).join(pages, pages.c.id == versions.c.page_id)
    found = found.join(patterns, patterns.c.id == evidence.c.pattern_id).where(evidence.c.tuple_id.in_(tuple_ids))
    return connection.execute(found.order_by(evidence.c.tuple_id, evidence.c.number)).all()


def last_page(connection: Connection, tuple_id: int) -> AnyRow | None:
    """A gone row's page as it stands now, and `read_at`: when the version that showed the row was fetched."""
    page = (pages.c[name] for name in ("url", "state", "cause", "checked_at"))
    found = select(*page, tuples.c.held_since.label("read_at"), versions.c.fetched_at)
    found = found.join_from(tuples, pages, pages.c.id == tuples.c.page_id)
    found = found.outerjoin(versions, versions.c.id == pages.c.version_id)
    return connection.execute(found.where(tuples.c.id == tuple_id)).first()


def whole_candidates(connection: Connection, relation: Relation, pattern_ids: Sequence[int]) -> tuple[int, str | None]:
    """How many candidates of these patterns have every field, and a page of one. Only the first many are looked at."""
    values = VALUES[: len(relation.fields)]
    first = select(tuples.c.page_id, tuples.c.pattern_id, *values)
    first = first.where(tuples.c.relation_id == relation.id, tuples.c.status == CANDIDATE)
    some = first.order_by(tuples.c.position, tuples.c.id).limit(CANDIDATES_COUNTED).subquery()
    found = select(func.count(), func.min(pages.c.url)).join_from(some, pages, pages.c.id == some.c.page_id)
    found = found.where(some.c.pattern_id.in_(pattern_ids), *(some.c[value.name].is_not(None) for value in values))
    count, url = connection.execute(found).one()
    return count, url


def count_changes(
    connection: Connection, relation_id: int, *, first_run: int | None, since: float | None
) -> Sequence[AnyRow]:
    """The id, start and count of each run that made changes: from a run on, or since a time, or else the last."""
    found = select(runs.c.id, runs.c.started_at, func.count()).join(changes, runs.c.id == changes.c.run_id)
    found = found.where(runs.c.relation_id == relation_id)
    if since is not None:
        found = found.where(runs.c.started_at >= since)
    else:
        last = select(func.max(runs.c.id)).where(runs.c.relation_id == relation_id, runs.c.ended_at.is_not(None))
        found = found.where(runs.c.id >= (first_run if first_run is not None else connection.scalar(last) or 0))
    return connection.execute(found.group_by(runs.c.id).order_by(runs.c.id)).all()


def changes_of(connection: Connection, run_id: int, limit: int | None) -> Iterator[AnyRow]:
    """Each one's kind, and the values before and after, in the order they were made."""
    found = select(changes.c.kind, changes.c.before, changes.c.after).where(changes.c.run_id == run_id)
    yield from connection.execute(found.order_by(changes.c.id).limit(limit).execution_options(yield_per=2000))
