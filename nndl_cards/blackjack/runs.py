"""What the two simulators share: checking a run, cutting it into chunks, and adding them up."""

from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

from nndl_cards.blackjack.record import join
from nndl_cards.blackjack.results import Results
from nndl_cards.blackjack.rules import MAX_PLAYERS, Rules, check_rules
from nndl_cards.core import parallel
from nndl_cards.core.errors import InputError, check_whole

CARDS_A_HAND = 2.85  # a little more than most policies use


class Run(NamedTuple):
    """`length` is a number of shoes if `in_shoes`, and of rounds if not."""

    rules: Rules
    players: int
    length: int
    in_shoes: bool

    @property
    def rounds_a_shoe(self) -> int:
        """A guess, which is good enough to size a chunk by."""
        cards = self.rules.cut_card if self.rules.decks else 0
        return 1 + int(cards / (CARDS_A_HAND * (self.players + 1)))


def check_run(rounds: int | None, shoes: int | None, players: int, rules: Rules) -> Run:
    check_rules(rules)
    if (rounds is None) == (shoes is None):
        raise InputError("Say how long to play: give either rounds or shoes, and not both.")
    length = check_whole("rounds", rounds) if shoes is None else check_whole("shoes", shoes)
    return Run(rules, check_whole("players", players, most=MAX_PLAYERS), length, rounds is None)


def play_in_parts(
    play: Callable[[Run, int], Results],
    run: Run,
    hands_a_chunk: int,
    seed: int | None,
    workers: int,
    executor: Executor | None,
) -> Results:
    """Give `play` each part of the run with a seed of its own, and add up what it returns."""
    size = max(1, hands_a_chunk // run.players // (run.rounds_a_shoe if run.in_shoes else 1))
    work = partial(_play_part, play, run)
    parts = parallel.in_chunks(work, run.length, size, seed, workers, executor)
    results = next(parts)
    records = [results.record] if results.record else []
    for part in parts:
        results.add(part)
        records += [part.record] if part.record else []
    if records:
        results.record = join(records)
    return results


def _play_part(play: Callable[[Run, int], Results], run: Run, length: int, seed: int) -> Results:
    return play(run._replace(length=length), seed)
