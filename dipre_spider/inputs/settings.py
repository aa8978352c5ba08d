"""Settings that apply outside a crawl too, where Scrapy does not read them."""

import os

from dipre_spider.errors import DipreError
from dipre_spider.inputs import values


def worker_count(default: int) -> int:
    try:
        return values.count(os.environ.get("DIPRE_WORKERS") or 0) or default
    except ValueError as error:
        raise DipreError(f"DIPRE_WORKERS {error}") from None
