"""Another place on the page gives back the seeds too, or moves into a missing value's place."""

import pytest

from dipre_spider.extraction.shapes import Shape
from tests.extraction.test_other_fields import NAMES, TITLES, filled, pages_of, table
from tests.support.situations import extract

PEOPLE = list(zip(TITLES[:12], NAMES, strict=False))


def test_copies_of_a_name_that_begins_with_the_seeds_values_are_one_voice():
    towns = "Albion", "Adrian", "Albany", "Decatur", "Garden City", "Elmton", "York", "Ashby"
    rows = [(f"{town if n < 3 else NAMES[n]} College", town) for n, town in enumerate(towns)]

    def page(n, name, town):
        trail = f"<div><a>Home</a> <a class=here>{name}</a></div>"
        return f"<title>{name} | Guide</title>{trail}<h1>{name}</h1><p><span class=place>{town}</span>, OH</p>"

    assert extract(pages_of(page, rows), rows[:3], ("name", "town")) == set(rows)


def test_the_title_and_the_meta_tags_are_one_voice():
    def page(n, title, name):
        copy = f"{'Basic Usage' if n in {5, 9} else title} (Manual)"
        head = f"<title>{copy}</title><meta name=description content='{copy}'><meta name=keywords content='{copy}'>"
        return f"{head}<h2>{n + 1}.2 {title}</h2><p class=by>{name}</p>"

    assert extract(pages_of(page, PEOPLE), PEOPLE[:3], ("title", "who")) == set(PEOPLE)


def test_bold_words_that_end_the_record_above_are_no_label():
    rows = [(title, str(n % 6 + 1)) for n, title in enumerate(TITLES)]
    items = [f"<dt><b>{rank}: </b><a>{title}</a><dd>Type: <b>Text</b>" for title, rank in rows]
    pages = {f"/{n}.html": f"<p>Results</p><dl>{''.join(items[n : n + 12])}</dl>" for n in (0, 12)}
    known = {"/0.html": pages["/0.html"].replace(items[0], items[0] * 30)}
    assert extract(known, [rows[2], rows[5], rows[9]], ("title", "rank"), later=pages) == set(rows)


def test_a_link_under_a_label_does_not_stand_in_for_one_without():
    rows = [(title, f"www.site{n}.edu" * (n % 4 != 3)) for n, title in enumerate(TITLES[:12])]

    def page(n, title, site):
        own = table((f"{n} Elm Road<br>{f'<a href=http://{site}>{site}</a>' * bool(site)}", "Public"))
        aid = table(("Fee", f"${n}5"), ("State aid", "<a href=http://aid.test>www.aid.test</a>"), ("Bus", "No"))
        return f"<h1>{title}</h1>{own}{aid}"

    assert filled(extract(pages_of(page, rows), rows[:3], ("title", "site"))) == filled(rows)


def test_a_list_of_facts_is_no_list_of_values():
    rows = [(title, ("Public", "Private", "Charity")[n % 3]) for n, title in enumerate(TITLES[:12])]

    def page(n, title, kind):
        facts = [*[f"Founded in 19{n + 10}"] * (n % 2), kind, ("Coed", "Women")[n % 2], "Rural setting"]
        return f"<h1>{title}</h1><ul><li>{'<li>'.join(facts)}</ul>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "kind")) == set(rows)


def test_an_item_with_a_label_of_its_own_is_no_further_value():
    def page(n, title, name):
        return f"<h1>{title}</h1><ul class=card><li>{name}{f'<li>Room Code: {NAMES[-n]}' * (n % 2)}</ul>"

    assert extract(pages_of(page, PEOPLE), PEOPLE[:3], ("title", "who")) == set(PEOPLE)


def test_a_list_of_popular_makers_that_has_the_seeds_is_not_a_pages_maker():
    makers = "Acme", "Borg", "Corvo", "Delta", "Elan"
    rows = [(title, makers[n % 5]) for n, title in enumerate(TITLES[:12])]

    def page(n, title, maker):
        popular = [*["Tablets", "Radios", "Clocks"][n % 3 :], maker] if n else [maker, "Radios"]
        menu = f"<div class=hot>Popular: {', '.join(f'<a>{each}</a>' for each in popular)}</div>"
        return f"{menu}<div class=path><a>{maker} Cameras</a></div><h1>{title}</h1>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "maker")) == set(rows)


def test_the_cell_above_names_a_value_without_the_markup_of_a_header():
    rows = [(title, ("PG-13", "G", "Not Rated", "")[n % 4]) for n, title in enumerate(TITLES)]

    def page(n, title, grade):
        facts = table(("Year", "Rated", "Length"), (1990 + n, grade, f"{90 + n} mins"))
        return f"<h1>{title}</h1>{table(('Shop', 'Elm'), ('Stock', 'Low')) * (n % 2)}{facts}"

    assert filled(extract(pages_of(page, rows), rows[:3], ("title", "grade"))) == filled(rows)


