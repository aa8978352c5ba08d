import re
import shlex
import sys
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_DISTRIBUTION = "dipre-spider"
_OF_EXTRA = re.compile(r"""(.+?)(?:;| and) *extra == ["'](.+)["']""")


class DipreError(Exception):
    """A fault that the user can mend. Its message names the cause, and is shown without a traceback."""


def import_extra(module: str, extra: str) -> Any:
    """Import what only an extra installs, or say how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise _missing(error.name or module, extra) from None


def require_extra(package: str, extra: str) -> None:
    """The same check, for a package that is loaded later or not at all."""
    if find_spec(package) is None:
        raise _missing(package, extra)


def _missing(module: str, extra: str) -> DipreError:
    """Names the extra's own requirements: the folder, wheel or URL that was installed may no longer be there."""
    has_pip = find_spec("pip") is not None  # uv makes environments without it
    pip = [sys.executable, "-m", "pip", "install"] if has_pip else ["uv", "pip", "install", "--python", sys.executable]
    wanted = _requirements(_extras(), extra)
    how = f"Run: {shlex.join([*pip, *wanted])}" if wanted else f"Install {_DISTRIBUTION} with that extra."
    return DipreError(f'This needs {module.partition(".")[0]}, from the extra "{extra}". {how}')


def _extras() -> dict[str, list[str]]:
    """A checkout's own list comes first, since an editable install's metadata does not follow it."""
    import tomllib
    from importlib import metadata

    extras: dict[str, list[str]] = {}
    with suppress(OSError, ValueError, KeyError):
        project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
        if project["name"] == _DISTRIBUTION:
            return dict(project["optional-dependencies"])
    with suppress(metadata.PackageNotFoundError):
        for found in filter(None, map(_OF_EXTRA.fullmatch, metadata.requires(_DISTRIBUTION) or ())):
            extras.setdefault(found[2], []).append(found[1].strip())
    return extras


def _requirements(extras: dict[str, list[str]], extra: str) -> list[str]:
    """An extra may include others by our own name, which pip must not look up in an index."""
    wanted = []
    for requirement in extras.get(extra, ()):
        if included := re.fullmatch(rf"{_DISTRIBUTION}\[(.+)]", requirement):
            wanted += [each for name in included[1].split(",") for each in _requirements(extras, name.strip())]
        else:
            wanted.append(requirement)
    return list(dict.fromkeys(wanted))
