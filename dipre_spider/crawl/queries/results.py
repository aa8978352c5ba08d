"""What a query brought: result links, the way to the next page, or the words "no results". This runs in the workers."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from dipre_spider.crawl.anchors import Surroundings, ancestors, anchor_text, is_page_number, place_of, says_next
from dipre_spider.crawl.intake import Fetched, Found, Intake
from dipre_spider.crawl.links import NOFOLLOW, NOT_HTML
from dipre_spider.crawl.reach.forms import read_forms
from dipre_spider.extraction.folding import fold
from dipre_spider.urls import canonical, owner_of, site_of

_NOTHING = re.compile(
    r"\b(?:no|(?<![\d.,])0|zero) (?:\w+ ){0,2}(?:results?|match(?:es)?|hits|found|records?)\b|"
    r"nothing (?:was )?(?:found|match)|did(?: not|n.t) (?:match|find|return) any|(?:could ?n.t|could not) find|"
    r"[没沒]有(?:找到|搜索?到|相[关關]|符合|匹配)|未(?:找到|搜索到|查到)|找不到|"
    r"[暂暫][无無](?:结果|数据|记录|相关)|(?<!\d)0 ?[条條个個](?:结果|結果|记录)",
    re.I,
)
_FRAME_TAGS = {"nav", "footer", "aside"}
_FRAME_NAMES = re.compile(r"(?:^| )(?:nav\w*|menu|sidebar|footer|breadcrumbs?|pagination|pager|banner)(?: |$)", re.I)
_MAX_LINKS = 5000


class Results(NamedTuple):
    """`links` come in the page's order; `mentioned` is whether the term stands near any of them."""

    links: list[str]
    mentioned: bool
    next_page: str | None
    says_nothing: bool


def _in_frame(node: LexborNode) -> bool:
    """Whether the link belongs to the site's menus rather than to this page."""
    line = list(ancestors(node))
    if any(parent.tag == "header" for parent in line) and not any(it.tag in {"article", "li", "main"} for it in line):
        return True
    names = (f"{it.attrs.get('id')} {it.attrs.get('class')} {it.attrs.get('role')}" for it in line)
    return any(parent.tag in _FRAME_TAGS for parent in line) or any(map(_FRAME_NAMES.search, names))


def _unwrapped(url: str) -> str:
    """Search engines send their visitors through a counter, which names the target in its query."""
    targets = (canonical(value) for _, value in parse_qsl(urlsplit(url).query) if value.startswith("http"))
    return next(filter(None, targets), url)


def _path(url: str) -> str:
    return re.split("[?#]", url)[0]


@dataclass(frozen=True)
class ReadResults:
    """`asking` names the sources of query pages, each with whether its results lie on other sites."""

    asking: dict[str, bool]
    with_forms: frozenset[str]

    def __call__(self, page: Fetched, tree: LexborHTMLParser, found: Found, intake: Intake) -> None:
        if page.source in self.with_forms:
            intake.forms = read_forms(page.url, tree, intake.encoding)
        if page.source not in self.asking or not page.note:
            return
        note = json.loads(page.note)
        term, links, next_page = fold(note["term"]), [], None
        for node, url, objection in found[:_MAX_LINKS]:
            text = anchor_text(node)
            names_term = bool(term) and term in fold(unquote_plus(url, intake.encoding))
            searches = _path(url) == _path(page.url) and "?" in url
            if (searches or names_term) and url != page.url and (says_next(node, text) or is_page_number(text)):
                is_next = says_next(node, text) or re.findall(r"\d+", text) == [str(note["page"] + 1)]
                if is_next and objection in {"", NOT_HTML, NOFOLLOW}:  # it is the same query, not a link to vouch for
                    next_page = next_page or url
            elif not (objection or page.nofollow) and node.tag == "a" and url != page.url and not _in_frame(node):
                links.append((node, url, text))
        visible = tree.clone()
        visible.strip_tags(["script", "style", "template", "noscript"])
        said = " ".join(visible.body.text(separator=" ").split()) if visible.body else ""
        results, mentioned = self._results(page, links, term)
        intake.results = Results(results, mentioned, next_page, _NOTHING.search(said) is not None)

    def _results(self, page: Fetched, links: list[tuple[LexborNode, str, str]], term: str) -> tuple[list[str], bool]:
        """On a search page, the lists of links that mention the term, or else the wordiest. On an entry, all."""
        if self.asking[page.source]:
            owner, outward = owner_of(site_of(page.url)), [(node, _unwrapped(url), text) for node, url, text in links]
            links = [link for link in outward if owner_of(site_of(link[1])) != owner] or links
        links = [link for link in links if not _searches_again(link[1], term)]
        places, words, mentioning = [place_of(node) for node, _, _ in links], defaultdict[str, int](int), set()
        surroundings = Surroundings()
        for place, (node, _, text) in zip(places, links, strict=True):
            words[place] += len(text)
            if term and term in fold(f"{text} {surroundings.of(node)}"):
                mentioning.add(place)
        kept = set(words)
        if words and re.search("[?#]", page.url):
            kept = {
                place
                for place in mentioning or words
                if words[place] * 3 >= max(map(words.__getitem__, mentioning or words))
            }
        urls = (url for place, (_, url, _) in zip(places, links, strict=True) if place in kept)
        return list(dict.fromkeys(urls)), bool(mentioning)


def _searches_again(url: str, term: str) -> bool:
    """The same search, sorted otherwise or among pictures."""
    arguments = parse_qsl(urlsplit(url).query)
    return any(
        fold(value) == term and re.fullmatch("q|s|wd|kw|query|search.*|keywords?", key) for key, value in arguments
    )