def test_a_sentence_that_is_the_same_on_all_pages_does_not_replace_a_value():
    rows = [(title, "R" if n < 3 else ("G", "PG", "R")[n % 3]) for n, title in enumerate(TITLES[:12])]

    def page(n, title, grade):
        facts = f"<ul><li>{grade} • {NAMES[n]}</ul><ul><li>{TITLES[-n]} • Fri</ul>"
        review = f"<p>{NAMES[n]} wants it rated R{('.', '. See it.', ' at least.')[n % 3]}</p>"
        return f"<h1>{title}</h1>{facts}<div class=says>{review * (n not in {7, 8})}</div>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "grade")) == set(rows)


def test_of_two_rows_with_the_label_the_first_is_read_wherever_it_stands():
    rows = [(title, f"555-01{n:02}") for n, title in enumerate(TITLES[:12])]

    def page(n, title, phone):
        main = table(n > 2 and ("Known as:", "Elm"), ("Street:", "Elm Road"), ("Phone:", phone))
        return f"<h1>{title}</h1>{main}{table(('Street:', 'Ash Road'), ('Phone:', f'555-02{n:02}'))}"

    assert extract(pages_of(page, rows), rows[:3], ("title", "number")) == set(rows)


def test_a_name_is_no_web_address_but_a_bare_domain_is():
    rows = [
        (title, (f"www.site{n}.edu" if n < 3 else f"site{n}.edu") * (n != 7)) for n, title in enumerate(TITLES[:12])
    ]

    def page(n, title, site):
        return f"<h1>{title}</h1><p>{f'<a>{site}</a>' * bool(site)}</p>{'<p><a>Elm Tree College</a></p>' * (n == 7)}"

    assert filled(extract(pages_of(page, rows), rows[:3], ("title", "site"))) == filled(rows)


def test_an_item_that_moves_into_a_links_place_is_not_read_for_it():
    rows = [(title, ("PG-13", "G", "NR", "R")[n % 4] * (n not in {9, 14})) for n, title in enumerate(TITLES)]

    def page(n, title, grade):
        items = 1990 + n, "Boxed" * (n % 4 == 3), grade and f"<a>{grade}</a>", f"{NAMES[n]}"
        return f"<h1>{title}</h1><div class=meta>{''.join(f'<span>{item}</span> ' for item in items if item)}</div>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "grade")) >= filled(rows)


def test_a_short_menu_that_is_the_same_on_all_pages_gives_no_rows():
    rows = [(title, ("Private", "Public", "Charity")[n % 3]) for n, title in enumerate(TITLES[:12])]
    menu = "<ul class=kinds><li><a>Private</a><li><a>Public</a><li><a>Charity</a></ul>"
    assert extract(pages_of(lambda n, a, b: f"{menu}<h1>{a}</h1>", rows), rows[:3], ("title", "kind")) == set()


def test_a_further_link_may_have_a_colon_in_it():
    def page(n, title, name):
        return f"<h1>{name}</h1><p class=works><a>{title}</a>{', <a>Salt: A Memoir</a>' * (n == 7)}</p>"

    assert extract(pages_of(page, PEOPLE), PEOPLE[:3], ("work", "who")) == {*PEOPLE, ("Salt: A Memoir", NAMES[7])}


def test_a_related_items_figure_is_not_read_where_the_pages_own_line_lacks_one():
    rows = [(title, f"{n + 11}/{n + 20}" * (n % 6 != 5)) for n, title in enumerate(TITLES)]

    def page(n, title, mileage):
        own = f"<font><p>{NAMES[n]} {mileage} {TITLES[-n]}</p></font>"
        return f"<h1>{title}</h1><div>{own}</div><div><h3>Rivals</h3><p>Tern {n + 41}/{n + 50}</p></div>"

    assert filled(extract(pages_of(page, rows), rows[:3], ("title", "mileage"))) == filled(rows)


def test_a_word_behind_a_figures_bracket_is_not_its_unit():
    rows = [(title, f"978000000{n + 1000}") for n, title in enumerate(TITLES[:12])]

    def page(n, title, isbn):
        return f"<title>{title} ({isbn}) {'Hardcover' if n < 6 else 'Paperback'} | Shop</title><h1>{title}</h1>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "isbn")) == set(rows)


