"""Where a record lacks a value, or has it in another spot, no other field's value is taken for it."""

import pytest

from dipre_spider.extraction.cutting import propose_cuts
from tests.extraction.test_look_alikes import own_pages, table_of
from tests.support.books import make_books
from tests.support.situations import extract

TITLES = [title for _, title in make_books(24)]
NAMES = [author for author, _ in make_books(24)]


def pages_of(page, rows):
    return {f"/{n}.html": page(n, *row) for n, row in enumerate(rows)}


def table(*lines):
    return f"<table>{''.join('<tr>' + ''.join(f'<td>{cell}' for cell in line) for line in lines if line)}</table>"


def filled(rows):
    return {row for row in rows if all(row)}


def test_a_table_row_that_moves_up_keeps_its_own_label():
    rows = [(title, "" if n % 4 == 3 else NAMES[n]) for n, title in enumerate(TITLES)]

    def page(n, title, name):
        facts = ("<b>Shelf</b>", n), name and ("<b>Editor</b>", name), ("<b>Painter</b>", NAMES[-n - 1])
        return f"<h1>{title}</h1>{table(*facts, ('<b>Box</b>', n))}"

    assert filled(extract(pages_of(page, rows), rows[:3], ("title", "who"))) == filled(rows)


def test_a_figure_under_changing_labels_is_not_taken_from_the_next_row():
    rows = [(title, "" if n % 5 == 4 else f"${n + 11},500") for n, title in enumerate(TITLES)]

    def page(n, title, fee):
        facts = (("Fee", "Yearly cost", "Price")[n % 3], fee or "Ask us"), ("Lodging", f"${n + 41},250"), ("Bus", "No")
        return f"<h1>{title}</h1>{table(*facts)}"

    found = extract(pages_of(page, rows), rows[:3], ("title", "amount"))
    assert {row for row in found if "$" in row[1]} == filled(rows)


def test_a_cross_table_is_read_by_its_row_whatever_the_rows_order():
    rows = [(title, f"${n + 11},500") for n, title in enumerate(TITLES)]

    def page(n, title, price):
        lines = [("Retail", f"${n + 41},250", "$1"), ("Trade", price, "$2")][:: -1 if n % 4 == 3 else 1]
        body = "".join(f"<tr class={kind}><td>{'<td>'.join(line)}" for kind, line in zip("ab", lines, strict=True))
        return f"<h1>{title}</h1><table><tr><th>Price<th>Net<th>Post{body}</table>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "cost")) == set(rows)


def test_the_block_that_moves_up_behind_the_heading_is_no_rating():
    rows = [(title, "" if n % 4 == 3 else f"{n % 4 + 1}.{n % 7}") for n, title in enumerate(TITLES)]

    def page(n, title, stars):
        rating = f"<div class='flex top'><span class=stars>({stars})</span> <a href=#r>{n + 9} reviews</a></div>"
        cost = f"<div class='flex cost'>${n + 20}.00</div><div class=flex>Free returns</div>"
        return f"<div><h1>{title}</h1>{rating * bool(stars)}{cost}</div>"

    assert filled(extract(pages_of(page, rows), rows[:3], ("title", "rating"))) == filled(rows)


def test_a_street_is_found_below_a_line_that_only_some_pages_have():
    streets = "Mill Road", "Upper Harbour Street", "North Quayside"
    rows = [(title, f"{(n + 3) ** 2} {streets[n % 3]}") for n, title in enumerate(TITLES)]

    def page(n, title, street):
        motto, hours = "Best bread in town<br>" * (n % 4 == 3), "<br>Closed on Mondays" * (n % 2)
        return f"<p><b>{title}</b><br>{motto}{street}<br>{NAMES[n]} Town{hours}</p>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "street")) == set(rows)


def test_a_spaced_out_chinese_label_is_more_than_its_last_character():
    names = [family + given for family in "赵钱孙李" for given in ("小文", "大山", "一舟", "明月", "海")]
    rows = [(title, "" if n % 5 == 4 else name) for n, (title, name) in enumerate(zip(TITLES, names, strict=False))]

    def page(n, title, name):
        return f"<h1>{title}</h1><p>{f'导　　演　{name}<br>' * bool(name)}主　　演　{names[-n - 1]}<br>片　　长　90</p>"

    assert filled(extract(pages_of(page, rows), rows[:3], ("title", "director"))) == filled(rows)


