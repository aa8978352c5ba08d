"""What became of each seed, so that a user can be told why little was learned."""

from collections.abc import Sequence
from typing import Any

from dipre_spider.bootstrap.archive import Archive
from dipre_spider.bootstrap.sites import Site
from dipre_spider.bootstrap.tasks import Look
from dipre_spider.bootstrap.teaching import Teaching
from dipre_spider.extraction.folding import row_key

_PAGES_SEARCHED = 2000


def seed_report(teaching: Teaching, sites: Sequence[Site], archive: Archive) -> dict[str, Any]:
    """A seed is "read" by a pattern, "contradicted" by one, only "seen" on some page, or "unseen"."""
    seeds = teaching.keyed_seeds
    trusted = [learned.agreement for site in sites for learned in site.accepted]
    report: list[dict[str, Any]] = []
    for key, values in seeds.items():
        seen_on = [site.name for site in sites if key in site.sightings.tuples]
        instead = next((agreement.instead[key] for agreement in trusted if key in agreement.contradicted), None)
        if any(key in agreement.agreed for agreement in trusted):
            state = "read"
        else:
            state = "contradicted" if instead else "seen" if seen_on else "unseen"
        report.append({"values": values, "state": state, "sites": seen_on, "instead": instead})
    header = row_key(teaching.schema.fields)
    return {
        "seeds": report,
        "unseen_fields": [] if trusted else _unseen_fields(teaching, sites, archive),
        "untaught": [site.name for site in sites if not site.accepted and not site.sightings.tuples & seeds.keys()][
            :50
        ],
        "header_is_row": any(header in site.rows for site in sites) and len(teaching.schema.fields) > 1,
    }


def _unseen_fields(teaching: Teaching, sites: Sequence[Site], archive: Archive) -> list[str]:
    fields = teaching.schema.fields
    cells = [(f, seed[f]) for seed in teaching.seeds[:5] for f in range(len(fields)) if seed[f]]
    refs = sorted(ref for site in sites for ref in site.refs)[:_PAGES_SEARCHED]
    found = archive.look(Look(tuple((value,) for _, value in cells), (0,)), refs) if cells else ()
    seen = {cells[sighting.known][0] for _, sightings in found for sighting in sightings}
    return [name for f, name in enumerate(fields) if f not in seen]
