"""The values that known tuples offer to ask for."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable

from dipre_spider.extraction.folding import CJK
from dipre_spider.extraction.patterns import Values

_WORD = re.compile(rf"[{CJK}]{{2}}|[^\W_{CJK}]{{3,}}")
_MAX_VALUES = 20_000  # for each field
_MAX_LENGTH = 200


class Vocabulary:
    """Each field's whole values and single words, with how often they stand, and a row that each stands in."""

    def __init__(self) -> None:
        self._counts: dict[tuple[int, bool], Counter[str]] = defaultdict(Counter)
        self._rows: dict[tuple[int, bool], dict[str, Values]] = defaultdict(dict)

    def add(self, row: Values) -> None:
        for field, value in enumerate(row):
            words = _WORD.findall(value[:_MAX_LENGTH])
            for by_word, values in ((False, [value]), (True, words if words != [value] else [])):
                counts, rows = self._counts[field, by_word], self._rows[field, by_word]
                for item in values:
                    if 0 < len(item) <= _MAX_LENGTH and (item in counts or len(counts) < _MAX_VALUES):
                        counts[item] += 1
                        rows[item] = row

    def best(self, field: int, is_new: Callable[[str], bool], *, by_word: bool, latest: bool) -> str | None:
        """The commonest or the latest of the values that `is_new` takes."""
        counts = self._counts[field, by_word]
        values = reversed(counts) if latest else sorted(counts, key=counts.__getitem__, reverse=True)
        return next(filter(is_new, values), None)

    def row_of(self, field: int, value: str, *, by_word: bool) -> Values:
        return self._rows[field, by_word][value]
