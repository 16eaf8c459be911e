"""Each rule that `attack` accepts by name, against an enumeration."""

import pytest

from oddsmith.queries import Refusal, ask
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.commands.attack.parser import list_known_names
from tests.queries.commands.attack.enumeration import (
    Strike,
    compute_first_round_pmf,
    compute_kill_probabilities,
)

SWORD = Strike(5, (4,), 2)
VEX = SWORD._replace(vex=True)
TOPPLE = SWORD._replace(topples=12)
PF = Strike(9, (4,), 2, pathfinder=True)
HOMEBREW = """
dice: {bless: 1d8, smite: 2d4, rapier: 1d12}
weapons: {War Fan: {dice: 1d4, type: slashing, mastery: vex}}
spells: {Frost Lance: {level: 2, hit: yes, damage: $(slot-1)d4 cold}}
traits: {Keen: {actions: {Keen: {trigger: hits, if: critical, extra: 1d4}}}}
monsters:
  Mould: {cr: 1, ac: 14, hp: 9, regeneration: 2, saves: 1}
  Slime: {cr: 1, ac: 14, hp: 9, condition_immune: prone}
  Duelist: {cr: 1, traits: vex, attacks: +5 1d4+2 once=1d2}
characters:
  Nick: {level: 1, ac: 14, hp: 9, attacks: +5 1d4+2}
  Pip: {level: 1, ac: 17, hp: 12, attacks: +4 1d6}
groups: {party: [Nick, Pip]}
"""


def get_attack_values(line):
    return ask(f"attack {line}").values


def build_pathfinder_strikes(*bonuses, **traits):
    return [PF._replace(bonus=bonus, **traits) for bonus in bonuses]


def assert_matches_enumeration(figures, strikes, regeneration=0):
    by_round, mean_rounds = compute_kill_probabilities(strikes, 14, 9, regeneration)
    assert figures["pmf"] == pytest.approx(compute_first_round_pmf(strikes, 14), abs=1e-12)
    assert figures["kill_by"][:10] == pytest.approx(by_round[:10], abs=1e-12)
    assert figures["mean_rounds"] == pytest.approx(mean_rounds, rel=1e-9)


