"""Cut a long run into chunks, and run them here, on several cores or on a cluster.

The chunks and their seeds do not depend on who runs them, so neither does the result.
"""

import io
import pickle
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from importlib.util import find_spec
from typing import Any, TypeVar

from nndl_cards.core.errors import InputError, check_whole
from nndl_cards.core.seeds import derive, settle

Job = TypeVar("Job")
Result = TypeVar("Result")

JOBS_IN_FLIGHT = 64  # enough to keep a small cluster busy, few enough to keep memory flat


def chunks(total: int, size: int, seed: int | None) -> Iterator[tuple[int, int]]:
    """Cut `total` pieces of work into (count, seed) jobs of at most `size` pieces."""
    seed = settle(seed)
    return ((min(size, total - at), derive(seed, "chunk", at)) for at in range(0, total, size))


def run(
    work: Callable[[Job], Result],
    jobs: Iterable[Job],
    workers: int = 1,
    executor: Executor | None = None,
) -> Iterator[Result]:
    """Yield `work(job)` for each job, in order. One worker means this process, and no other."""
    workers = check_whole("workers", workers)
    if executor is not None:
        yield from _in_order(executor, work, jobs, JOBS_IN_FLIGHT)
    elif workers == 1:
        yield from map(work, jobs)
    else:
        _check_portable(work)
        with process_pool(workers) as pool:
            yield from _in_order(pool, work, jobs, 2 * workers)


def process_pool(workers: int) -> Executor:
    """Worker processes, started afresh as on Windows and macOS so that all systems act alike."""
    from nndl_cards.core.pool import Pool  # here, since a browser has no multiprocessing

    return Pool(workers)


def progress(items: Iterable[Result], total: int, label: str = "") -> Iterable[Result]:
    """Show a progress bar, if stderr is a terminal and tqdm is installed."""
    if not (sys.stderr and sys.stderr.isatty() and find_spec("tqdm")):
        return items
    from tqdm import tqdm

    return tqdm(items, total=total, desc=label, leave=False, delay=1)


def _in_order(
    executor: Executor, work: Callable[[Job], Result], jobs: Iterable[Job], ahead: int
) -> Iterator[Result]:
    waiting: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            waiting.append(executor.submit(work, job))
            if len(waiting) >= ahead:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()


class _PortablePickler(pickle.Pickler):
    """Refuses what was typed into a REPL or notebook, which a worker could not import."""

    def reducer_override(self, thing: Any) -> Any:
        typed_in = not hasattr(sys.modules["__main__"], "__file__")
        if typed_in and getattr(thing, "__module__", None) == "__main__":
            raise pickle.PicklingError(f"{thing!r} is not in a file")
        return NotImplemented


def _check_portable(work: Callable[..., object]) -> None:
    try:
        _PortablePickler(io.BytesIO()).dump(work)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise InputError(
            f"This run cannot be sent to other processes ({error}). Define your function or "
            "class at the top level of a .py file and import it, or use workers=1."
        ) from None
