"""Reading the small files that users write."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

import chardet

from dipre_spider.errors import DipreError

MAX_FILE_BYTES = 20_000_000
# What spreadsheets and editors save. Given more to choose from, chardet takes a few short rows for a rare one.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be gb18030 big5hkscs cp1252 cp1251 cp932 cp949".split()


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
    encoding = chardet.detect(data, max_bytes=MAX_FILE_BYTES, include_encodings=_ENCODINGS)["encoding"]
    try:
        return data.decode(encoding or "utf-8").lstrip("\ufeff")
    except UnicodeError:
        raise DipreError(f"{name} is not text in any one encoding. Save it as UTF-8.") from None


def nearest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the likeliest of the choices, or else all of them."""
    choices = list(choices)
    near = get_close_matches(word.lower(), choices, 1)
    return f"Did you mean {near[0]}?" if near else f"Choose from: {', '.join(choices)}."
