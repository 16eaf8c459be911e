"""Each named d20 modifier in each command, against an enumeration of the dice."""

from itertools import product
from statistics import fmean

import pytest

from oddsmith.queries import Refusal, ask

D20, D4, D6 = range(1, 21), range(1, 5), range(1, 7)
# Each line needs a 12 on the d20. By command: the line, and the key of the success probability.
COMMANDS = {
    "odds": ("odds d20+3 {} >= 15", "chance"),
    "check": ("check +3 dc=15 {}", "success"),
    "attack": ("attack +3 1d8 ac=15 {}", "hit"),
    "save": ("save +3 dc=15 {}", "succeed"),
}


def enumerate_probability(compute_total, *dice):
    return fmean(compute_total(*faces) >= 12 for faces in product(*dice))


PLUS_D4 = enumerate_probability(lambda face, bonus: face + bonus, D20, D4)
PLUS_D6 = enumerate_probability(lambda face, bonus: face + bonus, D20, D6)
# By modifier: the success probability, and the commands that accept it.
MODIFIERS = {
    "bless": (PLUS_D4, "odds check attack save"),
    "bane": (enumerate_probability(lambda face, penalty: face - penalty, D20, D4), "odds check attack save"),
    "guidance": (PLUS_D4, "odds check"),
    "advantage": (enumerate_probability(max, D20, D20), "odds check attack save"),
    "disadvantage": (enumerate_probability(min, D20, D20), "odds check attack save"),
    "elven accuracy": (enumerate_probability(max, D20, D20, D20), "odds attack"),
    "halfling luck": (
        enumerate_probability(lambda face, reroll: reroll if face == 1 else face, D20, D20),
        "odds check attack save",
    ),
    "reliable talent": (enumerate_probability(lambda face: max(face, 10), D20), "odds check"),
    "heroic inspiration": (
        enumerate_probability(lambda face, reroll: reroll if face < 12 else face, D20, D20),
        "odds check save",
    ),
}


@pytest.mark.parametrize(("modifier", "command"), list(product(MODIFIERS, COMMANDS)))
def test_modifier_by_command(modifier, command):
    (expected, commands), (template, key) = MODIFIERS[modifier], COMMANDS[command]
    if command in commands.split():
        assert ask(template.format(modifier)).values[key] == pytest.approx(expected)
    else:
        with pytest.raises(Refusal, match=f"(?i){modifier}"):
            ask(template.format(modifier))


@pytest.mark.parametrize("command", ["odds", "check"])
def test_reliable_talent_raises_the_minimum_to_ten(command):
    assert ask(f"{command} +5 dc 15 reliable talent").values[COMMANDS[command][1]] == pytest.approx(1)


@pytest.mark.parametrize("command", ["odds", "check"])
@pytest.mark.parametrize(
    ("label", "accepted", "refused"),
    [
        ("stealth", "guidance", "bless"),
        ("sleight of hand", "guidance", "bane"),
        ("strength check", "guidance", "bless"),
        ("wis save", "bless", "guidance"),
        ("con saving throw", "bless", "reliable talent"),
        ("concentration check", "bless", "guidance"),
    ],
)
def test_stated_roll_type_limits_the_modifiers(command, label, accepted, refused):
    line = f"{command} {label} +3 dc 15"
    assert ask(f"{line} {accepted}").values[COMMANDS[command][1]] == pytest.approx(PLUS_D4)
    with pytest.raises(Refusal, match="applies to"):
        ask(f"{line} {refused}")


@pytest.mark.parametrize("command", COMMANDS)
def test_server_version_of_bless_is_used(gm, command):
    gm.ask("dice import", "spells: {Bless: {level: 1, target: ally, effect: {attack: +1d6, save: +1d6}}}")
    template, key = COMMANDS[command]
    assert gm.ask(template.format("bless")).values[key] == pytest.approx(PLUS_D6)


@pytest.mark.parametrize("command", ["odds", "check"])
def test_server_version_of_guidance_is_used(gm, command):
    gm.ask("dice import", "spells: {Guidance: {level: 0, harmless: yes, effect: {check: +1d6}}}")
    template, key = COMMANDS[command]
    assert gm.ask(template.format("guidance")).values[key] == pytest.approx(PLUS_D6)


def test_saved_die_outranks_a_modifier_in_a_check(gm):
    gm.ask("dice add inspiration d6")
    assert gm.ask("check +3 +inspiration dc=15").values["success"] == pytest.approx(PLUS_D6)
