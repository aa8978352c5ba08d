"""A page's forms as plain values, and what a browser would send for them."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from urllib.parse import urlencode, urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from dipre_spider.crawl.anchors import ancestors
from dipre_spider.extraction.page import base_url

TEXT_KINDS = {"text", "search", "number", "email", "tel", "url", "textarea"}
URLENCODED = {"Content-Type": "application/x-www-form-urlencoded"}
_MAX_FORMS, _MAX_CONTROLS, _MAX_OPTIONS = 30, 200, 1000


class Control(NamedTuple):
    """`value` is what is sent if it is left alone; None for nothing. `options` are values with their texts."""

    name: str
    kind: str
    label: str
    value: str | None
    required: bool = False
    options: tuple[tuple[str, str], ...] = ()


class Form(NamedTuple):
    """`names` are its id and name; `hints` its class, role and label."""

    action: str
    method: str
    encoding: str
    names: tuple[str, ...]
    hints: str
    controls: tuple[Control, ...]

    def of_kind(self, *kinds: str) -> list[Control]:
        return [control for control in self.controls if control.kind in kinds]

    def data(self, filled: Mapping[str, str]) -> list[tuple[str, str]]:
        pairs = ((control.name, filled.get(control.name, control.value)) for control in self.controls)
        return [(name, value) for name, value in pairs if name and value is not None]

    def encode(self, data: list[tuple[str, str]]) -> str:
        return urlencode(data, encoding=self.encoding, errors="xmlcharrefreplace")


def _text(node: LexborNode | None) -> str:
    return " ".join(node.text(separator=" ").split())[:80] if node else ""


def _text_before(node: LexborNode) -> str:
    """Old forms have no labels: the words stand before the control, or in the cell before its own."""
    for start in (node, *list(ancestors(node))[:2]):
        other = None if start.tag == "form" else start.prev
        while other is not None:
            if other.tag in {"select", "textarea"} or (other.tag == "input" and other.attrs.get("type") != "hidden"):
                return ""
            if text := _text(other):
                return "" if other.is_element_node and other.css_first("input, select") else text
            other = other.prev
    return ""


def _label(node: LexborNode, labels: Mapping[str, str]) -> str:
    around = next((parent for parent in ancestors(node) if parent.tag == "label"), None)
    own = _text(around).removesuffix(_text(node)).strip() if around else ""
    named = node.attrs.get("aria-label") or node.attrs.get("placeholder") or node.attrs.get("title")
    return labels.get(node.attrs.get("id") or "") or own or named or _text_before(node)


def _controls(nodes: list[LexborNode], labels: Mapping[str, str]) -> Iterator[Control]:
    radios: dict[str, Control] = {}
    pressed = False
    for node in nodes:
        has = {key: value or "" for key, value in node.attributes.items()}
        name, value = has.get("name", ""), has.get("value", "")
        kind = {"input": has.get("type") or "text", "button": has.get("type") or "submit"}.get(node.tag or "", node.tag)
        kind = (kind or "").lower()
        if "disabled" in has or kind in {"reset", "button"}:
            continue
        if kind in {"submit", "image"}:  # Enter presses the first button
            if not pressed:
                text = f"{_text(node) or value} {has.get('alt', '')} {has.get('formaction', '')}"
                yield Control(name, "submit", text.strip(), value if kind == "submit" else None)
            pressed = True
        elif kind == "select":
            items = node.css("option")[:_MAX_OPTIONS]
            options = tuple(((item.attributes.get("value", _text(item)) or ""), _text(item)) for item in items)
            chosen = [option for option, item in zip(options, items, strict=True) if "selected" in item.attributes]
            first = next(iter(chosen or (() if "multiple" in has else options)), (None,))[0]
            yield Control(name, kind, _label(node, labels), first, "required" in has, options)
        elif kind == "radio":
            group = radios.get(name) or Control(name, "select", "", None)
            option = value, labels.get(has.get("id", "")) or _text(node.next) or value
            radios[name] = group._replace(
                value=value if "checked" in has else group.value, options=(*group.options, option)
            )
        elif kind == "checkbox":
            yield Control(name, kind, _label(node, labels), (value or "on") if "checked" in has else None)
        else:
            label = "" if kind == "hidden" else _label(node, labels)
            yield Control(name, kind, label, node.text() if kind == "textarea" else value, "required" in has)
    yield from radios.values()


def _fields_of(form: LexborNode) -> list[LexborNode]:
    """A form that old markup opens between a table's rows is parsed as empty, and its controls follow it."""
    tags = "input, select, textarea, button"
    holder = form.parent if form.child is None and form.parent and len(form.parent.css("form")) == 1 else form
    return holder.css(tags)[:_MAX_CONTROLS]


def read_forms(url: str, tree: LexborHTMLParser, encoding: str) -> list[Form]:
    if not (nodes := tree.css("form")[:_MAX_FORMS]):
        return []
    labels = {target: _text(node) for node in tree.css("label[for]") if (target := node.attrs.get("for"))}
    forms = []
    for node in nodes:
        has = {key: (value or "").strip() for key, value in node.attributes.items()}
        try:
            action = urljoin(base_url(url, tree), has["action"]) if has.get("action") else url
        except ValueError:
            continue
        charset = "utf-8" if re.search("utf-?8", has.get("accept-charset", ""), re.I) else encoding
        names = tuple(filter(None, (has.get("id"), has.get("name"))))
        hints = " ".join(has.get(key, "") for key in ("class", "role", "aria-label"))
        method, controls = has.get("method", "").upper() or "GET", tuple(_controls(_fields_of(node), labels))
        forms.append(Form(action.partition("#")[0], method, charset, names, hints, controls))
    return forms
