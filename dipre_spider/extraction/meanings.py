"""What a typed value means: "80.2 °C", "80.2℃" and "353.35 K" are one melting point."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal, InvalidOperation
from functools import lru_cache
from math import isfinite
from typing import Literal, NamedTuple

from dipre_spider.extraction.dates import DATE, parse_date
from dipre_spider.extraction.folding import Span, fold_value
from dipre_spider.extraction.numerals import Mark, Unclear, clarified, is_ambiguous, parse_number
from dipre_spider.extraction.units import CURRENCY, UNIT, conversion, currency_of, is_unit, same_currency

Kind = Literal["text", "number", "money", "date", "quantity", "url"]
KINDS = ("text", "number", "money", "date", "quantity", "url")

_NUMBER = r"(?:(?<![\w)])[-−–+])?(?:\d{1,3}(?:[ \u202f']\d{3})+(?!\d)|\d+)(?:[.,]\d+)*(?:,-)?"
_AMOUNT = re.compile(
    rf"(?P<bound>[<>≤≥~≈]=?)?\s?(?P<before>{CURRENCY})?\s?(?<![\d.,])(?P<low>{_NUMBER})"
    rf"(?:\s?(?:°[CF]?)?\s?(?:[-–—~～]|to|至)\s?(?P<high>{_NUMBER}))?(?:\s?(?P<after>{CURRENCY}|{UNIT}))?"
)
_SMALL_DIGIT = re.compile(r"[\d.,][⁰¹²³⁴-⁹₀-₉①-⑳]")  # NFKC would turn 10³ into 103
_BOUNDS = {"≤": "<=", "≥": ">=", "≈": "~"}


class Amount(NamedTuple):
    """A number, range or bound. `step` is the size of its last digit."""

    low: Decimal
    high: Decimal
    step: Decimal
    bound: str = ""
    unit: str = ""

    def agrees(self, other: "Amount") -> bool:
        """Equal at the coarser precision. A range agrees with a value inside it, and so does a bound."""
        if not same_currency(self.unit, other.unit):
            return False
        slack = max(self.step, other.step) / 2
        first, second = sorted(
            (self, other),
            key=lambda amount: (amount.bound[:1] in "<>" and amount.bound != "", amount.low != amount.high),
        )
        if first.bound[:1] not in {"<", ">"} and first.low == first.high:
            low = Decimal("-Infinity") if second.bound.startswith("<") else second.low
            high = Decimal("Infinity") if second.bound.startswith(">") else second.high
            return low - slack <= first.low <= high + slack
        ends = abs(self.low - other.low) <= slack and abs(self.high - other.high) <= slack
        return ends and self.bound == other.bound

    def digits(self) -> str:
        numbers = dict.fromkeys(f"{end:f}" for end in (self.low, self.high))
        return self.bound + (" to " if self.low < 0 else "-").join(numbers)


@dataclass(frozen=True)
class FieldType:
    """How a field's values are compared. `unit` is a quantity's unit in the table; `regex` must match each value."""

    kind: Kind = "text"
    unit: str = ""
    regex: str = ""

    def admits(self, value: str) -> bool:
        return not (self.regex and value) or re.fullmatch(self.regex, value) is not None

    def meaning(self, value: str, heading_unit: str = "") -> Amount | date | None:
        """`heading_unit` is the unit of a value that names none."""
        if self.kind in {"text", "url"} or not value or isinstance(value, Unclear):
            return None
        return _meaning(self, value, heading_unit)

    @property
    def has_decimals(self) -> bool:
        return self.kind in {"number", "money", "quantity"}

    def clarified(self, value: str, mark: Mark) -> str:
        """A page's value, given its site's decimal mark. Prices keep their spelling, and seldom have three decimals."""
        if self.kind == "money":
            return Unclear(value) if mark == "," and is_ambiguous(value) else value
        return clarified(value, mark) if self.has_decimals else value

    def identity(self, value: str) -> str:
        """Equal for values that mean exactly the same, or are spelled the same."""
        meaning = self.meaning(str(value))
        if isinstance(meaning, Amount):
            return f"{meaning.bound}{_shortest(meaning.low)}:{_shortest(meaning.high)}{meaning.unit}"
        return fold_value(value) if meaning is None else meaning.isoformat()

    def magnitude(self, value: str) -> float | None:
        """A number to sort and compare by. Text has one if it is all digits, as a year is."""
        meaning = self.meaning(value, self.unit)
        if meaning is None:
            return float(value) if value.isascii() and value.isdigit() and len(value) < 16 else None
        number = float(meaning.low if isinstance(meaning, Amount) else meaning.toordinal())
        return number if isfinite(number) else None

    def agree(self, first: str, second: str) -> bool:
        one, other = self.meaning(first), self.meaning(second)
        if isinstance(one, Amount) and isinstance(other, Amount):
            return one.agrees(other)
        return self.identity(first) == self.identity(second)

    def in_table_unit(self, value: str, heading_unit: str = "") -> str:
        """A quantity in the table's unit. Any other value stays as the page spells it."""
        meaning = self.meaning(value, heading_unit) if self.kind == "quantity" else None
        return f"{meaning.digits()} {self.unit}" if isinstance(meaning, Amount) else value

    def spans(self, text: str) -> Iterator[Span]:
        """Where values of this type may stand in a text."""
        if self.kind == "date":
            yield from (found.span() for found in DATE.finditer(text))
        elif self.kind not in {"text", "url"}:
            for found in _AMOUNT.finditer(text):
                unit = unicodedata.normalize("NFKC", found["after"] or "")
                kept = currency_of(unit) if self.kind == "money" else self.kind == "quantity" and is_unit(unit)
                end = found.end() if kept else max(found.end("low"), found.end("high"))
                yield found.start() + len(found[0]) - len(found[0].lstrip()), end


