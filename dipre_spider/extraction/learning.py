"""Learn a site's patterns from the pages on which known tuples stand."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from math import log
from statistics import median

from selectolax.lexbor import LexborNode

from dipre_spider.extraction.alignment import Alignment, align
from dipre_spider.extraction.clues import POSITION_KINDS, Clue, path_of
from dipre_spider.extraction.columns import Choice, choose_column, gives, identity, worth
from dipre_spider.extraction.cuts import Cut
from dipre_spider.extraction.folding import fold
from dipre_spider.extraction.hits import Hit, Slot, matches, slots
from dipre_spider.extraction.mentions import mentions, mentions_near
from dipre_spider.extraction.page import WHOLE, Page, ancestors
from dipre_spider.extraction.patterns import Column, Pattern, Reader, Values
from dipre_spider.extraction.proposals import Proposal, propose
from dipre_spider.extraction.reading import Record, read_record, scope_clues
from dipre_spider.extraction.respelling import heading_unit, respell
from dipre_spider.extraction.schema import Schema
from dipre_spider.extraction.shapes import ALIKE, Shape

MAX_LAYOUTS = 4
_PLENTY = 25  # of `rows`
_MAX_RECORDS = 150  # how many records a reader is tried on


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
class _Layout:
    """A pattern in the making."""

    anchor: int | None
    lead: int
    alignment: Alignment  # of the lead field
    proposals: dict[int, list[Proposal]]
    choices: dict[int, Choice] = field(default_factory=dict)
    found: dict[int, Record] = field(default_factory=dict)  # the examples that it gives back
    rows: float = 0.0  # how many records it reads, less the doubtful
    anchors: float = 0.0  # the same, counting each anchor value once: a repeated one may be a label
    flaws: float = 0.0  # from 0 to 1: how many of its records are broken, or at least lack something

    @property
    def merit(self) -> tuple[int, int, bool, float]:
        """Most examples first. Then the natural and complete: past a point, more rows are more likely junk."""
        doubt = sum(c.doubt + 0.03 * (c.column.readers[0].side == "before") for c in self.choices.values())
        doubt += self.choices[self.lead].doubt / 2 if self.anchor is not None else 0  # it would spoil every field
        size = log(max(self.rows, 0.01) / _PLENTY)
        quality = min(0.3 * size, -0.03 * size) - self.flaws - 4 * doubt + 0.15 * (self.anchor is None)
        return len(self.found), len(self.choices), not any(c.guessed for c in self.choices.values()), quality


def learn(lesson: Lesson) -> list[Pattern]:
    """One pattern for each layout in which at least two examples stand, the best supported first."""
    patterns: list[Pattern] = []
    if lesson.schema.typed or lesson.schema.per_site:
        spelled = [respell(values, lesson.shown_on[n], lesson.schema) for n, values in enumerate(lesson.examples)]
        lesson = replace(lesson, examples=spelled)
    while len(patterns) < MAX_LAYOUTS and len(lesson.shown_on) >= 2:
        learner = _Learner(lesson)
        best = max(learner.layouts(), key=lambda layout: layout.merit, default=None)
        if best is None or len(best.found) < lesson.support or (patterns and not best.merit[2]):
            break
        patterns.append(learner.pattern(best))
        # An example that is explained stays only for a page of its own: that was no side list's.
        remaining = {
            example: [
                page
                for page in pages
                if example not in best.found
                or (
                    best.anchor is not None
                    and _is_about(page, lesson.examples[example][best.lead])
                    and not learner.reads(best, example, page)
                )
            ]
            for example, pages in lesson.shown_on.items()
        }
        lesson = replace(lesson, shown_on={example: pages for example, pages in remaining.items() if pages})
    return patterns


def _is_about(page: Page, value: str) -> bool:
    return any(identity(value) in fold(node.text()) for node in page.select("title, h1")[:3])


def _share_titled(alignment: Alignment) -> float:
    return sum(_is_about(hit.piece.page, hit.value) for hit in alignment.hits.values()) / len(alignment.hits)


def _repeats(alignment: Alignment) -> bool:
    """Whether the examples' pages have more elements just like theirs, as a list would."""
    piece = alignment.first.piece
    clues = tuple(sorted(clue for clue in alignment.shared if clue.kind == "tag" or clue[::2] == ("name", 0)))
    reader = Reader(piece.element.tag or "", piece.unit, clues, alignment.cuts[0][0])
    pages = {hit.piece.page for hit in alignment.hits.values()}
    return sum(len(matches(page, reader).hits) for page in pages) > 1.5 * len(pages)


