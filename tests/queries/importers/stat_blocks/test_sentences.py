"""Each sentence is model-written, in the wording that stat blocks use."""

import pytest

from oddsmith.queries.importers.stat_blocks.definition import parse_monster
from oddsmith.queries.importers.stat_blocks.documents import find_blocks
from tests.queries.importers.stat_blocks.samples import build_stat_block

HOOK = "Hook. Melee Attack Roll: +4, reach 5 ft. Hit: 5 (1d6 + 2) Slashing damage"
SLING = "Sling. Ranged Attack Roll: +3, range 30/120 ft. Hit: 2 (1d4) Bludgeoning damage."
PLAIN_HOOK = {"hit": "+4", "reach": "5", "damage": "1d6+2[slashing]"}
REPEATS = "repeats the save at the end of each of its turns, ending the effect on itself on a success"


def parse_block_lines(*lines):
    (stat_block,) = find_blocks(build_stat_block(*lines))
    return parse_monster(stat_block)


@pytest.mark.parametrize(
    ("ending", "keys"),
    [
        (" plus 3 (1d6) Cold damage.", {"damage": "1d6+2[slashing] + 1d6[cold]"}),
        (
            ". If the target is a Large or smaller creature, it has the Prone condition.",
            {"riders": {"if": "target size <= large", "effect": {"condition": "prone"}}},
        ),
        (
            ", and the target has the Blinded condition until the end of the lurker's next turn.",
            {"effect": {"condition": "blinded", "until": "end of source's next turn"}},
        ),
        (
            ", and the target is grappled (escape DC 12). Until this grapple ends, the target is restrained.",
            {"effect": {"condition": ["grappled", "restrained"], "escape": "12"}},
        ),
        (
            ". The target has the Grappled condition (escape DC 12), and it has the Poisoned condition "
            "until the "
            "end of its next turn.",
            {
                "effect": [
                    {"condition": "grappled", "escape": "12"},
                    {"condition": "poisoned", "until": "end of its next turn"},
                ]
            },
        ),
        (
            ", and the target must make a DC 11 Constitution saving throw, taking 7 (2d6) poison damage "
            "on a failed "
            "save, or half as much damage on a successful one.",
            {"riders": {"dc": "11", "save": "con", "damage": "2d6[poison]", "half": "yes"}},
        ),
        (
            ". If the target is a non-Undead creature, it is subjected to the following effect. Wisdom "
            "Saving Throw: "
            f"DC 9. First Failure: The target has the Restrained condition and {REPEATS}. Second "
            "Failure: The target "
            "has the Petrified condition instead of the Restrained condition.",
            {
                "riders": {
                    "if": "not target type undead",
                    "dc": "9",
                    "save": "wis",
                    "effect": {
                        "condition": "restrained",
                        "repeat_save": "end of turn",
                        "worsens": {"condition": "petrified"},
                    },
                }
            },
        ),
        (
            ". The target's Hit Point maximum decreases by an amount equal to the Slashing damage "
            "taken, and the "
            "lurker regains Hit Points equal to that amount.",
            {"drains": "slashing", "leeches": "slashing"},
        ),
        (
            ", or 12 (3d6 + 2) Slashing damage if the lurker had Advantage on the attack roll.",
            {"riders": {"if": "advantage", "extra": "2d6"}},
        ),
        (", and the target is pushed up to 10 feet straight away from the lurker.", {}),
    ],
)
def test_what_follows_a_hit(ending, keys):
    _, definition, unread = parse_block_lines("Actions", HOOK + ending)
    assert (definition["actions"], unread) == ({"Hook": PLAIN_HOOK | keys}, [])


@pytest.mark.parametrize(
    ("ending", "omitted"),
    [
        (", and the target turns into a newt.", 1),
        (". If the moon is full, the target has the Stunned condition until the end of its next turn.", 1),
        # An effect that depends on an unparsed condition must not become unconditional.
        (". At dusk, use the following. The target has the Prone condition.", 2),
        # A condition must not become permanent because its end clause was not parsed.
        (", and the target is paralyzed for 1 minute. It wakes if it is kissed.", 1),
        (". The target does not have the Prone condition.", 1),
    ],
)
def test_what_is_not_understood_is_named_and_not_guessed(ending, omitted):
    _, definition, unread = parse_block_lines("Actions", HOOK + ending)
    assert definition["actions"] == {"Hook": PLAIN_HOOK}
    assert (definition["unmodelled"], len(unread)) == ("Hook effects", omitted)


@pytest.mark.parametrize(
    ("text", "routines"),
    [
        ("The lurker makes three Hook attacks.", "3 Hook"),
        ("The lurker makes two attacks, using Hook or Sling in any combination.", "2 Hook or Sling"),
        ("The lurker makes two melee attacks or three ranged attacks.", ["2 Hook", "3 Sling"]),
        ("The lurker makes three attacks: two with its hooks and one with its sling.", "2 Hook, Sling"),
        (
            "The lurker makes three Hook attacks. It can replace one attack with a Sling attack.",
            "2 Hook, Hook or Sling",
        ),
        ("Lurker can use her Sling. She then makes two hook attacks.", "Sling, 2 Hook"),
        ("The lurker makes two Tail attacks.", None),
    ],
)
def test_multiattacks(text, routines):
    _, definition, unread = parse_block_lines("Actions", f"Multiattack. {text}", f"{HOOK}.", SLING)
    assert definition.get("multiattack") == routines
    assert bool(unread) == (routines is None)


