import random
import shutil
import sys
import time
from pathlib import Path

import pytest

from nndl_cards import datasets, holdem


@pytest.fixture
def example_py():
    return datasets.bundled("bots/example.py", "tutorials")


@pytest.fixture
def example_js():
    """The command that runs the JavaScript example."""
    if not shutil.which("node"):
        pytest.skip("needs Node.js")
    return ["node", str(datasets.bundled("bots/example.js", "tutorials"))]


@pytest.fixture
def bot_file(tmp_path):
    """Write a bot's Python file, and return its path."""

    def write(code, name="bot.py"):
        (tmp_path / name).write_text(code, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def has_ended():
    """Wait for the process with this id to end, and say whether it did."""
    if sys.platform != "linux":
        pytest.skip("looks for processes in /proc")

    def wait(pid):
        for _ in range(400):
            try:
                if Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")[2].startswith(b"Z"):
                    return True
            except OSError:
                return True
            time.sleep(0.05)
        return False

    return wait


@pytest.fixture
def random_deal():
    """Play a hand at random, on uneven and often tiny stacks."""

    def play(seed):
        rng = random.Random(seed)
        stacks = [
            rng.randint(1, rng.choice([12, 60, 200]))
            for _ in range(rng.choice([2, 2, 3, 3, 4, 5, 6]))
        ]
        blinds, ante = rng.choice([(1, 2), (2, 5)]), rng.choice([0, 0, 1, 3])
        button = rng.randrange(len(stacks))
        deal = holdem.Deal(stacks, blinds=blinds, ante=ante, button=button, seed=seed)
        while not deal.over:
            view = deal.view()
            bets = [view.bet(0), view.bet(rng.randint(1, 40)), view.bet(1000)]
            deal.act(rng.choice([view.check_or_fold(), *[view.check_or_call()] * 5, *bets]))
        return deal

    return play
