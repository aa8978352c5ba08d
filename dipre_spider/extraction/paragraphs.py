"""Old pages put a <p> between records, not around each. The first record then lacks the others' element."""

from collections.abc import Iterable
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from dipre_spider.extraction.visible import BLOCKS

AFTER_LOOSE_LINES = "br ~ p:first-of-type"

_MAX_ELEMENTS = 200
_ALIKE = 3  # how many tags must open each record


def wrap_first_record(tree: LexborHTMLParser, first: LexborNode) -> None:
    """Give a <p> to the loose lines before the `first` paragraph, if they open as it and the next one do."""
    opening = _opening(first.iter())
    if "br" not in opening or first.parent is None:
        return
    siblings = list(first.parent.iter(include_text=True))
    paragraphs = list(islice((node for node in siblings if node.tag == "p"), 2))
    if len(paragraphs) < 2 or opening != _opening(paragraphs[1].iter()):
        return
    runs: list[list[LexborNode]] = [[]]
    for node in siblings[: [node.mem_id for node in siblings].index(first.mem_id)]:
        if node.tag in BLOCKS and node.tag != "br":
            runs.append([])
        else:
            runs[-1].append(node)
    run = next((run for run in reversed(runs) if _opening(run) == opening), [])
    inner = (node for top in run if top.is_element_node for node in top.traverse())
    if run and next(islice(inner, _MAX_ELEMENTS, None), None) is None:  # it is copied, and runs may nest
        wrapper = tree.create_node("p")
        for node in run:
            wrapper.insert_child(node)
        run[0].insert_before(wrapper)
        for node in run:
            node.decompose(recursive=False)


def _opening(nodes: Iterable[LexborNode]) -> list[str | None]:
    return list(islice((node.tag for node in nodes if node.is_element_node and node.tag != "img"), _ALIKE))
