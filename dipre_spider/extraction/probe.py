"""A cheap test of which known tuples may stand on a page, so that few pages need a full walk."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cache, cached_property
from heapq import nlargest
from itertools import chain, islice
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind
from selectolax.lexbor import LexborHTMLParser

from dipre_spider.extraction.folding import fold, fold_ascii, fold_bytes
from dipre_spider.extraction.markup import build_tree, json_values
from dipre_spider.extraction.patterns import Values

_MAX_CHECKS = 200
_MAX_SIGHTINGS = 30
_WORDS = re.compile(r"[^\W_⁰¹²³⁴-⁹]+(?:[._][^\W_⁰¹²³⁴-⁹]+)*")
_ACCENTED = re.compile("[a-z][\u0300-\u036f]+")
_PLAIN_WORD = re.compile(rb"\w{4,}")
# Signs that words may be spelled otherwise in the source: soft breaks, full-width forms, ligatures, references.
_DISGUISES = (
    b"&shy;",
    b"<wbr",
    b"\xc2\xad",
    b"\xe2\x80\x8b",
    b"\xef\xbc",
    b"\xef\xbd",
    b"\xef\xac",
    b"&#65",
    b"&#xff",
    b"&#173",
    b"&#95;",
    *(form % vowel for vowel in b"aeio" for form in (b"&#%d;", b"&#x%x;")),  # against address harvesters
)
_FEW = 50
_TELLING = 9  # bytes; so long a value is in no title by chance
CLOSE = 400  # characters between the values of one record in a list
FAR = 1_000_000


class Sighting(NamedTuple):
    """Tuple number `known` may stand on a page, with `spread` other characters between its values.

    `in_title` is 0 if the page's title does not name it, else the share of the title that field `titled_by` makes up.
    If `whole`, the page has all of its longest value, not just that value's longest word.
    `spelled` counts the values that it has letter for letter, needed or not.
    """

    known: int
    spread: int
    whole: bool
    spelled: int
    in_title: float = 0
    titled_by: int = -1

    @property
    def is_close(self) -> bool:
        """Whether it looks like a record, rather than words that share a page."""
        return bool(self.in_title) or self.spread < CLOSE


def _needle(value: str) -> bytes:
    """The longest stretch of a value that reads the same in text, attributes and relative links."""
    folded = _ACCENTED.sub("-", fold(value))
    if folded.startswith(("http://", "https://")):
        folded = folded.rstrip("/").rpartition("/")[2]
    return max(_WORDS.findall(folded), key=len, default=fold(value))[:40].encode()


class _Sieve:
    """Rules a page out by its source alone: it lacks one of each tuple's longest words. Tags may split one."""

    def __init__(self, words: list[set[bytes]]) -> None:
        self._words, self._sought = words, sorted(set[bytes]().union(*words))
        self._within = [{word for word in self._sought if word in longer} for longer in self._sought]
        # Only leftmost searches for a few strings use SIMD, so there are two, and matches do not overlap.
        self._automaton = BytesAhoCorasick(self._sought, MatchKind.LeftmostLongest, Implementation.DFA)
        self._disguises = BytesAhoCorasick(_DISGUISES, MatchKind.LeftmostLongest, Implementation.DFA)

    @classmethod
    def of(cls, known: Sequence[Sequence[str]]) -> "_Sieve | None":
        texts = (" ".join(value for value in values if not value.startswith("http")) for values in known)
        words = [set(nlargest(3, sorted(set(_PLAIN_WORD.findall(text.lower().encode()))), key=len)) for text in texts]
        return cls(words) if all(len(own) >= 2 for own in words) else None

    def passes(self, source: bytes) -> bool:
        numbers = {number for number, _, _ in self._automaton.find_matches_as_indexes(source)}
        found = set[bytes]().union(*(self._within[number] for number in numbers))
        lacking = sorted((words for own in self._words if len(words := own - found) < 2), key=len)
        split = (all(_split_up(word).search(source) for word in words) for words in lacking)
        return any(split) or bool(self._disguises.find_matches_as_indexes(source))


@cache
def _split_up(word: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"(?:<[^<>]*+>|\s)*+".join(bytes([letter]) for letter in word))


