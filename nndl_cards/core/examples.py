"""A data set kept as two arrays, which acts as the book's list of (x, y) pairs."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nndl_cards.core.errors import InputError, brief

Pair = tuple[np.ndarray, Any]


class Examples(Sequence[Pair]):
    """`inputs` has a row for each example; `labels` has a number or a row for each.

    An index gives a pair, with the input as a column. A slice, or an array of indices, gives
    Examples. `job` says what the data is for, such as its game and features; a network that
    is trained on it keeps that note.

    >>> xor = Examples([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    >>> x, y = xor[1]
    >>> x.shape, y, xor[:3]
    ((2, 1), 1, <Examples: 3 rows of 2 inputs>)
    """

    _private = False  # whether no other object can see our arrays, so that we may write to them

    def __init__(
        self, inputs: ArrayLike, labels: ArrayLike, job: dict[str, Any] | None = None
    ) -> None:
        # Training picks out rows, which is very slow unless each lies together in memory.
        self.inputs = np.ascontiguousarray(stack(inputs, "inputs[{}]"))
        self.labels = np.ascontiguousarray(stack(labels, "labels[{}]"))
        self.job = dict(job or {})
        if self.labels.shape[1] == 1:
            self.labels = self.labels[:, 0]
        if len(self.inputs) != len(self.labels):
            raise InputError(
                f"There are {len(self.inputs)} rows of inputs but {len(self.labels)} labels. "
                "Give each example one row in both; if yours are columns, transpose with .T."
            )

    def __len__(self) -> int:
        return len(self.inputs)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, int | np.integer):
            x, y = self.inputs[index], self.labels[index]
            return x.astype(float)[:, None], y.astype(float)[:, None] if y.ndim else y.item()
        self._private = False
        return Examples(self.inputs[index], self.labels[index], self.job)

    def __setitem__(self, index: int, pair: Pair) -> None:
        """Replace one pair, as `random.shuffle` does. The arrays we were given are left alone."""
        x, y = self.inputs[index], self.labels[index]
        new_x, new_y = np.reshape(pair[0], x.shape), np.reshape(pair[1], y.shape)
        self.inputs = self._writable(self.inputs, new_x)
        self.labels = self._writable(self.labels, new_y)
        self.inputs[index], self.labels[index], self._private = new_x, new_y, True

    def _writable(self, array: np.ndarray, row: np.ndarray) -> np.ndarray:
        """`array`, or a copy of it if it is shared or its type cannot hold `row`."""
        fits = np.array_equal(row.astype(array.dtype), row)
        return array.astype(array.dtype if fits else float, copy=not self._private)

    def __iter__(self) -> Iterator[Pair]:
        return (self[row] for row in range(len(self)))

    def __add__(self, other: Iterable[Pair]) -> Sequence[Pair]:
        if not (isinstance(other, Examples) and other._form() == self._form()):
            return [*self, *other]
        inputs = np.concatenate([self.inputs, other.inputs])
        return Examples(inputs, np.concatenate([self.labels, other.labels]), self.job)

    def __radd__(self, other: Iterable[Pair]) -> list[Pair]:
        return [*other, *self]

    def _form(self) -> tuple[tuple[int, ...], ...]:
        return self.inputs.shape[1:], self.labels.shape[1:]

    def __repr__(self) -> str:
        return f"<Examples: {len(self):,} rows of {self.inputs.shape[1]} inputs>"


def stack(rows: Any, place: str) -> np.ndarray:
    """Make one matrix of `rows`, each a number, a list or a column. An array is not copied.

    `place` names a row in an error, with {} for its number.
    """
    whole = numbers(rows)
    if whole is not None and whole.ndim and is_vector(whole.shape[1:]):
        return whole.reshape(len(whole), math.prod(whole.shape[1:]))
    if isinstance(rows, str) or not isinstance(rows, Iterable):
        raise InputError(f"{place.format(':')} is {brief(rows)}. Give a row for each example.")
    vectors = [vector(row, place.format(number)) for number, row in enumerate(rows)]
    for number, row in enumerate(vectors):
        if len(row) != len(vectors[0]):
            raise InputError(
                f"{place.format(number)} has {len(row)} numbers, but {place.format(0)} has "
                f"{len(vectors[0])}. Make every row the same length."
            )
    return np.array(vectors) if vectors else np.empty((0, 0))


def vector(value: Any, place: str) -> np.ndarray:
    """A number, a list, a row or a column, as a flat array."""
    array = numbers(value)
    if array is None:
        raise InputError(f"{place} is {brief(value)}. Encode it as a number or a list of numbers.")
    if not is_vector(array.shape):
        raise InputError(
            f"{place} has shape {array.shape}, but should be one column. "
            f"Flatten it with .reshape({array.size}, 1)."
        )
    return array.ravel()


def numbers(value: Any) -> np.ndarray | None:
    """`value` as an array of real numbers, or None if it is ragged or holds anything else."""
    try:
        array = np.asarray(value)
        if array.dtype == object:
            array = np.asarray(array.tolist())
    except ValueError:
        return None
    return array if array.dtype.kind in "biuf" else None


def is_vector(shape: tuple[int, ...]) -> bool:
    return sum(length != 1 for length in shape) <= 1
