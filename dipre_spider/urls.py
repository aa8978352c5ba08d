"""One spelling for each URL, and what can be told from a URL alone."""

import re
from functools import cache, lru_cache
from ipaddress import ip_address
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from w3lib.url import safe_url_string

if TYPE_CHECKING:
    from tldextract import TLDExtract

MAX_URL_LENGTH = 2083

_DEFAULT_PORTS = {"http": 80, "https": 443}
_PLAIN = re.compile(r"https?://(?:[a-z0-9-]+\.)*[a-z0-9-]+(?::(?!80/|443/)[1-9]\d{0,3})?(?:/(?!\.)[\w.~,+-]*)+", re.A)
_NOISE = re.compile(
    r"(?:utm_\w+|gclid|fbclid|msclkid|phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid)=.*"
    r"|sess(?:ion)?_?id=[\w-]{16,}"
    # These names also serve for searches and records, so the value must look random.
    r"|(?:sid|s|sess|session)=(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{26,}",
    re.I,
)
_PATH_SESSION = re.compile(r";jsessionid=[^/]*|/\(S\(\w+\)\)(?=(?:;jsessionid=[^/]*)?/)", re.I)
# An escape just after a stray % stays, or the two would make a new one.
_ESCAPE = re.compile(r"(?<!%)(?<!%[0-9a-fA-F])%([0-9a-fA-F]{2})")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:", re.I)
_UNRESERVED = re.compile(r"[\w.~-]", re.A)


def _normal_escape(found: re.Match[str]) -> str:
    char = chr(int(found[1], 16))
    return char if _UNRESERVED.match(char) else found[0].upper()


def _without_dots(path: str) -> str:
    kept: list[str] = []
    segments = path.split("/")[1:]
    for segment in segments:
        if segment == "..":
            kept = kept[:-1]
        elif segment != ".":
            kept.append(segment)
    return "/" + "/".join(kept + [""] * (bool(segments) and segments[-1] in {".", ".."}))


def _parts(url: str, encoding: str) -> tuple[str, str, str] | None:
    """The origin in its one spelling, and the escaped path and query."""
    try:
        parts = urlsplit(safe_url_string(url.strip(), encoding, "utf-8"))
        host, port = parts.hostname, parts.port
    except (ValueError, UnicodeError):
        return None
    if parts.scheme not in _DEFAULT_PORTS or not host or not re.fullmatch(r"[\w.:-]+", host, re.A):
        return None
    site = (f"[{host}]" if ":" in host else host) + (
        f":{port}" if port not in {None, _DEFAULT_PORTS[parts.scheme]} else ""
    )
    return f"{parts.scheme}://{site}", parts.path, parts.query


def canonical(url: str, encoding: str = "utf-8") -> str | None:
    """The URL as RFC 3986 normalises it, less fragment, password and session ids; None unless it is http(s).

    Query arguments are sorted but not rewritten: a server may tell `?a` from `?a=`.
    """
    if _PLAIN.fullmatch(url):
        return url
    if (parts := _parts(url, encoding)) is None:
        return None
    origin, path, query = parts
    path = _without_dots(_PATH_SESSION.sub("", _ESCAPE.sub(_normal_escape, path)))
    arguments = [part for part in _ESCAPE.sub(_normal_escape, query).split("&") if part and not _NOISE.fullmatch(part)]
    query = "&".join(sorted(arguments, key=lambda part: part.partition("=")[0]))
    return f"{origin}{path}{'?' * bool(query)}{query}"


def verbatim(url: str) -> str | None:
    """The URL as a browser sends it: a canonical origin, but the path and query as they were given."""
    if (parts := _parts(url, "utf-8")) is None:
        return None
    origin, path, query = parts
    return f"{origin}{_without_dots(path)}{'?' * bool(query)}{query}"


def joined(base: str, target: str) -> str:
    """Where `target` leads from the canonical or verbatim URL `base`. Dot segments are left in.

    `urljoin` would drop empty segments, and would not read a backslash as the slash that it is to a browser.
    """
    path, mark, query = target.partition("#")[0].strip().partition("?")
    path, scheme = path.replace("\\", "/"), base[: base.index(":") + 1]
    if found := _SCHEME.match(path):
        if found[0].lower() != scheme:
            return path + mark + query
        path = path[len(scheme) :]
    if path.startswith("/"):
        return (scheme if path.startswith("//") else origin_of(base)) + path + mark + query
    own = base.partition("?")[0] if path or mark else base
    return (own[: own.rindex("/") + 1] if path else own) + path + mark + query


def origin_of(url: str) -> str:
    """The scheme, host and port of a canonical or verbatim URL."""
    return "/".join(url.split("/", 3)[:3])


def site_of(url: str) -> str:
    """The host and port of a canonical or verbatim URL."""
    return url.split("/", 3)[2]


def host_of(site: str) -> str:
    return site[1 : site.index("]")] if site.startswith("[") else site.partition(":")[0]


def is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True


@cache
def _suffix_list() -> "TLDExtract":
    from tldextract import TLDExtract

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


@lru_cache(maxsize=4096)
def owner_of(site: str) -> str:
    """The registrable domain: sites under one count as one source."""
    host = host_of(site)
    if is_address(host) or host.count(".") < 2:
        return host
    return _suffix_list()(host).top_domain_under_public_suffix or ".".join(host.split(".")[-2:])


def owner_of_url(url: str) -> str:
    """For a URL in any spelling; empty unless it is http(s)."""
    return owner_of(site_of(plain)) if (plain := canonical(url)) else ""
