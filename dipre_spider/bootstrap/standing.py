"""Which stored versions speak for their pages. Doubt removes nothing: an older version stands in."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from dipre_spider.bootstrap.archive import Ref
from dipre_spider.bootstrap.sites import Site
from dipre_spider.extraction.labels import wording
from dipre_spider.task import DAY

HELD_FOR = 7 * DAY  # how long a page may show something else before its rows count as gone

_ERROR = re.compile(
    r"error|unavailable|maintenance|oops|sorry|went wrong|not found|denied|try again|\b[45]\d\d\b|"
    r"错误|出错|维护|繁忙|抱歉|不存在|稍后",
    re.I,
)


class Version(NamedTuple):
    """`ref.current` holds if this is the latest version and its page still answers."""

    ref: Ref
    page_id: int
    content_id: int
    sequence: int
    published: bool
    fetched_at: float
    checked_at: float
    missing: bool


class Standing(NamedTuple):
    """The versions whose rows are published. Those `held` are older ones that stand in."""

    current: set[int]
    held: set[int]


def standing(
    site: Site,
    versions: Sequence[Version],
    titles: Callable[[Collection[int]], Mapping[int, str]],
    *,
    unfinished: bool,
) -> Standing:
    latest = {version.page_id: version for version in versions if version.ref.current}
    older = [version for version in versions if version.published and not version.ref.current]
    works = any(version.ref.id in site.read for version in latest.values())
    partly_read = (
        {ref.id for learned in site.accepted for ref in learned.pages if learned.accepts(ref)} if older else ()
    )
    emptied = [(old, new) for old in older if (new := latest.get(old.page_id)) and new.ref.id not in partly_read]
    names = titles({version.content_id for pair in emptied for version in pair})
    held = {old.ref.id for old, new in emptied if not works or not _is_truly_empty(old, new, names)}
    if not latest:  # a whole site that answers 404 is broken, not empty
        held.update(version.ref.id for version in older if version.missing)
    lists = defaultdict[int, int](int)
    for learned in site.accepted:
        lists.update((ref.id, len(rows)) for ref, rows in learned.pages.items() if learned.pattern.anchor is not None)
    if unfinished or any(lists[version] > 1 for version in held):  # rows may have moved to a page not seen
        held.update(version.ref.id for version in older if lists[version.ref.id])
    return Standing({version.ref.id for version in latest.values()}, held)


def _is_truly_empty(old: Version, new: Version, titles: Mapping[int, str]) -> bool:
    """An error page served as 200 names itself otherwise than the page it replaces, and does not last."""
    before, after = titles[old.content_id], titles[new.content_id]
    same = bool(before) and wording(before) == wording(after) and new.ref.size > old.ref.size / 100
    alarming = len(_ERROR.findall(after)) > len(_ERROR.findall(before))
    return (same and not alarming) or new.checked_at - new.fetched_at > HELD_FOR
