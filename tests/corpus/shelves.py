"""Pages for the corpus tests, and a quick way to store them."""

import random
import time

from dipre_spider.extraction.documents import digest, pack
from dipre_spider.extraction.schema import Schema
from dipre_spider.store import queue, relations
from dipre_spider.task import Task

ROOT = "http://pages.example/"
SUBJECTS = {
    "sky": "telescope galaxy orbit comet planet nebula eclipse meteor quasar asteroid lunar solar".split(),
    "food": "recipe butter oven flour garlic simmer pastry sauce onion dough roast vinegar".split(),
    "法": "法院 合同 律师 诉讼 证据 判决 被告 原告 仲裁 赔偿 条款 法官".split(),
}


def page(title, text):
    return f'<meta charset="utf-8"><title>{title}</title><nav><a href="/index.html">Homeward</a></nav><p>{text}</p>'


def subject_pages(**sizes):
    """So many pages on each subject, none a near-duplicate of another."""
    rng = random.Random(0)
    return {
        f"{subject}{n}.html": page(f"Note {n}", " ".join([*rng.choices(SUBJECTS[subject], k=15), f"own{n} " * 3]))
        for subject, size in sizes.items()
        for n in rng.sample(range(10_000), size)
    }


def store_pages(database, pages, name="notes", topic=""):
    """Store or replace pages through the calls that a crawl makes, and return their relation."""
    relation = database.write(relations.save, name, Task(Schema(()), (), topic=topic))
    database.write(queue.add_links, relation.id, [queue.Link(ROOT + path, "default", 1, 1) for path in pages])
    outcomes = [
        queue.Outcome(
            queue.page_id(relation.id, ROOT + path),
            queue.site_id(relation.id, ROOT),
            {"state": queue.FETCHED, "checked_at": time.time()},
            queue.Content(digest(html), len(html), "utf-8", "", pack(html.encode())),
            revises=True,
        )
        for path, html in pages.items()
    ]
    database.write(queue.commit, relation.id, outcomes)
    return relation


def paths(found):
    """The paths of a search's hits, or of any list of pages."""
    return [hit["url"].rpartition("/")[2] for hit in (found["hits"] if isinstance(found, dict) else found)]
