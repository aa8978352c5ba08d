from urllib.parse import parse_qsl, urlsplit

import pytest
from selectolax.lexbor import LexborHTMLParser

from dipre_spider.crawl.queries.matching import is_harmful, is_search, match
from dipre_spider.crawl.reach.forms import read_forms
from tests.support.books import FIELDS, book_list, make_books
from tests.support.catalogues import FORM, RECORD_FIELDS, Catalogue, arguments, make_records
from tests.support.servers import Reply
from tests.support.user import wait_until

pytestmark = pytest.mark.usefixtures("patient")

BOOKS = make_books(30)


def form_of(html):
    [form] = read_forms("http://shop.test/index.html", LexborHTMLParser(html), "utf-8")
    return form


def asked(site):
    return [dict(parse_qsl(urlsplit(path).query)) for path in site.paths if "?" in path]


def test_records_behind_a_form_are_found_from_five_seeds_even_across_a_kill(any_user, serve):
    records = make_records(400)
    site = serve({"/index.html": FORM}, fallback=Catalogue(records), latency=0.02)
    with any_user.start_crawl(
        site, seeds=any_user.seeds(RECORD_FIELDS, records[:5]), forms="true", max_queries=100
    ) as crawl:
        wait_until(lambda: len(site.paths) > 20)
        crawl.kill()
    said = any_user.crawl(relation="books").stderr
    assert any_user.table() <= set(records)
    assert len(any_user.table()) >= 0.95 * len(records)
    assert len({path for path in site.paths if path.endswith("sort=title") and "page=" not in path}) == 100
    assert "max_queries" in said
    for query in asked(site):  # each input has had its own field's values
        for n, value in ((n, query[f"f{n + 1}"]) for n in range(3) if f"f{n + 1}" in query):
            assert any(value in record[n] for record in records)


def test_a_search_box_stops_getting_the_values_that_bring_no_results(user, serve):
    books = [(BOOKS[n // 2][0], title) for n, (_, title) in enumerate(make_books(60, seed=1))]

    def search(request):
        """Knows whole authors only, and shows the next author's books too."""
        at = next((n for n, book in enumerate(books) if book[0] == arguments(request)["q"]), None)
        return '<p>No results.</p><p><a href="/offer">Our offers</a>' if at is None else book_list(books[at : at + 4])

    site = serve({"/index.html": '<form action="/s"><input name="q"></form>', "/robots.txt": ""}, fallback=search)
    user.crawl(site, seeds=user.seeds(FIELDS, books[:3]), forms="true")
    assert user.table() == set(books)
    assert sum(query["q"] in {title for _, title in books} for query in asked(site)) < 20
    assert "/offer" not in site.paths
    site.hits.clear()
    user.crawl(relation="books", refresh="none")
    assert len(site.paths) < 20  # nor does the next run start over with them


def test_only_a_named_form_is_posted_with_the_users_values_and_a_fresh_token(user, serve):
    shelves, tokens = {"n": BOOKS[:10], "s": BOOKS[10:20], "w": BOOKS[20:]}, ["first"]

    def index(_):
        return f"""<form id="stock" method="post" action="/stock">
        <input type="hidden" name="token" value="{tokens[-1]}">
        <label>Branch <select name="b"><option value="n">North<option value="s">South<option value="w">West</select>
        </label><button>Show</button></form>
        <form id="drop" action="/items"><input name="title"><button>Delete</button></form>
        <form action="/cart/add"><input name="title"></form>"""

    def stock(request):
        given = arguments(request)
        if request.command != "POST" or given["token"] != tokens[-1]:
            return Reply(status=403)
        tokens.append(f"after-{given['b']}")
        return book_list(shelves[given["b"]])

    site = serve({"/index.html": index, "/stock": stock})
    said = user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), forms="true").stderr
    assert site.paths == ["/index.html"]
    assert "No form to submit" in said
    said = user.crawl(relation="books", forms="stock,drop", form_values="Branch=North|south", delay=0.01).stderr
    assert user.table() == set(BOOKS[:20])
    assert set(site.paths) == {"/index.html", "/stock"}
    assert "/items is not submitted" in said


@pytest.mark.parametrize(
    "html",
    [
        '<form action="/users/sign_up"><input name="q"></form>',
        '<form><input name="title"><input type="submit" value="Buy now"></form>',
        '<form id="addToCart"><input name="title"></form>',
        '<form action="/order.php"><input name="title"></form>',
        '<form action="/search"><input type="hidden" name="action" value="delete"><input name="q"></form>',
        '<form><input name="q"><input type="password" name="p"></form>',
        '<form><input name="title"><button>立即购买</button></form>',
    ],
)
def test_forms_that_sign_up_buy_or_delete_are_known(html):
    assert is_harmful(form_of(html))


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<form action="/register/search"><input name="x"><select name="order"><option>a</select></form>', True),
        ('<form action="/x">作者 <input name="a"><button>确定</button></form>', True),
        ('<form method="post" action="/search"><input name="q"></form>', False),
        ('<form><input name="title"><button>Suggest a book</button></form>', False),
        ('<form action="/convert"><input name="amount"></form>', False),
    ],
)
def test_search_forms_are_told_from_others(html, expected):
    assert is_search(form_of(html), FIELDS) is expected
    assert not is_harmful(form_of(html))


def test_inputs_match_fields_by_label_placeholder_or_name():
    boxes = '<p>Written by (author) <input name="a"><p><input name="bookTitle"><p><input placeholder="Title or author">'
    assert [match(control, FIELDS) for control in form_of(f"<form>{boxes}</form>").controls] == [0, 1, None]
