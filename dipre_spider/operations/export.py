"""Export a relation's rows. Every format streams."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from dipre_spider.errors import DipreError, import_extra
from dipre_spider.extraction.meanings import Amount, FieldType
from dipre_spider.operations.rows import columns, flat
from dipre_spider.outfiles import replacing, spreadsheet_safe, writing
from dipre_spider.store import rows
from dipre_spider.store.bulk import batched
from dipre_spider.store.database import Database
from dipre_spider.store.relations import Relation
from dipre_spider.store.rows import Selection

Record = dict[str, Any]
Kinds = dict[str, type]

_SHEET_ROWS = 1_048_576
_TYPED_PARTS: dict[str, Kinds] = {
    "number": {"": float, "_text": str},
    "date": {"": date, "_text": str},
    "money": {"": float, "_currency": str, "_text": str},
    "quantity": {"": float, "_min": float, "_max": float, "_unit": str, "_text": str},
}


@dataclass(frozen=True)
class Export:
    """If `typed`, a typed field is a number or date, with its text and other parts in columns beside it."""

    database: Database
    relation: Relation
    selection: Selection
    typed: bool = False
    evidence: bool = False

    @property
    def kinds(self) -> Kinds:
        """The columns, with the type of each."""
        schema, kinds = self.relation.task.schema, {}
        for f, name in enumerate(columns(self.relation)):
            parts = _TYPED_PARTS[schema.types[f].kind] if self.typed and f in schema.typed else {"": str}
            kinds.update({self._beside(name, suffix): kind for suffix, kind in parts.items()})
        extras = ["_conflicts"] * bool(schema.key or schema.per_site) + ["_evidence"] * self.evidence
        return kinds | {"_confidence": float} | dict.fromkeys(extras, str)

    def _beside(self, name: str, suffix: str) -> str:
        return f"_{name}{suffix}" if suffix and name + suffix in self.relation.fields else name + suffix

    def records(self) -> Iterator[Record]:
        """A field with several values is a list; `_conflicts` and `_evidence` are nested too."""
        schema, names = self.relation.task.schema, list(self.kinds)
        typed = [(schema.fields[f], schema.types[f]) for f in schema.typed if self.typed]
        with self.database.snapshot() as connection:
            for batch in batched(rows.stream(connection, self.relation, self.selection), 1000):
                proofs: dict[int, list[Record]] = {}
                for proof in rows.evidence_of(connection, [row.id for row in batch]) if self.evidence else ():
                    found = {"url": proof.url, "pattern": proof.fingerprint[:8], "confidence": proof.confidence}
                    proofs.setdefault(proof.tuple_id, []).append({**found, "spelling": proof.spelling})
                for row in batch:
                    record = flat(self.relation, row)
                    record.update(row.details.get("lists", ()))
                    for name, kind in typed:
                        clear = name not in row.details.get("unclear", ())
                        parts = _typed_parts(kind if clear else FieldType(), row.values[schema.fields.index(name)])
                        record.update((self._beside(name, suffix), value) for suffix, value in parts.items())
                    if len(record) < len(names) or typed:
                        record["_conflicts"] = row.details.get("conflicts")
                        record["_evidence"] = [_spelled(p, schema.fields, row.values) for p in proofs.get(row.id, [])]
                        record = {name: record.get(name) for name in names}
                    yield record

    def write(self, file: IO[bytes], form: str) -> int:
        """Returns the number of rows."""
        count = 0

        def counted() -> Iterator[Record]:
            nonlocal count
            for count, record in enumerate(self.records(), 1):  # noqa: B007 - read after the loop
                yield record

        WRITERS[form](file, self.kinds, counted())
        return count

    def save(self, path: Path, form: str) -> int:
        with writing(path), replacing(path) as file:
            return self.write(file, form)


def format_of(path: Path) -> str:
    form = {"jl": "jsonl", "ndjson": "jsonl"}.get(suffix := path.suffix[1:].lower(), suffix)
    if form not in WRITERS:
        raise DipreError(f"Cannot tell a format from the name {path.name}. End it in .{', .'.join(WRITERS)}.")
    return form


def _spelled(proof: Record, fields: Iterable[str], values: Iterable[str]) -> Record:
    return {**proof, "spelling": dict(zip(fields, proof["spelling"] or values, strict=True))}


def _typed_parts(kind: FieldType, text: str) -> Record:
    meaning = kind.meaning(text)
    if not isinstance(meaning, Amount):
        return {"": meaning, "_text": text}
    low = None if meaning.bound.startswith("<") else float(meaning.low)
    high = None if meaning.bound.startswith(">") else float(meaning.high)
    parts = {"": low if low == high else None, "_min": low, "_max": high, "_unit": kind.unit, "_text": text}
    return {suffix: (parts | {"_currency": meaning.unit})[suffix] for suffix in _TYPED_PARTS[kind.kind]}


_to_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


def _cell(value: Any) -> Any:
    """Nested values, for the formats that have none."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "; ".join(value)
    return _to_json(value) if isinstance(value, list | dict) else value


