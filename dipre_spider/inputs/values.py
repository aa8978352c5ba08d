"""Check one option's value, whether it came as an argument's text or from a task file."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from dipre_spider.extraction.folding import fold
from dipre_spider.extraction.meanings import KINDS, FieldType
from dipre_spider.inputs.files import nearest

Parser = Callable[[Any], Any]  # raises ValueError, with the end of a sentence that starts with the option's name

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError(f"must be text, not {value!r}.")
    return value.strip()


def one_of(*choices: str) -> Parser:
    def parse(value: Any) -> str:
        if text(value).lower() not in choices:
            raise ValueError(f"cannot be {value!r}. {nearest(value, choices)}")
        return text(value).lower()

    return parse


def flag(value: Any) -> bool:
    if isinstance(value, bool):
        return value
    return one_of("true", "yes", "1", "false", "no", "0")(str(value)) in {"true", "yes", "1"}


def words(value: Any) -> tuple[str, ...]:
    items = value if isinstance(value, list | tuple) else re.split("[,，]", text(value))
    return tuple(filter(None, map(text, items)))


def domains(value: Any) -> tuple[str, ...]:
    hosts = [re.sub(r"^\w+://|^\*?\.|[:/].*", "", word.lower()) for word in words(value)]
    try:
        return tuple(host if host == "*" else host.encode("idna").decode() for host in hosts)
    except UnicodeError:
        raise ValueError(f"holds no domain name: {value!r}.") from None


def regex(value: Any) -> str:
    joined = "|".join(f"(?:{text(item)})" for item in value) if isinstance(value, list) else text(value)
    try:
        re.compile(joined)
    except re.error as error:
        raise ValueError(f"is no valid regular expression: {error}.") from None
    return joined


def count(value: Any) -> int:
    if isinstance(value, bool) or not str(value).strip().isdecimal():
        raise ValueError(f"must be a whole number, not {value!r}.")
    return int(value)


def positive(value: Any) -> int:
    if not count(value):
        raise ValueError("must be at least 1.")
    return count(value)


def seconds(value: Any) -> float:
    found = re.fullmatch(r"(\d+(?:\.\d+)?)\s*([smhdw]?)", str(value).strip().lower())
    if not found:
        raise ValueError(f"must be a time such as 0.5, 30s, 15m, 6h or 2d, not {value!r}.")
    return float(found[1]) * _SECONDS[found[2] or "s"]


def field_number(name: str, fields: Sequence[str]) -> int:
    for number, field in enumerate(fields):
        if fold(field) == fold(name):
            return number
    raise ValueError(f"names no field of the seeds: {name!r}. {nearest(name, fields)}")


def field_types(value: Any) -> dict[str, FieldType]:
    """A task file's `[fields]` table, or text such as "price:money,mp:quantity:°C"."""
    if not isinstance(value, dict):
        parts = (word.split(":") for word in words(value))
        value = {name: dict(zip(("type", "unit"), rest, strict=False)) for name, *rest in parts}
    types = {}
    for name, given in value.items():
        spec = given if isinstance(given, dict) else {"type": given}
        try:
            for key in spec.keys() - {"type", "unit", "regex"}:
                raise ValueError(f"has no key {key!r}. {nearest(key, ('type', 'unit', 'regex'))}")
            kind = one_of(*KINDS)(spec.get("type", "quantity" if "unit" in spec else "text"))
            types[name] = FieldType(kind, text(spec.get("unit", "")), regex(spec.get("regex", "")))
        except ValueError as error:
            raise ValueError(f"({name}) {error}") from None
    return types
