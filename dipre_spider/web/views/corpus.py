"""The stored pages: search, text, similarity and clusters."""

from typing import Any

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from dipre_spider.corpus import api
from dipre_spider.errors import DipreError
from dipre_spider.web.context import console, number_argument, scene

pages = Blueprint("corpus", __name__)

_HITS = 10  # on a page
_CLUSTERS = 20


def _render(template: str, error: str, **values: Any) -> ResponseReturnValue:
    return render_template(template, error=error, **values), 400 if error else 200


@pages.get("/corpus")
def search() -> ResponseReturnValue:
    database, relation = console().database, scene().relation
    query, page, found, error = request.args.get("q", "").strip(), max(number_argument("page", 1), 1), None, ""
    try:
        found = api.search(database, relation, query, limit=_HITS, offset=(page - 1) * _HITS) if query else None
    except DipreError as problem:
        error = str(problem)
    return _render("search.html", error, found=found, page=page, size=_HITS)


@pages.get("/corpus/text")
def text() -> ResponseReturnValue:
    database, relation = console().database, scene().relation
    return render_template("text.html", stored=api.page_text(database, relation, request.args.get("url", "")))


def _side(name: str) -> tuple[str | bytes, str] | None:
    """An uploaded file's content or a stored page's URL, and what to call it."""
    if upload := request.files.get(f"{name}_file"):
        return upload.read(), upload.filename or "the file"
    url = request.values.get(name, "").strip()
    return (url, url) if url else None


@pages.route("/corpus/similar", methods=["GET", "POST"])
def similar() -> ResponseReturnValue:
    database, relation = console().database, scene().relation
    given = [side for side in map(_side, ("first", "second")) if side]
    score, near, error = None, None, ""
    try:
        if len(given) == 2:
            score = api.similarity(database, relation, given[0][0], given[1][0])
        elif given:
            near = api.neighbours(database, relation, given[0][0], limit=_HITS)
        elif request.method == "POST":
            error = "Give a stored page's URL, or choose a file."
    except DipreError as problem:
        error = str(problem)
    return _render("similar.html", error, names=[name for _, name in given], score=score, near=near)


@pages.get("/corpus/clusters")
def clusters() -> ResponseReturnValue:
    database, relation = console().database, scene().relation
    found, error = None, ""
    try:
        found = (
            api.clusters(database, relation, k=number_argument("k", _CLUSTERS), top=_CLUSTERS)
            if "k" in request.args
            else None
        )
    except DipreError as problem:
        error = str(problem)
    return _render("clusters.html", error, found=found, usual=_CLUSTERS)
