"""A field with several values: the like elements that follow its first."""

import re
from itertools import islice, pairwise, takewhile

from selectolax.lexbor import LexborNode

from dipre_spider.extraction.clues import Clue
from dipre_spider.extraction.cuts import LIST_SEPARATOR
from dipre_spider.extraction.folding import LABEL_ENDS
from dipre_spider.extraction.grids import CELLS, adjoining, element_beside
from dipre_spider.extraction.page import Piece, ancestors
from dipre_spider.extraction.patterns import Reader
from dipre_spider.extraction.visible import PHRASES

MAX_VALUES_OF_A_FIELD = 100
_SECTION = re.compile(r"(?:(?:\w+:)?//[^/]*+)?+[./]*+([^/?]+)(?:/([^/?]+)|\?)")


def _signature(node: LexborNode) -> tuple[object, ...]:
    attributes = node.attributes
    id_form = "".join(filter(str.isalpha, attributes.get("id") or ""))
    return node.tag, id_form, *(attributes.get(name) for name in ("class", "itemprop", "name", "property"))


def further_cores(piece: Piece) -> list[Piece]:
    cores = piece.page.pieces(piece.element, piece.unit)[:MAX_VALUES_OF_A_FIELD] if piece.unit.kind == "core" else []
    pairs = takewhile(lambda pair: not _starts_another_field(*(core.nodes[0] for core in pair)), pairwise(cores))
    return [core for _, core in pairs]


def further_links(piece: Piece) -> list[Piece]:
    """The links that follow this one after commas or "and", and lead to the same part of the site."""
    links = [piece.element]
    while len(links) < MAX_VALUES_OF_A_FIELD and (gap := links[-1].next) is not None and gap.is_text_node:
        link = gap.next
        if link is None or not LIST_SEPARATOR.fullmatch(gap.text_content or "") or link.tag != "a":
            break
        if _signature(link) != _signature(links[0]) or _section(link)[0] != _section(links[0])[0]:
            break
        links.append(link)
    return [piece.page.pieces(link, piece.unit)[0] for link in links[1:]]


def series(piece: Piece, reader: Reader, anchor: Piece | None) -> list[Piece]:
    """The like elements that follow this one as items of one list: a second author, a third."""
    if piece.unit.kind == "core":
        return further_cores(piece)
    if reader.cut.prefix or piece.unit.kind in {"line", "run"} or piece.element.tag in CELLS:
        return []
    for level, item in enumerate(islice(ancestors(piece.element), 2)):
        listed = anchor is None and item.tag == "li" and "class" in piece.element.attrs  # a name beside its details
        listed &= not any(_names_item(clue, piece) for clue in reader.clues)
        if level and ((next(islice(item.iter(), 1, None), None) and not listed) or item.tag in {"td", "th", "tr"}):
            break
        if more := _following_items(item, reader):
            if anchor is not None and anchor.position in piece.page.extent(item):
                break  # those are the next records
            inner = [node if not level else _inner(node, piece.element) for node in more]
            return [piece.page.pieces(node, piece.unit)[0] for node in inner if node is not None]
    return []


def _names_item(clue: Clue, piece: Piece) -> bool:
    """Whether the clue asks for a label within the piece's own item, so that the next item is another field."""
    has_own = element_beside(piece.element, forward=False) is not None
    return clue.kind in {"next", "icon"} or (clue.kind == "label" and has_own)


def _inner(item: LexborNode, model: LexborNode) -> LexborNode | None:
    """The item's like element, unless words of its own ("Illustrated by") make it another field."""
    node = next((node for node in item.iter() if _signature(node) == _signature(model)), None)
    before = node and element_beside(node, forward=False)
    labelled = before is not None and before.text().rstrip().endswith(LABEL_ENDS)
    return None if labelled or any(map(str.isalnum, item.text(deep=False))) else node


def _is_item(node: LexborNode) -> bool:
    """Whether like elements next to this one are more of the same, even with no comma between them."""
    if node.tag != "a" and node.parent is not None and node.parent.tag in PHRASES:
        return False
    named = any(name in node.attrs for name in ("class", "itemprop", "property", "name"))
    return node.tag in {"a", "li", "dd"} or (named and node.tag not in {"p", "tr", "table", "font", "b"})


def _section(link: LexborNode) -> tuple[str, str]:
    """The part of the site that a link leads to, and the next step: "author" and "12" for /author/12."""
    found = _SECTION.match(link.attrs.get("href") or "")
    return (found[1], found[2] or "") if found else ("", "")


def _starts_another_field(item: LexborNode, following: LexborNode) -> bool:
    """With no comma between them, a clinic's link and its ward's are two fields. So are a link and a badge."""
    if (other := adjoining(item, forward=True)) is None or other.mem_id != following.mem_id:
        return False
    first, second = (node.css_first("a[href]") for node in (item, following))
    if first is None or second is None:
        return item.tag == "span" and first is not second
    (section, step), (other_section, other_step) = _section(first), _section(second)
    named_after_values = step == other_step and step[:1].isalpha()  # as in /ann/books and /bo/books
    return section != other_section and not named_after_values


def _is_whole_field(item: LexborNode, reader: Reader) -> bool:
    """Whether a label before the item's parent speaks for all lines in it."""
    labelled = reader.by_header or any(clue.kind == "label" for clue in reader.clues)
    return labelled and item.parent is not None and not any(map(str.isalnum, item.parent.text(deep=False)))


def _following_items(item: LexborNode, reader: Reader) -> list[LexborNode]:
    items: list[LexborNode] = []
    node, gap = item.next, ""
    while node is not None and len(items) < MAX_VALUES_OF_A_FIELD:
        if node.is_element_node:
            alike = node.tag == item.tag and _signature(node) == _signature(item)
            runs_on = alike and not (gap.strip() or reader.positional) and _is_item(item)
            runs_on = runs_on and not _starts_another_field(items[-1] if items else item, node)
            if runs_on or (alike and LIST_SEPARATOR.fullmatch(gap)):
                if LIST_SEPARATOR.match(node.text().lstrip()[:1]):
                    break
                items.append(node)
                gap = ""
            elif LIST_SEPARATOR.fullmatch(node.text()) or (node.tag == "br" and _is_whole_field(item, reader)):
                gap += node.text()
            else:
                break
        else:
            gap += node.text_content or ""
        node = node.next
    return items
