"""The manual's examples run, and print what it shows."""

import doctest
import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from dipre_spider.inputs.options import read_options
from tests.support.postgres import free_port
from tests.support.user import ROOT

MARK = "--- next command ---"
AWAIT_SERVER = "for _ in {1..300}; do (: </dev/tcp/127.0.0.1/%s) 2>/dev/null && break; sleep 0.1; done"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.M | re.S)


def steps_of(page):
    """Each command of the page's console blocks, with its output. Servers move to free ports."""
    text = "".join(blocks(page, "console"))
    ports = {port: str(free_port()) for port in re.findall(r"http\.server (\d+)", text)}
    text = re.sub(r"\b\d{4}\b", lambda number: ports.get(number[0], number[0]), text)
    steps = re.findall(r"^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", text, re.M)
    return [(command.replace("\n> ", "\n").removeprefix("./run "), shown) for command, shown in steps]


def follow(page, user):
    """Type the page's commands into one shell, in the checkout."""
    steps, script = steps_of(page), ["set -e"]
    for command, _ in steps:
        script += [command, *(AWAIT_SERVER % port for port in re.findall(r"http\.server (\d+)", command))]
        script.append(f"echo '{MARK}'")
    env = user.env | {"HOME": str(user.folder), "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen(["bash", "-c", "\n".join(script)], cwd=ROOT, env=env, process_group=0, **pipes) as shell:
        try:
            printed = shell.communicate(timeout=300)[0]
        finally:
            with suppress(ProcessLookupError):  # the servers of a script that stopped early
                os.killpg(shell.pid, signal.SIGKILL)
    assert shell.returncode == 0, printed
    *outputs, _ = printed.replace("\ufeff", "").split(f"{MARK}\n")
    for (command, shown), output in zip(steps, outputs, strict=True):
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(shown, output, flags), f"$ {command}{output}"


def test_the_readme_shows_the_sample_crawl(user):
    follow("README.md", user)


def test_the_tutorial(user):
    follow("docs/tutorial.md", user)


def test_the_worked_example_and_the_python_page_that_reads_it(user, monkeypatch):
    follow("docs/clean-table.md", user)
    monkeypatch.chdir(user.folder)
    monkeypatch.setenv("DIPRE_DATA_DIR", user.env["DIPRE_DATA_DIR"])
    monkeypatch.delenv("DIPRE_DATABASE_URL", raising=False)
    session = doctest.DocTestParser().get_doctest("\n".join(blocks("docs/python.md", "pycon")), {}, "python.md", "", 0)
    failed, tried = doctest.DocTestRunner(verbose=False).run(session)
    assert tried and not failed


def test_the_task_file_of_the_reference_is_valid(tmp_path):
    [text] = blocks("docs/reference.md", "toml")
    (tmp_path / "books.toml").write_text(text, encoding="utf-8")
    assert len(read_options({"task": str(tmp_path / "books.toml")}).sources) == 2
