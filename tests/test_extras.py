"""Without an extra, each way into it says how to install it."""

import os
import shlex
import shutil
import subprocess
import sys
import tomllib

import pytest

from tests.support.books import FIELDS, book_list, make_books
from tests.support.user import ROOT, User

BOOKS = make_books(8)
EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
CORPUS = "filelock numpy Stemmer resiliparse rjieba sklearn scipy tantivy threadpoolctl"


def block(user, folder, modules):
    """In every process that the user starts."""
    (folder / "sitecustomize.py").write_text(f"import sys; sys.modules.update(dict.fromkeys({modules.split()}))")
    user.env["PYTHONPATH"] = os.pathsep.join([str(folder), str(ROOT)])


def command_in(said):
    return shlex.split(said.partition("Run: ")[2].splitlines()[0])


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("learned"))
    (user.folder / "books.html").write_text(book_list(BOOKS))
    block(user, user.folder, f"{CORPUS} flask waitress pyarrow playwright scrapy_playwright scrapyd")
    user.dipre("import", "books.html", "--seeds", user.seeds(FIELDS, BOOKS[:3]))
    return user


@pytest.mark.parametrize(
    ("extra", "modules", "words"),
    [
        *(("corpus", CORPUS, words) for words in ("search a", "similar books.html", "cluster", "corpus")),
        ("corpus", "rjieba", "search 书"),
        ("corpus", "sklearn", "cluster"),
        ("ui", "flask", "ui --port 0"),
        ("ui", "waitress", "ui --port 0"),
        ("parquet", "pyarrow", "export -o books.parquet"),
    ],
)
def test_a_command_names_what_its_extra_requires(learned, tmp_path, extra, modules, words):
    block(learned, tmp_path, modules)
    command = command_in(learned.dipre(*words.split(), status=2).stderr)
    wanted = {*EXTRAS[extra], *EXTRAS["corpus"] * (extra == "ui")} - {"dipre-spider[corpus]"}
    assert command[:4] == [sys.executable, "-m", "pip", "install"]
    assert sorted(command[4:]) == sorted(wanted)
    assert not list(learned.folder.glob("*parquet*"))


@pytest.mark.parametrize("modules", ["playwright scrapy_playwright", "scrapy_playwright"])
def test_js_is_refused_before_anything_is_crawled(user, serve, modules):
    block(user, user.folder, modules)
    site, seeds = serve({}), user.seeds(FIELDS, BOOKS[:3])
    by_scrapy = user.crawl(site, seeds=seeds, js="true", status=2)
    by_dipre = user.dipre("crawl", "--seeds", seeds, "--start-urls", site.url, "--js", "true", status=2)
    assert command_in(by_scrapy.stderr)[4:] == command_in(by_dipre.stderr)[4:] == EXTRAS["js"]
    assert (site.hits, user.json("relations")) == ([], [])


@pytest.fixture
def installed(tmp_path):
    """The module as a wheel leaves it: with no checkout around it. Gives what a missing extra says there."""
    (tmp_path / "dipre_spider").mkdir()
    shutil.copy(ROOT / "dipre_spider" / "errors.py", tmp_path / "dipre_spider")

    def hint(requirements=None, has_pip=True):
        if requirements:
            (info := tmp_path / "dipre_spider-1.dist-info").mkdir()
            (info / "METADATA").write_text(
                "Name: dipre-spider\n" + "".join(f"Requires-Dist: {r}\n" for r in requirements)
            )
        if has_pip:
            (tmp_path / "pip.py").touch()
        program = "from dipre_spider.errors import import_extra; import_extra('flask', 'ui')"
        return subprocess.run(
            [sys.executable, "-E", "-S", "-c", program], cwd=tmp_path, capture_output=True, text=True
        ).stderr.splitlines()[-1]

    return hint


def test_an_install_without_a_checkout_reads_its_metadata(installed):
    said = installed(
        [
            "scrapy>=2",
            'tantivy<2,>=1; extra == "corpus"',
            'pyarrow; extra == "parquet"',
            'dipre-spider[corpus]; extra == "ui"',
            "flask>=3; extra == 'ui'",
            'old; python_version < "3.14" and extra == "ui"',
        ]
    )
    assert command_in(said)[3:] == ["install", "tantivy<2,>=1", "flask>=3", 'old; python_version < "3.14"']


def test_an_environment_without_pip_is_told_to_use_uv(installed):
    said = installed(['flask; extra == "ui"'], has_pip=False)
    assert command_in(said) == ["uv", "pip", "install", "--python", sys.executable, "flask"]


def test_with_no_metadata_the_extra_is_still_named(installed):
    assert installed().endswith('This needs flask, from the extra "ui". Install dipre-spider with that extra.')
