"""Cuts: which part of a piece is the value. These are Brin's prefix and suffix, within one piece."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice

from dipre_spider.extraction.folding import CJK, LABEL_ENDS, Span
from dipre_spider.extraction.phones import is_phone

CLAUSE = "\x00"  # stands for any punctuation that ends a clause
EITHER = "\x01"  # parts delimiters of which any will do
FIGURE_IN_BRACKETS = " (\x02"  # as a delimiter: "(May 1990)", and not "(USA)"
# A comma within a name or a street. "Sr." may also open a job's title.
_ROOMS = r"(?:Suite|Ste\.?|Unit|Apt\.?) (?:\w?\d+|[A-Z])|\d+(?:st|nd|rd|th) Fl(?:oor)?|#\d+"
_NO_APPENDAGE = rf"(?!, (?:Inc|Ltd|LL[CP]|[JS]r(?!\.? \w)|{_ROOMS})\b)"
# Blanks are tried from the start of their run alone. From each of them, a long run would take quadratic time.
LIST_SEPARATOR = re.compile(
    rf"(?:(?<!\s)\s++)?{_NO_APPENDAGE}(?:(?<!\d)[,/]|[,/](?!\d)|[;&|、，；]|\band\b)(?:\s*and\b)?\s*"
)

BRACKETS = ("()", "[]", "（）")
SPACED_MARK = re.compile(r" [^\w\s] ")  # parts the fields in a line, where a comma may part one field's values
TOKEN = re.compile(rf"\d+|[^\W\d{CJK}]+(?:-\d\d?\b)?|.", re.S)
_CLAUSE = r"(?:(?<!\b[a-z])\.|[!?;:,])\s|[.!?]$|\s[<(\[]|[。！？；：，\n]"
_ICON = re.compile("[\u260e\u260f\u2706\u2709\u23f0-\u23f3\U0001f300-\U0001faff]\ufe0f?")
_WORD_FIRST = re.compile(r"\W*(?:\d+\W*)?[^\W\d]")  # "/10 stars" too
_PARTED = re.compile(r"[\s©]*[,;|~·•)]|\s+[-–—/]\s")


@dataclass(frozen=True)
class Cut:
    """The value starts after the `nth` prefix (None: after each) and ends before the next suffix.

    An optional prefix or suffix gives way to the piece's edge. A greedy suffix is the last one.
    With a `form` (a regex), the value is the nth match of it, or with `lone` the only one.
    With `split`, it is each item of a list.
    """

    prefix: str = ""
    suffix: str = ""
    nth: int | None = 0
    optional_prefix: bool = False
    optional_suffix: bool = False
    greedy: bool = False
    trim: str = ""
    form: str = ""
    lone: bool = False
    split: bool = False

    @cached_property
    def _regexes(self) -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
        prefix, suffix = _literal(self.prefix), _literal(self.suffix)
        form = f"(?:{prefix})\\s*({self.form})(?=\\s*(?:{suffix}))" if self.form else ""
        return re.compile(prefix, re.I), re.compile(suffix, re.I), re.compile(form, re.I)

    @property
    def whole(self) -> bool:
        return not (self.prefix or self.suffix or self.form or self.split)

    @cached_property
    def _is_bracketed(self) -> bool:
        return (self.prefix.strip(), self.suffix.strip()) in map(tuple, BRACKETS)

    @property
    def _needed(self) -> tuple[str, str]:
        """What must stand before and after the value."""
        return self.prefix * (not self.optional_prefix), self.suffix * (not self.optional_suffix)

    @cached_property
    def worded(self) -> bool:
        """Whether it asks for a word beside the value, as "320 pages" has one."""
        return re.search(rf"[a-z]{{3}}|[{CJK}]", " ".join(self._needed), re.I) is not None

    @property
    def names_a_number(self) -> bool:
        """Whether that word belongs to the value, and is not the next item, as in "1983 / VHS"."""
        sides = self.prefix[::-1], self.suffix
        return self.worded and any(_WORD_FIRST.match(side) and not _PARTED.match(side) for side in sides)

    @property
    def _follows_colon(self) -> bool:
        return self._needed[0].rstrip().endswith(LABEL_ENDS)

    @cached_property
    def labelled(self) -> bool:
        """Whether its own words say what the value is: a label before it, or a sentence around it."""
        is_label = self._follows_colon and any(map(str.isalpha, self.prefix))
        return is_label or is_icon(self._needed[0]) or self.spoken

    @property
    def spoken(self) -> bool:
        """Whether it asks for a sentence around the value."""
        before, after = (bool(re.search(rf"[a-z]{{2}}|[{CJK}]{{2}}", text, re.I)) for text in self._needed)
        return after and (before or self.prefix == CLAUSE) and not self.form and not self._follows_colon

    def spans(self, text: str) -> list[Span]:
        if self.form:
            spans = self._pick([found.span(1) for found in self._regexes[2].finditer(text)])
        elif self._is_bracketed and (groups := self._nested_groups(text)):
            spans = self._pick(groups)
        elif self.prefix or self.suffix:
            spans = list(self._between(text))
        else:
            spans = [(0, len(text))]
        if self.split:
            spans = [item for span in spans for item in _items(text, span)]
        return [span for start, end in spans if (span := _trimmed(text, start, end, self.trim))]

    def _pick(self, spans: list[Span]) -> list[Span]:
        if self.lone and len(spans) > 1:
            return []
        return spans if self.nth is None else spans[self.nth :][:1] if len(spans) >= -self.nth else []

    def _nested_groups(self, text: str) -> list[Span]:
        """What the outermost brackets hold, if some hold further ones."""
        opening, closing = self.prefix.strip(), self.suffix.strip()
        if text.count(opening) < 2 or text.count(opening) != text.count(closing):
            return []
        groups, starts = [], []
        for mark in re.finditer(f"[\\{opening}\\{closing}]", text):
            if mark[0] == opening:
                starts.append(mark.end())
            elif starts and (start := starts.pop()) and not starts:
                groups.append((start, mark.start()))
        return groups if len(groups) < text.count(opening) else []

    def _between(self, text: str) -> Iterator[Span]:
        prefix, suffix, _ = self._regexes
        wanted = self.nth + 1 if self.nth is not None and self.nth >= 0 else None
        marks = [found.span() for found in islice(prefix.finditer(text), wanted)] if self.prefix else [(0, 0)]
        if self.optional_prefix and (not marks or self.nth is None or self.nth < 0):
            marks.insert(0, (0, 0))
        if self.nth is None:  # each value ends before the next prefix does
            limits = [end for _, end in marks[1:]] + [len(text)]
            stretches = [(start, limit) for (_, start), limit in zip(marks, limits, strict=False)]
        else:
            stretches = [(start, len(text)) for _, start in self._pick(marks)]
        for start, limit in stretches:
            if not self.suffix:
                yield start, limit
            elif found := suffix.search(text, start + 1, limit):
                yield start, ([*suffix.finditer(text, found.start(), limit)][-1] if self.greedy else found).start()
            elif self.optional_suffix and limit == len(text) and not self._is_empty(text, start):
                yield start, limit

    def _is_empty(self, text: str, start: int) -> bool:
        """Whether the suffix's words follow the label at once. The two then share one blank."""
        return self.labelled and self.suffix[1:2].isalpha() and bool(start and self._regexes[1].match(text, start - 1))


