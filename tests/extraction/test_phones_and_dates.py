"""People type one site's phone numbers and dates in many ways. The examples show only some."""

import pytest

from dipre_spider.extraction.phones import is_phone
from dipre_spider.extraction.shapes import Shape
from tests.extraction.test_other_fields import TITLES, pages_of
from tests.support.situations import extract


def read(page, values, field):
    rows = list(zip(TITLES, values, strict=False))
    return extract(pages_of(page, rows), rows[:3], ("title", field)), set(rows)


@pytest.mark.parametrize("value", ["(212) 555-0101 x2", "212.555.0101, Ext. 30", "010-66550149转801", "028－37550666"])
def test_phone_numbers(value):
    assert is_phone(value)


@pytest.mark.parametrize("value", ["0471389498", "978-0-306-40615-7", "2010-11-30", "(212)"])
def test_other_figures(value):
    assert not is_phone(value)


def test_a_phone_number_does_not_end_at_its_first_blank():
    def page(n, title, phone):
        return f"<h1>{title}</h1><p>Open daily<br>Phone: {phone}{f' Fax: 301-555-09{n}0' * (n < 3)}</p>"

    phones = [f"(41{n}) 555-010{n}" if n in {5, 7} else f"41{n}-555-010{n}" for n in range(9)]
    found, rows = read(page, phones, "phone")
    assert found == rows


def test_all_examples_have_an_extension_and_others_have_none():
    def page(n, title, phone):
        return f"<h1>{title}</h1><p><em>Phone:</em> {phone}{(' (office)', ' daytime', ', ask for Al')[n % 3]}</p>"

    found, rows = read(page, [f"41{n}-555-010{n}{' Ext. 305' * (n < 4)}" for n in range(9)], "phone")
    assert found == rows


def test_an_extension_does_not_send_the_reader_to_another_number():
    def page(n, title, phone):
        other = f"<span><b>Party Phone:</b> (50{n}) 555-090{n}</span>" * (n > 3)
        return f"<h1>{title}</h1><div><span><b>New</b> this year</span><span><b>Phone:</b> {phone}</span>{other}</div>"

    found, rows = read(page, [f"(41{n}) 555-010{n}{' x2' * (n > 4)}" for n in range(9)], "phone")
    assert found == rows


def test_a_fax_number_on_the_same_line_is_not_the_phone():
    def page(n, title, phone):
        line = f"{('联系', '招办')[n % 2]}电话：{phone}{f' 传真：025-8355090{n}' * (n > 4)}"
        return f"<h1>{title}</h1><div class=facts><p>地址：文苑街{n}号</p><p>{line}</p></div>"

    found, rows = read(page, [f"028－3755060{n}" if n == 1 else f"025-8355010{n}" for n in range(9)], "phone")
    assert found == rows


@pytest.mark.parametrize(
    ("line", "usual", "short"),
    [
        (
            "<p class=facts>Published {} by Elm Press</p><p class=facts>Last sold in May 2011</p>",
            "August 200{}",
            "199{}",
        ),
        ("<ul class=facts><li>出版时间：{}</li><li>印刷时间：2011-1-1</li></ul>", "200{}-6-1", "199{}年10月"),
    ],
)
def test_a_date_may_lack_its_day_or_month(line, usual, short):
    dates = [(short if n in {4, 7} else usual).format(n) for n in range(9)]
    found, rows = read(lambda _, title, date: f"<h1>{title}</h1>{line.format(date)}", dates, "when")
    assert found == rows


def test_a_number_under_another_label_does_not_stand_in_for_a_missing_one():
    def page(n, title, phone):
        line = f"<span>Phone:</span> {phone}" if phone else f"<span>Party Contact:</span> Events desk, 50{n}-555-090{n}"
        return f"<h1>{title}</h1><ul class=facts><li><span>Seats:</span> {n}0</li><li>{line}</li></ul>"

    found, rows = read(page, [f"41{n}-555-010{n}" * (n % 4 != 3) for n in range(10)], "number")
    assert found == rows


def test_an_area_code_alone_is_no_phone_number():
    assert Shape.of(["773.555.0142", "503-555-0105", "504-555-0179"]).is_misfit("(727)")


def test_a_fax_number_does_not_stand_in_for_a_missing_phone():
    def page(n, title, phone):
        lines = [("tel", phone)] * bool(phone) + [("fax", f"50{n}.555.090{n}")] * (n > 2)
        return f"<h1>{title}</h1><div class=pod>{''.join(f'<div><em>{a}</em> {b}</div>' for a, b in lines)}</div>"

    found, rows = read(page, [f"41{n}.555.010{n}" * (n != 7) for n in range(10)], "number")
    assert {row for row in found if row[1]} == {row for row in rows if row[1]}
