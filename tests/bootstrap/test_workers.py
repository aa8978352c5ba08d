import time

from dipre_spider.bootstrap.workers import Workers


def test_a_task_is_sent_as_it_was_when_submitted():
    prices = {"tea": 1}
    with Workers(1) as workers:
        workers.submit(time.sleep, [0.2])
        waiting = workers.submit(prices.get, ["tea"])
        prices["tea"] = 2
        assert waiting.result() == [1]
