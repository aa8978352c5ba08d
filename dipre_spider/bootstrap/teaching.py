"""What the user has said about a relation."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from dipre_spider.bootstrap.tasks import Look
from dipre_spider.extraction.folding import row_key
from dipre_spider.extraction.patterns import Pattern, Values
from dipre_spider.extraction.schema import Schema


@dataclass(frozen=True)
class Teaching:
    """All that the user has said: the rows to start from, and verdicts on rows and patterns."""

    schema: Schema
    seeds: Sequence[Values]
    rejected: Collection[str] = ()
    verdicts: Sequence[tuple[Pattern, bool]] = ()  # the latest first
    accepted: Sequence[tuple[Values, str]] = ()  # among the seeds, those that are rows even if no page shows them

    @property
    def keyed_seeds(self) -> dict[str, Values]:
        keyed = {row_key(seed): seed for seed in sorted(self.seeds, reverse=True)}
        return {key: keyed[key] for key in sorted(keyed) if key not in self.rejected}

    @property
    def first_look(self) -> Look:
        return Look(tuple(self.keyed_seeds.values()), self.schema.literal)
