"""Where a value is a part of a text, what parts it from the rest may differ from record to record."""

import pytest

from dipre_spider.extraction.cuts import Cut
from dipre_spider.extraction.cutting import propose_cuts
from dipre_spider.extraction.shapes import Shape
from tests.extraction.test_other_fields import NAMES, TITLES, pages_of
from tests.support.books import make_books
from tests.support.situations import each, extract


def rows_with(*values):
    return [(title, values[n % len(values)]) for n, title in enumerate(TITLES[:12])]


@pytest.mark.parametrize("odd", ["Tern, Inc.", "Jo Lee, Jr.", "4 Elm Road, Suite 2"])
def test_a_comma_before_a_names_appendage_does_not_end_it(odd):
    rows = rows_with("Ash Grove", "Elm House", "Oak Tree", odd)
    page = "".join(f"<li><h3>{a}</h3><p>{b}, {'York, ' * (n % 2)}England</p></li>" for n, (a, b) in enumerate(rows))
    assert extract(page, rows[:3], ("title", "where")) == set(rows)


def test_phone_numbers_may_be_punctuated_in_several_ways():
    rows = rows_with("336-555-0101", "(614) 555-0102", "314.555.0103", "(020) 555-0104", "5125550105")

    def page(n, title, phone):
        return f"<h1>{title}</h1><p>Open daily<br>Tel. {phone}{' Fax 314-555-0199' * (n > 2)}</p>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "phone")) == set(rows)


@pytest.mark.parametrize("values", [("2", "11", "9", "4-6", "6 to 8"), ("49221", "23462", "44115", "30030-3770")])
def test_a_figure_runs_on_through_a_range_or_an_extension(values):
    rows = rows_with(*values)
    page = "".join(f"<li><h3>{a}</h3><p>{NAMES[n]} {b}</p></li>" for n, (a, b) in enumerate(rows))
    assert extract(page, rows[:3], ("title", "figure")) == set(rows)


def test_two_seeds_of_three_are_enough_for_a_delimiter():
    lines = (
        ("Jo Lee", "主演: Bo"),
        ("Ann Mary de Vries", "&n..."),
        ("Bo Tom Wu", "主演: Jo Lee"),
        ("Li Na Ho", "主演: Li"),
    )
    *examples, (text, span) = [(f"导演: {name} {rest}", (4, 4 + len(name))) for name, rest in lines]
    assert propose_cuts(examples, borrowed=False)[0][0].spans(text) == [span]


def test_a_number_after_one_seed_ends_its_value():
    rows = rows_with("San Telmo, CA", "Kestrel, CO", "Dunwell, OH")

    def page(n, title, town):
        return f"<h1>{title}</h1><dl><dt>Location<dd>{town}{f' 2447{n % 10}' * (n % 2)}</dl>"

    assert extract(pages_of(page, rows), rows[:2], ("title", "town")) == set(rows)


def test_one_word_ends_by_itself_whatever_follows_it():
    rows = rows_with("NR", "PG-13", "G", "PG", "R")

    def page(n, title, grade):
        return f"<h1>{title}</h1><p>Rated {grade}{'.' if n in {0, 2} else f' for {TITLES[-n].lower()}.'}</p>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "grade")) == set(rows)


def test_an_item_counted_from_the_end_may_be_the_first():
    town = Cut(", ", ", ", nth=-2, optional_prefix=True)
    assert [town.spans(text) for text in ("Door 2, 11 Mill Road, Elmton, OH", "Ashby, TX")] == [[(22, 28)], [(0, 5)]]


def test_seeds_that_are_each_the_last_item_ask_for_no_others():
    rows = rows_with("Japan", "Chile", "Kenya", "United States")
    towns = "", "Elmton, ", "Port Ashby, "
    page = "".join(f"<li><h3>{a}</h3><p class=at>{towns[n % 3]}{b}</p></li>" for n, (a, b) in enumerate(rows))
    assert extract(page, rows[:3], ("title", "country")) == set(rows)


