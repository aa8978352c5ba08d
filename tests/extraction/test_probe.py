"""The quick test for known rows must not rule out a page that shows one."""

import pytest

from dipre_spider.extraction.probe import Probe


@pytest.mark.parametrize(
    "html",
    [
        "<li>Mary Shelley: <b>F</b>ranken<i>stein</i>",
        "<li>MARY SHELLEY: FRANKEN STEIN",
        "<li>Mary Shel&shy;ley: Franken&shy;stein",
        "<li>Mary Shelley: <a title='Frankenstein'>Frank…</a>",
    ],
)
def test_a_row_is_sighted_however_its_words_are_broken(html):
    assert [sighting.known for sighting in Probe([("Mary Shelley", "Frankenstein")], (0, 1)).look(html.encode())] == [0]


def test_only_the_row_that_stands_there_is_sighted():
    probe = Probe([("Anne Ward", "Free Hand"), ("Anneliese Warden", "Freedom Handbook")], (0, 1))
    assert [sighting.known for sighting in probe.look(b"<p>Anneliese Warden, Freedom Handbook")] == [1]
    assert probe.look(b"<p>Mary Shelley, Frankenstein") == []


def test_a_page_named_after_a_row_ranks_above_one_whose_title_contains_it():
    probe = Probe([("Frank Herbert", "Dunes")], (0, 1))
    own, other = (probe.look(f"<h1>{title}</h1>Frank Herbert".encode())[0] for title in ("Dunes", "Dunes Revisited"))
    assert own.in_title > other.in_title > 0


def test_many_rows_of_a_few_kinds_are_sighted_only_beside_their_kind():
    probe = Probe([(f"the_long_setting_{n}x", ("floating point", "boolean")[n % 2]) for n in range(80)], (0, 1))
    assert [sighting.known for sighting in probe.look(b"<dt>the_long_setting_42x<dd>Floating point")] == [42]
    assert probe.look(b"<dt>the_long_setting_42x<dd>text") == []


def test_a_value_is_whole_only_with_all_its_words_but_a_link_may_be_relative():
    probe = Probe([("Shelving::Red-Max", "http://books.test/a/long/way/down/shelves.html")], (0, 1))
    pages = (f"<a href=shelves.html>{text}</a>".encode() for text in ("Shelving::Red-Max", "Shelving"))
    assert [probe.look(page)[0].whole for page in pages] == [True, False]


def test_a_row_is_sighted_behind_character_references():
    html = "".join(f"&#{ord(char)};" for char in "Mary Shelley, Frankenstein")
    assert [sighting.known for sighting in Probe([("Mary Shelley", "Frankenstein")], (0, 1)).look(html.encode())] == [0]


def test_a_sighting_says_which_field_names_the_page():
    probe = Probe([("Emma", "Romances of Manners")], (0, 1))
    pages = ("<h1>Emma</h1>Romances of Manners", "<h1>Romances of Manners</h1>Emma")
    assert [probe.look(page.encode())[0].titled_by for page in pages] == [0, 1]
