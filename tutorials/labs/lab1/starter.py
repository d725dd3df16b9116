"""Lab 1. Neurons, feedforward and cost. The handout is lab1.md.

Replace each `raise NotImplementedError` with your answer, and run: nndl-cards lab check
"""

import numpy as np


def neuron(weights, bias, inputs):
    """The output of one sigmoid neuron. `weights` and `inputs` are lists of numbers."""
    raise NotImplementedError


def detector(pattern):
    """(weights, bias) for a neuron that is on for this list of bits, and off for all others."""
    raise NotImplementedError


def activations(weights, biases, x):
    """A list of every layer's activations, from the input `x` to the output."""
    raise NotImplementedError


def softmax(z):
    """Each column of scores in `z` as a column of probabilities."""
    raise NotImplementedError


def quadratic_cost(a, labels):
    """The mean quadratic cost of the outputs `a`, which has a column for each label."""
    raise NotImplementedError


def log_loss(z, labels):
    """The mean of -log(the probability that softmax gives to the right answer)."""
    raise NotImplementedError


if __name__ == "__main__":  # your own experiments go here; the check does not run them
    print(neuron([1.0, -2.0], 0.5, [3.0, 1.0]))
    print(softmax(np.array([[1.0], [2.0], [3.0]])))
