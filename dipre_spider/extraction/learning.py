"""Learn a site's patterns: search among the layouts that the examples' places suggest."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice
from statistics import median

from dipre_spider.extraction.alignment import Alignment, align
from dipre_spider.extraction.alternatives import with_alternatives
from dipre_spider.extraction.cards import is_in_card
from dipre_spider.extraction.clues import POSITION_KINDS, Clue, measure
from dipre_spider.extraction.excerpts import excerpted
from dipre_spider.extraction.grids import element_beside
from dipre_spider.extraction.hits import Hit, matches, overlaps
from dipre_spider.extraction.layouts import Layout, Lesson, Workbench, page_slots
from dipre_spider.extraction.mentions import is_about, mentions, mentions_near
from dipre_spider.extraction.page import WHOLE, Page
from dipre_spider.extraction.patterns import Pattern, Reader
from dipre_spider.extraction.proposals import Proposal, propose
from dipre_spider.extraction.respelling import respell
from dipre_spider.extraction.series import further_links
from dipre_spider.extraction.trials import identity

__all__ = ["Lesson", "learn"]

MAX_LAYOUTS = 4
_MAX_LISTS = 8  # anchors tried for one layout
_FAR_FETCHED = 0.13  # doubt for each field; only the user's own examples can vouch for more

Lead = tuple[int, Alignment]  # a field that could mark where records start, and its examples' places


def learn(lesson: Lesson) -> list[Pattern]:
    """One pattern for each layout in which at least two examples stand, the best supported first."""
    patterns: list[Pattern] = []
    if lesson.schema.typed or lesson.schema.per_site:
        spelled = [respell(values, lesson.shown_on[n], lesson.schema) for n, values in enumerate(lesson.examples)]
        lesson = replace(lesson, examples=spelled)
    while len(patterns) < MAX_LAYOUTS and len(lesson.shown_on) >= 2:
        bench = Workbench(lesson)
        best = max(_Search(bench).layouts(), key=lambda layout: layout.merit, default=None)
        if best is None or len(best.found) < lesson.support or (patterns and not best.standing[2]):
            break
        if lesson.borrowed and best.doubt > _FAR_FETCHED * (len(best.choices) + 0.5):
            break
        patterns.append(bench.pattern(best))
        if lesson.borrowed and len(patterns) > 1 and patterns[-1].is_vague:
            break  # it will not be trusted, and what is left is worse
        remaining = {example: _unexplained(bench, best, example) for example in lesson.shown_on}
        lesson = replace(lesson, shown_on={example: pages for example, pages in remaining.items() if pages})
    return patterns


def _unexplained(bench: Workbench, layout: Layout, example: int) -> list[Page]:
    """The example's pages that are left for further layouts. A list may be a side list, so it settles only its own."""
    pages, value = list(bench.lesson.shown_on[example]), bench.examples[example][layout.lead]
    if example not in layout.found:
        return pages
    if layout.anchor is None:
        return []
    if bench.lesson.borrowed:  # found rows stand on many pages by chance
        pages = [page for page in pages if is_about(page, value)]
    return [page for page in pages if not bench.reads(layout, example, page)]


