"""A page's title and main text."""

import re
from typing import NamedTuple

from resiliparse.extract.html2text import extract_plain_text
from selectolax.lexbor import LexborHTMLParser

from dipre_spider.corpus.boilerplate import main_part
from dipre_spider.extraction.markup import parse, tidy

_MAX_TITLE = 300
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u2060\ufeff\u202a-\u202e\u2066-\u2069]")
_BLANK_LINES = re.compile(r"\n\s*\n")


class Text(NamedTuple):
    title: str
    body: str

    @property
    def whole(self) -> str:
        return f"{self.title}\n{self.body}"


def main_text(html: str) -> Text:
    tree = parse(html.encode(errors="replace"))
    tidy(tree, with_json=False)
    title = _title(tree)
    if tree.body is None:  # a frameset
        return Text(title, "")
    body = extract_plain_text(main_part(tree.body).html or "", list_bullets=False, alt_texts=False)
    return Text(title, _BLANK_LINES.sub("\n\n", _clean(body)))


def _title(tree: LexborHTMLParser) -> str:
    for selector in ("title:not(svg title)", "h1"):
        if (node := tree.css_first(selector)) is not None and (title := _clean(" ".join(node.text().split()))):
            return title[:_MAX_TITLE]
    return ""


def _clean(text: str) -> str:
    return _UNSEEN.sub("", text).replace("\xa0", " ").strip()
