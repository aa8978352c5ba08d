"""How a table grew: its tuples and patterns by round, and by pages fetched."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from dipre_spider.operations.column_index import Array

_MOST_POINTS = 120


class Point(NamedTuple):
    step: int  # a round, or a number of pages
    tuples: int
    patterns: int


class Growth(NamedTuple):
    by_round: list[Point]
    by_pages: list[Point]


def growth(rows: Array, patterns: Array, versions: Array, rounds: Mapping[int, int], fetched: Array) -> Growth:
    """The first three list the evidence of the accepted rows. `fetched` lists the page versions, earliest first."""
    if not len(rows):
        return Growth([], [])
    names = np.unique(patterns)
    patterns = np.searchsorted(names, patterns).astype(np.int32)  # in far less memory than `return_inverse`
    in_round = np.array([rounds.get(name, 1) for name in names.tolist()], np.int32)[patterns]
    by_id = np.argsort(fetched).astype(np.int32)
    on_page = by_id[np.searchsorted(fetched[by_id], versions).clip(max=len(fetched) - 1)] + 1

    def curve(steps: Array, last: int) -> list[Point]:
        shown = np.unique(np.linspace(0, last, _MOST_POINTS).round().astype(int))
        counts = (_reached(things, steps, last)[shown].tolist() for things in (rows, patterns))
        return list(map(Point, shown.tolist(), *counts))

    return Growth(curve(in_round, int(in_round.max())), curve(on_page, len(fetched)))


def _reached(things: Array, steps: Array, last: int) -> Array:
    """For each step, how many different things had turned up by then."""
    first = np.full(things.max() + 1, last + 1, steps.dtype)
    np.minimum.at(first, things, steps)
    return np.cumsum(np.bincount(first, minlength=last + 1))
