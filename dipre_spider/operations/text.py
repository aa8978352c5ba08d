"""Text for a terminal."""

import re
from collections.abc import Iterable, Sequence

from rich.cells import cell_len, set_cell_size

_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str, *, escape: bool = False) -> str:
    """Text from a page must not move the cursor or turn the line around."""
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}" if escape else "\ufffd", text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def as_table(header: Sequence[str], body: Iterable[Iterable[object]], width: int = 48) -> str:
    lines = [[" ".join(str("" if cell is None else cell).split()) for cell in line] for line in (header, *body)]
    widths = [min(max(map(cell_len, column)), width) for column in zip(*lines, strict=True)]

    def fit(cell: str, size: int) -> str:
        return set_cell_size(cell, size) if cell_len(cell) <= size else set_cell_size(cell, size - 1) + "…"

    lines.insert(1, ["─" * size for size in widths])
    return "\n".join("  " + "  ".join(map(fit, line, widths)).rstrip() for line in lines)
