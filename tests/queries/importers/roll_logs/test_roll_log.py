"""However a log states its rolls, only the asked die's natural rolls are counted."""

import random

import pytest

from oddsmith.queries import Refusal
from tests.queries.commands.luck_helpers import build_xlsx, get_answer, get_refusal_message, get_values
from tests.queries.importers.roll_logs.offers import get_suggestion_values

D20 = [20, 3, 17, 1, 8, 3, 12, 19, 6, 14]
D6 = [2, 6, 1, 6, 4, 5, 3, 2]


def count_faces(rolls, sides):
    return [rolls.count(face) for face in range(1, sides + 1)]


def build_log(header, row, other=None):
    """A row for each d20 roll, and with `other`, one for each d6 roll."""
    return "\n".join(filter(None, [header, *map(row, D20), *(map(other, D6) if other else ())])) + "\n"


def get_counts_by_die(result_values):
    return {die["name"]: die["counts"] for die in result_values["each"]}


MIXED = [
    build_log("die,roll", "d20,{}".format, "d6,{}".format),
    build_log("Sides;Result", "20;{}".format, "6;{}".format),
    build_log("roll,dice", "{},20".format, "{},6".format),
    build_log("W,Wurf", "20,{}".format, "6,{}".format),
    build_log("die,roll", "20-sided,{}".format, "W6,{}".format),
    build_log("", "D20,{}".format, "D6,{}".format),
    build_log("who,Würfel,Wurf", "Al,1d20,{}".format, "Bo,1d6,{}".format),
    build_log("formula,total", lambda n: f"1d20 + 5,{n + 5}", lambda n: f"1d6-1,{n - 1}"),
    build_log("type,result", lambda n: f"1d20+5,{n + 5}", "1d6,{}".format),
    build_log("", "1163, al, 1d20 ({})".format, "1164, bo, 1d6 ({})".format),
    build_log("", "d20: {}".format, "d6: {}".format),
    "d20,d6\n" + "\n".join(f"{a},{b}" for a, b in zip(D20, [*D6, "", ""], strict=True)),
    "\n".join(map(str, ["d20", *D20, "d6", *D6])),
    "\n".join(map(str, ["# my d20, green", *D20, "# now the d6", *D6])),
    "die,face,count\n" + "\n".join([*(f"d20,{n},1" for n in D20), *(f"d6,{n},1" for n in D6)]),
    build_xlsx([["roll"], *([n] for n in D20)], [["roll"], *([n] for n in D6)], names=["d20", "d6"]),
]
TALLY = list(enumerate(count_faces(D20, 20), 1))
ONE_DIE = [
    build_log("Total Value,Natural Value", lambda n: f"{n + 4},{n}") + "9,Unknown\n9,\n",
    build_log(
        "Type of Roll,Total Value,Natural Value", lambda n: f"Attack,Nat{n},Nat{n}", "Damage,9,{}".format
    ),
    build_log("roll,modifier,total", lambda n: f"{n},+2,{n + 2}"),
    build_log("total,bonus", lambda n: f"{n + n % 3},{n % 3}"),
    build_log("result,mod", lambda n: f"{n + 3},3"),
    build_log("d20,modifier,result", lambda n: f"{n},3,{n + 3}"),
    build_log("roll,advantage", "{},no".format, lambda _: "19,yes"),
    build_log("roll,how", "{},normal".format, lambda _: "19,advantage"),
    build_log("num dice,sides,roll", "1,20,{}".format, "2,20,{}".format),
    build_log("first,kept", lambda n: f"{n},20"),
    "\n".join(f"{face}: {count}" for face, count in TALLY),
    build_log("roll,notes", "{},".format, lambda _: "19,with advantage"),
    build_log("formula,roll", "1d20,{}".format, lambda _: "2d20kh1,19"),
    build_log("roll,result", lambda n: f"{n},{'hit' if n > 9 else 'miss'}"),
    build_log("date,attack roll,damage", "2024-01-01,{},4".format),
    build_log("", "Al,{}".format),
    build_log("# rolled in a tray, twice", "{} # fine".format),
    "Roll,Result\n" + "\n".join(f"{at},{n}" for at, n in enumerate(D20, 1)),
    "\n".join(f"{face},{count}" for face, count in TALLY),
    "Number,Times rolled,Expected\n"
    + "\n".join(f"{face},{count},0.5" for face, count in TALLY)
    + "\nTotal,10,",
    "value\tfrequency\t%\n" + "\n".join(f"{face}\t{count}\t{count}0%" for face, count in TALLY if count),
    "die," + ",".join(str(face) for face, _ in TALLY) + "\nred," + ",".join(str(count) for _, count in TALLY),
    "roll\n" + "\n".join(map(str, [*D20[:4], "cocked", "?", *D20[4:]])),
]


