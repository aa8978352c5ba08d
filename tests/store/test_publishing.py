"""What counts as a change when a row's identity changes."""

from dipre_spider.extraction.schema import Schema
from dipre_spider.store import publishing, relations, runs
from dipre_spider.store.publishing import Entry
from dipre_spider.task import Task
from tests.support.books import FIELDS, book_list, make_books

BOOKS = make_books(12)


def test_a_new_key_changes_only_the_rows_that_it_merges(any_user):
    (any_user.folder / "books.html").write_text(book_list([*BOOKS, ("Some One", BOOKS[8][1])]))
    any_user.dipre("import", "books.html", "--seeds", any_user.seeds(FIELDS, BOOKS[:3]))
    assert "12 rows (1 added, 2 gone)" in any_user.dipre("learn", "--key", "title").stdout
    assert {(change["before"] or change["after"])["title"] for change in any_user.json("changes")} == {BOOKS[8][1]}
    assert [row["status"] for row in any_user.json("why", BOOKS[5][1])] == ["accepted"]
    kept, merged, _ = any_user.json("why", BOOKS[8][1])
    assert (kept["status"], merged["status"]) == ("accepted", "gone")
    assert merged["last_seen"]["since"].startswith("That page is unchanged")


def test_a_rejected_row_leaves_the_table_but_no_twin(user):
    (user.folder / "books.html").write_text(book_list(BOOKS))
    user.dipre("import", "books.html", "--seeds", user.seeds(FIELDS, BOOKS[:3]))
    assert "1 gone" in user.dipre("reject", BOOKS[5][1]).stdout
    assert [row["status"] for row in user.json("why", BOOKS[5][1])] == ["rejected"]


def publish(user, schema, *rows):
    """Each row is an identity and a site, with the same values. Returns the changes, and the statuses stored."""
    entries = [Entry(name, BOOKS[0], "accepted", 0.9, 0, site, None, None, None, [], False) for name, site in rows]
    with user.store() as database:
        relation = database.write(relations.save, "books", Task(schema, ()))
        run_id = database.write(runs.begin, relation.id, "learn")
        counts = database.write(publishing.publish_tuples, relation.id, run_id, schema, entries)
    changes = {name: count for name, count in counts.items() if name.startswith("rows ")}
    return changes, sorted(status for (status,) in user.sql("SELECT status FROM dipre_tuples"))


def test_a_gone_row_that_comes_back_under_another_identity_is_added(user):
    publish(user, Schema(FIELDS), ("old", "a.example"))
    assert publish(user, Schema(FIELDS)) == ({"rows gone": 1}, ["gone"])
    assert publish(user, Schema(FIELDS), ("new", "b.example")) == ({"rows added": 1}, ["accepted"])


def test_equal_values_on_another_site_are_another_per_site_row(user):
    schema = Schema(FIELDS, per_site=(0,))
    publish(user, schema, ("a", "a.example"))
    assert publish(user, schema, ("b", "b.example")) == ({"rows added": 1, "rows gone": 1}, ["accepted", "gone"])


def test_a_shifted_confidence_reaches_rows_and_evidence_and_is_no_change(any_user):
    (any_user.folder / "books.html").write_text(book_list(BOOKS))
    any_user.dipre("import", "books.html", "--seeds", any_user.seeds(FIELDS, BOOKS[:3]))

    def stored():
        queries = (f"SELECT min(confidence) FROM dipre_{table}" for table in ("patterns", "tuples", "evidence"))
        return {any_user.sql(query)[0][0] for query in queries}

    assert stored() == {0.984}
    any_user.dipre("accept", BOOKS[5][1])
    assert stored() == {0.99} and any_user.json("changes") == []
    any_user.dipre("undo")
    assert stored() == {0.984}
