"""Time rivals in one run, on one BLAS thread. Import this before numpy."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

for setting in "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS":
    os.environ[setting] = "1"


def race(rivals: dict[str, tuple[Callable[[], object], int]], unit: str, rounds: int = 5) -> None:
    """Print each rival's speed, and how many times as fast the first one is.

    A rival is a function and the number of `unit`s that one call does. They take turns, so that
    a busy spell on the machine slows all alike, and the clock is this process's CPU time.
    """
    speeds: dict[str, list[float]] = {name: [] for name in rivals}
    for _ in range(rounds):
        for name, (work, count) in rivals.items():
            start = time.process_time()
            work()
            speeds[name].append(count / (time.process_time() - start))
    ours = next(iter(rivals))
    for name, speed in speeds.items():
        line = f"  {name:34}{statistics.median(speed):>14,.1f} {unit}/s"
        if name != ours:
            ratios = [mine / theirs for mine, theirs in zip(speeds[ours], speed)]
            line += f"   ours is {statistics.median(ratios):.2f}x"
            line += f" ({min(ratios):.2f} to {max(ratios):.2f} in {rounds} rounds)"
        print(line, flush=True)


def peak_megabytes(code: str) -> float:
    """The most memory that a fresh Python holds while it runs `code`. Linux only."""
    report = "\nprint(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    printed = subprocess.check_output([sys.executable, "-c", code + report], text=True)
    return int(printed.split()[-1]) * 1024 / 1e6
