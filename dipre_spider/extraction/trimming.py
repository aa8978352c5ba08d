"""Take off a value what only some records have beside it: a remark, a label or a tag."""

import re
from collections.abc import Collection, Iterator
from itertools import chain, islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from dipre_spider.extraction.cuts import LIST_SEPARATOR
from dipre_spider.extraction.folding import SUPERSCRIPTS
from dipre_spider.extraction.hits import Hit
from dipre_spider.extraction.page import LINE, WHOLE, Piece, is_old_figure
from dipre_spider.extraction.patterns import Reader
from dipre_spider.extraction.series import MAX_VALUES_OF_A_FIELD
from dipre_spider.extraction.shapes import LABEL_FIRST, Shape, is_street, traits
from dipre_spider.extraction.visible import seen_text

_LABEL_AFTER_FIGURE = re.compile(r"(?<=\d)[\s,;|，；]+[^\W\d][^\d:：]{0,15}[:：]")
_LABEL_AFTER_MARK = re.compile(r"[,;，；|] ?[^\W\d]{1,12}(?:: |：)")
_TWO_UNITS = re.compile(r"(?:\d+ ?[^\W\d]{1,7}\.? ?){2,3}")  # 1 hr 40 mins
_BAR = re.compile(r" ?([|｜•]|· )")
_REMARK = re.compile(r"(?:; (?:\w+ ){1,3}(?:edition|ed\.)| \(\d[\d,.]* (?:review|rating|vote|comment)s?\))$")
_ALL_IN_BRACKETS = re.compile(r"[(（][^()（）]*[)）]")
_SENTENCE_GOES_ON = re.compile(r"[^\W\d] [a-z]+ $|[(\[]$|[,，、] ?$")
_FIGURE_IN_WORDS = re.compile(r"(?:[^\W\d][^\d:：]{1,20}[:：] ?)?(\S*\d)(?:[.;:] [^\W\d].*| ?[*†‡]+| \([^()]+\))?")
_PART_TAGS = frozenset({"span", "em", "i", "small", "a", "label", "div", "font", "sup"})
BARE_TAGS = "a", "span", "i", "em"  # without a class, these may wrap any part of a value
_LONGEST_ITEM = 2000  # characters; a longer piece may hold many records, and is not searched anew for each
_ARROWS = ">", "»", "›", "→"  # end a link that leads on, and names nothing
_TAG_CLASS = re.compile(r"\b(?:label|tag|flag|status|ribbon)\b")


def cleaned(hits: list[Hit], reader: Reader, shape: Shape, parts: Collection[str] | None = None) -> list[Hit]:
    """The hits, less what only this record has beside its value."""
    if reader.verbatim:
        return hits
    first, more = hits[0], [hit for hit in hits[1:] if not hit.value.endswith(_ARROWS)]
    first = _street_below(first, shape) if reader.unit == LINE and reader.cut.whole else first
    first = _one_line(first) if reader.unit == WHOLE else first
    if shape.numeric and (traits(first.value)[1] in shape.forms or _TWO_UNITS.fullmatch(first.value)):
        return [first, *more]
    if reader.many and not (more or shape.numeric or reader.cut.form) and len(names := _linked_names(first, shape)) > 1:
        return names
    if not reader.cut.form:
        first = _without_words(_without_extras(first, parts), reader, shape)
    if reader.cut.whole:
        first = _without_next_item(first, shape) if shape.family == "street" else first
        return [_without_remarks(first, reader, shape) if shape.numeric else _without_next_field(first), *more]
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


def _one_line(hit: Hit) -> Hit:
    """A value that is cut from an element keeps to the line on which its delimiter stands."""
    piece = hit.piece
    if not hit.end - hit.start < len(piece.text) <= _LONGEST_ITEM or " " not in hit.value:
        return hit
    has_before, has_after = (any(map(str.isalnum, side)) for side in (hit.before, hit.after))
    if not (has_before or has_after) or piece.element.css_first("br") is None:
        return hit
    lines, at = [], 0
    for line in piece.page.pieces(piece.element, LINE)[:20]:
        if (start := piece.text.find(line.text, at)) < 0:
            return hit
        at = start + len(line.text)
        if start < hit.end and hit.start < at:
            lines.append((start, at))
    if len(lines) < 2 or hit.start < lines[0][0] or lines[-1][1] < hit.end:
        return hit
    follows_delimiter = lines[0][0] < hit.start or (has_before and lines[-1][1] == hit.end)
    return hit._replace(end=lines[0][1]) if follows_delimiter else hit._replace(start=lines[-1][0])


