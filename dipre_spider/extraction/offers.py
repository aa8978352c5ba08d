"""Readers for a price where the examples are all on offer and a record is not, or the reverse."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from selectolax.lexbor import LexborNode

from dipre_spider.extraction.clues import Clue
from dipre_spider.extraction.cuts import Cut
from dipre_spider.extraction.cutting import form_of
from dipre_spider.extraction.hits import Hit
from dipre_spider.extraction.labels import label_before
from dipre_spider.extraction.page import LINE, WHOLE, ancestors
from dipre_spider.extraction.patterns import Reader
from dipre_spider.extraction.units import CURRENCY
from dipre_spider.extraction.unmarked import of_parents
from dipre_spider.extraction.visible import raw_text

_MONEY = re.compile(CURRENCY)
_OFFER = re.compile("sale|special|offer|discounted|reduced|yourprice|ourprice|now|[现現特促]|折后|折後", re.I)
_ASKS_FOR_OFFER = re.compile("sale|special|offer|discount|reduced|[特促折]", re.I)
_MAX_BOX = 200  # characters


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
    return [reader for reader in of_parents(first, examples, boxes, WHOLE, cut) if reader.by_name]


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
    readers = of_parents(first, examples, boxes, LINE, lone) if len(boxes) == len(examples) else []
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
