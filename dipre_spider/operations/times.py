"""Times, as they are shown and as users give them."""

import time
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

from dipre_spider.errors import DipreError
from dipre_spider.inputs.values import seconds


def iso(moment: float | None) -> str | None:
    return None if moment is None else _iso(int(moment))


@lru_cache(maxsize=4096)
def _iso(moment: int) -> str:
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def parse_moment(text: str) -> float:
    """An ISO date or time, which is UTC unless it says otherwise; or an age such as 2d."""
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    if not text.strip().isdecimal():  # a year is no age in seconds
        with suppress(ValueError):
            return time.time() - seconds(text)
    raise DipreError(f"{text!r} is no time. Give a date such as 2027-01-31, or an age such as 6h or 2d.")
