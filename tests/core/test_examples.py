import random

import numpy as np
import pytest

from nndl_cards import Examples, InputError


def ten():
    return Examples(np.arange(20).reshape(10, 2), np.arange(10))


def plain(pairs):
    return [(x.ravel().tolist(), y) for x, y in pairs]


def test_examples_act_as_a_list_of_pairs():
    pairs = [([2 * k, 2 * k + 1], k) for k in range(10)]
    x, y = ten()[-1]
    assert (x.shape, type(y), len(ten())) == ((2, 1), int, 10)
    assert plain(ten()) == pairs
    assert plain(ten()[2:9:3]) == pairs[2:9:3]
    assert (
        plain(ten()[:2] + ten()[8:]) == plain(list(ten()[:2]) + ten()[8:]) == pairs[:2] + pairs[8:]
    )
    with pytest.raises(IndexError):
        ten()[10]


def test_shuffling_is_as_for_a_list_and_leaves_arrays_and_slices_alone():
    inputs = np.arange(20).reshape(10, 2)
    examples, pairs = Examples(inputs, np.arange(10)), plain(ten())
    for seed in range(2):
        head, expected_head = examples[:4], pairs[:4]
        random.Random(seed).shuffle(examples)
        random.Random(seed).shuffle(pairs)
        assert (plain(examples), plain(head)) == (pairs, expected_head)
    assert inputs.ravel().tolist() == list(range(20))


def test_a_replaced_pair_is_not_rounded_to_the_arrays_type():
    examples = ten()
    examples[0] = [0.5, 0.25], 3
    assert plain(examples)[0] == ([0.5, 0.25], 3)


def test_transposed_columns_are_laid_out_as_rows_once():
    examples = Examples(np.zeros((3, 5)).T, np.zeros((2, 5)).T)
    assert examples.inputs.flags.c_contiguous and examples.labels.flags.c_contiguous


def test_arrays_are_not_copied():
    inputs = np.zeros((5, 3), dtype=np.uint8)
    assert np.shares_memory(Examples(inputs, np.zeros(5)).inputs, inputs)


@pytest.mark.parametrize(
    ("inputs", "labels", "message"),
    [
        (np.ones((3, 2)), [0, 1], "3 rows of inputs but 2 labels"),
        ([[1, 2], [3]], [0, 1], r"inputs\[1\] has 1 numbers"),
        ([[1], [2]], [0, "a"], r"labels\[1\] is 'a'"),
        (np.ones((2, 28, 28)), [0, 1], "784"),
        (None, [0], "a row for each example"),
    ],
)
def test_arrays_that_do_not_fit_are_refused(inputs, labels, message):
    with pytest.raises(InputError, match=message):
        Examples(inputs, labels)
