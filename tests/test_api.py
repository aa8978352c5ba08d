import json
from pathlib import Path

import pytest

from dipre_spider.api import DipreError, Patterns, learn
from dipre_spider.extraction.markup import MAX_NESTING
from dipre_spider.extraction.schema import MAX_FIELDS
from tests.support.books import FIELDS, book_list, book_table, make_books

BOOKS = make_books(20)
KNOWN, UNSEEN = BOOKS[:10], BOOKS[10:]
SEEDS = [dict(zip(FIELDS, book, strict=True)) for book in KNOWN[:3]]
PAGE = book_list(KNOWN)


def books(rows):
    return [(row["author"], row["title"]) for row in rows]


@pytest.fixture(scope="module")
def patterns():
    return learn([PAGE], SEEDS)


def test_patterns_read_a_page_that_they_never_saw(patterns):
    rows = patterns.apply(book_list(UNSEEN))
    assert books(rows) == UNSEEN
    assert all(0.5 < row["_confidence"] <= 1 for row in rows)
    assert patterns.apply("<p>Closed for the summer.</p>") == patterns.apply(b"") == []


def test_rows_of_one_site_teach_another_and_a_url_picks_its_patterns():
    pages = {"https://example.com/a.html": PAGE, "https://example.org/b.html": book_table(KNOWN[3:])}
    patterns = learn(pages, SEEDS)
    assert books(patterns.apply(book_table(UNSEEN), "https://example.org/c.html")) == UNSEEN
    assert patterns.apply(book_table(UNSEEN), "https://example.com/c.html") == []


@pytest.mark.parametrize(
    ("start", "encoding", "book"),
    [
        ('<meta charset="gbk">', "gbk", ("曹雪芹", "红楼梦")),
        ('<meta charset="big5">', "big5", ("施耐庵", "水滸傳")),
        ('<meta charset="shift_jis">', "shift_jis", ("夏目漱石", "こころ")),
        ("", "latin-1", ("Émile Zola", "Thérèse Raquin")),
        ("", "utf-8", ("Émile Zola", "Thérèse Raquin")),
        ("", "utf-16", ("曹雪芹", "红楼梦")),
    ],
)
def test_pages_as_bytes(start, encoding, book):
    page = (start + book_list([*KNOWN, book])).encode(encoding)
    assert books(learn(page, SEEDS).apply(page)) == [*KNOWN, book]


def test_seeds_as_a_data_frame_or_a_generator_gives_them():
    gaps = [{"author": float("nan"), "title": None}, {"author": f" {KNOWN[0][0]}\n", "title": KNOWN[0][1]}]
    assert learn(iter([PAGE]), iter(SEEDS + gaps)) == learn([PAGE], SEEDS)


def test_seeds_that_no_page_shows_teach_nothing():
    patterns = learn([book_list(UNSEEN)], SEEDS)
    assert not patterns
    assert patterns.apply(PAGE) == []


def test_saved_patterns_load_as_they_were(patterns, tmp_path):
    patterns.save(tmp_path / "books.json")
    loaded = Patterns.load(str(tmp_path / "books.json"))
    assert loaded == patterns == Patterns.from_json(patterns.to_json())
    assert loaded.apply(book_list(UNSEEN)) == patterns.apply(book_list(UNSEEN))


@pytest.mark.parametrize(
    "text",
    ["", "{", "[]", "null", "{}", b"\xff", '{"format": "1"}', '{"format": 1, "patterns": [{}]}', "[" * 100_000],
    ids=lambda text: repr(text[:40]),
)
def test_other_json_is_refused(text):
    with pytest.raises(DipreError, match=r"not what Patterns\.to_json writes"):
        Patterns.from_json(text)


def test_patterns_of_a_later_format_are_refused(patterns):
    data = json.loads(patterns.to_json())
    with pytest.raises(DipreError, match="from a later release"):
        Patterns.from_json(json.dumps({**data, "format": data["format"] + 1}))


@pytest.mark.parametrize(
    ("seeds", "cause"),
    [
        ([], "two different seeds"),
        (SEEDS[:1], "two different seeds"),
        (SEEDS[:1] * 2, "two different seeds"),
        ([{}, {}], "two different seeds"),
        ([{f"f{n}": value for n in range(MAX_FIELDS + 1)} for value in "ab"], f"1 to {MAX_FIELDS} fields"),
        ([{**seed, "year": ""} for seed in SEEDS], "No seed has a value for 'year'"),
        (KNOWN, "a list of dicts"),
        (SEEDS[0], "a list of dicts"),
        ("seeds.csv", "a list of dicts"),
    ],
)
def test_bad_seeds_are_refused(seeds, cause):
    with pytest.raises(DipreError, match=cause):
        learn([PAGE], seeds)


@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        ({"books.html": PAGE}, "'books.html' is no http or https URL"),
        ([Path("books.html")], "must be HTML, as str or bytes"),
        (["<div>" * (MAX_NESTING + 1)], "nested more than"),
    ],
)
def test_bad_pages_are_refused(pages, cause):
    with pytest.raises(DipreError, match=cause):
        learn(pages, SEEDS)
