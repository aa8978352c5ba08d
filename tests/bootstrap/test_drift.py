import random

import pytest

from dipre_spider.bootstrap.teaching import Teaching
from dipre_spider.bootstrap.unstored import LearnFrom
from dipre_spider.extraction.documents import Document, pack
from dipre_spider.extraction.schema import Schema
from tests.support.books import FIELDS, book_table, make_books, paged
from tests.support.web import make_web


def learn(pages, seeds):
    documents = [Document(url, pack(html.encode()), "utf-8") for url, html in pages]
    return LearnFrom(Teaching(Schema(FIELDS), tuple(seeds)))(documents)


def table(learnt):
    return {row for rows in learnt.rows.values() for row in rows.values()}


@pytest.mark.parametrize("seed", [0, 1])
def test_fifty_sites_with_mirrors_and_look_alikes_do_not_drift(seed):
    web = make_web(50, seed)
    rows = table(learn(web.pages.items(), web.seeds))
    assert len(rows & web.books) >= 0.98 * len(rows)
    assert len(rows & web.reachable) >= 0.95 * len(web.reachable)


@pytest.mark.parametrize("seed", range(4))
def test_the_order_of_pages_and_seeds_does_not_matter(seed):
    web, rng = make_web(6, seed), random.Random(seed)
    pages = list(web.pages.items())
    first = learn(pages, web.seeds)
    assert len(table(first)) > 50
    assert learn(rng.sample(pages, len(pages)), rng.sample(web.seeds, 5)) == first


def test_one_wrong_seed_among_five_spoils_nothing_and_is_pointed_out(user, serve):
    books = make_books(30)
    wrong = (books[20][0], books[4][1])
    done = user.crawl(serve(paged(books)), seeds=user.seeds(FIELDS, [*books[:4], wrong]))
    assert user.table() == set(books)
    assert f"({wrong[0]}, {wrong[1]}) looks wrong" in " ".join((done.stdout + done.stderr).split())


@pytest.mark.parametrize(
    ("first", "later"),
    [("/find?q={}", "&page={}"), ("/shelf/{}", "/page/{}"), ("/list_{}", "_{}")],
)
def test_seeds_from_first_pages_reach_the_later_ones(first, later):
    books, pages = make_books(200), {}
    for n in range(40):
        url = "http://shop.example" + first.format(n // 10) + later.format(n % 10 + 1) * bool(n % 10)
        pages[url] = book_table(books[5 * n : 5 * n + 5])
    assert table(learn(pages.items(), books[::50])) == set(books)
