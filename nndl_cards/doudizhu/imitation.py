"""How well does a bidder copy a log? `auctions` asks the other question: what does it earn?"""

import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nndl_cards.core.estimates import Estimate, proportion
from nndl_cards.core.examples import Examples
from nndl_cards.core.files import FilePath
from nndl_cards.core.seeds import derive
from nndl_cards.doudizhu.bidders import Bidder
from nndl_cards.doudizhu.bots import Bot
from nndl_cards.doudizhu.features import FEATURES
from nndl_cards.doudizhu.game import BidView
from nndl_cards.doudizhu.labels import RULES, bidding_data, labelled_hands
from nndl_cards.doudizhu.rules import legal_bids
from nndl_cards.workbench import fast


class Imitator(NamedTuple):
    name: str
    bidder: Bidder
    accuracy: Estimate
    baseline: float


def imitators(epochs: int, seed: int) -> Iterator[Imitator]:
    """Train the book's network on the bundled logs, with each rule and each set of features."""
    for rule in RULES:
        for features, inputs in FEATURES.items():
            training_data, test_data = bidding_data(rule, features)
            net = fast.Network([inputs, 20, 4], seed=derive(seed, rule, features))
            net.SGD(training_data, epochs, 20, 1, verbose=False)
            accuracy = proportion(net.evaluate(test_data), len(test_data))
            name = f"rule {rule}, {features}"
            yield Imitator(name, Bidder(net), accuracy, majority(training_data, test_data))


def majority(training_data: Examples, test_data: Examples) -> float:
    """The accuracy of always answering the commonest training label."""
    return float(np.mean(test_data.labels == np.bincount(training_data.labels).argmax()))


def first_bid(bidder: Bot, hand: str) -> int:
    return bidder.bid(BidView(hand, 0, (), legal_bids(()), random.Random(0)))


def agreement(bidder: Bot, path: FilePath) -> tuple[Estimate, float]:
    """How often a bidder and a file agree on whether to call, and the majority baseline."""
    hands, bids, _ = labelled_hands(path, rule=3)
    same = sum((first_bid(bidder, hand) > 0) == (bid > 0) for hand, bid in zip(hands, bids))
    passes = bids.count(0) / len(bids)
    return proportion(same, len(bids)), max(passes, 1 - passes)