class Probe:
    """Looks for all tuples in one pass, by their longest value. Only the `needed` fields must be there."""

    def __init__(self, known: Sequence[Values], needed: Collection[int]) -> None:
        self._known, self._needed = known, needed
        self._needles = [
            sorted((_needle(v) for f, v in enumerate(values) if v and f in needed), key=len, reverse=True)
            for values in known
        ]
        by_needle: dict[bytes, list[int]] = defaultdict(list)
        for number, needles in enumerate(self._needles):
            if needles and needles[0]:
                by_needle[needles[0]].append(number)
        self._plain = all(needle.isascii() for needles in self._needles for needle in needles)
        self._firsts, self._owners = list(by_needle), list(by_needle.values())
        kind = Implementation.DFA if len(by_needle) < 2000 else Implementation.ContiguousNFA  # fast, or small
        self._automaton = BytesAhoCorasick(self._firsts, implementation=kind)
        self._sieve = _Sieve.of([[values[f] for f in needed] for values in known]) if len(known) <= _FEW else None
        # Many tuples may share a few values, such as kinds or years. A page needs one of them.
        columns = ({values[f] for values in known} for f in needed)
        kinds = set(map(_needle, next((column for column in columns if len(column) <= _FEW // 2), ())))
        few = self._plain and len(known) > _FEW and all(kinds)
        self._kinds = BytesAhoCorasick(sorted(kinds), MatchKind.LeftmostLongest) if few and kinds else None

    def look(self, source: bytes, tree: LexborHTMLParser | None = None) -> list[Sighting]:
        """Without a `tree`, the page is parsed only if need be."""
        if not self._owners or (self._sieve and not self._sieve.passes(source.lower())):
            return []
        plain = fold_ascii(source) if self._plain else b""
        if self._kinds and not self._kinds.find_matches_as_indexes(plain):
            return []
        tree = tree or build_tree(source)
        if tree.root is None:
            return []
        # Plain letters and digits are never escaped, so for them the source will do.
        gist = fold_bytes(tree.root.text()) + b"\n" + (plain or _unescaped_markup(tree))
        if len(self._firsts) < 8 and not any(needle in gist for needle in self._firsts):  # faster for a few
            return []
        places: dict[int, list[int]] = defaultdict(list)
        for needle, start, _ in self._automaton.find_matches_as_indexes(gist, overlapping=True):
            places[needle].append(start)
        if not places:
            return []
        titles = [fold_bytes(node.text()) for node in tree.css("title, h1")[:3]]
        candidates = ((number, starts) for needle, starts in places.items() for number in self._owners[needle][:20])
        sightings, stands = [], cache(gist.__contains__)
        for number, starts in islice(sorted(candidates), _MAX_CHECKS):
            first, *rest = self._needles[number]
            if all(map(stands, rest)):
                spread = min(sum(_gap(gist, at, len(first), needle) for needle in rest) for at in starts[:20])
                values = (self._known[number][f] for f in self._needed)  # a link may be written relative to the page
                whole = fold_bytes(max((v for v in values if "://" not in v), key=len, default="")) in gist
                few = self._known[number] if len(self._known) <= _FEW else ()  # among many, others make up for a miss
                spelled = sum(map(stands, map(fold_bytes, few)))
                sightings.append(Sighting(number, spread, whole, spelled, *self._share(number, titles)))
                if len(sightings) == _MAX_SIGHTINGS:
                    break
        return sightings

    def _share(self, number: int, titles: list[bytes]) -> tuple[float, int]:
        """A title names a tuple by its longest value, or is largely made up of a value that no other tuple has."""
        title, needles = b"".join(titles), self._needles[number]
        best = 1 / len(title) if needles[0] in title else 0.0, -1
        if best[0] or any(needle in title and self._sharers[needle] == 1 for needle in needles):
            for f, value in enumerate(map(fold_bytes, self._known[number])):
                holders = [len(each) for each in titles if value and value in each]
                if holders and (needles[0] in value or len(value) >= min(0.4 * min(holders), len(title) / 4, _TELLING)):
                    best = max(best, (len(value) / len(title), f))
        return round(best[0], 4), best[1]

    @cached_property
    def _sharers(self) -> Counter[bytes]:
        return Counter(chain.from_iterable(self._needles))


def _unescaped_markup(tree: LexborHTMLParser) -> bytes:
    """For what stands in attributes and JSON."""
    markup = tree.html or ""
    return fold_bytes(markup + (json.dumps(list(json_values(tree)), ensure_ascii=False) if "\\u" in markup else ""))


def _gap(gist: bytes, at: int, length: int, needle: bytes) -> int:
    after = gist.find(needle, at + length, at + length + 2000)
    before = gist.rfind(needle, max(at - 2000, 0), at)
    return min(after - at - length if after >= 0 else FAR, at - before - len(needle) if before >= 0 else FAR)