class _Search:
    def __init__(self, bench: Workbench) -> None:
        self.bench, self.lesson, self.examples = bench, bench.lesson, bench.examples
        self._align = partial(align, needed=self.lesson.support, borrowed=self.lesson.borrowed, values=bench.words)

    def layouts(self) -> Iterator[Layout]:
        leads = [(lead, alignment) for lead in self._lead_fields() for alignment in self._alignments(lead)]
        leads.sort(key=lambda item: (-len(item[1].hits), item[1].doubt + item[1].cuts[0][1]))
        fullest = [option for _, option in leads if len(option.hits) == len(leads[0][1].hits)]
        headed = any(option.is_main_heading or _share_titled(option) == 1 for option in fullest)
        # Trying the likelier kind of layout first often spares the other.
        listed = not headed and all(map(_repeats, fullest[:1]))
        pages = [] if listed else list(self._page_layouts(leads))
        yield from pages
        if any(len(layout.found) >= 3 and _share_titled(layout.alignment) == 1 for layout in pages):
            return  # each page is named after its example
        with excerpted(self.lesson.pages, (hit for _, option in leads for hit in option.hits.values())) as used:
            self.bench.list_pages = used
            lists = self._list_layouts(leads, pages)
            settled = bool(lists) and self._is_flawless(lists[-1], leads)
            for layout in sorted(lists, key=lambda layout: layout.merit, reverse=True)[:3]:
                if refitted := self.bench.refitted(layout):
                    yield with_alternatives(self.bench, self.bench.widened(refitted))
        if listed and not settled and (self.lesson.support == 2 or not all(_repeats(o) for _, o in leads[:3])):
            yield from self._page_layouts(leads)

    def _lead_fields(self) -> list[int]:
        """The fields that tell the examples apart best."""

        def distinction(f: int) -> tuple[int, float]:
            values = [self.examples[example][f] for example in self.lesson.shown_on]
            return len(set(values) - {""}), median(min(len(value.encode()), 40) for value in values)

        best = sorted(self.bench.fields, key=distinction, reverse=True)[:3]
        # Found rows are often sighted by chance, and a value that many of them share stands everywhere.
        return [f for f in best if not self.lesson.borrowed or 2 * distinction(f)[0] > distinction(best[0])[0]]

    def _alignments(self, lead: int) -> list[Alignment]:
        found = {}
        for example, pages in self.lesson.shown_on.items():
            partners = list(self.examples[example])
            value = partners.pop(lead)
            if hits := [hit for page in pages for hit in mentions(page, value, partners)]:
                found[example] = hits
        if len(found) < 2:
            return []
        return self._align(found, limit=5)

    def _proposals(
        self, fields: Iterable[int], places: Mapping[int, Hit], find: Callable[[Hit, str], list[Hit]], *, anchored: bool
    ) -> dict[int, list[Proposal]] | None:
        """Readers for each field around the examples' `places`, or None if a needed field lines up nowhere."""
        options, lesson, anchors = {}, self.lesson, places if anchored else None
        pages = self.bench.list_pages if anchored else lesson.pages
        for f in fields:
            found = {e: find(hit, self.examples[e][f]) for e, hit in places.items() if self.examples[e][f]}
            if anchored and lesson.borrowed:  # found rows cannot vouch for one text that gives two fields
                found = {e: [hit for hit in hits if not overlaps(hit, places[e])] for e, hits in found.items()}
            if not anchored:
                found = _outside_cards(found)
            limit = 4 if anchored else 7
            options[f] = self._align(found, limit=limit, anchors=anchors)
            if found and not options[f] and f in lesson.schema.needed:
                return None
        return {
            f: [
                p
                for n, option in enumerate(each)
                for p in propose(option, n, pages, whole_page=not anchored, anchors=anchors)
            ]
            for f, each in options.items()
        }

    def _page_layouts(self, leads: list[Lead]) -> Iterator[Layout]:
        """Try the whole page as one record, where each example has a page to itself."""
        tried: set[object] = set()
        for lead, alignment in sorted(
            leads, key=lambda item: (-_own_pages(item[1]), self.bench.shapes[item[0]].numeric)
        ):
            homes = frozenset((example, hit.piece.page) for example, hit in alignment.hits.items())
            places = {(hit.piece.page, identity(hit.value)) for hit in alignment.hits.values()}
            if homes in tried or len(tried) == 3 or not 2 <= len(places) == len({page for _, page in homes}):
                continue
            tried.add(homes)
            proposals = self._proposals(
                self.bench.fields, alignment.hits, lambda hit, value: mentions(hit.piece.page, value), anchored=False
            )
            if proposals and (layout := self.bench.with_columns(Layout(None, lead, alignment, proposals))):
                yield (layout := with_alternatives(self.bench, self.bench.assessed(layout)))
                if len(layout.found) == len(self.lesson.shown_on):
                    return

    def _list_layouts(self, leads: list[Lead], pages: list[Layout]) -> list[Layout]:
        lists: list[Layout] = []
        for source, (lead, alignment) in enumerate(leads):
            size = len(alignment.hits)
            rivals = [layout for layout in lists if layout.lead == lead and len(layout.found) >= size]
            outdone = len(rivals) > 2 or (rivals and rivals[0].alignment.cuts[0][0].whole > alignment.cuts[0][0].whole)
            outnumbered = any(len(layout.found) > size for layout in [*pages, *lists])
            no_list = any(len(layout.found) == size for layout in pages) and not _repeats(alignment)
            if not (outdone or outnumbered or no_list) and (layout := self._list_layout(lead, alignment, source)):
                lists.append(layout)
                if len(lists) == _MAX_LISTS or self._is_flawless(layout, leads):
                    break
        return lists

    def _list_layout(self, lead: int, alignment: Alignment, source: int) -> Layout | None:
        """Try each of the lead field's matches as the anchor of a record."""
        others = [f for f in self.bench.fields if f != lead]
        proposals = self._proposals(others, alignment.hits, mentions_near, anchored=True)
        if proposals is None:
            return None
        firsts = [found[0].reader for found in proposals.values() if found]
        bare = not any(reader.reach or reader.cut.prefix or reader.cut.suffix for reader in firsts)
        many = not bare and all(reader.unit.visible or reader.reach for reader in firsts) and _opens_lists(alignment)
        proposals[lead] = self._anchor_proposals(alignment, source, bare=bare, many=many)
        # Start from a strict anchor: a loose one would cut the examples' records in two.
        strictest = sorted(proposals[lead], key=lambda p: (-_strictness(p), p.doubt))
        named = (proposal for proposal in strictest if proposal.reader.by_name)  # positions alone may be loose too
        for proposal in dict.fromkeys([*strictest[:2], *islice(named, 1)]):
            strict = self.bench.with_anchor(Layout(lead, lead, alignment, proposals), proposal)
            if layout := self.bench.with_columns(strict, 25):
                return self.bench.with_best_anchor(layout)
        return None

    def _anchor_proposals(self, alignment: Alignment, source: int, *, bare: bool, many: bool) -> list[Proposal]:
        """If `bare`, one element holds all the fields, so that every link on a page would be a complete row."""
        distinct: dict[object, tuple[int, int, Proposal]] = {}
        for proposal in propose(alignment, source, self.bench.list_pages):
            proposal = replace(proposal, reader=replace(proposal.reader, many=many))
            found = [
                slot.anchor
                for page in self.bench.list_pages
                for slot in page_slots(page, proposal.reader)
                if slot.anchor
            ]
            if (key := tuple(found)) not in distinct:
                values = {(hit.piece.page, identity(hit.value)) for hit in found}
                support = sum((hit.piece.page, identity(hit.value)) in values for hit in alignment.hits.values())
                distinct[key] = support, len(found), proposal
        most = max((support for support, _, _ in distinct.values()), default=0)
        kept = [(count, proposal) for support, count, proposal in distinct.values() if support == most]
        if bare:
            kept = [item for item in kept if item[0] > len(self.bench.list_pages)] or kept
            for clue in _telling_clues(alignment):
                kept = [item for item in kept if clue in item[1].reader.clues] or kept
        natural = max((count for count, _ in kept[:2]), default=0)
        return [proposal for count, proposal in kept if count <= 4 * natural + 20][:20]

    def _is_flawless(self, layout: Layout, leads: list[Lead]) -> bool:
        """Whether no other anchor could do better: it has all examples that line up, is natural, and reads well."""
        natural = layout.choices[layout.lead].doubt < 0.04
        in_front = all(choice.column.readers[0].side != "before" for choice in layout.choices.values())
        most = len(leads[0][1].hits)
        whole = len(layout.found) >= most and layout.standing[1:] == (len(self.bench.fields), True)
        values = {slot.anchor.value for slot in self.bench.records(layout) if slot.anchor}
        # Behind another field, an anchor may be missing from some records. Only boxes would show that.
        boxed = all(slot.is_boxed([c.column for c in layout.choices.values()]) for slot in self.bench.records(layout))
        good = (in_front or (boxed and layout.doubt < 0.04)) and layout.flaws < 0.02
        uncut = {f for f, option in leads if len(option.hits) == most and option.cuts[0][0].whole}
        good &= all(layout.choices[f].column.readers[0].cut.whole for f in uncut & layout.choices.keys())
        return natural and whole and good and 0.44 * len(values) > len(self.bench.list_pages)


