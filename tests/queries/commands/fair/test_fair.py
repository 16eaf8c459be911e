"""The statistics of `fair`, against scipy, enumeration and simulation."""

import math
from itertools import product

import numpy as np
import pytest
from scipy import integrate, special, stats

from oddsmith.config.settings import Settings
from oddsmith.engine.fairness.calibration import PRIOR_SD
from oddsmith.queries import ask
from oddsmith.queries.catalog.context import Context
from tests.queries.commands.luck_helpers import approximate, get_answer, get_refusal_message, get_values

TALLIES = [(5, 0, 20), (30, 2, 3), (50, 30, 60), (65, 20, 41), (85, 25, 25), (90, 130, 200)]
LINE = "fair " + " ".join(f"{aim}={hits}/{shots}" for aim, hits, shots in TALLIES)


def test_each_chance_against_scipy():
    actual = get_values(LINE)
    for group, row, (aim, hits, shots) in zip(actual["groups"], actual["bins"], TALLIES, strict=True):
        test = stats.binomtest(hits, shots, aim / 100)
        side = "greater" if hits >= shots * aim / 100 else "less"
        assert group["p_value"] == pytest.approx(test.pvalue, rel=1e-9, abs=0)
        assert group["tail"] == pytest.approx(
            stats.binomtest(hits, shots, aim / 100, side).pvalue, rel=1e-9, abs=0
        )
        assert (row["low"], row["high"]) == approximate(tuple(test.proportion_ci(method="wilson")))
    tested = [group for group in actual["groups"] if group["shots"] >= 20]
    assert [group["q_value"] for group in tested] == approximate(
        stats.false_discovery_control([group["p_value"] for group in tested])
    )
    assert actual["groups"][1]["q_value"] is None


def test_the_overall_test_uses_every_shot():
    honest = np.ones(1)
    for aim, _, shots in TALLIES:
        honest = np.convolve(honest, stats.binom.pmf(range(shots + 1), shots, aim / 100))
    seen = honest[sum(hits for _, hits, _ in TALLIES)]
    assert get_values(LINE)["overall"]["p_value"] == pytest.approx(
        honest[honest <= seen].sum(), rel=1e-9, abs=0
    )
    assert get_values("fair " + " ".join(f"{aim}=0/1" for aim in range(40, 60)))["unfair"]


def test_bins_are_five_points_wide():
    bins = get_values("fair 55=1/2 59=1/2 60=1/1 95=1/1 100=1/1")["bins"]
    assert [(row["chance"], row["shots"]) for row in bins] == [
        (approximate(0.57), 4),
        (0.6, 1),
        (0.95, 1),
        (1, 1),
    ]


def test_the_bayesian_estimate_against_quadrature():
    def compute_true_probabilities(bias):
        return special.expit(special.logit([0.65, 0.85]) + bias)

    def compute_posterior_density(bias):
        return stats.binom.pmf([20, 18], [41, 25], compute_true_probabilities(bias)).prod() * stats.norm.pdf(
            bias, scale=PRIOR_SD
        )

    def compute_mean_shift(bias):
        return (compute_true_probabilities(bias) - [0.65, 0.85]) @ [41, 25] / 66

    grid = np.linspace(-3, 3, 601)
    weights, changes = np.array(
        [(compute_posterior_density(bias), compute_mean_shift(bias)) for bias in grid]
    ).T
    below = integrate.cumulative_simpson(weights, x=grid, initial=0)
    honest = 0.9 * stats.binom.pmf([20, 18], [41, 25], compute_true_probabilities(0)).prod()
    actual = get_values("fair 65=20/41 85=18/25 prior=90")
    assert actual["honest"] == approximate(honest / (honest + 0.1 * below[-1]), rel=1e-6)
    assert actual["bias"]["mean"] == approximate(
        integrate.simpson(weights * changes, x=grid) / below[-1], rel=1e-6
    )
    ends = np.interp([0.025, 0.975], below / below[-1], changes)
    assert [actual["bias"]["low"], actual["bias"]["high"]] == pytest.approx(ends, abs=2e-4)


def test_the_bias_named_is_caught_four_times_in_five():
    actual = get_values("fair 70=42/60")
    exc_info = np.array([get_values(f"fair 70={hits}/60")["unfair"] for hits in range(61)])
    for true in (0.7 + actual["detectable_rise"], 0.7 - actual["detectable_fall"]):
        assert stats.binom.pmf(range(61), 60, true) @ exc_info == pytest.approx(0.8, abs=1e-4)
    assert stats.binom.pmf(range(61), 60, 0.7) @ exc_info <= 0.05


def test_a_sorted_log():
    log = "50,hit\n" * 30 + "50,miss\n" * 30
    assert "streaks" in get_answer("fair", log).headline
    assert not get_values("fair sorted", log)["unfair"]


def test_few_rolls_are_simulated_within_their_margin():
    actual = get_values("fair d4 1 1 1 1 2 3")
    orders = product(range(4), repeat=6)
    exact = np.mean([(np.bincount(rolls) ** 2).sum() >= 18 for rolls in orders])
    assert 0 < abs(actual["p_value"] - exact) < actual["margin"]
    assert actual == get_values("fair d4 1 1 1 1 2 3")


