"""`settle`: make a relation's table what its seeds, corrections and stored pages say it is."""

import gc
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from dipre_spider import __version__
from dipre_spider.bootstrap.archive import Archive, Ref
from dipre_spider.bootstrap.report import seed_report
from dipre_spider.bootstrap.rounds import run_rounds
from dipre_spider.bootstrap.sites import Learned, Site
from dipre_spider.bootstrap.standing import Standing, Version, standing
from dipre_spider.bootstrap.table import Table, independent_sources, pattern_id
from dipre_spider.bootstrap.tasks import quote
from dipre_spider.bootstrap.teaching import Teaching
from dipre_spider.bootstrap.workers import Failure, Workers
from dipre_spider.extraction.confidence import THRESHOLD
from dipre_spider.extraction.documents import Document, digest
from dipre_spider.extraction.folding import row_key
from dipre_spider.store import corrections, pages, publishing, queue, relations
from dipre_spider.store.database import Connection, Database
from dipre_spider.store.relations import Relation
from dipre_spider.task import DAY
from dipre_spider.urls import site_of


class StoredShelf:
    """The store, as the rounds see it."""

    def __init__(self, database: Database, relation_id: int) -> None:
        self.database, self.relation_id = database, relation_id
        self.used: set[int] = set()

    def documents(self, refs: Sequence[Ref]) -> list[Document]:
        return self.database.read(pages.documents, [ref.id for ref in refs])

    def recall(self, key: int) -> bytes | None:
        self.used.add(memo_id := digest(self.relation_id, key))
        return self.database.read(pages.recall, memo_id)

    def remember(self, key: int, value: bytes) -> None:
        self.database.write(pages.remember, self.relation_id, digest(self.relation_id, key), value)


def teaching_of(connection: Connection, relation: Relation) -> Teaching:
    said = corrections.in_force(connection, relation.id)
    seeds = tuple(sorted({*relation.task.seeds, *(values for values, _ in said.accepted)}))
    return Teaching(relation.task.schema, seeds, frozenset(map(row_key, said.rejected)), said.patterns, said.accepted)


def _inputs(connection: Connection, name: str) -> tuple[Relation, Teaching, list[str], int]:
    """All that the table depends on, and its digest."""
    relation = relations.get(connection, name)
    teaching, unfinished = teaching_of(connection, relation), pages.unfinished_sites(connection, relation.id)
    said = teaching.schema, teaching.seeds, sorted(teaching.rejected), teaching.verdicts, teaching.accepted
    day = time.time() // DAY if relation.report.get("held") else 0  # rows are not held for ever
    revision = pages.revision(connection, relation.id)
    return relation, teaching, unfinished, digest(__version__, said, unfinished, revision, day)


def is_settled(connection: Connection, name: str) -> bool:
    relation, _, _, inputs = _inputs(connection, name)
    return relations.settled_digest(connection, relation.id) == inputs


def settle(database: Database, name: str, run_id: int, workers: Workers) -> dict[str, int]:
    """Learn and publish, unless nothing has changed. Returns the number of rows added, changed and gone."""
    if database.read(is_settled, name):
        return {}
    with _without_gc():
        return _Settling(database, name, workers).publish(run_id)


