"""How often each page uses each token. The table is saved beside the index, until a page changes."""

import json
from array import array
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from zipfile import BadZipFile

import numpy as np
from scipy.sparse import csr_array

from dipre_spider.corpus.index import Entry, Index
from dipre_spider.extraction.documents import digest
from dipre_spider.outfiles import replacing


@dataclass(frozen=True)
class Counts:
    """A row for each page, shortest URL first, and a column for each token, in alphabetical order.

    So nothing that is computed from it depends on the order of the crawl.
    """

    urls: list[str]
    titles: list[str]
    tokens: list[str]
    matrix: Any

    def without(self, stopped: Collection[str]) -> "Counts":
        if not stopped:
            return self
        kept = [column for column, token in enumerate(self.tokens) if token not in stopped]
        return replace(self, tokens=[self.tokens[column] for column in kept], matrix=self.matrix[:, kept])

    def page(self, row: int) -> dict[str, Any]:
        return {"url": self.urls[row], "title": self.titles[row]}


def count_tokens(entries: Iterable[Entry]) -> Counts:
    urls, titles, numbers = [], [], dict[str, int]()
    counts, columns, ends = array("f"), array("i"), array("i", [0])
    for entry in entries:
        found = Counter(entry.tokens.split())
        urls.append(entry.url)
        titles.append(entry.title)
        counts.extend(found.values())
        columns.extend([numbers.setdefault(token, len(numbers)) for token in found])
        ends.append(len(columns))
    rows, tokens = sorted(range(len(urls)), key=lambda row: (len(urls[row]), urls[row])), sorted(numbers)
    places = np.argsort([numbers[token] for token in tokens]).astype(np.int32)
    matrix = csr_array((counts, places[np.asarray(columns)], ends), shape=(len(urls), len(tokens)))[rows]
    matrix.sort_indices()
    return Counts([urls[row] for row in rows], [titles[row] for row in rows], tokens, matrix)


def load_counts(index: Index) -> Counts:
    versions, path = index.versions(), index.folder / "counts.npz"
    key = digest(*sorted(versions))
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), path.open("rb") as file, np.load(file) as saved:
        if saved["key"] == key:
            urls, titles, tokens = json.loads(saved["names"].tobytes())
            parts = saved["counts"], saved["columns"], saved["ends"]
            return Counts(urls, titles, tokens, csr_array(parts, shape=(len(urls), len(tokens))))
    counts = count_tokens(map(index.entry, versions.values()))
    names, matrix = np.frombuffer(json.dumps([counts.urls, counts.titles, counts.tokens]).encode(), "B"), counts.matrix
    with suppress(OSError), replacing(path) as out:  # on a full disk, the next call counts again
        np.savez(out, key=key, names=names, counts=matrix.data, columns=matrix.indices, ends=matrix.indptr)
    return counts
