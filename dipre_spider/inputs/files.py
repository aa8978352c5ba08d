"""Reading the small files that users write."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

import chardet

from dipre_spider.errors import DipreError

MAX_FILE_BYTES = 20_000_000
# What spreadsheets and editors save. Among all encodings, a few short rows often look like a rare one.
_ENCODINGS = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be gb18030 big5hkscs cp932 cp949 cp874 "
    "cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257"
).split()
_LEAST_CONFIDENCE = 0.012  # below it, chardet takes a few accented names for Big5 as readily as for cp1252
# These fit short files of other encodings well: ’s and °C are Korean syllables, and Nîmes is a Latvian Nīmes.
_LEAST_FOR = {"CP949": 0.1, "Windows-1257": 0.06}
_CLEAR_LEAD = 1.25  # over any encoding that reads the file otherwise


def read_bytes(path: Path, what: str) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise DipreError(f"Cannot read {what} {path}: {error.strerror}.") from None
    if len(data) > MAX_FILE_BYTES:
        raise DipreError(f"The {what} {path} is over the limit of {MAX_FILE_BYTES // 10**6} MB.")
    return data


def as_text(data: bytes, name: str) -> str:
    """The file's text, unless its encoding is in doubt."""
    best, *others = chardet.detect_all(
        data, ignore_threshold=True, max_bytes=MAX_FILE_BYTES, include_encodings=_ENCODINGS
    )
    try:
        text = data.decode(best["encoding"] or "utf-8")
    except UnicodeError:
        raise DipreError(f"{name} is not text in any one encoding. Save it as UTF-8.") from None
    close = (other["encoding"] for other in others if other["confidence"] * _CLEAR_LEAD > best["confidence"])
    least = _LEAST_FOR.get(best["encoding"] or "", _LEAST_CONFIDENCE)
    if best["confidence"] < least or any(data.decode(other or "utf-8", "replace") != text for other in close):
        raise DipreError(
            f"{name} is not UTF-8, and has so few words that it does not show its encoding. "
            'Save it as UTF-8 (in Excel, "CSV UTF-8").'
        )
    return text.lstrip("\ufeff")


def nearest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the likeliest of the choices, or else all of them."""
    choices = list(choices)
    near = get_close_matches(word.lower(), choices, 1)
    return f"Did you mean {near[0]}?" if near else f"Choose from: {', '.join(choices)}."
