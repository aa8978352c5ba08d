"""What stands beside a value in some records is neither a part of it nor a stand-in for it."""

import pytest

from dipre_spider.extraction.labels import wording
from tests.extraction.test_look_alikes import own_pages, table_of
from tests.extraction.test_other_fields import NAMES, TITLES
from tests.support.books import make_books
from tests.support.situations import each, extract

MANY = make_books(20)
PRICED = [(title, f"${n + 5}.50") for n, (_, title) in enumerate(MANY)]


def test_a_label_with_an_empty_value_does_not_take_the_next_block():
    template = (
        "<h1>{1}</h1><section><div><b>Author:</b> <span>{0}</span></div><div><span>Old Tales</span></div></section>"
    )
    rows = [*MANY[:-2], *(("", title) for _, title in MANY[-2:])]
    assert extract(own_pages(template, rows[:10]), rows[:3], later=own_pages(template, rows)) - set(rows) == set()


def test_a_gap_is_not_filled_by_a_field_that_stands_beside_the_value_elsewhere():
    def page(n, author, title):
        by = f"<span class=by>{author}</span>" if author else ""
        return f"<h1>{title}</h1><p>{by} <span class=press>{MANY[-n][0].split()[0]} Press</span></p>"

    rows = [("" if n % 5 == 4 else author, title) for n, (author, title) in enumerate(MANY)]
    assert table_of({f"/{n}.html": page(n, *row) for n, row in enumerate(rows)}, rows[:3]) == set(rows)


def test_a_tag_after_some_values_is_left_out():
    shown = [(a, t + " <span class=tag>Sold out</span>" * (n > 15)) for n, (a, t) in enumerate(MANY)]
    assert extract(each("<li><h3>{1}</h3><i>{0}</i></li>", shown), MANY[:3]) == set(MANY)


def test_a_regular_price_beside_a_reduced_one_no_longer_holds():
    reduced = "<span class=regular-price>$99.00</span> <span class=sale-price>{}</span>"
    shown = [(t, reduced.format(p) if n > 15 else p) for n, (t, p) in enumerate(PRICED)]
    assert extract(each("<li><h3>{0}</h3><p class=cost>{1}</p></li>", shown), PRICED[:3], ("title", "price")) == set(
        PRICED
    )


def test_one_odd_example_leaves_the_others_their_delimiter():
    lines = [(f"{a} / {n + 1900}" if n != 2 else f"{a} and others", t) for n, (a, t) in enumerate(MANY)]
    found = extract(each("<li><h3>{1}</h3><p>{0}</p></li>", lines), MANY[:5])
    assert found >= set(MANY) - {MANY[2]}


def test_of_several_matches_the_one_in_the_examples_place_is_read():
    pages = own_pages("<h1>{1}</h1><p>Written by <i>{0}</i></p>", MANY)
    signed = {path: html.replace("<p>", "<p><i>Signed Copy</i> ") for path, html in pages.items()}
    assert extract(pages, MANY[:3], later=signed) == set(MANY)


def test_a_value_is_cut_where_it_is_spelled_as_the_example_is():
    rows = [(title, author.split()[0]) for author, title in MANY]
    shown = [(title, code.lower(), code) for title, code in rows]
    assert extract(each("<li><h3>{0}</h3><p>{1}: {2}</p></li>", shown), rows[:3], ("title", "name")) == set(rows)


def test_a_link_that_spells_the_examples_one_value_is_no_clue():
    rows = [(title, "novel" if n < 15 else "essay") for n, (_, title) in enumerate(MANY)]
    template = (
        "<h1>{0}</h1><p><a href=/>Home</a> <a href=/find?{1}=yes>{1}</a> <a href=/kinds/novel/>Top novel list</a></p>"
    )
    assert extract(own_pages(template, rows[:15]), rows[:3], ("title", "kind"), own_pages(template, rows)) == set(rows)


def test_a_side_bar_of_all_kinds_is_not_each_pages_kinds():
    kinds = ["Novels", "Essays", "Poems", "Plays", "Letters"]
    bar = "<aside><h4>Kinds</h4><ul>" + "".join(f"<li><a href=/k>{kind}</a></li>" for kind in kinds) + "</ul></aside>"
    rows = [(title, kinds[n % 5]) for n, (_, title) in enumerate(MANY)]
    pages = own_pages("<h1>{0}</h1><p>Filed in {1} on day {n}</p>" + bar, rows)
    for seeds in (rows[:3], [rows[0], rows[5], rows[1]], rows[:5]):
        assert table_of(pages, seeds, ("title", "kinds")) == set(rows)


