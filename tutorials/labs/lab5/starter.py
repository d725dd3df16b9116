"""Lab 5. Hold'em: ranking and side pots. The handout is lab5.md.

Replace each `raise NotImplementedError` with your answer, and run: nndl-cards lab check
A card is its rank and then its suit, such as "As" or "Td". Seats are numbered from 0, clockwise.
"""

VALUE = {rank: value for value, rank in enumerate("23456789TJQKA", start=2)}


def rank_five(cards):
    """(category, ranks) for five cards, so that the better hand has the greater pair of them."""
    raise NotImplementedError


def winners(hands, board):
    """The seats whose two cards make the best hand with the five of the board."""
    raise NotImplementedError


def omaha_winners(hands, board):
    """The same for Omaha: exactly two of a player's four cards, and three from the board."""
    raise NotImplementedError


def side_pots(paid, folded):
    """A list of (chips, the seats that can win them), with the main pot first."""
    raise NotImplementedError


def split_pot(chips, winners, button, seats):
    """What each of the `seats` seats takes when `winners` share a pot."""
    raise NotImplementedError


def payout(paid, strengths, button):
    """What each seat takes from all the pots. A seat that folded has the strength None."""
    raise NotImplementedError


if __name__ == "__main__":  # your own experiments go here; the check does not run them
    print(rank_five(["7h", "As", "7c", "Kd", "2s"]))
