"""A value ends where it should: it neither loses a part nor runs on into its neighbours."""

import pytest

from dipre_spider.extraction.cuts import Cut
from tests.extraction.test_other_fields import NAMES, TITLES, pages_of
from tests.support.books import make_books
from tests.support.situations import extract


@pytest.mark.parametrize(("marked", "word"), [("A short life of {}", "Nelson"), ("{} Lookup Tales", "server")])
def test_an_element_in_a_sentence_is_part_of_it(marked, word):
    rows = [(title, marked.format(word) if n == 9 else f"A story by {NAMES[n]}") for n, title in enumerate(TITLES)]
    pages = pages_of(lambda n, title, text: f"<h1>{title}</h1><p class=gist>{text}</p>", rows)
    pages["/9.html"] = pages["/9.html"].replace(word, f"<span class=term>{word}</span>")
    assert extract(pages, rows[:3], ("title", "gist")) == set(rows)


def test_a_link_after_the_value_that_repeats_its_last_word_takes_nothing_off():
    rows = list(zip(TITLES, NAMES, strict=True))

    def page(n, title, name):
        return f"<h1>{title}</h1><p>{name} — {f'<a class=ref>{name.split()[-1]}</a>' if n == 9 else 'a poet'}</p>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "who")) == set(rows)


@pytest.mark.parametrize("odd", ["Now: {}", "{}. It was dearer before, and will be again."])
def test_a_figure_loses_a_label_or_a_sentence_that_only_some_records_have(odd):
    rows = [(title, f"${n + 11}.50") for n, title in enumerate(TITLES)]
    pages = pages_of(lambda n, t, price: f"<h1>{t}</h1><p class=sum>{odd.format(price) if n % 4 == 3 else price}", rows)
    assert extract(pages, rows[:3], ("title", "price")) == set(rows)


def test_a_labelled_value_ends_at_the_next_label_whichever_that_is():
    rows = [(title, f"{NAMES[n]}, Junior" if n == 1 else NAMES[n]) for n, title in enumerate(TITLES)]

    def page(n, title, name):
        return f"<h1>{title}</h1><p>Size: big, Text: {name}, {'Maps: Al, ' * (n == 9)}Cover: Bo Wu, Ink: red</p>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "who")) == set(rows)


def test_a_value_whose_suffix_is_missing_ends_before_the_next_field():
    rows = [(title, NAMES[n], str(1950 + n)) for n, title in enumerate(TITLES)]

    def page(n, title, press, year):
        return f"<h1>{title}</h1><p>Press: {press}{'; new edition' * (n % 4 != 3)} ({year})</p>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "publisher", "year")) == set(rows)


def test_a_missing_field_does_not_take_the_element_that_another_is_cut_from():
    rows = [(title, "" if n % 4 == 3 else NAMES[n], ("Tape", "Disc")[n % 2]) for n, title in enumerate(TITLES)]
    items = (
        f"<div><b>{title}</b><br>{f'<a>{name}</a><br>' * bool(name)}<a>{kind}, {1990 + n}</a></div>"
        for n, (title, name, kind) in enumerate(rows)
    )
    assert extract("".join(items), rows[:3], ("title", "who", "kind")) == set(rows)


def test_the_next_field_behind_a_slash_is_no_further_value():
    rows = [(name, title, f"${n + 11}.50") for n, (name, title) in enumerate(zip(NAMES, TITLES, strict=True))]
    items = (
        f"<p><i>{c}</i> <b>{a}</b> {'/' if n % 4 == 3 else '-'} <b>{b}</b> <u>{n}</u>"
        for n, (a, b, c) in enumerate(rows)
    )
    assert extract("".join(items), rows[:3], ("who", "title", "price")) == set(rows)


def test_a_version_is_not_cut_down_to_the_seeds_form():
    rows = [(title, f"v{n}.4beta" if n % 4 == 3 else f"v{n}.4") for n, title in enumerate(TITLES)]
    pages = pages_of(lambda n, title, version: f"<h1>{title}</h1><p>{version} ({NAMES[n]})</p>", rows)
    assert extract(pages, rows[:3], ("title", "version")) == set(rows)


