"""A page's own record is told from related items, copies of its values, and words that the seeds share by chance."""

import pytest

from tests.extraction.test_look_alikes import own_pages, table_of
from tests.extraction.test_other_fields import NAMES, TITLES, filled, pages_of, table
from tests.support.situations import extract

BOOKS = list(zip(TITLES, NAMES, strict=True))
FIELDS = "title", "who"
BLURB = f"<p>{'Quite a long read. ' * 40}</p>"


def test_a_seeds_own_page_is_found_though_many_others_show_it_as_a_related_item():
    rows = [(*book, f"March {n + 1}, 1990") for n, book in enumerate(BOOKS)]
    related = "".join(f"<p><a>{title}</a> <i>{name}</i></p>" for title, name in BOOKS[:3])

    def page(n, title, name, day):
        return f"<div class=name>{title}</div>{BLURB}<div class=by>{name}</div><time>{day}</time>{related * (n > 2)}"

    assert table_of(pages_of(page, rows), rows[:3], ("title", "who", "day"), typed=True) == set(rows)


def test_a_heading_wins_over_a_copy_that_only_some_pages_have_right():
    def page(n, title, name):
        first = "Helpers" if n % 4 == 3 else title
        return f"<h1>About {title}</h1><p class=by>{name}</p>{BLURB * 9}<ul class=parts><li>{first}</ul>"

    assert extract(pages_of(page, BOOKS), BOOKS[:3], FIELDS) == set(BOOKS)


@pytest.mark.parametrize("seeds", [(0, 3, 6), (0, 1, 2)])
def test_a_manuals_first_heading_may_have_any_level(seeds):
    rows = [(f"{n + 1}.{n % 5 + 1}", title) for n, title in enumerate(TITLES)]
    pages = pages_of(lambda n, at, title: f"<h{n % 3 + 2}>{at} {title}</h{n % 3 + 2}>{BLURB}<h2>Notes</h2>", rows)
    assert extract(pages, [rows[n] for n in seeds], ("number", "title")) == set(rows)


def test_an_unlabelled_list_that_begins_with_the_value_adds_no_rows():
    rows = [(title, f"part{n}.h") for n, title in enumerate(TITLES)]

    def page(n, title, file):
        files = f"<li><a class=file>{file}</a>" + f"<li><a class=file>part{n}.c</a>" * (n > 2 and n % 3 > 0)
        return f"<h1>{title}</h1><p><code><a class=file>{file}</a></code></p><ul>{files}</ul>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "header")) == set(rows)


def test_an_empty_element_is_a_missing_value():
    rows = [(title, "" if n % 4 == 3 else name) for n, (title, name) in enumerate(BOOKS)]

    def page(n, title, name):
        return f"<h1>{title}</h1><p>{name}</p>" + f"<h2>Cover</h2><p>{NAMES[-n - 1]}</p>" * (n > 2)

    pages = pages_of(page, rows)
    assert filled(extract(dict(list(pages.items())[:3]), rows[:3], FIELDS, later=pages)) == filled(rows)


def test_a_label_that_parts_of_a_page_have_too_is_not_looked_up():
    rows = [(title, "" if n % 4 == 3 else f"1.{n}") for n, title in enumerate(TITLES)]

    def page(n, title, since):
        own = f"<dt>Since<dd>{since}" * bool(since)
        return f"<h1>{title}</h1><dl id=top>{own}</dl><ul><li><dl><dt>Since<dd>7.7</dl></ul>"

    assert filled(extract(pages_of(page, rows), rows[:3], ("title", "version"))) == filled(rows)


def test_a_figure_is_read_under_a_label_that_never_stands_beside_the_seeds():
    rows = [(title, "" if n % 6 == 5 else f"${n + 11}.50") for n, title in enumerate(TITLES)]

    def page(n, title, price):
        own = price and ("Opening bid:" if n % 4 == 3 else "Top offer:", price)
        return f"<h1>{title}</h1>{table(own, ('Postage:', f'${n + 1}.25'), ('Place:', 'York'))}"

    assert filled(extract(pages_of(page, rows), rows[:3], ("title", "amount"))) == filled(rows)


def test_of_two_figures_under_new_labels_neither_is_guessed():
    rows = [(title, "" if n % 4 == 3 else f"${n + 11},500") for n, title in enumerate(TITLES)]

    def page(n, title, fee):
        fees = [("Fee:", fee)] if fee else [("Locals:", "$2,000"), ("Visitors:", "$9,000")]
        return f"<h1>{title}</h1>{table(*fees, ('Lodging:', f'${n + 41},250'))}"

    assert filled(extract(pages_of(page, rows), rows[:3], ("title", "amount"))) == filled(rows)


