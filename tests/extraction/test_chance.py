"""Three seeds share much by chance. None of it may narrow a pattern, or decide between a value's places."""

import pytest

from tests.extraction.test_gaps import PEOPLE, PRICES, read
from tests.extraction.test_look_alikes import table_of
from tests.extraction.test_other_fields import NAMES, TITLES, pages_of
from tests.support.situations import each, extract

MAKERS = "Ace", "Tor", "Orbit", "Elm Tree Books", "Ash Press", "Baen", "Oak House", "Daw"
FIRMS = list(zip(TITLES, MAKERS, strict=False))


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
    def page(n, title, maker):
        return f"<a>Elm</a> <a>Ash</a> <a>Oak</a><h1>{title}</h1><p>Item: {n}<br>Firm: {maker}<br>Stock: yes</p>"

    assert read(page, FIRMS) == set(FIRMS)


def test_the_label_of_a_paragraph_does_not_name_a_word_in_it():
    def page(n, title, maker):
        prose = f"The {maker.split()[0]} {TITLES[-n]} edition {'is sewn, and printed on thick paper; it ' * 4}lasts."
        return f"<h1>{title}</h1><div>{n}<br>Made: {maker}</div><h4>Description</h4><p>{prose}</p>"

    assert read(page, FIRMS) == set(FIRMS)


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


@pytest.mark.parametrize(
    ("box", "mark", "word"),
    [
        ("", "<span class=highlighted>{}</span>", " Java"),
        ("<input name=q value='java'>", "<span class=red>{}</span>", " Java"),
        ("", "<font class=red>{}</font>", "中国"),
    ],
)
def test_a_marked_search_term_stays_at_the_end_of_a_value(box, mark, word):
    starts = TITLES if word.isascii() else [f"新编{subject}学" for subject in "文史哲法数医农工商化"]
    rows = [(title + word * (n in {5, 8}), NAMES[n]) for n, title in enumerate(starts[:10])]
    html = each("<li><h3><a>{0}</a></h3><p class=by>{1}</p>", rows).replace(word, mark.format(word))
    assert extract(f"{box}<ul>{html}</ul>", rows[:3], ("title", "who")) == set(rows)


def test_a_price_is_told_from_a_later_one_by_the_word_before_it():
    items = [(*row, " Tape $3.90" * (n > 6), "List $40.00 " * (n % 2)) for n, row in enumerate(PRICES)]
    html = each("<li><h3>{0}</h3><p>{3}CD {1}{2}</p>", items)
    assert extract(f"<ul>{html}</ul>", PRICES[:3], ("title", "cost")) == set(PRICES)


@pytest.mark.parametrize("gap", ["<br>", " "])
def test_a_price_that_is_struck_out_gives_way_to_the_new_one(gap):
    offer = "<span class=reg><s>$99.00</s></span>" + gap + "<span class=red>Sale: {}</span>"
    prices = [(t, (offer if n > 7 else "<span class=reg>{}</span>").format(p)) for n, (t, p) in enumerate(PRICES)]
    html = each("<div class=item><a class=name>{0}</a><br>{1}</div>", prices)
    assert extract(html, PRICES[:3], ("title", "cost")) == set(PRICES)


def test_a_value_ends_before_a_bracket_that_opens_the_next_item():
    rows = [(title, f"{n + 20}K") for n, title in enumerate(TITLES[:10])]
    items = [(*row, "" if n == 7 else f" - {NAMES[n]}") for n, row in enumerate(rows)]
    html = each("<li><h3>{0}</h3><p><i>{0}, {n}</i> - size {1}{2} [<a>More like this one</a>]</p>", items)
    assert extract(f"<ul>{html}</ul>", rows[:3], ("title", "bytes")) == set(rows)


def test_records_may_open_with_several_linked_names():
    authors = [NAMES[n : n + (1, 1, 1, 3, 2)[n % 5]] for n in range(15)]
    links = [" and ".join(f"<a href='/find?by={name}'>{name}</a>" for name in names) for names in authors]
    html = each("<li>{0}. <cite>{1}</cite>. <i>Shelf {n}</i>", zip(links, TITLES, strict=False))
    rows = [(name, TITLES[n], f"Shelf {n}") for n, names in enumerate(authors) for name in names]
    assert extract(f"<ol>{html}</ol>", rows[:3], ("author", "title", "place")) == set(rows)


