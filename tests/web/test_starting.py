import json
import re
import subprocess
import sys
import threading

import psutil
from playwright.sync_api import expect

from tests.support.books import FIELDS, book_list, links, make_books, paged
from tests.support.servers import Reply
from tests.support.user import wait_until

BOOKS = [*make_books(19), ("曹雪芹", "红楼梦")]
SEEDS = "author,title\n" + "\n".join(map(",".join, BOOKS[:3]))


def wait_until_idle(console, relation="books"):
    wait_until(lambda: not json.loads(console.get("/pulse", relation=relation).text)["busy"])


def endless_site(serve):
    """Each page has the same books, and leads to one more."""

    def numbered(request):
        number = int(re.sub(r"\D", "", request.path) or 0)
        return Reply(book_list(BOOKS[:10]) + links([f"{number + 1}.html"]), delay=0.05)

    return serve({"/robots.txt": Reply(status=404)}, fallback=numbered)


def test_a_newcomer_gets_from_an_empty_database_to_a_table(any_user, open_console, serve, page):
    pages = {path: f"<meta charset=utf-8>{html}" for path, html in paged(BOOKS).items()}
    site = serve({**pages, "/p1.html": Reply(status=403)})
    page.goto(open_console(any_user).url)
    page.get_by_label("Or upload them").set_input_files(any_user.seeds(FIELDS, BOOKS[:3], "书单.csv"))
    page.get_by_label("Start URLs").first.fill("nonsense")
    page.get_by_role("button", name="Start the crawl").click()

    expect(page.get_by_role("alert")).to_contain_text("'nonsense' is no http or https URL")
    expect(page.get_by_label("Seed rows")).to_have_value(SEEDS + "\n")
    page.locator("[name=start_urls]").fill(site.url)
    page.get_by_role("button", name="Start the crawl").click()

    expect(page.get_by_role("button", name="Crawl again")).to_be_visible()
    expect(page.get_by_role("img", name="15 tuples and 1 pattern after 1 round")).to_be_visible()
    expect(page.get_by_role("img", name="15 tuples and 1 pattern after 4 pages")).to_be_visible()
    advice = any_user.json("status", "--relation", "书单")["advice"]
    assert "p1.html" in advice[0]
    expect(page.locator(".advice li")).to_have_text(advice)
    page.get_by_role("link", name="See the table").click()
    expect(page.locator("tbody tr")).to_have_count(15)
    expect(page.get_by_role("cell", name="红楼梦")).to_be_visible()


def test_a_crawl_is_watched_stopped_and_offered_for_resuming(user, open_console, serve, page):
    console = open_console(user)
    page.goto(console.url)
    page.get_by_label("Name", exact=True).fill("books")
    page.get_by_label("Seed rows").fill(SEEDS.replace(",", "\t"))
    page.locator("[name=start_urls]").fill(endless_site(serve).url)
    page.get_by_role("button", name="Start the crawl").click()

    expect(page.locator(".figure").first).to_have_text("10 tuples so far")
    expect(page.get_by_role("img", name=re.compile(r"10 tuples and 1 pattern after \d+ pages"))).to_be_visible()
    for path in ("/table", "/review", "/patterns", "/changes", "/corrections", "/setup"):
        assert console.get(path).status == 200
    assert "is running" in console.post("/crawl").alert
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("button", name="Resume the crawl")).to_be_visible()
    expect(page.get_by_role("cell", name="stopped")).to_be_visible()


def test_the_sample_needs_one_click_and_can_be_deleted(user, open_console, page):
    console = open_console(user)
    page.goto(console.url)
    page.get_by_role("button", name="Try the sample").click()
    page.get_by_role("link", name="See the table").click()
    expect(page.get_by_role("cell", name="Frankenstein")).to_be_visible()

    wait_until_idle(console, "dipre-sample")
    assert "Nothing was deleted" in console.post("/delete", name="other").alert
    page.get_by_role("link", name="Setup").click()
    page.get_by_text("Delete this table").click()
    page.get_by_label("type its name").fill("dipre-sample")
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_role("button", name="Try the sample")).to_be_visible()
    assert user.sql("SELECT name FROM dipre_relations") == []


def test_a_terminals_crawl_can_be_stopped_and_closing_the_console_stops_its_own(user, open_console, serve):
    console, site = open_console(user), endless_site(serve)
    with user.start_crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3])) as crawl:
        try:
            wait_until(lambda: len(site.paths) > 2)
            assert console.post("/stop").status == 303
            crawl.communicate(timeout=90)
        finally:
            crawl.kill()
    site.hits.clear()
    console.post("/crawl")
    wait_until(lambda: site.paths)
    console.close()
    assert user.sql("SELECT reason FROM dipre_runs") == [("shutdown",)] * 2


