"""Phone numbers. One site may punctuate them in several ways."""

import re

FAX_LABELS = "fax", "传真", "傳真"

_NO_FAX = "".join(f"(?<!(?i:{label}){mark})" for label in FAX_LABELS for mark in (": ", " ", ":", "："))
_START = r"(?<![A-Za-z\d.(+-])(?:\+\d{1,3}[ .-]?|1[ .-])?"
_AREA = r"(?:[(（]\d{2,4}[)）]|\d{3,4})[ ./－-]{0,2}"

PHONE = rf"{_NO_FAX}{_START}{_AREA}\d{{3,4}}[ .-]?\d{{4}}(?![-.]?\d)"
EXTENSION = r",? ?(?:[Ee]xt(?:ension|\.)?|[Xx]|[转轉]) ?\d{1,5}(?!\d)"

_WHOLE = re.compile(f"{PHONE}(?:{EXTENSION})?")


def is_phone(value: str) -> bool:
    """Bare digits may be any code."""
    return not value.isdigit() and _WHOLE.fullmatch(value) is not None
