import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nndl_cards import IllegalAction, InputError
from nndl_cards.doudizhu import Deal, RandomBot, RuleBot, play_out
from nndl_cards.doudizhu.bots import decide
from nndl_cards.doudizhu.cards import DECK, in_order, shuffled_deck, without

seeds = st.integers(0, 2**32)


def acted(deal, *actions):
    for action in actions:
        deal.act(action)
    return deal


def stacked(first, second=""):
    """A deck that gives seat 0 the 20 cards `first`, and seat 1 at least `second`."""
    return first[:17] + second + without(DECK, first + second) + first[17:]


@pytest.mark.parametrize(
    ("bids", "landlord"), [((3,), 2), ((1, 3), 0), ((1, 0, 0), 2), ((1, 2, 0), 0), ((0, 0, 1), 1)]
)
def test_the_highest_bidder_takes_three_cards_and_leads(bids, landlord):
    view = acted(Deal(0, first_bidder=2), *bids).view()
    assert (view.landlord, view.seat, len(view.hand), view.last) == (landlord, landlord, 20, None)


def test_three_passes_end_the_deal_with_no_score():
    deal = acted(Deal(0), 0, 0, 0)
    assert (deal.over, deal.landlord, deal.points) == (True, None, (0, 0, 0))
    with pytest.raises(IllegalAction, match="over"):
        deal.act(1)


@pytest.mark.parametrize("bid", [1, 2, 4, -1, "3", 3.0, None])
def test_a_bid_must_pass_or_go_higher(bid):
    with pytest.raises(IllegalAction, match=r"\[0, 3\]"):
        acted(Deal(0), 2, bid)


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        (["pass"], "cannot pass"),
        (["D"], "lacks"),
        (["34"], "not a move"),
        ([None], "as text"),
        (["7", "88"], "does not beat"),
        (["7", "pass", "pass", "pass"], "cannot pass"),
    ],
)
def test_an_illegal_move_is_explained_and_changes_nothing(actions, cause):
    deal = acted(Deal(0, landlord=0, deck=stacked(DECK[:20])), *actions[:-1])
    before = deal.view()
    with pytest.raises(IllegalAction, match=cause):
        deal.act(actions[-1])
    assert deal.view() == before


@pytest.mark.parametrize(
    ("first", "second", "moves", "points"),
    [
        # A spring, with a bomb and the rocket: 3 doubled three times.
        ("3456789SJQKA222255XD", "", "3456789SJQKA - - 2222 - - XD - - 55", (48, -24, -24)),
        # The peasants play a card, and four with two is no bomb.
        ("3456789SJQK2222556XD", "4", "3 4 - X - - 456789SJQK - - 222255 - - D - - 6", (6, -3, -3)),
        # An anti-spring: the landlord makes only the opening lead.
        (
            "33344455566677788899",
            "3456789SJQKAAAA22"[:17],
            "3 A - - 3456789SJQKA - - AA - - 22",
            (-12, 6, 6),
        ),
    ],
)
def test_the_stake(first, second, moves, points):
    deal = acted(Deal(0, deck=stacked(first, second)), 3, *moves.replace("-", "pass").split())
    assert (deal.over, deal.points) == (True, points)


@given(seeds, st.lists(st.sampled_from([RandomBot(), RuleBot()]), min_size=3, max_size=3))
def test_cards_are_conserved_and_scores_sum_to_zero(seed, bots):
    deal = Deal(seed)
    while not deal.over:
        deal.act(decide(bots[deal.turn], deal.view()))
        played = "".join(move.cards for _, move in deal.history)
        face_down = deal.landlord_cards if deal.landlord is None else ""
        assert in_order("".join(deal.hands) + played + face_down) == DECK
    assert sum(deal.points) == 0
    assert deal.landlord is None or deal.points[deal.hands.index("")] > 0


@given(seeds, st.integers(0, 40))
def test_a_view_never_leaks_a_hidden_card(seed, turns):
    """Swap the hidden cards about and replay the same actions: the view must be the same."""
    rng = random.Random(seed)
    deck = shuffled_deck(rng)
    deal, actions = Deal(1, deck=deck), []
    while len(actions) < turns and not deal.over:
        actions.append(rng.choice(deal.view().legal))
        deal.act(actions[-1])
    hidden = []
    for seat in {0, 1, 2} - {deal.turn}:
        played = "".join(move.cards for by, move in deal.history if by == seat)
        places = list(range(17 * seat, 17 * seat + 17))
        for card in played:
            places = [p for p in places if p != next((q for q in places if deck[q] == card), -1)]
        hidden += places
    hidden += [51, 52, 53] if deal.landlord is None else []
    cards = list(deck)
    for place, source in zip(hidden, rng.sample(hidden, len(hidden))):
        cards[place] = deck[source]
    ours, other = deal.view(), acted(Deal(1, deck="".join(cards)), *actions).view()
    assert ours[:-1] == other[:-1] and ours.rng.getstate() == other.rng.getstate()


def test_a_kept_view_is_frozen():
    deal = Deal(3, landlord=1)
    view = deal.view()
    before = repr(tuple(view))
    play_out(deal, [RuleBot()] * 3)
    assert repr(tuple(view)) == before and hash(view)
    with pytest.raises(AttributeError):
        view.hand = "XD"


def test_a_deck_must_be_whole():
    with pytest.raises(InputError, match="54 cards"):
        Deal(deck=DECK[1:] + "D")
