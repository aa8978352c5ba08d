"""Seed tables, as people type them and as spreadsheets save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from dipre_spider.errors import DipreError
from dipre_spider.extraction.folding import fold, row_key
from dipre_spider.extraction.hits import MAX_VALUE_LENGTH
from dipre_spider.extraction.patterns import Values
from dipre_spider.extraction.schema import MAX_FIELDS
from dipre_spider.inputs.files import as_text
from dipre_spider.store.relations import MAX_NAME_BYTES

MAX_SEEDS = 100_000
_DELIMITERS = ",;\t|，"
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\u2060\ufeff]")
_MARKDOWN = re.compile(r"^ *+(?:```\w*|[ |:]*---[ |:-]*)$", re.M)  # a code fence, or the rule under a header
_NUMBER_FORMAT = re.compile(r"(?P<sign>[$€£¥])?(?P<groups>#,##)?(?P<whole>0+)(?:\.(?P<places>0+))?(?P<unit>%| ?€)?")
_GUTTER = re.compile(r"(?<=\S)[ \xa0\u3000]{2,}(?=\S)")
_USUAL_HEADERS = set(
    "address author book brand city code company country email id isbn item keyword model name person product "
    "term title url value word 名称 名字 姓名 标题 书名 作者 商品 产品 公司 城市 关键词".split()
)
_OURS = {"_confidence", "_url", "_checked_at", "_site", "_conflicts", "_evidence", "_id", "_status"}

Line = tuple[int, list[str]]


class Seeds(NamedTuple):
    fields: tuple[str, ...]
    rows: tuple[Values, ...]


def parse_seeds(data: bytes, name: str) -> Seeds:
    """Read CSV or xlsx. `name` is what messages call the table."""
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise DipreError(f"{name} is in Excel's old .xls format. Save it as .xlsx or CSV.")
    lines = _sheet(data, name) if data.startswith(b"PK\x03\x04") else _delimited(as_text(data, name), name)
    if not lines:
        raise DipreError(f"{name} is empty. It needs a header that names the fields, and two rows or more.")
    (_, header), *body = _without_margins(lines, name)
    for number, cells in body:
        if any(cells[len(header) :]):
            raise DipreError(
                f"{name}, line {number}: {len(cells)} cells under a header of {len(header)}. "
                "Put quotes around a value that holds the delimiter."
            )
    body = [(number, cells + [""] * (len(header) - len(cells))) for number, cells in body]
    # An export's own columns, and a spreadsheet's empty ones, are no fields.
    kept = [n for n, cell in enumerate(header) if cell not in _OURS and (cell or not _is_filler(n, body))]
    fields = tuple(header[n] for n in kept)
    rows = {row_key(row): row for _, cells in body if any(row := tuple(cells[n] for n in kept))}
    rows.pop(row_key(fields), None)
    seeds = Seeds(fields, tuple(rows.values()))
    _check(seeds, name)
    return seeds


def clean_value(text: str) -> str:
    return " ".join(_INVISIBLE.sub("", text).split())


def _clean(cells: Sequence[str]) -> list[str]:
    cleaned = list(map(clean_value, cells))
    # Spreadsheets, and our own exports, guard text as ="007" or '=1+1.
    cleaned = [
        re.sub(r"""^="(.*)"$|^'(?=[-=+@＝＋－＠]|\d+$)""", lambda found: found[1] or "", cell) for cell in cleaned
    ]
    while cleaned and not cleaned[-1]:
        cleaned.pop()
    return cleaned


def _delimited(text: str, name: str) -> list[Line]:
    text = _MARKDOWN.sub("", re.sub(r"\r\n?", "\n", text.rstrip("\x1a")))
    if re.match(r'\s*(?:\[\s*)?\{\s*"', text):
        raise DipreError(f"{name} is JSON. Save it as CSV or .xlsx, with a header that names the fields.")
    hint = re.match(r"sep=(.)\s*?(?=\n)", text, re.I)
    text = text[hint.end() :] if hint else text
    delimiter = hint[1] if hint else max(_DELIMITERS, key=lambda char: _fit(text[:20_000], char))
    try:
        if not hint and _is_aligned(text[:20_000], delimiter):
            return _split_aligned(text, name)
        lines = _split(text, delimiter)
    except csv.Error as error:
        raise DipreError(f"{name} cannot be read as CSV: {error}. Is a closing quote missing?") from None
    _check_typing(lines, text.split("\n"), delimiter, name)
    return lines


