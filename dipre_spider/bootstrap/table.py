"""From all that the patterns read to the table: one entry a row, with its evidence."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from dipre_spider.bootstrap.merging import Reading, merge, support
from dipre_spider.bootstrap.sites import Site
from dipre_spider.bootstrap.standing import Standing, Version
from dipre_spider.bootstrap.teaching import Teaching
from dipre_spider.extraction.confidence import THRESHOLD
from dipre_spider.extraction.documents import digest
from dipre_spider.extraction.folding import fold_value, row_key, split_key
from dipre_spider.extraction.numerals import Unclear
from dipre_spider.extraction.patterns import Pattern, Values
from dipre_spider.extraction.shapes import is_cut_short
from dipre_spider.store.publishing import ACCEPTED, CANDIDATE, REJECTED, Entry, Evidence
from dipre_spider.urls import owner_of, site_of

MAX_EVIDENCE = 20  # pages kept for one row; a footer's row may stand on every page
_RANK_BITS = 20


def pattern_id(relation_id: int, pattern: Pattern) -> int:
    return digest(relation_id, pattern.fingerprint)


def independent_sources(sites: Sequence[Site]) -> dict[str, str]:
    """Each site's source. Sites under one domain are one source, and so are mirrors: same layout, same rows."""
    sources = {site.name: owner_of(site.name) for site in sites if site.learned}
    layouts = defaultdict(list)
    for site in sites:
        if site.accepted:
            layouts[replace(site.accepted[0].pattern, site="").fingerprint].append(site)
    for first, second in (pair for alike in layouts.values() for pair in combinations(alike, 2)):
        if len(first.rows.keys() & second.rows.keys()) >= 0.8 * min(len(first.rows), len(second.rows)):
            merged = sources[second.name]
            sources = {name: sources[first.name] if source == merged else source for name, source in sources.items()}
    return sources