def test_a_comment_in_a_values_last_element():
    shown = [(author, f"{title} <span class=more><!-- none --></span>") for author, title in MANY]
    assert extract(each("<li><h3>{1}</h3><i>{0}</i></li>", shown), MANY[:3]) == set(MANY)


@pytest.mark.parametrize("more", ["<br>Country: Japan", " <span class=tag>Country: Japan</span>"])
def test_a_further_line_or_tag_is_left_out_unless_an_example_has_it(more):
    page = each("<li><h3>{1}</h3><i>{0}</i></li>", [(a, t + more * (n > 15)) for n, (a, t) in enumerate(MANY)])
    whole = [(a, t + " Country: Japan" * (n > 15)) for n, (a, t) in enumerate(MANY)]
    assert extract(page, MANY[:3]) == set(MANY)
    assert extract(page, whole[15:18]) == set(whole)


def test_a_class_outlasts_a_label_that_some_lists_leave_out():
    item = "<li><h3>{1}</h3><p class=author><span>Author:</span>{0}</p></li>"
    later = {"/index.html": each(item.replace("Author:", ""), MANY)}
    assert extract(each(item, MANY), MANY[:3], later=later) == set(MANY)


def test_the_unit_of_the_figure_before_a_value_is_not_its_label():
    rows = [("" if n % 4 == 3 else author, title) for n, (author, title) in enumerate(MANY)]
    items = (
        f"<li><em>{title}</em><div><b><a>{n + 5}</a> votes</b></div>"
        f"<div>{f'<a class=by>{author}</a>' * bool(author)}</div><div>{'Free Post' * (n % 2)}</div>"
        for n, (author, title) in enumerate(rows)
    )
    assert extract("".join(items), rows[:3]) == set(rows)


def test_a_title_is_found_by_its_class_below_a_badge():
    rows = [("" if n % 7 == 6 else author, title, str(1950 + n % 4)) for n, (author, title) in enumerate(MANY)]

    def item(n, author, title, year):
        badge, byline = "<div>Best match</div>" * (n % 10 == 9), f"<a class=who>{author}</a>" * bool(author)
        parts = f"{badge}<a class=title>{title}</a><div>{byline}</div><div>{year}</div><div><a>Cite</a></div>"
        return f"<article><div>{parts}</div></article>"

    page = "".join(item(n, *row) for n, row in enumerate(rows))
    assert extract(page, rows[:3], ("author", "title", "year")) == set(rows)


def test_a_check_letter_does_not_change_the_words_beside_a_value():
    assert wording("ISBN: 186100611X") == wording("ISBN: 0684800004") != wording("ISBN: 10X")


def test_a_records_own_value_wins_over_an_equal_one_that_ends_the_record_before():
    rows = [(title, "1.0" if n < 20 else f"1.{n}") for n, title in enumerate(TITLES)]

    def item(n, title, since):
        text = "<p>Some <i>long</i> text.</p>" * (90 if n % 6 == 5 else 0)
        return f"<div><h3>{title}</h3>{text}<p class=since>Since: {since}</p><p>See {n}.</p></div>"

    assert extract("".join(item(n, *row) for n, row in enumerate(rows)), rows[5:18:6], ("title", "since")) == set(rows)


def test_a_line_under_another_label_does_not_fill_a_gap():
    rows = [(title, "" if n % 8 == 3 else f"Port {NAMES[n]}") for n, title in enumerate(TITLES)]

    def item(n, title, place):
        lines = f"Firm: {NAMES[n - 3]}<br>" * (n % 2) + f"Location: {place}<br>" * bool(place)
        return f"<dt>{title}<dd>Mail: {n if n == 9 else 'a'}x{n}@b.test<br>{lines}<font>Last updated: May</font>"

    page = "".join(item(n, *row) for n, row in enumerate(rows))
    assert extract(f"<dl>{page}</dl>", rows[:3], ("title", "place")) == set(rows)
