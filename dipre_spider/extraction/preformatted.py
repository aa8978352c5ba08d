"""A table or a list may be mere text in a <pre>. It is given the cells or lines that a person sees."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from html import unescape
from itertools import pairwise
from typing import Literal, NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from dipre_spider.extraction.folding import CJK, fold, fold_value

Form = Literal["", "lines", "table"]  # "" is the text as it stands

_FEWEST_ROWS = 5
_SEPARATORS = (" - ", " – ", " — ", " / ", " (", "|", ";", ",", ": ", "：", "，")
_OUTERMOST = "pre:not(pre pre)"
_TAG = re.compile(r"<[^<>]*+>")
_BLOCK = re.compile(r"<(?:table|div|p|[uod]l)\b")
_PARTS = re.compile(rf"({_TAG.pattern})|([ \xa0]{{2,}}+|[ \xa0]?\t[ \xa0\t]*+)|[^<\t \xa0]++|.")
_WIDE = re.compile(f"[{CJK}\u3000-\u303f\uff01-\uff60]")
_CODE = re.compile(r"[;{},(\\]$|^[ \t]*+(?:#|//|/?\*)|  (?:=|#|//|/\*)", re.M)


class _Cell(NamedTuple):
    start: int
    end: int
    html: str


def form_showing(examples: Iterable[tuple[Sequence[str], Sequence[LexborHTMLParser]]]) -> Form:
    """The form of the texts that list two examples or more: each on one line, or several in one text.

    All of a site's pages get that form, as a list's last page may be too short to suggest any.
    """
    texts: dict[int, tuple[LexborNode, list[str], list[bool]]] = {}
    for values, trees in examples:
        needles = [fold_value(value) for value in values if value]
        for pre in (pre for tree in trees for pre in tree.css(_OUTERMOST)):
            if pre.mem_id not in texts:
                texts[pre.mem_id] = pre, list(filter(None, map(fold, pre.text().splitlines()))), []
            _, lines, shown = texts[pre.mem_id]
            if len(lines) >= _FEWEST_ROWS and all(any(needle in line for line in lines) for needle in needles):
                shown.append(any(all(needle in line for needle in needles) for line in lines))
    votes = Counter[Form]()
    for pre, _, shown in texts.values():
        if len(shown) > 1 or any(shown):
            votes[_suggested(pre)] += len(shown)
    return next((form for form, count in votes.most_common(1) if count > 1), "")


def _suggested(pre: LexborNode) -> Form:
    """Prose and program code stay as they are: their values run over several lines."""
    text = pre.text()
    lines = [line for line in text.splitlines() if line.strip()]
    if 4 * len(_CODE.findall(text)) > len(lines):
        return ""
    if _aligned_rows(_lines(pre), _FEWEST_ROWS):
        return "table"
    return "lines" if any(sum(mark in line for line in lines) >= 0.85 * len(lines) for mark in _SEPARATORS) else ""


def lay_out(tree: LexborHTMLParser, form: Form) -> None:
    texts = [(pre, lines) for pre in (tree.css(_OUTERMOST) if form else ()) if (lines := _lines(pre))]
    longest = max((lines for _, lines in texts if form == "table"), key=len, default=[])
    ends = _column_ends(list(filter(None, map(_cells, longest))), _FEWEST_ROWS)
    for pre, lines in texts:
        if form == "lines":
            pre.inner_html = "<br>\n".join(lines)
        elif len(lines) >= _FEWEST_ROWS or not ends or any(_fits(_cells(line), ends) for line in lines):
            rows = _aligned_rows(lines, 1) or [[cell.html for cell in _cells(line)] for line in lines]
            pre.inner_html = "<table>" + "".join(f"<tr><td>{'<td>'.join(row)}" for row in rows if row) + "</table>"


def _fits(line: list[_Cell], ends: list[int]) -> bool:
    """Whether a line outside the page's table has that table's columns. Else it is something else, with gaps."""
    return len({_column_of(cell, ends) for cell in line}) == len(line) > 1


def _column_of(cell: _Cell, ends: list[int]) -> int:
    return sum(2 * end < cell.start + cell.end for end in ends)


def _lines(pre: LexborNode) -> list[str]:
    """Each line's markup. Nothing, if the element has blocks of its own."""
    markup = re.sub(r"(?s)<!--.*?-->", "", pre.inner_html or "")
    markup = _TAG.sub(lambda tag: tag[0].replace("\n", " "), markup)
    return [] if _BLOCK.search(markup) else re.split("\n|<br>", markup)


def _aligned_rows(lines: list[str], fewest: int) -> list[list[str]]:
    """Each line's cells, if all lines have equally many tabs, or most are lined up."""
    parted = [line.split("\t") for line in lines if line.strip()]
    if len({len(row) for row in parted}) == 1 and len(parted[0]) > 1 and parted[0][0].strip():
        return parted
    rows = list(filter(None, map(_cells, lines)))
    ends = _column_ends(rows, fewest)
    return [_placed(row, ends) for row in rows] if ends else []


def _cells(line: str) -> list[_Cell]:
    """Each stretch between gaps, with the tags that stand at it."""
    cells: list[_Cell] = []
    at, start, parts = 0, None, list[str]()
    for part in _PARTS.finditer(line.replace("&nbsp;", "\xa0") + "  "):
        if part[2]:
            if start is not None:
                cells.append(_Cell(start, at, "".join(parts)))
                start, parts = None, []
            at += len((" " * (at % 8) + part[2]).expandtabs()) - at % 8
            continue
        parts.append(part[0])
        if not part[1]:
            seen = unescape(part[0])
            start = at if start is None and seen.strip() else start
            at += len(seen) + len(_WIDE.findall(seen))
    return cells


def _column_ends(lines: list[list[_Cell]], fewest: int) -> list[int]:
    """Where each column ends, if most lines have the same cells one below the other. Else nothing."""
    widths = Counter(len(line) for line in lines if len(line) > 1)
    width = max(widths, key=lambda count: (widths[count], count), default=0)
    if widths[width] < max(fewest, widths.total() / 2) or widths.total() < len(lines) / 2:
        return []
    columns = list(zip(*(line for line in lines if len(line) == width), strict=True))
    spare = len(columns[0]) // 10  # a few long values may push the rest of their line aside
    starts = [sorted(cell.start for cell in column)[spare] for column in columns]
    ends = [sorted(cell.end for cell in column)[-1 - spare] for column in columns]
    aligned = all(end < start for (_, end), (start, _) in pairwise(zip(starts, ends, strict=True)))
    return [start - 1 for start in starts[1:]] if aligned else []


def _placed(line: list[_Cell], ends: list[int]) -> list[str]:
    """A line with fewer or more cells than usual has each in the column that its middle falls in."""
    if len(line) == len(ends) + 1:
        return [cell.html for cell in line]
    placed = [list[str]() for _ in range(len(ends) + 1)]
    for cell in line:
        placed[_column_of(cell, ends)].append(cell.html)
    return [" ".join(parts) for parts in placed]
