"""Run the product as a user does: in processes of its own, on a store of its own."""

import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from sqlalchemy import text

from dipre_spider.store.database import Database

ROOT = Path(__file__).resolve().parents[2]
UNTHROTTLED = {"DOWNLOAD_DELAY": 0, "AUTOTHROTTLE_ENABLED": 0, "CONCURRENT_REQUESTS_PER_DOMAIN": 4}


class User:
    def __init__(self, folder, url=None):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.url = folder, url
        self.env = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy") and "DIPRE" not in k}
        self.env |= {"DIPRE_DATA_DIR": str(folder / "data"), "PYTHONPATH": str(ROOT)}
        self.env |= {"DIPRE_DATABASE_URL": url} if url else {}

    def seeds(self, header, rows, name="books.csv"):
        path = self.folder / name
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
        return path

    def crawl_command(self, *sites, settings=(), output=None, polite=False, **arguments):
        if sites:
            arguments["start_urls"] = ",".join(getattr(site, "url", site) for site in sites)
        words = [word for name, value in arguments.items() for word in ("-a", f"{name}={value}")]
        chosen = {**({} if polite else UNTHROTTLED), **dict(settings)}
        words += [word for name, value in chosen.items() for word in ("-s", f"{name}={value}")]
        return [sys.executable, "-m", "scrapy", "crawl", "dipre", *words, *(["-O", str(output)] if output else [])]

    def crawl(self, *sites, status=0, **options):
        """`scrapy crawl dipre`, from the checkout. Keywords are spider arguments, or those of `crawl_command`."""
        return self._run(self.crawl_command(*sites, **options), ROOT, status)

    def start_crawl(self, *sites, **options):
        command = self.crawl_command(*sites, **options)
        return subprocess.Popen(
            command, cwd=ROOT, env=self.env, stderr=subprocess.PIPE, text=True, start_new_session=True
        )

    def dipre(self, *words, status=0, typed=""):
        return self._run([sys.executable, "-m", "dipre_spider", *map(str, words)], self.folder, status, typed)

    def json(self, *words):
        return json.loads(self.dipre(*words, "--json").stdout)

    def records(self, *words):
        return [json.loads(line) for line in self.dipre("export", "--json", *words).stdout.split("\n") if line]

    def table(self, *words):
        """The exported rows' own fields, as a set. No row may stand twice."""
        rows = [tuple(v for k, v in record.items() if not k.startswith("_")) for record in self.records(*words)]
        assert len(rows) == len(set(rows))
        return set(rows)

    def store(self):
        return Database(self.url, self.folder / "data")

    def sql(self, statement):
        def run(connection):
            result = connection.execute(text(statement))
            return [tuple(row) for row in result] if result.returns_rows else None

        with self.store() as database:
            return database.write(run)

    def _run(self, command, folder, status, typed=""):
        done = subprocess.run(
            command, cwd=folder, env=self.env, input=typed, capture_output=True, encoding="utf-8", timeout=300
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result
