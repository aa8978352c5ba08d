"""A layout is a pattern in the making. Here one is tried on a lesson's pages, improved, and finished."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from math import log
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from dipre_spider.extraction.alignment import Alignment
from dipre_spider.extraction.clues import path_of
from dipre_spider.extraction.columns import Choice, choose_column
from dipre_spider.extraction.cuts import Cut
from dipre_spider.extraction.finishing import finished
from dipre_spider.extraction.hits import Slot, matches, overlaps, slots
from dipre_spider.extraction.numerals import mark_of_language
from dipre_spider.extraction.page import WHOLE, Page, ancestors
from dipre_spider.extraction.patterns import Column, Pattern, Reader, Values
from dipre_spider.extraction.proposals import Proposal
from dipre_spider.extraction.record_pages import record_pages
from dipre_spider.extraction.records import Record, read_field, read_record
from dipre_spider.extraction.respelling import heading_unit
from dipre_spider.extraction.schema import Schema
from dipre_spider.extraction.shapes import ALIKE, Shape
from dipre_spider.extraction.templates import SAME_TEMPLATE, is_built_on, most_alike, template_of
from dipre_spider.extraction.trials import identity, worth
from dipre_spider.extraction.verifying import Known, gives
from dipre_spider.extraction.whereabouts import scope_clues, spells_a_value

MAX_RECORDS = 150  # how many records a field's readers are tried on
_MAX_TWINS = 30  # records with one anchor value, among which an example is sought
_LABELLED = 0.7  # the least worth of a value that follows its label
_PLENTY = 25  # of `Layout.rows`


@dataclass(frozen=True)
class Lesson:
    """Known tuples, the pages that may show each, and further pages to try patterns on."""

    site: str
    schema: Schema
    examples: Sequence[Values]
    shown_on: Mapping[int, Sequence[Page]]
    pages: Sequence[Page]
    borrowed: bool = False  # none of the examples is a seed

    @property
    def support(self) -> int:
        """How many examples a layout must show. Among many, two may line up by chance."""
        return 2 if len(self.shown_on) <= 8 else 3


@dataclass
class Layout:
    """A good record adds 0.5 to `rows`, and to `anchors` if its anchor value is new: a repeated one may be a label."""

    anchor: int | None
    lead: int
    alignment: Alignment  # of the lead field
    proposals: dict[int, list[Proposal]]
    choices: dict[int, Choice] = field(default_factory=dict)
    found: dict[int, Record] = field(default_factory=dict)  # the examples that it gives back
    rows: float = 0.0
    anchors: float = 0.0
    flaws: float = 0.0  # from 0 to 1: how broken its records are

    @property
    def doubt(self) -> float:
        doubt = sum(c.doubt + 0.03 * (c.column.readers[0].side == "before") for c in self.choices.values())
        return doubt + (self.anchor is not None) * self.choices[self.lead].doubt / 2  # it would spoil every field

    @property
    def standing(self) -> tuple[int, int, bool]:
        """Examples given back, fields found, and whether it does without a guess."""
        return len(self.found), len(self.choices), not any(choice.guessed for choice in self.choices.values())

    @property
    def merit(self) -> tuple[tuple[int, int, bool], float]:
        """Among equals, the natural and unbroken wins. Past a point, more rows are more likely junk."""
        size = log(max(self.rows, 0.01) / _PLENTY)
        repeats = 1 - self.anchors / self.rows if 0 < self.anchors < self.rows else 0
        faults = self.flaws + 4 * self.doubt + 0.2 * repeats + 2 * max(repeats - 0.7, 0)
        return self.standing, min(0.3 * size, -0.03 * size) - faults + 0.15 * (self.anchor is None)


class _Verdict(NamedTuple):
    """On one record. Records with equal `row` count once."""

    row: object
    worth: float
    flaw: float


class Workbench:
    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self.examples = lesson, lesson.examples
        self.list_pages = lesson.pages  # those that lists are tried on
        self.fields = range(len(lesson.schema.fields))
        self.shapes = [Shape.of(example[f] for example in self.examples) for f in self.fields]
        self.words = frozenset(v for example in self.examples for v in example if any(map(str.isalpha, v)))
        self._records: dict[object, tuple[list[Slot], list[Slot]]] = {}

    def with_anchor(self, layout: Layout, proposal: Proposal) -> Layout:
        named = proposal.labelled or proposal.marked or bool(layout.alignment.names)
        choice = Choice(Column((proposal.reader,), self.shapes[layout.lead]), proposal.doubt, proposal.labelled, named)
        return replace(layout, choices={**layout.choices, layout.lead: choice})

    def with_best_anchor(self, layout: Layout) -> Layout:
        """The anchor that gives the most good records; one more of them outweighs a less natural rule."""
        verdicts: dict[object, _Verdict] = {}
        options = [self.assessed(self.with_anchor(layout, p), verdicts) for p in layout.proposals[layout.lead]]
        best = max(options, key=lambda each: (len(each.found), each.anchors - 5 * each.choices[each.lead].doubt))
        return replace(best, flaws=best.flaws + 2 * self._orphans(best))

    def _orphans(self, layout: Layout) -> float:
        """The share of records that the anchor seems to miss: each other field has matches outside all records."""
        found = [slot for group in self._near_and_far(layout) for slot in group]
        shares = []
        for column in (choice.column for f, choice in layout.choices.items() if f != layout.anchor):
            reader = column.readers[0]
            claimed = [hit for slot in found for hit in slot.candidates(reader)]
            paths = {path_of(hit.piece) for hit in claimed}
            every = (hit for page in {slot.page for slot in found} for hit in matches(page, reader).hits)
            alike = sum(path_of(hit.piece) in paths and not column.shape.is_misfit(hit.value) for hit in every)
            shares.append(max(1 - len(claimed) / max(alike, 1), 0))
        return min((share for share in shares if share < 0.35), default=0)  # with more, the reader is just loose

    def with_columns(self, layout: Layout, limit: int = MAX_RECORDS) -> Layout | None:
        """The best readers for the other fields, or None if a needed field has none."""
        own = {e: self.own_slots(layout, e, hit.piece.page) for e, hit in layout.alignment.hits.items()}
        sample = self.sample(layout, limit)
        if layout.anchor is None:
            every = [slot for page in self.lesson.pages for slot in page_slots(page, None)]
            sample = record_pages(sample, every, [slot for slots in own.values() for slot in slots], layout.proposals)
        choices = {f: choice for f, choice in layout.choices.items() if f == layout.anchor}
        for f in (f for f in self.fields if f != layout.anchor):
            known = {e: (found, self.examples[e][f]) for e, found in own.items() if self.examples[e][f]}
            apart = self._apart(layout.proposals[f], known, choices)
            name, borrowed = self.lesson.schema.fields[f], self.lesson.borrowed
            taken = self._taken(f, choices) if layout.anchor is None else []
            choice = known and sample and choose_column(apart, known, sample, name=name, borrowed=borrowed, taken=taken)
            if choice:
                choices[f] = choice
            elif f == layout.lead or (known and f in self.lesson.schema.needed):
                return None
        return replace(layout, choices=choices) if len(choices) >= min(2, len(self.fields)) else None

    def _taken(self, field: int, choices: Mapping[int, Choice]) -> list[tuple[str, ...]]:
        """In each record, the values of the other fields. Those that hold this one's in the examples do not count."""
        apart = (c.values for f, c in choices.items() if sum(e[field] in e[f] for e in self.examples) < 2)
        return list(zip(*apart, strict=True))

    def _apart(self, proposals: list[Proposal], known: Known, choices: Mapping[int, Choice]) -> list[Proposal]:
        """Where the examples have one value in two fields, the second field must be read in another place."""
        twins = [f for f in choices if all(self.examples[e][f] == value for e, (_, value) in known.items())]
        slot = next((slots[0] for slots, _ in known.values() if slots), None)
        if not twins or slot is None:
            return proposals
        taken = [hit for f in twins for hit in read_field(slot, choices[f].column)[0]]

        def clashes(reader: Reader) -> bool:
            hits = slot.read(reader, self.shapes[twins[0]])
            return any(overlaps(hit, other) for hit in hits[:1] for other in taken)

        return [proposal for proposal in proposals if not clashes(proposal.reader)] or proposals

    def refitted(self, layout: Layout) -> Layout | None:
        """Choose readers on all records, and then the anchor. If that finds further records, once more."""
        fitted = self.with_columns(layout)
        best = fitted and self.with_best_anchor(fitted)
        if best and len(self.records(best)) > 1.1 * len(self.records(layout)) and (again := self.with_columns(best)):
            return max(best, self.with_best_anchor(again), key=lambda each: (each.standing, each.rows))
        return best

    def widened(self, layout: Layout) -> Layout:
        """Readers chosen on few records may fit only those, and so hide the others from the anchor."""
        options = [self.with_anchor(layout, proposal) for proposal in layout.proposals[layout.lead][:6]]
        count, widest = len(self.records(layout)), max(options, key=lambda option: len(self.records(option)))
        if len(self.records(widest)) <= count:
            return layout
        # The widest may take each record's other links too. Alternating rows are twice as many.
        doubled = [o for o in options if 1.7 * count < len(self.records(o)) < 2.3 * count and o is not widest]
        for option in [widest, *doubled[:1]]:
            if refitted := self.with_columns(option):
                wider = self.with_best_anchor(refitted)
                as_good = wider.standing >= layout.standing and wider.flaws <= layout.flaws + 0.03
                leeway = 0.02 * max(len(layout.choices), 2)  # each field's reader may have to do without a class
                if as_good and wider.anchors > layout.anchors + 0.3 and wider.doubt < layout.doubt + leeway:
                    return wider
        return layout

    def records(self, layout: Layout) -> list[Slot]:
        return self._near_and_far(layout)[0]

    def _near_and_far(self, layout: Layout) -> tuple[list[Slot], list[Slot]]:
        """The records in lists like the examples': those that the same blocks lead to, and those elsewhere."""
        alignment, reader = layout.alignment, _anchor_reader(layout)
        if (key := (reader, *alignment.hits.values())) in self._records:
            return self._records[key]
        if reader is None:
            self._records[key] = [page_slots(page, None)[0] for page in _pages_like(alignment, self.lesson.pages)], []
        else:
            near, far = self._records[key] = [], []
            paths = {path_of(hit.piece) for hit in alignment.hits.values()}
            named = _selector_of(alignment)
            for page in self.list_pages:
                lists = {_list_of(element, alignment) for element in page.select(named) if alignment.names}
                for slot in page_slots(page, reader):
                    assert slot.anchor is not None
                    if not alignment.names or _list_of(slot.anchor.piece.element, alignment) in lists:
                        (near if path_of(slot.anchor.piece) in paths else far).append(slot)
            del far[MAX_RECORDS:]
        return self._records[key]

    def sample(self, layout: Layout, limit: int = MAX_RECORDS) -> list[Slot]:
        every = self.records(layout)
        return every if len(every) <= limit else [every[n * len(every) // limit] for n in range(limit)]

    def own_slots(self, layout: Layout, example: int, page: Page) -> list[Slot]:
        """The records on the page that start with the example's anchor value."""
        reader = _anchor_reader(layout)
        if reader is None:
            return page_slots(page, None)
        if ("by value", reader) not in page.matched:
            by_value = page.matched["by value", reader] = {}
            for slot in page_slots(page, reader):
                by_value.setdefault(slot.anchor and identity(slot.anchor.value), []).append(slot)
        own: list[Slot] = page.matched["by value", reader].get(identity(self.examples[example][layout.lead]), [])
        home = layout.alignment.hits.get(example)
        if len(own) > _MAX_TWINS and home and home.piece.page is page:  # it stood nearest to the example's other values
            own = sorted(own, key=lambda slot: abs(slot.anchor.spot[0] - home.spot[0]) if slot.anchor else 0)
        return own[:_MAX_TWINS]

    def columns(self, layout: Layout) -> list[Column]:
        return [layout.choices[f].column if f in layout.choices else Column((), self.shapes[f]) for f in self.fields]

    def reads(self, layout: Layout, example: int, page: Page) -> Record | None:
        """The record in which the layout gives back the example."""
        columns, wanted = self.columns(layout), self.examples[example]
        for slot in self.own_slots(layout, example, page):
            record = read_record(slot, columns, layout.anchor)
            shown = (gives(record[f], wanted[f], borrowed=self.lesson.borrowed) for f in layout.choices if wanted[f])
            if record[layout.lead] and all(shown):
                return record
        return None

    def assessed(self, layout: Layout, verdicts: dict[object, _Verdict] | None = None) -> Layout:
        """`verdicts` may be shared by layouts that differ only in their anchor."""
        found, verdicts = {}, {} if verdicts is None else verdicts
        for example, pages in self.lesson.shown_on.items():
            home = [layout.alignment.hits[example].piece.page] if example in layout.alignment.hits else []
            if record := next(filter(None, (self.reads(layout, example, page) for page in [*home, *pages])), None):
                found[example] = record
        columns, (near, far) = self.columns(layout), self._near_and_far(layout)
        rows, anchors = dict[object, float](), dict[object, float]()
        for weight, group in ((1.0, near), (0.2 / (len(far) + 10), far)):
            for slot in group:
                if slot.room not in verdicts:
                    verdicts[slot.room] = self._judge(layout, slot, columns)
                row, value, _ = verdicts[slot.room]
                rows.setdefault(row, weight * value)
                anchors.setdefault(slot.anchor.value if slot.anchor and value > 0 else slot.room, weight * value)
        flaws = sum(verdicts[slot.room].flaw for slot in near) / max(len(near), 1)
        return replace(layout, found=found, rows=sum(rows.values()), anchors=sum(anchors.values()), flaws=flaws)

    def _judge(self, layout: Layout, slot: Slot, columns: Sequence[Column]) -> _Verdict:
        row = tuple(hits[0].value if hits else "" for hits in read_record(slot, columns, layout.anchor))
        # After its own label, a value may be of any kind: examples that are all figures must not rule out words.
        floors = {f: _LABELLED * c.column.readers[0].cut.labelled for f, c in layout.choices.items() if row[f]}
        each = [max(worth(row[f], self.shapes[f]), floor) for f, floor in floors.items()]
        if len(each) == len(layout.choices):
            return _Verdict(row, sum(each) / len(each) / 2 + min(each) / 2 - 0.5, 0.6 * (min(each) < ALIKE))
        if not slot.is_boxed(columns):  # two anchors in one box may have cut a record in two
            return _Verdict(slot.room, -0.1, 0.6)
        return _Verdict(row, 0.1 if 2 * len(each) > len(layout.choices) and min(each) >= ALIKE else 0.0, 0.1)

    def pattern(self, layout: Layout) -> Pattern:
        columns, records, lead = self.columns(layout), list(layout.found.values()), layout.lead
        scope = set.intersection(*(scope_clues(record[lead][0].piece) for record in records))
        scope = {clue for clue in scope if not spells_a_value(clue, self.examples)}
        homes = {record[lead][0].piece.page for record in records}
        template = template_of(homes) if layout.anchor is None and len(homes) > 1 else ()
        if template:  # it says more of a page's kind than a heading does, which may name a category
            scope = {SAME_TEMPLATE, *(clue for clue in scope if clue.kind != "heading")}
        if reader := _anchor_reader(layout):
            scope = {clue for clue in scope if clue not in reader.clues and clue.kind != "url_word"}
            scope = {clue for clue in scope if clue.level or not clue.is_part_of_id}
            values = [slot.anchor.value for slot in self.sample(layout) if slot.anchor]
            values = [value for value in values if worth(value, self.shapes[lead]) > 0.9]
            columns[lead] = replace(columns[lead], shape=Shape.of([*values, *(e[lead] for e in self.examples)]))
        fullest = max(records, key=lambda record: sum(map(bool, record)))
        firsts = {f: hits[0] for f, hits in enumerate(fullest) if hits}
        for f, hit in firsts.items():
            if (kind := self.lesson.schema.type_of(f)).has_decimals:
                unit = heading_unit(hit.piece) if kind.kind == "quantity" else ""
                columns[f] = replace(columns[f], unit=unit, decimal_mark=mark_of_language(hit.piece.page.language))
        for f, name in enumerate(self.lesson.schema.fields):
            examples = [record[f][0] for record in records if record[f]]
            columns[f] = finished(columns[f], name, examples, self.sample(layout), is_anchor=f == layout.anchor)
            holds = (n for n in self.fields if any(r[f] and r[n] and overlaps(r[f][0], r[n][0]) for r in records))
            columns[f] = replace(columns[f], holds=tuple(holds))
        choices = layout.choices.values()
        return Pattern(
            site=self.lesson.site,
            fields=self.lesson.schema.fields,
            columns=tuple(columns),
            anchor=layout.anchor,
            lead=lead,
            order=tuple(sorted(firsts, key=lambda f: firsts[f].spot)),
            scope=tuple(sorted(scope)),
            template=template,
            preformatted=layout.alignment.first.piece.page.form,
            labelled=any(choice.labelled for choice in choices),
            named=any(c.named for c in choices) and all(c.named or c.column.shape.numeric for c in choices),
        )


def page_slots(page: Page, anchor: Reader | None) -> list[Slot]:
    found: list[Slot] | None = page.matched.get(("slots", anchor))
    if found is None:
        found = page.matched["slots", anchor] = slots(page, anchor)
    return found


def _anchor_reader(layout: Layout) -> Reader | None:
    return None if layout.anchor is None else layout.choices[layout.anchor].column.readers[0]


def _selector_of(alignment: Alignment) -> str:
    """Selects the elements that have the examples' tag and names."""
    return Reader(alignment.first.piece.element.tag or "", WHOLE, tuple(sorted(alignment.names)), Cut()).selector


def _list_of(element: LexborNode, alignment: Alignment) -> int:
    return list(islice(ancestors(element), alignment.depth + 2))[-1].mem_id


def _pages_like(alignment: Alignment, pages: Sequence[Page]) -> list[Page]:
    """The pages built like the examples'. What a reader finds on others is nothing to its credit."""
    homes = {hit.piece.page for hit in alignment.hits.values()}
    template = template_of(homes)
    return most_alike(homes, [page for page in pages if is_built_on(page, template)], _selector_of(alignment))
