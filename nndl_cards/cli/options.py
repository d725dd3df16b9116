"""Options that mean the same in every group."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import Any


def add_verb(verbs: Any, name: str, run: Callable[[Namespace], int | None]) -> ArgumentParser:
    """Add a verb to a group. The docstring of `run` is its help."""
    text = run.__doc__ or ""
    parser = verbs.add_parser(name, help=text.partition("\n")[0], description=text)
    parser.set_defaults(run=run)
    return parser


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, help="the same seed gives the same result")


def add_workers(parser: ArgumentParser, default: int = 1) -> None:
    parser.add_argument(
        "--workers", type=int, default=default, help="processes to use (default %(default)s)"
    )


def add_plot(parser: ArgumentParser, what: str) -> None:
    parser.add_argument("--plot", metavar="FILE", help=f"draw {what} (.png, .svg or .pdf)")


def add_save(parser: ArgumentParser) -> None:
    parser.add_argument("--save", metavar="FILE", help="save the network as JSON")
