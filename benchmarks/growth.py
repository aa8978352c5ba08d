"""How time and memory grow, and what survives, on generated sites.

    python -m benchmarks.growth [--postgres] [pages] [rows] [sites] [workers] [kills]

Times are of whole processes. Memory is the peak of the resident sizes of a command and its workers, added up.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from itertools import count, pairwise
from pathlib import Path

import psutil

from tests.support.books import FIELDS, book_list, links, make_books, paged
from tests.support.postgres import Postgres
from tests.support.servers import Reply, Site
from tests.support.user import ROOT, User

NewUser = Callable[[], User]
_PROSE = "<p>" + "Nothing in this paragraph is a row. " * 10


def measure(user: User, *commands: list[str]) -> tuple[float, float]:
    """Run the commands side by side. Returns seconds and megabytes."""
    started, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    running = [psutil.Popen(command, cwd=ROOT, env=user.env, **quiet) for command in commands]
    for process in running:
        while process.returncode is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children(recursive=True)]))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.25 if time.perf_counter() > started + 2 else 0.02)
        if process.returncode:
            sys.exit(f"Failed: {' '.join(process.args)}")
    return time.perf_counter() - started, peak / 2**20


def report(label: str, user: User, *commands: list[str]) -> float:
    seconds, megabytes = measure(user, *commands)
    print(f"{label}: {seconds:.1f} s, {megabytes:.0f} MB", flush=True)
    return seconds


def dipre(*words: object) -> list[str]:
    return [sys.executable, "-m", "dipre_spider", *map(str, words)]


def tree_site(size: int, render: Callable[[int], str]) -> Site:
    """Page n links to ten further pages and to ten earlier ones. Pages are made when asked for."""

    def page(request: object) -> Reply | str:
        number = request.path[1:].removesuffix(".html").replace("index", "0")
        if not number.isdigit():
            return Reply(status=404)
        n = int(number)
        targets = [*range(10 * n + 1, min(10 * n + 11, size)), *range(max(n - 10, 1), n)]
        return render(n) + links(f"/{target}.html" for target in targets)

    return Site({}, fallback=page)


def expect_rows(user: User, rows: int) -> None:
    if (found := user.json("status")["rows"]["accepted"]) != rows:
        sys.exit(f"Expected {rows} rows, found {found}.")


def pages(new_user: NewUser) -> None:
    """One record a page."""

    def record(n: int) -> str:
        [(author, title)] = make_books(1, n)
        return f"<title>{title}</title><h1>{title}</h1><p>by <b>{author}</b></p>{_PROSE * 12}"

    seconds = []
    for size in (10_000, 100_000):
        user = new_user()
        with closing(tree_site(size, record)) as site:
            seeds = user.seeds(FIELDS, [make_books(1, n)[0] for n in (1, 2, 3)])
            seconds.append(report(f"{size:,} pages", user, user.crawl_command(site, seeds=seeds)))
        expect_rows(user, size)
    print(f"ratio: {seconds[1] / seconds[0]:.1f}")


def rows(new_user: NewUser) -> None:
    """A hundred rows a page."""
    for size in (1_000, 1_000_000):
        user = new_user()
        with closing(tree_site(size // 100, lambda n: book_list(make_books(100, n)))) as site:
            seeds = user.seeds(FIELDS, make_books(3))
            report(f"{size:,} rows, crawl", user, user.crawl_command(site, seeds=seeds))
        expect_rows(user, size)
        out = user.folder / "out.csv"
        report("  status", user, dipre("status"))
        report("  export", user, dipre("export", "-o", out))
        report("  export, filtered", user, dipre("export", "-o", out, "--where", "author~Bace"))
        report("  why", user, dipre("why", make_books(1)[0][1]))


def _shelves(stack: ExitStack, sizes: list[int], latencies: list[float]) -> tuple[list[Site], list[tuple[str, str]]]:
    """Sites of so many pages, each on an address of its own. All show the first three books."""
    books, sites, start = make_books(3 + 5 * sum(sizes)), [], 3
    for n, (size, latency) in enumerate(zip(sizes, latencies, strict=True)):
        shelf = paged(books[:3] + books[start : (start := start + 5 * size)])
        sites.append(stack.enter_context(closing(Site(shelf, host=f"127.0.1.{n + 1}", latency=latency))))
    return sites, books


def sites(new_user: NewUser) -> None:
    """Default politeness. Among 200 sites of 12 pages, one is huge and one slow."""
    user = new_user()
    with ExitStack() as stack:
        served, books = _shelves(stack, [100, *[10] * 199], [0.1, 2, *[0.1] * 198])
        report("200 sites", user, user.crawl_command(*served, seeds=user.seeds(FIELDS, books[:3]), polite=True))
    expect_rows(user, len(books))
    first = min(site.hits[0].at for site in served)
    ends = [site.hits[-1].at - first for site in served]
    gaps = [later.at - hit.at for hit, later in pairwise(served[0].hits)]
    print(f"  last request: huge site {ends[0]:.1f} s, slow site {ends[1]:.1f} s, all others {max(ends[2:]):.1f} s")
    print(f"  mean gap on the huge site: {sum(gaps) / len(gaps):.2f} s")


def workers(new_user: NewUser) -> None:
    """Bound by latency: 0.2 s a page, and eight requests at a time for each crawl."""
    for size in (80, 320):
        _compare_workers(new_user, size)


def _compare_workers(new_user: NewUser, size: int) -> None:
    seconds = []
    for number in (1, 2):
        user = new_user()
        with ExitStack() as stack:
            served, books = _shelves(stack, [size] * 16, [0.2] * 16)
            settings = {"CONCURRENT_REQUESTS": 8}
            command = user.crawl_command(*served, seeds=user.seeds(FIELDS, books[:3]), settings=settings)
            seconds.append(report(f"{16 * size:,} pages, {number} at once", user, *[command] * number))
        expect_rows(user, len(books))
        print(f"  requests: {sum(len(site.paths) for site in served)}")
    print(f"speed-up: {seconds[0] / seconds[1]:.2f}")


def kills(new_user: NewUser) -> None:
    """Crawls are killed at random moments, 50 times in all, and each ends as an undisturbed one does."""
    rng, books, killed = random.Random(0), make_books(1500), 0

    def outcome(user: User) -> str:
        table = sorted((row["author"], row["title"], row["_url"], row["_confidence"]) for row in user.records())
        return json.dumps([table, user.json("status")["pages"]])

    with closing(Site(paged(books), latency=0.02)) as site:
        user = new_user()
        length, _ = measure(user, user.crawl_command(site, seeds=user.seeds(FIELDS, books[:3])))
        expected = outcome(user)
        while killed < 50:
            user = new_user()
            seeds = user.seeds(FIELDS, books[:3])
            for _ in range(5):
                with user.start_crawl(site, seeds=seeds) as crawl, suppress(psutil.NoSuchProcess):
                    time.sleep(rng.uniform(0.1, 0.9) * length)
                    process = psutil.Process(crawl.pid)
                    killed += crawl.poll() is None
                    rng.choice([process, process, *process.children()[:1]]).kill()
                    crawl.communicate()
            user.crawl(site, seeds=seeds)
            if outcome(user) != expected:
                sys.exit(f"The outcome differs after {killed} kills.")
    print(f"{killed} kills: same pages and table")


def users(stack: ExitStack, *, postgres: bool) -> Iterator[User]:
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    server = stack.enter_context(closing(Postgres())) if postgres else None
    for n in count():
        yield User(folder / str(n), server and server.new_database())


def main() -> None:
    trials = {trial.__name__: trial for trial in (pages, rows, sites, workers, kills)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trials", nargs="*", default=list(trials))
    parser.add_argument("--postgres", action="store_true", help="use a throwaway PostgreSQL server, not SQLite")
    args = parser.parse_args()
    for name in args.trials:
        with ExitStack() as stack:
            trials[name](users(stack, postgres=args.postgres).__next__)


if __name__ == "__main__":
    main()
