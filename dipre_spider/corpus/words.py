"""Cutting text into words, in two ways.

Tokens are what a page is about: stemmed or segmented, and without stop words. Terms are what phrases are matched
on: one for every word and every Chinese character, so a match never hangs on how a sentence was segmented.
"""

import re
import threading
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

import Stemmer

from dipre_spider.corpus.stop_words import STOP_WORDS
from dipre_spider.extraction.folding import CJK, fold

_LONGEST_WORD = 64  # anything longer is a hash or encoded data
_CACHED_WORDS = 200_000
_MARKS = "".join(char for char in map(chr, range(0x300, 0x2000)) if unicodedata.category(char)[0] == "M")
_LETTER = rf"[^\W_{CJK}]"
_WORD = rf"{_LETTER}+(?:[{_MARKS}]+{_LETTER}*)*(?:['’](?i:s|t|re|ve|ll|d|m)(?!{_LETTER}))?"
_WORD_OR_RUN = re.compile(rf"{_WORD}|[{CJK}]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_CHINESE = re.compile(f"[{CJK}]")
TERM = re.compile(rf"{_WORD}|(?=\w)[{CJK}]")

_stemmer = Stemmer.Stemmer("english", 0)
_stemming = threading.Lock()  # a stemmer has state, and the console searches from several threads


def is_chinese(word: str) -> bool:
    return _CHINESE.match(word) is not None


def words(text: str) -> list[str]:
    """Lower case, simplified and segmented, but not yet stemmed or sifted."""
    if text.isascii():
        return _WORD_OR_RUN.findall(text.lower())
    found = _WORD_OR_RUN.findall(unicodedata.normalize("NFKC", text).casefold().replace("’", "'"))
    if not _CHINESE.search(text):
        return found
    return [word for run in found for word in (_segment(run) if is_chinese(run) else [run])]


def tokens(text: str) -> list[str]:
    return list(filter(None, map(token, words(text))))


@lru_cache(_CACHED_WORDS)
def token(word: str) -> str:
    """The token for one of `words`; empty if it has none."""
    return "" if word in STOP_WORDS or len(word) > _LONGEST_WORD else _stem(word)


def stop_tokens(stop_words: Iterable[str]) -> frozenset[str]:
    """A user's stop words as tokens, so that each stops all its forms."""
    return frozenset(found for word in stop_words for found in tokens(word))


def terms(text: str) -> list[str]:
    """Exactly one term for each match of `TERM`, so that a term's number leads back to its place in the text."""
    return list(map(_term, TERM.findall(text)))


@lru_cache(_CACHED_WORDS)
def _term(word: str) -> str:
    return _stem(_ACCENTS.sub("", fold(word[:_LONGEST_WORD]))) or "_"


def _stem(word: str) -> str:
    with _stemming:
        return str(_stemmer.stemWord(word)).replace("'", "")


def _segment(run: str) -> list[str]:
    import rjieba  # its dictionary takes a moment to load, which English pages are spared

    return [word for word in rjieba.cut(_simplifier().convert(run)) if word.isalnum()]


@cache
def _simplifier() -> Any:
    """Unlike `fold`, this sees whole words, and so leaves the 乾 of 乾隆 alone."""
    import opencc

    return opencc.OpenCC("t2s")
