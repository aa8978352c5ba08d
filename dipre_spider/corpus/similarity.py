"""The cosine similarity of stored pages and of files."""

import math
import re
from collections.abc import Iterable
from typing import Any

import chardet
import numpy as np
from w3lib.encoding import html_body_declared_encoding

from dipre_spider.corpus.counts import Counts, count_tokens, load_counts
from dipre_spider.corpus.index import Index
from dipre_spider.corpus.text import main_text
from dipre_spider.corpus.vectors import Vector, page_vectors, text_vector
from dipre_spider.corpus.words import stop_tokens, tokens
from dipre_spider.errors import DipreError
from dipre_spider.extraction.documents import decode
from dipre_spider.extraction.markup import UnreadablePageError

_HTML = re.compile(r"\s*<[!?a-z]|.{0,1000}?<(?:!doctype html|html|body)\b", re.I | re.S)
_DIGITS = 4


def similarity(index: Index | None, first: str | bytes, second: str | bytes, stop_words: Iterable[str]) -> float:
    """Without an index, two files are compared with every token as rare as any other."""
    counts, stopped = load_counts(index) if index else count_tokens([]), stop_tokens(stop_words)
    one, other = (_vector(index, counts, source, stopped) for source in (first, second))
    return round(math.fsum(weight * other.get(token, 0) for token, weight in one.items()), _DIGITS)


def neighbours(index: Index, source: str | bytes, limit: int, stop_words: Iterable[str]) -> list[dict[str, Any]]:
    """The nearest pages that share any token with the source. A page is not its own neighbour."""
    stopped = stop_tokens(stop_words)
    counts = load_counts(index).without(stopped)
    vector = _vector(index, counts, source, stopped)
    cosines = page_vectors(counts) @ np.array([vector.get(token, 0) for token in counts.tokens], np.float32)
    if isinstance(source, str):
        cosines[counts.urls.index(index.find(source).url)] = 0
    nearest = np.argsort(-cosines, kind="stable")[: min(limit, np.count_nonzero(cosines))]
    return [{**counts.page(row), "similarity": round(float(cosines[row]), _DIGITS)} for row in nearest]


def _vector(index: Index | None, counts: Counts, source: str | bytes, stopped: frozenset[str]) -> Vector:
    if isinstance(source, bytes):
        found = tokens(file_text(source))
    elif index:
        found = index.find(source).tokens.split()
    else:
        raise DipreError(f"There is no relation in which to look for {source}.")
    return text_vector(counts, (token for token in found if token not in stopped))


def file_text(content: bytes) -> str:
    """The text of an HTML or plain text file, in whatever encoding."""
    encoding = html_body_declared_encoding(content) or chardet.detect(content)["encoding"] if content else "utf-8"
    if encoding is None or content.startswith(b"%PDF-"):
        raise DipreError("The file is neither HTML nor plain text.")
    text = decode(content, encoding)
    if not _HTML.match(text):
        return text
    try:
        return main_text(text).whole
    except UnreadablePageError as error:
        raise DipreError(f"Cannot read the file: {error}.") from None
