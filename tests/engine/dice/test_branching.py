"""Chains of rolls, worked out one first die at a time, against the same rolls in one table."""

import random

import pytest

from oddsmith.engine.dice.joint import rewriting
from oddsmith.queries import ask

FIRST = ["3d4", "(d3)d4", "3d4ro1", "3d4cs>=2", "3d4kh2", "2d4+d6"]
# Some are additive over single dice and some are not, so that both code paths run.
AGGREGATES = [
    "{0}",
    "{0} cs>=3",
    "2*{0} cs=4",
    "{0} count",
    "{0} cs>=2 - {0} cs=4",
    "{0} cs=1 + 1",
    "{0} kh1",
]
BODIES = ["{0}", "{0} >= 3", "max({0}, 2)", "{0} given {0} >= 1", "{0} + d4", "({0}) * (a >= 4)"]


def generate_chain_line(rng):
    first = rng.choice(FIRST)

    def choose_aggregate(name):
        return name if name == "a" and "cs" in first else rng.choice(AGGREGATES).format(name)

    asked = f"({choose_aggregate('a')} + {choose_aggregate('b')} + c)"
    last = rng.choice(["d2", "d3cs3", "d{0,2}"])
    rolls = (
        f"a={first}, b=({choose_aggregate('a')})d{{1,2,4}}, "
        f"c=({choose_aggregate('b')} + {choose_aggregate('a')}){last}"
    )
    return f"odds {rolls}: {rng.choice(BODIES).format(asked)}"


def get_statistics(line):
    values = ask(line).values
    return [values.get(key) for key in ("chance", "mean", "sd", "min", "max")]


def test_separate_chains_have_the_odds_of_the_whole_table(monkeypatch):
    rng, rewrite, rewritten = random.Random(3), rewriting.split_independent_chains, []

    def record_rewrite(rolls, body):
        rewritten.append(rewrite(rolls, body))
        return rewritten[-1]

    lines = [generate_chain_line(rng) for _ in range(80)]
    lines.append("odds a=2d6!, b=(a cs>=5)d6: a cs=6 + b cs>=4")
    monkeypatch.setattr(rewriting, "split_independent_chains", record_rewrite)
    results = list(map(get_statistics, lines))
    assert len(list(filter(None, rewritten))) >= 10
    monkeypatch.setattr(rewriting, "split_independent_chains", lambda rolls, body: None)
    for line, actual_statistics in zip(lines, results, strict=True):
        assert actual_statistics == pytest.approx(get_statistics(line), abs=1e-10), line


def test_a_thousand_first_dice_are_not_too_many():
    line = "odds h=1000d6, w=(h cs>=3 - h cs=6)d6, s=(w cs>=4 + h cs=6)d6: s cs<5 + w cs=6"
    assert ask(line).values["mean"] == pytest.approx(1000 * ((1 / 4 + 1 / 6) * 2 / 3 + 1 / 12))
