"""Record a correction without learning from it, so that one round of learning can serve many."""

from collections.abc import Mapping

from dipre_spider.errors import DipreError
from dipre_spider.operations.corrections import _changed, _site, _spellings
from dipre_spider.operations.patterns import find_pattern
from dipre_spider.store import corrections
from dipre_spider.store.database import Database
from dipre_spider.store.relations import Relation
from dipre_spider.store.rows import Stored


def judge_row(database: Database, relation: Relation, row: Stored, *, accepted: bool) -> int:
    if accepted:
        return database.write(
            corrections.record, relation.id, "accept", accepted=[(row.values, _site(relation, row.site))]
        )
    return database.write(corrections.record, relation.id, "reject", rejected=_spellings(database, row))


def judge_pattern(database: Database, relation: Relation, short: str, *, accepted: bool) -> int:
    fingerprint = database.read(find_pattern, relation, short)
    return database.write(corrections.record, relation.id, "accept" if accepted else "reject", fingerprint=fingerprint)


def add_row(database: Database, relation: Relation, values: Mapping[str, str], site: str) -> int:
    new = _changed(relation, [""] * len(relation.fields), values)
    return database.write(corrections.record, relation.id, "add", accepted=[(new, _site(relation, site))])


def edit_row(database: Database, relation: Relation, row: Stored, changes: Mapping[str, str]) -> int:
    new, schema = _changed(relation, row.values, changes), relation.task.schema
    identifying = schema.key or (schema.stable if schema.per_site else ())
    same_row = new == row.values or (identifying and all(new[f] == row.values[f] for f in identifying))
    accepted, rejected = [(new, _site(relation, row.site))], [] if same_row else _spellings(database, row)
    return database.write(corrections.record, relation.id, "edit", accepted=accepted, rejected=rejected)


def undo(database: Database, relation: Relation, number: int) -> None:
    if not database.write(corrections.undo, relation.id, number):
        raise DipreError("That correction is undone already.")
