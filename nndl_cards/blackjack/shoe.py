"""Where a round's cards come from: a shoe of shuffled decks, or a stack in a chosen order."""

import random
from collections.abc import Iterable, Iterator

from nndl_cards.blackjack.cards import Card, make_decks, parse_card, parse_cards
from nndl_cards.core.errors import InputError


class Shoe:
    """Decks to deal from. With `decks=None` there is no end to them, so the odds never change."""

    def __init__(self, decks: int | None, cut_card: int, rng: random.Random) -> None:
        self.decks, self.cut_card, self.rng = decks, cut_card, rng
        self.full = make_decks(decks or 1)
        self.shuffle()

    def shuffle(self) -> None:
        self.cards = self.full.copy()
        self.on_table: list[Card] = []
        self.discards: list[Card] = []
        self.ran_out = False

    def draw(self) -> Card:
        """Take any card at random. That deals just as shuffling first does, and costs less."""
        if not self.cards:  # go on with the discards, or with new decks if there are none
            self.cards = self.discards or self.full.copy()
            self.discards, self.ran_out = [], True
        place = int(self.rng.random() * len(self.cards))
        if self.decks is None:
            return self.cards[place]
        card = self.cards.pop(place)
        self.on_table.append(card)
        return card

    def end_round(self) -> bool:
        """Clear the table. Shuffle if the cut card has been reached, and say whether it was."""
        self.discards += self.on_table
        self.on_table = []
        spent = len(self.discards) >= self.cut_card or self.ran_out or self.decks is None
        if spent:
            self.shuffle()
        return spent


class Stack:
    """Cards that are dealt in a chosen order."""

    def __init__(self, cards: str | Iterable[Card]) -> None:
        self.cards = cards if isinstance(cards, Iterator) else iter(parse_cards(cards))

    def draw(self) -> Card:
        for card in self.cards:
            return parse_card(card)
        raise InputError("The cards ran out before the round was over. Add more at the end.")
