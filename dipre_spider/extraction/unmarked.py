"""Readers for records in which a value lacks the examples' element, as a name with no link does."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from selectolax.lexbor import LexborNode

from dipre_spider.extraction.clues import Clue, place_clues
from dipre_spider.extraction.cuts import LIST_SEPARATOR, Cut
from dipre_spider.extraction.cutting import propose_cuts
from dipre_spider.extraction.grids import element_beside
from dipre_spider.extraction.hits import Hit, matches
from dipre_spider.extraction.page import WHOLE, Page, Unit
from dipre_spider.extraction.patterns import ANY_LINK, Reader
from dipre_spider.extraction.visible import BLOCKS


def as_span(first: Reader) -> list[Reader]:
    """A name that has no page may stand in a span, where the others have their link."""
    is_named = any(clue.kind in {"name", "label"} and clue.level < 2 for clue in first.clues)
    if not (first.tag == "a" and first.unit.visible and is_named):
        return []
    clues = [clue for clue in first.clues if clue.kind != "link"] + [c for c in first.hints if c.kind == "after"]
    return [replace(first, tag="span", clues=tuple(clues))]


def with_spans(anchor: Reader, pages: Collection[Page]) -> Reader:
    """The same for an anchor, which has no fallbacks. If many spans have its class, they hold other things."""
    if not (anchor.tag == "a" and anchor.unit.visible and anchor.by_name) or anchor.positional:
        return anchor
    wider = replace(anchor, tag=ANY_LINK)
    links, both = (sum(len(matches(page, reader).hits) for page in pages) for reader in (anchor, wider))
    return wider if both <= 1.25 * links else anchor


def without_link(first: Reader, examples: Sequence[Hit]) -> list[Reader]:
    """A site links only the names that it has a page for. The others follow the same words, as plain text."""
    links = [hit.piece.element for hit in examples]
    if first.tag != "a" or not (first.unit.visible and first.cut.whole and first.is_within) or len(links) < 2:
        return []
    lines = []
    for link, hit in zip(links, examples, strict=True):
        before, after = (re.sub(r"\s+", " ", (node and node.text_content) or "") for node in (link.prev, link.next))
        before, after = before.lstrip(), "" if LIST_SEPARATOR.fullmatch(after) else after
        lines.append(((before + hit.value + after).rstrip(), (len(before), len(before + hit.value))))
    led_in = (cut for cut, _ in propose_cuts(lines, borrowed=False) if any(map(str.isalpha, cut.prefix)))
    cut = next((cut for cut in led_in if not cut.optional_prefix and cut.nth in {0, -1} and not cut.split), None)
    if cut is None:
        return []
    beside = (element_beside(link, forward=forward) for link in links for forward in (True, False))
    stops = {"a", *(node.tag or "" for node in beside if node)} - BLOCKS
    return of_parents(first, examples, [link.parent or link for link in links], Unit("run", tuple(sorted(stops))), cut)


def of_parents(
    first: Reader, examples: Sequence[Hit], parents: Sequence[LexborNode], unit: Unit, cut: Cut
) -> list[Reader]:
    """A reader for these elements around the examples, if they are of one kind."""
    tags = {parent.tag or "" for parent in parents}
    wholes = (hit.piece.page.pieces(parent, WHOLE)[0] for hit, parent in zip(examples, parents, strict=True))
    shared = set[Clue].intersection(*map(place_clues, wholes))
    clues = sorted(clue for clue in shared if clue.kind == "path" or (clue.kind in {"tag", "name"} and clue.level < 2))
    reader = Reader(min(tags), unit, tuple(clues), cut)
    return [replace(reader, side=first.side, reach=first.reach)] if len(tags) == 1 else []
