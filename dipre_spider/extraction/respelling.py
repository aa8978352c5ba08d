"""Spell an example as a site does, so that it can be learned from like any other.

A typed value is found by its meaning. A per-site value is unknown, so it is found by its type,
its label and its nearness to the example's other fields.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import islice
from math import log1p

from dipre_spider.extraction.alignment import reach
from dipre_spider.extraction.clues import measure
from dipre_spider.extraction.headers import column_header
from dipre_spider.extraction.hits import Hit
from dipre_spider.extraction.labels import wording
from dipre_spider.extraction.meanings import Amount, FieldType
from dipre_spider.extraction.mentions import mentions
from dipre_spider.extraction.page import WHOLE, Page, Piece, ancestors
from dipre_spider.extraction.patterns import Values
from dipre_spider.extraction.schema import Schema
from dipre_spider.extraction.units import unit_in_heading
from dipre_spider.extraction.visible import BLOCKS, is_struck, texts_beside

_NEARBY = 60  # numbers on each side of the example that are weighed
_OTHER_AMOUNT = re.compile(r"was|rrp|msrp|listprice|original|regular|save|shipping|delivery|原价|定价|市场价|运费|节省")


def heading_unit(piece: Piece) -> str:
    """The unit that a piece's column header or label names."""
    label = next(texts_beside(piece.nodes[0], forward=False), None)
    return unit_in_heading(column_header(piece)) or unit_in_heading((label.text_content or "")[-60:] if label else "")


def respell(example: Values, pages: Sequence[Page], schema: Schema) -> Values:
    anchor_field = max(schema.literal, key=lambda f: len(example[f]))
    anchors = [hit for page in pages for hit in mentions(page, example[anchor_field])[:12]]
    spelled = list(example)
    for f in {*schema.typed, *schema.per_site} - {anchor_field}:
        if f not in schema.per_site and any(mentions(page, example[f]) for page in {a.piece.page for a in anchors}):
            continue
        scored = [item for anchor in anchors for item in _scored(anchor, f, example[f], schema)]
        if scored:
            spelled[f] = min(scored)[1]
    return tuple(spelled)


def _scored(anchor: Hit, field: int, value: str, schema: Schema) -> Iterator[tuple[float, str]]:
    """The values near the anchor that could be the field's, each with a doubt."""
    kind, name = schema.type_of(field), wording(schema.fields[field])
    known = kind.meaning(value)
    for hit in _nearby(anchor, kind):
        unit = heading_unit(hit.piece) if kind.kind == "quantity" else ""
        meaning = kind.meaning(hit.value, unit)
        doubt = reach(anchor, hit) + log1p(abs(hit.piece.position - anchor.piece.position)) / 4 - len(hit.value) / 100
        if field not in schema.per_site:
            readings = meaning, kind.meaning(kind.clarified(hit.value, ","), unit)  # the mark is settled later
            if known is not None and any(_agree(reading, known) for reading in readings):
                yield doubt, hit.value
        elif hit.piece is not anchor.piece or hit.start >= anchor.end or hit.end <= anchor.start:
            label = measure(hit.piece, "column") or wording(hit.before) or measure(hit.piece, "label")
            classes = " ".join(node.attrs.get("class") or "" for node in islice(ancestors(hit.piece.element), 2))
            named = name in label[-20:] or name in wording(classes)
            bare = isinstance(meaning, Amount) and kind.kind == "money" and not meaning.unit
            other = any(map(is_struck, islice(ancestors(hit.piece.element), 3))) or _OTHER_AMOUNT.search(label[-12:])
            if hit.value == value:
                yield doubt - 3, hit.value
            elif (meaning is not None and not bare) or (named and (meaning is not None or kind.kind == "text")):
                yield doubt - 1.5 * named + 5 * bool(other) + 0.5 * (hit.spot < anchor.spot), hit.value


def _agree(first: object, second: object) -> bool:
    """A single digit is too coarse to stand for another number: there is a 3 near many a 3.4."""
    if isinstance(first, Amount) and isinstance(second, Amount):
        return first.agrees(second) and (first.low == second.low or abs(first.low) >= 10 * first.step)
    return first == second


def _nearby(anchor: Hit, kind: FieldType) -> Iterator[Hit]:
    page = anchor.piece.page
    if ("values", kind) not in page.memo:
        texts = (node for node in page.nodes if node.is_text_node and (node.text_content or "").strip())
        holders = (node for node in texts if kind.kind == "text" or re.search(r"\d", node.text_content or ""))
        page.memo["values", kind] = [(page.positions[node.mem_id], node) for node in holders]
    nodes = page.memo["values", kind]
    at = bisect_left(nodes, anchor.piece.position, key=lambda item: item[0])
    for _, node in nodes[max(at - _NEARBY, 0) : at + _NEARBY]:
        own = Piece(page, node.parent, WHOLE, [node])
        # A price may be split over inline tags: <sup>$</sup>12<i>.99</i>.
        around = [e for e in islice(ancestors(node.parent), 2) if len(page.extent(e)) < 10]
        split = [page.pieces(e, WHOLE)[0] for e in around if not any(child.tag in BLOCKS for child in e.iter())]
        for piece in [own, *(p for p in split if list(kind.spans(p.text)) == [(0, len(p.text))])]:
            spans = [(0, len(piece.text))] if kind.kind == "text" else kind.spans(piece.text[:500])
            yield from (Hit(piece, *span) for span in spans)
