"""Geometry for the growth charts, which the templates draw as SVG."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from dipre_spider.operations.growth import Point

LEFT, RIGHT, TOP, BOTTOM = 48, 452, 12, 162
_GRID_LINES = 4


class Chart(NamedTuple):
    """Tuples are measured on the left, patterns on the right."""

    tuples: str  # SVG points
    patterns: str
    grid: list[tuple[float, str, str]]  # a height and its two labels
    steps: list[tuple[float, str]]
    last: Point


def _interval(highest: int, parts: int) -> int:
    """The smallest round number of which `parts` reach `highest`."""
    least = max(highest / parts, 1)
    power: int = 10 ** math.floor(math.log10(least))
    return next(int(factor * power) for factor in (1, 2, 2.5 if power > 1 else 3, 5, 10) if factor * power >= least)


def _short(number: int) -> str:
    return next(
        (f"{number / size:g}{unit}" for size, unit in ((10**6, "M"), (10**3, "k")) if number >= size), str(number)
    )


def chart(points: Sequence[Point]) -> Chart | None:
    if not points or not points[-1].step:
        return None
    width = points[-1].step
    by_tuples = _interval(max(point.tuples for point in points), _GRID_LINES)
    by_patterns = _interval(max(point.patterns for point in points), _GRID_LINES)

    def x(step: int) -> float:
        return round(LEFT + (RIGHT - LEFT) * step / width, 1)

    def y(lines: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * lines / _GRID_LINES, 1)

    return Chart(
        " ".join(f"{x(point.step)},{y(point.tuples / by_tuples)}" for point in points),
        " ".join(f"{x(point.step)},{y(point.patterns / by_patterns)}" for point in points),
        [(y(n), _short(n * by_tuples), _short(n * by_patterns)) for n in range(_GRID_LINES + 1)],
        [(x(step), _short(step)) for step in range(0, width + 1, _interval(width, 6))],
        points[-1],
    )
