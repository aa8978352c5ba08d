"""What a column's values look like, and how well another value fits in."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from dipre_spider.extraction.dates import ANY_DATE
from dipre_spider.extraction.folding import CJK
from dipre_spider.extraction.phones import is_phone

ALIKE = 0.55  # a likeness from here up raises no doubt
_KIN = 0.85  # the likeness of a value of the column's family in a new spelling
LABEL_FIRST = re.compile(r"[^\W\d]{2,12}(?:: |：)")

_TOKENS = re.compile(rf"(\d+)|([{CJK}]+)|([^\W\d_{CJK}]+)|(\s+)|(.)")
_URL = re.compile(r"https?://\S+|www\.\S+")
_DOMAIN_END = r"(?:com|org|net|edu|gov)(?:\.[a-z]{2})?|(?:ac|co)\.[a-z]{2}|[a-z]{2,3}\.(?:uk|cn|au)"
_DOMAIN = re.compile(rf"[a-z][\w.-]{{1,60}}\.(?:{_DOMAIN_END})(?:/\S*)?")
_EMAIL = re.compile(r"[^\s@]{1,64}@[^\s@]{1,250}\.[A-Za-z]{2,24}")
_CHECKED = re.compile(r"[\d-]{7,}[Xx]")  # a check digit of ten
LABELLED = re.compile(r"(?:[^\W\d]{1,15}-)?[^\W\d]{2,15}(?:[ -][^\W\d]{1,15}){0,2} ?[:：]")
_DATED = re.compile(rf"{ANY_DATE}\W*", re.I)
_SPELLED_STREET = re.compile(r"(?:One|Two|Three|Four|Five) [A-Z]|P\.? ?O\.? Box \d")
_TOWN = re.compile(r"[^\d,]{2,30}, [A-Z]{2} \d{5}(?:-\d{4})?")
_AMOUNT = r"[$£€¥] ?\d[\d.,]*k?"
_RANGE_OR_RATE = rf"{_AMOUNT}(?: ?(?:[-–]|to) ?{_AMOUNT}|(?: ?/ ?| per | an? )(?:hr|hour|day|yr|year)){{1,2}}"
VERSION = r"(?<![\d.,])\d+(?:[.,]\d+)+(?:[-~+]?(?:rc|alpha|beta|pre|dev|[ab])\.?\d*\b)?"
_GROUPED = re.compile(r"\d{1,3}(?:\.\d{3})+(?:,\d+)?")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_NUMBERED = re.compile(r"9 .*A")
_KINSHIP = {
    frozenset({"domain", "url"}): 0.95,
    frozenset({"domain", "words"}): 0.7,  # a firm may be named after its site
    frozenset({"number", "mixed"}): 0.6,
    frozenset({"mixed", "words"}): 0.7,
    frozenset({"mixed", "chinese"}): 0.7,
    frozenset({"words", "chinese"}): 0.65,
}


@lru_cache(maxsize=1 << 14)
def traits(value: str) -> tuple[str, str]:
    """A value's kind, and its form: "(702) 414-3772" is a number of the form "(9) 9-9"."""
    if _URL.fullmatch(value):
        return "url", ""
    if "@" in value and _EMAIL.fullmatch(value):
        return "email", ""
    if _DOMAIN.fullmatch(value):
        return "domain", ""
    if value.endswith(("X", "x")) and _CHECKED.fullmatch(value):
        value = value[:-1] + "0"
    if "," in value:  # $900 and $1,200 have one form
        value = _THOUSANDS.sub("", value[:100])
    symbols: list[str] = []
    digits = letters = chinese = 0
    for number, han, word, space, other in _TOKENS.findall(value[:60]):
        digits, letters, chinese = digits + len(number), letters + len(word), chinese + len(han)
        symbol = "9" if number else "中" if han else " " if space else other or ("A" if word[0].isupper() else "a")
        if symbols[-2:] == [symbol, " "] and symbol in "Aa中":
            symbols.pop()  # any number of like words is one form
        else:
            symbols.append(symbol)
    if not letters + chinese:
        kind = "number" if digits else "symbols"
    elif digits * 4 >= letters + chinese and chinese < 7:  # so many characters are a name, not units
        kind = "mixed"
    else:
        kind = "chinese" if chinese else "words"
    return kind, "".join(symbols[:12])


def _size(value: str) -> int:
    """A Chinese character says about as much as three letters, and takes three bytes."""
    return len(value.encode(errors="ignore"))


def is_street(value: str) -> bool:
    """Whether it is a number and a name."""
    return bool(_NUMBERED.match(traits(value)[1]) or _SPELLED_STREET.match(value))


def is_version(value: str) -> bool:
    """Such as 1.2.3, but not 1.200.300."""
    return value.count(".") > 1 and bool(re.fullmatch(VERSION, value, re.I)) and not _GROUPED.fullmatch(value)


