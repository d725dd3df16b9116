"""No-limit Texas Hold'em: rank hands, write bots, and let them compete. See docs/holdem.md.

from nndl_cards import holdem

def my_bot(view):
    return view.bet_pot() if view.hand[0][0] == view.hand[1][0] else view.check_or_fold()

holdem.match(my_bot, holdem.RandomBot(), 1000)
"""

from nndl_cards.holdem import plots
from nndl_cards.holdem.bots import CallBot, FoldBot, RaiseBot, RandomBot, RuleBot
from nndl_cards.holdem.cards import DECK, RANKS, SUITS, parse_cards
from nndl_cards.holdem.duplicate import Match, match
from nndl_cards.holdem.fast import count_categories, rank_hands
from nndl_cards.holdem.features import encode, equity_data
from nndl_cards.holdem.game import Deal
from nndl_cards.holdem.learn import NetworkBot, train
from nndl_cards.holdem.lineup import load_bot
from nndl_cards.holdem.odds import equity
from nndl_cards.holdem.phh import History, read_phh, write_phh
from nndl_cards.holdem.proxy import ProcessBot
from nndl_cards.holdem.replays import replay
from nndl_cards.holdem.rules import CATEGORIES, HandRank, Pot, rank_hand, share_pots, side_pots
from nndl_cards.holdem.standings import Standings
from nndl_cards.holdem.table import Game
from nndl_cards.holdem.tcp import Server, join
from nndl_cards.holdem.tournaments import Tournament, tournament
from nndl_cards.holdem.views import Bet, Call, Check, Fold, Result, View

__all__ = [
    "CATEGORIES",
    "DECK",
    "RANKS",
    "SUITS",
    "Bet",
    "Call",
    "CallBot",
    "Check",
    "Deal",
    "Fold",
    "FoldBot",
    "Game",
    "HandRank",
    "History",
    "Match",
    "NetworkBot",
    "Pot",
    "ProcessBot",
    "RaiseBot",
    "RandomBot",
    "Result",
    "RuleBot",
    "Server",
    "Standings",
    "Tournament",
    "View",
    "count_categories",
    "encode",
    "equity",
    "equity_data",
    "join",
    "load_bot",
    "match",
    "parse_cards",
    "plots",
    "rank_hand",
    "rank_hands",
    "read_phh",
    "replay",
    "share_pots",
    "side_pots",
    "tournament",
    "train",
    "write_phh",
]
