"""Lines as players type them, all model-written. Each must equal its canonical form."""

import pytest

from oddsmith.queries import Refusal, ask
from oddsmith.queries.pipeline import parse_query

SAME = """
odds d20+5 dc 15 | odds d20+5 >= 15
odds of hitting AC 15 with +5 | odds d20+5 >= 15
odds d20 + 5 to hit vs 15 ac | odds d20+5 >= 15
odds -1 dc10 | odds d20-1 >= 10
odds +5+d20 dc 15 | odds d20+5 >= 15
odds d20+5 beats d20+2 | odds d20+5 > d20+2
odds 2d6 beats 7 | odds 2d6 > 7
odds +5 >= 15 | odds d20+5 >= 15
odds +5 dc 15 adv | odds adv+5 >= 15
odds d20+5 >= 15 adv | odds adv+5 >= 15
odds 1d20+5dis 15+ | odds dis+5 >= 15
odds d20+5 adv dis | odds d20+5
odds d20 + d4 + 5 with disadvantage vs ac 16 | odds dis+d4+5 >= 16
odds d20 elven accuracy +5 ac 18 | odds 3d20kh1+5 >= 18
odds d20+5 >= 15 bless | odds d20+5+d4 >= 15
odds d20+3 + d4 bless dc 15 | odds d20+3+d4 >= 15
odds +3 dc 15 with bless and bane | odds d20+3+d4-d4 >= 15
odds 2d20 highest +5 15+ | odds adv+5 >= 15
odds !r 1d20+5 adv | odds adv+5
odds 2d20 both over 10 | odds 2d20cs>10 = 2
odds 2d6 less than 5 or more than 9 | odds r=2d6: r < 5 or r > 9
odds 3d6 above 8 but below 12 | odds 8 < 3d6 < 12
odds 10d6 at least 3 hits on 5 or 6 | odds 10d6cs>=5 >= 3
odds d20 3 times at least one 20 | odds 3d20cs20 >= 1
odds d20+5 dc 15 not with advantage | odds d20+5 >= 15
odds d20+5 adv > d20+3 dis | odds adv+5 > dis+3
odds d20+3 to beat d20+5 with advantage | odds d20+3 > adv+5
odds what's the chance I roll 15 or higher on a d20 with advantage? | odds adv >= 15
odds of failing dc 15 with +3 | odds not d20+3 >= 15
odds of not rolling a 1 on d20 | odds not d20 = 1
odds 2d6 more than 7 | odds 2d6 > 7
odds 2d6+1 6- | odds 2d6+1 <= 6
odds 4dF -1 or better | odds 4dF >= -1
odds 2d6 between 9 and 12 | odds 9 <= 2d6 <= 12
odds d20 = 19-20 | odds 18 < d20 < 21
odds of exactly 7 on 2d6 | odds 2d6 = 7
odds 20 on d20 | odds d20 = 20
odds of rolling a seven with two dice | odds 2d6 = 7
odds of rolling a 7 or 11 on 2d6 | odds r=2d6: r = 7 or r = 11
odds crit on 19-20 with adv | odds 19 <= adv <= 20
odds nat 1 with advantage | odds adv = 1
odds 4d6 drop lowest, reroll 1s | odds 4d6ro1dl1
odds 4d6 drop the lowest 15 or more | odds 4d6dl1 >= 15
odds 3d6 keep best two | odds 3d6kh2
odds best 3 of 4d6 | odds 4d6kh3
odds 2d6+1d8+3 reroll 1s and 2s | odds 2d6ro<=2+d8ro<=2+3
odds exploding d6 8+ | odds d6! >= 8
odds 3d10 exploding tens | odds 3d10!
odds d20 + exploding d6 | odds d20+d6!
odds 12d6 3+ | odds 12d6cs>=3
odds 20 dice hitting on 3s | odds 20d6cs>=3
odds 10d6 how many 5+ | odds 10d6cs>=5
odds 10d6 5s and 6s | odds 10d6cs>=5
odds at least 4 sixes on 10d6 | odds 10d6cs6 >= 4
odds 6d10 at least 3 dice 8 or higher | odds 6d10cs>=8 >= 3
odds 10d6 4+ at least 5 | odds 10d6cs>=4 >= 5
odds 6d6 no ones | odds 6d6cs1 = 0
odds all sixes on 3d6 | odds 3d6cs6 = 3
odds at least one nat 20 in 5 rolls | odds 5d20cs20 >= 1
odds two nat 20s in a row | odds 2d20cs20 = 2
odds d20+5 dc 15 twice | odds 2d20cs>=10 = 2
odds of no nat 20 in 50 rolls | odds 50d20cs20 = 0
odds fireball 8d6 kills 22 hp | odds 8d6 >= 22
odds +d20 + 1 | odds adv+1
odds 1d20cs>19cf<2+5 | odds d20+5
odds of 3 ability + 2 difficulty | odds 3 ability + 2 difficulty
odds one=d6, a=d4: one + a | odds d6+d4
odds 2d6 vs d12 | compare 2d6, d12
odds of blades 4 | check blades 4
odds 85% twice | streak 85% x2
compare d20+5 adv vs d20+8 | compare 2d20kh1+5, d20+8
compare which is better, 2d6 or d12? | compare 2d6, d12
compare exploding d4 vs exploding d6 | compare d4!, d6!
compare 4d6, drop lowest vs 3d6 | compare 4d6dl1, 3d6
compare dc 15 +5 vs +2 adv | compare d20+5 >= 15, 2d20kh1+2 >= 15
compare d20+5 dc 15 vs d20 dc 12 | compare d20+5 >= 15, d20 >= 12
compare 2d6 vs d12 at least 9 | compare 2d6 >= 9, d12 >= 9
compare d20 adv dis | compare d20, adv, dis
compare a=d6, b=d4: a+b vs 2d6 | compare a=d6, b=d4: a+b, 2d6
odds dc 18 +4 with and without advantage | compare 2d20kh1+4 >= 18, d20+4 >= 18
odds with or without bless +5 dc 15 | compare d20+5+d4 >= 15, d20+5 >= 15
odds +5 adv vs +8 dc 18 | compare 2d20kh1+5 >= 18, d20+8 >= 18
odds stats | odds 6x 4d6kh3
compare greatsword vs greataxe | compare 2d6, d12
compare greatsword +3 vs greataxe +3 | compare 2d6+3, d12+3
compare 2d6 or d12 to get 10 | compare 2d6 >= 10, d12 >= 10
compare 8d6 vs 6d8 for 30 dmg | compare 8d6 >= 30, 6d8 >= 30
lucky three nat 1s in a row | odds 3d{d20 = 1} = 3
"""


