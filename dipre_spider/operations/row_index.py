"""A published table's index in memory, from which the console searches, sorts, counts and pages.

Indexes in the store would slow down every crawl, for each of twelve fields, and still not find part of a word.
"""

import logging
import threading
from collections import OrderedDict
from collections.abc import Collection
from concurrent.futures import Future

import numpy as np

from dipre_spider.errors import DipreError
from dipre_spider.operations.column_index import Array, Column, ColumnBuilder, joined
from dipre_spider.operations.growth import growth
from dipre_spider.operations.review import review_queue
from dipre_spider.store import browsing, patterns, relations
from dipre_spider.store.browsing import STATUSES, Columns
from dipre_spider.store.database import Connection, Database
from dipre_spider.store.publishing import ACCEPTED, CANDIDATE
from dipre_spider.store.relations import Relation

logger = logging.getLogger(__name__)

SMALL = 20_000  # rows; a page waits for the index of a table this small
_KEPT = 4  # relations
_STATUS_CODES = {status: code for code, status in enumerate(STATUSES)}


def _arrays(batches: Columns, count: int) -> list[Array]:
    parts = [[np.array(column, np.int64) for column in batch] for batch in batches]
    return [joined(part[n] for part in parts) for n in range(count)]


class RowIndex:
    """Rows are numbered by their place in `ids`. A mask holds a truth value for each; an order lists their numbers."""

    def __init__(self, connection: Connection, relation: Relation) -> None:
        self.digest = relations.settled_digest(connection, relation.id)
        builders = [ColumnBuilder() for _ in relation.fields]
        position, best_pattern = self._read_rows(connection, relation, builders)
        self.order = np.argsort(position, kind="stable").astype(np.int32)
        self.least_sure = self.order[np.argsort(self.confidence[self.order], kind="stable")]
        self.surest = self.order[np.argsort(-self.confidence[self.order], kind="stable")]
        self.columns = [
            Column(builder, self.numbers_of(browsing.scan_sorted(connection, relation.id, f)))
            for f, builder in enumerate(builders)
        ]
        self.counts = {status: int(np.count_nonzero(self.having(status))) for status in STATUSES}
        for name, flag in (("conflicts", self.conflicted), ("corrected", self.corrected)):
            self.counts[name] = int(np.count_nonzero(flag & self.having(ACCEPTED)))

        ids, read_by, read_on = _arrays(browsing.scan_evidence(connection, relation.id), 3)
        read = np.searchsorted(self.ids, ids).astype(np.int32)
        by_pattern = np.argsort(read_by, kind="stable")
        names, starts = np.unique(read_by[by_pattern], return_index=True)
        self._read = dict(zip(names.tolist(), np.split(read[by_pattern], starts[1:]), strict=False))
        self.readings = np.bincount(read, minlength=len(self.ids)).astype(np.uint8)

        rounds = {pattern.id: pattern.round for pattern in patterns.every(connection, relation.id)}
        [fetched] = _arrays(browsing.scan_versions(connection, relation.id), 1)
        kept = self.having(ACCEPTED)[read]
        self.growth = growth(read[kept], read_by[kept], read_on[kept], rounds, fetched)

        # A confidence of 0 means that the user has rejected the row's pattern, which answers for the row.
        asked = self.order[(self.having(CANDIDATE) & (self.confidence > 0))[self.order]]
        whole = np.ones(len(asked), bool)
        for f in relation.task.schema.needed:
            whole &= ~self.columns[f].empty[asked]
        self.queue = review_queue(self.ids[asked], best_pattern[asked], self.confidence[asked], whole)

    def _read_rows(self, connection: Connection, relation: Relation, builders: list[ColumnBuilder]) -> list[Array]:
        """Returns each row's position and best pattern, which are not kept."""
        kinds = np.int64, np.int8, np.float64, np.bool_, np.bool_, np.int64, np.int64
        parts: list[list[Array]] = []
        for ids, status, confidence, position, pattern, details, *cells in browsing.scan_rows(connection, relation):
            flags = ([mark in text for text in details] for mark in ('"conflicts":{', '"corrected":true'))
            columns = ids, [_STATUS_CODES[name] for name in status], confidence, *flags, position, pattern
            parts.append([np.array(column, kind) for column, kind in zip(columns, kinds, strict=True)])
            for f, builder in enumerate(builders):
                builder.add(cells[f], cells[len(builders) + f])
        self.ids, self._status, self.confidence, self.conflicted, self.corrected, *rest = (
            joined((part[n] for part in parts), kind) for n, kind in enumerate(kinds)
        )
        return rest

    def numbers_of(self, ids: Columns) -> Array:
        """Where the index is behind the store, ids that it does not know are left out."""
        [wanted] = _arrays(ids, 1)
        numbers, by_id = np.empty_like(wanted), np.argsort(wanted)
        numbers[by_id] = np.searchsorted(self.ids, wanted[by_id])  # several times as fast in order
        inside = numbers < len(self.ids)
        known: Array = numbers[inside][self.ids[numbers[inside]] == wanted[inside]].astype(np.int32)
        return known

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
        small = sum(relation.report.get("rows", {}).values()) <= SMALL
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
            if not small:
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
