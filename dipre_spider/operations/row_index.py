"""A published table's index in memory, from which the console searches, sorts, counts and pages.

Indexes in the store would slow down every crawl, for each of twelve fields, and still not find part of a word.
"""

import logging
import threading
from array import array
from collections import OrderedDict
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import Future
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from dipre_spider.errors import DipreError
from dipre_spider.operations.column_index import Array, Column, ColumnBuilder, joined
from dipre_spider.operations.growth import growth
from dipre_spider.operations.review import review_queue
from dipre_spider.store import browsing, patterns, relations, rows
from dipre_spider.store.browsing import STATUSES, Columns
from dipre_spider.store.database import Connection, Database
from dipre_spider.store.publishing import ACCEPTED, CANDIDATE
from dipre_spider.store.relations import Relation

logger = logging.getLogger(__name__)

_KEPT = 4  # relations
_STATUS_CODES = {status: code for code, status in enumerate(STATUSES)}


def _arrays(batches: Iterable[Sequence[Sequence[Any]]], kinds: str) -> list[Array]:
    """`kinds` has a type code for each column. The arrays grow in place: joining parts would hold them twice."""
    columns = [array(kind) for kind in kinds]
    for batch in batches:
        for column, values in zip(columns, batch, strict=True):
            column.frombytes(np.array(values, column.typecode).tobytes())
    return [np.frombuffer(column, column.typecode) for column in columns]


def _grouped(items: Array, keys: Array) -> dict[int, Array]:
    by_key = np.argsort(keys, kind="stable")
    names, counts = np.unique(keys, return_counts=True)
    return dict(zip(names.tolist(), np.split(items[by_key], np.cumsum(counts)), strict=False))


class Ranking(NamedTuple):
    """One field's number in each row, and the rows in its order. Both ways, numbers are first and empty values last."""

    numbers: Array
    ascending: Array
    descending: Array


