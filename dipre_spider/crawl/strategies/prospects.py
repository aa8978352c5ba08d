"""What the pages fetched so far say about a link: how its site, URL shape, place and words have paid."""

import re
from collections.abc import Iterable
from functools import lru_cache
from math import log
from typing import NamedTuple

from dipre_spider.crawl.strategies.relevance import url_terms
from dipre_spider.urls import site_of

_DIGITS = re.compile(r"\d+")
_EXPECTED = 0.3  # what a fetch is taken to bring while nothing is known
_DOUBT = 0.5  # how much must be gained or missed before a trait is believed
_FADING = 0.9
_LONGEST_GRUDGE = 8.0  # fetches that still count against a trait once it pays again
_MAX_TRAITS = 100_000


class Traits(NamedTuple):
    """`single` are what a link has one of, each with its weight. Of its `words`, the best and the average count."""

    site: str
    single: tuple[tuple[str, float], ...]
    words: tuple[str, ...]


@lru_cache(maxsize=1024)
def url_shapes(url: str) -> tuple[str, str]:
    """A coarse shape (top folder, levels, names of arguments) and a fine one (folders, how the name starts)."""
    path, _, query = url.split("/", 3)[3].partition("?")
    *folders, name = _DIGITS.sub("0", path.rstrip("/")).split("/")
    keys = "&".join(argument.partition("=")[0] for argument in query.split("&"))
    start = re.split(r"[-_.]", name)[0]
    return f"{''.join(folders[:1])}/{len(folders)}?{keys}", f"{'/'.join(folders)}/{start}?{keys}"


def traits_of(url: str, parent: int, kind: str, place: str, words: Iterable[str]) -> Traits:
    coarse, fine = url_shapes(url)
    single = {
        "": 0.6,
        f"coarse {coarse}": 0.6,
        f"fine {fine}": 0.8,
        f"kind {kind} {coarse}": 0.4,
        f"place {place}": 0.4,
        f"list {parent} {place}": 0.5,
    }
    return Traits(site_of(url), tuple(single.items()), tuple({*words, *url_terms(url)[-6:]}))


class Prospects:
    """For each trait, the gains and the fetches that they took.

    A trait that was never tried scores 0, above any that has failed: that is what keeps the crawl exploring.
    """

    def __init__(self) -> None:
        self._records: dict[tuple[str, str], tuple[float, float]] = {}
        self._scores: dict[str, dict[str, float]] = {}  # by site; the words of all sites are under ""

    def score(self, traits: Traits) -> float:
        own, shared = self._scores.get(traits.site, {}), self._scores.get("", {})
        total = sum(weight * own.get(trait, 0.0) for trait, weight in traits.single)
        words = [own.get(word) or shared.get(word, 0.0) for word in traits.words] or [0.0]
        return total + 0.4 * max(*words, 0.0) + 0.6 * sum(words) / len(words)

    def note(self, traits: Traits, gain: float, *, fetched: bool = True) -> None:
        """Credit a link's traits with what its page brought; or, if not `fetched`, with what that page led to."""
        keys = [(traits.site, name) for name in (*(trait for trait, _ in traits.single), *traits.words)]
        for key in keys + [("", word) for word in traits.words if gain or ("", word) in self._records]:
            gains, fetches = self._records.pop(key, (0.0, 0.0))
            if gain:
                fetches = min(fetches, _LONGEST_GRUDGE)
            self._set(key, gains * (_FADING if fetched else 1) + gain, fetches + fetched)
        while len(self._records) > _MAX_TRAITS:
            del self._records[oldest := next(iter(self._records))]
            del self._scores[oldest[0]][oldest[1]]

    def forgive(self, site: str) -> None:
        """The site has its first pattern. Until now its rows could not be seen, so its misses mean little."""
        for trait in list(self._scores.get(site, ())):
            gains, fetches = self._records[site, trait]
            self._set((site, trait), gains, min(fetches, 1.0))

    def _set(self, key: tuple[str, str], gains: float, fetches: float) -> None:
        self._records[key] = gains, fetches
        self._scores.setdefault(key[0], {})[key[1]] = log((gains + _DOUBT) / (fetches * _EXPECTED + _DOUBT))