def test_a_value_ends_at_the_bracket_where_the_item_before_that_is_missing():
    rows = list(zip(TITLES, NAMES, strict=True))
    pages = pages_of(lambda n, t, press: f"<h1>{t}</h1><p>Press: {press}{'; reprint' * (n < 3)} ({1950 + n})", rows)
    assert extract(pages, rows[:3], ("title", "publisher")) == set(rows)


def test_the_line_of_the_town_does_not_move_up_into_a_missing_street():
    towns = "Leeds", "Bath", "Hull"
    rows = [(name, "" if n % 4 == 3 else f"{n + 1} Mill Road", towns[n % 3]) for n, name in enumerate(NAMES)]
    items = (
        f"<b>{name}</b><br>{f'{street}<br>' * bool(street)}{town}, UK 7{n + 10}<br>Call us<hr>"
        for n, (name, street, town) in enumerate(rows)
    )
    assert extract("".join(items), rows[:3], ("name", "street", "town")) == set(rows)


def test_a_fax_number_in_a_missing_phones_line_does_not_lose_its_label():
    rows = [(title, "" if n % 4 == 3 else f"555-01{n + 10}") for n, title in enumerate(TITLES)]
    pages = pages_of(lambda n, title, phone: f"<h1>{title}</h1><p>Mill Road<br>{phone or 'Fax: 555-0999'}</p>", rows)
    assert "555-0999" not in {phone for _, phone in extract(pages, rows[:3], ("title", "phone"))}


def test_a_title_with_a_comma_and_a_colon_stays_whole():
    rows = [("Salt, Fat: A Memoir" if n == 9 else title, NAMES[n]) for n, title in enumerate(TITLES)]
    pages = pages_of(lambda n, title, name: f"<p>Title: {title}</p><p>Author: {name}</p>", rows)
    assert extract(pages, rows[:3], ("title", "who")) == set(rows)


@pytest.mark.parametrize(("remark", "rest"), [("; 2nd edition", " (May 2009)"), (" (12 reviews)", " - Leeds")])
def test_a_remark_between_a_name_and_the_next_item_is_left_out(remark, rest):
    rows = list(zip(TITLES, NAMES, strict=True))
    pages = pages_of(lambda n, title, name: f"<h1>{title}</h1><p class=by>{name}{remark * (n % 4 == 3)}{rest}", rows)
    assert extract(pages, rows[:3], ("title", "who")) == set(rows)


def test_a_linked_name_is_no_tag_before_its_remark():
    rows = [(title, name + " (agent)" * (n == 9)) for n, (title, name) in enumerate(zip(TITLES, NAMES, strict=True))]
    pages = pages_of(lambda _, title, name: f"<h1>{title}</h1><p class=by>{name}</p>", rows)
    pages["/9.html"] = pages["/9.html"].replace(NAMES[9], f"<a class=firm>{NAMES[9]}</a>")
    assert extract(pages, rows[:3], ("title", "who")) == set(rows)


def test_of_two_cuts_the_one_wins_whose_value_stands_alone_elsewhere():
    rows = [(title + " (Book 2)" * (n % 4 == 3), NAMES[n]) for n, title in enumerate(TITLES)]

    def page(n, title, name):
        tag = ("div", "li", "address")[n % 3]
        head = f"<title>{title} ({('Paperback', 'Hardback', 'Audio')[n % 3]}): {name}: Books and more</title>"
        return f"{head}<{tag}>{title}</{tag}><p>{name}</p>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "who")) == set(rows)


def test_the_next_lines_first_word_is_no_unit():
    rows = [(title, str(1990 + n)) for n, title in enumerate(TITLES)]

    def page(n, title, year):
        lines = f"Issued by {NAMES[n]}, {year}<br>{'Hardback' if n > 8 else 'Paperback'}, {300 + n} pages"
        return f"<h1>{title}</h1><p><font>{lines}</font></p>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "when")) == set(rows)


def test_chinese_addresses_are_built_alike_only_by_chance():
    streets = "城北区青石街{}号", "江东区梧桐北路{}号", "西湖区文苑大道{}号"
    rows = [(title, streets[n % 3].format(n + 20) + "金桥广场4楼" * (n > 7)) for n, title in enumerate(TITLES)]
    pages = pages_of(
        lambda _, t, street: f"<h1>{t}</h1><dl><dt>地址：<dd>{street}</dl>".replace("</dl>", " 看地图"), rows
    )
    assert extract(pages, rows[:3], ("title", "street")) == set(rows)


