"""Lab 1: a reference solution."""

import math

import numpy as np


def neuron(weights, bias, inputs):
    z = sum(w * x for w, x in zip(weights, inputs)) + bias
    if z < 0:
        return math.exp(z) / (1 + math.exp(z))
    return 1 / (1 + math.exp(-z))


def detector(pattern):
    weights = [10 if bit else -10 for bit in pattern]
    return weights, 5 - 10 * sum(pattern)


def activations(weights, biases, x):
    layers = [x]
    for w, b in zip(weights, biases):
        layers.append(1 / (1 + np.exp(-(w @ layers[-1] + b))))
    return layers


def softmax(z):
    powers = np.exp(z - z.max(axis=0))
    return powers / powers.sum(axis=0)


def quadratic_cost(a, labels):
    y = np.eye(len(a))[:, labels]
    return 0.5 * np.sum((a - y) ** 2) / len(labels)


def log_loss(z, labels):
    shifted = z - z.max(axis=0)
    logs = shifted - np.log(np.exp(shifted).sum(axis=0))
    return -np.mean(logs[labels, range(len(labels))])