def _outside_cards(found: dict[int, list[Hit]]) -> dict[int, list[Hit]]:
    """Related items share many a value with the page's own record. They count only if it is seen nowhere else."""
    own, labels = {}, [{measure(hit.piece, "label") for hit in hits} for hits in found.values()]
    shared = set.intersection(*labels) if labels else set()  # the same link on each page is a label
    for example, hits in found.items():
        related = [hit for hit in hits if is_in_card(hit.piece) and measure(hit.piece, "label") not in shared]
        own[example] = [hit for hit in hits if not any(overlaps(hit, other) for other in related)]
    seen = sum(any(hit.piece.unit.visible for hit in hits) for hits in own.values())
    return own if 2 * seen > len(own) else found


def _share_titled(alignment: Alignment) -> float:
    """A value that the examples share, such as their kind, names at most one of them."""
    titled = {hit.value for hit in alignment.hits.values() if is_about(hit.piece.page, hit.value)}
    return len(titled) / len(alignment.hits)


def _own_pages(alignment: Alignment) -> float:
    """How many pages the examples stand on. Those named after them count double."""
    return len({hit.piece.page for hit in alignment.hits.values()}) * (1 + _share_titled(alignment))


def _opens_lists(alignment: Alignment) -> bool:
    """Whether records may open with several linked names, of which no example is a further one."""
    pieces = [hit.piece for hit in alignment.hits.values() if hit.value == hit.piece.text]
    if len(pieces) < len(alignment.hits) or any(piece.unit != WHOLE or piece.element.tag != "a" for piece in pieces):
        return False
    if all(map(further_links, pieces)):  # then the second is another field, as a town's state is
        return False
    befores = ((piece.page, element_beside(piece.element, forward=False)) for piece in pieces)
    return not any(node and further_links(page.pieces(node, WHOLE)[0]) for page, node in befores)


def _repeats(alignment: Alignment) -> bool:
    """Whether the examples' pages have more elements just like theirs, as a list would."""
    piece = alignment.first.piece
    clues = tuple(sorted(clue for clue in alignment.shared if clue.kind == "tag" or clue[::2] == ("name", 0)))
    reader = Reader(piece.element.tag or "", piece.unit, clues, alignment.cuts[0][0])
    pages = {hit.piece.page for hit in alignment.hits.values()}
    return sum(len(matches(page, reader).hits) for page in pages) > 1.5 * len(pages)


def _strictness(proposal: Proposal) -> float:
    clues = proposal.reader.clues
    return sum(3 if clue.kind in POSITION_KINDS else 0 if clue.kind in {"label", "next"} else 1 for clue in clues)


def _telling_clues(alignment: Alignment) -> list[Clue]:
    """What the examples' places within their records share, the surest first."""
    telling = (
        clue
        for clue in alignment.shared
        if clue.kind in {"after", "column"}
        or clue[::2] == ("tag", 1)
        or (clue.kind == "nth" and clue.level < alignment.depth)
    )
    return sorted(telling, key=lambda clue: (clue.kind != "tag", clue.kind != "nth", clue))
