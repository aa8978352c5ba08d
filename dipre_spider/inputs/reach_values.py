"""Check the values of the options that reach beyond links."""

import codecs
import csv
import re
from typing import Any

from dipre_spider.errors import DipreError
from dipre_spider.inputs import values
from dipre_spider.inputs.files import as_text, read_bytes
from dipre_spider.inputs.start_urls import Credentials, check_start_urls, read_start_urls
from dipre_spider.paths import user_path
from dipre_spider.task import ANY

_FILE = re.compile(r"[^,\n]*\.(?:txt|csv|tsv|list)", re.I)


def _lines(value: Any, what: str) -> list[str] | None:
    """The lines of the file that the value names, if it names one."""
    if not isinstance(value, str) or not _FILE.fullmatch(value.strip()):
        return None
    return as_text(read_bytes(user_path(value.strip()), what), value).splitlines()


def _switch(value: Any) -> tuple[str, ...] | None:
    """For options that are true, false or a list."""
    try:
        return (ANY,) * values.flag(value)
    except ValueError:
        return None


def terms(value: Any) -> tuple[str, ...]:
    lines = _lines(value, "queries file")
    return tuple(dict.fromkeys(values.words(value if lines is None else lines)))


def forms(value: Any) -> tuple[str, ...]:
    switch = _switch(value)
    return tuple(ANY if name == "true" else name for name in values.words(value)) if switch is None else switch


def _urls(urls: list[str]) -> tuple[str, ...]:
    credentials: Credentials = {}
    try:
        checked = check_start_urls(urls, credentials)
    except DipreError:
        raise ValueError("holds no http or https URL.") from None
    if credentials:
        raise ValueError("must not hold a user or a password.")
    return checked


def sitemaps(value: Any) -> tuple[str, ...]:
    if (switch := _switch(value)) is not None:
        return switch
    return _urls(list(values.words(value)) if isinstance(value, list) else read_start_urls(values.text(value)))


def url(value: Any) -> str:
    return _urls([values.text(value)])[0] if values.text(value) else ""


def variable(value: Any) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", values.text(value), re.A):
        raise ValueError("must be how the names of two environment variables start, as SHOP for SHOP_USER.")
    return values.text(value)


def encoding(value: Any) -> str:
    try:
        "".encode(values.text(value))
        return codecs.lookup(values.text(value)).name
    except LookupError:
        raise ValueError(f"names no encoding: {value!r}.") from None


def form_values(value: Any) -> tuple[tuple[str, tuple[str, ...]], ...]:
    """A task file's table; a CSV file with a label and its values on each line; or "City=Oslo|Bergen,Year=1999"."""
    if (lines := _lines(value, "form_values file")) is not None:
        rows = [row for row in csv.reader(lines, "excel-tab" if "\t" in "".join(lines[:1]) else "excel") if row]
    elif isinstance(value, dict):
        rows = [[label, *map(str, given if isinstance(given, list) else [given])] for label, given in value.items()]
    else:
        pairs = (word.partition("=") for word in values.words(value))
        rows = [[label, *given.split("|")] for label, _, given in pairs]
    table: dict[str, tuple[str, ...]] = {}
    for label, *given in rows:
        if not label.strip() or not values.words(given):
            raise ValueError(f"needs a label and its values, as in City=Oslo|Bergen, not {label!r} alone.")
        table[label.strip()] = table.get(label.strip(), ()) + values.words(given)
    return tuple(table.items())
