"""The headers of a piece's table cell."""

from itertools import islice

from selectolax.lexbor import LexborNode

from dipre_spider.extraction.grids import CELLS, cell_below, cells_of, head_of
from dipre_spider.extraction.labels import wording
from dipre_spider.extraction.page import Piece, ancestors, cell_around
from dipre_spider.extraction.visible import raw_text


def _table_cell(piece: Piece) -> tuple[LexborNode, LexborNode, dict[int, str]] | None:
    """The piece's cell and row, and their table's headers by column."""
    chain = list(islice(ancestors(piece.element), 7))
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


def closest_header(piece: Piece, wanted: str) -> str:
    """The one header of the piece's table that ends in the wanted one: "Package size" will do for "Size"."""
    found = _table_cell(piece) if column_wording(piece, 0).endswith(wanted) else None
    alike = [header for header in map(wording, found[2].values()) if header.endswith(wanted)] if found else []
    return alike[0] if len(alike) == 1 else ""


def column_wording(piece: Piece, _: int) -> str:
    return wording(column_header(piece))


def wording_above(piece: Piece, _: int) -> str:
    """The words in the cell above, which may be a header without the markup of one."""
    cell = cell_around(piece.element)
    above = cell and piece.page.rank(cell)[1] > 1 and cell_below(cell, -1)
    words = wording(above.text()[:100]) if above else ""
    return words if words.isalpha() and len(words) <= 20 else ""


def row_width(piece: Piece, _: int) -> str:
    cell = cell_around(piece.element)
    return str(piece.page.rank(cell)[1]) if cell else ""


def row_wording(piece: Piece, _: int) -> str:
    """The header to the left of the piece's cell, where records may stand in columns."""
    cell = cell_around(piece.element)
    first = next(cell.parent.iter()) if cell and cell.parent and piece.page.rank(cell)[1] > 1 else None
    return wording(first.text()[:100]) if cell and first and first.mem_id != cell.mem_id else ""
