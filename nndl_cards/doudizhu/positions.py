"""What a network that learns from outcomes sees: the position that a move would lead to.

Every input answers a yes-or-no question. A number is asked about as a thermometer: "at least 1?
at least 2?" and so on. Players go by role: the landlord, the next seat, and the seat after that.
"""

from collections.abc import Sequence

import numpy as np

from nndl_cards.doudizhu.cards import DECK, RANKS, without
from nndl_cards.doudizhu.features import counts, thermometer
from nndl_cards.doudizhu.game import BidView, View
from nndl_cards.doudizhu.rules import PASS, SHAPES
from nndl_cards.doudizhu.turns import count, turns_of_all

INPUTS = 365
BID_INPUTS = 125
ROLES = (0, 1, 2)
KINDS = {kind: number for number, kind in enumerate([*SHAPES, "rocket"])}
WIDTHS = [*(shape.width for shape in SHAPES.values()), 5]  # no rank is held five times
CARDS_LEFT = (1, 2, 3, 4, 5, 6, 7, 9, 11, 13, 15, 17)
NEVER = len(RANKS)  # stands for a rank, where a player has let none go by


def encode_moves(views: Sequence[View]) -> np.ndarray:
    """A row of INPUTS answers for each legal move of each view, in order."""
    role = np.array([(view.seat - view.landlord) % 3 for view in views], dtype=np.int8)
    cards_left = np.array([_by_role(view, view.cards_left) for view in views], dtype=np.int8)
    played, declined, shown, leader = zip(*map(_remember, views))
    gone = counts([cards for three in played for cards in three]).reshape(len(views), 3, -1)
    hand = counts([view.hand for view in views])
    unseen = counts([DECK]) - hand - gone.sum(axis=1, dtype=np.int8)
    others = ~_which(role, ROLES)[:, :, None]
    before = [
        _which(role, ROLES),
        thermometer(unseen),
        _at_least(_bombs(unseen), (1, 2, 3)),
        counts(shown) > 0,
        others & (gone > 0),
        others & _at_least(cards_left, CARDS_LEFT),
        others & ~_at_least(np.array(declined), (4, 7, 9, 11, 12, 13, 14)).reshape(-1, 3, 14),
    ]

    # From here on there is a row for each move. `of` is the view that it belongs to.
    of = np.repeat(np.arange(len(views), dtype=np.intp), [len(view.legal) for view in views])
    spent = counts([move.cards for view in views for move in view.legal])
    to_beat = [move if move.cards else view.last or PASS for view in views for move in view.legal]
    kind = np.array([KINDS[move.kind] for move in to_beat], dtype=np.int8)
    rank = np.array([move.rank for move in to_beat], dtype=np.int8)
    size = np.array([len(move.cards) for move in to_beat], dtype=np.int8)
    owner = np.where(count(spent) > 0, role[of], np.array(leader, dtype=np.int8)[of])
    above = _above(unseen)
    on_the_table = [
        _which((owner - role[of]) % 3, ROLES),
        (owner == 0) == (role[of] == 0),  # whether our side holds the lead
        _which(kind, list(KINDS.values())),
        _at_least(rank, range(1, 15)),
        _at_least(size, (2, 5, 6, 7, 9)),
        _at_least(above[of, np.take(WIDTHS, kind) - 1, rank], (1, 2, 3, 5, 8)),
        others[of, :, 0] & (cards_left[of] == size[:, None]),  # who could go out on it
        others[of, :, 0] & (cards_left[of] < size[:, None]),  # who cannot follow it
    ]
    after = on_the_table + _hand_left(hand[of] - spent, above[of])
    return np.hstack([_side_by_side(before)[of], _side_by_side(after)])


def encode_bids(views: Sequence[BidView]) -> np.ndarray:
    """A row of BID_INPUTS answers for each view: about its hand, and the bids before it."""
    hand = counts([view.hand for view in views])
    earlier = np.array([(*view.bids, -1, -1)[:2] for view in views], dtype=np.int8)
    return _side_by_side(
        [*_hand_left(hand, _above(counts([DECK]) - hand)), _which(earlier, (0, 1, 2))]
    )


def _hand_left(held: np.ndarray, above: np.ndarray) -> list[np.ndarray]:
    """The cards that a move leaves: what they are, their shape, and how near the top they rank."""
    solos, pairs = held == 1, held >= 2
    return [
        thermometer(held),
        _at_least(count(held), CARDS_LEFT),
        _at_least(turns_of_all(held), range(1, 11)),
        _at_least(count(solos), range(1, 7)),
        _at_least(count(held == 2), range(1, 5)),
        _at_least(count(held == 3), (1, 2, 3)),
        _at_least(_bombs(held), (1, 2)),
        *(_at_least(count(held * (above[:, 0] <= few)), (1, 2, 3, 4)) for few in (0, 1, 2, 4)),
        *(_at_least(count(pairs & (above[:, 1] <= few)), (1, 2)) for few in (0, 1, 2)),
        _at_least(count(solos & (above[:, 0] > 0)), (1, 2, 3)),
        _at_least(count((held == 2) & (above[:, 1] > 0)), (1, 2, 3)),
    ]


def _remember(view: View) -> tuple[list[str], list[list[int]], str, int]:
    """What a careful player keeps in mind, by role.

    That is the cards each has played; the lowest solo and pair of the other side that each has let
    go by; the landlord's three cards that may still be in hand; and who holds the lead.
    """
    played, declined = ["", "", ""], [[NEVER, NEVER], [NEVER, NEVER], [NEVER, NEVER]]
    leader, rank, size = 0, 0, 0
    for turn, (_, move) in enumerate(view.history):
        role = turn % 3
        if move.cards:
            played[role] += move.cards
            leader, rank, size = role, move.rank, len(move.cards)
        elif size <= 2 and 0 in (role, leader) and rank < declined[role][size - 1]:
            declined[role][size - 1] = rank
    return played, declined, without(view.landlord_cards, played[0]), leader


def _above(unseen: np.ndarray) -> np.ndarray:
    """How many unseen solos, pairs, trios and fours outrank each rank: [view, width - 1, rank]."""
    groups = unseen[:, None, :] // np.array([1, 2, 3, 4, 5], dtype=np.int8)[:, None]
    return groups[:, :, ::-1].cumsum(axis=2, dtype=np.int8)[:, :, ::-1] - groups


def _bombs(held: np.ndarray) -> np.ndarray:
    return count(held == 4) + held[:, -1] * held[:, -2]


def _by_role(view: View, by_seat: tuple[int, ...]) -> tuple[int, ...]:
    return by_seat[view.landlord :] + by_seat[: view.landlord]


def _at_least(numbers: np.ndarray, steps: Sequence[int]) -> np.ndarray:
    return numbers[..., None] >= np.array(steps, dtype=np.int8)


def _which(numbers: np.ndarray, choices: Sequence[int]) -> np.ndarray:
    return numbers[..., None] == np.array(choices, dtype=np.int8)


def _side_by_side(answers: Sequence[np.ndarray]) -> np.ndarray:
    return np.hstack([part.reshape(len(part), -1) for part in answers])
