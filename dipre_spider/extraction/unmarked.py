"""Readers for records in which a value lacks the examples' element: a name with no link, a price with no offer."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from selectolax.lexbor import LexborNode

from dipre_spider.extraction.clues import Clue, place_clues
from dipre_spider.extraction.cuts import LIST_SEPARATOR, Cut
from dipre_spider.extraction.cutting import form_of, propose_cuts
from dipre_spider.extraction.grids import element_beside
from dipre_spider.extraction.hits import Hit, matches
from dipre_spider.extraction.labels import label_before
from dipre_spider.extraction.page import LINE, WHOLE, Page, Unit, ancestors
from dipre_spider.extraction.patterns import ANY_LINK, Reader
from dipre_spider.extraction.units import CURRENCY
from dipre_spider.extraction.visible import BLOCKS, raw_text

_MONEY = re.compile(CURRENCY)
_OFFER = re.compile("sale|special|offer|discounted|reduced|yourprice|ourprice|now|[现現特促]|折后|折後", re.I)
_ASKS_FOR_OFFER = re.compile("sale|special|offer|discount|reduced|[特促折]", re.I)
_MAX_BOX = 200  # characters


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
    return _of_parents(first, examples, [link.parent or link for link in links], Unit("run", tuple(sorted(stops))), cut)


def at_full_price(first: Reader, field: str, examples: Sequence[Hit]) -> list[Reader]:
    """Where all the examples are on offer, a record that is not has one price in the box that holds their two."""
    if not (first.is_within and (lone := _lone_price(examples))):
        return []
    if _ASKS_FOR_OFFER.search(field) or not all(map(_is_called_an_offer, examples)):
        return []
    prices = Cut(form=lone.form, nth=None)
    boxes = [box for hit in examples if (box := _price_box(hit, prices)) is not None]
    if len(boxes) < len(examples):
        return []
    guards = {each for hit, box in zip(examples, boxes, strict=True) for each in _lower_prices(hit, box, prices)}
    cut = replace(lone, form="".join(sorted(guards)) + lone.form)
    return [reader for reader in _of_parents(first, examples, boxes, WHOLE, cut) if reader.by_name]


def _lower_prices(hit: Hit, box: LexborNode, prices: Cut) -> Iterator[str]:
    """Regexes that rule out the box's lesser amounts, such as "from $2" and "$4 shipping", by their words."""
    text = _box_text(box)
    for start, end in prices.spans(text):
        if _amount(text[start:end]) < _amount(hit.value):
            if word := re.search(r"[^\W\d]{2,20}:? ?$", text[:start]):
                yield f"(?<!{re.escape(word[0])})"
            elif word := re.match(r" ?[^\W\d]{2,20}", text[end:]):
                yield rf"(?!\D{{0,4}}[\d.,]+{re.escape(word[0])})"


def on_offer(first: Reader, examples: Sequence[Hit]) -> list[Reader]:
    """Where each example is the only price in its box, a record on offer has that one struck out, and a new one."""
    if not (first.is_within and (lone := _lone_price(examples))):
        return []
    parents = filter(None, (hit.piece.element.parent for hit in examples))
    boxes = [box for box in parents if len(text := _box_text(box)) <= _MAX_BOX and lone.spans(text)]
    readers = _of_parents(first, examples, boxes, LINE, lone) if len(boxes) == len(examples) else []
    return [replace(reader, clues=(*reader.clues, Clue("reduced", "yes"))) for reader in readers if reader.by_name]


def _lone_price(examples: Sequence[Hit]) -> Cut | None:
    """The cut for a text's only price, if the examples are prices."""
    values = [hit.value for hit in examples]
    form = form_of(values) if values and all(map(_MONEY.search, values)) else ""
    return Cut(form=form, lone=True) if form else None


def _box_text(box: LexborNode) -> str:
    return " ".join(raw_text(box).split())


def _is_called_an_offer(hit: Hit) -> bool:
    names = [hit.piece.element.attrs.get(name) or "" for name in ("class", "id")]
    label = hit.before[-20:].replace(" ", "") or label_before(hit.piece, 0)
    return _OFFER.search(" ".join([*names, label])) is not None


def _price_box(hit: Hit, prices: Cut) -> LexborNode | None:
    """The nearest named element around the price that has a higher one too."""
    for node in islice(ancestors(hit.piece.element), 5):
        if len(text := _box_text(node)) > _MAX_BOX:
            break
        dearest = max((_amount(text[start:end]) for start, end in prices.spans(text)), default=0)
        if dearest > _amount(hit.value) and (node.attrs.get("class") or node.attrs.get("id")):
            return node
    return None


def _amount(price: str) -> int:
    """Enough to compare prices that are written alike."""
    return int(re.sub(r"[.,]\d\d?\b|\D", "", price)[:18] or 0)


def _of_parents(
    first: Reader, examples: Sequence[Hit], parents: Sequence[LexborNode], unit: Unit, cut: Cut
) -> list[Reader]:
    """A reader for these elements around the examples, if they are of one kind."""
    tags = {parent.tag or "" for parent in parents}
    wholes = (hit.piece.page.pieces(parent, WHOLE)[0] for hit, parent in zip(examples, parents, strict=True))
    shared = set[Clue].intersection(*map(place_clues, wholes))
    clues = sorted(clue for clue in shared if clue.kind == "path" or (clue.kind in {"tag", "name"} and clue.level < 2))
    reader = Reader(min(tags), unit, tuple(clues), cut)
    return [replace(reader, side=first.side, reach=first.reach)] if len(tags) == 1 else []
