"""Every format of a shot log gives the same counts, or a request for clarification."""

import pytest

from tests.queries.commands.luck_helpers import (
    approximate,
    build_xlsx,
    get_answer,
    get_refusal_message,
    get_values,
)
from tests.queries.importers.roll_logs.offers import get_suggestion_values

# 3 of 4 at 80%, and 1 of 3 at 30%.
SHOTS = [(80, True), (30, False), (80, True), (80, False), (30, True), (80, True), (30, False)]


def build_log(header, row):
    return "\n".join([header, *(row(aim, hit) for aim, hit in SHOTS)]) + "\n"


def format_result(hit):
    return "hit" if hit else "miss"


PLAIN = build_log("chance,result", lambda aim, hit: f"{aim},{format_result(hit)}")
LOGS = [
    *(
        f"chance,result,{name}\n80,hit,3\n80,miss,1\n30,hit,1\n30,miss,2\n50,hit,0"
        for name in ("count", "Frequency", "weight", "n", "shots", "# of shots", "times", "Qty")
    ),
    "count;hit?;aim\n3;yes;80\n1;no;80\n1;yes;30\n2;no;30",
    "chance,hit,count\n80,1,3\n80,0,1\n30,1,1\n30,0,2",
    "chance,hits,misses\n80,3,1\n30,1,2\nTotal,4,3",
    "Shown %,Shots,Hits,Hit rate,Actual %\n80,4,3,0.75,75\n30,3,1,0.33,33",
    "chance,attempts,failures\n80%,4,1\n30%,3,2",
    "chance,hits,total\n80,3,4\n30,1,3",
    "chance,hit count,miss count,shots\n80,3,1,4\n30,1,2,3",
    build_log("chance,hit,miss", lambda aim, hit: f"{aim},x," if hit else f"{aim},,x"),
    *(
        build_log(f"chance,{name}", lambda aim, hit: f"{aim},{not hit}")
        for name in ("failed", "Missed?", "did not hit", "dodged", "shot failed", "result (1=miss)")
    ),
    build_log("chance,missed", lambda aim, hit: f"{aim},{int(not hit)}"),
    build_log("chance,missed", lambda aim, hit: f"{aim},{format_result(hit)}"),
    build_log("chance,hit/miss", lambda aim, hit: f"{aim},{int(hit)}"),
    *(
        build_log(f"{name},result", lambda aim, hit: f"{100 - aim},{format_result(hit)}")
        for name in ("miss chance", "fail %", "Chance to miss", "P(miss)", "failure_probability", "# miss %")
    ),
    build_log("fail %,failed", lambda aim, hit: f"{100 - aim},{not hit}"),
    build_log("miss %,hit %,result", lambda aim, hit: f"{100 - aim},{aim},{format_result(hit)}"),
    build_log("chance,roll,result,advantage", lambda aim, hit: f"{aim},{aim - 7},{format_result(hit)},no"),
    '# Tuesday, "the bad one\n' + PLAIN.replace("80,miss", "80,miss # ouch\n# 80,miss"),
    PLAIN + "80,unknown\n,hit\n?,miss\n30,\n",
    build_xlsx([["# Tuesday"], ["chance", "hits", "misses"], [0.8, 3, 1], [0.3, 1, 2]]),
]


@pytest.mark.parametrize("content", LOGS, ids=range(len(LOGS)))
def test_the_same_shots(content):
    groups = get_values("fair", content)["groups"]
    assert [(group["chance"], group["hits"], group["shots"]) for group in groups] == [
        (0.3, 1, 3),
        (0.8, 3, 4),
    ]


def test_counted_rows_have_no_order():
    assert get_values("fair", "chance,result,count\n" + "50,hit,9\n50,miss,9\n" * 20)["streaks"] is None


def test_gaps_are_counted_and_named():
    note = get_answer("fair", PLAIN + "80,Unknown\n80,unknown\n30,\n").notes[-1]
    assert note == "Skipped rows 9, 10 and 11: unknown or empty (`unknown` ×2 and empty ×1)."


def test_strange_words_are_skipped_only_while_they_cannot_matter():
    many = PLAIN + PLAIN.partition("\n")[2] * 9
    assert "`jammed` ×1" in get_answer("fair", many + "80,jammed").notes[-1]
    assert [actual["shots"] for actual in get_suggestion_values("fair", many + "80,jammed\n" * 9)] == [70]


def test_a_reversed_result_offers_reversed_chances():
    content = build_log("chance,failed", lambda aim, hit: f"{aim},{not hit}")
    (suggestion,) = get_answer("fair", content).suggestions
    assert get_values(suggestion.line, content)["expected"] == approximate(4 * 0.2 + 3 * 0.7)


@pytest.mark.parametrize("name", ["advantage", "Aim bonus", "modifier"])
def test_what_may_change_the_chance_is_asked_about(name):
    content = build_log(f"chance,result,{name}", lambda aim, hit: f"{aim},{format_result(hit)},{aim // 50}")
    assert [actual["hits"] for actual in get_suggestion_values("fair", content)] == [4]


def test_unknown_columns_are_asked_about():
    content = "chance,result,Anzahl\n80,hit,3\n80,miss,1\n30,hit,1\n30,miss,2"
    assert [actual["shots"] for actual in get_suggestion_values("fair", content)] == [7, 4]
    content = build_log("first aim,second aim,result", lambda aim, hit: f"{aim},50,{format_result(hit)}")
    assert [actual["expected"] for actual in get_suggestion_values("fair", content)] == approximate(
        [4.1, 3.5]
    )


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("crit chance,result\n10,hit\n20,miss", "`crit chance`"),
        ("chance,hits,misses\n80,17,\n50,4,", "`17`"),
        ("chance,hits,shots\n80,5,4", "don't add up"),
        ("chance,hits,misses,shots\n80,1,1,4", "don't add up"),
        ("chance,result,weight\n80,hit,0.5", "`0.5`"),
        ("chance,result,count\n80,hit,-2", "`-2`"),
        ("chance,result,count\n80,hit,999999999", "1,000,000"),
        (build_log("chance,hit", lambda aim, hit: f"{aim},{'yes' if hit else ''}"), "no result"),
    ],
)
def test_refusals(content, words):
    assert words in get_refusal_message("fair", content)
