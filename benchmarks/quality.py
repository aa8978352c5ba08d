"""Precision and F1 from a few seed rows, against selectors written for the same saved pages.

python -m benchmarks.quality SELECTORS FOLDER [CASE...] [--draws N] [--seeds N] [--errors N] [--labels]
"""

import argparse
import random
import statistics
import unicodedata
from concurrent.futures import ProcessPoolExecutor
from fnmatch import fnmatch
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

from benchmarks.labels import Case, Record, load
from dipre_spider.bootstrap.teaching import Teaching
from dipre_spider.bootstrap.unstored import LearnFrom
from dipre_spider.extraction.documents import Document, pack
from dipre_spider.extraction.meanings import infer_type
from dipre_spider.extraction.schema import Schema

Row = tuple[str, ...]
GOAL = 0.98


class Result(NamedTuple):
    seeds: list[Row]
    wrong: list[Row]
    missed: list[Row]
    precision: float
    f1: float


def _key(row: Row) -> Row:
    """Case, width, spacing and punctuation at either end make no row wrong."""
    return tuple("".join(unicodedata.normalize("NFKC", value).casefold().split()).strip(".,;:|'\"“”") for value in row)


def _keys(record: Record) -> set[Row]:
    return set(map(_key, product(*(values or ("",) for values in record))))


def _row(record: Record) -> Row:
    return tuple(values[0] for values in record)


def judge(records: list[Record], seeds: list[Record], rows: list[Row]) -> Result:
    """Seeds earn nothing. A record that lacks a field may be left out."""
    given = {key for seed in seeds for key in _keys(seed)}
    right = {key for record in records for key in _keys(record)}
    found = {key: row for row in rows if (key := _key(row)) not in given}
    wanted = [record for record in records if all(record) and given.isdisjoint(_keys(record))]
    wrong = [row for key, row in found.items() if key not in right]
    missed = [_row(record) for record in wanted if found.keys().isdisjoint(_keys(record))]
    precision, recall = 1 - len(wrong) / (len(found) or 1), 1 - len(missed) / (len(wanted) or 1)
    return Result(list(map(_row, seeds)), wrong, missed, precision, 2 * precision * recall / (precision + recall or 1))


def draw_seeds(case: Case, records: list[Record], draw: int, count: int) -> list[Record]:
    """Draw 0 is the first rows, which is what most people type."""
    whole = list({_key(_row(record)): record for record in records if all(record)}.values())
    return random.Random(f"{case.name} {draw}").sample(whole, count) if draw else whole[:count]


def score(case: Case, draws: range, count: int) -> list[Result]:
    pages = case.read()
    records, results = case.records(pages), []
    documents = [Document(url, pack(html), "utf-8") for url, html in pages.items()]
    for draw in draws:
        seeds = draw_seeds(case, records, draw, count)
        values = tuple(map(_row, seeds))
        schema = Schema(tuple(case.fields), types=tuple(map(infer_type, zip(*values, strict=True))))
        learnt = LearnFrom(Teaching(schema, values))(documents)
        results.append(judge(records, seeds, [row for rows in learnt.rows.values() for row in rows.values()]))
    return results


def report(cases: list[Case], draws: range, seeds: int, errors: int) -> None:
    every = []
    with ProcessPoolExecutor() as pool:
        for case, results in zip(cases, pool.map(partial(score, draws=draws, count=seeds), cases), strict=True):
            every += results
            print(f"{case.name:36}", *(f"{result.f1:.2f}" for result in results), flush=True)
            worst = min(results, key=lambda result: result.f1)
            for kind in ("seeds", "wrong", "missed") if worst.f1 < 1 else ():
                for row in getattr(worst, kind)[:errors]:
                    print(f"    {kind:6} {row}")
    precision, f1 = statistics.mean(r.precision for r in every), statistics.mean(r.f1 for r in every)
    good = sum(min(result.precision, result.f1) >= GOAL for result in every)
    print(f"{len(cases)} cases: precision {precision:.3f}, F1 {f1:.3f}; both {GOAL} or more in {good} of {len(every)}")


def print_labels(cases: list[Case]) -> None:
    for case in cases:
        records = case.records(case.read())
        print(f"{case.name}: {len(records)} records, {sum(map(all, records))} with every field")
        for record in records:
            print("   ", " | ".join(" / ".join(values) for values in record))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("selectors", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cases", nargs="*", default=["*"], help="names or globs")
    parser.add_argument("--draws", type=int, default=4)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--errors", type=int, default=0, help="show so many errors of each case's worst draw")
    parser.add_argument("--labels", action="store_true", help="only print what the selectors find")
    args = parser.parse_args()
    cases = [case for case in load(args.selectors, args.folder) if any(fnmatch(case.name, g) for g in args.cases)]
    if args.labels:
        print_labels(cases)
    else:
        report(cases, range(args.draws), args.seeds, args.errors)


if __name__ == "__main__":
    main()
