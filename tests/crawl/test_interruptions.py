import asyncio
import json
import os
import random
import resource
import signal
import subprocess
import time

import psutil
import pytest

from tests.support.books import FIELDS, make_books, paged
from tests.support.postgres import Postgres
from tests.support.user import ROOT, User, wait_until

BOOKS = make_books(1000)


@pytest.fixture
def site(serve):
    return serve(paged(BOOKS), latency=0.03)


@pytest.fixture
def own_postgres(postgres):
    server = Postgres()
    yield server
    server.close()


def under_way(user, site, pages=40, **options):
    site.hits.clear()
    crawl = user.start_crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), **options)
    wait_until(lambda: len(site.hits) >= pages or crawl.poll() is not None)
    return crawl


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_after_kill_9_the_same_command_ends_with_everything(any_user, site):
    rng = random.Random(1)
    for _ in range(3):
        with under_way(any_user, site, rng.randint(5, 60)) as crawl:
            workers = psutil.Process(crawl.pid).children()
            crawl.kill()
        assert workers
        wait_until(lambda workers=workers: all(map(has_ended, workers)))
    site.hits.clear()
    assert "resuming" in any_user.crawl(relation="books").stderr
    assert any_user.table() == set(BOOKS)
    assert any_user.json("status")["pages"] == {"fetched": 201}
    assert len(site.paths) < 201


def test_killed_workers_are_replaced(user, site):
    with under_way(user, site) as crawl:
        for worker in psutil.Process(crawl.pid).children():
            worker.kill()
        crawl.communicate()
    assert crawl.returncode == 0
    assert user.table() == set(BOOKS)


def test_ctrl_c_keeps_what_was_fetched_and_says_how_to_go_on(user, site):
    with under_way(user, site, output=user.folder / "out.jsonl") as crawl:
        site.latency = 60  # requests under way must not be waited for
        os.killpg(crawl.pid, signal.SIGINT)
        said = crawl.communicate(timeout=50)[1]
    assert "The same command goes on" in said
    assert "Traceback" not in said
    assert 0 < len(user.table()) == len((user.folder / "out.jsonl").read_text().splitlines()) < len(BOOKS)
    site.latency = 0
    user.crawl(relation="books")
    assert user.table() == set(BOOKS)


def test_a_short_outage_of_postgresql_is_waited_out(tmp_path, own_postgres, site):
    user = User(tmp_path, own_postgres.new_database())
    with under_way(user, site) as crawl:
        own_postgres.stop()
        time.sleep(1)
        own_postgres.start()
        said = crawl.communicate()[1]
    assert crawl.returncode == 0, said
    assert "out of reach" in said
    assert user.table() == set(BOOKS)


def test_a_long_outage_ends_with_an_error_and_leaves_the_feed_alone(tmp_path, own_postgres, site):
    user, feed = User(tmp_path, own_postgres.new_database()), tmp_path / "out.jsonl"
    feed.write_text("earlier\n")
    with under_way(user, site, output=feed, settings={"DIPRE_DATABASE_PATIENCE": 1}) as crawl:
        own_postgres.stop()
        said = crawl.communicate()[1]
    own_postgres.start()
    assert crawl.returncode == 1
    assert "error: Cannot use PostgreSQL" in said
    assert "Traceback" not in said
    assert feed.read_text() == "earlier\n"
    user.crawl(relation="books")
    assert user.table() == set(BOOKS)


def test_a_full_disk_ends_with_an_error(user, site):
    command = user.crawl_command(site, seeds=user.seeds(FIELDS, BOOKS[:3]))

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    done = subprocess.run(command, cwd=ROOT, env=user.env, capture_output=True, text=True, preexec_fn=limit_files)
    assert done.returncode == 1
    assert "error: Cannot use SQLite" in done.stderr
    assert "Traceback" not in done.stderr
    user.crawl(relation="books")
    assert user.table() == set(BOOKS)


class SlowToClose:
    """A download handler, which Scrapy closes between its last request and the pipelines."""

    lazy = False

    async def download_request(self, request):
        raise NotImplementedError

    async def close(self):
        await asyncio.sleep(1)


def test_a_page_that_falls_due_while_the_crawl_stops_does_not_fail_it(user, serve):
    books = make_books(200)
    site = serve({**paged(books), "/robots.txt": "User-agent: *\nCrawl-delay: 0.3"})
    handlers = json.dumps({"slow": f"{__name__}.SlowToClose"})
    crawl = user.start_crawl(site, seeds=user.seeds(FIELDS, books[:3]), settings={"DOWNLOAD_HANDLERS": handlers})
    wait_until(lambda: len(site.hits) > 2)
    crawl.terminate()
    said = crawl.communicate()[1]
    assert (crawl.returncode, user.sql("SELECT reason FROM dipre_runs")) == (0, [("shutdown",)]), said
