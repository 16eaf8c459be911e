from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from oddsmith.config.entries import load_bundled_section
from oddsmith.queries import Refusal, ask
from oddsmith.queries.commands.autocomplete import complete_text
from oddsmith.queries.commands.registry import find_command

D20, D4 = range(1, 21), range(1, 5)
PARTY = """
version: 1
characters:
  Ann: {level: 7, hp: 4, saves: {dex: 7}, traits: evasion}
  Bob: {level: 5, hp: 9, saves: {dex: 0}, vulnerable: fire}
monsters:
  Hound: {cr: 1, hp: 3, saves: {dex: 2}, resist: fire, traits: magic resistance}
groups:
  party: Ann, Bob, 2 Hounds
spells:
  Ember: {level: 1, save: dex, half: yes, damage: $(slot+1)d6 fire}
  Stone Gaze:
    {level: 4, save: con, effect: {condition: restrained, repeat_save: end of turn, worsens: petrified}}
  Tangle: {level: 1, save: dex, effect: {condition: restrained, repeat_save: end of turn}}
  Daze: {level: 1, save: wis, effect: {condition: stunned, repeat_save: start of turn, until: 3 rounds}}
traits:
  Iron Will: {save: +2, if: ability wis}
"""


def get_save_values(line):
    return ask(f"save {line}").values


def approximate(expected):
    return pytest.approx(expected, rel=1e-12, abs=0)


def compute_fraction(outcomes):
    outcomes = list(outcomes)
    return Fraction(sum(outcomes), len(outcomes))


@pytest.mark.parametrize(
    ("words", "dice", "total"),
    [
        ("bless", (D20, D4), lambda die, extra: die + extra),
        ("bane", (D20, D4), lambda die, extra: die - extra),
        ("bless bane adv", (D20, D20, D4, D4), lambda one, two, up, down: max(one, two) + up - down),
        ("dex restrained", (D20, D20), min),
        ("wis restrained", (D20,), int),
        ("dex restrained danger sense", (D20,), int),
        ("str paralyzed", (D20,), lambda die: -99),
        ("dex half cover exhaustion 3", (D20,), lambda die: die + 2 - 6),
        ("aura of protection +4", (D20,), lambda die: die + 4),
        ("halfling", (D20, D20), lambda die, again: again if die == 1 else die),
    ],
)
@pytest.mark.parametrize("dc", [3, 15, 24])
def test_what_changes_the_roll_agrees_with_enumeration(words, dice, total, dc):
    fail = compute_fraction(total(*roll) + 2 < dc for roll in product(*dice))
    assert get_save_values(f"dc={dc} bonus=2 {words}") == approximate({"fail": fail, "succeed": 1 - fail})


