"""The examples fit several readers, and only one of them is right for the other records."""

from tests.extraction.test_look_alikes import own_pages, table_of
from tests.support.books import make_books
from tests.support.situations import BOOKS, each, extract

MANY = make_books(20)


def test_two_places_outvote_a_labelled_one():
    template = "<title>Shelf - {1} (lent)</title><h1>About {1}</h1><p><b>Ask for:</b> <i>{1}</i></p><u>{0}</u>"
    pages = own_pages(template, MANY)
    for n in (8, 13, 17):
        pages[f"/{n}.html"] = pages[f"/{n}.html"].replace(f"<i>{MANY[n][1]}", "<i>Reserved Volumes")
    assert table_of(pages, MANY[:3]) == set(MANY)


def test_the_fields_name_breaks_a_tie():
    rows = [(title, "Penguin" if n < 18 else "Virago") for n, (_, title) in enumerate(MANY)]
    template = "<h1>{0}</h1><p><b>Stocked by:</b> <i>Penguin</i></p><div>publisher <u>{1}</u></div>"
    patterns_see = own_pages(template, rows[:18])
    assert extract(patterns_see, rows[:3], ("title", "publisher"), own_pages(template, rows)) == set(rows)


def test_the_place_that_spells_a_value_as_the_examples_do():
    pages = {
        f"/{n}.html": f"<h1>{title.upper()}</h1><p>{title} - a novel</p><i>{author}</i>"
        for n, (author, title) in enumerate(MANY)
    }
    assert extract(pages, MANY[:3]) == set(MANY)


def test_a_class_that_spells_the_examples_value_is_no_clue():
    rows = [(title, "novel" if n < 18 else "essay") for n, (_, title) in enumerate(MANY)]
    template = "<h1>{0}</h1><p><span>in stock</span> <span class={1}>{1}</span></p>"
    assert extract(own_pages(template, rows[:18]), rows[:3], ("title", "kind"), own_pages(template, rows)) == set(rows)


def test_one_wrong_seed_where_all_records_have_one_author():
    rows = [("Ann Lee", title) for _, title in MANY]
    pages = own_pages("<h1>{1}</h1><p class=by>{0}</p>", rows)
    assert table_of(pages, [*rows[:4], ("Bo Chen", rows[4][1])]) == set(rows)


def test_a_kind_in_every_title_does_not_make_each_page_one_record():
    item = "<dt><span class=kind>Novel:</span> <b>{1}</b></dt><dd>Lent.</dd>"
    pages = {
        f"/{n}.html": f"<title>Novel list</title><p>Start with <i>{MANY[n][1]}</i></p><dl>{each(item, MANY[n::4])}</dl>"
        for n in range(4)
    }
    rows = [("Novel", title) for _, title in MANY]
    assert table_of(pages, rows[:4], ("kind", "title")) == set(rows)


def test_a_page_that_has_a_value_whole_goes_before_those_with_its_words():
    rows = [(f"Shelving::{name}-Max", "floor") for name in "Red Tan Old New Top Low Big Wet".split()]
    pages = {f"/{n}.html": f"<p>Shelving on floor {n}</p>" for n in range(80)}
    item = (
        "<div><b>{0}</b><p>"
        + "This is set by the staff. " * 30
        + "</p><i>{1}</i><p>"
        + "So it is. " * 70
        + "</p></div>"
    )
    pages["/in/all.html"] = each(item, rows)
    assert table_of(pages, rows[:3], ("option", "default")) == set(rows)


def test_examples_from_white_rows_reach_the_grey_ones():
    row = (
        "<tr bgcolor={2}><td><font><a href='book?id={n}'>{1}</a></font></td><td><p>2004</p></td><td><p>{0}</p></td>"
        "<td><font><a href='cart?add={n}'>Order Copy</a></font></td></tr>"
    )
    rows = [(author, title if n % 5 == 4 else "Collected Poems") for n, (author, title) in enumerate(MANY)]
    page = each(row, [(*book, "grey" if n % 2 else "white") for n, book in enumerate(rows)])
    assert extract(f"<table>{page}</table>", rows[14:20:2]) == set(rows)


