import json
import re

from playwright.sync_api import expect

from tests.support.user import wait_until
from tests.web.library import ACCEPTED, CATALOGUE_ONLY, CHINESE, FEW_DOUBTS, MANY_DOUBTS


def expect_learned(page, note):
    expect(page.locator("#banner")).to_contain_text(re.compile(f"{note}.*up to date", re.S))


def test_a_row_is_rejected_edited_and_undone(any_user, copy_library, open_console, page):
    console = open_console(copy_library(any_user))
    page.goto(f"{console.url}/table?q={CHINESE[1]}")
    page.get_by_role("button", name="Reject").click()
    expect_learned(page, "Rejected")
    expect(page.get_by_text("No row matches")).to_be_visible()
    assert any_user.table() == set(ACCEPTED) - {CHINESE}
    page.get_by_role("button", name="Undo").click()
    expect_learned(page, "Undid")

    page.locator("a.open").click()
    page.get_by_role("textbox", name="author").fill("曹霑 <i>")
    page.get_by_role("textbox", name="title").fill("")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("each field of its key")
    expect(page.get_by_role("textbox", name="author")).to_have_value("曹霑 <i>")
    page.get_by_role("textbox", name="title").fill(CHINESE[1])
    page.get_by_role("button", name="Save").click()
    expect_learned(page, "Changed")
    expect(page.locator("a.open")).to_have_text(["曹霑 <i>"])

    page.get_by_role("link", name="Changes").click()
    expect(page.locator("del, ins")).to_have_text([CHINESE[0], "曹霑 <i>"])
    page.get_by_label("From run").select_option("2")
    page.get_by_role("button", name="Show").click()
    expect(page.locator("tbody .badge")).to_have_text(["gone", "added", "changed"])
    page.get_by_role("link", name="Your corrections").click()
    page.get_by_role("table").get_by_role("button", name="Undo").click()
    expect_learned(page, "Undid")
    assert any_user.table() == set(ACCEPTED)


def test_the_first_answer_in_the_review_queue_settles_the_most_rows(user, copy_library, open_console, page):
    page.goto(f"{open_console(copy_library(user)).url}/review")
    expect(page.locator("[data-item]").nth(0)).to_contain_text(f"One of {len(MANY_DOUBTS)} rows")
    expect(page.locator("[data-item]").nth(1)).to_contain_text(f"One of {len(FEW_DOUBTS)} rows")
    page.keyboard.press("j")
    page.keyboard.press("a")
    expect_learned(page, "Accepted")
    expect(page.locator("[data-item]")).to_have_count(len(FEW_DOUBTS))
    expect(page.locator("[data-item]").first).to_be_focused()
    assert user.table() == {*ACCEPTED, *MANY_DOUBTS}


def test_rejecting_a_pattern_takes_the_rows_that_were_foretold(library, user, copy_library, open_console, page):
    console = open_console(copy_library(user))

    def inspect(site):
        page.goto(f"{console.url}/patterns")
        page.locator("section", has_text=site.name).get_by_role("link", name="Inspect").click()

    inspect(library.sites[0])
    expect(page.locator("#loss")).to_contain_text(library.sites[1].name)
    inspect(library.sites[1])
    expect(page.locator("#loss")).to_contain_text(f"{len(CATALOGUE_ONLY)} rows would leave")
    page.get_by_role("button", name="Reject the pattern").click()
    expect_learned(page, "Rejected pattern")
    expect(page.locator("section", has_text=library.sites[1].name).locator(".badge")).to_have_text("rejected")
    assert user.table() == set(ACCEPTED) - set(CATALOGUE_ONLY)
    assert f"of {len(MANY_DOUBTS + FEW_DOUBTS)} candidates" in console.get("/review").text


def test_corrections_made_while_learning_are_all_learned(user, copy_library, open_console):
    console = open_console(copy_library(user))
    forms = console.get("/table", site="", q="e").page.css("tbody tr")[5:9]
    rejected = {tuple(cell.text() for cell in row.css("td")[:2]) for row in forms}
    for row in forms:
        answer = console.post(row.css_first("form").attributes["action"], verdict="reject", back="//example.com/table")
        assert answer.headers["Location"] == "/table?relation=books"
    console.post("/add", v0="Ann Other", v1="https://books.example/1")
    console.post("/add", v0="Ann Other", v1="javascript:alert(1)//https://books.example/")
    wait_until(lambda: not json.loads(console.get("/pulse").text)["busy"])
    assert len(rejected & set(ACCEPTED)) == 4
    assert {row for row in user.table() if row[0] != "Ann Other"} == set(ACCEPTED) - rejected
    shown = console.get("/table", view="corrected").page
    assert len(shown.css("tbody tr")) == 2
    assert [link.attributes["href"] for link in shown.css("td a.url")] == ["https://books.example/1"]
