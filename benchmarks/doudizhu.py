"""Dou Dizhu against RLCard: the engine's speed, and how well our bots play.

python benchmarks/doudizhu.py [speed] [rule] [network] [minute]

RLCard's bot is only ever a final test. Nothing is trained against it, or chosen by it.
"""

import sys

import measure  # isort: skip

from doudizhu_rivals import rlcard_random_games, rlcard_rule_bot

from nndl_cards import doudizhu
from nndl_cards.doudizhu import NetworkBot, RandomBot, RuleBot, match

DEALS, TEST_SEED = 2000, 2026


def speed():
    print("Games of random moves")
    ours = (lambda: _random_games(500), 500)
    theirs = (lambda: rlcard_random_games(60), 60)
    measure.race({"ours": ours, "RLCard": theirs}, "games", rounds=41)


def _random_games(count):
    """No two alike. A match would play each twice, and the second would come from our caches."""
    for _ in range(count):
        doudizhu.play_out(doudizhu.Deal(landlord=0), [RandomBot()] * 3)


def rule():
    print("RuleBot against RLCard's:", match(RuleBot(), rlcard_rule_bot, DEALS, TEST_SEED, 2))


def network():
    _test("The bundled network", NetworkBot.pretrained())


def minute():
    _test("One minute's network", doudizhu.train(minutes=1, seed=2, workers=2))


def _test(name, bot):
    print(f"{name} against RLCard's:", match(bot, rlcard_rule_bot, DEALS, TEST_SEED, workers=2))
    print(f"{name} against RuleBot:", match(bot, RuleBot(), DEALS, TEST_SEED, workers=2))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, rule, network, minute)}
    for name in sys.argv[1:] or parts:
        parts[name]()
