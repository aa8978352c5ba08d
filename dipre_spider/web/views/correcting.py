"""Accept, reject, edit, add and undo. Each is stored at once, and learned from in the background."""

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from dipre_spider.errors import DipreError
from dipre_spider.operations import corrections
from dipre_spider.operations.advice import show_row
from dipre_spider.web.context import PAGE_SIZE, console, go_back, number_argument, page_number, scene
from dipre_spider.web.views.table import chosen_row, row_page

pages = Blueprint("correcting", __name__)


def _verdict() -> str:
    if request.form.get("verdict") not in {"accept", "reject"}:
        abort(400, "A verdict is accept or reject.")
    return request.form["verdict"]


def _typed() -> dict[str, str]:
    return {name: request.form.get(f"v{f}", "") for f, name in enumerate(scene().relation.fields)}


@pages.post("/judge-row")
def judge_row() -> ResponseReturnValue:
    relation, row, verdict = scene().relation, chosen_row(), _verdict()
    number = corrections.judge_row(console().database, relation, row, accepted=verdict == "accept")
    note = f"{verdict.capitalize()}ed {show_row(row.values)}."
    console().background.learn(relation.name, note, number, {row.id: f"{verdict}ed"})
    return go_back("table.show")


@pages.post("/judge-pattern")
def judge_pattern() -> ResponseReturnValue:
    relation, name, verdict = scene().relation, request.form["pattern"], _verdict()
    number = corrections.judge_pattern(console().database, relation, name, accepted=verdict == "accept")
    console().background.learn(relation.name, f"{verdict.capitalize()}ed pattern {name}.", number)
    return go_back("patterns.show")


@pages.post("/edit")
def edit() -> ResponseReturnValue:
    relation, row, typed = scene().relation, chosen_row(), _typed()
    try:
        number = corrections.edit_row(console().database, relation, row, typed)
    except DipreError as error:
        return row_page(row, typed, str(error)), 400
    note = f"Changed {show_row(row.values)} to {show_row(list(typed.values()))}."
    console().background.learn(relation.name, note, number, {row.id: "edited"})
    return go_back("table.show")


@pages.route("/add", methods=["GET", "POST"])
def add() -> ResponseReturnValue:
    relation, typed, error = scene().relation, _typed(), ""
    if request.method == "POST":
        try:
            number = corrections.add_row(console().database, relation, typed, request.form.get("site", "").strip())
            console().background.learn(relation.name, f"Added {show_row(list(typed.values()))}.", number)
            return go_back("table.show")
        except DipreError as problem:
            error = str(problem)
    return render_template("add.html", typed=typed, error=error), 400 if error else 200


@pages.post("/undo")
def undo() -> ResponseReturnValue:
    relation, number = scene().relation, number_argument("number", 0)
    corrections.undo(console().database, relation, min(number, 2**31 - 1))
    console().background.learn(relation.name, f"Undid correction {number}.")
    return go_back("correcting.show")


@pages.get("/corrections")
def show() -> ResponseReturnValue:
    made = corrections.history(console().database, scene().relation)[::-1]
    page = page_number(len(made))
    shown = made[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
    return render_template("corrections.html", made=shown, total=len(made), page=page, size=PAGE_SIZE)