def _linked_names(hit: Hit, shape: Shape) -> list[Hit]:
    """Links with only commas or "and" between them are several values, though each example was one."""
    piece = hit.piece
    if not (piece.unit.visible and len(piece.text) <= _LONGEST_ITEM and LIST_SEPARATOR.search(hit.value)):
        return []
    if "," in hit.value and traits(hit.value)[1] in shape.forms:  # "Tampa, FL" is one value, linked or not
        return []
    links = (link for node in piece.nodes if node.is_element_node for link in node.css("a[href]"))
    names, at = list[Hit](), hit.start
    for text in filter(None, (" ".join(link.text().split()) for link in islice(links, MAX_VALUES_OF_A_FIELD))):
        if piece.text.startswith(text, at) and at + len(text) <= hit.end:
            names.append(Hit(piece, at, at + len(text)))
            if (separator := LIST_SEPARATOR.match(piece.text, at + len(text), hit.end)) is None:
                return names if names[-1].end == hit.end else []
            at = separator.end()
    return [*names, Hit(piece, at, hit.end)] if len(names) > 1 and at < hit.end else []


def _street_below(hit: Hit, shape: Shape) -> Hit:
    """In a column of streets, a line that names a building or an office gives way to the numbered one below it."""
    piece = hit.piece
    if shape.family != "street" or any(map(str.isdigit, hit.value)) or is_street(hit.value):
        return hit
    below = piece.page.pieces(piece.element, LINE)[piece.index + 1 : piece.index + 3]
    return next((Hit(line, 0, len(line.text)) for line in below if is_street(line.text)), hit)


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


def _without_next_field(hit: Hit) -> Hit:
    """Some rows have a further line with a label of its own, as "Country: Japan" has, or in other type."""
    piece = hit.piece
    if piece.unit.kind != "whole" or not (re.search("[:：]", piece.text) or piece.element.css_first("br")):
        return hit
    first, *lines = piece.page.pieces(piece.element, LINE) or [piece]
    apart = (LABEL_FIRST.match(line.text) or _is_emphasised(line) > _is_emphasised(first) for line in lines)
    if lines and all(apart) and piece.text.startswith(first.text):
        return hit._replace(end=min(hit.end, len(first.text))) if hit.start < len(first.text) else hit
    return hit


def _is_emphasised(line: Piece) -> bool:
    return all(node.tag in {"b", "strong", "i", "em", "small"} or _is_blank(node) for node in line.nodes)


class Part(NamedTuple):
    """A short element within a value, with a class, its own look or brackets. `kind` is its tag with either."""

    node: LexborNode
    kind: str
    text: str
    start: int
    at_edge: bool


def marked_parts(hit: Hit) -> Iterator[Part]:
    piece = hit.piece
    nodes = piece.nodes if piece.unit.visible else []
    while len(nodes := [node for node in nodes if not _is_blank(node)]) == 1:
        nodes = list(islice(nodes[0].iter(include_text=True), 30)) if nodes[0].is_element_node else []
    end = 0
    for node in nodes if any(node.tag in _PART_TAGS for node in nodes) else ():
        text = " ".join(seen_text([node]).split())
        if (at := piece.text.find(text, end)) < 0:
            continue
        end = at + len(text)
        if node.tag in _PART_TAGS and 0 < len(text) <= 30 and hit.start <= at and end <= hit.end and text != hit.value:
            classes = (node.attrs.get("class") or "").split()
            if classes or _is_set_off(node, text):
                kind = ".".join([node.tag or "", *(classes[:1] or ["()"] * (text[0] in "(["))])
                yield Part(node, kind, text, at, at == hit.start or end == hit.end)


def _is_set_off(node: LexborNode, text: str) -> bool:
    if node.tag == "sup":  # not the end of "13th"
        return text[0].isupper() and len(text) > 2
    return node.tag in {"label", "small", *BARE_TAGS} or "color" in node.attrs or text[0] in "([" or text[-1] in ":："


def _is_blank(node: LexborNode) -> bool:
    return not node.text().strip()


def _is_in_sentence(hit: Hit, part: Part) -> bool:
    text = hit.piece.text
    before, after = text[hit.start : part.start], text[part.start + len(part.text) : hit.end]
    return bool(_SENTENCE_GOES_ON.search(before[-30:]) or re.match(r" [a-z]{2}|[,，]", after))


def _without_extras(hit: Hit, parts: Collection[str] | None) -> Hit:
    """Some rows put an element of its own at one end of the value: a label, "Sold out", a link to a map."""
    for part in [part for part in marked_parts(hit) if part.at_edge]:
        classes = " ".join(node.attrs.get("class") or "" for node in part.node.css("[class]")[:3])
        leads = part.start == hit.start
        is_tag = _TAG_CLASS.search(classes) or (part.node.tag == "a" and part.text.endswith(_ARROWS))
        is_new = parts is not None and part.kind not in parts and any(map(str.isalpha, part.text))
        is_new = is_new and not _is_in_sentence(hit, part) and not (leads and part.text[0].islower())
        if is_tag or is_new or (leads and LABEL_FIRST.fullmatch(part.text.replace(":", ": "))):
            text = hit.piece.text
            start, end = (part.start + len(part.text), hit.end) if leads else (hit.start, part.start)
            rest = text[start:end].strip(" -–|,·")
            if any(map(str.isalnum, rest)) and not _ALL_IN_BRACKETS.fullmatch(rest):
                start = text.index(rest, start)
                hit = hit._replace(start=start, end=start + len(rest))
    return hit
