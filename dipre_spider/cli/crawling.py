"""The commands that bring in pages and learn from them."""

import os
import signal
import sys
from argparse import Namespace
from pathlib import Path

from dipre_spider.cli.common import open_store, pairs, say
from dipre_spider.store import relations
from dipre_spider.store.database import Database
from dipre_spider.terminal import working


def _arguments(args: Namespace) -> dict[str, str]:
    given = {name.removeprefix("option_"): value for name, value in vars(args).items() if name.startswith("option_")}
    return {name: value for name, value in {**given, "relation": args.relation}.items() if value is not None}


def crawl(args: Namespace) -> None:
    from scrapy.cmdline import execute

    from dipre_spider.operations.launching import SETTINGS_MODULE

    os.environ["SCRAPY_SETTINGS_MODULE"] = SETTINGS_MODULE
    words = [word for name, value in _arguments(args).items() for word in ("-a", f"{name}={value}")]
    words += [word for name, value in pairs(args.settings).items() for word in ("-s", f"{name}={value}")]
    execute(["scrapy", "crawl", "dipre", *words, *(word for path in args.output for word in ("-O", path))])


def _stored_arguments(args: Namespace, database: Database) -> dict[str, str]:
    """Unless seeds are named, these commands work on a stored relation, not on a stray seeds.csv."""
    arguments = _arguments(args)
    if not arguments.keys() & {"seeds", "task", "relation"} and database.read(relations.every):
        arguments["relation"] = database.read(relations.get, None).name
    return arguments


def learn(args: Namespace) -> None:
    from dipre_spider.operations import learning, summary

    with open_store(args) as database:
        with working("Learning"):
            relation = learning.learn(database, _stored_arguments(args, database), args.pages_from)
        say(summary.closing(database, relation.name))


def import_(args: Namespace) -> None:
    from dipre_spider.operations import importing, summary

    with open_store(args) as database:
        with working("Importing"):
            paths = list(map(Path, args.paths))
            relation, counts = importing.import_pages(database, paths, _stored_arguments(args, database))
        say(f"Stored {counts.pop('stored', 0):,} pages in {relation.name}.")
        for cause, count in counts.items():
            say(f"! {count:,} left out: {cause}.")
        say(summary.closing(database, relation.name))


def watch(args: Namespace) -> None:
    from dipre_spider.inputs.jobs import plan_job
    from dipre_spider.operations.launching import Scrapyd
    from dipre_spider.operations.watching import Watcher

    def report(text: str) -> None:
        say(text)
        sys.stdout.flush()

    with open_store(args) as database:
        names = []
        if arguments := _arguments(args):
            job = plan_job(arguments, database)
            names.append(database.write(relations.save, job.name, job.task).name)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        report(f"Watching {names[0] if names else 'every relation'} in {database.name}. Ctrl-C stops.")
        nodes = [Scrapyd(url, args.project) for url in args.scrapyd]
        Watcher(database, names, pairs(args.settings), nodes, report).watch()