class _Learner:
    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self.examples, self.pages = lesson, lesson.examples, lesson.pages
        self.fields = range(len(lesson.schema.fields))
        self.shapes = [Shape.of(example[f] for example in self.examples) for f in self.fields]
        self._distinct: dict[object, tuple[list[Slot], list[Slot]]] = {}

    def layouts(self) -> Iterator[_Layout]:
        leads = [(lead, alignment) for lead in self._lead_fields() for alignment in self._alignments(lead)]
        leads.sort(key=lambda item: (-len(item[1].hits), item[1].doubt + item[1].cuts[0][1]))
        # Trying the likelier kind of layout first often spares the other.
        listed = all(_repeats(option) and _share_titled(option) < 1 for _, option in leads[:3])
        pages = [] if listed else list(self._page_layouts(leads))
        yield from pages
        if any(len(layout.found) >= 3 and _share_titled(layout.alignment) == 1 for layout in pages):
            return  # each page is named after its example
        lists: list[_Layout] = []
        for source, (lead, alignment) in enumerate(leads):
            support = max((len(layout.found) for layout in [*pages, *lists]), default=0)
            matched = any(len(layout.found) >= len(alignment.hits) for layout in pages)
            rivals = [layout for layout in lists if layout.lead == lead and len(layout.found) >= len(alignment.hits)]
            outdone = len(rivals) > 2 or (rivals and rivals[0].alignment.cuts[0][0].whole > alignment.cuts[0][0].whole)
            if len(alignment.hits) >= support and not outdone and (not matched or _repeats(alignment)):
                lists += self._list_layout(lead, alignment, source)
            if lists and self._is_flawless(lists[-1]):
                break
        if listed and self.lesson.support == 2 and not (lists and self._is_flawless(lists[-1])):
            yield from self._page_layouts(leads)
        for layout in sorted(lists, key=lambda layout: layout.merit, reverse=True)[:3]:
            again = replace(layout, choices=dict(layout.choices))
            if self._choose_columns(again, _MAX_RECORDS):
                self._choose_anchor(again)
                yield again

    def _is_flawless(self, layout: _Layout) -> bool:
        """Whether no other anchor could do better: all examples, whole anchors, and every record good."""
        natural = layout.choices[layout.lead].doubt < 0.04 and layout.merit[:3] == (
            len(self.lesson.shown_on),
            len(self.fields),
            True,
        )
        values = {slot.anchor.value for slot in self._records(layout)[0] if slot.anchor}
        leads = all(choice.column.readers[0].side != "before" for choice in layout.choices.values())
        return natural and leads and layout.rows >= 0.44 * len(values) > len(self.pages)

    def _alignments(self, lead: int) -> list[Alignment]:
        found = {
            example: hits
            for example, pages in self.lesson.shown_on.items()
            if (hits := [hit for page in pages for hit in self._mentions(page, self.examples[example], lead)])
        }
        return (
            align(found, limit=5, needed=self.lesson.support, borrowed=self.lesson.borrowed) if len(found) >= 2 else []
        )

    def _mentions(self, page: Page, values: Values, lead: int) -> list[Hit]:
        return mentions(page, values[lead], [*values[:lead], *values[lead + 1 :]])

    def _page_layouts(self, leads: list[tuple[int, Alignment]]) -> Iterator[_Layout]:
        """Try the whole page as one record, where each example has a page to itself."""
        tried: set[object] = set()
        for lead, alignment in sorted(leads, key=lambda item: -_share_titled(item[1])):
            homes = frozenset((example, hit.piece.page) for example, hit in alignment.hits.items())
            places = {(hit.piece.page, identity(hit.value)) for hit in alignment.hits.values()}
            if homes not in tried and 2 <= len(places) == len({page for _, page in homes}) and len(tried) < 3:
                tried.add(homes)
                for layout in self._page_layout(lead, alignment):
                    yield layout
                    if len(layout.found) == len(self.lesson.shown_on):
                        return

    def _lead_fields(self) -> list[int]:
        """The fields that tell the examples apart best, and so could mark where a record starts."""

        def distinction(f: int) -> tuple[int, float]:
            values = [self.examples[example][f] for example in self.lesson.shown_on]
            return len(set(values) - {""}), median(min(len(value.encode()), 40) for value in values)

        return sorted(self.fields, key=distinction, reverse=True)[:3]

    def _options(
        self,
        fields: Iterable[int],
        find: Callable[[int, str], list[Hit]],
        examples: Iterable[int],
        limit: int,
        anchors: Mapping[int, Hit] | None,
    ) -> dict[int, list[Alignment]] | None:
        """Each field's alignments, or None as soon as a needed field has none."""
        options = {}
        for f in fields:
            found = {e: find(e, self.examples[e][f]) for e in examples if self.examples[e][f]}
            options[f] = align(
                found, limit=limit, needed=self.lesson.support, borrowed=self.lesson.borrowed, anchors=anchors
            )
            if found and not options[f] and f in self.lesson.schema.needed:
                return None
        return options

    def _page_layout(self, lead: int, alignment: Alignment) -> Iterator[_Layout]:
        homes = {example: hit.piece.page for example, hit in alignment.hits.items()}
        options = self._options(self.fields, lambda e, value: mentions(homes[e], value), homes, 7, None)
        if options is None:
            return
        layout = _Layout(None, lead, alignment, {})
        for f, found in options.items():
            proposed = (propose(option, n, self.pages, whole_page=True) for n, option in enumerate(found))
            layout.proposals[f] = list(chain(*proposed))
        if self._choose_columns(layout, _MAX_RECORDS) and lead in layout.choices:
            self._assess(layout, {})
            yield layout

    def _list_layout(self, lead: int, alignment: Alignment, source: int) -> Iterator[_Layout]:
        """Try each of the lead field's matches as the anchor of a record."""
        anchors = alignment.hits
        others = [f for f in self.fields if f != lead]
        options = self._options(others, lambda e, value: mentions_near(anchors[e], value), anchors, 4, anchors)
        if options is None:
            return
        layout = _Layout(lead, lead, alignment, {})
        for f, found in options.items():
            proposed = (propose(option, n, self.pages, anchors=anchors) for n, option in enumerate(found))
            layout.proposals[f] = list(chain(*proposed))
        layout.proposals[lead] = self._anchor_proposals(layout, source)
        # Start from a strict anchor: a loose one would cut the examples' records in two.
        for proposal in sorted(layout.proposals[lead], key=lambda p: (-_strictness(p), p.doubt))[:2]:
            layout.choices = {lead: self._anchor_choice(layout, proposal)}
            if self._choose_columns(layout, 25):
                self._choose_anchor(layout)
                yield layout
                return

    def _anchor_proposals(self, layout: _Layout, source: int) -> list[Proposal]:
        hits = layout.alignment.hits.values()
        distinct: dict[object, tuple[int, int, Proposal]] = {}
        for proposal in propose(layout.alignment, source, self.pages):
            found = [slot.anchor for page in self.pages for slot in self._slots(page, proposal)]
            values = {(hit.piece.page, identity(hit.value)) for hit in found if hit}
            support = sum((hit.piece.page, identity(hit.value)) in values for hit in hits)
            distinct.setdefault(tuple(found), (support, len(found), proposal))
        most = max((support for support, _, _ in distinct.values()), default=0)
        kept = [(count, proposal) for support, count, proposal in distinct.values() if support == most]
        others = (proposals[0].reader for f, proposals in layout.proposals.items() if proposals)
        if not any(reader.reach or reader.cut.prefix or reader.cut.suffix for reader in others):
            kept = _strict_only(kept, layout.alignment, len(self.pages))
        natural = max((count for count, proposal in kept[:2]), default=0)
        return [proposal for count, proposal in kept if count <= 4 * natural + 20][:20]

    def _anchor_choice(self, layout: _Layout, proposal: Proposal) -> Choice:
        column = Column((proposal.reader,), self.shapes[layout.lead])
        return Choice(
            column,
            proposal.doubt,
            proposal.labelled,
            proposal.labelled or proposal.marked or bool(layout.alignment.names),
        )

    def _choose_anchor(self, layout: _Layout) -> None:
        """Take the anchor that gives the most good records; one more of them outweighs a less natural rule."""
        options, worths = [], dict[object, tuple[object, float]]()
        for proposal in layout.proposals[layout.lead]:
            option = replace(layout, choices={**layout.choices, layout.lead: self._anchor_choice(layout, proposal)})
            self._assess(option, worths)
            options.append(option)
        best = max(
            options, key=lambda option: (len(option.found), option.anchors - 5 * option.choices[option.lead].doubt)
        )
        vars(layout).update(vars(best))

    def _slots(self, page: Page, anchor: Proposal | Column | None) -> list[Slot]:
        reader = anchor.reader if isinstance(anchor, Proposal) else anchor.readers[0] if anchor else None
        found: list[Slot] | None = page.memo.get(("slots", reader))
        if found is None:
            found = page.memo["slots", reader] = slots(page, reader)
        return found

    def _layout_slots(self, layout: _Layout, page: Page) -> list[Slot]:
        return self._slots(page, None if layout.anchor is None else layout.choices[layout.lead].column)

    def _own_slots(self, layout: _Layout, example: int, page: Page) -> list[Slot]:
        """The records on the page that start with the example's anchor value."""
        found = self._layout_slots(layout, page)
        if layout.anchor is None:
            return found
        if ("by value", id(found)) not in page.memo:
            by_value = page.memo["by value", id(found)] = {}
            for slot in found:
                by_value.setdefault(slot.anchor and identity(slot.anchor.value), []).append(slot)
        own: list[Slot] = page.memo["by value", id(found)].get(identity(self.examples[example][layout.lead]), [])
        return own[:10]

    def _records(self, layout: _Layout) -> tuple[list[Slot], list[Slot]]:
        """The records that the examples' blocks lead to, and those elsewhere."""
        if layout.anchor is None:
            return [self._slots(page, None)[0] for page in self._pages_like(layout.alignment)], []
        paths = {path_of(hit.piece) for hit in layout.alignment.hits.values()}
        key = layout.choices[layout.lead].column.readers[0], id(layout.alignment)
        if key not in self._distinct:
            near, far = list[Slot](), list[Slot]()
            for page in self.pages:
                found = [(slot, slot.anchor) for slot in self._layout_slots(layout, page) if slot.anchor]
                names, depth = layout.alignment.names, layout.alignment.depth
                named = Reader(layout.alignment.first.piece.element.tag or "", WHOLE, tuple(sorted(names)), Cut())
                lists = {_list_of(element, depth) for element in page.select(named.selector) if names}
                for slot, hit in found:
                    if not names or _list_of(hit.piece.element, depth) in lists:
                        (near if path_of(hit.piece) in paths else far).append(slot)
            self._distinct[key] = near, far[:_MAX_RECORDS]
        return self._distinct[key]

    def _pages_like(self, alignment: Alignment) -> list[Page]:
        """The pages built like the examples'. Whatever a reader finds on the others speaks against it, if anything."""
        shared = frozenset.intersection(*(_classes(hit.piece.page) for hit in alignment.hits.values()))
        return [page for page in self.pages if len(shared & _classes(page)) >= 0.7 * len(shared)]

    def _sample(self, layout: _Layout, limit: int) -> list[Slot]:
        every = self._records(layout)[0]
        return every if len(every) <= limit else [every[n * len(every) // limit] for n in range(limit)]

    def _choose_columns(self, layout: _Layout, limit: int) -> bool:
        own = {e: self._own_slots(layout, e, hit.piece.page) for e, hit in layout.alignment.hits.items()}
        sample = self._sample(layout, limit)
        for f in self.fields:
            if f != layout.anchor:
                known = {e: (found, self.examples[e][f]) for e, found in own.items() if self.examples[e][f]}
                if (
                    choice := choose_column(layout.proposals[f], known, sample, borrowed=self.lesson.borrowed)
                    if known and sample
                    else None
                ):
                    layout.choices[f] = choice
                elif f in self.lesson.schema.needed and known:
                    return False
                else:
                    layout.choices.pop(f, None)
        return len(layout.choices) >= min(2, len(self.fields))

    def _columns(self, layout: _Layout) -> tuple[Column, ...]:
        return tuple(
            layout.choices[f].column if f in layout.choices else Column((), self.shapes[f]) for f in self.fields
        )

    def reads(self, layout: _Layout, example: int, page: Page) -> Record | None:
        """The record in which the layout gives back the example."""
        columns, wanted = self._columns(layout), self.examples[example]
        for slot in self._own_slots(layout, example, page):
            record = read_record(slot, columns, layout.anchor)
            asked = [f for f in layout.choices if wanted[f]]
            shown = (gives(record[f], wanted[f], borrowed=self.lesson.borrowed) for f in asked)
            if record[layout.lead] and all(shown):
                return record
        return None

    def _assess(self, layout: _Layout, worths: dict[object, tuple[object, float]]) -> None:
        layout.found = {}
        for example, pages in self.lesson.shown_on.items():
            home = [layout.alignment.hits[example].piece.page] if example in layout.alignment.hits else []
            if record := next(filter(None, (self.reads(layout, example, page) for page in [*home, *pages])), None):
                layout.found[example] = record
        columns, rows = self._columns(layout), dict[object, float]()
        by_anchor, (near, far) = dict[object, float](), self._records(layout)
        for weight, group in zip((1.0, 0.2 / (len(far) + 10)), (near, far), strict=True):
            for slot in group:
                if slot.room not in worths:
                    worths[slot.room] = self._worth(layout, slot, columns)
                row, value = worths[slot.room]
                rows.setdefault(row, weight * value)
                by_anchor.setdefault(slot.anchor.value if slot.anchor and value > 0 else slot.room, weight * value)
        layout.rows, layout.anchors = sum(rows.values()), sum(by_anchor.values())
        values = [worths[slot.room][1] for slot in near]
        layout.flaws = sum(1.0 if value < 0 else 0.2 * (value < 0.2) for value in values) / max(len(values), 1)

    def _worth(self, layout: _Layout, slot: Slot, columns: Sequence[Column]) -> tuple[object, float]:
        """A record's row, by which repeats count once, and what it adds to the layout's merit."""
        record = read_record(slot, columns, layout.anchor)
        row = tuple(hits[0].value if hits else "" for hits in record)
        each = [worth(row[f], self.shapes[f]) for f in layout.choices if row[f]]
        if len(each) == len(layout.choices):
            return row, sum(each) / len(each) / 2 + min(each) / 2 - 0.5
        if not slot.is_boxed(columns):  # two anchors in one box have cut a record in two
            return slot.room, -0.1
        return row, 0.1 if 2 * len(each) > len(layout.choices) and min(each) >= ALIKE else 0.0

    def pattern(self, layout: _Layout) -> Pattern:
        columns, records = list(self._columns(layout)), list(layout.found.values())
        if layout.anchor is not None:
            shape = self.shapes[layout.lead]
            values = [slot.anchor.value for slot in self._sample(layout, _MAX_RECORDS) if slot.anchor]
            values = [v for v in values if worth(v, shape) > 0.9] + [example[layout.lead] for example in self.examples]
            columns[layout.lead] = replace(columns[layout.lead], shape=Shape.of(values))
        scope = set.intersection(*(scope_clues(record[layout.lead][0].piece) for record in records))
        firsts: dict[int, Hit] = {f: hits[0] for f, hits in enumerate(max(records, key=_filled)) if hits}
        for f, hit in firsts.items():
            if self.lesson.schema.type_of(f).kind == "quantity":
                columns[f] = replace(columns[f], unit=heading_unit(hit.piece))
        choices = layout.choices.values()
        return Pattern(
            site=self.lesson.site,
            fields=self.lesson.schema.fields,
            columns=tuple(columns),
            anchor=layout.anchor,
            lead=layout.lead,
            order=tuple(sorted(firsts, key=lambda f: firsts[f].spot)),
            scope=tuple(
                sorted(scope - set(columns[layout.lead].readers[0].clues if layout.anchor is not None else ()))
            ),
            labelled=any(choice.labelled for choice in choices),
            named=any(c.named for c in choices) and all(c.named or c.column.shape.numeric for c in choices),
        )


def _classes(page: Page) -> frozenset[str]:
    if "classes" not in page.memo:
        page.memo["classes"] = frozenset(node.attrs.get("class") or "" for node in page.select("[class]"))
    classes: frozenset[str] = page.memo["classes"]
    return classes


def _list_of(element: LexborNode, depth: int) -> int:
    return list(islice(ancestors(element), depth + 2))[-1].mem_id


def _filled(record: Record) -> int:
    return sum(map(bool, record))


def _strictness(proposal: Proposal) -> float:
    clues = proposal.reader.clues
    return sum(3 if clue.kind in POSITION_KINDS else 0 if clue.kind in {"label", "next"} else 1 for clue in clues)


def _strict_only(kept: list[tuple[int, Proposal]], alignment: Alignment, pages: int) -> list[tuple[int, Proposal]]:
    """Where one element holds all fields, every link on a page is a complete row. Only place can tell."""

    def telling(clue: Clue) -> bool:
        return (
            clue.kind in {"after", "column"}
            or clue[::2] == ("tag", 1)
            or (clue.kind == "nth" and clue.level < alignment.depth)
        )

    plausible = [item for item in kept if item[0] > pages] or kept
    for clue in sorted(
        filter(telling, alignment.shared), key=lambda clue: (clue.kind != "tag", clue.kind != "nth", clue)
    ):
        plausible = [item for item in plausible if clue in item[1].reader.clues] or plausible
    return plausible
