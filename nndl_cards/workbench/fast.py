"""The networks of `network` and `network2`, with each epoch tuned for speed.

A small network spends its time in calling numpy, not in arithmetic: a call takes about as long
as ten thousand multiplications. So `_make_step` does the sums of `backprop` in fewer calls.

1. Each array is made once, and each call writes into one (numpy's `out`, its last argument).
2. A bias is the weight from one more neuron, which is always on. A layer is one matrix product.
3. The matrices all lie in one flat vector, so that one call updates them all.
4. The sigmoid is a tanh in disguise: if t = tanh(z / 2), then a = (1 + t) / 2, and the slope is
   (1 - t**2) / 4. We store 2a in place of a, and w / 4 in place of w. Their product is z / 2,
   and on the way back w / 4 meets 1 - t**2, so no call is spent on halves and quarters.
5. The gradient is proportional to the output's error, so the learning rate is applied to that
   small array, and not to every weight.
"""

from functools import partial
from typing import Any

import numpy as np
from numpy import add, multiply, subtract, tanh
from numpy.typing import ArrayLike, DTypeLike

from nndl_cards import network, network2
from nndl_cards.core import batches, checks, saved
from nndl_cards.core.batches import takes_batches
from nndl_cards.core.checks import Data
from nndl_cards.core.errors import check_choice
from nndl_cards.core.examples import Examples
from nndl_cards.core.files import FilePath
from nndl_cards.network2 import QuadraticCost

__all__ = ["Network", "load"]

BLOCK_BYTES = 250_000  # inputs are shuffled a block at a time, small enough to stay in the cache


class Network(network2.Network):
    """Acts as `network.Network` or, given a `cost`, as `network2.Network`, but trains sooner.

    `dtype="float32"` is quicker again for large layers. If you replace part of the algorithm,
    such as `backprop` or the cost, then your version is used, at the plain network's speed.
    """

    def __init__(
        self,
        sizes: list[int],
        seed: int | None = None,
        dtype: DTypeLike = "float64",
        cost: Any = None,
    ) -> None:
        name = str(getattr(dtype, "__name__", dtype))
        self.dtype = np.dtype(check_choice("dtype", name, ("float64", "float32", "float")))
        self._chapter3 = cost is not None
        super().__init__(sizes, cost or QuadraticCost, seed)

    def _draw_weights(self) -> None:
        if self._chapter3:
            self.default_weight_initializer()
        else:
            self.large_weight_initializer()
        self._round()

    def _round(self) -> None:
        self.biases = [np.asarray(b, self.dtype) for b in self.biases]
        self.weights = [np.asarray(w, self.dtype) for w in self.weights]

    @takes_batches
    def feedforward(self, a: ArrayLike) -> np.ndarray:
        """The network's output for the input `a`, worked out in its own dtype."""
        a = checks.as_columns(a, self.sizes).astype(self.dtype, copy=False)
        for b, w in zip(self.biases, self.weights):
            a = network.sigmoid(np.dot(w, a) + b)
        return a

    def SGD(self, *args: Any, **kwargs: Any) -> Any:
        """`network.Network.SGD` or, if the network was given a cost, `network2.Network.SGD`."""
        return (super().SGD if self._chapter3 else self._chapter1_SGD)(*args, **kwargs)

    def _chapter1_SGD(
        self,
        training_data: Data,
        epochs: int,
        mini_batch_size: int,
        eta: float,
        test_data: Data | None = None,
        verbose: bool = True,
    ) -> None:
        training_data = checks.check_data(training_data, self.sizes, "training_data")
        checks.check_settings(epochs, mini_batch_size, eta)
        if test_data is not None:
            test_data = checks.check_data(test_data, self.sizes, "test_data")
        checks.warn_if_unscaled(training_data)
        self.job = self.job | training_data.job

        order = np.arange(len(training_data), dtype=np.int64)
        for epoch in range(epochs):
            batches.shuffle(order, self.rng)
            self._train_epoch(training_data, order, mini_batch_size, eta, 0.0, 0.0)
            figures = {"epoch": len(self.history), "eta": float(eta)}
            line = f"Epoch {epoch} complete"
            if test_data is not None:
                correct, total = self.evaluate(test_data), len(test_data)
                figures |= {"correct": correct, "total": total, "accuracy": correct / total}
                line = f"Epoch {epoch} : {correct} / {total} = {correct / total}"
            self.history.append(figures)
            if verbose:
                print(line, flush=True)

    def update_mini_batch(self, *args: Any, **kwargs: Any) -> None:
        """One step, taken in the plain way. It is whole epochs that are tuned."""
        plain = network2.Network if self._chapter3 else network.Network
        plain.update_mini_batch(self, *args, **kwargs)
        self._round()

    def _output_error(self, z: np.ndarray, a: np.ndarray, y: np.ndarray) -> np.ndarray:
        plain = network2.Network if self._chapter3 else network.Network
        return plain._output_error(self, z, a, y)

    def _takes_batches(self) -> bool:
        return super()._takes_batches() and network.Network._takes_batches(self)

    def _is_as_written(self) -> bool:
        """Whether the algorithm is still the one that `_make_step` does."""
        parts = [self.update_mini_batch, self.backprop, self.cost_derivative, self.cost.delta]
        parts += [network.Network.update_mini_batch, network2.Network.update_mini_batch]
        parts += [network.sigmoid, network.sigmoid_prime]
        homes = {getattr(part, "__globals__", {}).get("__name__") for part in parts}
        return homes <= {network.__name__, network2.__name__, __name__}

    def _train_epoch(
        self, data: Examples, order: np.ndarray, size: int, eta: float, lmbda: float, mu: float
    ) -> None:
        if not self._is_as_written():
            if self._chapter3:
                return super()._train_epoch(data, order, size, eta, lmbda, mu)
            for batch in batches.cut(data, order, size, self.sizes[-1]):
                self.update_mini_batch(batch, eta)
            return None

        flat = _pack([*self.biases, *self.weights], self.sizes, self.dtype)
        velocity = _pack(self._velocities, self.sizes, self.dtype) if self._velocities else 0 * flat
        update = _make_update(flat, velocity, self.sizes, eta * lmbda / len(data), mu)
        quadratic = self.cost.delta is QuadraticCost.delta
        whole = len(order) - len(order) % size
        for rows, count in (order[:whole], size), (order[whole:], len(order) - whole):
            if len(rows):
                step = _make_step(flat, self.sizes, count, eta, quadratic)
                for xs, ys in _blocks(data, rows, count, self.sizes[-1], self.dtype):
                    for x, y in zip(xs, ys):
                        update(step(x, y))
        self.biases, self.weights = _unpack(flat, self.sizes)
        self._velocities = sum(_unpack(velocity, self.sizes), []) if mu else []
        return None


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


