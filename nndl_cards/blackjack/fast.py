"""The game of game.py, played at thousands of tables at once.

Each number there is an array here, with a row for each table, and `rows` lists the tables that a
step applies to. A card is 1 to 10. A hand is its `hard` total, with aces as 1, and its `ace` flag.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from nndl_cards.blackjack.cards import RANKS, make_decks
from nndl_cards.blackjack.game import Policy
from nndl_cards.blackjack.record import NUMBERS, opening_totals
from nndl_cards.blackjack.results import Results, Rounds
from nndl_cards.blackjack.rules import ACTIONS, DEFAULT, Rules, legal_actions
from nndl_cards.blackjack.runs import Run, check_run, in_chunks
from nndl_cards.blackjack.strategy import Cell, cell_of, tabulate

HIT, STAND, DOUBLE, SPLIT, SURRENDER = range(len(ACTIONS))
HANDS_A_CHUNK = 500_000
MAX_TABLES = 16_000
MAX_CARDS = 4_000_000  # in all the shoes together


def simulate_fast(
    policy: Policy,
    rounds: int | None = None,
    rules: Rules = DEFAULT,
    seed: int | None = None,
    *,
    shoes: int | None = None,
    players: int = 1,
    workers: int = 1,
    executor: Executor | None = None,
) -> Results:
    """Like `simulate`, for a policy that goes by total, softness, pair, up card and legal actions.

    Any other policy is refused.
    """
    run = check_run(rounds, shoes, players, rules)
    table = tabulate(policy, rules)
    strategy = as_arrays(lambda cell: table.get(cell, "stand"), rules)  # the rest never come up
    return in_chunks(partial(play_chunk, strategy), run, HANDS_A_CHUNK, seed, workers, executor)


class Strategy(NamedTuple):
    """A policy as two arrays to look up."""

    # The action, by [stage, up card, first card, second card]. The stage is 0 before a split, 1
    # after one, and 2 once the player has all the hands that are allowed.
    two_cards: np.ndarray
    hits: np.ndarray  # whether a longer hand hits, by [up card, soft, total]


def as_arrays(choose: Callable[[Cell], str], rules: Rules) -> Strategy:
    two_cards = np.full((3, 11, 11, 11), STAND, dtype=np.int8)
    hits = np.zeros((11, 2, 32), dtype=bool)
    for up, up_card in enumerate(RANKS, start=1):
        for (stage, held), *two in product(enumerate([1, 2, rules.max_hands]), RANKS, RANKS):
            hand = tuple(two)
            if legal := legal_actions(hand, held, rules):
                action = choose(cell_of(hand, up_card, legal))
                two_cards[stage, up, NUMBERS[hand[0]], NUMBERS[hand[1]]] = ACTIONS.index(action)
        for soft, least in (False, 6), (True, 13):  # the least that three cards can make
            for total in range(least, 21):
                cell = Cell(total, soft, False, up_card, ("hit", "stand"))
                hits[up, int(soft), total] = choose(cell) == "hit"
    return Strategy(two_cards, hits)


class Shoes:
    """A shoe for each table, end to end in one array. The cards that are out lie at its front."""

    def __init__(self, tables: int, rules: Rules, rng: np.random.Generator) -> None:
        self.rules, self.rng = rules, rng
        self.shoe = np.array([NUMBERS[card] for card in make_decks(rules.decks or 1)], np.int8)
        self.cards = np.tile(self.shoe, tables)

    def shuffle(self, tables: int) -> None:
        """Start afresh at this many tables. Cards are taken at random, so none has to move."""
        self.front = np.arange(tables, dtype=np.int64) * len(self.shoe)
        self.dealt = np.zeros(tables, dtype=np.int64)
        self.discards = self.dealt.copy()
        self.ran_out = np.zeros(tables, dtype=bool)

    def draw(self, rows: np.ndarray) -> np.ndarray:
        size, dealt = len(self.shoe), self.dealt[rows]
        if self.rules.decks is None:
            return self.shoe[self.rng.integers(size, size=len(rows), dtype=np.int64)]
        if dealt.max(initial=0) == size:
            for row in rows[dealt == size]:
                self._take_back_discards(row)
            dealt = self.dealt[rows]
        top = self.front[rows] + dealt
        taken = top + (self.rng.random(len(rows)) * (size - dealt)).astype(np.int64)
        cards = self.cards[taken]
        self.cards[taken] = self.cards[top]
        self.cards[top] = cards
        self.dealt[rows] = dealt + 1
        return cards

    def _take_back_discards(self, row: int) -> None:
        """Leave out only the cards on the table. With no discards, this is a new shoe."""
        size, discards = len(self.shoe), self.discards[row]
        shoe = self.cards[self.front[row] :][:size]
        shoe[:] = np.roll(shoe, -discards)
        self.dealt[row], self.discards[row], self.ran_out[row] = (size - discards) % size, 0, True

    def end_round(self) -> None:
        """Close the tables that have reached their cut card."""
        going = (self.dealt < self.rules.cut_card) & ~self.ran_out & (self.rules.decks is not None)
        self.front, self.dealt = self.front[going], self.dealt[going]
        self.discards, self.ran_out = self.dealt.copy(), self.ran_out[going]


class Hands:
    """One hand at each of the tables `rows`."""

    def __init__(self, rows: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
        self.rows, self.hard, self.ace = rows, first + second, (first == 1) | (second == 1)

    def count(self, which: np.ndarray | slice = np.s_[:]) -> tuple[np.ndarray, np.ndarray]:
        """The totals, and 1 for each that is soft."""
        hard = self.hard[which]
        soft = (self.ace[which] & (hard <= 11)).view(np.int8)
        return hard + 10 * soft, soft

    def draw(self, which: np.ndarray, shoes: Shoes) -> None:
        cards = shoes.draw(self.rows[which])
        self.hard[which] += cards
        self.ace[which] |= cards == 1


def play_round(shoes: Shoes, strategy: Strategy, players: int, rules: Rules) -> Rounds:
    """One round at every table that is open."""
    everywhere = np.arange(len(shoes.front), dtype=np.int64)
    dealt = np.stack([shoes.draw(everywhere) for _ in range(2 * players + 2)], axis=1)
    cards = dealt.reshape(-1, 2, players + 1).swapaxes(1, 2)  # by [table, seat, first or second]
    up, hole = cards[:, -1].T  # the dealer has the last seat
    naturals = opening_totals(cards) == 21
    dealer_natural, natural = naturals[:, -1:], naturals[:, :-1]
    returns = np.where(dealer_natural, natural - 1.0, natural * rules.payout)

    standing, dealer_plays = [], np.zeros(len(up), dtype=bool)
    for seat in range(players):
        rows = np.flatnonzero(~(natural[:, seat] | dealer_natural[:, 0]))
        for at, totals, actions in play_seat(shoes, rows, up, cards[:, seat], strategy, rules):
            bets = np.where(actions == SURRENDER, 0.5, 1.0 + (actions == DOUBLE))
            totals[(totals > 21) | (actions == SURRENDER)] = -1  # below even a dealer's bust
            dealer_plays[at[totals > 0]] = True
            standing.append((seat, at, totals, bets))

    dealer, drawing = Hands(everywhere, up, hole), np.flatnonzero(dealer_plays)
    while len(drawing):
        totals, soft = dealer.count(drawing)
        drawing = drawing[totals < 17 + soft * rules.hit_soft_17]
        dealer.draw(drawing, shoes)
    dealer_totals, _ = dealer.count()
    dealer_totals[dealer_totals > 21] = 0
    for seat, at, totals, bets in standing:
        returns[at, seat] += np.sign(totals - dealer_totals[at]) * bets
    return Rounds(up, cards[:, :-1], returns)


def play_seat(
    shoes: Shoes,
    rows: np.ndarray,
    up: np.ndarray,
    cards: np.ndarray,
    strategy: Strategy,
    rules: Rules,
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Play one player's hands in turn. Yield their tables, final totals and first actions."""
    first, second, up = cards[rows, 0], cards[rows, 1], up[rows]
    held, waiting = np.ones((2, len(rows)), dtype=np.int64)  # all hands, and those not finished
    while len(rows):
        stage = (held > 1) * (1 + (held >= rules.max_hands))
        actions = strategy.two_cards[stage, up, first, second]
        hands = Hands(rows, first, second)
        hands.draw(np.flatnonzero(actions == DOUBLE), shoes)
        hitting = np.flatnonzero(actions == HIT)
        while len(hitting):
            hands.draw(hitting, shoes)
            totals, soft = hands.count(hitting)
            hitting = hitting[strategy.hits[up[hitting], soft, totals]]
        split = actions == SPLIT
        yield rows[~split], hands.count()[0][~split], actions[~split]

        held, waiting = held + split, waiting + np.where(split, 1, -1)
        more = np.flatnonzero(waiting)
        rows, first, up, held, waiting = (a[more] for a in (rows, first, up, held, waiting))
        second = shoes.draw(rows)


