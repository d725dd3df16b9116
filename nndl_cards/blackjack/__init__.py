"""Blackjack: the game in which a network can be compared with the known right answer.

The house wins in the long run, and nothing here is advice to gamble.

Read cards.py, rules.py and game.py first: they are the whole game.
"""

from nndl_cards.blackjack.bots import coin_flip, copy_dealer, never_bust
from nndl_cards.blackjack.cards import make_decks, parse_cards
from nndl_cards.blackjack.game import Deal, View, play_round
from nndl_cards.blackjack.rules import ACTIONS, SIMPLE, Rules, ace_values, is_soft, total_up

__all__ = [
    "ACTIONS",
    "SIMPLE",
    "Deal",
    "Rules",
    "View",
    "ace_values",
    "coin_flip",
    "copy_dealer",
    "is_soft",
    "make_decks",
    "never_bust",
    "parse_cards",
    "play_round",
    "total_up",
]
