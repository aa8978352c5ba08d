import csv
import datetime

import openpyxl
import pandas
import pytest

from dipre_spider import api
from tests.support.books import FIELDS, book_list, book_table, make_books, paged
from tests.support.user import ROOT

BOOKS = make_books(30)
EXAMPLE = ROOT / "examples" / "chemicals"


@pytest.fixture
def chemicals(any_user, serve):
    folders = sorted(path for path in EXAMPLE.iterdir() if path.is_dir())
    sites = [serve({f"/{page.name}": page.read_bytes() for page in folder.iterdir()}) for folder in folders]
    any_user.crawl(*sites, task=EXAMPLE / "chemicals.toml")
    return any_user


def test_four_sites_give_one_row_a_substance_in_one_unit(chemicals):
    rows = {row["cas"]: row for row in chemicals.records()}
    assert {cas: (row["name"], row["melting point"]) for cas, row in rows.items()} == {
        "91-20-3": ("Naphthalene", "80.20 °C"),
        "65-85-0": ("Benzoic acid", "122.4 °C"),
        "108-95-2": ("Phenol", "40.5 °C"),
        "71-43-2": ("Benzene", "5.53 °C"),
        "64-17-5": ("Ethanol", "-114.10 °C"),
        "92-52-4": ("Biphenyl", "69.20 °C"),
        "57-13-6": ("Urea", "133 °C"),
        "64-19-7": ("Acetic acid", "16.6 °C"),
        "108-88-3": ("Toluene", "-95.00 °C"),
        "67-64-1": ("Acetone", "-94.70 °C"),
        "121-33-5": ("Vanillin", "82 °C"),
        "69-93-2": ("Uric acid", ">300 °C"),
        "120-12-7": ("", "216 °C"),
    }
    assert [cas for cas, row in rows.items() if row["_conflicts"]] == ["108-95-2"]
    assert rows["108-95-2"]["_conflicts"]["melting point"][0]["value"] == "43.00 °C"
    [naphthalene] = chemicals.records("--where", "name=Naphthalene", "--evidence")
    spellings = {proof["spelling"]["melting point"] for proof in naphthalene["_evidence"]}
    assert spellings - {""} == {"80.2 °C", "353.35", "80.2℃", "80-82 °C"}


def test_exports_filter_sort_and_type_by_meaning(chemicals):
    cold = chemicals.records("--where", "melting point<273.15 K", "--sort", "melting point", "--descending")
    assert [row["name"] for row in cold] == ["Acetone", "Toluene", "Ethanol"]
    assert len(chemicals.records("--where", "name~ACID", "--where", "name!=Uric acid")) == 2
    assert len(chemicals.records("--site", cold[0]["_url"])) == 7
    assert chemicals.records("--since", "2999-01-01") == []
    assert 0 < len(chemicals.records("--min-confidence", "0.995")) < 13
    chemicals.dipre("export", "-o", "out.parquet")
    chemicals.dipre("export", "-o", "out.xlsx")
    streamed = api.rows(typed=True, database_url=chemicals.url, data_dir=chemicals.folder / "data")
    for frame in (
        pandas.read_parquet(chemicals.folder / "out.parquet"),
        pandas.read_excel(chemicals.folder / "out.xlsx"),
        pandas.DataFrame(streamed),
    ):
        by_name = frame.set_index("name")
        assert by_name["melting point"]["Ethanol"] == -114.1
        assert by_name["melting point_min"]["Uric acid"] == 300
        assert by_name.isna()["melting point"]["Uric acid"]


def test_an_edit_under_a_key_wins_and_leaves_the_pages_values_as_conflicts(chemicals):
    chemicals.dipre("edit", "Phenol", "--set", "melting point=40.9 °C")
    [phenol] = chemicals.records("--where", "name=Phenol")
    assert phenol["melting point"] == "40.9 °C"
    assert {conflict["value"] for conflict in phenol["_conflicts"]["melting point"]} == {"40.5 °C", "43.00 °C"}


