import math
from itertools import product

import pytest

from oddsmith.queries import Refusal, ask
from oddsmith.queries.commands.lucky.quoted_rolls import build_lines_for_message
from oddsmith.queries.importers.roll_messages.extraction import extract_rolls
from oddsmith.render.message import render_answer


@pytest.mark.parametrize(
    ("message", "rolls"),
    [
        ("<@1>  :game_die:\n**Result**: 2d20kh1 (~~3~~, 14) + 5\n**Total**: 19", [("2d20kh1 + 5", 19)]),
        ("<@1> 🎲\n**Stealth**: 1d20 (**20**) - 1\n**Total**: 19", [("1d20 - 1", 19)]),
        ("**Result:** 2d6e6 (**6!**, 2, 3) * 2\n**Total:** 22", [("2d6!6 * 2", 22)]),
        (
            "**To Hit**: 1d20 (12) + 5 = `17`\n**Damage**: 1d8 (4) + 3 [slashing] = `7`",
            [("1d20 + 5", 17), ("1d8 + 3", 7)],
        ),
        ("Sam Request: `[4d6 k3 ! stats]` Roll: `[6, 4, 2, 1]` Result: `12`", [("4d6kh3", 12)]),
        ("🎲 **Sam** Request: `2d6 r2 + 3` Roll: `[4, 5]` = **12**", [("2d6ro<=2 + 3", 12)]),
        ("Sam Request: `[3d6 e6]` Roll: `[6, 3, 2, 1]` Result: `12`", [("3d6xo>=6", 12)]),
        ("!r 1d20+5 adv", [("1d20+5 adv", None)]),
        ("/roll dice: 2d6", [("2d6", None)]),
        ("see you at 8", []),
    ],
)
def test_the_dice_and_the_total_are_found(message, rolls):
    assert [roll[:2] for roll in extract_rolls(message)] == rolls


@pytest.mark.parametrize("line", ["d20-30", "1d8[slashing]+2d6 # flame tongue", "3x 4d6kh3", "50d1000", "d1"])
def test_our_own_rolls_are_read_back(line):
    answer = ask(f"roll {line}")
    rolls = extract_rolls(render_answer(answer).content)
    assert [roll.total for roll in rolls] == answer.values["totals"]
    assert ask(f"odds {rolls[0].dice}").values == ask(f"odds {line.removeprefix('3x')}").values


def test_our_own_checks_and_questions_are_read_back():
    for line, same in (("roll blades 4", "check blades 4"), ("roll d20+5 >= 15", "odds d20+5 >= 15")):
        (roll,) = extract_rolls(render_answer(ask(line)).content)
        assert ask(roll.query_text).values == ask(same).values


def format_maiden_reply(request, result):
    return f"🎲 **Ann** Request: `{request}` {result}"


def sum_highest(faces, count):
    return sum(sorted(faces)[-count:])


