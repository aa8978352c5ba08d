"""One field of every row, packed into arrays so that a million values are searched in milliseconds."""

from array import array
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_STRETCH = 1 << 18  # bytes compared at a time: few enough to stay in the processor's cache
_FEW = 200  # where fewer than one row in this many is left, each is looked at alone
_SIEVES = 3  # of a word's bytes, the rarest few are compared everywhere, and the rest only where those fit


def joined(parts: Iterable[Array], kind: type = np.int64) -> Array:
    return np.concatenate([np.empty(0, kind), *parts])


class ColumnBuilder:
    def __init__(self) -> None:
        self.text = bytearray()
        self.hashes = array("q")
        self.byte_counts = np.zeros(256, np.int64)

    def add(self, values: Sequence[str]) -> None:
        text = ("\0".join(values) + "\0").lower().encode()  # no stored value holds a NUL
        self.text += text
        self.byte_counts += np.bincount(np.frombuffer(text, np.uint8), minlength=256)
        self.hashes.frombytes(np.fromiter(map(hash, values), np.int64, len(values)).tobytes())


class Column:
    def __init__(self, built: ColumnBuilder) -> None:
        self._text, self._byte_counts = np.frombuffer(built.text, np.uint8), built.byte_counts
        self._ends = np.flatnonzero(self._text == 0)
        self._hashes = np.frombuffer(built.hashes, np.int64)
        self.empty = self.equals("")

    def equals(self, value: str) -> Array:
        found: Array = self._hashes == hash(value)
        return found

    def contains(self, text: str, among: Array) -> Array:
        """For each row, whether its value holds the text, in any case. Only the rows `among` need be right."""
        word = text.lower().encode()
        found = np.full(len(self._ends), not word)
        if not word or 0 in word or not self._byte_counts[list(word)].all():
            return found
        if np.count_nonzero(among) * _FEW < len(among):
            for row in np.flatnonzero(among).tolist():
                found[row] = word in self._text[self._ends[row - 1] + 1 if row else 0 : self._ends[row]].tobytes()
            return found
        places = sorted(range(len(word)), key=lambda place: self._byte_counts[word[place]])
        for start in range(0, len(self._text) - len(word), _STRETCH):
            stretch = self._text[start : start + _STRETCH + len(word) - 1]
            count = len(stretch) - len(word) + 1
            fits = stretch[places[0] :][:count] == word[places[0]]
            for place in places[1:_SIEVES]:
                fits &= stretch[place:][:count] == word[place]
            hits = np.flatnonzero(fits)
            for place in places[_SIEVES:]:
                if len(hits):
                    hits = hits[stretch[hits + place] == word[place]]
            found[np.searchsorted(self._ends, hits + start)] = True
        return found
