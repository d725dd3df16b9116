"""What a learner would otherwise train with. Each function returns one epoch, ready to time."""

import random
import warnings

import numpy as np


def one_example_loop(sizes, inputs, labels, batch_size, eta):
    """Backpropagation as chapter 2 explains it: one example at a time, summed over the batch."""
    rng = np.random.default_rng(0)
    weights = [rng.standard_normal((n, n_in)) for n_in, n in zip(sizes, sizes[1:])]
    biases = [rng.standard_normal((n, 1)) for n in sizes[1:]]
    one_hot = np.eye(sizes[-1])
    pairs = [(x[:, None].astype(float), one_hot[:, [y]]) for x, y in zip(inputs, labels)]

    def squash(z):
        return 1 / (1 + np.exp(-z))

    def slope(z):
        return squash(z) * (1 - squash(z))

    def gradient(x, y):
        zs, activations = [], [x]
        for w, b in zip(weights, biases):
            zs.append(np.dot(w, activations[-1]) + b)
            activations.append(squash(zs[-1]))
        deltas = [(activations[-1] - y) * slope(zs[-1])]
        for w, z in zip(weights[:0:-1], zs[-2::-1]):
            deltas.insert(0, np.dot(w.T, deltas[0]) * slope(z))
        return [np.dot(delta, a.T) for delta, a in zip(deltas, activations)] + deltas

    def epoch():
        random.shuffle(pairs)
        for start in range(0, len(pairs), batch_size):
            batch = pairs[start : start + batch_size]
            sums = [np.zeros(array.shape) for array in weights + biases]
            for x, y in batch:
                sums = [total + part for total, part in zip(sums, gradient(x, y))]
            for array, total in zip(weights + biases, sums):
                array -= eta / len(batch) * total

    return epoch


def pytorch(sizes, inputs, labels, batch_size, eta, dtype="float64"):
    """The same network and cost in PyTorch, slicing tensors, which is quicker than a DataLoader."""
    import torch

    torch.set_num_threads(1)
    kind = getattr(torch, dtype)
    layers = []
    for n_in, n in zip(sizes, sizes[1:]):
        layers += [torch.nn.Linear(n_in, n, dtype=kind), torch.nn.Sigmoid()]
    model = torch.nn.Sequential(*layers)
    optimiser = torch.optim.SGD(model.parameters(), lr=eta / (2 * batch_size))
    cost = torch.nn.MSELoss(reduction="sum")
    x, y = torch.tensor(inputs, dtype=kind), torch.tensor(np.eye(sizes[-1])[labels], dtype=kind)

    def epoch():
        order = torch.randperm(len(x))
        for x_batch, y_batch in zip(x[order].split(batch_size), y[order].split(batch_size)):
            optimiser.zero_grad()
            cost(model(x_batch), y_batch).backward()
            optimiser.step()

    return epoch


def scikit_learn(sizes, inputs, labels, batch_size, eta):
    """scikit-learn's nearest network: sigmoid hidden layers and plain SGD, with its own cost."""
    from sklearn.neural_network import MLPClassifier

    model = MLPClassifier(
        sizes[1:-1],
        activation="logistic",
        solver="sgd",
        alpha=0,
        batch_size=batch_size,
        learning_rate_init=eta,
        momentum=0,
        max_iter=1,
    )

    def epoch():
        with warnings.catch_warnings(action="ignore"):  # that one epoch has not converged
            model.fit(inputs, labels)

    return epoch
