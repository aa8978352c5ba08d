"""A relation's fields, and what the user has declared about them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from dipre_spider.extraction.frozen import frozen
from dipre_spider.extraction.meanings import FieldType

MAX_FIELDS = 12


@dataclass(frozen=True)
class Schema:
    """`key` numbers the fields that identify a row; `per_site` those that each site has its own value for."""

    fields: tuple[str, ...]
    key: tuple[int, ...] = ()
    per_site: tuple[int, ...] = ()
    types: tuple[FieldType, ...] = ()
    declared: tuple[int, ...] = ()  # the fields whose type was given; the others' is inferred from the seeds

    def type_of(self, field: int) -> FieldType:
        return self.types[field] if self.types else FieldType()

    @cached_property
    def typed(self) -> tuple[int, ...]:
        """The fields whose values are compared by meaning."""
        return tuple(f for f, kind in enumerate(self.types) if kind.kind not in {"text", "url"})

    @property
    def stable(self) -> tuple[int, ...]:
        return tuple(f for f in range(len(self.fields)) if f not in self.per_site)

    @property
    def needed(self) -> tuple[int, ...]:
        """The fields that a site must show. With a key, it may lack any other."""
        return self.key or self.stable

    @property
    def literal(self) -> tuple[int, ...]:
        """The needed fields that are spelled alike on every site."""
        return tuple(f for f in self.needed if f not in self.typed) or self.needed

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Schema":
        return cls(**{**frozen(data), "types": tuple(FieldType(**kind) for kind in data["types"])})
