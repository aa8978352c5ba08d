"""Publish a learned table: write only what differs from the stored one, and record the difference."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, select, update

from dipre_spider.extraction.documents import digest
from dipre_spider.extraction.folding import row_key
from dipre_spider.extraction.patterns import Values
from dipre_spider.extraction.schema import Schema
from dipre_spider.store.bulk import batched, insert_new, insert_rows, update_by_id
from dipre_spider.store.tables import NUMBERS, VALUES, changes, evidence, occurrences, pages, patterns, tuples, versions

ACCEPTED, CANDIDATE, REJECTED, GONE = "accepted", "candidate", "rejected", "gone"
_RATINGS = 1 << 14  # more than the confidences that four decimals can tell apart


class Evidence(NamedTuple):
    version_id: int
    pattern_id: int
    confidence: float
    spelling: Values | None


class Entry(NamedTuple):
    """One row of the table. `alone` says that its page shows no other record."""

    identity: str
    values: Values
    status: str
    confidence: float
    position: int
    site: str | None
    page_id: int | None
    held_since: float | None
    details: dict[str, Any] | None
    evidence: list[Evidence]
    alone: bool


def publish_tuples(
    connection: Connection, relation_id: int, run_id: int, schema: Schema, entries: Iterable[Entry]
) -> Counter[str]:
    """Make `entries` the table. Returns the number of rows by status, and of changes by kind."""
    mine = tuples.c.relation_id == relation_id
    stored = {row.id: row.signature for row in connection.execute(select(tuples.c.id, tuples.c.signature).where(mine))}
    diff = _Diff(connection, relation_id, run_id, schema, first=not stored)
    for batch in batched(entries, 5000):
        changed, rerated = [], []
        for entry in batch:
            diff.counts[entry.status] += 1
            tuple_id, signature = digest(relation_id, entry.identity), _signature(entry)
            earlier = stored.pop(tuple_id, None)
            if earlier is None or earlier // _RATINGS != signature // _RATINGS:
                changed.append((tuple_id, signature, entry, earlier is not None))
            elif earlier != signature:
                rerated.append((tuple_id, entry.confidence))
        _rerate(connection, rerated)
        diff.write(changed)
    for ids in batched(tuple_id for tuple_id, signature in stored.items() if signature):
        diff.withdraw(ids)
    diff.drop_twins()
    diff.finish()
    return diff.counts


def _signature(entry: Entry) -> int:
    """A hash of what is stored. If the row and its evidence have one confidence, that makes up the low digits."""
    if any(item.confidence != entry.confidence for item in entry.evidence):
        return digest(entry[1:])
    rest = entry[1:3], entry[4:-2], [(item.version_id, item.pattern_id, item.spelling) for item in entry.evidence]
    return digest(rest, entry.alone) // _RATINGS * _RATINGS + _rating(entry.confidence)


def _rating(confidence: float) -> int:
    return round(confidence * 10_000)


def _rerate(connection: Connection, rows: Iterable[tuple[int, float]]) -> None:
    """One correction can shift the confidence of all of a pattern's rows, which need not be written anew."""
    alike = defaultdict(list)
    for tuple_id, confidence in rows:
        alike[confidence].append(tuple_id)
    for confidence, ids in alike.items():
        signature = tuples.c.signature - tuples.c.signature % _RATINGS + _rating(confidence)
        connection.execute(
            update(tuples).where(tuples.c.id.in_(ids)).values(confidence=confidence, signature=signature)
        )
        connection.execute(update(evidence).where(evidence.c.tuple_id.in_(ids)).values(confidence=confidence))


class _Shown(NamedTuple):
    values: Values
    likeness: int
    page_id: int | None
    alone: bool = False


