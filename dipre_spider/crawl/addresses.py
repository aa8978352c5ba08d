"""Keep the crawl off loopback, private and link-local addresses, except on the start sites."""

from collections.abc import Awaitable, Callable, Collection
from ipaddress import IPv6Address, ip_address
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import CannotResolveHostError
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.error import DNSLookupError

from dipre_spider.crawl.answers import RefusedError
from dipre_spider.crawl.proxies import is_proxied
from dipre_spider.urls import host_of, is_address, site_of


class PrivateAddressError(RefusedError):
    pass


def is_public(address: str) -> bool:
    parsed = ip_address(address)
    parsed = (parsed.ipv4_mapped if isinstance(parsed, IPv6Address) else None) or parsed
    return parsed.is_global and not parsed.is_multicast


async def resolve(host: str) -> str:
    """Scrapy's resolver caches its answer, so the connection goes to the address that was checked."""
    from twisted.internet import reactor

    address: str = await maybe_deferred_to_future(reactor.resolve(host))  # type: ignore[arg-type]
    return address


class PublicAddressMiddleware:
    def __init__(self, start_sites: Collection[str], resolver: Callable[[str], Awaitable[str]] = resolve) -> None:
        self._start_sites = {site.removeprefix("www.") for site in start_sites}
        self._resolve = resolver

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls([site_of(url) for url in getattr(crawler.spider, "start_urls", ())])

    async def process_request(self, request: Request) -> None:
        site = site_of(request.url)
        if site.removeprefix("www.") in self._start_sites:
            return
        host = host_of(site)
        try:
            address = host if is_address(host) else await self._resolve(host)
        except (DNSLookupError, OSError):
            if is_proxied(request.url):  # behind a proxy, only the proxy may know public names
                return
            raise CannotResolveHostError(host) from None
        if not is_public(address):
            raise PrivateAddressError(f"{site} is at a private address, and is no start site")
