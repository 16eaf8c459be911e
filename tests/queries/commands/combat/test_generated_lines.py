"""Properties of `attack`, `save`, `cr` and `dmg` over lines as a player might type them."""

import random
import re

import pytest

from oddsmith.queries import Refusal, ask


@pytest.mark.parametrize(
    "line",
    [
        "attack +5 1d8 ac 15 +2",
        "attack +5 1d8 ac 15 not resistant",
        "attack +5 1d8 slashing + 1d6 fire ac 15 resistant to fire",
        "attack +5 1d8 ac 15 vs +5 1d8 ac 18",
        "save 8d6 dc 15 targets=2 vs 3 goblins",
        "cr hp 200 ac 18 dpr 60 +9 3 legendary actions",
        "dmg 30 not d6",
    ],
)
def test_what_would_be_misread_is_refused_with_no_offer_that_drops_it(line):
    with pytest.raises(Refusal) as refusal:
        ask(line)
    assert not refusal.value.suggestions


PARTS = {
    "attack": [
        ["+7 to hit", "hit=7"],
        ["1d8+4 damage", "dmg 1d8+4"],
        ["AC 16", "16 ac", "ac16"],
        ["hp: 22", "22 hit points"],
        ["adv", "with advantage"],
    ],
    "save": [
        ["dc 15", "DC15"],
        ["bonus=2", "+2 bonus"],
        ["8d6 damage", "dmg=8d6"],
        ["half", "half on a success"],
        ["22 hp", "hp 22"],
    ],
    "cr": [
        ["200 hp", "hp=200"],
        ["18 AC", "armor class 18"],
        ["60 dpr", "damage: 60"],
        ["+9 to hit", "attack bonus +9"],
    ],
    "dmg": [
        ["avg 33", "target=33"],
        ["using d6", "dice=d6"],
        ["mod 4", "+4 modifier"],
        ["3 attacks", "attacks=3"],
    ],
}


@pytest.mark.parametrize("command", PARTS)
def test_order_synonyms_and_stop_words_never_change_the_answer(command):
    rng, parts = random.Random(command), PARTS[command]
    expected = ask(f"{command} {', '.join(part[0] for part in parts)}").values
    for _ in range(60):
        words = [rng.choice(part) for part in rng.sample(parts, len(parts))]
        line = f"{command} {rng.choice(['', 'what is the '])}{rng.choice([' ', ', ']).join(words)}"
        assert ask(line).values == expected, line


@pytest.mark.parametrize("command", ["attack", "save"])
def test_any_line_is_answered_or_refused_and_no_number_goes_unused(command):
    rng = random.Random(command)
    openings = {"attack": ["+7", "+7 1d8+3", "goblin"], "save": ["dc 17", "3d8 dc 17", "death"]}[command]
    pieces = [
        "+2",
        "1d4",
        "13",
        "hp 21",
        "x6",
        "adv",
        "vs",
        ",",
        "fire",
        "ogre",
        "half",
        "to hit",
        "damage",
        "ac 16",
        "+5 1d12",
        "crit=18",
        "and",
        "-",
    ]
    answered = 0
    for _ in range(400):
        line = " ".join([command, rng.choice(openings), *rng.sample(pieces, rng.randint(0, 4))])
        try:
            answer = ask(line)
        except Refusal:
            continue
        answered += 1
        reported_numbers = re.findall("[0-9]+", f"{answer.headline} {answer.reading}")
        assert set(re.findall("[0-9]+", line)) <= set(reported_numbers), line
    assert answered > 100


@pytest.mark.parametrize("line", ["attack " + "+5 1d8 adv, " * 3000, "save dc 15 " + "+1 " * 9000], ids=len)
def test_a_very_long_line_is_refused_unread(line):
    with pytest.raises(Refusal, match="2,000 words"):
        ask(line)
