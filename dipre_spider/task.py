"""What a user asks for: a relation's fields and seeds, and the sources to crawl. Stored with the relation."""

from dataclasses import asdict, dataclass
from typing import Any

from dipre_spider.extraction.frozen import frozen
from dipre_spider.extraction.patterns import Values
from dipre_spider.extraction.schema import Schema

DAY = 86_400.0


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
