"""The passage of a page that best shows why it was found."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from dipre_spider.corpus.query import Phrase
from dipre_spider.corpus.words import TERM, is_chinese

_WIDTH = 32  # in terms; twice as many for Chinese, where a term is one character
_MOST_PLACES = 50  # looked at for each phrase, so that a huge page costs little more than a small one
_LONGEST_GAP = 40  # characters between two terms: a ruler or a drawing is cut short
_SPACE = re.compile(r"\s+")

Place = tuple[int, int]  # the numbers of a phrase's first term and of the term after its last


def snippet(text: str, text_terms: str, phrases: Sequence[Phrase]) -> list[dict[str, Any]]:
    """Runs of plain text, each marked as a match or not."""
    width = _WIDTH * (2 if any(is_chinese(phrase[0]) for phrase in phrases) else 1)
    places = sorted((place, phrase) for phrase in phrases for place in _places(text_terms, phrase))
    first, last = _best_passage(places, width * 3 // 4)
    start = max(first - width // 4, 0)
    end = max(start + width, last)
    found = list(islice(TERM.finditer(text), start, end + 1))
    shown = found[: end - start]
    if not shown:
        return []
    shown_terms = " ".join(text_terms.split(" ", end)[start:end])
    matches = [place for phrase in phrases for place in _places(shown_terms, phrase)]
    marked = {number for place in matches for number in range(*place)}
    joined = {number for begin, stop in matches for number in range(begin + 1, stop)}
    pieces = [("… " if start else _gap(text[: shown[0].start()]), False)]
    for number, term in enumerate(shown):
        if number:
            pieces.append((_gap(text[shown[number - 1].end() : term.start()]), number in joined))
        pieces.append((term[0][:200], number in marked))
    pieces.append((" …" if len(found) > len(shown) else _gap(text[shown[-1].end() :]), False))
    return _merged(pieces)


def _places(text_terms: str, phrase: Phrase) -> Iterator[Place]:
    haystack, needle = f" {text_terms} ", f" {' '.join(phrase)} "
    at, counted, number = -1, 0, 0
    for _ in range(_MOST_PLACES):
        if (at := haystack.find(needle, at + 1)) < 0:
            return
        number, counted = number + haystack.count(" ", counted, at), at
        yield number, number + len(phrase)


def _best_passage(places: Sequence[tuple[Place, Phrase]], width: int) -> Place:
    """The earliest stretch with the most different phrases; the longer a phrase, the more it counts."""
    best, best_worth, inside, left = (0, 0), 0, Counter[Phrase](), 0
    for (start, end), phrase in places:
        inside[phrase] += 1
        while start - places[left][0][0] >= width:
            inside[places[left][1]] -= 1
            left += 1
        if (worth := sum(len(other) for other, count in inside.items() if count)) > best_worth:
            best, best_worth = (places[left][0][0], end), worth
    return best


def _gap(between: str) -> str:
    between = _SPACE.sub(" ", between)
    return between if len(between) <= _LONGEST_GAP else " … "


def _merged(pieces: Sequence[tuple[str, bool]]) -> list[dict[str, Any]]:
    runs: list[dict[str, Any]] = []
    for text, match in pieces:
        if runs and runs[-1]["match"] == match:
            runs[-1]["text"] += text
        elif text:
            runs.append({"text": text, "match": match})
    return runs
