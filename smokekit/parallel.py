"""Work on every core, with results in order and memory bounded."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

WORKERS = min(8, os.cpu_count() or 1)

Result = TypeVar("Result")


def in_order(
    jobs: Iterable[Callable[[], Result]], workers: int = WORKERS, ahead: int = 0
) -> Generator[Result, None, None]:
    """Run jobs on threads. Few are taken ahead of their turn, as each may hold whole pictures."""
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for job in jobs:
            pending.append(pool.submit(job))
            if len(pending) > (ahead or 2 * workers):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
