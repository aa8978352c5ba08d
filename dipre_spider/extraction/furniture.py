"""What stands in a list like a record, but is none: headers, dividers, totals and unfilled templates."""

import re
from itertools import islice

from dipre_spider.extraction.grids import cells_of, span_of
from dipre_spider.extraction.hits import Hit
from dipre_spider.extraction.labels import wording
from dipre_spider.extraction.page import ancestors, cell_around
from dipre_spider.extraction.patterns import Pattern
from dipre_spider.extraction.records import Record

_PLACEHOLDER = re.compile(r"\{\{.*\}\}|\$\{.*\}|<%.*%>")  # in a template that a script fills in
_TOTAL = re.compile(r"(?:(?:grand |sub-?)?totals?|sum|average|[合总總小共]\s*[计計]|平均)\s*[:：]?", re.I)
_HEADER = re.compile(r"(?<![a-z])(?:t?head(?:er|ing)?|hd|th|title)(?![a-z])", re.I)
_ALL = re.compile(r"(?:all|total)\b|全部", re.I)


def is_placeholder(value: str) -> bool:
    return _PLACEHOLDER.fullmatch(value) is not None


def _is_bold(hit: Hit) -> bool:
    element = hit.piece.element
    if any(node.tag in {"th", "thead", "b", "strong"} for node in islice(ancestors(element), 3)):
        return True
    inner = element.css_first("b, strong")
    return inner is not None and inner.text().split() == hit.piece.text.split()


def _is_called_header(record: Record) -> bool:
    """Whether a class says so, as in a table that is built of other elements. A lead story has a link."""
    chains = [list(islice(ancestors(hits[0].piece.element), 3)) for hits in record if hits]
    if any(chain[0].css_first("a") or any(node.tag == "a" for node in chain) for chain in chains):
        return False
    return all(any(_HEADER.search(node.attrs.get("class") or "") for node in chain) for chain in chains)


def is_divider(record: Record, group: int) -> bool:
    """Whether a lone value stands across the table that starts at `group`, to head the rows below."""
    if len(record) < 2 or sum(map(bool, record)) > 1:
        return False
    piece = next(hits[0].piece for hits in record if hits)
    cell = cell_around(piece.element)
    if cell is None or (row := cell.parent) is None or row.parent is None:
        return False
    return span_of(cell, "colspan") > 1 == len(cells_of(row)) and piece.page.extent(row.parent).start == group


def is_summary(record: Record) -> bool:
    """Whether a table's last record sums up the others."""
    first = min((hits[0] for hits in record if hits), key=lambda hit: hit.spot)
    tags = {node.tag for node in islice(ancestors(first.piece.element), 5)}
    if "tfoot" in tags or "tr" not in tags:
        return "tfoot" in tags
    return bool(_TOTAL.fullmatch(first.value) or (not all(record) and _ALL.match(first.value)))


def is_header(record: Record, following: list[Record], pattern: Pattern) -> bool:
    """Whether a list's first record only names the columns."""
    cells = [(field, hits[0]) for field, hits in enumerate(record) if hits]
    if any(re.search(r"\d", hit.value) or len(hit.value) > 40 for _, hit in cells):
        return False
    named = sum(wording(hit.value) == wording(pattern.fields[field]) for field, hit in cells)
    if named * 2 >= len(cells) and (named > 1 or len(cells) < 3):
        return True
    if len(cells) > 1 and _is_called_header(record) and following and not _is_called_header(following[0]):
        return True
    if not any(node.tag == "tr" for node in islice(ancestors(cells[0][1].piece.element), 4)):
        return False
    if all(_is_bold(hit) for _, hit in cells):
        return len(cells) > 1 and any(hits and not _is_bold(hits[0]) for other in following for hits in other)
    return any(pattern.columns[field].shape.numeric and hit.value[0].isalpha() for field, hit in cells) and not any(
        hit.piece.element.css_first("a") for _, hit in cells
    )
