import re
import shutil
import subprocess
import sys
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support.books import FIELDS
from tests.support.servers import Site
from tests.support.user import UNTHROTTLED, User
from tests.web import library as books

_OFF_THE_NETWORK = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update "
    "--disable-sync"
)
_PATIENCE = 90_000  # ms


class Console:
    """`dipre ui` in a process of its own, and a plain HTTP client for it."""

    def __init__(self, user):
        self.user, self._log = user, user.folder / "console.log"
        chosen = {**UNTHROTTLED, "DOWNLOAD_TIMEOUT": 90}  # so that a busy machine causes no retries
        settings = [word for name, value in chosen.items() for word in ("-s", f"{name}={value}")]
        command = [sys.executable, "-m", "dipre_spider", "ui", "--port", "0", *settings]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                command, cwd=user.folder, env=user.env, stdout=subprocess.PIPE, stderr=log, text=True
            )
        found = re.search(r"http://127\.0\.0\.1:(\d+)", self.process.stdout.readline())
        assert found, self._log.read_text()
        self.url, self.port = found[0], int(found[1])

    def ask(self, method, path, body=None, headers=()):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=90)) as connection:
            connection.request(method, path, body, dict(headers))
            response = connection.getresponse()
            text = response.read().decode(errors="replace")
        page = LexborHTMLParser(text)
        alert = page.css_first("[role=alert]:not([hidden])")
        return SimpleNamespace(
            status=response.status, headers=response.headers, text=text, page=page, alert=alert.text() if alert else ""
        )

    def get(self, path, headers=(), **arguments):
        return self.ask("GET", f"{path}?{urlencode(arguments, doseq=True)}" if arguments else path, None, headers)

    def post(self, path, headers=(), **form):
        form.setdefault("token", self.get("/new").page.css_first("[name=token]").attributes["value"])
        headers = {"Content-Type": "application/x-www-form-urlencoded", **dict(headers)}
        return self.ask("POST", path, urlencode(form), headers)

    def close(self):
        self.process.terminate()
        self.process.communicate(timeout=90)
        assert "Traceback" not in self._log.read_text(), self._log.read_text()


@pytest.fixture
def open_console():
    with ExitStack() as stack:
        yield lambda user: stack.enter_context(closing(Console(user)))


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    """A user who has crawled the library's sites. Tests must not change this store."""
    user = User(tmp_path_factory.mktemp("library"))
    with ExitStack() as stack:
        sites = [stack.enter_context(closing(Site(pages, f"127.0.0.{n}"))) for n, pages in enumerate(books.sites(), 2)]
        user.crawl(*sites, seeds=user.seeds(FIELDS, books.SEEDS), key="title")
    user.sites = sites
    return user


@pytest.fixture(scope="session")
def reader(library):
    """A console on the library, for the tests that change nothing."""
    with closing(Console(library)) as console:
        yield console


@pytest.fixture
def copy_library(library):
    def copy(user):
        shutil.copytree(library.folder / "data", user.folder / "data", ignore=lambda _, names: {"corpus"} & {*names})
        if user.url:
            user.dipre("move")
        return user

    return copy


@pytest.fixture(scope="module")
def browser():
    """For a module only: while it lives, Playwright keeps an event loop running in this thread."""
    from playwright.sync_api import expect, sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("Chromium is not installed")
    expect.set_options(timeout=_PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_OFF_THE_NETWORK.split())


@pytest.fixture
def page(browser):
    """A tab in which no script may fail or open a dialog, and nothing may be asked of another machine."""
    with closing(browser.new_context()) as context:
        tab, mishaps = context.new_page(), []
        tab.set_default_timeout(_PATIENCE)
        tab.on("pageerror", mishaps.append)
        tab.on("dialog", lambda dialog: (mishaps.append(dialog.message), dialog.dismiss()))
        tab.on("console", lambda note: "Content Security Policy" in note.text and mishaps.append(note.text))
        tab.on("request", lambda sent: sent.url.startswith("http://127.0.0.") or mishaps.append(sent.url))
        yield tab
    assert mishaps == []
