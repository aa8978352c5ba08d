"""Start URLs, as people give them."""

import csv
import os
import re
from collections.abc import Iterable
from urllib.parse import unquote, urlsplit

from dipre_spider.errors import DipreError
from dipre_spider.inputs.files import as_text, read_bytes
from dipre_spider.paths import user_path
from dipre_spider.urls import MAX_URL_LENGTH, canonical, host_of, is_address, site_of

Credentials = dict[str, tuple[str, str]]  # by site; kept for one run, and never stored

# A comma may stand inside a URL, so it separates only before what starts another.
_SEPARATOR = re.compile(
    r"[,;，]\s+|\s+|[,;，]+(?=https?://|localhost\b|[\w-]+(?:\.[\w-]+)*\.(?!s?html?\b|php|aspx?|jsp)[a-z]{2,}(?:[:/,]|$)|\d+\.\d+\.\d+\.\d+|$)",
    re.I,
)
_FILE = re.compile(r"[^:?]*\.(?:txt|csv|tsv|xlsx?|list|urls)|(?:\.\.?[/\\]|/(?!/)|~|[a-z]:\\).*", re.I)
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://|(?:https?|mailto):", re.I)
_HOST = re.compile(r"(?:[^/]*@)?(?:\[[\da-f:.]+\]|localhost|[\w-]+(?:\.[\w-]+)+\.?|[\w-]+(?=:\d))(?:[:/?#]|$)", re.I)
# A space in a password cuts the URL short, so what follows a colon and is no port is hidden too.
_PASSWORD = re.compile(r"^((?:\w+://)?).*(?=@)|^(\w+://[^/:\[]*:)(?!\d*(?:/|$)).*", re.S)
# A password that starts with digits and a slash reads as a port and a path.
_PORT_OR_PASSWORD = re.compile(r"\w+://(?P<name>[^/?#@:\[]+):\d*[/?#](?P<between>.*)@(?P<rest>.*)", re.S)
_REMARK = re.compile(r"(?:^|\s)#.*|^\s*(?:```.*|[-*•]\s|\d+[.)]\s)|[\u200b\ufeff\x1a]")
_NEXT_URL = re.compile(r"(?<![\s,;，])[\s,;，]++(?=[\"'<]?https?://)", re.I)
_WRAPPING = "\"'<>,; "


def read_start_urls(text: str) -> list[str]:
    """URLs separated by commas, or the lines of a file."""
    text = text.strip()
    path = user_path(text)
    if "://" in text or not (os.path.isfile(path) or _FILE.fullmatch(text)):  # noqa: PTH113 - never raises
        return [url for word in _SEPARATOR.split(text) if (url := _unwrapped(word))]
    if path.suffix.lower() in {".xlsx", ".xls"}:
        raise DipreError(f"The start URL file {text} is a workbook. Save it as CSV, or as text with one URL a line.")
    lines = [_REMARK.sub("", line) for line in as_text(read_bytes(path, "start URL file"), text).splitlines()]
    urls = _urls_in([line for line in lines if line.strip(_WRAPPING + "\t")])
    if not urls:
        raise DipreError(f"The start URL file {text} holds no URL.")
    return urls


def _unwrapped(word: str) -> str:
    word = word.strip().strip(",;")
    return word[1:-1].strip() if word[:1] + word[-1:] in {'""', "''", "<>"} else word


def _is_url(word: str) -> bool:
    return bool(_SCHEME.match(word) or _HOST.match(word.removeprefix("//")))


def _urls_in(lines: list[str]) -> list[str]:
    """A list of URLs, or the URLs in a table. A line that has none is kept whole, to be refused by name."""
    header = ""
    while lines and not re.search(r"\w[.:]\w|://|localhost", lines[0]):  # a title or a header
        header, *lines = lines
    # Only a header tells that a comma in a line ends the URL.
    delimiter = next((char for char in "\t;," if char in header.strip(_WRAPPING)), "\t")
    urls = []
    for line in lines:
        cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=delimiter, skipinitialspace=True))
        words = [_unwrapped(word) for cell in cells for word in _NEXT_URL.split(cell)]
        urls += list(filter(_SCHEME.match, words)) or list(filter(_is_url, words)) or [line.strip()]
    return urls


def check_start_urls(urls: Iterable[str], credentials: Credentials) -> tuple[str, ...]:
    """Canonical URLs. Any user and password in them move to `credentials`."""
    checked = []
    for given in urls:
        text = given if _SCHEME.match(given) else f"{_usual_scheme(given)}://{given.removeprefix('//')}"
        url = canonical(text)
        shown = _PASSWORD.sub(r"\1\2…", given)[:100]
        if url is None or not _is_url(given):
            hint = " In a password, write / ? # as %2F %3F %23." * bool(re.search(r":(?!//)[^@]*[/?#].*@", given))
            raise DipreError(f"{shown!r} is no http or https URL, and no file of start URLs.{hint}")
        if _may_hold_password(text):
            raise DipreError(
                f"{shown!r} has an @ after its host. In a password, write / ? # as %2F %3F %23; elsewhere, @ as %40."
            )
        if len(url) > MAX_URL_LENGTH:
            raise DipreError(f"The start URL {shown!r}… is over {MAX_URL_LENGTH:,} characters.")
        if (parts := urlsplit(text)).username:
            credentials[site_of(url)] = unquote(parts.username or ""), unquote(parts.password or "")
        checked.append(url)
    return tuple(dict.fromkeys(checked))


def _may_hold_password(url: str) -> bool:
    found = _PORT_OR_PASSWORD.fullmatch(url)
    if not found or found["name"].lower() == "localhost" or is_address(found["name"]):
        return False
    return "." not in found["name"] or (bool(_HOST.match(found["rest"])) and "=" not in found["between"])


def _usual_scheme(text: str) -> str:
    site = text.partition("/")[0].rpartition("@")[2]
    host = host_of(site) if "]" in site or not site.startswith("[") else site
    local = host == "localhost" or is_address(host) or (host != site and not site.endswith(":443"))
    return "http" if local else "https"
