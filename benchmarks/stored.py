"""The store's size beside the raw HTML, and `dipre learn` beside a bare parse of the same pages.

python -m benchmarks.stored SEEDS FOLDER...
"""

import sys
import tempfile
import time
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from benchmarks.growth import dipre, measure
from tests.support.user import User


def main(seeds: Path, *folders: Path) -> None:
    pages = [file.read_bytes() for folder in folders for file in folder.rglob("*.htm*")]
    started = time.perf_counter()
    for page in pages:
        LexborHTMLParser(page)
    parsing = time.perf_counter() - started
    with tempfile.TemporaryDirectory() as work:
        user = User(Path(work))
        measure(user, dipre("import", "--seeds", seeds, *folders))
        stored = sum(file.stat().st_size for file in (user.folder / "data").iterdir())
        # A new relation, so that no earlier result can be reused.
        learning, _ = measure(user, dipre("learn", "--seeds", seeds, "--relation", "again"))
        rows = user.json("status", "--relation", "again")["rows"]["accepted"]
    print(f"{len(pages):,} pages, {rows:,} rows; store {stored / sum(map(len, pages)):.0%} of the HTML")
    print(f"learn {learning:.1f} s, parse {parsing:.1f} s: {learning / parsing:.1f} times")


if __name__ == "__main__":
    main(*(Path(word).resolve() for word in sys.argv[1:]))
