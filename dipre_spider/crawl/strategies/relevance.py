"""How near a page and its links are to the topic, in English or Chinese. This runs in the workers."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import hypot, log, sqrt
from typing import NamedTuple, Self
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from dipre_spider.crawl.anchors import Surroundings, anchor_text, is_page_number, place_of, says_next
from dipre_spider.crawl.intake import Fetched, Found, Intake
from dipre_spider.extraction.folding import CJK, fold
from dipre_spider.task import Task

_WORD = re.compile(rf"([{CJK}]+)|([^\W_{CJK}]+)")
_ENDING = re.compile(r"(?<=\w{3})(?:at(?:ions?|ing|e[ds]?)|ings?|ies|e[ds]?|(?<!s)s|y)$")
_STOP_WORDS = frozenset(
    "a an and are as at be by de for from how htm html in is it its not of on or php that the this to was with".split()
)
_MAX_TEXT = 100_000
_MAX_SEEDS = 200
_MAX_READ_LINKS = 10_000


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    return "" if word in _STOP_WORDS or len(word) < 2 else _ENDING.sub("", fold(word))


def terms(text: str) -> list[str]:
    """Stems of words, and pairs of characters where the script has no spaces."""
    found = []
    for run, word in _WORD.findall(text.lower()):
        if run:
            folded = fold(run)
            found += [folded[n : n + 2] for n in range(max(len(folded) - 1, 1))]
        elif stem := _stem(word):
            found.append(stem)
    return found


def url_terms(url: str) -> list[str]:
    return [term for term in terms(unquote(url.split("/", 3)[3])) if not term.isdecimal()]


class Anchor(NamedTuple):
    """A link, with the relevance of its own words and of the text around it."""

    relevance: float
    context: float
    words: tuple[str, ...] = ()
    place: str = ""
    turns_page: bool = False
    names_seed: bool = False


@dataclass(frozen=True)
class Topic:
    """Weighted terms, and the seeds' values of their most distinctive field."""

    weights: dict[str, float]
    names: tuple[str, ...] = ()

    @classmethod
    def of(cls, task: Task) -> Self:
        seeds, weights = task.seeds[:_MAX_SEEDS], {}
        columns = sorted(map(set, zip(*seeds, strict=True)), key=lambda values: sum(map(len, values)))
        for values in () if task.topic else columns:
            for words in ([term for term in terms(value) if not term.isdecimal()] for value in sorted(values)):
                # A long value counts no more than a short one, and one that the seeds share says little.
                weights.update({term: len(values) / len(seeds) / sqrt(len(words)) for term in words})
        weights.update(dict.fromkeys(terms(task.topic or " ".join(task.schema.fields)), 1.0))
        names = map(fold, sorted(columns[-1])) if columns else ()
        return cls(weights, tuple(name for name in names if len(name.encode()) > 5))

    @cached_property
    def _length(self) -> float:
        return hypot(*self.weights.values())

    def relevance(self, words: list[str]) -> float:
        """The cosine between the words and the topic."""
        if self.weights.keys().isdisjoint(words):
            return 0.0
        vector = {term: 1 + log(count) for term, count in Counter(words).items()}
        shared = sum(weight * vector.get(term, 0) for term, weight in self.weights.items())
        return shared / self._length / hypot(*vector.values())

    def _names_seed(self, text: str) -> bool:
        folded = fold(text)
        return any(name in folded for name in self.names)

    def __call__(self, page: Fetched, tree: LexborHTMLParser, found: Found, intake: Intake) -> None:
        visible = tree.clone()
        visible.strip_tags(["script", "style", "nav", "footer"])
        text = visible.body.text(separator=" ")[:_MAX_TEXT] if visible.body else ""
        intake.relevance = max(self.relevance(terms(text)), self.relevance(terms(intake.title)))
        anchors, surroundings = dict[str, Anchor](), Surroundings()
        contexts: dict[str, tuple[float, bool]] = {}
        for node, url, _ in [link for link in found if not link[2]][:_MAX_READ_LINKS]:
            text, around = anchor_text(node), surroundings.of(node)
            if around not in contexts:
                contexts[around] = self.relevance(terms(around)), self._names_seed(around)
            words, (context, near_seed) = terms(text), contexts[around]
            names_seed = self._names_seed(text)
            anchor = Anchor(
                1.0 if names_seed else max(self.relevance(words), self.relevance(url_terms(url))),
                1.0 if near_seed else context,
                tuple(word for word in words[:8] if not word.isdecimal()),
                place_of(node),
                says_next(node, text) or is_page_number(text),
                names_seed,
            )
            other = anchors.get(url, anchor)
            best = max(other, anchor, key=lambda it: (it.relevance, it.context, bool(it.words)))
            anchors[url] = best._replace(turns_page=anchor.turns_page or other.turns_page)
        intake.anchors = anchors
