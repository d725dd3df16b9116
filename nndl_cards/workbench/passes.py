"""A forward and a backward pass that keep every number, for the tools that look inside."""

from typing import Any, NamedTuple

import numpy as np

from nndl_cards import network
from nndl_cards.core import checks
from nndl_cards.core.batches import all_take_batches
from nndl_cards.core.errors import InputError, brief
from nndl_cards.core.examples import Examples
from nndl_cards.network2 import QuadraticCost


class Pass(NamedTuple):
    """Lists with a matrix for each layer, and in it a column for each example."""

    activations: list[np.ndarray]  # the inputs come first, so this is one longer
    zs: list[np.ndarray]
    deltas: list[np.ndarray]


def sizes_of(net: Any) -> list[int]:
    """The sizes of any network that keeps its weights as the book's does, such as your own."""
    if not all(hasattr(net, name) for name in ("weights", "biases", "feedforward")):
        raise InputError(
            f"Expected a network, with weights, biases and feedforward, not {brief(net)}. "
            "The network comes first; for a game's bot, pass bot.net."
        )
    return [np.shape(net.weights[0])[1], *map(len, net.weights)]


def cost_of(net: Any) -> Any:
    return getattr(net, "cost", QuadraticCost)


def one_example(net: Any, x: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
    """An input and its label, in any form that SGD takes, as two columns."""
    sizes = sizes_of(net)
    example = checks.check_data([(x, y)], sizes, "[(x, y)]")
    return example[0][0], checks.targets(example.labels, sizes[-1]).T


def classes(outputs: np.ndarray) -> np.ndarray:
    """The answer in each column: its most active row or, if it has one row, its side of a half."""
    return (outputs[0] > 0.5).astype(np.int64) if len(outputs) == 1 else outputs.argmax(axis=0)


def columns(data: Examples, outputs: int) -> tuple[np.ndarray, np.ndarray]:
    """The inputs and the targets, with a column for each example."""
    return data.inputs.T.astype(float), checks.targets(data.labels, outputs).T


def run(net: Any, x: np.ndarray, y: np.ndarray) -> Pass:
    """Send the columns of `x` forward through the network, and their errors back."""
    activations, zs = [x], []
    for b, w in zip(net.biases, net.weights):
        zs.append(np.dot(w, activations[-1]) + b)
        activations.append(network.sigmoid(zs[-1]))
    deltas = [_output_error(net, zs[-1], activations[-1], y)]
    for w, z in zip(net.weights[:0:-1], zs[-2::-1]):
        deltas.insert(0, np.dot(w.T, deltas[0]) * network.sigmoid_prime(z))
    return Pass(activations, zs, deltas)


def _output_error(net: Any, z: np.ndarray, a: np.ndarray, y: np.ndarray) -> np.ndarray:
    delta = getattr(net, "_output_error", cost_of(net).delta)
    if all_take_batches(cost_of(net).delta, getattr(net, "cost_derivative", delta)):
        return delta(z, a, y)
    return np.hstack([delta(z[:, [k]], a[:, [k]], y[:, [k]]) for k in range(z.shape[1])])
