from itertools import product

import pytest

from oddsmith.engine.limits import Budget
from oddsmith.engine.simulation.day import (
    LONG_REST,
    SHORT_REST,
    Day,
    Stage,
    compute_day_probability,
    simulate_day,
)
from oddsmith.engine.simulation.fight import FightSetup, simulate_fights

BLOW = "actions: {Blow: {damage: 1}}"


def play_day(party, fights, count=20, **day):
    """`fights` are each the foes and the rests before them."""
    stages = [Stage(FightSetup(party, [foes]), 1, rests) for foes, rests in fights]
    return simulate_day(Day(stages, **day), Budget(), count)


def build_foe(band, damage, hit_points=1):
    """Return a foe that acts first."""
    return band(f"ac: 1, hp: {hit_points}, initiative: 99, actions: {{Blow: {{damage: {damage}}}}}")


def build_character(band, keys=BLOW, hit_points=10, hit_dice=(0, 1)):
    group = band(f"ac: 1, hp: {hit_points}, {keys}", is_character=True)
    return group._replace(creature=group.creature._replace(hit_dice=hit_dice))


def test_wounds_carry_over_as_enumeration_says(band):
    results = play_day([build_character(band)], [(build_foe(band, "1d6"), ())] * 3, 10_000)
    rolls = list(product(range(1, 7), repeat=3))
    assert results[2].reach_probability == pytest.approx(
        sum(a + b < 10 for a, b, _ in rolls) / 216, abs=0.015
    )
    lost = compute_day_probability(results, lambda stage: stage.fights.lost)
    assert lost == pytest.approx(sum(sum(roll) >= 10 for roll in rolls) / 216, abs=0.015)


def test_hit_dice_heal_as_enumeration_says(band):
    foe = build_foe(band, 7)
    results = play_day([build_character(band, hit_dice=(1, 6))], [(foe, ()), (foe, (SHORT_REST,))], 10_000)
    assert results[1].fights.won.mean() == pytest.approx(2 / 6, abs=0.015)


@pytest.mark.parametrize(("restores_all", "left"), [(True, 19), (False, 17)])
def test_a_long_rest_restores_hit_dice_by_edition(band, restores_all, left):
    rests = [(), (SHORT_REST,), (LONG_REST,), (SHORT_REST,)]
    fights = [(build_foe(band, damage), rest) for damage, rest in zip((5, 1, 5, 1), rests, strict=True)]
    results = play_day(
        [build_character(band, hit_points=20, hit_dice=(4, 1))], fights, restores_all_hit_dice=restores_all
    )
    assert [stage.start.hit_points[0, 0] for stage in results[1:]] == [19, 20, left]


@pytest.mark.parametrize(
    ("rest", "between", "rounds"),
    [("long", (), [4, 4]), ("short", (SHORT_REST,), [2, 2]), ("long", (LONG_REST,), [2, 2])],
)
def test_uses_are_shared_until_the_rest_that_restores_them(band, rest, between, rounds):
    smiter = build_character(
        band, f"actions: {{Blow: {{damage: 1}}, Smite: {{damage: 3, uses: 2, rest: {rest}, eager: yes}}}}"
    )
    dummy = band("ac: 1, hp: 6, attacks: none")
    assert [stage.fights.rounds[0] for stage in play_day([smiter], [(dummy, ()), (dummy, between)])] == rounds


def test_the_dead_stay_dead(band):
    party = [build_character(band, f"line: front, {BLOW}"), build_character(band, f"line: back, {BLOW}")]
    killer = band("ac: 1, hp: 1, initiative: 99, actions: {Blow: {damage: 50, reach: 5}}")
    _, second = play_day(party, [(killer, ()), (band("ac: 1, hp: 3, attacks: none"), (LONG_REST,))])
    assert second.fights.party.dead[:, 0].tolist() == [True, False]
    assert (second.fights.rounds == 3).all()


def test_a_recovery_works_once_a_day(band):
    keys = (
        "pools: {grit: 2}, traits: [{Rally: {recovers: {pool: grit, amount: 2}}}], "
        "actions: {Blow: {damage: 1}, Smite: {damage: 3, cost: grit, eager: yes}}"
    )
    dummy = band("ac: 1, hp: 12, attacks: none")
    results = play_day([build_character(band, keys)], [(dummy, ()), *[(dummy, (SHORT_REST,))] * 4])
    assert sum(12 - stage.fights.rounds[0] for stage in results) == 4 * 2


def test_a_healer_treats_the_bloodied_between_fights(band):
    healer = build_character(band, "actions: {Blow: {damage: 1, eager: yes}, Cure: {heal: 2, uses: 9}}", 100)
    _, second = play_day([healer], [(build_foe(band, 53), ()), (build_foe(band, 1), ())])
    assert (second.start.hit_points == 51).all()


def test_surprise_by_the_older_rules_costs_a_turn(band):
    quick = build_foe(band, 1, 2)._replace(loses_first_turn=True)
    assert (
        simulate_fights(FightSetup([build_character(band)], [quick]), Budget(), 20).party.hit_points == 9
    ).all()


def test_advantage_on_initiative_cancels_surprise(band):
    alert = band(f"ac: 1, hp: 1, initiative: '0:adv', {BLOW}", surprised=True)
    won = simulate_fights(FightSetup([alert], [band(f"ac: 1, hp: 1, initiative: 8, {BLOW}")]), Budget()).won
    assert won.mean() == pytest.approx(66 / 400, abs=0.012)
