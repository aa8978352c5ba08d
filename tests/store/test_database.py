import sqlite3
import threading
from contextlib import closing

import pytest

from dipre_spider.errors import DipreError
from dipre_spider.store import relations
from dipre_spider.store.database import SQLITE_FILE, Database
from tests.support.postgres import free_port


def test_a_data_folder_may_start_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Database(None, "~no-such-user"):
        assert (tmp_path / "~no-such-user" / SQLITE_FILE).exists()


def test_every_command_takes_its_patience_from_the_environment(user):
    user.env["DIPRE_DATABASE_PATIENCE"] = "long"
    assert "DIPRE_DATABASE_PATIENCE must be a number" in user.dipre("relations", status=2).stderr


def test_a_new_file_that_another_first_run_holds_is_waited_for(tmp_path):
    with closing(sqlite3.connect(tmp_path / SQLITE_FILE, isolation_level=None, check_same_thread=False)) as other:
        other.execute("PRAGMA auto_vacuum=INCREMENTAL")
        other.execute("BEGIN IMMEDIATE")  # a change to WAL does not wait for this, whatever the busy timeout
        (release := threading.Timer(0.5, other.rollback)).start()
        try:
            with Database(None, tmp_path) as database:
                assert database.read(relations.every) == []
        finally:
            release.join()


def test_a_long_read_works_after_the_server_has_dropped_the_connection(pg_user):
    with pg_user.store() as database:
        others = "datname = current_database() AND pid <> pg_backend_pid()"
        assert pg_user.sql(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}") == [(True,)]
        with database.snapshot() as connection:
            assert relations.every(connection) == []


def test_a_password_with_an_at_sign_and_a_slash_stays_out_of_the_message(tmp_path):
    with pytest.raises(DipreError, match="%40") as caught:
        Database(f"postgresql://me:x@127.0.0.1:{free_port()}/hunter2@127.0.0.1/db", tmp_path)
    assert "hunter2" not in str(caught.value)


def test_the_urls_own_connection_options_win(pg_user):
    with Database(f"{pg_user.url}?connect_timeout=42", pg_user.folder) as database:
        options = database.read(lambda connection: connection.connection.get_dsn_parameters())
    assert options["connect_timeout"] == "42"
