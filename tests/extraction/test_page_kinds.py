"""Sites with one record a page have other pages too, and show a record's values in several places."""

import pytest

from tests.extraction.test_look_alikes import own_pages, table_of
from tests.extraction.test_other_fields import NAMES, TITLES
from tests.support.books import make_books
from tests.support.situations import BOOKS, each, extract

FRAME = "".join(
    f'<div class="part-{name}"><h3>{name.title()}</h3></div>' for name in "loans shelf notes scans cover".split()
)


def test_a_page_of_another_template_gives_no_half_row():
    pages = own_pages("<h1>{1}</h1><p class=by>{0}</p>" + FRAME)
    pages["/98.html"] = "<h1>Opening Hours</h1><p>Nine to five.</p>"
    pages["/99.html"] = "<h1>Beowulf</h1>" + FRAME
    assert extract(pages, BOOKS[:3]) == {*BOOKS, ("", "Beowulf")}


def test_pages_named_otherwise_that_mostly_lack_a_field_are_another_kind():
    rows = [(author, title, str(1900 + n)) for n, (author, title) in enumerate(make_books(30))]
    template = "<h1>{1}</h1><p><b>By:</b> <i>{0}</i></p>"
    pages = own_pages(template + "<p><b>Year:</b> <u>{2}</u></p>", rows[:20], "/book-no-{n}.html")
    pages |= own_pages(template, rows[20:], "/talk-no-{n}.html")
    assert extract(pages, rows[:3], ("author", "title", "year")) == set(rows[:20])


def test_a_menu_of_all_records_is_not_each_pages_value():
    menu = "<ul class=menu>" + each("<li>{1}</li>") + "</ul>"
    pages = own_pages(menu + "<h1>Book <code>{1}</code></h1><p class=by>{0}</p>")
    pages["/99.html"] = menu
    assert extract(pages, BOOKS[:3]) == set(BOOKS)


def test_two_places_that_agree_overrule_a_third():
    rows = make_books(60)
    template = "<title>Shelf: {1}</title><h1>{1} (lent)</h1><p class=by>{0}</p><div class=end>End of {1}</div>"
    pages = own_pages(template, rows)
    for n in range(30, 60, 7):
        pages[f"/{n}.html"] = pages[f"/{n}.html"].replace(f"{rows[n][1]} (lent)", "Withdrawn Copy (lent)")
    assert table_of(pages, rows[:3]) == set(rows)


def test_a_list_that_leads_to_stored_pages_adds_no_rows():
    pages = own_pages("<h1>{1}</h1><p class=by>{0}</p>", name="/book-{n}.html")
    item = "<li><a class=name href='/book-{n}.html'>{1}</a> <span class=who>{0}</span></li>"
    pages["/all.html"] = f"<ul>{each(item)}</ul>"
    pages["/talks.html"] = f"<ul>{each(item, [('Ann Lee', 'On Reading'), ('Bo Chan', 'On Lending')])}</ul>"
    assert table_of(pages, BOOKS[:3]) == set(BOOKS)


def test_a_list_that_leads_to_pages_not_stored_adds_its_rows():
    pages = own_pages("<h1>{1}</h1><p class=by>{0}</p>", BOOKS[:-2], "/book-{n}.html")
    item = "<li><a class=name href='/book-{n}.html'>{1}</a> <span class=who>{0}</span></li>"
    pages["/all.html"] = f"<ul>{each(item)}</ul>"
    assert table_of(pages, BOOKS[:3]) == set(BOOKS)


def test_an_index_that_adds_no_row_is_not_said_to_have_stopped_matching(user):
    pages = own_pages("<h1>{1}</h1><p class=by>{0}</p>", name="book-{n}.html")
    item = "<li><a class=name href='book-{n}.html'>{1}</a> <span class=who>{0}</span></li>"
    (folder := user.folder / "saved").mkdir()
    for name, html in {**pages, "all.html": f"<ul>{each(item)}</ul>"}.items():
        (folder / name).write_text(html)
    user.dipre("import", folder, "--seeds", user.seeds(("author", "title"), BOOKS[:3]))
    assert [pattern["state"] for pattern in user.json("patterns")] == ["active", "candidate"]


