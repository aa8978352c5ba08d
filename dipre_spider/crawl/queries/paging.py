"""Whether a query goes on to its next page."""

from typing import Any, NamedTuple

from dipre_spider.crawl.queries.templates import page_url

_MAX_PAGES = 1000
_MAX_BLIND_PAGES = 20
_MAX_DRY_PAGES = 3  # of a form's results, in a row with nothing new


class Answer(NamedTuple):
    """One page of results. `gain` counts the new ones. If `is_blind`, it may hold rows that no pattern reads yet."""

    results: int
    gain: int
    gist: int
    is_blind: bool
    next_link: str | None


def next_page(note: dict[str, Any], answer: Answer, cap: int | None) -> tuple[str, dict[str, Any]] | None:
    """The next page's URL and note."""
    uncounted = 0 if answer.results else note.get("uncounted", 0) + 1
    taken = note["taken"] + answer.results * (1 + note.get("uncounted", 0))  # pages are taken to be of one size
    dry = 0 if answer.gain or answer.is_blind or "form" not in note else note.get("dry", 0) + 1
    if uncounted and (not answer.is_blind or uncounted >= _MAX_BLIND_PAGES):
        return None
    if answer.gist == note.get("gist") or dry >= _MAX_DRY_PAGES or note["page"] >= _MAX_PAGES or (cap and taken >= cap):
        return None
    page = note["page"] + 1
    url = page_url(note["template"], page, taken) if "template" in note else answer.next_link
    later = {**note, "page": page, "taken": taken, "uncounted": uncounted, "dry": dry, "gist": answer.gist}
    return (url, later) if url else None
