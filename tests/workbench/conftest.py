from functools import partial

import numpy as np
import pytest

from nndl_cards import Examples, network, network2
from nndl_cards.workbench import fast

NETWORKS = {
    "network": network.Network,
    "network2": network2.Network,
    "fast": fast.Network,
    "fast with a cost": partial(fast.Network, cost=network2.CrossEntropyCost),
    "fast in float32": partial(fast.Network, dtype="float32"),
}


@pytest.fixture(params=NETWORKS)
def Network(request):
    """Each kind of network in turn."""
    return NETWORKS[request.param]


@pytest.fixture(scope="session")
def blobs():
    """Simulated training and test data: three clouds of points, in eight dimensions."""
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=1000)
    data = Examples(rng.random((3, 8))[labels] + 0.2 * rng.standard_normal((1000, 8)), labels)
    return data[:600], data[600:]
