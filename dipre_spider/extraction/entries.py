"""Look a value up by its label alone, in whatever markup: "Publisher: Ace", "【作者】鲁迅", or two cells."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice

from selectolax.lexbor import LexborNode

from dipre_spider.extraction.cards import is_in_card
from dipre_spider.extraction.folding import LABEL_ENDS, fold_ascii
from dipre_spider.extraction.grids import cell_below, element_beside, head_of
from dipre_spider.extraction.labels import as_label, outermost
from dipre_spider.extraction.page import LINE, WHOLE, Page, Piece, ancestors, piece_at
from dipre_spider.extraction.shapes import LABELLED
from dipre_spider.extraction.visible import BLOCKS

_ENDS = "".join(LABEL_ENDS)
_ENTRY = re.compile(rf"([^{_ENDS}]{{1,40}})(?:([{_ENDS}])[\s\u200e\u200f]*(.*))?", re.S)
_CONTROLS = "input, select, textarea"


def entries(page: Page, labels: Sequence[str]) -> list[Piece]:
    """The value that the page gives under the first of the labels that it has. Several values belong to a list."""
    found = next(filter(None, (values_under(page, label) for label in labels)), [])
    return found if len(found) == 1 else []


def values_under(page: Page, label: str) -> list[Piece]:
    nodes = _labels(page).get(label, []) if _may_have(page, label) else []
    pieces = filter(None, (_value_after(page, node, label) for node in nodes[:10]))
    return list({piece.text: piece for piece in pieces if not is_in_card(piece)}.values())


@lru_cache(maxsize=256)
def _ending(label: str) -> re.Pattern[bytes]:
    """A Chinese label may be spaced out, so only its last character is sure. Others may have marks: ISBN-13."""
    tail = label.removesuffix("y")[-5:] if label.isascii() else label[-1]
    return re.compile(f"{'[-.]?'.join(map(re.escape, tail))}(?:y|ies|s)?(?:[<&]|\u200f|{'|'.join(_ENDS)})".encode())


def _may_have(page: Page, label: str) -> bool:
    """Spares most pages of other kinds the walk through their text."""
    if "squeezed" not in page.memo:
        page.memo["squeezed"] = fold_ascii(page.source)
    return _ending(label).search(page.memo["squeezed"]) is not None


def _labels(page: Page) -> dict[str, list[LexborNode]]:
    if "labels" not in page.memo:
        page.memo["labels"] = defaultdict(list)
        for node in page.nodes:
            if node.is_text_node and (entry := _ENTRY.fullmatch(" ".join((node.text_content or "")[:200].split()))):
                page.memo["labels"][as_label(entry[1])].append(node)
    labels: dict[str, list[LexborNode]] = page.memo["labels"]
    return labels


def _value_after(page: Page, node: LexborNode, label: str) -> Piece | None:
    around = [node, *islice(ancestors(node.parent or node), 5)]
    depth = next((n for n, element in enumerate(around) if n and _has_lines(element)), 0)
    line = piece_at(page, around[depth], LINE, around[depth - 1]) if depth else None
    entry = _ENTRY.fullmatch(line.text) if line else None
    if line is None or entry is None or as_label(entry[1]) != label:
        return None
    if entry[3]:
        value = Piece(page, line.element, LINE, line.nodes, entry[3])
    elif entry[2] and line.index + 1 < line.count:
        lines = page.pieces(line.element, LINE)
        value = lines[line.index + 1]
        if LABELLED.match(value.text) or sum(other.text.endswith(LABEL_ENDS) for other in lines) < 2:
            return None  # one label alone on its line has lost its value
    elif line.count == 1 and (line.element.tag in {"th", "td", "dt"} or (entry[2] and depth == 1)):
        other = _only_cell_below(line.element) or element_beside(outermost(line.element), forward=True)
        if other is None or other.tag in {"th", "dt", "tr"}:
            return None
        value = page.pieces(other, WHOLE)[0]
    else:
        return None
    in_form = any(part.is_element_node and part.css_first(_CONTROLS) for part in value.nodes)
    return value if value.text and not in_form else None


def _has_lines(element: LexborNode) -> bool:
    return element.tag in BLOCKS or sum(node.tag == "br" for node in islice(element.iter(), 50)) > 1


def _only_cell_below(header: LexborNode) -> LexborNode | None:
    """The value under one of a row of headers, in a table of one record."""
    table = next((node for node in ancestors(header) if node.tag == "table"), None)
    is_header = table is not None and any(cell.mem_id == header.mem_id for _, cell in head_of(table))
    return cell_below(header, 1) if is_header and cell_below(header, 2) is None else None
