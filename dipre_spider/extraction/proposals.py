"""From an alignment, propose readers: specific to general, by name, by label and by position."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from dipre_spider.extraction.alignment import Alignment, reach
from dipre_spider.extraction.cards import may_be_in_card
from dipre_spider.extraction.clues import (
    HEADINGS,
    NEAR,
    OUTSIDE_CARDS,
    Clue,
    attribute_test,
    best_names,
    escape_name,
    is_first_heading,
    measure,
    path_of,
    setting_of,
)
from dipre_spider.extraction.cuts import Cut
from dipre_spider.extraction.folding import LABEL_ENDS
from dipre_spider.extraction.grids import cell_below
from dipre_spider.extraction.hits import Hit, find_pieces, overlaps
from dipre_spider.extraction.labels import as_label, has_true_label
from dipre_spider.extraction.page import COMPLETED, LINE, WHOLE, Page, Piece, Unit, ancestors, cell_around, tooltip
from dipre_spider.extraction.patterns import ANY_HEADING, Reader, Side
from dipre_spider.extraction.phones import FAX_LABELS
from dipre_spider.extraction.trimming import cleaned
from dipre_spider.extraction.visible import BLOCKS, raw_text

Clues = frozenset[Clue]
_MAX_CUTS = 5
_MAX_LABELS = 40
_MAX_PIECES = 1000
_MAX_ROWS_APART = 30


@dataclass(frozen=True)
class Proposal:
    """A reader to be tried. The higher its `doubt`, the better it must do on the pages to be chosen."""

    reader: Reader
    doubt: float
    source: int  # proposals from one alignment share it
    labelled: bool  # a label or column header says what the value is
    marked: bool  # a class, id or kind of link does
    settings: frozenset[str]  # of the examples
    words: frozenset[str]  # what the page calls the examples
    hints: tuple[Clue, ...]  # for the reader, if it is chosen
    guessed: bool = False  # a last resort: it serves several records, with nothing to show that it should
    copies: str = ""  # what it repeats, if anything: a part of another "field", or the page's "head"


def _only(clues: Clues, *kinds: str, below: int = NEAR) -> Clues:
    return frozenset(clue for clue in clues if clue.kind in kinds and clue.level < below)


def _frames(shared: Clues, *, whole_page: bool) -> Iterator[tuple[Clues, float]]:
    """Sets of tags and attributes, the most natural first."""
    parent, own = _only(shared, "tag", below=2), _only(shared, "name", below=1)
    styled = _only(shared, "name", "style", below=1)
    yield parent | best_names(own), 0.001 * (not own)
    yield parent | own, 0.001
    yield parent | _only(shared, "name", below=2), 0.002 * bool(own)
    if own:
        yield own, 0.003
    if 1 < len(own) <= 4:  # they may share one by chance, such as "reduced"
        yield from ((parent | {clue}, 0.009) for clue in sorted(own) if clue.value.startswith("[class"))
    if links := _only(shared, "link", below=2):
        yield parent | own | links, 0.007
    yield parent | styled, 0.005
    yield _only(shared, "tag", "name", below=3), 0.006
    yield _only(shared, "tag", "name", "style"), 0.008
    yield _only(shared, "tag", "name", "style", "link", "within"), 0.012
    if whole_page and (within := _only(shared, "within")):
        yield parent | own | within, 0.01
        wrapping = {clue.value for clue in _only(shared, "name", below=2)}  # it may differ, as a reduced price's does
        if own:
            yield own | {clue for clue in within if clue.value not in wrapping}, 0.011
    yield parent, 0.014
    yield frozenset(), 0.016


def _is_cell(shared: Clues, tag: str, level: int) -> bool:
    return Clue("tag", "td", level) in shared if level else tag == "td"


def _refinements(alignment: Alignment, tag: str, depth: int, *, is_anchor: bool) -> Iterator[tuple[Clues, float]]:
    """What may be asked on top of a frame."""
    shared = alignment.shared
    label, column = _only(shared, "label"), _only(shared, "column")
    label |= _only(shared, "vacancy", "label_depth") if label else frozenset()
    part = _only(shared, "part")
    if alignment.true_label and not alignment.cuts[0][0].labelled:  # or else its label is in its own text
        yield label, -0.02
    if alignment.label_after:
        yield _only(shared, "next"), -0.015
    if alignment.label_above:
        yield _only(shared, "above"), -0.015
    if column:
        yield column, -0.02
        yield column | label, -0.015  # a cell of a cross table
    if not depth:  # the examples stand side by side
        yield _only(shared, "row"), 0.0
    yield frozenset(), 0.0
    if not is_anchor:  # which an icon would narrow to one kind of record
        yield _only(shared, "icon"), 0.004
    yield _only(shared, "path"), 0.018
    yield label, 0.02 + 0.02 * any("0" in clue.value for clue in _only(label, "label"))  # that is another value
    yield _only(shared, "after"), 0.02
    yield _only(shared, "opener"), 0.024
    yield part, 0.025
    yield _only(shared, "part_last"), 0.03
    yield _only(shared, "next"), 0.035
    cell = _only(shared, "nth", below=depth)
    for clue in sorted(cell):
        yield frozenset({clue}), 0.01 if _is_cell(shared, tag, clue.level) else 0.026 + 0.001 * clue.level
    for below in range(1, depth + 1):
        yield _only(shared, "nth", below=below), 0.03 + 0.002 * below
        yield _only(shared, "nth", below=below) | part, 0.031 + 0.002 * below
    for clue in sorted(_only(shared, "nth_last", below=depth)):
        yield frozenset({clue}), 0.038


def _cuts(alignment: Alignment, pages: Sequence[Page], base: Reader) -> list[tuple[Cut, float]]:
    """The cuts worth trying: of those that treat the pages' pieces alike, only the most natural."""
    cuts = alignment.cuts
    if len(cuts) < 2:
        return cuts
    texts = {piece.text[:2000] for page in pages for piece in find_pieces(page, base)[:40]}
    sample = sorted(texts)[:: len(texts) // 50 + 1]
    distinct: dict[object, tuple[Cut, float]] = {}
    for cut, doubt in _varied(cuts[:40]):
        distinct.setdefault(tuple(tuple(cut.spans(text)) for text in sample), (cut, doubt))
        if len(distinct) == _MAX_CUTS:
            break
    if all(cut.labelled for cut, _ in distinct.values()):  # the examples may share those words by chance
        return [*distinct.values(), *[(cut, doubt) for cut, doubt in cuts if not cut.labelled][:1]]
    return list(distinct.values())


def _varied(cuts: Sequence[tuple[Cut, float]]) -> list[tuple[Cut, float]]:
    """Where a cut counts its way to the value, other counts come before other ways to end it."""
    firsts = {(cut.prefix, cut.nth): cut for cut, _ in reversed(cuts)}
    return sorted(cuts, key=lambda item: item[0].nth not in {0, -1} and firsts[item[0].prefix, item[0].nth] != item[0])


def _sides(alignment: Alignment, anchors: Mapping[int, Hit]) -> Iterator[tuple[Side, int, float]]:
    pairs = [(anchors[example], hit) for example, hit in alignment.hits.items()]
    if rows_down := _rows_apart(pairs):
        yield "column", rows_down, 0.0
    follows, reaches = alignment.follows, [reach(*pair) for pair in pairs]
    # What stands before a heading more often ends the record above.
    over_heading = not follows and pairs[0][0].piece.element.tag in HEADINGS and reaches[0] > 0
    reaches.sort()
    for levels in dict.fromkeys([reaches[len(reaches) // 2], reaches[-1]]):  # one example may have matched afar
        yield "after" if follows else "before", levels, 0.004 * levels + 0.05 * over_heading
    if not follows:
        yield "above", levels, 0.004 * levels + 0.03


def _rows_apart(pairs: Sequence[tuple[Hit, Hit]]) -> int:
    """How far below its anchor each value stands, if the examples are columns of a table. Else 0."""
    cells = [(cell_around(anchor.piece.element), cell_around(hit.piece.element)) for anchor, hit in pairs]
    found = [(top, low) for top, low in cells if top is not None and low is not None and top.mem_id != low.mem_id]
    columns = {anchor.piece.page.rank(top)[0] for (anchor, _), (top, _) in zip(pairs, cells, strict=True) if top}
    if len(found) < len(pairs) or len(columns) < 2:
        return 0
    for rows_down in sorted(range(-_MAX_ROWS_APART, _MAX_ROWS_APART + 1), key=abs):
        if all((other := cell_below(top, rows_down)) and other.mem_id == low.mem_id for top, low in found):
            return rows_down
    return 0


def _heads_group(alignment: Alignment, anchors: Mapping[int, Hit]) -> bool:
    """Whether the value stands in a heading, over short records, on a page that has several examples."""
    around = islice(ancestors(alignment.first.piece.element), 3)
    heads = any(node.tag in HEADINGS or "rowspan" in node.attrs for node in around)
    heads = heads and all(reach(hit, anchors[example]) for example, hit in alignment.hits.items())
    short = all(
        len(hit.piece.text) < 80 and re.search("/(li|td|dd|div)$", path_of(hit.piece)) for hit in anchors.values()
    )
    return heads and short and len({hit.piece.page for hit in anchors.values()}) < len(anchors)


def _other_labels(alignment: Alignment, base: Reader) -> Clues:
    """On the examples' own pages, these labels name what stands beside the value. They do so on any page."""
    hits = alignment.hits.values()
    if not alignment.first.piece.unit.visible:  # only what is seen has a label
        return frozenset()
    like = replace(base, clues=tuple(sorted(_only(alignment.shared, "tag", below=2) | _only(alignment.shared, "path"))))
    beside = (piece for hit in hits for piece in find_pieces(hit.piece.page, like)[:_MAX_LABELS])
    shown = Counter(label for label, _ in {(measure(p, "label"), p.page) for p in beside if has_true_label(p)})
    labels = {label for label, pages in shown.items() if pages > 1}
    labels.update(FAX_LABELS if alignment.shape.family == "phone" else ())
    labels -= {measure(hit.piece, "label") for hit in hits}
    return frozenset([Clue("label_not", " ".join(sorted(labels)))] if labels else [])


def _places(
    alignment: Alignment, base: Reader, pages: Sequence[Page], *, whole_page: bool, is_anchor: bool
) -> list[tuple[Reader, float]]:
    """Readers that select different pieces of the pages; of those that select the same, the most natural."""
    shared, depth = alignment.shared, NEAR if whole_page else alignment.depth
    most = 8 * sum(len(page.select(base.selector)) for page in pages) + 30 * len(pages)
    frames: dict[object, tuple[Clues, float, list[Piece]]] = {}
    for frame, doubt in _frames(shared, whole_page=whole_page):
        reader = replace(base, clues=tuple(sorted(frame)))
        if sum(len(page.select(reader.selector)) for page in pages) <= most:
            pieces = [piece for page in pages for piece in find_pieces(page, reader)]
            frames.setdefault(tuple(pieces), (frame, doubt, pieces))
    # Whatever else is asked, a value under another header or label is another field's.
    said = _only(shared, "column", "label" if has_true_label(alignment.first.piece, with_colon=True) else "column")
    said |= _only(shared, "width") if _only(said, "column") else frozenset()
    unless = frozenset(Clue(f"{clue.kind}_if_any", clue.value) for clue in said)
    others = _other_labels(alignment, base) if whole_page and not _only(unless, "label_if_any") else frozenset()
    # And a figure that is struck out is not the one that holds.
    valid = _only(shared, "valid") if alignment.shape.numeric else frozenset()
    if whole_page and not any(may_be_in_card(hit.piece) for hit in alignment.hits.values()):
        valid |= {OUTSIDE_CARDS}
    if whole_page and _only(said, "column") and any(map(_has_other_rows, alignment.hits.values())):
        # In a cross table, each row is another field.
        valid |= {Clue("row_if_any", clue.value) for clue in _only(shared, "row") if clue.value.strip("0")}
    refinements: dict[Clues, float] = {}
    for refinement, doubt in _refinements(alignment, base.tag, depth, is_anchor=is_anchor):
        is_named = _only(refinement, "label", *["next"] * alignment.label_after)
        guards = valid | (frozenset() if is_named else others)
        refinements.setdefault(guards | (refinement if _only(refinement, "column") else refinement | unless), doubt)
    every = list(dict.fromkeys(piece for _, _, pieces in frames.values() for piece in pieces))
    if len(every) > _MAX_PIECES and not whole_page:  # readers that differ on none of so many are the same in effect
        every = random.Random(0).sample(every, _MAX_PIECES)
    holders = {clue: {p for p in every if clue.holds(p)} for clue in frozenset().union(*refinements)}
    places: dict[object, tuple[Reader, float]] = {}
    for frame, frame_doubt, pieces in frames.values():
        chosen = frozenset(pieces).intersection(every)
        for refinement, doubt in refinements.items():
            reader = replace(base, clues=tuple(sorted(frame | refinement)))
            key = chosen.intersection(*(holders[clue] for clue in refinement)), reader.positional
            if key not in places or frame_doubt + doubt < places[key][1]:
                places[key] = reader, frame_doubt + doubt
    return list(places.values())


def _has_other_rows(hit: Hit) -> bool:
    """Whether its table has more than a header and this row."""
    cell = cell_around(hit.piece.element)
    return cell is not None and any(cell_below(cell, rows_down) for rows_down in (1, -2))


def _splits_only_at_edges(piece: Piece) -> bool:
    return len(piece.page.pieces(piece.element, piece.unit._replace(edges=True))) == piece.count


def _core(hit: Hit) -> str:
    """A selector for the link or named element that is all of the value. Other rows may have more beside it."""
    element = hit.piece.element
    if hit.value == hit.piece.text:
        for node in element.css("a, [class]")[:10]:
            if node.mem_id != element.mem_id and " ".join(node.text().split()) == hit.value:
                classes = (node.attrs.get("class") or "").split()
                return escape_name(node.tag or "") + "".join(
                    attribute_test("class", "~=", name) for name in classes[:1]
                )
    return ""


def _ends_line(hit: Hit) -> bool:
    lines = raw_text(hit.piece.element, between="\0").split("\0") if hit.piece.unit == WHOLE else []
    return any(" ".join(line.split()).endswith(hit.value) for line in lines[:-1])


def _words(alignment: Alignment, cut: Cut) -> frozenset[str]:
    """What the page calls the examples: their label, and a figure's unit."""
    labels = _only(alignment.shared, "label", "above" if alignment.label_above else "column")
    words = {as_label(cut.prefix)} if cut.prefix else {clue.value for clue in labels}
    if cut.labelled and len(as_label(cut.prefix)) < 4:  # only the end of a label, such as "Check-in"
        lead_ins = {as_label(hit.before[-20:]) for hit in alignment.hits.values()}
        words |= lead_ins if len(lead_ins) == 1 else set()
    if cut.names_a_number and alignment.shape.numeric:
        words.add(as_label(cut.suffix))
    return frozenset(words - {""})


def propose(
    alignment: Alignment,
    source: int,
    pages: Sequence[Page],
    *,
    whole_page: bool = False,
    anchors: Mapping[int, Hit] | None = None,
) -> list[Proposal]:
    """Readers for a field: anywhere on a page of one record, beside `anchors`, or as the anchor itself."""
    shared, piece = alignment.shared, alignment.first.piece
    base = Reader(piece.element.tag or "", piece.unit, tuple(sorted(_only(shared, "tag", "name"))), Cut())
    if piece.unit == WHOLE and all(tooltip(hit.piece.element) == hit.value for hit in alignment.hits.values()):
        base = replace(base, unit=COMPLETED)
    elif piece.unit == WHOLE and len(cores := {_core(hit) for hit in alignment.hits.values()}) == 1 and "" not in cores:
        base = replace(base, unit=Unit("core", tuple(cores)))
    if piece.unit.kind == "run" and all(_splits_only_at_edges(hit.piece) for hit in alignment.hits.values()):
        base = replace(base, unit=piece.unit._replace(edges=True))
    trimmed = (cleaned([hit], replace(base, many=True), alignment.shape) != [hit] for hit in alignment.hits.values())
    base = replace(base, verbatim=any(trimmed))
    cuts = _cuts(alignment, pages, base)
    if alignment.shape.numeric and all(map(_ends_line, alignment.hits.values())):  # the next line's words are no unit
        cuts = [(cut, doubt) for cut, doubt in cuts if not Cut(suffix=cut.suffix).worded]
    if not cuts:
        return []
    placings: list[tuple[Side, int, float]] = list(_sides(alignment, anchors)) if anchors else [("page", 0, 0.0)]
    if anchors and any(overlaps(hit, anchors[example]) for example, hit in alignment.hits.items()):
        base, cuts = replace(base, may_overlap=True), [(cut, doubt + 0.04) for cut, doubt in cuts]
    places = _places(alignment, base, pages, whole_page=whole_page, is_anchor=not (whole_page or anchors))
    if whole_page and all(is_first_heading(hit.piece) for hit in alignment.hits.values()):
        places.append((replace(base, tag=ANY_HEADING, clues=()), 0.01))
    if not whole_page and piece.unit.visible and cuts[0][0].labelled and cuts[0][0].prefix and cuts[0][0].suffix:
        places.append((replace(base, tag="", unit=LINE, clues=()), 0.02))  # a sentence may stand anywhere
    # A cut that may run to the end of its piece should stop at the end of the line.
    spills = piece.unit.visible and any(
        inner.tag in BLOCKS for node in piece.nodes if node.is_element_node for inner in islice(node.traverse(), 1, 50)
    )
    proposals, is_shared = [], bool(anchors and _heads_group(alignment, anchors))
    settings = frozenset(setting_of(hit.piece) for hit in alignment.hits.values())
    copies = "field" if alignment.is_embedded else "head" if base.tag in {"title", "meta"} else ""
    called = {cut: _words(alignment, cut) for cut, _ in cuts}
    telling = _only(shared, "part", "after", "label") | _only(shared, "name", "nth", below=2)
    telling |= _only(shared, "style", below=1)
    for reader, doubt in places:
        kinds = {clue.kind for clue in reader.clues}
        labelled = "column" in kinds or "above" in kinds or ("label" in kinds and alignment.true_label)
        labelled |= "next" in kinds and alignment.label_after
        marked = reader.tag in {"h1", ANY_HEADING} or any(
            c.kind in {"name", "link", "icon"} and c.level < 2 for c in reader.clues
        )
        hints = tuple(sorted(c for c in telling.difference(reader.clues) if not (labelled and c.kind == "nth")))
        names = tuple(clue for clue in hints if clue.kind == "name")  # beside its own label, a value may move
        # Words that merely stand beside it may change. Its gaps would then not be those of a missing field.
        marked = marked and (labelled or kinds.isdisjoint({"label", "next", "after"}))
        for cut, cut_doubt in cuts:
            for side, levels, side_doubt in placings:
                if reader.tag or cut.labelled:
                    placed = replace(reader, cut=cut, side=side, reach=levels)
                    total = alignment.doubt + doubt + cut_doubt + side_doubt - 0.004 * marked
                    total += 0.04 * (
                        spills and not cut.whole and not cut.form and (cut.optional_suffix or not cut.suffix)
                    )
                    guess = side == "above" and not is_shared
                    words, own = called[cut], names if cut.labelled else hints
                    # Past a bare colon, the value has a label of its own, for which the reader does not ask.
                    said = cut.labelled or (labelled and cut.prefix.strip() not in LABEL_ENDS)
                    proposal = Proposal(placed, total, source, said, marked, settings, words, own, guess, copies)
                    proposals.append(proposal)
    return sorted(proposals, key=lambda proposal: proposal.doubt)
