from dipre_spider.extraction.schema import Schema
from dipre_spider.store import pages, queue, relations
from dipre_spider.task import Task

URL = "http://books.test/"


def store_page(connection, relation):
    queue.add_links(connection, relation.id, [queue.Link(URL, "default", 0, 0)])
    ids, content = (queue.page_id(relation.id, URL), queue.site_id(relation.id, URL)), queue.Content(7, 0, "", "", b"")
    queue.commit(connection, relation.id, [queue.Outcome(*ids, {"state": queue.FETCHED}, content)])


def test_a_shared_body_outlives_one_relation_while_another_is_storing_it(pg_user):
    with pg_user.store() as database:
        old, new = (database.write(relations.save, name, Task(Schema(("title",)), ())) for name in ("old", "new"))
        database.write(store_page, old)
        with database.engine.begin() as crawl:
            store_page(crawl, new)
            pg_user.dipre("delete", "--relation", "old", "--yes")
        assert [version.url for version in database.read(pages.all_versions, new.id)] == [URL]
        assert database.write(relations.remove, new) == 1
