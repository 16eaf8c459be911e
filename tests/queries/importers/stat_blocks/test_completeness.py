"""No action fights in a stronger form than printed. Each sentence is model-written."""

import json

import pytest

from oddsmith.queries.importers.stat_blocks.definition import parse_monster
from oddsmith.queries.importers.stat_blocks.documents import find_blocks
from tests.queries.importers.stat_blocks.samples import build_stat_block

HOOK = "Hook. Melee Attack Roll: +4, reach 5 ft. Hit: 5 (1d6 + 2) Slashing damage."
SAVE = (
    "must make a DC 14 Constitution saving throw, taking 27 (6d8) thunder damage on a failed save, "
    "or half as much damage on a successful one."
)
CONE = f"The lurker screams in a 30-foot cone. Each creature in that area {SAVE}"
CONE_KEYS = {"area": "30 cone", "dc": "14", "save": "con", "damage": "6d8[thunder]", "half": "yes"}
SPELLCASTING = "Innate Spellcasting. The lurker can innately cast the following spells:"


def parse_definition(*lines, **top_lines):
    (stat_block,) = find_blocks(build_stat_block(*lines))
    return parse_monster(
        stat_block._replace(header_lines={**stat_block.header_lines, **top_lines})
    ).definition


@pytest.mark.parametrize(
    ("title", "limits"),
    [
        ("Shriek (Recharge 5-6)", {"recharge": "5"}),
        ("Ink Cloud (Recharges on a 6)", {"recharge": "6"}),
        ("Teleport (1/Week)", {"uses": "1"}),
        ("Howl (Recharges after a Long Rest)", {"uses": "1"}),
        ("Howl (Recharges after a Short or Long Rest)", {"uses": "1", "rest": "short"}),
        ("Howl (2/Day, While Bloodied)", {"uses": "2", "if": "bloodied"}),
    ],
)
def test_an_action_keeps_its_area_and_limits_under_any_name(title, limits):
    definition = parse_definition("Actions", HOOK, f"{title}. {CONE}")
    assert definition["actions"][title.partition(" (")[0]] == CONE_KEYS | limits
    assert "unmodelled" not in definition


@pytest.mark.parametrize(
    "text",
    [
        f"Howl (Under a Full Moon). {CONE}",
        f"Howl (3rd-Level; V, S). {CONE}",
        f"Howl. {CONE} The lurker can use this action twice a day.",
        f"Howl. {CONE} It can't do so again until it has fed.",
        f"Howl. The lurker expends 2 soul shards. {CONE}",
        f"Howl. {CONE} The lurker then dies.",
        f"Howl. {CONE} The lurker must wait 1d4 rounds before using this again.",
        f"Howl. {CONE} Only creatures that are frightened are affected.",
        f"Howl. The lurker burns a gem to scream in a 30-foot cone. Each creature in that area {SAVE}",
        "Howl. The target takes 27 (6d8) thunder damage. Con save DC 14 for half.",
        f"Howl. A wall of noise fills a wide cone. Each creature in that area {SAVE}",
        f"Howl. The lurker picks a creature that it has marked. The target {SAVE}",
        "Howl. The target takes 27 (6d8) thunder damage. A DC 14 Constitution save negates this.",
        HOOK.replace("Hook", "Howl").replace("1d6", "9d6") + " The lurker can make this attack once per day.",
    ],
)
def test_an_action_with_an_unparsed_limit_cost_save_or_area_is_left_out(text):
    definition = parse_definition("Actions", HOOK, text)
    assert list(definition["actions"]) == ["Hook"]
    assert definition["unmodelled"] == definition["missing_actions"] == "Howl"


@pytest.mark.parametrize(
    "title", ["Howl [Recharge 5-6].", "Howl - Recharge 5-6.", "Howl. (Recharge 5-6)", "Howl (Recharge 5-6)"]
)
def test_a_limit_is_parsed_with_any_punctuation(title):
    actions = parse_definition("Actions", HOOK, f"{title} {CONE}")["actions"]
    assert (actions["Howl"], "area" in actions["Hook"]) == (CONE_KEYS | {"recharge": "5"}, False)


def test_an_attack_with_an_unparsed_rider_stays():
    definition = parse_definition("Actions", f"{HOOK} The lurker can expend a tooth to taunt the target.")
    assert (list(definition["actions"]), definition["missing_actions"]) == (["Hook"], "none")
    rider = "If the moon is full, the target " + SAVE
    assert parse_definition("Actions", f"{HOOK} {rider}")["missing_actions"] == "Hook effects"


def test_a_trait_with_a_limit_is_not_always_in_force():
    trait = "Blur (1/Day). Attack rolls against the lurker are made with disadvantage."
    definition = parse_definition(trait, "Actions", HOOK)
    assert ("traits" not in definition, definition["unmodelled"]) == (True, "Blur")


def test_a_monster_with_only_a_limited_action_gets_no_typical_attacks():
    assert parse_definition("Actions", f"Howl (Recharge 6). {CONE}")["attacks"] == "none"