class _Diff:
    def __init__(self, connection: Connection, relation_id: int, run_id: int, schema: Schema, *, first: bool) -> None:
        self.connection, self.relation_id, self.run_id = connection, relation_id, run_id
        self.columns, self.first = VALUES[: len(schema.fields)], first
        self._fields = [(VALUES[f].name, NUMBERS[f].name, schema.type_of(f)) for f in range(len(schema.fields))]
        self.counts = Counter[str]()
        self._per_site = bool(schema.per_site)
        self._written: set[int] = set()  # the likenesses of the rows that this run wrote
        # Rows that enter or leave wait here until all are known: a new key gives every row another identity.
        self._entered: list[_Shown] = []
        self._left: list[_Shown] = []

    def _likeness(self, values: Values, site: str | None) -> int:
        """Equal for rows that a user takes for the same, whatever their identities."""
        return hash((row_key(values), site if self._per_site else None))

    def _stored(self, *which: ColumnElement[bool]) -> Iterator[tuple[int, _Shown]]:
        query = select(tuples.c.id, tuples.c.page_id, tuples.c.site, *self.columns).where(*which)
        for tuple_id, page, site, *cells in self.connection.execute(query):
            values = tuple(cell or "" for cell in cells)
            yield tuple_id, _Shown(values, self._likeness(values, site), page)

    def _shown(self, ids: Sequence[int]) -> dict[int, _Shown]:
        return dict(self._stored(tuples.c.status == ACCEPTED, tuples.c.id.in_(ids))) if ids else {}

    def write(self, changed: Sequence[tuple[int, int, Entry, bool]]) -> None:
        replaced = [tuple_id for tuple_id, _, _, existed in changed if existed]
        shown = self._shown(replaced)
        if replaced:
            self.connection.execute(delete(evidence).where(evidence.c.tuple_id.in_(replaced)))
            self.connection.execute(delete(tuples).where(tuples.c.id.in_(replaced)))
        insert_new(self.connection, tuples, (self._row(*item[:3]) for item in changed))
        insert_new(self.connection, evidence, (row for item in changed for row in self._evidence(item[0], item[2])))
        self._record(list(self._differences(changed, shown)))

    def _row(self, tuple_id: int, signature: int, entry: Entry) -> dict[str, Any]:
        row: dict[str, Any] = {"id": tuple_id, "relation_id": self.relation_id, "signature": signature}
        row |= {name: getattr(entry, name) for name in _COPIED}
        row["pattern_id"] = entry.evidence[0].pattern_id if entry.evidence else None
        for (text, number, kind), value in zip(self._fields, entry.values, strict=True):
            row[text], row[number] = value or None, kind.magnitude(value)
        return row

    def _evidence(self, tuple_id: int, entry: Entry) -> Iterator[dict[str, Any]]:
        for number, item in enumerate(entry.evidence):
            yield {"tuple_id": tuple_id, "number": number, "relation_id": self.relation_id, **item._asdict()}

    def _differences(
        self, changed: Sequence[tuple[int, int, Entry, bool]], shown: Mapping[int, _Shown]
    ) -> Iterator[tuple[Values | None, Values | None]]:
        for tuple_id, _, entry, _ in changed:
            if self.first:
                if entry.status == ACCEPTED:
                    yield None, entry.values
                continue
            before = shown.get(tuple_id)
            self._written.add(likeness := self._likeness(entry.values, entry.site))
            if entry.status != ACCEPTED:
                if before:
                    self._left.append(before)
            elif before is None:
                self._entered.append(_Shown(entry.values, likeness, entry.page_id, entry.alone))
            elif row_key(before.values) != row_key(entry.values):
                yield before.values, entry.values

    def withdraw(self, ids: Sequence[int]) -> None:
        """A row that was in the table is marked gone. A mere candidate just goes."""
        shown = self._shown(ids)
        self._left += shown.values()
        # Its page's own times move on, so the row keeps that of the version it was read from.
        read_at = select(versions.c.fetched_at).join_from(evidence, versions, versions.c.id == evidence.c.version_id)
        read_at = read_at.where(evidence.c.tuple_id == tuples.c.id, evidence.c.number == 0)
        gone = {"status": GONE, "signature": 0, "held_since": read_at.scalar_subquery()}
        self.connection.execute(update(tuples).where(tuples.c.id.in_(shown)).values(gone))
        self.connection.execute(delete(evidence).where(evidence.c.tuple_id.in_(ids)))
        self.connection.execute(delete(tuples).where(tuples.c.id.in_(set(ids).difference(shown))))

    def drop_twins(self) -> None:
        """A row that stands under another identity is not gone."""
        gone = self._stored(tuples.c.relation_id == self.relation_id, tuples.c.status == GONE) if self._written else ()
        for ids in batched([tuple_id for tuple_id, row in gone if row.likeness in self._written]):
            self.connection.execute(delete(tuples).where(tuples.c.id.in_(ids)))

    def finish(self) -> None:
        stayed = {row.likeness for row in self._left}.intersection(row.likeness for row in self._entered)
        pairs: list[tuple[Values | None, Values | None]] = []
        # On a page of one record, a row that goes and a row that comes are one row that changed.
        by_page: dict[int | None, tuple[list[Values], list[Values]]] = defaultdict(lambda: ([], []))
        for row in (row for row in self._left if row.likeness not in stayed):
            by_page[row.page_id][0].append(row.values)
        for row in (row for row in self._entered if row.likeness not in stayed):
            if row.alone:
                by_page[row.page_id][1].append(row.values)
            else:
                pairs.append((None, row.values))
        for went, came in by_page.values():
            paired = min(len(went), len(came))
            pairs += zip(went, came, strict=False)
            pairs += [(values, None) for values in went[paired:]] + [(None, values) for values in came[paired:]]
        self._record(pairs)

    def _record(self, pairs: Sequence[tuple[Values | None, Values | None]]) -> None:
        for batch in batched(pairs):
            kinds = ["added" if before is None else "gone" if after is None else "changed" for before, after in batch]
            self.counts.update(f"rows {kind}" for kind in kinds)
            keys = {"relation_id": self.relation_id, "run_id": self.run_id}
            rows = [{**keys, "kind": kind, "before": a, "after": b} for kind, (a, b) in zip(kinds, batch, strict=True)]
            insert_rows(self.connection, changes, rows)


_COPIED = ("status", "confidence", "position", "site", "page_id", "held_since", "details")


def publish_patterns(
    connection: Connection, relation_id: int, learned: Sequence[Mapping[str, Any]], taught: Sequence[Mapping[str, Any]]
) -> None:
    for table, rows in ((patterns, learned), (occurrences, taught)):
        connection.execute(delete(table).where(table.c.relation_id == relation_id))
        insert_new(connection, table, ({"relation_id": relation_id, **row} for row in rows))


def mark_pages(connection: Connection, row_counts: Mapping[int, int], published: Mapping[int, bool]) -> None:
    update_by_id(connection, pages, [{"target": page, "row_count": n} for page, n in sorted(row_counts.items())])
    update_by_id(connection, versions, [{"target": version, "published": flag} for version, flag in published.items()])
