"""Work shared between processes, with its results in order and only a little of its input read ahead."""

from __future__ import annotations

import collections
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from promptglass.errors import LimitError
from promptglass.remarks import Remark

_Item = TypeVar("_Item")
_Answer = TypeVar("_Answer")

_BATCH_ITEMS = 500
_BATCH_SIZE = 512 * 1024

_worker_job: Callable[[Any], Any]


def map_in_order(
    work: Callable[[_Item], _Answer], items: Iterable[_Item], jobs: int, *, size: Callable[[_Item], int]
) -> Iterator[_Answer]:
    """`size` gives an item's rough length, so that large ones travel in smaller batches."""
    pool = ProcessPoolExecutor(jobs, initializer=_start_worker, initargs=(work,))
    # Not pool.map, which reads all of its input ahead.
    pending: collections.deque[Future[list[_Answer]]] = collections.deque()
    try:
        for batch in _batches(items, size):
            pending.append(pool.submit(_run_batch, batch))
            while len(pending) > 2 * jobs:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenProcessPool:
        raise LimitError(Remark("datasets.worker-lost")) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(items: Iterable[_Item], size: Callable[[_Item], int]) -> Iterator[list[_Item]]:
    batch: list[_Item] = []
    filled = 0
    for item in items:
        batch.append(item)
        filled += size(item)
        if len(batch) == _BATCH_ITEMS or filled >= _BATCH_SIZE:
            yield batch
            batch, filled = [], 0
    if batch:
        yield batch


def _start_worker(work: Callable[[Any], Any]) -> None:
    """The work arrives once for each process, not with each batch. Ctrl-C is for the parent to deal with."""
    global _worker_job
    _worker_job = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A parent that is killed cannot tell its workers, which would wait for the next batch for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_batch(batch: list[Any]) -> list[Any]:
    return list(map(_worker_job, batch))
