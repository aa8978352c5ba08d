"""From options and what is stored to one checked job. Nothing is written here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from dipre_spider.errors import DipreError
from dipre_spider.extraction.folding import fold
from dipre_spider.extraction.meanings import FieldType, infer_type
from dipre_spider.extraction.schema import Schema
from dipre_spider.inputs.files import read_bytes
from dipre_spider.inputs.options import Options, read_options
from dipre_spider.inputs.seeds import Seeds, parse_seeds
from dipre_spider.inputs.start_urls import Credentials, check_start_urls
from dipre_spider.inputs.values import field_number
from dipre_spider.paths import user_path
from dipre_spider.store import relations
from dipre_spider.store.database import Database
from dipre_spider.task import Source, Task
from dipre_spider.urls import site_of

DEFAULT_SEEDS = Path("seeds.csv")


@dataclass(frozen=True)
class Job:
    name: str
    task: Task
    refresh: str = "all"
    credentials: Credentials = field(default_factory=dict, repr=False)

    @property
    def is_sample(self) -> bool:
        return self.name == relations.SAMPLE


def sample_seeds() -> Seeds:
    return parse_seeds(files("dipre_spider").joinpath("sample/seeds.csv").read_bytes(), "the sample's seeds")


def plan_job(arguments: Mapping[str, Any], database: Database, *, crawling: bool = True) -> Job:
    options = read_options(arguments)
    given = options.relation
    name, seeds, path = _name_and_seeds(options, database)
    stored = database.read(relations.find, name)
    has_urls = bool(options.sources or options.shared.keys() & {"start_urls"} or (stored and stored.task.sources))
    if name == relations.SAMPLE and not crawling and stored:
        return Job(name, stored.task)
    if crawling and (
        name == relations.SAMPLE or (not has_urls and "relation" not in given and seeds == sample_seeds())
    ):
        sample = sample_seeds()
        return Job(relations.SAMPLE, Task(Schema(sample.fields), sample.rows))
    if stored is None and seeds is None and not given.get("topic"):
        database.read(relations.get, name)  # raises, and names the relations that there are
    old = stored.task if stored else Task(Schema(()), ())
    if seeds and old.seeds:
        seeds = _in_stored_order(seeds, old, name)
        if "relation" not in given and path != old.seeds_path and set(seeds.rows) != set(old.seeds):
            raise DipreError(
                f"The relation {name!r} was made from other seeds ({old.seeds_path or 'typed in'}). "
                f"Add relation={name} to replace its seeds, or name a new relation."
            )
    seeds = seeds or Seeds(old.schema.fields, old.seeds)
    credentials: Credentials = {}
    sources = _sources(options, old, credentials)
    if crawling and not sources:
        raise DipreError("Say where to start: -a start_urls=https://example.com/ (with dipre crawl, --start-urls).")
    choices = {key: given[key] for key in ("strategy", "topic") if key in given}
    schema = _schema(seeds, given, old.schema)
    task = replace(old, schema=schema, seeds=seeds.rows, sources=sources, seeds_path=path or old.seeds_path, **choices)
    return Job(name, task, given.get("refresh", "all"), credentials)


def _name_and_seeds(options: Options, database: Database) -> tuple[str, Seeds | None, str]:
    name, source = options.relation.get("relation"), options.relation.get("seeds")
    if source and "\n" in source:
        if not name:
            raise DipreError("Seeds given as text need a name: add relation=NAME.")
        return name, parse_seeds(source.encode(), "The seed table"), ""
    if name and not source:
        return name, None, ""
    if not source and options.relation.get("topic") and options.shared.get("start_urls"):
        return options.relation["topic"][:20].strip(), None, ""
    if not source and not DEFAULT_SEEDS.exists():
        if options.shared.get("start_urls"):
            raise DipreError("There is no seeds.csv here. Name a table of example rows: -a seeds=FILE (or --seeds).")
        return (
            (database.read(relations.get, None).name if database.read(relations.every) else relations.SAMPLE),
            None,
            "",
        )
    path = user_path(source or DEFAULT_SEEDS)
    return name or path.stem, parse_seeds(read_bytes(path, "seeds file"), str(path)), str(path.resolve())


def _in_stored_order(seeds: Seeds, old: Task, name: str) -> Seeds:
    fields = old.schema.fields
    if sorted(map(fold, seeds.fields)) != sorted(map(fold, fields)):
        raise DipreError(
            f"The seeds' fields ({', '.join(seeds.fields)}) differ from those of the stored relation {name!r} "
            f"({', '.join(fields)}). Mend the header, or name a new relation."
        )
    order = [field_number(field, seeds.fields) for field in fields]
    return Seeds(fields, tuple(tuple(row[n] for n in order) for row in seeds.rows))


def _schema(seeds: Seeds, given: Mapping[str, Any], old: Schema) -> Schema:
    def numbers(option: str) -> tuple[int, ...]:
        try:
            return tuple(field_number(name, seeds.fields) for name in given[option])
        except ValueError as error:
            raise DipreError(f"{option} {error}") from None

    key = numbers("key") if "key" in given else old.key
    per_site = numbers("per_site") if "per_site" in given else old.per_site
    if set(key) & set(per_site) or (per_site and len(set(per_site)) == len(seeds.fields)):
        raise DipreError("per_site must leave out the key, and at least one field that is the same on every site.")
    declared: dict[int, FieldType] = {f: old.types[f] for f in old.declared}
    if "fields" in given:
        declared = dict(zip(numbers("fields"), given["fields"].values(), strict=True))
    types = tuple(infer_type([row[f] for row in seeds.rows], declared.get(f)) for f in range(len(seeds.fields)))
    for f, kind in ((f, types[f]) for f in declared):
        for value in (row[f] for row in seeds.rows if row[f]):
            if not kind.admits(value) or (kind.kind not in {"text", "url"} and kind.meaning(value, kind.unit) is None):
                wanted = f"match for {kind.regex}" if not kind.admits(value) else f"unambiguous {kind.kind}"
                raise DipreError(f"The seed value {value!r} of {seeds.fields[f]} is no {wanted}.")
    return Schema(seeds.fields, key, per_site, types, tuple(sorted(declared)))


def _sources(options: Options, old: Task, credentials: Credentials) -> tuple[Source, ...]:
    """A task file's sources replace the stored ones. Arguments change the stored ones."""
    if options.sources:
        bases, changes = [Source(name="")] * len(options.sources), [{**options.shared, **s} for s in options.sources]
    else:
        bases = list(old.sources)
        if "start_urls" in options.shared and len(bases) != 1:
            bases = [Source()]
        changes = [options.shared] * len(bases)
    sources: list[Source] = []
    for number, (base, change) in enumerate(zip(bases, changes, strict=True), 1):
        source = replace(base, **change)
        try:
            source = replace(source, start_urls=check_start_urls(source.start_urls, credentials))
        except DipreError as error:
            raise DipreError(f"sources[{number}].start_urls: {error}" if options.sources else str(error)) from None
        if not source.start_urls:
            raise DipreError(f"sources[{number}].start_urls is missing." if options.sources else "start_urls is empty.")
        source = replace(source, name=source.name or site_of(source.start_urls[0]))
        if any(other.name == source.name for other in sources):
            raise DipreError(f"sources[{number}].name: there are two sources named {source.name!r}. Give each its own.")
        sources.append(source)
    return tuple(sources)
