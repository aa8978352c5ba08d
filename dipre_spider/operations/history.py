"""A relation's runs, and what a span of them changed, a page at a time."""

from collections.abc import Mapping, Sequence
from typing import Any

from dipre_spider.store import browsing
from dipre_spider.store.database import AnyRow, Connection

KINDS = ("added", "changed", "gone")


def in_words(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{counts[kind]:,} {kind}" for kind in KINDS if counts.get(kind)) or "no change"


def count_changes(runs: Sequence[dict[str, Any]]) -> dict[str, int]:
    return {kind: sum(run["stats"].get(f"rows_{kind}", 0) for run in runs) for kind in KINDS}


def changes_page(
    connection: Connection, runs: Sequence[dict[str, Any]], kind: str, after: tuple[int, int], limit: int
) -> list[AnyRow]:
    """The runs' changes in order, from behind `after`: a run's number, and a change's."""
    found: list[AnyRow] = []
    for run in sorted(runs, key=lambda run: run["id"]):
        # To find that a large run has none of a kind would mean reading all of it.
        lacks_kind = kind and run["stats"].get(f"rows_{kind}") == 0
        if run["id"] >= after[0] and len(found) < limit and not lacks_kind:
            start = after[1] if run["id"] == after[0] else 0
            found += browsing.changes_after(connection, run["id"], kind, start, limit - len(found))
    return found
