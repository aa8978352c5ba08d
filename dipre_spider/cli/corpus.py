"""The commands that treat the stored pages as a corpus."""

import logging
import os
import re
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from rich.console import Console
from rich.text import Text

from dipre_spider.cli.common import json_text, open_relation, open_store, say, say_json
from dipre_spider.corpus import api
from dipre_spider.errors import DipreError
from dipre_spider.inputs.files import as_text, read_bytes
from dipre_spider.outfiles import replacing, writing
from dipre_spider.store import relations
from dipre_spider.store.corpus import has_pages
from dipre_spider.store.database import Database
from dipre_spider.store.relations import Relation
from dipre_spider.terminal import counted, printable

_FORMATS = {".jsonl": "jsonl", ".ndjson": "jsonl", ".warc": "warc", ".warc.gz": "warc.gz"}
_LEFT_OUT = {"duplicates": "near-duplicate", "off_topic": "off topic", "empty": "without text"}

# The index says when it has many pages to read, so that the wait is not a silent one.
_progress = logging.getLogger("dipre_spider.corpus")
_progress.setLevel(logging.INFO)
_progress.addHandler(logging.StreamHandler())


def corpus(args: Namespace) -> None:
    path = Path(args.output) if args.output not in {None, "-"} else None
    form = _format_of(args.output) if path else "jsonl"
    if args.tokens and form.startswith("warc"):
        raise DipreError("A WARC file holds the raw pages. For --tokens, write FILE.jsonl or a FOLDER/.")
    stop_words = _stop_words(args)
    with _open_pages(args) as (database, relation):
        export, index = api.load("export"), api.load("index").open_index(database, relation)
        selection = api.load("selection").select_pages(
            index,
            topic=args.topic or relation.task.topic,
            only_on_topic=args.on_topic,
            keep_duplicates=args.keep_duplicates,
            keep_empty=form.startswith("warc"),
            stop_words=stop_words,
        )
        records = export.records(index, selection, as_tokens=args.tokens)
        if args.dry_run:
            pass
        elif path is None:
            _write_lines(sys.stdout.buffer, records)
        elif form == "folder":
            with writing(path):
                export.write_folder(path, records)
        else:
            with writing(path), replacing(path) as out:
                if form == "jsonl":
                    _write_lines(out, records)
                else:
                    export.write_warc(out, database, index, selection, compress=form == "warc.gz")
    if args.json and (path or args.dry_run):
        say_json(selection.report)
    else:
        print(printable(_summary(selection.report, args, path)), file=sys.stdout if args.dry_run else sys.stderr)


def _format_of(output: str) -> str:
    path = Path(output)
    if output.endswith(("/", os.sep)) or os.path.isdir(path) or not path.suffix:  # noqa: PTH112 - this never raises
        return "folder"
    for ending, form in _FORMATS.items():
        if output.lower().endswith(ending):
            return form
    raise DipreError(
        f"Cannot tell what to write to {output}. End it in .jsonl, .warc or .warc.gz, or in / for a folder."
    )


def _write_lines(out: IO[bytes], records: Iterable[object]) -> None:
    for record in records:
        # Some readers would take these two separators for the end of a line.
        out.write(json_text(record).replace("\u2028", r"\u2028").replace("\u2029", r"\u2029").encode() + b"\n")


def _summary(report: dict[str, Any], args: Namespace, path: Path | None) -> str:
    verb, place = "Would write" if args.dry_run else "Wrote", f" to {path}" if path else ""
    summary = f"{verb} {report['kept']:,} of {_pages(report['stored'])}{place}."
    if left_out := [f"{report[key]:,} {why}" for key, why in _LEFT_OUT.items() if report[key]]:
        summary += f" Left out: {', '.join(left_out)}."
    if "topic" in report:
        summary += f"\nOn the topic {report['topic']!r}: {_pages(report['on_topic'])} ({report['on_topic_share']:.0%})."
        if not args.on_topic and 0 < report["on_topic"] < report["stored"]:
            summary += " Add --on-topic to keep only those."
    return summary


def search(args: Namespace) -> None:
    query = " ".join(args.words)
    if not query.strip() and not args.rebuild:
        raise DipreError("Say what to search for: dipre search WORDS")
    with _open_pages(args) as (database, relation):
        if args.rebuild:
            print(f"Indexed {_pages(api.rebuild_index(database, relation))}.", file=sys.stderr)
        if not query.strip():
            return
        found = api.search(database, relation, query, limit=args.limit, offset=args.offset)
    if args.json:
        say_json(found)
        return
    console = Console(soft_wrap=True)
    for number, hit in enumerate(found["hits"], args.offset + 1):
        console.print(Text(printable(f"{number}. {hit['title'] or hit['url']}"), "bold"))
        say(f"   {hit['url']}")
        console.print(Text.assemble("   ", *(_highlighted(run, console) for run in hit["snippet"]), "\n"))
    shown = args.offset + len(found["hits"])
    more = f" For more, add --offset {shown}." if shown < found["total"] else ""
    say(f"Found {_pages(found['total'])}.{more}")


def _highlighted(run: dict[str, Any], console: Console) -> Text:
    text = printable(run["text"])
    if not run["match"]:
        return Text(text)
    return Text(text, "bold yellow") if console.color_system else Text(f"**{text}**")


def similar(args: Namespace) -> None:
    first, stop_words = _source(args.first), _stop_words(args)
    if args.second is None:
        with _open_pages(args) as (database, relation):
            found = api.neighbours(database, relation, first, limit=args.limit, stop_words=stop_words)
        lines = [f"{page['similarity']:.3f}  {_page_line(page)}" for page in found]
        say_json(found) if args.json else say("\n".join(lines) or "No other page shares a word with it.")
        return
    second = _source(args.second)
    with open_store(args) as database:
        needed = isinstance(first, str) or isinstance(second, str) or args.relation or database.read(relations.every)
        weighing = database.read(relations.get, args.relation) if needed else None
        cosine = api.similarity(database, weighing, first, second, stop_words=stop_words)
    say_json({"similarity": cosine}) if args.json else say(f"{cosine:.4f}")


def cluster(args: Namespace) -> None:
    stop_words = _stop_words(args)
    with _open_pages(args) as (database, relation):
        found = api.clusters(database, relation, k=args.k, top=args.top, stop_words=stop_words)
    if args.json:
        say_json(found)
        return
    blocks = [
        f"{number}. {_pages(group['size'])}: {', '.join(group['terms'])}"
        + "".join(f"\n   {_page_line(page)}" for page in group["pages"])
        for number, group in enumerate(found, 1)
    ]
    say("\n\n".join(blocks) or "No stored page has any text.")


@contextmanager
def _open_pages(args: Namespace) -> Iterator[tuple[Database, Relation]]:
    with open_relation(args) as (database, relation):
        if not database.read(has_pages, relation.id):
            raise DipreError(f"{relation.name} has no stored pages. dipre status says how its crawls went.")
        yield database, relation


def _source(name: str) -> api.Source:
    return name if re.match(r"[a-z]+://", name, re.I) else read_bytes(Path(name), "file")


def _stop_words(args: Namespace) -> list[str]:
    """What looks like a path is read as one, so that a mistyped file name is not taken for words."""
    return [
        as_text(read_bytes(Path(given), "stop word file"), given)
        if os.path.isfile(given) or re.search(r"[/\\]|\.(?:txt|csv)$", given)  # noqa: PTH113 - this never raises
        else given
        for given in args.stop_words
    ]


def _pages(count: int) -> str:
    return counted(count, "page")


def _page_line(page: dict[str, Any]) -> str:
    return f"{page['title']}  {page['url']}".strip()
