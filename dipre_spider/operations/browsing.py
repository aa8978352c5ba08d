"""Choose, count and page a table's rows through its index."""

import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from dipre_spider.errors import DipreError
from dipre_spider.operations.column_index import Array, joined
from dipre_spider.operations.export import Export, Record
from dipre_spider.operations.patterns import find_pattern
from dipre_spider.operations.row_index import RowIndex
from dipre_spider.operations.rows import select
from dipre_spider.store import browsing, patterns
from dipre_spider.store.browsing import STATUSES
from dipre_spider.store.database import Connection
from dipre_spider.store.publishing import ACCEPTED
from dipre_spider.store.relations import Relation
from dipre_spider.store.rows import COMPARISONS, Condition, Selection

CONFLICTS, CORRECTED = "conflicts", "corrected"
VIEWS = (*STATUSES, CONFLICTS, CORRECTED)
_STRIDE = 1 << 15
_EXPORTED = 25_000  # ids in one query; SQLite takes 32,766 parameters


@dataclass(frozen=True)
class Filter:
    """What a user typed. `where`, `site`, `min_confidence` and `sort` mean what they do to `dipre export`."""

    view: str = ACCEPTED
    words: str = ""
    where: tuple[str, ...] = ()
    site: str = ""
    pattern: str = ""
    min_confidence: float | None = None
    sort: str = ""


@dataclass(frozen=True)
class Matches:
    index: RowIndex
    mask: Array
    order: Array

    @property
    def total(self) -> int:
        return int(np.count_nonzero(self.mask))

    def ids(self, offset: int, limit: int) -> list[int]:
        """Goes only as far down the order as it must."""
        found, wanted = [], limit
        for start in range(0, len(self.order), _STRIDE):
            stretch = self.order[start : start + _STRIDE]
            hits = self.mask.take(stretch)
            count = int(np.count_nonzero(hits))
            if count > offset:
                found.append(stretch[hits][offset : offset + wanted])
                wanted -= len(found[-1])
            offset = max(offset - count, 0)
            if not wanted:
                break
        ids: list[int] = self.index.ids[joined(found)].tolist()
        return ids


def in_view(index: RowIndex, view: str) -> Array:
    if view not in VIEWS:
        raise DipreError(f"There are no {view!r} rows. Choose from: {', '.join(VIEWS)}.")
    if view in STATUSES:
        return index.having(view)
    found: Array = index.having(ACCEPTED) & (index.conflicted if view == CONFLICTS else index.corrected)
    return found


def find(connection: Connection, relation: Relation, index: RowIndex, wanted: Filter) -> Matches:
    chosen = select(
        relation, where=wanted.where, site=wanted.site, min_confidence=wanted.min_confidence, sort=wanted.sort
    )
    mask = in_view(index, wanted.view)
    for word in sorted(wanted.words.split(), key=len, reverse=True) if index.columns else ():  # likely the rarest first
        mask &= reduce(operator.or_, (column.contains(word, mask) for column in index.columns))
    for condition in chosen.conditions:
        mask &= _holds(connection, relation, index, condition, mask)
    if chosen.min_confidence:
        mask &= index.confidence >= chosen.min_confidence
    if chosen.site:
        own = [
            p.id
            for p in patterns.every(connection, relation.id)
            if chosen.site in {p.site, p.site.removeprefix("www.")}
        ]
        mask &= index.mask_of(index.read_by(own))
    if wanted.pattern:
        mask &= index.mask_of(index.read_by([find_pattern(connection, relation, wanted.pattern).id]))
    return Matches(index, mask, _order(connection, index, chosen))


def _holds(connection: Connection, relation: Relation, index: RowIndex, condition: Condition, among: Array) -> Array:
    column = index.columns[condition.field]
    if condition.test == "~":
        return column.contains(condition.text, among)
    if condition.test == "!=":
        return ~_holds(connection, relation, index, condition._replace(test="="), among)
    if condition.number is not None:
        found: Array = COMPARISONS[condition.test](index.ranking(connection, condition.field).numbers, condition.number)
        return found
    if condition.test == "=":
        return column.equals(condition.text)
    # Which text comes before which is the database's to say.
    return index.mask_of(index.numbers_of(browsing.scan_matching(connection, relation, condition)))


def _order(connection: Connection, index: RowIndex, chosen: Selection) -> Array:
    if isinstance(chosen.sort, int):
        ranking = index.ranking(connection, chosen.sort)
        return ranking.descending if chosen.descending else ranking.ascending
    if chosen.sort == "_confidence":
        return index.surest if chosen.descending else index.least_sure
    if chosen.sort:
        raise DipreError(f"The console sorts by a field or by confidence, not by {chosen.sort}.")
    return index.order


@dataclass(frozen=True)
class ExportByIds(Export):
    """Exports the rows of `selection.ids`, however many. They must be listed as `selection` sorts them."""

    def records(self) -> Iterator[Record]:
        for start in range(0, len(self.selection.ids), _EXPORTED):
            part = replace(self.selection, ids=self.selection.ids[start : start + _EXPORTED])
            yield from Export(self.database, self.relation, part, self.typed, self.evidence).records()


def selection_of(relation: Relation, wanted: Filter, matches: Matches) -> Selection:
    ids = tuple(matches.ids(0, matches.total))
    return replace(select(relation, sort=wanted.sort), statuses=STATUSES, ids=ids)


class Loss(NamedTuple):
    patterns: list[dict[str, Any]]  # learned from its rows, and left with too few other examples
    own: Matches  # the rows that nothing else reads
    further: int  # the rows that go if those patterns do


def loss_without(
    connection: Connection, relation: Relation, index: RowIndex, described: Sequence[dict[str, Any]], name: str
) -> Loss:
    """What rejecting a pattern would take with it. Learning may yet find other teachers for the later patterns."""
    lost, count = {name}, 0
    while count < len(lost):
        count = len(lost)
        for pattern in described:
            kept = [example["taught_by"] not in lost for example in pattern["examples"]]
            if not all(kept) and sum(kept) < 2:
                lost.add(pattern["id"])
    ids = {pattern.fingerprint[:8]: pattern.id for pattern in patterns.every(connection, relation.id)}

    def read_only_by(names: set[str]) -> Matches:
        readings = np.bincount(index.read_by([ids[n] for n in names if n in ids]), minlength=len(index.ids))
        only = (readings.astype(np.uint8) == index.readings) & index.having(ACCEPTED) & ~index.corrected
        return Matches(index, only, index.order)

    own = read_only_by({name})
    later = [pattern for pattern in described if pattern["id"] in lost - {name}]
    return Loss(later, own, read_only_by(lost).total - own.total if later else 0)
