"""Start URLs, as people give them."""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote, urlsplit

from dipre_spider.errors import DipreError
from dipre_spider.inputs.files import as_text, read_bytes
from dipre_spider.urls import MAX_URL_LENGTH, canonical, host_of, is_address, site_of

Credentials = dict[str, tuple[str, str]]  # by site; kept for one run, and never stored

# A comma may stand inside a URL, so it separates only before what starts another.
_SEPARATOR = re.compile(
    r"[,;，]\s+|\s+|[,;，]+(?=https?://|localhost\b|[\w-]+(?:\.[\w-]+)*\.(?!s?html?\b|php|aspx?|jsp)[a-z]{2,}(?:[:/,]|$)|\d+\.\d+\.\d+\.\d+|$)",
    re.I,
)
_FILE = re.compile(r"[^:?]*\.(?:txt|csv|tsv|list|urls)", re.I)


def read_start_urls(text: str) -> list[str]:
    """URLs separated by commas, or the lines of a file."""
    text = text.strip()
    if "://" in text or len(text) > 250 or not (Path(text).expanduser().is_file() or _FILE.fullmatch(text)):
        return list(filter(None, _SEPARATOR.split(text)))
    lines = as_text(read_bytes(Path(text).expanduser(), "start URL file"), text).splitlines()
    cells = [re.sub("[\u200b\ufeff\x1a]", "", line).strip().strip("\"',;\t ") for line in lines]
    urls = [cell for cell in cells if cell and not cell.startswith("#")]
    while len(urls) > 1 and not re.match(r"\S*(?:[.:]\w|localhost)", urls[0]):  # a title or a header
        urls.pop(0)
    return urls


def check_start_urls(urls: Iterable[str], credentials: Credentials) -> tuple[str, ...]:
    """Canonical URLs. Any user and password in them move to `credentials`."""
    checked = []
    for given in urls:
        text = given if "://" in given else f"{_usual_scheme(given)}://{given.removeprefix('//')}"
        url = canonical(text)
        shown = re.sub(r"[^/]*@", "", given)[:100]
        if url is None or ("://" not in given and not re.match(r"[^/]*[.:]|localhost", given)):
            raise DipreError(f"{shown!r} is no http or https URL, and no file of start URLs.")
        if len(url) > MAX_URL_LENGTH:
            raise DipreError(f"The start URL {shown!r}… is over {MAX_URL_LENGTH:,} characters.")
        if (parts := urlsplit(text)).username:
            credentials[site_of(url)] = unquote(parts.username or ""), unquote(parts.password or "")
        checked.append(url)
    return tuple(dict.fromkeys(checked))


def _usual_scheme(text: str) -> str:
    site = text.partition("/")[0].rpartition("@")[2]
    host = host_of(site) if "]" in site or not site.startswith("[") else site
    local = host == "localhost" or is_address(host) or (host != site and not site.endswith(":443"))
    return "http" if local else "https"
