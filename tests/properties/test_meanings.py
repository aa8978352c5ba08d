from datetime import date
from decimal import Decimal

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from dipre_spider.extraction.dates import parse_date
from dipre_spider.extraction.meanings import FieldType, infer_type
from dipre_spider.extraction.numerals import Unclear, clarified, mark_shown_by, parse_number
from dipre_spider.extraction.units import conversion

NUMBER, MONEY, DATE = FieldType("number"), FieldType("money"), FieldType("date")
CELSIUS, GRAMS = FieldType("quantity", "°C"), FieldType("quantity", "g")
TYPES = [FieldType(), NUMBER, MONEY, DATE, CELSIUS, GRAMS]

PIECES = [*"0112359..,,--−–+ <>≤~$€¥(/'³½٣１", "000", " to ", "°C", "°F", " K", " kg", " lb", "USD", "May ", "9" * 30]
noise = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)
decimals = st.integers(0, 2).flatmap(lambda places: st.decimals(-300, 300, places=places))
amounts = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "", "<", ">", "≤", "~", "$"]),
    st.sampled_from(["1", "1.0", "1.04", "1.5", "2", "1-2", "1.0-2.0", "-1", "274", "0.001", "34"]),
    st.sampled_from(["", "", " °C", " K", " °F", " g", " kg", " USD", " €"]),
)
days = st.dates(date(1000, 1, 1))


@pytest.mark.parametrize("kind", TYPES, ids=lambda kind: kind.kind + kind.unit)
@given(first=amounts | noise, second=amounts | noise)
@example(first="9" * 30 + " lb", second="9" * 30 + " °F")
def test_agreement_is_reflexive_and_symmetric(kind, first, second):
    assert kind.agree(first, first)
    assert kind.agree(first, second) == kind.agree(second, first)
    assert kind.agree(first, second) or kind.identity(first) != kind.identity(second)


@given(st.sampled_from(TYPES), noise | st.text())
def test_spans_lie_in_the_text(kind, text):
    assert all(0 <= start < end <= len(text) for start, end in kind.spans(text))


@given(st.lists(amounts | noise, max_size=3))
def test_an_inferred_type_reads_every_example(values):
    kind = infer_type(values)
    assert kind.kind == "text" or all(kind.meaning(value) is not None for value in values if value)


@given(st.decimals(-(10**9), 10**9, places=2), st.sampled_from([",.", ".,", " ,", " .", "'.", "\u202f,"]))
def test_a_number_reads_alike_in_each_convention(number, marks):
    text = f"{number:,f}".translate(str.maketrans(",.", marks))
    assert parse_number(text) == number
    assert MONEY.meaning(f"{text} €").low == number


@given(st.integers(0, 10**7), st.integers(0, 4), st.sampled_from([",.", ".,"]))
def test_a_number_reads_rightly_or_not_at_all(digits, places, marks):
    number = Decimal(digits).scaleb(-places)
    text = f"{number:,f}".translate(str.maketrans(",.", marks))
    assert parse_number(clarified(text, marks[1])) == number
    assert mark_shown_by([text]) in {marks[1], ""}
    unhelped = clarified(text, "")
    assert NUMBER.magnitude(unhelped) == (None if isinstance(unhelped, Unclear) else float(number))


@given(st.integers(1, 999), st.integers(0, 999))
def test_a_price_that_could_be_two_is_not_guessed(whole, rest):
    assert MONEY.meaning(f"€{whole}.{rest:03}") is None
    assert MONEY.meaning(f"${whole},{rest:03}").low == whole * 1000 + rest


@pytest.mark.parametrize("text", ["", "-", "1.2.3", "1,23,4", "12,34.5", "1e5", "NaN", "1_000"])
def test_what_is_no_number_is_not_read_as_one(text):
    assert parse_number(text) is None


