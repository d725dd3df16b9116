"""RLCard's rule bot at our table, and RLCard's own game for timing."""

import random

import numpy as np
from rlcard.games.doudizhu.game import DoudizhuGame
from rlcard.models.doudizhu_rule_models import DouDizhuRuleAgentV1

THEIR_NOTATION = str.maketrans("SXD", "TBR")


def rlcard_rule_bot(view):
    """Show RLCard's agent the fields of its raw state that it reads."""
    state = {
        "current_hand": view.hand.translate(THEIR_NOTATION),
        "trace": [(seat, str(move).translate(THEIR_NOTATION)) for seat, move in view.history],
        "actions": [str(move).translate(THEIR_NOTATION) for move in view.legal],
        "landlord": view.landlord,
        "self": view.seat,
    }
    np.random.seed(view.rng.getrandbits(32))  # it draws on numpy's shared numbers
    return str(DouDizhuRuleAgentV1().step({"raw_obs": state}))


def rlcard_random_games(count):
    """RLCard's bare game, without the environment that encodes each state as an array."""
    game, rng = DoudizhuGame(), random.Random(0)
    for _ in range(count):
        state, _ = game.init_game()
        while not game.is_over():
            state, _ = game.step(rng.choice(state["actions"]))
