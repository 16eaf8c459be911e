"""Lines for `fair`, as someone who has seen only `help` might type them."""

import pytest

from tests.queries.commands.luck_helpers import (
    assert_equivalent,
    assert_refused,
    assert_sweep_matches_points,
    get_answer,
    get_values,
)


@pytest.mark.parametrize(
    ("line", "canonical_line"),
    [
        ("fair 70% hit only 4/12", "fair 70=4/12"),
        ("fair 70% missed 4/12", "fair 70=8/12"),
        ("fair 1/4=3/30 50%=5/10", "fair 25=3/30 50=5/10"),
        ("fair 1/4 3/30 50% 5/10", "fair 25=3/30 50=5/10"),
        ("fair 90% hit 6 out of 10", "fair 90=6/10"),
        ("fair 50% won 2 of 11", "fair 50=2/11"),
        ("fair 85% 14/20", "fair 85=14/20"),
        ("fair missed 4 out of 10 90% shots", "fair 90=6/10"),
        ("fair missed 3 90% shots in a row", "fair 90=0/3"),
        ("fair 14/20 at 85%, 3/10 at 65%", "fair 85=14/20 65=3/10"),
        ("fair 85% 14 hits 6 misses", "fair 85=14/20"),
        ("fair 55% winrate won 40 lost 60", "fair 55=40/100"),
        ("fair 80% chance, 20 attempts, 11 successes", "fair 80=11/20"),
        ("fair 80% hit 6 times out of 10", "fair 80=6/10"),
        ("fair 1 in 100 0 drops in 500 kills", "fair 1=0/500"),
        ("fair 1/4=3/30 1/2=5/10", "fair 25=3/30 50=5/10"),
        ("fair 60 heads 40 tails", "fair 50=60/100"),
        ("fair missed 75 50 hit 25", "fair 75=0/1 50=0/1 25=1/1"),
        ("fair hit 85 miss 65", "fair 85 hit 65 miss"),
        ("fair i rolled 3, 17, 8, 1 on a d20", "fair d20 3 17 8 1"),
        ("fair d4: 1:10 2:12 3:8 4:9", "fair d4 counts=10,12,8,9"),
        ("fair d20 three nat 1s in 10 rolls", "fair d20 1=3 of 10"),
        ("fair my d20 rolled 1 five times in 20 rolls", "fair d20 1=5 of 20"),
        ("fair no nat 20s in 100 rolls", "fair d20 20=0 of 100"),
        ("fair d6 30 rolls 12 sixes", "fair d6 6=12 of 30"),
        ("fair 85=1,020/1,200, 65=700/1,000", "fair 85=1020/1200 65=700/1000"),
        ("fair 85=8/9,100=5/5", "fair 85=8/9 100=5/5"),
        ("fair 85=8/9,100% = 5/5", "fair 85=8/9 100=5/5"),
        ("fair d4 counts=10 12 8 9", "fair d4 counts=10,12,8,9"),
        ("fair 30% miss chance missed 12 of 20", "fair 70=8/20"),
        ("fair 30% fail rate failed 12 of 20", "fair 70=8/20"),
        ("fair miss chance 30% hit 8 of 20", "fair 70=8/20"),
        ("fair missed 12 of 20 at 30% to miss", "fair 70=8/20"),
        ("fair d6 counts 12 8 9 11 5 15", "fair counts=12,8,9,11,5,15"),
        ("fair is xcom cheating 80% shots 11/20", "fair 80=11/20"),
    ],
)
def test_line_equals_its_canonical_form(line, canonical_line):
    assert_equivalent(line, canonical_line)


@pytest.mark.parametrize(
    ("line", "expected_suggestions"),
    [
        ("fair 85 hit 14 miss 6", ["fair 85% hit 14 miss 6"]),
        ("fair d4 18 22 15 19", ["fair d4 counts=18,22,15,19"]),
        ("fair 3 drops in 200 kills", []),
        ("fair 30% miss chance 12/20", []),
    ],
)
def test_unclear_line_is_refused(line, expected_suggestions):
    assert_refused(line, expected_suggestions)


@pytest.mark.parametrize(
    "template",
    [
        "fair 85={}/9",
        "fair d20 1={} of 20",
    ],
)
def test_range_gives_each_of_its_points(template):
    assert_sweep_matches_points(template)


def test_one_face_that_stands_out_is_no_proof():
    reply = get_answer("fair d20 three nat 1s in 10 rolls")
    assert reply.headline == "An honest d20 gives 3 or more 1s in 10 rolls 1.2% of the time."
    assert not reply.values["unfair"]
    assert get_values("fair d20 eight nat 1s in 10 rolls")["unfair"]