def test_a_folder_named_after_the_examples_one_value_is_no_scope():
    rows = [(title, "novel" if n < 12 else "essay") for n, (_, title) in enumerate(make_books(24))]
    pages = {f"/{kind}/{n}.html": f"<h1>{title}</h1><p>{kind}</p>" for n, (title, kind) in enumerate(rows)}
    assert table_of(pages, rows[:5], ("title", "kind")) == set(rows)


def test_a_lists_first_page_is_in_the_scope_of_its_later_pages():
    books = make_books(20)
    paths = ["/index.html", *(f"/page/{n}/index.html" for n in (2, 3, 4))]
    pages = {path: each("<p><b>{1}</b> <i>{0}</i></p>", books[n::4]) for n, path in enumerate(paths)}
    assert table_of(pages, books[1:4]) == set(books)


def test_a_folder_that_lists_the_same_rows_otherwise_is_in_scope():
    books, item = make_books(30), "<p><b>{1}</b> <i>{0}</i></p>"
    pages = {"/dates/all.html": each(item, books[:25]), "/tags/all.html": each(item, books[10:])}
    assert table_of(pages, books[:3]) == set(books)


def parts(name, count):
    return "".join(f'<hr class="{name}-{n}">' for n in range(count))


def test_readers_earn_nothing_on_pages_that_only_share_the_menu():
    books, line = make_books(24), "<div>{n}<i>{0}</i></div>"
    pages = own_pages(parts("menu", 40) + parts("book", 10) + "<h1>{1}</h1><p class=by>{0}</p>" + line, books[:12])
    pages["/11.html"] = pages["/11.html"].replace(f"<i>{books[11][0]}", "<i>Some Editor")
    pages |= own_pages(parts("menu", 40) + "<h1>{1}</h1>" + line, books[12:], "/1{n}0.html")
    assert table_of(pages, books[:3]) >= set(books[:12])


@pytest.mark.parametrize(("size", "having"), [(9, 5), (25, 3)])
def test_readers_are_tried_on_records_that_lack_an_optional_part(size, having):
    books = make_books(10)
    pages = own_pages(parts("book", 100) + "<h1>{1}</h1><meta name=by content='{0}'><div>{n}<i>{0}</i></div>", books)
    for n, (author, _) in enumerate(books):
        pages[f"/{n}.html"] += (
            parts("offer", size) * (n < having) + f"<p class=also>{author if n < 5 else 'Some Editor'}</p>"
        )
    assert table_of(pages, books[:3]) == set(books)


def test_readers_are_not_judged_on_pages_that_list_several_records():
    books, entry = make_books(12), "<h2 class=name>{1}</h2><p class=by>{0}</p>"
    pages = own_pages(parts("menu", 20) + entry + "<div><i>{0}</i></div>", books)
    pages["/11.html"] = pages["/11.html"].replace(f"<i>{books[11][0]}", "<i>Some Editor")
    for n in range(10):
        pages[f"/1{n}0.html"] = parts("menu", 20) + each(entry, books[3:][n % 3 :]) + f"<div><i>{books[n][0]}</i></div>"
    assert books[11] in extract(pages, books[:3], later={"/11.html": pages["/11.html"]})


def test_seeds_from_one_of_many_folders_and_headings_speak_for_all():
    rows = [(f"{TITLES[n % 12]} {n}", NAMES[n % 12]) for n in range(60)]
    menu = "".join(f"<a class=m{k}>Menu item {k}</a>" for k in range(9))
    pages = {}
    for n, (title, name) in enumerate(rows):
        shelf = "shelf" + "abcdefghijklmnopqrst"[n // 3]
        pages[f"/{shelf}/{n}.html"] = f"{menu}<h2>In {shelf}</h2><h1>{title}</h1><p>{name}</p>"
    assert extract(pages, rows[:3], ("title", "who")) == set(rows)
