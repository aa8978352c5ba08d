from pathlib import Path

import pytest

from dipre_spider.cli.main import main
from dipre_spider.errors import DipreError
from dipre_spider.inputs.jobs import plan_job
from dipre_spider.store import relations

URL = "https://example.com/"
BOOKS = "author,title\nAnn Lee,The Salt Road\nBo Chen,Winter Maps\n"
SOURCE = f'[[sources]]\nstart_urls = "{URL}"\n'


@pytest.fixture
def database(user, monkeypatch):
    """An empty store, and books.csv in the working folder."""
    monkeypatch.chdir(user.folder)
    Path("books.csv").write_text(BOOKS)
    with user.store() as store:
        yield store


@pytest.fixture
def stored(database):
    job = plan_job({"seeds": "books.csv", "start_urls": URL}, database)
    database.write(relations.save, job.name, job.task)
    return database.read(relations.every)


def refusal(database, **arguments):
    with pytest.raises(DipreError) as refused:
        plan_job(arguments, database)
    return str(refused.value)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (BOOKS.replace("title", "name"), "fields (author, name) differ from those of the stored relation 'books'"),
        ("author\nAnn Lee\nBo Chen\n", "fields (author) differ"),
        (BOOKS.replace("author,title", "Cy Okoro,Nine Lamps"), "fields (Cy Okoro, Nine Lamps) differ"),
        ("author,title\nAnn Lee,The Salt Road\n", "has 1 different row"),
    ],
)
def test_bad_seeds_change_nothing(database, stored, capsys, table, cause):
    Path("books.csv").write_text(table)
    store = ["-s", f"DIPRE_DATA_DIR={database.folder}", "-s", "DIPRE_DATABASE_URL="]
    assert main(["learn", "--seeds", "books.csv", *store]) == 2
    assert cause in capsys.readouterr().err
    assert database.read(relations.every) == stored


def test_columns_in_another_order_and_case_are_the_stored_fields(database, stored):
    Path("books.csv").write_text("TITLE;Author\nThe Salt Road;Ann Lee\nWinter Maps;Bo Chen\n")
    assert plan_job({"seeds": "books.csv"}, database).task == stored[0].task


def test_another_file_of_the_same_name_does_not_replace_the_seeds(database, stored):
    Path("other").mkdir()
    Path("other/books.csv").write_text(BOOKS + "Cy Okoro,Nine Lamps\n")
    assert "Add relation=books to replace its seeds" in refusal(database, seeds="other/books.csv")
    assert len(plan_job({"seeds": "other/books.csv", "relation": "books"}, database).task.seeds) == 3


def test_a_password_is_no_part_of_what_is_stored_or_logged(database):
    job = plan_job({"seeds": "books.csv", "start_urls": "ann:s3cret@example.com"}, database)
    assert job.credentials == {"example.com": ("ann", "s3cret")}
    assert job.task.sources[0].start_urls == (URL,)
    assert "s3cret" not in repr(job)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"start_url": URL}, "start_url is unknown. Did you mean start_urls?"),
        ({"Depth": "2"}, "Did you mean depth?"),
        ({"strategy": "shrak"}, "Did you mean shark?"),
        ({"key": "titel"}, "Did you mean title?"),
        ({"fields": "title:mony"}, "Did you mean money?"),
        ({"fields": "title:date"}, "'The Salt Road' of title is no unambiguous date"),
        ({"depth": "-1"}, "depth must be a whole number"),
        ({"allow": "("}, "allow is no valid regular expression"),
        ({"key": "title", "per_site": "title"}, "per_site must leave out the key"),
        ({"seeds": "book.csv"}, "Cannot read seeds file book.csv"),
        ({"seeds": "~no-such-user/books.csv"}, "Cannot read seeds file"),
        ({"seeds": BOOKS}, "add relation=NAME"),
        ({"start_urls": " "}, "start_urls is empty"),
    ],
)
def test_a_wrong_argument_is_named(database, arguments, cause):
    assert cause in refusal(database, **{"seeds": "books.csv", "start_urls": URL, **arguments})


def test_what_is_missing_is_named(database):
    assert "Say where to start" in refusal(database, seeds="books.csv")
    assert "There is no seeds.csv here" in refusal(database, start_urls=URL)


@pytest.mark.parametrize(("words", "nearest"), [("exprot", "export"), ("crawl --start-ursl x", "--start-urls")])
def test_a_mistyped_command_or_flag_gets_the_nearest(words, nearest, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(words.split())
    assert f"Did you mean {nearest}?" in capsys.readouterr().err


def test_a_task_file_may_name_a_file_in_the_home_folder(database, user, monkeypatch):
    monkeypatch.setenv("HOME", str(user.folder))
    Path("task.toml").write_text(f'seeds = "~/books.csv"\n{SOURCE}')
    assert len(plan_job({"task": "task.toml"}, database).task.seeds) == 2


def test_a_task_file_saved_by_notepad_names_files_beside_it(database):
    Path("tasks").mkdir()
    Path("books.csv").rename("tasks/books.csv")
    Path("tasks/urls.txt").write_text("example.com\n")
    text = 'seeds = "books.csv"\r\ndepth = 2\r\n[[sources]]\r\nstart_urls = "urls.txt"\r\n'
    Path("tasks/shelf.toml").write_bytes(text.encode("utf-8-sig"))
    job = plan_job({"task": "tasks/shelf.toml"}, database)
    assert (job.name, len(job.task.seeds)) == ("shelf", 2)
    assert [(source.start_urls, source.depth) for source in job.task.sources] == [((URL,), 2)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("stratgy = 'bfs'", "task.toml: stratgy is unknown. Did you mean strategy?"),
        ("[[source]]", "Did you mean sources?"),
        ("[sources]", "each under the heading [[sources]]"),
        ("depth = two", "line 2"),
        ("topic = 5", "task.toml: topic must be text"),
        (SOURCE + "dealy = 1", "sources[1].dealy is unknown. Did you mean delay?"),
        (SOURCE + SOURCE + "interval = 'often'", "sources[2].interval must be a time"),
        (SOURCE + "[[sources]]\ndepth = 1", "sources[2].start_urls is missing"),
        (SOURCE + "[[sources]]\nstart_urls = 'ftp://example.org'", "sources[2].start_urls: 'ftp://example.org' is no"),
        (SOURCE + SOURCE, "sources[2].name: there are two sources named 'example.com'"),
        (SOURCE + "[fields]\ntitle = {tpye = 'text'}", "fields (title) has no key 'tpye'. Did you mean type?"),
        (SOURCE + "[fields]\ntitel = 'text'", "fields names no field of the seeds: 'titel'"),
    ],
    ids=lambda text: text[-30:],
)
def test_an_error_in_a_task_file_names_its_key(database, text, cause):
    Path("task.toml").write_text(f'seeds = "books.csv"\n{text}\n')
    assert cause in refusal(database, task="task.toml")
