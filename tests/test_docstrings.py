"""The examples in the package's docstrings run, and print what they show."""

import doctest
import importlib
import pkgutil

import pytest

import nndl_cards

MODULES = [
    found.name
    for found in pkgutil.walk_packages(nndl_cards.__path__, "nndl_cards.")
    if "._" not in found.name
]


@pytest.mark.parametrize("name", MODULES)
def test_examples_in_docstrings(name):
    assert doctest.testmod(importlib.import_module(name), optionflags=doctest.ELLIPSIS).failed == 0
