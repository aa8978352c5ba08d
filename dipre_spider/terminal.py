"""Text for a terminal."""

import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from rich.cells import cell_len, set_cell_size

from dipre_spider.extraction.cutting import shared_start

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
        return set_cell_size(_shortened(cell, size), size)

    lines.insert(1, ["─" * size for size in widths])
    return "\n".join("  " + "  ".join(map(fit, line, widths)).rstrip() for line in lines)


def from_difference(before: str, after: str, width: int) -> tuple[str, str]:
    """Both texts, each within `width`, from shortly before they first differ."""
    start = len(shared_start([before, after])) - width // 5
    skipped = start if start > 0 and max(cell_len(before), cell_len(after)) > width else 0
    first, second = ("…" * bool(skipped) + text[skipped:] for text in (before, after))
    return _shortened(first, width), _shortened(second, width)


def _shortened(text: str, width: int) -> str:
    return text if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"


def working(words: str) -> AbstractContextManager[Any]:
    """A spinner, if a person is watching."""
    if not sys.stderr.isatty():
        return nullcontext()
    from rich.console import Console

    return Console(stderr=True).status(words)
