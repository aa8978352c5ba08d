"""Measure the corpus commands on folders of HTML. Each folder is one site.

    python benchmarks/corpus.py quality SITE... [--chinese FOLDER...]
    python benchmarks/corpus.py timing SITE... [--chinese FOLDER...]

`timing` needs trafilatura, jieba and nltk. Stores and indexes are made in --work, and used again if they are there.
"""

import argparse
import random
import re
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from dipre_spider.corpus import api
from dipre_spider.corpus.clusters import group_pages
from dipre_spider.corpus.counts import load_counts
from dipre_spider.corpus.duplicates import THRESHOLD, candidates, find_duplicates
from dipre_spider.corpus.index import open_index
from dipre_spider.corpus.stop_words import STOP_WORDS
from dipre_spider.corpus.text import main_text
from dipre_spider.corpus.vectors import page_vectors
from dipre_spider.corpus.words import is_chinese, tokens
from dipre_spider.extraction.documents import decode, digest, encoding_of, pack
from dipre_spider.extraction.schema import Schema
from dipre_spider.store import corpus, queue, relations
from dipre_spider.store.bulk import batched
from dipre_spider.store.database import Database
from dipre_spider.store.relations import Relation
from dipre_spider.task import Task

_TEXT = re.compile(r">[^<]+")
_LONG_WORD = re.compile(r"(?<![&#\w])[A-Za-z]{4,}\b")


def read_html(path: Path) -> str:
    body = path.read_bytes()
    return decode(body, encoding_of("", body, "text/html"))


def html_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*.html") if path.is_file())


def sister_page(html: str, copy: int) -> str:
    """The page on a made-up sister site, which adds its name to titles and has its own word for a fifth of all."""
    if not copy:
        return html
    html = _TEXT.sub(lambda text: _LONG_WORD.sub(lambda word: respelled(word[0], copy), text[0]), html)
    return html.replace("</title>", f" - Site{copy}</title>", 1)


@cache
def respelled(word: str, copy: int) -> str:
    return word if digest(word.lower(), copy) % 5 else f"{word}q{copy}"


def stored(database: Database, folders: Sequence[Path], copies: int) -> Relation:
    """A relation that holds the folders' pages, `copies` times over."""
    name = f"pages-{digest(*(folder.resolve() for folder in folders)):x}-{copies}"
    if relation := database.read(relations.find, name):
        return relation
    relation = database.write(relations.save, f"{name}-draft", Task(Schema(()), ()))
    files = [(site, folder, path) for site, folder in enumerate(folders) for path in html_files(folder)]
    for batch in batched(files, 50):
        bodies = {}
        for site, folder, path in batch:
            html = read_html(path)
            for copy in range(copies):
                bodies[f"http://{site}.{copy}.example/{path.relative_to(folder)}"] = sister_page(html, copy).encode()
        database.write(queue.add_links, relation.id, [queue.Link(url, queue.IMPORTED, 1, 1) for url in bodies])
        outcomes = [
            queue.Outcome(
                queue.page_id(relation.id, url),
                queue.site_id(relation.id, url),
                {"state": queue.FETCHED, "checked_at": time.time()},
                queue.Content(digest(body), len(body), "utf-8", "", pack(body)),
                revises=True,
            )
            for url, body in bodies.items()
        ]
        database.write(queue.commit, relation.id, outcomes)
    database.write(relations.rename, relation, name)
    return database.read(relations.get, name)


def site_number(url: str) -> str:
    return url.split("/")[2].split(".")[0]


def sample(items: Sequence[Any], size: int) -> list[Any]:
    return random.Random(0).sample(items, min(size, len(items)))


def titled_pages(database: Database, relation: Relation, *, chinese: bool = False) -> list[tuple[str, str]]:
    counts = load_counts(open_index(database, relation))
    pages = zip(counts.urls, counts.titles, strict=True)
    return [(url, title) for url, title in pages if title and (not chinese or any(map(is_chinese, title)))]


def report_titles(database: Database, relation: Relation, queries: int, *, chinese: bool = False) -> None:
    pages = titled_pages(database, relation, chinese=chinese)
    namesakes, asked = Counter(title for _, title in pages), sample(pages, queries)
    found = {
        (url, title): url in [hit["url"] for hit in api.search(database, relation, title, limit=3)["hits"]]
        for url, title in asked
    }
    unique = [hit for (_, title), hit in found.items() if namesakes[title] == 1]
    best = statistics.mean(min(1, 3 / namesakes[title]) for _, title in asked)
    print(f"  title finds its page in the top three: {statistics.mean(found.values()):.1%} of {len(asked):,} titles")
    print(f"    the most that shared titles allow: {best:.1%}")
    print(f"    of the {len(unique):,} that no other page has: {statistics.mean(unique or [0]):.1%}")


def report_clusters(urls: Sequence[str], vectors: Any) -> None:
    for k in (20, len(set(map(site_number, urls)))):
        groups = [Counter(site_number(urls[row]) for row in rows) for rows in group_pages(vectors, k)]
        purity = sum(max(group.values()) for group in groups) / sum(group.total() for group in groups)
        print(f"  purity of {k} clusters: {purity:.3f}")