def _make_step(flat, sizes, size, eta, quadratic):
    new = partial(np.empty, dtype=flat.dtype)
    move = np.empty_like(flat)
    ws, moves = _matrices(flat, sizes), _matrices(move, sizes)
    all_t, all_slopes = new((sum(sizes[1:]), size)), new((sum(sizes[1:]), size))
    cuts = np.cumsum(sizes[1:-1], dtype=np.int64)
    ts, slopes = np.split(all_t, cuts), np.split(all_slopes, cuts)
    acts = [np.full((n + 1, size), 2, flat.dtype) for n in sizes[1:-1]]
    backs = [new((n + 1, size)) for n in sizes[1:-1]]
    error = new((sizes[-1], size))
    one = np.array(1, flat.dtype)
    rate = np.array(eta / size / (64 if quadratic else 16), flat.dtype)
    forward = [(t, a[:-1], w, a, t2) for t, a, w, t2 in zip(ts, acts, ws[1:], ts[1:])]
    backward = [
        (a.T, m, w.T, b, b[:-1], s) for a, m, w, b, s in zip(acts, moves[1:], ws[1:], backs, slopes)
    ][::-1]
    w0, t0, m0, t_out, slope_out = ws[0], ts[0], moves[0], ts[-1], slopes[-1]

    def step(x, y):
        w0.dot(x.T, t0)
        for t, neurons, w, a, z in forward:
            tanh(t, t)
            add(t, one, neurons)
            w.dot(a, z)
        tanh(t_out, t_out)
        multiply(all_t, all_t, all_slopes)
        subtract(one, all_slopes, all_slopes)
        delta = subtract(y, t_out, error)
        multiply(delta, rate, delta)
        if quadratic:
            multiply(delta, slope_out, delta)
        for a_T, m, w_T, back, neurons, slope in backward:
            delta.dot(a_T, m)
            w_T.dot(delta, back)
            delta = multiply(neurons, slope, neurons)
        delta.dot(x, m0)
        return move

    return step


def _make_update(flat, velocity, sizes, decay, momentum):
    shrink = np.full_like(flat, decay)
    for matrix in _matrices(shrink, sizes):
        matrix[:, -1] = 0
    keep, pull, mu = 1 - shrink, np.empty_like(flat), np.array(momentum, flat.dtype)

    def update(move):
        if momentum:
            if decay:
                subtract(move, multiply(flat, shrink, pull), move)
            move = add(multiply(velocity, mu, velocity), move, velocity)
        elif decay:
            multiply(flat, keep, flat)
        add(flat, move, flat)

    return update


def _blocks(data, order, size, outputs, dtype):
    width = data.inputs.shape[1] + 1
    length = min(len(order), size * max(1, BLOCK_BYTES // (size * width * dtype.itemsize)))
    block = np.full((length, width), 2, dtype)
    for start in range(0, len(order), length):
        rows = order[start : start + length]
        x = block[: len(rows)]
        multiply(data.inputs.take(rows, axis=0), 2, x[:, :-1], dtype=dtype)
        y = (2 * checks.targets(data.labels.take(rows, axis=0), outputs) - 1).reshape(
            -1, size, outputs
        )
        yield x.reshape(-1, size, width), np.ascontiguousarray(y.transpose(0, 2, 1), dtype)


def _matrices(flat, sizes):
    ends = np.cumsum([n * (n_in + 1) for n_in, n in zip(sizes, sizes[1:])])
    return [part.reshape(n, -1) for part, n in zip(np.split(flat, ends[:-1]), sizes[1:])]


def _pack(arrays, sizes, dtype):
    biases, weights = arrays[: len(sizes) - 1], arrays[len(sizes) - 1 :]
    return (
        np.concatenate([np.hstack([w, b]).ravel() for b, w in zip(biases, weights)], dtype=dtype)
        / 4
    )


def _unpack(flat, sizes):
    matrices = _matrices(flat, sizes)
    return [4 * m[:, -1:] for m in matrices], [4 * m[:, :-1] for m in matrices]