@pytest.mark.parametrize("text", ["10³", "10⁻³", "2⁵", "1½", "5₂", "1①"])
def test_a_raised_or_small_digit_does_not_join_the_number(text):
    assert NUMBER.meaning(text) is None
    assert GRAMS.meaning(f"{text} kg") is None


def test_a_raised_digit_in_a_unit_is_its_power():
    assert FieldType("quantity", "kg/m3").in_table_unit("1.20 g/cm³") == "1200 kg/m3"


@given(st.sampled_from(["", "-", "+"]), st.integers(0, 10**6))
def test_leading_zeros_are_kept(sign, number):
    padded = f"{sign}0{number}"
    assert NUMBER.meaning(padded) is None
    assert not NUMBER.agree(padded, f"{sign}{number}")
    assert infer_type([padded, "1.5"]) == FieldType()


@given(st.integers(1, 10**40))
@example(10**35)
def test_long_numbers_keep_every_digit(number):
    assert NUMBER.identity(str(number)) != NUMBER.identity(str(number + 1))
    assert NUMBER.identity(str(number)) == NUMBER.identity(f"{number}.00")


@given(st.lists(decimals, min_size=3, max_size=3, unique=True).map(sorted))
def test_a_range_or_bound_agrees_with_what_it_holds_and_nothing_far_off(numbers):
    low, middle, high = numbers
    for text in (f"{low} to {high}", f"{low}–{high}", f"<{high}", f"≥{low}"):
        assert CELSIUS.agree(f"{text} °C", f"{middle} °C")
        assert CELSIUS.agree(f"{text} °C", f"{low - 2} °C") == text.startswith("<")
        assert CELSIUS.agree(f"{text} °C", f"{high + 2} °C") == text.startswith("≥")
    assert not CELSIUS.agree(f"<{middle} °C", f">{middle} °C")
    assert CELSIUS.meaning(f"{high} to {low} °C") is None


@given(decimals, st.sampled_from(["", "<", "~", "-400 to "]), st.sampled_from(["°C", "°F", "K"]))
def test_a_converted_quantity_agrees_with_its_source(number, start, unit):
    given = f"{start}{number} {unit}"
    converted = CELSIUS.in_table_unit(given)
    assert converted.endswith(" °C") and CELSIUS.agree(given, converted)
    assert CELSIUS.in_table_unit(converted) == converted


@pytest.mark.parametrize(("unit", "other"), [("°C", "°F"), ("K", "℃"), ("lb", "公斤"), ("mi", "km"), ("psi", "bar")])
def test_converting_there_and_back_changes_nothing(unit, other):
    (factor, offset), (back, back_offset) = conversion(unit, other), conversion(other, unit)
    assert abs((7 * factor + offset) * back + back_offset - 7) < Decimal("1e-8")


@pytest.mark.parametrize(("kind", "first", "second"), [(GRAMS, "5 g", "5 m"), (MONEY, "€5", "$5"), (GRAMS, "5 g", "5")])
def test_other_dimensions_and_currencies_never_agree(kind, first, second):
    assert not kind.agree(first, second)


@given(days, st.sampled_from(["%Y-%m-%d", "%Y/%m/%d", "%Y年%m月%d日", "%B %d, %Y", "%d %b %Y", "%d-%b-%Y"]))
def test_a_plain_date_is_read(day, form):
    assert parse_date(day.strftime(form)) == day


@given(days, st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y"]))
def test_a_date_that_could_be_two_is_not_guessed(day, form):
    assert parse_date(day.strftime(form)) == (day if day.day > 12 or day.day == day.month else None)


@pytest.mark.parametrize("text", ["2023-02-29", "13/13/2024", "1/2/24", "Mayhem 5, 2024", "0000-00-00", "0013-13-01"])
def test_what_is_no_date_is_not_read_as_one(text):
    assert parse_date(text) is None


def test_a_year_of_four_digits_comes_first_however_small():
    assert parse_date("0079-08-24") == date(79, 8, 24)
    assert parse_date("0014-08-19") == date(14, 8, 19)
