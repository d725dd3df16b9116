"""Cards and decks. Suits do not matter, so a card is "A" or a number from 2 to 10."""

import re
from collections.abc import Iterable

from nndl_cards.core.errors import InputError, brief, check_whole

Card = int | str
Cards = tuple[Card, ...]

RANKS: Cards = ("A", 2, 3, 4, 5, 6, 7, 8, 9, 10)
SUIT: Cards = (*RANKS, 10, 10, 10)  # the jack, queen and king are tens
POINTS = {card: points for points, card in enumerate(RANKS, start=1)}  # with an ace as 1
NAMES = {str(card): card for card in RANKS} | dict.fromkeys("TJQK", 10)
MAX_DECKS = 1000  # few enough that their cards can be counted in 16 bits


def parse_card(name: object) -> Card:
    """One card, from its number or its name in either case."""
    card = NAMES.get(str(name).strip().upper())
    if card is None:
        raise InputError(f"{brief(name)} is not a card. Use A, 2 to 10, T, J, Q or K.")
    return card


def parse_cards(cards: str | Iterable[Card]) -> Cards:
    """Cards from text or from a list.

    >>> parse_cards("A K 5") == parse_cards("a,10,5") == parse_cards(["A", "Q", 5]) == ("A", 10, 5)
    True
    """
    if not isinstance(cards, Iterable):
        raise InputError(f"Expected cards, such as ['A', 9] or 'A 9', not {brief(cards)}.")
    names = re.findall(r"1\d|[^\s,]", cards) if isinstance(cards, str) else cards
    return tuple(map(parse_card, names))


def make_decks(num_decks: int) -> list[Card]:
    """The cards of `num_decks` decks, in order."""
    return list(SUIT) * 4 * check_whole("num_decks", num_decks, most=MAX_DECKS)
