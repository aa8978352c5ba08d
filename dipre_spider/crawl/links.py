"""Which links a page has, and which of them the rules follow. This runs in the workers."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from dipre_spider.extraction.page import base_url
from dipre_spider.task import Source
from dipre_spider.urls import MAX_URL_LENGTH, canonical, host_of, is_address, joined, site_of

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
_LOCAL = re.compile(r"/?[\w.-][^:?]*(?:\?|$)")  # a path on the same site
_SCHEMES = ("http://", "https://")
_ADDRESSEE = re.compile(r"(?:^|,)\s*(?!max-|unavailable_after)([a-z][\w-]*)\s*:")
_REFRESH = re.compile(r"url\s*=\s*['\"]?([^'\"]+)", re.I)


@dataclass(frozen=True)
class LinkRules:
    source: Source
    obey_nofollow: bool = True

    @cached_property
    def domains(self) -> frozenset[str]:
        starts = (host_of(site_of(url)).removeprefix("www.") for url in self.source.start_urls)
        return frozenset([*starts, *self.source.allowed_domains])

    @cached_property
    def verdicts(self) -> dict[object, tuple[str, str]]:
        """Most of a site's links stand on many pages."""
        return {}

    def in_scope(self, url: str) -> bool:
        return _is_under(host_of(site_of(url)), self.domains)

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


def says_nofollow(directives: str) -> bool:
    return re.search(r"(?:^|,)\s*(?:nofollow|none)\b", directives, re.I) is not None


def header_says_nofollow(lines: Iterable[bytes], agent: str) -> bool:
    """In an X-Robots-Tag line, directives that follow a crawler's name are for that crawler alone."""
    for line in lines:
        common, *named = _ADDRESSEE.split(line.decode("latin-1").lower())
        ours = [directives for name, directives in zip(named[::2], named[1::2], strict=True) if name == agent.lower()]
        if any(map(says_nofollow, [common, *ours])):
            return True
    return False


def page_links(
    url: str, tree: LexborHTMLParser, encoding: str, rules: LinkRules, *, exact: bool = True
) -> list[tuple[LexborNode, str, str]]:
    """Each link's element and URL, with the objection to following it. If `exact`, each on-site URL is canonical."""
    base = canonical(base_url(url, tree)) or url
    folder = base[: base.partition("?")[0].rindex("/") + 1]
    targets = [(node, node.attrs.get("href")) for node in tree.tags("a")]
    unfollowed, shut = set[int](), False
    for node in tree.css("meta[name], meta[http-equiv], area, frame, iframe, [rel]"):
        attributes = {name: value or "" for name, value in node.attributes.items()}
        rel, content = attributes.get("rel", "").lower().split(), attributes.get("content", "")
        shut |= attributes.get("name", "").lower() == "robots" and says_nofollow(content)
        if "nofollow" in rel:
            unfollowed.add(node.mem_id)
        if attributes.get("http-equiv", "").lower() == "refresh" and (refresh := _REFRESH.search(content)):
            targets.append((node, refresh[1]))
        elif node.tag in {"area", "frame", "iframe"} or (node.tag == "link" and "next" in rel):
            targets.append((node, attributes.get("href") or attributes.get("src")))
    if len(rules.verdicts) > 50_000:
        rules.verdicts.clear()
    links, verdicts = [], rules.verdicts
    elsewhere: str | tuple[()] = ()  # how the last off-site link began: the next often does too
    for node, written in targets:
        if not written:
            continue
        if written.startswith(elsewhere):  # not worth spelling right, or remembering
            links.append((node, written, OFF_SITE))
            continue
        absolute = written.startswith(_SCHEMES)
        if absolute and _is_elsewhere((parts := written.split("/", 3))[2], rules.domains):
            elsewhere = f"{parts[0]}//{parts[2]}/"
            links.append((node, written, OFF_SITE))
            continue
        key = written if absolute else (base if written.lstrip()[:1] == "?" else folder, written)
        if (verdict := verdicts.get(key)) is None:
            verdict = verdicts[key] = _verdict(written, base, folder, encoding, rules, exact=exact)
        link, objection = verdict
        if objection:
            links.append((node, link, objection))
        elif link:
            links.append((node, link, NOFOLLOW * (rules.obey_nofollow and (shut or node.mem_id in unfollowed))))
    return links


def _verdict(written: str, base: str, folder: str, encoding: str, rules: LinkRules, *, exact: bool) -> tuple[str, str]:
    """Where a link leads, if anywhere, and the objection to it. One not followed is not worth spelling right."""
    target = written.partition("#")[0].strip()
    if not target or target.startswith(("javascript:", "mailto:")):
        return "", ""
    absolute = target.startswith(_SCHEMES)
    only_html = not exact and rules.source.follow != "all" and not rules.source.allow
    if only_html and _LOCAL.match(target) and "htm" not in target.lower():
        link: str | None = joined(folder, target)
    else:
        link = _absolute("" if absolute else base if target[0] == "?" else folder, target, encoding)
    return (link, rules.objection(link)) if link else ("", "")


@lru_cache(maxsize=4096)
def _is_elsewhere(site: str, domains: frozenset[str]) -> bool:
    plain = re.fullmatch(r"([\w.-]+)(?::\d+)?", site, re.A)
    return plain is not None and not _is_under(plain[1].lower(), domains)


def _absolute(base: str, target: str, encoding: str) -> str | None:
    folder, rest = base, target
    while rest.startswith("../") and folder.count("/") > 3:
        folder, rest = folder[: folder.rindex("/", 0, -1) + 1], rest[3:]
    if base and target.startswith("/"):
        folder, rest = base[: base.index("/", 8) + 1], target[1:]
    if _SIMPLE.fullmatch(rest := rest.removeprefix("./")):  # most links, which are canonical as they stand
        return folder + rest
    return canonical(joined(base, target) if base else target, encoding)
