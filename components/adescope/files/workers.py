"""Spreads work over processes, in order and without reading far ahead."""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from threading import Thread
from typing import Any

from ..errors import AdescopeError

_work: Callable[[Any], Iterable]  # in a worker


def map_in_processes(
    work: Callable[[Any], Iterable], tasks: Iterable, processes: int
) -> Iterator[Any]:
    """All that `work` yields for each task. Each process gets `work` once."""
    pool = ProcessPoolExecutor(processes, initializer=_start, initargs=(work,))
    pending: deque[Future] = deque()
    try:
        for task in tasks:
            pending.append(pool.submit(_do, task))
            if len(pending) > 2 * processes:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenProcessPool:
        raise AdescopeError("A worker process died, perhaps for lack of memory.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start(work: Callable[[Any], Iterable]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles it
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A forked orphan would keep the output's lock."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(task: Any) -> list:
    return list(_work(task))
