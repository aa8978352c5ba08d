"""Why little was learned, and what to try."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from dipre_spider.crawl.links import NOFOLLOW, NOT_HTML, OFF_SITE
from dipre_spider.store.relations import Relation
from dipre_spider.store.rows import CANDIDATES_COUNTED
from dipre_spider.terminal import counted

_SHOWN = 3


def show_row(values: Sequence[str]) -> str:
    return "(" + ", ".join(value if len(value) <= 50 else value[:49] + "…" for value in values) + ")"


def _some(items: Sequence[str]) -> str:
    return ", ".join(items[:_SHOWN]) + (f" and {len(items) - _SHOWN:,} more" if len(items) > _SHOWN else "")


def advise(relation: Relation, overview: dict[str, Any], trusted: Sequence[Any]) -> list[str]:
    little = overview["rows"]["accepted"] <= 2 * len(relation.task.seeds) or any(
        seed["state"] == "unseen" for seed in overview["seeds"]
    )
    on_seeds = _on_seeds(relation, trusted) if overview["pages"].get("fetched") else ()  # no page, no fault of theirs
    return [*on_seeds, *_on_crawl(overview, little=little), *_on_sites(relation, trusted)]


def _on_seeds(relation: Relation, trusted: Sequence[Any]) -> Iterator[str]:
    report = relation.report
    seeds = report.get("seeds", [])
    if report.get("header_is_row"):
        yield f"The header {show_row(relation.fields)} is a row on the pages. Do the seeds lack their header?"
    for seed in [seed for seed in seeds if seed["state"] == "contradicted"][:_SHOWN]:
        yield f"The seed {show_row(seed['values'])} looks wrong: the pages have {show_row(seed['instead'])}."
    if unseen := [show_row(seed["values"]) for seed in seeds if seed["state"] == "unseen"]:
        yield f"No page showed {len(unseen)} of the {len(seeds)} seeds: {_some(unseen)}. Spell them as a page does."
        if not "".join(unseen).replace("…", "").isascii():
            yield 'If their letters look wrong here, save the seeds file as UTF-8 (in Excel, "CSV UTF-8").'
    if fields := report.get("unseen_fields"):
        yield f"No page showed any seed's {_some(fields)}. Check the spelling, or whether scripts fill it in (js=true)."
    taught = {row.site for row in trusted}
    by_site = Counter(site for seed in seeds for site in seed["sites"] if site not in taught)
    if lone := sorted(site for site, count in by_site.items() if count == 1):
        yield f"Only one seed was seen on {_some(lone)}. A pattern needs two: add another row from there."
    if unlike := sorted(site for site, count in by_site.items() if count > 1):
        yield f"The seeds on {_some(unlike)} share no layout. Add rows that stand in the same list or kind of page."
    if trusted and (odd := [show_row(seed["values"]) for seed in seeds if seed["state"] == "seen"]):
        yield f"No pattern reads {_some(odd)}, so it is no row. Check it, or add a seed that is laid out like it."


def _on_crawl(overview: dict[str, Any], *, little: bool) -> Iterator[str]:
    crawls = [run["stats"] for run in overview["runs"] if run["kind"] == "crawl"]
    passed: dict[str, tuple[int, str]] = next((stats["passed"] for stats in crawls if stats.get("new")), {})
    fetched = overview["pages"].get("fetched", 0)
    count, example = passed.get(NOT_HTML, (0, ""))
    if count and (little or fetched < 20 or "?" in example):
        yield f"{count:,} links were passed over for not ending in .html, as {example}. follow=all follows them."
    count, example = passed.get(NOFOLLOW, (0, ""))
    if count and little:
        yield f"{count:,} links are marked nofollow, such as {example}. Name those you need as start URLs."
    count, example = passed.get(OFF_SITE, (0, ""))
    if count and little and fetched < 20:
        yield f"{count:,} links lead to other sites, such as {example}. allowed_domains lets the crawl follow them."
    for site, cause in list((crawls[0].get("paused", {}) if crawls else {}).items())[:_SHOWN]:
        yield f"{site} was left for the next run: {cause}."
    for problem in overview["problems"][: 2 * _SHOWN]:
        what = "failed" if problem["state"] == "failed" else "skipped"
        if what == "failed" or little or not problem["cause"].startswith("not HTML"):
            yield f"{counted(problem['pages'], 'page')} {what}: {problem['cause']}, such as {problem['example']}"


def on_candidates(total: int, whole: int, url: str | None) -> Iterator[str]:
    """Of all candidates, only the `whole` ones would do as seeds."""
    least = "At least " * (total > CANDIDATES_COUNTED)
    if whole == 1:
        yield (
            f"{least}1 complete row is only a candidate, on {url}, as it lies apart from the seeds. "
            "If it belongs, add it as a seed."
        )
    elif whole:
        yield (
            f"{least}{whole:,} complete rows are only candidates, such as those on {url}, which lie apart "
            "from the seeds. If they belong, add one of them as a seed."
        )


def _on_sites(relation: Relation, trusted: Sequence[Any]) -> Iterator[str]:
    report = relation.report
    working = {row.site for row in trusted if row.row_count}
    for site in sorted({row.site for row in trusted if not row.row_count}):
        mended = "new ones were learned from the stored rows" if site in working else "its rows are kept as last seen"
        yield f"A pattern of {site} stopped matching; {mended}."
    if held := sorted(site for site in report.get("held", {}) if site in working):
        yield f"On {_some(held)}, some rows are kept from earlier pages until a full, clean crawl shows them gone."
    if trusted and (bare := sorted(report.get("untaught", []))):
        yield f"Nothing was learned on {_some(bare)}: fewer than two known rows stand there. Add two seeds from there."
    for url, cause in report.get("unread", [])[:_SHOWN]:
        yield f"{url} could not be read: {cause}."
