"""Parsing a `check` line. The lines are model-written."""

import random
import re

import pytest

from oddsmith.config.entries import load_bundled_section
from oddsmith.queries import Refusal, ask
from oddsmith.queries.pipeline import parse_query
from tests.queries.commands.phrase_tables import list_suggested_lines

LINES_BY_CANONICAL_FORM = {
    "5e +5 dc=15": [
        *("+5 dc 15", "+5 vs 15", "d20+5>=15", "d20+5 >= 15", "dc15 +5", "plus five dc fifteen", "5 15"),
        *("stealth +5 vs passive perception 15", "what are my odds with +5 to beat a 15?", "D&D 5e +3 +2 15"),
        *("+5 need a 15+", "mod 5 dc: 15", "+5 dc 15 to open the door", "dc 15 vs +5", "dnd +5 medium"),
        *("+5 dc 15 to cross the river", "+5 against 15", "5e 3+ 2 dc 15", "5e stealth (+5) dc (15)"),
    ],
    "5e +5 dc=15 adv": ["1d20 + 5 vs DC 15 with advantage", "2d20kh1+5 dc 15", "5e: +5 (adv), dc 15"],
    "5e +2+1d4 dc=12": ["+2 +1d4 dc 12", "+2 dc 12 with guidance", "d20+2+d4 dc 12", "+2 + d4 vs 12"],
    "5e +5 adv vs +8 dc=15": ["+5 adv or +8 dc 15", "+5 with advantage vs +8 against dc 15"],
    "5e +5 vs +3 dc=15": [
        *("athletics +5 or acrobatics +3", "athletics +5 vs acrobatics +3 dc 15", "+5 vs +3 stealth"),
        *("which is better athletics +5 vs acrobatics +3", "str save +5 vs dex save +3", "grapple +5 vs +3"),
    ],
    "5e +5 vs adv": ["+5 against adv"],
    "pbta +1 vs +2": ["pbta cool +1 vs hot +2"],
    "cortex dice=3d8 difficulty=2d10": ["cortex 3d8 against 2d10"],
    "coc7 skill=65": ["coc 65%", "coc anthropology 65"],
    "l5r dice=6 keep=3 bonus=5 tn=20": ["l5r 6k3+5 tn20"],
    "pf2e +9 dc=18": [
        "pathfinder +9 vs ac 18",
        "+9 vs 18 in pathfinder 2e",
        "pf2 +14 -5 dc 18",
        "pf2e will +9 dc 18",
        "pf2e will i pass with +9 dc 18",
    ],
    "blades 3": [
        "bitd 3d",
        "blades 2 dice and push",
        "blades +3",
        "Blades in the Dark 3d6",
        "3 dice in blades",
        "blades 2d +1d",
        "blades 2 with assist",
    ],
    "pbta +1": ["masks 2d6+1", "pbta+1", "dungeon world hack and slash +1", "motw +0 +1 forward"],
    "ironsworn +3": ["ironsworn edge 3", "starforged stat 2 adds 1"],
    "fate +3 dc=2": ["fate +3 vs 2", "fate 4dF+3 difficulty 2", "fate 3 +2"],
    "savage d8 bonus=1 tn=6": ["savage worlds d8+1 vs 6", "swade wild card d8 +1 target number 6"],
    "savage d6 extra": ["savage d6 no wild die"],
    "cofd 7 again=9": ["nwod 7d10 9-again", "cofd 7 dice 9 again"],
    "v5 7 hunger=2 dc=3": [
        *(
            "v5 7 dice 2 hunger difficulty 3",
            "vtm v5 pool=7, hunger=2, difficulty=3",
            "vampire 7d10 h2 diff 3",
        ),
        *("v5 pool of 7 with 2 hunger dice need 3 successes", "v5 7 hunger 2 vs difficulty 3"),
    ],
    "sr5 10 limit=5 threshold=2": [
        "sr5 10 [5] threshold 2",
        "sr5 10[5] (2)",
        "shadowrun 10d6 limit 5 need 2 hits",
    ],
    "coc7 60 penalty=2": ["coc7 spot hidden 60 with 2 penalty dice", "call of cthulhu 60% two penalty dice"],
    "coc7 45 bonus=1": ["coc 45 bonus die", "coc 45 with a bonus", "coc 45 with a bonus of 1", "coc7 45 +1"],
    "genesys ability=2 proficiency=1 difficulty=2": [
        *("genesys 2 green 1 yellow 2 purple", "genesys 2g 1y 2p", "genesys yellow 1 green 2 vs average"),
    ],
    "yze 4 skill=2 push": ["year zero 3 base 2 skill 1 gear pushed"],
    "5e bonus=5+1d4 dc=15": ["+5 vs dc 15 with bless"],
    "5e bonus=7 dc=15": ["+5 vs dc 15 +2"],
    "5e bonus=5 dc=15 dis": ["+5 dc 15 poisoned"],
    "pf2e bonus=4 dc=22": ["pathfinder +9 vs ac 22 with map -5"],
    "pf2e bonus=13 dc=25": ["pf2 +14 DC 25 frightened 1"],
    "savage trait=d8 wild=d6 tn=6": ["savage worlds d8 wild die tn 6"],
    "savage trait=d4 wild=d10 tn=6": ["savage d4 d10 wild die tn 6", "savage d4 wild d10 tn 6"],
}


