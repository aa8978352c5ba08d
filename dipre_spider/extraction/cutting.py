"""Propose the cuts that give back the examples, from the text that stands beside them."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from dipre_spider.extraction.cuts import (
    BRACKETS,
    CLAUSE,
    EITHER,
    FIGURE_IN_BRACKETS,
    LIST_SEPARATOR,
    SPACED_MARK,
    TOKEN,
    Cut,
    is_icon,
    word_after,
)
from dipre_spider.extraction.dates import ANY_DATE
from dipre_spider.extraction.folding import CJK, LABEL_ENDS, Span
from dipre_spider.extraction.phones import EXTENSION, PHONE, is_phone
from dipre_spider.extraction.shapes import LABELLED, VERSION, are_one_name, is_version

_NEARBY = 400  # characters
_PRIVATE_USE = 0xE000
_RARE_IN_VALUES = frozenset(";；、|｜/")
_FIRST_SENTENCE = r"(?s:^.*?(?:[。！？]|(?<!\b[a-z])[.!?](?!\S)|$))"
_SURNAME_FIRST = r"^[^\W\d][^,\d]{1,30}, [^,\d]{2,30}?(?=,|(?<!\b[a-z])\.|$)"  # less ", 1900-" or ", ed."
_SENTENCE_END = re.compile(r"(?<!\b[A-Z][a-z])(?<!\b[A-Z][a-z]{2})[.。]$")  # not "St." or "Inc."
_LABEL_NEXT = re.compile(r"[,;，；]\s*\w{1,12}[:：]")
_MARKS_AFTER_LABEL = re.compile(r"""[:：] ?([#"'“‘(\[]*)$""")
_MEASURE = re.compile(r"[\d.,]+ ?[^\W\d]+")
_CODE = re.compile(r"(?=.*\d)\S{8,}")
_ENDING = re.compile(rf" ?[(\[（|｜，；]|[,;] |{SPACED_MARK.pattern}")
_ROLES = tuple("等著 等编 等編 主编 主編 编著 編著 著 编 編".split())  # any of them follows an author's name
_PREPOSITIONS = frozenset({"by", "on", "in", "at", "to", "from", "for"})
_HAN = re.compile(f"[{CJK}]")
_WORD_NEXT = re.compile(r" [^\W\d]")
_PHRASE = re.compile(rf"(?<![^\W\d])[^\W\d]++(?: [^\W\d]++)+|[{CJK}]{{4,}}")
_LEAD_IN_END = re.compile(rf"(?<=[{''.join(LABEL_ENDS)}])|(?<=\bby )", re.I)
_RANGE_END = r"(?:[-~]| ?– ?| to )\d{1,4}(?:[.,]\d+)*(?![-/\d])"
_YEAR = r"(?<![\d.,])(?:1[5-9]|20)\d\d(?![.,]?\d)"
_NUMBER = r"(?<![\d.,])(?:(?<![\w])-)?\d+(?:[.,]\d+)*"


def shared_start(sequences: Sequence[Sequence[str]]) -> list[str]:
    return [items[0] for items in takewhile(lambda items: len(set(items)) == 1, zip(*sequences, strict=False))]


def _delimiters(contexts: Sequence[str], *, before: bool) -> list[str]:
    """Shortest first: ever longer stretches of what the contexts share next to the value.

    The shortest that works is the safest, as seeds share more than that by accident.
    """
    step = -1 if before else 1
    tokens = [["0" if t.isdigit() else t for t in TOKEN.findall(text)][::step] for text in contexts if text.strip()]
    lowered = [[token.lower() for token in each[:12]] for each in tokens]  # "By Al" is like "Recipe by Bo"
    shared = min(tokens, default=[])[: len(shared_start(lowered))]
    is_label = before and "".join(shared[:2]).strip()[:1] in LABEL_ENDS
    if len(tokens) == 1 and not is_label:  # other words beside one example say nothing of the others
        shared = list(takewhile(lambda token: not token[0].isalpha(), shared))
    marks = [n for n, token in enumerate(shared) if token != " "]
    words = [n for n in marks if shared[n][0].isalpha()]
    ends = [n + 1 + (shared[n + 1 : n + 2] == [" "]) for n in [*marks[:1], *words[:1]]] + [n + 1 for n in words[1:2]]
    if is_label and len(words) > 1 and shared[words[0]].lower() in _PREPOSITIONS:  # "Edited by:" is not "Read by:"
        del ends[1]
    if before and len(marks) > 1 and all(_HAN.match(shared[n]) for n in marks[:2]):  # a label may be spaced out
        ends = ends[2:]
    if is_label and (size := len(list(takewhile(_HAN.match, shared[1:])))):  # one word, whose end others share
        ends = [1, 1 + size, *(end for end in ends if end > 1 + size)]
    found = ["".join(shared[:end][::step]) for end in dict.fromkeys([*ends, len(shared)]) if end]
    if found and not before and found[0] in {"; ", ", "} and all(" (" in text for text in contexts):
        found.insert(0, found[0] + EITHER + _bracket(contexts))  # other values may lack the item before the bracket
    if not before and tokens and all(text.lstrip().startswith(_ROLES) for text in contexts if text.strip()):
        found.insert(0, EITHER.join(_ROLES))
    if tokens and not marks:
        if not before and (either := _either(contexts)):
            found.append(either)
        found.append(CLAUSE)
        # One odd example must not leave the others without a delimiter.
        nearest = [TOKEN.findall(text.strip())[-before:][:1] for text in contexts]
        alike = [text for text, token in zip(contexts, nearest, strict=True) if token and nearest.count(token) > 1]
        if 2 <= len(alike) == len(tokens) - 1:
            found += _delimiters(alike, before=before)
    return found


def _either(rights: Sequence[str]) -> str:
    """The two marks that end the values, as in "Ace; 2nd edition (1990)" and "Tor (1985)"."""
    marks = {found[0] if (found := _ENDING.match(right)) else "" for right in rights if right.strip()}
    marks = {_bracket(rights) if mark == " (" else mark for mark in marks}
    return EITHER.join(sorted(marks)) if len(marks) == 2 and "" not in marks else ""


def _bracket(rights: Sequence[str]) -> str:
    dated = all(Cut(suffix=FIGURE_IN_BRACKETS).spans(f".{right}") for right in rights if " (" in right)
    return FIGURE_IN_BRACKETS if dated else " ("


def form_of(values: Sequence[str]) -> str:
    """A regex for values that hold numbers and are all built alike."""
    if any(map(is_phone, values)) and all(is_phone(value) or re.fullmatch(PHONE, value) for value in values):
        return PHONE
    if all(map(is_version, values)):
        return VERSION
    if all(re.fullmatch(_NUMBER, value) for value in values):
        widths = {len(value) if value.isdigit() else 0 for value in values}
        if len(widths) > 1 or (width := widths.pop()) < 4:
            return _NUMBER
        if all(value.startswith(("19", "20")) for value in values) and width == 4:
            return _YEAR
        last = r"[\dx]" if width > 7 else r"\d"  # a check digit may be an X
        return rf"(?<![\d.,])\d{{{width - 1}}}{last}(?![.,]?\d)"
    if all(re.fullmatch(ANY_DATE, value, re.I) for value in values):
        return ANY_DATE
    phrases = {phrase for value in values for phrase in _PHRASE.findall(value)}
    if are_one_name(values) or len(phrases) >= max(len(values), 2):  # streets have as many words only by chance
        return ""
    forms = {
        "".join(
            r"\d++(?:[.,]\d++)*+" if token[0].isdigit() else r"[^\W\d]+" if token.isalpha() else re.escape(token)
            for token in re.findall(r"\d+(?:[.,]\d+)*|[^\W\d_]+|.", value)
        )
        for value in values
    }
    return (
        rf"(?<![^\W{CJK}]){forms.pop()}(?![a-z\d]|[-/][a-z\d])"
        if len(forms) == 1 and re.search(r"\d", values[0])
        else ""
    )


def propose_cuts(
    examples: Sequence[tuple[str, Span]], known: Collection[str] = (), *, borrowed: bool
) -> list[tuple[Cut, float]]:
    """The cuts that give back the most examples, each with a doubt: the higher, the more contrived.

    Examples `borrowed` from another site may lack a subtitle that this one shows. If some run to
    their piece's end, the others teach nothing: cutting theirs off would cut all titles short.
    The `known` values of other fields are no delimiters, even if all examples have the same.
    """
    to_the_end = [(text, span) for text, span in examples if not text[span[1] :].strip(" .")]
    examples = to_the_end if borrowed and len(to_the_end) >= 2 else examples
    if all(span == (0, len(text)) for text, span in examples):
        return [(Cut(), 0.0)]
    scored: dict[Cut, tuple[int, float]] = {}
    excerpts, best, slack = [_excerpt(*example) for example in examples], 0, len(examples) // 6
    for cut, doubt in _candidates(examples, known):
        if cut not in scored:
            right = _count_given(cut, excerpts, best - slack)
            if right and excerpts != examples:
                right = _count_given(cut, examples, best - slack)
            scored[cut], best = (right, doubt), max(best, right)
        if len(scored) == 1 and best == len(examples) and not cut.labelled:  # only punctuation stands around the values
            break
    kept = [(cut, doubt) for cut, (right, doubt) in scored.items() if right >= max(1, best - slack)]
    labels = {cut.prefix for cut, _ in kept if LABELLED.fullmatch(cut.prefix.strip())}
    kept = [item for item in kept if item[0].nth is not None or not _ends_others(item[0].prefix, labels, excerpts)]
    return sorted(kept, key=lambda item: item[1])


def _ends_others(prefix: str, labels: Collection[str], examples: Sequence[tuple[str, Span]]) -> bool:
    """Whether it is the "Id:" of "Own Id:", in a text that has an "Aux Id:" too."""
    longer = (label for label in labels if prefix and label.endswith(prefix))
    return any(text.count(prefix) > text.count(label) for label in longer for text, _ in examples)


def _excerpt(text: str, span: Span) -> tuple[str, Span]:
    """A value with the text near it. Most cuts fail on that already, which spares a run over a long piece."""
    start = max(span[0] - _NEARBY, 0)
    return text[start : span[1] + _NEARBY], (span[0] - start, span[1] - start)


def _count_given(cut: Cut, examples: Sequence[tuple[str, Span]], least: int) -> int:
    """How many examples the cut gives back, or 0 once it cannot reach `least`."""
    right = len(examples)
    for text, span in examples:
        right -= span not in cut.spans(text)
        if right < max(least, min(2, len(examples))):
            return 0
    return right


def _masked(contexts: Sequence[str], known: Collection[str]) -> Iterator[str]:
    """Each context has a character of its own in place of the known values, so that none shares them."""
    for n, text in enumerate(contexts):
        for value in sorted((value for value in known if value in text), key=lambda value: (-len(value), value)):
            text = re.sub(rf"(?<![A-Za-z]){re.escape(value)}(?![A-Za-z])", chr(_PRIVATE_USE + n), text)
        yield text


def _candidates(examples: Sequence[tuple[str, Span]], known: Collection[str]) -> Iterator[tuple[Cut, float]]:
    lefts = [text[max(start - 80, 0) : start] for text, (start, _) in examples]
    rights = [text[end : end + 80] for text, (_, end) in examples]
    values = [text[start:end] for text, (start, end) in examples]
    bare = [not any(map(str.isalnum, "".join(side))) for side in (lefts, rights)]
    trim = "".join(sorted(set("".join(lefts) * bare[0] + "".join(rights) * bare[1]) - {" "}))
    for pair in BRACKETS if all(bare) else ():  # in other rows, more may stand beside the brackets
        if all(left.strip()[-1:] + right.strip()[:1] == pair for left, right in zip(lefts, rights, strict=True)):
            yield Cut(pair[0], pair[1], nth=0 if all(re.fullmatch(_NUMBER, value) for value in values) else -1), 0.002
    if len(icons := {left.strip() for left in lefts}) == 1 and is_icon(icon := icons.pop()) and bare[1]:
        yield Cut(icon, trim=trim), 0.0
    yield Cut(trim=trim), 0.003
    prefixes = [""] if bare[0] else []
    prefixes += _delimiters(list(_masked(lefts, known)), before=True)
    suffixes = [""] if bare[1] else []
    suffixes += _delimiters(list(_masked(rights, known)), before=False)
    if bare[1]:
        yield from _past_marks(lefts, trim)
    # A word that follows a labelled code is there by chance.
    are_codes = bool(suffixes and _WORD_NEXT.match(suffixes[0])) and all(map(_CODE.fullmatch, values))
    are_names = bare[1] and all(value.isalpha() and len(value) > 2 for value in values)  # others have more words
    for cut in (cut for prefix in prefixes[:2] for cut in word_after(prefix, values)):
        if not (are_names and cut.labelled):
            yield cut, 0.035 if are_codes and cut.labelled else 0.07
    # A delimiter that stands twice is more likely part of the longer side.
    size = sum(map(len, values))
    from_end, is_longer = sum(map(len, lefts)) > size, sum(map(len, rights)) < size
    for p, prefix in enumerate(prefixes):
        for s, suffix in enumerate(suffixes):
            if CLAUSE in (prefix, suffix) and not any(map(str.isalpha, prefix + suffix)):
                continue  # only a sentence has clauses
            doubt = 0.05 - 0.02 * Cut(prefix).labelled + 0.004 * (p + s) + 0.01 * bool(prefix and suffix)
            doubt += sum(0.02 for mark in (prefix, suffix) if mark in {" ", CLAUSE})
            doubt -= 0.025 * (not suffix and set(lefts) == {prefix} and Cut(prefix).labelled)  # a label and no more
            if Cut(prefix).labelled and any(map(str.isalpha, suffix)) and all(map(_LABEL_NEXT.match, rights)):
                doubt -= 0.012  # in a run of labels and values, a comma may be part of a value
            doubt += sum(0.04 for mark in (prefix, suffix) if mark.strip() == "0")
            optional = bool(prefix) and (not all(map(str.strip, lefts)) or prefix == CLAUSE)
            base = Cut(prefix, suffix, optional_prefix=optional, trim=trim if "" in (prefix, suffix) else "")
            greedy = is_longer and suffix.strip() not in _RARE_IN_VALUES
            variants = _variants(base, doubt, from_end=from_end, greedy=greedy)
            if any(map(str.isalpha, suffix)) and set(rights) <= {suffix, ""}:
                variants = (variant for variant in variants if variant[0].greedy)  # it closes the piece
            # Where its further words are missing, the mark that they follow still ends the value.
            longer = all(rights) and any(mark.strip() and suffix.startswith(mark) for mark in suffixes[:s])
            yield from (variant for variant in variants if not (longer and variant[0].optional_suffix))
    if not bare[1] and rights.count("") >= max(2, len(rights) - 1):  # one odd example must not leave all uncut
        yield from ((Cut(prefix), 0.07) for prefix in prefixes[:2] if prefix.strip(" " + CLAUSE))
    if suffixes in ([], [CLAUSE]):  # a stray comma may stand between the value and what always follows it
        for suffix in _delimiters([right.lstrip(",.;: ") for right in rights], before=False)[:1]:
            for prefix in prefixes if suffix.strip() not in {CLAUSE, "-"} else ():  # a hyphen joins a word's parts
                base = Cut(prefix, suffix.strip(), trim=",.;:")
                yield from _variants(base, 0.065 - 0.002 * len(prefix.split()), from_end=from_end, greedy=is_longer)
    opens_piece = not "".join(lefts).strip()
    if opens_piece and sum(bool(_SENTENCE_END.search(value)) for value in values) >= 2:
        yield Cut(form=_FIRST_SENTENCE), 0.045
    if opens_piece and all(re.fullmatch(_SURNAME_FIRST, value, re.I) for value in values):
        yield Cut(form=_SURNAME_FIRST), 0.058  # after a delimiter, which also ends a name with no comma
    if form := form_of(values):
        tail = EXTENSION if form == PHONE else _RANGE_END
        if not any(re.match(tail, right) for right in rights):  # "4-6" where they had "4"
            form += f"(?:{tail})?"
        if all(len(re.findall(form, text, re.I)) == 1 for text, _ in examples):  # a delimiter could only miss it
            if all(map(_MEASURE.fullmatch, values)):
                form = rf"{form}(?:\.? ?{form})*"  # "1 h 20 min" where the examples had "45 min"
            yield Cut(form=form), 0.049 if opens_piece else 0.052
        yield from _by_form(form, prefixes, suffixes, [not "".join(side).strip() for side in (lefts, rights)])
        if not form.startswith(_NUMBER) and all(map(str.isdigit, values)):  # they may be equally long by chance
            told = (prefix for prefix in prefixes if prefix.rstrip().endswith((*LABEL_ENDS, "#")))
            yield from ((Cut(prefix, form=r"\d+(?:[.,]\d+)*x?\b"), 0.048) for prefix in told)
    for prefix in ["", *_delimiters([_LEAD_IN_END.split(t)[0] for t, _ in examples], before=True)]:
        if prefix != CLAUSE and not any(LIST_SEPARATOR.search(value) or _is_sentence(value) for value in values):
            if any(len(Cut(prefix, split=True).spans(text)) > 1 for text, _ in examples):
                yield Cut(prefix, split=True), 0.065


def _past_marks(lefts: Sequence[str], trim: str) -> Iterator[tuple[Cut, float]]:
    """Marks between a label and its value, such as quotes or "#", may be the examples' alone."""
    found = [match for left in lefts if (match := _MARKS_AFTER_LABEL.search(left))]
    if len(found) == len(lefts) and (marks := {mark for match in found for mark in match[1]}):
        for prefix in _delimiters([match.string[: match.start(1)] for match in found], before=True):
            if (cut := Cut(prefix, trim="".join(sorted(marks.union(trim))))).labelled:
                yield cut, 0.033


def _is_sentence(value: str) -> bool:
    """Too long for an item of a list. Its like have commas that part no values."""
    return len(value.encode(errors="ignore")) > 60


def _by_form(form: str, prefixes: list[str], suffixes: list[str], bare: list[bool]) -> Iterator[tuple[Cut, float]]:
    for nth in [0] * bare[0] + [-1] * bare[1]:
        yield Cut(nth=nth, form=form), 0.049
    for prefix, suffix in [*((p, "") for p in prefixes), *(("", s) for s in suffixes), ("", "")]:
        if CLAUSE not in (prefix, suffix):
            delimited = bool((prefix + suffix).strip())
            doubt = 0.048 if prefix.strip().isalpha() and bare[1] else 0.055 if delimited else 0.065
            for nth_, extra in ((0, 0.0), (-1, 0.005), (1, 0.03), (2, 0.04), (None, 0.05))[: 4 + delimited]:
                yield Cut(prefix, suffix, nth_, form=form), extra + doubt


def _variants(base: Cut, doubt: float, *, from_end: bool, greedy: bool) -> Iterator[tuple[Cut, float]]:
    counts: list[tuple[int | None, float]] = [(0, 0.002 * from_end)]
    if base.prefix:
        counts += [(-1, 0.002 * (not from_end)), (1, 0.02), (-2, 0.02), (2, 0.03), (-3, 0.03), (3, 0.04)]
        counts += [(None, 0.003)] if base.prefix.strip() and base.suffix.strip() else []
    worded = any(map(str.isalpha, base.suffix))
    for nth, extra in counts:
        cut = replace(base, nth=nth)
        if not base.suffix:
            yield cut, doubt + extra
            continue
        for last in (False, True):
            for optional in (False, True)[: 1 + (base.suffix != CLAUSE)]:
                odd = 0.002 * (last != greedy) + 0.001 * (optional == worded)
                yield replace(cut, greedy=last, optional_suffix=optional), doubt + extra + odd
