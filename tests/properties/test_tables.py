import csv
import io

from hypothesis import example, given
from hypothesis import strategies as st

from dipre_spider.errors import DipreError
from dipre_spider.extraction.folding import row_key
from dipre_spider.inputs.seeds import parse_seeds
from dipre_spider.outfiles import spreadsheet_safe

cells = st.text('ab12 ,;|"=+-@.()', max_size=8).map(lambda text: " ".join(text.split())).filter(bool)
tables = st.lists(st.tuples(cells, cells), min_size=2, max_size=6, unique_by=row_key)


@given(st.sampled_from(["", " ", "\t", "\r", "\n"]), st.sampled_from("=+-@＝"), st.text("A1(),!|+", max_size=6))
def test_a_formula_is_guarded(space, sign, rest):
    formula = f"{space}{sign}SUM({rest})"
    assert spreadsheet_safe(formula) == f"'{formula}"
    assert spreadsheet_safe(f"-1+{formula}").startswith("'")


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_number_is_not_guarded(number):
    assert spreadsheet_safe(number) == number
    assert spreadsheet_safe(str(number)) == str(number)


@given(st.text())
def test_guarding_twice_changes_nothing(text):
    assert spreadsheet_safe(spreadsheet_safe(text)) == spreadsheet_safe(text)


@given(tables, st.sampled_from(",;\t"), st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
@example([("＝1", "a"), ("b", "＠c")], ",", csv.QUOTE_MINIMAL)
def test_an_exported_table_reads_back_as_seeds(rows, delimiter, quoting):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting)
    writer.writerows([("name", "code"), *(map(spreadsheet_safe, row) for row in rows)])
    assert parse_seeds(text.getvalue().encode("utf-8-sig"), "seeds") == (("name", "code"), tuple(rows))


@given(st.binary() | st.text('ab1,;\t"\n\r #=\0', max_size=40).map(str.encode))
def test_any_file_gives_a_square_table_or_a_message(data):
    try:
        fields, rows = parse_seeds(data, "seeds.csv")
    except DipreError as error:
        assert str(error).startswith("seeds.csv")
    else:
        assert len(rows) >= 2 and {len(row) for row in rows} == {len(fields)}
