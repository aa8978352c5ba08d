"""Choosing rows from the store."""

import pytest

from dipre_spider.errors import DipreError
from dipre_spider.extraction.schema import Schema
from dipre_spider.operations.rows import select
from dipre_spider.operations.why import find_rows
from dipre_spider.store import publishing, relations, rows, runs
from dipre_spider.store.publishing import Entry
from dipre_spider.task import Task

SCHEMA = Schema(("name",))
NAMES = ["Émile Zola", "Omile Zola", "Лев (Толстой)", "100% a_b/c", "1000 axb/c"]


def publish(database, reported=0):
    """`reported` is the size that the relation claims."""
    entries = [
        Entry(name, (name,), "accepted", 0.9, n, None, None, None, None, [], False) for n, name in enumerate(NAMES)
    ]
    relation = database.write(relations.save, "people", Task(SCHEMA, ()))
    run_id = database.write(runs.begin, relation.id, "learn")
    database.write(publishing.publish_tuples, relation.id, run_id, SCHEMA, entries)
    database.write(relations.set_columns, relation.id, report={"rows": {"accepted": reported}})
    return database.read(relations.get, "people")


@pytest.mark.parametrize("reported", [5, 10**6])
def test_part_of_a_value_is_found_in_any_case(any_user, reported):
    with any_user.store() as database:
        relation = publish(database, reported)
        for text, numbers in {"émile z": [0], "ZOLA": [0, 1], "В (тол": [2], "0% A": [3], "a_b/": [3]}.items():
            found = database.read(rows.fetch, relation, select(relation, where=[f"name~{text}"]))
            assert [row.values[0] for row in found] == [NAMES[n] for n in numbers]
            assert database.read(find_rows, relation, [text]) == found


@pytest.mark.parametrize(
    ("reported", "choice", "by_index"),
    [
        (10**6, {"where": ["name~a"]}, False),
        (10**6, {"sort": "name", "limit": 5}, False),
        (10**6, {"limit": 5}, True),
        (5, {"where": ["name~a"]}, True),
    ],
)
def test_sqlite_reads_a_large_table_in_file_order_when_it_must_read_all(user, reported, choice, by_index):
    with user.store() as database, database.snapshot() as connection:
        relation = publish(database, reported)
        query = rows.query(connection, relation, select(relation, **choice))
        statement = query.compile(connection, compile_kwargs={"literal_binds": True})
        plan = connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {statement}").all()
    assert ("tuples_order" in str(plan)) == by_index


@pytest.mark.parametrize(
    ("choice", "cause"),
    [({"limit": -1}, "0 or more"), ({"sort": "-"}, "which field to sort by"), ({"since": "2026"}, "is no time")],
)
def test_a_choice_that_would_be_misread_is_refused(user, choice, cause):
    with user.store() as database, pytest.raises(DipreError, match=cause):
        select(publish(database), **choice)
