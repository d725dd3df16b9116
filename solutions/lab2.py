"""Lab 2: a reference solution."""

import numpy as np


def numerical_gradient(f, x, h):
    gradient = np.zeros(x.shape)
    for place in np.ndindex(x.shape):
        above, below = x.copy(), x.copy()
        above[place] += h
        below[place] -= h
        gradient[place] = (f(above) - f(below)) / (2 * h)
    return gradient


def linear_backward(w, a, delta):
    return delta @ a.T, delta.sum(axis=1, keepdims=True), w.T @ delta


def tanh_backward(z, nabla_a):
    return nabla_a * (1 - np.tanh(z) ** 2)


def loss_backward(z, labels):
    powers = np.exp(z - z.max(axis=0))
    y = np.eye(len(z))[:, labels]
    return (powers / powers.sum(axis=0) - y) / len(labels)


def backprop(weights, biases, x, labels):
    zs, activations = [], [x]
    for w, b in zip(weights, biases):
        zs.append(w @ activations[-1] + b)
        activations.append(np.tanh(zs[-1]))
    nabla_b, nabla_w = [], []
    delta = loss_backward(zs[-1], labels)
    for layer in reversed(range(len(weights))):
        nw, nb, nabla_a = linear_backward(weights[layer], activations[layer], delta)
        nabla_b.append(nb)
        nabla_w.append(nw)
        if layer > 0:
            delta = tanh_backward(zs[layer - 1], nabla_a)
    return nabla_b[::-1], nabla_w[::-1]


def sgd(slope, w, data, epochs, batch_size, eta, mu):
    velocity = 0
    for _ in range(epochs):
        for start in range(0, len(data), batch_size):
            velocity = mu * velocity - eta * slope(w, data[start : start + batch_size])
            w = w + velocity
    return w
