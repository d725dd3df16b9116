"""The solver as a plain recursion that remembers its answers. Read this before solver.py.

It gives the same values, many times more slowly. Hands are kept in order, so that the same cards
are looked up and not worked out again. As in odds.py, a gain or loss counts as 0 where the dealer
has a natural, and the hole card is drawn last, which does not change the odds.
"""

from collections import defaultdict
from functools import cache

from nndl_cards.blackjack.cards import RANKS, SUIT, Card, Cards
from nndl_cards.blackjack.rules import Rules, count, dealer_must_hit, legal_actions
from nndl_cards.blackjack.solver import mean_resplits
from nndl_cards.blackjack.strategy import in_order


class PlainSolver:
    """Values against one up card. `other` is the card that a split gave to the other hand."""

    def __init__(self, up_card: Card, rules: Rules) -> None:
        self.up_card, self.rules = up_card, rules
        self.shoe = {card: 4 * SUIT.count(card) * (rules.decks or 1) for card in RANKS}
        self.dealer, self.value = cache(self._dealer), cache(self._value)

    def values(self, hand: Cards) -> dict[str, float]:
        """The value of each legal action, once the dealer has peeked."""
        hand = in_order(hand)
        legal = legal_actions(hand, 1, self.rules)
        return {action: self.value(action, hand, ()) / self.live(hand) for action in legal}

    def draws(self, gone: Cards) -> list[tuple[Card, float]]:
        """Each card that can come next, and its chance, with the up card and `gone` dealt."""
        gone = (self.up_card, *gone) if self.rules.decks else ()
        size = sum(self.shoe.values()) - len(gone)
        left = ((card, there - gone.count(card)) for card, there in self.shoe.items())
        return [(card, there / size) for card, there in left if there > 0]

    def live(self, gone: Cards) -> float:
        """The chance that the dealer has no natural."""
        return sum(p for card, p in self.draws(gone) if count((self.up_card, card))[0] < 21)

    def _dealer(self, drawn: Cards, gone: Cards) -> dict[int, float]:
        """The chance of each final total but a natural, for a dealer who has `drawn` these."""
        hand = (self.up_card, *drawn)
        if not dealer_must_hit(hand, self.rules):
            total = count(hand)[0]
            return {} if total == 21 and len(hand) == 2 else {min(total, 22): 1.0}
        totals: dict[int, float] = defaultdict(float)
        for card, p in self.draws(drawn + gone):
            for total, chance in self.dealer(in_order((*drawn, card)), gone).items():
                totals[total] += p * chance
        return totals

    def _value(self, action: str, hand: Cards, other: Cards) -> float:
        gone, total = in_order(hand + other), count(hand)[0]
        if total > 21:
            return -self.live(gone)
        if action == "stand":
            ends = self.dealer((), gone if self.rules.decks else ()).items()
            return sum(p * (1 if end > 21 else (total > end) - (total < end)) for end, p in ends)
        if action == "surrender":
            return -0.5 * self.live(gone)
        if action == "split":
            return self.split(hand[0])
        longer = [(in_order((*hand, card)), p) for card, p in self.draws(gone)]
        if action == "double":
            return 2 * sum(p * self.value("stand", cards, other) for cards, p in longer)
        return sum(p * self.play(cards, 1, other) for cards, p in longer)

    def play(self, cards: Cards, held: int, other: Cards) -> float:
        """The value of the action that would be best for these cards if they were not split."""
        legal = [action for action in legal_actions(cards, held, self.rules) if action != "split"]
        hand = in_order(cards)
        best = max(legal, key=lambda action: self.value(action, hand, ()), default="stand")
        return self.value(best, hand, other)

    def split(self, card: Card) -> float:
        """Two hands of one card. Each resplit, where it pays, trades a pair for two more."""
        pair = (card, card)
        one_card = sum(p * self.play((card, two), 2, (card,)) for two, p in self.draws(pair))
        if "split" not in legal_actions(pair, 2, self.rules):
            return 2 * one_card
        gain = max(0.0, 2 * one_card - self.play(pair, 2, (card,)))
        return 2 * one_card + gain * mean_resplits(card, self.up_card, self.rules)
