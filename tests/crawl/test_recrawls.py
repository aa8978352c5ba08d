import subprocess
import sys

import pytest

from tests.support.books import FIELDS, book_list, book_table, links, make_books, paged
from tests.support.servers import Reply
from tests.support.user import wait_until

BOOKS = make_books(60)
PRICES = {title: f"${10 + n}.50" for n, (_, title) in enumerate(BOOKS[:12])}
TITLES = list(PRICES)


def shop(prices):
    pages = {
        f"/{TITLES.index(t)}.html": f"<title>{t}</title><h1>{t}</h1><p>Price: <b>{p}</b>" for t, p in prices.items()
    }
    return {"/index.html": links(pages), **pages}


def price_list(prices):
    return {"/index.html": "<table>" + "".join(f"<tr><td>{t}<td>{p}" for t, p in prices.items())}


def changes(user, *words):
    def values(row):
        return row and tuple(row.values())

    return {(c["kind"], values(c["before"]), values(c["after"])) for c in user.json("changes", *words)}


@pytest.fixture
def crawled(user, serve):
    site = serve(paged(BOOKS))
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]))
    site.hits.clear()
    return site


def test_on_pages_of_one_record_the_url_says_which_row_changed(any_user, serve):
    site = serve(shop(PRICES))
    any_user.crawl(site, seeds=any_user.seeds(("title", "price"), list(PRICES.items())[:3]))
    for cents in ("10", "20"):  # every seed goes out of date, and stays so
        before = dict(any_user.table())
        now = {title: price[:-2] + cents for title, price in PRICES.items() if title != TITLES[5]}
        site.pages = shop(now)
        assert "looks wrong" not in any_user.crawl(relation="books").stderr
        assert any_user.table() == set(now.items())
        gone = {("gone", (title, before[title]), None) for title in before.keys() - now.keys()}
        assert changes(any_user) == {("changed", (t, before[t]), (t, now[t])) for t in now} | gone
    assert {kind for kind, _, _ in changes(any_user, "--since", "1h")} == {"added", "changed", "gone"}
    assert any_user.json("why", TITLES[5])[0]["status"] == "gone"
    assert any_user.sql("SELECT count(*) FROM dipre_versions")[0][0] < 30


@pytest.mark.parametrize("key", ["title", ""])
def test_in_a_list_only_a_key_makes_a_change_of_two_rows(user, serve, key):
    site = serve(price_list(PRICES))
    user.crawl(site, seeds=user.seeds(("title", "price"), list(PRICES.items())[:3]), key=key)
    old, new = (TITLES[0], PRICES[TITLES[0]]), (TITLES[0], "$1.00")
    site.pages = price_list({**PRICES, TITLES[0]: "$1.00"})
    user.crawl(relation="books")
    assert changes(user) == ({("changed", old, new)} if key else {("gone", old, None), ("added", None, new)})


def test_rows_go_when_delisted_emptied_or_answered_404_and_may_come_back(user, crawled):
    whole = dict(crawled.pages)
    crawled.pages |= {"/p3.html": book_list(BOOKS[16:20]), "/p4.html": book_list([]), "/p5.html": Reply(status=410)}
    user.crawl(relation="books")
    assert changes(user) == {("gone", book, None) for book in [BOOKS[15], *BOOKS[20:30]]}
    crawled.pages = whole
    user.crawl(relation="books")
    assert user.table() == set(BOOKS)


def test_outages_and_error_pages_remove_nothing(user, crawled):
    crawled.pages |= {
        "/p1.html": Reply(status=500),
        "/p2.html": "<title>Oops</title>Something broke.",
        "/p3.html": "<title>Books</title><h1>Database error</h1>",
        "/p4.html": Reply(status=302, headers={"Location": "/maintenance.html"}),
        "/p5.html": "",
    }
    user.crawl(relation="books", settings={"RETRY_TIMES": 1})
    assert user.table() == set(BOOKS)
    crawled.pages = {}
    user.crawl(relation="books", status=1)
    assert user.table() == set(BOOKS)
    assert "failing" in user.dipre("status", "--check", status=1).stdout
    crawled.pages = paged(BOOKS)
    user.crawl(relation="books")
    assert changes(user, "--since", "2") == set()
    user.dipre("status", "--check")


def test_a_crawl_cut_short_does_not_lose_rows_that_moved_to_later_pages(user, crawled):
    new = make_books(2, seed=9)
    crawled.pages = paged(new + BOOKS[:-4])
    user.crawl(relation="books", settings={"CLOSESPIDER_PAGECOUNT": 4})
    assert user.table() == {*new, *BOOKS}
    user.crawl(relation="books")
    assert user.table() == {*new, *BOOKS[:-4]}


