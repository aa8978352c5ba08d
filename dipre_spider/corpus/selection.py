"""Which pages an export holds."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dipre_spider.corpus.counts import load_counts
from dipre_spider.corpus.duplicates import find_duplicates
from dipre_spider.corpus.index import Index
from dipre_spider.corpus.topics import on_topic
from dipre_spider.corpus.vectors import page_vectors
from dipre_spider.corpus.words import stop_tokens
from dipre_spider.errors import DipreError


@dataclass(frozen=True)
class Selection:
    """`pages` maps each chosen URL to those of the near-duplicates that it stands for."""

    pages: dict[str, list[str]]
    stopped: frozenset[str]
    report: dict[str, Any]


def select_pages(
    index: Index, *, topic: str, only_on_topic: bool, keep_duplicates: bool, keep_empty: bool, stop_words: list[str]
) -> Selection:
    if only_on_topic and not topic:
        raise DipreError(f"{index.relation.name} has no topic. Give one with --topic.")
    counts, stopped = load_counts(index), stop_tokens(stop_words)
    relevant = on_topic(counts, topic) if topic else None
    vectors = page_vectors(counts.without(stopped))
    readable = (np.diff(vectors.indptr) > 0) | keep_empty
    # Before duplicates are sought, or a page might give way to one that is then left out itself.
    rows = np.flatnonzero(readable & relevant if only_on_topic else readable)
    urls = [counts.urls[row] for row in rows]
    originals = {} if keep_duplicates else find_duplicates(vectors[rows])
    pages: dict[str, list[str]] = {url: [] for number, url in enumerate(urls) if number not in originals}
    for copy, original in sorted(originals.items()):
        pages[urls[original]].append(urls[copy])
    stored, with_text = len(counts.urls), int(readable.sum())
    report: dict[str, Any] = {"stored": stored, "kept": len(pages), "empty": stored - with_text}
    report |= {"off_topic": with_text - len(rows), "duplicates": len(originals)}
    if relevant is not None:
        found = int(relevant.sum())
        report |= {"topic": topic, "on_topic": found, "on_topic_share": round(found / max(stored, 1), 4)}
    return Selection(dict(sorted(pages.items())), stopped, report)