@pytest.mark.parametrize(
    ("language", "known", "fourth", "expected"),
    [
        ("", "3 g", "2,5 g", "1.234 g"),
        ("en", "3 g", "2,5 g", "1.234 g"),
        ("", "3 g", "2.5 g", "1234 g"),
        ("de-DE", "3 g", "2 g", "1.234 g"),
        ("zh-CN", "3 g", "2 g", "1234 g"),
        ("", "3,000 g", "2 g", "1.234 g"),
        ("", "3,000 mg", "2 g", "1234 g"),
        ("", "3 g", "2 g", None),
    ],
)
def test_a_number_with_two_readings_follows_its_site_or_stays_text(user, serve, language, known, fourth, expected):
    rows = [("Acorn", known), ("Walnut", "12 g"), ("Chestnut", "20 g"), ("Almond", fourth), ("Oddity", "1,234 g")]
    site = serve({"/index.html": f"<html lang='{language}'><table>" + "".join(f"<tr><td>{a}<td>{b}" for a, b in rows)})
    user.crawl(site, seeds=user.seeds(("name", "mass"), [("Acorn", "3 g"), *rows[1:3]]))
    [row] = user.records("--where", "name=Oddity", "--typed")
    assert row["mass_text"] == (expected or "1,234 g")
    assert row["mass"] == (expected and float(expected[:-2]))
    assert len(user.records("--where", "mass>1 kg")) == (expected == "1234 g")


SHOPS = [
    "<li><h3>{t}</h3><i>{a}</i><span class=price>${p}</span></li>",
    "<tr><td>{n}<td>{t}<td>{a}<td><del>${old}</del> <ins>${p}</ins><td>Shipping $3.99",
    "<div class=card><b>{a}</b><p class=was>${old}</p><p class=now>USD {p}</p><a href='#'>{t}</a></div>",
    "<p>{t} by {a}, {n} in stock. List price: ${old}. Price: ${p}</p>",
    "<dl><dt>{t}<dd>{a}<dd>4.5 stars<dd>价格：¥{p}</dl>",
]


def test_five_shops_with_no_price_in_common(user, serve):
    prices = [{title: f"{10 + n}.{shop}5" for n, (_, title) in enumerate(BOOKS[2 * shop :])} for shop in range(5)]
    authors = {title: author for author, title in BOOKS}
    sites = []
    for template, own in zip(SHOPS, prices, strict=True):
        cards = (
            template.format(t=t, a=authors[t], p=p, old=f"{50 + n}.00", n=n) for n, (t, p) in enumerate(own.items())
        )
        sites.append(serve({"/index.html": "<table>" * template.startswith("<tr") + "".join(cards)}))
    seeds = user.seeds(("title", "author", "price"), [(t, a, f"${prices[0][t]}") for a, t in BOOKS[:3]])
    user.crawl(*sites, seeds=seeds, key="title", per_site="price")
    rows = user.records("--typed")
    assert sorted((row["_site"], row["title"], row["author"], row["price"]) for row in rows) == sorted(
        (site.name, title, authors[title], float(price))
        for site, own in zip(sites, prices, strict=True)
        for title, price in own.items()
    )
    assert not any(row["_conflicts"] for row in rows)


def test_several_values_on_a_page_are_a_list_under_a_key_and_rows_without_one(user, serve):
    items = [f"<li><h3>{title}</h3><p><a>{author}</a></p>" for author, title in BOOKS[:8]]
    site = serve({"/index.html": "".join(items) + "<li><h3>Manifesto</h3><p><a>Karl Marx</a>, <a>Friedrich Engels</a>"})
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]))
    assert len(user.records("--where", "title=Manifesto")) == 2
    user.dipre("learn", "--key", "title")
    assert [row["author"] for row in user.records("--where", "title=Manifesto")] == [["Karl Marx", "Friedrich Engels"]]


