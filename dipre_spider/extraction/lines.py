"""Which of its element's lines are the value, where a record has more of them than the examples."""

import re

from dipre_spider.extraction.extras import LONGEST_ITEM, is_blank
from dipre_spider.extraction.hits import Hit
from dipre_spider.extraction.page import LINE, WHOLE, Piece
from dipre_spider.extraction.patterns import Reader
from dipre_spider.extraction.series import MAX_VALUES_OF_A_FIELD
from dipre_spider.extraction.shapes import ALIKE, LABEL_FIRST, Shape, is_street

_SHORT = 40  # bytes; a longer value may well run over two lines
_GOES_ON = re.compile(r"^[a-z(（]|[,&-]$|[:：]")


def one_line(hit: Hit) -> Hit:
    """A value that is cut from an element keeps to the line on which its delimiter stands."""
    piece = hit.piece
    if not hit.end - hit.start < len(piece.text) <= LONGEST_ITEM or " " not in hit.value:
        return hit
    has_before, has_after = (any(map(str.isalnum, side)) for side in (hit.before, hit.after))
    if not (has_before or has_after) or piece.element.css_first("br") is None:
        return hit
    lines, at = [], 0
    for line in piece.page.pieces(piece.element, LINE)[:20]:
        if (start := piece.text.find(line.text, at)) < 0:
            return hit
        at = start + len(line.text)
        if start < hit.end and hit.start < at:
            lines.append((start, at))
    if len(lines) < 2 or hit.start < lines[0][0] or lines[-1][1] < hit.end:
        return hit
    follows_delimiter = lines[0][0] < hit.start or (has_before and lines[-1][1] == hit.end)
    return hit._replace(end=lines[0][1]) if follows_delimiter else hit._replace(start=lines[-1][0])


def street_below(hit: Hit, shape: Shape) -> Hit:
    """In a column of streets, a line that names a building or an office gives way to the numbered one below it."""
    piece = hit.piece
    if shape.family != "street" or any(map(str.isdigit, hit.value)) or is_street(hit.value):
        return hit
    below = piece.page.pieces(piece.element, LINE)[piece.index + 1 : piece.index + 3]
    return next((Hit(line, 0, len(line.text)) for line in below if is_street(line.text)), hit)


def line_by_line(hit: Hit, reader: Reader, shape: Shape) -> list[Hit]:
    """The examples had one line. So a street is its numbered line, and like lines under a label are several values."""
    piece, is_listed = hit.piece, reader.by_label and reader.many and shape.longest <= _SHORT
    if not (is_listed or shape.family == "street") or piece.unit != WHOLE or hit.value != piece.text:
        return []
    if " " not in piece.text or piece.element.css_first("br") is None:
        return []
    lines = [Hit(line, 0, len(line.text)) for line in piece.page.pieces(piece.element, LINE)[:MAX_VALUES_OF_A_FIELD]]
    if " ".join(line.value for line in lines) != piece.text:
        return []
    if shape.family == "street":
        return [line for line in lines if is_street(line.value)][:1]
    alike = (shape.likeness(line.value) >= ALIKE and not _is_emphasised(line.piece) for line in lines)
    return lines if all(alike) and not any(_GOES_ON.search(line.value) for line in lines) else []


def without_further_lines(hit: Hit) -> Hit:
    """Some rows have a further line with a label of its own, as "Country: Japan" has, or in other type."""
    piece = hit.piece
    if piece.unit.kind != "whole" or not (re.search("[:：]", piece.text) or piece.element.css_first("br")):
        return hit
    first, *lines = piece.page.pieces(piece.element, LINE) or [piece]
    apart = (LABEL_FIRST.match(line.text) or _is_emphasised(line) > _is_emphasised(first) for line in lines)
    if lines and all(apart) and piece.text.startswith(first.text):
        return hit._replace(end=min(hit.end, len(first.text))) if hit.start < len(first.text) else hit
    return hit


def _is_emphasised(line: Piece) -> bool:
    return all(node.tag in {"b", "strong", "i", "em", "small"} or is_blank(node) for node in line.nodes)