@pytest.mark.parametrize(
    ("canonical", "line"),
    [(canonical, line) for canonical, lines in LINES_BY_CANONICAL_FORM.items() for line in lines],
)
def test_a_line_means_its_canonical_form(canonical, line):
    query = parse_query(f"check {line}")
    assert ask(f"check {line}").values == ask(f"check {canonical}").values == ask(query).values
    assert parse_query(query.format()).format() == query.format()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("stealth d20+5 vs 15 with advantage", '5e "stealth" bonus=5 dc=15 adv=yes'),
        ("vtm 7 dice vs 5 dice difficulty 3 # bite", "v5 dice=7 dc=3 vs v5 dice=5 dc=3 # bite"),
        ("coc dodge 40 or brawl 60", 'coc7 "dodge" skill=40 vs coc7 "brawl" skill=60'),
    ],
)
def test_canonical_line_names_the_game_and_every_argument(line, expected):
    assert parse_query(f"check {line}").format() == f"check {expected}"


@pytest.mark.parametrize(
    ("line", "comparison"),
    [
        ("grapple +5 against +3", "grapple +5 or +3"),
        ("+5 against +1..3", "+5 or +1..3"),
        ("best chance with +5 against +3", "best chance with +5 or +3"),
        ("sr5 10 dice against 8 dice", "sr5 10 dice or 8 dice"),
        ("fate fight +3 vs athletics +2", "fate fight +3 or athletics +2"),
        ("+5 stealth versus +3 perception", "+5 stealth or +3 perception"),
        ("+5 vs perception +3", "+5 or perception +3"),
        ("coc7 dodge 40 vs brawl 60", "coc7 dodge 40 or brawl 60"),
        ("contested +5 vs +3", None),
        ("5e opposing +5 vs +3", None),
        ("+5 vs +3 opposed", None),
    ],
)
def test_opposed_roll_is_refused(line, comparison):
    with pytest.raises(Refusal, match="opposed roll") as exc_info:
        ask(f"check {line}")
    assert [each.line for each in exc_info.value.suggestions] == (
        [f"check {comparison}"] if comparison else []
    )


@pytest.mark.parametrize(
    "line",
    [
        *("pf2e will dc 15", "pf2e will vs dc 15", "pf2e demoralize dc 15", "5e grapple dc 15 guidance"),
        *("savage notice tn 6", "daggerheart agility dc 12", "pbta cool adv"),
    ],
)
def test_skill_with_no_bonus_is_refused(line):
    with pytest.raises(Refusal, match="no value"):
        ask(f"check {line}")


def test_unknown_game_is_not_omitted():
    assert not list_suggested_lines("check wfrp 45")


