"""Run each relation's due crawls, for ever."""

import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from dipre_spider.errors import DipreError
from dipre_spider.operations.launching import Scrapyd, crawl_command
from dipre_spider.store import queue, relations, runs
from dipre_spider.store.database import Connection, Database
from dipre_spider.store.relations import Relation

_LONGEST_REST = 3600.0  # after a run that left work undone
_LONGEST_NAP = 30.0


def due_at(connection: Connection, relation: Relation) -> float:
    """When the relation next has a page to check. What fails stays due, so runs are spaced out too."""
    if runs.live_crawls(connection, relation.id):
        return time.time() + 2
    crawls = [run for run in runs.recent(connection, relation.id, 20) if run["kind"] == "crawl"]
    if not crawls:
        return 0.0
    interval, ended = min(source.interval for source in relation.task.sources), crawls[0]["heartbeat_at"]
    retry = ended + min(interval, _LONGEST_REST)
    if crawls[0]["reason"] != "finished" or crawls[0]["stats"].get("failed"):
        return float(retry)
    return float(max(queue.next_due(connection, relation.id) or 0, crawls[0]["started_at"] + interval))


class Watcher:
    """Watches the named relations, or else all. With `nodes`, each crawl is scheduled on every one of them."""

    def __init__(
        self,
        database: Database,
        names: Sequence[str],
        settings: Mapping[str, str],
        nodes: Sequence[Scrapyd],
        say: Callable[[str], None],
    ) -> None:
        self.database, self.names, self.settings, self.nodes, self.say = database, names, settings, nodes, say
        self._busy: dict[str, list[Callable[[], bool]]] = {}
        self._rest_until: dict[str, float] = {}
        self._children: list[subprocess.Popen[bytes]] = []

    def watch(self) -> None:
        try:
            while True:
                try:
                    nap = self.start_due() - time.time()
                except DipreError as error:
                    self.say(f"{error} Trying again shortly.")
                    nap = _LONGEST_NAP
                time.sleep(min(max(nap, 0.2), _LONGEST_NAP))
        finally:
            for child in self._children:
                child.terminate()
                child.wait()

    def start_due(self) -> float:
        """Start the crawls that are due, and return when to look again."""
        wakings = [float("inf")]
        for relation in self.database.read(relations.every):
            name = relation.name
            if not relation.task.sources or name == relations.SAMPLE or (self.names and name not in self.names):
                continue
            self._busy[name] = [is_busy for is_busy in self._busy.get(name, []) if is_busy()]
            when = max(self.database.read(due_at, relation), self._rest_until.get(name, 0))
            if not self._busy[name] and when <= time.time():
                interval = min(source.interval for source in relation.task.sources)
                self._rest_until[name] = time.time() + min(interval, 60)  # in case it dies before it is recorded
                self._start(name)
            wakings.append(time.time() + 1 if self._busy[name] else max(when, self._rest_until.get(name, 0)))
        return min(wakings)

    def _start(self, name: str) -> None:
        arguments = {"relation": name, "refresh": "due"}
        for node in self.nodes:
            try:
                job = node.schedule(arguments, self.settings)
            except DipreError as error:
                self.say(str(error))
            else:
                self.say(f"Scheduled {name} on {node.url} as job {job}.")
                self._busy[name].append(partial(self._is_scheduled, node, job))
        if not self.nodes:
            command, environment = crawl_command(arguments, self.settings)
            self._children.append(child := subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL))
            self._busy[name].append(partial(self._is_running, name, child))

    def _is_scheduled(self, node: Scrapyd, job: str) -> bool:
        try:
            return node.is_busy_with(job)
        except DipreError:
            return False

    def _is_running(self, name: str, child: subprocess.Popen[bytes]) -> bool:
        if child.poll() is None:
            return True
        self._children.remove(child)
        if child.returncode:
            self.say(f"The crawl of {name} ended with status {child.returncode}. It will be tried again.")
        return False
