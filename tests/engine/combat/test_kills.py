"""Kill odds against Regeneration and Undead Fortitude, compared with a Markov chain enumerated die by die."""

import random
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product

import pytest

from oddsmith.engine.combat.attacks import Routine
from oddsmith.engine.combat.creatures import Survival
from oddsmith.engine.combat.damage_rolls import FULL, HALF, compute_damage_rolls
from oddsmith.engine.combat.kills import compute_kill_odds
from oddsmith.engine.combat.rounds import Round
from oddsmith.engine.combat.saves import SavedDamage, TargetGroup, compute_death_distribution
from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.dice.nodes import Die, Number
from oddsmith.engine.limits import Budget
from oddsmith.engine.rules.actions import Attack, AttackOptions, Fortitude, Regeneration
from oddsmith.engine.rules.damage import DamagePart, Defences

TYPES = ["slashing", "fire", "radiant", "cold"]
DEAD = "dead"
AC = 14


def generate_target(rng):
    defences = Defences(*(frozenset(rng.sample(TYPES, rng.choice([0, 0, 1]))) for _ in range(3)))
    stopped_by = frozenset(rng.sample(["fire", "cold"], rng.randint(0, 2)))
    regeneration = Regeneration(rng.choice([1, 2, 4, 12]), stopped_by, rng.random() < 0.5)
    fortitude = Fortitude(rng.choice([-1, 3, 9]))
    kinds = [Survival(regeneration), Survival(fortitude=fortitude), Survival(regeneration, fortitude)]
    return rng.randint(1, 9), defences, rng.choice(kinds)


def generate_dice(rng, count):
    """Return `count` random (sides, flat bonus, damage type) tuples."""
    return tuple((rng.randint(2, 3), rng.randint(0, 1), name) for name in rng.sample(TYPES, count))


def to_damage(dice):
    return tuple(
        DamagePart(node, name) for sides, flat, name in dice for node in (Die(1, sides), Number(flat))
    )


def iter_damage_rolls(dice, times):
    """Yield each equally likely result, as amounts by type."""
    for faces in product(*(product(range(1, sides + 1), repeat=times) for sides, _, _ in dice)):
        amounts = Counter()
        for die_faces, (_, flat, name) in zip(faces, dice, strict=True):
            amounts[name] += sum(die_faces) + flat
        yield amounts


def iter_hit_results(hp, amounts, critical, defences, survival):
    """Yield (remaining hit points, whether regeneration is stopped, probability)."""
    taken = {
        name: amount // (2 if name in defences.resist else 1) * (2 if name in defences.vulnerable else 1)
        for name, amount in amounts.items()
        if name not in defences.immune
    }
    total = sum(taken.values())
    stops = any(taken.get(name) for name in survival.regeneration.stopped_by)
    saves = Fraction(0)
    if 0 < hp <= total and survival.fortitude and not critical and not taken.get("radiant"):
        saves = Fraction(sum(face + survival.fortitude.bonus >= 5 + total for face in range(1, 21)), 20)
    yield 1, stops, saves
    yield max(hp - total, 0), stops, 1 - saves


def apply_regeneration(hp, stopped, full, regeneration):
    if not stopped and (hp or regeneration.revives):
        hp = min(hp + regeneration.hit_points, full)
    return hp or DEAD


def build_reference_chain(attack_list, once, graze, full, defences, survival):
    @cache
    def resolve_attack(hp, bonus, dice, first):
        after = Counter()
        times_rolled = Counter(
            2 if face == 20 else int(face > 1 and face + bonus >= AC) for face in range(1, 21)
        )
        for times, faces in times_rolled.items():
            results = (
                list(iter_damage_rolls(dice + once if first else dice, times))
                if times
                else [{dice[0][2]: graze}]
            )
            for amounts in results:
                for left, stops, probability in iter_hit_results(hp, amounts, times == 2, defences, survival):
                    after[left, stops, times > 0] += probability * faces / 20 / len(results)
        return after

    chain = {}
    for start in range(1, full + 1):
        states = {(start, False, False): Fraction(1)}
        for bonus, dice in attack_list:
            after = Counter()
            for (hp, stopped, landed), probability in states.items():
                for (left, stops, lands), step in resolve_attack(hp, bonus, dice, not landed).items():
                    after[left, stopped or stops, landed or lands] += probability * step
            states = after
        chain[start] = Counter()
        for (hp, stopped, _), probability in states.items():
            chain[start][apply_regeneration(hp, stopped, full, survival.regeneration)] += probability
    return chain


