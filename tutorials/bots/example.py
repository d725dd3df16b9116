"""A Hold'em bot to start from. Try it: nndl-cards holdem match example.py call random"""

from nndl_cards.holdem import View


def play(view: View):
    """Bet the pot with a pair of our own, call when that is cheap, and otherwise give up."""
    ranks = [card[0] for card in view.hand + view.board]
    paired = any(ranks.count(card[0]) > 1 for card in view.hand)
    if paired and view.to_call == 0:
        return view.bet(view.pot)
    if paired or view.to_call <= view.big_blind:
        return view.check_or_call()
    return view.check_or_fold()