def test_a_related_item_does_not_win_by_standing_where_the_seeds_did():
    grades = "PG", "R", "G", "U"
    rows = [(title, grades[n % 4]) for n, title in enumerate(TITLES)]

    def page(n, title, grade):
        own = f"{'<div>New</div>' * (n > 18)}<div class=meta>{grade} - {NAMES[n]}</div>"
        others = "".join(f"<div><h4>Next</h4><div class=meta>{grades[(n + k) % 4]}</div></div>" for k in (1, 2))
        return f"<div><h1>{title}</h1>{own}</div>{others}"

    pages = pages_of(page, rows)
    assert extract(dict(list(pages.items())[:18]), rows[:3], ("title", "grade"), later=pages) == set(rows)


def test_first_words_elsewhere_do_not_shorten_a_labelled_value():
    rows = [(title, ("Acme", "Borg", "Corvo", "Delta Works")[n % 4]) for n, title in enumerate(TITLES)]
    template = (
        "<meta name=description content='{1} Z{n} on sale'><meta name=keywords content='{1} Y{n} cheap'>"
        "<h1>{0}</h1><div class=sub>Maker: {1} | Part {n}</div>"
    )
    assert table_of(own_pages(template, rows), rows[:3], ("model", "brand")) == set(rows)


@pytest.mark.parametrize("listed", [False, True])
def test_a_value_may_end_at_either_of_two_marks(listed):
    presses = "St. Olave's Press", "Tern", "Hill, Dale and Co"
    rows = [(title, presses[n % 3]) for n, title in enumerate(TITLES)]
    cards = pages_of(
        lambda n, title, press: f"<div><h2>{title}</h2><p>Press: {press}{'; 2nd edition' * (n % 2)} ({1950 + n})</div>",
        rows,
    )
    assert extract("".join(cards.values()) if listed else cards, rows[:4], ("title", "publisher")) == set(rows)


@pytest.mark.parametrize(
    "further", ["<span class=tag><a href=/ward/3>Old Tales</a></span>", "<span class=tag>Old Tales</span>"]
)
def test_a_link_to_another_section_or_a_badge_is_no_further_value(further):
    rows = list(zip(TITLES, NAMES, strict=True))

    def page(n, title, name):
        return f"<h1>{title}</h1><p><span class=tag><a href=/people/{n}>{name}</a></span> {further * (n % 2)}</p>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "who")) == set(rows)


def test_links_to_folders_named_after_each_value_are_further_values():
    def page(n, title, name):
        names = [name, NAMES[-n - 1]][: 1 + n % 2]
        links = " ".join(f"<a class=who href=/{each.replace(' ', '-')}/index.html>{each}</a>" for each in names)
        return f"<h1>{title}</h1><p>{links}</p>"

    rows = list(zip(TITLES, NAMES, strict=True))
    seconds = {(TITLES[n], NAMES[-n - 1]) for n in range(1, len(rows), 2)}
    assert extract(pages_of(page, rows), rows[:3], ("title", "who")) == {*rows, *seconds}


def test_a_line_that_is_set_off_does_not_shift_the_plain_ones():
    rows = list(zip(TITLES, NAMES, strict=True))

    def page(n, title, name):
        award, note = "<i>Gold Medal</i><br>" * (n % 3 == 2), "<br>No Dogs" * (n % 2)
        return f"<p><b>{title}</b><br>{award}{name}<br>{NAMES[-n - 1]} Road{note}</p>"

    assert extract(pages_of(page, rows), [rows[0], rows[1], rows[3]], ("title", "host")) == set(rows)


def test_words_in_a_prices_place_are_not_replaced_by_a_related_items_price():
    rows = [(title, "On request" if n % 3 == 2 and n > 2 else f"£{n + 111},000") for n, title in enumerate(TITLES)]
    template = "<h1>{0}</h1><div><p class=price>{1}</p></div><div><p>£9{n}0,500</p><p>£8{n}0,500</p></div>"
    found = extract(own_pages(template, rows), rows[:3], ("title", "price"))
    assert {row for row in found if "£" in row[1]} == {row for row in rows if "£" in row[1]}


def test_a_range_is_not_cut_down_to_one_of_its_ends():
    rows = [(title, "1-3" if n % 3 == 2 else str(n % 4 + 2)) for n, title in enumerate(TITLES)]
    pages = own_pages("<div><h1>{0}</h1>{1} credit hours<br>Taught in room A{n}</div>", rows)
    assert extract(pages, [rows[0], rows[1], rows[3]], ("title", "credits")) == set(rows)


def test_a_sentence_is_not_read_where_a_figure_and_its_unit_are_missing():
    rows = [(title, "" if n % 4 == 3 else str(n * 70 + 500)) for n, title in enumerate(TITLES)]

    offers = "Move in now and get $200 off the rent", "Sunny, with 2 rooms at the park", "Only 5 minutes from town"

    def page(n, title, size):
        return f"<h1>{title}</h1><h2>{n % 3 + 1} beds - {f'{size}ft² ' * bool(size)}{offers[n % 3]}</h2>"

    assert filled(extract(pages_of(page, rows), rows[:3], ("title", "size"))) == filled(rows)


