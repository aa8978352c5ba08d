"""Take off a value what only some records have beside it: a remark, a label or a tag."""

import re
from collections.abc import Collection
from itertools import chain, islice

from dipre_spider.extraction.cuts import LIST_SEPARATOR
from dipre_spider.extraction.extras import ARROWS, LONGEST_ITEM, without_extras
from dipre_spider.extraction.folding import SUPERSCRIPTS
from dipre_spider.extraction.hits import Hit
from dipre_spider.extraction.lines import line_by_line, one_line, street_below, without_further_lines
from dipre_spider.extraction.page import LINE, WHOLE, Piece, is_old_figure
from dipre_spider.extraction.patterns import Reader
from dipre_spider.extraction.series import MAX_VALUES_OF_A_FIELD
from dipre_spider.extraction.shapes import Shape, traits

_LABEL_AFTER_FIGURE = re.compile(r"(?<=\d)[\s,;|，；]+[^\W\d][^\d:：]{0,15}[:：]")
_LABEL_AFTER_MARK = re.compile(r"[,;，；|] ?[^\W\d]{1,12}(?:: |：)")
_TWO_UNITS = re.compile(r"(?:\d+ ?[^\W\d]{1,7}\.? ?){2,3}")  # 1 hr 40 mins
_BAR = re.compile(r" ?([|｜•]|· )")
_REMARK = re.compile(r"(?:; (?:\w+ ){1,3}(?:edition|ed\.)| \(\d[\d,.]* (?:review|rating|vote|comment)s?\))$")
_OPENS_NEXT = re.compile(r" ?[(\[（]$")
_FIGURE_IN_WORDS = re.compile(r"(?:[^\W\d][^\d:：]{1,20}[:：] ?)?(\S*\d)(?:[.;:] [^\W\d].*| ?[*†‡]+| \([^()]+\))?")


def cleaned(hits: list[Hit], reader: Reader, shape: Shape, parts: Collection[str] | None = None) -> list[Hit]:
    """The hits, less what only this record has beside its value."""
    if reader.verbatim:
        return hits
    if reader.many and len(hits) == 1 and not (shape.numeric or reader.cut.form):
        hits = _linked_names(hits[0], shape) or hits
    if len(hits) == 1 and reader.cut.whole:
        hits = line_by_line(hits[0], reader, shape) or hits
    first, more = hits[0], [hit for hit in hits[1:] if not hit.value.endswith(ARROWS)]
    first = street_below(first, shape) if reader.unit == LINE and reader.cut.whole else first
    first = one_line(first) if reader.unit == WHOLE else first
    if shape.numeric and (traits(first.value)[1] in shape.forms or _TWO_UNITS.fullmatch(first.value)):
        return [first, *more]
    if not reader.cut.form:
        first = _without_words(without_extras(first, parts), reader, shape)
    if reader.cut.whole:
        first = _without_next_item(first, shape) if shape.family == "street" else first
        return [_without_remarks(first, reader, shape) if shape.numeric else without_further_lines(first), *more]
    if reader.cut.labelled and (length := _up_to_next_label(first.value, reader, shape)):
        return [first._replace(end=first.start + length)]
    return [first if reader.cut.form else _without_next_item(first, shape), *more]


def _up_to_next_label(value: str, reader: Reader, shape: Shape) -> int:
    """In a run of labels and values, where this one ends; 0 if no label follows. A figure needs no mark to end it."""
    if shape.numeric and (label := _LABEL_AFTER_FIGURE.search(value)):
        blanks = (at for at in range(*label.span()) if value[at] == " ")  # its first words may be the figure's unit
        return next((at for at in blanks if traits(value[:at])[1] in shape.forms), label.start())
    is_run = reader.cut.suffix.lstrip().startswith(tuple(",;，；|")) and not shape.has_colons
    return label.start() if is_run and (label := _LABEL_AFTER_MARK.search(value, 1)) else 0


def _linked_names(hit: Hit, shape: Shape) -> list[Hit]:
    """Links with only commas or "and" between them are several values, though each example was one."""
    piece = hit.piece
    if not (piece.unit.visible and len(piece.text) <= LONGEST_ITEM and LIST_SEPARATOR.search(hit.value)):
        return []
    if "," in hit.value and traits(hit.value)[1] in shape.forms:  # "Tampa, FL" is one value, linked or not
        return []
    links = (link for node in piece.nodes if node.is_element_node for link in node.css("a[href]"))
    names, at = list[Hit](), hit.start
    for text in filter(None, (" ".join(link.text().split()) for link in islice(links, MAX_VALUES_OF_A_FIELD))):
        if piece.text.startswith(text, at) and at + len(text) <= hit.end:
            names.append(Hit(piece, at, at + len(text)))
            if (separator := LIST_SEPARATOR.match(piece.text, at + len(text), hit.end)) is None:
                return names if len(names) > 1 and names[-1].end == hit.end else []
            at = separator.end()
    return [*names, Hit(piece, at, hit.end)] if len(names) > 1 and at < hit.end else []


def _without_words(hit: Hit, reader: Reader, shape: Shape) -> Hit:
    """A bare figure, less a label before it ("Now: $5") or a sentence, remark or footnote mark after it."""
    found = _FIGURE_IN_WORDS.fullmatch(hit.value) if shape.numeric else None
    if found is None:
        return hit
    kind, form = traits(found[1])
    is_code = form in shape.forms and not hit.value.endswith(")")  # a model's brackets may tell it from another
    if not (is_code or (kind == "number" and shape.kinds == ("number",))):
        return hit
    if found.start(1) and (reader.positional or not reader.by_name):  # then the label may be another field's
        return hit
    return hit._replace(start=hit.start + found.start(1), end=hit.start + found.end(1))


def _without_next_item(hit: Hit, shape: Shape) -> Hit:
    """Some rows have a further item: a remark such as "; 2nd edition", or one after the bar that parts the others."""
    if hit.end < len(hit.piece.text) and (remark := _REMARK.search(hit.value, 1)):
        return hit._replace(end=hit.start + remark.start())
    if bracket := _OPENS_NEXT.search(hit.value, 1):
        return hit._replace(end=hit.start + bracket.start())
    bar = _BAR.search(hit.value, 1)
    if bar is None or any(bar[1] in form for form in shape.forms):
        return hit
    parts_items = shape.family == "street" or bar[1] in hit.before  # a title may hold one, a street not
    return hit._replace(end=hit.start + bar.start()) if parts_items else hit


def _without_remarks(hit: Hit, reader: Reader, shape: Shape) -> Hit:
    """A figure, less what is marked up beside it in some rows only: "(save 20%)", or the old price struck out."""
    piece = hit.piece
    if not piece.unit.visible or traits(hit.value)[1] in shape.forms or set(hit.value) & set(SUPERSCRIPTS):
        return hit  # an exponent is no remark
    outer = list(piece.nodes[0].iter(include_text=True)) if piece.unit.kind in {"whole", "core"} else piece.nodes
    parts = (node for top in outer for node in (top.traverse(include_text=True) if top.is_element_node else [top]))
    ends = (run for n in range(2, min(len(outer), 6)) for run in (outer[:n], outer[-n:]))
    for nodes in chain(([node] for node in islice(parts, 30)), ends):
        part = Piece(piece.page, piece.element, piece.unit, nodes)
        for span in reader.cut.spans(part.text):
            if traits((inner := Hit(part, *span)).value)[1] in shape.forms and not any(map(is_old_figure, nodes)):
                return inner
    return hit
