"""The format of actions, traits, spells, weapons and conditions."""

import random

import pytest

from oddsmith.config.entries import Entry, load_bundled_section
from oddsmith.config.settings import Settings
from oddsmith.engine.limits import Budget
from oddsmith.engine.simulation.compiled import CreatureGroup
from oddsmith.engine.simulation.fight import FightSetup, replay_fight
from oddsmith.queries import Refusal, ask
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.context import Context, Requester
from oddsmith.queries.catalog.creatures.creature_decoder import decode_creature, validate_shared_rule
from oddsmith.queries.catalog.creatures.creature_index import MONSTERS, CreatureMatch
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.rules.fields import substitute_placeholders
from oddsmith.queries.responses.answer import File


@pytest.fixture
def context(tmp_path):
    return Context(Requester(server=1, manager=True), Settings(tmp_path / "config", tmp_path / "data"))


def import_homebrew(text, context):
    return ask("dice import", context._replace(attachment=File("homebrew.yaml", text.encode())))


@pytest.mark.parametrize("section", ["spells", "weapons", "traits", "conditions"])
def test_every_bundled_entry_passes_the_check_that_homebrew_does(section):
    assert load_bundled_section(section)
    for entry in load_bundled_section(section).values():
        validate_shared_rule(section, entry, Catalog(Context()), Budget())


@pytest.mark.parametrize(
    ("text", "filled"),
    [("$(slot+5)d6", "8d6"), ("1d8+$str", "1d8-1"), ("$(max(str, 1)*slot/2)", "1"), ("$(slot-str)", "4")],
)
def test_numbers_are_filled_in(text, filled):
    assert substitute_placeholders(text, {"slot": 3, "str": -1}) == filled


def test_a_servers_own_rules_reach_the_fight_and_no_other_server(context):
    import_homebrew(
        """
        conditions: {Dazed: {cannot: act, until: end of its next turn}}
        spells: {Daze: {level: 1, damage: $(slot*10) psychic, effect: dazed}}
        monsters: {Seer: {cr: 1, initiative: 50, attacks: none, spellcasting: {slots: [0, 7]}, spells: daze}}
        """,
        context,
    )
    values = ask("encounter seer vs ogre", context).values
    assert (values["party_wins"], values["rounds"], values["hp_left_share"]) == (1, 4, 1)
    with pytest.raises(Refusal, match="no spell `daze`"):
        import_homebrew(
            "monsters: {Seer: {cr: 1, spells: daze}}",
            context._replace(requester=Requester(server=2, manager=True)),
        )
    with pytest.raises(Refusal, match="would break"):
        ask("dice remove condition dazed", context)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("spells: {Zap: {damage: 1d6}}", "needs `level`"),
        ("spells: {Zap: {level: 1, damage: $(slot/0)d6}}", "arithmetic"),
        ("spells: {Zap: {level: 1, save: con, effect: paralysed}}", "`paralyzed`"),
        ("spells: {Zap: {level: 1, damage: 1d6, area: 20 blob}}", "cone"),
        ("spells: {Zap: {level: 1, extra: 1d6}}", "`hits`"),
        ("spells: {Zap: {level: 1, when: reaction, damage: 1}}", "needs a `trigger`"),
        ("spells: {Zap: {level: 1, effect: {repeat_save: end of turn}}}", "No save"),
        ("traits: {Keen: {attack: advantag}}", "`advantage`"),
        ("traits: {Keen: {attack: advantage, if: bloodyed}}", "`bloodied`"),
        ("conditions: {Loop: {condition: loop}}", "too deeply"),
        ("weapons: {Fan: {type: slashing}}", "needs `dice`"),
        ("monsters: {Imp: {cr: 1, actions: {Zap: {damage: 1, cost: ki}}}}", "no pool `ki`"),
        ("monsters: {Imp: {cr: 1, actions: {Zap: {damage: $ki}}}}", "no number `$ki`"),
        ("monsters: {Imp: {cr: 1, actions: {Zap: {does: Zap}}}}", "itself `does`"),
    ],
)
def test_a_bad_rule_is_refused_clearly(context, text, words):
    with pytest.raises(Refusal) as refusal:
        import_homebrew(text, context)
    assert words in refusal.value.message


PARTS = {
    "hit": ["5"],
    "damage": ["2d6 fire", "1"],
    "heal": ["1d4", "pool"],
    "temp_hp": ["5"],
    "trigger": [
        "is hit",
        "hits",
        "misses",
        "drops",
        "dies",
        "ends turn",
        "enemy starts turn",
        "ally is hit",
        "fails save",
        "takes damage",
        "kills",
    ],
    "target": ["self", "ally", "enemy", "other", "source"],
    "effect": [
        "prone",
        "grappled",
        "swallowed",
        "petrified",
        "burning",
        {"state": "controlled", "until": "2 rounds"},
    ],
    "self_effect": [{"aura": "allies", "ac": "2"}, "invisible"],
    "when": ["bonus", "reaction", "free", "legendary"],
    "riders": [
        {"save": "con", "dc": "12", "kills": "drops"},
        {"extra": "1d4"},
        {"trigger": "misses", "damage": "1"},
    ],
    "if": [
        "target has my grappled",
        "not bloodied",
        "ally near",
        "charging",
        "used odd",
        "target down",
        "damage fire",
    ],
    **{key: ["yes"] for key in ("negates", "concentration", "eager", "area", "kills", "once_per_target")},
    **{key: ["2"] for key in ("uses", "times", "targets", "add", "extra", "reduces")},
    **{key: ["all"] for key in ("drains", "leeches")},
    "cost": ["ki", "2 legendary"],
    "does": ["Claw", "action", "Odd"],
    "cures": ["prone"],
    "chance": ["50%"],
}


def test_any_action_is_refused_or_can_be_fought_with():
    roll, scope, fought = random.Random(5), DiceScope(Catalog(Context())), 0
    for _ in range(400):
        action = {key: roll.choice(PARTS[key]) for key in roll.sample(sorted(PARTS), roll.randint(1, 4))}
        if roll.random() < 0.3:
            action |= {"save": "dex", "dc": "12"}
        actions = {"Claw": {"hit": "5", "damage": "2d6"}, "Odd": action}
        data = {"cr": "1", "hp": "12", "legendary_uses": "2", "pools": {"ki": "3"}, "actions": actions}
        try:
            creature = decode_creature(CreatureMatch(MONSTERS, Entry("Odd", data, "test")), scope).creature
        except Refusal:
            continue
        sides = [CreatureGroup(creature._replace(is_character=True), 2)], [CreatureGroup(creature, 2)]
        results, events = replay_fight(FightSetup(*sides, max_rounds=4), Budget())
        assert events
        assert (results.party.hit_points >= 0).all()
        fought += 1
    assert fought > 100
