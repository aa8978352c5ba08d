import gzip

import pytest

from dipre_spider.crawl.links import LinkRules
from dipre_spider.crawl.reach.sitemaps import ReadSitemap, changed_by
from dipre_spider.task import Source
from tests.support.books import FIELDS, book_list, make_books
from tests.support.servers import Reply

pytestmark = pytest.mark.usefixtures("patient")

BOOKS = make_books(30)


def sitemap(entries, kind="url"):
    items = "".join(f"<{kind}><loc>{url}</loc><lastmod>{when}</lastmod></{kind}>" for url, when in entries.items())
    root = "urlset" if kind == "url" else "sitemapindex"
    return f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{items}</{root}>'


def test_sitemaps_bring_unlinked_pages_and_say_which_have_changed(any_user, serve):
    site, other = (
        serve({"/index.html": "", **{f"/list/{n}": book_list(BOOKS[n * 5 :][:5]) for n in range(6)}}),
        serve({}),
    )
    listed = {f"{site.root}/list/{n}": "2020-01-01" for n in (0, 1, 2, 4)} | {other.url: ""}
    maps = [f"{site.root}/{name}" for name in ("a.xml.gz", "b.txt", "gone.xml", "maps.xml", "shut.xml")]
    site.pages |= {
        "/robots.txt": f"User-agent: *\nDisallow: /list/4\nDisallow: /shut\nSitemap: {site.root}/maps.xml",
        "/maps.xml": sitemap(dict.fromkeys([*maps, f"{other.root}/private.xml"], ""), "sitemap"),
        "/a.xml.gz": lambda _: Reply(gzip.compress(sitemap(listed).encode())),
        "/b.txt": f"{site.root}/list/3\n",
    }
    said = any_user.crawl(site, seeds=any_user.seeds(FIELDS, BOOKS[:3]), sitemap="true", interval=0).stderr
    assert any_user.table() == set(BOOKS[:20])
    assert "gone.xml was not read: HTTP 404" in said
    assert "/shut.xml" not in site.paths
    assert other.hits == []

    listed |= {f"{site.root}/list/1": "2999-01-01T00:00:00Z", f"{site.root}/list/5": "2020-01-01"}
    site.hits.clear()
    any_user.crawl(relation="books", refresh="due")  # every page is due, and /list/3 has no lastmod
    assert sorted(path for path in site.paths if "list" in path) == ["/list/1", "/list/3", "/list/5"]
    assert any_user.table() == {*BOOKS[:20], *BOOKS[25:]}


def test_a_later_lastmod_brings_a_check_forward(user, serve):
    site = serve({"/index.html": "", "/a.html": book_list(BOOKS[:5])})
    site.pages["/sitemap.xml"] = sitemap({f"{site.root}/a.html": "2020-01-01"})
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), sitemap="true")
    site.pages |= {"/sitemap.xml": sitemap({f"{site.root}/a.html": "2999-01-01"}), "/a.html": book_list(BOOKS[:6])}
    user.crawl(relation="books", refresh="due")
    assert user.table() == set(BOOKS[:6])


def test_a_date_lasts_all_day():
    assert changed_by("2020-01-01") > changed_by("2020-01-01T23:59:00-11:00")
    assert changed_by("last week") is None


@pytest.mark.parametrize(("encoding", "path"), [("utf-8", "/%E4%B9%A6.xml"), ("gbk", "/%CA%E9.xml")])
def test_a_redirect_that_is_not_escaped_keeps_its_bytes(user, serve, encoding, path):
    moved = Reply(status=301, headers={"Location": "/书.xml".encode(encoding).decode("latin-1")})
    site = serve({"/index.html": "", "/sitemap.xml": moved, "/a.html": book_list(BOOKS)})
    site.pages[path] = sitemap({f"{site.root}/a.html": ""})
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), sitemap="true")
    assert user.table() == set(BOOKS)


@pytest.mark.parametrize("encoding", ["utf-8", "gb2312"])
def test_a_sitemap_is_read_past_bare_ampersands_in_any_encoding(encoding):
    listed = ["/a?b=1&c=2", "<![CDATA[/d?e=1&f=2]]>", "/g?h=1&amp;i=2", "/书"]
    body = sitemap(dict.fromkeys(listed, "")).replace("?>", f' encoding="{encoding}"?>', 1).encode(encoding)
    listing = ReadSitemap("http://a.test/sitemap.xml", LinkRules(Source(start_urls=("http://a.test/",))))(body)
    paths = [url.removeprefix("http://a.test") for url, _ in listing.pages]
    assert paths == ["/a?b=1&c=2", "/d?e=1&f=2", "/g?h=1&i=2", "/%E4%B9%A6"]
