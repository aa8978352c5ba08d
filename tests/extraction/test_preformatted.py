"""Tables and lists that are only text in a <pre>."""

import pytest

from tests.extraction.test_look_alikes import table_of
from tests.extraction.test_other_fields import pages_of
from tests.support.books import make_books
from tests.support.situations import extract

FIELDS = "title", "author", "shelf", "count"
SHELVES = "North Hall", "Attic", "Room 2 B", "East Wing Annex"
ROWS = [
    (title, author, SHELVES[n % 4], f"{n * 7 % 50} 1/2" if n % 3 else str(n))
    for n, (author, title) in enumerate(make_books(30))
]


def pre(lines):
    return "<h1>Holdings</h1><pre>" + "\n".join(lines) + "</pre>"


def lined_up(rows, title="{}"):
    return [f"{title.format(a)}{' ' * (50 - len(a))}{b:30}{c:18}{d:>8}" for a, b, c, d in rows]


@pytest.mark.parametrize("title", ["{}", "<a href=/b title='two  words'>{}</a>"])
@pytest.mark.parametrize("seeds", [(0, 1, 2), (4, 13, 22)])
def test_columns_are_told_apart_by_their_gaps(title, seeds):
    assert extract(pre(lined_up(ROWS, title)), [ROWS[n] for n in seeds], FIELDS) == set(ROWS)


def test_a_blank_column_is_a_missing_value():
    rows = [(a, "" if n % 7 == 5 else b, c, d) for n, (a, b, c, d) in enumerate(ROWS)]
    assert extract(pre(lined_up(rows)), rows[:3], FIELDS) == set(rows)


def test_a_header_and_its_rule_are_no_records():
    header = lined_up([("Title", "Author", "Shelf", "Count"), ("-----", "------", "-----", "-----")])
    assert extract(pre([*header, *lined_up(ROWS)]), ROWS[:3], FIELDS) == set(ROWS)


def test_a_chinese_character_takes_two_places():
    names = "山河", "江南春色满园", "北地长歌", "海", "明月几时有", "故乡的云与水", "城南", "远行记"
    rows = [(name, "" if n == 5 else f"第{n + 1}架", f"作者{name[0]}") for n, name in enumerate(names)]
    lines = (f"{a}{'  ' * (8 - len(a))}{b or '     '}   {c}" for a, b, c in rows)
    assert extract(pre(lines), rows[:3], ("书名", "书架", "作者")) == set(rows)


def test_markup_in_a_column_stays_text():
    rows = [(f"{a} <b> & Co", b, c, d) for a, b, c, d in ROWS]
    lines = (line.replace("&", "&amp;").replace("<", "&lt;") for line in lined_up(rows))
    assert extract(pre(lines), rows[:3], FIELDS) == set(rows)


@pytest.mark.parametrize(
    "line", ["{} - {} ({})", "{}, by {}; {}", "{}|{}|{}", "{}\t{}\t{}", "Title: {}\nAuthor: {}\nShelf: {}\n"]
)
@pytest.mark.parametrize("seeds", [(0, 1, 2), (4, 13, 29)])
def test_records_on_lines_that_are_not_lined_up(line, seeds):
    rows = [row[:3] for row in ROWS]
    assert extract(pre(line.format(*row) for row in rows), [rows[n] for n in seeds], FIELDS[:3]) == set(rows)


@pytest.mark.parametrize("line", ["int    {0}_{1},", "and so {0} went on to day {1} of"])
def test_code_and_prose_stay_one_value(line):
    texts = [[line.format(author.split()[0], n) for n in range(40)] for _, author, _, _ in ROWS[:6]]
    rows = [(row[0], " ".join(" ".join(text).split())) for row, text in zip(ROWS, texts, strict=False)]
    pages = {f"/{n}.html": f"<h1>{rows[n][0]}</h1><pre>" + "\n".join(text) for n, text in enumerate(texts)}
    assert extract(pages, rows[:3], ("title", "text")) == set(rows)


@pytest.mark.parametrize("count", [1, 2, 4])
@pytest.mark.parametrize("spelled", [lined_up, lambda rows: ["{} - {} ({}); {}".format(*row) for row in rows]])
def test_a_last_page_with_few_lines_is_read_like_the_others(spelled, count):
    pages = {"/1.html": pre(spelled(ROWS[:-count])), "/2.html": pre(spelled(ROWS[-count:]))}
    assert table_of(pages, tuple(ROWS[:3]), FIELDS) == set(ROWS)


def test_long_and_short_texts_of_one_record_are_read_alike():
    rows = [(title, author) for title, author, _, _ in ROWS[:8]]

    def page(n, title, author):
        notes = "".join(f"\nNote {k}: none" for k in range(8 * (n % 2)))
        return f"<h1>{title}</h1><pre>Shelf: <b>{n}</b>\n{author}\nYear: <b>199{n}</b>{notes}</pre>"

    assert extract(pages_of(page, rows), rows[:3], FIELDS[:2]) == set(rows)


def test_each_seed_may_stand_in_a_table_of_its_own():
    pages = {f"/{n}.html": pre(lined_up(ROWS[n::3])) for n in range(3)}
    assert extract(pages, ROWS[:3], FIELDS) == set(ROWS)


def test_a_short_text_beside_the_table_is_read_only_if_it_has_its_columns():
    page = "<pre>Open Daily  Front Desk  Main Hall  9</pre>" + pre(lined_up(ROWS[:-1])) + pre(lined_up(ROWS[-1:]))
    assert extract(page, ROWS[:3], FIELDS) == set(ROWS)