def test_changing_the_setup_keeps_what_was_not_changed(user, open_console, serve):
    console, site = open_console(user), serve(paged(BOOKS[:15]))
    wrong = "author,title\nNo One,Nowhere\nNobody,Never"
    console.post("/new", name="books", seeds=wrong, start_urls=site.url, follow="all", key="title", page_limit="2")
    wait_until_idle(console)
    assert len(site.paths) == 2
    assert "Nothing was learned" in console.get("/").text
    assert "No rows yet" in console.get("/table").text
    assert "is taken" in console.post("/new", name="books", seeds=SEEDS, start_urls=site.url).alert

    shown = console.get("/setup").page
    form = {box.attributes["name"]: box.attributes["value"] or "" for box in shown.css("form.card input[value]")}
    form |= {box.attributes["name"]: box.text() for box in shown.css("textarea")}
    form |= {box.parent.attributes["name"]: box.attributes["value"] for box in shown.css("option[selected]")}
    assert console.post("/setup", **form | {"seeds": SEEDS}).status == 303
    wait_until_idle(console)
    assert user.table() == set(BOOKS[:15])
    [(task,)] = user.sql("SELECT task FROM dipre_relations")
    assert (json.loads(task)["schema"]["key"], json.loads(task)["sources"][0]["follow"]) == ([1], "all")


def test_a_form_cannot_name_a_local_file(user, open_console, serve):
    console, site = open_console(user), serve(paged(BOOKS))
    (user.folder / "urls").write_text(site.url)
    (user.folder / "task.toml").write_text(f'start_urls = ["{site.url}"]')
    seeds = user.seeds(FIELDS, BOOKS[:3], "seeds.csv")
    for form in (
        {"seeds": str(seeds), "start_urls": site.url},
        {"seeds": "", "start_urls": site.url},
        {"seeds": SEEDS, "start_urls": "urls"},
        {"seeds": SEEDS, "start_urls": str(user.folder / "urls")},
        {"seeds": SEEDS, "task": "task.toml"},
    ):
        answer = console.post("/new", name="books", **form)
        assert answer.status == 400 and answer.alert, form
    assert user.sql("SELECT name FROM dipre_relations") == []


def test_a_password_reaches_its_site_and_nothing_else(user, open_console, serve):
    asked, looked = threading.Event(), threading.Event()

    def guarded(request):
        asked.set()
        looked.wait(90)
        return (
            book_list(BOOKS[:10]) if request.headers["Authorization"] == "Basic YW5uOnMzY3JldA==" else Reply(status=401)
        )

    console, site = open_console(user), serve({"/index.html": guarded})
    url = site.url.replace("//", "//ann:s3cret@")
    refused = console.post("/new", name="books", seeds=SEEDS, start_urls=url, depth="deep")
    assert "password again" in refused.alert and "s3cret" not in refused.text and site.url in refused.text

    console.post("/new", name="books", seeds=SEEDS, start_urls=url)
    assert asked.wait(90)
    [crawl] = psutil.Process(console.process.pid).children()
    assert "s3cret" not in " ".join(crawl.cmdline())
    looked.set()
    wait_until_idle(console)
    assert user.table() == set(BOOKS[:10])
    assert not any("s3cret" in console.get(path).text for path in ("/", "/setup", "/table"))


def test_a_failed_crawl_says_why(user, open_console, serve):
    console, site = open_console(user), serve({})
    console.post("/new", name="books", seeds=SEEDS, start_urls=site.url)
    wait_until_idle(console)
    shown = console.get("/").page
    assert shown.css_first("#banner .bad").text().startswith(f"No page came from {site.url}")
    assert shown.css_first(".badge.bad").text() == "failing"


def test_a_taken_port_and_a_missing_extra_are_explained(user, reader):
    assert f"Cannot listen on port {reader.port}" in user.dipre("ui", "--port", reader.port, status=2).stderr
    program = "import sys; sys.modules['flask'] = None; from dipre_spider.cli.main import main; main(['ui'])"
    done = subprocess.run([sys.executable, "-c", program], env=user.env, capture_output=True, text=True, timeout=90)
    assert "pip install" in done.stderr and "waitress" in done.stderr
