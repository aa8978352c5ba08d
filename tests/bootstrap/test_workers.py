import time

from dipre_spider.bootstrap.workers import Workers


def test_work_is_sent_as_it_was_when_submitted():
    prices = {"tea": 1}
    with Workers(1) as workers:
        workers.submit(time.sleep, [0.2])
        as_task, as_input = workers.submit(prices.get, ["tea"]), workers.submit(len, [prices])
        prices.update(tea=2, rice=3)
        assert as_task.result() == as_input.result() == [1]