def flatten_values(value):
    if isinstance(value, dict):
        return [leaf for key in sorted(value) for leaf in (key, *flatten_values(value[key]))]
    return [leaf for item in value for leaf in flatten_values(item)] if isinstance(value, list) else [value]


@pytest.mark.parametrize(
    ("source_text", "canonical"), [line.split(" | ") for line in SAME.strip().splitlines()]
)
def test_a_line_equals_its_canonical_form(source_text, canonical):
    expected = pytest.approx(flatten_values(ask(canonical).values), abs=1e-12)
    assert flatten_values(ask(source_text).values) == expected
    assert flatten_values(ask(parse_query(source_text)).values) == expected


@pytest.mark.parametrize(
    ("source_text", "expected"),
    [
        ("odds of hitting AC 15 with +5 advantage", "odds 2d20kh1+5 dc=15"),
        ("odds nat 20 in 5 rolls", "odds 5d{d20 = 20} >= 1"),
        ("odds stats", "odds 6x 4d6kh3"),
        ("compare greatsword vs greataxe", "compare 2d6, d12 # greatsword, greataxe"),
        ("roll 4d6 drop lowest 6 times", "roll 6x 4d6dl1"),
        ("roll 1d20+9 stealth", "roll d20+9 # stealth"),
        ("lucky got a 3 with advantage", "lucky adv total=3"),
    ],
)
def test_canonical_line_is_notation(source_text, expected):
    assert parse_query(source_text).format() == expected


@pytest.mark.parametrize(
    ("source_text", "phrase"),
    [
        ("odds min on 3d6!", "min on 3d6!"),
        ("odds 10d6 hitting on 3+ wounding on 4+", "hitting on"),
        ("odds 14 on the die +5", "on the die"),
        ("odds all the same and a full house", "all the same"),
        ("odds 100 drop lowest", "drop lowest"),
        ("odds 6d6 failing on 1", "failing on"),
        ("roll 19 = +41 in a row", "in a row"),
        ("roll d8 wild die", "wild die"),
    ],
)
def test_refusal_quotes_only_what_was_typed(source_text, phrase):
    with pytest.raises(Refusal) as exc_info:
        ask(source_text)
    assert exc_info.value.message.split("`")[1] == phrase


@pytest.mark.parametrize(
    ("source_text", "other", "figure"),
    [
        ("d20 >= 10 and d20 <= 15", "r=d20: r >= 10 and r <= 15", "30.0%"),
        ("3d6kh1 = 3d6kl1", "r=3d6: r kh1 = r kl1", "2.8%"),
        ("2d6ro<9 >= 9", "d{2d6}ro<9 >= 9", "47.8%"),
        ("3d6!>4", "3d6!>=4", "21"),
        ("3d6!>=15", "3d6! >= 15", "30.3%"),
        ("1/2*8d6", "8d6/2", "13.75"),
        ("d66", "d6*10+d6", "38.5"),
        ("d20+5 to beat 15", "d20+5 >= 15", "55.0%"),
        ("d100 vs 45", "d100 <= 45", "45.0%"),
        ("a 6 on 3d6", "3d6 = 6", "4.6%"),
        ("nat 1 twice", "2d{d20 = 1} >= 1", "9.8%"),
    ],
)
def test_a_second_meaning_is_shown_with_its_figure(source_text, other, figure):
    first = ask(f"odds {source_text}").suggestions[0]
    assert first.line == f"odds {other}"
    assert first.figure.endswith(f"is {figure}")


