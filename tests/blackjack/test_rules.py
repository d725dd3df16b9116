from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nndl_cards import InputError
from nndl_cards.blackjack import SIMPLE, Rules, ace_values, is_soft, total_up
from nndl_cards.blackjack.rules import dealer_must_hit, legal_actions

hands = st.lists(st.sampled_from(["A"] * 4 + list(range(2, 11))), max_size=10)


def ways(hand):
    return list(product(*([1, 11] if card == "A" else [card] for card in hand)))


@given(hands)
def test_total_is_the_best_way_to_count_the_aces(hand):
    totals = {sum(way) for way in ways(hand)}
    assert total_up(hand) == max((t for t in totals if t <= 21), default=min(totals))


@given(hands, st.randoms())
def test_order_does_not_matter(hand, rng):
    assert total_up(rng.sample(hand, len(hand))) == total_up(hand)


@given(hands)
def test_a_hand_is_soft_when_exactly_one_ace_counts_eleven(hand):
    elevens = {way.count(11) for way in ways(hand) if sum(way) == total_up(hand)}
    assert elevens == {1 if is_soft(hand) else 0}


@pytest.mark.parametrize("aces", range(14))
def test_ace_values_are_every_total_that_is_not_bust(aces):
    assert ace_values(aces) == sorted({sum(way) for way in ways(["A"] * aces) if sum(way) <= 21})


def test_any_number_of_aces():
    assert (ace_values(21), ace_values(22), ace_values(10**9)) == ([21], [], [])
    assert total_up(["A"] * 500) == 500
    with pytest.raises(InputError, match="num_aces"):
        ace_values(-1)


def test_totals_that_others_got_wrong():
    assert (total_up([9, 2, "A", 7, "A"]), total_up(["A", "A", "A", 6])) == (20, 19)
    assert (total_up(["J", "Q", "A"]), total_up([])) == (21, 0)


@pytest.mark.parametrize(
    ("hand", "stands", "hits"),
    [((10, 6), True, True), (("A", 6), False, True), (("A", 6, 10), False, False)],
)
def test_the_dealer_and_soft_17(hand, stands, hits):
    assert dealer_must_hit(hand, Rules()) == stands
    assert dealer_must_hit(hand, Rules(hit_soft_17=True)) == hits


@pytest.mark.parametrize(
    ("hand", "held", "rules", "extra"),
    [
        ((8, 8), 1, Rules(surrender=True), ("double", "split", "surrender")),
        ((8, 8), 2, Rules(surrender=True), ("double", "split")),
        ((8, 8), 4, Rules(), ("double",)),
        ((8, 8), 2, Rules(double_after_split=False), ("split",)),
        ((8, 3), 2, Rules(double=False, double_after_split=True), ()),
        ((8, 8), 1, SIMPLE, ()),
        ((6, 6, "A"), 1, Rules(surrender=True), ()),
    ],
)
def test_legal_actions(hand, held, rules, extra):
    assert legal_actions(hand, held, rules) == ("hit", "stand", *extra)


@pytest.mark.parametrize(
    "setting",
    [
        {"decks": 0},
        {"decks": 1.5},
        {"payout": -1},
        {"payout": float("nan")},
        {"payout": "3:2"},
        {"max_hands": 0},
        {"cut_card": -1},
        {"cut_card": 52, "decks": 1},
        {"surrender": "no"},
    ],
)
def test_impossible_rules_are_refused_by_name(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        Rules(**setting)


def test_rules_hold_plain_values():
    assert repr(Rules(np.int8(6), np.False_, np.float64(1.5), 1)) == repr(Rules())