@pytest.mark.parametrize(
    ("line", "strikes"),
    [
        ("+5 1d4+2 bless", [SWORD._replace(blessing=(4,))]),
        ("+5 1d4+2 bless bane", [SWORD._replace(blessing=(4, -4))]),
        ("2x +5 1d4+2 hex", [SWORD._replace(riders=(6,))] * 2),
        ("+5 1d4+2 hunter's mark archery", [SWORD._replace(bonus=7, riders=(6,))]),
        ("+5 1d4+2 attacks=2 sneak=1d6 smite=1d2", [SWORD._replace(once=(6, 2))] * 2),
        ("2x +5 1d4+2 sneak attack level=3", [SWORD._replace(once=(6, 6))] * 2),
        ("2x +5 1d4+2 divine smite", [SWORD._replace(once=(8, 8))] * 2),
        ("+5 1d4+2 oncrit=1d8 crit=19", [SWORD._replace(on_critical=(8,), lowest_critical=19)]),
        ("+5 1d4+2 graze", [SWORD._replace(graze=2)]),
        ("+5 1d4+2 nick", [SWORD, SWORD._replace(flat=0)]),
        ("+5 1d4+2 vex", [VEX]),
        ("3x +5 1d4+2 vex sneak=1d4", [VEX._replace(once=(4,))] * 3),
        ("2x +5 1d4+2 vex dis", [VEX._replace(dis=True)] * 2),
        ("2x +5 1d4+2 vex adv dis", [VEX._replace(adv=True, dis=True)] * 2),
        ("2x +5 1d4+2 vex elven accuracy", [VEX._replace(elven=True)] * 2),
        ("+5 1d4+2 vex, +5 1d4+2", [VEX, SWORD]),
        ("2x +5 1d4+2 studied attacks", [SWORD._replace(studied=True)] * 2),
        ("3x +5 1d4+2 topple dc=15 save=2", [TOPPLE] * 3),
        ("2x +5 1d4+2 topple vex save=0", [TOPPLE._replace(vex=True)] * 2),
        ("+5 1d4+2 topple save=0, +5 sling+2", [TOPPLE, SWORD._replace(ranged=True)]),
        ("+5 shortsword+2, dagger mastery", [VEX._replace(dice=(6,)), SWORD._replace(flat=0)]),
        ("+5 guiding bolt", [Strike(5, (6, 6, 6, 6), vex=True)]),
        ("+5 1d4+2 vs prone", [SWORD._replace(adv=True)]),
        ("+5 1d4+2 vs paralyzed", [SWORD._replace(adv=True, lowest_critical=9)]),
        ("+5 1d4+2 half cover", [SWORD._replace(bonus=3)]),
        ("+5 1d4+2 action surge sneak=1d4", [SWORD._replace(once=(4,))] * 2),
        ("pf2e 4x +9 1d4+2", build_pathfinder_strikes(9, 4, -1, -1)),
        ("pf2e 3x +9 1d4+2 agile", build_pathfinder_strikes(9, 5, 1)),
        ("pf2e +9 1d4+2, +9 1d4+2", build_pathfinder_strikes(9, 9)),
        ("pf2e +9 1d4+2, 3x +4 1d4+2", build_pathfinder_strikes(9, 4, -1, -1)),
        ("pf2e +9 1d4+2, +9 1d4+2 map", build_pathfinder_strikes(9, 4)),
        ("pf2e 2x +9 1d4+2 map=no", build_pathfinder_strikes(9, 9)),
        ("+9 2d4+2 deadly d8", build_pathfinder_strikes(9, dice=(4, 4), deadly=8)),
        ("+9 3d4+2 deadly d8", build_pathfinder_strikes(9, dice=(4, 4, 4), deadly=8)),
        ("+9 4d2-5 deadly d6", build_pathfinder_strikes(9, dice=(2, 2, 2, 2), flat=-5, deadly=6)),
        ("+9 2d4+2 + 1d6 fire fatal d10", build_pathfinder_strikes(9, dice=(4, 4), riders=(6,), fatal=10)),
        (
            "pf2e 2x +9 1d4+2 sneak=1d6 off-guard oncrit=1d4",
            build_pathfinder_strikes(11, 6, riders=(6,), on_critical=(4,)),
        ),
        ("pf2e +9 1d4+2+1[splash]", build_pathfinder_strikes(9, splash=1)),
        ("3x +9 1d4+2 splash=2", build_pathfinder_strikes(9, 4, -1, splash=2)),
        (
            "pf2e 2x +5 1d4 + 1d2[persistent] + 1 splash",
            build_pathfinder_strikes(5, 0, flat=0, persistent=(2,), splash=1),
        ),
        ("2x +5 1d4 persistent=1d2", build_pathfinder_strikes(5, 0, flat=0, persistent=(2,))),
    ],
)
def test_a_rule_agrees_with_enumeration(line, strikes):
    assert_matches_enumeration(get_attack_values(f"{line} ac=14 hp=9"), strikes)
    (point,) = (entry for entry in get_attack_values(line)["by_ac"] if entry["ac"] == 14)
    assert point["mean"] == pytest.approx(
        sum(amount * p for amount, p in compute_first_round_pmf(strikes, 14).items())
    )


