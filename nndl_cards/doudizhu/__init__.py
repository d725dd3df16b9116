"""Dou Dizhu, "fight the landlord": one player against two, racing to be out of cards.

Read `cards`, `rules` and `game` first. The rules as we play them are in docs/doudizhu.md.
"""

from nndl_cards.doudizhu import plots
from nndl_cards.doudizhu.auctions import compare_bidders, score_bidder
from nndl_cards.doudizhu.bidders import Bidder
from nndl_cards.doudizhu.bots import RandomBot, RuleBot, play_out
from nndl_cards.doudizhu.cards import RANKS, parse_cards, random_hand
from nndl_cards.doudizhu.features import encode
from nndl_cards.doudizhu.game import BidView, Deal, View
from nndl_cards.doudizhu.labels import bidding_data, load_bids
from nndl_cards.doudizhu.learn import train
from nndl_cards.doudizhu.learn_bids import train_bidder
from nndl_cards.doudizhu.matches import match
from nndl_cards.doudizhu.network_bot import NetworkBot
from nndl_cards.doudizhu.population import simulate
from nndl_cards.doudizhu.rules import PASS, Move, classify, legal_moves

__all__ = [
    "PASS",
    "RANKS",
    "BidView",
    "Bidder",
    "Deal",
    "Move",
    "NetworkBot",
    "RandomBot",
    "RuleBot",
    "View",
    "bidding_data",
    "classify",
    "compare_bidders",
    "encode",
    "legal_moves",
    "load_bids",
    "match",
    "parse_cards",
    "play_out",
    "plots",
    "random_hand",
    "score_bidder",
    "simulate",
    "train",
    "train_bidder",
]
