"""The words that often follow a value. Where the value is missing, they move up into its place."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from dipre_spider.extraction.cuts import LIST_SEPARATOR, SPACED_MARK
from dipre_spider.extraction.hits import Hit
from dipre_spider.extraction.labels import text_after, wording

_BETWEEN_ITEMS = re.compile(rf"{LIST_SEPARATOR.pattern}|{SPACED_MARK.pattern}")


def strangers(examples: Collection[str], hits: Sequence[Hit]) -> list[str]:
    own, following = Counter(wording(hit.value) for hit in hits), Counter(map(_next_item, hits))
    given = set(map(wording, examples))
    often = (words for words, count in following.most_common(30) if count > max(own[words], 1) and words not in given)
    are_codes = all(len(value) < 6 and not value[0].isdigit() for value in examples)  # a title may be a number
    return [words for words in often if any(map(str.isalpha, words)) or (words and are_codes)]


def _next_item(hit: Hit) -> str:
    items = (wording(item) for item in _BETWEEN_ITEMS.split(hit.piece.text[hit.end : hit.end + 80]))
    return next(filter(None, items), "") or wording(text_after(hit.piece))
