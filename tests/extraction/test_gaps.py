"""One reader finds a value where another finds none. The better evidence says whether the field is missing."""

import pytest

from tests.extraction.test_other_fields import NAMES, TITLES, filled, pages_of, table
from tests.support.situations import each, extract

PEOPLE = list(zip(TITLES[:12], NAMES, strict=False))
PRICES = [(title, f"${n + 11}.50") for n, title in enumerate(TITLES[:12])]


def read(page, rows, field="who"):
    return extract(pages_of(page, rows), rows[:3], ("title", field))


def test_a_summary_that_is_cut_short_does_not_show_a_field_to_be_missing():
    def page(n, title, name):
        summary = f"Out now - {name} is the writer. Buy it" if n < 7 else "Out now - A long tale of..."
        return f'<meta name=description content="{summary}"><h1>{title}</h1><p><a>{name}</a></p><p><a>Shop {n}</a></p>'

    assert read(page, PEOPLE) == set(PEOPLE)


def test_a_label_that_ends_in_by_is_read_whole():
    rows = [(title, name * (n != 8)) for n, (title, name) in enumerate(PEOPLE)]

    def page(n, title, name):
        other = f"<p><span>Read By:</span> {NAMES[-n - 1]}</p>" * (n > 7)
        return f"<h1>{title}</h1><div id=facts>{f'<p><span>Edited By:</span> {name}</p>' * bool(name)}{other}</div>"

    assert filled(read(page, rows)) == filled(rows)


def test_a_value_with_its_own_lead_in_may_move_down_its_list():
    def page(n, title, price):
        items = "<li><em>Our pick</em>" * (n in {5, 8, 9}) + f"<li>Starting at {price}<li>Seats {n + 2}"
        return f"<h1>{title}</h1><div><h4>In brief</h4><ul>{items}</ul></div>"

    assert read(page, PRICES, "cost") == set(PRICES)


def test_words_may_stand_under_a_second_label_in_the_same_row():
    def page(n, title, name):
        label = "Agency:" if n == 8 else "Employer:"
        return f"<h1>{title}</h1>{table(('Code:', n), (label, name), ('Town:', 'Elmton'), ('Notes:', 'None yet'))}"

    assert read(page, PEOPLE) == set(PEOPLE)


def test_a_heading_is_no_second_label_for_the_figure_beside_it():
    rows = [(title, str(200 + n) * (n != 8)) for n, title in enumerate(TITLES[:12])]

    def page(n, title, weight):
        head = f"<tr><td><font><b>{title[:18]}</b></font><td><font>{n + 10}</font>"
        facts = f"<b>Age:</b> {n + 20} years<br>" + f"<b>Wt:</b> {weight}<br>" * bool(weight)
        return f"<h1>{title}</h1><table>{head}<tr><td><font>{facts}</font></table>"

    assert filled(read(page, rows, "mass")) == filled(rows)


def test_a_value_may_lack_the_word_that_opens_the_seeds():
    rows = [(title, "Unrated" if n == 8 else ("PG", "R", "PG-13")[n % 3]) for n, title in enumerate(TITLES[:12])]

    def page(n, title, grade):
        text = grade if n == 8 else f"Rated {grade} for {('peril', 'language', 'smoking')[n % 3]}"
        return f"<h1>{title}</h1><h5>Board:</h5><div class=v>{text}</div><h5>Length:</h5><div class=v>{n + 90}</div>"

    assert read(page, rows, "grade") == set(rows)


@pytest.mark.parametrize("line", ["<tr><td>{}<td><b>{}</b>", "<tr><td>{} {}", "<tr><td><b>{}</b> <i>{}</i>"])
def test_a_missing_price_is_not_read_under_a_label_that_ends_like_its_own(line):
    rows = [(title, "$13.98" * (n < 8)) for n, title in enumerate(TITLES[:12])]

    def record(n, title, price):
        lines = line.format("List price:", price) * bool(price) + line.format("Our price:", f"${n + 2}.10")
        return f"<li><h3>{title}</h3><table>{lines}</table>"

    html = "".join(record(n, *row) for n, row in enumerate(rows))
    assert filled(extract(f"<ul>{html}</ul>", rows[:3], ("title", "full"))) == filled(rows)


