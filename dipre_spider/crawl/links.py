"""Which links a page has, and which of them the rules follow. This runs in the workers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from dipre_spider.extraction.page import base_url
from dipre_spider.task import Source
from dipre_spider.urls import MAX_URL_LENGTH, canonical, host_of, is_address, site_of

MAX_LINKS = 200_000

# Why a link was passed over.
NOT_HTML, OFF_SITE, DENIED, NOFOLLOW, TRAP, NO_PAGE = "not html", "off site", "denied", "nofollow", "trap", "no page"

_HTML = re.compile(r"[^?]*\.s?html(?:\?|$)", re.I)
_NO_PAGE = re.compile(
    r"[^?]*\.(?:7z|apk|avi|bin|bmp|bz2|css|csv|deb|dmg|docx?|eot|epub|exe|flac|flv|gif|gz|ico|iso|jar|jpe?g|js|json|m4[av]"
    r"|mkv|mobi|mov|mp[34g]|msi|od[pst]|ogg|pdf|png|pptx?|psd?|rar|rpm|rss|svg|swf|tar|tgz|tiff?|ttf|txt|wav|web[mp]"
    r"|whl|wm[av]|woff2?|xlsx?|xml|xz|zip)(?:\?|$)",
    re.I,
)
_SIMPLE = re.compile(r"(?:[\w~-][\w.~,+-]*/)*[\w~-][\w.~,+-]*", re.A)
_REFRESH = re.compile(r"url\s*=\s*['\"]?([^'\"]+)", re.I)


@dataclass(frozen=True)
class LinkRules:
    source: Source
    obey_nofollow: bool = True

    @cached_property
    def _domains(self) -> frozenset[str]:
        starts = (host_of(site_of(url)).removeprefix("www.") for url in self.source.start_urls)
        return frozenset([*starts, *self.source.allowed_domains])

    @cached_property
    def verdicts(self) -> dict[tuple[str, str], tuple[str | None, str]]:
        """Most of a site's links stand on many pages."""
        return {}

    def in_scope(self, url: str) -> bool:
        return _is_under(host_of(site_of(url)), self._domains)

    def objection(self, url: str, *, any_ending: bool = False) -> str:
        """Why a link to `url` is not followed; empty if it is."""
        source = self.source
        if not self.in_scope(url):
            return OFF_SITE
        if source.deny and re.search(source.deny, url):
            return DENIED
        if is_trap(url):
            return TRAP
        if any_ending or _HTML.match(url) or (source.allow and re.search(source.allow, url)):
            return ""
        return NO_PAGE if _NO_PAGE.match(url, url.index("/", 8)) else "" if source.follow == "all" else NOT_HTML


@lru_cache(maxsize=4096)
def _is_under(host: str, domains: frozenset[str]) -> bool:
    labels = [host] if is_address(host) else host.split(".")
    return "*" in domains or any(".".join(labels[n:]) in domains for n in range(len(labels)))


def is_trap(url: str) -> bool:
    """Whether the URL is too long, or has grown by repeating itself."""
    if len(url) > MAX_URL_LENGTH:
        return True
    path, _, query = url.partition("?")
    for parts in (path.split("/")[3:], query.split("&")):
        words = [part for part in parts if part and not part.isdecimal()]
        if len(parts) > 40 or (len(words) - len(set(words)) > 1 and max(map(words.count, words)) > 2):
            return True
    return False


def _targets(tree: LexborHTMLParser) -> Iterator[tuple[LexborNode, str, str]]:
    """Each link's element, target and rel."""
    for node in tree.tags("a") + tree.css("area, frame, iframe, link[rel~=next], meta[http-equiv]"):
        attributes = node.attributes
        if target := attributes.get("href") or attributes.get("src"):
            yield node, target, attributes.get("rel") or ""
        elif (attributes.get("http-equiv") or "").lower() == "refresh":
            if found := _REFRESH.search(attributes.get("content") or ""):
                yield node, found[1], ""


def says_nofollow(directives: str) -> bool:
    return re.search(r"(?:^|,)\s*(?:nofollow|none)\b", directives, re.I) is not None


def page_links(
    url: str, tree: LexborHTMLParser, encoding: str, rules: LinkRules
) -> Iterator[tuple[LexborNode, str, str]]:
    """Each link's element and canonical URL, with the objection to following it."""
    base = canonical(base_url(url, tree)) or url
    folder = base[: base.partition("?")[0].rindex("/") + 1]
    robots = (node.attrs.get("content") or "" for node in tree.css('meta[name="robots" i]'))
    shut = rules.obey_nofollow and any(map(says_nofollow, robots))
    verdicts = rules.verdicts
    if len(verdicts) > 100_000:
        verdicts.clear()
    for node, target, rel in _targets(tree):
        if not (target := target.partition("#")[0].strip()):
            continue
        key = base if target[0] == "?" else folder, target
        if (verdict := verdicts.get(key)) is None:
            link = _absolute(*key, encoding)
            verdict = verdicts[key] = link, rules.objection(link) if link else ""
        link, objection = verdict
        if link:
            nofollow = shut or (rel and rules.obey_nofollow and "nofollow" in rel.lower())
            yield node, link, objection or (NOFOLLOW if nofollow else "")


def _absolute(base: str, target: str, encoding: str) -> str | None:
    while target.startswith("../") and base.count("/") > 3:
        base, target = base[: base.rindex("/", 0, -1) + 1], target[3:]
    if _SIMPLE.fullmatch(target):  # most links, and a tenth of the time that urljoin takes
        return base + target
    try:
        return canonical(target if target.startswith(("http://", "https://")) else urljoin(base, target), encoding)
    except ValueError:
        return None
