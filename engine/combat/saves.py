"""Exact saving throws: damage that allows a save, death saves, repeated saves and concentration.

One damage roll applies to every target, and each saves separately. So given the roll, the number of deaths in
one group is binomial, the groups are independent, and the result is a mixture over the rolls.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.engine.combat.attacks import get_d20_pmf
from oddsmith.engine.combat.creatures import D20_FACES, Survival
from oddsmith.engine.combat.damage_rolls import NO_DAMAGE, DamageRolls
from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.dice.nodes import Node, Sum
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.arrays import Floats
from oddsmith.engine.probability.binomial import compute_binomial_row
from oddsmith.engine.probability.clamping import clamp_probabilities, clamp_probability
from oddsmith.engine.probability.distribution import Distribution, build_distribution, merge_equal_rows
from oddsmith.engine.rules.actions import AttackRoll, Modifier
from oddsmith.engine.rules.damage import Defences
from oddsmith.engine.rules.enums import RollEffect, Stat

DEATH_SAVE_DC = 10
_ROLL_COST, _GROUP_COST = 200, 30_000


def compute_save_probabilities(bonus: Distribution, dc: int, faces: Floats) -> tuple[float, float]:
    """Return the probabilities that `bonus` fails and passes `dc`.

    `faces` is the d20's pmf. A natural 1 or 20 has no special effect.
    """
    needed = dc - np.arange(1, 21)
    possible = bonus.high >= dc - 20
    certain = bonus.low >= dc - 1
    return (
        clamp_probability(
            float(bonus.compute_at_most(needed - 1) @ faces), possible=not certain, certain=not possible
        ),
        clamp_probability(float(bonus.compute_at_least(needed) @ faces), possible=possible, certain=certain),
    )


class SavedDamage(NamedTuple):
    """A roll of damage against targets of one kind, who may save."""

    rolls: DamageRolls
    defences: Defences
    survival: Survival
    # For each result of the save: the halves of the roll that are taken, and its probability.
    results: Sequence[tuple[int, float]]

    @property
    def is_unbounded(self) -> bool:
        """Whether exploding dice leave its damage with no maximum."""
        is_hurt = any(probability and share != NO_DAMAGE for share, probability in self.results)
        return is_hurt and self.rolls.is_unbounded(self.defences)

    def compute_distribution(self) -> Distribution:
        """Return the distribution of the damage that one target takes."""
        possible = [(share, probability) for share, probability in self.results if probability]
        return build_distribution(
            np.concatenate([self.rolls.compute_taken(self.defences, share) for share, _ in possible]),
            np.concatenate([self.rolls.probabilities * probability for _, probability in possible]),
        )


class TargetGroup(NamedTuple):
    """Identical targets of one damage roll."""

    damage: SavedDamage
    hit_points: int
    size: int


class DeathDistribution(NamedTuple):
    """The distribution of deaths from one damage roll."""

    # The probability that exactly 0, 1, 2… of the targets die.
    counts: Floats
    # For each group, the probability that a given target dies.
    by_group: list[float]


def compute_death_distribution(target_groups: Sequence[TargetGroup], budget: Budget) -> DeathDistribution:
    """Return the distribution of deaths from one roll, which all `target_groups` share."""
    rolls = target_groups[0].damage.rolls.add_tail_outcome()
    total = sum(target_group.size for target_group in target_groups)
    budget.spend(_ROLL_COST * len(rolls.probabilities) * len(target_groups))
    # Rolls are equivalent if every result of every save then kills on the same number of d20 faces.
    faces = [
        taken.survival.count_lethal_faces(rolls, taken.defences, share, hit_points)
        for taken, hit_points, _ in target_groups
        for share, _ in taken.results
    ]
    roll_classes, weights = merge_equal_rows(np.array(faces).T, rolls.probabilities)
    budget.spend(len(roll_classes) * (_GROUP_COST * len(target_groups) + total**2))
    by_roll_class = [_compute_group_odds(target_groups, roll_class) for roll_class in roll_classes.tolist()]
    counts = np.array([convolve_binomials(odds) for odds in by_roll_class])
    possible = np.logical_or.reduce(counts)
    marginals = [
        clamp_probability(weights.dot(dying), possible=any(dying), certain=not any(living))
        for dying, living, _ in (
            zip(*group_odds, strict=True) for group_odds in zip(*by_roll_class, strict=True)
        )
    ]
    is_certain = np.count_nonzero(possible) == 1
    return DeathDistribution(
        clamp_probabilities(weights.dot(counts), possible=possible, certain=is_certain and possible),
        marginals,
    )


def _compute_group_odds(
    target_groups: Sequence[TargetGroup], lethal_faces: Sequence[int]
) -> list[tuple[float, float, int]]:
    """Return each group's probabilities that a member dies and lives, and its size, from `lethal_faces`."""
    faces = iter(lethal_faces)
    odds = []
    for target_group in target_groups:
        dies = lives = 0.0
        for _, probability in target_group.damage.results:
            share = next(faces) / D20_FACES
            dies, lives = dies + probability * share, lives + probability * (1 - share)
        odds.append((dies, lives, target_group.size))
    return odds


