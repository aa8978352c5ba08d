"""Make a table, change its setup, and start and stop its crawls."""

from pathlib import PurePath

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from dipre_spider.errors import DipreError
from dipre_spider.inputs.seeds import parse_seeds
from dipre_spider.operations import managing, starting
from dipre_spider.option_help import OPTION_HELP
from dipre_spider.store.relations import SAMPLE, Relation
from dipre_spider.web.context import console, find_scene, go_back, go_to, scene

pages = Blueprint("start", __name__)


@pages.route("/new", methods=["GET", "POST"])
def new() -> ResponseReturnValue:
    find_scene()
    return _form(None)


@pages.route("/setup", methods=["GET", "POST"])
def setup() -> ResponseReturnValue:
    return _form(scene().relation)


def _form(stored: Relation | None) -> ResponseReturnValue:
    form, error = starting.form_of(stored) if stored else {}, ""
    if request.method == "POST":
        form = request.form.to_dict()
        try:
            if upload := request.files.get("file"):
                # Into the text box, where it outlasts a mistake elsewhere in the form.
                form["seeds"] = starting.seeds_text(*parse_seeds(upload.read(), upload.filename or "The file"))
                form["name"] = form.get("name") or PurePath(upload.filename or "").stem
            name = starting.start(console().database, console().background, form, stored)
            return go_to("overview.show", relation=name)
        except DipreError as problem:
            error, urls = str(problem), form.get("start_urls", "")
            form["start_urls"] = starting.without_passwords(urls)
            if form["start_urls"] != urls:
                error += " Type the start URLs' user and password again: they are never shown."
    page = render_template("start.html", form=form, stored=stored, error=error, help=OPTION_HELP)
    return page, 400 if error else 200


@pages.post("/sample")
def sample() -> ResponseReturnValue:
    console().background.crawl(SAMPLE, {})
    return go_to("overview.show", relation=SAMPLE)


@pages.post("/crawl")
def crawl() -> ResponseReturnValue:
    console().background.crawl(scene().relation.name, {})
    return go_to("overview.show")


@pages.post("/stop")
def stop() -> ResponseReturnValue:
    if scene().crawling and not scene().stopping:  # a second signal would cut its last learning short
        console().background.stop(scene().relation.name)
    return go_back("overview.show")


@pages.post("/learn")
def learn() -> ResponseReturnValue:
    console().background.learn(scene().relation.name)
    return go_to("overview.show")


@pages.post("/delete")
def delete() -> ResponseReturnValue:
    relation = scene().relation
    if request.form.get("name") != relation.name:
        raise DipreError(f"Nothing was deleted: to confirm, type the table's name, {relation.name}.")
    console().background.forget(relation.name)
    managing.delete(console().database, relation)
    return go_to("overview.show", relation=None)