def test_the_first_cell_of_a_row_labels_it_without_a_colon_or_bold():
    rows = [(title, "" if n % 4 == 3 else NAMES[n]) for n, title in enumerate(TITLES)]

    def page(n, title, name):
        facts = ("Shelf", n, "Box", n), name and ("Editor", name), ("Painter", NAMES[-n - 1], "Year", 1900 + n)
        return f"<h1>{title}</h1>{table(*facts)}"

    assert filled(extract(pages_of(page, rows), rows[:3], ("title", "who"))) == filled(rows)


def test_a_reduced_price_is_read_in_its_other_wrapper():
    rows = [(title, f"${n + 11}.50") for n, title in enumerate(TITLES)]
    usual = "<span class=regular><span class=price>{}</span></span>"
    reduced = "<p class=old-price><span class=price>$99.00</span></p><p class=special><span class=price>{}</span></p>"

    def page(n, title, price):
        own = (reduced if n % 4 == 3 else usual).format(price)
        return f"<div id=side>{usual.format(f'${n + 50}.25')}</div><div id=main><h1>{title}</h1><div>{own}</div></div>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "price")) == set(rows)


def test_two_copies_with_more_text_around_the_value_do_not_overrule_it():
    rows = list(zip(TITLES, NAMES, strict=True))

    def page(n, title, name):
        copy = f"{title}{' - Nights' * (n > 20)} - {name} - Jobs"
        head = f"<title>{copy}</title><meta name=description content='{copy}'>"
        return f"{head}<h1>{title}</h1><div class=sub>{name} - Leeds</div>"

    pages = pages_of(page, rows)
    assert extract(dict(list(pages.items())[:20]), rows[:3], ("title", "firm"), later=pages) == set(rows)


def test_the_last_line_of_an_address_is_no_phone_number():
    rows = [(title, "" if n % 5 == 4 else f"(020) 555-01{n + 10}") for n, title in enumerate(TITLES)]

    def page(n, title, phone):
        lines = [*["Rear Door"] * (n % 2), "Mill Road", f"York, NE 684{n + 10}", phone]
        return f"<h1>{title}</h1><address>{'<br>'.join(filter(None, lines))}</address>"

    assert filled(extract(pages_of(page, rows), rows[:3], ("title", "phone"))) == filled(rows)


def test_an_initial_is_no_full_stop_before_a_value():
    rows = [(title, name.replace(" ", " R. ") if n > 2 else name) for n, (name, title) in enumerate(make_books(12))]
    pages = own_pages("<h1>{0}</h1><p>Dir. {1}, France</p>", rows)
    assert extract(pages, rows[:3], ("title", "director")) == set(rows)


def test_a_street_is_found_below_the_name_of_its_building():
    rows = [(title, f"{n + 11} {NAMES[n].split()[0]} Road") for n, title in enumerate(TITLES)]

    def page(n, title, street):
        building, floor = "The Old Mill Hotel<br>" * (n == 7), "Top Floor<br>" * (n % 5 == 4)
        return f"<h1>{title}</h1><div class=where>{building}{street}<br>{floor}Elmton, OH 4{n:04}</div>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "street")) == set(rows)


def test_a_name_that_all_seeds_have_in_one_field_does_not_end_another():
    rows = [(title, "U2" if n < 3 or n % 3 else "Various Artists") for n, title in enumerate(TITLES)]
    page = "".join(f"<li><a href='/buy?q=u2&amp;n=1'>{title} by {band}</a></li>" for title, band in rows)
    assert extract(page, rows[:3], ("title", "band")) == set(rows)
    examples = [(f"{title} by U2", (0, len(title))) for title in TITLES[:3]]
    assert {cut.suffix for cut, _ in propose_cuts(examples, {"U2"}, borrowed=False)} == {" by "}


def test_of_two_labels_with_the_seeds_values_the_fields_name_wins():
    hands = "Left", "Right", "Left", "Both"
    rows = [(title, hands[n % 4]) for n, title in enumerate(TITLES[:12])]

    def page(n, title, bats):
        throws = bats if n < 3 else hands[n % 2 == 0]
        return f"<h1>{title}</h1><p><b>Bats:</b> {bats}, <b>Throws:</b> {throws}<br><b>Age:</b> {20 + n}</p>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "bats")) == set(rows)


