"""The examples stand in several places, or other things stand where they do."""

import pytest

from dipre_spider.api import learn
from dipre_spider.bootstrap.teaching import Teaching
from dipre_spider.bootstrap.unstored import LearnFrom
from dipre_spider.extraction.documents import Document, pack
from dipre_spider.extraction.meanings import infer_type
from dipre_spider.extraction.schema import Schema
from tests.support.books import make_books
from tests.support.situations import BOOKS, ITEM, each, extract


def own_pages(template, rows=BOOKS, name="/{n}.html"):
    return {name.format(n=n): template.format(*row, n=n) for n, row in enumerate(rows)}


def table_of(pages, seeds, fields=("author", "title"), *, typed=False):
    """The accepted rows, which unlike `extract` also depend on what the site's other patterns read."""
    documents = [Document(f"http://books.test{path}", pack(html.encode()), "utf-8") for path, html in pages.items()]
    types = tuple(map(infer_type, zip(*seeds, strict=True))) if typed else ()
    learnt = LearnFrom(Teaching(Schema(fields, types=types), seeds))(documents)
    return {values for rows in learnt.rows.values() for values in rows.values()}


def test_a_heading_is_found_among_many_bare_copies_of_the_value():
    pages = own_pages("<h1>The novel {1}</h1><p class=by>{0}</p>")
    for n, (_, title) in enumerate(BOOKS[:3]):
        pages[f"/{n}.html"] += f"<p>See <code>{title}</code></p>" * 40
    assert extract(pages, BOOKS[:3]) == set(BOOKS)


def test_a_value_that_also_stands_in_the_examples_titles():
    rows = [("Mozart 2", "2"), ("Route 2 Nowhere", "2"), ("The 2 of Us", "2"), ("Catch 22", "1"), ("Emma", "4")]
    page = each("<div><div><em><h2><a>{0}</a></h2></em></div><p><span>from {1} shops</span></p></div>", rows)
    assert extract(page, rows[:3], ("title", "shops")) == set(rows)


def test_two_fields_with_one_value_in_every_example():
    rows = [(name, name) for name in ("Alder", "Birch", "Cedar")] + [("Dogwood", "Cornus"), ("Elm", "Ulmus")]
    pages = own_pages("<h1>{0}</h1><p>A tree.</p><p>Filed under {1} in the index.</p>", rows)
    assert extract(pages, rows[:3], ("name", "file")) == set(rows)


def test_a_neighbouring_field_is_no_label():
    rows = [("Agatha Christie", title) for title in ("Curtain", "Nemesis", "Endless Night")] + BOOKS[:4]
    noise = "".join(f"<tr><td><b><a>{word}</a></b>" for word in ("Help", "Basket", "Offers", "Contact"))
    page = f"<table>{noise}</table><table>" + each("<tr><td><b><a>{1}</a></b><br><a href='/by/{n}'>{0}</a>", rows)
    assert extract(page, rows[:3]) == set(rows)


def test_a_missing_number_is_not_taken_from_another_line():
    rows = [(title, f"{n + 2}24") for n, (_, title) in enumerate(BOOKS)]
    pages = own_pages("<h1>{0}</h1><ul><li><b>Binding {n}:</b> {1} pages<li><b>ISBN:</b> 0307746{n}1</ul>", rows)
    for n, binding in enumerate(["Paperback", "Hardcover", "Spiral"]):
        pages[f"/{n}.html"] = pages[f"/{n}.html"].replace(f"Binding {n}", binding)
    pages["/7.html"] = pages["/7.html"].replace("<li><b>Binding 7:</b> 924 pages", "")
    assert extract(pages, rows[:3], ("title", "pages")) == {*rows[:7], (rows[7][0], "")}


def test_the_next_items_of_a_list_are_other_fields_if_they_have_other_labels():
    rows = [(f"{name} College", f"{n + 1},20{n}") for n, name in enumerate("Ash Beech Cedar Elm Fir Oak".split())]
    pages = own_pages("<h1>{0}</h1><h3>Size</h3><ul><li>Students: {1}<li>Staff: 1,1{n}0</ul>", rows)
    pages["/0.html"] = pages["/0.html"].replace("Students", "Pupils").replace("<li>Staff: 1,100", "")
    assert extract(pages, rows[:3], ("college", "students")) == set(rows)


