"""Take off a value what only some records have beside it: a remark, a label or a tag."""

import re
from itertools import chain, islice

from dipre_spider.extraction.folding import SUPERSCRIPTS
from dipre_spider.extraction.hits import Hit
from dipre_spider.extraction.page import LINE, Piece, is_old_figure
from dipre_spider.extraction.patterns import Reader
from dipre_spider.extraction.shapes import LABEL_FIRST, Shape, traits

_NEXT_LABEL = re.compile(r"(?<=\d)[\s,;|，；]+[^\W\d][^\d:：]{0,15}[:：]")
_TWO_UNITS = re.compile(r"(?:\d+ ?[^\W\d]{1,7}\.? ?){2,3}")  # 1 hr 40 mins
_TAG_CLASS = re.compile(r"\b(?:label|tag|flag|status|ribbon)\b")


def cleaned(hits: list[Hit], reader: Reader, shape: Shape) -> list[Hit]:
    """The hits, less what only this record has beside its value."""
    if reader.verbatim:
        return hits
    first, *more = hits
    if reader.cut.whole:
        first = _without_remarks(first, reader, shape) if shape.numeric else _without_next_field(_without_tag(first))
        return [_without_label(first), *more]
    if reader.cut.labelled and shape.numeric and (following := _NEXT_LABEL.search(first.value)):
        ends = [at for at in range(following.start(), following.end()) if first.value[at] == " "]  # it may have a unit
        end = next((at for at in ends if traits(first.value[:at])[1] in shape.forms), following.start())
        return [first._replace(end=first.start + end)]
    return hits


def _without_remarks(hit: Hit, reader: Reader, shape: Shape) -> Hit:
    """A figure, less what is marked up beside it in some rows only: "(save 20%)", or the old price struck out."""
    piece = hit.piece
    if not piece.unit.visible or traits(hit.value)[1] in shape.forms or set(hit.value) & set(SUPERSCRIPTS):
        return hit  # an exponent is no remark
    if _TWO_UNITS.fullmatch(hit.value):
        return hit
    outer = list(piece.nodes[0].iter(include_text=True)) if piece.unit.kind in {"whole", "core"} else piece.nodes
    parts = (node for top in outer for node in (top.traverse(include_text=True) if top.is_element_node else [top]))
    ends = (run for n in range(2, min(len(outer), 6)) for run in (outer[:n], outer[-n:]))
    for nodes in chain(([node] for node in islice(parts, 30)), ends):
        part = Piece(piece.page, piece.element, piece.unit, nodes)
        for span in reader.cut.spans(part.text):
            if traits((inner := Hit(part, *span)).value)[1] in shape.forms and not any(map(is_old_figure, nodes)):
                return inner
    return hit


def _without_label(hit: Hit) -> Hit:
    """Some rows may put a label or a tag, in an element of its own, before the value that the examples had alone."""
    piece = hit.piece
    first = piece.element.first_child if piece.unit.kind == "whole" and not hit.start else None
    if first is None or first.tag not in {"label", "span", "em"}:
        return hit
    words, classes = first.text().strip(), first.attrs.get("class") or ""
    labels = (classes or first.tag == "label") and re.fullmatch(r"[^\W\d]{2,12}[:：]", words)
    rest = piece.text.removeprefix(words).lstrip()
    if rest and (labels or (len(words) <= 12 and _TAG_CLASS.search(classes))):
        return hit._replace(start=len(piece.text) - len(rest))
    return hit


def _without_next_field(hit: Hit) -> Hit:
    """Some rows have a further line with a label of its own: "Country: Japan"."""
    piece = hit.piece
    if piece.unit.kind != "whole" or not re.search("[:：]", piece.text):
        return hit
    first, *lines = piece.page.pieces(piece.element, LINE) or [piece]
    if lines and all(LABEL_FIRST.match(line.text) for line in lines) and piece.text.startswith(first.text):
        return hit._replace(end=min(hit.end, len(first.text))) if hit.start < len(first.text) else hit
    return hit


def _without_tag(hit: Hit) -> Hit:
    """Some rows may end in a tag of their own: "Sold out", or a version's name."""
    piece = hit.piece
    last = piece.element.last_child if piece.unit.kind == "whole" else None
    if last is not None and last.is_text_node and not last.text().strip():
        last = last.prev
    if last is None or last.tag not in {"span", "em", "small"} or "class" not in last.attrs:
        return hit
    classes = " ".join(node.attrs.get("class") or "" for node in last.css("[class]")[:3])
    words = " ".join(last.text().split())
    rest = piece.text.removesuffix(words).rstrip()
    if len(rest) > max(hit.start, len(words)) and len(words) <= 30 and _TAG_CLASS.search(classes):
        return hit._replace(end=min(hit.end, len(rest)))
    return hit
