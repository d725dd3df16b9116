"""The networks of `network` and `network2`, made to train several times sooner.

Only the epoch is new, and `fast_epoch` explains it. Between epochs the weights and biases are
ordinary lists of arrays, which can be read, assigned and saved as ever.
"""

from functools import partial
from inspect import signature
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from nndl_cards import network, network2
from nndl_cards.core import saved
from nndl_cards.core.errors import InputError, check_choice
from nndl_cards.core.examples import Examples
from nndl_cards.core.files import FilePath
from nndl_cards.network2 import QuadraticCost
from nndl_cards.workbench import fast_epoch

__all__ = ["Network", "load"]


class Network(network2.Network):
    """Acts as `network.Network` or, given a `cost`, as `network2.Network`, but trains sooner.

    `dtype="float32"` is quicker again for large layers. So is any `seed`, since without one the
    shuffle is Python's, as in the book. If you replace part of the algorithm, such as `backprop`
    or the cost, then your version is used, at the plain network's speed.
    """

    def __init__(
        self,
        sizes: list[int],
        seed: int | None = None,
        dtype: DTypeLike = "float64",
        cost: Any = None,
    ) -> None:
        name = "float64" if dtype is float else str(getattr(dtype, "__name__", dtype))
        self.dtype = np.dtype(check_choice("dtype", name, ("float64", "float32")))
        self._chapter3 = cost is not None
        super().__init__(sizes, QuadraticCost if cost is None else cost, seed)

    def _draw_weights(self) -> None:
        if self._chapter3:
            self.default_weight_initializer()
        else:
            self.large_weight_initializer()
        self._round()

    def _round(self) -> None:
        self.biases = [np.asarray(b, self.dtype) for b in self.biases]
        self.weights = [np.asarray(w, self.dtype) for w in self.weights]

    def _plain(self) -> Any:
        """The class that this network stands in for."""
        chapter3 = self._chapter3 or self.cost is not QuadraticCost
        return network2.Network if chapter3 else network.Network

    def _output_error(self, z: np.ndarray, a: np.ndarray, y: np.ndarray) -> np.ndarray:
        return self._plain()._output_error(self, z, a, y)

    def _takes_batches(self) -> bool:
        return self._plain()._takes_batches(self)

    def update_mini_batch(self, *args: Any, **kwargs: Any) -> None:
        """One step, taken in the plain way. It is whole epochs that are tuned."""
        self._plain().update_mini_batch(self, *args, **kwargs)
        self._round()

    def SGD(self, *args: Any, **kwargs: Any) -> Any:
        """SGD(training_data, epochs, mini_batch_size, eta, ...), as in `network` or `network2`."""
        plain = self._plain()
        if others := kwargs.keys() - signature(plain.SGD).parameters:
            cure = "For chapter 3's, give the network a cost: cost=network2.CrossEntropyCost."
            if plain is network2.Network:
                cure = "A network with a cost takes chapter 3's arguments, as evaluation_data=."
            raise InputError(f"This network's SGD takes no {', '.join(sorted(others))}. {cure}")
        return plain.SGD(self, *args, **kwargs)

    def _train_epoch(
        self,
        data: Examples,
        order: np.ndarray,
        size: int,
        eta: float,
        lmbda: float = 0.0,
        momentum: float = 0.0,
    ) -> None:
        tiny = len(order) <= 4 * min(size, 50)  # over sooner than the arrays could be made
        if not tiny and self._is_as_written():
            self._tuned_epoch(data, order, int(size), eta, eta * lmbda / len(data), momentum)
        elif self._plain() is network2.Network:
            super()._train_epoch(data, order, size, eta, lmbda, momentum)
        else:
            network.Network._train_epoch(self, data, order, size, eta)

    def _is_as_written(self) -> bool:
        """Whether the layers have their shapes, and every part of the algorithm is still ours."""
        shapes = [(n, 1) for n in self.sizes[1:]] + list(zip(self.sizes[1:], self.sizes))
        sigmoid = getattr(network.sigmoid, "__wrapped__", None)  # ours is under numpy's decorator
        parts = [
            *(self.update_mini_batch, self._plain().update_mini_batch, self._summed_gradient),
            *(self.backprop, self._output_error, self.cost_derivative, self.cost.delta),
            *(sigmoid, network.sigmoid_prime),
        ]
        # A function's globals say where it was written, even if it borrows the name of ours.
        homes = {getattr(part, "__globals__", {}).get("__name__") for part in parts}
        ours = homes <= {network.__name__, network2.__name__, __name__}
        return ours and [np.shape(array) for array in (*self.biases, *self.weights)] == shapes

    def _tuned_epoch(
        self, data: Examples, order: np.ndarray, size: int, eta: float, decay: float, mu: float
    ) -> None:
        weights, velocity = (fast_epoch.Layers(self.sizes, self.dtype) for _ in range(2))
        weights.write([*self.biases, *self.weights])
        velocity.write(self._velocities)
        update = fast_epoch.make_update(weights, velocity, decay, mu)
        quadratic = self.cost.delta is QuadraticCost.delta
        fast_epoch.train(weights, data, order, size, eta, quadratic, update)
        self.biases, self.weights = weights.read()
        self._velocities = [v for part in velocity.read() for v in part] if mu else []


def load(
    filename: FilePath, seed: int | None = None, dtype: DTypeLike = "float64", cost: Any = None
) -> Network:
    """Any saved network, as a fast one. A quadratic one acts as `network`'s unless given `cost`."""
    record = saved.read_network(filename)
    if cost is None and record["cost"] != "QuadraticCost":
        cost = network2._cost_named(record["cost"], filename)
    net = saved.restore(partial(Network, dtype=dtype, cost=cost), record, seed)
    net._round()
    return net
