"""Time and peak memory of every command that ends by itself, of the Python API, and of the console's pages.

    python -m benchmarks.commands [--postgres] [--rows N ...]

Each store is crawled from a generated site of 100 rows a page. Times are of whole processes, one run each, and
memory is that of a command and its workers together.
`move` is measured with --postgres only.
"""

import argparse
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path

from benchmarks import console
from benchmarks.growth import dipre, expect_rows, measure, tree_site, users
from dipre_spider.operations.export import WRITERS
from tests.support.books import FIELDS, book_list, make_books
from tests.support.user import User

Step = tuple[str, list[str]]
PER_PAGE = 100
_LEARN = """
import pathlib, sys
from dipre_spider import api
pages = [path.read_bytes() for path in pathlib.Path(sys.argv[1]).iterdir()]
api.learn(pages, {seeds!r}).save(sys.argv[2])
"""
_APPLY = """
import pathlib, sys
from dipre_spider import api
patterns = api.Patterns.load(sys.argv[2])
assert sum(len(patterns.apply(path.read_bytes())) for path in pathlib.Path(sys.argv[1]).iterdir()) == {rows}
"""
_ROWS = "from dipre_spider import api; assert sum(1 for _ in api.rows()) == {rows}"


def page(number: int) -> str:
    return book_list(make_books(PER_PAGE, number))


def save_pages(folder: Path, numbers: range) -> Path:
    folder.mkdir()
    for number in numbers:
        (folder / f"{number}.html").write_text(page(number))
    return folder


def step(words: str, *more: object, note: str = "") -> Step:
    """`more` are the arguments that the label leaves out."""
    return f"{words}, {note}" if note else words, dipre(*words.split(), *more)


def reading(folder: Path) -> Iterator[Step]:
    yield from map(step, ("--version", "--help", "status", "relations", "patterns", "changes", "changes --json"))
    yield step("why", make_books(10)[9][1])
    for form in WRITERS:
        yield step("export", "-o", folder / f"out.{form}", note=form)
    yield step("export --evidence")
    yield step("export --where", "author~Bace")
    yield step("export --limit 10 --sort", "title")


def corpus(folder: Path, url: str) -> Iterator[Step]:
    word = make_books(1)[0][0]
    yield step("search", word, note="indexing first")
    yield step("search", word)
    yield step("similar", url, note="counting first")
    yield step("similar", url)
    yield step("cluster")
    yield step("corpus", "-o", folder / "pages.jsonl", note="jsonl")
    yield step("corpus", "-o", folder / "pages.warc.gz", note="WARC")


def python(folder: Path, rows: int) -> Iterator[Step]:
    paths = [str(save_pages(folder / "saved", range(rows // PER_PAGE))), str(folder / "patterns.json")]
    seeds = [dict(zip(FIELDS, book, strict=True)) for book in make_books(3)]
    for name, program in {"learn": _LEARN, "Patterns.apply": _APPLY, "rows": _ROWS}.items():
        yield f"api.{name}", [sys.executable, "-c", program.format(seeds=seeds, rows=rows), *paths]


def changing(folder: Path, rows: int, seeds: Path) -> Iterator[Step]:
    titles = [title for _, title in make_books(10)]
    yield step("learn", note="nothing new")
    yield step("accept", titles[5])
    yield step("reject", titles[6])
    yield step("edit", titles[7], "--set", "author=Ann Lee")
    yield step("add", "author=Bo Chen", "title=Winter Maps")
    yield from map(step, ("undo", "corrections"))
    yield step("import", save_pages(folder / "more", range(rows, rows + 1)), note="one more page")
    yield step("rename", "shelf")
    yield step("import", folder / "saved", "--seeds", seeds, "--relation", "again", note="all pages anew")
    yield step("delete", "--yes", "--relation", "again")


def trial(user: User, spare: User, rows: int) -> dict[str, str]:
    """`spare` has an empty store, to move into."""
    results = {}

    def run(*steps: Step, on: User = user) -> None:
        for label, command in steps:
            results[label] = "{:.2f} s {:5.0f} MB".format(*measure(on, command))
            print(f"{rows:,} rows, {label}: {results[label]}", file=sys.stderr)

    seeds = user.seeds(FIELDS, make_books(3))
    with closing(tree_site(rows // PER_PAGE, page)) as site:
        run(("crawl", user.crawl_command(site, seeds=seeds)))
        expect_rows(user, rows)
        run(*reading(user.folder), *corpus(user.folder, site.url), *python(user.folder, rows))
        for name, figure in console.measure(user.env, make_books(10)[9][1], site.name).items():
            results[f"console: {name}"] = f"{figure:,.0f}" if "MB" in name else f"{figure:,.0f} ms"
    run(*changing(user.folder, rows, seeds))
    if spare.url:
        measure(User(spare.folder), dipre("import", user.folder / "saved", "--seeds", seeds))
        run(step("move"), on=spare)
        expect_rows(spare, rows)
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--postgres", action="store_true", help="use a throwaway PostgreSQL server, not SQLite")
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, 100_000], metavar="N")
    args = parser.parse_args()
    if any(rows < PER_PAGE or rows % PER_PAGE for rows in args.rows):
        parser.error(f"give the rows in whole pages of {PER_PAGE}")
    with ExitStack() as stack:
        new_user = users(stack, postgres=args.postgres).__next__
        results = [trial(new_user(), new_user(), rows) for rows in args.rows]
    print(f"{'rows':36}" + "".join(f"{rows:>20,}" for rows in args.rows))
    for label in results[0]:
        print(f"{label:36}" + "".join(f"{result[label]:>20}" for result in results))


if __name__ == "__main__":
    main()
