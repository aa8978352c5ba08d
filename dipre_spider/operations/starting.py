"""Start a crawl from a form. Unlike a command's arguments, nothing in a form may name a local file."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from dipre_spider.errors import DipreError
from dipre_spider.inputs import values
from dipre_spider.inputs.jobs import plan_job
from dipre_spider.inputs.seeds import parse_seeds
from dipre_spider.inputs.start_urls import read_start_urls
from dipre_spider.operations.background import Background
from dipre_spider.store import relations
from dipre_spider.store.database import Database
from dipre_spider.store.relations import Relation
from dipre_spider.task import Source

OPTIONS = "key per_site fields follow allow deny allowed_domains depth delay js strategy topic".split()
_NUMBERS = ("depth", "delay")


def seeds_text(fields: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([fields, *rows])
    return text.getvalue() if fields else ""


def form_of(relation: Relation) -> dict[str, str]:
    """A stored relation, as the form shows it. Where its sources' rules differ, the first one's."""
    task, schema = relation.task, relation.task.schema
    source = task.sources[0] if task.sources else Source()
    declared = ((schema.fields[f], schema.types[f].kind, schema.types[f].unit) for f in schema.declared)
    return {
        "name": relation.name,
        "seeds": seeds_text(schema.fields, task.seeds),
        "start_urls": "\n".join(task.start_urls),
        "key": ", ".join(schema.fields[f] for f in schema.key),
        "per_site": ", ".join(schema.fields[f] for f in schema.per_site),
        "fields": ", ".join(":".join(filter(None, parts)) for parts in declared),
        "follow": source.follow,
        "allow": source.allow,
        "deny": source.deny,
        "allowed_domains": ", ".join(source.allowed_domains),
        "depth": "" if source.depth is None else str(source.depth),
        "delay": "" if source.delay is None else f"{source.delay:g}",
        "js": "true" if source.js else "false",
        "strategy": task.strategy,
        "topic": task.topic,
    }


def without_passwords(urls: str) -> str:
    return re.sub(r"(?<![^\s/,;])[^\s/:,;]*:(?!//)[^\s/]*@", "", urls)


def _urls(text: str) -> list[str]:
    # Text with :// in it is never taken for a file's name.
    return read_start_urls(text) if "://" in text else re.findall(r"[^\s,;，]+", text)


def _arguments(form: Mapping[str, str], stored: Relation | None) -> dict[str, Any]:
    """Only what was changed, so that what a task file set and the form cannot show stays."""
    old = form_of(stored) if stored else {}
    new = {name: form.get(name, "").replace("\r\n", "\n").strip() for name in ("seeds", "start_urls", *OPTIONS)}
    changed: dict[str, Any] = {name: text for name, text in new.items() if text != old.get(name, "").strip()}
    for name in _NUMBERS:
        if changed.get(name) == "":
            raise DipreError(f"Once set, the {name} needs a number.")
    if not new["seeds"] and (not new["topic"] or "seeds" in changed):
        raise DipreError("Give a few example rows, under a header that names the fields.")
    if not new["start_urls"]:
        raise DipreError("Give at least one start URL.")
    if "seeds" in changed:
        seeds = parse_seeds(form["seeds"].encode(), "The seed table")
        changed["seeds"] = seeds_text(*seeds)  # a header and two rows at least, so never a file's name
    if "start_urls" in changed:
        changed["start_urls"] = _urls(changed["start_urls"])
    return changed


def start(database: Database, background: Background, form: Mapping[str, str], stored: Relation | None) -> str:
    """Check the form, store the relation, and start its crawl. Returns the relation's name."""
    name = stored.name if stored else form.get("name", "").strip()
    if not name or not name.isprintable():
        raise DipreError("Give the table a name.")
    if name == relations.SAMPLE or (not stored and database.read(relations.find, name)):
        raise DipreError(f"The name {name} is taken. Choose another.")
    try:
        limit = values.count(form.get("page_limit", "").strip() or 0)
    except ValueError as error:
        raise DipreError(f"The page limit {error}") from None
    arguments = _arguments(form, stored)
    job = plan_job({**arguments, "relation": name}, database)
    background.check_no_crawl(name)
    database.write(relations.save, job.name, job.task)
    secret_urls = "\n".join(arguments["start_urls"]) if job.credentials else ""
    background.crawl(name, {"CLOSESPIDER_PAGECOUNT": str(limit)} if limit else {}, secret_urls)
    return name