# A reply, its total, the sizes of the dice to enumerate, and the total as a function of their faces.
DIALECT_CASES = [
    ("I swing at the goblin (1d20 (6) + 6 = `12`) and run", 12, [20], lambda a: a + 6),
    ("...for 2 (Stealth Check: 1d20 (6) + 6 = `12`)...", 12, [20], lambda a: a + 6),
    ("then :( (Stealth Check: 1d20 (6) + -1 = 5)", 5, [20], lambda a: a - 1),
    ("**To Hit (AC 15)**: 2d20kl1 (~~17~~, 4) + 5 = `9`", 9, [20, 20], lambda a, b: min(a, b) + 5),
    ("Result: 4d6pl1 (1, 3, 5, 6)\nTotal: 14", 14, [6] * 4, lambda *faces: sum_highest(faces, 3)),
    ("**Result**: 1d% (30) + 1d10 (4)\n**Total**: 34", 34, [10, 10], lambda a, b: 10 * (a - 1) + b),
    ("2d6ra6 (**6!**, **6**, 2) = `14`", 14, [6] * 3, lambda a, b, c: a + b + c * (6 in (a, b))),
    ("2d4ra>2 (3!, 1, 2) + 1 = `7`", 7, [4] * 3, lambda a, b, c: a + b + c * (max(a, b) > 2) + 1),
    ("1d6 (3) / 2 + 1d6 (5) / 2 = `4`", 4, [6, 6], lambda a, b: (a + b) // 2),
    ("(1d8 (5) [fire] + 2) / 2 * 3 = `10`", 10, [8], lambda a: (a + 2) * 3 // 2),
    ("1d6 (5) * 1.5 = `7`", 7, [6], lambda a: int(a * 1.5)),
    ("(1d6 (**1**) - 4) / 2 = `-1`", -1, [6], lambda a: math.trunc((a - 4) / 2)),
    ("(1d6 (**1**) - 4) // 2 = `-2`", -2, [6], lambda a: (a - 4) // 2),
    ("1d20ro1mi10 (~~**1**~~, 4 -> 10) = `10`", 10, [20, 20], lambda a, b: max(b if a == 1 else a, 10)),
    ("1d6rr<3 (~~1~~, ~~2~~, 5) = `5`", 5, [4], lambda a: a + 2),
    ("3d6k6 (**6**, ~~2~~, ~~3~~) = `6`", 6, [6] * 3, lambda *faces: 6 * faces.count(6)),
    ("3d6p1 (~~1~~, 2, 3) = `5`", 5, [6] * 3, lambda *faces: sum(faces) - faces.count(1)),
    ("(~~2d4 (1, 2)~~, 1d8 (5))kh1 = `5`", 5, [4, 4, 8], lambda a, b, c: max(a + b, c)),
    ("Sam Request: `[2d6 + 3 * 2]` Roll: `[3, 3]` Result: `12`", 12, [6, 6], lambda a, b: a + b + 6),
    ("Ann Request: (Hit) 1d6 + 3 * 2 Hit: Roll: [3] = 12", 12, [6], lambda a: (a + 3) * 2),
    (
        "🎲 **Ann** Request: `2 2d6 k1`\n**Set 1**: Roll: `[4, 2]` ~~[2]~~ = **4**\n"
        "**Set 2**: Roll: `[6, 1]` ~~[1]~~ = **6**\n**Total: 10**",
        10,
        [6] * 4,
        lambda a, b, c, d: max(a, b) + max(c, d),
    ),
    *(
        (format_maiden_reply(request, f"Roll: {faces} = **{total}**"), total, sizes, compute_total)
        for request, faces, total, sizes, compute_total in [
            ("3d6 + 4 / 2", "`[5, 3, 2]`", 7, [6] * 3, lambda *faces: (sum(faces) + 4) // 2),
            ("1d6 - 4 / 2", "`[1]`", -1, [6], lambda a: math.trunc((a - 4) / 2)),
            ("d6-9/2/2", "`[1]`", -2, [6], lambda a: math.trunc(math.trunc((a - 9) / 2) / 2)),
            ("1d6 + d4 * 2", "`[3]` + `[2]`", 10, [6, 4], lambda a, b: (a + b) * 2),
            ("-d20", "`[20, 17]` ~~[20]~~", 17, [20, 20], min),
            ("+d20 + 5", "`[9, 4]` ~~[4]~~", 14, [20, 20], lambda a, b: max(a, b) + 5),
            ("+d%", "`[7, 3]` ~~[7]~~ + `[5]`", 25, [10] * 3, lambda a, b, c: 10 * (min(a, b) - 1) + c),
            ("-d%", "`[7, 3]` ~~[3]~~ + `[5]`", 65, [10] * 3, lambda a, b, c: 10 * (max(a, b) - 1) + c),
            ("ul d%", "`[42]`", 42, [100], int),
            ("4d6 d1", "`[6, 4, 2, 1]` ~~[1]~~", 12, [6] * 4, lambda *faces: sum_highest(faces, 3)),
            ("3d6 + 2 k2", "`[6, 4, 2]` ~~[2]~~", 12, [6] * 3, lambda *faces: sum_highest(faces, 2) + 2),
            (
                "2d6 k1 r2",
                "`[5, 1]`",
                5,
                [6] * 4,
                lambda a, b, c, d: max(a if a > 2 else c, b if b > 2 else d),
            ),
            ("1d6 t5 e", "`[6, 5]`", 2, [6, 6], lambda a, b: (a >= 5) + (a == 6 and b >= 5)),
            (
                "2d10 t7ds10",
                "`[10, 7]`",
                3,
                [10, 10],
                lambda *faces: sum((x >= 7) + (x == 10) for x in faces),
            ),
            ("2d10 tl3 + 1", "`[9, 2]`", 2, [10, 10], lambda a, b: (a <= 3) + (b <= 3) + 1),
            ("2wod8", "`[9, 1]`", 0, [10, 10], lambda *faces: sum((x >= 8) - (x == 1) for x in faces)),
            ("sr3", "`[6, 5, 1]`", 2, [6] * 3, lambda *faces: sum(x >= 5 for x in faces)),
            ("3df + 1", "`[+, -, +]`", 2, [3] * 3, lambda *faces: sum(faces) - 5),
            ("dd34", "`[2]` + `[3]`", 23, [3, 4], lambda a, b: 10 * a + b),
        ]
    ),
]


@pytest.mark.parametrize(("message", "total", "sizes", "compute_total"), DIALECT_CASES)
def test_a_roll_matches_the_enumeration_of_its_dialect(message, total, sizes, compute_total):
    totals = [compute_total(*faces) for faces in product(*(range(1, size + 1) for size in sizes))]
    expected = {
        "total": total,
        "at_least": sum(result >= total for result in totals) / len(totals),
        "at_most": sum(result <= total for result in totals) / len(totals),
        "mean": sum(totals) / len(totals),
    }
    for line in (f"odds {message}", f"lucky {message}", build_lines_for_message(message)[0]):
        values = ask(line).values
        assert {key: values[key] for key in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("message", "expected_mean"),
    [
        (format_maiden_reply("4cod", "Roll: `[10, 9, 3, 2, 1]` = **2** successes"), 4 * 0.3 / 0.9),
        (format_maiden_reply("4cod8", "Roll: `[9, 5, 3, 2, 1]` = **1** successes"), 4 * 0.3 / 0.7),
        (format_maiden_reply("nr 2d6", "Roll: `[3, 4]`"), 7),
        (format_maiden_reply("s 2d6 * 2", "= **14** Reason: `1 = 1`"), 14),
        ("2d6e6 (**6!**, 2, 3) = `11`", 2 * 3.5 * 6 / 5),
        ("/roll dice: 2d6 + 3 * 2", 20),
        ("/roll message: 2d6 + 3 * 2", 13),
        ("!r -d20", 7.175),
        ("!r +d%", 34),
        ("I rolled **19** on d20+5", 15.5),
    ],
)
def test_a_message_has_the_expected_mean(message, expected_mean):
    assert ask(build_lines_for_message(message)[0]).values["mean"] == pytest.approx(expected_mean)


def test_a_forged_in_the_dark_alias_is_the_blades_check():
    message = format_maiden_reply("fitd3", "Roll: `[6, 3, 1]` = **SUCCESS** (die: `6`)")
    for line in (f"odds {message}", build_lines_for_message(message)[0]):
        assert ask(line).values == ask("check blades 3").values


def test_each_request_of_a_multiple_roll_is_found():
    message = format_maiden_reply("1d20", "Roll: `[7]` = **7**\nRequest: `2d6` Roll: `[3, 1]` = **4**")
    assert [roll[:2] for roll in extract_rolls(message)] == [("1d20", 7), ("2d6", 4)]


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ("**To Hit**: 1d20... = `17`", "hidden"),
        ("**To Hit**: 2d20kh1... = `HIT`\n**Damage**: 1d8 (4) = `4`", "hidden"),
        ("**Result**: 900d6 (1, 2, 3...\n**Total**: 3100", "hidden"),
        ("2d6 (3, 3) + 3 * 2 = `18`", "come to 12, not 18"),
        ("1d20 (12) + 5 > 10 = `1`", "notation"),
        ("1d20 (12) % 1d4 (4) = `0`", "notation"),
        ("3d6kh1kl1 (1, ~~3~~, 6) = `7`", "kh1kl1"),
        ("4d6kh3ro1 (~~1~~, 3, 4, 6) = `13`", "order"),
        ("2d6ro1e6 (3, 4) = `7`", "rerolls and explosions"),
        ("4d6r1 (3, 4, 5, 6) = `18`", "r1"),
        ("4d6r1 = `18`", "notation"),
        (format_maiden_reply("2d6 + 3 * 2", "Roll: `[3, 3]` = **12**"), "come to 18, not 12"),
        (format_maiden_reply("cpr + 5", "Roll: `[4]` = **9**"), "cpr"),
        (format_maiden_reply("3d8 gb", "Roll: `[4, 2, 1]` = **2** damage"), "gb"),
        (format_maiden_reply("1d20 + 5 t15", "Roll: `[12]` = **1** successes"), "t15"),
        (format_maiden_reply("3 1d6", "3 sets, Total: = **9**"), "all 3 totals"),
    ],
)
def test_an_untranslatable_roll_is_refused(message, reason):
    for read_message in (build_lines_for_message, lambda text: ask(f"odds {text}")):
        with pytest.raises(Refusal, match=reason):
            read_message(message)


@pytest.mark.parametrize(
    "message", ["Ann rolled 4d6r1: 18", "8d6 + 4 / 2 gives 16", "3d6 e6 [6, 1, 2, 3] 12"]
)
def test_an_unknown_bots_notation_is_not_read_as_ours(message):
    with pytest.raises(Refusal, match="which bot"):
        build_lines_for_message(message)
