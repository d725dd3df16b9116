import random
from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nndl_cards import InputError
from nndl_cards.holdem import CATEGORIES, DECK, Pot, rank_hand, share_pots, side_pots

# Small decks too, in which the rare categories are common.
DECKS = [DECK, DECK[:16] + DECK[-4:], DECK[::4] + DECK[1:20:4], DECK[-16:]]
sevens = st.sampled_from(DECKS).flatmap(st.permutations).map(lambda cards: cards[:7])

LADDER = [
    ("7c 5d 4h 3s 2c", "high card"),
    ("Ac Kd Qh Js 9c", "high card"),
    ("2c 2d 5h 4s 3c", "pair"),
    ("Ac Ad Kh Qs Jc", "pair"),
    ("3c 3d 2h 2s 4c", "two pair"),
    ("3c 3d 2h 2s Ac", "two pair"),
    ("4c 4d 2h 2s 3c", "two pair"),
    ("2c 2d 2h 4s 3c", "three of a kind"),
    ("5c 4d 3h 2s Ac", "straight"),
    ("6c 5d 4h 3s 2c", "straight"),
    ("Ac Kd Qh Js Tc", "straight"),
    ("7c 5c 4c 3c 2c", "flush"),
    ("2c 2d 2h As Ac", "full house"),
    ("3c 3d 3h 2s 2c", "full house"),
    ("2c 2d 2h 2s 3c", "four of a kind"),
    ("5c 4c 3c 2c Ac", "straight flush"),
    ("Ac Kc Qc Jc Tc", "straight flush"),
]


def test_each_rung_of_the_ladder_beats_the_one_before():
    ranks = [rank_hand(cards) for cards, _ in LADDER]
    assert [rank.category for rank in ranks] == [category for _, category in LADDER]
    assert all(low < high for low, high in zip(ranks, ranks[1:]))


@pytest.mark.parametrize(
    "cards, best",
    [
        ("Qc Kd Ah 2s 3c", "AKQ32"),  # no straight goes round the corner
        ("9c 9d 8h 8s 2c 2d Kh", "9988K"),
        ("9c 9d 8h 8s 7c 7d 2h", "99887"),
        ("9c 9d 9h 8s 8c 8d Ah", "99988"),
        ("2c 2d 2h 2s 3c 3d Ah", "2222A"),
        ("Ac 2c 3c 4c 5c 6d 7h", "5432A"),
        ("Ac 2d 3c 4c 5h 6d Kh", "65432"),
    ],
)
def test_the_best_five_come_in_order_of_importance(cards, best):
    assert "".join(card[0] for card in rank_hand(cards).cards) == best


@given(sevens, st.permutations("cdhs"), st.randoms())
def test_order_and_suit_names_do_not_matter(cards, suits, rng):
    renamed = [card[0] + suits["cdhs".index(card[1])] for card in rng.sample(cards, 7)]
    assert rank_hand(renamed) == rank_hand(cards)
    assert hash(rank_hand(renamed)) == hash(rank_hand(cards))


@given(sevens)
def test_seven_cards_equal_the_best_of_their_fives(cards):
    rank = rank_hand(cards)
    assert rank == max(map(rank_hand, combinations(cards, 5))) == rank_hand(rank.cards)
    assert set(rank.cards) <= set(cards)


@given(sevens)
def test_another_card_never_lowers_a_hand(cards):
    assert rank_hand(cards[:5]) <= rank_hand(cards[:6]) <= rank_hand(cards)


@pytest.mark.parametrize("count", [0, 4, 8])
def test_a_hand_has_five_to_seven_cards(count):
    with pytest.raises(InputError, match=f"five to seven cards.*has {count}"):
        rank_hand(DECK[:count])


@given(st.lists(st.integers(1, 9), min_size=2, max_size=6), st.data())
def test_pots_agree_with_awarding_one_chip_at_a_time(paid, data):
    seats = range(len(paid))
    live = sorted(data.draw(st.sets(st.sampled_from(seats))) | {paid.index(max(paid))})
    ranks = dict(zip(live, data.draw(st.permutations(live))))
    expected = dict.fromkeys(live, 0)
    for chips in paid:
        for chip in range(1, chips + 1):
            expected[max((seat for seat in live if paid[seat] >= chip), key=ranks.get)] += 1
    assert share_pots(side_pots(paid, live), ranks) == expected


def test_pots_with_the_same_winners_are_split_as_one():
    pots = [Pot(5, (0, 1, 2)), Pot(3, (0, 1))]
    assert share_pots(pots, {0: 1, 1: 1, 2: 0}) == {0: 4, 1: 4, 2: 0}


@pytest.mark.slow
def test_the_counts_of_all_five_card_hands():
    ranks = Counter(map(rank_hand, combinations(DECK, 5)))
    counts = [sum(n for rank, n in ranks.items() if rank.category == name) for name in CATEGORIES]
    assert counts == [1302540, 1098240, 123552, 54912, 10200, 5108, 3744, 624, 40]
    assert len(ranks) == 7462


@pytest.mark.slow
def test_the_order_is_phevaluators():
    peer = pytest.importorskip("phevaluator")
    rng = random.Random(1)
    hands = [rng.sample(DECKS[n % 7 % 4], 5 + n % 3) for n in range(100_000)]
    pairs = sorted({(rank_hand(hand), -peer.evaluate_cards(*hand)) for hand in hands})
    assert all(a[0] < b[0] and a[1] < b[1] for a, b in zip(pairs, pairs[1:]))