def test_a_servers_own_rules_and_creatures(server):
    ask_server = server(HOMEBREW)
    assert_matches_enumeration(
        ask_server("attack 2x +5 war fan+2 mastery vs mould").values, [VEX] * 2, regeneration=2
    )
    assert_matches_enumeration(
        ask_server("attack 2x +5 1d4+2 topple dc=14 vs mould").values, [TOPPLE] * 2, regeneration=2
    )
    assert_matches_enumeration(ask_server("attack 2x +5 1d4+2 topple vs slime").values, [SWORD] * 2)
    assert_matches_enumeration(
        ask_server("attack +5 frost lance level=3 keen vs slime").values,
        [Strike(5, (4, 4), on_critical=(4,))],
    )
    duelists = [VEX._replace(who=who, once=(2,)) for who in (0, 1)]
    assert_matches_enumeration(ask_server("attack 2x duelist vs slime").values, duelists)
    assert_matches_enumeration(ask_server("attack 2x duelist vs mould").values, duelists, regeneration=2)
    with pytest.raises(Refusal, match="advantage can carry"):
        ask_server("attack 5x duelist vs ogre")
    assert "War Fan (this server" in ask_server("attack +5 war fan ac=14").reading
    with pytest.raises(Refusal, match="don't understand"):
        ask_server("attack +5 war fan ac=14", server=2)


def test_a_party_attacks_and_is_attacked(server):
    ask_server = server(HOMEBREW)
    assert_matches_enumeration(ask_server("attack party vs slime").values, [SWORD, Strike(4, (6,), who=1)])
    for line in ("attack ogre vs party", "attack ogre target=party"):
        for entry in ask_server(line).values["targets"]:
            assert entry == {"name": entry["name"], **ask_server(f"attack ogre vs {entry['name']}").values}
        assert ask_server(line).headline.startswith("It drops Nick soonest")


@pytest.mark.parametrize(
    ("line", "plain"),
    [
        ("+5+bless 1d6", "+5+1d8 1d6"),
        ("+5 smite", "+5 2d4"),
        ("+5 1d6 + smite", "+5 1d6+2d4"),
        ("+5 1d6 smite=1d4", "+5 1d6 once=1d4"),
        ("+5 1d6 once=smite", "+5 1d6 once=2d4"),
        ("+5 + bless 1d6 + 2 smite", "+5+1d8 1d6+4d4"),
        ("+5 1d6+1d4 + smite", "+5 1d6+3d4"),
        ("+5 rapier+1", "+5 1d12+1"),
        ("nick", "+5 1d4+2"),
    ],
)
def test_a_saved_name_keeps_its_meaning(server, line, plain):
    answer = server(HOMEBREW)(f"attack {line} ac=14")
    assert answer.values["pmf"] == pytest.approx(get_attack_values(f"{plain} ac=14")["pmf"])


def test_the_servers_game_and_edition(server):
    ask_server = server(HOMEBREW)
    ask_server("settings rules=2014")
    assert ask_server("attack +20 2d6 gwf ac=2").values["mean"] == pytest.approx(25 / 3)
    assert ask_server("attack +20 2d6 gwf ac=2 rules=2024").values["mean"] == pytest.approx(8)
    ask_server("settings game=pf2e")
    assert ask_server("attack 3x +14 2d8+4 ac=22").values["mean"] == pytest.approx(18.85)
    assert ask_server("attack 5e 3x +14 2d8+4 ac=22").values == get_attack_values("3x +14 2d8+4 ac=22")
    with pytest.raises(Refusal) as exc_info:
        ask_server("attack +5 1d8 vs ogre")
    assert [suggestion.line for suggestion in exc_info.value.suggestions] == ["attack 5e +5 1d8 vs ogre"]


@pytest.mark.parametrize("feat", ["gwm", "sharpshooter"])
def test_a_power_feat_is_a_comparison(feat):
    answer = ask(f"attack +7 2d6+4 ac=15 {feat}")
    assert answer.values == get_attack_values("+7 2d6+4 vs +2 2d6+14 ac=15")
    assert f"B ({feat}) deals more at AC 5 to 17, and A (plain) at AC 18 to 25." in answer.notes
    assert "(2014)" in answer.reading


def test_gwm_offers_the_2024_feat():
    (offer,) = ask("attack +7 2d6+4 ac=15 gwm").suggestions
    assert ask(offer.line).values == get_attack_values("+7 2d6+7 ac=15")


