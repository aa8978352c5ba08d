"""`scrapy crawl`, with its arguments checked first: Scrapy itself would answer a mistake with a traceback."""

import argparse
import gc
import os
import sys
from pathlib import Path

from scrapy.commands import crawl

from dipre_spider.errors import DipreError


class Command(crawl.Command):
    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        assert self.settings is not None
        if self.settings["LOG_LEVEL"] != "DEBUG":  # Scrapy's account of its own parts would bury ours
            quiet = dict.fromkeys(["scrapy", "twisted", "scrapy-playwright"], "ERROR")
            self.settings.set("LOG_LEVELS", {**quiet, **self.settings.getdict("LOG_LEVELS")}, "cmdline")

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if args == ["dipre"]:
            from dipre_spider.crawl.session import Setup

            assert self.settings is not None
            try:
                for name in self.settings.getdict("FEEDS"):
                    _check_feed(str(name))
                opts.spargs = {"setup": Setup(opts.spargs, self.settings)}
            except DipreError as error:
                print(f"error: {error}", file=sys.stderr)
                self.exitcode = 2
                return
            gc.freeze()  # what is loaded stays, and need not be walked at each collection or at exit
            gc.set_threshold(20_000, 20, 20)
        super().run(args, opts)


def _check_feed(name: str) -> None:
    """Find out before the crawl, not after it."""
    if ":" not in name and "%" not in name:
        path = Path(name).absolute()
        folder = next(parent for parent in path.parents if parent.exists())
        if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
            raise DipreError(f"Cannot write the feed {name}.")