def _write_csv(file: IO[bytes], kinds: Kinds, records: Iterable[Record]) -> None:
    text = io.TextIOWrapper(file, "utf-8", newline="")
    try:
        text.write("\ufeff" * file.seekable())  # without a BOM, Excel misreads UTF-8
        writer = csv.writer(text)
        writer.writerow(map(spreadsheet_safe, kinds))
        writer.writerows([spreadsheet_safe(_cell(value)) for value in record.values()] for record in records)
    finally:
        text.detach()


def _write_jsonl(file: IO[bytes], _: Kinds, records: Iterable[Record]) -> None:
    file.writelines(f"{_to_json(record)}\n".encode() for record in records)


def _write_json(file: IO[bytes], _: Kinds, records: Iterable[Record]) -> None:
    file.write(b"[")
    file.writelines(f"{',' * bool(n)}\n{_to_json(record)}".encode() for n, record in enumerate(records))
    file.write(b"\n]\n")


def _write_xlsx(file: IO[bytes], kinds: Kinds, records: Iterable[Record]) -> None:
    from xlsxwriter import Workbook

    options = {"constant_memory": True, "strings_to_formulas": False, "strings_to_urls": False, "use_zip64": True}
    with Workbook(file, {**options, "default_date_format": "yyyy-mm-dd"}) as book:
        for batch, part in enumerate(_sheets(records), 1):
            sheet = book.add_worksheet(f"rows {batch}")
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, len(kinds) - 1, 22)
            for column, name in enumerate(kinds):
                sheet.write_string(0, column, name, book.add_format({"bold": True}))
            for row, record in enumerate(part, 1):
                for column, value in enumerate(map(_cell, record.values())):
                    if isinstance(value, str):
                        # XlsxWriter takes a string that looks like <r>…</r> for markup of its own.
                        sheet.write_string(row, column, re.sub("^(?=<r>)", " ", value))
                    elif value is not None:
                        sheet.write(row, column, value)


def _sheets(records: Iterable[Record]) -> Iterator[Iterator[Record]]:
    """The records, in as many parts as it takes to fit Excel's sheets; always at least one."""
    source = iter(records)
    first = next(source, None)
    if first is None:
        yield iter(())
    while first is not None:
        yield chain([first], islice(source, _SHEET_ROWS - 2))
        first = next(source, None)


def _write_parquet(file: IO[bytes], kinds: Kinds, records: Iterable[Record]) -> None:
    arrow, parquet = import_extra("pyarrow", "parquet"), import_extra("pyarrow.parquet", "parquet")
    types = {str: arrow.string(), float: arrow.float64(), date: arrow.date32()}
    schema = arrow.schema([(name, types[kind]) for name, kind in kinds.items()])
    with parquet.ParquetWriter(file, schema) as writer:
        for batch in batched(records, 20_000):
            writer.write_table(arrow.table({name: [_cell(record[name]) for record in batch] for name in kinds}, schema))


WRITERS: dict[str, Callable[[IO[bytes], Kinds, Iterable[Record]], None]] = {
    "csv": _write_csv,
    "jsonl": _write_jsonl,
    "json": _write_json,
    "xlsx": _write_xlsx,
    "parquet": _write_parquet,
}
TYPED_FORMATS = {"xlsx", "parquet"}
