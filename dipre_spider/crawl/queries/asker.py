"""Decides what to ask next: query URLs as their values become known, and of each form its most promising probe."""

import json
import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from dipre_spider.crawl.links import LinkRules
from dipre_spider.crawl.queries.matching import is_harmful, is_named, is_search
from dipre_spider.crawl.queries.probes import Plan, Probe, signature
from dipre_spider.crawl.queries.templates import OFFSET, PAGE, QUERY, fill, page_url, slot_name, slots_of
from dipre_spider.crawl.queries.vocabulary import Vocabulary
from dipre_spider.crawl.reach.forms import Form
from dipre_spider.extraction.documents import digest
from dipre_spider.extraction.patterns import Values
from dipre_spider.store.queue import ASKED, Link
from dipre_spider.task import ANY, Source, Task
from dipre_spider.urls import canonical

logger = logging.getLogger(__name__)

_AT_ONCE = 4  # of a source's form queries; each is chosen by what those before it have brought
_MAX_FORMS = 20  # for each source
_MAX_ROWS = 1_000_000


class Asker:
    """Each query page's note says what was asked, and so the stored pages are all that it needs to resume."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._slots = list(map(slot_name, task.schema.fields))
        self._templates = [(source, url, set(slots_of(url))) for source in task.sources for url in source.templates]
        self._vocabulary = Vocabulary() if any(source.forms for source in task.sources) else None
        self._rows: set[int] = set()
        self._asked: set[int] = set()
        self._spent = Counter[str]()
        self._ready: list[Link] = []
        self._plans: dict[str, dict[int, Plan]] = defaultdict(dict)
        self._records: dict[str, tuple[int, int, bool]] = {}  # by probe
        self._said: set[str] = set()
        self.under_way: dict[str, Probe] = {}  # by URL

    def recall(self, source: str, note: dict[str, Any]) -> None:
        """An earlier run has asked this."""
        self._spent[source] += note["key"] not in self._asked and not note.get("listed")
        self._asked.add(note["key"])
        if "probe" in note:
            name, *record = note["probe"]
            self._records[name] = max(self._records.get(name, ()), tuple(record))

    def revive(self) -> None:
        """The site has changed, so the probes that had run dry may bring something again."""
        for plan in (plan for plans in self._plans.values() for plan in plans.values()):
            for probe in plan.probes:
                probe.dry *= not probe.has_answered

    def ask_listed(self) -> None:
        for source, template, slots in self._templates:
            if slots <= {PAGE, OFFSET}:
                self._ask(source, template, {}, listed=True)
            for term in source.queries if slots - {PAGE, OFFSET} == {QUERY} else ():
                self._ask(source, template, {QUERY: term}, listed=True)

    def feed(self, rows: Iterable[Values]) -> int:
        """Take known tuples, and return how many of them are new."""
        new = 0
        for row in rows:
            if hash(row) not in self._rows:
                new += 1
                if len(self._rows) >= _MAX_ROWS:
                    self._rows.clear()
                self._rows.add(hash(row))
                if self._vocabulary:
                    self._vocabulary.add(row)
                self._fill_templates(row)
        return new

    def _fill_templates(self, row: Values) -> None:
        known, key = dict(zip(self._slots, row, strict=True)), self._task.schema.key or (0,)
        for source, template, slots in self._templates:
            values = {slot: known[slot] for slot in sorted(slots) if slot in known}
            if not all(values.values()):
                continue
            if QUERY in slots and QUERY not in known:
                terms = source.queries if values else ()
                for term in terms if source.queries else filter(None, [" ".join(row[n] for n in key).strip()]):
                    self._ask(source, template, {QUERY: term, **values})
            elif values:
                self._ask(source, template, values)

    def _ask(self, source: Source, template: str, values: dict[str, str], *, listed: bool = False) -> None:
        filled = fill(template, values, source.query_encoding)
        key, url = digest(filled), page_url(filled, 1, 0)
        if url and key not in self._asked and (listed or self._has_budget(source)):
            paged = {"template": filled} if {PAGE, OFFSET}.intersection(slots_of(filled)) else {}
            self._ready.append(self._link(source, url, key, next(iter(values.values()), ""), listed, paged))

    def _link(self, source: Source, url: str, key: int, term: str, listed: bool, more: dict[str, Any]) -> Link:
        note = {"key": key, "term": term, "page": 1, "taken": 0, "listed": listed, **more}
        self.recall(source.queries_name, note)
        return Link(url, source.queries_name, 0, ASKED, json.dumps(note).encode())

    def _has_budget(self, source: Source) -> bool:
        if self._spent[source.queries_name] < source.max_queries:
            return True
        self._say(f"{source.name} has had its {source.max_queries:,} queries. A higher max_queries goes on from there.")
        return False

    def _say(self, warning: str) -> None:
        if warning not in self._said and len(self._said) < 100:
            self._said.add(warning)
            logger.warning(warning)

    def consider(self, form: Form, page: str, rules: LinkRules) -> None:
        """Take up a form that a page has, if it may be submitted."""
        source, fields, action = rules.source, self._task.schema.fields, canonical(form.action)
        plans, named = self._plans[source.name], is_named(form, source.forms)
        if not action or len(plans) >= _MAX_FORMS or signature(form) in plans or form.method not in {"GET", "POST"}:
            return
        if named or (ANY in source.forms and is_search(form, fields)):
            if not (
                objection := "it may sign up, buy or delete" * is_harmful(form)
                or rules.objection(action, any_ending=True)
            ):
                plan = plans[signature(form)] = Plan(form, page, source, fields, self._task.seeds)
                for probe in (probe for probe in plan.probes if probe.name in self._records):
                    probe.resume(self._records[probe.name])
            elif named:
                self._say(f"The form for {action} is not submitted: {objection}.")

    def due(self) -> list[Link]:
        """The queries to queue now."""
        links, self._ready = self._ready, []
        return [*links, *chain.from_iterable(map(self._from_forms, self._task.sources))]

    def _from_forms(self, source: Source) -> Iterator[Link]:
        room = _AT_ONCE - sum(probe.plan.source is source for probe in self.under_way.values())
        plans = self._plans[source.name].values() if room > 0 else ()
        probes = [probe for plan in plans for probe in plan.probes if not probe.is_spent]
        while probes and room > 0 and self._vocabulary:
            probe = max(probes, key=lambda probe: probe.promise)
            if (probe.wanted or self._has_budget(source)) and (question := probe.ask(self._vocabulary, self._asked)):
                room -= 1
                self.under_way[question.url] = probe
                form = {"form": signature(probe.plan.form), "on": probe.plan.page, "probe": [probe.name, *probe.record]}
                yield self._link(source, question.url, question.key, question.term, probe.wanted, form)
            else:
                probes = [other for other in probes if other is not probe]

    def warn_of_unused(self) -> None:
        for source in self._task.sources:
            if source.forms and not self._plans[source.name]:
                self._say(f"No form to submit was found on {source.name}. One that posts must be named: forms=ID.")
            elif source.queries and not source.forms and not any(QUERY in slots_of(url) for url in source.templates):
                self._say(f"queries is not used on {source.name}: no start URL has {{query}} in it, and forms is off.")
