"""Patterns, put so that a person can read them."""

import json
import re
from collections import defaultdict
from typing import Any

from dipre_spider.errors import DipreError
from dipre_spider.extraction.clues import NEAR, Clue
from dipre_spider.extraction.confidence import THRESHOLD
from dipre_spider.extraction.cuts import CLAUSE, EITHER, FIGURE_IN_BRACKETS
from dipre_spider.extraction.cutting import shared_start
from dipre_spider.extraction.patterns import Pattern, Reader
from dipre_spider.store import patterns
from dipre_spider.store.database import AnyRow, Connection
from dipre_spider.store.relations import Relation

_TESTS = {
    "label": "labelled {}",
    "next": "followed by {}",
    "column": "in the column {}",
    "row": "in the row {}",
    "after": "after {}",
    "opener": "opening with {}",
    "part": "part {}",
    "part_last": "part {} from the end",
}
_WORDED = {"label", "next", "column", "row"}
_SIDES = {"above": ["above its rows"], "column": ["in the record's column"]}


def describe_patterns(connection: Connection, relation: Relation) -> list[dict[str, Any]]:
    """Each pattern's five parts as its examples show them, and where it looks for each field."""
    taught = defaultdict(list)
    for row in patterns.teachers(connection, relation.id):
        taught[row.pattern_id].append(row)
    stored, described = patterns.every(connection, relation.id), []
    names = {row.id: row.fingerprint[:8] for row in stored}
    for row in stored:
        pattern, fields = Pattern.from_dict(row.definition), relation.fields
        prefix, *middles, suffix = _shared_contexts(
            [o.contexts for o in taught[row.id] if tuple(o.field_order) == pattern.order]
        ) or [""] * (len(pattern.order) + 1)
        state = "candidate" if row.confidence < THRESHOLD else "active" if row.row_count else "stopped matching"
        described.append(
            {
                "id": names[row.id],
                "fingerprint": row.fingerprint,
                "site": row.site,
                "state": state if row.confidence else "rejected",
                "layout": "one record a page" if pattern.anchor is None else "list",
                "order": [fields[f] for f in pattern.order],
                "url_prefix": pattern.url_prefix.replace("0", "*"),
                "prefix": prefix,
                "middles": middles,
                "suffix": suffix,
                "places": {fields[f]: describe_reader(pattern.columns[f].readers[0]) for f in pattern.order},
                "confidence": row.confidence,
                "support": row.support,
                "contradictions": row.contradictions,
                "rows": row.row_count,
                "round": row.round,
                "examples": [
                    {"values": o.spelling, "url": o.url, "taught_by": names.get(o.taught_by, "seed")}
                    for o in taught[row.id]
                ],
            }
        )
    return described


def find_pattern(connection: Connection, relation: Relation, short: str) -> AnyRow:
    """The pattern whose fingerprint starts so."""
    found = [row for row in patterns.every(connection, relation.id) if row.fingerprint.startswith(short.lower())]
    if len(found) != 1:
        raise DipreError(
            f"{'Several patterns have' if found else 'No pattern has'} the id {short}. dipre patterns lists them."
        )
    return found[0]


def _shared_contexts(examples: list[list[str]]) -> list[str]:
    """What the examples' prefixes, middles and suffixes have in common, with … for what varies."""
    shared = []
    columns = list(zip(*examples, strict=True))
    for n, texts in enumerate(columns):
        tokens = [re.findall(r"[A-Za-z]+|\d+|.", text) for text in texts]
        head = "".join(shared_start(tokens)) if n else ""
        tail = "".join(reversed(shared_start([t[::-1] for t in tokens]))) if n < len(columns) - 1 else ""
        shared.append(texts[0] if len(set(texts)) == 1 else f"{head}…{tail}")
    return shared


def _css(clue: Clue) -> str:
    if clue.kind in {"nth", "nth_last"}:
        return f":{clue.kind.replace('_', '-')}-of-type({clue.value})"
    return _shortened(clue.value)


def _shortened(selector: str) -> str:
    return re.sub(r'\[id="([\w-]+)"\]', r"#\1", re.sub(r'\[class~="([\w-]+)"\]', r".\1", selector))


def _quoted(text: str) -> str:
    """A pattern keeps a 0 in its constant text where any number may stand."""
    if text == CLAUSE:
        return "punctuation"
    if text == FIGURE_IN_BRACKETS:
        return "a figure in brackets"
    if EITHER in text:
        return " or ".join(map(_quoted, text.split(EITHER)))
    return json.dumps(re.sub(r"(?<!\d)0+(?!\d)", "<number>", text), ensure_ascii=False)


def describe_reader(reader: Reader) -> str:
    """A CSS selector, then in words whatever CSS cannot say."""
    steps = []
    for level in range(NEAR):
        own = [clue for clue in reader.clues if clue.level == level]
        tag = next((clue.value for clue in own if clue.kind == "tag"), "" if level else reader.tag)
        steps.append(tag + "".join(_css(c) for c in own if c.kind in {"name", "style", "link", "nth", "nth_last"}))
    parts = [
        re.sub(r"^(?:\* > )+", "", " > ".join(step or "*" for step in reversed(steps))).replace(
            "*", "any line", not reader.tag
        )
    ]
    if not reader.unit.visible:
        parts.append(f"attribute {reader.unit.names[0]}")
    elif reader.unit.kind == "core":
        parts.append(f"the {_shortened(reader.unit.names[0])} in it")
    elif reader.unit.kind != "whole" and reader.tag:
        parts.append("its own text" if reader.unit.kind == "run" else "one line")
    parts += [
        _TESTS[clue.kind].format(_quoted(clue.value) if clue.kind in _WORDED else clue.value)
        for clue in reader.clues
        if clue.kind in _TESTS
    ]
    cut = reader.cut
    ends = [f"{side} {_quoted(text)}" for side, text in (("after", cut.prefix), ("before", cut.suffix)) if text]
    parts += [f"the text {' and '.join(ends)}"] * bool(ends)
    parts += ["what looks like the examples"] * bool(cut.form or reader.by_shape) + ["each item of a list"] * cut.split
    return ", ".join(parts + [f"match {reader.skip + 1}"] * bool(reader.skip) + _SIDES.get(reader.side, []))
