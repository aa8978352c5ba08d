from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import inspect, text

from dipre_spider.cli.main import main
from dipre_spider.errors import DipreError
from dipre_spider.extraction.schema import Schema
from dipre_spider.store import migrations, relations
from dipre_spider.store.tables import format_version, metadata
from dipre_spider.task import Task

CURRENT = len(migrations.STEPS)
VERSION = f"SELECT version FROM {format_version.name}"
TASK = Task(Schema(("title",)), (("Emma",), ("Nana",)))


def tables(user):
    with user.store() as database:
        return set(database.read(lambda connection: inspect(connection).get_table_names()))


def add_table(connection):
    connection.execute(text("CREATE TABLE later (n INTEGER)"))


def test_a_fresh_store_has_every_table_and_the_current_format(any_user):
    assert tables(any_user) == set(metadata.tables)
    assert any_user.sql(VERSION) == [(CURRENT,)]


def test_reopening_keeps_what_is_stored_and_runs_no_step(any_user, monkeypatch):
    with any_user.store() as database:
        saved = database.write(relations.save, "books", TASK)
    monkeypatch.setattr(migrations, "STEPS", [add_table] * CURRENT)
    with any_user.store() as database:
        assert database.read(relations.every) == [saved]
    assert "later" not in tables(any_user)


def test_an_older_store_gets_only_the_steps_that_it_lacks(any_user, monkeypatch):
    with any_user.store() as database:
        saved = database.write(relations.save, "books", TASK)
    monkeypatch.setattr(migrations, "STEPS", [add_table] * (CURRENT + 1))  # a second run would fail
    with any_user.store() as database:
        assert database.read(relations.every) == [saved]
    assert "later" in tables(any_user)
    assert any_user.sql(VERSION) == [(CURRENT + 1,)]


def test_a_step_that_fails_leaves_the_store_as_it_was(any_user, monkeypatch):
    before = tables(any_user)
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "STEPS", [*migrations.STEPS, add_table, add_table])
        with pytest.raises(DipreError, match="already exists"):
            any_user.store()
    assert tables(any_user) == before
    assert any_user.sql(VERSION) == [(CURRENT,)]


def test_a_store_of_a_later_format_is_refused_and_left_alone(any_user, monkeypatch, capsys):
    any_user.sql(f"UPDATE {format_version.name} SET version = {CURRENT + 1}")
    store = ["-s", f"DIPRE_DATA_DIR={any_user.folder / 'data'}", "-s", f"DIPRE_DATABASE_URL={any_user.url or ''}"]
    assert main(["relations", *store]) == 2
    assert f"format {CURRENT + 1}, from a later release. Upgrade dipre-spider" in capsys.readouterr().err
    monkeypatch.setattr(migrations, "STEPS", [*migrations.STEPS, add_table])
    assert "later" not in tables(any_user)


def test_several_openers_of_a_fresh_database_make_it_once(pg_user):
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(pg_user.sql, [VERSION] * 3)) == [[(CURRENT,)]] * 3