def test_other_damage_makes_a_second_action():
    ending = ", or 2 (1d4) Slashing damage if the lurker is Bloodied."
    definition = parse_block_lines(
        "Actions", "Multiattack. The lurker makes two Hook attacks.", HOOK + ending
    ).definition
    assert definition["actions"] == {
        "Hook": PLAIN_HOOK | {"if": "not bloodied"},
        "Hook (bloodied)": PLAIN_HOOK | {"if": "bloodied", "damage": "1d4[slashing]"},
    }
    assert definition["multiattack"] == "2 Hook or Hook (bloodied)"


def test_traits_reactions_and_legendary_actions():
    _, definition, unread = parse_block_lines(
        "Legendary Resistance (2/Day). If the lurker fails a saving throw, it can choose to succeed instead.",
        "Keen Nose. The lurker smells well.",
        "Hot Mud. At the end of each of the lurker's turns, each creature in a 10-foot Emanation "
        "originating from "
        "the lurker takes 3 (1d6) Fire damage.",
        "Charge. If the lurker moves at least 20 feet straight toward a target and then hits it with a "
        "hook attack "
        "on the same turn, the target takes an extra 7 (2d6) slashing damage.",
        *("Actions", f"{HOOK}.", "Reactions"),
        "Parry. The lurker adds 2 to its AC against one melee attack that would hit it.",
        *("Legendary Actions", "The lurker can take 2 legendary actions, choosing from the options below."),
        "Swipe. The lurker makes one hook attack.",
        "Lunge (Costs 2 Actions). The lurker moves up to half its speed, and it makes one Hook attack.",
    )
    assert not unread
    assert [definition[key] for key in ("legendary_resistance", "legendary_uses", "legendary")] == [
        "2",
        "2",
        "Hook",
    ]
    assert definition["actions"] == {
        "Hot Mud": {"trigger": "ends turn", "target": "enemy", "area": "10 emanation", "damage": "1d6[fire]"},
        "Hook": PLAIN_HOOK | {"riders": {"if": "charging", "extra": "2d6[slashing]"}},
        "Parry": {"when": "reaction", "trigger": "is hit", "if": "melee", "add": "2"},
        "Lunge": {"when": "legendary", "cost": "2 legendary", "does": "Hook"},
    }


def test_a_harmless_name_does_not_hide_damage():
    assert (
        parse_block_lines("Keen Nose. Whoever it smells takes 7 (2d6) psychic damage.").definition[
            "unmodelled"
        ]
        == "Keen Nose"
    )


def test_lair_actions_are_named_as_left_out():
    assert parse_block_lines("Lair Actions", "The mud rises.").definition["unmodelled"] == "Lair Actions"


def test_spells_by_the_day_and_from_a_shared_pool():
    _, definition, unread = parse_block_lines(
        "Actions",
        "Spellcasting. The lurker casts one of the following spells, using Wisdom as the spellcasting "
        "ability "
        "(spell save DC 13):",
        *("At Will: Light, Fire Bolt", "2/Day Each: Fireball (level 4 version), Web", "Bonus Actions"),
        "Mud Aid (3/Day). The lurker casts Bless or Healing Word, using the same spellcasting ability "
        "as Spellcasting.",
    )
    aid = {"when": "bonus", "cost": "mud aid"}
    assert not unread
    assert definition["spellcasting"] == {"dc": "13", "hit": "+5", "mod": "0"}
    assert definition["pools"] == {"mud aid": {"uses": "3"}}
    assert definition["spells"] == {
        "light": "at will",
        "fire bolt": "at will",
        "fireball": {"slot": "4", "uses": "2"},
        "web": {"uses": "2"},
        "bless": aid,
        "healing word": aid,
    }


def test_a_casting_without_components_is_tagged_and_stays_at_will():
    spells = parse_block_lines(
        "Innate Spellcasting. The lurker can innately cast the following spells, requiring no components: "
        "At will: bless",
        "Spellcasting. The lurker is a 1st-level spellcaster. The lurker has the following spells prepared: "
        "1st level (2 slots): bane",
    ).definition["spells"]
    assert spells == {"bless": {"tags": "no components", "slot": "$slot"}, "bane": "slots"}


def test_spells_with_slots():
    _, definition, unread = parse_block_lines(
        "Spellcasting. The lurker is a 5th-level spellcaster. Its spellcasting ability is Constitution "
        "(spell save "
        "DC 12, +4 to hit with spell attacks). It has the following druid spells prepared:",
        *(
            "Cantrips (at will): produce flame",
            "1st level (4 slots): entangle",
            "3rd level (2 slots): call",
            "lightning",
        ),
        "Amphibious. The lurker can breathe air and water.",
    )
    assert not unread
    assert definition["spellcasting"] == {
        "level": "5",
        "dc": "12",
        "hit": "+4",
        "mod": "2",
        "slots": ["4", "0", "2"],
    }
    assert definition["spells"] == {
        "produce flame": "at will",
        "entangle": "slots",
        "call lightning": "slots",
    }


def test_a_charge_may_lead_to_the_same_attack_again():
    _, definition, unread = parse_block_lines(
        "Trample. If the lurker moves at least 20 feet straight toward a creature and then hits it with a "
        "hook attack on the same turn, that target is knocked prone. If the target is prone, the lurker "
        "can make another attack with its hook against it as a bonus action.",
        *("Actions", f"{HOOK}."),
    )
    again = PLAIN_HOOK | {"if": "target has prone", "when": "bonus"}
    charge = {"if": "charging", "effect": {"condition": "prone"}, "riders": again}
    assert (definition["actions"], unread) == ({"Hook": PLAIN_HOOK | {"riders": charge}}, [])