@pytest.mark.parametrize("content", MIXED + ONE_DIE, ids=range(len(MIXED + ONE_DIE)))
def test_only_the_die_s_own_rolls_count(content):
    assert get_values("fair d20", content)["counts"] == count_faces(D20, 20)


@pytest.mark.parametrize("content", MIXED, ids=range(len(MIXED)))
def test_with_no_die_named_each_gets_a_verdict(content):
    assert get_counts_by_die(get_values("fair", content)) == {
        "d20": count_faces(D20, 20),
        "d6": count_faces(D6, 6),
    }


def test_a_pasted_log():
    assert get_values(f"fair d20\n{MIXED[0]}")["counts"] == count_faces(D20, 20)
    assert get_values(f"fair d20 ```\n# green\n{build_log('', str)}```")["counts"] == count_faces(D20, 20)
    for content in (MIXED[0], MIXED[5], MIXED[11]):
        assert get_counts_by_die(get_values(f"fair {content}"))["d6"] == count_faces(D6, 6)


def test_what_is_left_out_is_counted_named_and_offered():
    reply = get_answer("fair d20", MIXED[0])
    assert reply.notes[-1] == "Skipped rows 12, 13, 14, 15 and more, 8 in all: other dice (`d6` ×8)."
    assert [suggestion.line for suggestion in reply.suggestions] == ["fair d6"]
    assert "`unknown` ×1 and empty ×1" in get_answer("fair d20", ONE_DIE[0]).notes[-1]


@pytest.mark.parametrize(
    "content",
    [
        "Date,Red,Blue\nMon,1,6\nMon,2,6\nTue,2,\nTue,5,",
        "When,Values,\nDate,Red,Blue\nMon,1,6\nMon,2,6\nTue,2,\nTue,5,",
        "roll #,Red,Blue\n1,1,6\n2,2,6\n3,2,\n4,5,",
        "face,Red,Blue\n1,1,0\n2,2,0\n3,0,0\n4,0,0\n5,1,0\n6,0,2",
        ",1,2,3,4,5,6\nred,1,2,0,0,1,0\nblue,0,0,0,0,0,2",
        "die,roll\nred,1\nblue,6\nred,2\nred,2\nblue,6\nred,5",
        "set,die,result\nred,d6,1\nblue,d6,6\nred,d6,2\nred,d6,2\nblue,d6,6\nred,d6,5\nred,d4,1",
    ],
)
def test_a_verdict_for_each_die(content):
    actual = {
        name.lower(): faces for name, faces in get_counts_by_die(get_values("fair d6", content)).items()
    }
    assert actual == {"red": [1, 2, 0, 0, 1, 0], "blue": [0, 0, 0, 0, 0, 2]}


def test_dice_beside_their_sum():
    content = "die1,die2,sum\n1,3,4\n6,6,12\n2,5,7"
    assert list(get_counts_by_die(get_values("fair d6", content))) == ["die1", "die2"]
    assert get_values("fair 2d6", content)["counts"] == [0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 1]
    assert get_values("fair d6", "7, al, 3d6 (1, 6, 6)|1d4 (2)\n8, bo, 1d6 (2)")["counts"] == [
        1,
        1,
        0,
        0,
        0,
        2,
    ]


def test_players_are_pooled_unless_asked():
    content = "player,roll\nAl,1\nBo,6\nAl,2"
    (suggestion,) = get_answer("fair d6", content).suggestions
    assert get_counts_by_die(get_values(suggestion.line, content)) == {
        "al": [1, 1, 0, 0, 0, 0],
        "bo": [0, 0, 0, 0, 0, 1],
    }


