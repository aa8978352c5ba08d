"""Most records are built as the examples are. The later ones here are not quite."""

import pytest

from tests.extraction.test_look_alikes import table_of
from tests.support.books import make_books
from tests.support.situations import BOOKS, each, extract

ROWS = make_books(24)
REGULAR = 18
PRICED = [(title, f"${7 + 3 * n}.{n + 10}") for n, (_, title) in enumerate(ROWS)]


def mixed(usual, irregular, rows=ROWS):
    return [(usual if n < REGULAR else irregular).format(*row) for n, row in enumerate(rows)]


def as_pages(records):
    return {f"/{n}.html": record for n, record in enumerate(records)}


def test_a_tag_beside_a_linked_title_is_no_part_of_it():
    rows = mixed("<tr><td><a>{1}</a><td>{0}", "<tr><td><a>{1}</a><em>solved</em><td>{0}")
    rows[9] = rows[9].replace("<a>", "").replace("</a>", "")
    assert extract("<table><tr><th>Topic<th>By" + "".join(rows), ROWS[:3]) == set(ROWS)


@pytest.mark.parametrize("two", ["<a>{0}</a><br><a>Ann Lee</a>", "<ul><li><a>{0}</a><li><a>Ann Lee</a></ul>"])
def test_several_links_under_one_label_are_several_values(two):
    frame = "<h1>{1}</h1><table><tr><th>Written by<td>%s<tr><th>Bound by<td><a>The Press</a></table>"
    second = {("Ann Lee", title) for _, title in ROWS[REGULAR:]}
    assert extract(as_pages(mixed(frame % "<a>{0}</a>", frame % two)), ROWS[:3]) == {*ROWS, *second}


def test_several_names_each_with_its_details():
    item = "<li><span class=name>%s</span><span class=place>Leeds</span>"
    usual = "<h1>{1}</h1><ul class=people>" + item % "{0}"
    second = {("Ann Lee", title) for _, title in ROWS[REGULAR:]}
    assert extract(as_pages(mixed(usual, usual + item % "Ann Lee")), ROWS[:3]) == {*ROWS, *second}


def test_a_labels_empty_cell_is_not_filled_with_the_next_label():
    frame = "<h1>{1}</h1><table><tr><td><b>作者：</b><td>%s<td><b>发布日期：</b><td>2025-01-15</table>"
    empty = {("", title) for _, title in ROWS[REGULAR:]}
    assert extract(as_pages(mixed(frame % "{0}", frame % "")), ROWS[:3]) == {*ROWS[:REGULAR], *empty}


def test_a_chinese_label_is_matched_whole():
    rows = [(title, f"ZC-{100 + n}") for n, (_, title) in enumerate(ROWS)]
    usual = "<h1>{0}</h1><p>项目编号：{1}</p>"
    pages = as_pages(mixed(usual, usual.replace("<p>", "<p>备案号：BA-7</p><p>"), rows))
    assert extract(pages, rows[:3], ("title", "number")) == set(rows)


def test_a_label_worded_as_the_user_named_the_field():
    frame = "<h1>{1}</h1><dl><dt>Shelf<dd>Upstairs<dt>%s<dd>{0}</dl>"
    assert extract(as_pages(mixed(frame % "Written by", frame % "Author")), ROWS[:3]) == set(ROWS)


def test_a_price_that_is_struck_out_is_passed_over():
    usual = "<h1>{0}</h1><p class=price><span class=amount>{1}</span></p>"
    sale = usual.replace("<span", "<span class='amount compare'>$99.00</span><span")
    assert extract(as_pages(mixed(usual, sale, PRICED)), PRICED[:3], ("title", "price")) == set(PRICED)


def test_a_like_figure_beside_the_first_is_no_second_value():
    rows = [(title, str(11 + 7 * n)) for n, (_, title) in enumerate(ROWS)]
    usual = "<li><h3>{0}</h3><p><a class=count>{1}</a></p>"
    page = "".join(mixed(usual, usual.replace("</p>", "<a class=count>5</a></p>"), rows))
    assert extract(page, rows[:3], ("title", "stars")) == set(rows)


def test_a_table_of_another_width_does_not_continue_the_examples():
    page = "<table><tr><th>Title<th>Shelf<th>Author" + each("<tr><td>{1}<td>A<td>{0}", ROWS) + "</table>"
    page += "<table>" + each("<tr><td>{1}<td>{0}", [("Main Hall", "Reading Room"), ("East Wing", "Map Room")])
    assert extract(page, ROWS[:3]) == set(ROWS)


