from importlib import import_module
from typing import Any


class DipreError(Exception):
    """A fault that the user can mend. Its message names the cause, and is shown without a traceback."""


def import_extra(module: str, extra: str) -> Any:
    """Import what only an extra installs, or say how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise DipreError(
            f'This needs {error.name}, from the extra "{extra}". In the checkout, run: pip install ".[{extra}]"'
        ) from None
