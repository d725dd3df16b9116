"""The `nndl-cards` command: a group, then a verb. Each group is a thin file in this folder."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from nndl_cards import InputError, __version__

__all__ = ["main"]

GROUPS = {
    "doudizhu": "learn to bid and play at Dou Dizhu",
    "blackjack": "simulate, solve and learn blackjack",
    "holdem": "write, test and play Texas Hold'em bots",
    "tutorials": "write the course into a folder",
    "lab": "start, check and grade classroom labs",
    "doctor": "say whether this machine is ready",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    argv = sys.argv[1:] if argv is None else argv
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # an old console cannot show every name
    try:
        args = _parser(argv).parse_args(argv)
        status = args.run(args)
        sys.stdout.flush()
        return status or 0
    except BrokenPipeError:  # as under `| head`; Python must not flush again on its way out
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (InputError, OSError) as error:
        print(f"nndl-cards: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nStopped.", file=sys.stderr)
        return 130


def _parser(argv: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="nndl-cards",
        description="Learn neural networks from scratch, on card games.",
        epilog="To begin: nndl-cards doudizhu train-bids",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    parser.set_defaults(run=lambda _: parser.print_help())
    groups = parser.add_subparsers(metavar="GROUP")
    for name, summary in GROUPS.items():
        group = groups.add_parser(name, help=summary, description=summary)
        group.set_defaults(run=lambda _, group=group: group.print_help())
        if name in argv[:1]:  # only the group that was asked for is imported
            import_module(f"{__name__}.{name}").add_commands(group)
    return parser
