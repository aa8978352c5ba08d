import json
import shutil

import pytest

from tests.support.books import FIELDS, make_books
from tests.support.servers import Reply

pytestmark = pytest.mark.usefixtures("patient")

BOOKS = [*make_books(19), ("刘慈欣", "三体")]
APP = """
const page = document.body.dataset.page;
fetch(`/api/${page}`).then(answer => answer.json()).then(({books, next}) => {
  document.querySelector("ul").innerHTML = books.map(([a, t]) => `<li><h3>${t}</h3> by <i>${a}</i></li>`).join("");
  if (next) document.body.insertAdjacentHTML("beforeend", `<a href="${next}">more</a>`);
});
"""
needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")


def shell(page, more=""):
    return f'<meta charset="gbk"><body data-page="{page}"><ul></ul><script src="/app.js"></script>{more}'


def api(books, following=None):
    return Reply(json.dumps({"books": books, "next": following}), headers={"Content-Type": "application/json"})


@needs_chromium
def test_pages_that_scripts_build_are_read_and_read_anew(user, serve):
    replies = [Reply(status=503), api(BOOKS[10:15])]
    site = serve(
        {"/index.html": shell(1), "/two.html": shell(2), "/app.js": APP, "/api/1": api(BOOKS[:10], "two.html")}
    )
    site.pages["/api/2"] = lambda _: replies.pop(0)
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), js="true")
    assert user.table() == set(BOOKS[:15])
    assert site.paths.count("/app.js") == 1
    replies.append(api(BOOKS[10:]))  # the markup stays as it was
    user.crawl(relation="books")
    assert user.table() == set(BOOKS)


@needs_chromium
def test_the_browser_keeps_the_crawls_manners(user, serve):
    private = serve({})
    more = f"""<img src="/cover.png"><iframe src="{private.url}"></iframe><script>
        fetch("/shut"); fetch("/away"); fetch("{private.url}"); new WebSocket("ws://{private.name}/");
        window.open("{private.url}"); addEventListener("load", () => {{ location = "{private.url}" }});</script>"""
    site = serve({"/index.html": shell(1, more), "/app.js": APP, "/api/1": api(BOOKS)})
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /shut\nCrawl-delay: 0.2"
    site.pages["/away"] = Reply(status=302, headers={"Location": private.url})
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), js="true")
    assert user.table() == set(BOOKS)
    assert sorted(site.paths) == ["/api/1", "/app.js", "/away", "/index.html"]
    assert private.hits == []
    assert all(hit.headers["User-Agent"].startswith("dipre-spider/") for hit in site.hits)
    assert site.hits[-1].at - site.hits[0].at >= 0.2 * len(site.paths)


def test_a_missing_browser_is_reported_before_the_crawl(user, serve):
    site, settings = serve({}), {"DIPRE_CHROMIUM": user.folder / "nowhere"}
    done = user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), js="true", settings=settings, status=2)
    assert "DIPRE_CHROMIUM names no program" in done.stderr
    assert site.hits == []


@needs_chromium
def test_a_sites_scripts_do_not_read_another_site_as_the_user(user, serve):
    club = serve({"/index.html": Reply(headers={"Set-Cookie": "member=1"}), "/api": "secret"})
    site = serve({"/index.html": Reply(f'<script>fetch("{club.root}/api")</script>', delay=1)})
    user.crawl(site, club.url.replace("//", "//me:hunter2@"), seeds=user.seeds(FIELDS, BOOKS[:3]), js="true")
    sent = {hit.path: (bool(hit.headers["Authorization"]), hit.headers["Cookie"]) for hit in club.hits}
    assert sent["/index.html"] == (True, None)
    assert sent["/api"] == (False, None)
