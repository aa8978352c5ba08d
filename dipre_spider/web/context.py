"""What one request is about: the console, the relation, and how that stands."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flask import abort, current_app, g, redirect, request, url_for
from werkzeug import Response

from dipre_spider.errors import DipreError
from dipre_spider.extraction.documents import digest
from dipre_spider.operations.background import Activity
from dipre_spider.operations.row_index import RowIndex
from dipre_spider.store import relations, runs
from dipre_spider.store.database import Connection
from dipre_spider.store.relations import Relation
from dipre_spider.web.console import Console

PAGE_SIZE = 50


def console() -> Console:
    found: Console = current_app.extensions["dipre"]
    return found


@dataclass
class Scene:
    relation: Relation
    names: list[str]  # of every relation
    digest: int | None
    runs: list[dict[str, Any]]
    activity: Activity

    def __post_init__(self) -> None:
        self.index: RowIndex | None = console().indexes.get(self.relation, self.digest)

    @cached_property
    def crawl(self) -> dict[str, Any] | None:
        """The running crawl, whoever started it."""
        return next((run for run in self.runs if run["kind"] == "crawl" and run["reason"] == "running"), None)

    @property
    def crawling(self) -> bool:
        return self.activity.crawling or self.crawl is not None

    @property
    def stopping(self) -> bool:
        return self.activity.stopping or (self.crawl is not None and self.crawl["id"] in self.activity.stopped)

    @property
    def indexing(self) -> bool:
        return self.index is None or self.index.digest != self.digest

    @property
    def busy(self) -> bool:
        return self.crawling or self.activity.learning or self.indexing

    @property
    def stamp(self) -> str:
        """Changes whenever a page that is open should be drawn again."""
        states = [[run["id"], run["reason"]] for run in self.runs]
        flags = self.indexing, self.crawling, self.activity.learning, len(self.activity.pending)
        return str(digest(self.relation.id, self.digest, states, flags))


def _read(connection: Connection, name: str | None) -> tuple[Relation, list[str], int | None, list[Any]] | None:
    every = relations.every(connection)
    ranked = sorted(every, key=lambda r: (r.name != console().first_relation, r.name == relations.SAMPLE, -r.id))
    relation = next((relation for relation in ranked if name in {None, relation.name}), None)
    if relation is None:
        return None
    settled = relations.settled_digest(connection, relation.id)
    return relation, [other.name for other in every], settled, runs.recent(connection, relation.id, 10)


def find_scene() -> Scene | None:
    """Without a name in the address, the newest relation's."""
    if "scene" not in g:
        g.scene, name = None, request.args.get("relation")
        # Taken before the store is read: a process may end in between, and its work must not be shown as done.
        before = console().background.activities()
        if found := console().database.read(_read, name):
            g.scene = Scene(*found, before.get(found[0].name, Activity()))
    scene: Scene | None = g.scene
    return scene


def scene() -> Scene:
    found, name = find_scene(), request.args.get("relation")
    if found is None and name:
        abort(404, f"There is no table named {name}.")
    if found is None:
        abort(redirect(url_for("start.new")))
    return found


def number_argument(name: str, default: int) -> int:
    text = request.args.get(name, "").strip() or str(default)
    if not (text.isascii() and text.isdecimal() and len(text) < 16):
        raise DipreError(f"The {name} must be a whole number, not {text[:40]!r}.")
    return int(text)


def page_number(total: int, size: int = PAGE_SIZE) -> int:
    """The page asked for, or the nearest that exists."""
    return max(min(number_argument("page", 1), -(-total // size)), 1)


def go_to(endpoint: str, **values: Any) -> Response:
    return redirect(url_for(endpoint, **values), 303)


def go_back(endpoint: str) -> Response:
    """To the page that the form names, if that is one of the console's."""
    back = request.form.get("back", "")
    ours = back.partition("?")[0] in {rule.rule for rule in current_app.url_map.iter_rules()} and back.isprintable()
    return redirect(back, 303) if ours else go_to(endpoint)