def is_icon(text: str) -> bool:
    """Whether it is one pictograph, such as 📍 or ☎. Stars and bullets say nothing of what follows."""
    return _ICON.fullmatch(text.strip()) is not None


def word_after(prefix: str, values: Iterable[str]) -> list[Cut]:
    """If words introduce values of one word each, these end by themselves, whatever follows."""
    are_words = all(value.isascii() and " " not in value and not is_phone(value) for value in values)
    return [Cut(prefix, " ", optional_suffix=True, trim=".,;")] if are_words and Cut(prefix).worded else []


@lru_cache(maxsize=1024)
def _literal(text: str) -> str:
    """A regex for constant text, in which numbers may vary and words are whole."""
    if text == CLAUSE:
        return _CLAUSE
    if text == FIGURE_IN_BRACKETS:
        return r" \((?=[^()]{0,40}\d)"
    if EITHER in text:
        return "|".join(map(_literal, text.split(EITHER)))
    if text == ".":  # not an initial's, nor a decimal point
        return r"(?<!\b[a-z])\.(?!\S)"
    if text == ". ":
        return r"(?<!\b[a-z])\.(?: |$)"
    if text == ",":
        return _NO_APPENDAGE + r"(?:(?<!\d),|,(?!\d))"
    body = "".join(r"\d+" if token.isdigit() else re.escape(token) for token in TOKEN.findall(text))
    body = re.sub(r"\\d\+(?:\\\.\\d\+)+", r"\\d+(?:\\.\\d+)*", body)  # 1.2 and 1.2.3 are both numbers
    body = re.sub(r"(?<=\\ )(?:\\-|[–—])+(?=\\ |$)|^(?:\\-|[–—])+(?=\\ )", "[-–—]+", body)  # dashes are all one
    body = re.sub(r"(?<=[a-z]{2})s?$", "s?", body, count=1)  # 1 store, 2 stores
    body = body.replace(r"\d+", r"\d+(?:(?<=\d{9})x)?")  # a check digit may be an X
    starts, ends = (char.isascii() and char.isalpha() for char in (text[:1], text[-1:]))
    if len(text) > 1 and (":" in text or not any(map(str.isalnum, text))):  # at a piece's edge, it has no blank
        body = re.sub(r"^\\ ", "(?:^| )", re.sub(r"\\ $", "(?: |$)", body))
    return _NO_APPENDAGE * (text == ", ") + "(?<![a-z])" * starts + body + "(?![a-z])" * ends


def _trimmed(text: str, start: int, end: int, trim: str) -> Span | None:
    part, junk = text[start:end], trim + " \n"
    kept = part.strip(junk)
    start += len(part) - len(part.lstrip(junk))
    if kept[:1].isdigit() and text[start - 1 : start] == "-" and "-" in trim and not text[: start - 1].strip():
        return start - 1, start + len(kept)  # a minus sign
    return (start, start + len(kept)) if kept else None


def _items(text: str, span: Span) -> Iterator[Span]:
    start, end = span
    for separator in LIST_SEPARATOR.finditer(text, start, end):
        yield start, separator.start()
        start = separator.end()
    yield start, end
