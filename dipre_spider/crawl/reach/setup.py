"""Check what the sources ask for before the crawl starts, and give Scrapy the parts that they need."""

from typing import Any

from scrapy.settings import BaseSettings

from dipre_spider.errors import require_extra
from dipre_spider.inputs.accounts import account_of
from dipre_spider.task import Task

_HERE = "dipre_spider.crawl"


def settings_for(task: Task, settings: BaseSettings) -> dict[str, Any]:
    """Raises DipreError if an account, the browser or a template's field is missing."""
    middlewares, added = {}, {}
    for source in task.sources:
        if source.js:
            require_extra("playwright", "js")  # the import below needs it
            from dipre_spider.crawl.reach.browser import launch_options

            middlewares[f"{_HERE}.reach.browser.BrowserMiddleware"] = 110
            added["PLAYWRIGHT_LAUNCH_OPTIONS"] = launch_options(settings)
        if source.sign_in:
            account_of(source)
            middlewares[f"{_HERE}.reach.sign_in.SignInMiddleware"] = 120
        if source.forms:
            middlewares[f"{_HERE}.queries.posting.PostingMiddleware"] = 100
        if source.templates or source.queries or source.form_values:
            from dipre_spider.crawl.queries.templates import check_queries

            check_queries(source, task.schema.fields)
    return {**added, "DOWNLOADER_MIDDLEWARES": {**middlewares, **settings.getdict("DOWNLOADER_MIDDLEWARES")}}
