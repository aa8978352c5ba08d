"""Paths as users write them."""

import os
from pathlib import Path


def user_path(name: str | Path) -> Path:
    """With ~ expanded. `Path.expanduser` would raise for a name such as "~books.csv"."""
    return Path(os.path.expanduser(name))  # noqa: PTH111
