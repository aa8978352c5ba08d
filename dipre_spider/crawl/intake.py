"""A worker's first look at a fetched page: one parse gives its links, its rows and what it shows."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from dipre_spider.bootstrap.tasks import Look
from dipre_spider.crawl.links import MAX_LINKS, NOFOLLOW, LinkRules, page_links
from dipre_spider.extraction.confidence import THRESHOLD, row_confidences
from dipre_spider.extraction.documents import digest, encoding_of, in_utf8, pack
from dipre_spider.extraction.markup import UnreadablePageError, parse
from dipre_spider.extraction.patterns import Pattern, Values
from dipre_spider.extraction.probe import Sighting
from dipre_spider.extraction.reading import page_for, read_page
from dipre_spider.urls import MAX_URL_LENGTH

if TYPE_CHECKING:
    from dipre_spider.crawl.queries.results import Results
    from dipre_spider.crawl.reach.forms import Form
    from dipre_spider.crawl.strategies.relevance import Anchor

TRAP_DEPTH = 6  # traps run deep; shallower pages are spared the test
_CONTROL = re.compile(b"[\x01-\x08\x0e-\x1a]")
_CHALLENGE = re.compile(
    r"just a moment|attention required|checking your browser|are you (?:a )?(?:human|robot)|robot check|access denied|"
    r"verif\w+ (?:that )?you(?:'re| are) (?:a )?(?:human|not)|pardon our interruption|unusual traffic|security check|"
    r"(?:^|solve the |complete the )captcha\W*$|安全验证|人机验证|访问验证|请输入验证码|访问过于频繁",
    re.M,
)
_CALENDAR = re.compile(
    r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|[0-9a-f]{16,}|"
    r"(?<![\d.])(?:\d\d?|[12]\d{3}|[12]\d{3}[01]\d(?:[0-3]\d)?|1\d{9})(?!\d|\.\d)"
)


class Fetched(NamedTuple):
    url: str
    body: bytes
    content_type: str
    source: str
    depth: int
    nofollow: bool = False
    patterns: tuple[Pattern, ...] = ()
    note: bytes | None = None


@dataclass
class Intake:
    """`passed` counts the links not followed, by reason, with an example. `gist` is a hash of all but dates."""

    packed: bytes
    encoding: str
    title: str
    is_challenge: bool
    links: list[str] = field(default_factory=list)
    passed: dict[str, tuple[int, str]] = field(default_factory=dict)
    sightings: list[Sighting] = field(default_factory=list)
    shows_seed: bool = True
    rows: dict[str, Values] = field(default_factory=dict)
    gist: int | None = None
    # Only readers fill in these.
    relevance: float = 0.0
    anchors: "dict[str, Anchor] | None" = None
    forms: "list[Form] | None" = None
    results: "Results | None" = None


Found = list[tuple[LexborNode, str, str]]  # each link's element, its URL, and the objection to following it
Reader = Callable[[Fetched, LexborHTMLParser, Found, Intake], None]  # adds to an intake what only some crawls need


@dataclass(frozen=True)
class TakeIn:
    """`look` seeks the seeds; `wider` seeks found tuples too, on sites that have no pattern yet."""

    rules: Mapping[str, LinkRules]
    look: Look | None = None
    wider: Look | None = None
    readers: tuple[Reader, ...] = ()

    def __call__(self, page: Fetched) -> Intake:
        encoding = encoding_of(page.url, page.body, page.content_type)
        html = in_utf8(page.body, encoding)
        if html.startswith(b"%PDF-") or len(_CONTROL.findall(html, 0, 1000)) > 15:
            raise UnreadablePageError("not HTML: a binary file")
        tree = parse(html)
        title = " · ".join(filter(None, (" ".join(node.text()[:300].split()) for node in tree.css("title, h1")[:2])))
        intake = Intake(pack(page.body), encoding, title, _is_challenge(title, tree))
        if rules := self.rules.get(page.source):
            self._find_links(page, tree, rules, intake)
        if self.look and self.wider:
            intake.sightings = self.look.probe.look(html, tree)
            intake.shows_seed = bool(intake.sightings)
            if not page.patterns and len(self.wider.known) > len(self.look.known):
                intake.sightings = self.wider.probe.look(html, tree)
        if page.depth >= TRAP_DEPTH:
            intake.gist = _gist(page.url, tree, intake.links)
        if page.patterns:
            intake.rows = _rows(page, tree)
        return intake

    def _find_links(self, page: Fetched, tree: LexborHTMLParser, rules: LinkRules, intake: Intake) -> None:
        links = defaultdict[str, list[str]](list)  # by objection
        found = page_links(page.url, tree, intake.encoding, rules, exact=bool(self.readers))
        if len(found) > MAX_LINKS:
            raise UnreadablePageError(f"has over {MAX_LINKS:,} links")
        for _, link, objection in found:
            links[objection or NOFOLLOW * page.nofollow].append(link)
        intake.links = list(dict.fromkeys(links.pop("", ())))
        intake.passed = {objection: (len(urls), urls[0][:MAX_URL_LENGTH]) for objection, urls in links.items()}
        for reader in self.readers:
            reader(page, tree, found, intake)


def _is_challenge(title: str, tree: LexborHTMLParser) -> bool:
    """A book may be called "Just a Moment", but its page has more on it."""
    if not _CHALLENGE.search(title.replace(" · ", "\n").lower()) or tree.body is None or len(tree.tags("a")) > 5:
        return False
    hidden = sum(len(node.text()) for node in tree.body.css("script, style"))
    text = tree.body.text()
    asks = re.search(
        r"human|robot|browser|captcha|javascript|verif|automat|block|permission|验证|频繁", text + title, re.I
    )
    return asks is not None and len(text) - hidden < 1500


def _gist(url: str, tree: LexborHTMLParser, links: list[str]) -> int:
    """Equal for the pages of an endless calendar or counter, which differ only in dates and their own number."""
    text = _CALENDAR.sub("", " ".join([tree.body.text(separator=" ") if tree.body else "", *links]).lower())
    own = {str(int(number) + step) for number in re.findall(r"\d{1,18}", url) for step in (-1, 0, 1)}
    return digest(*sorted(set(re.findall(r"\d+|[^\W\d]+", text)) - own))


def _rows(fetched: Fetched, tree: LexborHTMLParser) -> dict[str, Values]:
    page = page_for(fetched.url, tree, fetched.patterns)
    found = {}
    for pattern in fetched.patterns:
        rows = read_page(page, pattern)
        scored = zip(rows, row_confidences(pattern, rows), strict=True)
        found.update({row.key: row.values for row, confidence in scored if confidence >= THRESHOLD})
    page.close()
    return found
