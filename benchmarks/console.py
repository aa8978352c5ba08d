"""How fast the console's pages answer on a small table and on a large one.

    python benchmarks/console.py FOLDER

The stores are built in FOLDER on the first run, and reused afterwards. Each is learned from one real page of
each of four sites; the other rows are published beside those, 50 to a page, with their evidence and changes.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote
from urllib.request import ProxyHandler, build_opener

from dipre_spider.extraction.documents import digest, pack
from dipre_spider.extraction.patterns import Values
from dipre_spider.extraction.schema import Schema
from dipre_spider.operations.learning import relearn
from dipre_spider.store import patterns, publishing, queue, relations, runs
from dipre_spider.store.bulk import batched
from dipre_spider.store.database import Connection, Database
from dipre_spider.store.publishing import ACCEPTED, CANDIDATE, Entry, Evidence
from dipre_spider.store.relations import Relation
from dipre_spider.task import Source, Task

SITES = [f"books{n}.example" for n in range(4)]
PER_PAGE = 50
REPEATS = 9
SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeiou"]
HANZI = "春秋山河风雨花月夜江湖海天人间故事城南旧梦红楼"

get = build_opener(ProxyHandler({})).open


def books(page: int) -> list[Values]:
    """One page's rows. Each site's first page shares some with the next site's, so that one teaches the other."""
    rng = random.Random(page)

    def words(count: int) -> str:
        return " ".join("".join(rng.choices(SYLLABLES, k=rng.randint(2, 4))).title() for _ in range(count))

    def title(n: int) -> str:
        return "".join(rng.choices(HANZI, k=6)) if n % 10 == 9 else words(3)

    rows = [(words(2), title(n), str(rng.randint(1800, 2020))) for n in range(PER_PAGE)]
    return [*books(page - 1)[-5:], *rows[5:]] if 0 < page < len(SITES) else list(rows)


def url_of(page: int) -> str:
    return f"https://{SITES[page % len(SITES)]}/list/{page}.html"


def content_of(page: int) -> queue.Content:
    items = "".join(f"<li><h3>{t}</h3> by <b>{a}</b> (<i>{y}</i>)</li>" for a, t, y in books(page))
    body = f"<title>Books</title><ul>{items}</ul>".encode()
    return queue.Content(digest(page), len(body), "utf-8", "Books", pack(body))


def store_pages(connection: Connection, relation_id: int, numbers: range) -> None:
    for batch in batched(numbers, 500):
        queue.add_links(connection, relation_id, [queue.Link(url_of(n), "default", 0, 0) for n in batch])
        outcomes = [
            queue.Outcome(
                queue.page_id(relation_id, url_of(n)),
                queue.site_id(relation_id, url_of(n)),
                {"state": queue.FETCHED, "checked_at": time.time(), "row_count": PER_PAGE},
                content_of(n),
            )
            for n in batch
        ]
        queue.commit(connection, relation_id, outcomes)


def entries(relation: Relation, pattern_ids: dict[str, int], pages: int) -> Iterator[Entry]:
    """One page in ten holds candidates, and one row in a hundred a conflict."""
    for page in range(pages):
        site, page_id = SITES[page % len(SITES)], queue.page_id(relation.id, url_of(page))
        status, confidence = (CANDIDATE, 0.4) if page % 10 == 9 else (ACCEPTED, 0.8 + page % 19 / 100)
        proof = [Evidence(digest(page_id, digest(page)), pattern_ids[site], confidence, None)]
        for n, values in enumerate(books(page)):
            position = page * PER_PAGE + n
            conflict = (
                {"conflicts": {"year": [{"value": "1999", "urls": [url_of(0)]}]}} if position % 100 == 7 else None
            )
            yield Entry(
                str(position), values, status, confidence, position, site, page_id, None, conflict, proof, False
            )


def publish(connection: Connection, relation: Relation, pages: int) -> None:
    pattern_ids = {pattern.site: pattern.id for pattern in patterns.every(connection, relation.id)}
    run_id = runs.begin(connection, relation.id, "crawl")
    rows = entries(relation, pattern_ids, pages)
    counts = publishing.publish_tuples(connection, relation.id, run_id, relation.task.schema, rows)
    runs.end(connection, run_id, "finished", {f"rows_{k}": counts[f"rows {k}"] for k in ("added", "changed", "gone")})
    report = {**relations.get(connection, relation.name).report, "rows": {s: counts[s] for s in (ACCEPTED, CANDIDATE)}}
    relations.set_columns(connection, relation.id, report=report)


