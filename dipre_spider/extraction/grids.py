"""Tables as grids: a cell's column and header, the cell below it, and cells that span rows."""

from itertools import islice

from selectolax.lexbor import LexborNode

from dipre_spider.extraction.folding import LABEL_ENDS

CELLS = frozenset({"td", "th"})
_MAX_SPAN = 1000  # as in browsers


def span_of(cell: LexborNode, attribute: str) -> int:
    span = cell.attrs.get(attribute) or "1"
    return min(max(int(span), 1), _MAX_SPAN) if span.isdecimal() and len(span) < 5 else 1


def cells_of(row: LexborNode) -> list[tuple[int, LexborNode]]:
    """A row's cells, each with the number of its first column."""
    cells, column = [], 0
    for cell in row.iter():
        if cell.tag in CELLS:
            cells.append((column, cell))
            column += span_of(cell, "colspan")
    return cells


def head_of(table: LexborNode) -> list[tuple[int, LexborNode]]:
    """The cells that name a table's columns, if it has such."""
    rows = (cells_of(row) for section in islice(table.iter(), 4) for row in islice(section.iter(), 2))
    return next((cells for cells in rows if len(cells) > 1 and all(cell.tag == "th" for _, cell in cells[1:])), [])


def cell_below(cell: LexborNode, rows_down: int) -> LexborNode | None:
    """The cell in the same column, that many rows down or up."""
    row = cell.parent
    columns = cells_of(row) if row is not None else []
    column = next((n for n, other in columns if other.mem_id == cell.mem_id), None)
    for _ in range(abs(rows_down)):
        row = _next_row(row, forward=rows_down > 0)
    return dict(cells_of(row)).get(column) if row is not None and column is not None else None


def _next_row(row: LexborNode | None, *, forward: bool) -> LexborNode | None:
    """It may be in the next section, as a body's first row follows the head."""
    if row is None:
        return None
    section = row.parent and element_beside(row.parent, forward=forward)
    rows = list(section.iter()) if section is not None and element_beside(row, forward=forward) is None else []
    return element_beside(row, forward=forward) or (rows[0 if forward else -1] if rows else None)


def element_beside(node: LexborNode, *, forward: bool) -> LexborNode | None:
    other = node.next if forward else node.prev
    while other is not None and not other.is_element_node:
        other = other.next if forward else other.prev
    return other


def repeat_spanning_cells(section: LexborNode) -> None:
    """In a table of data, a cell that spans rows is a value of each. So each gets a copy.

    The rows must then have equal widths. Otherwise the spans only lay out a record of several lines.
    """
    rows, head = [row for row in section.iter() if row.tag == "tr"], head_of(section.parent or section)
    width = len(head or cells_of(rows[0]))
    room = 500 * sum(len(cells_of(row)) for row in rows)  # characters for the copies, which could dwarf the page
    spanning: dict[int, tuple[LexborNode, int]] = {}  # by column, the cell and its last row
    for n, row in enumerate(rows):
        spanning = {column: item for column, item in spanning.items() if item[1] >= n}
        own = [cell for _, cell in cells_of(row)]
        if not own or len(own) + len(spanning) != width or not (head or _holds_data(own)):
            continue
        for column in range(width):
            if column not in spanning:
                cell = own.pop(0)
                more = min(span_of(cell, "rowspan"), len(rows) - n) - 1
                if cell.tag == "td" and more and (size := len(cell.html or "")) < 2000 and size * more <= room:
                    room -= size * more
                    del cell.attrs["rowspan"]
                    spanning[column] = cell, n + more
            elif own:
                own[0].insert_before(spanning[column][0])
            else:
                row.insert_child(spanning[column][0])


def _holds_data(cells: list[LexborNode]) -> bool:
    texts = [cell.text().strip() for cell in cells]
    return len(cells) > 1 and all(0 < len(text) < 100 and not text.endswith(LABEL_ENDS) for text in texts)


def adjoining(node: LexborNode, *, forward: bool) -> LexborNode | None:
    """The element beside a node, if only blanks lie between."""
    other = node.next if forward else node.prev
    has_words = other is not None and other.is_text_node and other.text().strip()
    return None if has_words else element_beside(node, forward=forward)