def _split(text: str, delimiter: str) -> list[Line]:
    """Each row that holds something, with the number of its first line."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    lines, number = [], 1
    for row in reader:
        if cells := _clean(row):
            lines.append((number, cells))
        number = reader.line_num + 1
    return lines


def _is_aligned(text: str, delimiter: str) -> bool:
    """Whether runs of spaces part the cells better than the delimiter. Doubled spaces in a few values do not."""
    if "\t" in text or not _GUTTER.search(text):
        return False
    fit = _fit(_GUTTER.sub("\t", text), "\t")
    from_the_top = bool(_GUTTER.search(text.lstrip().partition("\n")[0]))
    padded = fit[1] > 2 and any(len(gutter) > 2 for gutter in _GUTTER.findall(text))
    return fit > _fit(text, delimiter) and (from_the_top or padded)


def _split_aligned(text: str, name: str) -> list[Line]:
    """Spaces do not show which cell of a short row is the empty one, so such a row is refused."""
    lines, width = _split(_GUTTER.sub("\t", text), "\t"), 1
    for number, cells in (line for line in lines if not _is_comment(line)):
        if 1 < width != len(cells):
            raise DipreError(
                f"{name}, line {number}: {len(cells)} cell{'s' * (len(cells) > 1)} under a header of {width}, "
                "in columns aligned with spaces. Part the cells with commas or tabs."
            )
        width = len(cells)
    return lines


def _check_typing(lines: Sequence[Line], typed: Sequence[str], delimiter: str, name: str) -> None:
    """Refuse the slips that would fuse rows or cells."""
    width = 1
    for (number, cells), (following, _) in pairwise([*lines, (len(typed) + 1, [])]):
        text = "\n".join(typed[number - 1 : following - 1])
        if text.count('"') % 2 and re.search(rf'(?:^|{re.escape(delimiter)}) *"(?:[^"\n]|"")*$', typed[number - 1]):
            raise DipreError(f"{name}, line {number}: a closing quote is missing.")
        if width > 1 and not {delimiter, '"'} & set(text) and not _is_comment((number, cells)):
            if other := next((char for char in _DELIMITERS if text.strip().count(char) == width - 1), None):
                raise DipreError(f"{name}, line {number}: {other!r} parts the cells, but {delimiter!r} does above.")
        width = max(width, len(cells))


def _fit(text: str, delimiter: str) -> tuple[bool, int, int]:
    """The right delimiter splits a line near the top, the header, and as many other lines as possible alike."""
    widths = [len(cells) for _, cells in _split(text, delimiter)]
    header = next((n for n, width in enumerate(widths[:6]) if width > 1), None)
    if header is None:
        return False, 0, delimiter == ","
    return True, widths[header:].count(widths[header]), widths[header]


def _sheet(data: bytes, name: str) -> list[Line]:
    from openpyxl import load_workbook

    try:
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        for sheet in book.worksheets:
            rows = sheet.iter_rows(max_row=MAX_SEEDS + 100, max_col=100)
            if lines := [(n, cells) for n, row in enumerate(rows, 1) if (cells := _clean(list(map(_shown, row))))]:
                return lines
    except Exception as error:  # noqa: BLE001 - openpyxl lets zip, XML and key errors through alike
        raise DipreError(f"{name} cannot be read as an .xlsx workbook: {error}") from None
    return []


def _shown(cell: Any) -> str:
    """A cell as the spreadsheet shows it, as far as that is plain: 9.50 keeps its zero, 007 its zeros."""
    value = cell.value
    if isinstance(value, int | float) and not isinstance(value, bool):
        if found := _NUMBER_FORMAT.fullmatch(re.sub(r';.*|_.|["\\]', "", cell.number_format or "")):
            form = f"0{len(found['whole'])}{',' * bool(found['groups'])}.{len(found['places'] or '')}f"
            return f"{found['sign'] or ''}{value * (100 if found['unit'] == '%' else 1):{form}}{found['unit'] or ''}"
        return f"{value:.15g}"
    return "" if value is None else str(value).removesuffix(" 00:00:00")


def _without_margins(lines: list[Line], name: str) -> list[Line]:
    """Drop titles and comments above the header, and comments below it."""
    filled = [sum(map(bool, cells)) for _, cells in lines]
    usual = max(Counter(filled).items(), key=lambda item: (item[1] * (item[0] > 1), item[0]))[0]
    if usual > 1 and sum(count > 1 for count in filled) < 2:
        usual = 1
    start = next((n for n, count in enumerate(filled[:10]) if count >= min(usual, 2) and not _is_comment(lines[n])), 0)
    if start + 1 < len(lines) and filled[start] < usual - 1 and filled[start + 1] == usual:
        start += 1
    if max(filled) == 1:
        start += _lone_header(lines[start:], name)
    return [line for line in lines[start:] if not (_is_comment(line) and len(line[1]) == 1 < usual)]


def _lone_header(lines: Sequence[Line], name: str) -> int:
    """Which line heads a single column. There a title is as wide as the header, so only its wording tells."""
    top = [cells[-1] for _, cells in lines[:-2][:4]]
    gaps = [n for n, (line, following) in enumerate(pairwise(lines)) if following[0] > line[0] + 1]
    for n in (0, 1, *(gap + 1 for gap in gaps[:1])):
        one_word = re.fullmatch(r"\w+", " ".join(top[:n]), re.A)  # as Category over Book
        if n < len(top) and fold(top[n]) in _USUAL_HEADERS and not one_word:
            return n
    if gaps == [0] and len(top) > 1 and len(lines[0][1]) == 1:
        raise DipreError(
            f"{name}, line {lines[0][0]}: {top[0][:40]!r} may be a title or the header. "
            "Remove the title, or else the empty line below it."
        )
    return 0


def _is_comment(line: Line) -> bool:
    return line[1][0].startswith("# ")


def _is_filler(column: int, body: Sequence[Line]) -> bool:
    """Whether a column without a name is empty, or only numbers the rows."""
    cells = [cells[column] for _, cells in body]
    return not any(cells) or any(cells == [str(n + first) for n in range(len(cells))] for first in (0, 1))


def _check(seeds: Seeds, name: str) -> None:
    fields, rows = seeds
    for n, field in enumerate(fields):
        digits = sum(map(str.isdigit, field))
        if not field:
            raise DipreError(f"{name}: column {n + 1} has no name in the header.")
        repeated = " " in field and any(row[n] == field for row in rows)
        if digits * 2 > len(field) or "://" in field or repeated or len(field.encode()) > MAX_NAME_BYTES:
            raise DipreError(
                f"{name} seems to lack a header: {field[:40]!r} looks like a value. "
                f"Its first row must name the fields, in {MAX_NAME_BYTES} bytes or less each."
            )
        if field.startswith("_") or fold(field) in map(fold, fields[:n]):
            raise DipreError(f"{name}: the field {field!r} is named twice, or starts with an underscore.")
        if rows and not any(row[n] for row in rows):
            raise DipreError(f"{name}: no row has a value for {field!r}. Fill some in, or remove the column.")
    if len(fields) > MAX_FIELDS:
        raise DipreError(f"{name} has {len(fields)} fields; the limit is {MAX_FIELDS}.")
    if not 2 <= len(rows) <= MAX_SEEDS:
        raise DipreError(
            f"{name} has {len(rows)} different {'row' if len(rows) == 1 else 'rows'} under its header "
            f"({', '.join(fields)}). It needs 2 to {MAX_SEEDS:,}; five from one site work well."
        )
    for value in (value for row in rows for value in row):
        if len(value) > MAX_VALUE_LENGTH:
            raise DipreError(f"{name}: the value {value[:40]!r}… is over {MAX_VALUE_LENGTH:,} characters.")
        if re.fullmatch(r"\d[.,]\d+E\+\d\d|\d\.\d{10,}e\+\d\d", value):
            raise DipreError(
                f"{name}: a spreadsheet has shortened a long number to {value}. Format the column as text."
            )
