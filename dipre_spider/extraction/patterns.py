"""What is learned about a site, as frozen values that can be saved as JSON."""

import json
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Literal

from xxhash import xxh3_64_hexdigest

from dipre_spider.extraction.clues import POSITION_KINDS, SELECTOR_KINDS, Clue, escape_name
from dipre_spider.extraction.cuts import SPACED_MARK, Cut
from dipre_spider.extraction.frozen import frozen
from dipre_spider.extraction.grids import CELLS
from dipre_spider.extraction.numerals import Mark, clarified
from dipre_spider.extraction.page import WHOLE, Unit
from dipre_spider.extraction.preformatted import Form
from dipre_spider.extraction.shapes import Shape
from dipre_spider.extraction.templates import Template
from dipre_spider.extraction.visible import JSON_TAG

Values = tuple[str, ...]
Side = Literal["page", "after", "before", "above", "column"]

ANY_HEADING = "h1-h6"  # as a reader's tag
ANY_LINK = ":is(a, span)"  # a name that has no page stands in a span
_TAG_SELECTORS = {"": "body *", ANY_LINK: ANY_LINK, ANY_HEADING: ":is(h1, h2, h3, h4, h5, h6)"}


@dataclass(frozen=True)
class Reader:
    """One way to find a field: which pieces, which part of them, and where from the record's anchor.

    The value lies on `side` of the anchor, inside the element `reach` levels around it. "above"
    is a heading that several records share; on a "page" of one record there is no anchor. Where records
    stand side by side in a table, it lies in the anchor's "column", `reach` rows down.
    The first `skip` matches are passed over; `by_shape` passes over those that look wrong.
    `hints` are further clues that the examples shared. They only choose among a record's several matches.
    """

    tag: str
    unit: Unit
    clues: tuple[Clue, ...]
    cut: Cut
    side: Side = "page"
    reach: int = 0
    skip: int = 0
    by_shape: bool = False
    many: bool = False
    may_overlap: bool = False  # the anchor, as the examples did
    hints: tuple[Clue, ...] = ()
    verbatim: bool = False  # the examples have what would else be trimmed off

    @cached_property
    def selector(self) -> str:
        own = [clue.selector() for clue in self.clues if clue.kind in SELECTOR_KINDS]
        return (_TAG_SELECTORS.get(self.tag) or escape_name(self.tag)) + "".join(own)

    @cached_property
    def tests(self) -> tuple[Clue, ...]:
        """The clues that a CSS selector cannot test, or not in linear time."""
        return tuple(clue for clue in self.clues if clue.kind not in SELECTOR_KINDS)

    @cached_property
    def by_header(self) -> bool:
        """It finds its cell wherever in the row a table has that column."""
        return any(clue.kind == "column" for clue in self.clues)

    @property
    def by_label(self) -> bool:
        return self.unit.kind == "entry" or any(clue.kind == "label" for clue in self.clues)

    @cached_property
    def by_name(self) -> bool:
        return any(clue[::2] == ("name", 0) for clue in self.clues)

    @property
    def by_link(self) -> bool:
        """It asks where the value's own link leads."""
        return any(clue[::2] == ("link", 0) for clue in self.clues)

    @property
    def is_within(self) -> bool:
        """Whether the value lies in the stretch of the page that is its record's alone."""
        return self.side not in {"above", "column"}

    @cached_property
    def positional(self) -> bool:
        return bool(self.skip) or any(clue.kind in POSITION_KINDS for clue in self.clues)

    @cached_property
    def counts(self) -> bool:
        """Whether it finds its value by the place in a row of items."""
        cut = self.cut
        delimited = bool(cut.prefix or SPACED_MARK.fullmatch(cut.suffix)) and not cut.labelled and not cut.form
        first_line = self.unit.kind == "line" and cut.whole and not self.by_name
        in_column = self.tag in CELLS and self.side != "page" and self.unit == WHOLE and cut.whole  # cells stay put
        return not (self.by_label or in_column) and (self.positional or delimited or first_line)


