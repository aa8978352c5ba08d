"""Writing files for other programs."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from dipre_spider.errors import DipreError

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_SIGNED_AMOUNT = re.compile(r"[-+][$€£¥]?\.?\d[\d.,]*(?:[eE][-+]?\d+)?(?: ?(?:%|°[CF]|[A-Za-z]{1,3}))?")


def spreadsheet_safe(value: Any) -> Any:
    """Guard text that a spreadsheet would run as a formula. A negative number stays a number."""
    if isinstance(value, str) and _FORMULA.match(value) and not _SIGNED_AMOUNT.fullmatch(value):
        return f"'{value}"
    return value


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """A file that cannot be written is the user's to mend."""
    try:
        yield
    except OSError as error:
        raise DipreError(f"Cannot write {path}: {error.strerror}.") from None


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is whole."""
    if path.exists() and not path.is_file():  # a pipe or a device
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.part")
    try:
        with draft.open("wb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            yield file
            if not file.closed:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
