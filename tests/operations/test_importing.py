import gzip
import io
import json
from collections import Counter
from pathlib import Path

import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from dipre_spider.bootstrap.workers import Workers
from dipre_spider.cli.main import main
from dipre_spider.operations import importing
from tests.support.books import FIELDS, book_list, book_table, make_books, paged

BOOKS = make_books(15)
PAGES = paged(BOOKS)
ROOT = "https://example.com"


@pytest.fixture
def dipre(user, capsys, monkeypatch):
    """Runs a command in this process, workers and all, beside books.csv, and gives what it printed."""
    monkeypatch.chdir(user.folder)
    monkeypatch.setattr("dipre_spider.inputs.settings.usable_cores", lambda: 0)
    user.seeds(FIELDS, BOOKS[:3])

    def run(*words, status=0):
        assert main([*words, "-s", f"DIPRE_DATA_DIR={user.folder / 'data'}", "-s", "DIPRE_DATABASE_URL="]) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run


def records(dipre, *words):
    return [json.loads(line) for line in dipre("export", "--json", *words).splitlines()]


def table(dipre, *words, fields=FIELDS):
    return {tuple(record[field] for field in fields) for record in records(dipre, *words)}


def save(folder, pages):
    for name, html in pages.items():
        (path := Path(folder, name.lstrip("/"))).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(html if isinstance(html, bytes) else html.encode())


def response(path, body, status="200 OK", headers=(("Content-Type", "text/html"),), compress=False):
    writer = WARCWriter(file := io.BytesIO(), gzip=compress)
    body = body if isinstance(body, bytes) else body.encode()
    fixed = {"WARC-Record-ID": "<urn:uuid:1>", "WARC-Date": "2024-01-02T00:00:00Z"}
    answer = StatusAndHeaders(status, list(headers), "HTTP/1.1")
    writer.write_record(
        writer.create_warc_record(
            ROOT + path, "response", io.BytesIO(body), len(body), warc_headers_dict=fixed, http_headers=answer
        )
    )
    return file.getvalue()


def archive(*, compress=False):
    return b"".join(response(path, html, compress=compress) for path, html in PAGES.items())


def test_a_folder_of_saved_pages(dipre):
    others = {"p0_files/frame.html": book_list(make_books(5, 1)), "notes.txt": "x", "scan.html": b"%PDF-1.4"}
    save("saved pages", PAGES | others)
    printed = dipre("import", "saved pages", "--seeds", "books.csv")
    assert "Stored 4 pages in books." in printed and "1 left out: not HTML" in printed
    assert table(dipre) == set(BOOKS)
    dipre("import", "saved pages")
    assert json.loads(dipre("changes", "--json")) == []


def test_a_page_keeps_the_address_that_wget_or_a_browser_left(dipre):
    mark = f"<!-- saved from url=(0027){ROOT}/p0.html -->"
    save("saved", {"Books.HTM": mark + PAGES["/p0.html"], "example.org/all.html": book_table(BOOKS)})
    dipre("import", "saved", "--seeds", "books.csv")
    [row] = json.loads(dipre("why", BOOKS[4][1], "--json"))
    assert {proof["url"] for proof in row["evidence"]} == {f"{ROOT}/p0.html", "file://example.org/all.html"}


ARCHIVES = {
    "plain.warc": archive(),
    "by-record.warc.gz": archive(compress=True),
    "as-a-whole.warc.gz": gzip.compress(archive()),
}


@pytest.mark.parametrize("name", ARCHIVES)
def test_a_warc_file(dipre, name):
    Path(name).write_bytes(ARCHIVES[name])
    printed = dipre("import", name, "--seeds", "books.csv")
    assert "Stored 4 pages" in printed and "left out" not in printed
    assert table(dipre) == set(BOOKS)


def test_only_answered_html_is_taken_and_its_headers_count(dipre):
    books = [*BOOKS[:5], ("曹雪芹", "红楼梦")]
    body = gzip.compress(book_list(books).encode("gbk"))
    sent = {"Content-Type": "text/html; charset=gbk", "Content-Encoding": "gzip", "Transfer-Encoding": "chunked"}
    Path("site.warc").write_bytes(
        response("/a", b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body), headers=sent.items())
        + response("/b", PAGES["/p1.html"], "404 Not Found")
        + response("/c", PAGES["/p2.html"], headers=[("Content-Type", "text/plain")])
    )
    assert "Stored 1 page" in dipre("import", "site.warc", "--seeds", "books.csv")
    assert table(dipre) == set(books)


def test_a_warc_that_breaks_off_gives_the_pages_before_and_says_so(dipre):
    Path("site.warc").write_bytes(archive()[:-50])
    printed = dipre("import", "site.warc", "--seeds", "books.csv")
    assert "Stored 3 pages" in printed and "site.warc, which is cut short" in printed
    assert table(dipre) == set(BOOKS[:10])


