"""The table, one row of it, the review queue, and downloads."""

from tempfile import TemporaryFile
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request, send_file
from flask.typing import ResponseReturnValue

from dipre_spider.errors import DipreError
from dipre_spider.operations import browsing
from dipre_spider.operations.export import TYPED_FORMATS, WRITERS
from dipre_spider.operations.why import doubt_of, explain
from dipre_spider.store import patterns, rows
from dipre_spider.store.browsing import rows_by_id
from dipre_spider.store.rows import Selection, Stored
from dipre_spider.web.context import PAGE_SIZE, console, page_number, scene
from dipre_spider.web.filters import here

pages = Blueprint("table", __name__)

_REVIEWED = 10  # candidates on a page
_TESTS = {
    "~": "contains",
    "=": "is",
    "!=": "is not",
    ">=": "is at least",
    "<=": "is at most",
    ">": "is over",
    "<": "is under",
}


def _filter() -> browsing.Filter:
    given = request.args
    try:
        least = float(given["least"]) / 100 if given.get("least") else None
    except ValueError:
        least = -1
    if least is not None and not 0 <= least <= 1:
        raise DipreError("The least confidence is a number from 0 to 100.")
    texts = {name: given.get(name, "") for name in ("site", "pattern", "sort")}
    view, where = given.get("view", "accepted"), tuple(given.getlist("where"))
    return browsing.Filter(view=view, words=given.get("q", ""), where=where, min_confidence=least, **texts)


@pages.get("/table")
def show() -> ResponseReturnValue:
    now, database, given = scene(), console().database, request.args
    if "field" in given:  # the form's three boxes become one more condition
        added = [given["field"] + given.get("test", "~") + given["value"]] if given.get("value") else []
        return redirect(here(where=[*given.getlist("where"), *added], field=None, test=None, value=None))
    found: dict[str, Any] = {"rows": [], "total": 0, "page": 1, "error": "", "counts": {}}
    try:
        wanted = _filter()
        if now.index is None and wanted == browsing.Filter() and "page" not in given:
            found["rows"] = database.read(rows.fetch, now.relation, Selection(limit=PAGE_SIZE))
        elif now.index:
            found["counts"] = now.index.counts
            matches = database.read(browsing.find, now.relation, now.index, wanted)
            page = page_number(total := matches.total)
            ids = matches.ids((page - 1) * PAGE_SIZE, PAGE_SIZE)
            found.update(rows=database.read(rows_by_id, now.relation, ids), total=total, page=page)
    except DipreError as error:
        found["error"] = str(error)
    sites = sorted({pattern.site for pattern in database.read(patterns.every, now.relation.id)})
    choices = {"sites": sites, "tests": _TESTS, "formats": WRITERS, "size": PAGE_SIZE}
    return render_template("table.html", **found, **choices), 400 if found["error"] else 200


@pages.get("/download")
def download() -> ResponseReturnValue:
    now, database, form, wanted = scene(), console().database, request.args.get("format", "csv"), _filter()
    if form not in WRITERS:
        raise DipreError(f"There is no format {form!r}. Choose from: {', '.join(WRITERS)}.")
    if now.index is None or now.indexing:
        raise DipreError("The table has just changed, and is being indexed. Try again in a moment.")
    selection = browsing.selection_of(
        now.relation, wanted, database.read(browsing.find, now.relation, now.index, wanted)
    )
    file = TemporaryFile()  # noqa: SIM115 - the response closes it
    try:
        browsing.ExportByIds(database, now.relation, selection, form in TYPED_FORMATS).write(file, form)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return send_file(file, as_attachment=True, download_name=f"{now.relation.name}.{form}")


def chosen_row() -> Stored:
    text = request.values.get("id", "")
    ids = [int(text)] if text.isascii() and text.isdecimal() and len(text) < 20 and int(text) < 2**63 else []
    found = console().database.read(rows_by_id, scene().relation, ids)
    if not found:
        abort(404, "That row is no longer in the table. A crawl or a correction may have changed it.")
    return found[0]


def row_page(row: Stored, typed: dict[str, str] | None = None, error: str = "") -> str:
    why = console().database.read(explain, scene().relation, row)
    return render_template("row.html", row=row, why=why, typed=typed or why["values"], error=error)


@pages.get("/row")
def row() -> ResponseReturnValue:
    return row_page(chosen_row())


@pages.get("/review")
def review() -> ResponseReturnValue:
    now, database, cards = scene(), console().database, []
    total = len(now.index.queue.ids) if now.index else 0
    page = page_number(total, _REVIEWED)
    if now.index:
        start, answered = (page - 1) * _REVIEWED, now.activity.pending
        ids, read_by, alike = (part[start : start + _REVIEWED + len(answered)].tolist() for part in now.index.queue)
        doubts = dict(zip(ids, zip(read_by, alike, strict=True), strict=True))
        learned = {pattern.id: pattern for pattern in database.read(patterns.every, now.relation.id)}
        for found in database.read(rows_by_id, now.relation, [n for n in ids if n not in answered][:_REVIEWED]):
            number, count = doubts[found.id]
            if found.status == "candidate" and (pattern := learned.get(number)):
                doubt = doubt_of(now.relation.task.schema, found, pattern.definition, pattern.confidence)
                cards.append({"row": found, "pattern": pattern, "alike": count, "doubt": doubt})
    return render_template("review.html", cards=cards, total=total, page=page, size=_REVIEWED)
