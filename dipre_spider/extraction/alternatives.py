"""Fields may stand in one of two places: a price that is reduced in some records, or all of a second template's.

One example is too few for a layout of its own. But it can show where to look when the usual place is empty.
"""

from dataclasses import replace

from dipre_spider.extraction.alignment import align
from dipre_spider.extraction.columns import choose_column
from dipre_spider.extraction.hits import Slot
from dipre_spider.extraction.layouts import Layout, Workbench, page_slots
from dipre_spider.extraction.mentions import is_about, mentions_in
from dipre_spider.extraction.patterns import Reader, Values
from dipre_spider.extraction.proposals import propose
from dipre_spider.extraction.records import read_field, read_record
from dipre_spider.extraction.verifying import gives


def with_alternatives(bench: Workbench, layout: Layout) -> Layout:
    """Add readers for each of the user's examples that the layout gives back but for empty fields."""
    for example, pages in bench.lesson.shown_on.items():
        lead = layout.alignment.hits.get(example)
        for page in [lead.piece.page] if lead else pages[:2]:
            if example not in layout.found and len(layout.found) >= 2 and not bench.lesson.borrowed:
                for slot in bench.own_slots(layout, example, page)[:1]:
                    layout = _filling_gaps(bench, layout, slot, bench.examples[example])
    return layout


def _filling_gaps(bench: Workbench, layout: Layout, slot: Slot, wanted: Values) -> Layout:
    record, choices = read_record(slot, bench.columns(layout), layout.anchor), dict(layout.choices)
    missed = [f for f in choices if wanted[f] and not gives(record[f], wanted[f], borrowed=False)]
    if any(record[f] for f in missed) or (layout.lead in missed and not is_about(slot.page, wanted[layout.lead])):
        return layout
    for f in missed:
        if (reader := _other_place(bench, layout, slot, f, wanted[f])) is None:
            return layout
        column = choices[f].column
        choices[f] = replace(choices[f], column=replace(column, readers=(*column.readers, reader)))
    return bench.assessed(replace(layout, choices=choices))


def _other_place(bench: Workbench, layout: Layout, own: Slot, field: int, value: str) -> Reader | None:
    """A reader that the page names, and that finds nothing else where the usual one finds something."""
    column, gaps, filled = layout.choices[field].column, [own], dict[Slot, str]()
    for slot in bench.sample(layout) if own.anchor else [page_slots(page, None)[0] for page in bench.lesson.pages]:
        if usual := read_field(slot, column)[0]:
            filled[slot] = usual[0].value
        else:
            gaps.append(slot)
    anchors = {0: own.anchor} if own.anchor else None
    hits = mentions_in(own, value)
    pages = bench.list_pages if anchors else bench.lesson.pages

    def is_exclusive(reader: Reader) -> bool:
        readings = ((slot.read(reader, column.shape), usual) for slot, usual in filled.items())
        return sum(bool(hits) and hits[0].value != usual for hits, usual in readings) <= len(filled) // 10

    options = align({0: hits}, limit=3, needed=1, borrowed=False, values=bench.words, anchors=anchors)
    proposals = [
        proposal
        for n, option in enumerate(options)
        for proposal in propose(option, n, pages, whole_page=not anchors, anchors=anchors)
        if (proposal.labelled or proposal.marked) and not proposal.reader.positional and is_exclusive(proposal.reader)
    ]
    choice = choose_column(proposals, {0: ([own], value)}, gaps, borrowed=False)
    return choice.column.readers[0] if choice and not choice.guessed else None
