"""Crawl orders. Each gives links a priority, and the frontier fetches the lowest first."""

from importlib import import_module

from dipre_spider.crawl.strategies.base import DepthFirst, Strategy
from dipre_spider.task import Task

__all__ = ["Strategy", "strategy_for"]

_FOCUSED = {"shark": ("shark", "Shark"), "hits": ("hits", "Hits"), "yield": ("yielding", "Yield")}


def strategy_for(task: Task) -> Strategy:
    if task.strategy not in _FOCUSED:
        return DepthFirst() if task.strategy == "dfs" else Strategy()
    module, name = _FOCUSED[task.strategy]  # loaded only when asked for
    strategy: Strategy = getattr(import_module(f"{__name__}.{module}"), name)(task)
    return strategy
