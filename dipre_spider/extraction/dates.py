"""Dates in the spellings that leave no doubt."""

import re
from datetime import date

_MONTHS = "january february march april may june july august september october november december".split()
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"

DATE = re.compile(
    rf"(?<!\d)(?:\d{{4}}\s?[-/.年]\s?\d\d?\s?[-/.月]\s?\d\d?日?|\d\d?[-/.]\d\d?[-/.]\d{{4}}"
    rf"|{_MONTH} {_DAY},? \d{{4}}|{_DAY}[ -]{_MONTH},?[ -]\d{{4}})(?!\d)",
    re.I,
)
# One site may spell its dates in several ways, some of which lack a day or a century.
ANY_DATE = (
    rf"(?:{DATE.pattern}|(?<![\d/])\d\d?/\d\d?/\d\d(?![\d/])"
    rf"|(?<![a-z]){_MONTH},? \d{{4}}(?!\d)|(?<!\d)\d{{4}}年\d\d?月)"
)


def parse_date(text: str) -> date | None:
    """None for anything else, and for 01/02/2024, which is one of two days."""
    if not DATE.fullmatch(text):
        return None
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    if name := re.search(_MONTH, text, re.I):
        months = [n for n, month in enumerate(_MONTHS, 1) if month.startswith(name[0].lower().rstrip("."))]
        readings = {(numbers[1], month, numbers[0]) for month in months}
    elif text[:4].isdecimal():
        readings = {(numbers[0], numbers[1], numbers[2])}
    else:
        readings = {(numbers[2], month, day) for month, day in (numbers[:2], numbers[1::-1]) if month <= 12}
    try:
        return date(*readings.pop()) if len(readings) == 1 else None
    except ValueError:
        return None
