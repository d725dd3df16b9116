"""Tools for a network: train it faster, and see why it learns or does not."""

from nndl_cards.workbench import fast

__all__ = ["fast"]