def test_a_form_that_the_seeds_share_does_not_shorten_a_line():
    streets = "Elm Road", "Mill Lane", "High Street", "North Harbour Street", "East 8th Street, Suite 4"
    rows = [(title, f"{n + 11} {streets[n % 5]}") for n, title in enumerate(TITLES[:10])]

    def page(n, title, street):
        lines = f"{'Front Office<br>' * (n == 8)}{street}<br>Elmton, OH<br>555-01{n:02}"
        post = f"{street.partition(',')[0]}<br>Elmton"
        return f"<h1>{title}</h1><table><tr><td id=main><h3>Main</h3>{lines}<td id=post><h3>Post</h3>{post}</table>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "street")) == set(rows)


def test_a_label_may_be_translated_on_some_pages():
    rows = list(zip(TITLES[:12], NAMES, strict=False))
    pages = pages_of(lambda n, a, b: f"<h1>{a}</h1><h3>{'Autor' if n % 4 == 3 else 'Author'}: {b}</h3>", rows)
    assert extract(pages, rows[:3], ("title", "who")) == set(rows)


def test_a_word_that_follows_two_seeds_by_chance_does_not_end_the_value():
    rows = [
        (title, f"{n + 11} {NAMES[n]} Rd" if n < 2 or n % 2 else f"Mi {n}9.7") for n, title in enumerate(TITLES[:10])
    ]
    quarters = "South Elmton", "South Ashby", "Upper Harbour Town", "North Quayside", "Old Market Hill"

    def page(n, title, street):
        return f"<h1>{title}</h1><p><span>Address:</span> {street}, {quarters[n if n < 5 else 2]}</p>"

    assert extract(pages_of(page, rows), rows[:2], ("title", "street")) == set(rows)


def test_one_odd_value_does_not_shut_out_a_page_that_is_built_otherwise():
    rows = [(title, f"555-01{n:02}" if n != 7 else "Not Available") for n, title in enumerate(TITLES[:10])]

    def page(n, title, phone):
        body = f"<h1>{title}</h1>" + table(("Phone:", phone), ("Since:", 1990 + n))
        return f"<div>{body}</div>" if n == 7 else body

    assert table_of(pages_of(page, rows), tuple(rows[:3]), ("title", "phone")) == set(rows)


def test_a_number_that_has_a_letter_on_some_pages_is_no_gap():
    rows = [(f"{'A' if n % 4 == 3 else n + 1}.{n % 5 + 1}", title) for n, title in enumerate(TITLES[:12])]

    def page(n, number, title):
        return f"<div class=part><div class=head><div><h2 class=title>{number}. {title}</h2></div></div><p>Text</div>"

    assert extract(pages_of(page, rows), rows[:3], ("number", "title")) == set(rows)


def test_a_row_that_moves_in_a_pages_table_is_not_counted():
    rows = [(title, "" if n == 7 else f"{150 + 7 * n} g") for n, title in enumerate(TITLES[:12])]

    def page(n, title, weight):
        lines = [*[("Sealed", "Yes")] * (n < 3 or n % 2), ("Weight (inc. batteries)", weight), ("Storage", "SD")]
        body = "".join(f"<tr><th>{a}<td>{b}" for a, b in lines if b)
        return f"<h1>{title}</h1><table><tr><th>Zoom<td>3x<tr><th>Lens<td>Fixed</tbody><tbody>{body}</table>"

    assert filled(extract(pages_of(page, rows), rows[:2], ("title", "weight"))) == filled(rows)


@pytest.mark.parametrize(("house", "day"), [("{} Press", "Oct {}, 2022"), ("{}出版社", "2009年0{}月")])
def test_a_date_that_moves_up_is_no_name(house, day):
    names = ["Ash Grove", "Elm", "Oak Tree"] if house.isascii() else ["人民", "作家", "上海译文"]
    rows = [(title, house.format(names[n % 3]) * (n != 7)) for n, title in enumerate(TITLES[:12])]

    def item(n, title, name):
        parts = [*["First edition"] * (n % 2), day.format(n % 9 + 1), name]
        return f"<li><h3>{title}</h3><p>{''.join(f'<span>{part}</span> ' for part in parts if part)}</p></li>"

    assert extract("".join(item(n, *row) for n, row in enumerate(rows)), rows[:3], ("title", "house")) == set(rows)


def test_the_town_that_follows_each_street_is_no_street():
    rows = [(name, f"{n + 11} Mill Road" * (n % 6 != 5), f"555-01{n:02}") for n, name in enumerate(NAMES)]

    def item(n, name, street, phone):
        lines = f"<b>{name}</b>", street, "Elmton, OH" if n % 4 < 2 else "Ashby, TX", f"Phone: {phone}"
        return "<br>".join(filter(None, lines)) + "<hr>"

    page = "".join(item(n, *row) for n, row in enumerate(rows))
    assert extract(page, rows[:3], ("name", "street", "phone")) == set(rows)
