import asyncio
import datetime
import ssl
import time
from ipaddress import ip_address
from itertools import pairwise

import psutil
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from scrapy import Request

from dipre_spider.crawl.addresses import PrivateAddressError, PublicAddressMiddleware
from tests.support.books import FIELDS, book_list, links, make_books, paged
from tests.support.postgres import PASSWORD, free_port
from tests.support.servers import Reply
from tests.support.user import wait_until

BOOKS = make_books(30)


def in_turn(*replies):
    """Answers with each reply once, and then with the last one."""
    waiting = list(replies)
    return lambda _: waiting.pop(0) if len(waiting) > 1 else waiting[0]


def test_robots_txt_is_waited_for_and_obeyed(user, serve):
    rules = "User-agent: *\nDisallow: /\n\nUser-agent: dipre-spider\nDisallow: /p1\nCrawl-delay: 0.4"
    site = serve({**paged(BOOKS[:15]), "/robots.txt": in_turn(Reply(status=503), Reply(rules, delay=1))})
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]))
    assert [hit.path for hit in site.hits] == ["/robots.txt", "/robots.txt", "/index.html", "/p0.html", "/p2.html"]
    assert all(later.at - earlier.at >= 0.4 for earlier, later in pairwise(site.hits))
    assert site.hits[-1].headers["User-Agent"].startswith("dipre-spider/")


def test_a_robots_txt_out_of_reach_allows_nothing_until_it_is_back(user, serve):
    site = serve({**paged(BOOKS), "/robots.txt": Reply(status=500)})
    done = user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), settings={"RETRY_TIMES": 1}, status=1)
    assert "robots.txt is out of reach (HTTP 500)" in done.stderr
    assert site.paths == []
    del site.pages["/robots.txt"]
    user.crawl(relation="books")
    assert user.table() == set(BOOKS)


def test_retry_after_is_honoured_within_a_run_and_across_runs(user, serve):
    pages = paged(BOOKS[:5])
    site = serve({**pages, "/p0.html": in_turn(Reply(status=429, headers={"Retry-After": "2"}), pages["/p0.html"])})
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]))
    assert site.hits[-1].at - site.hits[-2].at >= 2
    site.pages["/index.html"] = Reply(status=503, headers={"Retry-After": "3600"})
    assert "pause of 60 minutes" in user.crawl(relation="books", delay=0.1, status=1).stderr
    site.hits.clear()
    user.crawl(relation="books", status=1)
    assert site.hits == []
    assert user.table() == set(BOOKS[:5])


def test_nofollow_is_honoured_in_links_pages_and_headers(user, serve):
    site = serve(
        {
            "/index.html": '<a rel="ugc NOFOLLOW" href="no1.html">x</a>' + links(["meta.html", "header.html"]),
            "/meta.html": '<meta name="Robots" content="index, nofollow">' + links(["no2.html"]),
            "/header.html": Reply(links(["no3.html"]), headers={"X-Robots-Tag": "nofollow"}),
        }
    )
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]))
    assert sorted(site.paths) == ["/header.html", "/index.html", "/meta.html"]


def test_the_default_pace_is_modest_and_no_listener_is_opened(user, serve):
    site = serve(paged(BOOKS, size=3))
    with user.start_crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), polite=True) as crawl:
        wait_until(lambda: site.paths)
        assert [c for c in psutil.Process(crawl.pid).net_connections() if c.status == psutil.CONN_LISTEN] == []
        crawl.communicate()
    assert site.hits[-1].at - site.hits[0].at >= 0.12 * len(site.paths)


def test_a_widened_crawl_stays_off_private_addresses(user, serve):
    private = serve({"/index.html": book_list(BOOKS)})
    by_name = serve({}, host="127.0.0.1")
    targets = [private.url, by_name.url.replace("127.0.0.1", "localhost"), "away.html"]
    away = Reply(status=302, headers={"Location": private.root + "/other.html"})
    site = serve({"/index.html": book_list(BOOKS[:5]) + links(targets), "/away.html": away})
    for settings in ({}, {"ROBOTSTXT_OBEY": 0}):
        done = user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), allowed_domains="*", settings=settings)
        assert "private address" in done.stderr
        assert private.hits == by_name.hits == []