def test_a_cell_of_a_cross_table():
    rows = [(f"{name} College", f"6{n}%") for n, name in enumerate("Ash Beech Cedar Elm Fir Oak".split())]
    table = "<table><tr><th><th>Total<th>Men<tr><td>Admitted<td>{1}<td>5{n}%<tr><td>Enrolled<td>3{n}%<td>2{n}%</table>"
    pages = own_pages("<h1>{0}</h1>" + table, rows)
    pages["/5.html"] = pages["/5.html"].replace("<tr><td>Admitted<td>65%<td>55%", "")
    assert extract(pages, rows[:3], ("college", "admitted")) == {*rows[:5], ("Oak College", "")}


def test_a_header_that_says_more_than_the_examples_did():
    row = "<tr><td>{0}<td>{1}"
    page = f"<table><tr><th>Author<th>Title{each(row, BOOKS[:5])}</table>"
    page += f"<table><tr><th>Author<th>Book title{each(row, BOOKS[5:])}</table>"
    assert extract(page, BOOKS[:3]) == set(BOOKS)


def test_rows_whose_anchor_has_one_more_tag_around_it():
    books = make_books(20)
    cells = [(a, f"<strong><a>{t}</a></strong>" if n > 16 else f"<a>{t}</a>") for n, (a, t) in enumerate(books)]
    page = "<p><a>Home</a> <a>Help</a></p><table>" + each("<tr><td class=t>{1}<td class=a>{0}", cells)
    assert extract(page, books[:3]) == set(books)


def test_links_that_the_examples_happen_to_share():
    books = make_books(40)
    folders = ["hot" if n % 5 == 0 else f"shelf{'abcd'[n % 4]}" for n in range(40)]
    rows = [(*book, folder) for book, folder in zip(books, folders, strict=True)]
    page = "<dl>" + each("<dt><a href='/{2}/{n}.html'>{1}</a><dd>{0}", rows)
    assert extract(page, [books[0], books[10], books[25]]) == set(books)


def test_pages_of_another_kind_give_no_half_rows():
    pages = own_pages("<h2 class=t>{1} ({0})</h2>", make_books(12), "/book_{n}_info.html")
    pages["/about_us.html"] = "<h2 class=t>Who we are</h2>"
    assert extract(pages, make_books(12)[:3]) == set(make_books(12))


def test_related_items_on_a_records_own_page_are_not_its_rows():
    books = make_books(24)
    pages = own_pages("<title>{1}</title><h1>{1}</h1><p class=by>{0}</p>", books[:12])
    pages = {
        path: f"{html}<ul>{each(ITEM, books[9 + n : 12 + n])}</ul>" for n, (path, html) in enumerate(pages.items())
    }
    pages["/basket.html"] = f"<ul>{each(ITEM, books[4:9])}</ul>"
    assert table_of(pages, books[:3]) == set(books[:12])


def test_a_copy_of_the_table_does_not_make_every_table_a_source():
    row = "<tr><td>{0}<td>{1}"
    others = [("Debian Linux", "Stable Release"), ("Free BSD", "Rolling Release"), ("Plan Nine", "Fourth Edition")]
    pages = {
        "/a.html": f"<table><tr><th>Author<th>Title{each(row)}</table>",
        "/b.html": f"<div><table>{each(row.replace('<td>', '<td><p>'), BOOKS[3:])}</table></div>",
        "/c.html": f"<div><table>{each(row.replace('<td>', '<td><p>'), others)}</table></div>",
    }
    assert table_of(pages, BOOKS[:3]) == set(BOOKS)


@pytest.mark.parametrize(
    ("template", "odd", "expected"),
    [
        ("<p><code>{0}</code> — {1}</p>", "Use of <code>with</code> blocks", "Use of with blocks"),
        ("<p><b>{0}</b><span>({1})</span></p>", "Dune", "Dune"),
    ],
)
def test_markup_inside_a_value_that_no_example_had(template, odd, expected):
    page = each(template) + template.format("Ann Other", odd).replace("<span>(", "<span>: A Saga (")
    assert extract(page, BOOKS[:3]) == {*BOOKS, ("Ann Other", expected)}


