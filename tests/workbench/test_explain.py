import numpy as np
import pytest

from nndl_cards import InputError, network, network2
from nndl_cards.workbench import explain, fast


def numbers_under(printed, heading):
    lines = printed.splitlines()
    at = next(n for n, line in enumerate(lines) if line.strip().startswith(heading))
    return [float(word) for word in lines[at + 1].split()]


def test_a_pass_that_can_be_done_by_hand(capsys):
    net = network.Network([2, 1])
    net.weights, net.biases = [np.array([[2.0, -1.0]])], [np.array([[1.0]])]
    explain(net, [1, 3], 1)
    printed = capsys.readouterr().out
    assert "2 * 1 - 1 * 3 + 1 = 0" in printed
    assert numbers_under(printed, "a1 = sigmoid(z1)") == [0.5]
    assert numbers_under(printed, "C = sum((a1 - y)**2) / 2") == [0.125]
    assert numbers_under(printed, "delta1 = (a1 - y) * sigmoid'(z1)") == [-0.125]
    assert numbers_under(printed, "dC/dw1") == [-0.125, -0.375]


def test_its_numbers_are_those_of_backprop(Network, capsys):
    net = Network([2, 4, 5, 3], seed=1)
    explain(net, [0.2, 0.9], 2)
    printed = capsys.readouterr().out
    for layer, (nb, nw) in enumerate(zip(*net.backprop([0.2, 0.9], 2)), start=1):
        assert numbers_under(printed, f"dC/db{layer}") == pytest.approx(nb[:, 0], rel=1e-3)
        assert numbers_under(printed, f"dC/dw{layer}") == pytest.approx(nw[0], rel=1e-3)
    assert all(f"BP{n}" in printed for n in range(1, 5))


def test_a_large_network_fits_a_plain_terminal(capsys):
    explain(network2.Network([784, 30, 10], seed=1), np.full(784, 0.1), 3)
    printed = capsys.readouterr().out
    assert "delta2 = a2 - y" in printed and "784 in all" in printed and printed.isascii()
    assert len(printed.splitlines()) < 70 and max(map(len, printed.splitlines())) <= 100


@pytest.mark.parametrize("Network", [network.Network, fast.Network])
def test_a_replaced_derivative_is_shown_as_such(Network, capsys):
    net = Network([1, 1])
    net.weights, net.biases = [np.zeros((1, 1))], [np.zeros((1, 1))]
    net.cost_derivative = lambda a, y: 8 * (a - y)
    explain(net, [1], 0)
    printed = capsys.readouterr().out
    assert numbers_under(printed, "delta1 = cost_derivative(a1, y)") == [1]
    assert "C = " not in printed


def test_bad_input_is_refused():
    with pytest.raises(InputError, match="3 inputs"):
        explain(network.Network([2, 1]), [1, 2, 3], 1)
    with pytest.raises(InputError, match="network comes first"):
        explain([1, 2], 1, network.Network([2, 1]))
