"""Clues: the facts about a piece's place that a pattern can ask for."""

import re
from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from dipre_spider.extraction.cards import is_in_card
from dipre_spider.extraction.folding import fold
from dipre_spider.extraction.grids import element_beside
from dipre_spider.extraction.headers import closest_header, column_wording, row_width, row_wording, wording_above
from dipre_spider.extraction.labels import (
    has_true_label,
    icon_before,
    label_before,
    label_depth,
    next_words,
    vacancy,
    wording,
)
from dipre_spider.extraction.page import Page, Piece, ancestors, is_old_figure
from dipre_spider.extraction.visible import BLOCKS, is_struck, texts_beside

NEAR = 4  # the element and three ancestors are described level by level
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "caption", "legend"})
SELECTOR_KINDS = frozenset({"tag", "name", "style", "link", "within"})
POSITION_KINDS = frozenset({"nth", "nth_last", "part", "part_last"})

_SUBHEADINGS = HEADINGS - {"h1", "caption", "legend"}
_DATA_NAMES = "testid test test-id qa cy automation-id field label col column stat th"
_NAMING = frozenset(
    {"itemprop", "itemtype", "property", "name", "headers", *(f"data-{n}" for n in _DATA_NAMES.split())}
)
_STYLING = frozenset("rel role type size color face width align valign bgcolor colspan style".split())
_LINK_PARTS = re.compile(r"(?<=/)[A-Za-z][\w.-]*[/?]|^[A-Za-z][\w.-]*[/?:]|(?<=[?&])[A-Za-z][\w-]*=")
_DIGITS = re.compile(r"\d+")


class Clue(NamedTuple):
    """One fact. `level` counts elements outwards from the piece's own, which is 0."""

    kind: str
    value: str
    level: int = 0

    def holds(self, piece: Piece) -> bool:
        if self.kind in {"name", "style"}:
            return self in place_clues(piece)
        if self == OUTSIDE_CARDS:
            return not is_in_card(piece)
        if self.kind == "label_not":
            return measure(piece, "label") not in self.value.split()
        found = measure(piece, self.kind, self.level)
        if self.kind == "label_if_any":  # "Edited by" will do for "By"
            return self.value in found or found in self.value or not has_true_label(piece, with_colon=True)
        if self.kind == "label_depth":
            return int(found or 0) <= int(self.value)
        if self.kind in {"column", "column_if_any"} and found and found != self.value:
            return closest_header(piece, self.value) == found
        # A table's continuation often has no header; only a different header or width rules a cell out.
        if self.kind == "width_if_any":
            return found == self.value or not found or bool(measure(piece, "column"))
        return found == self.value or (self.kind in {"column_if_any", "row_if_any"} and not found)

    @property
    def is_part_of_id(self) -> bool:
        """Generated ids may start alike on one page only, so any other name is a better clue."""
        return self.kind == "name" and self.value.startswith(("[id^", "[id$"))

    def selector(self) -> str:
        if self.kind == "within":
            return f":is({self.value} *)"
        return f":is({self.value}{' > *' * self.level})"


OUTSIDE_CARDS = Clue("whose", "the page's")


def best_names(names: frozenset[Clue]) -> frozenset[Clue]:
    """Without the parts of ids, unless those are all there is."""
    return frozenset(clue for clue in names if not clue.is_part_of_id) or names


@lru_cache(maxsize=1024)
def escape_name(name: str) -> str:
    return re.sub(r"[^\w-]", lambda found: f"\\{ord(found[0]):x} ", name)


def attribute_test(attribute: str, operator: str, value: str) -> str:
    quoted = re.sub(r'["\\\x00-\x1f]', lambda found: f"\\{ord(found[0]):x} ", value)
    return f'[{attribute}{operator}"{quoted}"]'