def test_a_dash_holds_the_place_of_a_figure():
    rows = [(title, "" if n in {5, 9} else str(n + 30)) for n, title in enumerate(TITLES[:12])]
    items = [(title, last or "-", "<td>New" * (n % 2)) for n, (title, last) in enumerate(rows)]
    html = each("<table><tr><td><b>{0}</b>{2}<td>{1}<td>7{n}<td>8{n}</table>", items)
    assert {row for row in extract(html, rows[:3], ("title", "last")) if row[1].isdigit()} == filled(rows)


def test_a_data_attribute_names_a_field_as_a_class_does():
    rows = [(title, NAMES[n] * (n not in {5, 8})) for n, title in enumerate(TITLES[:12])]
    item = "<li><h3>{0}</h3><p data-stat=writer>{1}</p><p data-stat=painter>{2}</p>"
    html = each(item, [(*row, NAMES[-n - 1]) for n, row in enumerate(rows)]).replace("<p data-stat=writer></p>", "")
    assert filled(extract(f"<ul>{html}</ul>", rows[:3], ("title", "who"))) == filled(rows)


def test_prose_that_is_cut_short_fills_no_gap():
    rows = [(title, name * (n != 8)) for n, (title, name) in enumerate(PEOPLE)]

    def page(n, title, name):
        summary = f"{title}. Told by {name or 'the fire on a long night and...'}"
        return f"<h1>{title}</h1>{f'<p class=by>{name}</p>' * bool(name)}<div>{summary}</div>"

    assert filled(read(page, rows)) == filled(rows)


def test_an_odd_value_is_kept_if_its_link_leads_where_the_seeds_do():
    rows = [(title, "7" if n == 8 else name) for n, (title, name) in enumerate(PEOPLE)]

    def page(n, title, firm):
        return f"<h1>{title}</h1><p><a href=/town/{n}>Town</a></p><p><a href=/firm/{n}>{firm}</a></p>"

    assert read(page, rows) == set(rows)


def test_an_odd_value_is_kept_under_its_label_on_a_page_of_another_class():
    rows = [(title, "1984" if n == 8 else name) for n, (title, name) in enumerate(PEOPLE)]

    def page(n, title, name):
        return f"<div class={'old' if n < 6 else 'new'}><p><b>{title}</b></p><p>Firm: {name}</p></div>"

    assert read(page, rows) == set(rows)


def test_an_empty_box_does_not_take_the_link_of_the_box_after_it():
    rows = [(title, NAMES[n] * (n != 7), f"{NAMES[-n - 1]} Press") for n, title in enumerate(TITLES[:12])]
    item = "<li><h3>{0}</h3><div class=info><a>{1}</a></div><div class=info><a>{2}</a></div></li>"
    html = each(item, rows).replace("<a></a>", "")
    assert extract(f"<ul>{html}</ul>", rows[:3], ("title", "author", "firm")) == set(rows)


def test_a_short_unit_may_be_singular():
    rows = [(title, str(1 if n > 8 else n + 2)) for n, title in enumerate(TITLES[:12])]
    item = "<div><h3>{0}</h3><ul>{2}<li><b>{1}</b> <abbr>bds</abbr><li><b>{n}0</b> <abbr>ft</abbr></ul></div>"
    html = each(item, [(*row, "<li><b>9</b> <abbr>ba</abbr>" * (n % 2)) for n, row in enumerate(rows)])
    assert extract(html.replace(">1</b> <abbr>bds", ">1</b> <abbr>bd"), rows[:3], ("title", "rooms")) == set(rows)


def test_a_price_may_stand_under_either_of_two_labels_that_end_alike():
    def page(n, title, price):
        line = f"List: <s>$99.00</s><br>Sale Price: {price}<br>Save: $3.00" if n % 4 == 3 else f"Your Price: {price}"
        return f"<h1>{title}</h1><div class=cost>{line}</div>"

    assert read(page, PRICES, "cost") == set(PRICES)


def test_a_label_may_open_its_line_where_the_seeds_have_another_before_it():
    rows = [(title, str(200 + n)) for n, title in enumerate(TITLES[:12])]

    def page(n, title, weight):
        return f"<h1>{title}</h1><p>Team {NAMES[n]}<br>{f'Ht: 6-{n} ' * (n != 8)}Wt: {weight}<br>Age: {n + 20}</p>"

    assert read(page, rows, "mass") == set(rows)


