"""Check a table's settings and a player's action at the door, so that the rules can stand alone."""

from collections.abc import Sized
from numbers import Integral
from typing import Any

from nndl_cards.core.errors import IllegalAction, InputError, brief, check_whole
from nndl_cards.holdem.views import Action, Bet, Call, Check, Fold

MAX_SEATS = 10


def check_action(action: Any, to_call: int, min_bet: int | None, max_bet: int | None) -> Action:
    """The action as it goes into the history, if it is legal within these limits."""
    if isinstance(action, Check) and to_call:
        raise IllegalAction(f"You cannot check with {to_call} to call. Call or fold.")
    if isinstance(action, (Check, Call)):
        return Call() if to_call else Check()
    if isinstance(action, Fold):
        return Fold()
    if not isinstance(action, Bet):
        given = f"The class {action.__name__}" if isinstance(action, type) else brief(action)
        raise IllegalAction(
            f"{given} is not an action. Return Fold(), Check(), Call() or Bet(to=...)."
        )
    if min_bet is None or max_bet is None:
        raise IllegalAction("You cannot raise now, so min_bet and max_bet are empty. Call or fold.")
    if not (isinstance(action.to, Integral) and min_bet <= int(action.to) <= max_bet):
        raise IllegalAction(
            f"You cannot bet to {brief(action.to)}. Bet to a whole number from {min_bet} to "
            f"{max_bet}."
        )
    return Bet(int(action.to))


def check_stacks(stacks: Any) -> tuple[int, ...]:
    """The chips at each seat, of which at least two must have some."""
    if not isinstance(stacks, Sized) or not 2 <= len(stacks) <= MAX_SEATS:
        raise InputError(
            f"stacks must list the chips of 2 to {MAX_SEATS} seats, not {brief(stacks)}."
        )
    checked = _all_chips("A stack", stacks)
    if len(checked) - checked.count(0) < 2:
        raise InputError(f"A hand needs two players with chips, but the stacks are {checked}.")
    return checked


def check_blinds(blinds: Any) -> tuple[int, int]:
    """The small blind and the big one."""
    if isinstance(blinds, Sized) and len(blinds) == 2:
        small, big = _all_chips("A blind", blinds)
        if small <= big and big > 0:
            return small, big
    raise InputError(f"blinds must be the small and then the big, as (1, 2), not {brief(blinds)}.")


def _all_chips(name: str, amounts: Any) -> tuple[int, ...]:
    if set(map(type, amounts)) == {int} and min(amounts) >= 0:  # as nearly always; this is quick
        return tuple(amounts)
    return tuple(check_whole(name, amount, least=0) for amount in amounts)
