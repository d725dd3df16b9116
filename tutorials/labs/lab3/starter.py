"""Lab 3. Blackjack. The handout is lab3.md.

Replace each `raise NotImplementedError` with your answer, and run: nndl-cards lab check
A card is a number from 2 to 10, or "J", "Q", "K" or "A". A hand is a list of cards.
"""

from nndl_cards import blackjack

TABLE = blackjack.Rules(decks=None, hit_soft_17=True, max_hands=1, surrender=True)


def score(hand):
    """(total, soft): the hand's best total, and whether an ace in it counts as 11."""
    raise NotImplementedError


def settle(player, dealer):
    """What a bet of 1 wins when the round ends with these hands: 1.5, 1, 0 or -1."""
    raise NotImplementedError


def dealer_busts(hand, shoe):
    """The exact chance that a dealer who holds `hand` busts, drawing from the list `shoe`."""
    raise NotImplementedError


def scorer_is_right(total):
    """Test the function `total(hand)`. Return True if it seems right, and False if not."""
    raise NotImplementedError


def shuffle_is_fair(shuffle):
    """Test the function `shuffle(cards)`. Return True if it seems fair, and False if not."""
    raise NotImplementedError


def policy(view):
    """One of `view.legal`: "hit", "stand", and on the first two cards "double" or "surrender"."""
    raise NotImplementedError


if __name__ == "__main__":  # your own experiments go here; the check does not run them
    print(score(["A", 6]))
    print(blackjack.expected_return(policy, TABLE))
