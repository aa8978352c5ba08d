import gzip
import json
import socket
import struct
from itertools import count
from xml.etree import ElementTree

import pytest

from tests.support.books import FIELDS, book_list, links, make_books, paged
from tests.support.servers import Reply

BOOKS = make_books(60)
ONE_AT_A_TIME = {"CONCURRENT_REQUESTS_PER_DOMAIN": 1}


def causes(user):
    return {page["url"].rpartition("/")[2]: page["cause"] for page in user.json("status")["failed_pages"]}


def reset(request):
    request.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    request.connection.close()


def truncated(request):
    request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 5000\r\n\r\n<html>half")


def redirect(target, status=301, **headers):
    return Reply(status=status, headers={"Location": target, **headers})


def test_a_site_that_is_always_slow_loses_no_page_and_is_asked_once_for_each(user, serve):
    site = serve(paged(BOOKS[:20]), latency=2)
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]))
    assert user.table() == set(BOOKS[:20])
    assert len(site.paths) == 5


def test_a_site_whose_pages_turn_slow_is_soon_given_the_time(user, serve):
    pages = paged(BOOKS, size=3)
    site = serve({path: Reply(page, delay=0.9 * (path != "/index.html")) for path, page in pages.items()})
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]))
    assert user.table() == set(BOOKS)
    assert len(site.paths) < 1.5 * len(pages)


def test_no_retries_gives_the_strict_cut(user, serve):
    pages = paged(BOOKS[:10])
    site = serve({**pages, "/p1.html": Reply(pages["/p1.html"], delay=2)})
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), settings={"RETRY_TIMES": 0})
    assert causes(user)["p1.html"] == "timed out"
    assert site.paths.count("/p1.html") == 1


def test_failures_are_retried_recorded_and_tried_by_the_next_run(any_user, serve):
    pages = paged(BOOKS[:30])
    broken = {"/p1.html": Reply(status=503), "/p2.html": reset, "/p3.html": truncated}
    broken |= {"/p4.html": redirect("/loop.html", 302), "/loop.html": redirect("/p4.html", 302)}
    site = serve({**pages, **broken, "/p5.html": redirect("/p5.html")})
    any_user.crawl(site, seeds=any_user.seeds(FIELDS, BOOKS[:3]))
    assert causes(any_user) == {
        "p1.html": "HTTP 503",
        "p2.html": "connection lost",
        "p3.html": "body cut short",
        "loop.html": "redirect loop",
        "p5.html": "redirect loop",
    }
    assert site.paths.count("/p1.html") == 4
    site.pages = {**pages, "/loop.html": redirect("/p4.html", 302)}
    any_user.crawl(relation="books", refresh="none")
    assert any_user.table() == set(BOOKS[:30])


def test_redirects_are_followed_once_and_not_asked_again(user, serve):
    pages = paged(BOOKS[:15])
    moved = {"/p1.html": redirect("/new"), "/new": pages["/p1.html"], "/p2.html": redirect("p0.html")}
    site = serve({**pages, **moved})
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]))
    assert user.table() == set(BOOKS[:10])
    assert site.paths.count("/p0.html") == 1
    site.hits.clear()
    user.crawl(relation="books")
    assert sorted(site.paths) == ["/index.html", "/new", "/p0.html"]


def test_a_start_page_that_sets_a_cookie_by_redirect_is_reached(user, serve):
    def gate(request):
        return book_list(BOOKS) if request.headers["Cookie"] else redirect("/welcome", 302)

    site = serve({"/index.html": gate, "/welcome": redirect("/index.html", 302, **{"Set-Cookie": "seen=1"})})
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]))
    assert user.table() == set(BOOKS)


def test_a_start_url_that_redirects_to_its_www_twin_keeps_working(user, serve):
    pages = {f"http://www.books.test{path}": page for path, page in paged(BOOKS).items()}
    proxy = serve({**pages, "http://books.test/": redirect("http://www.books.test/index.html")})
    user.env["http_proxy"] = proxy.root
    for _ in range(2):
        user.crawl("http://books.test", seeds=user.seeds(FIELDS, BOOKS[:3]))
        assert user.table() == set(BOOKS)