def convolve_binomials(binomials: Iterable[tuple[float, float, int]]) -> Floats:
    """Return the pmf of a sum of `binomials`, each given as (P(success), P(failure), trial count)."""
    # The row starts at `min_count`, the number of trials that succeed with certainty.
    row, min_count, total = None, 0, 0
    for success, failure, size in binomials:
        total += size
        if success and failure:
            binomial_pmf = compute_binomial_row(size, success, failure)
            row = binomial_pmf if row is None else np.convolve(row, binomial_pmf)
        elif success:
            min_count += size
    probabilities = np.zeros(total + 1)
    if row is None or len(row) == 1:
        probabilities[min_count] = 1
    else:
        probabilities[min_count : min_count + len(row)] = clamp_probabilities(row)
    return probabilities


class DeathSaveOutcome(NamedTuple):
    """The probabilities that a dying creature has died, become stable or woken."""

    dies: float
    stable: float
    wakes: float


def compute_death_save_outcomes(
    successes: int, failures: int, bonus: Distribution, faces: Floats
) -> list[DeathSaveOutcome]:
    """Return the cumulative outcome after each further death save. The last entry is the final outcome."""
    needed = DEATH_SAVE_DC - np.arange(2, 20)
    # What a save adds to the successes and failures, and its probability. A natural 20 wakes instead.
    steps = (
        (1, 0, float(bonus.compute_at_least(needed) @ faces[1:-1])),
        (0, 1, float(bonus.compute_at_most(needed - 1) @ faces[1:-1])),
        (0, 2, float(faces[0])),
    )
    dying = {(successes, failures): 1.0}
    dies = stable = wakes = 0.0
    outcomes = []
    while dying:
        wakes += sum(dying.values()) * float(faces[-1])
        after: defaultdict[tuple[int, int], float] = defaultdict(float)
        for (success_count, failure_count), probability in dying.items():
            for added_successes, added_failures, step in steps:
                if failure_count + added_failures >= 3:
                    dies += probability * step
                elif success_count + added_successes >= 3:
                    stable += probability * step
                elif step:
                    after[success_count + added_successes, failure_count + added_failures] += (
                        probability * step
                    )
        dying = after
        outcomes.append(DeathSaveOutcome(dies, stable, wakes))
    return outcomes


# The 2014 rules have no maximum.
MIN_CONCENTRATION_DC, MAX_CONCENTRATION_DC = 10, 30
_SAVE_COST, _OUTCOME_COST = 50_000, 50


def compute_effect_survival(first_failure: float, continue_probabilities: Iterable[float]) -> Floats:
    """Return the probability that an effect is active on each turn, from its `continue_probabilities`."""
    steps = np.array([first_failure, *continue_probabilities])
    possible, certain = np.logical_and.accumulate(steps > 0), np.logical_and.accumulate(steps == 1)
    return clamp_probabilities(steps.cumprod(), possible=possible, certain=certain)[1:]


def compute_mean_casts(fail: float, resistances: int) -> float | None:
    """Return the mean number of casts until a save fails with no `resistances` left; None if none can."""
    return (resistances + 1) / fail if fail else None


def compute_effect_probability(casts: int, fail: float, succeed: float, resistances: int) -> float:
    """Return the probability that more than `resistances` of `casts` saves fail."""
    failures = convolve_binomials([(fail, succeed, casts)])
    affected, resisted = failures[resistances + 1 :], failures[: resistances + 1]
    return clamp_probability(affected.sum(), possible=bool(affected.any()), certain=not resisted.any())


