import csv
import json
import os
import pty
import subprocess

import pytest

from tests.support.books import FIELDS, book_list, book_table, links, make_books, paged
from tests.support.servers import Reply
from tests.support.user import ROOT

BOOKS = make_books(60)


def test_seeds_from_one_site_fill_the_table_site_after_site(any_user, serve):
    first, second = serve(paged(BOOKS[:30])), serve(paged(BOOKS[20:], render=book_table))
    feed = any_user.folder / "out.jsonl"
    done = any_user.crawl(first, second, seeds=any_user.seeds(FIELDS, BOOKS[:3]), output=feed)
    records = [json.loads(line) for line in feed.read_text().splitlines()]
    assert sorted((record["author"], record["title"]) for record in records) == sorted(BOOKS)
    assert list(records[0]) == ["author", "title", "_confidence", "_url", "_checked_at"]
    assert set(any_user.sql("SELECT author, title FROM books")) == set(BOOKS)
    assert ("PostgreSQL" if any_user.url else "SQLite") in done.stderr
    assert len(first.paths) == len(set(first.paths)) == 7


def test_a_second_run_only_checks_and_adds_nothing(any_user, serve):
    site = serve(paged(BOOKS))
    any_user.crawl(site, seeds=any_user.seeds(FIELDS, BOOKS[:3]))
    site.hits.clear()
    assert "no change" in any_user.crawl(relation="books").stderr
    assert [hit.status for hit in site.hits if hit.path != "/robots.txt"] == [304] * 13
    assert any_user.table() == set(BOOKS)


def test_edited_seeds_learn_from_stored_pages(user, serve):
    first, second = serve(paged(BOOKS[:30])), serve(paged(BOOKS[30:], render=book_table))
    user.crawl(first, second, seeds=user.seeds(FIELDS, BOOKS[:3]))
    assert user.table() == set(BOOKS[:30])
    second.hits.clear()
    user.crawl(seeds=user.seeds(FIELDS, BOOKS[:3] + BOOKS[-2:]), refresh="none")
    assert user.table() == set(BOOKS)
    assert second.hits == []


def test_the_crawl_is_breadth_first_and_fetches_each_url_once(user, serve):
    spellings = ["a.html", "./a.html#top", "/x/../a.html", "%61.html", "a.html?utm_source=feed", "b.SHTML?z=1&y=2"]
    site = serve(
        {
            "/index.html": book_list(BOOKS[:5]) + links([*spellings, "b.SHTML?y=2&z=1", "c.php", "ftp://x/d.html"]),
            "/a.html": links(["deep.html", "index.html"]),
            "/b.SHTML?y=2&z=1": "",
            "/deep.html": "",
        }
    )
    done = user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), settings={"CONCURRENT_REQUESTS_PER_DOMAIN": 1})
    assert site.paths == ["/index.html", "/a.html", "/b.SHTML?y=2&z=1", "/deep.html"]
    assert "c.php. follow=all" in done.stderr


def test_wider_rules_recover_links_from_pages_that_answer_304(user, serve):
    pages = {"/list?start=5": book_list(BOOKS[5:10]), "/more": book_list(BOOKS[10:15]), "/no/more": book_list(BOOKS)}
    site = serve({"/index.html": book_list(BOOKS[:5]) + links([*pages, "cover.jpg"]), **pages})
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]))
    user.crawl(relation="books", allow=r"start=\d+")
    assert user.table() == set(BOOKS[:10])
    user.crawl(relation="books", follow="all", deny="/no/")
    assert user.table() == set(BOOKS[:15])
    assert "/cover.jpg" not in site.paths


def test_a_slow_page_goes_behind_the_others_of_its_depth(user, serve):
    pages = paged(BOOKS[:20])
    pages["/p0.html"] = Reply(pages["/p0.html"], delay=1.2)
    pages["/p1.html"] += links(["deep.html"])
    site = serve({**pages, "/deep.html": ""})
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[5:8]), settings={"CONCURRENT_REQUESTS_PER_DOMAIN": 1})
    assert site.paths[1:] == ["/p0.html", "/p1.html", "/p2.html", "/p3.html", "/p0.html", "/deep.html"]
    assert user.table() == set(BOOKS[:20])


def test_a_page_limit_stops_cleanly_and_the_same_command_resumes(any_user, serve):
    site = serve(paged(BOOKS))
    feed, limit = any_user.folder / "out.csv", {"CLOSESPIDER_PAGECOUNT": 5}
    done = any_user.crawl(site, seeds=any_user.seeds(FIELDS, BOOKS[:3]), settings=limit, output=feed)
    assert "8 pages queued" in done.stderr
    with feed.open(encoding="utf-8-sig") as file:
        assert {(row["author"], row["title"]) for row in csv.DictReader(file)} == set(BOOKS[:20])
    any_user.crawl(relation="books")
    assert any_user.table() == set(BOOKS)
    assert len(site.paths) == 13


def chain(books, delay=0):
    pages = [book_list(books[n : n + 5]) + links([f"{n + 5}.html"]) for n in range(0, len(books), 5)]
    return {f"/{5 * n or 'index'}.html": Reply(page, delay=delay) for n, page in enumerate(pages)}


def test_a_depth_limit_can_be_raised_later(user, serve):
    site = serve(chain(BOOKS))
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), settings={"DEPTH_LIMIT": 2})
    assert user.table() == set(BOOKS[:15])
    user.crawl(relation="books", depth=4, refresh="none")
    assert user.table() == set(BOOKS[:25])