def test_spreadsheets_get_chinese_codes_and_dates_intact(user, serve):
    rows = [("红楼梦", "007", "2001-02-03"), ("=1+1", "012", "March 4, 2005"), ("西游记", "100", "01/02/2024")]
    rows += [("水浒传", "033", "2010-11-12")]
    site = serve({"/index.html": "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows)})
    user.crawl(site, seeds=user.seeds(("书名", "code", "day"), [rows[0], rows[3]]))
    user.dipre("export", "-o", "out.xlsx")
    sheet = openpyxl.load_workbook(user.folder / "out.xlsx").active
    days = [datetime.datetime(2001, 2, 3), datetime.datetime(2005, 3, 4), None, datetime.datetime(2010, 11, 12)]
    assert [row[:4] for row in sheet.values][1:] == [
        (n, c, day, text) for (n, c, text), day in zip(rows, days, strict=True)
    ]
    assert sheet["A3"].data_type == "s"
    user.dipre("export", "-o", "out.csv")
    assert (user.folder / "out.csv").read_bytes().startswith("\ufeff书名".encode())


def test_a_failed_export_leaves_the_earlier_file(user, serve):
    user.crawl(serve(paged(BOOKS)), seeds=user.seeds(FIELDS, BOOKS[:3]))
    user.dipre("export", "-o", "out.csv")
    user.sql("ALTER TABLE dipre_evidence RENAME TO elsewhere")
    user.dipre("export", "-o", "out.csv", "--evidence", status=2)
    with (user.folder / "out.csv").open(encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == len(BOOKS)
    assert not list(user.folder.glob(".*.part"))


def test_corrections_outlive_crawls_and_can_be_undone(any_user, serve):
    any_user.crawl(serve(paged(BOOKS)), seeds=any_user.seeds(FIELDS, BOOKS[:3]))
    any_user.dipre("reject", BOOKS[5][1])
    any_user.dipre("edit", BOOKS[6][1], "--set", "author=Some One")
    any_user.dipre("add", "author=Anna Sewell", "title=Black Beauty")
    corrected = {*BOOKS[:5], ("Some One", BOOKS[6][1]), *BOOKS[7:], ("Anna Sewell", "Black Beauty")}
    any_user.crawl(relation="books")
    assert any_user.table() == corrected
    assert [made["action"] for made in any_user.json("corrections")] == ["reject", "edit", "add"]
    for _ in range(3):
        any_user.dipre("undo")
    assert any_user.table() == set(BOOKS)
    assert "rows match" in any_user.dipre("reject", "a", status=2).stderr


def test_rejecting_lowers_a_pattern_and_withdraws_what_only_it_taught(user, serve):
    sites = [
        serve({"/index.html": page})
        for page in (book_list(BOOKS[:12]), book_table(BOOKS[10:20]), book_list(BOOKS[17:]))
    ]
    user.crawl(*sites, seeds=user.seeds(FIELDS, BOOKS[:5]))
    first, second, _ = user.json("patterns")
    assert [step["site"] for step in user.json("why", BOOKS[-1][1])[0]["chain"]] == [site.name for site in sites[::-1]]
    user.dipre("reject", BOOKS[11][1])
    assert user.table() == set(BOOKS[:11])
    assert user.json("patterns")[0]["confidence"] < first["confidence"]
    user.dipre("undo")
    user.dipre("reject", "--pattern", second["id"])
    assert user.table() == set(BOOKS[:12])
    user.dipre("accept", "--pattern", second["id"])
    assert user.table() == set(BOOKS)


def test_a_verdict_holds_for_a_pattern_that_new_seeds_reword(any_user, serve):
    item = "<li><h3>{1}</h3><p>In stock</p><p class='{by}'>{0}</p></li>"
    page = "".join(item.format(*book, by="by" * (n < 29)) for n, book in enumerate(BOOKS))
    any_user.crawl(serve({"/index.html": f"<ul>{page}</ul>"}), seeds=any_user.seeds(FIELDS, BOOKS[:3]))
    [first] = any_user.json("patterns")
    any_user.dipre("reject", "--pattern", first["id"])
    any_user.dipre("add", f"author={BOOKS[29][0]}", f"title={BOOKS[29][1]}")
    [reworded] = any_user.json("patterns")
    assert (reworded["id"] == first["id"], reworded["state"]) == (False, "rejected")
    assert any_user.table() == {BOOKS[29]}


def test_accepting_a_candidate_brings_in_its_like(user, serve):
    site = serve(
        {
            "/novels/a.html": book_list(BOOKS[:15]) + '<a href="/poems/a.html">on</a>',
            "/poems/a.html": book_list(BOOKS[15:]),
        }
    )
    assert "only candidates" in user.crawl(site.root + "/novels/a.html", seeds=user.seeds(FIELDS, BOOKS[:3])).stderr
    assert (user.table(), user.table("--candidates")) == (set(BOOKS[:15]), set(BOOKS))
    user.dipre("accept", BOOKS[20][1])
    assert user.table() == set(BOOKS)


def test_relations_are_listed_renamed_and_deleted(any_user, serve):
    any_user.crawl(serve(paged(BOOKS)), seeds=any_user.seeds(FIELDS, BOOKS[:3]))
    any_user.dipre("learn", "--seeds", any_user.seeds(["title"], [book[1:] for book in BOOKS[:3]], "titles.csv"))
    any_user.dipre("rename", "--relation", "titles", "书名")
    assert [(r["name"], r["rows"]) for r in any_user.json("relations")] == [("books", 30), ("书名", 30)]
    assert "--relation" in any_user.dipre("export", status=2).stderr
    any_user.dipre("delete", "--relation", "books", typed="\n", status=1)
    assert "0 stored pages" in any_user.dipre("delete", "--relation", "books", typed="y\n").stdout
    assert set(any_user.sql('SELECT title FROM "书名"')) == {book[1:] for book in BOOKS}
    assert "7 stored pages" in any_user.dipre("delete", "--yes").stdout
    assert any_user.sql("SELECT count(*) FROM dipre_contents") == [(0,)]