def test_the_item_before_a_missing_last_one_is_not_taken_for_it():
    rows = [(title, name * (n not in {7, 10})) for n, (title, name) in enumerate(PEOPLE)]

    def page(n, title, team):
        return f"<h1>{title}</h1><h3>{n} | {('Guard', 'Center')[n % 2]}{f' | {team}' * bool(team)}</h3>"

    assert filled(read(page, rows)) == filled(rows)


def test_a_figure_does_not_need_the_item_that_follows_its_unit_in_the_seeds():
    rows = [(title, str(700 + n)) for n, title in enumerate(TITLES[:12])]
    item = "<li><h3>{0}</h3><p class=facts><em>{n}</em> Bed, <em>1{n}</em> Bath | <em>{1}</em> Sq Ft{2}</p>"
    html = each(item, [(*row, " | <em>0.5</em> Acre Lot" * bool(n < 3 or n % 4)) for n, row in enumerate(rows)])
    assert extract(f"<ul>{html}</ul>", rows[:3], ("title", "size")) == set(rows)


def test_a_unit_that_is_the_name_of_the_field_shows_where_it_is_missing():
    rows = [(title, str(700 + n) * (n != 8)) for n, title in enumerate(TITLES[:12])]

    def item(n, title, size):
        lot = f" | <em>{n}00</em> Lot" * (n > 5)
        return f"<li><h3>{title}</h3><p><em>{n}</em> Bath{f' | <em>{size}</em> Sq Ft' * bool(size)}{lot}</p>"

    html = "".join(item(n, *row) for n, row in enumerate(rows))
    assert filled(extract(f"<ul>{html}</ul>", rows[:3], ("title", "sqft"))) == filled(rows)


def test_the_cost_of_shipping_is_no_price():
    rows = [(title, price * (n != 8)) for n, (title, price) in enumerate(PRICES)]

    def page(n, title, price):
        lines = f"<p>Was: $99.00<p class=now>Now: {price}" if price else "<p>See it in your cart"
        return f"<h1>{title}</h1><div class=prices>{lines}<p>$4.10 Shipping</div>"

    assert filled(read(page, rows, "cost")) == filled(rows)


def test_a_number_in_a_code_is_no_year():
    rows = [(title, str(1990 + n) * (n != 8)) for n, title in enumerate(TITLES[:12])]
    notes = [(title, f"{year or 'TR-1365'} {NAMES[n]}") for n, (title, year) in enumerate(rows)]
    html = each("<li><cite>{0}</cite> <span>{2} {1}</span>", [(*note, NAMES[-n]) for n, note in enumerate(notes)])
    assert filled(extract(f"<ol>{html}</ol>", rows[:3], ("title", "when"))) == filled(rows)


def test_the_first_line_under_a_heading_does_not_fill_a_gap_from_under_its_own_label():
    rows = [(title, ("MIT", "Apache", "Artistic")[n % 3] * (n != 11)) for n, title in enumerate(TITLES[:12])]

    def page(n, title, terms):
        lines = (
            f"<p><strong>License:</strong> {terms}</p>" * bool(terms) + f"<p><strong>Author:</strong> {NAMES[n]}</p>"
        )
        return (
            f"<h1>{title}</h1><div><div class=side><h3>Meta</h3>{lines}<p><strong>Needs:</strong> {n}</p></div></div>"
        )

    pages = pages_of(page, rows)
    early = dict(list(pages.items())[:11])
    assert filled(extract(early, rows[:3], ("title", "terms"), later=pages)) == filled(rows)


def test_the_next_field_and_its_label_are_no_figure():
    rows = [(title, f"{n + 100}元" * (n != 8)) for n, title in enumerate(TITLES[:12])]

    def page(n, title, cost):
        return f"<h1>{title}</h1><div><span>人均：{cost or '-'}</span><span>口味：{n}.4</span></div>"

    assert {row for row in read(page, rows, "cost") if row[1].strip("-")} == filled(rows)


