from dipre_spider.extraction.schema import Schema
from dipre_spider.store import relations, runs
from dipre_spider.task import Task


def test_crawls_that_end_together_learn_one_after_the_other(any_user):
    with any_user.store() as database:
        relation = database.write(relations.save, "books", Task(Schema(("title",)), ()))
        first, second = (database.write(runs.begin, relation.id, "crawl") for _ in range(2))
        assert database.write(runs.take_turn_to_learn, relation.id, first)
        assert not database.write(runs.take_turn_to_learn, relation.id, second)
        database.write(runs.end, first, "finished")
        assert database.write(runs.take_turn_to_learn, relation.id, second)