def test_a_short_value_under_its_label_is_kept_where_two_readers_agree():
    rows = [
        (t, "青石街754号" if n == 9 else f"梧桐北路{n}号万泽广场东座六楼北侧近地铁站出口处")
        for n, t in enumerate(TITLES)
    ]

    def page(_, title, street):
        return f"<h1>{title}</h1><div><b>地址：</b><span class=v>{street}</span> 查看地图和路线</div>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "street")) == set(rows)


@pytest.mark.parametrize("more", [" | Old Town", " <i>Top rated</i>"])
def test_a_street_ends_before_a_bar_or_a_recurring_tag(more):
    rows = [(title, f"{n + 20} {NAMES[n].split()[0]} Road") for n, title in enumerate(TITLES)]
    pages = pages_of(lambda n, title, street: f"<h1>{title}</h1><p class=at>{street}{more * (n % 4 == 3)}</p>", rows)
    assert extract(pages, rows[:3], ("title", "street")) == set(rows)


def test_a_title_that_begins_with_a_bracket_loses_its_tag():
    rows = [("(Not) " * (n == 9) + title, NAMES[n]) for n, title in enumerate(TITLES)]
    pages = pages_of(lambda n, t, who: f"<h1>{t}{' <span class=tag>New</span>' * (n == 9)}</h1><p>{who}</p>", rows)
    assert extract(pages, rows[:3], ("title", "who")) == set(rows)


def test_a_line_above_the_values_line_is_no_part_of_it():
    rows = [(title, f"{name} Press") for name, title in make_books(12)]
    above = {5: "<a>Sandra Glahn</a><br>", 8: "<a>Anne Johns</a><br>"}
    page = "".join(f"<li><h3>{t}</h3><i>{above.get(n, '')}{p} / Gift</i></li>" for n, (t, p) in enumerate(rows))
    assert extract(page, rows[:3], ("title", "publisher")) == set(rows)


def test_a_value_ends_at_the_first_slash():
    rows = [(title, f"{name} Press") for name, title in make_books(12)]
    items = [f"<li><h3>{t}</h3><i>{p} / {'2003 / ' * (n > 8)}Mug</i></li>" for n, (t, p) in enumerate(rows)]
    later = {"/2.html": "".join(items)}
    assert extract("".join(items[:8]), rows[:3], ("title", "publisher"), later=later) == set(rows)


def test_a_word_that_closes_each_text_may_stand_in_a_value_too():
    rows = [
        *make_books(9),
        (
            "Ann Lee",
            "Old War Movies 1914-1945 (Vol. 2): 5 Films, 12 Discs, with Five More Stories for the Long Road Home",
        ),
    ]
    page = "".join(f"<li><h3>{title} Movies</h3><p class=by>{name}</p></li>" for name, title in rows)
    assert extract(page, rows[:3]) == set(rows)


def test_a_link_with_an_arrow_is_no_part_of_the_name_before_it():
    rows = make_books(10)

    def page(n, name, title):
        cell = name if n < 3 else f"<a href=/firm/{n}>{name}</a> <a href=/about/{n}>Profile &raquo;</a>"
        return f"<h1>{title}</h1><div class=firm>{cell}</div>"

    assert extract({f"/{n}.html": page(n, *row) for n, row in enumerate(rows)}, rows[:3]) == set(rows)


def test_a_number_in_a_delimiter_may_have_a_check_digit_of_ten():
    assert Cut("ISBN: 0 ~ ").spans("ISBN: 158939738x ~ Cloth") == [(19, 24)]


@pytest.mark.parametrize("between", [", ", " and "])
def test_linked_names_in_a_line_are_several_values(between):
    rows = [(title, NAMES[n]) for n, title in enumerate(TITLES[:10])]

    def page(n, title, name):
        names = (
            between.join(f"<a href=/by/{n}>{each}</a>" for each in (name, *NAMES[20:22], "All »")) if n == 8 else name
        )
        return f"<h1>{title}</h1><p class=byline>By {names}</p>"

    expected = {*rows, (TITLES[8], NAMES[20]), (TITLES[8], NAMES[21])}
    assert extract(pages_of(page, rows), rows[:3], ("title", "author")) == expected


