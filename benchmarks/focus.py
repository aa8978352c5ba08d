"""How many fetches each strategy needs to reach 90% of a site's rows.

    python -m benchmarks.focus [--bench FOLDER] [--only TEXT] [--strategies bfs,yield] [--draws 3] [--plot FILE]

FOLDER holds sites/NAME.tar.xz for the four documentation sites, and cases/list-postgres-settings.jsonl.
Without it, only the generated shops are crawled. A row counts as reached once a page that shows it is served.
"""

import argparse
import json
import random
import tarfile
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log10
from pathlib import Path
from statistics import median_low

from tests.support.books import FIELDS
from tests.support.servers import Site
from tests.support.shops import make_shop
from tests.support.user import User

COLOURS = {"bfs": "#555555", "dfs": "#cc79a7", "shark": "#0072b2", "hits": "#e69f00", "yield": "#009e73"}
DOCS = ("postgres-docs", "sqlite-docs", "django-docs", "cmake-docs")
GOAL = 0.9
Row = tuple[str, ...]


@dataclass
class Scene:
    """`shown` gives the rows on each page of the first site."""

    name: str
    sites: list[dict[str, bytes]]
    fields: Sequence[str]
    shown: dict[str, list[Row]]
    topic: str = ""

    @property
    def rows(self) -> set[Row]:
        return {row for rows in self.shown.values() for row in rows}


def load_site(path: Path) -> dict[str, bytes]:
    with tarfile.open(path) as tar:
        return {f"/{member.name}": tar.extractfile(member).read() for member in tar if member.isfile()}


def scenes(bench: Path | None) -> Iterator[Scene]:
    if bench:
        head, *records = map(json.loads, (bench / "cases/list-postgres-settings.jsonl").read_text().splitlines())
        shown: dict[str, list[Row]] = {}
        for record in records:
            shown.setdefault(f"/{record['page']}", []).append(tuple(values[0] for values in record["values"]))
        sites = [load_site(bench / "sites" / f"{name}.tar.xz") for name in DOCS]
        yield Scene("four manuals, no topic", sites, head["fields"], shown)
        yield Scene("one manual, with a topic", sites[:1], head["fields"], shown, "server configuration parameters")
    for rows_on, count in (("lists", 1000), ("details", 400)):
        pages, _, shown = make_shop(count, rows_on=rows_on)
        yield Scene(f"shop, rows on {rows_on}", [pages], FIELDS, shown)


def curve_of(scene: Scene, servers: list[Site]) -> list[float]:
    """The share of the rows after each fetch, up to the one that reaches the goal."""
    hits = sorted((hit.at, hit.path, n) for n, server in enumerate(servers) for hit in list(server.hits))
    found, curve, total = set(), [], len(scene.rows)
    for _, path, n in hits:
        if path != "/robots.txt" and not (curve and curve[-1] >= GOAL):
            found.update(scene.shown.get(path, ()) if n == 0 else ())
            curve.append(len(found) / total)
    return curve


def measure(scene: Scene, strategy: str, draw: int) -> list[float]:
    servers = [Site(pages, host=f"127.0.0.{n + 2}") for n, pages in enumerate(scene.sites)]
    with tempfile.TemporaryDirectory() as folder:
        user = User(Path(folder))
        seeds = user.seeds(scene.fields, random.Random(draw).sample(sorted(scene.rows), 5))
        settings = {"DOWNLOAD_TIMEOUT": 15, "LOG_ENABLED": 0}
        with user.start_crawl(*servers, seeds=seeds, strategy=strategy, topic=scene.topic, settings=settings) as crawl:
            while crawl.poll() is None and max(curve_of(scene, servers), default=0) < GOAL:
                time.sleep(0.3)
            if crawl.poll():
                raise SystemExit(crawl.stderr.read())
            crawl.kill()
    for server in servers:
        server.close()
    return curve_of(scene, servers)


def plot(results: dict[str, dict[str, list[float]]]) -> str:
    """One panel for each scene, two abreast: rows against fetches, the latter from 10 to 10,000."""
    parts = [
        f'<text x="{210 + 80 * n}" y="20" fill="{c}">━ {name}</text>' for n, (name, c) in enumerate(COLOURS.items())
    ]
    for number, (name, curves) in enumerate(results.items()):
        parts.append(f'<g transform="translate({60 + number % 2 * 390} {60 + number // 2 * 260})">')
        parts.append(f'<text x="160" y="-10" font-weight="bold">{name}</text><text x="160" y="215">fetches</text>')
        parts.append('<text transform="translate(-42 90) rotate(-90)">rows</text>')
        for power in range(4):
            x = round(power * 320 / 3)
            parts.append(f'<path d="M{x} 0V180" stroke="#ddd"/><text x="{x}" y="196">{10 ** (power + 1):,}</text>')
            y = 180 - 60 * power
            parts.append(f'<path d="M0 {y}H320" stroke="#ddd"/><text x="-20" y="{y + 4}">{30 * power}%</text>')
        for strategy, curve in curves.items():
            points = {round(log10(max(n, 10) / 10) * 320 / 3): min(y, GOAL) for n, y in enumerate(curve, 1)}
            line = " ".join(f"{x},{180 - 200 * share:.0f}" for x, share in points.items())
            parts.append(f'<polyline points="{line}" fill="none" stroke="{COLOURS[strategy]}" stroke-width="2"/>')
        parts.append("</g>")
    size = f'viewBox="0 0 800 {30 + 260 * ((len(results) + 1) // 2)}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13" text-anchor="middle">'
    )
    return "\n".join([head, '<rect width="100%" height="100%" fill="white"/>', *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bench", type=Path)
    parser.add_argument("--only", default="", help="only the scenes whose name holds this")
    parser.add_argument("--strategies", default=",".join(COLOURS))
    parser.add_argument("--draws", type=int, default=3, help="draws of five seeds, for shark and yield")
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()
    results: dict[str, dict[str, list[float]]] = {}
    for scene in (scene for scene in scenes(args.bench) if args.only in scene.name):
        print(f"{scene.name}: {len(scene.rows):,} rows")
        for strategy in args.strategies.split(","):
            curves = [measure(scene, strategy, n) for n in range(args.draws if strategy in {"shark", "yield"} else 1)]
            counts = [f"{len(c):,}" if c[-1] >= GOAL else f"ended at {c[-1]:.0%} after {len(c):,}" for c in curves]
            print(f"  {strategy:6}{'; '.join(counts)}", flush=True)
            results.setdefault(scene.name, {})[strategy] = median_low((c[-1] < GOAL, len(c), c) for c in curves)[2]
    if args.plot:
        args.plot.write_text(plot(results), encoding="utf-8")


if __name__ == "__main__":
    main()