def test_default_bonus_is_shown():
    assert ask("check pf2e dc 15").reading.startswith("pf2e bonus=0 dc=15")


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("+5 advantge dc 15", "+5 advantage dc 15"),
        ("v5 7 hungr 2", "v5 7 hunger 2"),
        ("pathfnder +5 dc 15", "pathfinder +5 dc 15"),
        ("7 dice 2 hunger", "v5 7 dice 2 hunger"),
        ("4", "blades 4"),
        ("0..6", "blades 0..6"),
        ("5e +5 dcc=15", "5e +5 dc=15"),
        ("v5 7 against 3", "v5 7 dc=3"),
        ("blades 3d8+1", "blades dice=3+1"),
        ("+5 dc 2d10", "+5 dc= 2d10"),
        ("+5 dc 10-20", "+5 dc 10..20"),
        ("Thorin +5 dc 15", '"Thorin" +5 dc 15'),
    ],
)
def test_a_doubtful_line_is_offered_corrected(line, offered):
    with pytest.raises(Refusal) as exc_info:
        ask(f"check {line}")
    assert exc_info.value.suggestions[0].line == f"check {offered}"


@pytest.mark.parametrize(
    "line",
    [
        *(
            "+5 dc 15 not adv",
            "+5 dc 15 twice",
            "+5 dc 15 portent",
            "+5 dc 15 with gloves",
            "+5 dc 15 3",
        ),
        *("+5 vs perception", "blades 2 adv", "blades 3d8", "v5 strength 3 brawl 2", "genesys ggy 2 purple"),
        *(
            "yze 3 base 2 skill 1 tool",
            "shadowrun 6e 8",
            "nogame +2 dc 8",
            "fate good vs fair",
            "5e +5 [adv]",
            "pf2e +14 vs ac 25 frightened 1",
        ),
    ],
)
def test_what_could_change_the_answer_is_never_dropped(line):
    with pytest.raises(Refusal):
        ask(f"check {line}")


def test_a_label_is_shown_and_an_outcome_that_it_names_is_told():
    assert "label `risky standard`" in ask("check blades 2d risky standard").reading
    assert ask("check blades 4 crit").headline.endswith("(critical: 13.2%).")
    assert ask("roll cthulhu spot hidden 60").headline.startswith("spot hidden: ")


def test_two_bare_numbers_are_answered_both_ways():
    answer = ask("check v5 7 vs 3")
    assert [choice["name"] for choice in answer.values["choices"]] == ["dice=7", "dice=3"]
    assert answer.describe_alternatives() == ["Against dc=3, it is 78.0%: `check v5 7 dc=3`"]
    assert ask("check d20+5 vs d20+3").suggestions[0].line == "check d20+5 dc=d20+3"


def test_every_bundled_alias_names_its_own_game():
    for name, entry in load_bundled_section("checks").items():
        for alias in entry.data["aliases"]:
            assert ask(f"check {alias}").values["name"] == name


def test_any_line_is_refused_or_uses_all_its_numbers():
    rng = random.Random(5)
    games = ["", "5e", "pf2e", "bitd", "vtm", "sr5", "coc", "swade", "genesys"]
    parts = [
        "dc {}",
        "{}",
        "{}",
        "{} dice",
        "hunger {}",
        "[{}]",
        "vs {}",
        "adv",
        "with",
        "stealth",
        ",",
        "{}d",
        "=",
    ]
    answered = 0
    for _ in range(400):
        words = [
            part.format(number)
            for part, number in zip(rng.sample(parts, 2), rng.sample("2345", 2), strict=True)
        ]
        try:
            answer = ask(" ".join(["check", rng.choice(games), *words]))
        except Refusal as refusal:
            assert all(ask(suggestion.line).headline for suggestion in refusal.suggestions)
            continue
        answered += 1
        variant = answer.reading.split(" · ")[0]
        assert all(re.search(rf"=d?{number}\b", variant) for number in re.findall("[0-9]", " ".join(words)))
    assert answered > 100
