"""Each case gives a few seeds and some pages, and expects exactly the right rows."""

import json
from html import escape

import pytest

from tests.support.books import make_books
from tests.support.situations import BOOKS, ITEM, each, extract


def test_the_textbook_case():
    adjectives = ["Famous", "Young", "American", "Irish", "Witty"]
    first = "".join(f"<h2>{a} writer {b[0]} wrote {b[1]} book</h2>" for a, b in zip(adjectives, BOOKS, strict=False))
    second = "<h2>As everyone knows, the writer H. G. Wells wrote The Time Machine book</h2>"
    assert extract({"/1.html": first, "/2.html": second}, BOOKS[:2]) == set(BOOKS[:6])


def test_chinese_sentences_in_one_paragraph():
    books = [("鲁迅", "呐喊"), ("老舍", "骆驼祥子"), ("曹雪芹", "红楼梦"), ("施耐庵", "水浒传"), ("蒲松龄", "聊斋志异")]
    page = "<p>" + "".join(f"{lead}作家{a}写了《{t}》。" for lead, (a, t) in zip("新名老大好", books, strict=True))
    assert extract(page, books[:3]) == set(books)


@pytest.mark.parametrize(
    "template",
    [
        '<a href="/b/{n}" data-writer="{0}" title="{1}">see</a>',
        "<p>{1} / {0} / 19{n}0 / Paperback</p>",
        '<li class="row-{n}" id="item_{n}"><b id="t{n}">{1}</b> <i>{0}</i></li>',
        "<b>{1}</b> by <i>{0}</i><br>",
        "<dl><dt>{1}</dt><dd>{0}</dd></dl>",
        "<h3>{1}</h3><p>Author: {0}</p><p>Pages: 3{n}1</p><hr>",
        "<div><span>{n}.</span> <a href='/b/{n}'>{1}</a> ({0})</div>",
    ],
)
def test_common_layouts(template):
    page = f"<title>Books</title><a href='/'>Home</a><h1>Our books</h1><div>{each(template)}</div><p>Contact us</p>"
    assert extract(page, BOOKS[1:4]) == set(BOOKS)


@pytest.mark.parametrize(
    ("typed", "written", "shown"),
    [
        ("Little  Women", "Little&nbsp;\n Women", "Little Women"),
        ("LITTLE women", "Little Women", "Little Women"),
        ("Sense & Sensibility", "Sense &amp; Sensibility", "Sense & Sensibility"),
        ("Gulliver's Travels", "Gulliver&rsquo;s Travels", "Gulliver’s Travels"),
        ("Catch 22 (new)", "Ｃａｔｃｈ　２２（ｎｅｗ）", "Ｃａｔｃｈ ２２（ｎｅｗ）"),
        ("三国演义", "三國演義", "三國演義"),
        ("The\u0301re\u0300se Raquin", "Th&eacute;r&egrave;se Raquin", "Thérèse Raquin"),
        ("C++ (a.*b) [2nd] $5?", "C++ (a.*b) [2nd] $5?", "C++ (a.*b) [2nd] $5?"),
        ("1984", "1984", "1984"),
        ("War and Peace", "<b>W</b>ar <i>and</i> Peace", "War and Peace"),
    ],
)
def test_a_seed_may_be_spelled_otherwise_than_the_page(typed, written, shown):
    page = each(ITEM, [*BOOKS, ("Some One", written)])
    assert extract(page, [BOOKS[0], ("Some One", typed)]) == {*BOOKS, ("Some One", shown)}


def test_prices_that_repeat_and_span_tags():
    prices = ["€ 7.600,-", "€ 950,-", "€ 7.600,-", "€ 7.600,-", "€ 12.000,-", "€ 950,-", "€ 7.600,-", "€ 80,-"]
    rows = [(title, price) for (_, title), price in zip(BOOKS, prices, strict=True)]
    page = each("<div><h4>{0}</h4><p><i>€</i> <b>{1}</b>,-</p></div>", [(t, p[2:-2]) for t, p in rows])
    assert extract(page, rows[:3], ("title", "price")) == set(rows)


