"""The form in which text is compared: case, width, spacing, quotes and Chinese script are ignored."""

import re
import string
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any

LABEL_ENDS = ":", "：", "】"

Span = tuple[int, int]

CJK = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"

_CJK = re.compile(f"[{CJK}]")
_ASCII = bytes(range(128))
_LOWER = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_BLANKS = bytes(range(33))
_PLAIN = dict(zip("‘’‚´′“”„″「」‐‑‒–—−。", '\'\'\'\'\'""""""------.', strict=True))
_EDGES = re.compile(r"""^(?:(?!-?\.?\d)[-:|,.;"'])+|(?<![-:|,.;"'])[-:|,.;"']+$""")  # -5 and .5 are not 5


@cache
def _simplifier() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


class _Folds(dict[int, str]):
    """Each character's folded form, worked out when it is first met."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        if char in SUPERSCRIPTS:  # NFKD would turn 10³ into 103
            folded = char
        elif unicodedata.category(char) in {"Cf", "Cc", "Cs"}:
            folded = ""
        else:
            folded = _PLAIN.get(char) or "".join(unicodedata.normalize("NFKD", char).casefold().split())
            if folded == char and _CJK.match(char):
                folded = _simplifier().convert(char)
            if folded != char:  # it may fold further: ｡ is 。, which is a full stop
                folded = folded.translate(self)
        self[code] = folded
        return folded


_FOLDS = _Folds({127: "\x7f"})


def fold(text: str) -> str:
    """Fold `text`. Each character folds on its own, so offsets can be traced back."""
    return fold_bytes(text).decode() if text.isascii() or len(text) > 200 else text.translate(_FOLDS)


def fold_ascii(data: bytes) -> bytes:
    return data.translate(_LOWER, _BLANKS)


def fold_bytes(text: str) -> bytes:
    """The same in UTF-8. On a whole page, a few replacements are many times faster than a translation."""
    data = fold_ascii(text.encode(errors="ignore"))
    if data.isascii():
        return data
    changes = {char: new for char in set(data.translate(None, _ASCII).decode()) if (new := _FOLDS[ord(char)]) != char}
    if len(changes) > 30 or not changes.keys().isdisjoint("".join(changes.values())):
        return data.decode().translate(_FOLDS).encode()
    for char, new in changes.items():
        data = data.replace(char.encode(), new.encode())
    return data


def fold_value(value: str) -> str:
    """A value's identity: folded, and without the punctuation at its edges."""
    folded = fold(value)
    if folded[:1].isalnum() and folded[-1].isalnum():  # most are, and the search is slow
        return folded
    return _EDGES.sub("", folded) or folded


def row_key(values: Iterable[str]) -> str:
    """A row's identity. `split_key` gives the folded values back."""
    return "\t".join(map(fold_value, values))


def split_key(key: str) -> list[str]:
    return key.split("\t")


def _joined(left: str, right: str) -> bool:
    """Whether a cut between these characters would fall inside a word or number."""
    if "_" in (left, right):
        return (left + right).replace("_", "a").isalnum()
    if left.isdigit() or right.isdigit():
        return left.isdigit() and right.isdigit()
    return left.isalpha() and right.isalpha() and not _CJK.search(left + right)


def _inside_word(text: str, at: int) -> bool:
    if not 0 < at < len(text):
        return False
    decimal = re.search(r"\d\.\d", text[max(at - 2, 0) : at + 2])
    return bool(decimal) or _joined(text[at - 1], text[at])


@lru_cache(maxsize=8)  # a long text is searched for one value after another
def _folded_ends(text: str) -> list[int]:
    widths = {char: len(_FOLDS[ord(char)]) for char in set(text)}
    return list(accumulate(map(widths.__getitem__, text)))


def find_spans(text: str, value: str) -> Iterator[Span]:
    """Where `value` stands in `text` as whole words, however either is spelled."""
    folded = fold(text)
    needle = fold(value)
    if needle not in folded:
        needle = fold_value(value)
    at = folded.find(needle) if needle else -1
    if at < 0:
        return
    if len(needle) == len(folded):
        yield 0, len(text)
        return
    ends = _folded_ends(text)
    while at >= 0:
        start, end = bisect_right(ends, at), bisect_left(ends, at + len(needle)) + 1
        if not _inside_word(text, start) and not _inside_word(text, end):
            yield start, end
        at = folded.find(needle, at + 1)