class RowIndex:
    """Rows are numbered by their place in `ids`. A mask holds a truth value for each; an order lists their numbers."""

    def __init__(self, connection: Connection, relation: Relation) -> None:
        self.digest, self._relation_id = relations.settled_digest(connection, relation.id), relation.id
        self._rankings: dict[int, Ranking] = {}
        self._ranking = threading.Lock()
        self._read_rows(connection, relation)
        self.counts = {status: int(np.count_nonzero(self.having(status))) for status in STATUSES}
        for name, flag in (("conflicts", self.conflicted), ("corrected", self.corrected)):
            self.counts[name] = int(np.count_nonzero(flag & self.having(ACCEPTED)))
        self._read_evidence(connection)

    def _read_rows(self, connection: Connection, relation: Relation) -> None:
        builders = [ColumnBuilder() for _ in relation.fields]

        def batches() -> Iterator[Sequence[Sequence[Any]]]:
            for ids, status, confidence, position, pattern, details, *cells in browsing.scan_rows(connection, relation):
                for builder, values in zip(builders, cells, strict=True):
                    builder.add(values)
                flags = ([mark in text for text in details] for mark in ('"conflicts":{', '"corrected":true'))
                yield ids, [_STATUS_CODES[name] for name in status], confidence, position, pattern, *flags

        self.ids, self._status, self.confidence, position, best_pattern, *flags = _arrays(batches(), "qbdqqbb")
        self.conflicted, self.corrected = (flag.view(bool) for flag in flags)
        self.order = np.argsort(position, kind="stable").astype(np.int32)
        self.columns = list(map(Column, builders))

        # A confidence of 0 means that the user has rejected the row's pattern, which answers for the row.
        asked = self.order[(self.having(CANDIDATE) & (self.confidence > 0))[self.order]]
        whole = np.ones(len(asked), bool)
        for f in relation.task.schema.needed:
            whole &= ~self.columns[f].empty[asked]
        self.queue = review_queue(self.ids[asked], best_pattern[asked], self.confidence[asked], whole)

    def _read_evidence(self, connection: Connection) -> None:
        read, read_by, read_on = _arrays(browsing.scan_evidence(connection, self._relation_id), "qqq")
        read = np.searchsorted(self.ids, read).astype(np.int32)
        self._read = _grouped(read, read_by)
        self.readings = np.bincount(read, minlength=len(self.ids)).astype(np.uint8)
        rounds = {pattern.id: pattern.round for pattern in patterns.every(connection, self._relation_id)}
        [fetched] = _arrays(browsing.scan_versions(connection, self._relation_id), "q")
        kept = self.having(ACCEPTED)[read]
        read, read_by, read_on = read[kept], read_by[kept], read_on[kept]
        self.growth = growth(read, read_by, read_on, rounds, fetched)

    @cached_property
    def least_sure(self) -> Array:
        return self.order[np.argsort(self.confidence[self.order], kind="stable")]

    @cached_property
    def surest(self) -> Array:
        return self.order[np.argsort(-self.confidence[self.order], kind="stable")]

    def ranking(self, connection: Connection, field: int) -> Ranking:
        """Read at first need: it costs about half as much as all the rest, and most fields are never sorted by."""
        with self._ranking:
            if field not in self._rankings:
                ids, values = _arrays(browsing.scan_sorted(connection, self._relation_id, field), "qd")
                ascending, known = self._find(ids)
                numbers = np.full(len(self.ids), np.nan)
                numbers[ascending] = values = values[known]
                ends = np.count_nonzero(~np.isnan(values)), np.count_nonzero(~self.columns[field].empty[ascending])
                descending = np.concatenate([kind[::-1] for kind in np.split(ascending, sorted(ends))])
                self._rankings[field] = Ranking(numbers, ascending, descending)
            return self._rankings[field]

    def numbers_of(self, ids: Columns) -> Array:
        return self._find(*_arrays(ids, "q"))[0]

    def _find(self, wanted: Array) -> tuple[Array, Array]:
        """The ids' numbers, and which of the ids they are for: an index that is behind the store lacks some."""
        numbers, by_id = np.empty(len(wanted), np.int32), np.argsort(wanted)
        numbers[by_id] = np.searchsorted(self.ids, wanted[by_id])  # several times as fast in order
        known = numbers < len(self.ids)
        known[known] = self.ids[numbers[known]] == wanted[known]
        return numbers[known], known

    def having(self, status: str) -> Array:
        found: Array = self._status == _STATUS_CODES[status]
        return found

    def mask_of(self, numbers: Array) -> Array:
        mask = np.zeros(len(self.ids), bool)
        mask[numbers] = True
        return mask

    def read_by(self, pattern_ids: Collection[int]) -> Array:
        """The rows that the patterns read, once for each reading."""
        return joined((self._read[number] for number in pattern_ids if number in self._read), np.int32)


class Indexes:
    """Keeps each relation's index up with the store. A large one is built in the background."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._built: OrderedDict[int, RowIndex] = OrderedDict()
        self._building: dict[int, Future[None]] = {}

    def get(self, relation: Relation, digest: int | None) -> RowIndex | None:
        """The index of the table that `digest` names; while that is being built, the one before it, if any."""
        for _ in range(2):  # a build that was under way may have begun before the table was published
            with self._lock:
                index = self._built.get(relation.id)
                if index and index.digest == digest:
                    self._built.move_to_end(relation.id)
                    break
                if relation.id not in self._building:
                    self._building[relation.id] = Future()
                    threading.Thread(target=self._build, args=[relation], daemon=True).start()
                building = self._building[relation.id]
            if rows.is_large(relation):
                break
            building.result()
        return self._built.get(relation.id)

    def _build(self, relation: Relation) -> None:
        building = self._building[relation.id]
        index, failure = None, None
        try:
            with self._database.snapshot() as connection:
                index = RowIndex(connection, relation)
        except Exception as error:  # whoever waits must hear of it
            logger.error("Cannot index %s: %s", relation.name, error, exc_info=not isinstance(error, DipreError))
            failure = error
        with self._lock:
            del self._building[relation.id]
            if index:
                self._built[relation.id] = index
                self._built.move_to_end(relation.id)
            if len(self._built) > _KEPT:
                self._built.popitem(last=False)
        if failure:
            building.set_exception(failure)
        else:
            building.set_result(None)
