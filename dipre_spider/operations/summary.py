"""What a run says as it starts and as it ends."""

from dipre_spider.errors import DipreError
from dipre_spider.inputs.jobs import Job
from dipre_spider.operations.history import count_changes, in_words
from dipre_spider.operations.status import overview
from dipre_spider.store import queue, relations, rows, status
from dipre_spider.store.database import Database
from dipre_spider.store.relations import Relation
from dipre_spider.terminal import as_table, counted
from dipre_spider.urls import site_of


def opening(job: Job, store: str, mode: str) -> str:
    line = f"Relation {job.name}: {mode}. Storing in {store}."
    if job.is_sample:
        return f"No start URL was given, so this is the bundled sample: four small book sites on this machine.\n{line}"
    return line


def closing(database: Database, name: str, reason: str = "finished", *, settled: bool = True) -> str:
    relation, state = database.read(relations.get, name), database.read(overview, name)
    changes, pages = in_words(count_changes(state["runs"][:1])), state["pages"]
    lines = [
        f"{counted(state['rows']['accepted'], 'row')} ({changes}) "
        f"from {counted(pages.get('fetched', 0), 'page')} and {counted(state['patterns'], 'pattern')}. "
        f"Harvest rate {state['harvest_rate']:.0%}."
    ]
    if first := database.read(rows.fetch, relation, rows.Selection(limit=5)):
        lines += ["", as_table(relation.fields, [row.values for row in first], max(96 // len(relation.fields), 16)), ""]
    elif not relation.fields:
        lines = [f"{pages.get('fetched', 0):,} pages are stored. dipre search, cluster and corpus work on them."]
    elif settled:
        lines.append("Nothing was learned.")
    lines += [f"! {advice}" for advice in state["advice"]]
    if reason != "finished":
        why = "Stopped" if reason == "shutdown" else f"Stopped by {reason.upper()}"
        lines.append(f"{why} with {pages.get('queued', 0):,} pages queued. The same command goes on from there.")
    if not settled:
        lines.append("The newest pages are stored, but not learned from yet: dipre learn does that.")
    if relation.fields:
        lines.append(f'The table is the view "{name}" in {database.name}. dipre export -o FILE writes it out.')
    return "\n".join(lines)


def check_start_sites(database: Database, relation: Relation) -> None:
    """Raise if some start site gave no page at all."""
    starts = database.read(lambda c: list(queue.start_pages(c, relation.id, relation.task.start_urls)))
    live = {site_of(url) for url, page in starts if page.state in {queue.FETCHED, queue.QUEUED}}
    if dead := [(url, page) for url, page in starts if site_of(url) not in live]:
        live = {row.site for row in database.read(status.page_counts, relation.id) if row.state == queue.FETCHED}
        causes = [f"{url} ({page.cause or 'redirect loop'})" for url, page in dead if site_of(url) not in live]
        if causes:
            raise DipreError(f"No page came from {'; '.join(causes[:5])}.")