@pytest.mark.parametrize(
    "item", ["<li><b>{value}</b><small>{name}</small>", "<li><svg class=icon-{name}></svg><span>{value}</span>"]
)
def test_a_label_under_its_value_or_an_icon_before_it(item):
    def facts(**values):
        return "<h1>{1}</h1><ul>" + "".join(item.format(name=name, value=value) for name, value in values.items())

    usual, irregular = facts(writer="{0}", binding="Cloth"), facts(award="Gold Medal", writer="{0}", binding="Cloth")
    assert extract(as_pages(mixed(usual, irregular)), ROWS[:3]) == set(ROWS)


def test_a_figure_ends_where_the_next_label_begins():
    rows = [(title, f"0571-8515{n:04}") for n, (_, title) in enumerate(ROWS)]
    usual = "<li><h3>{0}</h3><p>电话：{1}</p>"
    page = "".join(mixed(usual, usual.replace("</p>", " 传真：0571-88480032</p>"), rows))
    assert extract(page, rows[:3], ("title", "phone")) == set(rows)


def test_a_tag_before_a_heading_is_no_part_of_it():
    usual = "<h1>{1}</h1><p class=by>{0}</p>"
    pages = as_pages(mixed(usual, usual.replace("<h1>", "<h1><span class=label>Archived</span> ")))
    assert extract(pages, ROWS[:3]) == set(ROWS)


def test_a_cut_is_made_in_the_narrowest_element():
    rows = [(f"{n // 5 + 1}.{n % 5 + 1}", title) for n, (_, title) in enumerate(make_books(40))]
    usual = "<div class=figure><p class=title>Figure {0}. {1}</p><div><img></div></div>"
    figures = mixed(usual, usual.replace("<img>", "<img><p>As seen in Leeds</p>"), rows)
    assert table_of(as_pages(figures[n] + figures[n + 1] for n in range(0, 40, 2)), rows[:3], ("no", "title")) == set(
        rows
    )


def test_the_first_record_lacks_the_paragraph_that_parts_the_others():
    page = "<h2>Books</h2><hr>" + "<p>".join(
        f"<font>{title}</font><br>by<br><i>{author}</i>" for author, title in BOOKS
    )
    assert extract(page, BOOKS[2:5]) == set(BOOKS)


def test_a_record_whose_name_has_no_link():
    rows = [(title, "Lent" if n % 3 else "In") for n, (_, title) in enumerate(BOOKS)]
    page = each("<li><a class=name>{0}</a> <i>{1}</i> <span>New</span>", rows)
    later = page.replace("<a class=name>The Time Machine</a>", "<span class=name>The Time Machine</span>")
    assert extract(page, rows[:3], ("title", "state"), later={"/2.html": later}) == set(rows)


def test_a_link_after_an_e_mail_address_is_no_second_address():
    rows = [(author, f"{author.split()[-1].lower()}@mail.test") for author, _ in BOOKS]
    home = "<dd><a href=/home>Home Page</a>"
    page = "".join(f"<dt>{a}<dd><a href=/m>{mail}</a>{home * (n == 5)}" for n, (a, mail) in enumerate(rows))
    assert extract(f"<dl>{page}</dl>", rows[:3], ("name", "mail")) == set(rows)


def test_a_labelled_line_wins_over_a_link_that_the_seeds_have_in_it():
    def item(n, author, title):
        name = f"{author}<br><a href=/shop>Corner Bookshop</a>" if n % 3 == 2 else f"<a href=/who>{author}</a>"
        return f"<div><h3>{title}</h3><p>Editor: {rows[n - 4][0]}<br>Writer: {name}</p></div>"

    rows = make_books(20)
    assert extract("".join(item(n, *row) for n, row in enumerate(rows)), rows[:9:3]) == set(rows)


def test_a_span_that_every_record_has_with_the_links_class_starts_no_record():
    rows = [(title, "Lent" if n % 3 else "In") for n, (_, title) in enumerate(BOOKS)]
    page = each("<li><a class=small>{0}</a> <span class=small>Shelf mark</span> <i>{1}</i>", rows)
    assert extract(page, rows[:3], ("title", "state")) == set(rows)
