"""The review queue: the candidates whose answer would settle the most rows come first."""

from typing import NamedTuple

import numpy as np

from dipre_spider.operations.column_index import Array


class Queue(NamedTuple):
    """In the order to ask: each candidate's id, its pattern, and how many candidates share its doubt."""

    ids: Array
    patterns: Array
    alike: Array


def review_queue(ids: Array, patterns: Array, confidences: Array, whole: Array) -> Queue:
    """Candidates that one pattern read with one confidence are doubted for one reason, so one speaks for them all.

    One of each such group is asked before a second of any. A row that is not `whole` cannot teach, and stands alone.
    """
    alone = np.where(whole, 0, np.arange(1, len(ids) + 1))
    doubts = np.column_stack([patterns, (confidences * 10_000).round().astype(np.int64), alone])
    _, firsts, group, sizes = np.unique(doubts, axis=0, return_index=True, return_inverse=True, return_counts=True)
    alike = sizes[group.ravel()]
    repeats = np.ones(len(ids), bool)
    repeats[firsts] = False
    order = np.lexsort((-alike, repeats))
    return Queue(ids[order], patterns[order], alike[order])
