import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import pytest

from nndl_cards import InputError
from nndl_cards.core import parallel


def test_chunks_cover_the_work_with_a_seed_each():
    counts, seeds = zip(*parallel.chunks(25, 10, seed=1))
    assert (counts, len(set(seeds))) == ((10, 10, 5), 3)


def test_results_come_in_order_whoever_does_the_work():
    with ThreadPoolExecutor(3) as executor:
        for way in {}, {"workers": 2}, {"executor": executor}:
            assert list(parallel.run(abs, range(0, -99, -1), **way)) == list(range(99))


def test_jobs_are_not_all_started_at_once():
    jobs = count()
    with ThreadPoolExecutor(2) as executor:
        assert list(islice(parallel.run(abs, jobs, executor=executor), 3)) == [0, 1, 2]
    assert next(jobs) <= parallel.JOBS_IN_FLIGHT + 3


def test_work_that_cannot_reach_a_worker_is_refused_with_the_cure():
    with pytest.raises(InputError, match="workers=1"):
        list(parallel.run(lambda job: job, [1], workers=2))


def test_workers_leave_when_their_parent_is_killed():
    """They share its stdout, so the pipe closes only once they have all gone."""
    code = (
        "import os; from nndl_cards.core import parallel; pool = parallel.process_pool(2); "
        "print(pool.submit(abs, -7).result(), flush=True); os._exit(0)"
    )
    assert (
        subprocess.run(
            [sys.executable, "-c", code], capture_output=True, timeout=120
        ).stdout.strip()
        == b"7"
    )