def test_time_and_tuple_limits_stop_the_crawl_and_keep_what_it_found(user, serve):
    books = make_books(5000)
    site = serve(chain(books, delay=0.1))
    done = user.crawl(site, seeds=user.seeds(FIELDS, books[:3]), settings={"CLOSESPIDER_ITEMCOUNT": 30})
    assert "CLOSESPIDER_ITEMCOUNT" in done.stderr
    assert set(books[:30]) <= (first := user.table()) < set(books)
    assert "CLOSESPIDER_TIMEOUT" in user.crawl(relation="books", settings={"CLOSESPIDER_TIMEOUT": 3}).stderr
    assert first < user.table() < set(books)


def test_the_bare_command_crawls_the_sample_apart_from_the_users_relations(user, serve):
    user.crawl(serve(paged(BOOKS)), seeds=user.seeds(FIELDS, BOOKS[:3]))
    for _ in range(2):
        assert "bundled sample" in user.crawl(polite=True).stderr
    sample = user.table("--relation", "dipre-sample")
    assert len(sample) == 27
    assert {("Anna Sewell", "Black Beauty"), ("施耐庵", "水浒传")} < sample
    assert user.table() == set(BOOKS)


def test_a_run_that_learns_nothing_says_why(user, serve):
    site = serve(
        {"/index.html": book_list(BOOKS[:1]) + links(["x/a.html"]), "/robots.txt": "User-agent: *\nDisallow: /x"}
    )
    feed = user.folder / "out.csv"
    said = user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), output=feed).stderr
    for part in ("Nothing was learned", "No page showed 2 of the 3 seeds", "Only one seed", "blocked by robots.txt"):
        assert part in said
    assert feed.read_text("utf-8-sig").splitlines() == ["author,title,_confidence,_url,_checked_at"]


def test_a_field_that_no_page_shows_is_named(user, serve):
    seeds = user.seeds(("title", "isbn"), [(title, f"97800000{n}") for n, (_, title) in enumerate(BOOKS[:3])])
    assert "any seed's isbn" in user.crawl(serve(paged(BOOKS)), seeds=seeds).stderr


def test_a_start_site_with_no_page_fails_the_run_after_the_feed_is_written(user, serve):
    feed = user.folder / "out.jsonl"
    done = user.crawl(serve(paged(BOOKS)), serve({}), seeds=user.seeds(FIELDS, BOOKS[:3]), output=feed, status=1)
    assert "No page came from" in done.stderr
    assert len(feed.read_text().splitlines()) == len(BOOKS)


def test_progress_is_live_in_a_terminal_and_logged_elsewhere(user, serve):
    site = serve(chain(BOOKS, delay=0.1))
    said = user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), settings={"LOGSTATS_INTERVAL": 0.3}).stderr
    assert "INFO: Crawling:" in said
    assert "\x1b" not in said
    screen, terminal = pty.openpty()
    env = {**user.env, "TERM": "xterm", "TTY_INTERACTIVE": "1"}
    with subprocess.Popen(user.crawl_command(relation="books"), cwd=ROOT, env=env, stderr=terminal):
        shown = b""
        while b"The table is" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"\x1b[" in shown
    assert b" queued, " in shown
    assert b"INFO" not in shown


def test_progress_counts_the_seeds_seen_until_there_is_a_pattern(user, serve):
    pages = {f"/{n}.html": Reply(book_list(BOOKS[:1]) + links([f"/{n + 1}.html"]), delay=0.2) for n in range(8)}
    settings = {"LOGSTATS_INTERVAL": 0.1}
    said = user.crawl(serve(pages).root + "/0.html", seeds=user.seeds(FIELDS, BOOKS[:3]), settings=settings).stderr
    assert " queued, 1 of 3 seeds seen, 0 errors" in said
    assert "0 tuples" not in said


@pytest.mark.parametrize("setting", ["DIPRE_WORKERS=many", "DIPRE_MAX_TIMEOUT=15s", "DOWNLOAD_TIMEOUT=0"])
def test_a_setting_that_is_no_usable_number_gives_one_message(user, serve, setting):
    (name, value), site = setting.split("="), serve({})
    settings = {name: value, "CLOSESPIDER_TIMEOUT": 5}
    done = user.crawl(site, seeds=user.seeds(FIELDS, make_books(3)), settings=settings, status=2)
    assert f"{name} must be a " in done.stderr


@pytest.mark.parametrize("name", ["nowhere://a/out.csv", "{folder}/%(typo)s.csv"])
def test_a_feed_that_scrapy_turns_down_fails_the_run_before_any_request(user, serve, name):
    site = serve(paged(books := make_books(5)))
    done = user.crawl(site, seeds=user.seeds(FIELDS, books[:3]), output=name.format(folder=user.folder), status=1)
    assert "The feed cannot be written" in done.stderr
    assert site.hits == []


def test_a_feed_that_fails_while_it_is_written_fails_the_run(user, serve):
    site, feed = serve(paged(books := [*make_books(4), ("Émile Zola", "Nana")])), user.folder / "out.csv"
    feed.write_text("earlier")
    seeds, settings = user.seeds(FIELDS, books[:3]), {"FEED_EXPORT_ENCODING": "ascii"}
    assert "ascii, lacks" in user.crawl(site, seeds=seeds, output=feed, settings=settings, status=1).stderr
    assert feed.read_text() == "earlier"
    assert list(user.folder.glob(".*.part")) == []


def test_an_empty_feed_that_cannot_be_opened_fails_the_run(user, serve):
    seeds = user.seeds(FIELDS, make_books(3))
    done = user.crawl(serve({"/index.html": ""}), seeds=seeds, output=f"{seeds}/%(relation)s.csv", status=1)
    assert "error: " in done.stderr
