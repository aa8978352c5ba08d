"""Choose a bounded sample of a site's sightings and pages to learn from. No choice depends on arrival order."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, KeysView, Sequence
from heapq import nsmallest
from itertools import islice, zip_longest

from dipre_spider.bootstrap.archive import Ref
from dipre_spider.extraction.documents import digest
from dipre_spider.extraction.probe import CLOSE, Sighting
from dipre_spider.extraction.whereabouts import url_clues

MAX_EXAMPLES = 14
_MAX_PAGES = 24
_MAX_BYTES = 2_500_000
_OTHER_PAGES = 10
_SMALL_PAGES, _SMALL_BYTES = 30, 600_000  # where pages are small, more of them cost little
_MAX_TUPLES = 5_000


class Sightings:
    """For each known tuple, the few pages of one site that are likeliest to hold its record."""

    def __init__(self) -> None:
        self._seen: dict[str, list[tuple[Sighting, Ref]]] = defaultdict(list)

    def add(self, key: str, sighting: Sighting, ref: Ref) -> None:
        if key in self._seen or len(self._seen) < _MAX_TUPLES:
            seen = self._seen[key]
            if seen and seen[0][0].whole != sighting.whole:  # pages that have only its words are a last resort
                if not sighting.whole:
                    return
                seen.clear()
            seen.append((sighting, ref))
            if len(seen) > (200 if len(self._seen) < 100 else 20):
                seen[:] = dict.fromkeys([*_fullest(seen), *_best(seen, len(seen) // 2)])

    @property
    def tuples(self) -> KeysView[str]:
        return self._seen.keys()

    def choose(self, keys: Iterable[str], seeds: Collection[str], skipped: Collection[int]) -> dict[str, list[Ref]]:
        """Some of `keys`, each with its pages: the seeds, then by turns tuples from lists and from their own pages."""
        usable = {key: left for key in keys if (left := [s for s in self._seen[key] if s[1].id not in skipped])}
        ordered = sorted(usable, key=digest)
        closest = sorted(ordered, key=lambda key: max(min(s.spread for s, _ in usable[key]), CLOSE))
        titled = [key for key in ordered if any(s.in_title for s, _ in usable[key])]
        turns = [key for pair in zip_longest(closest, titled) for key in pair if key is not None]
        chosen = list(islice(dict.fromkeys([*(key for key in ordered if key in seeds), *turns]), MAX_EXAMPLES))
        # A page on which several of the tuples stand is likelier their list than one on which each stands closer.
        shared = Counter(ref for key in usable for sighting, ref in usable[key] if sighting.is_close)
        ranked = {}
        for key in chosen:
            common = min(usable[key], key=lambda item: (-shared[item[1]], item[0].spread, item[1]))
            ranked[key] = list(
                dict.fromkeys(ref for _, ref in [*[common] * (shared[common[1]] > 1), *_likeliest(usable[key])])
            )
        pages = _within_budget(ref for refs in zip_longest(*ranked.values()) for ref in refs if ref is not None)
        return {key: kept for key in sorted(chosen) if (kept := [ref for ref in ranked[key] if ref in pages])}


def _best(seen: Sequence[tuple[Sighting, Ref]], count: int) -> list[tuple[Sighting, Ref]]:
    """By turns, pages that name the tuple in their title, and pages where its values stand closest."""
    closest = sorted(seen, key=lambda item: (item[0].spread, item[1]))
    closest = [item for item in closest if item[0].is_close] or closest
    titled = sorted((item for item in closest if item[0].in_title), key=lambda item: -item[0].in_title)
    # Pages named after its category, say, must not crowd out the one named after the record.
    by_field = {item[0].titled_by: item for item in reversed(titled) if item[0].titled_by >= 0}
    titled = [item for n, item in enumerate(titled) if n < 2 or by_field.get(item[0].titled_by) is item]
    return list(dict.fromkeys(item for pair in zip_longest(titled, closest[:count]) for item in pair if item))


def _fullest(seen: Sequence[tuple[Sighting, Ref]]) -> list[tuple[Sighting, Ref]]:
    return nsmallest(2, seen, key=lambda item: (-item[0].spelled, item[0].spread, item[1]))


def _likeliest(seen: Sequence[tuple[Sighting, Ref]]) -> list[tuple[Sighting, Ref]]:
    """Boxes of related items hold some of a record's values closer together than its own page holds all of them."""
    best = _best(seen, 3)
    most = max(sighting.spelled for sighting, _ in best[:3])
    return [*(item for item in _fullest(seen) if item[0].spelled > most), *best]


def _within_budget(refs: Iterable[Ref]) -> set[Ref]:
    kept: set[Ref] = set()
    for ref in refs:
        if len(kept) < 3 or (len(kept) < _MAX_PAGES and sum(other.size for other in kept) < _MAX_BYTES):
            kept.add(ref)
    return kept


def with_neighbours(sample: Iterable[Ref], site: Sequence[Ref]) -> list[Ref]:
    """The sample, and a few pages with like URLs, which show what else a pattern must cope with."""
    pages = sorted(set(sample))
    homes = {url_clues(ref.url) for ref in pages}
    others = [ref for ref in site[:400] if ref not in pages]
    distances = {ref: min(map(len, map(url_clues(ref.url).symmetric_difference, homes))) for ref in others}
    # A list's first and last pages are the likeliest to differ: top ranks are styled, and leftovers incomplete.
    alike = sorted((ref for ref in others if not distances[ref]), key=lambda ref: (len(ref.url), ref.url))
    others = list(dict.fromkeys([*alike[:2], *alike[-1:], *sorted(others, key=distances.__getitem__)]))
    # A superseded version is kept for as long as it is in a sample, so the further pages are current ones.
    others[_OTHER_PAGES:] = [ref for ref in others[_OTHER_PAGES:] if ref.current]
    for n, ref in enumerate(others[:_SMALL_PAGES]):
        if sum(page.size for page in pages) + ref.size < (_MAX_BYTES if n < _OTHER_PAGES else _SMALL_BYTES):
            pages.append(ref)
    return pages