def test_figures_with_labels_of_their_own_are_no_list_of_values():
    rows = [(title, f"${n + 11}.50") for n, title in enumerate(TITLES)]

    def page(n, title, price):
        items = [*[("Price:", "$99.00"), ("Less:", "$7.00")] * (n % 2), ("Pay:" if n % 2 else "Price:", price)]
        return f"<h1>{title}</h1><ul>{''.join(f'<li><b>{a}</b><span class=sum>{b}</span>' for a, b in items)}</ul>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "amount")) == set(rows)


def test_words_that_are_the_fields_name_label_it_in_any_markup():
    rows = [(title, "" if n % 4 == 3 else name) for n, (title, name) in enumerate(BOOKS)]

    def page(n, title, name):
        facts = [("Shelf", "Top"), *[("Editor", name)] * bool(name), ("Painter", NAMES[-n - 1])]
        return f"<h1>{title}</h1>" + "".join(f"<div class=a>{a}</div><div class=b>{b}</div>" for a, b in facts)

    assert filled(extract(pages_of(page, rows), rows[:3], ("title", "editor"))) == filled(rows)


def test_a_unit_that_is_the_fields_name_marks_its_figure():
    rows = [(title, str(n + 8)) for n, title in enumerate(TITLES)]

    def page(n, title, count):
        return f"<h1>{title}</h1><b>Features</b><ul>{'<li>New for 2009' * (n % 8 == 7)}<li>{count} plates<li>Cloth</ul>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "plates")) == set(rows)


def test_a_badge_above_the_seeds_is_no_label():
    def page(n, title, name):
        return f"<div>{'<b>TOP PICK</b><br>' * (n < 3 or n % 2)}<font size=4>{title}</font></div><p class=by>{name}</p>"

    assert extract(pages_of(page, BOOKS), BOOKS[:3], FIELDS) == set(BOOKS)


def test_a_sentence_that_the_seeds_pages_share_does_not_replace_an_element():
    def page(n, title, name):
        story = f"<p>It went to {name} and was printed.</p>" * (n % 4 != 3)
        return f"<h1>{title}</h1><div><p class=fact>Cloth</p><p class=fact>{name}</p></div>{story}"

    assert extract(pages_of(page, BOOKS), BOOKS[:3], FIELDS) == set(BOOKS)


def test_a_town_that_the_seeds_share_is_no_label():
    towns = "Leeds", "Bath", "Hull", "York"

    def page(n, title, name):
        return f"<h1>{title}</h1><p>{towns[n % 4 * (n > 2)]}: {name}, {1950 + n}. Cloth, {n + 90} pages.</p>"

    assert extract(pages_of(page, BOOKS), BOOKS[:3], FIELDS) == set(BOOKS)


def test_one_grade_in_all_seeds_is_not_sought_among_related_items():
    rows = [(title, ("PG-13", "R", "G")[n % 3 * (n > 2)]) for n, title in enumerate(TITLES)]
    others = "".join(f"<div class=item><p class=meta>{grade}, 95 min</p></div>" for grade in ("U", "PG-13"))
    pages = own_pages("<div class=film><h1>{0}</h1><p class=meta>{1}, 1{n} min</p></div>" + others, rows)
    assert extract(pages, rows[:3], ("title", "grade")) == set(rows)


def test_a_labelled_value_may_be_the_same_on_most_pages():
    rows = [(title, ("Both", "Left", "Right")[min(n, 2)]) for n, title in enumerate(TITLES)]

    def page(n, title, hand):
        first = f"<b>Called:</b> {NAMES[n].split()[0]}<br>" * (n % 3 == 0 and n > 2)
        return f"<h1>{title}</h1><p>{first}<b>Bats:</b> {hand}<br><b>Throws:</b> {'Left' if n < 2 else 'Both'}</p>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "hand")) == set(rows)


def test_the_words_under_one_figure_do_not_label_the_next():
    rows = [(title, f"${n + 11},500") for n, title in enumerate(TITLES)]

    def page(n, title, prize):
        cards = [(n + 40, "Rank"), *[(n + 1, "Cups")] * (n % 4 != 3), (prize, "Winnings")]
        return f"<h1>{title}</h1>" + "".join(f"<div class=card>{a}<label>{b}</label></div>" for a, b in cards)

    assert extract(pages_of(page, rows), rows[:3], ("title", "prize")) == set(rows)


def test_copies_that_are_cut_wrongly_do_not_outvote_an_element():
    rows = [(f"{title}: Old Tales" if n == 7 else title, name) for n, (title, name) in enumerate(BOOKS[:10])]
    copy = "Shop: {0}: {1}: Books"
    head = f"<title>{copy}</title><meta name=description content='{copy}'>"
    pages = own_pages(head + "<div><h1>{0}</h1><a>{1}</a></div><div><a>Basket</a></div>", rows)
    assert extract(pages, rows[:3], FIELDS) == set(rows)


