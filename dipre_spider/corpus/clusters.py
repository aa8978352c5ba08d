"""Groups of pages on one subject: k-means on TF-IDF vectors."""

import warnings
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped, unused-ignore]

from dipre_spider.corpus.counts import load_counts
from dipre_spider.corpus.index import Index
from dipre_spider.corpus.vectors import page_frequencies, page_vectors
from dipre_spider.corpus.words import is_chinese, stop_tokens, token, words

_TERMS = 10
_PAGES = 5
_MOST_TOKENS = 30_000
_DIMENSIONS = 100
_STARTS = 5


def clusters(index: Index, k: int, top: int, stop_words: Iterable[str]) -> list[dict[str, Any]]:
    counts = load_counts(index).without(stop_tokens(stop_words))
    vectors = page_vectors(counts)
    telling = np.array([is_chinese(one) or (len(one) > 1 and not one.isdigit()) for one in counts.tokens])
    described = []
    for rows in group_pages(vectors, k)[:top]:
        members = vectors[rows]
        centre = members.mean(axis=0)
        nearest = [counts.page(row) for row in rows[np.argsort(-(members @ centre), kind="stable")[:_PAGES]]]
        columns = [column for column in np.argsort(-centre * telling, kind="stable")[:_TERMS] if centre[column]]
        # The pages that weigh a token most are sure to show how it is spelled.
        showing = {counts.urls[row] for row in rows[members[:, columns].argmax(axis=0)]}
        spellings = _spellings(index, sorted(showing | {page["url"] for page in nearest}))
        terms = [spellings.get(counts.tokens[column], counts.tokens[column]) for column in columns]
        described.append({"size": len(rows), "terms": terms, "pages": nearest})
    return described


def group_pages(vectors: Any, k: int) -> list[Any]:
    """The rows of each of at most `k` clusters, largest first. A page without tokens is in none."""
    rows = np.flatnonzero(np.diff(vectors.indptr))
    if not len(rows):
        return []
    # Several threads would add numbers up in another order on each run.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        labels = KMeans(min(k, len(rows)), n_init=_STARTS, random_state=0).fit_predict(_condensed(vectors[rows]))
    return sorted((rows[labels == label] for label in np.unique(labels)), key=lambda group: (-len(group), group[0]))


def _condensed(vectors: Any) -> Any:
    """Latent semantic analysis. On the raw vectors, k-means is slower and leaves one huge cluster of odd pages."""
    common = vectors[:, np.sort(np.argsort(-page_frequencies(vectors), kind="stable")[:_MOST_TOKENS])]
    *_, axes = randomized_svd(common, min(_DIMENSIONS, *common.shape), n_iter=4, random_state=0)
    return normalize(common @ axes.T)


def _spellings(index: Index, urls: Iterable[str]) -> dict[str, str]:
    """Each token's commonest word on these pages: "database" reads better than "databas"."""
    used = Counter(word for entry in map(index.find, urls) for word in words(f"{entry.title}\n{entry.text}"))
    return {token(word): word for word, _ in reversed(used.most_common())}