def test_a_party_agrees_with_enumeration(server):
    ask_there = server(PARTY)
    expected, means = Counter(), Counter()
    fails = [compute_fraction(die + bonus < 14 for die in D20) for bonus in (7, 0)]
    fails += [compute_fraction(max(dice) + 2 < 14 for dice in product(D20, D20))] * 2
    for roll, failed in product(map(sum, product(range(1, 7), repeat=2)), product((True, False), repeat=4)):
        probability = Fraction(1, 36)
        for has_failed, fail in zip(failed, fails, strict=True):
            probability *= fail if has_failed else 1 - fail
        saved = [roll if failure else roll // 2 for failure in failed]
        taken = [roll // 2 if failed[0] else 0, saved[1] * 2, saved[2] // 2, saved[3] // 2]
        expected[sum(damage >= hp for damage, hp in zip(taken, (4, 9, 3, 3), strict=True))] += probability
        means.update({index: probability * damage for index, damage in enumerate(taken)})
    for line in ("ember dc=14 target=party", "2d6 fire dc=14 half magical vs Ann, Bob and 2 hounds"):
        answer = ask_there(f"save {line}")
        assert answer.values["kills"] == approximate([expected[count] for count in range(5)])
        assert [failure["mean"] for failure in answer.values["each"]] == approximate(
            [means[0], means[1], means[2]]
        )
        assert answer.values["total_mean"] == approximate(sum(means.values()))
        assert answer.values["mean_kills"] == approximate(
            sum(count * failure for count, failure in expected.items())
        )
        assert "drop" in answer.headline


def compute_mean_turns(fail, fails_again, max_turns=10, worsens=False):
    """Return the mean duration in turns, by enumerating every sequence of repeated saves."""
    total = 0
    for failures in product((True, False), repeat=max_turns - 1):
        probability = fail
        for failed in failures:
            probability *= fails_again if failed else 1 - fails_again
        lasts = (*failures, False).index(False) + 1
        total += probability * (max_turns if worsens and failures[0] else lasts)
    return total


def test_turns_agree_with_enumeration(server):
    ask_there, fail = server(PARTY), Fraction(13, 20)
    for line, turns in {
        "hold person": compute_mean_turns(fail, fail),
        "wis repeat": compute_mean_turns(fail, fail),
        "command": fail,
        "hypnotic pattern": compute_mean_turns(fail, 1),
        "tangle": compute_mean_turns(fail, 1 - (1 - fail) ** 2),
        "stone gaze": compute_mean_turns(fail, fail, worsens=True),
        "daze": fail * compute_mean_turns(fail, fail, 3),
        "hold person iron will": compute_mean_turns(Fraction(11, 20), Fraction(11, 20)),
    }.items():
        assert ask_there(f"save dc=15 +1 {line}").values["turns"] == approximate(turns), line


@pytest.mark.parametrize("resistances", [1, 3])
def test_casts_agree_with_following_every_cast(resistances):
    left, casts, stuck = {resistances: 1.0}, 0.0, []
    for _ in range(400):
        casts += sum(left.values())
        after = Counter()
        for uses, probability in left.items():
            after[uses] += probability * 0.55
            if uses:
                after[uses - 1] += probability * 0.45
        left = after
        stuck.append(1 - sum(left.values()))
    answer = ask(f"save dc=17 +7 legendary={resistances}")
    assert answer.values["casts"] == approximate(casts)
    table = answer.tables[0]
    assert table.probabilities[:, 0].tolist() == approximate([stuck[int(row[0]) - 1] for row in table.rows])
    assert get_save_values(f"dc=5 +7 legendary={resistances}")["casts"] is None


def test_a_range_of_resistances_is_measured_in_casts_throughout():
    answer = ask("save dc=17 +7 legendary=0..2")
    assert [entry["casts"] for entry in answer.values["sweep"]] == approximate([1 / 0.45, 2 / 0.45, 3 / 0.45])
    assert "number of casts" in answer.headline


def test_a_named_monster_brings_its_resistances_and_immunities():
    balor = get_save_values("banishment dc=16 vs balor")
    assert (balor["fail"], balor["casts"]) == approximate((0.45**2, 4 / 0.45**2))
    assert get_save_values("dc=16 cha vs balor")["fail"] == approximate(0.45)
    assert get_save_values("banishment dc=16 vs balor legendary=0")["casts"] == approximate(1 / 0.45**2)
    assert [
        entry["fail"] for entry in get_save_values("hold person dc=15 vs ogre, bandit")["each"]
    ] == approximate([0, 0.7])
    assert get_save_values("8d6 dc=15 half vs assassin")["max"] == 24
    assert get_save_values("8d6 dc=15 half vs assassin evasion=no")["max"] == 48
    assert get_save_values("8d6 dc=15 half con vs assassin")["max"] == 48
    assert get_save_values("fireball dc=15 vs paralyzed rogue 7")["mean"] == approximate(28)


@pytest.mark.parametrize(("rules", "highest"), [("2024", 30), ("2014", 99)])
def test_concentration_agrees_with_enumeration(rules, highest):
    def compute_keep_probability(damage):
        dc = min(max(10, damage // 2), highest)
        return compute_fraction(damage <= 0 or max(dice) + 14 >= dc for dice in product(D20, D20))

    expected = (
        sum(compute_keep_probability(die - 5) for die in range(1, 81)) / 80 * compute_keep_probability(41)
    )
    actual = get_save_values(f"concentration +14 d80-5, 41 war caster rules={rules}")
    assert actual == approximate({"succeed": expected, "fail": 1 - expected})
    assert get_save_values(f"concentration +14 3x 41 adv rules={rules}")["succeed"] == approximate(
        compute_keep_probability(41) ** 3
    )


def test_a_character_drops_and_a_monster_dies():
    assert ask("save 8d6 dc=15 half vs wizard 3").headline.startswith("It drops")
    assert ask("save 8d6 dc=15 half vs goblin").headline.startswith("It dies")
    assert ask("save disintegrate dc=15 vs wizard 3").headline.startswith("It dies")


def test_the_footer_says_what_each_name_stood_for(server):
    reading = ask("save ice storm level=5 dc=15 +2 bless rules=2014").reading
    assert "Ice Storm (2014) at level 5: 3d8 bludgeoning + 4d6 cold" in reading
    assert "Bless: +1d4" in reading
    assert "Ember (this server" in server(PARTY)("save ember dc=15").reading


@pytest.mark.parametrize(
    "name", ["fireball", "bless", "basic", "legendary", "concentration", "level", "bleed"]
)
def test_a_saved_die_keeps_its_meaning(gm, name):
    gm.ask(f"dice add {name} 2d6")
    assert gm.ask(f"save {name} dc=15 bonus=2").values == get_save_values("2d6 dc=15 bonus=2")


@pytest.mark.parametrize("name", ["Bane", "Sleep", "Diehard", "Halfling"])
def test_a_saved_creature_keeps_its_meaning(server, name):
    ask_there = server(f"version: 1\nmonsters:\n  {name}: {{cr: 1, hp: 9, saves: 3}}")
    assert ask_there(f"save 2d6 dc=15 vs {name}").values == get_save_values("2d6 dc=15 bonus=3 hp=9")


def test_a_servers_spell_stays_on_that_server(server):
    ask_there = server(PARTY)
    ask_there("save ember dc=15")
    with pytest.raises(Refusal):
        ask_there("save ember dc=15", server=2)


def test_names_autocomplete(gm):
    command = find_command("save")
    assert "hold person" in complete_text(command, "hold p", gm.context)
    assert "concentration +2 war caster" in complete_text(command, "concentration +2 war", gm.context)


def test_every_spell_with_a_save_is_answered():
    names = [
        entry.name
        for entry in load_bundled_section("spells").values()
        if "save" in entry.data and "(" not in entry.name
    ]
    assert len(names) > 90
    for name in names:
        assert get_save_values(f"vs {name} dc=15 +1")["fail"] == approximate(0.65), name


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("fireball level=2 dc=15", "from 3 to 9"),
        ("fire bolt dc=15", "attack roll"),
        ("magic missile dc=15", "no saving throw"),
        ("fireball shatter dc=15", "one spell at a time"),
        ("hold person dc=15 vs ogre", "no target for it"),
        ("dc=15 vs zombie or poisoned", "immune"),
        ("8d6 dc=15 level=5", "is for a spell"),
        ("fireball dc=15 +2 resistant to cold", "Not all of this damage"),
        ("concentration damage=22 dc=12", "only one"),
        ("concentration damage=22 half", "no place"),
        ("dc=15 aura of protection", "Say what"),
        ("5e 6d6 dc=15 basic", "Pathfinder's"),
    ],
)
def test_refusals(line, words):
    with pytest.raises(Refusal, match=words):
        get_save_values(line)


@pytest.mark.parametrize(
    ("line", "failure"), [("weird dc 19 +3", 0.75), ("phantasmal killer dc 15 +1", 0.65)]
)
def test_2014_illusion_is_saved_against_at_the_end_of_each_turn(line, failure):
    turns = ask(f"save {line} rules=2014").values["turns"]
    assert turns == pytest.approx(sum(failure**turn for turn in range(1, 11)))


@pytest.mark.parametrize("has_luck", [False, True])
@pytest.mark.parametrize(("option", "dice_count", "select"), [("", 1, max), ("adv", 2, max), ("dis", 2, min)])
def test_heroic_inspiration_agrees_with_enumeration(option, dice_count, select, has_luck):
    results = []
    for *faces, luck_face, inspiration_face in product(range(1, 21), repeat=dice_count + 2):
        faces.sort()
        if has_luck and faces[0] == 1:
            faces = sorted([luck_face, *faces[1:]])
        if select(faces) < 12:
            faces[0] = inspiration_face
        results.append(select(faces) >= 12)
    values = ask(f"save +3 dc 15 inspiration {option} {'halfling' * has_luck}").values
    assert values["succeed"] == pytest.approx(sum(results) / len(results))


def test_2014_inspiration_is_advantage():
    assert ask("save +3 dc 15 inspiration dis rules=2014").values["succeed"] == pytest.approx(0.45)


def test_inspiration_is_spent_on_the_first_save():
    values = ask("save hold person +3 dc 15 inspiration").values
    assert values["turns"] == pytest.approx(sum(0.55**2 * 0.55**repeats for repeats in range(10)))
    assert "casts" not in values


@pytest.mark.parametrize(
    "text", ["death", "concentration +3 22, 9", "concentration +3 2x 9", "dc 17 +7 legendary=2"]
)
def test_inspiration_is_refused_for_several_saves(text):
    with pytest.raises(Refusal, match="spent on one save"):
        ask(f"save {text} inspiration")


@pytest.mark.parametrize("text", ["+3 inspiration d8", "+3+1d6 inspiration"])
def test_inspiration_with_a_bardic_die_is_ambiguous(text):
    with pytest.raises(Refusal, match="which inspiration"):
        ask(f"save dc 15 {text}")
