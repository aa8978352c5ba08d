"""Some records lack the element that the seeds' values have."""

import pytest

from tests.extraction.test_other_fields import NAMES, TITLES, filled, pages_of
from tests.support.situations import extract


def test_a_name_with_no_link_follows_the_same_words():
    rows = [(title, "" if n == 10 else NAMES[n]) for n, title in enumerate(TITLES)]

    def item(n, title, name):
        byline = (f" by <a href=/who/{n}>{name}</a>" if n < 3 or n % 2 else f" by {name}") * bool(name)
        byline += " and <a href=/who/0>Ann Lee</a>" * (n == 1)
        media = f"<a href=/media/{n}>{'Disc' if n % 3 else 'Vinyl'}</a>"
        return f"<li><p><a href=/b/{n}><span class=t>{title}</span></a>{byline} {media}</p></li>"

    page = "".join(item(n, *row) for n, row in enumerate(rows))
    assert extract(page, rows[:3], ("title", "artist")) == {*rows, (TITLES[1], "Ann Lee")}


def shop(n, title, price):
    offer = f"<p class=before>List Price: ${n + 40}.00</p><p class=deal>Your Price: {price}</p><p>Save $2.{n}5</p>"
    box = "Sold out" if not price else f"<p class=plain><b>{price}</b></p>" if n % 4 == 3 else offer
    return f"<h1>{title}</h1><div class=cost>{box}</div><div class=more><b>$99.{n}9</b></div>"


PRICED = [(title, "" if n == 8 else f"${n + 5}.50") for n, title in enumerate(TITLES)]


def test_seeds_that_are_all_on_offer_also_read_a_full_price():
    assert filled(extract(pages_of(shop, PRICED), PRICED[:3], ("title", "price"))) == filled(PRICED)


def test_a_field_that_asks_for_the_offer_stays_empty_without_one():
    rows = {(title, price * (n % 4 != 3)) for n, (title, price) in enumerate(PRICED)}
    assert filled(extract(pages_of(shop, PRICED), PRICED[:3], ("title", "sale_price"))) == filled(rows)


@pytest.mark.parametrize(("field", "spelling"), [("was", "${}.00"), ("saving", "$2.{}5")])
def test_a_full_price_is_no_other_figure_of_an_offer(field, spelling):
    figures = [spelling.format(n + 40 * (field == "was")) * (n % 4 != 3 and n != 8) for n in range(len(TITLES))]
    rows = list(zip(TITLES, figures, strict=True))
    assert filled(extract(pages_of(shop, PRICED), rows[:3], ("title", field))) == filled(rows)


def test_of_two_prices_in_other_markup_neither_is_guessed():
    later = {"/99.html": "<h1>Odd One</h1><div class=cost><p>$30.00</p><p>$20.00</p></div>"}
    assert ("Odd One", "$30.00") not in extract(pages_of(shop, PRICED), PRICED[:3], ("title", "price"), later)


def test_a_name_with_no_link_may_keep_the_links_class():
    rows = list(zip(TITLES[:12], NAMES, strict=False))
    items = (
        f"<div><p>{title}</p><ul><li><{tag} class=user>{name}</{tag}><li>{NAMES[-n - 1]}</ul></div>"
        for n, (title, name) in enumerate(rows)
        for tag in ["span" if n % 4 == 3 else "a"]
    )
    assert extract("".join(items), rows[:3], ("title", "who")) == set(rows)
