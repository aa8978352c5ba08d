"""The links that a signed-in crawl must leave alone. This runs in the workers."""

import re
from dataclasses import dataclass
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser

from dipre_spider.crawl.anchors import anchor_text
from dipre_spider.crawl.intake import Fetched, Found, Intake

ACTS_ON_ACCOUNT = "acts on the account"
_URL = re.compile(
    r"(?<![a-z])(?:do|user)?(?:log|sign)[-_]?(?:out|off)(?![a-z])|"
    r"[/=](?:delete|remove|destroy|unsubscribe|deactivate|checkout|add[-_]?to[-_]?cart)(?:[-_]account)?(?:[/?&]|\.\w+|$)",
    re.I,
)
_TEXT = re.compile(
    r"\W*(?:(?:log|sign)[- ]?(?:me )?(?:out|off)(?:\W+\S+){0,2}|delete(?: (?:my )?account)?|remove|unsubscribe|"
    r"(?:安全)?退出(?:登录|登陆|登入|系统)?|登出|注销|註銷|删除)\W*",
    re.I,
)


def acts_on_account(url: str) -> bool:
    return _URL.search(unquote("/" + url.split("/", 3)[-1])) is not None


@dataclass(frozen=True)
class SpareAccount:
    """Objects to sign-out links and the like, by their words or their URL, for the sources named."""

    sources: frozenset[str]

    def __call__(self, page: Fetched, tree: LexborHTMLParser, found: Found, intake: Intake) -> None:
        if page.source not in self.sources:
            return
        spared = {url for node, url, _ in found if _TEXT.fullmatch(anchor_text(node)) or acts_on_account(url)}
        if spared:
            found[:] = [(node, url, ACTS_ON_ACCOUNT if url in spared else why) for node, url, why in found]
            intake.links = [url for url in intake.links if url not in spared]
            intake.passed[ACTS_ON_ACCOUNT] = len(spared), min(spared)