def test_a_value_without_the_link_that_the_examples_have():
    item = "<h1>{1}</h1><dl><dt>By:</dt><dd><span class=who>{0}</span><ul><li>{0}<li>{1}</ul></dd></dl>"
    linked = [(f"<span class=ref><a href=#>{a}</a></span>" if n % 5 < 4 else a, t) for n, (a, t) in enumerate(MANY)]
    assert extract(own_pages(item, linked), MANY[:3]) == set(MANY)


def test_a_tag_at_either_end_of_a_sentence_is_part_of_it():
    rows = [(title, f"tells of {author}") for author, title in BOOKS]
    marked = [*rows[:6], (rows[6][0], "<a>Marlow</a> goes up a river"), (rows[7][0], "the story of <a>Buck</a>")]
    page = each("<li><h3>{0}</h3><p>{1} <a>More</a></p></li>", marked)
    wanted = {*rows[:6], (rows[6][0], "Marlow goes up a river"), (rows[7][0], "the story of Buck")}
    assert extract(page, rows[:3], ("title", "plot")) == wanted


def test_words_in_tags_of_their_own_are_one_value():
    rows = [(title, "List of Names" if n % 5 == 4 else "Prose") for n, (_, title) in enumerate(MANY)]
    words = [(title, " ".join(f"<span class=pre>{word}</span>" for word in form.split())) for title, form in rows]
    assert extract(each("<dt><b>{0}</b> (<code>{1}</code>)</dt>", words), rows[:3], ("title", "form")) == set(rows)


def test_a_sentence_is_not_split_at_its_commas():
    plot = "The long story of one summer in which {} came to live by the sea"
    clauses = lambda n, author: ", ".join([plot.format(author)] * (1 if n < 3 else 5))  # noqa: E731
    rows = [(title, clauses(n, author)) for n, (author, title) in enumerate(MANY)]
    assert extract(each("<li><h3>{0}</h3><p>Plot: {1}</p></li>", rows), rows[:3], ("title", "plot")) == set(rows)


def test_the_next_label_is_not_a_missing_value():
    pages = own_pages("<h1>{1}</h1><p>{0}</p><p>See also:</p>", MANY)
    pages["/20.html"] = "<h1>Beowulf</h1><p>See also:</p>"
    assert ("See also:", "Beowulf") not in (found := extract(pages, MANY[:3]))
    assert found >= set(MANY)


def test_a_lone_digit_is_not_a_rounded_example():
    rows = [(title, f"3.{n % 4 + 1}") for n, (_, title) in enumerate(MANY)]
    pages = own_pages("<h1>{0}</h1><p>Floor 3</p>" + "<p>.</p>" * 30 + "<p>Rated <b>{1}</b></p>", rows)
    pages["/!.html"] = each("<p><a>{0}</a> <i>Floor 3</i></p>" * 8, rows)
    assert table_of(pages, rows[:3], ("title", "rating"), typed=True) == set(rows)


def test_a_page_with_no_h1_has_a_heading_all_the_same():
    links = "".join(f"<div class=see{n}><a class=x{n}>{{1}}</a></div>" for n in range(12))
    pages = own_pages("<div class=title>{1} Book Record</div><p class=by>{0}</p>", MANY)
    pages |= own_pages("<div class=title>{1} Book Record</div><p class=by>{0}</p>" + links, MANY[:3])
    assert table_of(pages, MANY[:3]) == set(MANY)


def test_a_part_of_a_record_on_a_page_named_otherwise():
    rows = [(author, title, str(1900 + n)) for n, (author, title) in enumerate(MANY)]
    template = "<h1>{1}</h1><p><b>By:</b> <i>{0}</i></p>"
    pages = own_pages(template + "<p><b>Year:</b> <u>{2}</u></p>", rows[:18], "/novelA{n}.html")
    pages |= own_pages(template, rows[18:], "/lecture{n}.html")
    assert table_of(pages, rows[:3], ("author", "title", "year")) == set(rows[:18])


