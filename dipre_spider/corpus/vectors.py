"""TF-IDF. A token weighs (1 + ln count) × (1 + ln((1 + pages) / (1 + pages with it))); vectors have length 1."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from dipre_spider.corpus.counts import Counts

Vector = dict[str, float]


def page_frequencies(matrix: Any) -> Any:
    """How many pages use each column."""
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def row_of_each_value(matrix: Any) -> Any:
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), np.diff(matrix.indptr))


def _weight(count: Any, frequency: Any, pages: int) -> Any:
    return (1 + np.log(count)) * (1 + np.log((1 + pages) / (1 + frequency)))


def page_vectors(counts: Counts) -> Any:
    """A row for each page. That of a page without tokens is zero."""
    matrix, rows = counts.matrix, row_of_each_value(counts.matrix)
    weights = _weight(matrix.data, page_frequencies(matrix).astype(np.float32)[matrix.indices], matrix.shape[0])
    weights /= np.sqrt(np.bincount(rows, weights**2)).astype(np.float32)[rows]
    return csr_array((weights, matrix.indices, matrix.indptr), shape=matrix.shape)


def text_vector(counts: Counts, tokens: Iterable[str]) -> Vector:
    """Any text's vector. A token that no page uses still counts, as the rarest kind there is."""
    frequencies = dict(zip(counts.tokens, page_frequencies(counts.matrix).tolist(), strict=True))
    weights = {t: float(_weight(n, frequencies.get(t, 0), len(counts.urls))) for t, n in Counter(tokens).items()}
    length = math.hypot(*weights.values())
    return {token: weight / length for token, weight in weights.items()}
