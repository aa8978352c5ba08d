"""robots.txt as RFC 9309 has it."""

import asyncio
import codecs
import re
import time
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field

from protego import Protego
from scrapy.http import Response

from dipre_spider.crawl.addresses import PrivateAddressError
from dipre_spider.crawl.answers import describe_error, redirect_target, retry_after
from dipre_spider.task import DAY

BLOCKED = "blocked by robots.txt"
_MAX_BYTES = 512 * 1024  # section 2.5 asks for at least 500 KiB
_MAX_REDIRECTS = 5  # section 2.3.1.2
_MAX_WAIT = 30.0
_AGENT = re.compile(rb"\s*user[- ]?agent[\s:]+([\w*-]*)", re.I)
_RULE = re.compile(rb"\s*(?:allow|di\w+w)\b", re.I)  # Protego also reads misspellings of "disallow"
_SITEMAP = re.compile(rb"\s*site-?map", re.I)
_HIGH_BYTE = re.compile(rb"%([89a-f][0-9a-f])|[\x80-\xff]", re.I)


class SiteClosedError(Exception):
    """The site cannot be crawled in this run. The message says why."""


@dataclass(frozen=True)
class Robots:
    rules: Protego | None = None  # those for this crawler alone, as the group "*"
    expires: float = field(default_factory=lambda: time.monotonic() + DAY)  # section 2.4

    def allows(self, url: str) -> bool:
        return self.rules is None or self.rules.can_fetch(_octets(url.encode()).decode() if "%" in url else url, "*")

    @property
    def delay(self) -> float:
        return (self.rules and self.rules.crawl_delay("*")) or 0.0


def product_token(user_agent: str) -> str:
    """The name that groups address (section 2.2.1). Many crawlers give theirs as "Mozilla/5.0 (compatible; Name)"."""
    found = re.search(r"compatible; *([\w-]+)", user_agent) or re.search(r"([\w-]+)", user_agent)
    return found[1] if found else ""


def _octets(text: bytes) -> bytes:
    """Paths compare by octet (section 2.2.2), but to Protego all that are no UTF-8 are equal. It leaves %25 alone."""
    return _HIGH_BYTE.sub(lambda found: b"%25" + (found[1] or found[0].hex().encode()).upper(), text)


def _own_lines(lines: Iterable[bytes], agent: bytes) -> list[bytes]:
    """The lines of the groups that name the agent, or else of those for "*".

    Protego would take a group for the start of our name as ours (against section 2.2.1), and end a group at a
    record such as Crawl-delay (against 2.2.4).
    """
    groups: dict[bytes, list[bytes]] = {}
    names, has_rules = set[bytes](), False
    for line in lines:
        if found := _AGENT.match(line):
            if has_rules:
                names, has_rules = set(), False
            if (name := found[1].lower()) in {agent, b"*"}:
                names.add(name)
                groups.setdefault(name, [])
        else:
            has_rules = has_rules or bool(_RULE.match(line))
            for name in names:
                groups[name].append(line)
    return groups.get(agent, groups.get(b"*", []))


def _parse(body: bytes, agent: str) -> Protego:
    lines = body[:_MAX_BYTES].removeprefix(codecs.BOM_UTF8).splitlines()
    if len(body) > _MAX_BYTES:
        del lines[-1]  # half a rule would cover more than the whole
    own = _own_lines((line for line in lines if not _SITEMAP.match(line)), agent.lower().encode())
    kept = [b"User-agent: *", *map(_octets, own), *filter(_SITEMAP.match, lines)]
    return Protego.parse(b"\n".join(kept).decode(errors="replace"))


async def fetch_robots(origin: str, agent: str, get: Callable[[str], Awaitable[Response]], retries: int) -> Robots:
    """A 4xx allows everything (section 2.3.1.3). A 5xx or no answer allows nothing (2.3.1.4), so wait and ask again."""
    for attempt in range(retries + 1):
        wait = 0.5 * 2**attempt
        try:
            response = await _follow_redirects(f"{origin}/robots.txt", get)
        except PrivateAddressError as error:
            raise SiteClosedError(str(error)) from None
        except Exception as error:  # noqa: BLE001 - whatever went wrong, the file is out of reach
            cause = describe_error(error)
        else:
            if 200 <= response.status < 300:
                return Robots(_parse(response.body, agent))
            if response.status < 500 and response.status != 429:
                return Robots()
            cause, wait = f"HTTP {response.status}", retry_after(response) or wait
        if attempt == retries or wait > _MAX_WAIT:
            break
        await asyncio.sleep(wait)
    raise SiteClosedError(f"robots.txt is out of reach ({cause})")


async def _follow_redirects(url: str, get: Callable[[str], Awaitable[Response]]) -> Response:
    response = await get(url)
    for _ in range(_MAX_REDIRECTS):
        if (target := redirect_target(response)) is None:
            break
        response = await get(target)
    return response