def test_refusals_pause_a_site_and_replace_nothing(user, serve):
    site = serve(paged(BOOKS, size=2))
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]))
    challenge = "<title>Just a moment...</title><p>Checking your browser before you go on."
    for refusal in (Reply("no", 403), Reply("tea", 418), Reply(challenge)):
        site.pages = {"/index.html": site.pages["/index.html"], "/robots.txt": ""}
        site.fallback, site.hits = refusal, []
        assert "refusals in a row" in user.crawl(relation="books", delay=0.1).stderr
        assert len(site.paths) < 20
        assert user.table() == set(BOOKS)


def test_a_forbidden_folder_does_not_pause_the_rest_of_its_site(user, serve):
    pages = paged(BOOKS)
    pages["/index.html"] = links(f"/admin/{n}.html" for n in range(30)) + pages["/index.html"]
    site = serve({**pages, "/robots.txt": ""}, fallback=Reply(status=403))
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), settings=ONE_AT_A_TIME)
    assert user.table() == set(BOOKS)
    assert sum("admin" in path for path in site.paths) == 5


def test_pages_past_a_limit_are_recorded_and_the_rest_goes_on(user, serve):
    odd = {
        "/big.html": "x" * 300_000,
        "/bomb.html": Reply(gzip.compress(b" " * 5_000_000), headers={"Content-Encoding": "gzip"}),
        "/deep.html": "<div>" * 20_000,
        "/binary.html": bytes(range(256)) * 20,
        "/picture.html": Reply(b"GIF89a", headers={"Content-Type": "image/gif"}),
    }
    site = serve({"/index.html": book_list(BOOKS) + links([*odd, "/" + "x" * 3000 + ".html"]), **odd})
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), settings={"DOWNLOAD_MAXSIZE": 200_000})
    assert {problem["cause"]: problem["pages"] for problem in user.json("status")["problems"]} == {
        "over the size limit (DOWNLOAD_MAXSIZE)": 2,
        "elements are nested more than 5,000 deep": 1,
        "not HTML: a binary file": 1,
        "not HTML: image/gif": 1,
    }
    assert user.table() == set(BOOKS)
    assert len(site.paths) == 6


def test_traps_end_by_themselves(user, serve):
    sessions = count(10**20)

    def trap(request):
        if request.path.startswith("/calendar"):
            year, month = divmod(number := int(request.path.rpartition("=")[2]), 12)
            return f"<h1>{['May', 'June'][month % 2]} {year}</h1><p>No events." + links([f"?m={number + 1}"])
        if request.path.startswith("/shop"):
            return links([f"shop.html?PHPSESSID={next(sessions)}", f"shop.html;jsessionid={next(sessions)}"])
        return links(["again/more.html"]) if "again" in request.path else Reply(status=404)

    site = serve(
        {"/index.html": book_list(BOOKS) + links(["calendar.html?m=24300", "shop.html", "again/more.html"])},
        fallback=trap,
    )
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]))
    assert len(site.paths) < 230


def test_a_long_chain_of_real_pages_is_no_trap(user, serve):
    books = make_books(750)
    pages = {f"/{n}.html": book_list(books[3 * n : 3 * n + 3]) + links([f"{n + 1}.html"]) for n in range(250)}
    user.crawl(serve(pages).root + "/0.html", seeds=user.seeds(FIELDS, books[:3]))
    assert user.table() == set(books)


def test_pages_as_the_web_really_has_them(user, serve):
    chinese = [("鲁迅", "狂人日记和其他的故事"), ("老舍", "骆驼祥子的一生"), ("巴金", "随想录与我们的时代")]
    big5, japanese, latin = (
        [("張愛玲", "傾城之戀")],
        [("夏目漱石", "吾輩は猫である")],
        [("Émile Zola", "Thérèse Raquin")],
    )
    pages = {
        "/gbk.html": (book_list(chinese) + "<p>这是一个没有声明编码的中文网页，上面列出了几本书。").encode("gbk"),
        "/big5.html": ('<meta charset="big5">' + book_list(big5)).encode("big5"),
        "/sjis.html": Reply(
            book_list(japanese).encode("sjis"), headers={"Content-Type": "text/html; charset=Shift_JIS"}
        ),
        "/latin.html": book_list(latin).encode("latin-1"),
        "/nul.html": book_list(BOOKS[5:10]).replace("<h3>", "\0<h3>\0").replace("Books", "\0"),
        "/broken.html": book_list(BOOKS[10:15]).replace("</li>", "</b></p>").replace("</ul>", "<"),
        "/frames.html": '<frameset><frame src="framed.html"></frameset>',
        "/base.html": '<base href="/sub/"><a href="based.html">on</a>',
    }
    inner = {"/framed.html": book_list(BOOKS[15:20]), "/sub/based.html": book_list(BOOKS[20:25])}
    user.crawl(
        serve({"/index.html": book_list(BOOKS[:5]) + links(pages), **pages, **inner}),
        seeds=user.seeds(FIELDS, BOOKS[:3]),
    )
    assert user.table() == {*BOOKS[:25], *chinese, *big5, *japanese, *latin}