@pytest.mark.parametrize("source_text", ["d20+5 > d20+3", "d6 = d6", "2d6 >= 7", "4d6kh3", "d20+5 dc 15"])
def test_a_plain_line_has_one_meaning(source_text):
    assert not ask(f"odds {source_text}").suggestions


@pytest.mark.parametrize(
    ("source_text", "offered"),
    [
        ("roll 1d20+5 avd", "roll 1d20+5 adv"),
        ("odds d20+5 advantge dc 15", "odds d20+5 advantage dc 15"),
        ("roll 8d6 half", "roll 8d6 halved"),
        ("roll d20+5 attack 2", "roll d20+5 # attack 2"),
        ("roll 6 4d6k3", "roll 6x 4d6k3"),
        ("odds 2d6 d8", "odds 2d6+d8"),
        ("odds 2d6 adv", "odds max(2d6, 2d6)"),
        ("odds 2d6+3 with advantage", "odds max(2d6+3, 2d6+3)"),
        ("odds 4d6 keep highest 15", "odds 4d6 keep highest, 15"),
        ("odds 4d6kh3ro1+2 dc 10", "odds 4d6ro1kh3+2 dc 10"),
        ("odds 2d6 plus rolltwce at least 5", "odds 2d6 plus rolltwice at least 5"),
        ("odds 5D10 at least 3 successes", "odds 5d10cs>=8 at least 3 successes"),
        ("roll 3x 2d6+3 crit", "roll 3x 4d6+3"),
        ("odds 5d10 at least 3 successes", "odds 5d10cs>=8 at least 3 successes"),
        ("compare 2d6, rolltwce", "compare 2d6, rolltwice"),
    ],
)
def test_a_refusal_offers_the_line_corrected(source_text, offered):
    with pytest.raises(Refusal) as exc_info:
        ask(source_text)
    assert exc_info.value.suggestions[0].line == offered


@pytest.mark.parametrize(
    "source_text",
    ["odds d100 < 45 advantage", "odds 4d6 dc 10 d8", "compare 2d6 vs d12 on a crit"],
)
def test_no_suggestion_omits_part_of_the_line(source_text):
    with pytest.raises(Refusal) as exc_info:
        ask(source_text)
    assert not exc_info.value.suggestions


def test_another_order_is_offered_as_another_roll():
    with pytest.raises(Refusal) as exc_info:
        ask("odds 8d4kh4!")
    assert exc_info.value.suggestions[0][:2] == ("odds 8d4!kh4", "Another roll: explode, then keep")


@pytest.mark.parametrize(
    "source_text",
    [
        "odds d20+5 except 1",
        "odds d20 even",
        "odds 2d6 7 not 8",
        "odds d100 < 45 advantage",
        "odds 3d6 not exploding 10+",
        "odds d20+5 with flanking dc 15",
        "odds 10d10 how many successes",
        "odds 10d6 hitting on 3+ wounding on 4+",
        "odds nat 20 on d20+5",
        "odds 6d6 failing on 1",
        "odds d20+5 dc 15 not twice",
        "odds 3 ability dc 2",
        "odds 3 adv + 2 dis",
        "odds double sixes on 2d6 in 24 rolls",
        "odds 2d6 hitting on 4+ with a reroll",
        "roll 2d6+3 crit",
        "roll 2d6 level 3",
    ],
)
def test_what_could_change_the_answer_is_never_dropped(source_text):
    with pytest.raises(Refusal):
        ask(source_text)


@pytest.mark.parametrize(
    "name", ["bless", "sixes", "hit", "dc", "crit", "advantage", "two", "exploding", "total"]
)
def test_a_saved_die_wins_over_a_word(gm, name):
    gm.ask("dice import", f"dice: {{{name}: d2+100}}")
    assert gm.get_mean(f"2 {name}") == pytest.approx(203)
    assert gm.ask(f"odds {name} + 1 at least 103").values["chance"] == pytest.approx(0.5)


def test_saved_dice_are_read_as_the_notation_alone(gm):
    gm.ask("dice import", "dice: {five: +5, plain: +d20, marked: d20cs>19+5}")
    assert [gm.get_mean(name) for name in ("five", "plain", "marked")] == pytest.approx([5, 10.5, 5.05])
    assert gm.get_refusal_message("dice import", "dice: {worded: 4d6 drop lowest}")