def test_seeds_whose_values_are_all_figures_do_not_leave_out_those_that_are_words():
    others = ["$spool", "30", "none of them", "yes", "12", "postmaster", "$home", "7", "empty"]
    rows = list(zip(TITLES, ["550", "300", "6", *others], strict=False))
    html = each("<dt><b><a name=p{n}>{0}</a> (default: {1})</b><dd>See <b><a name=x>Part {n}</a></b>", rows)
    html = html.replace("$spool", "$<a>spool</a>").replace("$home", "$<a>home</a>")
    assert extract(f"<dl>{html}</dl>", rows[:3], ("name", "usual")) == set(rows)


def test_a_value_in_brackets_may_hold_brackets():
    rows = [(title, f"ask {name}{' (or his agent) first' * (n == 7)}") for n, (title, name) in enumerate(PEOPLE)]
    assert extract(f"<ul>{each('<li><code>{0}</code> ({1})', rows)}</ul>", rows[:3], ("title", "hint")) == set(rows)


def test_an_element_after_an_operator_is_part_of_the_value():
    rows = [(f"{title}(X) -> {'float()' if n > 8 else name}", str(n + 17)) for n, (title, name) in enumerate(PEOPLE)]
    html = each("<li><span class=call>{0}</span> <i>{1}</i>", rows).replace("float()", "<a class=type>float()</a>")
    assert extract(f"<ul>{html}</ul>", rows[:3], ("call", "since")) == set(rows)


def test_a_version_keeps_its_stage():
    rows = [(title, f"{n}.{n + 3}.1{'-rc1' * (n == 8)}") for n, title in enumerate(TITLES[:10])]
    assert read(lambda n, title, version: f"<h1>{title} {version}</h1><b>{title}</b>", rows, "version") == set(rows)


def test_a_subtitle_stays_out_though_the_title_leaves_a_bracket_open():
    rows = [(f"{title}{' (Boxed Set' * (n == 8)}", name) for n, (title, name) in enumerate(PEOPLE)]

    def page(n, title, name):
        return f"<h1>{title} <small>: Part {NAMES[-n]}{')' * (n == 8)}</small></h1><p class=by>{name}</p>"

    assert read(page, rows) == set(rows)


def test_a_name_keeps_its_own_brackets_before_those_of_a_date():
    rows = [(title, f"{name} Press{' (USA)' * (n == 8)}") for n, (title, name) in enumerate(PEOPLE)]

    def page(n, title, firm):
        return f"<h1>{title}</h1><p><b>Publisher:</b> {firm}{'; Reprint' * (n % 2)} (May {n + 1}, 1990)</p>"

    assert read(page, rows) == set(rows)


@pytest.mark.parametrize("first_urgent", [1, 3])
def test_pay_is_found_among_like_chips_as_an_amount_a_range_or_a_rate(first_urgent):
    pays = [(f"${n + 40},000", f"${n + 40},000 - $99,000", f"${n + 20}/hr")[n % (2 + (n > 3))] for n in range(12)]
    rows = list(zip(TITLES, pays, strict=False))
    chips = [
        (title, "<p class=chip>Urgently hiring</p>" * (n % 4 == first_urgent), pay)
        for n, (title, pay) in enumerate(rows)
    ]
    html = each("<li><h3>{0}</h3><div>{1}<p class=chip>{2}</p><p class=chip>Full-time</p></div>", chips)
    assert extract(f"<ul>{html}</ul>", rows[:3], ("title", "pay")) == set(rows)


def test_a_header_row_is_dropped_under_a_caption_row():
    rows = [(f"Shelf {NAMES[-n - 1]}", title, name) for n, (title, name) in enumerate(PEOPLE)]
    head = "<tr><td colspan=3>Results of your search<tr><td><b>Where</b><td><b>What</b><td><b>Who</b>"
    html = each("<tr><td>{0}<td>{1}<td>{2}", rows)
    assert extract(f"<table>{head}{html}</table>", rows[:3], ("place", "title", "author")) == set(rows)


