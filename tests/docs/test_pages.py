"""The manual names all that the product has, and its links lead somewhere."""

import inspect
import re
import tomllib

import pytest

from dipre_spider import settings
from dipre_spider.cli.main import build_parser
from dipre_spider.corpus import api
from dipre_spider.option_help import OPTION_HELP
from dipre_spider.store.tables import metadata
from tests.support.user import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
COMMANDS = next(action.choices for action in build_parser()._actions if action.choices)


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def prose(page):
    return re.sub(r"^```.*?^```", "", read(page), flags=re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_reference_names_every_argument_setting_command_table_and_extra():
    extras = tomllib.loads(read("pyproject.toml"))["project"]["optional-dependencies"]
    ours = [name for name in vars(settings) if name.startswith("DIPRE_")]
    named = set(re.findall(r"`(\w+)[ `]", prose("docs/reference.md")))
    assert {*OPTION_HELP, *ours, *COMMANDS, *metadata.tables, *extras} - named == set()


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_of_a_command_is_documented(name):
    parser = COMMANDS[name]
    text = read("docs/reference.md") + read("docs/corpus.md") * (parser.get_default("run")[0] == "corpus")
    options = {
        action.option_strings[-1]
        for action in parser._actions
        if action.option_strings and not action.dest.startswith("option_")  # those are the spider's arguments
    }
    assert options - set(re.findall(r"-[\w-]+", text)) == set()


def test_every_function_of_the_corpus_api_is_documented():
    functions = {name for name, f in inspect.getmembers(api, inspect.isfunction) if f.__module__ == api.__name__}
    public = {name for name in functions if not name.startswith("_")} - {"load"}
    assert set(re.findall(r"`(\w+)\(…", read("docs/corpus.md"))) == public


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_links_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in read("README.md")] == []
