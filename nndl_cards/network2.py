"""What chapter 3 of the book changes in `network`: the cost, the starting weights and the step.

The cross-entropy cost keeps a badly wrong neuron learning. Smaller starting weights keep neurons
off the sigmoid's flat ends. L2 regularisation shrinks the weights, so that they fit less noise.
"""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from nndl_cards import network
from nndl_cards.core import batches, checks, saved
from nndl_cards.core.batches import all_take_batches, takes_batches
from nndl_cards.core.checks import Data
from nndl_cards.core.errors import InputError, brief, check_number, check_whole
from nndl_cards.core.examples import Examples
from nndl_cards.core.files import FilePath
from nndl_cards.network import sigmoid, sigmoid_prime

__all__ = [
    "CrossEntropyCost",
    "Network",
    "QuadraticCost",
    "load",
    "sigmoid",
    "sigmoid_prime",
    "vectorized_result",
]


class QuadraticCost:
    """Half the squared distance from the output `a` to the target `y`, as in `network`."""

    @staticmethod
    @takes_batches
    def fn(a: np.ndarray, y: np.ndarray) -> float:
        return float(np.sum((a - y) ** 2) / 2)

    @staticmethod
    @takes_batches
    def delta(z: np.ndarray, a: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The output layer's error (BP1). Where the sigmoid is flat it is tiny, right or wrong."""
        return (a - y) * network.sigmoid_prime(z)


class CrossEntropyCost:
    """How surprising the target `y` is, if each output in `a` is taken as a probability."""

    @staticmethod
    @takes_batches
    def fn(a: np.ndarray, y: np.ndarray) -> float:
        limits = np.finfo(np.result_type(a, 1.0))
        a = np.clip(a, limits.tiny, 1 - limits.epsneg)  # only rounding makes it 0 or 1
        return float(-np.sum(y * np.log(a) + (1 - y) * np.log(1 - a)))

    @staticmethod
    @takes_batches
    def delta(z: np.ndarray, a: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The output layer's error (BP1). The sigmoid's slope cancels: the wronger, the larger."""
        return a - y


class Network(network.Network):
    """A `network.Network` with a choice of `cost`: anything with fn(a, y) and delta(z, a, y)."""

    def __init__(
        self, sizes: list[int], cost: Any = CrossEntropyCost, seed: int | None = None
    ) -> None:
        self.cost = _check_cost(cost)
        self._velocities: list[Any] = []  # the last step of each array; empty when at rest
        super().__init__(sizes, seed)

    def _draw_weights(self) -> None:
        self.default_weight_initializer()

    def default_weight_initializer(self) -> None:
        """Start afresh, with weights so small that a neuron's z has a spread of about 1."""
        super()._draw_weights()
        self.weights = [w / np.sqrt(w.shape[1]) for w in self.weights]

    def large_weight_initializer(self) -> None:
        """Start afresh, with the standard normal weights of chapter 1."""
        super()._draw_weights()

    def _output_error(self, z: np.ndarray, a: np.ndarray, y: np.ndarray) -> np.ndarray:
        return self.cost.delta(z, a, y)

    def _takes_batches(self) -> bool:
        return all_take_batches(self.backprop, self.cost.delta)

    def update_mini_batch(  # type: ignore[override]
        self, mini_batch: Data, eta: float, lmbda: float, n: int, momentum: float = 0.0
    ) -> None:
        """Take one step downhill. `n` is the size of the whole training set.

        L2 adds a pull towards zero to each weight's step, and momentum adds a share of its last.
        """
        batch = batches.as_batch(mini_batch, self.sizes)
        step = check_number("eta", eta) / len(batch)
        decay = eta * check_number("lmbda", lmbda) / check_whole("n", n)
        nabla_b, nabla_w = self._summed_gradient(batch)
        moves = [-step * nb for nb in nabla_b]
        moves += [-step * nw - decay * w for w, nw in zip(self.weights, nabla_w)]
        if check_number("momentum", momentum, most=1) and self._velocities:
            moves = [move + momentum * v for move, v in zip(moves, self._velocities)]
        biases = [b + move for b, move in zip(self.biases, moves)]
        weights = [w + move for w, move in zip(self.weights, moves[len(biases) :])]
        self.biases, self.weights, self._velocities = biases, weights, moves if momentum else []

    def SGD(  # type: ignore[override]
        self,
        training_data: Data,
        epochs: int,
        mini_batch_size: int,
        eta: float,
        lmbda: float = 0.0,
        evaluation_data: Data | None = None,
        monitor_evaluation_cost: bool = False,
        monitor_evaluation_accuracy: bool = False,
        monitor_training_cost: bool = False,
        monitor_training_accuracy: bool = False,
        *,
        momentum: float = 0.0,
        early_stopping_n: int = 0,
        halvings: int = 0,
        schedule: Callable[[int], float] | None = None,
        verbose: bool = True,
    ) -> tuple[list[float], list[int], list[float], list[int]]:
        """Learn as `network` does, with L2 regularisation of strength `lmbda`.

        Returns a list for each monitor, in the order above, with a figure for each epoch.
        The other keywords are the chapter's exercises:

        momentum          the share of each step, from 0 to 1, that carries over to the next
        early_stopping_n  stop after this many epochs without a new best on `evaluation_data`
        halvings          the first this many times, halve `eta` instead of stopping
        schedule          a function of the epoch, from 0, by which `eta` is multiplied
        """
        training_data = checks.check_data(training_data, self.sizes, "training_data")
        checks.check_settings(epochs, mini_batch_size, eta)
        _check_keywords(lmbda, momentum, early_stopping_n, halvings, schedule)
        score_evaluation = bool(monitor_evaluation_accuracy or early_stopping_n)
        if evaluation_data is not None:
            evaluation_data = checks.check_data(evaluation_data, self.sizes, "evaluation_data")
        elif monitor_evaluation_cost or score_evaluation:
            raise InputError(
                "The evaluation monitors and early stopping need data that is not trained on. "
                "Pass it as evaluation_data=."
            )
        checks.warn_if_unscaled(training_data)
        _warn_of_surprises(self, 1 - eta * lmbda / len(training_data))
        self.job = self.job | training_data.job
        self._velocities = []

        monitors: list[Any] = [
            ("training", training_data, monitor_training_cost, monitor_training_accuracy),
            ("evaluation", evaluation_data, monitor_evaluation_cost, score_evaluation),
        ]
        order = np.arange(len(training_data), dtype=np.int64)
        first, best, stalled = len(self.history), -1, 0
        for epoch in range(epochs):
            rate = eta * (check_number(f"schedule({epoch})", schedule(epoch)) if schedule else 1)
            batches.shuffle(order, self.rng)
            self._train_epoch(training_data, order, mini_batch_size, rate, lmbda, momentum)
            figures, lines = self._measure(monitors, lmbda)
            self.history.append({"epoch": first + epoch, "eta": float(rate), **figures})
            if verbose:
                print(f"Epoch {epoch} training complete", *lines, "", sep="\n", flush=True)
            if early_stopping_n:
                stalled = 0 if figures["correct"] > best else stalled + 1
                best = max(best, figures["correct"])
                if stalled == early_stopping_n:
                    if not halvings:
                        break
                    eta, halvings, stalled = eta / 2, halvings - 1, 0

        def each(key: str) -> list[Any]:
            return [figures[key] for figures in self.history[first:] if key in figures]

        return each("cost"), each("correct"), each("training_cost"), each("training_correct")

    def _train_epoch(  # type: ignore[override]
        self, data: Examples, order: np.ndarray, size: int, eta: float, lmbda: float, mu: float
    ) -> None:
        extra = {"momentum": mu} if mu else {}  # the book's update_mini_batch does not take it
        for batch in batches.cut(data, order, size, self.sizes[-1]):
            self.update_mini_batch(batch, eta, lmbda, len(data), **extra)

    def _measure(self, monitors: list[Any], lmbda: float) -> tuple[dict[str, Any], list[str]]:
        """What the monitors find: as figures for `history`, and as the book prints it."""
        figures, lines = {}, []
        for name, data, wants_cost, wants_accuracy in monitors:
            prefix = "training_" if name == "training" else ""
            if wants_cost:
                cost = float(self.total_cost(data, lmbda, convert=data.labels.ndim == 1))
                figures[prefix + "cost"] = cost
                lines.append(f"Cost on {name} data: {cost}")
            if wants_accuracy:
                correct, total = self.accuracy(data, convert=data.labels.ndim == 2), len(data)
                score = {"correct": correct, "total": total, "accuracy": correct / total}
                figures |= {prefix + key: value for key, value in score.items()}
                lines.append(f"Accuracy on {name} data: {correct} / {total}")
        return figures, lines

    def accuracy(self, data: Data, convert: bool = False) -> int:
        """How many examples the network gets right. Both forms of label work without `convert`."""
        return self.evaluate(checks.check_data(data, self.sizes, "data"))

    def total_cost(self, data: Data, lmbda: float, convert: bool = False) -> float:
        """The mean cost of the examples, plus the L2 penalty. `convert` makes no difference."""
        data = checks.check_data(data, self.sizes, "data")
        total = check_number("lmbda", lmbda) / 2 * sum(float(np.sum(w**2)) for w in self.weights)
        for a, y in batches.outputs_and_targets(self.feedforward, data, self.sizes[-1]):
            if all_take_batches(self.cost.fn):
                total += self.cost.fn(a, y)
            else:
                total += np.sum(list(map(self.cost.fn, a.T[..., None], y.T[..., None])))
        return float(total / len(data))

    def save(self, filename: FilePath) -> None:
        """Write the network, and the name of its cost, to a JSON file for `load`."""
        name = getattr(self.cost, "__name__", type(self.cost).__name__)
        saved.write_network(filename, self, cost=name)


def load(filename: FilePath, seed: int | None = None, cost: Any = None) -> Network:
    """The network that `save` wrote, ours or the book's. Pass `cost` if it is one of your own."""
    record = saved.read_network(filename)
    cost = cost or _cost_named(record["cost"], filename)
    return saved.restore(partial(Network, cost=cost), record, seed)


def vectorized_result(j: int, size: int = 10) -> np.ndarray:
    """The target for class `j`: a column of zeros, with a one in place j.

    >>> vectorized_result(2, size=4).tolist()
    [[0.0], [0.0], [1.0], [0.0]]
    """
    target = np.zeros((check_whole("size", size), 1))
    target[check_whole(f"With size={size}, the class j", j, least=0, most=size - 1)] = 1.0
    return target


def _cost_named(name: str, filename: FilePath) -> Any:
    for cost in QuadraticCost, CrossEntropyCost:
        if cost.__name__ == name:
            return cost
    raise InputError(
        f"{filename} was trained with the cost {brief(name)}, and a file holds no code. "
        "Pass the class yourself: load(filename, cost=YourCost)."
    )


def _check_cost(cost: Any) -> Any:
    if not all(callable(getattr(cost, name, None)) for name in ("fn", "delta")):
        raise InputError(
            f"cost must have fn(a, y) and delta(z, a, y), and {brief(cost)} does not. "
            "Try cost=network2.CrossEntropyCost or cost=network2.QuadraticCost."
        )
    return cost


def _check_keywords(lmbda: Any, momentum: Any, patience: Any, halvings: Any, schedule: Any) -> None:
    check_number("lmbda", lmbda)
    check_number("momentum", momentum, most=1)
    check_whole("early_stopping_n", patience, least=0)
    if check_whole("halvings", halvings, least=0) and not patience:
        raise InputError("halvings needs early_stopping_n, which says when to halve. Pass both.")
    if not (schedule is None or callable(schedule)):
        raise InputError(
            f"schedule must be a function such as lambda epoch: 0.9**epoch, not {brief(schedule)}."
        )


def _warn_of_surprises(net: Network, shrink: float) -> None:
    if all_take_batches(net.backprop) and not all_take_batches(net.cost_derivative):
        warnings.warn(
            "Chapter 3's network does not use cost_derivative. Write a class with fn(a, y) and "
            "delta(z, a, y), and pass it as cost=.",
            stacklevel=3,
        )
    if shrink <= 0:  # no error, since the book does this on purpose to show a poor choice
        warnings.warn(
            f"L2 multiplies each weight by 1 - eta * lmbda / n = {shrink:g} at every step, "
            "which should be just under 1. Try a smaller lmbda or eta.",
            stacklevel=3,
        )
