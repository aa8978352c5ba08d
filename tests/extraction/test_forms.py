"""The examples share a form by chance, and other records' values have another."""

from dipre_spider.extraction.cuts import LIST_SEPARATOR
from dipre_spider.extraction.shapes import Shape
from tests.extraction.test_look_alikes import own_pages, table_of
from tests.support.books import make_books
from tests.support.situations import each, extract

TITLES = [title for _, title in make_books(12)]


def with_titles(*values):
    return list(zip(TITLES, values, strict=False))


def test_dates_in_other_spellings():
    rows = with_titles("May 5, 2021", "June 17, 2020", "March 2, 2019", "04/18/22", "July 2018", "3 May 2017")
    shown = [(title, date, ("Updated", "Published on", "Since")[n % 3]) for n, (title, date) in enumerate(rows)]
    assert extract(each("<li><h3>{0}</h3><p>{2} {1}</p></li>", shown), rows[:3], ("title", "date")) == set(rows)


def test_a_measure_in_two_units():
    rows = with_titles("45 min", "20 min", "2 h", "1 h 20 min", "2 h 5 min", "35 min")
    assert extract(each("<li><h3>{0}</h3><p>ready in {1}</p></li>", rows), rows[:3], ("title", "time")) == set(rows)


def test_a_name_with_a_digit_is_no_figure():
    rows = with_titles("U2", "U2", "U2", "Nina Simone", "U2", "Various Artists")
    page = each("<li><b>{0} by {1}</b><br>CD, in stock</li>", rows)
    assert extract(page, rows[:3], ("title", "artist")) == set(rows)


def test_the_item_after_a_number_is_not_its_unit():
    rows = with_titles(*map(str, range(1980, 1992)))
    shown = [(*row, "VHS" if n < 8 else "Poster") for n, row in enumerate(rows)]
    assert extract(each("<li><h3>{0}</h3><p>{1} / {2}</p></li>", shown), rows[:3], ("title", "year")) == set(rows)


def test_a_price_without_the_wrapping_of_reduced_ones():
    rows = with_titles(*(f"DKK {n + 60}0,00" for n in range(12)))
    reduced = "<span class=discount>{}</span> <span class=then>DKK 999,00</span>"
    shown = [(title, reduced.format(price) if n < 9 else price) for n, (title, price) in enumerate(rows)]
    assert extract(each("<li><h3>{0}</h3><div class=price>{1}</div></li>", shown), rows[:3], ("title", "price")) == set(
        rows
    )


def test_a_line_that_ends_in_its_delimiter_lacks_the_last_value():
    rows = with_titles(*["Paperback", "Hardback", "Spiral bound", ""] * 3)
    shown = [(*row, 4711 + n) for n, row in enumerate(rows)]
    page = each("<li><h3>{0}</h3><p>Old Press ~ ISBN: 03{2}42 ~ {1}</p></li>", shown)
    assert extract(page, rows[:3], ("title", "binding")) == set(rows)


def test_an_item_counted_from_the_end_of_an_address():
    towns = ["Nome", "Sitka", "Nome", "Sitka", "Nome", "Sitka"]
    streets = [
        "1 Elm St., Downtown",
        "2 Oak St., Harbour",
        "3 Fir St., Hill",
        "4 Ash St.",
        "5 Yew St., Suite 2, Hill",
        "6 Bay St.",
    ]
    rows = with_titles(*towns)
    pages = own_pages(
        "<h1>{0}</h1><p><b>Address:</b> {2}, {1}, AK, 9950{n}</p>",
        [(*r, s) for r, s in zip(rows, streets, strict=True)],
    )
    assert table_of(pages, rows[:3], ("name", "town")) == set(rows)


def test_numbers_that_are_equally_long_by_chance():
    rows = with_titles("660020", "744613", "333233", "52251", "1043745", "5693")
    page = each("<li><h3>{0}</h3><p>{n} left Part: {1} {0} 7</p></li>", rows)
    assert extract(page, rows[:3], ("title", "part")) == set(rows)


