"""JSON knows lists; frozen values hold tuples."""

from typing import Any


def frozen(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: frozen(value) for key, value in data.items()}
    return tuple(map(frozen, data)) if isinstance(data, list | tuple) else data
