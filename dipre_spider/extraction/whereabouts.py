"""The clues that say where on its site a record stands."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from dipre_spider.extraction.clues import Clue, measure, place_clues
from dipre_spider.extraction.labels import wording
from dipre_spider.extraction.page import Piece

_NUMBERS = re.compile(r"\d+")
_PAGER = re.compile(r"(?:\w*page\w*|p[gn]?|start|offset|from|skip)=\d+", re.I)
_LATER_PAGE = re.compile(r"(?<=0)[-_]0(?=\.|/?$)|(?<=/)page[-/_]?0(?:/?$|/(?=index\.))")


@lru_cache(maxsize=1024)
def url_clues(url: str) -> frozenset[Clue]:
    """Each folder that the URL lies in, and its name if it is one of a numbered series."""
    parts = urlsplit(url)
    path = re.sub(r"\d+|(?<=/)[a-zA-Z](?=/)", "0", parts.path)  # numbers and initials vary
    path = _LATER_PAGE.sub("", path)  # a list's later pages are where its first is
    clues = {Clue("url", path[: slash.end()]) for slash in re.finditer("/", path) if slash.start()}
    names = [argument.partition("=")[0] for argument in parts.query.split("&") if not _PAGER.fullmatch(argument)]
    return frozenset({*clues, Clue("url_form", path.removesuffix("/") + "?" + "&".join(names))})


def _name_clues(url: str) -> set[Clue]:
    """The start and the last word of a page's name may say what kind of page it is: author-austen.html."""
    name = urlsplit(url).path.rstrip("/").rpartition("/")[2]
    words = re.findall(r"[^\W\d_]{2,}", re.sub(r"\.\w{2,5}$", "", name))
    starts = {Clue("url_word", f"{word[:5]}…") for word in words[:1] if len(word) > 5}  # classList.html
    return starts | ({Clue("url_word", f"{words[0]}…"), Clue("url_word", f"…{words[-1]}")} if words[1:] else set())


def page_clues(url: str) -> frozenset[Clue]:
    return _clues_of_form("//site/" + _NUMBERS.sub("0", url.split("/", 3)[-1]))


@lru_cache(maxsize=1024)
def _clues_of_form(url: str) -> frozenset[Clue]:
    return url_clues(url) | _name_clues(url)


def spells_a_value(clue: Clue, examples: Iterable[Sequence[str]]) -> bool:
    """Examples that share a category, or a word of their titles, may share it in their URLs. That is no scope."""
    if clue.kind not in {"url", "url_word"}:
        return False
    word = wording(unquote(clue.value.rstrip("/").rpartition("/")[2]))
    at_edge = str.startswith if clue.value.endswith("…") else str.endswith
    matches = str.__eq__ if clue.kind == "url" else str.__contains__ if len(word) > 4 else at_edge
    return any(all(matches(wording(value), word) for value in column) for column in zip(*examples, strict=True))


def scope_clues(piece: Piece, *, with_heading: bool = True) -> set[Clue]:
    page = piece.page
    if "url" not in page.memo:
        page.memo["url"] = page_clues(page.url)
    clues: set[Clue] = place_clues(piece) | page.memo["url"]
    if with_heading and (heading := measure(piece, "heading")):
        clues.add(Clue("heading", heading))
    return clues
