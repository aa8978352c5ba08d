"""Reading a server's answer, or its lack."""

import re
import time
from datetime import UTC
from email.utils import parsedate_to_datetime
from string import punctuation
from urllib.parse import quote

from scrapy import exceptions
from scrapy.http import Response

from dipre_spider.urls import joined, verbatim

MAX_REDIRECTS = 10
_CAUSES: list[tuple[type[BaseException], str]] = [
    (exceptions.DownloadTimeoutError, "timed out"),
    (exceptions.CannotResolveHostError, "host not found"),
    (exceptions.DownloadConnectionRefusedError, "connection refused"),
    (exceptions.ResponseDataLossError, "body cut short"),
    (exceptions.DecompressionError, "body cannot be decompressed"),
]


class RefusedError(exceptions.IgnoreRequest):
    """The request must not be sent. The message says why."""


def header(response: Response, name: str) -> str:
    value = response.headers.get(name)
    return value.decode("latin-1").replace("\0", "").strip() if value else ""


def retry_after(response: Response) -> float | None:
    value = header(response, "Retry-After")
    try:
        if value.isdecimal():
            return float(value)
        moment = parsedate_to_datetime(value)  # one of HTTP's date formats names no zone; all are GMT
        return max(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time(), 0)
    except (ValueError, OverflowError):
        return None


def is_too_large(error: BaseException) -> bool:
    cancelled = isinstance(error, exceptions.DownloadCancelledError | exceptions.IgnoreRequest)
    return cancelled and re.search(r"max size|MAXSIZE", str(error)) is not None


def describe_error(error: BaseException) -> str:
    """A short cause. Libraries' own messages are left out, as they may quote a proxy's password."""
    for kind, cause in _CAUSES:
        if isinstance(error, kind):
            return cause
    if re.search(r"certificate|SSL|Verification", repr(error), re.I):
        return "TLS failed: the certificate is not trusted, or the server speaks no https"
    return "connection lost" if isinstance(error, exceptions.DownloadFailedError) else type(error).__name__


def redirect_target(response: Response) -> str | None:
    """The verbatim URL that a redirect leads to, if it is an http or https one."""
    if not 300 <= response.status < 400 or not (location := response.headers.get("Location")):
        return None
    try:
        target = location.decode()
    except UnicodeError:  # the server gets its own bytes back
        target = quote(location, safe=punctuation)
    return verbatim(joined(response.url, target))
