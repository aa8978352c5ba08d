"""The pages that the rounds work on, wherever they are kept, and the running of tasks over them."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from dipre_spider import __version__
from dipre_spider.bootstrap.tasks import Learn, Look, Read
from dipre_spider.bootstrap.workers import Failure, Workers
from dipre_spider.extraction.documents import Document, digest, pack, unpack
from dipre_spider.extraction.patterns import Pattern
from dipre_spider.extraction.probe import Sighting
from dipre_spider.extraction.reading import Row

Out = TypeVar("Out")

_BATCH_BYTES = 3_000_000
_BATCH_PAGES = 100


class Ref(NamedTuple):
    """One version of one page. `order` is a hash that sorts pages the same way on every run.

    The crawl notes in `cleared` the digest of a `Look` that found nothing here.
    """

    order: int
    id: int
    url: str
    size: int
    cleared: int | None = None
    current: bool = True


class Shelf(Protocol):
    def documents(self, refs: Sequence[Ref]) -> list[Document]: ...

    def recall(self, key: int) -> bytes | None:
        """What `remember` was given under this key, in this run or the one before."""

    def remember(self, key: int, value: bytes) -> None: ...


def task_digest(task: object) -> int:
    return digest(__version__, repr(task))


class Archive:
    """Runs tasks on workers, and skips the pages for which an equal task has an answer."""

    def __init__(self, shelf: Shelf, workers: Workers) -> None:
        self.shelf, self.workers = shelf, workers
        self.failures: dict[Ref, str] = {}

    def look(self, task: Look, refs: Sequence[Ref]) -> Iterator[tuple[Ref, list[Sighting]]]:
        key = task_digest(task)
        unsure = [ref for ref in refs if ref.cleared != key]
        return self._each(task, key, unsure, lambda found: [Sighting(*sighting) for sighting in found])

    def read(self, task: Read, refs: Sequence[Ref]) -> Iterator[tuple[Ref, list[list[Row]]]]:
        def thaw(found: Any) -> list[list[Row]]:
            return [[Row(tuple(values), *rest) for values, *rest in rows] for rows in found]

        return self._each(task, task_digest(task), refs, thaw)

    def learn(self, lessons: Sequence[tuple[Learn, list[Ref]]]) -> list[list[Pattern]]:
        keys = [digest(task_digest(task), *(ref.id for ref in refs)) for task, refs in lessons]
        memos = {key: memo for key in keys if (memo := self.shelf.recall(key))}
        new = [(key, lesson) for key, lesson in zip(keys, lessons, strict=True) if key not in memos]
        new.sort(key=lambda item: -sum(ref.size for ref in item[1][1]))  # the longest must not start last
        results = self.workers.map((task, [self.shelf.documents(refs)]) for _, (task, refs) in new)
        for (key, (_, refs)), [result] in zip(new, results, strict=True):
            if isinstance(result, Failure):
                self.failures[refs[0]] = f"learning from it failed: {result.cause}"
                memos[key] = _freeze([])
            else:
                memos[key] = _freeze([pattern.to_dict() for pattern in result])
                self.shelf.remember(key, memos[key])
        return [[Pattern.from_dict(data) for data in json.loads(unpack(memos[key]))] for key in keys]

    def _each(
        self, task: Callable[[Document], list[Out]], key: int, refs: Sequence[Ref], thaw: Callable[[Any], list[Out]]
    ) -> Iterator[tuple[Ref, list[Out]]]:
        """The pages for which the task found something, in the order given."""
        memo = self.shelf.recall(key)
        earlier = json.loads(unpack(memo)) if memo else []
        results = {version: thaw(found) if found else [] for version, found in earlier}
        del earlier
        batches = list(_batches([ref for ref in refs if ref.id not in results]))
        answers = self.workers.map((task, self.shelf.documents(batch)) for batch in batches)
        for batch, answer in zip(batches, answers, strict=True):
            for ref, result in zip(batch, answer, strict=True):
                if isinstance(result, Failure):
                    self.failures[ref] = result.cause
                else:
                    results[ref.id] = result if any(result) else []
        if batches:
            self.shelf.remember(key, _freeze([(ref.id, results[ref.id]) for ref in refs if ref.id in results]))
        return ((ref, results[ref.id]) for ref in refs if results.get(ref.id))


def _freeze(value: object) -> bytes:
    return pack(json.dumps(value, check_circular=False, separators=(",", ":")).encode())


def _batches(refs: Sequence[Ref]) -> Iterator[Sequence[Ref]]:
    """Small enough that every worker gets some, large enough that messages cost little."""
    most, start, size = min(_BATCH_PAGES, len(refs) // 8 + 1), 0, 0
    for end, ref in enumerate(refs, 1):
        size += ref.size
        if size > _BATCH_BYTES or end - start == most or end == len(refs):
            yield refs[start:end]
            start, size = end, 0


class MemoryShelf:
    """Pages held in memory, for learning without a database."""

    def __init__(self) -> None:
        self._documents: dict[int, Document] = {}

    def add(self, document: Document, size: int) -> Ref:
        ref = Ref(digest(document.packed), digest(document.url, document.packed), document.url, size)
        self._documents[ref.id] = document
        return ref

    def documents(self, refs: Sequence[Ref]) -> list[Document]:
        return [self._documents[ref.id] for ref in refs]

    def recall(self, key: int) -> None:
        return None

    def remember(self, key: int, value: bytes) -> None:
        """Nothing is asked twice within one run."""
