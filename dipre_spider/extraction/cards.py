"""Cards: the small like boxes in which a record's page shows other records, each opening with a link."""

from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from dipre_spider.extraction.folding import LABEL_ENDS
from dipre_spider.extraction.grids import element_beside
from dipre_spider.extraction.page import Piece, ancestors

_MAX_NODES = 30


def is_in_card(piece: Piece) -> bool:
    links: dict[int, LexborNode | None] = piece.page.memo.setdefault("cards", {})
    for box in _boxes(piece):
        if box.mem_id not in links:
            links[box.mem_id] = _link_of_card(box)
        if _follows(piece, links[box.mem_id]):
            return True
    return False


def may_be_in_card(piece: Piece) -> bool:
    """One offer alone is no card. But where a record has two, they look like cards, and are its own."""
    return any(_build(box) and _follows(piece, _opening_link(box)) for box in _boxes(piece))


def _boxes(piece: Piece) -> Iterator[LexborNode]:
    return islice(ancestors(piece.element), 5)


def _link_of_card(box: LexborNode) -> LexborNode | None:
    """None if the box is no card."""
    beside = (element_beside(box, forward=forward) for forward in (True, False))
    others = [other for other in beside if other is not None and other.tag == box.tag]
    link = _opening_link(box) if others else None
    build = _build(box) if link else None
    return link if build and any(_build(other) == build and _opening_link(other) for other in others) else None


def _follows(piece: Piece, link: LexborNode | None) -> bool:
    """A link that is the value, or a part of it, may be one of several authors."""
    inner = (node for top in piece.nodes if top.is_element_node for node in top.traverse())
    return link is not None and all(node.mem_id != link.mem_id for node in [*ancestors(piece.element), *inner])


def _opening_link(box: LexborNode) -> LexborNode | None:
    texts = (node for node in islice(box.traverse(include_text=True), _MAX_NODES) if node.is_text_node)
    first = next((node.parent for node in texts if node.text().strip()), None)
    around = list(islice(ancestors(first), 3)) if first else []
    link = next((node for node in around if node.tag == "a"), None)
    if link is None or link.text().rstrip().endswith(LABEL_ENDS) or any(node.tag in {"th", "dt"} for node in around):
        return None  # a label may be a link too
    return link


def _build(box: LexborNode) -> list[str | None]:
    """The tags in it, unless it is too large for a card."""
    tags = [node.tag for node in islice(box.traverse(), _MAX_NODES)]
    return tags if len(tags) < _MAX_NODES else []