def test_a_redesigned_site_is_learned_again_from_the_stored_rows(any_user, serve):
    site = serve(paged(BOOKS))
    any_user.crawl(site, seeds=any_user.seeds(FIELDS, BOOKS[:3]))
    later = BOOKS[3:] + make_books(8, seed=9)
    site.pages = paged(later, render=book_table)
    assert "stopped matching; new ones were learned" in any_user.crawl(relation="books").stderr
    assert any_user.table() == set(later)
    assert {before for kind, before, _ in changes(any_user) if kind == "gone"} == set(BOOKS[:3])
    site.pages = paged(later[20:], render=book_table)  # the chain back to the seeds must outlive its pages
    any_user.crawl(relation="books")
    assert any_user.table() == set(later[20:])
    any_user.dipre("status", "--check")


def test_due_pages_are_the_start_pages_the_new_and_the_overdue(user, crawled):
    extra = make_books(3, seed=9)
    crawled.pages |= {"/index.html": crawled.pages["/index.html"] + links(["new.html"]), "/new.html": book_list(extra)}
    user.sql(
        "UPDATE dipre_pages SET due_at = due_at - 90000, checked_at = checked_at - 90000 WHERE url LIKE '%/p3.html'"
    )
    user.crawl(relation="books", refresh="due")
    assert sorted(crawled.paths) == ["/index.html", "/new.html", "/p3.html"]
    assert user.table() == {*BOOKS, *extra}
    intervals = "SELECT round((due_at - checked_at) / 3600) FROM dipre_pages WHERE url LIKE '%/p3.html'"
    assert user.sql(intervals) == [(36,)]
    crawled.pages["/p3.html"] += "<p>News"
    user.crawl(relation="books")
    assert user.sql(intervals) == [(24,)]


def test_an_unchanged_body_without_validators_is_not_learned_again(user, serve):
    site = serve({path: Reply(page, headers={"ETag": None}) for path, page in paged(BOOKS).items()})
    for _ in range(2):
        user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]))
    stats = user.json("status")["runs"][0]["stats"]
    assert (stats["unchanged"], stats.get("changed"), stats.get("rows_added")) == (13, None, None)


def test_a_task_file_gives_each_source_its_own_rules(user, serve):
    first = serve({"/index.html": book_list(BOOKS[:5]) + links(["next"]), "/next": book_list(BOOKS[5:10])})
    second = serve({"/index.html": book_table(BOOKS[7:20]) + links(["more.html"]), "/more.html": book_table(BOOKS)})
    user.seeds(FIELDS, BOOKS[:3])
    task = user.folder / "novels.toml"
    task.write_text(f"""seeds = "books.csv"
        [[sources]]
        name = "shelf"
        start_urls = ["{first.url}"]
        follow = "all"
        delay = 0.6
        [[sources]]
        start_urls = ["{second.url}"]
        depth = 0
        interval = "1s"
    """)
    user.crawl(task=task)
    assert first.hits[-1].at - first.hits[-2].at >= 0.6
    user.dipre("crawl", "--task", "novels.toml")
    assert user.table("--relation", "novels") == set(BOOKS[:20])
    sources = wait_until(lambda: (found := user.json("status")["sources"])[1]["health"] == "stale" and found)
    assert [(s["name"], s["pages"], s["rows"], s["health"]) for s in sources] == [
        ("shelf", 2, 10, "ok"),
        (second.name, 1, 13, "stale"),
    ]


def test_watch_runs_due_crawls_and_survives_a_failed_one(user, serve):
    site = serve({"/index.html": book_list(BOOKS[:5])})
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), interval="1s")
    site.pages = {}
    command = [sys.executable, "-m", "dipre_spider", "watch"]
    with subprocess.Popen(command, cwd=user.folder, env=user.env, stdout=subprocess.PIPE, text=True) as watch:
        try:
            assert any("ended with status 1" in line for line in watch.stdout)
            site.pages = {"/index.html": book_list(BOOKS)}
            wait_until(lambda: user.sql("SELECT count(*) FROM books") == [(len(BOOKS),)])
        finally:
            watch.terminate()


def test_a_first_crawl_goes_on_from_imported_pages(user, serve):
    books = make_books(15)
    site = serve(pages := paged(books))
    saved = user.folder / "saved" / site.name
    saved.mkdir(parents=True)
    (saved / "index.html").write_text(f"<!-- saved from url=(0040){site.url} -->{pages['/index.html']}")
    (saved / "local.html").write_text('<a href="other.html">on</a>')
    user.dipre("import", "saved", "--seeds", user.seeds(FIELDS, books[:3]))
    user.crawl(site, relation="books")
    assert user.table() == set(books)
    assert user.sql("SELECT url FROM dipre_pages WHERE url LIKE '%other.html'") == []