@pytest.mark.parametrize(
    ("line", "first", "second"),
    [
        ("+7 1d8 vs +5 1d8", "+7", "+5"),
        ("+7 1d8 vs +7 2d6", "1d8", "2d6"),
        ("+7 1d8 vs +5 2d6", "+7 1d8", "+5 2d6"),
        ("+7 1d8 vs 2x +7 1d8", "1d8", "2× 1d8"),
        ("+7 1d8 bless vs +7 1d8 hex", "bless", "hex"),
        ("+7 rapier+4 vs +5 maul+4", "+7 Rapier", "+5 Maul"),
    ],
)
def test_builds_are_labelled_by_what_differs(line, first, second):
    labels = [series.label for series in ask(f"attack {line}").chart.panels[0].series]
    assert labels == [f"A ({first})", f"B ({second})"]


@pytest.mark.parametrize(
    ("line", "plain"),
    [
        ("rapier +7 to hit 1d8+4 vs ac 15", "+7 1d8+4"),
        ("+5 greatsword +3 against ac 15", "+5 2d6+3"),
        ("+5 longsword+3 two handed ac 15", "+5 1d10+3"),
        ("+5 longsword+3 2d6 fire ac 15", "+5 1d8+3+2d6"),
        ("2 daggers +5 ac 15", "2x +5 1d4"),
        ("+7 longsword+4, 2x dagger+4 ac 15", "+7 1d8+4, 2x +7 1d4+4"),
        ("+7 greatsword+4 great weapon fighting ac 15", "+7 2d6mi3+4"),
        ("+7 2d6+4 gwf 2014 ac 15", "+7 2d6ro<=2+4"),
        ("+7 1d12+4 with savage attacker ac 15", "+7 1d12+4 savage"),
        ("+7 1d6+4 + 3d6 sneak attack ac 15", "+7 1d6+4 once=3d6"),
        ("+7 shortbow+4 with sneak attack level 5 vs ac 15", "+7 1d6+4 once=3d6"),
        ("+7 longsword+4 with a 2nd level smite vs ac 15", "+7 1d8+4 once=3d8"),
        ("+7 1d8+4 smite 2d8 on a crit ac 15", "+7 1d8+4 oncrit=4d8"),
        ("+7 1d8+4+2d8 smite ac 15", "+7 1d8+4 once=2d8"),
        ("+7 1d8+4 +3d8 divine smite ac 15", "+7 1d8+4 once=3d8"),
        ("+7 1d8+4 3d8 smite ac 15", "+7 1d8+4 once=3d8"),
        ("+7 1d8+1d6 smite 3d8 ac 15", "+7 1d8+1d6 once=3d8"),
        ("+7 1d6+4 +3d6 sneak attack ac 15", "+7 1d6+4 once=3d6"),
        ("+7 rapier+4 3d6 sneak attack ac 15", "+7 1d8+4 once=3d6"),
        ("firebolt +7 level 11 ac 15", "+7 3d10"),
        ("eldritch blast +9 level 11 with hex and agonizing blast vs ac 15", "3x +9 1d10+5+1d6"),
        ("eldritch blast 2 beams +7 1d10+4 level 5 ac 15", "2x +7 1d10+4"),
        ("scorching ray +7 at level 4 ac 15", "5x +7 2d6"),
        ("+7 greataxe+4 raging reckless x2 vs ac 15", "2x +7 1d12+6 adv"),
        ("+7 1d8+4 + 1d6 hex ac 15", "+7 1d8+4+1d6"),
        ("+7 1d8+4+1d6 hunters mark ac 15", "+7 1d8+4+1d6"),
        ("+7 1d8+4 hex 1d6 ac 15", "+7 1d8+4+1d6"),
        ("+7 1d6 hex ac 15", "+7 2d6"),
        ("+7+1d4 bless 1d8+4 ac 15", "+7+1d4 1d8+4"),
        ("+7 longbow+4 against a prone target ac 15", "+7 1d8+4 dis"),
        ("+7 1d8+4 poisoned ac 15", "+7 1d8+4 dis"),
        ("+7 1d8+4 faerie fire dc 15", "+7 1d8+4 adv"),
        ("+7 greatsword+4 archery ac 15", "+7 2d6+4"),
        ("fighter 5 ac 15", "2x +7 2d6+4 crit=19 graze=4"),
        ("fighter 5 with a javelin ac 15", "2x +7 1d6+4 crit=19"),
        ("level 5 warlock eldritch blast ac 15", "2x +7 1d10+4"),
        ("wizard 5 scorching ray ac 15", "3x +7 2d6"),
        ("+7 1d8+4 persistent 1d6 fire ac 15", "+7 1d8+4 persistent=1d6"),
        ("+7 1d8+4 persistent fire 1d6 ac 15", "+7 1d8+4 persistent=1d6"),
        ("+7 1d8+4 bleed 1d4 ac 15", "+7 1d8+4 persistent=1d4"),
        ("+7 1d8 persistent 2 fire ac 15", "+7 1d8 persistent=2"),
        ("+7 1d8 on crit 2d8 ac 15", "+7 1d8 oncrit=2d8"),
        ("+7 2d6 + 4 graze ac 15", "+7 2d6+4 graze=4"),
        ("+5 inflict wounds level=2 rules=2014 ac 15", "+5 4d10"),
        ("dpr of a greatsword with +7 to hit and +4 damage vs ac 15", "+7 2d6+4"),
        ("+7 to hit, rapier, +4 dmg, ac 15", "+7 1d8+4"),
        ("longsword +6 to hit with +3 str vs ac 15", "+6 1d8+3"),
        ("+5 longsword mod=-1 ac 15", "+5 1d8-1"),
        ("2x +7 1d8+4 smite 2d8 on each hit ac 15", "2x +7 1d8+4+2d8"),
        ("rogue 5 ac 15", "+7 1d6+4 vex, +7 1d6 sneak=3d6"),
        ("rogue 5 with sneak attack ac 15", "+7 1d6+4 vex, +7 1d6 sneak=3d6"),
        ("pathfinder rapier +9 1d6+4 deadly d8 ac 15", "+9 1d6+4 deadly=8"),
        ("pf2e +9 1d8+4 + 1d6 persistent fire ac 15", "+9 1d8+4 persistent=1d6"),
    ],
)
def test_model_written_lines(line, plain):
    assert get_attack_values(line)["pmf"] == pytest.approx(get_attack_values(f"{plain} ac=15")["pmf"])


