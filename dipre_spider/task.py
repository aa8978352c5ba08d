"""What a user asks for: a relation's fields and seeds, and the sources to crawl. Stored with the relation."""

import re
from dataclasses import asdict, dataclass
from typing import Any

from dipre_spider.extraction.frozen import frozen
from dipre_spider.extraction.patterns import Values
from dipre_spider.extraction.schema import Schema

DAY = 86_400.0
ANY = "*"  # among domains, forms or sitemaps: whichever there are
SLOT = re.compile(r"(?:\{|%7B)((?:\w|%[89A-F][0-9A-F])+)(?:\}|%7D)")  # {query} or {field}, as a canonical URL has it


@dataclass(frozen=True)
class Source:
    """Start URLs, and the rules for all that is reached from them. `None` leaves a limit to the settings."""

    name: str = "default"
    start_urls: tuple[str, ...] = ()
    follow: str = "html"
    allow: str = ""
    deny: str = ""
    allowed_domains: tuple[str, ...] = ()
    depth: int | None = None
    delay: float | None = None
    interval: float = DAY
    queries: tuple[str, ...] = ()
    query_results: int | None = None
    query_depth: int = 1
    query_offsite: bool = False
    query_encoding: str = "utf-8"
    max_queries: int = 1000
    forms: tuple[str, ...] = ()
    form_values: tuple[tuple[str, tuple[str, ...]], ...] = ()
    sign_in: str = ""
    account: str = "DIPRE"
    sitemap: tuple[str, ...] = ()
    js: bool = False

    @property
    def templates(self) -> list[str]:
        """The start URLs that have slots. They are filled in, and never fetched as they stand."""
        return list(filter(SLOT.search, self.start_urls))

    @property
    def queries_name(self) -> str:
        """The name under which its query pages are kept."""
        return f"{self.name} (queries)"

    @property
    def results_name(self) -> str:
        return f"{self.name} (results)"

    @property
    def asks(self) -> bool:
        return bool(self.forms or self.templates or self.queries)


@dataclass(frozen=True)
class Task:
    schema: Schema
    seeds: tuple[Values, ...]
    sources: tuple[Source, ...] = ()
    strategy: str = "bfs"
    topic: str = ""
    seeds_path: str = ""

    @property
    def start_urls(self) -> list[str]:
        return [url for source in self.sources for url in source.start_urls]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Task":
        sources = tuple(Source(**frozen(source)) for source in data["sources"])
        return cls(**{**frozen(data), "schema": Schema.from_dict(data["schema"]), "sources": sources})
