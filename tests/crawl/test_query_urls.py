from urllib.parse import quote, unquote

import pytest

from dipre_spider.crawl.queries.templates import fill
from dipre_spider.errors import DipreError
from dipre_spider.inputs.options import read_options
from tests.support.books import FIELDS, book_list, links, make_books
from tests.support.catalogues import arguments
from tests.support.servers import Reply

pytestmark = pytest.mark.usefixtures("patient")

BOOKS = make_books(40)
MENU = '<div><a href="/about">About us</a> <a href="/terms">Terms</a></div>'


def test_terms_are_paged_through_up_to_the_cap(user, serve):
    def search(request):
        asked = arguments(request)
        books = {"old & new": BOOKS[:30], "rare": BOOKS[30:37]}.get(asked["q"], [])[(int(asked["p"]) - 1) * 5 :][:5]
        return book_list(books) if books else "<p>Your search did not match any books.</p>"

    site = serve({"/robots.txt": "User-agent: *\nDisallow: /*secret"}, fallback=search)
    terms = user.folder / "terms.txt"
    terms.write_text("old & new\nrare\nnone\nsecret\n")
    url = site.root + "/s?q={query}&p={page}"
    user.crawl(url, seeds=user.seeds(FIELDS, BOOKS[:3]), queries=terms, query_results=15)
    assert user.table() == {*BOOKS[:15], *BOOKS[30:37]}
    assert len(site.paths) == 3 + 3 + 1
    site.hits.clear()
    user.crawl(relation="books", query_results=20, refresh="none")
    assert site.paths == ["/s?p=4&q=old+%26+new"]


def test_tuples_fill_the_template_as_they_are_found(user, serve):
    def author_page(request):
        names = [author for author, _ in BOOKS]
        return book_list(BOOKS[names.index(unquote(request.path.removeprefix("/by/"))) :][:4])

    site = serve({"/robots.txt": ""}, fallback=author_page)
    user.crawl(site.root + "/by/{Author}", seeds=user.seeds(FIELDS, BOOKS[:2]))
    assert user.table() == set(BOOKS)
    assert len(site.paths) == len(BOOKS)


def test_a_search_engines_results_may_leave_the_site(user, serve):
    shop = serve({f"/r{n}": book_list(BOOKS[n * 5 :][:5]) + links(["/deeper.html"]) for n in range(8)})
    shop.pages["/index.html"], private = "", serve({})

    def search(request):
        start = int(arguments(request).get("start", 0))
        targets = [f"{shop.root}/r{n}" for n in (start, start + 1)] + [private.url] * (not start)
        items = "".join(f'<li><a href="/url?to={quote(url)}">A shop</a><p>Good books here</p></li>' for url in targets)
        return f'{MENU}<ol>{items}</ol><a href="/search?q=books&start={start + 2}">Next</a>'

    engine, task = serve({"/robots.txt": ""}, fallback=search), user.folder / "books.toml"
    user.seeds(FIELDS, BOOKS[:3])
    task.write_text(f"""seeds = "books.csv"
        [[sources]]
        start_urls = ["{engine.root}/search?q={{query}}"]
        queries = ["books"]
        query_results = 6
        query_offsite = true
        [[sources]]
        start_urls = ["{shop.url}"]""")
    user.crawl(task=task)
    assert user.table() == set(BOOKS[:25])
    assert engine.paths == ["/search?q=books", "/search?q=books&start=2", "/search?q=books&start=4"]
    assert "/deeper.html" not in shop.paths
    assert private.hits == []
    assert user.json("status")["pages"]["fetched"] == 9


def test_an_encyclopedias_entries_come_with_one_level_of_inner_links(user, serve):
    entry = '<nav><a href="/wiki/Random">Random</a></nav><p>See <a href="/wiki/Thorn">thorns</a>.</p>'
    pages = {"/wiki/rose": Reply(status=301, headers={"Location": "/wiki/Rose"}), "/wiki/Rose": entry}
    site = serve({**pages, "/wiki/Thorn": links(["/wiki/Spine"])})
    user.crawl(site.root + "/wiki/{query}", relation="plants", topic="plants", queries="rose,unknown")
    assert sorted(site.paths) == ["/wiki/Rose", "/wiki/Thorn", "/wiki/rose", "/wiki/unknown"]


def test_a_site_that_answers_no_query_fails_the_run(user, serve):
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /s"})
    done = user.crawl(site.root + "/s?q={query}", seeds=user.seeds(FIELDS, BOOKS[:3]), status=1)
    assert "blocked by robots.txt" in done.stderr
    assert site.paths == []


def test_values_are_escaped_for_their_place_and_encoding():
    assert fill("http://a.test/{x}?q={x}", {"x": "a/b 书"}, "gbk") == "http://a.test/a%2Fb%20%CA%E9?q=a%2Fb+%CA%E9"


def test_a_slot_that_names_no_field_is_an_error(user):
    done = user.crawl("http://127.0.0.2/s?q={autor}", seeds=user.seeds(FIELDS, BOOKS[:3]), status=2)
    assert "{autor}" in done.stderr
    assert "Did you mean author?" in done.stderr


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("query_results", "0"),
        ("query_encoding", "klingon"),
        ("form_values", "City"),
        ("sign_in", "http://me:hunter2@a.test/"),
        ("account", "me@a.test"),
        ("sitemap", "maybe"),
        ("js", "sometimes"),
    ],
)
def test_a_bad_option_is_named(name, value):
    with pytest.raises(DipreError, match=name) as error:
        read_options({name: value})
    assert "hunter2" not in str(error.value)