@pytest.mark.parametrize("compress", [False, True])
def test_a_break_at_any_byte_is_noticed_and_gives_no_half_page(tmp_path, compress):
    first, second = (response(path, "<p>whole</p>", compress=compress) for path in ("/a", "/b"))
    for size in range(1, len(second) - len(b"\r\n\r\n")):
        (path := tmp_path / "site.warc").write_bytes(first + second[:size])
        counts = Counter()
        bodies = [page.body for page in importing._pages_in(path, counts)]
        assert set(bodies) == {b"<p>whole</p>"} and counts.total() == 1, size


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"author,title\nAnn Lee,Tides\n", "is no WARC file"),
        (b"five words on a line\n", "is no WARC file"),
        (b"PK\x03\x04" + bytes(range(256)), "is no WARC file"),
        (gzip.compress(b"plain text\n"), "is no WARC file"),
        (b"", "There is no HTML page in pages.warc"),
        (response("/a", PAGES["/p0.html"])[:-50], "cut short"),
        (None, "There is no file or folder pages.warc"),
    ],
    ids=["csv", "words", "zip", "gzip", "empty", "half a page", "missing"],
)
def test_what_holds_no_page_is_refused_and_makes_no_relation(dipre, content, cause):
    if content is not None:
        Path("pages.warc").write_bytes(content)
    assert cause in dipre("import", "pages.warc", "--seeds", "books.csv", status=2)
    assert json.loads(dipre("relations", "--json")) == []


def test_the_corpus_of_imported_pages_imports_again(dipre):
    save("我的 pages", PAGES)
    dipre("import", "我的 pages", "--seeds", "books.csv")
    dipre("corpus", "-o", "all.warc.gz")
    assert "Stored 4 pages" in dipre("import", "all.warc.gz", "--seeds", "books.csv", "--relation", "again")
    first, again = (records(dipre, "--relation", name, "--sort", "title") for name in ("books", "again"))
    assert len(again) == len(BOOKS)
    assert [(row["title"], row["_url"]) for row in again] == [(row["title"], row["_url"]) for row in first]


def test_a_new_relation_is_learned_from_stored_pages_and_explained(dipre, user):
    years = [(title, str(1900 + 7 * n)) for n, (_, title) in enumerate(BOOKS)]
    page = book_list(BOOKS)
    for title, year in years:
        page = page.replace(f"<h3>{title}</h3>", f"<h3>{title}</h3> <time>{year}</time>")
    save("saved", {"all.html": page})
    dipre("import", "saved", "--seeds", "books.csv")
    Path("saved/all.html").unlink()

    dipre("learn", "--seeds", str(user.seeds(["title", "year"], years[:3], "years.csv")))
    assert table(dipre, "--relation", "years", fields=("title", "year")) == set(years)
    assert table(dipre, "--relation", "books") == set(BOOKS)

    [pattern] = json.loads(dipre("patterns", "--relation", "years", "--json"))
    assert (pattern["state"], pattern["order"], pattern["rows"]) == ("active", ["title", "year"], len(years))
    assert f"Pattern {pattern['id']} on saved: active, list, 15 rows" in dipre("patterns", "--relation", "years")
    title, year = years[-1]
    why = dipre("why", title, "--relation", "years")
    assert f"file://saved/all.html (pattern {pattern['id']}" in why
    assert f"[{title}] [{year}]" in why and "was learned from the seeds" in why
    assert "No row of years holds 'Tides'" in dipre("why", "Tides", "--relation", "years", status=2)
    other = str(user.seeds(["author"], [book[:1] for book in BOOKS[:3]], "authors.csv"))
    assert "--pages-from" in dipre("learn", "--seeds", other, status=2)


@pytest.mark.parametrize("by_option", [False, True])
def test_the_number_of_workers_can_be_set(dipre, monkeypatch, by_option):
    counts, start = [], Workers.__init__
    monkeypatch.setattr(Workers, "__init__", lambda self, count, *_: counts.append(count) or start(self, 0))
    monkeypatch.setattr("dipre_spider.corpus.index._WORTH_WORKERS", 1)
    monkeypatch.setattr("dipre_spider.settings.DIPRE_WORKERS", "9" if by_option else "5")
    save("shelf", PAGES)
    for words in (["import", "shelf", "--seeds", "books.csv"], ["learn"], ["reject", BOOKS[9][1]], ["search", "a"]):
        dipre(*words, *["-s", "DIPRE_WORKERS=5"] * by_option)
    assert counts == [5] * 4
    assert "DIPRE_WORKERS must be a whole number" in dipre("learn", "-s", "DIPRE_WORKERS=many", status=2)


@pytest.mark.parametrize("words", [["undo", "9" * 20], ["status", "--failures", "9" * 20], ["status", "--failures=-1"]])
def test_a_number_out_of_range_is_refused(dipre, words, capsys):
    with pytest.raises(SystemExit, match="2"):
        dipre(*words)
    assert "is no whole number from 0" in capsys.readouterr().err


def test_a_long_list_of_changes_is_cut_and_counted(dipre, monkeypatch):
    monkeypatch.setattr("dipre_spider.cli.reading._MOST_CHANGES", 4)
    save("shelf", PAGES)
    dipre("import", "shelf", "--seeds", "books.csv")
    dipre("reject", BOOKS[9][1])
    shown = dipre("changes", "--since", "1")
    assert (shown.count("added"), shown.count("gone")) == (4, 1) and "and 11 more" in shown
    assert [change["run"] for change in json.loads(dipre("changes", "--since", "1", "--json"))] == [1] * 15 + [2]
