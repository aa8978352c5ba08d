"""The stored pages: search, text, similarity and clusters."""

from typing import Any

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from dipre_spider.errors import DipreError, import_extra
from dipre_spider.web.context import console, number_argument, scene

pages = Blueprint("corpus", __name__)

_HITS = 10  # on a page
_CLUSTERS = 20


def _ask(function: str, *arguments: Any, **options: Any) -> Any:
    """The corpus's libraries are slow to load, so they wait for their first use."""
    relation = scene().relation
    return getattr(import_extra("dipre_spider.corpus.api", "corpus"), function)(
        console().database, relation, *arguments, **options
    )


def _render(template: str, error: str, **values: Any) -> ResponseReturnValue:
    return render_template(template, error=error, **values), 400 if error else 200


@pages.get("/corpus")
def search() -> ResponseReturnValue:
    scene()
    query, page, found, error = request.args.get("q", "").strip(), max(number_argument("page", 1), 1), None, ""
    try:
        found = _ask("search", query, limit=_HITS, offset=(page - 1) * _HITS) if query else None
    except DipreError as problem:
        error = str(problem)
    return _render("search.html", error, found=found, page=page, size=_HITS)


@pages.get("/corpus/text")
def text() -> ResponseReturnValue:
    return render_template("text.html", stored=_ask("page_text", request.args.get("url", "")))


def _side(name: str) -> tuple[str | bytes | None, str]:
    """An uploaded file's content or a stored page's URL, and what to call it."""
    if upload := request.files.get(f"{name}_file"):
        return upload.read(), upload.filename or "the file"
    url = request.values.get(name, "").strip()
    return url or None, url


@pages.route("/corpus/similar", methods=["GET", "POST"])
def similar() -> ResponseReturnValue:
    scene()
    given = [side for side in map(_side, ("first", "second")) if side[0] is not None]
    score, near, error = None, None, ""
    try:
        if len(given) == 2:
            score = _ask("similarity", given[0][0], given[1][0])
        elif given:
            near = _ask("neighbours", given[0][0], limit=_HITS)
        elif request.method == "POST":
            error = "Give a stored page's URL, or choose a file."
    except DipreError as problem:
        error = str(problem)
    return _render("similar.html", error, names=[name for _, name in given], score=score, near=near)


@pages.get("/corpus/clusters")
def clusters() -> ResponseReturnValue:
    scene()
    found, error = None, ""
    try:
        found = _ask("clusters", k=number_argument("k", _CLUSTERS), top=_CLUSTERS) if "k" in request.args else None
    except DipreError as problem:
        error = str(problem)
    return _render("clusters.html", error, found=found, usual=_CLUSTERS)
