"""Tables that are more than one record to a row."""

import pytest

from tests.support.books import make_books
from tests.support.situations import each, extract

FIELDS = "title", "author", "price"
ROWS = [(title, author, f"${7 + 3 * n}.{n + 10}") for n, (author, title) in enumerate(make_books(24))]
SERIES = [(title, ROWS[n // 3][1], price) for n, (title, _, price) in enumerate(ROWS)]
PLAIN = "<tr><td>{0}<td>{1}<td>{2}"
SEEDS = pytest.mark.parametrize("chosen", [slice(3), slice(3, None, 7)], ids=["neighbours", "scattered"])


def in_groups(size):
    return [ROWS[start : start + size] for start in range(0, len(ROWS), size)]


@SEEDS
def test_a_shelf_of_products_with_a_table_row_for_each_field(chosen):
    lines = "<td><a>{0}</a>", "<td><i>{1}</i>", "<td><b>{2}</b>"
    page = "<table>" + "".join("<tr>" + each(line, group) for group in in_groups(4) for line in lines)
    assert extract(page, ROWS[chosen], FIELDS) == set(ROWS)


@SEEDS
def test_a_comparison_table_with_a_column_for_each_record(chosen):
    page = "".join(
        "<table>"
        + "".join(f"<tr><th>{name}" + each(f"<td>{{{f}}}", group) for f, name in enumerate(FIELDS))
        + "</table>"
        for group in in_groups(6)
    )
    assert extract(page, ROWS[chosen], FIELDS) == set(ROWS)


@SEEDS
@pytest.mark.parametrize("head", ["", "<tr><th>Title<th>Author<th>Price"])
def test_a_cell_that_spans_rows_is_a_value_of_each(head, chosen):
    lines = (
        f"<tr><td>{title}" + f"<td rowspan=3>{author}" * (n % 3 == 0) + f"<td>{price}"
        for n, (title, author, price) in enumerate(SERIES)
    )
    assert extract(f"<table>{head}{''.join(lines)}", SERIES[chosen], FIELDS) == set(SERIES)


def test_a_title_beside_several_lines_of_its_record():
    page = "<table>" + each("<tr><td rowspan=2>{0}<td>Author:<td>{1}<tr><td>Price:<td>{2}", ROWS)
    assert extract(page, ROWS[:3], FIELDS) == set(ROWS)


def test_columns_in_another_order_on_another_page():
    pages = {
        "/1.html": "<table><tr><th>Title<th>Author<th>Price" + each(PLAIN, ROWS[:18]),
        "/2.html": "<table><tr><th>Author<th>Title<th>Year<th>Price"
        + each("<tr><td>{1}<td>{0}<td>1999<td>{2}", ROWS[18:]),
    }
    assert extract(pages, ROWS[:3], FIELDS) == set(ROWS)


@pytest.mark.parametrize(
    "between", ["<tr><td><b>Book</b><td><b>Writer</b><td><b>Cost</b>", "<tr><td colspan=3>Shelf {letter}"]
)
def test_repeated_headers_and_dividers_are_no_records(between):
    parts = (between.format(letter="ABCD"[n]) + each(PLAIN, group) for n, group in enumerate(in_groups(6)))
    assert extract("<table>" + "".join(parts), ROWS[:3], FIELDS) == set(ROWS)


@pytest.mark.parametrize("foot", ["<tr><td>Total<td>412", "<tr><td>合计<td>412"])
def test_a_row_that_sums_up_the_table_is_no_record(foot):
    rows = [(title, str(11 + 7 * n)) for n, (title, *_) in enumerate(ROWS)]
    assert extract("<table>" + each("<tr><td>{0}<td>{1}", rows) + foot, rows[:3], ("title", "loans")) == set(rows)


def test_a_header_of_other_elements_is_told_by_its_class():
    rows = [("Cook", "Elmton"), ("Driver", "Ashby"), ("Baker", "Oakham"), ("Nurse", "Birchley"), ("Clerk", "Firton")]
    line = "<div class='line {}'><span class=a>{}</span><span class=b>{}</span></div>"
    page = line.format("list-head", "Position", "Place") + "".join(line.format("", *row) for row in rows)
    assert extract(page, rows[:3], ("job", "town")) == set(rows)


def test_a_first_record_with_a_link_is_no_header_whatever_its_class():
    rows = [("Cook", "Elmton"), ("Driver", "Ashby"), ("Baker", "Oakham"), ("Nurse", "Birchley"), ("Clerk", "Firton")]
    line = "<div class='line {}'><a class=a href=/job>{}</a><span class=b>{}</span></div>"
    page = "".join(line.format("head-story" * (n == 0), *row) for n, row in enumerate(rows))
    assert extract(page, rows[1:4], ("job", "town")) == set(rows)
