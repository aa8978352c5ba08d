"""What runs added, changed and found gone."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from dipre_spider.operations.history import changes_page, count_changes
from dipre_spider.store import runs
from dipre_spider.web.context import PAGE_SIZE, console, number_argument, scene

pages = Blueprint("changes", __name__)

_RUNS = 200


@pages.get("/changes")
def show() -> ResponseReturnValue:
    database = console().database
    listed = database.read(runs.recent, scene().relation.id, _RUNS)
    latest = next((run["id"] for run in listed if any(count_changes([run]).values())), listed[0]["id"] if listed else 0)
    first = number_argument("first", latest)
    first, last = sorted([first, number_argument("last", first)])
    chosen = [run for run in listed if first <= run["id"] <= last]
    after = number_argument("run", 0), min(number_argument("after", 0), 2**31 - 1)
    found = database.read(changes_page, chosen, request.args.get("kind", ""), after, PAGE_SIZE + 1)
    return render_template(
        "changes.html",
        runs=listed,
        first=first,
        last=last,
        counts=count_changes(chosen),
        changes=found[:PAGE_SIZE],
        more=len(found) > PAGE_SIZE,
    )
