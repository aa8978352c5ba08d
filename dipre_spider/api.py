"""The Python API: learn and apply patterns with no crawl and no database, and read stored tables."""

import json
import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dipre_spider.bootstrap.teaching import Teaching
from dipre_spider.bootstrap.unstored import LearnFrom
from dipre_spider.errors import DipreError
from dipre_spider.extraction.confidence import THRESHOLD, row_confidences
from dipre_spider.extraction.documents import Document, encoding_of, in_utf8, pack
from dipre_spider.extraction.folding import row_key
from dipre_spider.extraction.markup import UnreadablePageError, parse
from dipre_spider.extraction.meanings import infer_type
from dipre_spider.extraction.patterns import Pattern, Values
from dipre_spider.extraction.reading import page_for, read_page
from dipre_spider.extraction.schema import MAX_FIELDS, Schema
from dipre_spider.inputs.settings import worker_count
from dipre_spider.urls import canonical, site_of

__all__ = ["DipreError", "Patterns", "learn", "rows"]

FORMAT = 1
_WORTH_WORKERS = 500_000  # bytes of packed pages; fewer are read before a worker has started
_NO_URL = "http://unnamed.invalid/"


def _checked(url: str, source: str | bytes) -> tuple[str, bytes, Any]:
    address = canonical(url)
    if address is None:
        raise DipreError(f"{url!r} is no http or https URL.")
    if not isinstance(source, str | bytes):
        raise DipreError(f"A page must be HTML, as str or bytes, not {type(source).__name__}.")
    html = (
        source.encode(errors="replace")
        if isinstance(source, str)
        else in_utf8(source, encoding_of(address, source, ""))
    )
    try:
        return address, html, parse(html)
    except UnreadablePageError as error:
        raise DipreError(f"{url}: {error}.") from None


@dataclass(frozen=True)
class Patterns:
    """What `learn` found. It is false if that is nothing."""

    patterns: tuple[Pattern, ...]

    def __len__(self) -> int:
        return len(self.patterns)

    def apply(self, html: str | bytes, url: str | None = None) -> list[dict[str, Any]]:
        """The accepted rows of one page. A `url` picks its site's patterns, and resolves links."""
        address, _, tree = _checked(url or _NO_URL, html)
        own = [pattern for pattern in self.patterns if pattern.site == site_of(address)] or self.patterns
        page, found = page_for(address, tree, own), dict[str, dict[str, Any]]()
        for pattern in own:
            # With no URL, nothing says that the page lies outside the pattern's folder.
            told = ~sum(1 << n for n, clue in enumerate(pattern.scope) if clue.kind.startswith("url") and not url)
            read = [row._replace(lacks=row.lacks & told) for row in read_page(page, pattern)]
            for row, confidence in zip(read, row_confidences(pattern, read), strict=True):
                if confidence >= THRESHOLD:
                    values = dict(zip(pattern.fields, row.values, strict=True))
                    found.setdefault(row.key, {**values, "_confidence": confidence})
        page.close()
        return list(found.values())

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, "patterns": [p.to_dict() for p in self.patterns]}, ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str | bytes) -> "Patterns":
        try:
            data = json.loads(text)
            if data["format"] > FORMAT:
                raise DipreError("These patterns are from a later release. Upgrade dipre-spider to load them.")
            return cls(tuple(map(Pattern.from_dict, data["patterns"])))
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise DipreError(f"This is not what Patterns.to_json writes ({error!r}).") from None

    def save(self, path: str | Path) -> None:
        Path(path).write_text(self.to_json(), encoding="utf-8")

    @classmethod
    def load(cls, path: str | Path) -> "Patterns":
        return cls.from_json(Path(path).read_bytes())


def _cell(value: object) -> str:
    """None and NaN, which pandas gives for an empty cell, are no values."""
    return "" if value is None or (isinstance(value, float) and math.isnan(value)) else " ".join(str(value).split())


def _table(seeds: Sequence[Mapping[str, object]]) -> tuple[tuple[str, ...], tuple[Values, ...]]:
    if not all(isinstance(seed, Mapping) and all(isinstance(name, str) for name in seed) for seed in seeds):
        raise DipreError('Give the seeds as a list of dicts, such as [{"author": "Jane Austen", "title": "Emma"}, …].')
    fields = tuple(dict.fromkeys(name for seed in seeds for name in seed))
    found = {row_key(row): row for seed in seeds if any(row := tuple(_cell(seed.get(name)) for name in fields))}
    if len(found) < 2 or len(fields) > MAX_FIELDS:
        raise DipreError(f"Give two different seeds or more, each a dict of 1 to {MAX_FIELDS} fields.")
    for name, column in zip(fields, zip(*found.values(), strict=True), strict=True):
        if not any(column):
            raise DipreError(f"No seed has a value for {name!r}. Fill some in, or leave the field out.")
    return fields, tuple(found.values())


def learn(pages: Mapping[str, str | bytes] | Iterable[str | bytes], seeds: Iterable[Mapping[str, object]]) -> Patterns:
    """Run DIPRE's rounds over `pages`: HTML by URL, or just the HTML of one site's pages."""
    fields, values = _table(list(seeds))
    if not isinstance(pages, Mapping):
        pages = {
            f"{_NO_URL}{n}.html": html for n, html in enumerate([pages] if isinstance(pages, str | bytes) else pages)
        }
    checked = (_checked(url, source) for url, source in pages.items())
    documents = [Document(url, pack(html), "utf-8") for url, html, _ in checked]
    schema = Schema(fields, types=tuple(map(infer_type, zip(*values, strict=True))))
    workers = worker_count() if sum(len(page.packed) for page in documents) > _WORTH_WORKERS else 0
    return Patterns(LearnFrom(Teaching(schema, values), workers)(documents).patterns)


def rows(
    relation: str | None = None,
    *,
    where: Iterable[str] = (),
    sort: str = "",
    typed: bool = False,
    evidence: bool = False,
    database_url: str | None = None,
    data_dir: str | Path | None = None,
    **filters: Any,
) -> Iterator[dict[str, Any]]:
    """A stored relation's rows, streamed. `filters` are site, min_confidence, since, candidates and limit."""
    from dipre_spider.operations.export import Export
    from dipre_spider.operations.rows import select
    from dipre_spider.store import relations
    from dipre_spider.store.database import Database

    if database_url is None and data_dir is None:
        database_url, data_dir = os.environ.get("DIPRE_DATABASE_URL"), os.environ.get("DIPRE_DATA_DIR")
    with Database(database_url, data_dir) as database:
        found = database.read(relations.get, relation)
        selection = select(found, where=[where] if isinstance(where, str) else where, sort=sort, **filters)
        yield from Export(database, found, selection, typed, evidence).records()
