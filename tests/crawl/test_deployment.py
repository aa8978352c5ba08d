import subprocess
import sys
from collections import Counter
from urllib.parse import urlencode

import pytest

from dipre_spider.operations.launching import Scrapyd
from tests.support.books import FIELDS, book_list, book_table, make_books, paged
from tests.support.scrapyd import Daemon
from tests.support.user import UNTHROTTLED, User, wait_until

BOOKS = make_books(600)
SETTINGS = {**UNTHROTTLED, "CONCURRENT_REQUESTS_PER_DOMAIN": 1, "DOWNLOAD_TIMEOUT": 15}


@pytest.fixture
def start_daemon(tmp_path):
    daemons = []

    def start(user):
        daemons.append(Daemon(tmp_path / f"node{len(daemons)}", user.env))
        return daemons[-1], Scrapyd(daemons[-1].url, "dipre")

    yield start
    for daemon in daemons:
        daemon.kill()


def test_the_egg_runs_on_scrapyd_twice_at_once_and_after_a_cancel(user, serve, start_daemon):
    daemon, client = start_daemon(user)
    site = serve(paged(BOOKS), latency=0.05)
    job = client.schedule({"seeds": str(user.seeds(FIELDS, BOOKS[:3])), "start_urls": site.url}, SETTINGS)
    wait_until(lambda: len(site.paths) > 10)
    client._call("cancel.json", urlencode({"project": "dipre", "job": job}).encode())
    wait_until(lambda: not client.is_busy_with(job))
    assert "pages queued" in daemon.log(job)
    assert 0 < len(user.table()) < len(BOOKS)
    site.hits.clear()
    site.latency = 0.1
    jobs = [client.schedule({"relation": "books"}, SETTINGS) for _ in range(2)]
    wait_until(lambda: not any(map(client.is_busy_with, jobs)))
    assert user.table() == set(BOOKS)
    assert max(Counter(site.paths).values()) == 1

    site.pages, site.latency = {"/index.html": book_list(BOOKS[:3] + make_books(2, seed=9))}, 0
    user.crawl(relation="books", interval="1s", refresh="none")
    user.sql("UPDATE dipre_pages SET due_at = 0 WHERE depth = 0")
    command = [sys.executable, "-m", "dipre_spider", "watch", "--scrapyd", daemon.url]
    with subprocess.Popen(command, cwd=user.folder, env=user.env, stdout=subprocess.PIPE, text=True) as watch:
        try:
            wait_until(lambda: user.sql("SELECT count(*) FROM books") == [(len(BOOKS) + 2,)])
        finally:
            watch.terminate()
        assert "open-sesame" not in watch.stdout.read()


def test_under_scrapyd_the_store_must_be_named(user):
    del user.env["DIPRE_DATA_DIR"]
    assert "Under Scrapyd, set" in user.crawl(relation="books", _job="1", status=2).stderr


def test_two_nodes_share_a_crawl_and_one_takes_over_when_the_other_dies(pg_user, serve, start_daemon):
    parts = [BOOKS[start : start + 180] for start in (0, 140, 280, 420)]
    sites = [serve(paged(part, 3, (book_list, book_table)[n % 2]), latency=0.25) for n, part in enumerate(parts)]
    (doomed, first), (_, second) = start_daemon(pg_user), start_daemon(pg_user)
    arguments = {"seeds": str(pg_user.seeds(FIELDS, BOOKS[:3])), "start_urls": ",".join(site.url for site in sites)}
    first.schedule(arguments, SETTINGS)
    job = second.schedule(arguments, SETTINGS)
    wait_until(lambda: all(len(site.paths) > 5 for site in sites))
    wait_until(lambda: pg_user.sql("SELECT count(DISTINCT run_id) FROM dipre_sites") == [(2,)])
    doomed.kill()
    wait_until(lambda: not second.is_busy_with(job), 150)
    assert pg_user.table() == set(BOOKS)
    assert sum(len(site.paths) - len(set(site.paths)) for site in sites) <= 2 * len(sites)


def test_a_dead_runs_claim_on_another_machine_lapses(user, serve):
    site = serve(paged(BOOKS[:30]))
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), settings={"CLOSESPIDER_PAGECOUNT": 2})
    user.sql("UPDATE dipre_runs SET host = 'elsewhere', ended_at = NULL, heartbeat_at = heartbeat_at + 1000")
    user.sql("UPDATE dipre_sites SET run_id = 1")
    site.hits.clear()
    assert "joining" in user.crawl(relation="books", settings={"CLOSESPIDER_TIMEOUT": 1}).stderr
    assert site.hits == []
    user.sql("UPDATE dipre_runs SET heartbeat_at = heartbeat_at - 1100")
    user.crawl(relation="books")
    assert user.table() == set(BOOKS[:30])


def test_one_command_moves_a_store_into_postgresql(user, postgres, serve):
    site = serve(paged(BOOKS[:30]))
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]))
    user.dipre("reject", BOOKS[9][1])
    moved = User(user.folder, postgres.new_database())
    moved.dipre("move")
    for words in (["export", "--evidence"], ["patterns"], ["changes", "--since", "1"], ["corrections"]):
        assert moved.dipre(*words).stdout == user.dipre(*words).stdout
    site.hits.clear()
    assert "no change" in moved.crawl(relation="books").stderr
    assert {hit.status for hit in site.hits[1:]} == {304}
    assert len(moved.sql("SELECT * FROM books")) == 29
    assert "already holds" in moved.dipre("move", status=2).stderr
