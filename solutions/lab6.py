"""Lab 6: a reference solution. Its bot is meant to be beaten."""

from nndl_cards import holdem

VALUE = {rank: value for value, rank in enumerate(holdem.RANKS, start=2)}


def call_value(equity, pot, to_call):
    return equity * pot - (1 - equity) * to_call


def outs(hand, board):
    seen, wanted = [*hand, *board], ("straight", "flush", "straight flush")
    unseen = [card for card in holdem.DECK if card not in seen]
    return [card for card in unseen if holdem.rank_hand([*seen, card]).category in wanted]


def raise_to(share, pot, my_bet, to_call, min_bet, max_bet):
    wanted = my_bet + to_call + int(share * (pot + to_call))
    return min(max(wanted, min_bet), max_bet)


def folds_to_bets(history, seat):
    faced = folded = 0
    bet_on = None
    for who, street, word in history:
        if who == seat and street == bet_on and street != "preflop":
            faced += 1
            folded += word == "fold"
        if word == "bet":
            bet_on = street
    return faced, folded


def guess_equity(hand, board):
    """Roughly how often these cards beat any two."""
    low, high = sorted(VALUE[card[0]] for card in hand)
    if not board:
        if low == high:
            return 0.46 + 0.027 * high
        return 0.22 + 0.021 * high + 0.011 * low + 0.025 * (hand[0][1] == hand[1][1])
    best, on_board = holdem.rank_hand(hand + board), [VALUE[card[0]] for card in board]
    if best.strength[0] >= 3 and set(hand) & set(best.cards[:3]):
        return 0.92
    paired = [rank for rank in (high, low) if rank in on_board or low == high]
    if paired:
        return 0.85 - 0.07 * sum(rank > paired[0] for rank in on_board)
    return 0.1 + 0.02 * high


def play(view):
    equity = guess_equity(view.hand, view.board) ** (1 + (view.opponents - 1) / 3)
    if equity > (0.75 if view.to_call > view.big_blind else 0.58):
        return view.bet_pot()
    if call_value(equity - 0.04, view.pot, view.to_call) > 0:
        return view.check_or_call()
    return view.check_or_fold()
