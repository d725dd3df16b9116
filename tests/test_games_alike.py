"""The same job has the same shape in each game."""

import pytest

from nndl_cards import IllegalAction, InputError, blackjack, doudizhu, holdem, network

PLAYERS = {
    "blackjack play": (blackjack.NetworkBot, [36, 2, 5]),
    "holdem equity": (holdem.NetworkBot, [90, 2, 1]),
    "doudizhu play": (doudizhu.NetworkBot, [365, 2, 1]),
    "doudizhu bidding": (doudizhu.Bidder, [17, 2, 4]),
}


@pytest.mark.parametrize("job", PLAYERS)
def test_a_saved_player_records_its_job_and_is_refused_for_any_other(job, tmp_path):
    (player, sizes), path = PLAYERS[job], tmp_path / "mine.json"
    player(network.Network(sizes, seed=1)).save(path)
    loaded = player.load(path)
    assert repr(loaded) == f"{player.__name__}(Network({sizes}))"
    assert "{game} {task}".format(**loaded.net.job) == job and loaded.net.job["features"]
    for other in PLAYERS.keys() - {job}:
        with pytest.raises(InputError, match="mine.json: This network was trained with"):
            PLAYERS[other][0].load(path)


@pytest.mark.parametrize(
    "start, actions",
    [
        (lambda: blackjack.Deal([10, 10, 9, 10]), ["stand"]),
        (lambda: holdem.Deal([10, 10]), [holdem.Fold()]),
        (lambda: doudizhu.Deal(), [0, 0, 0]),
    ],
)
def test_a_deal_that_is_over_has_no_view_and_takes_no_action(start, actions):
    deal = start()
    for action in actions:
        deal.act(action)
    assert deal.over
    with pytest.raises(IllegalAction, match="is over"):
        deal.view()
    with pytest.raises(IllegalAction, match="is over"):
        deal.act(actions[0])
