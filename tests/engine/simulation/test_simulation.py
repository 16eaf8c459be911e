import numpy as np
import pytest

from oddsmith.engine.limits import Budget
from oddsmith.engine.simulation.fight import FightSetup, simulate_fights
from oddsmith.engine.simulation.state import BitTable

DUMMY = "ac: 1, hp: 100, attacks: none"


def simulate_damage_taken(party, foes, rounds=1, **setup):
    """Return the hit points that each member of `party` loses, by fight."""
    results = simulate_fights(FightSetup(party, foes, max_rounds=rounds, **setup), Budget(), 400)
    return results.party.max_hit_points - results.party.hit_points


@pytest.mark.parametrize(
    ("area", "override", "exc_info"),
    [
        ("15 cone", None, 2),
        ("20 sphere", None, 4),
        ("100 line", None, 4),
        ("15 cube", None, 3),
        ("90 cone", 5, 5),
    ],
)
def test_an_area_catches_by_its_size(band, area, override, exc_info):
    foe = band(f"ac: 1, hp: 9, actions: {{Blast: {{damage: 1, area: {area}}}}}")
    lost = simulate_damage_taken([band(DUMMY, 8)], [foe], area=override)
    assert lost.max() == 1
    assert (lost.sum(axis=0) == exc_info).all()
    assert lost.mean(axis=1) == pytest.approx(exc_info / 8, abs=0.1)


@pytest.mark.parametrize(
    ("count", "keys", "blow", "reaches"),
    [
        (2, "", "", False),
        (3, "", "", True),
        (1, "flies: yes,", "", True),
        (1, "", "reach: 15", True),
        (1, "", "range: 30", True),
    ],
)
def test_who_reaches_the_back_line(band, count, keys, blow, reaches):
    party = [band(f"{DUMMY}, line: front", 2), band(f"{DUMMY}, line: back")]
    foes = [band(f"ac: 1, hp: 9, {keys} actions: {{Blow: {{hit: 9, damage: 1, {blow}}}}}", count)]
    assert simulate_damage_taken(party, foes, 3)[2].any() == reaches


def test_an_area_sets_off_one_reaction_however_many_it_catches(band):
    foe = band(
        "ac: 1, hp: 100, initiative: 99, actions: {Blast: {damage: 1, area: 90 cone}, "
        "Gloat: {trigger: deals damage, when: reaction, damage: 10}}"
    )
    assert (simulate_damage_taken([band(DUMMY, 4)], [foe]).sum(axis=0) == 4 + 10).all()


def test_each_target_of_an_area_strikes_back(band):
    thorny = band(f"{DUMMY}, actions: {{Thorns: {{trigger: takes damage, damage: 7}}}}", 4)
    foe = band("ac: 1, hp: 100, actions: {Blast: {damage: 1, area: 90 cone}}")
    assert (simulate_damage_taken([foe], [thorny]) == 4 * 7).all()


def test_spread_stays_on_a_foe_and_focus_goes_for_the_weakest(band):
    party = [band(DUMMY), band(DUMMY.replace("100", "50"))]
    foes = [band("ac: 1, hp: 9, actions: {Blow: {damage: 1, reach: 5}}")]
    assert {tuple(item) for item in simulate_damage_taken(party, foes, 4).T} == {(4, 0), (0, 4)}
    assert {tuple(item) for item in simulate_damage_taken(party, foes, 4, focus=True).T} == {(0, 4)}


def test_it_uses_the_damage_type_that_works(band):
    foe = band("ac: 1, hp: 9, actions: {Flame: {damage: 9 fire}, Frost: {damage: 2 cold}}")
    assert (simulate_damage_taken([band(f"{DUMMY}, immune: fire")], [foe]) == 2).all()


def test_one_slot_a_turn_and_counterspell(band):
    caster = "ac: 1, hp: 9, attacks: none, spellcasting: {dc: 30, slots: [0, 0, 3]}, spells: {%s}"
    both = caster % "fireball: {damage: 30}, lightning bolt: {damage: 20, when: bonus}"
    assert (simulate_damage_taken([band(DUMMY)], [band(both)]) == 30).all()
    assert (
        simulate_damage_taken([band(caster.replace("hp: 9", "hp: 99") % "counterspell: slots")], [band(both)])
        == 0
    ).all()


def test_a_start_from_given_hit_points_and_surprise(band):
    slayer = "ac: 1, hp: 10, actions: {Blow: {damage: 5}}"
    assert simulate_fights(FightSetup([band(slayer)], [band(slayer, hit_points=5)]), Budget(), 100).won.all()
    surprised = simulate_fights(FightSetup([band(slayer)], [band(slayer, surprised=True)]), Budget())
    assert surprised.won.mean() == pytest.approx(0.66625, abs=0.02)


def test_bits_beyond_one_word():
    table, cells = BitTable(200, 3), np.arange(3)
    for index, bit in enumerate((1 << 62, 1 << 63, 1 << 190)):
        table.set_bit(bit, cells[index:], True)
    table.set_bit(1 << 63, cells[2:], False)
    read = table.read(cells)
    assert read.present == 1 << 62 | 1 << 63 | 1 << 190
    assert [read.has_any(bits).tolist() for bits in (1 << 63, 1 << 190, 1 << 63 | 1 << 190)] == [
        [False, True, False],
        [False, False, True],
        [False, True, True],
    ]
