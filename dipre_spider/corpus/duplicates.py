"""Near-duplicates: pages whose TF-IDF cosine is above a threshold, found exactly but without comparing all pairs.

This is prefix filtering. Put the tokens in one order, rarest first, and cut each vector into a head and a tail that
is no longer than `_TAIL`. Past the earlier of two pages' cuts, one of them has only its tail left, which can add at
most `_TAIL` to their cosine. So the heads of near-duplicates must give the rest, and heads hold only rare tokens,
which few pages share.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from dipre_spider.corpus.vectors import page_frequencies
from dipre_spider.store.bulk import batched

THRESHOLD = 0.9
_TAIL = 0.8
_ROUNDING = 1e-4
_BLOCK = 64


def find_duplicates(vectors: Any) -> dict[int, int]:
    """For each row that is a near-duplicate of an earlier row that is kept, that row."""
    originals: dict[int, int] = {}
    dense = np.zeros(vectors.shape[1], vectors.dtype)
    for row, others in candidates(vectors, originals):
        own = slice(*vectors.indptr[row : row + 2])
        dense[vectors.indices[own]] = vectors.data[own]
        originals.update(dict.fromkeys(others[vectors[others] @ dense > THRESHOLD].tolist(), row))
        dense[vectors.indices[own]] = 0
    return originals


def candidates(vectors: Any, dropped: dict[int, int]) -> Iterator[tuple[int, Any]]:
    """Rows, each with the later rows that may be its near-duplicates.

    Rows that the caller adds to `dropped` meanwhile are passed over, so a thousand copies cost a thousand comparisons.
    """
    heads = _heads(vectors)
    by_token = heads.T.tocsr()
    for block in batched((row for row in range(heads.shape[0]) if row not in dropped), _BLOCK):
        overlaps = heads[block] @ by_token
        for row, (start, end) in zip(block, pairwise(overlaps.indptr), strict=True):
            if row not in dropped:
                near = overlaps.indices[start:end][overlaps.data[start:end] > THRESHOLD - _TAIL - _ROUNDING]
                if others := [other for other in near[near > row].tolist() if other not in dropped]:
                    yield row, np.array(others)


def _heads(vectors: Any) -> Any:
    ranks = np.argsort(np.argsort(page_frequencies(vectors), kind="stable")).astype(np.int32)
    heads = csr_array((vectors.data.copy(), ranks[vectors.indices], vectors.indptr.copy()), shape=vectors.shape)
    heads.sort_indices()
    for start, end in pairwise(heads.indptr):
        backwards = heads.data[start:end][::-1]
        backwards[np.cumsum(backwards**2, dtype=np.float64) <= _TAIL**2] = 0
    heads.eliminate_zeros()
    return heads
