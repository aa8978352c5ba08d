"""A site may build some of its record pages otherwise than the seeds' pages."""

from tests.extraction.test_look_alikes import table_of
from tests.extraction.test_other_fields import NAMES, TITLES, pages_of
from tests.support.situations import extract

ROWS = [(title, NAMES[n], f"${n + 11}.50") for n, title in enumerate(TITLES[:12])]
FIELDS = "title", "who", "cost"


def test_one_seed_is_enough_for_a_second_template():
    def page(n, title, name, price):
        if n % 3 == 2:
            return f"<h2>{title}</h2><ul><li>Was $99.00<li>Maker: {name}</ul><em class=now>{price}</em>{more}"
        return f"<h1>{title}</h1><p class=by>{name}</p><span class=price>{price}</span>{more}"

    more = "<div>Post: $2.50</div>" * 20

    assert table_of(pages_of(page, ROWS), tuple(ROWS[:3]), FIELDS) == set(ROWS)


def test_a_label_with_marks_in_it_may_head_a_column_in_another_template():
    rows = [(title, f"978000000{n + 1000}", f"May {n + 1}, 2009") for n, title in enumerate(TITLES[:12])]

    def page(n, title, isbn, day):
        if n % 4 == 3:
            return f"<h1>{title}</h1><table><tr><th>ISBN-13<th>Pub. Date<tr><td>{isbn}<td>{day}</table>"
        return f"<h1>{title}</h1><p><b>ISBN-13:</b> {isbn}</p><p><b>Pub. Date:</b> {day}</p>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "code", "day")) == set(rows)


def test_own_pages_are_learned_where_related_items_show_the_seeds_first():
    def page(n, title, name, price):
        related = "".join(f"<tr><td><a>{a}</a><td>{b}<td>{c}" for a, b, c in (ROWS[:4] if n > 9 else ROWS[10:]))
        own = f"<div><font size=5>{title}</font></div><div><font size=5>Facts</font></div><p>By {name} at {price}</p>"
        return f"{own}<table>{related}</table>"

    assert table_of(pages_of(page, ROWS), tuple(ROWS[:3]), FIELDS) == set(ROWS)


def test_a_word_that_the_seeds_titles_share_does_not_keep_a_pattern_to_their_addresses():
    rows = [(f"{'Senior' if n < 3 else 'Junior'} {title}", NAMES[n]) for n, title in enumerate(TITLES)]
    pages = {f"/{a.lower().replace(' ', '-')}.html": f"<div><h2>{a}</h2><p><i>{b}</i></p></div>" for a, b in rows}
    assert table_of(pages, tuple(rows[:3]), ("title", "who")) == set(rows)


def test_a_chinese_label_may_stand_in_brackets_in_another_template():
    rows = [(title, "赵钱孙李"[n % 4] + "小文大山一舟"[n % 5 :][:2]) for n, title in enumerate(TITLES[:12])]

    def page(n, title, name):
        return f"<h1>{title}</h1>" + (f"<p>【导　演】{name}</p>" if n % 4 == 3 else f"<ul><li>导演：<a>{name}</a></ul>")

    assert extract(pages_of(page, rows), rows[:3], ("title", "who")) == set(rows)


def test_a_label_may_stand_on_the_line_above_its_value_in_another_template():
    def page(n, title, name, price):
        if n % 4 == 3:
            return f"<h1>{title}</h1><p><b>Maker:</b><br>{name}<br><br><b>Cost:</b><br>{price}</p>"
        return f"<h1>{title}</h1><dl><dt>Maker:<dd>{name}<dt>Cost:<dd>{price}</dl>"

    assert extract(pages_of(page, ROWS), ROWS[:3], FIELDS) == set(ROWS)


def test_a_date_is_looked_up_under_the_rest_of_its_fields_name():
    rows = [(title, f"May {n + 1}, 2009") for n, title in enumerate(TITLES[:12])]
    pages = pages_of(lambda n, t, day: f"<h1>{t}</h1><p>{'Posted:' if n == 7 else '<b>Listed:</b>'} {day}</p>", rows)
    pages["/7.html"] = pages["/7.html"].replace("p>", "div>")
    assert extract(pages, rows[:3], ("title", "date_posted")) == set(rows)


def test_a_heading_that_one_seed_lacks_still_reads_better_than_the_title():
    rows = [(title + ", Part Two" * (n % 4 == 3), name) for n, (title, name, _) in enumerate(ROWS)]

    def page(n, title, name):
        heading = f"<h2 class=t>{title}</h2>" if n == 2 else f"<h1>{title}</h1>"
        return f"<title>{title}, {name}, ({n}) - Shop</title>{heading}<p>Maker: {name}</p>"

    assert extract(pages_of(page, rows), rows[:3], ("title", "who")) == set(rows)


def test_a_label_that_has_lost_its_value_does_not_take_the_next_line():
    rows = [(title, "" if n == 7 else name, price) for n, (title, name, price) in enumerate(ROWS)]
    page = "<h1>{1}</h1><p>Cost: {3}<br>Maker: {2}<br>Ships Free</p>".format
    assert extract(pages_of(page, rows), rows[:3], ("title", "maker", "cost")) == set(rows)
