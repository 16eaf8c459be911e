"""Whatever is typed or attached gives a reply that fits a phone, or a refusal."""

import random
import time

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from oddsmith.queries import Refusal
from oddsmith.queries.parsing.vocabulary import load_vocabulary
from oddsmith.render.json_line import serialize_answer
from oddsmith.render.message import render_answer
from oddsmith.render.tables import PHONE_WIDTH, format_table
from tests.queries.commands.luck_helpers import build_xlsx, get_answer

QUICK = settings(
    derandomize=True, deadline=None, database=None, max_examples=300, suppress_health_check=list(HealthCheck)
)
CHANCES = ["0", "100", "85", "50%", "1/6", "0.001", "99.999"]
WORDS = {
    "shot": "3x70 30x95 need=2 exactly=1 at_most=0 all misses "
    "missed=1 dmg=3-5 dmg=0 dmg=d4!-2 hp=1 hp=7 hp=2,5 goal=most crit=25 "
    "crit=100 critdmg=+2 game=xcom2 justice=10 justice=100 at=0 at=70 ",
    "rapid": "penalty=0 penalty=100 penalty=25 shots=9 dmg=0 dmg=3-5 dmg=d6! hp=1 hp=12",
    "streak": "run=1 run=7 run=5000 in=1 in=300 misses cap=1 cap=40",
    "drop": "need=3 tries=0 tries=70 since=5 between=1-1 between=4-90 pity=1 pity=30 soft=9 step=6 "
    "step=100 featured=50 featured=0 guaranteed sure=95 sure=100 dry",
    "scum": "hit=0 hit=42,100 miss=100 miss=0,40 reloads=0 reloads=50 spares=0",
    "fair": "0=0/5 100=30/30 100=1/2 85=25/25 0.001=9/9 50=5000/10000 hit miss prior=99 d6 d2 1 2 "
    "counts=0,0 counts=9,0 sorted ",
}
CELLS = [
    "85",
    "0.5",
    "1",
    "0",
    "100%",
    "hit",
    "miss",
    "chance",
    "result",
    "roll",
    "count",
    "",
    '"',
    "x",
    "-3",
    "1e9",
]


def check_reply(line, content=None):
    """Validate the reply to `line`, and return whether it was answered."""
    try:
        reply = get_answer(line, content)
    except Refusal:
        return False
    serialize_answer(reply)
    assert not render_answer(reply).files
    for table in reply.tables:
        assert all(len(row) <= PHONE_WIDTH for row in format_table(table, PHONE_WIDTH).splitlines())
    for panel in reply.chart.panels:
        for series in getattr(panel, "series", ()):
            assert len(series.x) == len(series.y) > 0
            assert np.isfinite(series.y).all()
    return True


@pytest.mark.parametrize("name", WORDS)
def test_any_mix_of_options(name):
    rng, answered = random.Random(name), 0
    for _ in range(100):
        words = {word.partition("=")[0]: word for word in rng.sample(WORDS[name].split(), rng.randint(1, 4))}
        probabilities = rng.choices(CHANCES, k={"shot": rng.randint(1, 3), "fair": 0}.get(name, 1))
        if name == "scum" and {"hit", "miss"} & words.keys():
            probabilities = []
        answered += check_reply(" ".join([name, *probabilities, *words.values()]))
    assert answered >= (10 if name == "fair" else 30)


@pytest.mark.parametrize("name", WORDS)
def test_any_mix_of_its_words_and_numbers(name):
    rng, answered = random.Random(name), 0
    words = [*sorted(load_vocabulary(name).words), *["2", "3", "40", "x3", "70%", "1/6", "in", "of", ","] * 8]
    for _ in range(150):
        line = ["85=3/4" if name == "fair" else "60%", *rng.choices(words, k=rng.randint(1, 4))]
        rng.shuffle(line)
        answered += check_reply(" ".join([name, *line]))
    assert answered >= 15


@QUICK
@given(st.sampled_from(list(WORDS)), st.text('0123456789%/x=,.:;+- \n"dhit', max_size=12).filter(str.strip))
def test_any_text(name, text):
    check_reply(f"{name} {text}")


@settings(QUICK, max_examples=150)
@given(
    st.lists(st.lists(st.sampled_from(CELLS), max_size=4), max_size=5),
    st.sampled_from([",", ";", "\t", " ", "xlsx"]),
    st.sampled_from(["fair", "fair d{0,1,85}"]),
)
def test_any_table(rows, separator, line):
    check_reply(line, build_xlsx(rows) if separator == "xlsx" else "\n".join(map(separator.join, rows)))


@pytest.mark.parametrize(
    "line",
    [
        "drop 1% " + "zork " * 9000,
        "shot " + "hit " * 9000,
        "shot " + " ".join(str(20 + step / 4) for step in range(300)) + " justice=0.5 at=0",
        "shot 400x50 hp=9 dmg=" + ",".join(f"{count}d101" for count in range(1, 401)),
    ],
    ids=["unknown words", "filler", "justice", "weapons"],
)
def test_an_oversize_line_is_refused_quickly(line):
    start = time.process_time()
    assert not check_reply(line)
    assert time.process_time() - start < 2