def build(folder: Path, rows: int) -> None:
    if (folder / "built").exists():
        return
    print(f"Building {rows:,} rows in {folder}", file=sys.stderr)
    source = Source(start_urls=tuple(map(url_of, range(len(SITES)))))
    task = Task(Schema(("author", "title", "year")), tuple(books(0)[:5]), (source,))
    with Database(None, folder) as database:
        if unfinished := database.read(relations.find, "books"):
            database.write(relations.remove, unfinished)
        relation = database.write(relations.save, "books", task)
        database.write(store_pages, relation.id, range(len(SITES)))
        relearn(database, relation, "learn")
        database.write(store_pages, relation.id, range(len(SITES), rows // PER_PAGE))
        database.write(publish, relation, rows // PER_PAGE)
    (folder / "built").touch()


@contextmanager
def console(environment: dict[str, str]) -> Iterator[tuple[str, int]]:
    """Yields its address and its process."""
    command = [sys.executable, "-m", "dipre_spider", "ui", "--port", "0"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield re.findall(r"http://[\d.:]+", process.stdout.readline())[0], process.pid
        finally:
            process.terminate()


def milliseconds(url: str) -> float:
    began = time.perf_counter()
    get(url).read()
    return 1000 * (time.perf_counter() - began)


def measure(environment: dict[str, str], title: str, site: str) -> dict[str, float]:
    """Of the store that `environment` names, whose table has that title and site."""
    with console(environment) as (root, pid):
        began = time.perf_counter()
        results = {"first page after the start": milliseconds(f"{root}/table")}
        while json.load(get(f"{root}/pulse"))["busy"]:
            time.sleep(0.05)
        results["index ready after"] = 1000 * (time.perf_counter() - began)
        row = re.findall(r"/row\?id=\d+", get(f"{root}/table").read().decode())[-1]
        pattern = re.findall(r"/pattern\?id=(\w+)", get(f"{root}/patterns").read().decode())[-1]
        results["overview, counted anew"] = milliseconds(f"{root}/")
        results["first sort by a field"] = milliseconds(f"{root}/table?sort=title")
        paths = {
            "overview": "/",
            "table": "/table",
            "table, last page": "/table?page=999999",
            "sort by title": "/table?sort=-title",
            "sort by confidence": "/table?sort=_confidence",
            "search, one row": f"/table?q={quote(title)}",
            "search, common": "/table?q=ba",
            "search, Chinese": f"/table?q={quote('山河')}",
            "filter by author, sorted": "/table?where=author~ba&sort=title",
            "filter by site": f"/table?site={site}",
            "conflicts": "/table?view=conflicts",
            "row": row,
            "review": "/review",
            "patterns": "/patterns",
            "pattern, with its loss": f"/pattern?id={pattern}",
            "changes": "/changes",
            "setup": "/setup",
        }
        if "<option>year<" in get(f"{root}/table").read().decode():
            paths["filter by year, sorted"] = "/table?where=year%3E%3D2000&sort=author"
        for name, path in paths.items():
            results[name] = statistics.median(milliseconds(root + path) for _ in range(REPEATS))
        if (status := Path(f"/proc/{pid}/status")).exists():
            results["peak memory, MB"] = int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0]) / 1024
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, 1_000_000])
    args = parser.parse_args()
    for rows in args.rows:
        build(args.folder / str(rows), rows)
    stores = [{"DIPRE_DATA_DIR": str(args.folder / str(rows)), "DIPRE_DATABASE_URL": ""} for rows in args.rows]
    results = [measure({**os.environ, **store}, books(12)[3][1], SITES[1]) for store in stores]
    print(f"{f'ms over HTTP, median of {REPEATS}':28}" + "".join(f"{rows:>12,}" for rows in args.rows))
    for name in results[0]:
        print(f"{name:28}" + "".join(f"{result[name]:>12,.1f}" for result in results))


if __name__ == "__main__":
    main()
