"""Scrapy settings. Those that start with DIPRE_ may also come from the environment."""

import os
from contextlib import suppress
from math import inf

from dipre_spider import __version__
from dipre_spider.errors import DipreError

BOT_NAME = "dipre-spider"
SPIDER_MODULES = ["dipre_spider.spiders"]
COMMANDS_MODULE = "dipre_spider.commands"
USER_AGENT = f"dipre-spider/{__version__} (a Scrapy crawler that learns tables from examples)"

DIPRE_DATABASE_URL = os.environ.get("DIPRE_DATABASE_URL")
DIPRE_DATA_DIR = os.environ.get("DIPRE_DATA_DIR")
DIPRE_DATABASE_PATIENCE = os.environ.get("DIPRE_DATABASE_PATIENCE") or "60"
DIPRE_MAX_TIMEOUT = os.environ.get("DIPRE_MAX_TIMEOUT") or "15"
DIPRE_CHROMIUM = os.environ.get("DIPRE_CHROMIUM")
DIPRE_JS_TIMEOUT = os.environ.get("DIPRE_JS_TIMEOUT") or "30"
DIPRE_WORKERS = os.environ.get("DIPRE_WORKERS")

# A short first try, so that slow pages do not hold up fast ones. Retries get up to DIPRE_MAX_TIMEOUT.
DOWNLOAD_TIMEOUT = 0.5
RETRY_TIMES = 3

# Polite: at most four requests a second to a site, and fewer as it slows down.
ROBOTSTXT_OBEY = True
AUTOTHROTTLE_ENABLED = True
AUTOTHROTTLE_START_DELAY = 0.25
AUTOTHROTTLE_TARGET_CONCURRENCY = 2.0
AUTOTHROTTLE_MAX_DELAY = 30.0
DOWNLOAD_DELAY = 0.25
CONCURRENT_REQUESTS = 256
CONCURRENT_REQUESTS_PER_DOMAIN = 2
REACTOR_THREADPOOL_MAXSIZE = 32

# Safe. At the first cookie, Scrapy would fetch the public suffix list; the bundled copy does as well.
os.environ.setdefault("TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS", "")
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_MAXSIZE = 16 * 2**20
DOWNLOAD_WARNSIZE = 0
RESPONSE_MAX_ACTIVE_SIZE = 32 * 2**20
DOWNLOAD_HANDLERS = dict.fromkeys(["data", "file", "ftp", "s3"])
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.5"}

ITEM_PIPELINES = {
    "dipre_spider.pipelines.extraction.ExtractionPipeline": 300,
    "dipre_spider.pipelines.storage.StoragePipeline": 600,
}

# The frontier alone orders, deduplicates, retries, redirects, counts depth and asks robots.txt.
SCHEDULER = "dipre_spider.crawl.scheduler.PassThroughScheduler"
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
DOWNLOADER_MIDDLEWARES_BASE = {
    "dipre_spider.crawl.addresses.PublicAddressMiddleware": 50,
    "scrapy.downloadermiddlewares.httpauth.HttpAuthMiddleware": 300,
    "scrapy.downloadermiddlewares.defaultheaders.DefaultHeadersMiddleware": 400,
    "scrapy.downloadermiddlewares.useragent.UserAgentMiddleware": 500,
    "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": 590,
    "scrapy.downloadermiddlewares.cookies.CookiesMiddleware": 700,
    "dipre_spider.crawl.proxies.ProxyMiddleware": 750,
    "scrapy.downloadermiddlewares.httpcache.HttpCacheMiddleware": 900,
}
EXTENSIONS_BASE = {
    "scrapy.extensions.corestats.CoreStats": 0,
    "scrapy.extensions.memusage.MemoryUsage": 0,
    "scrapy.extensions.throttle.AutoThrottle": 0,
    "dipre_spider.crawl.feed.TableFeed": 0,
    "dipre_spider.crawl.progress.Progress": 0,
}

FEED_EXPORT_ENCODING = "utf-8"
FEED_MODE = "append"
FEED_EXPORTERS = {
    "csv": "dipre_spider.crawl.feed.SpreadsheetSafeCsvExporter",
    "xml": "dipre_spider.crawl.feed.WellFormedXmlExporter",
}
FEED_STORAGES = dict.fromkeys(["", "file"], "dipre_spider.crawl.feed.AtomicFileStorage")

LOG_LEVEL = "INFO"
LOG_FORMATTER = "dipre_spider.crawl.progress.QuietLogFormatter"
LOG_VERSIONS: list[str] = []
LOGSTATS_INTERVAL = 10.0
WARN_ON_GENERATOR_RETURN_VALUE = False


def number(name: str, value: object, *, may_be_zero: bool = False) -> float:
    """A setting's value, which comes as text from the environment or the command line."""
    with suppress(ValueError):
        if 0 < (found := float(str(value))) < inf or (may_be_zero and found == 0):
            return found
    raise DipreError(f"{name} must be a number {'from 0 up' if may_be_zero else 'above 0'}, not {value!r}.")