def test_a_linked_town_and_state_stay_one_value():
    rows = [(title, f"{NAMES[n].split()[0]}, OH") for n, title in enumerate(TITLES[:10])]

    def page(n, title, place):
        parts = (f"<a href=/in/{part}>{part}</a>" if n > 7 else part for part in place.split(", "))
        return f"<h1>{title}</h1><p class=place>In {', '.join(parts)}</p>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "place")) == set(rows)


@pytest.mark.parametrize("room", ["Suite B", "2nd Floor", "Unit 7"])
def test_a_room_belongs_to_the_street(room):
    rows = [(title, f"{n + 1}0 {NAMES[n]} St{f', {room}' * (n == 7)}") for n, title in enumerate(TITLES[:10])]
    pages = pages_of(lambda n, title, street: f"<h1>{title}</h1><p class=at>{street}, {NAMES[n + 12]}, OH</p>", rows)
    assert extract(dict(list(pages.items())[:6]), rows[:3], ("title", "street"), later=pages) == set(rows)


def test_an_example_over_two_lines_keeps_the_others_whole():
    rows = [(title, f"{n + 1}0 {NAMES[n]} St Elmton") for n, title in enumerate(TITLES[:10])]

    def page(n, title, address):
        return f"<h1>{title}</h1><p class=at>{address.replace('St ', 'St<br>')} | 555-010{n}</p>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "address")) == set(rows)


def test_a_label_with_only_a_logo_after_it_has_no_value():
    rows = [(title, NAMES[n] * (n != 6)) for n, title in enumerate(TITLES[:10])]

    def page(n, title, firm):
        lines = (
            f"<b>Company:</b> {firm or '<img src=logo.gif>'}<br><b>Place:</b> {NAMES[n + 12]}<br><b>Ran:</b> May<br>"
        )
        return f"<h1>{title}</h1><p><font>{lines}</font></p>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "company")) == set(rows)


def test_a_labelled_value_ends_with_its_line():
    rows = [(title, f"{NAMES[n]} Press") for n, title in enumerate(TITLES[:12])]

    def item(n, title, press):
        shop = "<br><a href=/shop>Their shop</a>" * (n in {6, 9})
        return f"<div><h2>{title}</h2><p>Publisher: {press}{shop} | Buy it</p></div>"

    items = [item(n, *row) for n, row in enumerate(rows)]
    assert extract("".join(items[:6]), rows[:3], ("title", "press"), later={"/2.html": "".join(items)}) == set(rows)


def test_a_street_is_found_under_other_lines_and_may_spell_its_number():
    streets = [f"{'One' if n in {1, 8} else f'{n + 1}0'} {NAMES[n]} Plaza" for n in range(10)]
    rows = list(zip(TITLES, streets, strict=False))

    def page(n, title, street):
        above = "Now open Sundays<br>" * (n > 6) + "Market Square<br>" * (n == 9)
        return f"<h1>{title}</h1><p class=at>{above}{street}<br>Elmton, OH</p>"

    pages = pages_of(page, rows)
    assert extract(dict(list(pages.items())[:7]), rows[:3], ("name", "street"), later=pages) == set(rows)


def test_a_link_to_more_is_no_further_value():
    rows = [(title, NAMES[n]) for n, title in enumerate(TITLES[:10])]
    more = " / <a href=/by/all>more &gt;&gt;</a>"
    items = (f"<h3>{t}</h3><p>Cast: <a href=/by/{n}>{a}</a>{more * (n > 6)}</p>" for n, (t, a) in enumerate(rows))
    assert extract("".join(f"<li>{item}</li>" for item in items), rows[:3], ("title", "cast")) == set(rows)


@pytest.mark.parametrize(("line", "kept"), [("<b>Unabridged</b>", ""), ("Large Print", " Large Print")])
def test_a_further_line_in_other_type_is_a_remark(line, kept):
    rows = [(title, ("Paperback", "Hardcover")[n % 2]) for n, title in enumerate(TITLES[:10])]
    items = (f"<h3>{t}</h3><span class=kind>{k}{f'<br>{line}' * (n == 8)}</span>" for n, (t, k) in enumerate(rows))
    expected = {(title, kind + kept * (n == 8)) for n, (title, kind) in enumerate(rows)}
    assert extract("".join(f"<li>{item}</li>" for item in items), rows[:3], ("title", "format")) == expected