@pytest.mark.parametrize("address", ["10.1.2.3", "169.254.1.1", "127.0.0.9", "::1", "::ffff:192.168.0.1", "fe80::1"])
def test_a_name_that_resolves_to_a_private_address_is_refused(address):
    async def resolver(host):
        return {"inner.test": address, "start.test": address, "outer.test": "93.184.216.34"}[host]

    check = PublicAddressMiddleware(["start.test"], resolver).process_request
    for allowed in ("http://outer.test/", "https://www.start.test/"):
        assert asyncio.run(check(Request(allowed))) is None
    for refused in ("http://inner.test/", "http://start.test:6379/"):
        with pytest.raises(PrivateAddressError):
            asyncio.run(check(Request(refused)))


def self_signed(path, address):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "test")])
    days = datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - days, now + days)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))]), False)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(private + builder.sign(key, hashes.SHA256()).public_bytes(pem))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


def test_certificates_are_checked(user, serve):
    certificate = user.folder / "site.pem"
    site = serve(paged(BOOKS), tls=self_signed(certificate, "127.0.0.2"))
    done = user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), settings={"RETRY_TIMES": 0}, status=1)
    assert "certificate is not trusted" in done.stderr
    assert site.hits == []
    user.env["SSL_CERT_FILE"] = str(certificate)
    user.crawl(relation="books")
    assert user.table() == set(BOOKS)


def test_passwords_reach_no_log_store_or_export(pg_user, serve):
    def guarded(request):
        return book_list(BOOKS) if request.headers["Authorization"] == "Basic bWU6aHVudGVyMg==" else Reply(status=401)

    site = serve({"/index.html": guarded})
    url, seeds = site.url.replace("//", "//me:hunter2@"), pg_user.seeds(FIELDS, BOOKS[:3])
    said = pg_user.crawl(url, seeds=seeds, settings={"LOG_LEVEL": "DEBUG"}).stderr
    assert pg_user.table() == set(BOOKS)
    said += pg_user.dipre("status", "--json").stdout + pg_user.dipre("export").stdout
    said += str(pg_user.sql("SELECT task FROM dipre_relations") + pg_user.sql("SELECT url FROM dipre_pages"))
    for wrong in (f"postgresql://me:{PASSWORD}@127.0.0.1:{free_port()}/x", f"postgres//me:{PASSWORD}@"):
        pg_user.env["DIPRE_DATABASE_URL"] = wrong
        said += pg_user.crawl(relation="books", status=2).stderr
    assert "hunter2" not in said
    assert PASSWORD not in said


def test_a_password_given_for_https_is_not_sent_in_the_clear(user, serve):
    proxy = serve({"http://books.test/index.html": book_list(BOOKS)})  # stands for the site's port 80
    user.env["http_proxy"] = user.env["https_proxy"] = proxy.root
    door = serve({"/index.html": links(["http://books.test/index.html"])})
    user.env["no_proxy"] = door.name.partition(":")[0]
    seeds, settings = user.seeds(FIELDS, BOOKS[:3]), {"ROBOTSTXT_OBEY": 0}
    user.crawl(door, "https://me:hunter2@books.test/", seeds=seeds, settings=settings)
    assert user.table() == set(BOOKS)
    assert [hit.headers["Authorization"] for hit in proxy.hits] == [None] * len(proxy.hits)


def test_the_users_own_long_delay_is_waited_out(user, serve):
    site = serve(paged(BOOKS[:10]))
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), delay="5m", settings={"CLOSESPIDER_TIMEOUT": 4})
    assert user.sql("SELECT count(*) FROM dipre_pages WHERE state = 'failed'") == [(0,)]
    assert set(site.paths) == {"/index.html"}


def test_a_crawl_delay_of_hours_does_not_hang_the_sitemaps(user, serve):
    site = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 7200"})
    seeds, limit = user.seeds(FIELDS, BOOKS[:3]), {"CLOSESPIDER_TIMEOUT": 20}
    assert "pause of 120 minutes" in user.crawl(site, seeds=seeds, sitemap="true", settings=limit, status=1).stderr
    assert site.paths == []


def test_a_retry_after_date_without_a_zone_is_gmt(user, serve):
    later = time.asctime(time.gmtime(time.time() + 3620))
    site = serve({"/index.html": Reply(status=503, headers={"Retry-After": later})})
    user.env["TZ"] = "CST-8"
    assert "pause of 60 minutes" in user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), status=1).stderr
