"""Settings that apply outside a crawl too, where Scrapy does not read them."""

from dipre_spider import settings
from dipre_spider.bootstrap.workers import usable_cores
from dipre_spider.errors import DipreError
from dipre_spider.inputs import values


def worker_count(given: object = None) -> int:
    """How many workers to start. `given` is a crawl's own DIPRE_WORKERS; without it, that of the process counts."""
    try:
        return values.count((settings.DIPRE_WORKERS if given is None else given) or 0) or usable_cores()
    except ValueError as error:
        raise DipreError(f"DIPRE_WORKERS {error}") from None