class Table:
    """Collects readings by row, then yields the entries."""

    def __init__(self, relation_id: int, teaching: Teaching) -> None:
        self.relation_id, self.teaching, self.schema = relation_id, teaching, teaching.schema
        self.row_counts: dict[int, int] = defaultdict(int)  # accepted rows, by version
        self.pattern_counts: dict[int, int] = defaultdict(int)  # accepted rows on current versions, by pattern
        self._readings: dict[str, list[Reading]] = defaultdict(list)
        self._seeds = {self._identity(row_key(seed), seed, "", whole=True) for seed in teaching.seeds}

    def _identity(self, key: str, values: Values, site: str, *, whole: bool = False) -> str:
        """Equal for readings of one row: by the key if there is one, else by every field."""
        schema = self.schema
        if not (schema.typed or schema.key or schema.per_site):
            return key
        parts = split_key(key)
        for f in schema.typed:
            parts[f] = schema.types[f].identity(values[f])
        identifying = schema.key or (schema.stable if schema.per_site else ())
        if whole or not identifying or not all(values[f] for f in identifying):
            return "\t".join(parts)
        return "\t".join(["key", *(parts[f] for f in identifying), site * bool(schema.per_site)])

    def add(self, site: Site, source: str, versions: Mapping[int, Version], standing: Standing) -> None:
        types = [(f, kind) for f, kind in enumerate(self.schema.types) if kind.has_decimals]
        for learned in site.learned:
            number, alone = pattern_id(self.relation_id, learned.pattern), learned.pattern.anchor is None
            for ref in learned.pages:
                held = ref.id in standing.held
                for rank, (row, confidence) in enumerate(
                    learned.rows(ref) if held or ref.id in standing.current else ()
                ):
                    values = row.values
                    for f, kind in types:
                        column = learned.pattern.columns[f]
                        converted = kind.in_table_unit(kind.clarified(values[f], column.decimal_mark), column.unit)
                        if converted is not values[f]:
                            values = (*values[:f], converted, *values[f + 1 :])
                    rejected = row.key in self.teaching.rejected
                    if confidence >= THRESHOLD and not rejected:
                        self.row_counts[ref.id] += 1
                        self.pattern_counts[number] += not held
                    key = row.key if values is row.values else row_key(values)
                    identity = f"rejected\t{key}" if rejected else self._identity(key, values, site.name)
                    reading = Reading(
                        1 - confidence,
                        held,
                        ref.url,
                        rank,
                        values,
                        row.values,
                        number,
                        source,
                        versions[ref.id],
                        alone,
                    )
                    self._readings[identity].append(reading)

    def entries(self) -> Iterator[Entry]:
        fixed = {}
        for values, site in self.teaching.accepted:
            fixed[self._identity(row_key(values), values, site)] = values, site
        restated = self._restated()
        for identity in fixed.keys() - self._readings.keys():
            values, site = fixed[identity]
            yield Entry(identity, values, ACCEPTED, 1.0, 0, site or None, None, None, {"corrected": True}, [], False)
        while self._readings:  # popped, so that memory falls as the table is written
            identity, readings = self._readings.popitem()
            if identity in fixed or identity not in restated:
                yield self._entry(identity, readings, fixed[identity][0] if identity in fixed else None)

    def _entry(self, identity: str, readings: list[Reading], fixed: Values | None) -> Entry:
        if len(readings) > 1:
            readings.sort()
            trusted = [reading for reading in readings if reading.confidence >= THRESHOLD] or readings
            readings = [reading for reading in trusted if not reading.held] or trusted
        best = readings[0]
        values, details, confidence = best.values, dict[str, Any](), support(readings)
        if identity.startswith("key\t") and (len(readings) > 1 or fixed):
            values, details = merge(readings, self.schema, fixed)
        if unclear := [self.schema.fields[f] for f in self.schema.typed if isinstance(values[f], Unclear)]:
            details["unclear"] = unclear
        if fixed:
            details["corrected"], confidence = True, 1.0
        elif self._is_seed(identity, values):
            details["seed"], confidence = True, 1.0 if confidence >= THRESHOLD else confidence
        status = REJECTED if identity.startswith("rejected\t") else ACCEPTED if confidence >= THRESHOLD else CANDIDATE
        evidence = [
            Evidence(r.version.ref.id, r.pattern_id, r.confidence, None if r.spelling == values else r.spelling)
            for r in _spread(readings)
        ]
        version = best.version
        position = version.sequence << _RANK_BITS | min(best.rank, (1 << _RANK_BITS) - 1)
        held_since = version.fetched_at if best.held else None
        site = site_of(best.url)
        return Entry(
            identity,
            values,
            status,
            confidence,
            position,
            site,
            version.page_id,
            held_since,
            details or None,
            evidence,
            best.alone,
        )

    def _is_seed(self, identity: str, values: Values) -> bool:
        keyed = identity.startswith("key\t")
        return (self._identity(row_key(values), values, "", whole=True) if keyed else identity) in self._seeds

    def _restated(self) -> set[str]:
        """The rows that only repeat an accepted one, with a field missing or cut short."""
        lesser: dict[tuple[int, str], list[tuple[str, Values]]] = defaultdict(list)
        for identity, (reading, *_) in self._readings.items():
            values = reading.values
            if not identity.startswith(("key\t", "rejected\t")) and (not all(values) or any(map(is_cut_short, values))):
                whole = [f for f, value in enumerate(values) if value and not is_cut_short(value)]
                if whole:
                    f = max(whole, key=lambda f: len(values[f]))
                    lesser[f, fold_value(values[f])].append((identity, values))
        fields, restated = {f for f, _ in lesser}, set()
        for identity, readings in self._readings.items() if lesser else ():
            full = readings[0].values
            for other, values in (item for f in fields for item in lesser.get((f, fold_value(full[f])), [])[:50]):
                if other != identity and all(map(_restates, values, full)) and support(readings) >= THRESHOLD:
                    restated.add(other)
        return restated


def _restates(part: str, whole: str) -> bool:
    if is_cut_short(part):
        return fold_value(whole).startswith(fold_value(part))
    return not part or fold_value(part) == fold_value(whole)


def _spread(readings: list[Reading]) -> list[Reading]:
    """The readings to keep as evidence: one for each page and spelling, and every source's best before the rest."""
    if len(readings) == 1:
        return readings
    distinct = list({(r.version.page_id, r.spelling): r for r in reversed(readings)}.values())
    firsts = {id(r) for r in {r.source: r for r in sorted(distinct, reverse=True)}.values()}
    return sorted(distinct, key=lambda r: (id(r) not in firsts, r))[:MAX_EVIDENCE]
