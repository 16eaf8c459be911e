"""Tens dice, row numbers, shares and typos in logs."""

import pytest

from tests.queries.commands.luck_helpers import get_answer, get_refusal_message, get_values
from tests.queries.importers.roll_logs.offers import get_suggestion_values

TENS = list(range(0, 100, 10)) * 8
ROLLS = [8, 10, 4, 13, 16, 3, 2, 14, 1, 7, 9, 5, 12, 17, 19, 6, 15, 11, 20, 8]


def build_log(header, rows):
    return "\n".join([header, *map(str, rows)])


def count_faces(rolls):
    return [rolls.count(face) for face in range(1, 21)]


@pytest.mark.parametrize(
    ("line", "content"),
    [
        ("fair", build_log("die,result", (f"d%,{roll}" for roll in TENS))),
        ("fair", build_log("die,result", (f"1d00,{roll:02}" for roll in TENS))),
        ("fair", build_log("die,result", (f"d100,{roll or 100}" for roll in TENS))),
        ("fair", build_log("die,result", (f"d%,{roll // 10}" for roll in TENS))),
        ("fair", build_log("die,result", (f"d%,{roll}" for roll in [*TENS, 45]))),
        ("fair", build_log("d%", TENS)),
        ("fair d%", build_log("roll", TENS)),
        ("fair d100", build_log("roll", TENS)),
        ("fair d10", build_log("roll", TENS)),
        ("fair d10*10", build_log("roll", TENS)),
        ("fair d%", build_log("face,count", (f"{roll:02},8" for roll in TENS[:10]))),
        ("fair d%", build_log("", (f"{roll:02},8" for roll in TENS[:10]))),
        ("fair d%", build_log("face,red", (f"{roll:02},8" for roll in TENS[:10]))),
        ("fair d% " + " ".join(f"{roll:02}" for roll in TENS), None),
        ("fair d100 " + " ".join(f"{roll}=8" for roll in TENS[:10]), None),
        ("fair d% counts=" + ",".join(["8"] * 10), None),
    ],
    ids=range(16),
)
def test_even_tens_die_is_fair(line, content):
    result = get_values(line, content)
    assert (result["counts"], result["unfair"]) == ([8] * 10, False)


def test_tens_die_is_distinguished_from_d100():
    rows = [*(f"d%,{roll}" for roll in TENS), *(f"d100,{roll}" for roll in range(1, 101))]
    result = get_values("fair", build_log("die,roll", rows))
    assert {die["name"]: die["counts"] for die in result["each"]} == {"d%": [8] * 10, "d100": [1] * 100}
    assert get_values("fair d%", build_log("roll", range(1, 101)))["counts"] == [1] * 100
    assert get_values("fair d100 anyway", build_log("roll", TENS))["unfair"]
    assert get_values("fair d%", build_log("roll", TENS + [90] * 30))["unfair"]


@pytest.mark.parametrize("row_count", [12, 20])
@pytest.mark.parametrize("first_index", [0, 1, 2, 101])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        (",Total Value,Natural Value", "{index},{total},{roll}"),
        ("#,roll,modifier,total", "{index},{roll},0,{roll}"),
        (",roll", "{index},{roll}"),
        (",roll,total", "{index},{roll},{total}"),
        ("roll,result,total", "{index},{roll},{total}"),
        ("turn,Wurf,damage", "{index},{roll},{total}"),
        ("roll,total,bonus", "{index},{total},3"),
        ("row,d20,total", "{index},{roll},{total}"),
    ],
)
def test_row_numbers_are_not_faces(header, row, first_index, row_count):
    rolls = ROLLS[:row_count]
    rows = (
        row.format(index=index, roll=roll, total=roll + 3) for index, roll in enumerate(rolls, first_index)
    )
    assert get_values("fair d20", build_log(header, rows))["counts"] == count_faces(rolls)


def test_ambiguous_first_column_offers_both_readings():
    content = build_log(
        "Lfd,Wurf,Summe", (f"{index},{roll},{roll + 3}" for index, roll in enumerate(ROLLS, 1))
    )
    as_rolls, as_tally = get_suggestion_values("fair d20", content)
    assert as_rolls["counts"] == count_faces(ROLLS)
    assert as_tally["each"][0]["counts"] == ROLLS


@pytest.mark.parametrize(
    ("header", "low", "high"),
    [
        ("side;p", "0.1", "0.5"),
        ("face;percent", "10", "50"),
        ("face;share", "10", "50"),
        ("roll;relative frequency", "10", "50"),
        ("value;frequency", "0,1", "0,5"),
        ("face;red", "10%", "50%"),
        ("", ".1", ".5"),
        ("side;p", "1.0E-01", "5.0E-01"),
    ],
)
def test_shares_are_refused(header, low, high):
    content = build_log(header, (f"{face};{high if face == 6 else low}" for face in range(1, 7)))
    assert "how many rolls" in get_refusal_message("fair d6", content)


def test_shares_beside_counts_are_ignored():
    content = build_log("face,count,share", (f"{face},{face},{face / 21:.2f}" for face in range(1, 7)))
    assert get_values("fair d6", content)["counts"] == [1, 2, 3, 4, 5, 6]


def test_few_typos_are_skipped_counted_and_named():
    typos = ["21", "0", "177", "1.5", "-3", "l2"]
    reply = get_answer("fair d20", build_log("roll", [*ROLLS * 550, *typos]))
    assert reply.values["counts"] == count_faces(ROLLS * 550)
    assert all(f"`{typo}`" in " ".join(reply.notes) for typo in ("21", "l2"))
    assert "5 in all" in " ".join(reply.notes)


@pytest.mark.parametrize("typo", ["about 7", "1,2", "1 2", "4;"])
def test_typo_with_separator_does_not_split_single_column(typo):
    assert get_values("fair d20", build_log("roll", [typo, *ROLLS * 5]))["counts"] == count_faces(ROLLS * 5)


def test_row_numbers_beside_totals_are_not_a_tally():
    rows = (f"{index},{roll + 3}" for index, roll in enumerate(ROLLS, 1))
    assert "number the rows" in get_refusal_message("fair d20", build_log(",total", rows))


def test_many_typos_are_refused():
    assert "too many to skip" in get_refusal_message("fair d20", build_log("roll", [*ROLLS * 20, *[21] * 6]))
    rows = [*(f"d20,{roll}" for roll in ROLLS * 550), *(f"d4,{roll}" for roll in range(1, 9))]
    assert "4 of its 8 rolls" in get_refusal_message("fair", build_log("die,roll", rows))


@pytest.mark.parametrize("row", ["7,100", "6,1o0", "x6,100"])
def test_typo_in_tally_is_refused(row):
    content = build_log("face,count", [*(f"{face},100" for face in range(1, 6)), row])
    assert get_refusal_message("fair d6", content).startswith("Row 7")


def test_typo_does_not_turn_totals_into_natural_rolls():
    content = build_log("roll,modifier", [*(f"{roll + 1},1" for roll in ROLLS * 3), "99,1"])
    assert get_values("fair d20", content)["counts"] == count_faces(ROLLS * 3)


@pytest.mark.parametrize("row", ["hit,850", "2,85", "hit,0.85", "hit,85,5"])
def test_typo_in_shot_log_is_skipped(row):
    reply = get_answer("fair", build_log("result,chance", [*["hit,85", "hit,65", "miss,50"] * 40, row]))
    assert (reply.values["shots"], reply.values["hits"]) == (120, 80)
    assert "row 122" in " ".join(reply.notes)
