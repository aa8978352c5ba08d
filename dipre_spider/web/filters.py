"""Small helpers for the templates."""

import math
import re
from typing import Any
from urllib.parse import urlencode

from flask import request, url_for


def is_link(value: object) -> bool:
    """Only a web address may become a link; never javascript:, data: or the like."""
    return isinstance(value, str) and bool(re.fullmatch(r"https?://[^\s/]\S*", value, re.I))


def count(number: float, noun: str = "") -> str:
    return f"{number:,.0f} {noun}{'s' * (number != 1)}" if noun else f"{number:,.0f}"


def percent(share: float) -> str:
    """Rounded down, so that only certainty reads 100%."""
    return f"{math.floor(share * 100 + 1e-6)}%"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def here(endpoint: str = "", /, **changes: Any) -> str:
    """This page's address, or another's, with this page's arguments and some changes. None drops one."""
    arguments = {**request.args.to_dict(flat=False), **changes}
    query = urlencode({name: value for name, value in arguments.items() if value not in (None, "", [""])}, doseq=True)
    return f"{url_for(endpoint, relation=None) if endpoint else request.path}?{query}"
