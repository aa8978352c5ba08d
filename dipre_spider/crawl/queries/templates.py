"""Query URLs: start URLs with slots, such as {query} or {author}."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import quote, quote_plus, unquote

from dipre_spider.errors import DipreError
from dipre_spider.extraction.folding import fold
from dipre_spider.inputs.files import nearest
from dipre_spider.task import SLOT, Source
from dipre_spider.urls import canonical

QUERY, PAGE, OFFSET = "query", "page", "offset"


def slot_name(text: str) -> str:
    return fold(unquote(text)).replace("_", "")


def slots_of(template: str) -> list[str]:
    return [slot_name(found[1]) for found in SLOT.finditer(template)]


def fill(template: str, values: Mapping[str, str], encoding: str = "utf-8") -> str:
    """Slots that have no value are left as they are."""

    def escaped(found: re.Match[str]) -> str:
        if (value := values.get(slot_name(found[1]))) is None:
            return found[0]
        escape = quote_plus if "?" in template[: found.start()] else quote
        return escape(value, safe="", encoding=encoding, errors="xmlcharrefreplace")

    return SLOT.sub(escaped, template)


def page_url(template: str, page: int, offset: int) -> str | None:
    return canonical(fill(template, {PAGE: str(page), OFFSET: str(offset)}))


def check_queries(source: Source, fields: Sequence[str]) -> None:
    names = [QUERY, PAGE, OFFSET, *map(slot_name, fields)]
    for template in source.templates:
        slots, shown = slots_of(template), unquote(template)
        for slot in set(slots).difference(names):
            raise DipreError(f"start_urls: {{{slot}}} in {shown} names no field of the seeds. {nearest(slot, names)}")
        if QUERY in slots and not source.queries and not fields:
            raise DipreError(f"queries is missing, and there are no seeds to fill {shown} from.")
