from random import Random

import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from nndl_cards import IllegalAction, InputError
from nndl_cards.holdem import DECK, Bet, Call, Check, Deal, Fold


def after(deal, *actions):
    for action in actions:
        deal.act(Bet(action) if isinstance(action, int) else action)
    return deal


def called_down(deal):
    while not deal.over:
        deal.act(Call())
    return deal.result()


def limits(deal):
    view = deal.view()
    return view.seat, view.to_call, view.min_bet, view.max_bet


def test_the_five_high_straight_beats_kings():
    assert called_down(Deal([9, 9], "As2d KhKd 3c4h5s9dJc")).winnings == (2, -2)


def test_the_board_plays():
    assert called_down(Deal([9, 9], "Ah2c Kd2d 5s6h7d8c9s")).winnings == (0, 0)


@pytest.mark.parametrize("button", [0, 1])
def test_heads_up_the_button_posts_the_small_blind_and_acts_first_only_before_the_flop(button):
    deal = Deal([50, 50], button=button)
    assert deal.players[button].bet == 1
    assert [step.seat == button for step in called_down(deal).history] == [1, 0] + [0, 1] * 3


def test_odd_chips_go_from_the_left_of_the_button():
    deal = Deal([50] * 4, "2c3c 2d3d 2h3h 4c4d AsKsQsJsTs", button=1)
    result = called_down(after(deal, 4, Call(), Call(), Fold()))
    assert deal.pot == 14 and result.winnings == (1, 0, 1, -2)  # seats 2, 0 and 1 take 5, 5, 4


def test_the_big_blind_may_raise_an_unraised_pot():
    assert limits(after(Deal([50] * 3), Call(), Call())) == (1, 0, 4, 50)


def test_a_raise_adds_at_least_the_largest_raise_of_the_street():
    deal = after(Deal([500] * 3), 10)
    assert limits(deal) == (0, 9, 18, 500)
    assert limits(after(deal, 40)) == (1, 38, 70, 500)
    assert limits(after(deal, Call(), Call())) == (0, 0, 2, 460)


def test_a_short_all_in_lets_only_those_who_have_not_acted_raise():
    deal = after(Deal([14, 100, 100]), 10, 14)
    assert limits(deal) == (1, 12, 22, 100)
    assert limits(after(deal, Call())) == (2, 4, None, None)


def test_short_all_ins_that_add_up_reopen_the_betting_only_for_those_who_face_them_all():
    deal = after(Deal([18, 100, 100, 14, 100]), 10, 14, Call(), 18, Call())
    assert limits(deal) == (2, 8, 26, 100)
    assert limits(after(deal, Call())) == (4, 4, None, None)


def test_a_short_all_in_that_opens_a_street_does_not_let_a_checker_raise():
    deal = after(Deal([100, 3, 100]), Call(), Call(), Check(), Check(), 1)
    assert limits(deal) == (2, 1, 3, 98)
    assert limits(after(deal, Call())) == (0, 1, None, None)


def test_a_short_big_blind_is_still_called_in_full():
    assert limits(Deal([100, 3, 100], blinds=(5, 10))) == (2, 10, 20, 100)


def test_blinds_that_leave_nothing_to_decide_end_the_hand():
    deal = Deal([3, 100], "AsAh 7c2d KdQd9s4h3c", blinds=(5, 10))
    assert deal.over and deal.result().stacks == (6, 97)


def test_nobody_raises_when_nobody_could_call():
    assert limits(after(Deal([100, 20]), 20)) == (0, 18, None, None)


def test_side_pots_and_an_uncalled_bet():
    deal = Deal([20, 50, 300, 80], "AsAh KsKh 7c2d QsQh 3c4d8h9sJc")
    assert called_down(after(deal, 300)).stacks == (80, 90, 220, 60)


def test_a_player_all_in_for_part_of_the_ante_wins_that_much_from_each():
    deal = Deal([50, 50, 2], "KsKh 7c2d AsAh 3c4d8h9sJc", ante=5)
    assert called_down(deal).winnings == (3, -7, 4)


def test_an_empty_seat_is_passed_over():
    deal = Deal([50, 0, 50, 50], button=0)
    assert [player.bet for player in deal.players] == [0, 0, 1, 2] and deal.turn == 0


def test_only_a_showdown_shows_cards():
    assert after(Deal([9] * 3, DECK), Fold(), Fold()).result().shown == ((), (), ())
    assert called_down(after(Deal([9] * 3, DECK), Fold())).shown == (DECK[:2], DECK[2:4], ())


