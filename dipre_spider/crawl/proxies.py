"""Proxies from the environment. Scrapy reads the environment anew for each request; here it is once a site."""

from functools import lru_cache
from urllib.request import getproxies, proxy_bypass

from scrapy import Request
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware

from dipre_spider.urls import host_of, site_of


@lru_cache(maxsize=4096)
def _is_proxied(scheme: str, site: str) -> bool:
    return scheme in getproxies() and not proxy_bypass(host_of(site))


def is_proxied(url: str) -> bool:
    return _is_proxied(url.partition(":")[0], site_of(url))


class ProxyMiddleware(HttpProxyMiddleware):
    def process_request(self, request: Request) -> None:  # type: ignore[override]
        if "proxy" in request.meta or is_proxied(request.url):
            super().process_request(request)
