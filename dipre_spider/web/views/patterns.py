"""What was learned about each site."""

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from dipre_spider.operations.browsing import loss_without
from dipre_spider.operations.patterns import describe_patterns
from dipre_spider.store.browsing import rows_by_id
from dipre_spider.web.context import console, page_number, scene

pages = Blueprint("patterns", __name__)

_SITES = 20  # on a page
_LOST_ROWS = 10


@pages.get("/patterns")
def show() -> ResponseReturnValue:
    described = console().database.read(describe_patterns, scene().relation)
    sites = list(dict.fromkeys(pattern["site"] for pattern in described))
    page = page_number(len(sites), _SITES)
    shown = {site: [p for p in described if p["site"] == site] for site in sites[(page - 1) * _SITES : page * _SITES]}
    return render_template("patterns.html", sites=shown, total=len(sites), page=page, size=_SITES)


@pages.get("/pattern")
def one() -> ResponseReturnValue:
    now, database = scene(), console().database
    described = database.read(describe_patterns, now.relation)
    pattern = next((pattern for pattern in described if pattern["id"] == request.args.get("id")), None)
    if pattern is None:
        abort(404, "That pattern is no longer among those learned.")
    loss = database.read(loss_without, now.relation, now.index, described, pattern["id"]) if now.index else None
    lost = database.read(rows_by_id, now.relation, loss.own.ids(0, _LOST_ROWS)) if loss else []
    return render_template("pattern.html", pattern=pattern, loss=loss, lost=lost)