def test_a_section_of_one_paragraph_or_several():
    plots = [[f"{author} sets out."] + [f"Then comes part {n}."] * (n % 2) for n, (author, _) in enumerate(MANY)]
    rows = [(title, " ".join(plot)) for (_, title), plot in zip(MANY, plots, strict=True)]
    marked = [(title, "<p>".join(plot)) for (_, title), plot in zip(MANY, plots, strict=True)]
    pages = own_pages("<h1>{0}</h1><div class=plot><h2>Plot</h2><p>{1}</div><div><h2>Notes</h2><p>None.</div>", marked)
    assert extract(pages, rows[:3], ("title", "summary")) == set(rows)


def test_a_link_to_another_record_has_one_vote():
    rows = [(title, "Cloth" if n > 2 and n % 2 else "Paper") for n, (_, title) in enumerate(MANY)]
    link = "<a class=next href=/x title='Also ({2})'><img alt='Also ({2})'><div>Also ({2})</div></a>"
    shown = [(*row, "Paper" if n < 3 or n % 4 else "Cloth") for n, row in enumerate(rows)]
    pages = own_pages("<h2>{0} <span class=kind>({1})</span></h2>" + link, shown)
    assert table_of(pages, rows[:3], ("title", "binding")) == set(rows)


def test_a_label_outlasts_the_classes_of_a_theme():
    template = "<h1>{1}</h1><dl><dt>Author<dd class=THEME>{0}<dt>Shelf<dd class=THEME>Top Left</dl>"
    dark, light = (own_pages(template.replace("THEME", theme), MANY) for theme in ("dark", "light"))
    assert extract(dark, MANY[:3], later=light) == set(MANY)


def test_of_several_lines_the_one_with_the_examples_words_is_read():
    template = "<h1>{1}</h1><div><p>{0} rated well</p></div>"
    pages = own_pages(template, MANY)
    pages["/9.html"] = pages["/9.html"].replace(" rated well", "")
    later = own_pages(template.replace("<p>", "<p>Free Returns</p><p>"), MANY)
    assert extract(pages, MANY[:3], later=later) == set(MANY)


def test_ids_that_start_alike_on_one_page_do_not_keep_a_list_to_it():
    books, item = make_books(60), "<li><h3 class=name id=PAGE{n}>{1}</h3><i>{0}</i></li>"
    pages = {
        f"/{n}.html": each(item.replace("PAGE", f"r{letter}_"), books[n::10]) for n, letter in enumerate("abcdefghij")
    }
    assert extract({"/0.html": pages["/0.html"]}, books[:30:10], later=pages) == set(books)


def test_a_label_in_the_text_outranks_a_cells_place():
    rows = [(title, f"${n + 5}.00" if n % 4 < 3 else "") for n, (_, title) in enumerate(MANY)]
    shown = [(title, f"<td>Cost: {cost}" if cost else "") for title, cost in rows]
    page = each("<div><h3>{0}</h3><table><tr><td>Shareware{1}<td>Size: {n}.46 MB</table></div>", shown)
    assert extract(page, rows[:3], ("title", "price")) == set(rows)


def test_bold_words_that_end_the_row_above_are_no_label():
    rows = [("Ann Lee" if n < 9 else author, title) for n, (author, title) in enumerate(MANY)]
    shown = [(*row, "<b>N/A</b>" if n % 10 < 7 else "$5.00") for n, row in enumerate(rows)]
    page = "<table>" + each("<tr><td><a>{0}</a><td><u>{1}</u><td>{2}", shown)
    assert extract(page, rows[1:4]) == set(rows)


def test_a_reader_that_gives_the_columns_usual_values_wins():
    rows = [(title, ("Hardcover", "Paperback")[n % 2]) for n, (_, title) in enumerate(make_books(20))]

    def item(n, title, binding):
        lines = MANY[n][0], "Dented" * (n == 9), binding, f"ISBN: 15955403{n:02}"
        return f"<div class=book><h3>{title}</h3>{''.join(f'<p>{line}</p>' for line in lines if line)}</div>"

    assert extract("".join(item(n, *row) for n, row in enumerate(rows)), rows[:3], ("title", "format")) == set(rows)


