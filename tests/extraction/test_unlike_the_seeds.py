"""Records that differ from every seed's, in markup, label or extras."""

import pytest

from dipre_spider.api import Patterns, learn
from tests.extraction.test_look_alikes import own_pages
from tests.support.books import make_books
from tests.support.situations import each, extract

MANY = make_books(24)
USUAL = "<main><h1>{1}</h1><ul class=facts><li><b>Written by:</b> <span class=who>{0}</span></li></ul></main>"


def with_later(usual, odd, rows=MANY, fields=("author", "title")):
    """Learn from pages in the usual form, and read pages of which the last three have the odd one."""
    pages = own_pages(usual, rows)
    later = pages | dict(list(own_pages(odd, rows).items())[-3:])
    return extract(dict(list(pages.items())[:-3]), rows[:3], fields, later=later)


@pytest.mark.parametrize(
    "facts",
    [
        "<table><tr><th>Written by</th><td>{0}</td></tr></table>",
        "<p>Written by: {0}<br>Shelf: 12</p>",
        "<dl><dt>Author</dt><dd>{0}</dd></dl>",
    ],
)
def test_a_value_in_other_markup_is_found_by_its_label_or_the_fields_name(facts):
    assert with_later(USUAL, f"<main><h1>{{1}}</h1>{facts}</main>") == set(MANY)


@pytest.mark.parametrize(
    "facts", ["<p>Author: <select><option>All</select></p>", "<p>Author: Ann Lee</p><p>Author: Bo Wu</p>"]
)
def test_a_label_in_a_form_or_with_several_values_gives_none(facts):
    found = with_later(USUAL, f"<main><h1>{{1}}</h1>{facts}</main>")
    assert {row for row in found if row[0]} == set(MANY[:-3])


def test_a_word_is_read_without_what_follows_it_in_the_seeds():
    rows = [(("PG", "R", "PG-13", "G")[n % 4], title) for n, (_, title) in enumerate(MANY)]
    usual = "<h1>{1}</h1><p class=note>Rated {0} for mild peril.</p>"
    assert with_later(usual, "<h1>{1}</h1><p class=note>Rated {0}.</p>", rows, ("grade", "title")) == set(rows)


def test_an_element_that_no_seed_has_at_the_edge_of_a_value_is_left_out():
    item = "<li><h3>{1}</h3><p class=by>{0}%s</p></li>"
    html = each(item % "", MANY[:-3]) + each(item % " <a class=follow href=/f>Follow</a>", MANY[-3:])
    assert extract(f"<ul>{html}</ul>", MANY[:3]) == set(MANY)


def test_the_next_item_does_not_move_up_into_a_missing_ones_place():
    rows = [("" if n in {15, 21} else author, title) for n, (author, title) in enumerate(MANY)]
    html = "".join(
        f"<li><h3>{title}</h3><p>{' | '.join(filter(None, ['Novel', author, ('Soft Back', 'Hard Back')[n % 2]]))}</p>"
        for n, (author, title) in enumerate(rows)
    )
    assert {row for row in extract(f"<ul>{html}</ul>", rows[:3]) if row[0]} == {row for row in rows if row[0]}


def test_saved_patterns_still_look_a_value_up():
    pages = {f"http://books.test{path}": html for path, html in own_pages(USUAL, MANY).items()}
    patterns = learn(pages, [{"author": author, "title": title} for author, title in MANY[:3]])
    loaded = Patterns.from_json(patterns.to_json())
    assert loaded == patterns
    (row,) = loaded.apply("<main><h1>Far Harbour Lights</h1><p>Written by: Ann Lee</p></main>")
    assert row["author"] == "Ann Lee"


def test_a_heading_is_read_without_its_class():
    usual = "<main><h1 id=name>{1}</h1><dl><dt>Author:<dd>{0}</dl></main>"
    assert with_later(usual, "<table><td><dl><dt>Author:<dd>{0}</dl><td><h1>{1}</h1></table>") == set(MANY)


def test_a_further_item_after_a_bar_is_left_out():
    usual = "<h1>{1}</h1><p class=meta>Novel | Written by {0}</p>"
    assert with_later(usual, usual.replace("{0}", "{0} | Signed Copy")) == set(MANY)


def test_no_value_is_split_unless_a_seed_stands_in_a_list():
    presses = ["Tern", "Alder", "Finch", *(f"{name} & Sons Printing Works, Ltd." for name, _ in MANY[3:])]
    rows = [(press, title) for press, (_, title) in zip(presses, MANY, strict=True)]
    html = each("<li><h3>{1}</h3><p>Published by: {0}</p></li>", rows)
    assert extract(f"<ul>{html}</ul>", rows[:3], ("press", "title")) == set(rows)
