"""The book's two MNIST results, and the memory that they take.

python benchmarks/mnist.py [chapter1] [chapter3] [memory] [plain] [--data PATH]

The first two train five fast networks each. `plain`, which runs only when it is named, trains
network.py and network2.py themselves, on one seed.
"""

import argparse
import statistics
import time

from measure import peak_megabytes  # isort: skip

import numpy as np

from nndl_cards import mnist_loader, network, network2
from nndl_cards.core.estimates import proportion
from nndl_cards.workbench import fast

SIZES, EPOCHS, SEEDS = [784, 30, 10], 30, range(1, 6)


def chapter1(net, training, validation, test):
    net.SGD(training, EPOCHS, 10, 3.0, test_data=test, verbose=False)
    return test


def chapter3(net, training, validation, test):
    net.SGD(
        training, EPOCHS, 10, 0.1, 5.0, validation, monitor_evaluation_accuracy=True, verbose=False
    )
    return validation


def report(title, train, nets, sets):
    print(title)
    bests = []
    for seed, net in nets.items():
        start = time.process_time()
        scored = train(net, *sets)
        best = proportion(max(epoch["correct"] for epoch in net.history), len(scored))
        last, seconds = net.history[-1]["accuracy"], time.process_time() - start
        print(f"  seed {seed}: best {best:.2%}, last {last:.2%}, {seconds:.0f} s", flush=True)
        bests.append(best.value)
    commonest = np.bincount(scored.labels).max() / len(scored)
    print(f"  median best {statistics.median(bests):.2%}; the commonest digit is {commonest:.2%}")


def memory(path):
    for net in "network.Network", "network2.Network", "fast.Network":
        code = (
            "from nndl_cards import mnist_loader, network, network2\n"
            "from nndl_cards.workbench import fast\n"
            f"training, validation, test = mnist_loader.load_data_wrapper({path!r})\n"
            f"net = {net}({SIZES})\n"
            "net.SGD(training, 1, 10, 0.5, verbose=False)\n"
            "net.evaluate(test)"
        )
        print(f"Peak memory, MNIST loaded and {net} trained: {peak_megabytes(code):.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["chapter1", "chapter3", "memory"])
    parser.add_argument("--data", help="mnist.pkl.gz or an idx folder; by default, downloaded")
    args = parser.parse_args()
    if unknown := set(args.parts) - {"chapter1", "chapter3", "memory", "plain"}:
        parser.error(f"there is no part called {min(unknown)}")
    sets = mnist_loader.load_data_wrapper(args.data)
    if "chapter1" in args.parts:
        nets = {seed: fast.Network(SIZES, seed, "float32") for seed in SEEDS}
        report("Chapter 1, fast, on the test set", chapter1, nets, sets)
    if "chapter3" in args.parts:
        cost = network2.CrossEntropyCost
        nets = {seed: fast.Network(SIZES, seed, "float32", cost) for seed in SEEDS}
        report("Chapter 3, fast, on the validation set", chapter3, nets, sets)
    if "plain" in args.parts:
        report("network.py, on the test set", chapter1, {1: network.Network(SIZES, seed=1)}, sets)
        nets = {1: network2.Network(SIZES, seed=1)}
        report("network2.py, on the validation set", chapter3, nets, sets)
    if "memory" in args.parts:
        memory(args.data)


if __name__ == "__main__":
    main()
