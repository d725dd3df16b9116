"""Lab 6. A bot for the class tournament. The handout is lab6.md.

Replace each `raise NotImplementedError` with your answer, and run: nndl-cards lab check
"""

from nndl_cards import holdem


def call_value(equity, pot, to_call):
    """The chips that a call gains on average, against folding, if there is no more betting."""
    raise NotImplementedError


def outs(hand, board):
    """The unseen cards that would give you a straight, a flush or a straight flush."""
    raise NotImplementedError


def raise_to(share, pot, my_bet, to_call, min_bet, max_bet):
    """Your total for the street if you raise by `share` of the pot, kept within the limits."""
    raise NotImplementedError


def folds_to_bets(history, seat):
    """(faced, folded): how often `seat` faced a bet from the flop on, and how often it folded."""
    raise NotImplementedError


def play(view):
    """Your bot: return an action, such as view.check_or_call() or view.bet_pot(0.5)."""
    raise NotImplementedError


if __name__ == "__main__":  # your own experiments go here; the check does not run them
    print(holdem.match(play, holdem.RuleBot(), 1000, on_error="raise"))
