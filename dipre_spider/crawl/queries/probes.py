"""The ways to fill in one form, and how well each has paid."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from dipre_spider.crawl.queries.matching import inputs_of, largest_page, match, option_for, takes_keywords
from dipre_spider.crawl.queries.vocabulary import Vocabulary
from dipre_spider.crawl.reach.forms import Control, Form
from dipre_spider.extraction.documents import digest
from dipre_spider.extraction.folding import fold
from dipre_spider.extraction.patterns import Values
from dipre_spider.task import Source
from dipre_spider.urls import canonical

POSTED = "#post:"  # stands between a form's action and what is posted to it, in the URL that names the answer
_MAX_MISSES = 4  # "no results" from the start: the input is not for such values
_MAX_DRY = 20  # queries in a row that bring nothing new
_FADING = 0.8

Filling = dict[str, str]


class Question(NamedTuple):
    key: int
    url: str
    term: str


def signature(form: Form) -> int:
    """Equal for the copies of a form that stand on many pages."""
    inputs = sorted(control.name for control in inputs_of(form))
    return digest(form.action.partition("?")[0], form.method, *inputs)


@dataclass
class Probe:
    """One input, filled from a list (`listed`) or with the values or words of one field."""

    plan: "Plan"
    control: str = ""
    column: int = 0
    by_word: bool = False
    latest: bool = False
    listed: Iterator[Filling] | None = None
    wanted: bool = False  # the user's own values are all tried
    has_answered: bool = field(default=False, init=False)
    dry: int = field(default=0, init=False)
    _gains: float = field(default=0.0, init=False)
    _fetches: float = field(default=0.0, init=False)
    _tries: int = field(default=0, init=False)

    @property
    def name(self) -> str:
        return f"{signature(self.plan.form)} {self.control} {self.column} {self.by_word} {self.latest}"

    @property
    def promise(self) -> float:
        """New rows for each fetch of late. One that has had few tries gets the benefit of the doubt."""
        return (
            float("inf") if self.wanted else (self._gains + 0.1) / (self._fetches + 0.1) + 20 / (1 + self._tries) ** 2
        )

    @property
    def is_spent(self) -> bool:
        return not self.wanted and self.dry >= (_MAX_DRY if self.has_answered or self.listed else _MAX_MISSES)

    @property
    def record(self) -> tuple[int, int, bool]:
        """What the next run needs to know. The query that this is stored with is taken to bring nothing."""
        return self._tries, self.dry + 1, self.has_answered

    def resume(self, record: tuple[int, int, bool]) -> None:
        self._tries, self.dry, self.has_answered = record

    def note(self, gain: int, *, answered: bool, first_page: bool) -> None:
        self._gains, self._fetches = self._gains * _FADING + gain, self._fetches * _FADING + 1
        self.has_answered |= answered
        self.dry = 0 if gain else self.dry + first_page

    def ask(self, vocabulary: Vocabulary, asked: set[int]) -> Question | None:
        plan = self.plan
        if self.listed is not None:
            filling = next((it for it in self.listed if plan.key(it) not in asked), None)
        else:

            def is_new(value: str) -> bool:
                return plan.key({self.control: value}) not in asked

            value = vocabulary.best(self.column, is_new, by_word=self.by_word, latest=self.latest)
            filling = {self.control: value} if value else None
        if filling is None:
            return None
        self._tries += 1
        term = next(iter(filling.values()), "")
        row = vocabulary.row_of(self.column, term, by_word=self.by_word) if self.listed is None else plan.example
        return Question(plan.key(filling), plan.url(filling, row), term)


class Plan:
    """A form that was found on `page`, and the probes for it."""

    def __init__(self, form: Form, page: str, source: Source, fields: Sequence[str], seeds: Sequence[Values]) -> None:
        self.form, self.page, self.source = form, page, source
        self.example = seeds[0] if seeds else ()
        self._signature, inputs = signature(form), list(inputs_of(form))
        self._columns = {it: column for it in inputs if (column := self._column(it, fields, seeds)) is not None}
        self._given = self._given_values(inputs)
        self.probes = list(self._probes([it for it in inputs if it.name not in self._given], len(fields)))

    def _column(self, control: Control, fields: Sequence[str], seeds: Sequence[Values]) -> int | None:
        """The field that the options spell, or else that the label or name stands for."""
        for column in range(len(fields)) if control.options else ():
            if sum(option_for(control, seed[column]) is not None for seed in seeds if seed[column]) * 2 > len(seeds):
                return column
        return match(control, fields)

    def _given_values(self, inputs: list[Control]) -> dict[str, list[str]]:
        labels, given = [label for label, _ in self.source.form_values], {}
        for control in inputs:
            if (number := match(control, labels, loosely=False)) is not None:
                options = (option_for(control, value) for value in self.source.form_values[number][1])
                given[control.name] = [option for option in options if option is not None]
        return {name: values for name, values in given.items() if values}

    def _probes(self, inputs: list[Control], width: int) -> Iterator[Probe]:
        if self._given:
            fillings = (dict(zip(self._given, values, strict=True)) for values in product(*self._given.values()))
            yield Probe(self, listed=fillings, wanted=True)
        boxes = [control for control in inputs if not control.options]
        for control in inputs:
            if control.options:
                yield Probe(self, control.name, listed=iter([{control.name: it} for it, _ in control.options if it]))
            elif control in self._columns:
                yield from self._box_probes(control, [self._columns[control]])
            elif takes_keywords(control) or self._columns.keys().isdisjoint(boxes):  # trying shows what it takes
                yield from self._box_probes(control, range(width))
        if box := next(filter(takes_keywords, boxes), boxes[0] if boxes else None):
            yield Probe(self, listed=({box.name: term} for term in self.source.queries), wanted=True)

    def _box_probes(self, control: Control, columns: Sequence[int]) -> Iterator[Probe]:
        for column, by_word, latest in product(columns, (False, True), (False, True)):
            yield Probe(self, control.name, column, by_word, latest)

    def key(self, filling: Filling) -> int:
        return digest(self._signature, *(f"{name}={fold(value)}" for name, value in filling.items()))

    def url(self, filling: Filling, row: Values) -> str:
        """Inputs that must not stay empty are filled from the same row."""
        form = self.form
        filled = {it.name: size for it in form.controls if (size := largest_page(it))}
        for control, column in self._columns.items():
            if control.required and not control.value and (value := option_for(control, row[column])):
                filled[control.name] = value
        needed = {control.name for control in form.controls if control.required}
        filled |= {name: values[0] for name, values in self._given.items() if len(values) == 1 or name in needed}
        data = form.data(filled | filling)
        if form.method == "GET":
            return canonical(f"{form.action.partition('?')[0]}?{form.encode(data)}") or form.action
        hidden = {control.name for control in form.of_kind("hidden")}  # tokens lapse, so they are fetched when needed
        return f"{canonical(form.action)}{POSTED}{form.encode([pair for pair in data if pair[0] not in hidden])}"
