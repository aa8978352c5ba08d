import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dipre_spider.corpus import api
from dipre_spider.errors import DipreError
from dipre_spider.store.database import Database
from tests.corpus.shelves import ROOT, page, paths, store_pages

PAGES = {
    "title.html": page("Lighthouses", "They stand on rocks and warn passing ships."),
    "mention.html": page("Coasts", "Cliffs, beaches and one lighthouse, and ships passing."),
    "hamlet.html": page("Hamlet", "To be, or not to be: that is the question. <b>&lt;script&gt;</b> Café"),
    "dump.html": page("Backups", "Run pg_dump in version 3.25."),
    "apart.html": page("Parts", "A dump of pg, 25 or 3 times."),
    "long.html": page("Long", "Walrus " + "filler " * 3000 + "the walrus met a carpenter " + "filler " * 3000),
    "city.html": page("游记", "我们昨天到了上海，参观博物馆，然后乘坐火车回家。"),
    "wind.html": page("日记", "晚上海风很大。"),
    "traditional.html": page("手冊", "這是數據庫系統的說明，使用PostgreSQL。"),
}


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    with Database(None, tmp_path_factory.mktemp("search")) as database:
        yield database, store_pages(database, PAGES)


def marked(hit):
    return [run["text"] for run in hit["snippet"] if run["match"]]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("LIGHTHOUSE", "title mention"),
        ("the cliffs of a lighthouse", "mention title"),
        ('"passing ships"', "title"),
        ("“ships passing” rocks", "mention"),
        ('"passing ships" "one lighthouse"', ""),
        ('"to be or not to be"', "hamlet"),
        ("not", "hamlet"),
        ("cafe", "hamlet"),
        ("pg_dump", "dump"),
        ("3.25", "dump"),
        ("Homeward", ""),
        ("上海", "city wind"),
        ("数据库", "traditional"),
        ("博物館", "city"),
        ("「参观博物馆」", "city"),
        ('"博物馆参观"', ""),
        ("使用postgresql", "traditional"),
        ("", ""),
        ('*"', ""),
    ],
)
def test_queries(notes, query, expected):
    found = api.search(*notes, query)
    assert paths(found) == [f"{name}.html" for name in expected.split()]
    assert found["total"] == len(found["hits"])


@pytest.mark.parametrize("query", ['"cliffs', "cliffs AND", "title:(cliffs", "-cliffs^2", "[cliffs TO", '""cliffs\\'])
def test_stray_quotes_and_operators_still_search(notes, query):
    assert paths(api.search(*notes, query)) == ["mention.html"]


@given(st.text(st.characters(exclude_characters='"“”＂「」'), max_size=20))
def test_no_characters_beside_a_word_keep_it_from_being_found(notes, noise):
    assert "mention.html" in paths(api.search(*notes, f"{noise} cliffs {noise}"))


def test_the_snippet_is_the_passage_with_most_of_the_query(notes):
    [hit] = api.search(*notes, "walruses carpenters")["hits"]
    shown = "".join(run["text"] for run in hit["snippet"])
    assert marked(hit) == ["walrus", "carpenter"]
    assert shown.startswith("… filler") and shown.endswith("filler …") and len(shown) < 300


def test_snippets_mark_the_pages_own_spelling(notes):
    assert marked(api.search(*notes, "数据库")["hits"][0]) == ["數據庫"]
    assert api.search(*notes, '"be or not"')["hits"][0]["snippet"] == [
        {"text": "To ", "match": False},
        {"text": "be, or not", "match": True},
        {"text": " to be: that is the question. <script> Café", "match": False},
    ]


def test_results_come_a_page_at_a_time(notes):
    second = json.loads(json.dumps(api.search(*notes, "lighthouse", limit=1, offset=1)))
    assert (second["total"], paths(second)) == (2, ["mention.html"])
    assert api.search(*notes, "lighthouse", limit=10**30, offset=10**30) == {"total": 2, "hits": []}


@pytest.mark.parametrize("mistake", [{"limit": 0}, {"offset": -1}, {"query": "word " * 1000}])
def test_mistakes_are_explained(notes, mistake):
    with pytest.raises(DipreError, match=next(iter(mistake))):
        api.search(*notes, **{"query": "ships", **mistake})


def test_a_pages_text_is_found_by_any_spelling_of_its_url(notes):
    expected = {"url": ROOT + "wind.html", "title": "日记", "text": "晚上海风很大。"}
    assert api.page_text(*notes, "HTTP://Pages.example:80/wind.html#top") == expected
    with pytest.raises(DipreError, match="no stored page"):
        api.page_text(*notes, ROOT + "\udcff\0")