def test_options_share_the_limit_of_their_parent():
    parent = "Gifts (2/Day). The lurker chooses one of the following:"
    definition = parse_definition("Actions", parent, f"Din. {CONE}", f"Clamour. {CONE}", HOOK)
    assert definition["pools"] == {"gifts": {"uses": "2"}}
    assert [action.get("cost") for action in definition["actions"].values()] == ["gifts", "gifts", None]


def test_options_chosen_at_random_are_left_out():
    parent = "Eye Rays. The lurker shoots one of the following rays at random:"
    definition = parse_definition("Actions", HOOK, parent, f"Din Ray. {CONE}")
    assert (list(definition["actions"]), definition["missing_actions"]) == (["Hook"], "Din Ray")


@pytest.mark.parametrize(
    ("text", "routine", "missing"),
    [
        ("The lurker makes two attacks, only one of which can be a bite.", "Hook, Hook or Bite", None),
        ("The lurker makes two Hook attacks, or three if it is angry.", "2 Hook", "Multiattack effects"),
        ("The lurker makes 1d4 Hook attacks.", None, "Multiattack"),
    ],
)
def test_a_multiattack_keeps_what_is_unconditional(text, routine, missing):
    definition = parse_definition("Actions", f"Multiattack. {text}", HOOK, HOOK.replace("Hook", "Bite"))
    assert (definition.get("multiattack"), definition.get("missing_actions")) == (routine, missing)


def test_a_bonus_action_adds_its_attacks_to_the_multiattack():
    definition = parse_definition(
        "Actions",
        "Multiattack. The lurker makes two Hook attacks, or it makes four Hook attacks if it used Rush this "
        "turn.",
        *(HOOK, "Bonus Actions", "Rush (Recharge 6). The lurker takes the Dash and Disengage actions."),
    )
    assert definition["multiattack"] == "2 Hook"
    assert definition["actions"]["Rush"] == {"when": "bonus", "recharge": "6", "does": "2 Hook"}
    assert "unmodelled" not in definition


@pytest.mark.parametrize(
    ("text", "armor_class", "is_listed"),
    [
        ("13 (16 with mage armor)", "16", False),
        ("11 (16 with barkskin)", "16", False),
        ("16 (scale mail; 18 with shield)", "18", False),
        ("11 in humanoid form, 12 (natural armor) in wolf or hybrid form", "12", False),
        ("14 (natural armor), 11 while prone", "14", False),
        ("18 (+1 chain mail, shield)", "18", False),
        ("12 (17 with the shield spell)", "12", True),
        ("15 (19 while in its shell)", "15", True),
    ],
)
def test_a_prepared_armor_class_is_used(text, armor_class, is_listed):
    definition = parse_definition("Actions", HOOK, ac=text)
    assert (definition["ac"], "unmodelled" in definition) == (armor_class, is_listed)


@pytest.mark.parametrize(
    "keys",
    [
        {"armor_class": 12, "armor_desc": "15 with mage armor"},
        {"armor_class": [{"value": 12}, {"value": 15, "spell": {"name": "Mage Armor"}}]},
    ],
)
def test_a_prepared_armor_class_is_used_in_json(keys):
    (stat_block,) = find_blocks(json.dumps({"name": "Adept", "hit_points": 9, "challenge_rating": 1} | keys))
    assert parse_monster(stat_block).definition["ac"] == "15"


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        ("thunderwave (4d8)", {"damage": "4d8 thunder"}),
        ("fire bolt (3d10)", {"damage": "3d10 fire"}),
        ("cure wounds (2d8 + 5)", {"heal": "2d8+5"}),
        ("scorching ray (5 rays)", {"times": "5"}),
        ("fireball (5th level; 10d6)", {"slot": "5", "damage": "10d6 fire"}),
        ("fireball (1/day)", {"uses": "1"}),
        ("fireball (at night only)", None),
        ("ice storm (9d8)", None),
    ],
)
def test_a_spell_note_is_applied_or_the_spell_is_left_out(item, expected):
    definition = parse_definition(SPELLCASTING, f"At will: light, {item}", "Actions", HOOK)
    assert definition["spells"].get(item.partition(" (")[0]) == expected
    assert ("missing_actions" in definition) == (expected is None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("one of acid, cold or fire", None),
        ("one of the following: acid, cold, fire", None),
        ("poison; acid, cold, or fire (chosen at birth)", "poison"),
        ("acid, fire, thunder (only when ethereal)", None),
        ("acid, cold", ["acid", "cold"]),
    ],
)
def test_a_chosen_or_conditional_resistance_is_left_out(text, expected):
    assert parse_definition("Actions", HOOK, resist=text).get("resist") == expected


def test_mobility_is_listed_and_speech_is_not():
    definition = parse_definition(
        "Bird Speech. The lurker can communicate with birds as if they shared a language.",
        "Undead Nature. The lurker doesn't require air, food, drink, or sleep.",
        "Flyby. The lurker doesn't provoke an opportunity attack when it flies out of an enemy's reach.",
        "Nimble Escape. The lurker can take the Disengage or Hide action as a bonus action on each of its "
        "turns.",
        *("Actions", HOOK),
    )
    assert (definition["unmodelled"], definition["missing_actions"]) == (["Flyby", "Nimble Escape"], "none")