def test_the_cell_above_names_nothing_in_a_table_of_labels_and_values():
    rows = [(title, f"555-01{n:02}") for n, title in enumerate(TITLES[:12])]

    def page(n, title, phone):
        term = "Semester" if n < 5 else "Quarter"
        return f"<h1>{title}</h1>{table(('Town', NAMES[n], 'Calendar', term), ('Fee', f'${n}5', 'Desk', phone))}"

    assert extract(pages_of(page, rows), rows[:3], ("title", "number")) == set(rows)


def test_a_one_letter_value_is_found_among_many_words_that_hold_the_letter():
    rows = [(title, "RG"[n % 2]) for n, title in enumerate(TITLES)]
    words = "<i>rug</i>" * 400
    pages = pages_of(lambda _, title, grade: f"<h1>{title}</h1>{words}<p>The board has rated it {grade}</p>", rows)
    assert extract(pages, rows[:3], ("title", "grade")) == set(rows)


def test_the_title_is_weighed_though_the_seeds_stand_whole_in_many_other_places():
    rows = list(zip(TITLES, NAMES, strict=True))

    def page(n, title, name):
        tags = "a b i u em tt code small big".split() if n < 3 or n % 2 else []
        copies = "".join(f"<div><{tag}>{title}</{tag}></div>" for tag in tags)
        return f"<title>The Manual: {title} Class Reference</title>{copies}<p class=by>{name}</p>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "who")) == set(rows)


def test_a_menu_of_the_seeds_one_value_loses_to_a_labelled_place():
    kinds = "Joint venture", "State", "Private", "Independent college of a state university"
    rows = [(title, kinds[0] if n < 3 else kinds[n % 4]) for n, title in enumerate(TITLES)]

    def page(n, title, kind):
        facts = f"<p>Town: {NAMES[n]} Run as: {kind} Since: {1900 + n}</p>" if n % 6 != 5 else ""
        return f"<div><a class=kind>{kinds[0]}</a></div><h1>{title}</h1><p class=by>{NAMES[n]}</p>{facts}"

    assert filled(extract(pages_of(page, rows), rows[:3], ("title", "sort"))) == {
        row for n, row in enumerate(rows) if n % 6 != 5
    }


def test_a_labelled_figure_wins_over_the_last_one_in_its_box():
    rows = [(title, f"{n + 2}47" * (n != 9)) for n, title in enumerate(TITLES[:10])]

    def page(n, title, count):
        lines = "Over 90" * (n in {6, 8, 9}), count and f"Undergrads: {count}", "Guests: 1" * (n in {5, 7})
        return f"<h1>{title}</h1><ul id=size>{''.join(f'<li>{line}</li>' for line in lines if line)}</ul>"

    assert filled(extract(pages_of(page, rows), rows[:3], ("name", "count"))) == filled(rows)


def test_the_record_above_may_have_the_seeds_value_too():
    rows = [(title, "Hardcover" if n in {3, 10, 13} else "Paperback") for n, title in enumerate(TITLES[:16])]
    filler = "<tr><td>&nbsp;</td><td><img src=a.gif></td></tr>" * 14
    items = (f"<tr><td><a class=t>{t}</a></td></tr>{filler * 2}<tr><td class=v>{b}</td></tr>{filler}" for t, b in rows)
    assert extract(f"<table>{''.join(items)}</table>", [rows[2], rows[5], rows[8]], ("title", "format")) == set(rows)


def test_in_a_sorted_list_a_gap_is_not_filled_from_the_record_above():
    rows = [(title, f"8.{9 - n // 12}" * (n != 17)) for n, title in enumerate(TITLES)]
    items = (
        f"<li><h2>{title}</h2><div>{points and f'<b class=point>{points}</b>'}</div></li>" for title, points in rows
    )
    found = extract(f"<ul>{''.join(items)}</ul>", [rows[3], rows[8], rows[15]], ("title", "rating"))
    assert filled(found) == filled(rows)


def test_a_sentence_that_opens_with_the_value_says_nothing_of_pages_without_it():
    def page(n, title, name):
        about = f"<h3>About the Author</h3><p>{name} lives in Elmton.</p>" * (n % 4 != 3)
        by = f"<a>{name}</a> <span>(Author)</span>{f', <a>{NAMES[n + 12]}</a> <span>(Author)</span>' * (n % 2)}"
        return f"<h1>{title}</h1><div>{by}</div><section>{about}</section>"

    assert extract(pages_of(page, PEOPLE), PEOPLE[:3], ("title", "who")) >= set(PEOPLE)


@pytest.mark.parametrize("ending", ["nhs.uk", "asn.au", "edu.pr"])
def test_a_domain_under_a_country_belongs_to_a_column_of_domains(ending):
    assert Shape.of(["elm.edu", "ash.org", "oak.com"]).likeness(f"birch.{ending}") > 0.9