@pytest.mark.parametrize("mark", ["...", ""])
def test_a_value_cut_short_in_the_text_is_taken_whole_from_an_attribute(mark):
    rows = [(a, t, t if len(t) < 15 else t[:12] + mark) for a, t in BOOKS]
    assert extract(each('<li><a title="{1}">{2}</a> <i>{0}</i></li>', rows), BOOKS[1:4]) == set(BOOKS)
    spaced = [(a, t, shown, "\n" * (t != shown)) for a, t, shown in rows]
    whole = [(a, t) for a, t, shown in rows if t == shown]
    assert extract(each('<li><p class=name><a title="{1}">{2}</a>{3}</p><i>{0}</i>', spaced), whole[:3]) == set(BOOKS)


@pytest.mark.parametrize("script", ['<script type="application/ld+json">%s</script>', "<script>var d = %s;</script>"])
def test_values_that_stand_only_in_a_scripts_json(script):
    books = [*BOOKS, ("鲁迅", "呐喊 <b>&amp;</b>")]
    data = {"site": {"name": "Shop"}, "items": [{"name": t, "author": {"name": a}} for a, t in books]}
    assert extract(script % json.dumps(data), [BOOKS[0], ("鲁迅", "呐喊 &")]) == {*BOOKS, ("鲁迅", "呐喊 &")}


def test_one_fields_value_inside_anothers():
    rows = [("Aesop", "Aesop's Fables"), ("Mark Twain", "Mark Twain's Letters"), ("Grimm", "Grimm Tales"), *BOOKS]
    assert extract(each(ITEM, rows), rows[:3]) == set(rows)


def test_an_exponent_survives_and_a_footnote_mark_drops():
    written = [
        "10<sup>3</sup>",
        "1994<sup><a href='#n'>2</a></sup>",
        "5 m<sup>2</sup>",
        "1200<sup>[4]</sup>",
        "7",
        "2006<sup>1</sup>",
    ]
    rows = list(zip([title for _, title in BOOKS], ["10³", "1994", "5 m²", "1200", "7", "2006"], strict=False))
    page = "<table>" + each("<tr><td>{0}<td>{1}", [(t, w) for (t, _), w in zip(rows, written, strict=True)])
    assert extract(page, rows[1:4], ("title", "size")) == set(rows)


@pytest.mark.parametrize(
    ("whole", "lacking"),
    [
        (ITEM, "<li><h3>{1}</h3></li>"),
        ("<b>{1}</b> by <i>{0}</i><br>", "<b>{1}</b><br>"),
        ("<tr><td>{1}<td>{0}<td>Paperback", "<tr><td>{1}<td><td>Paperback"),
        (
            "<div><h3>{1}</h3><p><b>Author:</b> {0}<p><b>Press:</b> Old House</div>",
            "<div><h3>{1}</h3><p><b>Press:</b> Old House</div>",
        ),
    ],
)
def test_a_missing_field_stays_empty(whole, lacking):
    page = (
        "<table>" * whole.startswith("<tr")
        + each(whole, BOOKS[:4])
        + each(lacking, BOOKS[4:5])
        + each(whole, BOOKS[5:])
    )
    assert extract(page, BOOKS[:3]) == {*BOOKS[:4], ("", BOOKS[4][1]), *BOOKS[5:]}


def test_an_optional_line_that_shifts_the_lines_after_it():
    rows = [(title, str(1810 + 9 * n)) for n, (_, title) in enumerate(BOOKS)]
    lines = [(title, "Second edition<br>" * (n > 4), year) for n, (title, year) in enumerate(rows)]
    assert extract(each("<p>{0}<br>{1}{2}<br>In stock</p>", lines), rows[:3], ("title", "year")) == set(rows)


def test_equal_values_in_two_fields_and_rows_that_differ_in_one():
    rows = [
        ("Emma", "5", "5"),
        ("Kim", "7", "7"),
        ("Ivanhoe", "3", "9"),
        ("Emma", "5", "6"),
        ("Emma", "4", "5"),
        ("She", "1", "1"),
    ]
    assert extract("<table>" + each("<tr><td>{0}<td>{1}<td>{2}", rows), rows[:3], ("title", "new", "used")) == set(rows)


def test_alternating_classes_and_a_differently_styled_first_row():
    rows = [(a, t, "odd" if n % 2 else "even") for n, (a, t) in enumerate(BOOKS)]
    first = f'<tr class="top"><td class="t best"><b>{BOOKS[0][1]}</b><td class=a><em>{BOOKS[0][0]}</em>'
    page = "<table>" + first + each('<tr class="{2}"><td class="t {2}">{1}<td class=a>{0}', rows[1:])
    assert extract(page, BOOKS[1:6:2]) == set(BOOKS)