def play(strategy: Strategy, run: Run, seed: int) -> Rounds:
    """Play whole shoes side by side, and list their rounds as if they had come one after another.

    To stop every table after the same number of rounds would favour rounds early in a shoe, and
    hide the effect of the cut card.
    """
    per_shoe = 1 if run.in_shoes else run.rounds_a_shoe
    most = min(MAX_TABLES, MAX_CARDS // (52 * (run.rules.decks or 1)), -(-run.length // per_shoe))
    shoes = Shoes(most, run.rules, np.random.default_rng(seed))
    played, places, left, opened = [], [], run.length, 0
    while left > 0:
        tables = min(most, -(-left // per_shoe))
        shoes.shuffle(tables)
        while len(shoes.front):
            played.append(play_round(shoes, strategy, run.players, run.rules))
            places.append(opened + shoes.front)
            left -= 0 if run.in_shoes else len(shoes.front)
            shoes.end_round()
        left -= tables if run.in_shoes else 0
        opened += len(shoes.cards)
    order = np.argsort(np.concatenate(places), kind="stable")
    kept = order if run.in_shoes else order[: run.length]
    return Rounds(*(np.concatenate(column).take(kept, axis=0) for column in zip(*played)))


def play_chunk(strategy: Strategy, job: tuple[Run, int]) -> Results:
    return Results(play(strategy, *job))
