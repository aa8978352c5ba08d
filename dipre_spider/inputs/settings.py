"""Settings that apply outside a crawl too, where Scrapy does not read them."""

import os

from dipre_spider.bootstrap.workers import usable_cores
from dipre_spider.errors import DipreError
from dipre_spider.inputs import values


def worker_count() -> int:
    try:
        return values.count(os.environ.get("DIPRE_WORKERS") or 0) or usable_cores()
    except ValueError as error:
        raise DipreError(f"DIPRE_WORKERS {error}") from None