def test_homebrew_is_tested_against_its_own_weights(tmp_path):
    dice = "dice:\n  average: [2, 3, 3, 4, 4, 5]\n  siege: [blank, hit, hit, hit + surge]\n"
    (tmp_path / "dice.yaml").write_text(dice)
    context = Context(settings=Settings(config_dir=tmp_path, data_dir=tmp_path / "data"))
    reply = ask("fair average counts=20,25,25,20", context)
    expected = stats.chisquare([20, 25, 25, 20], [15, 30, 30, 15])
    assert (reply.values["chi_square"], reply.values["p_value"]) == approximate(tuple(expected))
    assert "average: " in reply.reading
    reply = ask("fair siege hit Surge + hit blank hit=2", context)
    assert (reply.values["counts"], reply.values["expected"]) == ([1, 3, 1], [1.25, 2.5, 1.25])
    assert "siege: " in reply.reading
    reply = ask("shot 100 dmg=average hp=4", context)
    assert reply.values["kill"] == approximate(0.5)
    assert "average: " in reply.reading


def test_rare_results_are_pooled():
    actual = get_values("fair d6! 1 2 3 8 100")
    assert (actual["faces"][-1], actual["counts"][-1], sum(actual["counts"])) == ("rarer", 1, 5)
    assert math.isclose(sum(actual["expected"]), 5)


@pytest.mark.parametrize(
    ("text", "verdict", "size"),
    [
        ("d6 1 2 3 4 5 6", "too_few", "could"),
        ("85=8/10", "too_few", "points"),
        ("50=1/2", "too_few", "any size"),
        ("50=500/1000", "no_sign", "points"),
        ("d6 counts=99,99,99,99,99,99", "no_sign", "rising from 16.7%"),
        ("50=700/1000", "unfair", "points"),
        ("100=99/100", "unfair", "points"),
        ("d6 6 6 6 6 6 6 6 6", "unfair", "rising from 16.7%"),
    ],
)
def test_the_verdict_says_what_it_could_have_caught(text, verdict, size):
    reply = get_answer(f"fair {text}")
    assert reply.values["verdict"] == verdict
    assert size in reply.headline


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("85=26/25", "more hits"),
        ("85=20/25 65", "chance=hits/shots"),
        ("d6 1 2 7", "`7`"),
        ("d6", "rolls"),
        ("d6 counts=1,2,3", "6 numbers"),
        ("d6 1 counts=1,2,3,4,5,6", "one way"),
        ("d6 1 2 prior=90", "for shots"),
        ("d1 1 1", "nothing to test"),
        ("3 17 5", "name the die"),
        ("85 hit 65", "no result"),
        ("85=1/2 sorted", "for a log"),
        ("85=900000/900000 50=1/900000", "1,000,000"),
    ],
)
def test_refusals(text, reason):
    assert reason in get_refusal_message(f"fair {text}")


def test_several_dice_share_the_false_alarms():
    uneven = [10, 10, 10, 10, 10, 24]
    assert get_values("fair d6 counts=" + ",".join(map(str, uneven)))["unfair"]
    table = "face,A,B,C,D,E,F,G,H\n" + "\n".join(
        f"{face},{n}" + ",99" * 7 for face, n in enumerate(uneven, 1)
    )
    assert not get_values("fair d6", table)["unfair"]
    reply = get_answer("fair d6", table.replace(",24", ",44"))
    assert [die["verdict"] for die in reply.values["each"]] == ["unfair", *["no_sign"] * 7]
    assert reply.headline.startswith("Of 8 dice, `A` looks loaded")


def test_every_row_of_a_long_paste_counts():
    assert get_values("fair d6\n" + "1\n2\n6\n" * 10 + "5\nchart")["counts"] == [10, 10, 0, 0, 1, 10]
    assert get_values("fair d6\n" + "1=2\n3\n" * 10)["counts"] == [20, 0, 10, 0, 0, 0]
    assert get_values("fair " + "85 1/2\n" * 12)["shots"] == 24
    log = "fair chance,result,weight\n" + "85,hit,2\n60,miss,1\n" * 10
    assert get_values(log)["shots"] == 30
    assert (
        get_values(f"{log}prior=90")["honest"] == get_values(log.replace("fair", "fair prior=90\n"))["honest"]
    )
    assert get_values(f"{log}prior=90")["honest"] > get_values(log)["honest"]


def test_low_mean_is_detected_in_few_rolls():
    reply = get_answer("fair d20 3 5 2 7 1 9 4 6 11 2 3 8")
    # The number of ways for 12d20 to total at most 61, by inclusion and exclusion.
    ways = sum((-1) ** k * math.comb(12, k) * math.comb(61 - 20 * k, 12) for k in range(3))
    assert reply.values["mean_p_value"] == pytest.approx(2 * ways / 20**12, rel=1e-9)
    assert reply.headline == "This die looks loaded: its 12 rolls average 5.1, against 10.5 expected."
    assert get_values("fair d20 3 15 2 17 1 9 14 6 11 20 13 8")["verdict"] == "too_few"