def compute_concentration_probabilities(
    damage: Distribution, max_dc: int | None, bonus: Distribution, faces: Floats, budget: Budget
) -> tuple[float, float]:
    """Return the probabilities of losing and keeping concentration after `damage`. 0 damage needs no save."""
    is_positive = damage.outcomes > 0
    # Every DC past the best total is alike.
    ceiling = min(max(int(bonus.outcomes[-1]) + 21, MIN_CONCENTRATION_DC), max_dc or np.inf)
    dcs = build_distribution(
        (damage.outcomes // 2).clip(MIN_CONCENTRATION_DC, int(ceiling)) * is_positive, damage.probabilities
    )
    budget.spend(len(dcs.outcomes) * (_SAVE_COST + _OUTCOME_COST * len(bonus.outcomes)))
    by_dc = np.array(
        [compute_save_probabilities(bonus, dc, faces) if dc else (0.0, 1.0) for dc in dcs.outcomes.tolist()]
    )
    lost, kept = (
        clamp_probability(dcs.probabilities @ column, possible=column.any(), certain=(column == 1).all())
        for column in by_dc.T
    )
    return lost, kept


def combine_saves(saves: Iterable[tuple[float, float]]) -> tuple[float, float]:
    """Return the probabilities of failing at least one of `saves`, and of failing none."""
    fails, succeeds = np.array(list(saves)).T
    kept = np.concatenate(([1.0], succeeds.cumprod()))
    can_lose, can_keep = bool(fails.any()), bool(succeeds.all())
    return (
        clamp_probability(kept[:-1] @ fails, possible=can_lose, certain=not can_keep),
        clamp_probability(kept[-1], possible=can_keep, certain=not can_lose),
    )


def _compute_reroll_pmf(dice: int, is_lucky: bool) -> Floats:
    """Return the pmf that passes each DC as often as `get_d20_pmf` does with one d20 rerolled on a failure.

    With disadvantage, the reroll helps only if the other d20 passes. The new roll is final, even a 1.
    """
    passes, higher_passes, reroll_passes = (
        pmf[::-1].cumsum()[::-1]
        for pmf in (get_d20_pmf(dice, is_lucky), get_d20_pmf(abs(dice), is_lucky), get_d20_pmf())
    )
    recoverable = (higher_passes if dice < 0 else 1) - passes
    return -np.diff(passes + recoverable * reroll_passes, append=0)


class SavingThrow(NamedTuple):
    """A saving throw's bonus, and the effects on its roll."""

    bonus: Node
    # The `RollEffect` values that bear on it.
    roll_effects: frozenset[str] = frozenset()

    def apply_modifiers(self, modifiers: Iterable[Modifier]) -> SavingThrow:
        """Return the saving throw with those of `modifiers` that apply to saves."""
        save_modifiers = [modifier for modifier in modifiers if modifier.stat is Stat.SAVE]
        amounts = [part.roll for modifier in save_modifiers for part in modifier.amount]
        bonus = Sum((self.bonus, *amounts)) if amounts else self.bonus
        return SavingThrow(
            bonus, self.roll_effects.union(modifier.word for modifier in save_modifiers if modifier.word)
        )

    @property
    def faces(self) -> Floats:
        """The pmf of its d20."""
        roll = AttackRoll().apply_advantage(
            RollEffect.ADVANTAGE in self.roll_effects, RollEffect.DISADVANTAGE in self.roll_effects
        )
        is_lucky = RollEffect.LUCKY in self.roll_effects
        if RollEffect.REROLL in self.roll_effects:
            return _compute_reroll_pmf(roll.dice, is_lucky)
        return get_d20_pmf(roll.dice, is_lucky)

    @property
    def automatic_probabilities(self) -> tuple[float, float] | None:
        """The probabilities of failure and success if the result is automatic, and otherwise None."""
        if RollEffect.SUCCEED in self.roll_effects:
            return 0.0, 1.0
        return (1.0, 0.0) if RollEffect.FAIL in self.roll_effects else None

    def compute_probabilities(self, dc: int, evaluator: Evaluator) -> tuple[float, float]:
        """Return the probabilities of failure and success against `dc`."""
        return self.automatic_probabilities or compute_save_probabilities(
            evaluator.compute_distribution(self.bonus), dc, self.faces
        )
