"""The words that often stand beside a value. Where the value is missing, they move into its place."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from dipre_spider.extraction.cuts import LIST_SEPARATOR, SPACED_MARK
from dipre_spider.extraction.hits import Hit
from dipre_spider.extraction.labels import text_after, wording
from dipre_spider.extraction.page import LINE

_BETWEEN_ITEMS = re.compile(rf"{LIST_SEPARATOR.pattern}|{SPACED_MARK.pattern}")


def strangers(examples: Collection[str], hits: Sequence[Hit]) -> list[str]:
    own = Counter(wording(hit.value) for hit in hits)
    beside = Counter(map(_next_item, hits)) | Counter(_item_before(hit) for hit in hits if not hit.after)
    given = set(map(wording, examples))
    often = (words for words, count in beside.most_common(30) if count > max(own[words], 1) and words not in given)
    are_codes = all(len(value) < 6 and not value[0].isdigit() for value in examples)  # a title may be a number
    return [words for words in often if any(map(str.isalpha, words)) or (words and are_codes)]


def _next_item(hit: Hit) -> str:
    items = (wording(item) for item in _BETWEEN_ITEMS.split(hit.piece.text[hit.end : hit.end + 80]))
    return next(filter(None, items), "") or wording(text_after(hit.piece))


def _item_before(hit: Hit) -> str:
    """What would be last in its line, or the last line, without the value."""
    piece = hit.piece
    if not hit.start and piece.unit == LINE and 0 < piece.index == piece.count - 1:
        return wording(piece.page.pieces(piece.element, LINE)[-2].text[:80])
    return next(filter(None, map(wording, reversed(SPACED_MARK.split(hit.before[-80:])[1:]))), "")
