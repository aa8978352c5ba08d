import io
from datetime import datetime

import pytest
from openpyxl import Workbook

from dipre_spider.errors import DipreError
from dipre_spider.extraction.hits import MAX_VALUE_LENGTH
from dipre_spider.extraction.schema import MAX_FIELDS
from dipre_spider.inputs.files import MAX_FILE_BYTES, read_bytes
from dipre_spider.inputs.seeds import parse_seeds

FIELDS = ("author", "title")
ROWS = (("Ann Lee", "The Salt Road"), ("Bo Chen", "Winter Maps"), ("Cy Okoro", "Nine Lamps"))
CLEAN = "".join(f"{author},{title}\n" for author, title in (FIELDS, *ROWS))
LINES = CLEAN.splitlines()


def read(table):
    return parse_seeds(table if isinstance(table, bytes) else table.encode(), "books.csv")


def workbook(rows, formats=()):
    book, file = Workbook(), io.BytesIO()
    sheet = book.create_sheet()  # behind an empty one
    for row in rows:
        sheet.append(row)
    for cell, form in dict(formats).items():
        sheet[cell].number_format = form
    book.save(file)
    return file.getvalue()


SPELLINGS = {
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no BOM": CLEAN.encode("utf-16-le"),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "Chinese commas": CLEAN.replace(",", "，"),
    "separator line": "sep=;\r\n" + CLEAN.replace(",", ";"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n  \n") + ",\n,\n",
    "stray spaces": CLEAN.replace(",", " , ").replace("\n", " \n ").replace("Ann ", "Ann\xa0\u200b "),
    "spaces around quotes": "".join('"{}" , "{}" \n'.format(*row) for row in (FIELDS, *ROWS)),
    "line break in a cell": CLEAN.replace("The Salt Road", '"The Salt\nRoad"'),
    "title": "My books\n\n" + CLEAN,
    "title in a sheet": "My books,\n,\n" + CLEAN,
    "title with a comma": "Books, sorted\n" + CLEAN.replace(",", ";"),
    "comments": "# from the shelf\n" + CLEAN + "# more; later\n",
    "duplicates": CLEAN + LINES[1] + "\n",
    "header twice": CLEAN + CLEAN,
    "empty column": CLEAN.replace("\n", ",\n"),
    "row numbers": "".join(f"{n or ''},{line}\n" for n, line in enumerate(LINES)),
    "an export's columns": "".join(f"{line},{0.9 if n else '_confidence'}\n" for n, line in enumerate(LINES)),
    "code fence": f"```csv\n{CLEAN}```\n",
    "Markdown": "".join("| {} | {} |\n".format(*row) for row in (FIELDS, (":---", "---"), *ROWS)),
    "colour codes": CLEAN.replace("Ann Lee", "\x1b[1;32mAnn Lee\x1b[0m"),
    "aligned": "".join("{:10}{}\n".format(*row) for row in (FIELDS, *ROWS)),
    "aligned under a title": "My books, sorted\n\n"
    + "".join("  {:>10}  {:>15}\n".format(*row) for row in (FIELDS, ("------", "-----"), *ROWS)),
    "aligned, with commas": "".join("{:10}{}\n".format(a + ",", t) for a, t in (FIELDS, *ROWS)),
    "xlsx": workbook([["My books"], [], FIELDS, *ROWS, [], ROWS[0]]),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_each_spelling_gives_the_same_seeds(name):
    assert read(SPELLINGS[name]) == (FIELDS, ROWS)


@pytest.mark.parametrize(
    ("encoding", "rows"),
    [
        ("gbk", (("曹雪芹", "红楼梦"), ("吴承恩", "西游记"))),
        ("gbk", (("曹雪芹", "红楼梦"), ("Jane Austen", "Emma"))),
        ("big5", (("曹雪芹", "紅樓夢"), ("施耐庵", "水滸傳"))),
        ("shift_jis", (("夏目漱石", "こころ"), ("太宰治", "人間失格"))),
        ("cp1252", (("Victor Hugo", "Les Misérables"), ("Émile Zola", "Thérèse Raquin"))),
        ("cp1252", (("Günter Grass", "Die Blechtrommel"), ("Friedrich Schiller", "Die Räuber"))),
        ("cp1252", (("Charlotte Brontë", "Jane Eyre"), ("Ana Núñez", "Nîmes"))),
        ("cp1252", (("Tea", "£4"), ("Coffee", "£5"))),
        ("cp949", (("한강", "채식주의자"), ("박경리", "토지"))),
        ("cp1251", (("Лев Толстой", "Война и мир"), ("Николай Гоголь", "Нос"))),
    ],
)
def test_the_code_pages_that_excel_saves_in(encoding, rows):
    assert read("".join(",".join(row) + "\r\n" for row in (FIELDS, *rows)).encode(encoding)) == (FIELDS, rows)


def test_an_accent_far_down_a_long_file():
    table = CLEAN + f"Di Park,{'a long title ' * 300}\n" * 100 + "Zoë Hart,Tides\n"
    assert read(table).rows[-1] == ("Zoë Hart", "Tides")


def test_an_empty_cell_stays_empty():
    assert read(CLEAN + "Di Park,\n,Tides\nEd Ray\n").rows[3:] == (("Di Park", ""), ("", "Tides"), ("Ed Ray", ""))


def test_commas_and_quotes_in_values():
    assert read("item;price\nTea, green;1,50\nCocoa;2,50\nMilk, hot;\n").rows[::2] == (
        ("Tea, green", "1,50"),
        ("Milk, hot", ""),
    )
    assert read('item,size\nDisc,12"\n"Tape, ""blue""",7\n').rows == (("Disc", '12"'), ('Tape, "blue"', "7"))


@pytest.mark.parametrize("top", ["title\n", "title\n\n", "My books\ntitle\n", 'Books\nMay 2024\n""\ntitle\n'])
def test_one_field_is_enough(top):
    rows = (("Jane Eyre",), ("Little Women",), ("Moby Dick",))
    assert read(top + "Jane  Eyre\nLittle  Women\nMoby  Dick\n") == (("title",), rows)


def test_a_value_that_is_a_usual_header_stays_a_value():
    assert read("Category\nBook\nFilm\nGame\n").fields == ("Category",)


def test_aligned_values_may_hold_commas():
    table = "author    title\nLee, Ann  Salt\nChen, Bo  Maps\n"
    assert read(table) == (FIELDS, (("Lee, Ann", "Salt"), ("Chen, Bo", "Maps")))


def test_text_that_a_spreadsheet_guarded_keeps_its_zeros():
    assert read('agent,code\nBond,="007"\nLee,\'0042\n').rows == (("Bond", "007"), ("Lee", "0042"))


@pytest.mark.parametrize(
    ("value", "form", "shown"),
    [
        (9.5, "0.00", "9.50"),
        (7, "000", "007"),
        (1234.5, '"$"#,##0.00_);\\("$"#,##0.00\\)', "$1,234.50"),
        (9.5, '#,##0.00\\ "€"', "9.50 €"),
        (0.25, "0%", "25%"),
        (9780141439518, "General", "9780141439518"),
        (datetime(2024, 1, 2), "mm-dd-yy", "2024-01-02"),
    ],
)
def test_a_workbook_cell_reads_as_it_is_shown(value, form, shown):
    assert read(workbook([["item", "value"], ["a", value], ["b", "x"]], {"B2": form})).rows[0] == ("a", shown)


REFUSALS = {
    "is empty": "\n \n",
    "has 0 different rows": LINES[0],
    "has 1 different row under": "\n".join([LINES[0], LINES[1], LINES[1].upper()]),
    "seems to lack a header: 'Jane Austen'": "Jane Austen,Emma\nJane Austen,Persuasion\nEmile Zola,Nana\n",
    "seems to lack a header: '1815'": "Emma,1815\nNana,1880\nKim,1901\n",
    "column 1 has no name": ",title,year\nAnn,Emma,1\nBo,Nana,2\n",
    "'Title' is named twice": "title,Title\na,b\nc,d\n",
    "no row has a value for 'title'": "author,title\nAnn,\nBo,\n",
    "line 5: 3 cells under a header of 2": CLEAN + "Di Park,Now, Then\n",
    "line 6: 3 cells": "sep=,\n" + CLEAN + "Di Park,Now, Then\n",
    "line 5: a closing quote is missing": CLEAN + 'Di Park,"Now, Then\n',
    "line 2: a closing quote is missing": CLEAN.replace("The", '"The').replace("Winter Maps", '"Winter Maps"'),
    "line 5: '，' parts the cells, but ','": CLEAN + "曹雪芹，红楼梦\n",
    "shortened a long number to 9.78014E+12": "title,isbn\nEmma,9.78014E+12\nNana,1\n",
    "shortened a long number": workbook([["title", "code"], ["Emma", 12345678901234567], ["Nana", 1]]),
    "line 1: 'Seen in May' may be a title or the header": "Seen in May\n\nbird\nWren\nRobin\n",
    "line 3: 1 cell under a header of 2, in columns aligned": "author   title\nAnn      Salt\n         Maps\n",
    "is JSON": '[{"a": "x", "b": "y"},\n{"a": "z", "b": "w"},\n{"a": "u", "b": "v"}]',
    "old .xls format": b"\xd0\xcf\x11\xe0" + bytes(100),
    "cannot be read as an .xlsx": SPELLINGS["xlsx"][:500],
    "is not text": b"\x89PNG\r\n" + bytes(range(256)),
    f"the limit is {MAX_FIELDS}": "\n".join(",".join(x * n for n in range(1, MAX_FIELDS + 2)) for x in "abc"),
    f"is over {MAX_VALUE_LENGTH:,} characters": CLEAN + "Di Park," + "x" * (MAX_VALUE_LENGTH + 1),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_refusal_names_the_file_and_the_cause(cause):
    with pytest.raises(DipreError, match=r"^books\.csv") as refusal:
        read(REFUSALS[cause])
    assert cause in str(refusal.value)


def test_too_many_rows(monkeypatch):
    monkeypatch.setattr("dipre_spider.inputs.seeds.MAX_SEEDS", 3)
    assert read(CLEAN).rows == ROWS
    with pytest.raises(DipreError, match=r"has 4 different rows .* It needs 2 to 3"):
        read(CLEAN + "Di Park,Tides\n")


def test_a_file_over_the_size_limit(tmp_path):
    with (path := tmp_path / "books.csv").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(DipreError, match="over the limit of 20 MB"):
        read_bytes(path, "seeds file")
