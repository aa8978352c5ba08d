import pytest

from tests.support.books import FIELDS, book_list, links, make_books
from tests.support.servers import Reply

pytestmark = pytest.mark.usefixtures("patient")

BOOKS = make_books(10)


def redirect(target):
    return Reply(status=302, headers={"Location": target})


def crawled(user, serve, robots, paths, more=(), **options):
    """Of the paths that the start page links to, those that are asked for."""
    site = serve({"/robots.txt": robots, "/index.html": book_list(BOOKS) + links(paths), **dict(more)})
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), **options)
    return [path for path in paths if path in site.paths]


def test_a_redirect_of_robots_txt_is_followed_to_the_letter(user, serve):
    moved = {"/robots.txt?PHPSESSID=1": "User-agent: *\nDisallow: /a"}
    assert crawled(user, serve, redirect(*moved), ["/a.html", "/b.html"], moved) == ["/b.html"]


def test_the_rules_hold_for_the_spelling_that_a_redirect_asks_for(user, serve):
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /*?PHPSESSID=", "/index.html": links(["a.html"])})
    site.pages["/a.html"] = redirect("/a.html?PHPSESSID=1")
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]))
    assert site.paths == ["/index.html", "/a.html"]
