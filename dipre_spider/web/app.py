"""The Flask application."""

import time
from typing import Any

from flask import Flask, g, render_template, request
from jinja2 import PackageLoader, StrictUndefined
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from dipre_spider.errors import DipreError
from dipre_spider.inputs.files import MAX_FILE_BYTES
from dipre_spider.operations.times import iso
from dipre_spider.store.relations import SAMPLE
from dipre_spider.web import charts, filters
from dipre_spider.web.console import Console
from dipre_spider.web.guards import guard
from dipre_spider.web.views import changes, corpus, correcting, overview, patterns, start, table


def create_app(console: Console) -> Flask:
    app = Flask(__name__)
    app.extensions["dipre"] = console
    app.config.update(MAX_CONTENT_LENGTH=2 * MAX_FILE_BYTES + 10**6, MAX_FORM_MEMORY_SIZE=MAX_FILE_BYTES)
    app.jinja_options = {
        "loader": PackageLoader(__package__),
        "undefined": StrictUndefined,
        "trim_blocks": True,
        "lstrip_blocks": True,
    }
    app.jinja_env.tests["link"] = filters.is_link
    app.jinja_env.filters.update(counted=filters.count, percent=filters.percent, duration=filters.duration, iso=iso)
    app.jinja_env.globals.update(here=filters.here, charts=charts, now=time.time, zip=zip, SAMPLE=SAMPLE)
    guard(app)
    for part in (start, overview, table, correcting, patterns, changes, corpus):
        app.register_blueprint(part.pages)

    @app.context_processor
    def about() -> dict[str, Any]:
        return {"scene": g.get("scene"), "store": console.database.name}

    @app.url_defaults
    def stay_in_relation(endpoint: str, values: dict[str, Any]) -> None:
        name = g.scene.relation.name if g.get("scene") else request.args.get("relation")
        if name and endpoint != "static":
            values.setdefault("relation", name)

    app.register_error_handler(DipreError, _problem)
    app.register_error_handler(HTTPException, _problem)
    return app


def _problem(error: DipreError | HTTPException) -> tuple[str, int]:
    status, title, message = 400, "That did not work", str(error)
    if isinstance(error, HTTPException):
        status, title, message = error.code or 500, error.name.capitalize(), error.description or ""
    if isinstance(error, RequestEntityTooLarge):
        message = f"A file may have {MAX_FILE_BYTES // 10**6} MB at most."
    elif status == 500:
        message = "The console failed. The terminal that runs it shows why."
    return render_template("problem.html", title=title, message=message), status