@pytest.mark.parametrize(
    "tag",
    [
        " <sup>Featured</sup>",
        "<font color=red>今日特价</font>",
        " <span>Our Choice</span>",
        " <i>[new]</i>",
        " <a href=/map>Map it</a>",
    ],
)
def test_a_tag_without_a_class_is_no_part_of_a_title(tag):
    rows = list(zip(TITLES[:12], NAMES, strict=False))
    pages = pages_of(lambda n, a, b: f"<h1>{a}{tag * (n % 4 == 3)}</h1><p class=by>{b}</p>", rows)
    assert extract(pages, rows[:3], ("title", "who")) == set(rows)


def test_the_raised_end_of_a_word_is_no_tag():
    rows = [*zip(TITLES[:5], NAMES, strict=False), ("Friday the 13th", "Jo Lee")]
    page = each("<li><h3>{0}</h3><p class=by>{1}</p></li>", rows).replace("13th", "13<sup>th</sup>")
    assert {name for title, name in extract(page, rows[:3], ("title", "who")) if title.endswith(("th", "ᵗʰ"))} >= {
        "Jo Lee"
    }


@pytest.mark.parametrize(
    ("figure", "more"), [("${},900", "*"), ("{}21", " (21 g fat)"), ("10.5555/om.2024.14{}", ". Epub Feb 9")]
)
def test_a_figure_drops_a_footnote_mark_or_a_remark_that_no_seed_has(figure, more):
    rows = [(title, figure.format(n + 11)) for n, title in enumerate(TITLES[:12])]
    pages = pages_of(lambda n, a, b: f"<h1>{a}</h1><dl><dt>Figure<dd>{b}{more * (n % 4 == 3)}</dl>", rows)
    assert extract(pages, rows[:3], ("title", "figure")) == set(rows)


def test_a_chinese_author_ends_at_any_of_the_words_for_the_role():
    rows = rows_with("林桐", "艾伦·兰洛塔", "陆柏", "周川明", "苏雨")
    roles = "主编", "著; 顾秋岚译", "编", "编著", "等著"
    page = "".join(f"<li><h3>{a}</h3><p>{b}{roles[n % 5]}</p></li>" for n, (a, b) in enumerate(rows))
    assert extract(page, rows[:3], ("title", "author")) == set(rows)


def test_a_streets_abbreviation_ends_no_sentence():
    rows = [(title, f"{n + 11} {NAMES[n]} {'St.' if n < 3 else 'Ave'}") for n, title in enumerate(TITLES[:12])]

    def page(n, title, street):
        return f"<h1>{title}</h1><p class=at>{street}{(' (at Elm) |', ' |', ' (at Oak) |')[n % 3]} {TITLES[-n]}</p>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "street")) == set(rows)


def test_a_chinese_name_with_a_model_number_is_no_figure():
    assert not Shape.of(["森朗 家用砂锅 礼盒装 MX789", "恒泽 加厚收纳箱 K38 1.5L"]).numeric
    assert Shape.of(["2室2厅2卫", "2009年5月", "120分钟"]).numeric


def test_a_label_in_a_bare_element_is_no_part_of_a_name():
    rows = list(zip(TITLES[:12], NAMES, strict=False))
    page = "".join(f"<li><h3>{'<i>会员：</i>' * (n > 2)}{a}</h3><p>{b}</p></li>" for n, (a, b) in enumerate(rows))
    assert extract(page, rows[:3], ("name", "who")) == set(rows)


def test_a_span_that_an_editor_left_in_a_few_values_is_part_of_them():
    rows = list(zip(TITLES[:12], NAMES, strict=False))
    shown = [(a, b.replace(" ", " <span lang=en>") + "</span>" if n in {5, 9} else b) for n, (a, b) in enumerate(rows)]
    assert extract(each("<li><h3>{0}</h3><p class=by>{1}</p></li>", shown), rows[:3], ("title", "who")) == set(rows)


