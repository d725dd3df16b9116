"""A card is two letters, its rank and then its suit: "As" is the ace of spades, "Td" a ten."""

import re
from collections.abc import Iterable, Sequence
from numbers import Integral

from nndl_cards.core.errors import InputError, brief

RANKS = "23456789TJQKA"
SUITS = "cdhs"
DECK = tuple(rank + suit for rank in RANKS for suit in SUITS)
NUMBER = {card: number for number, card in enumerate(DECK)}  # 4 * rank + suit, twos first
RANK = {card: RANKS.index(card[0]) for card in DECK}  # 0 for a two, 12 for an ace

Cards = tuple[str, ...]
CardsLike = str | Iterable[str] | Iterable[int]

_ALL_CARDS = frozenset(DECK)
_RESPELL = str.maketrans("♣♦♥♠", SUITS, " \t\r\n,\ufe0f")


def parse_cards(cards: CardsLike) -> Cards:
    """Read cards from text, or from a list of cards or of their numbers.

    >>> parse_cards("As kd,10h7C"), parse_cards([0, 51])
    (('As', 'Kd', 'Th', '7c'), ('2c', 'As'))
    """
    if isinstance(cards, (tuple, list)) and _are_parsed(cards):
        return tuple(cards)
    if not isinstance(cards, Iterable):
        raise InputError(f'Expected cards, such as "As Kd", not {brief(cards)}.')
    if isinstance(cards, str):
        cards = re.findall("10.|..?", cards.translate(_RESPELL))
    parsed = tuple(map(_parse_card, cards))
    if not _are_parsed(parsed):
        twice = next(card for card in parsed if parsed.count(card) > 1)
        raise InputError(f"{twice} is there twice, but a deck has only one. Change one of them.")
    return parsed


def _are_parsed(cards: Sequence[object]) -> bool:
    try:
        return len(_ALL_CARDS.intersection(cards)) == len(cards)
    except TypeError:  # a list among the cards
        return False


def _parse_card(card: object) -> str:
    if isinstance(card, str):
        spelled = card.translate(_RESPELL).replace("10", "T").capitalize()
        if spelled in NUMBER:
            return spelled
    elif isinstance(card, Integral) and 0 <= int(card) < len(DECK):
        return DECK[int(card)]
    raise InputError(
        f"{brief(card)} is not a card. Write a rank ({RANKS}) and then a suit ({SUITS}), "
        'as in "As", or give a number from 0 to 51.'
    )
