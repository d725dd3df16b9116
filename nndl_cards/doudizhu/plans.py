"""How RuleBot weighs a hand: it splits the cards into moves, and adds up their burdens.

A burden of 100 is about one turn spent. The weights are our own judgement, not learned.
"""

from functools import lru_cache
from typing import NamedTuple

from nndl_cards.doudizhu.cards import JOKERS, RANK, without
from nndl_cards.doudizhu.rules import Move, moves_from, moves_of_kind

CHAINS = ("chain of solos", "chain of pairs")
# The burden of holding a solo, pair or trio, by rank. A low one costs a turn to be rid of; a
# high one wins the lead back, and so has a burden below zero.
#           3    4    5    6    7    8    9    S    J    Q    K    A    2    X    D
BURDEN = {
    1: (120, 115, 110, 105, 100, 92, 84, 74, 62, 46, 28, 0, -50, -85, -125),
    2: (115, 108, 100, 92, 84, 74, 62, 48, 32, 12, -12, -48, -125),
    3: (85, 78, 70, 62, 54, 45, 35, 24, 12, -4, -24, -70, -175),
}
CHAIN_BURDEN = 50
BOMB_BURDEN = -150
ROCKET_BURDEN = -250
BREAKING_A_CHAIN = 250


class Plan(NamedTuple):
    burden: int
    chains: tuple[Move, ...]
    loose: str  # the cards that are in no chain


@lru_cache(maxsize=20_000)
def plan(hand: str) -> Plan:
    """The lightest way to split a hand. Try each chain, and plan the rest in the same way."""
    best = Plan(_loose_burden(hand), (), hand)
    for kind in CHAINS:
        for chain in moves_of_kind(hand, kind):
            rest = plan(without(hand, chain.cards))
            total = CHAIN_BURDEN - 5 * chain.rank + rest.burden
            if total < best.burden:
                best = Plan(total, (chain, *rest.chains), rest.loose)
    return best


def burden(hand: str) -> int:
    """How hard a hand is to get rid of.

    >>> burden("3457") > burden("34567") > burden("34567D")
    True
    """
    return plan(hand).burden


def harm(hand: str, move: Move) -> int:
    """How much heavier the hand is after a move. Below zero, it is lighter."""
    loose = plan(hand).loose
    left = without(loose, move.cards)
    if len(left) + len(move.cards) == len(loose):  # the chains stay whole: no need to plan again
        return _loose_burden(left) - _loose_burden(loose)
    if move.kind in CHAINS or len(hand) <= 10:
        return burden(without(hand, move.cards)) - burden(hand)
    return BREAKING_A_CHAIN


def planned_moves(hand: str) -> list[Move]:
    """The moves that break up no chain, pair, trio or bomb of the plan."""
    _, chains, loose = plan(hand)
    whole = [
        move
        for move in moves_from(loose)
        if sum(map(loose.count, set(move.cards))) == len(move.cards)
    ]
    return [*chains, *whole]


@lru_cache(maxsize=50_000)
def _loose_burden(hand: str) -> int:
    total = ROCKET_BURDEN if JOKERS in hand else 0
    hand, trios, kickers = hand.replace(JOKERS, ""), 0, []
    for card in set(hand):
        count = hand.count(card)
        weight = BOMB_BURDEN if count == 4 else BURDEN[count][RANK[card]]
        total += weight
        if count == 3:
            trios += 1
        elif weight > 0:
            kickers.append(weight)
    return total - sum(sorted(kickers)[-trios:]) if trios else total  # a trio carries one away
