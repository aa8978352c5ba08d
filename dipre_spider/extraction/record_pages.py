"""Which pages hold one record each. A field's readers are tried on those."""

from collections.abc import Mapping, Sequence

from dipre_spider.extraction.hits import Slot
from dipre_spider.extraction.patterns import Reader
from dipre_spider.extraction.proposals import Proposal

Proposals = Mapping[int, Sequence[Proposal]]


def record_pages(alike: list[Slot], every: Sequence[Slot], homes: Sequence[Slot], proposals: Proposals) -> list[Slot]:
    """`homes` are the examples' own pages, and `alike` those built like them."""
    readers = [min(each, key=lambda proposal: proposal.doubt).reader for each in proposals.values() if each]
    others = [page for page in every if page not in alike]
    return _without_lists([*alike, *_having_fields(others, readers)], homes, readers)


def _having_fields(pages: Sequence[Slot], readers: Sequence[Reader]) -> list[Slot]:
    """However these are built, they are records. And readers differ most on them."""
    needed = max(len(readers) - 1, 2)
    return [page for page in pages if sum(bool(page.candidates(reader)) for reader in readers) >= needed]


def _without_lists(pages: list[Slot], homes: Sequence[Slot], readers: Sequence[Reader]) -> list[Slot]:
    """Without the pages that have most fields in several places, where the examples' have not. Those are lists."""

    def crowding(page: Slot) -> int:
        return sum(len({hit.value for hit in page.candidates(reader)[:5]}) > 1 for reader in readers)

    usual = max((len(readers) - 1) // 2, *map(crowding, homes))
    single = [page for page in pages if crowding(page) <= usual]
    return single if len(single) > 1 else pages
