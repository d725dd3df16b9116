"""The score of a Game."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from nndl_cards.core.tables import format_table

Bankrolls = list[tuple[int, tuple[float, ...]]]  # so far: the hands played, and each bot's chips


class Standing(NamedTuple):
    """How one bot stands."""

    name: str
    seat: int
    hands: int  # that it was dealt
    stack: int
    rebuys: int
    winnings: int  # its stack, less all the chips that the bank gave it
    faults: int  # illegal actions and errors
    reason: str  # for the first of them
    removed: bool


@dataclass(frozen=True)
class Standings(Sequence[Standing]):
    """A Standing for each bot, in the order that they were given, after this many `hands`."""

    rows: tuple[Standing, ...]
    hands: int
    bankrolls: Bankrolls

    @property
    def names(self) -> list[str]:
        return [row.name for row in self.rows]

    @property
    def winnings(self) -> list[int]:
        return [row.winnings for row in self.rows]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: Any) -> Any:
        return self.rows[index]

    def __repr__(self) -> str:
        rows = sorted(self.rows, key=lambda row: -row.winnings)
        table = [("bot", "hands", "stack", "rebuys", "winnings")] + [
            (row.name, f"{row.hands:,}", f"{row.stack:,}", f"{row.rebuys:,}", f"{row.winnings:+,}")
            for row in rows
        ]
        return "\n".join([format_table(table), *fault_lines(rows)])


def fault_lines(rows: Iterable[Any]) -> Iterator[str]:
    """A line for each bot that went wrong."""
    for row in rows:
        if row.removed:
            yield f"{row.name} was removed. {row.reason}"
        elif row.faults:
            yield f"{row.name} went wrong {row.faults:,} time(s). The first: {row.reason}"