def solve_mean_rounds(chain, full):
    """Solve mean = 1 + chain @ mean in fractions."""
    states = range(1, full + 1)
    rows = [[Fraction(a == b) - chain[a][b] for b in states] + [Fraction(1)] for a in states]
    for index in range(full):
        if not rows[index][index]:
            return None
        pivot = [value / rows[index][index] for value in rows[index]]
        rows = [[a - row[index] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
    return float(pivot[-1])


@pytest.mark.parametrize("seed", range(60))
def test_attacks_agree_with_a_chain_in_fractions(seed):
    roll = random.Random(seed)
    full, defences, survival = generate_target(roll)
    attacks = [
        (roll.randint(0, 9), generate_dice(roll, roll.randint(1, 2)), roll.randint(1, 2)) for _ in range(2)
    ]
    attacks = attacks[: roll.randint(1, 2)]
    once, graze = generate_dice(roll, roll.randint(0, 1)), roll.choice([0, 0, 2])
    attack_list = [(bonus, dice) for bonus, dice, count in attacks for _ in range(count)]
    chain = build_reference_chain(attack_list, once, graze, full, defences, survival)
    states, expected = {full: Fraction(1)}, []
    for _ in range(5):
        after = Counter({DEAD: states.pop(DEAD, 0)})
        for hp, probability in states.items():
            after.update({left: probability * step for left, step in chain[hp].items()})
        states = after
        expected.append(states[DEAD])

    attack_counts = tuple((Attack(Number(bonus), to_damage(dice)), count) for bonus, dice, count in attacks)
    fast = Round(
        Routine(attack_counts, AttackOptions(once=to_damage(once), graze=graze)),
        defences,
        Evaluator(Budget()),
    )
    odds = compute_kill_odds(fast, fast.compute_damage(AC), AC, full, survival, 5)
    assert odds.by_round.tolist() == pytest.approx(list(map(float, expected)), rel=1e-12, abs=0)
    assert [probability == 1 for probability in odds.by_round] == [
        probability == 1 for probability in expected
    ]
    mean = solve_mean_rounds(chain, full)
    assert odds.mean_rounds == (mean and pytest.approx(mean, rel=1e-12))


@pytest.mark.parametrize("seed", range(40))
def test_saves_agree_with_enumeration(seed):
    roll = random.Random(seed)
    full, defences, survival = generate_target(roll)
    dice = ((6, 1, roll.choice(TYPES)),)
    expected = [Fraction(0)] * 3
    for amounts in iter_damage_rolls(dice, 1):
        dies = sum(
            by_save * probability
            for share, by_save in ((1, Fraction(3, 4)), (2, Fraction(1, 4)))
            for left, stops, probability in iter_hit_results(
                full, {name: amount // share for name, amount in amounts.items()}, False, defences, survival
            )
            if apply_regeneration(left, stops, full, survival.regeneration) == DEAD
        )
        for dead, probability in enumerate([(1 - dies) ** 2, 2 * dies * (1 - dies), dies**2]):
            expected[dead] += Fraction(probability) / 6
    rolls = compute_damage_rolls(
        to_damage(dice), defences.affected_types | survival.watched_types, Evaluator(Budget())
    )
    taken = SavedDamage(rolls, defences, survival, [(FULL, 0.75), (HALF, 0.25)])
    kills = compute_death_distribution([TargetGroup(taken, full, 2)], Budget()).counts
    assert kills.tolist() == pytest.approx(list(map(float, expected)), rel=1e-12, abs=0)


def test_a_very_slow_kill_keeps_its_digits():
    survival = Survival(Regeneration(2))
    dice = ((2, 0, "slashing"),)
    fast = Round(Routine(((Attack(Number(0), to_damage(dice)), 1),)), Defences(), Evaluator(Budget()))
    expected = solve_mean_rounds(build_reference_chain([(0, dice)], (), 0, 30, Defences(), survival), 30)
    assert expected > 1e20
    assert compute_kill_odds(fast, fast.compute_damage(AC), AC, 30, survival).mean_rounds == pytest.approx(
        expected, rel=1e-12
    )
