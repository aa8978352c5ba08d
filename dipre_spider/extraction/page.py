"""A page as pieces of text, each with its place in the tree. Pieces are made only when asked for."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Container, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice, takewhile
from typing import Any, Literal, NamedTuple
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from dipre_spider.extraction.cuts import LIST_SEPARATOR
from dipre_spider.extraction.folding import LABEL_ENDS
from dipre_spider.extraction.grids import CELLS
from dipre_spider.extraction.markup import tidy
from dipre_spider.extraction.preformatted import Form, lay_out
from dipre_spider.extraction.visible import BLOCKS, PHRASES, is_struck, seen_text

_UNFINISHED = re.compile(r"\s(?:an?|and|for|in|of|or|the|to|with)\s+$")
_ROLE = re.compile(r"[(（][^()（）]{1,30}[)）]")  # after one of several names


class Unit(NamedTuple):
    """Which text of an element makes a piece.

    whole: all of it. line: each stretch between line breaks and blocks. run: the same, also split
    at the inline tags in `names`. attribute: that attribute's value. link: the same, as an absolute URL.
    With `edges`, a tag amid a line's words is part of them, and does not split.
    core: each inner element that the selector in `names` matches, or the whole if it has words of its own.
    entry: not of an element, but the page's value under one of the labels in `names`.
    """

    kind: Literal["whole", "core", "line", "run", "attribute", "link", "entry"]
    names: tuple[str, ...] = ()
    edges: bool = False

    @property
    def visible(self) -> bool:
        return self.kind not in {"attribute", "link"}


WHOLE = Unit("whole")
COMPLETED = Unit("whole", ("title",))  # or its tooltip, where the text is cut short
LINE = Unit("line")


class Piece:
    """One stretch of text. `nodes` hold it, and `index` of `count` places it within `element`."""

    def __init__(
        self, page: Page, element: LexborNode, unit: Unit, nodes: list[LexborNode], text: str | None = None
    ) -> None:
        self.page, self.element, self.unit, self.nodes = page, element, unit, nodes
        self.index, self.count = 0, 1
        self.memo: dict[object, Any] = {}
        self._text = text

    @property
    def text(self) -> str:
        if self._text is None:
            self._text = self._read()
        return self._text

    @property
    def position(self) -> int:
        return self.page.positions[self.nodes[0].mem_id]

    def _read(self) -> str:
        if self.unit.visible:
            text = seen_text(self.nodes)
            if (
                self.unit == COMPLETED
                and (full := tooltip(self.element))
                and full.startswith(" ".join(text.split()).rstrip(". …"))
            ):
                text = full
            if self.element.tag == "pre":
                return "\n".join(" ".join(line.split()) for line in text.strip().splitlines())
            return " ".join(text.split()).rstrip(" |" if self.unit.kind == "run" else " ")
        value = " ".join((self.element.attrs.get(self.unit.names[0]) or "").split())
        return self.page.absolute(value) if self.unit.kind == "link" and value else value


class Page:
    """A parsed page. It takes over `tree`, and changes it. Text in a <pre> gets the `form`."""

    def __init__(self, url: str, tree: LexborHTMLParser, *, with_json: bool = True, form: Form = "") -> None:
        self.url, self.tree, self.form = url, tree, form
        tidy(self.tree, with_json=with_json)
        lay_out(self.tree, form)
        self.memo: dict[object, Any] = {}
        self.matched: dict[object, Any] = {}  # what readers found, within `excerpt` if there is one
        self.excerpt: Container[int] | None = None
        self._selected: dict[str, list[LexborNode]] = {}
        self._pieces: dict[tuple[int, Unit], list[Piece]] = {}
        self._ranks: dict[int, tuple[int, int]] = {}

    @cached_property
    def nodes(self) -> list[LexborNode]:
        return list(self.tree.root.traverse(include_text=True)) if self.tree.root else []

    @cached_property
    def positions(self) -> dict[int, int]:
        return {node.mem_id: at for at, node in enumerate(self.nodes)}

    @cached_property
    def base_url(self) -> str:
        return base_url(self.url, self.tree)

    @cached_property
    def main_headings(self) -> list[LexborNode]:
        """The title and each h1. A page with no h1 may have one element in its stead."""
        rivals = () if self.select("h1") else (self.select(".title"), self.select("h2"))
        return self.select("title, h1") + next((found for found in rivals if len(found) == 1), [])

    @cached_property
    def _main_heading_ids(self) -> set[int]:
        return {node.mem_id for node in self.main_headings}

    @cached_property
    def heading_box(self) -> range:
        """The positions in the element around the only h1, if that is a small part of the page."""
        headings = self.select("h1")
        box = self.extent(headings[0].parent) if len(headings) == 1 and headings[0].parent else range(0)
        return box if 4 * len(box) < len(self.nodes) else range(0)

    def is_main_heading(self, element: LexborNode) -> bool:
        return any(node.mem_id in self._main_heading_ids for node in islice(ancestors(element), 3))

    @property
    def source(self) -> bytes:
        """The HTML as it was parsed, in UTF-8."""
        return self.tree.raw_html

    @property
    def language(self) -> str:
        return (self.tree.root and self.tree.root.attrs.get("lang")) or ""

    def absolute(self, link: str) -> str:
        try:
            return urljoin(self.base_url, link)
        except ValueError:
            return link

    def extent(self, node: LexborNode) -> range:
        """The positions of a node and its descendants."""
        last = node
        while (child := last.last_child) is not None:
            last = child
        return range(self.positions[node.mem_id], self.positions[last.mem_id] + 1)

    def select(self, selector: str) -> list[LexborNode]:
        if selector not in self._selected:
            self._selected[selector] = self.tree.css(selector)
        return self._selected[selector]

    def confine(self, positions: Container[int] | None) -> None:
        if positions is not self.excerpt:
            self.excerpt, self.matched = positions, {}

    def rank(self, element: LexborNode) -> tuple[int, int]:
        """An element's index among its siblings of the same tag, and their number."""
        if element.mem_id not in self._ranks:
            parent, tag = element.parent, element.tag
            alike = [node.mem_id for node in parent.iter() if node.tag == tag] if parent else [element.mem_id]
            self._ranks.update((mem_id, (index, len(alike))) for index, mem_id in enumerate(alike))
        return self._ranks.get(element.mem_id, (0, 1))

    def pieces(self, element: LexborNode, unit: Unit) -> list[Piece]:
        key = element.mem_id, unit
        if key not in self._pieces:
            if unit.kind in {"line", "run"}:
                found = [Piece(self, element, unit, nodes) for nodes in _runs(element, unit) if _has_text(nodes, unit)]
                for index, piece in enumerate(found):
                    piece.index, piece.count = index, len(found)
            elif unit.kind == "core":
                found = [Piece(self, element, unit, [node]) for node in _cores(element, unit.names[0])]
                found = [piece for piece in found if piece.text] or self.pieces(element, WHOLE)
            else:
                found = [Piece(self, element, unit, [element])]
            self._pieces[key] = found
        return self._pieces[key]

    def close(self) -> None:
        """Break the cycles between page and pieces, so that the tree is freed at once."""
        for pieces in self._pieces.values():
            for piece in pieces:
                piece.memo.clear()
        self._pieces.clear()
        self.memo.clear()
        self.matched.clear()