@pytest.mark.parametrize(
    "action", [Check(), Bet(3), Bet(51), Bet(-4), Bet(4.5), Bet("4"), Bet(None), "call", None, Call]
)
def test_an_illegal_action_changes_nothing(action):
    deal = Deal([50, 50])
    before = deal.view()
    with pytest.raises(IllegalAction):
        deal.act(action)
    assert deal.view() == before


def test_the_history_is_plain():
    history = after(Deal([50, 50]), Call(), Call(), Bet(np.int64(4))).history
    assert [step.action for step in history] == [Call(), Check(), Bet(4)]
    assert type(history[-1].action.to) is int


def test_legal_can_be_asked_in_any_natural_way():
    legal = Deal([50, 50]).view().legal
    assert legal == (Fold(), Call(), Bet(4), Bet(50))
    assert all(wanted in legal for wanted in (Bet(17), Bet, "bet", Call, "call", Fold()))
    assert not any(wanted in legal for wanted in (Bet(3), Bet(51), Check(), Check, "check"))


def test_a_view_offers_the_nearest_legal_bet():
    view = Deal([50, 50]).view()
    assert [view.bet(0), view.bet(7.4), view.bet(99), view.bet_pot()] == [*map(Bet, (4, 7, 50, 6))]
    assert after(Deal([50, 50]), 50).view().bet(99) == Call()


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"stacks": [9]}, "2 to 10 seats"),
        ({"stacks": [9] * 11}, "2 to 10 seats"),
        ({"stacks": [9, 0]}, "two players with chips"),
        ({"stacks": [9, 1.5]}, "whole number"),
        ({"stacks": [9, -1]}, "whole number"),
        ({"blinds": (2, 1)}, "small and then the big"),
        ({"blinds": 2}, "small and then the big"),
        ({"button": 2}, "button"),
        ({"cards": "AsKs"}, "need 9 cards"),
        ({"cards": "AsKs AsQd 2c3c4c5c6c"}, "As is there twice"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(InputError, match=message):
        Deal(**{"stacks": [9, 9]} | settings)


class AnyHand(RuleBasedStateMachine):
    @initialize(
        stacks=st.lists(st.integers(1, 40), min_size=2, max_size=10),
        blinds=st.sampled_from([(1, 2), (2, 5), (0, 1), (3, 3)]),
        ante=st.integers(0, 2),
        button=st.integers(0, 9),
        seed=st.integers(0, 1000),
    )
    def start(self, stacks, blinds, ante, button, seed):
        self.stacks = stacks
        self.deal = Deal(stacks, None, blinds, ante, button % len(stacks), seed)

    @rule(choice=st.integers(0, 4), to=st.integers(0, 45))
    def act(self, choice, to):
        if self.deal.over:
            return
        legal = self.deal.view().legal
        action = legal[choice] if choice < len(legal) else Bet(to)
        if action in legal:
            self.deal.act(action)
        else:
            with pytest.raises(IllegalAction):
                self.deal.act(action)

    @invariant()
    def chips_are_conserved(self):
        players = self.deal.players
        assert [player.stack + player.paid for player in players] == self.stacks
        assert self.deal.pot == sum(player.paid for player in players)
        assert min(player.stack for player in players) >= 0

    @invariant()
    def no_view_leaks_a_card(self):
        if not self.deal.over:
            view = self.deal.view()
            assert set(cards_in(view)) == {*self.deal.hands[view.seat], *view.board}
            assert len(view.board) == {"preflop": 0, "flop": 3, "turn": 4, "river": 5}[view.street]

    def teardown(self):
        if not hasattr(self, "deal"):
            return
        for _ in range(4 * len(self.stacks)):  # every hand ends
            if not self.deal.over:
                self.deal.act(Call())
        result, players = self.deal.result(), self.deal.players
        assert sum(result.stacks) == sum(self.stacks)
        for player, won, shown in zip(players, result.winnings, result.shown):
            within_reach = sum(min(player.paid, other.paid) for other in players) - player.paid
            assert -player.paid <= won <= within_reach
            assert not player.folded or (won == -player.paid and not shown)


def cards_in(thing):
    """Every card in a view, which must hold nothing that could hide one or be changed."""
    if isinstance(thing, tuple):
        return [card for part in thing for card in cards_in(part)]
    assert thing is None or isinstance(thing, int | str | Bet | Call | Check | Fold | Random)
    return [thing] if thing in DECK else []


TestAnyHand = AnyHand.TestCase
