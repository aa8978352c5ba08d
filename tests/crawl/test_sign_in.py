import threading

import pytest

from tests.support.books import FIELDS, make_books, paged
from tests.support.catalogues import arguments
from tests.support.servers import Reply

pytestmark = pytest.mark.usefixtures("patient")

BOOKS = make_books(60)
PASSWORD = "hunter2-secret"


class Club:
    """Its pages are for members. A session lapses after five of them, and each token is good once."""

    def __init__(self, turn_away, action="/session"):
        self.pages, self.turn_away, self.action = paged(BOOKS), turn_away, action
        self.pages["/index.html"] += '<a href="/bye.html">Sign out</a><a href="/logout.html"><img src="door.png"></a>'
        self.tokens, self.sessions, self.tries, self.lock = [], {}, 0, threading.Lock()

    def form(self):
        self.tokens.append(f"t{len(self.tokens)}")
        return f"""<form action="/search"><input name="q"></form><form method="post" action="{self.action}">
        <input type="hidden" name="csrf" value="{self.tokens[-1]}"><input name="who">
        <input type="password" name="pw">"""

    def __call__(self, request):
        with self.lock:
            if request.path == "/session":
                self.tries += 1
                given = arguments(request)
                if given.pop("csrf") not in self.tokens or given != {"who": "me", "pw": PASSWORD}:
                    return self.form()
                self.sessions[cookie := f"id={self.tries}"] = 5
                return Reply(status=303, headers={"Location": "/welcome", "Set-Cookie": cookie})
            if request.path.startswith("/login"):
                return self.form()
            if not self.sessions.get(request.headers["Cookie"]):
                away = Reply(status=302, headers={"Location": f"/login?next={request.path}"})
                return {"redirect": away, "form": self.form(), "403": Reply(status=403)}[self.turn_away]
            self.sessions[request.headers["Cookie"]] -= 1
            return self.pages.get(request.path, "")


def club_site(serve, club):
    return serve({"/robots.txt": ""}, fallback=club)


@pytest.mark.parametrize("turn_away", ["redirect", "form", "403"])
def test_the_crawl_signs_in_again_when_its_session_lapses_and_never_signs_out(user, serve, turn_away):
    site = club_site(serve, club := Club(turn_away))
    user.env |= {"CLUB_USER": "me", "CLUB_PASSWORD": PASSWORD}
    options = {"sign_in": site.root + "/login", "account": "CLUB", "settings": {"LOG_LEVEL": "DEBUG"}}
    said = user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), **options).stderr
    assert user.table() == set(BOOKS)
    assert 3 <= club.tries <= 5
    assert not {"/bye.html", "/logout.html"} & set(site.paths)
    assert PASSWORD not in said
    assert not any(PASSWORD.encode() in file.read_bytes() for file in (user.folder / "data").glob("*.sqlite3*"))


def test_a_missing_or_wrong_password_ends_the_run_after_one_try_at_most(user, serve):
    site = club_site(serve, club := Club("redirect"))
    options = {"seeds": user.seeds(FIELDS, BOOKS[:3]), "sign_in": site.root + "/login"}
    assert "DIPRE_USER and DIPRE_PASSWORD" in user.crawl(site, **options, status=2).stderr
    user.env |= {"DIPRE_USER": "me", "DIPRE_PASSWORD": "wrong"}
    assert "Cannot sign in" in user.crawl(site, **options, status=1).stderr
    assert club.tries == 1


def test_the_password_goes_to_no_other_site(user, serve):
    other = serve({"/index.html": ""})
    site = club_site(serve, Club("redirect", action=other.root + "/session"))
    user.env |= {"DIPRE_USER": "me", "DIPRE_PASSWORD": PASSWORD}
    done = user.crawl(site, other, seeds=user.seeds(FIELDS, BOOKS[:3]), sign_in=site.root + "/login", status=1)
    assert "would send the password to" in done.stderr
    assert "/session" not in other.paths


def test_a_403_from_a_new_session_that_lapsed_at_once_does_not_end_signing_in(user, serve):
    club = Club("403")

    def second_session_ends_early(request):
        reply = club(request)
        if request.path == "/welcome":
            club.sessions.pop("id=2", None)
        return reply

    site = club_site(serve, second_session_ends_early)
    user.env |= {"DIPRE_USER": "me", "DIPRE_PASSWORD": PASSWORD}
    settings = {"CONCURRENT_REQUESTS_PER_DOMAIN": 1}
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), sign_in=site.root + "/login", settings=settings)
    assert user.table() == set(BOOKS)
