"""Which pages are on a topic."""

import re
from typing import Any

import numpy as np

from dipre_spider.corpus.counts import Counts
from dipre_spider.corpus.words import is_chinese, tokens
from dipre_spider.errors import DipreError

_ENOUGH_WORDS = 2
_LEAST_SHARE = 1 / 200


def on_topic(counts: Counts, topic: str) -> Any:
    """For each page, whether it is on any of the topic's subjects, which commas part.

    A page is on a subject if it uses two of its words (or its only one), and in more than passing.
    """
    subjects = [set(found) for part in re.split("[,，、;；]", topic) if (found := tokens(part))]
    if not subjects:
        raise DipreError(f"The topic {topic!r} has only stop words and punctuation. Give another with --topic.")
    lengths = counts.matrix.sum(axis=1)
    chosen = np.zeros(len(counts.urls), bool)
    for subject in subjects:
        uses = np.array([counts.matrix @ _columns(counts, word) for word in subject])
        covers = np.count_nonzero(uses, axis=0) >= min(len(subject), _ENOUGH_WORDS)
        chosen |= covers & (uses.sum(axis=0) >= _LEAST_SHARE * lengths)
    return chosen


def _columns(counts: Counts, word: str) -> Any:
    """A Chinese word also counts inside a compound, which the segmenter leaves whole: 数据库 in 数据库系统."""
    compounds = is_chinese(word) and len(word) > 1
    return np.array([word in token if compounds else word == token for token in counts.tokens], np.float32)
