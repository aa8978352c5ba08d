import psutil
import pytest
from playwright.sync_api import expect

from dipre_spider.operations.starting import without_passwords

# A change that is harmless if it gets through: it is then refused for naming no correction.
UNDO = "/undo?number=999"


def test_the_console_listens_on_loopback_only(reader):
    sockets = psutil.Process(reader.process.pid).net_connections()
    assert [tuple(s.laddr) for s in sockets if s.status == psutil.CONN_LISTEN] == [("127.0.0.1", reader.port)]


@pytest.mark.parametrize("host", ["rebound.example", "localhost.rebound.example:80", "127.0.0.1@rebound.example", ""])
def test_another_host_name_gets_nothing(reader, host):
    answer = reader.get("/table", {"Host": host})
    assert answer.status in ({400, 403} if "@" in host else {403})  # waitress 3.1 refuses a malformed one itself
    assert "token" not in answer.text


@pytest.mark.parametrize("host", ["localhost:9000", "[::1]:9000"])
def test_a_tunnel_may_end_on_another_port(reader, host):
    assert "undone already" in reader.post(UNDO, {"Host": host, "Origin": f"http://{host}"}).alert


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_a_change_from_another_site_is_refused_even_with_the_token(reader, headers):
    assert reader.post(UNDO, headers).status == 403


@pytest.mark.parametrize(
    "path", "new setup sample crawl stop learn delete judge-row judge-pattern edit add undo corpus/similar".split()
)
def test_every_change_needs_the_token(reader, path):
    assert reader.post(f"/{path}", token="错").status == 403


def test_another_sites_page_can_link_to_the_console_but_not_frame_it_or_post_to_it(reader, serve, browser):
    token = reader.get("/new").page.css_first("[name=token]").attributes["value"]
    html = (
        f'<iframe src="{reader.url}/table"></iframe><a href="{reader.url}/table">go</a>'
        f'<form method=post action="{reader.url}{UNDO}"><button name=token value="{token}">win</button></form>'
    )
    site, page = serve({"/index.html": html}), browser.new_page()
    page.goto(site.url)
    assert page.frames[1].locator("table").count() == 0
    page.get_by_text("win").click()
    expect(page.get_by_text("Only the console's own pages")).to_be_visible()
    page.goto(site.url)
    page.get_by_text("go").click()
    expect(page.locator("table")).to_be_visible()


def test_pages_may_load_nothing_from_elsewhere(reader):
    policy = reader.get("/table").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("https://ann:pw@a.example/x\nann:pw@b.example", "https://a.example/x\nb.example"),
        ("https://ann:p@w,;:d@a.example:8080/", "https://a.example:8080/"),
        ("https://a.example:8080/@ann", "https://a.example:8080/@ann"),
    ],
)
def test_passwords_are_taken_out_of_typed_urls(typed, shown):
    assert without_passwords(typed) == shown
