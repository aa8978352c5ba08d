"""The commands that show what is stored."""

import io
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from dipre_spider.cli.common import json_text, open_relation, open_store, say, say_json
from dipre_spider.operations import rows
from dipre_spider.operations.advice import show_row
from dipre_spider.operations.changes import by_run
from dipre_spider.operations.export import TYPED_FORMATS, Export, format_of
from dipre_spider.operations.patterns import describe_patterns
from dipre_spider.operations.status import overview
from dipre_spider.operations.why import explain, find_rows
from dipre_spider.store import relations
from dipre_spider.terminal import as_table, counted, from_difference

_MOST_EXPLAINED = 5
_MOST_CHANGES = 200


def status(args: Namespace) -> int:
    with open_store(args) as database:
        names = [args.relation]
        if (
            args.relation is None
            and len(found := [r.name for r in database.read(relations.every) if r.name != relations.SAMPLE]) > 1
        ):
            names = list(found)
        states = [{**database.read(overview, name, failures=args.failures), "store": database.name} for name in names]
    if args.json:
        say_json(states[0] if len(states) == 1 else states)
    for state in [] if args.json else states:
        _show_status(state)
    return int(args.check and any(source["health"] != "ok" for state in states for source in state["sources"]))


def _show_status(state: dict[str, Any]) -> None:
    counts = state["rows"]
    say(f"{state['relation']} ({', '.join(state['fields'])}) in {state['store']}")
    candidates = counted(counts["candidate"], "candidate")
    say(f"Rows: {counts['accepted']:,} accepted, {candidates}. Patterns: {state['patterns']:,}.")
    pages = ", ".join(f"{count:,} {name}" for name, count in sorted(state["pages"].items())) or "none"
    say(f"Pages: {pages}. Harvest rate {state['harvest_rate']:.0%}.")
    if state["sources"]:
        keys = ("name", "pages", "errors", "rows", "last_success")
        lines = [[*(s[key] for key in keys), " ".join(s["stopped_patterns"]), s["health"]] for s in state["sources"]]
        say(
            "\n"
            + as_table(["source", *keys[1:3], "rows read", "last success", "stopped patterns", "health"], lines, 70)
        )
        if sum(source["rows"] for source in state["sources"]) > counts["accepted"]:
            say("  A row is read once for each page that shows it.")
    measures = ("fetched", "failed", "rows_added", "rows_changed", "rows_gone")
    lines = [
        [r["id"], r["kind"], r["started_at"], r["seconds"], *(r["stats"].get(m, 0) for m in measures), r["reason"]]
        for r in state["runs"]
    ]
    say(
        "\n"
        + as_table(["run", "kind", "started", "seconds", "pages", "errors", "added", "changed", "gone", "end"], lines)
    )
    for kind in ("failed", "missing"):
        if listed := state[f"{kind}_pages"]:
            say("\n" + as_table([f"{kind} page", "cause"], [page.values() for page in listed], 100))
            if more := state["pages"].get(kind, 0) - len(listed):
                say(f"  and {more:,} more, which --failures lists")
    say()
    if state["needs_learning"] and not any(run["reason"] == "running" for run in state["runs"]):
        say("! Some stored pages are not learned from yet: dipre learn does that.")
    for advice in state["advice"]:
        say(f"! {advice}")


def export(args: Namespace) -> None:
    with open_relation(args) as (database, relation):
        choice = {
            name: getattr(args, name) for name in ("where", "site", "min_confidence", "since", "candidates", "limit")
        }
        selection = rows.select(relation, sort="-" * args.descending + args.sort, **choice)
        path = Path(args.output) if args.output not in {None, "-"} else None
        form = format_of(path) if path else "jsonl" if args.json else "csv"
        job = Export(database, relation, selection, args.typed or form in TYPED_FORMATS, args.evidence)
        if path:
            print(f"Wrote {counted(job.save(path, form), 'row')} to {path}.", file=sys.stderr)
        elif sys.stdout.isatty():
            job.write(buffer := io.BytesIO(), form)
            say(buffer.getvalue().decode("utf-8-sig").replace("\r\n", "\n").rstrip())
        else:
            job.write(sys.stdout.buffer, form)