@contextmanager
def _without_gc() -> Iterator[None]:
    """Millions of rows and no cycles: the collector would only walk them over and over."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class _Settling:
    def __init__(self, database: Database, name: str, workers: Workers) -> None:
        self.database, self.workers = database, workers
        self.relation, self.teaching, self.unfinished, self.inputs = database.read(_inputs, name)
        self.shelf = StoredShelf(database, self.relation.id)
        self.archive = Archive(self.shelf, workers)
        self.versions: dict[str, dict[int, Version]] = defaultdict(dict)
        self.old_counts: dict[int, int] = {}
        database.read(self._load)
        refs = {site: [version.ref for version in versions.values()] for site, versions in self.versions.items()}
        self.sites = run_rounds(self.teaching, refs, self.archive)

        def titles(ids: Collection[int]) -> dict[int, str]:
            return database.read(pages.titles, ids)

        self.standings = {
            site.name: standing(
                site, list(self.versions[site.name].values()), titles, unfinished=site.name in self.unfinished
            )
            for site in self.sites
        }

    def _load(self, connection: Connection) -> None:
        for row in pages.all_versions(connection, self.relation.id):
            current = bool(row.latest) and row.answers
            order = digest(row.url.split("/", 3)[-1], row.content_id)
            ref = Ref(order, row.id, row.url, row.size, row.cleared, current)
            missing = row.state == queue.MISSING
            version = Version(
                ref, row.page_id, row.content_id, row.sequence, row.published, row.fetched_at, row.checked_at, missing
            )
            self.versions[site_of(row.url)][row.id] = version
            self.old_counts[row.page_id] = row.row_count

    def publish(self, run_id: int) -> dict[str, int]:
        taught = self._occurrences()
        report = seed_report(self.teaching, self.sites, self.archive)
        report["unread"] = sorted([ref.url, cause] for ref, cause in self.archive.failures.items())[:100]
        return self.database.write(self._write, run_id, taught, report)

    def _write(
        self, connection: Connection, run_id: int, taught: list[dict[str, Any]], report: dict[str, Any]
    ) -> dict[str, int]:
        relation_id = self.relation.id
        published = relations.lock(connection, relation_id).settled_digest
        now = _inputs(connection, self.relation.name)[-1]
        if published == now != self.inputs:  # another run has published from later pages
            return {}
        table, sources = Table(relation_id, self.teaching), independent_sources(self.sites)
        for site in self.sites:
            table.add(site, sources.get(site.name, ""), self.versions[site.name], self.standings[site.name])
        counts = publishing.publish_tuples(connection, relation_id, run_id, self.teaching.schema, table.entries())
        learned = [self._pattern_row(item, table) for site in self.sites for item in site.learned]
        publishing.publish_patterns(connection, relation_id, learned, taught)
        self._mark_pages(connection, table)
        if now == self.inputs:
            pages.drop_versions(
                connection, [n for site in self.sites for n in self._spent(site, self.standings[site.name])]
            )
        pages.forget_others(connection, relation_id, self.shelf.used)
        held = {site: len(standing.held) for site, standing in self.standings.items() if standing.held}
        rows = {status: count for status, count in counts.items() if " " not in status}
        report = {**report, "rows": rows, "held": held, "candidate_pages": self._candidate_pages(table)}
        relations.set_columns(connection, relation_id, settled_digest=self.inputs, report=report)
        return {kind: counts[f"rows {kind}"] for kind in ("added", "changed", "gone")}

    def _pattern_row(self, learned: Learned, table: Table) -> dict[str, Any]:
        pattern, number = learned.pattern, pattern_id(self.relation.id, learned.pattern)
        return {
            "id": number,
            "site": pattern.site,
            "fingerprint": pattern.fingerprint,
            "definition": pattern.to_dict(),
            "confidence": pattern.confidence,
            "round": learned.round,
            "support": len(learned.agreement.agreed),
            "contradictions": len(learned.agreement.contradicted),
            "row_count": table.pattern_counts[number],
        }

    def _candidate_pages(self, table: Table) -> list[str]:
        """A few pages on which a trusted pattern read only doubtful rows."""
        found = (
            ref
            for site in self.sites
            for learned in site.accepted
            for ref, rows in learned.pages.items()
            if ref.current and ref.id not in table.row_counts and any(all(row.values) for row in rows)
        )
        return sorted({ref.url for ref in found})[:3]

    def _mark_pages(self, connection: Connection, table: Table) -> None:
        counts, flags = dict.fromkeys(self.old_counts, 0), {}
        for version in (version for versions in self.versions.values() for version in versions.values()):
            rows = table.row_counts.get(version.ref.id, 0)
            counts[version.page_id] = max(counts[version.page_id], rows)
            if bool(rows) != version.published:
                flags[version.ref.id] = bool(rows)
        publishing.mark_pages(connection, {page: n for page, n in counts.items() if n != self.old_counts[page]}, flags)

    def _spent(self, site: Site, standing: Standing) -> set[int]:
        """The superseded versions that neither stand in for a page nor hold a link in a chain of teaching."""
        older = {ref.id for ref in site.refs if not ref.current} - standing.held
        teachers = {key for other in self.sites for learned in other.accepted for key in learned.teachers}
        for learned in site.accepted if older else ():
            older -= {ref.id for ref in learned.sample if ref in learned.pages}
            older -= {ref.id for ref in _first_pages(learned, teachers).values()}
        return older

    def _occurrences(self) -> list[dict[str, Any]]:
        """Where each pattern's teachers stand, and which pattern had read them before."""
        every = sorted((item for site in self.sites for item in site.learned), key=lambda item: item.round)
        teachers = {key for item in every for key in item.teachers} - self.teaching.keyed_seeds.keys()
        origins: dict[str, int] = {}
        for item in every:
            for key in _first_pages(item, teachers - origins.keys()) if item.pattern.confidence >= THRESHOLD else ():
                origins[key] = pattern_id(self.relation.id, item.pattern)
        jobs = []
        for item in every:
            by_page: dict[Ref, dict[str, str]] = defaultdict(dict)
            shown = {item.agreement.shown_as[key]: key for key in item.teachers if key in item.agreement.shown_as}
            for key, ref in list(_first_pages(item, shown).items())[:6]:
                by_page[ref][key] = shown[key]
            jobs += [(item, ref, keys) for ref, keys in by_page.items()]
        work = (
            (
                quote,
                [(self.shelf.documents([ref])[0], item.pattern, {r.values for r in item.pages[ref] if r.key in keys})],
            )
            for item, ref, keys in jobs
        )
        rows = []
        for (item, ref, keys), [found] in zip(jobs, self.workers.map(work), strict=True):
            number = pattern_id(self.relation.id, item.pattern)
            for values, order, contexts in [] if isinstance(found, Failure) else found:
                origin = origins.get(keys.get(row_key(values), ""))
                where = {"id": digest(number, values), "pattern_id": number, "url": ref.url, "taught_by": origin}
                rows.append({**where, "spelling": values, "field_order": order, "contexts": contexts})
        return rows


def _first_pages(learned: Learned, keys: Collection[str]) -> dict[str, Ref]:
    """For each of the rows that the pattern read, one page that shows it: a current one if possible."""
    found: dict[str, Ref] = {}
    for ref in sorted(learned.pages, key=lambda ref: not ref.current) if keys else ():
        for row in learned.pages[ref]:
            named = learned.pattern.standardised(row.values)
            for key in {row.key, row.key if named is row.values else row_key(named)}:
                if key in keys:
                    found.setdefault(key, ref)
    return found
