"""Crawls and learning in processes of their own, so that whoever started them stays free to answer."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from dipre_spider.errors import DipreError
from dipre_spider.operations.launching import crawl_command
from dipre_spider.store import browsing, relations
from dipre_spider.store.database import Database

_GRACE = 20.0  # seconds for a stopped crawl to store what it has


@dataclass
class Activity:
    """What is going on in one relation."""

    crawling: bool = False
    stopping: bool = False
    stopped: tuple[int, ...] = ()  # the runs that were asked to stop
    learning: bool = False
    again: bool = False  # a correction came while learning was under way
    failure: str = ""
    note: str = ""  # the latest correction, in words
    undo: int | None = None  # its number
    ended_at: float = 0.0  # when the latest process did
    pending: dict[int, str] = field(default_factory=dict)  # verdicts that the table does not show yet, by row


class Background:
    """`settings` go to every process, and must name the store that `database` is."""

    def __init__(self, database: Database, settings: Mapping[str, str]) -> None:
        self._database, self._settings = database, dict(settings)
        self._lock = threading.RLock()
        self._activities: dict[str, Activity] = defaultdict(Activity)
        self._processes: dict[tuple[str, str], subprocess.Popen[bytes]] = {}
        self._closed = False

    def activity(self, name: str) -> Activity:
        with self._lock:
            return self._activities[name]

    def activities(self) -> dict[str, Activity]:
        """Copies, which stay as they are now."""
        with self._lock:
            return {name: replace(activity) for name, activity in self._activities.items()}

    def check_no_crawl(self, name: str) -> None:
        if self.activity(name).crawling or self._local_crawls(name):
            raise DipreError(f"A crawl of {name} is running. Stop it first.")

    def crawl(self, name: str, settings: Mapping[str, str], secret_urls: str = "") -> None:
        """`secret_urls` are start URLs with passwords. They go by a private file, which `ps` does not show."""
        with self._lock:
            self.check_no_crawl(name)
            activity, arguments, folder = self.activity(name), {"relation": name}, TemporaryDirectory()
            if secret_urls:
                arguments["start_urls"] = str(Path(folder.name, "start_urls.txt"))
                Path(arguments["start_urls"]).write_text(secret_urls, "utf-8")
            activity.crawling, activity.stopping, activity.failure, activity.note = True, False, "", ""

        def run() -> None:
            try:
                with folder:
                    failure = self._run("crawl", name, *crawl_command(arguments, {**self._settings, **settings}))
                activity.failure = "" if activity.stopping else failure
            finally:
                activity.ended_at, activity.stopping, activity.crawling = time.time(), False, False

        threading.Thread(target=run, daemon=True).start()

    def stop(self, name: str) -> None:
        """Stop the relation's crawls on this machine, wherever they were started."""
        with self._lock:
            activity, own = self.activity(name), self._processes.get(("crawl", name))
            running = self._local_crawls(name)
            pids = {*running.values(), *([own.pid] if own else [])}
            if not pids and not activity.crawling:
                raise DipreError(f"No crawl of {name} is running on this machine.")
            for pid in pids:
                try:
                    os.kill(pid, signal.SIGTERM)
                except ProcessLookupError:
                    pass
                except PermissionError:
                    raise DipreError("That crawl is another user's, so it cannot be stopped from here.") from None
            activity.stopping, activity.stopped = activity.crawling, tuple(running)

    def learn(self, name: str, note: str = "", undo: int | None = None, pending: Mapping[int, str] = {}) -> None:
        """Settle the table. However many corrections come meanwhile, they take one more turn."""
        with self._lock:
            activity = self.activity(name)
            activity.note, activity.undo, activity.failure, activity.again = note, undo, "", True
            activity.pending = {**activity.pending, **pending}
            if not activity.learning:
                activity.learning = True
                threading.Thread(target=self._learn, args=[name, activity], daemon=True).start()

    def forget(self, name: str) -> None:
        with self._lock:
            if self.activity(name).crawling or self.activity(name).learning:
                raise DipreError(f"{name} is still being crawled or learned. Stop that, or wait for it.")
            del self._activities[name]

    def close(self) -> None:
        """Stop what was started here. A crawl resumes later, and corrections are stored already."""
        with self._lock:
            self._closed, processes = True, list(self._processes.values())
        for process in processes:
            process.terminate()
        for process in processes:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_GRACE)
            process.kill()

    def _local_crawls(self, name: str) -> dict[int, int]:
        relation = self._database.read(relations.find, name)
        return self._database.read(browsing.local_crawls, relation.id) if relation else {}

    def _learn(self, name: str, activity: Activity) -> None:
        command = [sys.executable, "-P", "-m", "dipre_spider", "learn", f"--relation={name}"]
        while True:
            with self._lock:
                if not activity.again:
                    activity.learning, activity.pending, activity.ended_at = False, {}, time.time()
                    return
                activity.again = False
            activity.failure = self._run("learn", name, command, crawl_command({}, self._settings)[1])

    def _run(self, kind: str, name: str, command: list[str], environment: dict[str, str]) -> str:
        """Returns why the process failed, if it did."""
        try:
            with TemporaryFile() as log:
                with self._lock:
                    if self._closed or (kind == "crawl" and self.activity(name).stopping):
                        return ""
                    # In a session of its own, it hears of the terminal's Ctrl-C once, from `close`.
                    process = self._processes[kind, name] = subprocess.Popen(
                        command,
                        env=environment,
                        stdin=subprocess.DEVNULL,
                        stdout=subprocess.DEVNULL,
                        stderr=log,
                        start_new_session=True,
                    )
                status = process.wait()
                with self._lock:
                    del self._processes[kind, name]
                log.seek(max(log.seek(0, os.SEEK_END) - 4000, 0))
                return _cause(log.read().decode(errors="replace"), status) if status else ""
        except OSError as error:
            return f"Cannot start a process: {error.strerror}."


def _cause(log: str, status: int) -> str:
    if status < 0:
        return f"The process was ended by signal {-status}. What it had stored is kept."
    lines = log.strip().splitlines() or [f"The process ended with status {status}."]
    last = next((line for line in reversed(lines) if "error: " in line.lower()), lines[-1])
    return last.removeprefix("error: ").rpartition("ERROR: ")[2]
