"""Accept, reject, add, edit and undo. Each gives the correction's number; the next learning takes it in."""

from collections.abc import Mapping, Sequence
from typing import Any

from dipre_spider.errors import DipreError
from dipre_spider.extraction.hits import MAX_VALUE_LENGTH
from dipre_spider.extraction.patterns import Pattern, Values
from dipre_spider.inputs.seeds import clean_value
from dipre_spider.operations.advice import show_row
from dipre_spider.operations.patterns import find_pattern
from dipre_spider.operations.rows import field_of
from dipre_spider.operations.times import iso
from dipre_spider.store import corrections, rows
from dipre_spider.store.database import Database
from dipre_spider.store.relations import Relation
from dipre_spider.store.rows import Stored


def _site(relation: Relation, site: str | None) -> str:
    return (site or "") if relation.task.schema.per_site else ""


def _spellings(database: Database, row: Stored) -> list[Values]:
    """The row as the table has it, and as each page does."""
    proofs = database.read(rows.evidence_of, [row.id])
    return list(dict.fromkeys([row.values, *(tuple(proof.spelling) for proof in proofs if proof.spelling)]))


def _changed(relation: Relation, values: Sequence[str], changes: Mapping[str, str]) -> Values:
    new = list(values)
    for name, value in changes.items():
        new[f := field_of(relation, name)] = clean_value(value)
        if len(new[f]) > MAX_VALUE_LENGTH or not relation.task.schema.type_of(f).admits(new[f]):
            raise DipreError(f"{new[f][:50]!r} is too long for {name}, or does not match its regex.")
    if not any(new) or not all(new[f] for f in relation.task.schema.key):
        raise DipreError("A row needs a value, and one for each field of its key.")
    return tuple(new)


def judge_row(database: Database, relation: Relation, row: Stored, *, accepted: bool) -> int:
    if accepted:
        return database.write(
            corrections.record, relation.id, "accept", accepted=[(row.values, _site(relation, row.site))]
        )
    return database.write(corrections.record, relation.id, "reject", rejected=_spellings(database, row))


def judge_pattern(database: Database, relation: Relation, short: str, *, accepted: bool) -> int:
    pattern = database.read(find_pattern, relation, short).definition
    return database.write(corrections.record, relation.id, "accept" if accepted else "reject", pattern=pattern)


def add_row(database: Database, relation: Relation, values: Mapping[str, str], site: str) -> int:
    new = _changed(relation, [""] * len(relation.fields), values)
    return database.write(corrections.record, relation.id, "add", accepted=[(new, _site(relation, site))])


def edit_row(database: Database, relation: Relation, row: Stored, changes: Mapping[str, str]) -> int:
    """Under a key that stays, the pages' values become conflicts. Otherwise the old row is rejected."""
    new, schema = _changed(relation, row.values, changes), relation.task.schema
    identifying = schema.key or (schema.stable if schema.per_site else ())
    same_row = new == row.values or (identifying and all(new[f] == row.values[f] for f in identifying))
    accepted, rejected = [(new, _site(relation, row.site))], [] if same_row else _spellings(database, row)
    return database.write(corrections.record, relation.id, "edit", accepted=accepted, rejected=rejected)


def undo(database: Database, relation: Relation, number: int | None) -> int:
    """Take back a correction; with no number, the latest."""
    made = database.read(corrections.history, relation.id)
    number = made[-1]["id"] if number is None and made else number
    if number is None or not database.write(corrections.undo, relation.id, number):
        raise DipreError("There is no such correction, or it is undone already.")
    return number


def history(database: Database, relation: Relation) -> list[dict[str, Any]]:
    listed = []
    for made in database.read(corrections.history, relation.id):
        shown = [show_row(values) for values in [*made["rejected"][:1], *(values for values, _ in made["accepted"])]]
        what = f"pattern {Pattern.from_dict(made['pattern']).fingerprint[:8]}" if made["pattern"] else " → ".join(shown)
        listed.append({"number": made["id"], "made_at": iso(made["made_at"]), "action": made["action"], "what": what})
    return listed
