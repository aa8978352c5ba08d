"""What the commands say about candidates, gone rows, pages and patterns."""

import re
from dataclasses import replace

from dipre_spider import api
from dipre_spider.extraction.cuts import CLAUSE, Cut
from dipre_spider.extraction.schema import Schema
from dipre_spider.operations.patterns import describe_reader
from dipre_spider.operations.why import doubt_of, find_rows
from dipre_spider.store import patterns, relations
from tests.support.books import FIELDS, book_list, links, make_books, paged

BOOKS = make_books(30)
TIME = r"\d{4}-\d\d-\d\dT[\d:]+Z"


def crawl_with_candidates(user, serve):
    """Two whole rows lie apart from the seeds, among six that lack their author."""
    nameless = "".join(f"<li><h3>{title}</h3></li>" for _, title in BOOKS[17:23])
    site = serve(
        {
            "/novels/a.html": book_list(BOOKS[:15]) + links(["/poems/a.html"]),
            "/poems/a.html": book_list(BOOKS[15:17]).replace("</ul>", f"{nameless}</ul>"),
        }
    )
    return site, user.crawl(site.root + "/novels/a.html", seeds=user.seeds(FIELDS, BOOKS[:3])).stderr


def test_the_advice_counts_only_whole_candidates_and_is_silent_at_none(any_user, serve):
    site, said = crawl_with_candidates(any_user, serve)
    assert any_user.json("status")["rows"]["candidate"] == 8
    assert f"! 2 complete rows are only candidates, such as those on {site.root}/poems/a.html" in said
    any_user.dipre("reject", BOOKS[15][1])
    assert "! 1 complete row is only a candidate" in any_user.dipre("status").stdout
    any_user.dipre("reject", BOOKS[16][1])
    assert any_user.json("status")["advice"] == []


def test_why_gives_a_candidates_doubt(user, serve):
    crawl_with_candidates(user, serve)
    assert (
        "Its page's URL is unlike those of the pages that taught its pattern." in user.dipre("why", BOOKS[15][1]).stdout
    )
    assert "It has no author." in user.dipre("why", BOOKS[20][1]).stdout
    assert user.json("why", BOOKS[5][1])[0]["doubt"] is None
    with user.store() as database:
        relation = database.read(relations.get, None)
        [pattern], [row] = database.read(patterns.every, relation.id), database.read(find_rows, relation, BOOKS[15])
    assert doubt_of(Schema(FIELDS), row, pattern.definition, 0.5) == "Too little speaks for its pattern."
    odd = row._replace(values=("12.50", row.values[1]))
    assert doubt_of(Schema(FIELDS), odd, pattern.definition, 0.9).startswith("Its author looks unlike")


def test_a_change_at_the_end_of_a_long_value_is_shown(user, serve):
    author, start = BOOKS[9][0], BOOKS[9][1] + ", and what came of it" * 4
    site = serve({"/index.html": book_list([*BOOKS[:9], (author, f"{start} in May")])})
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]), key="author")
    site.pages["/index.html"] = book_list([*BOOKS[:9], (author, f"{start} in June")])
    user.crawl(relation="books")
    assert "…it in May → …it in June" in user.dipre("changes").stdout


def test_a_seed_that_was_misread_is_reported_with_the_likely_cause(user, serve):
    rows = [*BOOKS[:9], ("Oğuz Atay", "Şiirler")]
    seeds = user.seeds(FIELDS, [*rows[:3], rows[9]])
    seeds.write_bytes(seeds.read_text(encoding="utf-8").encode("cp1254"))
    assert "save the seeds file as UTF-8" in user.crawl(serve({"/index.html": book_list(rows)}), seeds=seeds).stderr
    assert user.table() == set(rows)


def test_why_says_where_and_when_a_gone_row_was_last_seen(any_user, serve):
    site = serve(paged(BOOKS))
    any_user.crawl(site, seeds=any_user.seeds(FIELDS, BOOKS[:3]))
    fetched_at = any_user.json("why", BOOKS[-1][1])[0]["evidence"][0]["fetched_at"]
    del site.pages["/p5.html"]
    site.pages["/p4.html"] = book_list(BOOKS[21:25])
    any_user.crawl(relation="books")
    said = any_user.dipre("why", BOOKS[-1][1]).stdout
    assert f"Last read from {site.root}/p5.html, as fetched {fetched_at}." in said
    assert re.search(f"That page answered HTTP 404 at {TIME}", said)
    assert re.search(f"p4.html.* That page had changed by {TIME}", any_user.dipre("why", BOOKS[20][1]).stdout)


def test_status_names_missing_pages_and_says_what_a_sources_rows_count(user, serve):
    dead = [f"/dead{n:02}.html" for n in range(22)]
    site = serve({"/index.html": book_list(BOOKS) + links([*dead, "/copy.html"]), "/copy.html": book_list(BOOKS)})
    user.crawl(site, seeds=user.seeds(FIELDS, BOOKS[:3]))
    said = user.dipre("status").stdout
    assert said.count("HTTP 404") == 20
    assert "and 2 more, which --failures lists" in said
    assert "rows read" in said
    assert "A row is read once for each page that shows it." in said
    assert re.findall(r"/dead\d+.html", user.dipre("status", "--failures").stdout) == dead
    assert user.json("status", "--failures", 1)["missing_pages"] == [{"url": site.root + dead[0], "cause": "HTTP 404"}]


def test_site_is_suggested_only_where_it_tells_rows_apart(user, serve):
    twins = [("Ann Lee", "First Light"), ("Ann Lee", "Second Wind"), ("Bo Yin", "Third Man"), ("Bo Yin", "Far Off")]
    sites = [serve({"/index.html": book_list(BOOKS[:9] + own)}) for own in (twins[:3], twins[3:])]
    user.crawl(*sites, seeds=user.seeds(FIELDS, BOOKS[:3]))
    assert "--site" not in user.dipre("reject", "Ann Lee", status=2).stderr
    assert "--site" in user.dipre("reject", "Bo Yin", status=2).stderr
    said = user.dipre("reject", "Ann Lee", "--site", sites[1].name, status=2).stderr
    assert f"No such row is on {sites[1].name}" in said
    assert f"(Ann Lee, First Light) on {sites[0].name}" in said


def test_a_cut_is_put_in_words():
    [pattern] = api.learn([book_list(BOOKS)], [dict(zip(FIELDS, book, strict=True)) for book in BOOKS[:3]]).patterns
    reader = replace(pattern.columns[1].readers[0], cut=Cut(prefix=".0. ", suffix=CLAUSE))
    assert describe_reader(reader).endswith('h3, the text after ".<number>. " and before punctuation')
