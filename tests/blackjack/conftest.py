import csv

import pytest

from nndl_cards.blackjack import Rules, solve


@pytest.fixture(scope="session")
def six_decks():
    return solve(Rules(surrender=True))


@pytest.fixture(scope="session")
def infinite():
    return solve(Rules(decks=None, surrender=True))


@pytest.fixture(scope="session")
def reference(shared):
    def read(name):
        with (shared / "blackjack" / f"{name}.csv").open(encoding="utf-8") as file:
            return list(csv.DictReader(file))

    return read


@pytest.fixture(scope="session")
def bold():
    """A policy that takes every action often, and depends on every part of a cell."""

    def policy(view):
        if "split" in view.legal and view.up_card != 9:
            return "split"
        if "surrender" in view.legal and view.total == 15:
            return "surrender"
        if "double" in view.legal and view.total in (9, 11, 13):
            return "double"
        return (
            "hit" if view.total < (19 if view.soft else 13 + 4 * (view.up_card == 10)) else "stand"
        )

    return policy


@pytest.fixture(scope="session")
def agrees():
    """Whether a figure is within about four standard errors of an Estimate."""
    return lambda estimate, value: abs(estimate.value - value) < estimate.high - estimate.low
