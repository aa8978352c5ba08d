"""The words beside a piece, and whether they name it."""

import re
from functools import lru_cache
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from dipre_spider.extraction.folding import fold
from dipre_spider.extraction.grids import element_beside
from dipre_spider.extraction.page import Piece, ancestors, cell_around
from dipre_spider.extraction.visible import BLOCKS, texts_beside

_LABELLING = frozenset({"th", "dt", "label", "b", "strong", "h3", "h4", "h5", "h6"})
_ICONS = frozenset({"i", "svg", "img", "span"})
_COUNTS = re.compile(
    r"(?<![A-Za-z\d])(?<![A-Za-z]-)\d+(?:,\d{3})*(?:(?<=\d{9})[Xx]\b)?(?!\d*\s*[:：]\s*$)"
)  # but not the 13 of ISBN-13
_NOT_WORDS = re.compile(r"[\W_]+")


@lru_cache(maxsize=8192)
def wording(text: str) -> str:
    """Constant text as it is compared: folded, without punctuation, and with every number as 0."""
    return _NOT_WORDS.sub("", fold(_COUNTS.sub("0", text)))


def _nearest_words(start: LexborNode, *, forward: bool) -> LexborNode | None:
    for node in islice(texts_beside(start, forward=forward), 3):
        if wording((node.text_content or "")[:400]):
            return node
    return None


def _words_beside(piece: Piece, *, forward: bool) -> LexborNode | None:
    return _nearest_words(piece.nodes[-forward], forward=forward)


def label_before(piece: Piece, _: int) -> str:
    node = _words_beside(piece, forward=False)
    text = (node.text_content or "").strip()[-60:] if node else ""
    return as_label(text)


@lru_cache(maxsize=8192)
def as_label(text: str) -> str:
    """Authors are an Author, and Categories a Category."""
    return re.sub(r"(?<=[a-z][^s])s$", "", re.sub(r"(?<=[a-z]{2}[lnrt])ies$", "y", wording(text)))


def vacancy(piece: Piece, _: int) -> str:
    """Whether an empty cell stands between the piece and its label. Then the label may be that cell's."""
    cell = cell_around(piece.element)
    before = cell and element_beside(cell, forward=False)
    if before is None or before.text().strip():
        return "no"
    earlier, label = element_beside(before, forward=False), _words_beside(piece, forward=False)
    if earlier is None or label is None:
        return "no"
    return "yes" if any(node.mem_id == earlier.mem_id for node in ancestors(label.parent or label)) else "no"


def label_depth(piece: Piece, _: int) -> str:
    """How many blocks end between the label and the piece. With more than usual, the label's own value is missing."""
    label = _words_beside(piece, forward=False)
    if label is None or label.parent is None:
        return ""
    around = {node.mem_id for node in ancestors(piece.element)}
    return str(sum(node.tag in BLOCKS for node in takewhile(lambda n: n.mem_id not in around, ancestors(label.parent))))


def text_after(piece: Piece) -> str:
    node = _words_beside(piece, forward=True)
    return (node.text_content or "").strip()[:60] if node else ""


def next_words(piece: Piece, _: int) -> str:
    return as_label(text_after(piece))


def has_true_label(piece: Piece, *, with_colon: bool = False) -> bool:
    """Whether the words before the piece name it ("ISBN:"), rather than happen to stand there."""
    node = _words_beside(piece, forward=False)
    if node is None or not piece.unit.visible:
        return False
    text = fold(node.text_content or "")
    between = next(texts_beside(piece.nodes[0], forward=False)).text_content or ""
    if len(text) > 40 or not any(map(str.isalpha, text)):
        return False
    if ":" in (text[-1], fold(between), fold(piece.text[:1])):  # 【this】 may as well be a badge
        return True
    around = list(islice(ancestors(node.parent or node), 2))
    if with_colon or any(element.tag == "a" for element in islice(ancestors(node.parent or node), 3)):
        return False
    marked = any(e.tag in _LABELLING or "label" in (e.attrs.get("class") or "").lower() for e in around)
    return len(text) <= 20 and ((marked and not _ends_another_box(node, piece)) or _is_pair(around[0], piece.element))


def _ends_another_box(words: LexborNode, piece: Piece) -> bool:
    """Words that close a row, a card or a record with other text in it belong to that text, however bold."""
    boxes = list(
        takewhile(lambda node: piece.position not in piece.page.extent(node), ancestors(words.parent or words))
    )
    before = _nearest_words(words, forward=False)
    return bool(boxes) and before is not None and piece.page.positions[before.mem_id] in piece.page.extent(boxes[-1])


def has_label_after(piece: Piece) -> bool:
    """Whether the words after the piece name it, as those under a figure on a card do."""
    node = _words_beside(piece, forward=True)
    if node is None or node.parent is None or not piece.unit.visible or len((node.text_content or "").strip()) > 20:
        return False
    return _is_pair(piece.element, node.parent)


def icon_before(piece: Piece, _: int) -> str:
    """What names the picture that opens the piece, or stands just before it."""
    node = piece.nodes[0]
    inner = (child for child in node.iter(include_text=True) if child.is_element_node or child.text().strip())
    before = node.prev if node.prev is None or node.prev.text().strip() or node.prev.is_element_node else node.prev.prev
    for other in (node, next(inner, None), before):
        if other is not None and other.tag in _ICONS and not other.text().strip():
            return (other.attrs.get("class") or other.attrs.get("src") or "")[-100:]
    return ""


def outermost(element: LexborNode) -> LexborNode:
    """The outermost of the elements that wrap nothing but this one."""
    for parent in islice(ancestors(element), 1, 3):
        if any(
            n.mem_id != element.mem_id and (n.is_element_node or n.text().strip())
            for n in islice(parent.iter(include_text=True), 4)
        ):
            break
        element = parent
    return element


def _is_pair(first: LexborNode, second: LexborNode) -> bool:
    """Whether the two are all that one item holds, among like items: a list of names and values."""
    first, second = outermost(first), outermost(second)
    item = second.parent
    if item is None or [node.mem_id for node in islice(item.iter(), 3)] != [first.mem_id, second.mem_id]:
        return False
    others = filter(None, (element_beside(item, forward=forward) for forward in (True, False)))
    return any([node.tag for node in islice(other.iter(), 3)] == [first.tag, second.tag] for other in others)
