"""The options of a crawl. Spider arguments, `dipre crawl` and task files all take them from here."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from dipre_spider.errors import DipreError
from dipre_spider.inputs import reach_values, values
from dipre_spider.inputs.files import as_text, nearest, read_bytes
from dipre_spider.inputs.start_urls import read_start_urls
from dipre_spider.option_help import OPTION_HELP
from dipre_spider.paths import user_path


def _urls(value: Any) -> list[str]:
    return list(map(values.text, value)) if isinstance(value, list | tuple) else read_start_urls(values.text(value))


SOURCE_OPTIONS: dict[str, values.Parser] = {
    "start_urls": _urls,
    "follow": values.one_of("html", "all"),
    "allow": values.regex,
    "deny": values.regex,
    "allowed_domains": values.domains,
    "depth": values.count,
    "delay": values.seconds,
    "interval": values.seconds,
    "queries": reach_values.terms,
    "query_results": values.positive,
    "query_depth": values.count,
    "query_offsite": values.flag,
    "query_encoding": reach_values.encoding,
    "max_queries": values.count,
    "forms": reach_values.forms,
    "form_values": reach_values.form_values,
    "sign_in": reach_values.url,
    "account": reach_values.variable,
    "sitemap": reach_values.sitemaps,
    "js": values.flag,
}
RELATION_OPTIONS: dict[str, values.Parser] = {
    "relation": values.text,
    "seeds": values.text,
    "key": values.words,
    "per_site": values.words,
    "fields": values.field_types,
    "refresh": values.one_of("all", "due", "none"),
    "strategy": values.one_of("bfs", "dfs", "shark", "hits", "yield"),
    "topic": values.text,
}
assert OPTION_HELP.keys() == {"task", *SOURCE_OPTIONS, *RELATION_OPTIONS}


class Options(NamedTuple):
    """What was given, checked. `shared` applies to every source."""

    relation: dict[str, Any]
    shared: dict[str, Any]
    sources: list[dict[str, Any]]


def _parsed(given: Mapping[str, Any], parsers: Mapping[str, values.Parser], where: str) -> dict[str, Any]:
    parsed = {}
    for name, value in given.items():
        if name not in parsers:
            raise DipreError(f"{where}{name} is unknown. {nearest(name, parsers)}")
        try:
            parsed[name] = parsers[name](value)
        except ValueError as error:
            raise DipreError(f"{where}{name} {error}") from None
    return parsed


def read_options(arguments: Mapping[str, Any]) -> Options:
    """Arguments win over the task file that they name."""
    given = _parsed(arguments, {"task": values.text, **RELATION_OPTIONS, **SOURCE_OPTIONS}, "The argument ")
    sources: list[dict[str, Any]] = []
    if task := given.pop("task", None):
        top, sources = _read_task_file(user_path(task))
        sources = [] if "start_urls" in given else [{k: v for k, v in s.items() if k not in given} for s in sources]
        given = {**top, **given}
    relation = {name: value for name, value in given.items() if name in RELATION_OPTIONS}
    return Options(relation, {name: value for name, value in given.items() if name in SOURCE_OPTIONS}, sources)


def _read_task_file(path: Path) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    try:
        data = tomllib.loads(as_text(read_bytes(path, "task file"), str(path)))
    except tomllib.TOMLDecodeError as error:
        raise DipreError(f"{path} is no valid TOML: {error}.") from None
    tables = data.pop("sources", [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise DipreError(f"{path}: sources must be tables, each under the heading [[sources]].")
    for table in (data, *tables):  # files are named from where the task file lies
        for key in table.keys() & {"seeds", "start_urls", "queries", "form_values"}:
            if (
                isinstance(name := table[key], str)
                and "\n" not in name
                and (key == "seeds" or (path.parent / user_path(name[:200])).is_file())
            ):
                table[key] = str(path.parent / user_path(name))
    top = _parsed(data, {**RELATION_OPTIONS, **SOURCE_OPTIONS, "sources": list}, f"{path}: ")
    parsers = {"name": values.text, **SOURCE_OPTIONS}
    sources = [_parsed(table, parsers, f"{path}: sources[{n}].") for n, table in enumerate(tables, 1)]
    return {"relation": path.stem, **top}, sources
