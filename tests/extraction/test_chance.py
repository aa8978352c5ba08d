"""Three seeds share much by chance. None of it may narrow a pattern, or decide between a value's places."""

import pytest

from tests.extraction.test_gaps import PEOPLE, read
from tests.extraction.test_look_alikes import table_of
from tests.extraction.test_other_fields import NAMES, TITLES
from tests.support.situations import each, extract


def test_seeds_from_odd_rows_alone_find_the_even_ones_in_a_wide_table():
    rows = [(title, NAMES[n], f"{NAMES[-n - 1]} Press", f"Shelf {n}") for n, title in enumerate(TITLES[:10])]
    head = "<tr><th>Name<th>By<th>Firm<th>Place"
    cells = "<tr><td class={4}>{0}<br><a>(more)</a><td class={4}>{1}<td class={4}>{2}<td class={4}>{3}"
    html = each(cells, [(*row, ("light", "dark")[n % 2]) for n, row in enumerate(rows)])
    assert extract(f"<table>{head}{html}</table>", rows[:6:2], ("title", "who", "firm", "place")) == set(rows)


def test_seeds_from_near_the_top_of_a_list_do_not_keep_a_pattern_under_its_heading():
    rows = [(title, str(1960 + n)) for n, title in enumerate(TITLES)]
    lists = (
        f"<h2>{name}</h2><ol>{each('<li><a>{0}</a> ({1})', part)}</ol>"
        for name, part in [("Popular", rows[:5]), ("Other results", rows[5:])]
    )
    assert table_of({"/": "".join(lists)}, rows[:6:2], ("title", "year")) == set(rows)


def test_a_first_cell_that_the_seeds_share_is_no_header_in_a_table_of_one_row():
    def page(n, title, name):
        return f"<h1>{title}</h1><table><tr><th>Kind<th>Maker<tr><td>{'Novel' if n < 3 else 'Play'}<td>{name}</table>"

    assert read(page, PEOPLE) == set(PEOPLE)


def test_labelled_names_of_one_word_do_not_cut_longer_ones():
    makers = "Ace", "Tor", "Orbit", "Elm Tree Books", "Ash Press", "Baen", "Oak House", "Daw"
    rows = list(zip(TITLES, makers, strict=False))

    def page(n, title, maker):
        return f"<a>Elm</a> <a>Ash</a> <a>Oak</a><h1>{title}</h1><p>Item: {n}<br>Firm: {maker}<br>Stock: yes</p>"

    assert read(page, rows) == set(rows)


def test_the_label_of_a_paragraph_does_not_name_a_word_in_it():
    makers = "Ace", "Tor", "Orbit", "Elm Tree Books", "Ash Press", "Baen", "Oak House", "Daw"
    rows = list(zip(TITLES, makers, strict=False))

    def page(n, title, maker):
        prose = f"The {maker.split()[0]} {TITLES[-n]} edition {'is sewn, and printed on thick paper; it ' * 4}lasts."
        return f"<h1>{title}</h1><div>{n}<br>Made: {maker}</div><h4>Description</h4><p>{prose}</p>"

    assert read(page, rows) == set(rows)


def test_hidden_copies_that_reword_a_title_do_not_outvote_the_one_that_is_shown():
    shown = [title if n < 3 else f"Tales of {title}, The [Large print]" for n, title in enumerate(TITLES[:10])]
    rows = list(zip(shown, NAMES, strict=False))

    def page(n, title, name):
        copy = title if n < 3 else f"The Tales of {TITLES[n]}"
        head = f'<title>{copy} at the shop</title><meta name=keywords content="{copy}|books">'
        return f'{head}<img alt="{copy}"><div><font size=4>{title}</font></div><p class=by>{name}</p>'

    assert read(page, rows) == set(rows)


def test_a_heading_is_preferred_to_the_box_that_holds_only_it_in_the_seeds():
    def page(n, title, name):
        return f"<div class=top><h3>{title}</h3>{'<p>Out now</p>' * (n > 6)}</div><p class=by>{name}</p><h3>More</h3>"

    assert read(page, PEOPLE) == set(PEOPLE)


def test_items_of_a_line_are_counted_from_the_end_that_does_not_move():
    towns = "Elmton", "Ashby", "Oakham", "Yewdale", "Birch Bay", "Firth", "Larchmont", "Alder"
    rows = list(zip(TITLES, towns, strict=False))

    def page(n, title, town):
        quarter = f"{NAMES[n]}, " * (n != 6)
        return f"<h1>{title}</h1><p><b>Address:</b> {n + 1} High St, {quarter}{town}, NM, 8710{n}</p>"

    assert read(page, rows, "town") == set(rows)


@pytest.mark.parametrize("tag", ["<span class=new>new</span>", "<span class=tag>Agency</span>"])
def test_a_tag_goes_and_the_element_beside_it_stays(tag):
    rows = [(title, f"{name} and sons") for title, name in PEOPLE]

    def page(n, title, firm):
        name = f"<{'span' if n % 2 else 'a'} class=firm>{firm}</{'span' if n % 2 else 'a'}>"
        return f"<h1>{title}</h1><p class=org>at {name} {tag * (n > 6)} in <i>Town {n}</i></p>"

    assert read(page, rows) == set(rows)


@pytest.mark.parametrize(
    "cell", ["{0}<br>{1}", "<a href=/p/1>{0}</a><br><a href=/p/2>{1}</a> (joint)"], ids=["lines", "role"]
)
def test_a_further_name_on_its_own_line_is_a_further_value(cell):
    def page(n, title, name):
        one = f"<a href=/p/1>{name}</a>" if "<a" in cell else name
        return f"<h1>{title}</h1><h5>Maker:</h5><div class=v>{cell.format(name, NAMES[-1]) if n == 8 else one}</div>"

    assert read(page, PEOPLE) == {*PEOPLE, (PEOPLE[8][0], NAMES[-1])}


def test_a_street_is_read_without_a_second_line_that_no_seed_has():
    rows = [(title, f"{n + 10} {NAMES[n].split()[-1]} Road") for n, title in enumerate(TITLES[:10])]

    def page(n, title, street):
        return f"<h1>{title}</h1><p><span class=street>{street}{'<br>Inside the Mall' * (n == 7)}</span></p>"

    assert read(page, rows, "street") == set(rows)


@pytest.mark.parametrize("seeds_have_more", [False, True])
def test_a_list_of_facts_is_neither_one_value_nor_several_of_its_first(seeds_have_more):
    rows = [(title, ("French", "Thai", "Greek")[n % 3]) for n, title in enumerate(TITLES[:10])]

    def page(n, title, food):
        more = f"<li>{n + 10} Elm Road<li>Ashby" * (n % 2 if seeds_have_more else n > 3)
        return f"<h1>{title}</h1><ul class=facts><li>{food}{more}</ul>"

    assert read(page, rows, "food") == set(rows)