def test_a_label_that_only_other_rows_spell_out():
    labelled = [(f"<span class=l>作者：</span>{author}", title) for author, title in BOOKS[5:]]
    assert extract(each("<li><h3>{1}</h3><p class=a>{0}</p>", BOOKS[:5] + labelled), BOOKS[:3]) == set(BOOKS)


def test_a_first_sentence():
    rows = [(title, f"A novel by {author}.") for author, title in BOOKS]
    more = ["It sold well.", "Critics, at first, were cold.", "", "A film followed. And another."] * 2
    page = "".join(f"<h3>{t}</h3><p>{first} {rest}</p>" for (t, first), rest in zip(rows, more, strict=True))
    assert extract(page, rows[:3], ("title", "summary")) == set(rows)


def test_a_comma_that_only_some_examples_have_after_them():
    tails = [",", "", "", ",", "", "", "", ","]
    rows = [(*book, tail) for book, tail in zip(BOOKS, tails, strict=True)]
    pages = own_pages("<h1>{1}</h1><p>It was written by {0}{2} &lt;a{n}@books.test&gt;.</p>", rows)
    assert extract(pages, BOOKS[:3]) == set(BOOKS)


def test_a_bookmark_before_the_value():
    items = [f"<dt>{t}<dd>{'<span id=x></span>' * (n == 6)}<p>{a}</p><p>Ed Itor</p>" for n, (a, t) in enumerate(BOOKS)]
    assert extract("<dl>" + "".join(items), BOOKS[:3]) == set(BOOKS)


def test_an_xhtml_frame_does_not_swallow_the_page():
    assert extract(f'<iframe src="/ad" /><ul>{each(ITEM)}</ul>', BOOKS[:3]) == set(BOOKS)


def test_the_rows_of_a_long_list_that_lie_outside_the_excerpt():
    books = make_books(4000)
    pages = {"http://books.test/": f"<ul>{each(ITEM, books)}</ul>"}
    patterns = learn(pages, [{"author": a, "title": t} for a, t in (books[5], books[2100], books[3990])])
    assert len(list(patterns.apply(pages["http://books.test/"], "http://books.test/"))) == 4000


@pytest.mark.parametrize("listed", [False, True])
@pytest.mark.parametrize("picks", [(0, 1, 2), (0, 2, 5)])
def test_a_price_that_stands_elsewhere_when_it_is_reduced(listed, picks):
    rows = [(title, f"${n + 5}.99") for n, (_, title) in enumerate(BOOKS)]
    reduced = "<div class=was>List price: $2{n}.00</div><div class=sale>Your price: {1}</div>"
    prices = ["<p class=plain><b>{1}</b></p>" if n % 3 == 2 else reduced for n in range(8)]
    cards = [f"<div><h1>{{0}}</h1>{price}</div>".format(*rows[n], n=n) for n, price in enumerate(prices)]
    pages = "".join(cards).replace("h1", "h3") if listed else {f"/{n}.html": card for n, card in enumerate(cards)}
    assert extract(pages, [rows[n] for n in picks], ("title", "price")) == set(rows)


def test_a_unit_price_inside_the_price_of_some_rows():
    rows = [(title, f"{n + 5},90 €") for n, (_, title) in enumerate(BOOKS)]
    remarks = [(*row, "<small>1 l (2,10 € / l)</small>" * (n == 6)) for n, row in enumerate(rows)]
    page = each("<li><h3>{0}</h3><p class=price><span>{1} {2}</span></p>", remarks)
    assert extract(page, rows[:3], ("title", "price")) == set(rows)


