"""A field may stand in one of two places, as a price does that is reduced in some records only.

One example is too few for a layout of its own. But it can show where to look when the usual place is empty.
"""

from dataclasses import replace

from dipre_spider.extraction.alignment import align
from dipre_spider.extraction.columns import choose_column
from dipre_spider.extraction.hits import Slot
from dipre_spider.extraction.layouts import Layout, Workbench
from dipre_spider.extraction.mentions import mentions_in
from dipre_spider.extraction.patterns import Reader, Values
from dipre_spider.extraction.proposals import propose
from dipre_spider.extraction.records import read_field, read_record
from dipre_spider.extraction.verifying import gives


def with_alternatives(bench: Workbench, layout: Layout) -> Layout:
    """Add a reader for each of the user's examples that the layout gives back but for one empty field."""
    for example, lead in layout.alignment.hits.items():
        if example not in layout.found and len(layout.found) >= 2 and not bench.lesson.borrowed:
            for slot in bench.own_slots(layout, example, lead.piece.page)[:1]:
                layout = _filling_gap(bench, layout, slot, bench.examples[example])
    return layout


def _filling_gap(bench: Workbench, layout: Layout, slot: Slot, wanted: Values) -> Layout:
    record = read_record(slot, bench.columns(layout), layout.anchor)
    missed = [f for f in layout.choices if wanted[f] and not gives(record[f], wanted[f], borrowed=False)]
    if len(missed) != 1 or record[f := missed[0]] or not (reader := _other_place(bench, layout, slot, f, wanted[f])):
        return layout
    choice = layout.choices[f]
    column = replace(choice.column, readers=(*choice.column.readers, reader))
    return bench.assessed(replace(layout, choices={**layout.choices, f: replace(choice, column=column)}))


def _other_place(bench: Workbench, layout: Layout, own: Slot, field: int, value: str) -> Reader | None:
    """A reader that the page names, and that finds nothing where the usual one finds something."""
    column, gaps, filled = layout.choices[field].column, [own], list[Slot]()
    for slot in bench.sample(layout):
        (filled if read_field(slot, column)[0] else gaps).append(slot)
    anchors = {0: own.anchor} if own.anchor else None
    hits = mentions_in(own, value)
    pages = bench.list_pages if anchors else bench.lesson.pages

    def is_exclusive(reader: Reader) -> bool:
        return sum(bool(slot.read(reader, column.shape)) for slot in filled) <= len(filled) // 10

    options = align({0: hits}, limit=3, needed=1, borrowed=False, values=bench.words, anchors=anchors)
    proposals = [
        proposal
        for n, option in enumerate(options)
        for proposal in propose(option, n, pages, whole_page=not anchors, anchors=anchors)
        if (proposal.labelled or proposal.marked) and not proposal.reader.positional and is_exclusive(proposal.reader)
    ]
    choice = choose_column(proposals, {0: ([own], value)}, gaps, borrowed=False)
    return choice.column.readers[0] if choice and not choice.guessed else None