def patterns(args: Namespace) -> None:
    with open_relation(args) as (database, relation):
        described = database.read(describe_patterns, relation)
    if args.json:
        say_json(described)
        return
    for pattern in described:
        _show_pattern(pattern)
        for example in pattern["examples"][:1]:
            say(f"  example     {show_row(example['values'])} on {example['url']}")
        say()
    if not described:
        say("No pattern has been learned. dipre status says why.")


def _show_pattern(pattern: dict[str, Any]) -> None:
    say("Pattern {id} on {site}: {state}, {layout}, {rows:,} rows".format_map(pattern))
    support = f"{pattern['support']:,} known rows for, {pattern['contradictions']:,} against"
    say(f"  support     {support}; confidence {pattern['confidence']:.2f}; round {pattern['round']}")
    say(f"  order       {', '.join(pattern['order'])}")
    say(f"  URL prefix  {pattern['url_prefix']}")
    say(f"  prefix      {pattern['prefix']!r}")
    say(f"  middles     {', '.join(map(repr, pattern['middles']))}")
    say(f"  suffix      {pattern['suffix']!r}")
    for field, place in pattern["places"].items():
        say(f"  place       {field}: {place}")


def why(args: Namespace) -> None:
    with open_relation(args) as (database, relation):
        found = database.read(find_rows, relation, args.values)
        explained = [database.read(explain, relation, row) for row in found[:_MOST_EXPLAINED]]
    if args.json:
        say_json(explained)
        return
    for row in explained:
        _show_explanation(row)
    if len(found) > len(explained):
        say("More rows match. Give more of the row's values.")


def _show_explanation(row: dict[str, Any]) -> None:
    notes = "".join(
        f", {note}" for key, note in (("seed", "a seed"), ("corrected", "set by you")) if key in row["details"]
    )
    say(f"({', '.join(row['values'].values())}): {row['status']}, confidence {row['confidence']:.2f}{notes}")
    if row["doubt"]:
        say(f"  {row['doubt']}")
    if seen := row["last_seen"]:
        when = f", as fetched {seen['fetched_at']}" if seen["fetched_at"] else ""
        say(f"  Last read from {seen['url']}{when}. {seen['since']}")
    for proof in row["evidence"]:
        say(f"  {proof['url']} (pattern {proof['pattern']}, fetched {proof['fetched_at']})")
        say(
            "    "
            + " ".join(
                f"[{part['text']}]" if part["field"] else part["text"].strip() for part in proof["text"] if part["text"]
            )
        )
    for field, conflicts in row["details"].get("conflicts", {}).items():
        for conflict in conflicts:
            say(f"  conflict: {field} is {conflict['value']} on {', '.join(conflict['urls'])}")
    for pattern in row["patterns"]:
        say(
            f"  pattern {pattern['id']} reads "
            + "; ".join(f"{field}: {place}" for field, place in pattern["places"].items())
        )
    for step in row["chain"]:
        origin = "the seeds" if step["taught_by"] == "seed" else f"rows that pattern {step['taught_by']} read:"
        say(
            f"  pattern {step['pattern']} on {step['site']} was learned from {origin} "
            + ", ".join(map(show_row, step["rows"][:3]))
        )
    say()


def changes(args: Namespace) -> None:
    with open_relation(args) as (database, relation):
        found, count = by_run(database, relation, args.since, None if args.json else _MOST_CHANGES), 0
        if args.json:
            for count, change in enumerate((change for run in found for change in run.changes), 1):
                print("[" if count == 1 else ",", json_text(change))
            print("]" if count else "[]")
            return
        for run in found:
            lines = [[change["kind"], *(_cell(change, name) for name in relation.fields)] for change in run.changes]
            say(f"Run {run.run}, {run.at}\n{as_table(['change', *relation.fields], lines, 70)}")
            count, more = count + 1, run.total - len(lines)
            say(f"  and {more:,} more, which --json lists\n" if more else "")
        if not count:
            say("No changes." if args.since else "The last run changed nothing. --since looks further back.")


def _cell(change: dict[str, Any], name: str) -> str:
    values = list(dict.fromkeys(change[side][name] for side in ("before", "after") if change[side]))
    return " → ".join(from_difference(values[0], values[1], 33) if len(values) == 2 else values)
