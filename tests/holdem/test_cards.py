import numpy as np
import pytest

from nndl_cards import InputError
from nndl_cards.holdem import DECK, parse_cards


@pytest.mark.parametrize(
    "cards",
    ["AsTd", "As Td", " as, TD\n", "A♠ 10♦", "AS10d", ["As", "10d"], (51, 33), np.array([51, 33])],
)
def test_cards_read_the_same_however_they_are_written(cards):
    assert parse_cards(cards) == ("As", "Td")


def test_a_number_is_four_times_the_rank_plus_the_suit():
    assert DECK[:5] == ("2c", "2d", "2h", "2s", "3c") and len(set(DECK)) == 52


@pytest.mark.parametrize(
    "cards, message",
    [
        ("As Kd as", "As is there twice"),
        (("7h", "7h"), "7h is there twice"),
        ("As 1d", "'1d' is not a card"),
        ("As K", "'K' is not a card"),
        ([52], "52 is not a card"),
        ([-1], "-1 is not a card"),
        ([["As"]], "is not a card"),
        (None, "Expected cards"),
    ],
)
def test_bad_cards_are_named(cards, message):
    with pytest.raises(InputError, match=message):
        parse_cards(cards)
