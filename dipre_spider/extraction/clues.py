"""Clues: the facts about a piece's place that a pattern can ask for."""

import re
from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from dipre_spider.extraction.folding import fold
from dipre_spider.extraction.grids import CELLS, cells_of, element_beside, head_of
from dipre_spider.extraction.markup import BLOCKS, raw_text, texts_beside
from dipre_spider.extraction.page import Page, Piece, ancestors, cell_around, is_old_figure

NEAR = 4  # the element and three ancestors are described level by level
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6", "caption", "legend"})
SELECTOR_KINDS = frozenset({"tag", "name", "style", "link", "within"})
POSITION_KINDS = frozenset({"nth", "nth_last", "part", "part_last"})

_NAMING = frozenset({"itemprop", "itemtype", "property", "name", "data-testid", "data-field", "data-label", "headers"})
_STYLING = frozenset("rel role type size color face width align valign bgcolor colspan style".split())
_LABELLING = frozenset({"th", "dt", "label", "b", "strong", "h3", "h4", "h5", "h6"})
_LINK_PARTS = re.compile(r"(?<=/)[A-Za-z][\w.-]*[/?]|^[A-Za-z][\w.-]*[/?:]|(?<=[?&])[A-Za-z][\w-]*=")
_DIGITS = re.compile(r"\d+")
_COUNTS = re.compile(r"(?<![A-Za-z\d])(?<![A-Za-z]-)\d+(?:,\d{3})*(?!\d*\s*[:：]\s*$)")  # but not the 13 of ISBN-13
_NOT_WORDS = re.compile(r"[\W_]+")


class Clue(NamedTuple):
    """One fact. `level` counts elements outwards from the piece's own, which is 0."""

    kind: str
    value: str
    level: int = 0

    def holds(self, piece: Piece) -> bool:
        found = measure(piece, self.kind, self.level)
        if self.kind == "label_if_any":  # "Edited by" will do for "By"
            return self.value in found or found in self.value or not has_true_label(piece, with_colon=True)
        if self.kind in {"column", "column_if_any"} and found and found != self.value:
            return _closest_header(piece, self.value) == found
        # A table's continuation often has no header; only a different header or width rules a cell out.
        if self.kind == "width_if_any":
            return found == self.value or not found or bool(measure(piece, "column"))
        return found == self.value or (self.kind == "column_if_any" and not found)

    def selector(self) -> str:
        if self.kind == "within":
            return f":is({self.value} *)"
        return f":is({self.value}{' > *' * self.level})"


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
        asked = [(kind, 0) for kind in _MEASURES if not kind.endswith("_if_any")]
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


@lru_cache(maxsize=8192)
def wording(text: str) -> str:
    """Constant text as it is compared: folded, without punctuation, and with every number as 0."""
    return _NOT_WORDS.sub("", fold(_COUNTS.sub("0", text)))


def _words_beside(piece: Piece, *, forward: bool) -> LexborNode | None:
    for node in islice(texts_beside(piece.nodes[-forward], forward=forward), 3):
        if wording((node.text_content or "")[:400]):
            return node
    return None


def _label(piece: Piece, _: int) -> str:
    node = _words_beside(piece, forward=False)
    text = (node.text_content or "").strip()[-60:] if node else ""
    return as_label(text)


@lru_cache(maxsize=8192)
def as_label(text: str) -> str:
    return re.sub(r"(?<=[a-z]{3}[^s])s$", "", wording(text))  # Authors are an Author


def _vacancy(piece: Piece, _: int) -> str:
    """Whether an empty cell stands between the piece and its label. Then the label may be that cell's."""
    cell, label = cell_around(piece.element), _words_beside(piece, forward=False)
    before = cell and element_beside(cell, forward=False)
    if before is None or label is None or before.text().strip():
        return "no"
    earlier = element_beside(before, forward=False)
    return (
        "yes"
        if earlier is not None and any(node.mem_id == earlier.mem_id for node in ancestors(label.parent or label))
        else "no"
    )


def _next_words(piece: Piece, _: int) -> str:
    node = _words_beside(piece, forward=True)
    return wording((node.text_content or "").strip()[:60]) if node else ""