@lru_cache(maxsize=8192)
def _attribute_marks(attribute: str, value: str) -> tuple[tuple[str, str], ...]:
    if attribute == "class":
        return tuple(("name", attribute_test("class", "~=", word)) for word in value.split())
    if attribute == "id":
        first, *rest = _DIGITS.split(value)  # per-row ids keep their ends: row_12_title
        ends = [("^=", first), ("$=", rest[-1])] if rest else []
        return tuple(("name", attribute_test("id", *test)) for test in [("=", value), *ends] if len(test[1]) > 1)
    if attribute == "href":
        return tuple(("link", attribute_test("href", "*=", part)) for part in _LINK_PARTS.findall(value)[:8])
    return (("name" if attribute in _NAMING else "style", attribute_test(attribute, "=", value)),)


def _marks(element: LexborNode) -> list[tuple[str, str]]:
    return [
        mark
        for attribute, value in element.attributes.items()
        if value and (attribute in {"class", "id", "href"} or attribute in _NAMING or attribute in _STYLING)
        for mark in _attribute_marks(attribute, value[:200] if attribute == "href" else value)
    ]


class _Lineage(NamedTuple):
    """An element's own marks, with what it inherits."""

    marks: list[tuple[str, str]]
    within: frozenset[Clue]
    path: str


def _lineage(page: Page, element: LexborNode) -> _Lineage:
    known: dict[int, _Lineage] = page.memo.setdefault("lineage", {})
    unknown = []
    lineage = _Lineage([], frozenset(), "")
    for node in ancestors(element):
        if node.mem_id in known:
            lineage = known[node.mem_id]
            break
        unknown.append(node)
    for node in reversed(unknown):
        names = [Clue("within", value) for kind, value in lineage.marks if kind == "name"]
        within = lineage.within.union(names) if names and len(lineage.within) < 200 else lineage.within
        path = f"{lineage.path[-300:]}/{node.tag}" if node.tag in BLOCKS else lineage.path
        lineage = known[node.mem_id] = _Lineage(_marks(node), within, path)
    return lineage


def path_of(piece: Piece) -> str:
    """The tags of the blocks that lead to the piece."""
    return _lineage(piece.page, piece.element).path


def setting_of(piece: Piece) -> str:
    """Its path, and how it is set off if it is a line."""
    return path_of(piece) + measure(piece, "opener")


def place_clues(piece: Piece) -> set[Clue]:
    """The clues that come from tags and attributes alone."""
    lineage = _lineage(piece.page, piece.element)
    clues = {Clue("path", lineage.path), *lineage.within}
    for level, node in enumerate(islice(ancestors(piece.element), NEAR)):
        clues.update(Clue(kind, value, level) for kind, value in _lineage(piece.page, node).marks)
        if level:
            clues.add(Clue("tag", escape_name(node.tag or ""), level))
    return clues


def all_clues(piece: Piece) -> frozenset[Clue]:
    if "clues" not in piece.memo:
        asked = [(kind, 0) for kind in _MEASURES if not kind.endswith("_if_any") and kind != "reduced"]
        asked += [(kind, level) for kind in ("nth", "nth_last") for level in range(1, NEAR)]
        measured = (Clue(kind, measure(piece, kind, level), level) for kind, level in asked)
        piece.memo["clues"] = frozenset(place_clues(piece).union(clue for clue in measured if clue.value))
    clues: frozenset[Clue] = piece.memo["clues"]
    return clues


def measure(piece: Piece, kind: str, level: int = 0) -> str:
    """The value that a clue of this kind has for the piece; empty if it has none."""
    found: str | None = piece.memo.get((kind, level))
    if found is None:
        found = piece.memo[kind, level] = _MEASURES[kind](piece, level)
    return found


def _rank(piece: Piece, level: int) -> tuple[int, int] | None:
    node = next(islice(ancestors(piece.element), level, None), None)
    return None if node is None else piece.page.rank(node)


def _nth(piece: Piece, level: int) -> str:
    rank = _rank(piece, level)
    return str(rank[0] + 1) if rank else ""


def _nth_last(piece: Piece, level: int) -> str:
    rank = _rank(piece, level)
    return str(rank[1] - rank[0]) if rank else ""


