from sqlalchemy import select

from dipre_spider.store.bulk import insert_new, update_by_id
from dipre_spider.store.tables import pages, tuples

TEXTS = ["", "a'b\\c\"d %s %(x)s", "红楼梦 😀\n", "null", "{1,2}"]
NOTES = [b"", None, bytes(range(256)), b"\\x00", b"\0" * 70_000]


def test_values_come_back_as_they_went(any_user):
    page = {"relation_id": 1, "site_id": 1, "source": "", "depth": 0, "state": "queued", "sequence": 0}
    ids = [(1 << 63) - 1 - n for n in range(5)]
    rows = [
        {**page, "id": n, "url": t, "note": b, "priority": 0.1 + 0.2} for n, t, b in zip(ids, TEXTS, NOTES, strict=True)
    ]
    row = {"relation_id": 1, "status": "accepted", "confidence": 1, "position": 0, "signature": 0}
    details = [None, {"lists": {"a": TEXTS}}]
    with any_user.store() as database:
        database.write(insert_new, pages, rows)
        database.write(insert_new, pages, [{**rows[0], "url": "ignored"}])
        database.write(update_by_id, pages, [{"target": ids[1], "etag": "old"}, {"target": ids[1], "etag": "new"}])
        database.write(insert_new, tuples, [{**row, "id": n, "details": d} for n, d in enumerate(details)])
        stored = database.read(lambda connection: connection.execute(select(pages).order_by(pages.c.id.desc())).all())
        query = select(tuples.c.details, tuples.c.details.is_(None)).order_by(tuples.c.id)
        assert database.read(lambda connection: connection.execute(query).all()) == [(None, True), (details[1], False)]
    assert [{name: getattr(got, name) for name in rows[0]} for got in stored] == rows
    assert [(got.etag, got.answers) for got in stored[:2]] == [(None, True), ("new", True)]
