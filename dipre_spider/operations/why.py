"""Where a row came from: its pages, the text around it, its patterns, and the chain back to the seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from dipre_spider.bootstrap.tasks import quote
from dipre_spider.errors import DipreError
from dipre_spider.extraction.confidence import THRESHOLD
from dipre_spider.extraction.folding import fold_value
from dipre_spider.extraction.patterns import Pattern
from dipre_spider.extraction.schema import Schema
from dipre_spider.extraction.whereabouts import page_clues
from dipre_spider.operations.patterns import describe_patterns
from dipre_spider.operations.times import iso
from dipre_spider.store import pages, patterns, queue, rows
from dipre_spider.store.browsing import STATUSES
from dipre_spider.store.database import Connection
from dipre_spider.store.publishing import CANDIDATE, GONE
from dipre_spider.store.relations import Relation
from dipre_spider.store.rows import Selection, Stored

MOST_FOUND = 200


def find_rows(
    connection: Connection, relation: Relation, words: Sequence[str], limit: int = MOST_FOUND
) -> list[Stored]:
    """The rows that hold each of the words. If some have them as whole values, only those."""
    selection = Selection(STATUSES, words=tuple(" ".join(word.split()) for word in words), limit=limit)
    found = rows.fetch(connection, relation, selection)
    if len(found) == limit:  # a short value may be part of very many others
        found = rows.fetch(connection, relation, replace(selection, whole_words=True)) or found
    wanted = set(map(fold_value, words))
    found = [row for row in found if wanted <= set(map(fold_value, row.values))] or found
    if not found:
        raise DipreError(f"No row of {relation.name} holds {' and '.join(map(repr, words))}.")
    return sorted(found, key=lambda row: STATUSES.index(row.status))


def explain(connection: Connection, relation: Relation, row: Stored) -> dict[str, Any]:
    described = {pattern["id"]: pattern for pattern in describe_patterns(connection, relation)}
    learned = {stored.id: stored for stored in patterns.every(connection, relation.id)}
    proofs, doubt = [], None
    for proof in rows.evidence_of(connection, [row.id]):
        spelling = tuple(proof.spelling or row.values)
        if row.status == CANDIDATE and doubt is None:  # the best reading comes first
            best = learned[proof.pattern_id]
            doubt = doubt_of(relation.task.schema, row, best.definition, best.confidence)
        [document] = pages.documents(connection, [proof.version_id])
        text = []
        for _, order, contexts in quote(
            (document, Pattern.from_dict(learned[proof.pattern_id].definition), {spelling})
        ):
            for context, f in zip(contexts, order, strict=False):
                text += [{"text": context, "field": None}, {"text": spelling[f], "field": relation.fields[f]}]
            text.append({"text": contexts[-1], "field": None})
        where = {"url": proof.url, "fetched_at": iso(proof.fetched_at), "pattern": proof.fingerprint[:8]}
        proofs.append({**where, "confidence": proof.confidence, "text": text})
    return {
        "id": row.id,
        "values": dict(zip(relation.fields, row.values, strict=True)),
        "status": row.status,
        "confidence": row.confidence,
        "details": row.details,
        "doubt": doubt,
        "last_seen": _last_seen(connection, row) if row.status == GONE else None,
        "evidence": proofs,
        "patterns": [described[name] for name in dict.fromkeys(proof["pattern"] for proof in proofs)],
        "chain": min((_chain(described, proof["pattern"]) for proof in proofs), key=len, default=[]),
    }


def doubt_of(schema: Schema, row: Stored, definition: dict[str, Any], confidence: float) -> str:
    """Why a row is only a candidate, given the definition and confidence of the pattern that read it best."""
    if confidence < THRESHOLD:
        return "Too little speaks for its pattern."
    pattern, values, url = Pattern.from_dict(definition), row.values, row.url
    if empty := [schema.fields[f] for f in pattern.shown if not values[f]]:
        return f"It has no {' and no '.join(empty)}."
    if odd := [name for f, name in enumerate(schema.fields) if not schema.type_of(f).admits(values[f])]:
        return f"Its {odd[0]} does not match that field's regex."
    if odd := [schema.fields[f] for f in pattern.shown if pattern.columns[f].shape.is_misfit(values[f])]:
        return f"Its {odd[0]} looks unlike those of the rows that taught its pattern."
    if url and any(clue.kind.startswith("url") and clue not in page_clues(url) for clue in pattern.binding):
        return "Its page's URL is unlike those of the pages that taught its pattern."
    return "It stands in another list, or on another kind of page, than the rows that taught its pattern."


def _last_seen(connection: Connection, row: Stored) -> dict[str, str | None] | None:
    """None for a row of the user's own that no page ever showed."""
    page = rows.last_page(connection, row.id)
    if page is None:
        return None
    if page.state == queue.MISSING:
        since = f"That page answered {page.cause} at {iso(page.checked_at)}."
    elif page.state == queue.REDIRECTED:
        since = f"That page redirected elsewhere at {iso(page.checked_at)}."
    elif page.read_at is None or page.fetched_at is None:
        since = "That page no longer gives it."
    elif page.fetched_at > page.read_at:
        since = f"That page had changed by {iso(page.fetched_at)}."
    else:
        since = "That page is unchanged: the row went with a change of key, corrections or patterns."
    return {"url": page.url, "fetched_at": iso(page.read_at), "since": since}


def _chain(described: Mapping[str, dict[str, Any]], name: str) -> list[dict[str, Any]]:
    """Each step is a pattern and the rows that taught it; the next step is the pattern that read those."""
    chain: list[dict[str, Any]] = []
    while name in described and all(step["pattern"] != name for step in chain):
        pattern = described[name]
        origins = [example["taught_by"] for example in pattern["examples"]]
        earliest = min(
            origins, key=lambda origin: described[origin]["round"] if origin in described else 0, default="seed"
        )
        rows_ = [example["values"] for example in pattern["examples"] if example["taught_by"] == earliest]
        chain.append({"pattern": name, "site": pattern["site"], "taught_by": earliest, "rows": rows_})
        name = earliest
    return chain