def _is_bookmark(node: LexborNode) -> bool:
    return node.first_child is None and node.tag in {"a", "span"} and list(node.attrs) in (["id"], ["name"])


def _after(piece: Piece, _: int) -> str:
    """What stands directly before the piece within its parent: a tag, punctuation, or nothing."""
    node = piece.nodes[0].prev
    while node is not None and (not node.is_element_node or _is_bookmark(node)):
        if text := fold(node.text_content or ""):
            return "text" if text[-1].isalnum() else text[-1]
        node = node.prev
    return "start" if node is None else "a heading" if node.tag in HEADINGS else f"<{node.tag}>"


def _opener(piece: Piece, _: int) -> str:
    """The tag that a line opens with. An extra line is often set off, as in italics."""
    nodes = piece.nodes if piece.unit.kind == "line" else []
    first = next((node for node in nodes if node.text().strip()), None)
    return "" if first is None else f"<{first.tag}>" if first.is_element_node and first.tag != "a" else "text"


def _wraps_old_figure(piece: Piece) -> bool:
    inner = piece.nodes[0].first_child if len(piece.nodes) == 1 else None
    return inner is not None and inner.next is None and is_struck(inner)


def _reduced(piece: Piece, _: int) -> str:
    """Whether an old figure stands in the line, or just before it, and is not all of it."""
    before = islice(texts_beside(piece.nodes[0], forward=False), 1)
    inner = (node for top in piece.nodes[:10] if top.is_element_node for node in islice(top.traverse(), 10))
    struck = [node.text().strip() for node in inner if is_struck(node)]
    return "yes" * (piece.text not in struck and (bool(struck) or any(map(is_old_figure, before))))


def _headings(page: Page) -> tuple[list[int], list[LexborNode]]:
    if "headings" not in page.memo:
        nodes = page.select(",".join(sorted(HEADINGS)))
        page.memo["headings"] = [page.positions[node.mem_id] for node in nodes], nodes
    found: tuple[list[int], list[LexborNode]] = page.memo["headings"]
    return found


def is_first_heading(piece: Piece) -> bool:
    """Whether it opens a page that is a part of a manual. Its level then tells how deep the part lies."""
    return piece.element.tag in _SUBHEADINGS and _headings(piece.page)[1][0].mem_id == piece.element.mem_id


def is_kicker(heading: LexborNode) -> bool:
    """Whether it is a small heading just over a greater one, as "Top job" may be."""
    below = element_beside(heading, forward=True)
    return below is not None and below.tag in {"h1", *_SUBHEADINGS} and (below.tag or "") < (heading.tag or "")


def _heading(piece: Piece, _: int) -> str:
    positions, nodes = _headings(piece.page)
    inside = {node.mem_id for node in islice(ancestors(piece.element), NEAR)}
    at = bisect_left(positions, piece.position)
    for node in reversed(nodes[max(at - 2, 0) : at]):
        if node.mem_id not in inside:
            return wording(node.text()[:100])
    return ""


_MEASURES: dict[str, Callable[[Piece, int], str]] = {
    "path": lambda piece, _: path_of(piece),
    "label": label_before,
    "label_if_any": label_before,
    "next": next_words,
    "after": _after,
    "opener": _opener,
    "column": column_wording,
    "column_if_any": column_wording,
    "above": wording_above,
    "width": row_width,
    "width_if_any": row_width,
    "icon": icon_before,
    "vacancy": vacancy,
    "label_depth": label_depth,
    "row": row_wording,
    "row_if_any": row_wording,
    "valid": lambda piece, _: "" if is_old_figure(piece.nodes[0]) or _wraps_old_figure(piece) else "yes",
    "reduced": _reduced,
    "heading": _heading,
    "nth": _nth,
    "nth_last": _nth_last,
    "part": lambda piece, _: str(piece.index + 1),
    "part_last": lambda piece, _: str(piece.count - piece.index),
}
