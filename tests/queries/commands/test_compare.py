"""The `compare` command."""

import pytest

from oddsmith.queries import Refusal, ask


@pytest.mark.parametrize(
    "line", ["2d6, d12", "2d6 vs d12", "2d6 d12", "2d6 or d12", "2D6 VS. 1d12", "d6 + d6, 1d12 kh1"]
)
def test_compare_finds_the_crossover(line):
    answer = ask(f"compare {line}")
    assert answer.values["leads"] == [{"option": 0, "from": 2, "to": 7}, {"option": 1, "from": 9, "to": 12}]
    assert answer.values["beats"][0][1] == pytest.approx(0.5)
    assert answer.values["beats"][1][0] == pytest.approx(5 / 12)
    assert answer.headline.endswith("if you need 9 to 12; they tie if you need 8.")


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("d6+1, d6", "`d6+1` is better if you need 2 to 7."),
        ("d6+d6, 2d6", "They have the same odds."),
        ("7 d12", "`7` is better if you need 2 to 7, and `d12` if you need 8 to 12."),
        ("50, d{1,100}", "`50` is better if you need 2 to 50, and `d{1,100}` if you need 51 to 100."),
        ("d6 > 3, d4 > 2", "They tie: each has a chance of 50.0%."),
        ("adv >= 15, d20+5 >= 15", "`d20+5 >= 15` is better: it has a chance of 55.0%, against 51.0%."),
    ],
)
def test_compare_verdicts(line, verdict):
    assert ask(f"compare {line}").headline == verdict


@pytest.mark.parametrize("line", ["d6", ", ".join(["d6"] * 9), "d6 > 2, d8 >= 3, d4", "4d6 d1, 3d6"])
def test_compare_refuses(line):
    with pytest.raises(Refusal):
        ask(f"compare {line}")
