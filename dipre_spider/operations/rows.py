"""A relation's rows as flat records, and the filters that choose them."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from dipre_spider.errors import DipreError
from dipre_spider.inputs.values import field_number
from dipre_spider.operations.times import iso, parse_moment
from dipre_spider.store import rows
from dipre_spider.store.database import Database
from dipre_spider.store.publishing import ACCEPTED, CANDIDATE
from dipre_spider.store.relations import Relation
from dipre_spider.store.rows import Condition, Selection, Stored

_OUR_COLUMNS = ("_site", "_confidence", "_url", "_checked_at")


def columns(relation: Relation) -> list[str]:
    return [*relation.fields, *_OUR_COLUMNS[not relation.task.schema.per_site :]]


def flat(relation: Relation, row: Stored) -> dict[str, Any]:
    record: dict[str, Any] = dict(zip(relation.fields, row.values, strict=True))
    if relation.task.schema.per_site:
        record["_site"] = row.site
    record.update(_confidence=row.confidence, _url=row.url, _checked_at=iso(row.checked_at))
    return record


def stream(database: Database, relation: Relation) -> Iterator[dict[str, Any]]:
    """The accepted table."""
    with database.snapshot() as connection:
        for row in rows.stream(connection, relation, Selection()):
            yield flat(relation, row)


def field_of(relation: Relation, name: str) -> int:
    try:
        return field_number(name.strip(), relation.fields)
    except ValueError as error:
        raise DipreError(f"That {error}") from None


def parse_condition(relation: Relation, text: str) -> Condition:
    found = re.fullmatch(r"(.+?)(!=|<=|>=|[=~<>])(.*)", text, re.S)
    if not found:
        raise DipreError(f"{text!r} is no condition. Write FIELD=VALUE, FIELD~TEXT, or compare with !=, <, <=, >, >=.")
    field, test, value = field_of(relation, found[1]), found[2], found[3].strip()
    kind = relation.task.schema.type_of(field)
    by_number = test[0] in "<>" or (test != "~" and field in relation.task.schema.typed)
    number = kind.magnitude(value) if by_number else None
    if number is None and test[0] in "<>" and field in relation.task.schema.typed:
        raise DipreError(f"{value!r} is no {kind.kind} that {relation.fields[field]} can be compared with.")
    return Condition(field, test, value, number)


def select(
    relation: Relation,
    *,
    where: Iterable[str] = (),
    site: str = "",
    min_confidence: float | None = None,
    since: str = "",
    sort: str = "",
    candidates: bool = False,
    limit: int | None = None,
) -> Selection:
    """A selection from what a user types. A `sort` that starts with - is descending."""
    if min_confidence is not None and not 0 <= min_confidence <= 1:
        raise DipreError("A confidence lies between 0 and 1.")
    if limit is not None and not 0 <= limit < 2**63:
        raise DipreError("A limit is a number of rows, 0 or more.")
    if sort == "-":
        raise DipreError("Say which field to sort by.")
    key = sort.removeprefix("-")
    return Selection(
        statuses=(ACCEPTED, CANDIDATE) if candidates or min_confidence is not None else (ACCEPTED,),
        conditions=tuple(parse_condition(relation, text) for text in where),
        site=re.sub(r"^\w+://|/.*", "", site.lower()),
        min_confidence=min_confidence or 0.0,
        since=parse_moment(since) if since else None,
        sort=key if key in _OUR_COLUMNS else field_of(relation, key) if key else None,
        descending=sort.startswith("-"),
        limit=limit,
    )
