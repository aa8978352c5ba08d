"""Turn HTML into a tree whose text reads as a person sees it."""

import json
import re
from collections.abc import Iterator
from html import escape, unescape

from selectolax.lexbor import LexborHTMLParser, LexborNode

from dipre_spider.extraction.folding import SUPERSCRIPTS
from dipre_spider.extraction.grids import repeat_spanning_cells
from dipre_spider.extraction.paragraphs import AFTER_LOOSE_LINES, wrap_first_record
from dipre_spider.extraction.visible import JSON_TAG

MAX_NESTING = 5_000

_RAISED = str.maketrans("0123456789+-−", SUPERSCRIPTS + "⁻")
_PERMALINKS = frozenset("¶#§🔗")
_POWER = re.compile(r"[-+−]?\d{1,3}[-+−]?|[-+−]")
_BASE = re.compile(r"(?:(?<![\d.,])\d{1,2}|(?<![^\W\d])[^\W\d]{1,2}|\))$")  # 10, 2, m, cm, (a+b)
_CURRENCY = re.compile(r"[$€£¥￥₹元]|(?:USD|EUR|GBP|CHF|kr|zł)\b")
_PRICE = re.compile(rf"(?:{_CURRENCY.pattern})\s*\d[\d.,]*$")
_NOTE = re.compile(r"\[.{1,20}\]|[*†‡§]+|[\d, ]+|[a-z]")
_ASSIGNMENT = re.compile(r"""(?:^|[=(])\s*(?=\{\s*"|\[\s*\{\s*")""")
_SELF_CLOSED = re.compile(rb"""<(iframe|title|textarea)(?:\s[^<>]*["'\s])?/>""")
_TAGS = re.compile(r"</?[a-zA-Z][^<>]*>")
# Tags that need their end tag, and that make the parser scan all open ones.
_NESTING = re.compile(rb"<(/?)(?:div|[uod]l|section|article|blockquote|center|span|font|nav|aside|form)\b", re.I)


class UnreadablePageError(ValueError):
    """The page is past a stated limit, or is no HTML at all."""


def parse(html: bytes) -> LexborHTMLParser:
    """Parse a new page, given in UTF-8. Deep nesting takes the parser quadratic time, so it is refused first."""
    if html.count(b"<") > MAX_NESTING:
        depth = 0
        for closing in _NESTING.findall(html):
            depth = max(depth - 1, 0) if closing else depth + 1
            if depth > MAX_NESTING:
                raise UnreadablePageError(f"elements are nested more than {MAX_NESTING:,} deep")
    return build_tree(html)


def build_tree(html: bytes) -> LexborHTMLParser:
    """XHTML's <iframe/> stays open in HTML, and turns the rest of the page into its text. Then it is closed."""
    tree = LexborHTMLParser(html)
    last = tree.root
    while last is not None and (child := last.last_child) is not None and child.is_element_node:
        last = child
    swallowed = last is not None and (last.tag in {"iframe", "textarea"} or (last.tag == "body" and not last.child))
    return LexborHTMLParser(_SELF_CLOSED.sub(rb"\g<0></\1>", html)) if swallowed else tree


def tidy(tree: LexborHTMLParser, *, with_json: bool) -> None:
    """Drop what a reader does not see; optionally lay out scripts' JSON as elements at the end."""
    data = "".join(_as_markup("", value, 0) for value in json_values(tree)) if with_json else ""
    found = tree.css(
        'script, style, rt, rp, sup, a[href^="#"], td[rowspan], span:is([class*=fraction], [class*=cents]), '
        + AFTER_LOOSE_LINES
    )
    for node in found:  # they come from one search, as each walks the whole tree
        if node.tag in {"script", "style", "rt", "rp"} or (node.tag == "a" and node.text() in _PERMALINKS):
            node.decompose(recursive=False)
    for node in reversed(found):
        if node.tag in {"sup", "span"} and (cents := _as_cents(node)):
            node.replace_with(cents)
        elif node.tag == "sup":
            _resolve_superscript(node)
    rows = (node.parent for node in found if node.tag == "td" and node.parent is not None)
    for section in {row.parent.mem_id: row.parent for row in rows if row.parent is not None}.values():
        repeat_spanning_cells(section)
    for node in reversed(found):
        if node.tag == "p":
            wrap_first_record(tree, node)
    if data and tree.root is not None:
        holder = LexborHTMLParser(f"<{JSON_TAG}>{data}</{JSON_TAG}>".encode(errors="ignore")).css_first(JSON_TAG)
        if holder is not None:
            tree.root.insert_child(holder)


def _resolve_superscript(node: LexborNode) -> None:
    """An exponent is raised, so that it cannot fuse with digits; a footnote mark goes."""
    text = node.text().strip()
    before = node.prev.text() if node.prev is not None else ""
    marked = node.css_first("a") is not None or re.search("ref|note", node.attrs.get("class") or "")
    if not marked and _POWER.fullmatch(text) and _BASE.search(before):
        node.replace_with(text.translate(_RAISED))
    elif marked or _NOTE.fullmatch(text):
        node.decompose(recursive=False)


def _as_cents(node: LexborNode) -> str:
    """A price's raised cents, with the decimal mark that the page may have left out: $19<sup>99</sup>."""
    text, before = node.text().strip(), node.prev.text() if node.prev is not None else ""
    if not re.fullmatch(r"[.,]?\d\d", text) or not re.search(r"\d[.,]?$", before):
        return ""
    if node.css_first("a") is not None:  # a footnote
        return ""
    earlier = node.prev.prev if node.prev is not None else None  # the sign may have a tag of its own
    lead = (earlier.text() if earlier is not None else "")[-10:] + before[-20:]
    after = node.next.text().lstrip() if node.next is not None else ""
    named = node.parent is not None and "price" in (node.parent.attrs.get("class") or "").lower()
    if not (named or _PRICE.search(lead) or _CURRENCY.match(after)):
        return ""
    if not (before[-1] + text[0]).isdigit():
        return text
    if re.search(r"[.,]\d\d$", before):  # it has its cents
        return ""
    return ("," if re.search(r"\.\d{3}$", before) else ".") + text


def json_values(tree: LexborHTMLParser) -> Iterator[object]:
    """The JSON documents in a page's scripts: whole scripts, assignments and call arguments."""
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)  # keep 9.90 as spelled
    for script in tree.tags("script"):
        source, at, failures = script.text().strip(), 0, 0
        while failures < 20 and (found := _ASSIGNMENT.search(source, at)):
            try:
                value, at = decoder.raw_decode(source, found.end())
            except (ValueError, RecursionError):
                at, failures = found.end() + 1, failures + 1
            else:
                yield value


def _as_markup(key: str, value: object, depth: int) -> str:
    if depth > 100 or value is None:
        return ""
    if isinstance(value, list):
        return "".join(_as_markup(key, item, depth + 1) for item in value)
    if isinstance(value, dict):
        inner = "".join(_as_markup(name, item, depth + 1) for name, item in value.items())
    else:
        inner = escape(unescape(_TAGS.sub("", value)) if isinstance(value, str) else json.dumps(value))
    return f'<{JSON_TAG} name="{escape(key)}">{inner}</{JSON_TAG}>'
