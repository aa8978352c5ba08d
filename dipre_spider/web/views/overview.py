"""How a crawl stands."""

from flask import Blueprint, current_app, render_template, request
from flask.typing import ResponseReturnValue

from dipre_spider.errors import DipreError
from dipre_spider.web.charts import chart
from dipre_spider.web.context import console, find_scene, scene

pages = Blueprint("overview", __name__)


@pages.get("/")
def show() -> ResponseReturnValue:
    activity = console().background.activities().get(request.args.get("relation", ""))
    if find_scene() is None and activity:  # the sample's relation is made by its crawl
        if activity.crawling:
            return render_template("waiting.html")
        if activity.failure:
            raise DipreError(activity.failure)
    now = scene()
    by_round, by_pages = now.index.growth if now.index else ([], [])
    if now.crawl:
        by_pages = console().sample(now.relation, now.crawl)
    state = console().overview(now.relation, now.stamp, busy=now.crawling)
    return render_template("overview.html", state=state, by_round=chart(by_round), by_pages=chart(by_pages))


@pages.get("/pulse")
def pulse() -> ResponseReturnValue:
    """What every open page asks for now and then."""
    now, token = find_scene(), current_app.jinja_env.globals["token"]
    if now is None:
        return {"stamp": "", "busy": True, "banner": "", "token": token}
    if now.crawl:
        console().sample(now.relation, now.crawl)
    banner = render_template("banner.html", back=request.args.get("back"))
    return {"stamp": now.stamp, "busy": now.busy, "banner": banner, "token": token}
