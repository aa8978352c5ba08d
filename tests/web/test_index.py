"""The index in memory must choose and order rows as the store does."""

import io
import json
import random
from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dipre_spider.extraction.schema import Schema
from dipre_spider.operations import browsing, column_index, row_index
from dipre_spider.operations.growth import growth
from dipre_spider.operations.review import review_queue
from dipre_spider.operations.rows import select
from dipre_spider.store import publishing, relations, rows, runs
from dipre_spider.store.browsing import rows_by_id
from dipre_spider.store.publishing import Entry
from dipre_spider.task import Task
from dipre_spider.web.app import create_app
from dipre_spider.web.console import Console
from tests.support.books import word
from tests.support.user import wait_until

SCHEMA = Schema(("name", "year"))


def publish(database, count):
    rng = random.Random(count)
    entries = []
    for n in range(count):
        values = (
            f"{word(rng)}{rng.choice(['', '红楼', '%_'])}{n}",
            rng.choice(["", "unknown", str(rng.randint(5, 2000))]),
        )
        confidence = rng.choice([0.4, 0.8, 0.9])
        status = "accepted" if confidence > 0.7 else "candidate"
        entries.append(Entry(str(n), values, status, confidence, rng.randrange(999), None, None, None, None, [], False))
    relation = database.write(relations.save, "things", Task(SCHEMA, ()))
    run_id = database.write(runs.begin, relation.id, "learn")
    database.write(publishing.publish_tuples, relation.id, run_id, SCHEMA, entries)
    database.write(relations.set_columns, relation.id, settled_digest=count, report={"rows": {"accepted": count}})
    return database.read(relations.get, "things")


def test_filters_orders_pages_and_downloads_agree_with_the_store(any_user, monkeypatch):
    monkeypatch.setattr(browsing, "_STRIDE", 64)
    monkeypatch.setattr(browsing, "_EXPORTED", 1000)
    with any_user.store() as database:
        relation = publish(database, 3500)
        index = database.read(row_index.RowIndex, relation)
        tests = ["name~BA", "name~红楼", "name~%_1", "year>=1000", "year<100", "year=unknown", "year!=", "name>Mu"]
        cases = [{"where": (test,)} for test in tests] + [{"where": ("name~a", "year>500"), "sort": "-name"}]
        cases += [{"sort": sort} for sort in ("", "name", "year", "_confidence", "-_confidence")]
        for case in [*cases, {"min_confidence": 0.85}]:
            expected = [row.id for row in database.read(rows.fetch, relation, select(relation, **case))]
            matches = database.read(browsing.find, relation, index, browsing.Filter(**case))
            assert 0 < matches.total == len(expected), case
            assert [n for start in range(0, len(expected), 50) for n in matches.ids(start, 50)] == expected, case

        wanted = browsing.Filter(sort="-year")
        selection = browsing.selection_of(relation, wanted, database.read(browsing.find, relation, index, wanted))
        assert browsing.ExportByIds(database, relation, selection).write(file := io.BytesIO(), "jsonl") > 2000
        expected = [row.values[1] for row in database.read(rows.fetch, relation, select(relation, sort="-year"))]
        assert [json.loads(line)["year"] for line in file.getvalue().splitlines()] == expected


def test_an_index_that_is_behind_the_store_sorts_the_rows_that_both_have(user):
    with user.store() as database:
        index = database.read(row_index.RowIndex, publish(database, 200))
        relation = publish(database, 300)
        stored = database.read(rows.fetch, relation, select(relation, sort="name", candidates=True))
        ranking = database.read(index.ranking, 0)
    assert index.ids[ranking.ascending].tolist() == [row.id for row in stored if row.id in index.ids]
    assert sorted(ranking.descending) == list(range(200))


def test_a_page_of_rows_is_fetched_without_walking_the_table(user):
    def steps(connection):
        taken = []
        connection.connection.set_progress_handler(lambda: taken.append(1), 1)
        assert len(rows_by_id(connection, relation, ids)) == 50
        connection.connection.set_progress_handler(None, 1)
        return len(taken)

    counts = []
    with user.store() as database:
        for size in (100, 3000):
            relation = publish(database, size)
            ids = [row.id for row in database.read(rows.fetch, relation, rows.Selection(limit=50))]
            counts.append(database.read(steps))
    assert counts[1] < 1.5 * counts[0]


@given(st.lists(st.text("aAbÉé红楼", max_size=8), max_size=12), st.text("aAbé红", max_size=5), st.booleans())
def test_text_is_found_wherever_it_stands(values, text, row_by_row):
    builder = column_index.ColumnBuilder()
    for value in values:
        builder.add([value])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(column_index, "_STRETCH", 5)
        patch.setattr(column_index, "_FEW", 0 if row_by_row else 1)
        found = column_index.Column(builder).contains(text, np.ones(len(values), bool))
    assert found.tolist() == [text.lower() in value.lower() for value in values]


def test_a_large_tables_old_index_serves_while_the_new_one_is_built(user, monkeypatch):
    monkeypatch.setattr(rows, "_LARGE", 10)
    with user.store() as database:
        gate, snapshot = [], database.snapshot

        @contextmanager
        def held_snapshot():
            wait_until(lambda: gate)
            with snapshot() as connection:
                yield connection

        monkeypatch.setattr(database, "snapshot", held_snapshot)
        indexes, relation = row_index.Indexes(database), publish(database, 20)
        assert indexes.get(relation, 20) is None
        gate.append("open")
        old = wait_until(lambda: indexes.get(relation, 20))
        gate.clear()
        relation = publish(database, 30)
        assert indexes.get(relation, 30) is old
        gate.append("open")
        wait_until(lambda: len(indexes.get(relation, 30).ids) == 30)


def test_until_there_is_an_index_the_first_rows_are_shown_but_not_as_a_filters_answer(library, monkeypatch):
    monkeypatch.setattr(row_index.Indexes, "get", lambda *_: None)
    with library.store() as database, Console(database, {}) as console:
        client = create_app(console).test_client()
        assert client.get("/table").text.count("<tr data-item") == 50
        assert "<tr data-item" not in client.get("/table?q=nothing").text
        for path in ("/", "/table", "/review", "/patterns"):
            assert "Indexing this large table" in client.get(path).text
        assert "being indexed" in client.get("/download").text


def test_the_queue_asks_one_row_of_each_doubt_before_the_rest():
    patterns, confidences = np.array([1, 1, 2, 2, 2, 2, 2, 2]), np.array([0.5, 0.5, 0.3, 0.3, 0.4, 0.4, 0.4, 0.4])
    whole = np.array([True, True, False, False, True, True, True, True])
    queue = review_queue(np.arange(8), patterns, confidences, whole)
    assert queue.ids.tolist() == [4, 0, 2, 3, 5, 6, 7, 1]
    assert queue.alike.tolist() == [4, 2, 1, 1, 4, 4, 4, 2]


def test_a_row_counts_from_the_first_round_and_page_that_gave_it():
    read, by, on = np.array([[0, 7, 30], [1, 7, 30], [1, 9, 10], [2, 9, 10]]).T
    grown = growth(read, by, on, {7: 1, 9: 2}, fetched=np.array([10, 20, 30]))
    assert grown.by_round == [(0, 0, 0), (1, 2, 1), (2, 3, 2)]
    assert grown.by_pages == [(0, 0, 0), (1, 2, 1), (2, 2, 1), (3, 3, 2)]
