"""Worker processes for parsing and learning. They take bytes and return values.

The standard pool breaks as a whole when one worker dies, has no deadline for a task, and leaves
its workers behind after `kill -9`. Here each thread owns one process and replaces it at need.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from time import sleep
from typing import Any, TypeVar

In = TypeVar("In")
Out = TypeVar("Out")

DEADLINE = 300  # seconds for one input
_KEPT_TASKS = 4
_MAX_WORKERS = 8
# glibc would hand each page's tree back to the system, and fault it in again for the next.
_ALLOCATOR = {"MALLOC_TRIM_THRESHOLD_": str(32 << 20), "MALLOC_MMAP_THRESHOLD_": str(8 << 20)}


@dataclass(frozen=True)
class Failure:
    """Stands in for the result of an input that raised, overran or killed its worker."""

    cause: str


class InterruptedWorkError(Exception):
    """The pool was closed while work was waiting."""


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MAX_WORKERS)


def attempt(task: Callable[[In], Out], item: In) -> Out | Failure:
    try:
        return task(item)
    except Exception as error:  # noqa: BLE001 - one bad page must not end the run
        return Failure(str(error) if isinstance(error, ValueError) else f"{type(error).__name__}: {error}")


def _dumps(value: object) -> bytes:
    return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)


class _Worker:
    def __init__(self, modules: Sequence[str] = ()) -> None:
        imports = ", ".join([__name__, *modules])
        program = f"import sys; sys.path[:] = sys.argv[1:]; import {imports}; {__name__}.serve({os.getpid()})"
        # A session of its own keeps the terminal's Ctrl-C away from the worker.
        self.process = subprocess.Popen(
            [sys.executable, "-c", program, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            env={**_ALLOCATOR, **os.environ},
        )
        with suppress(ImportError, AttributeError, OSError):  # on Linux, a batch then crosses in one piece
            import fcntl

            fcntl.fcntl(self.process.stdin or 0, fcntl.F_SETPIPE_SZ, 1 << 20)
        self._tasks: deque[bytes] = deque(maxlen=_KEPT_TASKS)

    def run(self, task: bytes, items: bytes) -> list[Any]:
        """A task may be large and slow to set up, so the worker keeps the last few."""
        assert self.process.stdin and self.process.stdout
        kept = next((n for n, other in enumerate(self._tasks) if other is task), None)
        if kept is None:
            self._tasks.append(task)
        pickle.dump((task if kept is None else kept, items), self.process.stdin, pickle.HIGHEST_PROTOCOL)
        self.process.stdin.flush()
        results: list[Any] = pickle.load(self.process.stdout)
        return results

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()

    def discard(self) -> None:
        self.stop()
        for pipe in (self.process.stdin, self.process.stdout):
            with suppress(OSError):
                assert pipe
                pipe.close()


class Workers:
    """A pool of processes. With `count` 0, tasks run in the calling thread.

    The workers import `modules` at once, while the caller is still setting up.
    """

    def __init__(self, count: int, modules: Sequence[str] = ()) -> None:
        self.count = count
        self._idle = deque(_Worker(modules) for _ in range(count))
        self._all = set(self._idle)
        self._threads = ThreadPoolExecutor(max(count, 1), thread_name_prefix="worker")
        self._pickles: deque[tuple[object, bytes]] = deque(maxlen=_KEPT_TASKS)
        self.closed = False

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def submit(self, task: Callable[[In], Out], items: Sequence[In]) -> Future[list[Out | Failure]]:
        if self.closed:
            raise InterruptedWorkError
        # Both are pickled now: the caller goes on using their patterns, whose cached properties change them.
        return self._threads.submit(self._run, self._pickled(task), _dumps(items))

    def _pickled(self, task: object) -> bytes:
        data = next((data for other, data in tuple(self._pickles) if other is task), None)
        if data is None:
            self._pickles.append((task, data := _dumps(task)))
        return data

    def map(self, jobs: Iterable[tuple[Callable[[In], Out], Sequence[In]]]) -> Iterator[list[Out | Failure]]:
        """Each job's results, in order. Only a few jobs are taken ahead, so memory stays flat."""
        waiting: deque[Future[list[Out | Failure]]] = deque()
        for task, items in jobs:
            if not self.count:
                yield [attempt(task, item) for item in items]
                continue
            waiting.append(self.submit(task, items))
            if len(waiting) > 2 * self.count:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()

    def _run(self, task: bytes, batch: bytes, tries: int = 3) -> list[Any]:
        if self.closed:
            raise InterruptedWorkError
        worker = self._idle.popleft()
        try:
            return worker.run(task, batch)
        except (EOFError, OSError, pickle.UnpicklingError):
            worker.discard()
            overran = worker.process.returncode == -getattr(signal, "SIGALRM", 0)
            if self.closed:
                raise InterruptedWorkError from None
            self._all.discard(worker)
            self._all.add(worker := _Worker())
        finally:
            self._idle.append(worker)
        # Either something killed the worker, or an input did. Alone, each input shows which.
        items = pickle.loads(batch)
        if len(items) == 1 and (overran or tries == 1):
            return [Failure(f"took over {DEADLINE} s" if overran else "crashed the parser")]
        return [result for item in items for result in self._run(task, _dumps([item]), tries - (len(items) == 1))]

    def close(self) -> None:
        self.closed = True
        for worker in list(self._all):
            worker.stop()
        self._threads.shutdown()
        for worker in self._all:
            worker.discard()


def serve(parent: int) -> None:
    """The loop of a worker process."""

    def watch_parent() -> None:
        while os.getppid() == parent:
            sleep(0.2)
        os._exit(1)

    gc.freeze()
    gc.disable()  # learning makes many small objects and frees them at its end, so collecting waits for the reply
    threading.Thread(target=watch_parent, daemon=True).start()
    requests, replies, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    tasks: deque[Callable[[Any], Any]] = deque(maxlen=_KEPT_TASKS)
    alarm = getattr(signal, "alarm", lambda _: 0)  # its default action ends the process even inside the parser
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            task, items = pickle.load(requests)
            if not isinstance(task, int):
                tasks.append(task := pickle.loads(task))
            results = []
            for item in pickle.loads(items):
                alarm(DEADLINE)
                results.append(attempt(tasks[task] if isinstance(task, int) else task, item))
            alarm(0)
            replies.write(_dumps(results))
            replies.flush()
            if gc.get_count()[0] > 50_000:
                gc.collect()
    os._exit(0)
