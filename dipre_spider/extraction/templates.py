"""Whether a page is built like the examples' pages, judged by the classes and short texts that those share."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from ahocorasick_rs import BytesAhoCorasick, Implementation

from dipre_spider.extraction.clues import Clue
from dipre_spider.extraction.documents import digest
from dipre_spider.extraction.page import Page

Template = tuple[str, ...]

SAME_TEMPLATE = Clue("template", "")

_MARKS = re.compile(rb"""(\b(?:class|id)=["'][^"'<>]{2,60}["'])|>\s*([^<>\s][^<>\n]{1,38}[^<>\s])\s*<""")
_NAMES = b"class=", b"id="
_FEWEST, _MOST = 8, 64
_ALIKE = 0.7  # the share of the marks that a page needs


def template_of(pages: Iterable[Page]) -> Template:
    """A fair sample of the marks that all the pages have; none if they are too few to go by."""
    each = list(map(_marks, pages))
    shared = set.intersection(*each)
    # Long texts on one subject share some words by chance.
    is_prose = 4 * len(shared) < min(map(len, each)) and not any(mark.startswith(_NAMES) for mark in shared)
    marks = sorted(shared, key=digest)[:_MOST]
    return tuple(sorted(mark.decode() for mark in marks)) if len(marks) >= _FEWEST and not is_prose else ()


def most_alike(homes: Collection[Page], pages: Sequence[Page], place: str) -> list[Page]:
    """The pages that are surely of the kind of `homes`. What all pages have, such as a menu, says nothing of that.

    Records differ too, in optional parts. So a page may lack a little, if it has the `place` of the examples.
    """
    shared = set.intersection(*map(_marks, homes))
    telling = shared - shared.intersection(*map(_marks, pages))
    half = max(len(telling), _FEWEST) / 2
    lacking = ((page, len(telling - _marks(page))) for page in pages)
    alike = [page for page, count in lacking if count <= half or (count <= len(shared) / 10 and page.select(place))]
    # On the examples' own pages alone, all readers do equally well.
    return alike if len(alike) > len(homes) else [page for page in pages if page in homes or page.select(place)]


def _marks(page: Page) -> set[bytes]:
    if "marks" not in page.memo:
        page.memo["marks"] = {name or text for name, text in _MARKS.findall(page.source)}
    marks: set[bytes] = page.memo["marks"]
    return marks


@lru_cache(maxsize=64)
def _automaton(template: Template) -> BytesAhoCorasick:
    return BytesAhoCorasick([mark.encode() for mark in template], implementation=Implementation.DFA)


def is_built_on(page: Page, template: Template) -> bool:
    found = _automaton(template).find_matches_as_indexes(page.source, overlapping=True) if template else ()
    return len({number for number, _, _ in found}) >= _ALIKE * len(template)
