"""Train a network for each mix of settings, several times over, and compare their accuracies."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from nndl_cards.core import checks, estimates, parallel
from nndl_cards.core.checks import Data
from nndl_cards.core.errors import InputError, brief, check_choice, check_whole
from nndl_cards.core.estimates import Estimate
from nndl_cards.core.examples import Examples
from nndl_cards.core.seeds import derive, settle
from nndl_cards.core.tables import format_table
from nndl_cards.workbench import fast, passes

Settings = dict[str, Any]

NEEDED = ("sizes", "epochs", "mini_batch_size", "eta")
OF_THE_NETWORK = ("sizes", "cost", "dtype")
OF_CHAPTER_3 = ("lmbda", "momentum", "schedule", "early_stopping_n", "halvings")


class Row(NamedTuple):
    settings: Settings  # those that vary
    accuracy: Estimate  # the mean of the runs
    runs: list[float]  # the accuracy from each seed


@dataclass(frozen=True)
class Sweep:
    """A row for each mix of settings. `baseline` is the share of the commonest class."""

    rows: list[Row]
    baseline: float

    @property
    def best(self) -> Row:
        """The row with the highest mean. A row whose interval overlaps it may be as good."""
        return max(self.rows, key=lambda row: row.accuracy.value)

    def __repr__(self) -> str:
        table = [[*self.best.settings, "accuracy", "95% interval", ""]]
        for row in self.rows:
            score, mark = row.accuracy, "best" if row is self.best else ""
            figures = f"{score.value:.1%}", f"{score.low:.1%} to {score.high:.1%}"
            table.append([*map(label, row.settings.values()), *figures, mark])
        return (
            f"{format_table(table)}\nSeeds for each row: {self.best.accuracy.n}. "
            f"Always answering the commonest class scores {self.baseline:.1%}."
        )


def sweep(
    training_data: Data,
    evaluation_data: Data,
    grid: Mapping[str, Iterable[Any]],
    *,
    seeds: int = 5,
    seed: int | None = None,
    workers: int = 1,
    executor: Executor | None = None,
    **fixed: Any,
) -> Sweep:
    """Try each mix of the values in `grid`, and score its last epoch on `evaluation_data`.

        sweep(training_data, evaluation_data, {"eta": [0.1, 1, 10]},
              sizes=[17, 20, 4], epochs=10, mini_batch_size=20)

    A setting is an argument of `fast.Network` or of its SGD. Each row gets the same `seeds` seeds.
    """
    varied = _mixes(grid, fixed)
    mixes = [fixed | mix for mix in varied]
    sizes = checks.check_sizes(mixes[0]["sizes"])
    training_data = checks.check_data(training_data, sizes, "training_data")
    evaluation_data = checks.check_data(evaluation_data, sizes, "evaluation_data")
    for mix in mixes:  # so that a mistake in the last row does not wait for all the others
        check_whole("epochs", mix["epochs"], least=0)
        _train(training_data, evaluation_data, mix | {"epochs": 0}, 0)

    seed = settle(seed)
    starts = [derive(seed, "sweep", run) for run in range(check_whole("seeds", seeds))]
    jobs = list(product(range(len(mixes)), starts))
    work = partial(_score, training_data, evaluation_data, mixes)
    scores = list(parallel.progress(parallel.run(work, jobs, workers, executor), len(jobs)))
    rows = [_row(mix, scores[n * seeds : (n + 1) * seeds]) for n, mix in enumerate(varied)]
    truth = passes.classes(checks.targets(evaluation_data.labels, sizes[-1]).T)
    return Sweep(rows, float(np.bincount(truth).max() / len(truth)))


def label(value: Any) -> str:
    """A setting's value as it is written in a table or on an axis."""
    return f"{value:g}" if isinstance(value, float) else str(getattr(value, "__name__", value))


def _mixes(grid: Any, fixed: Settings) -> list[Settings]:
    if not isinstance(grid, Mapping) or not grid:
        raise InputError(f'grid must be a dict such as {{"eta": [0.1, 1]}}, not {brief(grid)}.')
    for name in *grid, *fixed:
        check_choice("A setting", name, dict.fromkeys(NEEDED + OF_THE_NETWORK + OF_CHAPTER_3))
    for name in NEEDED:
        if name not in grid and name not in fixed:
            raise InputError(f"sweep needs {name}. Pass {name}=, or list its values in the grid.")
    choices = []
    for name, values in grid.items():
        if name in fixed:
            raise InputError(f"{name} is both in the grid and fixed. Give it once.")
        choices.append([] if isinstance(values, str) or not np.iterable(values) else list(values))
        if not choices[-1]:
            raise InputError(f"grid[{name!r}] must list the values to try, not {brief(values)}.")
    return [dict(zip(grid, mix)) for mix in product(*choices)]


def _train(training_data: Examples, evaluation_data: Examples, mix: Settings, seed: int) -> Any:
    net = fast.Network(seed=seed, **{name: mix[name] for name in OF_THE_NETWORK if name in mix})
    arguments = {name: mix[name] for name in mix if name not in OF_THE_NETWORK}
    if mix.get("cost") is not None:
        arguments["evaluation_data"] = evaluation_data
    net.SGD(training_data, verbose=False, **arguments)
    return net


def _score(
    training_data: Examples, evaluation_data: Examples, mixes: list[Settings], job: tuple[int, int]
) -> float:
    row, seed = job
    net = _train(training_data, evaluation_data, mixes[row], seed)
    return net.evaluate(evaluation_data) / len(evaluation_data)


def _row(settings: Settings, runs: list[float]) -> Row:
    mean = estimates.mean(runs)
    return Row(settings, replace(mean, low=max(0.0, mean.low), high=min(1.0, mean.high)), runs)