def test_a_code_before_a_word_that_the_examples_share():
    rows = with_titles(
        "1-56163-253-8", "0-375-75699-x", "0-14-044248-0", "0-486-40791-8", "1-40256-342-6", "0-19-274182-x"
    )
    shown = [(*row, "Literature" if n < 3 else "Young Adult") for n, row in enumerate(rows)]
    assert extract(each("<li><h3>{0}</h3><p>ISBN: {1} {2}</p></li>", shown), rows[:3], ("title", "isbn")) == set(rows)


def test_a_check_digit_may_be_a_letter():
    rows = with_titles("1843910659", "1199829366", "0060188707", "039397281X", "0375756990")
    page = each("<li><h3>{0}</h3><p>{0} {1}</p></li>", rows)
    assert extract(page, rows[:3], ("title", "isbn")) == set(rows)


def test_a_unit_stays_where_another_label_follows():
    rows = with_titles("30 minutes", "45 minutes", "28 minutes", "57 minutes")
    item = "<li><h3>{0}</h3><p>Length: {1} Grade: 9</p></li>"
    later = each(item.replace("Grade", "Topic"), rows)
    page = each(item, rows).replace("28 minutes Grade: 9", "28 minutes")
    assert extract(page, rows[:3], ("title", "length"), {"/index.html": later}) == set(rows)


def test_a_byline_in_which_one_example_has_a_second_author():
    rows = [(title, author) for author, title in make_books(8)]
    pages = own_pages("<h1>{0}</h1><p class=line>By {1}</p>", rows)
    pages["/2.html"] = pages["/2.html"].replace("</p>", " and Bo Chen</p>")
    assert table_of(pages, rows[:3], ("title", "author")) == {*rows, (rows[2][0], "Bo Chen")}


def test_one_example_with_words_after_it_does_not_cost_all_rows():
    rows = [(title, author) for author, title in make_books(8)]
    pages = own_pages("<h1>{0}</h1><p class=line>Words {1}</p>", rows)
    pages["/2.html"] = pages["/2.html"].replace("</p>", " in Rome</p>")
    assert table_of(pages, rows[:3], ("title", "author")) >= {*rows[:2], *rows[3:]}


def test_the_item_before_a_number_is_not_its_label():
    rows = with_titles(*map(str, range(1980, 1992)))
    shown = [(*row, f"{TITLES[n][:4]} {'Press' if n < 8 else 'Books'}") for n, row in enumerate(rows)]
    assert extract(each("<li><h3>{0}</h3><p>{2}, © {1} {0}</p></li>", shown), rows[:3], ("title", "year")) == set(rows)


def test_a_check_letter_does_not_make_a_longer_number_the_likelier():
    rows = with_titles("1843910659", "1199829366", "0060188707", "039397281X", "0375756990")
    pages = own_pages("<h1>{0}</h1><p><b>ISBN:</b> {1}<br><b>ISBN-13:</b> 978{n}375756991</p>", rows)
    assert table_of(pages, rows[:3], ("title", "isbn")) == set(rows)


def test_raised_cents_in_a_price_with_no_currency():
    shown = [(title, n + 60) for n, title in enumerate(TITLES)]
    rows = [(title, f"{whole}.99") for title, whole in shown]
    page = each("<li><h3>{0}</h3><div class=price>{1}.<sup>99</sup></div></li>", shown)
    assert extract(page, rows[:3], ("title", "price")) == set(rows)


def test_a_list_is_not_split_within_a_figure():
    assert [match.span() for match in LIST_SEPARATOR.finditer("02/27/11 / 1,200, 7")] == [(8, 11), (16, 18)]


def test_a_second_unit_in_a_tag_of_its_own_is_no_remark():
    rows = with_titles("45 mins", "20 mins", "30 mins", "1 hr 40 mins", "35 mins")
    shown = [(title, f"<span>{time.replace('hr ', 'hr</span> <span>')}</span>") for title, time in rows]
    later = {"/index.html": each("<li><h3>{0}</h3><p class=time>{1}</p></li>", shown)}
    page = each("<li><h3>{0}</h3><p class=time>{1}</p></li>", rows[:3])
    assert extract(page, rows[:3], ("title", "time"), later) == set(rows)


def test_thousands_do_not_change_a_figures_form():
    assert Shape.of(["$39.99", "$148.00", "$749.00"]).likeness("$2,499.00") == 1
