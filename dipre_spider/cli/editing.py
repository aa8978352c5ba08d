"""The commands that correct rows and patterns, and manage relations."""

import sys
from argparse import Namespace

from dipre_spider.cli.common import open_relation, open_store, pairs, say, say_json, setting
from dipre_spider.errors import DipreError
from dipre_spider.operations import corrections as correcting
from dipre_spider.operations import managing
from dipre_spider.operations.advice import show_row
from dipre_spider.operations.history import in_words
from dipre_spider.operations.learning import relearn
from dipre_spider.operations.why import MOST_FOUND, find_rows
from dipre_spider.store.database import Database
from dipre_spider.store.relations import Relation
from dipre_spider.store.rows import Stored
from dipre_spider.terminal import as_table, working


def _one_row(args: Namespace, database: Database, relation: Relation) -> Stored:
    anywhere = database.read(find_rows, relation, args.values)
    found = [row for row in anywhere if args.site in {"", row.site}]
    found = [row for row in found if row.status != "gone"] or found
    if len(found) == 1:
        return found[0]
    listed = (show_row(row.values) + (f" on {row.site}" if row.site else "") for row in (found or anywhere)[:10])
    shown = "".join(f"\n  {line}" for line in listed)
    if not found:
        raise DipreError(f"No such row is on {args.site}. These match elsewhere:{shown}")
    or_site = ", or its --site" * (len({row.site for row in found if row.site}) > 1)
    or_more = " or more" * (len(anywhere) == MOST_FOUND)
    raise DipreError(f"{len(found)}{or_more} rows match. Give more of the row's values{or_site}.{shown}")


def _learn_from(args: Namespace, database: Database, relation: Relation, number: int, done: str = "") -> None:
    with working("Learning"):
        result = {"number": number, **relearn(database, relation, "correction")}
    if args.json:
        say_json(result)
        return
    say(f"{done or f'Recorded; dipre undo {number} takes it back.'} Rows: {in_words(result)}.")


def _judge(args: Namespace, *, accepted: bool) -> None:
    if bool(args.values) == bool(args.pattern):
        raise DipreError("Give either a row's values or --pattern ID.")
    with open_relation(args) as (database, relation):
        if args.pattern:
            number = correcting.judge_pattern(database, relation, args.pattern, accepted=accepted)
        else:
            number = correcting.judge_row(database, relation, _one_row(args, database, relation), accepted=accepted)
        _learn_from(args, database, relation, number)


def accept(args: Namespace) -> None:
    _judge(args, accepted=True)


def reject(args: Namespace) -> None:
    _judge(args, accepted=False)


def add(args: Namespace) -> None:
    with open_relation(args) as (database, relation):
        _learn_from(args, database, relation, correcting.add_row(database, relation, pairs(args.changes), args.site))


def edit(args: Namespace) -> None:
    with open_relation(args) as (database, relation):
        number = correcting.edit_row(database, relation, _one_row(args, database, relation), pairs(args.changes))
        _learn_from(args, database, relation, number)


def undo(args: Namespace) -> None:
    with open_relation(args) as (database, relation):
        number = correcting.undo(database, relation, args.number)
        _learn_from(args, database, relation, number, f"Correction {number} is undone.")


def _list(args: Namespace, items: list[dict[str, object]], nothing: str) -> None:
    if args.json:
        say_json(items)
    else:
        say(as_table(list(items[0]), [item.values() for item in items], 100) if items else nothing)


def corrections(args: Namespace) -> None:
    with open_relation(args) as (database, relation):
        _list(args, correcting.history(database, relation), "No corrections have been made.")


def relations(args: Namespace) -> None:
    with open_store(args) as database:
        _list(args, managing.list_relations(database), f"There is no relation in {database.name}.")


def rename(args: Namespace) -> None:
    with open_relation(args) as (database, relation):
        managing.rename(database, relation, args.name)
    say(f"{relation.name} is now {args.name}.")


def delete(args: Namespace) -> int:
    with open_relation(args) as (database, relation):
        if not args.yes:
            rows = relation.report.get("rows", {}).get("accepted", 0)
            print(f"Delete {relation.name}, with its {rows:,} rows and its history? [y/N] ", end="", flush=True)
            if sys.stdin.readline().strip().lower() not in {"y", "yes"}:
                say("Nothing was deleted. --yes deletes without asking.")
                return 1
        say(f"Deleted {relation.name}, and {managing.delete(database, relation):,} stored pages that only it used.")
    return 0


def move(args: Namespace) -> None:
    if not setting(args, "DIPRE_DATABASE_URL"):
        raise DipreError("Set DIPRE_DATABASE_URL to the PostgreSQL database to move into.")
    with Database(None, setting(args, "DIPRE_DATA_DIR")) as source, open_store(args) as target:
        names = managing.move(source, target)
        say(f"Copied {', '.join(names)} to {target.name}. The {source.name} is untouched.")
