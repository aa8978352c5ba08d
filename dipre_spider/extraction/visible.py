"""The text that a person sees in and around an element."""

import re
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache

from selectolax.lexbor import LexborNode

from dipre_spider.extraction.grids import element_beside

JSON_TAG = "json-value"
BLOCKS = frozenset(
    "address article aside blockquote body br button caption center dd details dialog dir div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr html legend li main menu nav ol optgroup option "
    f"p pre section select summary table tbody td textarea tfoot th thead title tr ul {JSON_TAG}".split()
)
PHRASES = frozenset("a b cite code em i kbd samp strong tt h1 h2 h3 h4 h5 h6".split())  # one text, not a list
_STRUCK = re.compile(r"line-through|strike|\b(?:old|was|rrp|msrp|orig\w*|before|list.price|compare|crossed)\b")
_USUAL_PRICE = re.compile(r"\b(?:regular|standard|normal|full|retail)\b.*price|price.*\b(?:regular|standard|normal)\b")
_REDUCED_PRICE = re.compile(r"\b(?:sale|special|new|now|current|final|discounted|reduced)\b")
_FIGURE = re.compile(r"\d[\d.,]*")
_UNSEEN = re.compile(r"display:\s*none|\b(?:sr-only|visually.?hidden|screen-reader|material-(?:icons|symbols)|badge)\b")
_EXTRA_TAGS = frozenset({"svg", "noscript", "s", "del", "strike"})
_LONGEST_ADORNED = 1000  # characters; a longer text is a passage, and kept whole


def raw_text(node: LexborNode, left_out: Container[int] = (), between: str = " ") -> str:
    """The text of a node and its descendants, with `between` wherever a block starts or ends."""
    if node.is_text_node:
        return node.text_content or ""
    parts = []
    for inner in node.traverse(include_text=True):
        before = inner.prev
        if inner.tag in BLOCKS or (before is not None and before.tag in BLOCKS):
            parts.append(between)
        if inner.is_text_node and not (left_out and inner.mem_id in left_out):
            parts.append(inner.text_content or "")
    return "".join(parts)


def seen_text(nodes: Sequence[LexborNode]) -> str:
    """Their text, less what only accompanies it: hidden words, icons, badges, and an old price beside the new."""
    if len(nodes) == 1 and not _has_elements(nodes[0]):
        return nodes[0].text()
    text = "".join(map(raw_text, nodes))
    if len(text) > _LONGEST_ADORNED:
        return text
    elements = [inner for node in nodes if node.is_element_node for inner in node.traverse()]
    extras = [node for node in elements[len(nodes) == 1 :] if _is_extra(node)]
    if not extras:
        return text
    left_out = {inner.mem_id for node in extras for inner in node.traverse(include_text=True)}
    rest = "".join(raw_text(node, left_out) for node in nodes)
    kept = str.isdigit if any(map(is_struck, extras)) else str.isalnum
    return rest if any(map(kept, rest)) else text


def _has_elements(node: LexborNode) -> bool:
    return (child := node.first_child) is not None and (child.is_element_node or child.next is not None)


def _is_extra(node: LexborNode) -> bool:
    attributes = node.attributes
    if not attributes and node.tag not in _EXTRA_TAGS:
        return False
    marked = "hidden" in attributes or _is_extra_mark(attributes.get("class"), attributes.get("style"))
    marked = marked or ("price" in (attributes.get("class") or "").lower() and is_struck(node))
    if not marked and node.tag not in _EXTRA_TAGS:
        return False
    text = node.text().strip()
    return 0 < len(text) < 40 and (not is_struck(node) or any(map(str.isdigit, text)))


@lru_cache(maxsize=4096)
def _is_extra_mark(classes: str | None, style: str | None) -> bool:
    words = _words_of(classes, style)
    return bool(_UNSEEN.search(words) or _STRUCK.search(words))


@lru_cache(maxsize=4096)
def _words_of(classes: str | None, style: str | None) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_|(?=price)", " ", f"{classes or ''} {style or ''}"[:1000]).lower()


def is_struck(node: LexborNode) -> bool:
    """Whether the node shows a figure that no longer holds, as an old price is shown."""
    if not node.is_element_node:
        return False
    words = _words_of(node.attrs.get("class"), node.attrs.get("style"))
    if _STRUCK.search(words) or (_USUAL_PRICE.search(words) and _is_reduced(element_beside(node, forward=True))):
        text = " ".join(node.text().split())
        return len(text) < 40 and len(_FIGURE.findall(text)) <= 2  # or else it holds the new price too
    return node.tag in {"s", "del", "strike"}


def _is_reduced(node: LexborNode | None) -> bool:
    words = _words_of(node.attrs.get("class"), None) if node is not None else ""
    return (
        node is not None and "price" in words and bool(_REDUCED_PRICE.search(words) and re.search(r"\d", node.text()))
    )


def texts_beside(node: LexborNode, *, forward: bool) -> Iterator[LexborNode]:
    """The non-blank text nodes after or before `node`, nearest first, within a short walk."""
    here: LexborNode | None = node
    for _ in range(200):
        while here is not None and (step := here.next if forward else here.prev) is None:
            here = here.parent
        if here is None or step is None:
            return
        here = step
        while (child := here.first_child if forward else here.last_child) is not None:
            here = child
        if here.is_text_node and (here.text_content or "").strip():
            yield here
