"""The command line's grammar. A command's module is loaded only when it runs, so that --help answers at once."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module
from typing import Any, NoReturn

from dipre_spider import __version__
from dipre_spider.cli.corpus_grammar import add_corpus
from dipre_spider.cli.grammar import LARGEST, Commands, whole_number
from dipre_spider.errors import DipreError
from dipre_spider.option_help import OPTION_HELP

_LEARNING_OPTIONS = ("seeds", "task", "key", "per_site", "fields")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if message.startswith("argument COMMAND: invalid choice"):
            word, *choices = message.split("'")[1::2]
            near = get_close_matches(word, choices, 1)
            message = f"there is no command {word!r}." + (f" Did you mean {near[0]}?" if near else "")
        self.exit(2, f"error: {message} (see {self.prog} --help)\n")


def _add_options(parser: argparse.ArgumentParser, names: Sequence[str]) -> None:
    for name in names:
        parser.add_argument(
            f"--{name.replace('_', '-')}", dest=f"option_{name}", metavar=name.upper(), help=OPTION_HELP[name]
        )


def _add_crawling(commands: Commands) -> None:
    crawl = commands.add("crawl", "crawling", "crawl, learn and fill a table")
    _add_options(crawl, [name for name in OPTION_HELP if name != "relation"])
    crawl.add_argument(
        "-O", "-o", "--output", action="append", default=[], metavar="FILE", help="write the table here too"
    )
    learn = commands.add("learn", "crawling", "learn from stored pages, with no network")
    _add_options(learn, _LEARNING_OPTIONS)
    learn.add_argument("--pages-from", metavar="NAME", help="use this relation's pages")
    importing = commands.add("import", "crawling", "take pages from WARC files or folders of saved HTML, and learn")
    importing.add_argument("paths", nargs="+", metavar="PATH")
    _add_options(importing, _LEARNING_OPTIONS)
    watch = commands.add("watch", "crawling", "run due crawls for ever (of every relation, unless one is named)")
    _add_options(watch, ["task"])
    watch.add_argument(
        "--scrapyd", action="append", default=[], metavar="URL", help="schedule them here; once for each node"
    )
    watch.add_argument("--project", default="dipre", help="the Scrapyd project (default: dipre)")


def _add_reading(commands: Commands) -> None:
    status = commands.add("status", "reading", "pages, rows, runs, sources and failures", prints_data=True)
    status.add_argument("--check", action="store_true", help="exit 1 if a source is failing or stale")
    status.add_argument(
        "--failures",
        type=whole_number,
        nargs="?",
        const=LARGEST,
        default=20,
        metavar="N",
        help="list all failed and missing pages, or N of each (without this option, 20)",
    )
    export = commands.add("export", "reading", "write the table out", prints_data=True)
    export.add_argument(
        "-o", "-O", "--output", metavar="FILE", help=".csv, .jsonl, .json, .xlsx or .parquet (default: print)"
    )
    export.add_argument(
        "--where", action="append", default=[], metavar="TEST", help="FIELD=VALUE, FIELD~TEXT, or != < <= > >="
    )
    export.add_argument("--site", default="", help="only rows that this site shows")
    export.add_argument("--min-confidence", type=float, metavar="C", help="only rows this sure, candidates included")
    export.add_argument(
        "--since", default="", metavar="TIME", help="only rows checked since a date, or an age such as 2d"
    )
    export.add_argument("--sort", default="", metavar="FIELD")
    export.add_argument("--descending", action="store_true")
    export.add_argument("--limit", type=int, metavar="N")
    export.add_argument("--candidates", action="store_true", help="include doubtful rows")
    export.add_argument(
        "--typed", action="store_true", help="numbers and dates as such (always so in xlsx and Parquet)"
    )
    export.add_argument("--evidence", action="store_true", help="add each row's pages and their spellings")
    ui = commands.add("ui", "console", "open a console in the browser")
    ui.add_argument("--port", type=int, default=8765, metavar="N")
    commands.add("patterns", "reading", "what was learned about each site", prints_data=True)
    why = commands.add("why", "reading", "where a row came from", prints_data=True)
    why.add_argument("values", nargs="+", metavar="VALUE")
    changes = commands.add("changes", "reading", "rows added, changed and gone", prints_data=True)
    changes.add_argument(
        "--since", default="", help="a run's number, a date, or an age such as 2d (default: the last run)"
    )


def _add_editing(commands: Commands) -> None:
    for name in ("accept", "reject"):
        verdict = commands.add(name, "editing", f"{name} a row or a pattern, and learn from that", prints_data=True)
        verdict.add_argument("values", nargs="*", metavar="VALUE", help="enough of the row's values to tell it apart")
        verdict.add_argument("--pattern", metavar="ID")
        verdict.add_argument("--site", default="", help="for a per-site row")
    add = commands.add("add", "editing", "add a row", prints_data=True)
    add.add_argument("changes", nargs="+", metavar="FIELD=VALUE")
    add.add_argument("--site", default="", help="for a per-site row")
    edit = commands.add("edit", "editing", "change a row's values", prints_data=True)
    edit.add_argument("values", nargs="+", metavar="VALUE")
    edit.add_argument("--set", dest="changes", action="append", required=True, metavar="FIELD=VALUE")
    edit.add_argument("--site", default="", help="for a per-site row")
    commands.add("corrections", "editing", "list the corrections made", prints_data=True)
    commands.add("undo", "editing", "take back a correction", prints_data=True).add_argument(
        "number", nargs="?", type=whole_number
    )
    commands.add("relations", "editing", "list the relations", prints_data=True)
    commands.add("rename", "editing", "rename a relation").add_argument("name", metavar="NEW_NAME")
    delete = commands.add("delete", "editing", "delete a relation, and the pages that no other uses")
    delete.add_argument("--yes", action="store_true", help="do not ask first")
    commands.add("move", "editing", "copy the whole SQLite store into the PostgreSQL database of DIPRE_DATABASE_URL")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="dipre", description="A few example rows in, the whole table out.")
    parser.add_argument("--version", action="version", version=f"dipre-spider {__version__}")
    commands = Commands(parser)
    for add in (_add_crawling, _add_reading, _add_editing, add_corpus):
        add(commands)
    return parser


def _parse(words: Sequence[str]) -> Any:
    parser = build_parser()
    args, unknown = parser.parse_known_args(words or ["--help"])
    if unknown:
        near = get_close_matches(unknown[0].partition("=")[0], args.parser.format_help().replace(",", " ").split(), 1)
        args.parser.error(
            f"{unknown[0]} is unknown." + (f" Did you mean {near[0]}?" if near and near[0][0] == "-" else "")
        )
    return args


def main(words: Sequence[str] | None = None) -> int:
    args = _parse(sys.argv[1:] if words is None else words)
    module, function = args.run
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack the characters of a page
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status: int | None = getattr(import_module(f"dipre_spider.cli.{module}"), function)(args)
        sys.stdout.flush()
    except DipreError as error:
        from dipre_spider.terminal import printable

        print(printable(f"error: {error}"), file=sys.stderr)
        return 2
    except BrokenPipeError:  # as in `dipre export | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    return status or 0
