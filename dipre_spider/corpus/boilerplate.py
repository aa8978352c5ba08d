"""Taking menus, footers and the like out of a page's tree.

Resiliparse's own rules for this drop any list with a few links in it, and so release notes and whole catalogues.
"""

import re

from selectolax.lexbor import LexborNode

_NEVER_TEXT = (
    "nav, footer, dialog, template, svg, button, [role=navigation], [role=search], [role=contentinfo], [role=dialog], "
    "[hidden]:not([hidden=until-found]), [style*='display:none'], [style*='display: none'], .sr-only, .visually-hidden"
)
_CONTAINERS = frozenset("article aside center div dl font form header ol p section table tbody td tr ul".split())
_NAMED = re.compile(
    r"(?<![a-z])nav(?:head|foot|link|list|menu)|"
    r"(?:nav(?:bar|igation)?|menu(?:bar)?|sidebar|footer|breadcrumbs?)(?![a-z])|"
    r"(?<![a-z])(?:ads?|advert\w*|consent|cookie[-_]?(?:banner|bar|notice)|pager|pagination|share|social|toc)(?![a-z])"
)
_HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
_DEEPEST = 30  # each level measures all that is below it
_LEAST_LINKS = 3  # in a menu that has no name to show it for one
_LINK_SHARE = 0.8
_MOST_LAYOUT_ROWS = 5


def main_part(body: LexborNode) -> LexborNode:
    """The element that holds the page's own text, with the rest taken out of it."""
    _remove(body.css(_NEVER_TEXT))
    # The marks that link to a heading or a footnote: ¶, #, ↩
    _remove([link for link in body.css("a[href^='#']") if not any(map(str.isalnum, link.text()))])
    declared = [node for node in body.css("main, [role=main]") if _size(node)]
    root = declared[0] if len(declared) == 1 else body
    named, menus = _suspects(root, seek_menus=root is body)
    _remove(named)
    if 2 * sum(map(_size, menus)) < _size(root):  # else the links are what the page has to say
        _remove(menus)
    return root


def _suspects(root: LexborNode, *, seek_menus: bool) -> tuple[list[LexborNode], list[LexborNode]]:
    """The blocks whose names give them away, and those that are little but links."""
    named, menus, whole = [], [], _size(root)
    waiting = [(child, 1) for child in root.iter()]
    while waiting:
        node, depth = waiting.pop()
        if node.tag not in _CONTAINERS and "-" not in (node.tag or ""):
            continue
        if _has_telling_name(node) and not _is_content(node, whole):
            named.append(node)
        elif seek_menus and _is_menu(node):
            menus.append(node)
        elif depth < _DEEPEST:
            children = list(node.iter())
            if node.tag != "tbody" or len(children) <= _MOST_LAYOUT_ROWS:  # a longer table holds data
                waiting += [(child, depth + 1) for child in children]
    return named, menus


def _has_telling_name(node: LexborNode) -> bool:
    attributes = node.attributes
    if node.tag in {"aside", "header"} or attributes.get("role") in {"banner", "complementary"}:
        return not _within_content(node)
    if _NAMED.search((attributes.get("class") or "").lower()):
        return True
    # A section's id is made from its heading, which may well be "Navigation".
    named = _NAMED.search((attributes.get("id") or "").lower())
    return named is not None and not any(child.tag in _HEADINGS for child in node.iter())


def _within_content(node: LexborNode) -> bool:
    """There, HTML means a header to be the article's own, and an aside to be a note."""
    parent = node.parent
    while parent is not None and parent.tag not in {"article", "main", "section"}:
        parent = parent.parent
    return parent is not None


def _is_content(node: LexborNode, whole: int) -> bool:
    """Themes call the content's wrapper `nav-content` or `has-sidebar`, and books call a boxed note a sidebar."""
    size, linked = _size(node), sum(map(_size, node.css("a[href]")))
    if linked >= _LINK_SHARE * size:
        return False
    is_note = node.attributes.get("class") == "sidebar" and linked < (1 - _LINK_SHARE) * size
    return is_note or 2 * size > whole or (node.css_first("h1") is not None and node.tag != "header")


def _is_menu(node: LexborNode) -> bool:
    links = node.css("a[href]")
    return len(links) >= _LEAST_LINKS and sum(map(_size, links)) >= _LINK_SHARE * _size(node)


def _size(node: LexborNode) -> int:
    """In characters, less spaces and what parts a menu's links."""
    return len(node.text().encode(errors="replace").translate(None, b" \t\r\n|/>[]-").decode().replace("\xa0", ""))


def _remove(nodes: list[LexborNode]) -> None:
    for node in nodes:
        node.decompose(recursive=False)
