import ast

import pytest

from tests.support.user import ROOT

PACKAGE = ROOT / "dipre_spider"
# Each part imports only from the layers before its own.
LAYERS = [
    {"__init__", "errors", "extraction", "option_help", "paths", "sample", "urls"},
    {"outfiles", "settings", "task", "terminal"},
    {"store"},
    {"bootstrap"},
    {"inputs"},
    {"corpus", "crawl"},
    {"operations"},
    {"api", "commands", "spiders", "web"},
    {"cli", "pipelines"},
    {"__main__"},
]
RANK = {part: rank for rank, layer in enumerate(LAYERS) for part in layer}
PARTS = sorted(path.stem for path in PACKAGE.iterdir() if path.suffix == ".py" or (path / "__init__.py").exists())


def imports_of(part):
    for file in [*PACKAGE.glob(f"{part}.py"), *(PACKAGE / part).rglob("*.py")]:
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                module = [node.module] if isinstance(node, ast.ImportFrom) else []
                yield from (".".join([*module, alias.name]).split(".") for alias in node.names)


@pytest.mark.parametrize("part", PARTS)
def test_imports_go_one_way(part):
    used = {name[1] for name in imports_of(part) if name[0] == "dipre_spider"} - {part, "__version__"}
    assert {other for other in used if RANK[other] >= RANK[part]} == set()


def test_sql_stays_in_the_store():
    users = {part for part in PARTS for name in imports_of(part) if name[0] in {"sqlalchemy", "sqlite3", "psycopg2"}}
    assert users == {"store"}


def test_learning_needs_no_scrapy():
    assert "scrapy" not in {name[0] for part in ("extraction", "bootstrap", "store") for name in imports_of(part)}
