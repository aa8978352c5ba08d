"""The script behind the quality figures scores as its docs say."""

import subprocess
import sys
from pathlib import Path

from benchmarks.quality import judge
from tests.support.situations import BOOKS, ITEM, each

SELECTORS = """
[books]
pages = "*.html"
record = "//li"
fields.author = "span"
fields.title = "h3"
"""


def test_seeds_earn_nothing_and_any_of_several_values_is_right():
    seed, gap = (("Ann",), ("One",)), ((), ("Five",))
    records = [seed, (("Bo", "Cy"), ("Two",)), (("Di",), ("Three",)), (("Ed",), ("Four",)), gap]
    result = judge(records, [seed], [("Ann", "One"), ("CY", "Two."), ("Di", "Four")])
    assert (result.wrong, result.missed) == ([("Di", "Four")], [("Di", "Three"), ("Ed", "Four")])
    assert (result.precision, round(result.f1, 3)) == (0.5, 0.4)


def test_a_folder_of_pages_is_scored_against_its_selectors(tmp_path):
    (tmp_path / "list.html").write_text(f"<ul>{each(ITEM, BOOKS)}</ul>")
    (tmp_path / "cases.toml").write_text(SELECTORS)
    command = [sys.executable, "-m", "benchmarks.quality", tmp_path / "cases.toml", tmp_path, "--draws", "2"]
    printed = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True, check=True).stdout
    assert printed.splitlines()[-1] == "1 cases: precision 1.000, F1 1.000; both 0.98 or more in 2 of 2"
