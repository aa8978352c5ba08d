"""From a page's links to new entries in the queue."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from scrapy.settings import BaseSettings

from dipre_spider.crawl.intake import Intake
from dipre_spider.crawl.links import TRAP, LinkRules
from dipre_spider.crawl.strategies import Strategy
from dipre_spider.extraction.documents import digest
from dipre_spider.store.queue import Link, Outcome
from dipre_spider.task import SLOT, Source, Task

MAX_REPEATS = 200  # deep pages with nothing new on them, before their links are left alone
_MAX_SEEN = 300_000


class Discovery:
    """`derived` are sources that the user has not named, for pages that need rules of their own."""

    def __init__(self, task: Task, strategy: Strategy, settings: BaseSettings, derived: Iterable[Source] = ()) -> None:
        self.strategy, self.sources, self.readers = strategy, task.sources, strategy.readers
        obey_nofollow = settings.getbool("ROBOTSTXT_OBEY")
        self.rules = {source.name: LinkRules(source, obey_nofollow) for source in (*task.sources, *derived)}
        if signed_in := frozenset(name for name, rules in self.rules.items() if rules.source.sign_in):
            from dipre_spider.crawl.reach.sign_out import SpareAccount

            self.readers = (SpareAccount(signed_in), *self.readers)
        self._default = next(iter(self.rules.values()))
        self._depth_limit = settings.getint("DEPTH_LIMIT") or None
        self._start_urls = set(task.start_urls)
        self._seen: set[int] = set()  # only spares the database; that is what truly deduplicates
        self._gists = Counter[int]()

    @property
    def digest(self) -> int:
        """Changes when stored pages may have links that are now to be followed."""
        rules = [(s.name, s.start_urls, s.follow, s.allow, s.deny, s.allowed_domains, s.depth) for s in self.sources]
        return digest(rules, self._depth_limit, self._default.obey_nofollow, self.strategy.identity)

    @property
    def limits_depth(self) -> bool:
        return self._depth_limit is not None or any(source.depth is not None for source in self.sources)

    def rules_of(self, page: Any) -> LinkRules:
        """A page whose source is gone goes to another that covers it."""
        covering = (rules for rules in self.rules.values() if rules.in_scope(page.url))
        return self.rules.get(page.source) or next(covering, self._default)

    def source_of(self, page: Any) -> Source:
        return self.rules_of(page).source

    def _is_too_deep(self, source: Source, depth: int) -> bool:
        limit = self._depth_limit if source.depth is None else source.depth
        return limit is not None and depth > limit

    def objection(self, page: Any) -> str:
        """Why a queued page is no longer wanted: the rules may have narrowed since it was found."""
        if page.url in self._start_urls:
            return ""
        rules = self.rules_of(page)
        return "too deep" if self._is_too_deep(rules.source, page.depth) else rules.objection(page.url, any_ending=True)

    def start_links(self) -> list[Link]:
        starts = ((url, source) for source in self.sources for url in source.start_urls if not SLOT.search(url))
        return [Link(url, source.name, 0, self.strategy.first) for url, source in starts]

    def follow(self, page: Any, intake: Intake, outcome: Outcome) -> None:
        source = self.source_of(page)
        if self._is_barren(intake):
            outcome.columns["cause"] = f"links not followed: {TRAP}"
        elif not self._is_too_deep(source, page.depth + 1):
            ranked, own_note = self.strategy.rank(page, intake, self._unseen(intake.links))
            outcome.links = [Link(url, source.name, page.depth + 1, priority, note) for url, priority, note in ranked]
            if own_note:
                outcome.columns["note"] = own_note

    def _unseen(self, urls: Iterable[str]) -> list[str]:
        if len(self._seen) > _MAX_SEEN:
            self._seen.clear()
        new = [url for url in urls if hash(url) not in self._seen]
        self._seen.update(map(hash, new))
        return new

    def _is_barren(self, intake: Intake) -> bool:
        if intake.gist is None:
            return False
        if len(self._gists) > _MAX_SEEN:
            self._gists = Counter(dict(self._gists.most_common(1000)))
        self._gists[intake.gist] += 1
        return self._gists[intake.gist] > MAX_REPEATS
