"""A page's title and main text."""

import re
from typing import Any, NamedTuple

from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree

_MAX_TITLE = 300
_PLAIN = {"list_bullets": False, "alt_texts": False}
_NEVER_TEXT = ["rt", "rp", "template"]
_LANDMARKS = ["nav", "[role=navigation]", "[role=search]", "[role=contentinfo]", "body > footer"]
_MAYBE_NAVIGATION = "[class*=nav i], [class*=breadcrumb i], [class*=pagination i], [class*=pager i]"
_NAVIGATION = re.compile(r"(?<![a-z])nav(?!al|y|e)|nav(?:bar|igation)?(?![a-z])|breadcrumb|pagination|\bpager\b", re.I)
_CONTENT = "h1, h2, p, pre, main, article"
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u2060\ufeff\u202a-\u202e\u2066-\u2069]")
_BLANK_LINES = re.compile(r"\n\s*\n")


class Text(NamedTuple):
    title: str
    body: str

    @property
    def whole(self) -> str:
        return f"{self.title}\n{self.body}"


def main_text(html: str) -> Text:
    tree = HTMLTree.parse(html)
    if tree.body is None:  # a frameset
        return Text(_title(tree), "")
    title = _title(tree)
    _drop_navigation(tree)
    body = extract_plain_text(tree, main_content=True, skip_elements=_NEVER_TEXT, **_PLAIN)
    if not body.strip():  # such as a list of links, which is all that this page has to say
        body = extract_plain_text(tree, skip_elements=_NEVER_TEXT + _LANDMARKS, **_PLAIN)
    return Text(title, clean(body))


def clean(text: str) -> str:
    return _BLANK_LINES.sub("\n\n", _UNSEEN.sub("", text).replace("\xa0", " ")).strip()


def _title(tree: Any) -> str:
    title = (tree.title or "").strip()
    if not title and (heading := tree.document.query_selector("h1")) is not None:
        title = heading.text
    return clean(" ".join(title.split()))[:_MAX_TITLE]


def _drop_navigation(tree: Any) -> None:
    """Resiliparse keeps bars such as `navheader`. Themes name the content's wrapper alike, so prose is spared."""
    for node in reversed(list(tree.body.query_selector_all(_MAYBE_NAVIGATION))):
        if _NAVIGATION.search(node.class_name) and node.query_selector("a") is not None:
            if node.query_selector(_CONTENT) is None:
                node.decompose()