@pytest.mark.parametrize(
    ("markup", "spelling"),
    [
        ("${0}<sup>{1}</sup>", "${0}.{1}"),
        ("US$ {0}.<sup>{1}</sup>", "US$ {0}.{1}"),
        ("{0}<sup>,{1}</sup> €", "{0},{1} €"),
        ("<i>$</i><i>{0}</i><span class=price-fraction>{1}</span>", "${0}.{1}"),
        ("<b>£</b>{0}<sup>{1}</sup>", "£{0}.{1}"),
    ],
)
def test_raised_cents_are_part_of_the_price(markup, spelling):
    prices = [(7 + 31 * n, f"{13 * n + 5:02}"[-2:]) for n in range(len(BOOKS))]
    rows = [(title, spelling.format(*price)) for (_, title), price in zip(BOOKS, prices, strict=True)]
    shown = [(title, markup.format(*price)) for (_, title), price in zip(BOOKS, prices, strict=True)]
    assert extract(each("<div><h3>{0}</h3><p>{1}</p></div>", shown), rows[:3], ("title", "price")) == set(rows)


def test_dashes_between_two_values_may_vary():
    lines = [f"{title} {('-', '--', '–')[n % 3 if n > 2 else 0]} {author}" for n, (author, title) in enumerate(BOOKS)]
    assert extract("<ul>" + "".join(f"<li>{line}" for line in lines), BOOKS[:3]) == set(BOOKS)


def test_a_name_in_a_sentence_ends_at_any_punctuation():
    ends = [" <a@b.test>.", ".", " (of Leeds).", ", with friends."]
    rows = [*BOOKS, ("Ursula K. Le Guin", "Lavinia")]
    shown = [(author + ends[n % 4].replace("<", "&lt;"), title) for n, (author, title) in enumerate(rows)]
    assert extract(own_pages("<h1>{1}</h1><p>It was written by {0}</p>", shown), rows[:3]) == set(rows)


def test_a_figure_of_several_elements_drops_the_remark_after_it():
    rows = [(title, f"{n + 3},50 €") for n, (_, title) in enumerate(BOOKS)]
    shown = [(t, f"{p[:-2]}<i> €</i>" + " <small>(2,00 € / kg)</small>" * (n > 4)) for n, (t, p) in enumerate(rows)]
    page = each("<div><h3>{0}</h3><p class=price>{1}</p></div>", shown)
    assert extract(page, rows[:3], ("title", "price")) == set(rows)


@pytest.mark.parametrize(
    "extra",
    [
        '<span style="display: none">SKU 12</span>',
        "<span hidden>zz</span>",
        "<span class=badge>New</span> ",
        "<i class=material-icons>verified</i>",
        "<svg><title>Award</title></svg>",
        "<noscript>Turn scripts on</noscript>",
    ],
)
def test_what_only_accompanies_a_value_is_left_out(extra):
    shown = [(author, extra * (n > 4) + title) for n, (author, title) in enumerate(BOOKS)]
    assert extract(each(ITEM, shown), BOOKS[:3]) == set(BOOKS)


def test_an_old_price_after_the_new_one():
    rows = [(title, f"${n + 3}.50") for n, (_, title) in enumerate(BOOKS)]
    shown = [(t, f"<b>{p}</b> <span class=price-old>$99.00</span>" if n > 4 else p) for n, (t, p) in enumerate(rows)]
    page = each("<div><h3>{0}</h3><p class=price>{1}<span class=tax>Ex Tax: $1.00</span></p></div>", shown)
    assert extract(page, rows[:3], ("title", "price")) == set(rows)


def test_a_template_that_a_script_would_fill_is_no_record():
    assert extract(each(ITEM, [*BOOKS, ("{{ author }}", "{{ title }}")]), BOOKS[:3]) == set(BOOKS)


def test_a_word_of_an_address_is_no_field_of_a_later_layout():
    rows = [(kind, title) for (_, title), kind in zip(make_books(24), ["novel", "essay", "poem"] * 8, strict=True)]
    pages = {"/all.html": f"<ul>{each('<li><b>{1}</b> <i>{0}</i></li>', rows[:12])}</ul>"}
    page = "<p><a class=up href='/shelf-{0}-all.html'>Up</a></p><h1>{1}</h1>"
    pages |= own_pages(page, [*rows[3:12], ("help", "Opening Hours")], "/page{n}.html")
    assert table_of(pages, rows[:3], ("kind", "title")) == set(rows[:12])