def test_a_unit_under_a_figure_may_be_plural():
    rows = [(title, str(1 + n % 3 * (n > 2))) for n, title in enumerate(TITLES)]

    def page(n, title, count):
        cards = [(n + 4, "beds"), (count, "bath" if count == "1" else "baths")][:: 1 if n < 3 else -1]
        return f"<h1>{title}</h1>" + "".join(f"<div><span>{a}</span><span>{b}</span></div>" for a, b in cards)

    pages = pages_of(page, rows)
    assert extract(dict(list(pages.items())[:3]), rows[:3], ("title", "count"), later=pages) == set(rows)


def test_of_two_labels_in_plain_text_the_fields_name_wins():
    rows = [(title, "Noon" if n < 3 else "Dusk") for n, title in enumerate(TITLES)]
    pages = own_pages("<h1>{0}</h1><p>Check-out: Noon<br>Check-in: {1}</p>", rows)
    pages["/9.html"] = pages["/9.html"].replace("out: Noon", "out: Dawn")
    assert extract(pages, rows[:3], ("title", "check_in")) == set(rows)


def test_a_menu_of_all_values_is_never_read_for_a_record():
    towns = "Leeds", "Bath", "Hull", "York", "Ely", "Wells", "Ripon"
    rows = [(title, towns[n % 7]) for n, title in enumerate(TITLES)]
    menu = "".join(f"<a>{town}</a> " for town in towns)
    pages = own_pages(f"<div class=towns>{menu}</div><h1>{{0}}</h1><p>Shelf {{n}}</p>", rows)
    assert extract(pages, rows[:3], ("title", "town")) <= set(rows)


def test_the_line_after_the_seeds_need_not_follow_every_value():
    def page(n, title, name):
        more = "Sold at once" if n % 4 == 3 else "School: Old Hall"
        return f"<h1>{title}</h1><p>Made: {1950 + n} by {name}<br>{more}</p>"

    assert extract(pages_of(page, BOOKS), BOOKS[:3], FIELDS) == set(BOOKS)


def test_one_wording_in_all_seeds_says_nothing_of_the_others_under_its_label():
    rows = [
        (title, "In Stock" if n < 4 else f"Ships on or about 01/{n + 1}/11, they say") for n, title in enumerate(TITLES)
    ]

    def page(n, title, state):
        editions = "<table><tr><th>Edition<th>State<tr><td>Kit<td>In Stock</table>" * (n % 6 != 5)
        return f"<h1>{title}</h1><div class=state>Availability: {state}</div>{editions}"

    assert extract(pages_of(page, rows), rows[:3], ("title", "availability")) == set(rows)


def test_a_related_items_picture_and_tooltip_are_one_voice():
    forms = "Paperback", "Hardcover"
    rows = [(title, forms[n % 2]) for n, title in enumerate(TITLES)]

    def page(n, title, form):
        other = f"{NAMES[n]} ({forms[0] if n == 21 else form})"
        related = f"<div class=also><a href=/b title='{other}'><img class=cover alt='{other}'></a></div>"
        return f"<h2>{title} <span class=form>(New) ({form})</span></h2>{related}"

    pages = pages_of(page, rows)
    assert extract(dict(list(pages.items())[:12]), rows[:3], ("title", "form"), later=pages) == set(rows)


def test_the_fields_name_under_a_value_does_not_label_the_next():
    rows = [(title, "2.0L Inline-4 Hybrid" if n == 9 else f"{n + 1}.5L V6") for n, title in enumerate(TITLES)]

    def page(n, title, engine):
        tiles = [(n + 2, "Seats"), (engine, "Engine"), ("1.6 kWh" if n == 9 else f"{n}00 hp", "Power")]
        return f"<h1>{title}</h1>" + "".join(
            f"<div><hr><div><p class=v>{v}</p><p>{k}</p></div></div>" for v, k in tiles
        )

    assert extract(pages_of(page, rows), rows[:3], ("title", "engine")) == set(rows)


def test_the_box_around_the_heading_speaks_of_the_pages_own_record():
    rows = [(title, ("Public", "Private")[n % 2]) for n, title in enumerate(TITLES[:10])]

    def tags(*facts):
        return f"<ul class=tags>{''.join(f'<li>{fact}</li>' for fact in facts if fact)}</ul>"

    def page(n, title, kind):
        own = tags("Top Value" * (n % 3 == 0), f"Town {'ABCDEFGHIJ'[n]}", kind, "4-year")
        other = tags("Elmton", kind if n < 7 else rows[n - 1][1], "Small")
        return f"<div><h1>{title}</h1>{own}</div><aside>{other}</aside>{'<p>News of the day</p>' * 40}"

    assert extract({f"/{n}.html": page(n, *r) for n, r in enumerate(rows)}, rows[:3], ("name", "type")) == set(rows)
