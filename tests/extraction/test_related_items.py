"""A record's page also shows other records, in cards that open with a link."""

import pytest

from tests.extraction.test_other_fields import NAMES, TITLES, pages_of
from tests.support.situations import extract

PRICED = [(title, f"${n + 11}.50") for n, title in enumerate(TITLES[:12])]


def test_a_missing_price_is_not_taken_from_a_related_item():
    def page(n, title, price):
        own = "<p>Sold out</p>" if n == 7 else f"<p><b class=cost>{price}</b></p>"
        cards = "".join(f"<div><a href=/x>Item {k}</a><p><b class=cost>${k}9.00</b></p></div>" for k in (3, 4, 5))
        return f"<div><h1>{title}</h1>{own}</div><h2>More</h2>{cards * (n > 2)}"

    assert extract(pages_of(page, PRICED), PRICED[:3], ("title", "price")) == {
        (title, "" if n == 7 else price) for n, (title, price) in enumerate(PRICED)
    }


def test_several_offers_are_the_records_own_where_the_seeds_had_one():
    def page(n, title, price):
        offers = (f"<tr><td><a href=/shop>Shop {k}</a><td class=cost>{price}" for k in range(1 + (n > 4)))
        return f"<h1>{title}</h1><table>{''.join(offers)}</table>"

    assert extract(pages_of(page, PRICED), PRICED[:3], ("title", "price")) == set(PRICED)


def test_a_related_item_that_happens_to_have_each_seeds_value_is_passed_over():
    rows = [(f"{name} College", ("Public", "Private", "Church")[n % 3]) for n, name in enumerate(NAMES[:12])]

    def page(n, name, kind):
        own = f"<p>Run as: {kind}</p>" if n % 4 == 2 else f"<table><tr><th>Control<td>{kind}</table>"
        kinds = [kind, "Public"] if n < 3 else ["Public", "Private"]
        cards = "".join(f"<div><a href=/x>{TITLES[n + k]}</a><p>{other}</p></div>" for k, other in enumerate(kinds))
        return f"<h1>{name}</h1>{own}<h2>Nearby</h2>{cards}"

    assert extract(pages_of(page, rows), rows[:3], ("name", "kind")) == set(rows)


@pytest.mark.parametrize("line", ["<tr><th><a href=/k>{}</a><td>{}", "<tr><td><a href=/k>{}</a><td>{}"])
def test_facts_whose_labels_are_links_are_no_related_items(line):
    rows = [(title, NAMES[n] if n % 2 == 0 or n < 3 else NAMES[n - 1]) for n, title in enumerate(TITLES[:12])]

    def page(n, title, name):
        facts = line.format("Keeper", name) + line.format("Size", n)
        return f"<h1>{title}</h1><table>{facts}</table><p>First kept by <b>{NAMES[n]}</b></p>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "keeper")) == set(rows)
