"""A network of sigmoid neurons that learns by stochastic gradient descent.

The names, and the equations BP1 to BP4, are those of chapters 1 and 2 of Michael Nielsen's
*Neural Networks and Deep Learning*. An input is a column of numbers. Stand several columns side
by side, and the same equations work on a whole batch at once.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nndl_cards.core import batches, checks, saved
from nndl_cards.core.batches import all_take_batches, takes_batches
from nndl_cards.core.checks import Data
from nndl_cards.core.errors import check_number, check_whole
from nndl_cards.core.examples import Examples
from nndl_cards.core.files import FilePath

__all__ = ["Network", "load", "sigmoid", "sigmoid_prime"]

Gradient = tuple[list[np.ndarray], list[np.ndarray]]  # (nabla_b, nabla_w), an array a layer


class Network:
    """Network([17, 20, 4]) has 17 inputs, a hidden layer of 20 neurons, and 4 outputs.

    `weights[l][j, k]` joins neuron k of layer l to neuron j of the next, whose bias is
    `biases[l][j]`. All start as standard normal numbers. With a `seed` the network has random
    numbers of its own; without one it shares numpy's and Python's, as the book's does.
    """

    rng: np.random.Generator | None = None
    job: dict[str, Any] = {}  # what it was trained for, where its data says so

    def __init__(self, sizes: list[int], seed: int | None = None) -> None:
        self.sizes = checks.check_sizes(sizes)
        self.num_layers = len(self.sizes)
        self.rng = None if seed is None else np.random.default_rng(check_whole("seed", seed, 0))
        self.job = {}
        self._draw_weights()

    def _draw_weights(self) -> None:
        normal = (self.rng or np.random).standard_normal
        self.biases = [normal((n, 1)) for n in self.sizes[1:]]
        self.weights = [normal((n, n_in)) for n_in, n in zip(self.sizes, self.sizes[1:])]

    @takes_batches
    def feedforward(self, a: ArrayLike) -> np.ndarray:
        """The network's output for the input `a`: each layer turns a into sigmoid(w a + b)."""
        a = checks.as_columns(a, self.sizes)
        for b, w in zip(self.biases, self.weights):
            a = sigmoid(np.dot(w, a) + b)
        return a

    def SGD(
        self,
        training_data: Data,
        epochs: int,
        mini_batch_size: int,
        eta: float,
        test_data: Data | None = None,
        verbose: bool = True,
    ) -> None:
        """Learn from `training_data`, which is (x, y) pairs of an input and its right answer.

        Each epoch shuffles the pairs, cuts them into mini-batches, and takes a step downhill for
        each. The learning rate `eta` sets the step's size. `test_data` is only for keeping score.
        """
        training_data = checks.check_data(training_data, self.sizes, "training_data")
        checks.check_settings(epochs, mini_batch_size, eta)
        if test_data is not None:
            test_data = checks.check_data(test_data, self.sizes, "test_data")
        checks.warn_if_unscaled(training_data)
        self.job = self.job | training_data.job

        order = np.arange(len(training_data), dtype=np.int64)
        for epoch in range(epochs):
            batches.shuffle(order, self.rng)
            self._train_epoch(training_data, order, mini_batch_size, eta)
            figures = {"epoch": len(self.history), "eta": float(eta)}
            line = f"Epoch {epoch} complete"
            if test_data is not None:
                correct, total = self.evaluate(test_data), len(test_data)
                figures |= {"correct": correct, "total": total, "accuracy": correct / total}
                line = f"Epoch {epoch} : {correct} / {total} = {correct / total}"
            self.history.append(figures)
            if verbose:
                print(line, flush=True)

    def _train_epoch(self, data: Examples, order: np.ndarray, size: int, eta: float) -> None:
        for mini_batch in batches.cut(data, order, size, self.sizes[-1]):
            self.update_mini_batch(mini_batch, eta)

    def update_mini_batch(self, mini_batch: Data, eta: float) -> None:
        """Take one step against the gradient of the cost, averaged over `mini_batch`."""
        batch = batches.as_batch(mini_batch, self.sizes)
        step = check_number("eta", eta) / len(batch)
        nabla_b, nabla_w = self._summed_gradient(batch)
        biases = [b - step * nb for b, nb in zip(self.biases, nabla_b)]
        weights = [w - step * nw for w, nw in zip(self.weights, nabla_w)]
        self.biases, self.weights = biases, weights  # together, so Ctrl-C leaves no half step

    def _summed_gradient(self, batch: batches.Batch) -> Gradient:
        if self._takes_batches():
            return self.backprop(batch.inputs.T, batch.labels.T)
        nabla_b, nabla_w = zip(*(self.backprop(x, y) for x, y in batch))
        return [np.sum(b, 0) for b in zip(*nabla_b)], [np.sum(w, 0) for w in zip(*nabla_w)]

    def _takes_batches(self) -> bool:
        """False once an exercise has replaced a method with one that expects a single example."""
        return all_take_batches(self.backprop, self.cost_derivative)

    @takes_batches
    def backprop(self, x: ArrayLike, y: ArrayLike) -> Gradient:
        """How the cost changes with each bias and weight, for the input `x` and target `y`.

        For a batch, with a column for each example, this is the sum of the examples' gradients.
        """
        x, y = checks.as_pair(x, y, self.sizes)
        # Forward: keep each layer's weighted input z and its activation.
        zs, activations = [], [x]
        for b, w in zip(self.biases, self.weights):
            zs.append(np.dot(w, activations[-1]) + b)
            activations.append(sigmoid(zs[-1]))
        # Backward: delta is a layer's error, the slope of the cost against its z.
        nabla_b: list[np.ndarray] = []
        nabla_w: list[np.ndarray] = []
        delta = self._output_error(zs[-1], activations[-1], y)
        for layer in reversed(range(len(self.weights))):
            nabla_b.insert(0, delta.sum(axis=1, keepdims=True))  # BP3
            nabla_w.insert(0, np.dot(delta, activations[layer].T))  # BP4
            if layer > 0:
                delta = np.dot(self.weights[layer].T, delta) * sigmoid_prime(zs[layer - 1])  # BP2
        return nabla_b, nabla_w

    def _output_error(self, z: np.ndarray, a: np.ndarray, y: np.ndarray) -> np.ndarray:
        return self.cost_derivative(a, y) * sigmoid_prime(z)  # BP1

    @takes_batches
    def cost_derivative(self, output_activations: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The slope of the quadratic cost, (a - y)**2 / 2, against each output a."""
        return output_activations - y

    def evaluate(self, test_data: Data) -> int:
        """How many examples the network gets right. Its answer is its most active output."""
        test_data = checks.check_data(test_data, self.sizes, "test_data")
        correct = 0
        for a, y in batches.outputs_and_targets(self.feedforward, test_data, self.sizes[-1]):
            if len(a) == 1:  # a lone output answers yes or no, by its side of one half
                correct += np.sum((a > 0.5) == (y > 0.5))
            else:
                correct += np.sum(a.argmax(axis=0) == y.argmax(axis=0))
        return int(correct)

    @cached_property
    def history(self) -> list[dict[str, Any]]:
        """The figures of each epoch so far."""
        return []

    def save(self, filename: FilePath) -> None:
        """Write the network to a JSON file, for `load`."""
        saved.write_network(filename, self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.sizes})"


def load(filename: FilePath, seed: int | None = None) -> Network:
    """The network that `save` wrote. `seed` sets the shuffling of any further training."""
    return saved.restore(Network, saved.read_network(filename), seed)


@np.errstate(over="ignore")
def sigmoid(z: Any) -> Any:
    """Squash z to between 0 and 1. Far below zero exp(-z) is infinite, which rightly gives 0."""
    return 1.0 / (1.0 + np.exp(-z))


def sigmoid_prime(z: Any) -> Any:
    """The slope of the sigmoid at z."""
    a = sigmoid(z)
    return a * (1.0 - a)
