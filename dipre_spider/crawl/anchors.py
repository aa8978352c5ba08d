"""What a link's element says about it: its words, the text around it, its place, whether it turns the page."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

_NEXT = re.compile(
    r"\W*(?:next(?: page| \d+| results)?|older(?: \w+)?|(?:show |load )?more results|(?:show|load) more|"
    r"[下后後]一?[页頁])\W*|[>›»→]{1,2}",
    re.I,
)
_PAGE_NUMBER = re.compile(r"\W*(?:page |第)?\d{1,5}[页頁]?\W*", re.I)
_DIGITS = re.compile(r"\d+")
_MAX_CONTEXT = 300


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    parent = node.parent
    while parent is not None and parent.tag not in {"body", "html", "-document"}:
        yield parent
        parent = parent.parent


def anchor_text(node: LexborNode) -> str:
    text = node.text(separator=" ")[:200].strip()
    if not text:
        image = node.css_first("img[alt]")
        text = node.attrs.get("aria-label") or node.attrs.get("title") or (image and image.attrs.get("alt")) or ""
    return " ".join(text.split())


class Surroundings:
    """The text around the links of one page. Links share their ancestors, so each is read once."""

    def __init__(self) -> None:
        self._texts: dict[int, str] = {}

    def of(self, node: LexborNode) -> str:
        """The text of the largest small block that holds the link; else that of its two neighbours."""
        context = ""
        for parent in islice(ancestors(node), 3):
            if parent.mem_id not in self._texts:
                self._texts[parent.mem_id] = " ".join(parent.text(separator=" ").split())[: _MAX_CONTEXT + 1]
            if len(self._texts[parent.mem_id]) > _MAX_CONTEXT:
                break
            context = self._texts[parent.mem_id]
        before, after = ("" if context or other is None else other.text() for other in (node.prev, node.next))
        return context or f"{before[-100:]} {after[:100]}"


def place_of(node: LexborNode) -> str:
    """Equal for the links of one list or menu, on all pages that share a layout."""
    steps = (
        f"{step.tag}.{''.join((step.attrs.get('class') or '').split()[:1])}"
        for step in (node, *islice(ancestors(node), 3))
    )
    return _DIGITS.sub("", "<".join(steps))


def says_next(node: LexborNode, text: str) -> bool:
    hints = f"{node.attrs.get('rel') or ''} {node.attrs.get('class') or ''}".lower().split()
    return "next" in hints or _NEXT.fullmatch(text) is not None


def is_page_number(text: str) -> bool:
    return _PAGE_NUMBER.fullmatch(text) is not None