def test_text_stays_text_in_sql_spreadsheets_and_terminals(any_user, serve):
    odd = [
        ("=cmd|' /C calc'!A0", "@SUM(A1) things"),
        ("Red \x1b[31m Alert", "O'Neil; DROP TABLE x --"),
        ("-5", "Minus Five"),
    ]
    site = serve({"/index.html": book_list([*odd, *BOOKS[:9]])})
    seeds, feed = any_user.seeds(('作者 "select"', "order by: 100%"), BOOKS[:3]), any_user.folder / "out.csv"
    done = any_user.crawl(site, seeds=seeds, relation="我的 'table' %s :x", output=feed)
    assert any_user.table() == {*odd, *BOOKS[:9]}
    with any_user.store() as database, database.snapshot() as connection:
        from sqlalchemy import column, select, table

        assert (
            odd[0][0]
            in connection.scalars(select(column('作者 "select"')).select_from(table("我的 'table' %s :x"))).all()
        )
    any_user.dipre("export", "-o", "again.csv")
    for written in (feed, any_user.folder / "again.csv"):
        lines = written.read_text("utf-8-sig").splitlines()
        assert lines[1].startswith("'=cmd|' /C calc'!A0,'@SUM")
        assert lines[3].startswith("-5,")
    shown = done.stderr + any_user.dipre("why", "Alert").stdout + any_user.dipre("changes").stdout
    assert "Alert" in shown
    assert "\x1b" not in shown
    assert json.loads(any_user.dipre("why", "Alert", "--json").stdout)[0]["values"]['作者 "select"'] == odd[1][0]


def test_forbidden_pages_do_not_hide_the_rest_from_the_next_run(any_user, serve):
    pages = paged(BOOKS)
    pages["/index.html"] = links(f"/member{n}.html" for n in range(5)) + pages["/index.html"]
    site = serve({**pages, "/robots.txt": ""}, fallback=Reply(status=403))
    any_user.crawl(site, seeds=any_user.seeds(FIELDS, BOOKS[:3]), settings=ONE_AT_A_TIME)
    site.pages["/index.html"] += "<p>News"
    any_user.crawl(relation="books", settings=ONE_AT_A_TIME)
    assert any_user.table() == set(BOOKS)


def test_one_burst_of_429s_does_not_give_up_the_site(user, serve):
    pages, asked = paged(BOOKS), count()

    def limited(request):
        return Reply(status=429, headers={"Retry-After": "1"}, delay=0.5) if next(asked) < 8 else pages[request.path]

    site = serve({"/index.html": pages["/index.html"], "/robots.txt": ""}, fallback=limited)
    settings = {"CONCURRENT_REQUESTS_PER_DOMAIN": 8, "DOWNLOAD_TIMEOUT": 15}
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), settings=settings)
    assert user.table() == set(BOOKS)


@pytest.mark.parametrize("fields", [("作者", 'a title="<b>"'), ("dc:creator", "2nd name")])
def test_an_xml_feed_is_well_formed_whatever_the_names_and_values(user, serve, fields):
    site, feed = serve({"/index.html": book_list([*BOOKS[:9], ("Red \x1b Alert", "R & D")])}), user.folder / "out.xml"
    user.crawl(site, seeds=user.seeds(fields, BOOKS[:3]), output=feed)
    rows = [{cell.get("name", cell.tag): cell.text for cell in item} for item in ElementTree.parse(feed).getroot()]
    assert [tuple(row[name] for name in fields) for row in rows[:9]] == list(BOOKS[:9])
    assert rows[9][fields[1]] == "R & D"