def test_a_comma_before_a_senior_post_still_parts_it_from_the_firm():
    rows = [(NAMES[n], f"{'Sr. ' * (n % 4 == 3)}{title}") for n, title in enumerate(TITLES[:12])]
    assert extract(each("<li><p class=job>{0}, {1}</p></li>", rows), rows[:3], ("firm", "post")) == set(rows)


def test_a_models_code_keeps_the_brackets_that_tell_it_from_another():
    rows = rows_with("A2450", "S3100", "Z770", "Z770 (Red)")
    assert extract(each("<li><h3>{0}</h3><p class=sku>{1}</p></li>", rows), rows[:3], ("title", "code")) == set(rows)


def test_a_unit_after_a_figure_may_be_plural():
    rows = [(title, str(1 + n % 3 * (n > 2))) for n, title in enumerate(TITLES[:12])]
    page = "".join(f"<li><h3>{a}</h3><p>From {b} store{'s' * (b != '1')}</p></li>" for a, b in rows)
    assert Cut(suffix=" store").spans("2 stores") == [(0, 1)]
    assert extract(page, rows[:3], ("title", "count")) == set(rows)


def test_a_linked_name_after_a_comma_stays_however_often_it_recurs():
    rows = [(title, NAMES[n] + ", Bo Wu" * (n % 4 == 3)) for n, title in enumerate(TITLES[:12])]
    page = each("<li><h3>{0}</h3><p class=by>{1}</p></li>", rows).replace("Bo Wu", "<a href=/bo>Bo Wu</a>")
    assert extract(page, rows[:3], ("title", "who")) == set(rows)


def test_a_delimiter_that_stands_twice_does_not_give_a_value_the_next_field():
    rows = [(title, f"{n + 11} {NAMES[n]} Road, Elmton", f"555-01{n:02}") for n, title in enumerate(TITLES[:12])]

    def page(n, title, street, phone):
        return f"<h1>{title}</h1><p class=go>{street}; {phone}{'; ring first' * (n > 8)}</p>"

    pages = pages_of(page, rows)
    found = extract(dict(list(pages.items())[:8]), rows[:3], ("title", "street", "phone"), later=pages)
    assert {row[:2] for row in found} == {row[:2] for row in rows}


def test_a_fax_number_is_no_phone_number():
    rows = [(title, f"0654-655943{n + 10}") for n, title in enumerate(TITLES)]

    def page(n, title, phone):
        label, fax = ("电话：", "热线 ", "总机")[n % 3], " 传真：0654-65590000" * (n > 5)
        return f"<h1>{title}</h1><p class=c>{label}{phone}{fax}</p>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "phone")) == set(rows)


def test_a_pictograph_labels_its_value():
    rows = [(title, "" if n % 4 == 3 else NAMES[n]) for n, title in enumerate(TITLES)]
    tags = (f"<i>Full-time</i>{f'<i>📍 {place}</i>' if place else ''}<i>Sales</i>" for _, place in rows)
    page = "".join(f"<div><h3>{title}</h3><p>{more}</p></div>" for (title, _), more in zip(rows, tags, strict=True))
    assert extract(page, rows[:3], ("title", "place")) == set(rows)


def test_an_item_that_some_rows_have_before_the_value_is_not_part_of_it():
    rows = [(title, f"{NAMES[n].split()[-1]} Press") for n, title in enumerate(TITLES)]
    lines = (f"{NAMES[n]} / {'tr. Ann Lee / ' * (n % 4 == 3)}{row[1]} / 2001-5 / 9.50" for n, row in enumerate(rows))
    page = "".join(f"<div><h3>{title}</h3><p>{line}</p></div>" for (title, _), line in zip(rows, lines, strict=True))
    assert extract(page, rows[:3], ("title", "press")) == set(rows)