def test_a_smaller_die_s_rolls_are_asked_about():
    rolls = " ".join(map(str, D6 * 3))
    for line, content in ((f"fair d20 {rolls}", None), ("fair d20", rolls)):
        assert [len(actual["counts"]) for actual in get_suggestion_values(line, content)] == [6, 20]
    assert get_values("fair d20" + " 1" * 30)["unfair"]
    assert [actual["rolls"] for actual in get_suggestion_values("fair d20", "die,roll\nd6,1\nd6,4")] == [2]
    assert [len(actual["counts"]) for actual in get_suggestion_values("fair", build_log("roll", str))] == [20]


def test_rolls_that_may_include_a_modifier_are_asked_about():
    natural, totals = get_suggestion_values("fair d6", "roll,modifier\n3,1\n5,1")
    assert (natural["counts"], totals["counts"]) == ([0, 0, 1, 0, 1, 0], [0, 1, 0, 1, 0, 0])
    assert [actual["rolls"] for actual in get_suggestion_values("fair d20", build_log("total", str))] == [10]


def test_numbers_beside_rising_faces_are_asked_about():
    content = "Wurf,Anzahl\n1,2\n2,3\n3,1\n4,1\n5,6\n6,2"
    assert [actual["rolls"] for actual in get_suggestion_values("fair d6", content)] == [15, 6]
    content = "roll,seen\n1,2\n2,3\n4,1\n5,9\n6,2"
    assert [actual["rolls"] for actual in get_suggestion_values("fair d6", content)] == [17, 5]


def test_lettered_columns_are_all_dice():
    assert list(get_counts_by_die(get_values("fair d6", "A,B,N,X\n1,2,3,4\n6,5,5,1"))) == ["A", "B", "N", "X"]


def test_a_d10_s_zero_is_ten_unless_the_log_has_tens():
    assert get_values("fair d10", "roll\n0\n4\n0")["counts"] == count_faces([10, 4, 10], 10)
    assert "`0`" in get_refusal_message("fair d10", "roll\n0\n4\n10")


def test_rolls_are_not_taken_for_chances():
    for content in ("Game,Total,Natural\n1,24,20\n1,5,1\n1,9,5", "roll,result\n17,hit\n3,miss"):
        assert [len(actual["counts"]) for actual in get_suggestion_values("fair", content)] == [20]


def test_an_advantage_column_is_never_ignored():
    content = "roll,advantage\n7,no\n17,yes"
    assert get_values("fair 3d6", content)["rolls"] == 1
    assert "advantage" in get_refusal_message("fair 2d20kh1", content)
    assert get_values("fair 2d20kh1 ignore=advantage", content)["rolls"] == 2


def test_fate_signs_are_faces():
    assert get_values("fair dF", "roll\n+\n-\n0\n-")["counts"] == [2, 1, 1]


def test_a_list_on_one_long_line():
    assert get_values("fair d6", ",".join(map(str, D6 * 9000)))["rolls"] == 72_000


def test_a_workbook_of_many_sheets():
    episode = [["Character", "Total Value", "Natural Value"], *(["Al", n + 2, n] for n in D20)]
    summary = [["Episode", "Twenties", "Ones"], [1, 4, 2], [2, 3, 7]]
    assert get_values("fair d20", build_xlsx(summary, *[episode] * 120))["counts"] == count_faces(
        D20 * 120, 20
    )


def test_a_mistake_in_one_die_s_column_is_refused():
    assert get_refusal_message("fair d6", "Red,Blue\n1,2\n3,7\n4,4\n2,1").startswith("Row 3")


def test_any_table_is_answered_or_refused():
    rng = random.Random(1)
    headings = [
        "roll",
        "die",
        "count",
        "total",
        "mod",
        "adv",
        "Red",
        "Blue",
        "",
        "chance",
        "result",
        "hits",
        "misses",
        "face",
        "d6",
        "set",
        "#",
    ]
    cells = [*"123456" * 6, "", "", "d6", "2d6+1", "hit", "?", "0", "-1", "85%", "# x", "total", "d6 (1)"]
    answered = 0
    for _ in range(400):
        width = rng.randint(1, 4)
        rows = [
            rng.choices(cells, k=rng.choice([width, width, width, 1, 5])) for _ in range(rng.randint(1, 6))
        ]
        content = "\n".join(map(",".join, [rng.sample(headings, width), *rows]))
        for line in ("fair", "fair d6"):
            try:
                answered += bool(get_answer(line, content).headline)
            except Refusal:
                continue
    assert answered > 80