def has_true_label(piece: Piece, *, with_colon: bool = False) -> bool:
    """Whether the words before the piece name it ("ISBN:"), rather than happen to stand there."""
    node = _words_beside(piece, forward=False)
    if node is None or not piece.unit.visible:
        return False
    text = fold(node.text_content or "")
    between = next(texts_beside(piece.nodes[0], forward=False)).text_content or ""
    if len(text) > 40 or not any(map(str.isalpha, text)):
        return False
    if text.endswith(":") or fold(between) == ":" or fold(piece.text[:1]) == ":":
        return True
    around = list(islice(ancestors(node.parent or node), 2))
    if with_colon or any(element.tag == "a" for element in islice(ancestors(node.parent or node), 3)):
        return False
    marked = any(e.tag in _LABELLING or "label" in (e.attrs.get("class") or "").lower() for e in around)
    return len(text) <= 20 and (marked or _is_pair(around[0], piece.element))


def _is_pair(first: LexborNode, second: LexborNode) -> bool:
    """Whether the two are all that one item holds, among like items: a list of names and values."""
    item = second.parent
    if item is None or [node.mem_id for node in islice(item.iter(), 3)] != [first.mem_id, second.mem_id]:
        return False
    others = filter(None, (element_beside(item, forward=forward) for forward in (True, False)))
    return any([node.tag for node in islice(other.iter(), 3)] == [first.tag, second.tag] for other in others)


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
    return "start" if node is None else f"<{node.tag}>"


def _table_cell(piece: Piece) -> tuple[LexborNode, LexborNode, dict[int, str]] | None:
    """The piece's cell and row, and their table's headers by column."""
    chain = list(islice(ancestors(piece.element), NEAR + 3))
    at = next((n for n, node in enumerate(chain[:-3]) if node.tag in CELLS), None)
    if at is None:
        return None
    cell, row, _section, table = chain[at : at + 4]
    headers: dict[int, dict[int, str]] = piece.page.memo.setdefault("headers", {})
    if table.mem_id not in headers:
        headers[table.mem_id] = {column: raw_text(th)[:200] for column, th in head_of(table)}
    return (cell, row, headers[table.mem_id]) if headers[table.mem_id] else None


def column_header(piece: Piece) -> str:
    """The header above the piece's table cell."""
    if (found := _table_cell(piece)) is None:
        return ""
    cell, row, headers = found
    return next((headers.get(n, "") for n, other in cells_of(row) if other.mem_id == cell.mem_id), "")


def _closest_header(piece: Piece, wanted: str) -> str:
    """The one header of the piece's table that ends in the wanted one: "Package size" will do for "Size"."""
    found = _table_cell(piece) if measure(piece, "column").endswith(wanted) else None
    alike = [header for header in map(wording, found[2].values()) if header.endswith(wanted)] if found else []
    return alike[0] if len(alike) == 1 else ""


def _column(piece: Piece, _: int) -> str:
    return wording(column_header(piece))


def _width(piece: Piece, _: int) -> str:
    cell = cell_around(piece.element)
    return str(piece.page.rank(cell)[1]) if cell else ""


def _row(piece: Piece, _: int) -> str:
    """The header to the left of the piece's cell, where records may stand in columns."""
    cell = cell_around(piece.element)
    first = next(cell.parent.iter()) if cell and cell.parent and piece.page.rank(cell)[1] > 1 else None
    return wording(first.text()[:100]) if cell and first and first.mem_id != cell.mem_id else ""


def _heading(piece: Piece, _: int) -> str:
    page = piece.page
    if "headings" not in page.memo:
        nodes = page.select(",".join(sorted(HEADINGS)))
        page.memo["headings"] = [page.positions[node.mem_id] for node in nodes], nodes
    positions, nodes = page.memo["headings"]
    inside = {node.mem_id for node in islice(ancestors(piece.element), NEAR)}
    at = bisect_left(positions, piece.position)
    for node in reversed(nodes[max(at - 2, 0) : at]):
        if node.mem_id not in inside:
            return wording(node.text()[:100])
    return ""


_MEASURES: dict[str, Callable[[Piece, int], str]] = {
    "path": lambda piece, _: path_of(piece),
    "label": _label,
    "label_if_any": _label,
    "next": _next_words,
    "after": _after,
    "column": _column,
    "column_if_any": _column,
    "width": _width,
    "width_if_any": _width,
    "vacancy": _vacancy,
    "row": _row,
    "valid": lambda piece, _: "" if is_old_figure(piece.nodes[0]) else "yes",
    "heading": _heading,
    "nth": _nth,
    "nth_last": _nth_last,
    "part": lambda piece, _: str(piece.index + 1),
    "part_last": lambda piece, _: str(piece.count - piece.index),
}
