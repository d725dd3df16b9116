"""Lab 5: a reference solution."""

from collections import Counter
from itertools import combinations

VALUE = {rank: value for value, rank in enumerate("23456789TJQKA", start=2)}
GROUPS = {(4, 1): 7, (3, 2): 6, (3, 1, 1): 3, (2, 2, 1): 2, (2, 1, 1, 1): 1}


def rank_five(cards):
    counts = Counter(VALUE[card[0]] for card in cards)
    ranks = sorted(counts, key=lambda rank: (counts[rank], rank), reverse=True)
    if len(ranks) < 5:
        return GROUPS[tuple(sorted(counts.values(), reverse=True))], ranks
    if ranks == [14, 5, 4, 3, 2]:
        ranks = [5, 4, 3, 2, 1]
    flush = len({card[1] for card in cards}) == 1
    if ranks[0] - ranks[-1] == 4:
        return 8 if flush else 4, ranks[:1]
    return 5 if flush else 0, ranks


def best_seats(strengths):
    return [seat for seat, strength in enumerate(strengths) if strength == max(strengths)]


def winners(hands, board):
    return best_seats([max(map(rank_five, combinations(hand + board, 5))) for hand in hands])


def omaha_rank(hand, board):
    fives = [two + three for two in combinations(hand, 2) for three in combinations(board, 3)]
    return max(map(rank_five, fives))


def omaha_winners(hands, board):
    return best_seats([omaha_rank(hand, board) for hand in hands])


def side_pots(paid, folded):
    live = [seat for seat in range(len(paid)) if seat not in folded]
    pots, below = [], 0
    for level in sorted({paid[seat] for seat in live}):
        chips = sum(min(each, level) - min(each, below) for each in paid)
        pots.append((chips, [seat for seat in live if paid[seat] >= level]))
        below = level
    return pots


def split_pot(chips, winners, button, seats):
    share, odd = divmod(chips, len(winners))
    taken = [0] * seats
    for place, seat in enumerate(sorted(winners, key=lambda seat: (seat - button - 1) % seats)):
        taken[seat] = share + (place < odd)
    return taken


def payout(paid, strengths, button):
    folded = [seat for seat, strength in enumerate(strengths) if strength is None]
    taken = [0] * len(paid)
    for chips, seats in side_pots(paid, folded):
        best = max(strengths[seat] for seat in seats)
        sharers = [seat for seat in seats if strengths[seat] == best]
        taken = [a + b for a, b in zip(taken, split_pot(chips, sharers, button, len(paid)))]
    return taken