@dataclass(frozen=True)
class Column:
    """A field's readers, best first. A field that the site does not show has none.

    Two `witnesses` read the value in other places. Where they agree with each other, they overrule the readers.
    """

    readers: tuple[Reader, ...]
    shape: Shape
    unit: str = ""  # of values that name none: it stands in their heading
    decimal_mark: Mark = "."  # matters only to a typed field
    witnesses: tuple[Reader, ...] = ()
    parts: tuple[str, ...] | None = None  # the kinds of inner elements that belong to a value, once that is known
    strangers: tuple[str, ...] = ()  # the wording of values that are the next field's
    holds: tuple[int, ...] | None = None  # the fields that stand within an example's value, once that is known


@dataclass(frozen=True)
class Pattern:
    """How one layout of one site shows the relation.

    Each match of the `anchor` field starts a record; without one, the page is the record.
    `scope` holds all else that the examples' places shared, such as their URL prefix. A row that
    lacks one of its `binding` clues is only a candidate.
    """

    site: str
    fields: tuple[str, ...]
    columns: tuple[Column, ...]
    anchor: int | None
    lead: int  # the field whose place stands for the record's
    order: tuple[int, ...]
    scope: tuple[Clue, ...]
    labelled: bool  # a label or column header on the page says what a field is
    named: bool  # each field has that, a class of its own, or a numeric shape
    template: Template = ()  # of the pages, if each is one record
    preformatted: Form = ""  # how text in a <pre> is laid out for it
    binding: tuple[Clue, ...] = ()
    gaps_are_rare: bool = False
    confidence: float = 0.0

    @cached_property
    def uses_json(self) -> bool:
        return any(reader.tag == JSON_TAG for column in self.columns for reader in (*column.readers, *column.witnesses))

    @cached_property
    def fingerprint(self) -> str:
        """Names the layout. Shapes, hints and scope are left out, as they shift with every example."""
        firsts = [asdict(replace(column.readers[0], hints=())) if column.readers else None for column in self.columns]
        return xxh3_64_hexdigest(json.dumps([self.site, self.anchor, firsts]).encode())

    @cached_property
    def shown(self) -> tuple[int, ...]:
        """The fields that this site has."""
        return tuple(field for field, column in enumerate(self.columns) if column.readers)

    @property
    def is_vague(self) -> bool:
        """It reads one record a page, from places that nothing names, as a "next page" link is read."""
        return self.anchor is None and not (self.named or self.labelled)

    @cached_property
    def _is_standard(self) -> bool:
        return all(not column.unit and column.decimal_mark == "." for column in self.columns)

    def standardised(self, values: Values) -> Values:
        """The values as another site must be asked for them: with their headings' units and a decimal point."""
        if self._is_standard:
            return values
        return tuple(
            clarified(f"{value} {c.unit}" if c.unit and value[-1:].isdigit() else value, c.decimal_mark)
            for value, c in zip(values, self.columns, strict=True)
        )

    def with_mark(self, field: int, mark: Mark) -> "Pattern":
        column = replace(self.columns[field], decimal_mark=mark)
        return replace(self, columns=(*self.columns[:field], column, *self.columns[field + 1 :]))

    def is_complete(self, values: Values) -> bool:
        return len(values) - values.count("") == len(self.shown)

    @property
    def url_prefix(self) -> str:
        return max((clue.value for clue in self.binding if clue.kind == "url"), key=len, default="/")

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Pattern":
        data = frozen(data)
        columns = tuple(_column(column) for column in data["columns"])
        clues = {name: tuple(Clue(*clue) for clue in data[name]) for name in ("scope", "binding")}
        return cls(**{**data, **clues, "columns": columns})


def _column(data: dict[str, Any]) -> Column:
    readers = {name: tuple(map(_reader, data[name])) for name in ("readers", "witnesses")}
    return Column(**{**data, **readers, "shape": Shape(**data["shape"])})


def _reader(data: dict[str, Any]) -> Reader:
    clues = {name: tuple(Clue(*clue) for clue in data[name]) for name in ("clues", "hints")}
    return Reader(**{**data, **clues, "unit": Unit(*data["unit"]), "cut": Cut(**data["cut"])})
