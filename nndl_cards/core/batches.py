"""Serve a data set to a network in batches, each a matrix with a column for each example."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from nndl_cards.core.checks import Data, check_data, targets
from nndl_cards.core.examples import Examples

Method = TypeVar("Method", bound=Callable[..., Any])

BLOCK = 1000  # rows gathered at once: enough to hide numpy's overhead, few enough for the cache


def takes_batches(method: Method) -> Method:
    """Mark a method that takes a whole matrix of examples as readily as one column.

    A replacement written in the book's way has no mark, so it is given one example at a time.
    """
    method.takes_batches = method  # type: ignore[attr-defined]
    return method


def all_take_batches(*methods: Callable[..., Any]) -> bool:
    """Whether each method has the mark itself, and not a copy made by `functools.wraps`."""
    for method in methods:
        if getattr(method, "takes_batches", None) is not getattr(method, "__func__", method):
            return False
    return True


class Batch(Examples):
    """Examples that have been checked already, with each label as its target row."""

    def __init__(self, inputs: np.ndarray, labels: np.ndarray) -> None:
        self.inputs, self.labels, self.job = inputs, labels, {}


def as_batch(pairs: Data, sizes: Sequence[int]) -> Batch:
    """A mini-batch, checked unless it came from `cut`."""
    if isinstance(pairs, Batch):
        return pairs
    checked = check_data(pairs, sizes, "mini_batch")
    return Batch(checked.inputs, targets(checked.labels, sizes[-1]))


def shuffle(order: np.ndarray, rng: np.random.Generator | None) -> None:
    """Shuffle row numbers in place: with `rng`, or else as the book shuffles its list."""
    if rng is None:
        random.shuffle(order.data)  # type: ignore[arg-type]
    else:
        rng.shuffle(order)


def cut(data: Examples, order: np.ndarray, size: int, outputs: int) -> Iterator[Batch]:
    """Cut the rows of `data`, taken in `order`, into batches. The last may be smaller."""
    step = size * max(1, BLOCK // size)
    for start in range(0, len(order), step):
        rows = order[start : start + step]
        inputs = data.inputs.take(rows, axis=0).astype(float, copy=False)
        labels = targets(data.labels[rows], outputs)
        for k in range(0, len(rows), size):
            yield Batch(inputs[k : k + size], labels[k : k + size])


def outputs_and_targets(
    feedforward: Callable[[np.ndarray], np.ndarray], data: Examples, outputs: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield what the network gives and what it should give, as matrices, a block at a time."""
    for batch in cut(data, np.arange(len(data)), BLOCK, outputs):
        if all_take_batches(feedforward):
            yield feedforward(batch.inputs.T), batch.labels.T
        else:
            yield np.hstack([feedforward(x) for x, _ in batch]), batch.labels.T