def test_a_figure_with_another_word_after_it_does_not_stand_in_for_the_value():
    rows = [(title, f"{n + 4}th District" if n < 3 else "Senior Senator") for n, title in enumerate(TITLES[:14])]
    html = each(
        "<a>{0}</a> {2} - {1}<br>Of Elmton - Elected 199{n}; 4th term<hr>", [(*r, NAMES[len(r[0]) % 9]) for r in rows]
    )
    assert extract(f"<h4>{html}</h4>", rows[:3], ("name", "office")) == set(rows)


def test_a_button_on_the_line_above_does_not_fill_a_gap():
    rows = [(title, "In Stock" * (n not in {5, 8})) for n, title in enumerate(TITLES[:12])]
    html = each("<li><h3>{0}</h3><div class=buy><a>Add to&nbsp;Cart</a><br><b>{1}</b></div>", rows).replace(
        "<b></b>", ""
    )
    assert filled(extract(f"<ul>{html}</ul>", rows[:3], ("title", "state"))) == filled(rows)


def test_a_town_does_not_move_up_into_the_place_of_a_street():
    rows = [(name, f"{n + 10} {TITLES[n].split()[0]} Road" * (n != 8)) for n, name in enumerate(NAMES[:12])]
    items = [(name, f"{street}<br>" * bool(street), TITLES[n].split()[-1]) for n, (name, street) in enumerate(rows)]
    html = each("<p><b>{0}</b><br>{1}{2}, NM 87134<br>Phone: 555-010{n}</p>", items)
    assert filled(extract(html, rows[:3], ("name", "street"))) == filled(rows)


def test_a_label_does_not_need_the_end_of_the_item_before_it():
    rows = [(title, f"PS{n + 1100} .A{n}{n}") for n, title in enumerate(TITLES[:12])]
    items = [(*row, f" Series no. {n}" * (n > 7), NAMES[n], TITLES[-n]) for n, row in enumerate(rows)]
    html = each("<li><h3>{0}</h3><p>Note no: {n}; {3}, 19{n}0.{2} Call no: {1} {4}</p>", items)
    assert extract(f"<ul>{html}</ul>", rows[:3], ("title", "shelf")) == set(rows)


def test_a_figure_in_the_words_beside_a_missing_one_is_not_taken_for_it():
    rows = [(title, f"8.{n}" * (n not in {5, 8})) for n, title in enumerate(TITLES[:12])]
    stars = [(t, f"<span class=nums>{v}</span> <i>(99 votes)</i>" if v else "<i>(under 10 votes)</i>") for t, v in rows]
    html = each("<li><h2>{0}</h2><div class=star>{1}</div>", stars)
    assert filled(extract(f"<ul>{html}</ul>", rows[:3], ("title", "mark"))) == filled(rows)


@pytest.mark.parametrize("old", ["", "List: <s>$99.00</s> "])
def test_the_price_of_a_used_copy_is_no_full_price(old):
    rows = [(title, price * (n != 8)) for n, (title, price) in enumerate(PRICES)]

    def page(n, title, price):
        offer = f"{old}Now: <span class=saleprice>{price}</span>" * bool(price)
        return f"<h1>{title}</h1><p class=prices>{offer} {n} Used from <span class=other>$1.95</span></p>"

    assert filled(read(page, rows, "cost")) == filled(rows)


def test_a_label_with_a_hyphen_is_told_from_one_that_ends_alike():
    rows = [(title, str(300 + n) * (n != 8)) for n, title in enumerate(TITLES[:12])]

    def page(n, title, count):
        items = f"<li>Total students: {n + 700}" + f"<li>Full-time students: {count}" * bool(count)
        return f"<h1>{title}</h1><ul class=size>{items}</ul><h3>More</h3>"

    assert filled(read(page, rows, "count")) == filled(rows)


def test_the_first_word_of_another_field_fills_no_gap():
    brands = [name.split()[0] if n != 8 else name for n, name in enumerate(NAMES[:12])]
    rows = [(f"{brand} {TITLES[n]}", brand * (n != 8)) for n, brand in enumerate(brands)]
    item = "<tr><td><a href=/item/{n}><img alt='{0}'></a><td><a href=/item/{n}>{0}</a><td><a href=/maker/{n}>{1}</a>"
    assert filled(extract(f"<table>{each(item, rows)}</table>", rows[:3], ("title", "brand"))) == filled(rows)