def test_a_label_under_its_value_holds_whatever_stands_above():
    rows = [(title, f"www.site{'abcdefghij'[n]}.edu") for n, (_, title) in enumerate(make_books(10))]

    def page(n, title, site):
        stats = [("Mail us", "Admissions")] * (n < 4) + [(site, "Official site"), (f"{n} topics", "Forum")]
        boxes = "".join(f"<div><em>{value}</em><span>{label}</span></div>" for value, label in stats)
        return f"<h1>{title}</h1><div><h4>Links</h4>{boxes}</div>"

    assert extract({f"/{n}.html": page(n, *r) for n, r in enumerate(rows)}, rows[:3], ("name", "site")) == set(rows)


def test_another_fields_value_is_not_read_twice():
    towns = "Newport Alpharetta Phoenix Elmton Ashby Decatur Albany Boston Denver".split()
    rows = [(title, name, town) for (name, title), town in zip(make_books(9), towns, strict=True)]

    def page(n, title, firm, town):
        at = f"<a href=/{n}>{firm}</a>" if n < 5 else f"<strong>{firm}</strong>"
        line = f"at {at} {'in' if n % 2 else 'near'} <strong>{town}</strong>"
        return f"<title>{firm} is hiring</title><h2>{title}</h2><p>{line}</p>"

    pages = {f"/{n}.html": page(n, *row) for n, row in enumerate(rows)}
    assert extract(pages, rows[:3], ("title", "firm", "town")) == set(rows)


def test_a_small_heading_over_the_title_is_not_the_title():
    rows = make_books(10)

    def page(n, name, title):
        small = "<h5>Top Pick</h5>" * (n in {4, 8})
        return f"<div>{small}<h3>{title}</h3><p class=by>{name}</p></div><div><h3>See {n}</h3></div>"

    assert extract({f"/{n}.html": page(n, *row) for n, row in enumerate(rows)}, rows[:3]) == set(rows)


def test_a_line_under_a_heading_is_its_own_though_the_one_above_is_equal():
    rows = [(title, f"5.1.{n // 4}") for n, (_, title) in enumerate(make_books(16))]
    page = "".join(f"<h1>{t}</h1><pre>code</pre><p>Does it.</p><p>Or not.</p><p>Since: {v}</p>" for t, v in rows)
    assert extract(f"<div>{page}</div>", [rows[1], rows[6], rows[11]], ("name", "since")) == set(rows)


def test_of_several_lines_the_one_in_the_examples_type_is_read():
    rows = make_books(10)

    def page(n, name, title):
        badge = "<font size=1>Featured Member</font><br>" * (n in {4, 7})
        return f"<table><tr><td>{badge}<h2>{title}</h2><font size=2>{name}<br>Shelf {n}</font></table>"

    known = {f"/{n}.html": page(n, *row) for n, row in enumerate(rows)}
    assert extract(dict(list(known.items())[:4]), rows[:3], later=known) == set(rows)


def test_a_box_may_come_between_a_heading_and_its_paragraph():
    rows = [(title, f"Written by {name}{' in 1.2' * (n % 2)}.") for n, (name, title) in enumerate(make_books(12))]

    def page(n, title, summary):
        box = f"<div class=note><p>New in {n}.1.</p></div>" * (n > 7)
        entry = f"<h1>{title}</h1>{box}<p>{summary}</p><p>{MANY[n][0]} says so.</p>"
        return f"<section class=entry>{entry}</section><section><h4>Next</h4><p>Part {n}</p></section>"

    assert extract({f"/{n}.html": page(n, *r) for n, r in enumerate(rows)}, rows[:3], ("title", "summary")) == set(rows)


def test_a_sentence_does_not_fill_the_gap_in_a_column_of_domains():
    rows = [
        (title, f"site{'abcdefgh'[n]}.edu{'.pr' * (n == 1)}" * (n != 5)) for n, (_, title) in enumerate(make_books(8))
    ]

    def page(n, title, site):
        link = f"<br><a href=http://{site}>{site}</a>" * bool(site)
        return f"<h1>{title}</h1><p>{n + 1}0 Main Street<br>Elmton{f' 555-010{n}' * (n != 5)}{link}</p>"

    assert extract({f"/{n}.html": page(n, *r) for n, r in enumerate(rows)}, rows[:3], ("name", "site")) == set(rows)