class _Family(NamedTuple):
    has: Callable[[str], object]
    admits: Callable[[str], object]  # what may stand in its column, though the form is new


_FAMILIES = {
    "phone": _Family(is_phone, is_phone),
    "date": _Family(_DATED.fullmatch, re.compile(rf"{_DATED.pattern}|(?:1[5-9]|20)\d\d年?", re.I).fullmatch),
    "street": _Family(is_street, _SPELLED_STREET.match),
    "money": _Family(
        re.compile(f"{_AMOUNT}|{_RANGE_OR_RATE}", re.I).fullmatch, re.compile(_RANGE_OR_RATE, re.I).fullmatch
    ),
    "version": _Family(is_version, re.compile(VERSION, re.I).fullmatch),
}


@lru_cache(maxsize=1 << 12)
def _family(value: str) -> str:
    """What the value is, however it is spelled."""
    return next((name for name, family in _FAMILIES.items() if family.has(value)), "")


def is_cut_short(value: str) -> bool:
    return value.endswith(("...", "…"))


def are_one_name(values: Sequence[str]) -> bool:
    """Such as U2 or PG-13. Its digits say nothing of the column's other values."""
    return len(set(values)) == 1 and re.fullmatch(r"[^\W\d_]+-?\d\d?", values[0]) is not None


@dataclass(frozen=True)
class Shape:
    """The kinds, forms and lengths that a column has shown.

    `regularity` is the share of values whose form was seen before: near 1 for phone numbers.
    `family` is what most values are, such as "phone" or "date".
    """

    kinds: tuple[str, ...]
    forms: tuple[str, ...]
    regularity: float
    shortest: int
    longest: int
    family: str = ""

    @classmethod
    def of(cls, values: Iterable[str]) -> "Shape":
        distinct = sorted(set(filter(None, values))) or ["?"]
        kinds = {traits(value)[0] for value in distinct}
        if are_one_name(distinct):
            kinds.add("words")
        forms = {traits(value)[1] for value in distinct}
        lengths = list(map(_size, distinct))
        regularity = round(1 - len(forms) / len(distinct), 2)
        family = next(
            (name for name, count in Counter(map(_family, distinct)).items() if 2 * count > len(distinct)), ""
        )
        return cls(tuple(sorted(kinds)), tuple(sorted(forms)[:40]), regularity, min(lengths), max(lengths), family)

    @cached_property
    def numeric(self) -> bool:
        return set(self.kinds) <= {"number", "mixed"}

    @cached_property
    def numbered(self) -> bool:
        """Each value is a number and a name, as a street address is."""
        return all(map(_NUMBERED.match, self.forms))

    @cached_property
    def has_colons(self) -> bool:
        return any(":" in form or "：" in form for form in self.forms)

    def is_label(self, value: str) -> bool:
        """Whether it names what follows, and so stands where a value is missing."""
        return bool(LABELLED.fullmatch(value)) and not any(form.endswith((":", "：")) for form in self.forms)

    def lacks_figure(self, value: str) -> bool:
        return self.numeric and not any(map(str.isdigit, value))

    def is_misfit(self, value: str) -> bool:
        return bool(value) and self.likeness(value) < 0.45

    def likeness(self, value: str) -> float:
        """From 0 to 1: how much `value` looks like one more value of the column."""
        kind, form = traits(value)
        if self.family and form not in self.forms:
            if _FAMILIES[self.family].admits(value):
                return _KIN
            if self.family == "phone" and sum(map(str.isdigit, value)) < 7:  # a part of one, at most
                return 0.2
            if self.family == "street" and _TOWN.fullmatch(value):
                return 0.2
        if kind in self.kinds or (self.numbered and _NUMBERED.match(form)):
            score = 1.0
        elif kind == "number" and not self.numeric and "url" not in self.kinds:
            score = 0.5  # the title "1984"
        elif kind == "mixed" and not self.numeric and _DATED.fullmatch(value):
            score = 0.3
        elif self.lacks_figure(value) or (set(self.kinds) <= {"domain", "url"} and (" " in value or "." not in value)):
            score = 0.2
        else:
            score = max(_KINSHIP.get(frozenset({kind, known}), 0.2) for known in self.kinds)
        if form not in self.forms:
            halved = self.numeric and len(form) > 1 and any(known.startswith(f"{form} ") for known in self.forms)
            score *= 0.9 if halved else 0.95 - (0.4 if self.numeric else 0.2) * self.regularity  # "2h" for "1h 56m"
            score *= 0.75 if self.numbered and not form.startswith("9") else 1
        length = _size(value)
        excess = max(length / (self.longest + 2), self.shortest / (length + 2), 1.0)
        return score * (1 - 0.01 * (excess - 1) if excess <= 3 else 2.94 / excess)
