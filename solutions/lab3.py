"""Lab 3: a reference solution."""

import random
from collections import Counter
from itertools import permutations

WORTH = {"A": 1, "J": 10, "Q": 10, "K": 10} | {number: number for number in range(2, 11)}


def score(hand):
    hard = sum(WORTH[card] for card in hand)
    soft = "A" in hand and hard <= 11
    return hard + 10 * soft, soft


def is_natural(hand):
    return len(hand) == 2 and score(hand)[0] == 21


def settle(player, dealer):
    mine, theirs = score(player)[0], score(dealer)[0]
    if is_natural(player):
        return 0 if is_natural(dealer) else 1.5
    if is_natural(dealer) or mine > 21:
        return -1
    if theirs > 21 or mine > theirs:
        return 1
    return 0 if mine == theirs else -1


def dealer_busts(hand, shoe):
    total, soft = score(hand)
    if total >= 17:
        return float(total > 21)
    chances = [
        dealer_busts([*hand, card], shoe[:at] + shoe[at + 1 :]) for at, card in enumerate(shoe)
    ]
    return sum(chances) / len(shoe)


def scorer_is_right(total):
    for _ in range(500):
        hand = random.choices([*WORTH, *"AAAAAA"], k=random.randint(2, 8))
        least, given = sum(WORTH[card] for card in hand), list(hand)
        answer = total(given)
        assert given == hand, "the hand is left alone"
        assert answer in (least, least + 10 * ("A" in hand)), "at most one ace counts 11"
        assert answer <= 21 or answer == least, "no ace busts a hand"
        assert "A" not in hand or answer > 11, "an ace counts 11 if it can"
    return True


def shuffle_is_fair(shuffle):
    counts = Counter(tuple(shuffle([1, 2, 3, 4])) for _ in range(1200))
    if set(counts) != set(permutations([1, 2, 3, 4])):
        return False
    return all(10 < count < 100 for count in counts.values())  # 50, give or take 7


def policy(view):
    total, up = view.total, 11 if view.up_card == "A" else view.up_card
    if view.soft:
        doubles = {13: [6], 14: [5, 6], 15: [5, 6], 16: [4, 5, 6], 17: range(3, 7), 18: range(2, 7)}
        hits = total <= 17 or (total == 18 and up >= 9)
    else:
        doubles = {9: range(3, 7), 10: range(2, 10), 11: range(2, 12)}
        hits = total <= 11 or (total <= 16 and up >= 7) or (total == 12 and up <= 3)
        hopeless = {15: [10, 11], 16: [9, 10, 11], 17: [11]}
        if "surrender" in view.legal and up in hopeless.get(total, []):
            return "surrender"
    if "double" in view.legal and up in doubles.get(total, []):
        return "double"
    return "hit" if hits else "stand"
