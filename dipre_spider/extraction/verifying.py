"""Keep the proposed readers that give back the examples."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from dipre_spider.extraction.hits import Hit, Slot
from dipre_spider.extraction.mentions import mentions_in
from dipre_spider.extraction.patterns import Reader
from dipre_spider.extraction.proposals import Proposal
from dipre_spider.extraction.shapes import Shape
from dipre_spider.extraction.trials import identity

Known = Mapping[int, tuple[Sequence[Slot], str]]  # for each example, the records it may be and its value


def gives(hits: Sequence[Hit], value: str, *, borrowed: bool) -> int:
    """0 if the hits miss the value, 2 if it is the first of them, else 1. A `borrowed` one may lack a subtitle."""
    found, wanted = [identity(hit.value) for hit in hits], identity(value)
    if wanted in found:
        return 1 + (found[0] == wanted)
    longer = borrowed and found and found[0].startswith(wanted) and found[0][len(wanted)] in ":,(-"
    return 2 if longer and not wanted[-1].isdigit() else 0


def verified(
    proposals: Sequence[Proposal], known: Known, shape: Shape, *, borrowed: bool
) -> list[tuple[Proposal, bool]]:
    """The proposals that give back the most examples, and whether any example was a further value."""
    passed = _best_supported(proposals, known, shape, borrowed=borrowed)
    kinds = {(proposal.copies, proposal.reader.cut.whole) for proposal, _ in passed}
    if kinds == {("head", False)} and len(known) > 2 and not borrowed:
        # Only the title is the same in all templates. An element that one example lacks still reads the others better.
        elements = [proposal for proposal in proposals if proposal.reader.cut.whole and not proposal.copies]
        examples = [(slot, value) for slots, value in known.values() for slot in slots]
        more = _best_supported(elements, known, shape, borrowed=borrowed)
        passed += [item for item in more if not _misreads(item[0].reader, examples, shape)]
    return passed


def _best_supported(
    proposals: Sequence[Proposal], known: Known, shape: Shape, *, borrowed: bool
) -> list[tuple[Proposal, bool]]:
    best, kept = min(2, len(known)), []
    for proposal in proposals:
        for varied in _variations(proposal, shape):
            results: list[int] = []
            for slots, value in known.values():
                readings = (slot.read(varied.reader, shape) for slot in slots)
                results.append(next(filter(None, (gives(hits, value, borrowed=borrowed) for hits in readings)), 0))
                if results.count(0) > len(known) - best:
                    break
            else:
                is_listed = varied.reader.tag == "li" and varied.reader.side != "page"
                if results.count(1) >= 3 and 2 not in results and not is_listed:
                    continue  # never the first value: it follows another field
                support = len(results) - results.count(0)
                best = max(best, support - len(known) // 8)
                kept.append((support, varied, 1 in results))
                if support == len(known) and not (shape.numeric and 1 in results):  # figures are rarely a list
                    break
    passed = [(proposal, later) for support, proposal, later in kept if support >= best]
    passed = [item for item in passed if not item[0].guessed] or passed
    if best < len(known) and shape.numeric and not borrowed:  # where a figure has moved, no other takes its place
        elsewhere = [(slot, value) for slots, value in known.values() for slot in slots[:1] if _shows(slot, value)]
        passed = [item for item in passed if not _misreads(item[0].reader, elsewhere, shape)] or passed
    # A wider reach than the examples need would only fill gaps from the neighbours.
    least = min((proposal.reader.reach for proposal, _ in passed if proposal.reader.is_within), default=0)
    sources = {
        (p.source, p.reader.side): p.reader.reach for p, _ in sorted(passed, key=lambda item: -item[0].reader.reach)
    }
    return [
        (p, later)
        for p, later in passed
        if p.reader.reach == sources[p.source, p.reader.side]
        and (p.reader.reach <= least + 3 or not p.reader.is_within)
    ]


def _variations(proposal: Proposal, shape: Shape) -> Iterator[Proposal]:
    reader = replace(proposal.reader, many=True)
    yield replace(proposal, reader=reader)
    if not reader.positional and reader.side != "above":
        if shape.numeric or shape.numbered:
            yield replace(proposal, reader=replace(reader, by_shape=True), doubt=proposal.doubt + 0.022)
        for skip in range(1, 6):
            yield replace(proposal, reader=replace(reader, skip=skip), doubt=proposal.doubt + 0.05 + 0.01 * skip)


def _shows(slot: Slot, value: str) -> bool:
    return any(slot.anchor is None or slot.surrounds(hit) for hit in mentions_in(slot, value))


def _misreads(reader: Reader, examples: Sequence[tuple[Slot, str]], shape: Shape) -> bool:
    readings = ((slot.read(reader, shape), value) for slot, value in examples)
    return any(hits and not gives(hits, value, borrowed=False) for hits, value in readings)
