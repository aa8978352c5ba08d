import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from dipre_spider.corpus import api, index
from dipre_spider.corpus.folders import index_folder
from dipre_spider.errors import DipreError
from dipre_spider.store import relations
from dipre_spider.store.database import Database
from tests.corpus.shelves import page, paths, store_pages, subject_pages
from tests.support.books import links

APPLE, PEAR = {"a.html": page("A", "apple")}, {"b.html": page("B", "pear")}


def found(database, relation, query="apple pear plum"):
    return sorted(paths(api.search(database, relation, query)))


def test_the_index_follows_a_recrawl(any_user, any_database, serve):
    site = serve({"/index.html": links(["a.html", "b.html", "c.html"]), "/a.html": "apple", "/b.html": "pear"})
    any_user.crawl(site, topic="fruit", relation="orchard")
    relation = any_database.read(relations.get, "orchard")
    assert found(any_database, relation) == ["a.html", "b.html"]
    assert paths(api.neighbours(any_database, relation, b"apple")) == ["a.html"]
    del site.pages["/b.html"]
    site.pages |= {"/a.html": "plum", "/c.html": "apple"}
    any_user.crawl(relation="orchard")
    assert [found(any_database, relation, word) for word in ("apple", "pear", "plum")] == [["c.html"], [], ["a.html"]]
    assert paths(api.neighbours(any_database, relation, b"apple")) == ["c.html"]


def test_only_changed_pages_are_read_again_and_a_rename_reads_none(database, monkeypatch):
    relation, read, read_entry = store_pages(database, APPLE | PEAR), [], index.read_entry
    found(database, relation)
    monkeypatch.setattr(index, "read_entry", lambda document: read.append(document.url) or read_entry(document))
    store_pages(database, {"b.html": page("B", "plum")})
    assert found(database, relation, "plum") == ["b.html"]
    database.write(relations.rename, relation, "fruit")
    assert found(database, database.read(relations.get, "fruit")) == ["a.html", "b.html"]
    assert [url[-6:] for url in read] == ["b.html"]


def test_a_deleted_relation_leaves_nothing_to_its_namesake(any_database):
    old = store_pages(any_database, APPLE)
    assert found(any_database, old) == ["a.html"]
    any_database.write(relations.remove, old)
    assert found(any_database, store_pages(any_database, PEAR)) == ["b.html"]
    with pytest.raises(DipreError, match="deleted"):
        found(any_database, old)
    assert not index_folder(any_database, old.id).exists()


def test_stores_that_share_a_data_folder_do_not_share_an_index(database, postgres):
    with (
        Database(postgres.new_database(), database.folder) as one,
        Database(postgres.new_database(), database.folder) as other,
    ):
        stores = {"a.html": database, "b.html": one, "c.html": other}
        for path, store in stores.items():
            assert found(store, store_pages(store, {path: "apple"})) == [path]


def test_a_store_made_anew_in_the_same_place_is_noticed(user):
    for name in ("a.html", "b.html"):
        for file in (user.folder / "data").glob("dipre.sqlite3*"):
            file.unlink()
        (user.folder / name).write_text("apple")
        user.dipre("import", name, "--seeds", user.seeds(["x"], [["one"], ["two"]]))
        with user.store() as database:
            assert found(database, database.read(relations.get, None)) == [name]


@pytest.mark.parametrize("files", ["search/meta.json", "search/*.store", "search/*.term", "format", "stamp", "*.npz"])
@pytest.mark.parametrize("damage", [b"", b"\xff" * 99, None], ids=["emptied", "overwritten", "deleted"])
def test_a_damaged_index_is_made_again(database, files, damage):
    relation = store_pages(database, APPLE)
    api.neighbours(database, relation, b"apple")
    [file] = index_folder(database, relation.id).glob(files)
    file.unlink() if damage is None else file.write_bytes(damage)
    assert found(database, relation) == paths(api.neighbours(database, relation, b"apple")) == ["a.html"]


def test_an_interrupted_update_is_taken_up_again(database, monkeypatch):
    relation = store_pages(database, APPLE)
    found(database, relation)
    store_pages(database, {"a.html": "fig", **PEAR})

    def interrupt(_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(index, "read_entry", interrupt)
        found(database, relation)
    assert found(database, relation) == ["b.html"]


def test_an_unreadable_page_does_not_stop_the_others(database):
    assert found(database, store_pages(database, {"deep.html": "<div>" * 6000 + "apple", **PEAR})) == ["b.html"]


def test_a_folder_that_cannot_be_made_is_explained(database):
    (database.folder / "corpus").write_text("in the way")
    with pytest.raises(DipreError, match="Cannot keep the search index"):
        found(database, store_pages(database, APPLE))


def test_processes_may_search_and_rebuild_at_once(user, database):
    relation = store_pages(database, subject_pages(sky=320))
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(user.dipre, "search", "note", "--json", *more) for more in ([], [], ["--rebuild"])]
        while not all(run.done() for run in runs):
            assert api.search(database, relation, "note")["total"] == 320
    assert [json.loads(run.result().stdout)["total"] for run in runs] == [320] * 3
    assert "Indexing 320 pages" in runs[-1].result().stderr


def test_without_the_extra_the_rest_loads_and_the_commands_say_what_to_install(user, database):
    store_pages(database, APPLE)
    program = (
        "import sys; sys.modules.update(dict.fromkeys('tantivy resiliparse rjieba Stemmer sklearn scipy'.split()));"
        "import dipre_spider.spiders.dipre, dipre_spider.corpus.api; from dipre_spider.cli.main import main;"
        "print([main(words.split()) for words in ('search a', 'similar http://a/', 'cluster', 'corpus')])"
    )
    done = subprocess.run([sys.executable, "-c", program], env=user.env, capture_output=True, text=True)
    assert done.stdout == "[2, 2, 2, 2]\n"
    assert done.stderr.count('from the extra "corpus". Run: ') == 4
