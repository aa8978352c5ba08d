"""The rows that written selectors find on saved pages, which `benchmarks.quality` takes for the truth.

A file of selectors is TOML, with one table a case:

    [abebooks]
    pages = "shops/books2_abebooks_java.html"  # a glob
    record = "//tr[td/b/a]"                    # left out where a page is one record
    fields.title = "td/b/a"                    # an XPath from the record; each match is a right value
    fields.price = ["td[3]", 'US\\$ ([\\d.]+)']  # and a regex, where a value is part of a text
"""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from parsel import Selector

from dipre_spider.extraction.documents import encoding_of, in_utf8

Record = tuple[tuple[str, ...], ...]  # each field's right values
_BREAK = re.compile(r"(?=</?(?:br|p|div|li|td|dd|tr)\b)", re.IGNORECASE)


def _values(record: Selector, rule: str | list[str]) -> tuple[str, ...]:
    path, regex = (rule, ".+") if isinstance(rule, str) else rule
    nodes = record.xpath(path)
    texts = (node.get() if isinstance(node.root, str) else node.xpath("string()").get("") for node in nodes)
    values = (value.strip() for text in texts for value in re.findall(regex, " ".join(text.split())))
    return tuple(dict.fromkeys(filter(None, values)))


@dataclass(frozen=True)
class Case:
    name: str
    folder: Path
    pages: str
    fields: dict[str, Any]
    record: str = "/html"

    def read(self) -> dict[str, bytes]:
        """The pages in UTF-8, by URL."""
        files = sorted(self.folder.glob(self.pages))
        saved = {f"http://site.test/{file.relative_to(self.folder).as_posix()}": file.read_bytes() for file in files}
        return {url: in_utf8(body, encoding_of(url, body, "")) for url, body in saved.items()}

    def records(self, pages: dict[str, bytes]) -> list[Record]:
        trees = (Selector(_BREAK.sub(" ", html.decode(errors="replace")), type="html") for html in pages.values())
        nodes = (node for tree in trees for node in tree.xpath(self.record))
        found = (tuple(_values(node, rule) for rule in self.fields.values()) for node in nodes)
        return list(dict.fromkeys(filter(any, found)))


def load(selectors: Path, folder: Path) -> list[Case]:
    return [Case(name, folder, **case) for name, case in tomllib.loads(selectors.read_text("utf-8")).items()]