def piece_at(page: Page, element: LexborNode, unit: Unit, child: LexborNode) -> Piece | None:
    """The line or run of `element` that `child` belongs to."""
    pieces, position = page.pieces(element, unit), page.positions[child.mem_id]
    at = bisect_right(pieces, position, key=lambda piece: piece.position) - 1
    return pieces[at] if at >= 0 and position <= page.positions[pieces[at].nodes[-1].mem_id] else None


def base_url(url: str, tree: LexborHTMLParser) -> str:
    """What the page's relative links are resolved against."""
    for base in tree.tags("base"):
        if href := base.attrs.get("href"):
            with suppress(ValueError):
                return urljoin(url, href.strip())
    return url


def tooltip(element: LexborNode) -> str:
    """The title attribute of an element, of its only child or of its parent."""
    inner = [node for node in element.iter(include_text=True) if node.is_element_node or node.text().strip()]
    near = [element, inner[0] if len(inner) == 1 else None, element.parent]
    return " ".join(
        next(filter(None, (node.attrs.get("title") for node in near if node and node.is_element_node)), "").split()
    )


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    """The element itself, then each element around it."""
    here: LexborNode | None = node
    while here is not None and here.is_element_node:
        yield here
        here = here.parent


def cell_around(element: LexborNode) -> LexborNode | None:
    return next((node for node in islice(ancestors(element), 5) if node.tag in CELLS), None)


def is_old_figure(node: LexborNode) -> bool:
    return any(map(is_struck, islice(ancestors(node if node.is_element_node else node.parent or node), 3)))


def _cores(element: LexborNode, selector: str) -> list[LexborNode]:
    cores = [node for node in element.css(selector) if node.mem_id != element.mem_id]
    cores = [node for node in cores if not is_old_figure(node)] or cores
    if not cores or (len(cores) == 1 and cores[0].text().strip() == element.text().strip()):
        return []
    around = takewhile(lambda node: node.mem_id != element.mem_id, islice(ancestors(cores[0]), 1, None))
    bare = "".join(node.text(deep=False) for node in [*around, element])
    is_phrase = len(cores) > 1 and element.tag in PHRASES and not bare.strip()  # each word may have a tag
    bare = _ROLE.sub("", bare) if len(cores) > 1 else bare
    return [] if is_phrase or LIST_SEPARATOR.sub("", bare).strip() else cores


def _is_action(node: LexborNode) -> bool:
    """Whether a link is set off by a bar, as in "| Map it": a thing to do, not part of a value."""
    return node.prev is not None and (node.prev.text_content or "").rstrip().endswith("|")


def _is_amid_words(node: LexborNode) -> bool:
    """Whether a sentence runs through the node. A label, with its colon, starts something new."""
    if node.text().rstrip().endswith(LABEL_ENDS):
        return False
    before, after = ((other.text_content or "") if other is not None else "" for other in (node.prev, node.next))
    is_open = before.count("(") > before.count(")") and ")" not in node.text()
    if is_open and not (before.endswith("(") and after.startswith(")")):
        return True  # it stands among other words in brackets
    goes_on = any(map(str.isalpha, after)) or after.strip() == "." or _UNFINISHED.search(before[-10:])
    begun = any(map(str.isalpha, before)) or re.match(r"\s+[a-z]{2}", after)
    return bool(begun and goes_on) and not after.lstrip().startswith((":", "："))


def _has_text(nodes: list[LexborNode], unit: Unit) -> bool:
    """Cheaper than the text itself, which most pieces are never asked for."""
    text = (nodes[0].text() if len(nodes) == 1 else "".join([node.text() for node in nodes])).strip()
    return bool(text.replace("|", "").strip() if unit.kind == "run" else text)


def _runs(element: LexborNode, unit: Unit) -> Iterator[list[LexborNode]]:
    run: list[LexborNode] = []
    for child in element.iter(include_text=True):
        tag = child.tag
        stops = tag in unit.names and not (unit.edges and _is_amid_words(child))
        if stops or tag in BLOCKS or (tag == "a" and unit.names and _is_action(child)):
            if run:
                yield run
            run = []
        elif not child.is_comment_node:
            run.append(child)
    if run:
        yield run
