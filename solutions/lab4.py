"""Lab 4: a reference solution."""

CHAINABLE = "3456789SJQKA"


def examples(rows):
    return [(row["hand"], int(row["won"])) for row in rows if row["landlord"] == "1"]


def split(rows, held_out):
    test = [(deal, player) for deal, player in rows if player in held_out]
    touched = {deal for deal, _ in test}
    return [(deal, player) for deal, player in rows if deal not in touched], test


def balanced_accuracy(guesses, labels):
    shares = []
    for kind in set(labels):
        right = [guess == label for guess, label in zip(guesses, labels) if label == kind]
        shares.append(sum(right) / len(right))
    return sum(shares) / len(shares)


def longest_run(hand):
    best = run = ""
    for rank in CHAINABLE:
        run = run + rank if rank in hand else ""
        best = max(best, run, key=len)
    return best


def longest_chain(hand):
    length = len(longest_run(hand))
    return length if length >= 5 else 0


def features(hand):
    chain = longest_run(hand) if longest_chain(hand) else ""
    left = {rank: hand.count(rank) - (rank in chain) for rank in CHAINABLE}
    lowness = {rank: len(CHAINABLE) - place for place, rank in enumerate(CHAINABLE)}
    return [
        hand.count("2"),
        hand.count("X") + 1.3 * hand.count("D"),
        hand.count("A"),
        len(chain),
        sum(hand.count(rank) == 4 for rank in CHAINABLE),
        sum(count == 3 for count in left.values()),
        sum(lowness[rank] for rank in left if left[rank] in (1, 2)),
        sum(count in (1, 2) for count in left.values()),
    ]


def best_threshold(scores, points):
    def earned(threshold):
        return sum(won for score, won in zip(scores, points) if score >= threshold)

    return max(sorted([*scores, 1.0], reverse=True), key=earned)