@pytest.mark.parametrize("header", ["<th>Writer<th>Work", "<td>Author<td>Title", "<td><b>Writer</b><td><b>Work</b>"])
def test_a_header_row_is_no_record(header):
    assert extract(f"<table><tr>{header}" + each("<tr><td>{0}<td>{1}"), BOOKS[2:5]) == set(BOOKS)


@pytest.mark.parametrize("picks", [(0, 1, 4), (1, 4, 7), (0, 3, 6)])
@pytest.mark.parametrize(
    "group", ["<h2>{0}</h2><ul>{1}</ul>", "<section><h3>{0}</h3><div><ul>{1}</ul></div></section>"]
)
def test_a_value_in_a_heading_above_its_rows(group, picks):
    rows = [(BOOKS[n // 3][0], title) for n, (_, title) in enumerate(BOOKS)]
    groups = [(rows[n][0], each("<li>{1}</li>", rows[n : n + 3])) for n in (0, 3, 6)]
    assert extract("<h1>Library</h1>" + each(group, groups), [rows[n] for n in picks]) == set(rows)


def test_a_field_with_several_values_gives_a_tuple_for_each():
    authors = {"Emma": ["Jane Austen"], "Manifesto": ["Karl Marx", "Friedrich Engels"], "Kim": ["Rudyard Kipling"]}
    authors |= {"Gilded Age": ["Mark Twain", "Charles Warner"], "She": ["Rider Haggard"]}
    page = each(ITEM, [(" and ".join(f"<a href='/a'>{a}</a>" for a in names), t) for t, names in authors.items()])
    rows = {(author, title) for title, names in authors.items() for author in names}
    assert extract(page, [("Jane Austen", "Emma"), ("Karl Marx", "Manifesto"), ("Rudyard Kipling", "Kim")]) == rows


def test_two_fields_with_several_values_are_not_multiplied():
    def record(title, authors, tags):
        people, labels = (
            ", ".join(f"<a class={kind}>{v}</a>" for v in vs) for kind, vs in (("by", authors), ("tag", tags))
        )
        return f"<div><h3>{title}</h3><p>{people}</p><p>{labels}</p></div>"

    single = [(title, author, f"Topic {'ABCDEFGH'[n]}") for n, (author, title) in enumerate(BOOKS)]
    page = "".join(record(t, [a], [g]) for t, a, g in single)
    page += record("Manifesto", ["Karl Marx", "Friedrich Engels"], ["Topic X", "Topic Y"])
    both = {("Manifesto", "Karl Marx", "Topic X"), ("Manifesto", "Friedrich Engels", "Topic Y")}
    assert extract(page, single[:3], ("title", "author", "tag")) == {*single, *both}


def test_a_link_is_given_absolute_and_written_relative():
    rows = [(f"http://books.test/book/{n}.html?lang=en&id={n}", title) for n, (_, title) in enumerate(BOOKS)]
    page = '<a href="/">Home</a><ul>' + each('<li><a href="../book/{n}.html?lang=en&amp;id={n}">{1}</a>') + "</ul>"
    assert extract({"/list/all.html": page}, rows[:3], ("link", "title")) == set(rows)


def test_what_seeds_share_by_accident_does_not_narrow_the_pattern():
    rows = [("Ann Able", "Apples", "1994"), ("Al Amis", "Arrows", "1994"), ("Ada Ash", "Aprons", "1994")]
    rows += [(author, title, str(1850 + n)) for n, (author, title) in enumerate(BOOKS)]
    assert extract(
        each("<p>{1} by {0} (July {2})</p>", rows[:5]) + each("<p>{1} by {0} (May {2})</p>", rows[5:]),
        [r[:2] for r in rows[:3]],
    ) == {r[:2] for r in rows}
    assert extract(each("<p>{1}, {2}</p>", rows), [r[1:] for r in rows[:3]], ("title", "year")) == {r[1:] for r in rows}


def test_pages_of_one_record_with_side_lists_and_shifting_labels():
    def page(n, author, title):
        side = each("<li><a href='#'>{1}</a> <span>{0}</span>", [BOOKS[(n + step) % 8] for step in (1, 2)])
        extra = "<li>Series: Classics" * (n % 3 == 2)
        facts = f"<ul>{extra}<li>Author: {author}<li>Year: {1800 + n}</ul>"
        return f"<title>{title} | Shop</title><ul class=also>{side}</ul><h1>{title}</h1>{facts}"

    pages = {f"/book/{n}.html": page(n, *book) for n, book in enumerate(BOOKS)} | {"/about.html": "<h1>About us</h1>"}
    rows = [(*book, str(1800 + n)) for n, book in enumerate(BOOKS)]
    assert extract(pages, [rows[0], rows[1], rows[3]], ("author", "title", "year")) == set(rows)


def test_one_field_and_twelve():
    page = "<ul class=menu><li><a>Home</a><li><a>About us</a></ul><div>" + each("<p><b>{1}</b> by <b>{0}</b></p>")
    assert extract(page, [book[1:] for book in BOOKS[:3]], ("title",)) == {book[1:] for book in BOOKS}
    wide = [(title, *(str((n + 2) * (f + 3) % 17) for f in range(11))) for n, (_, title) in enumerate(BOOKS)]
    table = "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in wide)
    assert extract(table, wide[:4], [f"field {n}" for n in range(12)]) == set(wide)


def test_a_remark_or_old_price_marked_up_beside_a_figure_is_left_out():
    rows = [(title, f"${n + 5}.95") for n, (_, title) in enumerate(BOOKS)]
    cells = [
        (t, {5: f"{p}<small> (save 20%)</small>", 6: f"<s>$99.00</s> {p}"}.get(n, p)) for n, (t, p) in enumerate(rows)
    ]
    assert extract(each("<li><h3>{0}</h3><p>{1}</p>", cells), rows[:3], ("title", "price")) == set(rows)


def test_a_full_stop_ends_a_value_but_an_initial_does_not():
    rows = [(a + (". With notes" if n == 1 else "") + ".", t) for n, (a, t) in enumerate(BOOKS)]
    assert extract(each("<li><h3>{1}</h3><p>{0}</p>", rows), BOOKS[:3]) == set(BOOKS)


def test_a_gap_is_not_filled_from_the_next_records_heading():
    record = "<tr><td><table><tr><td colspan=2><b><a>{1}</a></b><tr><td colspan=2>{0}</table>"
    rows = [*BOOKS[:5], ("", BOOKS[5][1]), *BOOKS[6:]]
    assert extract("<table>" + each(record, rows), BOOKS[:3]) == set(rows)


def test_a_heading_loses_its_permalink_and_a_label_its_action_link():
    record = '<div><h3>{1}<a href="#{n}">¶</a></h3><p><span>By:</span> {0}{2}</p></div>'
    rows = [(*book, " | <a href='/m'>Write to them</a>" * (n > 4)) for n, book in enumerate(BOOKS)]
    assert extract(each(record, rows), BOOKS[:3]) == set(BOOKS)


def test_a_look_alike_relation_in_the_same_template_stays_out():
    films = [(escape(director), title) for director, title in make_books(8)]
    table = "<table><tr><th>{}<th>Title{}</table>"
    tables = table.format("Author", each("<tr><td>{0}<td>{1}")) + table.format(
        "Director", each("<tr><td>{0}<td>{1}", films)
    )
    assert extract(tables, BOOKS[:3]) == set(BOOKS)
    assert extract({"/books/1.html": each(ITEM), "/films/1.html": each(ITEM, films)}, BOOKS[:3]) == set(BOOKS)


def test_ten_thousand_rows_of_which_a_thousand_share_a_value():
    rows = [("Anon Ymous" if n % 10 == 0 else author, title) for n, (author, title) in enumerate(make_books(10_000))]
    assert extract(each(ITEM, rows), [rows[0], rows[5000], rows[9999]]) == set(rows)


def test_a_template_may_leave_long_runs_of_blanks_around_a_link():
    page = each("<li><div>" + " \n" * 50_000 + "<a>{1}</a></div><span class=author>{0}</span></li>")
    page = page.replace("Wild</a>", "Wild</a><i>Gift</i>")
    assert extract(page, BOOKS[:3]) == set(BOOKS)
