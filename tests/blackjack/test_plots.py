import subprocess
import sys

import pytest

from nndl_cards import InputError
from nndl_cards.blackjack import SIMPLE, NetworkBot, coin_flip, never_bust, plots, simulate

plt = pytest.importorskip("matplotlib.pyplot")


def test_importing_the_game_leaves_matplotlib_alone():
    code = "import sys; from nndl_cards import blackjack; blackjack.plots; print(*sys.modules)"
    assert "matplotlib" not in subprocess.check_output([sys.executable, "-c", code], text=True)


def test_bars_stand_side_by_side_over_their_labels():
    runs = {policy.__name__: simulate(policy, 500, SIMPLE, 1) for policy in (coin_flip, never_bust)}
    ax = plots.by_up_card(runs)
    labels = [label.get_text() for label in ax.get_xticklabels()]
    over_ace = [bar for bar in ax.patches if round(bar.get_center()[0]) == labels.index("A")]
    expected = [100 * results.by_up_card["A"].value for results in runs.values()]
    assert [bar.get_height() for bar in over_ace] == pytest.approx(expected)


def test_totals_that_never_came_up_have_no_bar():
    _, ax = plt.subplots()
    assert plots.by_total(simulate(never_bust, 1, seed=1), ax) is ax
    assert len(ax.patches) == 1


def test_the_chart_marks_each_mistake(infinite):
    texts = [text.get_text() for text in plots.chart(infinite, never_bust).texts]
    assert len(texts) == 360
    assert sum("." in text for text in texts) == len(infinite.chart.mistakes(never_bust))


@pytest.mark.parametrize("plot", [plots.by_total, plots.chart, plots.learning_curve])
def test_the_wrong_thing_to_draw_is_refused(plot):
    with pytest.raises(InputError, match="return"):
        plot(NetworkBot.pretrained())
