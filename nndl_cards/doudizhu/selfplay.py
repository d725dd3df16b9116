"""A network plays all three seats, and each finished game becomes examples for it to learn from.

Many deals are played side by side, so that the network weighs all their moves as one matrix.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nndl_cards.core.estimates import Tally
from nndl_cards.core.examples import Examples
from nndl_cards.core.seeds import derive
from nndl_cards.doudizhu.bots import RuleBot
from nndl_cards.doudizhu.game import SEATS, Deal, View
from nndl_cards.doudizhu.positions import encode_moves
from nndl_cards.network import Network

CURIOSITY = 0.02  # noise on the values, so that nearly best moves get tried
WHIM = 0.02  # the chance of a move picked at random, so that all moves do
TRUST_IN_RESULT = 0.6  # 1 learns from wins and losses alone; less leans on later values too


class Choice(NamedTuple):
    position: np.ndarray  # the inputs for the move that was made
    value: float  # the network's chance of winning after it
    best_value: float  # and after the move that it liked best


def self_play(net: Network, games: int, seed: int) -> Examples:
    """Play `games` games. Each move that was chosen is an input, with its worth as the label."""
    deals = [Deal(derive(seed, number), landlord=0) for number in range(games)]
    choices = _play(net, deals, [SEATS] * games, np.random.default_rng(seed))
    positions, labels = [], []
    for deal, by_seat in zip(deals, choices):
        for seat in SEATS:
            positions += [choice.position for choice in by_seat[seat]]
            labels += worths(by_seat[seat], won=deal.points[seat] > 0)
    return Examples(np.array(positions), np.array(labels, dtype=np.float32))


def worths(choices: Sequence[Choice], won: bool) -> list[float]:
    """What each of one player's choices turned out to be worth, as a chance of winning.

    The last is worth the result: 1 or 0. An earlier one is worth what the network saw at that
    player's next turn, plus a share of the surprise that was still to come. This is TD(lambda).
    The result alone would do, as in DouZero, but it is noisier and needs more games.
    """
    backwards, worth = [], float(won)
    for choice in reversed(choices):
        backwards.append(worth)
        worth = choice.best_value + TRUST_IN_RESULT * (worth - choice.value)
    return backwards[::-1]


def trial(net: Network, deals: int, seed: int) -> Tally:
    """The network's wins against RuleBot, with the sides swapped as in `match`."""
    games = [Deal(derive(seed, number), landlord=0) for number in [*range(deals)] * 2]
    _play(net, games, [(0,)] * deals + [(1, 2)] * deals, rng=None)
    wins = Tally()
    for as_landlord, as_peasants in zip(games, games[deals:]):
        wins.add(((as_landlord.points[0] > 0) + (as_peasants.points[0] < 0)) / 2)
    return wins


def _play(
    net: Network,
    deals: Sequence[Deal],
    seats: Sequence[Sequence[int]],
    rng: np.random.Generator | None,
) -> list[list[list[Choice]]]:
    """Finish the deals, with `net` in its `seats` of each. It explores only if given an `rng`."""
    choices: list[list[list[Choice]]] = [[[], [], []] for _ in deals]
    waiting = dict.fromkeys(range(len(deals)))
    while waiting := {n: view for n in waiting if (view := _next_choice(deals[n], seats[n]))}:
        positions = encode_moves(list(waiting.values()))
        values = net.feedforward(positions.astype(np.float32).T)[0]
        appeal = values if rng is None else values + CURIOSITY * rng.gumbel(size=len(values))
        start = 0
        for number, view in waiting.items():
            rows = slice(start, start := start + len(view.legal))
            pick = int(appeal[rows].argmax())
            if rng is not None and view.rng.random() < WHIM:
                pick = view.rng.randrange(len(view.legal))
            seen = values[rows].tolist()
            choice = Choice(positions[rows.start + pick], seen[pick], max(seen))
            choices[number][view.seat].append(choice)
            deals[number].act(view.legal[pick])
    return choices


def _next_choice(deal: Deal, seats: Sequence[int]) -> View | None:
    """Play on until one of `seats` has more than one move to choose from, or the deal ends."""
    while not deal.over:
        view = deal.view()
        assert isinstance(view, View)
        if len(view.legal) > 1 and view.seat in seats:
            return view
        deal.act(view.legal[0] if len(view.legal) == 1 else RuleBot().play(view))
    return None
