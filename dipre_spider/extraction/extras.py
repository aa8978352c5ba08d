"""The elements within a value, and those among them that are no part of it: a tag, a label, a link to a map."""

import re
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from dipre_spider.extraction.folding import CJK
from dipre_spider.extraction.hits import Hit
from dipre_spider.extraction.shapes import LABEL_FIRST
from dipre_spider.extraction.visible import seen_text

_ALL_IN_BRACKETS = re.compile(r"[(（][^()（）]*[)）]")
_SENTENCE_GOES_ON = re.compile(r"[^\W\d] [a-z]+ $|[(\[]$|(?:[,，、=+&]|->) ?$")
_PART_TAGS = frozenset({"span", "em", "i", "small", "a", "label", "div", "font", "sup"})
BARE_TAGS = "a", "span", "i", "em"  # without a class, these may wrap any part of a value
ARROWS = ">", "»", "›", "→"  # end a link that leads on, and names nothing
LONGEST_ITEM = 2000  # characters; a longer piece may hold many records, and is not searched anew for each
_TAG_CLASS = re.compile(r"\b(?:label|tag|flag|status|ribbon)\b")
_HIGHLIGHT = re.compile(r"hi(?:gh)?-?li|keyword|search.?(?:term|word)|\.(?:hl|hit|match)$", re.I)
_SEARCH_BOX = "input:is([type=text], [type=search], :not([type]))"
_HAN = re.compile(f"[{CJK}]+")


class Part(NamedTuple):
    """A short element within a value, with a class, its own look or brackets. `kind` is its tag with either."""

    node: LexborNode
    kind: str
    text: str
    start: int
    at_edge: bool


def marked_parts(hit: Hit) -> Iterator[Part]:
    piece = hit.piece
    is_item = len(piece.text) - (hit.end - hit.start) <= LONGEST_ITEM
    nodes = piece.nodes if piece.unit.visible and is_item else []
    while len(nodes := [node for node in nodes if not is_blank(node)]) == 1:
        nodes = list(islice(nodes[0].iter(include_text=True), 30)) if nodes[0].is_element_node else []
    end = 0
    for node in nodes if any(node.tag in _PART_TAGS for node in nodes) else ():
        text = " ".join(seen_text([node]).split())
        if (at := piece.text.find(text, end)) < 0:
            continue
        end = at + len(text)
        if node.tag in _PART_TAGS and 0 < len(text) <= 30 and hit.start <= at and end <= hit.end and text != hit.value:
            if node.attrs.get("class") or _is_set_off(node, text):
                yield Part(node, _kind(node, text), text, at, at == hit.start or end == hit.end)


def _kind(node: LexborNode, text: str) -> str:
    return ".".join([node.tag or "", *((node.attrs.get("class") or "").split()[:1] or ["()"] * (text[0] in "(["))])


def wrapper_kinds(hit: Hit) -> list[str]:
    """The kinds of the named elements that hold just the value, within its piece."""
    inner = (node for top in hit.piece.nodes[:10] if top.is_element_node for node in top.css("[class]")[:10])
    return [_kind(node, hit.value) for node in inner if " ".join(node.text().split()) == hit.value]


def _is_set_off(node: LexborNode, text: str) -> bool:
    if node.tag == "sup":  # not the end of "13th"
        return text[0].isupper() and len(text) > 2
    return node.tag in {"label", "small", *BARE_TAGS} or "color" in node.attrs or text[0] in "([" or text[-1] in ":："


def is_blank(node: LexborNode) -> bool:
    return not node.text().strip()


def _is_in_sentence(hit: Hit, part: Part) -> bool:
    text = hit.piece.text
    before, after = text[hit.start : part.start], text[part.start + len(part.text) : hit.end]
    return bool(_SENTENCE_GOES_ON.search(before[-30:]) or re.match(r" [a-z]{2}|[,，]", after))


def _is_tag(part: Part) -> bool:
    """Whether its class calls it one or spells it out, as that of "New" does, or it is a link that leads on."""
    classes = " ".join(node.attrs.get("class") or "" for node in part.node.css("[class]")[:3])
    named = bool(_TAG_CLASS.search(classes)) or part.text.lower() in classes.split()
    return named or (part.node.tag == "a" and part.text.endswith(ARROWS))


def _is_search_term(hit: Hit, part: Part) -> bool:
    """A result page marks the words that were asked for, also at a value's end. Its search box still holds them."""
    text, page = hit.piece.text, hit.piece.page
    beside = text[part.start + len(part.text) :][:1] if part.start == hit.start else text[part.start - 1]
    if _HIGHLIGHT.search(part.kind) or (part.node.tag in {"font", "em"} and _HAN.fullmatch(beside + part.text)):
        return True
    asked = (box.attrs.get("value") or "" for box in page.select(_SEARCH_BOX)[:10])
    return any(part.text.casefold() in words.casefold() for words in asked)


def without_extras(hit: Hit, parts: Collection[str] | None) -> Hit:
    """Some rows put an element of its own at one end of the value: a label, "Sold out", a link to a map."""
    # Tags go first: where two elements are all of the text, the one that is left is the value.
    for part in sorted((part for part in marked_parts(hit) if part.at_edge), key=_is_tag, reverse=True):
        leads = part.start == hit.start
        is_new = parts is not None and part.kind not in parts and any(map(str.isalpha, part.text))
        is_new = is_new and not _is_in_sentence(hit, part) and not (leads and part.text[0].islower())
        is_new = is_new and not _is_search_term(hit, part)
        if _is_tag(part) or is_new or (leads and LABEL_FIRST.fullmatch(part.text.replace(":", ": "))):
            text = hit.piece.text
            start, end = (part.start + len(part.text), hit.end) if leads else (hit.start, part.start)
            rest = text[start:end].strip(" -–|,·")
            if any(map(str.isalnum, rest)) and not _ALL_IN_BRACKETS.fullmatch(rest):
                start = text.index(rest, start)
                hit = hit._replace(start=start, end=start + len(rest))
    return hit
