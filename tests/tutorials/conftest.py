import importlib.util
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def checker():
    """checker.py, which is a script, and so is not on the path."""
    spec = importlib.util.spec_from_file_location("checker", Path(__file__).with_name("checker.py"))
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