def test_a_missing_first_item_is_not_filled_by_the_second():
    rows = [(title, "" if n == 9 else ("R", "PG", "PG-13")[n % 3]) for n, title in enumerate(TITLES)]

    def page(n, title, rating):
        return f"<h1>{title}</h1><p class=facts>{' • '.join(filter(None, [rating, f'1 hr {n + 10} min', 'Drama']))}"

    assert extract(pages_of(page, rows), rows[:3], ("title", "rating")) == set(rows)


@pytest.mark.parametrize("label", ["【{}】", "{}："])
def test_a_chinese_label_is_not_mistaken_for_one_that_ends_alike(label):
    rows = [(title, "" if n == 9 else NAMES[n]) for n, title in enumerate(TITLES)]

    def page(n, title, name):
        author = f"<i>{label.format('作者')}</i><span>{name}</span>" * bool(name)
        return f"<h1>{title}</h1><p>{author}<i>{label.format('译者')}</i><span>{NAMES[n - 5]}</span>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "who")) == set(rows)


@pytest.mark.parametrize("badge", ["<span>【{}】</span>", "<b>【{}】</b>", "🔥 "])
@pytest.mark.parametrize("layout", ["list", "pages"])
def test_a_badge_before_each_seed_is_no_label(badge, layout):
    rows = list(zip(TITLES, NAMES, strict=True))

    def item(n, title, name):
        mark = badge.format("自营" if n < 3 else "新品") * (n < 3 or n % 3 == 0)
        return f"<div><h3>{title}</h3><p>{mark}<a class=shop>{name}</a></p></div>"

    pages = pages_of(item, rows)
    assert extract("".join(pages.values()) if layout == "list" else pages, rows[:3], ("title", "shop")) == set(rows)


def test_a_name_with_its_surname_first_ends_before_a_role_or_years():
    rows = [(", ".join(name.split()[:2][::-1]), title) for name, title in make_books(12)]
    tails = ", ed.", ", 1891-.", ".", "."
    page = "".join(f"<p><b>{name}{tails[n % 4]}</b> <i>{title}</i></p>" for n, (name, title) in enumerate(rows))
    assert extract(page, rows[:5]) == set(rows)


def test_marks_after_a_label_may_be_the_seeds_alone():
    rows = [(title, f"{15503 + n}" if n < 6 else f"{570 + n}") for n, (_, title) in enumerate(make_books(10))]
    items = (f"<h3>{t}</h3><p>Order no.: {f'#[{code}]' if len(code) > 3 else code}</p>" for t, code in rows)
    assert extract("".join(f"<div>{item}</div>" for item in items), rows[:3], ("title", "code")) == set(rows)


def test_either_of_two_spaced_marks_may_end_a_value():
    rows = make_books(12)
    items = (f"<dt>{t}<dd>{name}{' / Al Gray' * (n % 3 < 2)} ~ Shelf {n}" for n, (name, t) in enumerate(rows))
    assert extract(f"<dl>{''.join(items)}</dl>", rows[:3]) == set(rows)


def test_a_delimiter_may_differ_in_case():
    examples = [("By Al Gray", (3, 10)), ("Recipe by Bo Wu", (10, 15)), ("Sent in by Cy Day", (11, 17))]
    cut, _ = propose_cuts(examples, borrowed=False)[0]
    assert cut.spans("Recipe by Mei W. Langton") == [(10, 24)]


def test_a_mark_may_open_a_piece_whose_first_item_is_missing():
    assert Cut(" / ", nth=-1).spans("/ VHS") == [(2, 5)]
    assert Cut(" / ", " / ").spans("/ 1999 / VHS") == [(2, 6)]


def test_a_name_with_no_comma_is_read_among_those_with_their_surname_first():
    rows = [(", ".join(name.split()[:2][::-1]), title) for name, title in make_books(8)] + [("Homer", "The Iliad")]
    items = [f"<p><b>{name}. Shelf {n}</b> <i>{title}</i></p>" for n, (name, title) in enumerate(rows)]
    assert extract("".join(items[:8]), rows[:3], later={"/2.html": "".join(items)}) == set(rows)
