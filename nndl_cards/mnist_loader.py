"""MNIST's handwritten digits, by LeCun, Cortes and Burges, in the forms that the book uses.

`path` is the book's mnist.pkl.gz, or a folder of the four idx files, which is how Fashion-MNIST
comes too. With no path the book's file is downloaded, once.
"""

import io
import math
import pickle
import re
from pathlib import Path
from typing import Any

import numpy as np

from nndl_cards import datasets
from nndl_cards.core.errors import InputError
from nndl_cards.core.examples import Examples
from nndl_cards.core.files import FilePath, as_path, read_bytes
from nndl_cards.network2 import vectorized_result

__all__ = ["load_data", "load_data_wrapper", "vectorized_result"]

Images = tuple[np.ndarray, np.ndarray]  # a row of pixels for each image, and its class


def load_data(path: FilePath | None = None) -> tuple[Images, Images, Images]:
    """The training, validation and test sets, of 50,000, 10,000 and 10,000 images.

    Each is a pair of arrays: a row of 784 pixels for each image, from 0 to 1, and the digits.
    """
    source = datasets.fetch("mnist") if path is None else as_path(path)
    if (source / "mnist.pkl.gz").is_file():
        source /= "mnist.pkl.gz"
    if not source.is_dir():
        return _read_pickle(source)
    images, labels = _read_idx_pair(source, "train")
    cut = len(images) - len(images) // 6  # the book keeps the last 10,000 of 60,000 to validate
    training, validation = (images[:cut], labels[:cut]), (images[cut:], labels[cut:])
    return training, validation, _read_idx_pair(source, "t10k")


def load_data_wrapper(path: FilePath | None = None) -> tuple[Examples, Examples, Examples]:
    """The same three sets, ready for SGD. Each acts as a list of (x, y) pairs.

    x is a column of pixels. y is the digit, but in the training set it is the digit's target.
    """
    (images, labels), validation, test = sets = load_data(path)
    classes = 1 + max(int(digits.max(initial=9)) for _, digits in sets)
    targets = np.eye(classes, dtype=np.float32)[labels]
    return Examples(images, targets), Examples(*validation), Examples(*test)


def _read_idx_pair(folder: Path, part: str) -> Images:
    images = _read_idx(folder, f"{part}-images-idx3-ubyte", dimensions=3)
    labels = _read_idx(folder, f"{part}-labels-idx1-ubyte", dimensions=1)
    if len(images) != len(labels):
        raise InputError(
            f"{folder} has {len(images):,} {part} images but {len(labels):,} labels. "
            "Take all four files from one data set."
        )
    rows = images.reshape(len(images), math.prod(images.shape[1:]))
    return np.divide(rows, 256, dtype=np.float32), labels.astype(np.int64)


def _read_idx(folder: Path, name: str, dimensions: int) -> np.ndarray:
    """An idx file is the bytes 0, 0, 8 and `dimensions`, each length in four bytes, then data."""
    spelling = re.compile(name.replace("-", "[-.]") + r"(\.gz)?", re.IGNORECASE)
    found = [path for path in folder.glob("*") if spelling.fullmatch(path.name) and path.is_file()]
    if not found:
        raise InputError(
            f"{folder} has no {name} or {name}.gz. Give the folder that holds all four idx files, "
            "or the file mnist.pkl.gz."
        )
    path = min(found)
    data, start = read_bytes(path), 4 + 4 * dimensions
    if data[:4] != bytes([0, 0, 8, dimensions]):
        raise InputError(f"{path} does not begin as an idx{dimensions} file does. Get it again.")
    shape = [int.from_bytes(data[at : at + 4], "big") for at in range(4, start, 4)]
    if 0 in shape or len(data) != start + math.prod(shape):
        raise InputError(f"{path} is cut off or damaged. Get a fresh copy of it.")
    return np.frombuffer(data, np.uint8, offset=start).reshape(shape)


def _read_pickle(path: Path) -> tuple[Images, Images, Images]:
    with io.BytesIO(read_bytes(path)) as file:
        try:
            sets = _ArrayUnpickler(file, encoding="bytes").load()
            file.close()  # lets go of 220 MB before the arrays are made
            training, validation, test = (_as_images(*pair) for pair in sets)
        except Exception as error:  # pickle may raise almost anything for a file that is not one
            raise InputError(
                f"{path} is not MNIST as the book packs it ({str(error)[:100]}). Give "
                "mnist.pkl.gz, or the folder that holds the four idx files."
            ) from None
    return training, validation, test


class _Recipe:
    """Stands in for what a pickle asks of numpy, and only notes the ingredients."""

    def __init__(self, *args: Any) -> None:
        self.args = args

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _ArrayUnpickler(pickle.Unpickler):
    """A pickle can name any function, and so run any code. This one is given none to run."""

    def find_class(self, module: str, name: str) -> type[_Recipe]:
        array_part = name in ("_reconstruct", "_frombuffer", "ndarray", "dtype")
        if (array_part and module.split(".")[0] == "numpy") or f"{module}.{name}" in _BYTES:
            return _Recipe
        raise pickle.UnpicklingError(f"it asks for {module}.{name}, and only arrays are allowed")


_BYTES = ("_codecs.encode", "__builtin__.bytes")  # how Python 3 writes bytes for Python 2


def _as_array(recipe: Any) -> np.ndarray:
    if not isinstance(recipe, _Recipe):
        raise ValueError(f"it has a {type(recipe).__name__} in place of an array")
    if hasattr(recipe, "state"):
        _, shape, kind, fortran, data = recipe.state
    else:  # pickle's protocol 5
        data, kind, shape, order = recipe.args
        fortran = order == "F"
    if isinstance(data, _Recipe):
        data = data.args[0].encode("latin-1")
    dtype = np.dtype(kind.args[0]).newbyteorder(kind.state[1])
    return np.frombuffer(data, dtype).reshape(shape, order="F" if fortran else "C").copy()


def _as_images(pixels: _Recipe, digits: _Recipe) -> Images:
    images, labels = _as_array(pixels), _as_array(digits)
    if images.ndim != 2 or images.dtype.kind not in "iuf" or labels.shape != images.shape[:1]:
        raise ValueError("each image should be a row of numbers, with one label")
    if not np.isin(labels, np.arange(256)).all():
        raise ValueError("each label should be a whole number from 0 to 255")
    return images, labels.astype(np.int64)
