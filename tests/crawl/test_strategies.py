import pytest

from dipre_spider.crawl.strategies.hits import authorities, pack_links
from dipre_spider.crawl.strategies.relevance import Topic, terms
from dipre_spider.extraction.schema import Schema
from dipre_spider.task import Task
from tests.support.books import FIELDS, book_list, links, make_books, paged
from tests.support.shops import make_shop
from tests.support.user import wait_until

pytestmark = pytest.mark.usefixtures("patient")

BOOKS = make_books(30)
ONE_AT_A_TIME = {"CONCURRENT_REQUESTS": 1}


def chain(name, length, text):
    return {f"/{name}{n}.html": f"<p>{text}</p>" + links([f"{name}{n + 1}.html"]) for n in range(length)}


def test_dfs_goes_deep_before_it_goes_wide(user, serve):
    wide = {f"/w{n}.html": "" for n in range(20)}
    site = serve({"/index.html": links(["a0.html", *wide]), **chain("a", 3, ""), **wide})
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), strategy="dfs", delay=0.1)
    assert site.paths.index("/a2.html") < site.paths.index("/w19.html")


@pytest.mark.parametrize(
    ("topic", "anchor", "on_topic", "off_topic"),
    [
        ("growing roses", "How a rose grows", "Roses like sun.", "Engines need oil."),
        ("科幻小说", "經典科幻小說", "这里介绍科幻作品", "今天的天气很好"),
    ],
    ids=["english", "chinese"],
)
def test_shark_goes_for_the_topic_and_gives_up_a_barren_branch(user, serve, topic, anchor, on_topic, off_topic):
    index = f'<meta charset="utf-8"><p>{links(["off0.html"])}</p><p><a href="on0.html">{anchor}</a></p>'
    pages = {**chain("on", 8, on_topic), **chain("off", 8, off_topic)}
    site = serve({"/index.html": index, **{path: '<meta charset="utf-8">' + html for path, html in pages.items()}})
    first = {**ONE_AT_A_TIME, "CLOSESPIDER_PAGECOUNT": 2}
    user.crawl(site, relation="pages", topic=topic, strategy="shark", settings=first)
    assert site.paths == ["/index.html", "/on0.html"]
    user.crawl(relation="pages")
    assert "/on7.html" in site.paths
    assert [path for path in site.paths if "off" in path] == ["/off0.html", "/off1.html", "/off2.html"]


def test_the_default_topic_is_the_field_names_and_the_seeds():
    topic = Topic.of(Task(Schema(("author", "title")), (("Isaac Asimov", "The Robots of Dawn"),)))
    assert (
        topic.relevance(terms("Authors")) > topic.relevance(terms("a robot")) > topic.relevance(terms("the end")) == 0
    )


def test_authority_comes_from_good_hubs_not_from_many_links():
    hubs = [(1, pack_links(0.5, [10, 11])), (2, pack_links(0.5, [10]))]
    menus = [(n, pack_links(0.01, [12])) for n in range(3, 9)]
    scores = authorities([*hubs, *menus, (9, b"{}")])
    assert scores[10] == 1 > scores[11] > scores[12]


def test_hits_resumes_with_the_page_that_the_stored_hubs_agree_on(user, serve):
    hubs = {f"/h{n}.html": links([*(f"own{n}-{m}.html" for m in range(5)), "agreed.html"]) for n in range(3)}
    site = serve({"/index.html": links(hubs), **hubs})
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), settings={"CLOSESPIDER_PAGECOUNT": 4})
    user.crawl(relation="books", strategy="hits", settings={"CLOSESPIDER_PAGECOUNT": 1})
    assert site.paths[4:] == ["/agreed.html"]


def test_yield_spends_a_small_budget_on_the_rows(any_user, serve):
    pages, books, _ = make_shop(400, rows_on="lists")
    site, seeds = serve(pages), any_user.seeds(FIELDS, books[:5])
    any_user.crawl(site, seeds=seeds, strategy="yield", settings={"CLOSESPIDER_PAGECOUNT": 60})
    assert any_user.table() == set(books)  # 20 of the shop's 2,491 pages show them


def test_yield_keeps_what_it_has_learned_when_it_is_killed(user, serve):
    pages, books, _ = make_shop(200, rows_on="details")
    site = serve(pages, latency=0.02)
    with user.start_crawl(site, seeds=user.seeds(FIELDS, books[:5]), strategy="yield") as crawl:
        wait_until(lambda: sum(path.startswith("/item/") for path in site.paths) > 40)
        crawl.kill()
    site.hits.clear()
    user.crawl(relation="books", settings={"CLOSESPIDER_PAGECOUNT": 30})
    assert sum(path.startswith(("/item/", "/shelf/")) for path in site.paths) >= 24


def test_yield_reaches_every_page_in_the_end_and_checks_rows_first_next_time(user, serve):
    barren = serve({"/index.html": links(["x0.html"]), **chain("x", 8, "nothing")})
    site = serve({**paged(BOOKS), "/p0.html": book_list(BOOKS[:5]) + links(["y0.html"]), **chain("y", 8, "nothing")})
    user.crawl(barren, site, seeds=user.seeds(FIELDS, BOOKS[:3]), strategy="yield")
    assert user.table() == set(BOOKS)
    assert "/x8.html" in barren.paths
    site.hits.clear()
    user.crawl(relation="books", settings={**ONE_AT_A_TIME, "CLOSESPIDER_PAGECOUNT": 8})
    assert set(site.paths) == set(paged(BOOKS))


def test_shark_pages_through_a_list_whose_rows_are_one_link_away(user, serve):
    pages = {f"/b{n}.html": book_list(BOOKS[3 * n : 3 * n + 3]) for n in range(10)}
    for n in range(10):
        pages[f"/list{n}.html"] = links([f"b{n}.html"]) + f'<a href="list{n + 1}.html">Next</a>'
    user.crawl(serve(pages).root + "/list0.html", seeds=user.seeds(FIELDS, BOOKS[:3]), strategy="shark")
    assert user.table() == set(BOOKS)