def test_a_figure_in_its_own_element_may_lack_the_words_that_follow_the_seeds():
    rows = [(title, f"${n + 20}/hr" if n > 6 else f"${n + 40},000") for n, title in enumerate(TITLES[:12])]
    items = [(title, pay + " a year" * ("/" not in pay), NAMES[n]) for n, (title, pay) in enumerate(rows)]
    html = each("<div><h2>{0}</h2><table><tr><td class=snip><nobr>{1}</nobr><br><i>Ask {2}</i></table></div>", items)
    assert extract(html, rows[:3], ("title", "pay")) == set(rows)


def test_millions_with_points_are_no_versions():
    rows = [(title, f"{n + 1}.200.30{n}" if n < 8 else str(900 + n)) for n, title in enumerate(TITLES[:10])]
    html = each("<li><h3>{0}</h3><p>{2} {1} {2}</p>", [(*row, NAMES[n]) for n, row in enumerate(rows)])
    assert extract(f"<ul>{html}</ul>", rows[:3], ("town", "people")) == set(rows)


def test_a_cell_is_read_though_its_value_is_more_usual_in_the_next_column():
    rows = [(title, "no" if n in {6, 9} else "yes") for n, title in enumerate(TITLES[:12])]
    html = each("<tr><td>{0}<td>{1}<td>no<td>Part {n}", rows)
    assert extract(f"<table>{html}</table>", rows[:3], ("option", "settable")) == set(rows)


def test_seeds_need_not_be_the_first_items_under_their_headings():
    groups = {NAMES[n]: TITLES[4 * n : 4 * n + 4] for n in range(5)}
    lists = (f"<p><b>{name}</b></p><ul>{each('<li><a>{0}</a>', zip(titles))}</ul>" for name, titles in groups.items())
    rows = [(name, title) for name, titles in groups.items() for title in titles]
    assert extract("".join(lists), [rows[1], rows[7], rows[10]], ("topic", "text")) == set(rows)


def test_the_seeds_pages_may_open_with_headings_of_three_levels():
    levels = [("1", "chapter"), ("2.7", "section"), ("2.3.5", "subsection")] * 3
    rows = [(number[:-1] + str(n + 1), TITLES[n]) for n, (number, _) in enumerate(levels)]

    def page(n, number, title):
        tag, kind = f"h{n % 3 + 2}", levels[n][1]
        return f"<div class={kind} id=p{NAMES[n][:3]}><{tag} class={kind}>{number} {title}</{tag}><p>Text</div>"

    assert extract(pages_of(page, rows), rows[:3], ("number", "title")) == set(rows)


def test_long_texts_on_one_subject_are_no_template_and_their_names_no_scope():
    rows = [(f"Guide to {'address' if n < 3 else 'other'} {TITLES[n]}", NAMES[n]) for n in range(24)]

    def page(n, title, section):
        terms = [*(f"term {n} {k}" for k in range(60)), *(f"shared {k}" for k in range(10) if n < 3)]
        return f"<h1>{title}</h1><hr><h2>{section}</h2><p>{each('<b>{0}</b>', zip(terms))}"

    pages = {f"/{row[0].split()[2]}_{row[1].split()[0]}.html": page(n, *row) for n, row in enumerate(rows)}
    assert table_of(pages, rows[:3], ("title", "section")) == set(rows)


def test_each_label_that_ends_like_the_seeds_does_not_start_a_record():
    rows = [(NAMES[n // 2], f"OTP-{n + 1000}") for n in range(12)]
    items = [f"<li><p>Own Id: {code}{f' Aux Id: GH-{n + 2000}' * (n % 3 != 1)}</p>" for n, (_, code) in enumerate(rows)]
    html = "".join(f"<h3>{NAMES[n]}</h3><ul>{items[2 * n]}{items[2 * n + 1]}</ul>" for n in range(6))
    assert extract(html, rows[:3], ("release", "ticket")) == set(rows)