def _shortest(number: Decimal) -> str:
    """Without the zeros that end a fraction. `Decimal.normalize` would round a long number."""
    text = f"{number:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


@lru_cache(maxsize=1 << 14)
def _meaning(kind: FieldType, value: str, heading_unit: str) -> Amount | date | None:
    text = unicodedata.normalize("NFKC", _SMALL_DIGIT.sub("^", value)).strip()
    if kind.kind == "date":
        return parse_date(text)
    found = _AMOUNT.match(text)
    # A remark may follow: "80.2 °C (lit.)".
    if found is None or not re.fullmatch(r"\s*(?:[(\[].*)?[.;,]?", text[found.end() :]):
        return None
    low, high = parse_number(found["low"]), parse_number(found["high"] or found["low"])
    if low is None or high is None or high < low or re.match(r"\D?0\d", found["low"]):
        return None
    step = Decimal(1).scaleb(min(int(low.as_tuple().exponent), int(high.as_tuple().exponent)))
    amount = Amount(low, high, step, _BOUNDS.get(found["bound"], found["bound"] or ""))
    unit = found["before"] or found["after"] or ""
    if kind.kind == "money":
        # No price has three decimals, so "1.234" may be a thousand and more. Nobody can tell.
        doubtful = step == Decimal("0.001") and low >= 1
        return None if doubtful or (unit and not currency_of(unit)) else amount._replace(unit=currency_of(unit))
    if kind.kind == "number":
        return None if unit else amount
    return _converted(amount, unit or heading_unit, kind.unit)


def _converted(amount: Amount, unit: str, wanted: str) -> Amount | None:
    found = conversion(unit, wanted) if unit else None
    if found is None:
        return None
    factor, offset = found
    if factor == 1 and not offset:
        return amount
    step = amount.step * factor
    last_digit = Decimal(1).scaleb(step.adjusted())
    try:
        low, high = ((end * factor + offset).quantize(last_digit) + 0 for end in (amount.low, amount.high))
    except InvalidOperation:  # more digits than any measurement has
        return None
    return amount._replace(low=low, high=high, step=step)


def infer_type(values: Sequence[str], declared: FieldType | None = None) -> FieldType:
    """The type that leaves no doubt, else text. A declared quantity takes its unit from the values."""
    values = [unicodedata.normalize("NFKC", _SMALL_DIGIT.sub("^", value)) for value in values if value]
    amounts = [_AMOUNT.fullmatch(value) for value in values]
    units = [found["before"] or found["after"] or "" for found in amounts if found]
    if declared is not None:
        return replace(declared, unit=declared.unit or next(filter(None, units), "") * (declared.kind == "quantity"))
    if not values:
        return FieldType()
    if all(re.fullmatch(r"https?://\S+", value) for value in values):
        return FieldType("url")
    if all(map(parse_date, values)):
        return FieldType("date")
    if not all(amounts):
        return FieldType()
    if all(map(currency_of, units)):
        guess = FieldType("money")
    elif all(is_unit(unit) and (len(unit) > 1 or " " in value) for unit, value in zip(units, values, strict=True)):
        guess = FieldType("quantity", units[0])
    elif any("." in value for value in values):  # whole numbers may be identifiers
        guess = FieldType("number")
    else:
        return FieldType()
    return guess if all(guess.meaning(value) for value in values) else FieldType()