def report_duplicates(vectors: Any) -> None:
    part = vectors[sorted(sample(range(vectors.shape[0]), 2000))]
    cosines = np.triu((part @ part.T).toarray(), 1)
    exact = set(zip(*np.nonzero(cosines > THRESHOLD), strict=True))
    proposed = {(row, other) for row, others in candidates(part, {}) for other in others}
    kept = sorted(set(range(part.shape[0])) - find_duplicates(part).keys())
    recall = len(exact & proposed) / len(exact) if exact else float("nan")
    print(f"  near-duplicates in {part.shape[0]:,} pages: recall {recall:.3f} of {len(exact):,} pairs")
    print(f"    pairs compared: {len(proposed) / max(part.shape[0] * (part.shape[0] - 1) / 2, 1):.2%}")
    print(f"    pairs left among the kept pages: {np.count_nonzero(cosines[np.ix_(kept, kept)] > THRESHOLD)}")
    print(f"  near-duplicates in all pages: {len(find_duplicates(vectors)):,} left out")


def quality(database: Database, args: argparse.Namespace) -> None:
    for copies in sorted({1, args.times}):
        relation = stored(database, args.sites, copies)
        counts = load_counts(open_index(database, relation))
        print(f"{len(counts.urls):,} pages")
        report_titles(database, relation, args.queries)
        vectors = page_vectors(counts)
        report_clusters(counts.urls, vectors)
        report_duplicates(vectors)
    if args.chinese:
        relation = stored(database, args.chinese, 1)
        print(f"{len(database.read(corpus.current_contents, relation.id)):,} pages of Chinese manuals")
        report_titles(database, relation, args.queries, chinese=True)


def rival_reader() -> Callable[[str], list[str]]:
    """The usual tools at their best: trafilatura's fast mode, jieba only for Chinese, and stems cached."""
    import jieba
    import trafilatura
    from nltk.stem.snowball import SnowballStemmer

    jieba.setLogLevel("ERROR")
    stem, runs = cache(SnowballStemmer("english").stem), re.compile(r"[\u3400-\u9fff]+|[a-z0-9]+")

    def read(html: str) -> list[str]:
        text = (trafilatura.extract(html, fast=True) or "").lower()
        found = (word for run in runs.findall(text) for word in ([run] if run.isascii() else jieba.cut(run)))
        return [stem(word) for word in found if word not in STOP_WORDS]

    return read


def report_reading(label: str, folders: Sequence[Path], size: int) -> None:
    readers = {"dipre": lambda html: tokens(main_text(html).whole), "rival": rival_reader()}
    pages = [read_html(path) for path in sample([path for folder in folders for path in html_files(folder)], size)]
    seconds: dict[str, float] = defaultdict(float)
    for read in readers.values():
        read("<p>Load the dictionaries first. 先载入词典。</p>")
    for html in pages:  # by turns, so that both meet the same noise
        for name, read in readers.items():
            start = time.process_time()
            read(html)
            seconds[name] += time.process_time() - start
    ours, theirs = (len(pages) / seconds[name] for name in readers)
    print(f"text and tokens of {len(pages)} {label} pages, in pages a CPU second: {ours:.0f}")
    print(f"  trafilatura, jieba and NLTK: {theirs:.0f}. That is {ours / theirs:.1f} times as fast")


def report_queries(database: Database, sizes: Sequence[Relation]) -> None:
    titles = [title for _, title in sample(titled_pages(database, sizes[0]), 300)]
    pages = [open_index(database, relation).searcher.num_docs for relation in sizes]
    kinds = {"titles": titles, "two words": [" ".join(title.split()[:2]) for title in titles]}
    for kind, queries in kinds.items():
        times: list[list[float]] = [[] for _ in sizes]
        for query in queries:
            for taken, relation in zip(times, sizes, strict=True):
                start = time.perf_counter()
                api.search(database, relation, query)
                taken.append(1000 * (time.perf_counter() - start))
        print(f"search for {kind}, with ten snippets:")
        for count, taken in zip(pages, times, strict=True):
            print(
                f"  {count:,} pages: median {np.median(taken):.1f} ms, 95th percentile {np.quantile(taken, 0.95):.1f}"
            )


def timing(database: Database, args: argparse.Namespace) -> None:
    report_reading("site", args.sites, 400)
    if args.chinese:
        report_reading("Chinese", args.chinese, 100)
    report_queries(database, [stored(database, args.sites, copies) for copies in sorted({1, args.times})])
    start = time.perf_counter()
    pages = api.rebuild_index(database, stored(database, args.sites, 1))
    print(f"indexing {pages:,} pages: {time.perf_counter() - start:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mode", choices=["quality", "timing"])
    parser.add_argument("sites", nargs="+", type=Path, metavar="SITE")
    parser.add_argument("--chinese", nargs="+", type=Path, default=[], metavar="FOLDER")
    parser.add_argument("--times", type=int, default=10, help="the larger corpus is this many times the sites")
    parser.add_argument("--queries", type=int, default=5000, help="search for at most this many titles")
    parser.add_argument("--work", type=Path, metavar="FOLDER", help="default: a temporary folder")
    args = parser.parse_args()
    if empty := [str(folder) for folder in args.sites + args.chinese if not html_files(folder)]:
        parser.error(f"there is no HTML page in {', '.join(empty)}")
    with tempfile.TemporaryDirectory() as temporary, Database(None, args.work or temporary) as database:
        {"quality": quality, "timing": timing}[args.mode](database, args)


if __name__ == "__main__":
    main()