def test_a_smite_deals_more_to_undead():
    assert get_attack_values("+7 1d8 smite vs zombie")["pmf"] == pytest.approx(
        get_attack_values("+7 1d8 once=3d8 ac=8")["pmf"]
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("+7 1d6+4 sneak attack", "needs the character's level"),
        ("2x +7 2d6+4 topple", "bonus to the save"),
        ("+7 1d8 level=5", "Nothing here depends"),
        ("+7 scorching ray level=1", "level 2 to 9"),
        ("+7 1d8 haste", "can't count Haste"),
        ("+7 1d8 no bless", "don't understand"),
        ("+7 1d8+4 guiding bolt", "not both"),
        ("+7 eldritch blast+4 agonizing blast level=5", "a bonus already"),
        ("goblin greatsword", "has no Greatsword"),
        ("pf2e +7 sneak=2d6", "comes the damage"),
        ("+2 greatsword +9", "to hit, or to damage"),
        ("2x +7 maul+4 smite on each hit", "don't understand"),
        ("fireball", "saving throw"),
        ("+7 rapeir+4", "Did you mean `rapier`"),
        ("pf2e +7 1d8 bless", "only 5e's Bless"),
        ("5e +7 1d8 agile", "Pathfinder rule"),
        ("+7 5 gwf", "plain dice"),
        ("+7 1d8 mastery", "weapon's name"),
    ],
)
def test_what_cannot_be_counted_is_refused(line, message):
    with pytest.raises(Refusal, match=message):
        get_attack_values(line)


