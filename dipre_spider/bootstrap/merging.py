"""Merge what several pages say of one key: each field takes its best-supported value."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dipre_spider.bootstrap.standing import Version
from dipre_spider.extraction.confidence import combine
from dipre_spider.extraction.meanings import Amount, FieldType
from dipre_spider.extraction.patterns import Values
from dipre_spider.extraction.schema import Schema

LIST_JOINER = "; "


class Reading(NamedTuple):
    """A row as one pattern read it on one page. Readings sort best first."""

    doubt: float
    held: bool
    url: str
    rank: int  # among the rows of its page
    values: Values  # in the table's units
    spelling: Values
    pattern_id: int
    source: str
    version: Version
    alone: bool

    @property
    def confidence(self) -> float:
        return round(1 - self.doubt, 3)


def support(readings: Iterable[Reading]) -> float:
    best: dict[str, float] = {}
    for reading in readings:
        best[reading.source] = max(best.get(reading.source, 0), reading.confidence)
    return combine(best.values())


@dataclass
class _Claim:
    """A field's value, or values, and the readings that agree on it."""

    values: list[str]
    readings: list[Reading] = field(default_factory=list)

    def covers(self, values: Sequence[str], kind: FieldType) -> bool:
        return all(any(kind.agree(value, own) for own in self.values) for value in values)


def _claims(readings: Sequence[Reading], f: int, kind: FieldType) -> list[_Claim]:
    """The different things said of a field, the best supported first."""
    by_page: dict[int, list[Reading]] = defaultdict(list)
    for reading in readings:
        if reading.values[f]:
            by_page[reading.version.page_id].append(reading)
    said = [_Claim(list({kind.identity(r.values[f]): r.values[f] for r in rs}.values()), rs) for rs in by_page.values()]
    claims: list[_Claim] = []
    # The fullest and most exact come first, so that they speak for those that agree with them.
    for claim in sorted(said, key=lambda claim: (-len(claim.values), _vagueness(claim.values[0], kind))):
        same = next((other for other in claims if other.covers(claim.values, kind)), None)
        if same is None:
            claims.append(claim)
        else:
            same.readings += claim.readings
    return sorted(claims, key=lambda claim: (-len({r.source for r in claim.readings}), -support(claim.readings)))


def _vagueness(value: str, kind: FieldType) -> tuple[bool, bool, float]:
    meaning = kind.meaning(value)
    if isinstance(meaning, Amount):
        return bool(meaning.bound), meaning.low != meaning.high, float(meaning.step)
    return True, True, 0.0


def merge(readings: Sequence[Reading], schema: Schema, fixed: Values | None) -> tuple[Values, dict[str, Any]]:
    """One row, and its details: lists and conflicts by field. A value that the user `fixed` wins."""
    values, details = [], defaultdict[str, dict[str, Any]](dict)
    for f, name in enumerate(schema.fields):
        kind = schema.type_of(f)
        claims = _claims(readings, f, kind)
        if fixed and fixed[f]:
            chosen = fixed[f].split(LIST_JOINER) if any(len(claim.values) > 1 for claim in claims) else [fixed[f]]
            claims = [_Claim(chosen), *(claim for claim in claims if not _Claim(chosen).covers(claim.values, kind))]
        best = claims[0].values if claims else [""]
        values.append(LIST_JOINER.join(best) if len(best) > 1 else best[0])  # joining would lose that it is Unclear
        if len(best) > 1:
            details["lists"][name] = best
        if len(claims) > 1:
            details["conflicts"][name] = [
                {"value": LIST_JOINER.join(claim.values), "urls": sorted({r.url for r in claim.readings})[:10]}
                for claim in claims[1:]
            ]
    return tuple(values), dict(details)
