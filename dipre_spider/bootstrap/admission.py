"""How far a site trusts a new pattern. Drift starts with a later layout that fits by chance."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from dipre_spider.bootstrap.archive import Ref
from dipre_spider.bootstrap.sites import Learned, Site
from dipre_spider.bootstrap.teaching import Teaching
from dipre_spider.extraction.confidence import THRESHOLD
from dipre_spider.extraction.folding import split_key
from dipre_spider.extraction.patterns import Column, Values
from dipre_spider.extraction.reading import Row


def admit(site: Site, learned: Learned, teaching: Teaching) -> None:
    agreed = learned.agreement.agreed
    new_seeds = (agreed & teaching.keyed_seeds.keys()).difference(*(other.agreement.agreed for other in site.accepted))
    if site.accepted and len(learned.agreement.contradicted) > max(0.3 * len(agreed), 2):
        new_seeds = set()  # one seed does not outweigh what the site has shown already
    learned.primary = bool(new_seeds) or not any(ref.current and ref.id in site.read for ref in site.refs)
    if not new_seeds and not learned.judged:
        later_list = learned.is_list and not learned.primary
        if later_list:
            learned.aside = _lists_aside(site, learned)
        if _may_be_chance(learned) or (later_list and not any(map(learned.accepts, learned.pages))):
            learned.pattern = replace(learned.pattern, confidence=min(learned.pattern.confidence, 0.5))
    if len(agreed) >= 2:
        site.take(learned, teaching.rejected)


def covers(fuller: Learned, lesser: Learned) -> bool:
    """Whether a trusted pattern reads all that another does, and more fields besides."""
    fields = lesser.pattern.shown
    if fuller.pattern.confidence < THRESHOLD or not set(fields) < set(fuller.pattern.shown):
        return False

    def parts(rows: Sequence[Row]) -> set[Values]:
        return {tuple(row.values[f] for f in fields) for row in rows}

    return all(parts(rows) <= parts(fuller.pages.get(ref, [])) for ref, rows in lesser.pages.items())


def read_the_same(first: Mapping[Ref, Sequence[Row]], second: Mapping[Ref, Sequence[Row]]) -> bool:
    """Whether two patterns' rows, page by page, are all but equal."""
    one, other = ({(ref.id, row.key) for ref, rows in pages.items() for row in rows} for pages in (first, second))
    return len(one & other) > 0.9 * len(one | other)


def _lists_aside(site: Site, later: Learned) -> set[tuple[int, int]]:
    """By page and rank, the rows in which a site's later list pattern likely reads something else.

    On a record's own page it reads related items. A row that leads to a stored page only restates it, and that
    page speaks for itself. And if nothing names its fields, a list without a known row merely looks the same.
    """
    own = {ref.id for other in site.accepted if not other.is_list for ref in other.pages if ref.id in site.read}
    stored = {ref.url for ref in site.refs} if own else set()
    lists: dict[tuple[int, int], list[Row]] = defaultdict(list)
    for ref, rows in later.pages.items():
        for row in rows:
            lists[ref.id, row.group].append(row)
    named = later.pattern.named or later.pattern.labelled
    aside = set[tuple[int, int]]()
    for (page, _), rows in lists.items():
        foreign = page in own or not (named or any(row.key in later.agreement.rows for row in rows))
        restates = 2 * sum(row.link in stored for row in rows) > len(rows)
        aside.update((page, row.rank) for row in rows if foreign or (row.link in stored if row.link else restates))
    return aside


def _may_be_chance(learned: Learned) -> bool:
    """A pattern that shows no seed first needs more to speak for it, and a site's later layout more still."""
    agreed, shown = learned.agreement.agreed, learned.pattern.shown
    columns = list(zip(*map(split_key, agreed), strict=False))
    if not agreed or any(len(set(columns[f]) - {""}) == 1 for f in shown):  # "integer" stands beside many a word
        return True
    if len(shown) == 1:  # lone values turn up in all kinds of lists
        return len(agreed) < max(3, len({row.key for rows in learned.pages.values() for row in rows}) // 10)
    vague = learned.pattern.is_vague
    vague |= not learned.is_list and sum(map(len, learned.pages.values())) > 3 * len(learned.pages)  # a list, misread
    vague |= any(_fits_easily(learned.pattern.columns[f]) for f in shown)
    return not learned.primary and (
        vague or len(agreed) < 3 or len(learned.agreement.contradicted) > 0.15 * len(agreed)
    )


def _fits_easily(column: Column) -> bool:
    """A heading stands above many things, and a page's addresses and ids are made of its words."""
    reader = column.readers[0]
    return reader.side == "above" or not (reader.unit.visible or reader.cut.whole or column.shape.numeric)