def test_names_autocomplete():
    assert {"bless", "hex", "vex", "greatsword", "fire bolt", "divine smite"} <= set(
        list_known_names(Catalog(Context()))
    )


def test_a_saved_party_of_levels_is_a_target_as_in_save(server):
    ask_here = server("version: 1\ngroups: {party: 4x5}")
    attacked = [
        (entry["name"], entry["hp"]) for entry in ask_here("attack owlbear vs party").values["targets"]
    ]
    saving = [
        (entry["name"], entry["hp"]) for entry in ask_here("save fireball dc=15 vs party").values["each"]
    ]
    assert attacked == saving
    assert len(attacked) == 4


def test_a_rule_for_low_faces_serves_a_line_and_a_character(server):
    ask_here = server("""version: 1
traits: {Heavy Hand: {low_faces: {at_least: 4}}}
characters:
  Ana: {class: fighter, level: 1, features: Great Weapon Fighting}
  Bo: {class: ranger, level: 1, features: Great Weapon Fighting}""")

    def get_mean(line):
        return ask_here(f"attack {line} ac=15").values["mean"]

    assert get_mean("+5 2d6+3 heavy hand") == pytest.approx(get_mean("+5 2d6mi4+3"))
    assert get_mean("Ana") == pytest.approx(get_mean("fighter 1 gwf"))
    assert get_mean("Ana") > get_mean("fighter 1")
    assert get_mean("Bo") == pytest.approx(get_mean("ranger 1"))


@pytest.mark.parametrize(("name", "mean"), [("hand crossbow", 0.7 * 3.5), ("acid arrow", 8.6625)])
def test_a_name_made_of_keywords_is_still_a_name(name, mean):
    assert ask(f"attack +7 {name} ac=15").values["mean"] == pytest.approx(mean, abs=1e-3)


@pytest.mark.parametrize(
    ("line", "critical_probability"),
    [
        ("+7 longsword improved critical", 0.1),
        ("+7 1d4 unarmed superior critical", 0.15),
        ("+7 1d8 improved crit", 0.1),
        ("+7 fire bolt improved critical", 0.05),
        ("+7 2d10 spell attack superior critical", 0.05),
        ("wizard 5 fire bolt improved critical", 0.05),
        ("+7 fire bolt crit=19", 0.1),
    ],
)
def test_improved_critical_excludes_spell_attacks(line, critical_probability):
    assert get_attack_values(f"{line} ac=15")["crit"] == pytest.approx(critical_probability)


RULE_NAMED_CHARACTERS = """
characters:
  Hex: {class: warlock, level: 5, ac: 14, hp: 38}
  Vex: {class: rogue, level: 5}
  Lance: {class: rogue, level: 5}
"""


@pytest.mark.parametrize(
    "line",
    [
        "2x +7 1d8+4 hex ac 15",
        "2x +7 1d8+4 hex 15",
        "hex 2x +7 1d8+4 ac 15",
        "2x +7 rapier+4 vex vs ac 15",
        "2x +7 rapier+4 vex vs ogre",
        "+7 lance+4 ac 15",
    ],
)
def test_saved_name_of_a_rule_is_refused_where_the_line_has_a_target(server, line):
    ask_server = server(RULE_NAMED_CHARACTERS)
    with pytest.raises(Refusal, match="both a saved name and a") as refusal:
        ask_server(f"attack {line}")
    assert ask_server(refusal.value.suggestions[0].line).values == get_attack_values(line)


@pytest.mark.parametrize("target", ["hex", "vs hex", "target=hex"])
def test_saved_name_of_a_rule_is_still_a_target(server, target):
    answer = server(RULE_NAMED_CHARACTERS)(f"attack +7 1d8+4 {target}")
    assert (answer.values["ac"], answer.values["hp"]) == (14, 38)
