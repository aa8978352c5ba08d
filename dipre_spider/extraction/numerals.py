"""Numbers as pages spell them. "1,234" is a thousand on one site, and little more than one on the next."""

import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from typing import Literal

Mark = Literal[".", ",", ""]  # what stands before the decimals; empty if that is not known

_AMBIGUOUS = re.compile(r"(?<![\d.,])(?<!\d[ \u202f'])([1-9]\d{0,2})([.,])(\d{3})(?![.,]?\d|,-)")
_PUNCTUATED = re.compile(r"(?<!\d)\d+(?:[.,]\d+)+")
# Languages whose countries differ, as those that speak Spanish do, are in neither list.
_POINT_LANGUAGES = frozenset("en zh ja ko th he hi de-ch it-ch".split())
_COMMA_LANGUAGES = frozenset("de fr it nl pt ru uk pl cs sk hu ro bg el tr sv da no nb fi id vi es-es".split())


class Unclear(str):
    """A value whose site does not tell which of two numbers it is. It is kept as text."""

    __slots__ = ()


def _read(text: str, point: str) -> Decimal | None:
    group = "," if point == "." else "."
    whole, _, fraction = text.partition(point)
    grouped = re.fullmatch(rf"[1-9]\d{{0,2}}(?:\{group}\d{{3}})+", whole)
    if (grouped or whole.isdecimal()) and (fraction.isdecimal() or point not in text):
        return Decimal(f"{whole.replace(group, '')}{'.' * bool(fraction)}{fraction}")
    return None


def parse_number(text: str) -> Decimal | None:
    """A number in either spelling. What fits both is read with a decimal point: a page's is `clarified` first."""
    digits = re.sub(r"[ \u202f']", "", text.lstrip("-−–+"))
    if digits.endswith(",-"):
        digits = digits[:-2].replace(".", "")
    number = next((found for point in ".," if (found := _read(digits, point)) is not None), None)
    return number.copy_negate() if number is not None and text.startswith(("-", "−", "–")) else number


def is_ambiguous(value: str) -> bool:
    return _AMBIGUOUS.search(value) is not None


def clarified(value: str, mark: Mark) -> str:
    """The value of a site with this decimal mark, spelled so that `parse_number` reads it rightly."""
    if mark == "." or not is_ambiguous(value):
        return value
    if not mark:
        return Unclear(value)
    return _AMBIGUOUS.sub(lambda found: found[1] + "." * (found[2] == ",") + found[3], value)


def mark_shown_by(values: Iterable[str]) -> Mark:
    """The mark of the numbers that have one reading, such as 80,2 and 1.234.567, if nearly all agree."""
    votes = Counter[str]()
    for number in (number for value in values for number in _PUNCTUATED.findall(value)):
        fitting = [point for point in ".," if _read(number, point) is not None]
        votes.update(fitting if len(fitting) == 1 else ())
    return "." if votes["."] > 4 * votes[","] else "," if votes[","] > 4 * votes["."] else ""


def mark_of_language(tag: str) -> Mark:
    language = tag.strip().lower().replace("_", "-")
    for name in (language, language.partition("-")[0]):
        if name in _POINT_LANGUAGES or name in _COMMA_LANGUAGES:
            return "." if name in _POINT_LANGUAGES else ","
    return ""
