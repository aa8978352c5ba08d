import json
import sqlite3
import threading
from contextlib import closing

import pytest

from dipre_spider import api
from dipre_spider.errors import DipreError
from dipre_spider.store import relations
from dipre_spider.store.database import SQLITE_FILE, Database
from tests.support.books import FIELDS, book_list, make_books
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


@pytest.mark.parametrize("password", ["x@127.0.0.1:{}/hunter2", "{}/hunter2", "x@hunter2", "hunter2%"])
def test_a_password_that_needs_escapes_stays_out_of_the_message(tmp_path, password):
    with pytest.raises(DipreError, match="%40") as caught:
        Database(f"postgresql://me:{password.format(free_port())}@127.0.0.1/db", tmp_path)
    assert "hunter2" not in str(caught.value)


def test_the_urls_own_connection_options_win(pg_user):
    with Database(f"{pg_user.url}?connect_timeout=42", pg_user.folder) as database:
        options = database.read(lambda connection: connection.connection.get_dsn_parameters())
    assert options["connect_timeout"] == "42"


def test_the_url_is_read_as_libpq_reads_it(pg_user):
    url = pg_user.url.replace("@127.0.0.1", f"@127.0.0.1:{free_port()},%31%32%37.0.0.1") + "?application_name=a+b"
    with Database(url, pg_user.folder) as database:
        options = database.read(lambda connection: connection.connection.get_dsn_parameters())
    assert options["application_name"] == "a+b"


def test_an_old_sqlite_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(DipreError, match=r"needs 3\.35"):
        Database(None, tmp_path)


def test_shrinking_gives_way_to_another_writer(tmp_path):
    with Database(None, tmp_path) as database, closing(sqlite3.connect(tmp_path / SQLITE_FILE)) as other:
        database.read(lambda connection: connection.exec_driver_sql("PRAGMA busy_timeout=0").close())
        other.execute("BEGIN IMMEDIATE")
        database.shrink()


def test_both_stores_treat_odd_text_alike(any_user):
    books = [*make_books(5), ("Éva Lind", "The Road"), ("émile Roy", "Tides")]
    (any_user.folder / "a.html").write_text(f"<meta charset=utf-8>{book_list(books)}", "utf-8")
    any_user.dipre("import", "a.html", "--seeds", any_user.seeds(FIELDS, books[:3]))
    store = {"database_url": any_user.url, "data_dir": any_user.folder / "data"}
    assert [row["author"] for row in api.rows(sort="author", **store)][-2:] == ["émile Roy", "Éva Lind"]
    assert list(api.rows(where="author~a\0", **store)) == []
    with pytest.raises(DipreError):
        list(api.rows("a\0b", **store))
    for words in (["why", "caf\udce9"], ["export", "--where", "author~caf\udce9"]):  # as a Latin-1 terminal sends it
        assert "not valid UTF-8" in any_user.dipre(*words, status=2).stderr


def test_a_page_may_hold_text_that_no_store_takes(any_user):
    books = [*make_books(8), ("Nul \0 Byte", "Half \ud83d Emoji")]
    data = json.dumps([dict(zip(FIELDS, book, strict=True)) for book in books])
    (any_user.folder / "a.html").write_text(
        f'<title>a\0&#xd83d;</title><script type="application/ld+json">{data}</script>'
    )
    any_user.dipre("import", "a.html", "--seeds", any_user.seeds(FIELDS, books[:3]))
    assert any_user.table() > set(books[:8])
