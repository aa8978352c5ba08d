"""The user's verdicts on rows and patterns. They are a log, so each can be undone."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, insert, select

from dipre_spider.extraction.folding import row_key
from dipre_spider.extraction.patterns import Pattern, Values
from dipre_spider.store.tables import corrections


class Verdicts(NamedTuple):
    accepted: tuple[tuple[Values, str], ...]  # each row with its site, if it is a per-site one
    rejected: tuple[Values, ...]
    patterns: tuple[tuple[Pattern, bool], ...]  # each with whether it is accepted; the latest first


def record(
    connection: Connection,
    relation_id: int,
    action: str,
    *,
    accepted: Sequence[tuple[Values, str]] = (),
    rejected: Sequence[Values] = (),
    pattern: dict[str, Any] | None = None,
) -> int:
    row = {"action": action, "accepted": accepted, "rejected": rejected, "pattern": pattern}
    added = insert(corrections).values(relation_id=relation_id, made_at=time.time(), **row)
    return int(connection.execute(added.returning(corrections.c.id)).scalar_one())


def history(connection: Connection, relation_id: int) -> list[dict[str, Any]]:
    query = select(corrections).where(corrections.c.relation_id == relation_id).order_by(corrections.c.id)
    return [row._asdict() for row in connection.execute(query)]


def undo(connection: Connection, relation_id: int, number: int) -> bool:
    which = (corrections.c.relation_id == relation_id) & (corrections.c.id == number)
    return bool(connection.execute(delete(corrections).where(which)).rowcount)


def in_force(connection: Connection, relation_id: int) -> Verdicts:
    """Where two corrections speak of the same thing, the later one holds."""
    accepted: dict[tuple[str, str], tuple[Values, str]] = {}
    rejected: dict[str, Values] = {}
    patterns = []
    for correction in history(connection, relation_id):
        if correction["pattern"]:
            patterns.append((Pattern.from_dict(correction["pattern"]), correction["action"] == "accept"))
        for values in correction["rejected"]:
            rejected[row_key(values)] = tuple(values)
            accepted = {which: row for which, row in accepted.items() if which[0] != row_key(values)}
        for values, site in correction["accepted"]:
            rejected.pop(row_key(values), None)
            accepted.pop((row_key(values), site), None)
            accepted[row_key(values), site] = tuple(values), site
    return Verdicts(tuple(accepted.values()), tuple(rejected.values()), tuple(reversed(patterns)))
