"""Sample players. A policy is any function from a view to an action."""

from nndl_cards.blackjack.game import View


def coin_flip(view: View) -> str:
    """Hit with probability one half."""
    return "hit" if view.rng.random() < 0.5 else "stand"


def never_bust(view: View) -> str:
    """Hit at 11 or less, where no card can bust the hand."""
    return "hit" if view.total <= 11 else "stand"


def copy_dealer(view: View) -> str:
    """Hit at 16 or less, as the dealer does."""
    return "hit" if view.total <= 16 else "stand"
