import csv

import pytest
from playwright.sync_api import expect

from tests.support.books import FIELDS, make_books, paged
from tests.support.user import wait_until
from tests.web.library import ACCEPTED, CATALOGUE_ONLY, CHINESE, DISPUTED, MANY_DOUBTS, MARKUP, SCRIPT, SEEDS

TITLES = "tbody td:nth-child(2)"


def test_the_table_is_sorted_paged_filtered_and_downloaded(library, reader, page):
    page.goto(f"{reader.url}/table")
    page.get_by_role("link", name="title", exact=True).click()
    titles = sorted((title for _, title in ACCEPTED), key=str.lower)
    expect(page.locator(TITLES)).to_have_text(titles[:50])
    page.get_by_role("link", name="Next").click()
    expect(page.locator(TITLES)).to_have_text(titles[50:])

    page.get_by_label("Site").select_option(library.sites[1].name)
    page.get_by_label("Field to filter by").select_option("title")
    page.get_by_label("Value to filter by").fill("ZU")
    page.get_by_role("button", name="Apply").click()
    wanted = sorted(title for _, title in [*ACCEPTED[10:21], *CATALOGUE_ONLY] if "zu" in title.lower())
    assert 1 < len(wanted) < 20
    expect(page.locator(TITLES)).to_have_text(wanted)
    page.get_by_text("Download").click()
    with page.expect_download() as download:
        page.get_by_role("link", name=".csv").click()
    with download.value.path().open(encoding="utf-8-sig") as file:
        assert [record["title"] for record in csv.DictReader(file)] == wanted


def test_a_row_shows_its_page_and_the_chain_back_to_the_seeds_by_keyboard(library, reader, page):
    page.goto(f"{reader.url}/table")
    page.keyboard.press("/")
    page.keyboard.insert_text("红楼")
    page.keyboard.press("Enter")
    expect(page.locator(TITLES)).to_have_text([CHINESE[1]])
    page.wait_for_load_state()
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    expect(page.locator(".quote mark")).to_have_text(list(CHINESE))
    expect(page.locator(".quote")).to_contain_text(CATALOGUE_ONLY[-2][1])
    expect(page.locator(".chain li")).to_contain_text([library.sites[1].name, library.sites[0].name])
    expect(page.locator(".chain li").last).to_contain_text(SEEDS[0][1])


def test_conflicts_are_in_view(reader, page):
    page.goto(f"{reader.url}/table")
    page.get_by_role("link", name="Conflicts 1").click()
    expect(page.locator(TITLES)).to_have_text([DISPUTED[1]])
    expect(page.locator("tbody td").first).to_have_text(f"{DISPUTED[0]}or Someone Else")
    page.locator("a.open").click()
    expect(page.locator(".advice")).to_contain_text("author is Someone Else")


@pytest.mark.parametrize("book", [MARKUP, SCRIPT], ids=["markup", "script"])
def test_markup_inside_values_stays_text(reader, page, book):
    def check_inert():
        assert page.locator("main img, main script, main td b, a[href^='javascript' i]").count() == 0

    page.goto(f"{reader.url}/table")
    page.get_by_label("Search the rows").fill(book[1])
    page.keyboard.press("Enter")
    expect(page.locator(TITLES)).to_have_text([book[1]])
    check_inert()
    page.locator("a.open").click()
    expect(page.locator(".quote mark")).to_have_text([book[1], book[0]])
    expect(page.get_by_role("textbox", name="title")).to_have_value(book[1])
    check_inert()
    page.goto(f"{reader.url}/changes")
    if not page.get_by_role("cell", name=book[0]).count():
        page.get_by_role("link", name="Next").click()
    expect(page.get_by_role("cell", name=book[0])).to_be_visible()
    check_inert()


def test_the_corpus_is_searched_read_compared_and_clustered(library, reader, page):
    page.goto(f"{reader.url}/corpus")
    page.get_by_role("searchbox").fill("引力")
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_have_text(["引力"])
    page.get_by_role("searchbox").fill("ocean")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Tides", exact=True).click()
    expect(page.locator(".prose")).to_contain_text("and <i>tides</i> follow it")

    page.get_by_role("link", name="Similarity").click()
    upload = {"name": "a.txt", "mimeType": "text/plain", "buffer": b"The moon and the ocean."}
    page.get_by_label("first file").set_input_files(upload)
    page.get_by_role("button", name="Compare").click()
    expect(page.locator("tbody a").first).to_have_text("Tides")
    scores = []
    for path in ("tides", "chaoxi"):
        page.get_by_label("First page").fill(f"{library.sites[0].root}/{path}.html")
        page.get_by_label("second file").set_input_files(upload)
        page.get_by_role("button", name="Compare").click()
        expect(page.locator(".figure")).to_contain_text(path)
        scores.append(float(page.locator(".figure b").inner_text()))
    assert scores[0] > scores[1] == 0

    page.get_by_role("link", name="Clusters").click()
    page.get_by_label("Number of clusters").fill("2")
    page.get_by_role("button", name="Find clusters").click()
    expect(page.locator("section.card")).to_have_count(2)


def test_every_change_is_listed_once(reader):
    path, listed = "/changes", []
    while path:
        shown = reader.get(path).page
        listed += [tuple(cell.text() for cell in row.css("td")[1:3]) for row in shown.css("tbody tr")]
        path = next((link.attributes["href"] for link in shown.css("[rel=next]")), None)
    assert sorted(listed) == sorted(ACCEPTED)


@pytest.mark.parametrize(
    ("path", "status", "message"),
    [
        ("/table?relation=nothing", 404, "no table named nothing"),
        ("/table?where=colour%3Dred", 400, "names no field"),
        ("/table?where=title", 400, "is no condition"),
        ("/table?least=nan", 400, "from 0 to 100"),
        ("/table?page=-1", 400, "whole number"),
        ("/table?view=odd", 400, "Choose from"),
        ("/table?sort=_url", 400, "sorts by a field"),
        ("/table?q=%00", 400, "NUL"),
        ("/row?id=9999999999999999999", 404, "no longer in the table"),
        ("/pattern?id=ffff", 404, "no longer"),
        ("/download?format=doc", 400, "no format"),
        ("/changes?first=x", 400, "whole number"),
        ("/corpus/clusters?k=0", 400, "1 or more"),
        ("/corpus/text?url=/etc/hostname", 400, "page"),
    ],
)
def test_a_bad_address_is_explained(reader, path, status, message):
    answer = reader.get(path)
    assert answer.status == status
    assert message in answer.alert


def test_the_console_gives_the_doubt_that_why_gives(library, reader):
    [why] = library.json("why", MANY_DOUBTS[0][1])
    assert why["doubt"] == "Too little speaks for its pattern."
    assert why["doubt"] in reader.get("/row", id=why["id"]).text
    assert why["doubt"] in wait_until(lambda: reader.get("/review").page.css_first("[data-item]")).text()


def test_the_console_names_a_missing_page_and_the_row_that_went_with_it(user, serve, open_console):
    books = make_books(15)
    site = serve(paged(books))
    user.crawl(site, seeds=user.seeds(FIELDS, books[:3]))
    del site.pages["/p2.html"]
    user.crawl(relation="books")
    [why], console = user.json("why", books[-1][1]), open_console(user)
    assert "/p2.html" in console.get("/").page.css_first("#missing-pages").text()
    assert "That page answered HTTP 404" in console.get("/row", id=why["id"]).text
