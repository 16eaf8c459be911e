"""The exact damage distribution of a round of attacks.

One attack's damage is a mixture over miss, hit and critical, and a round is the sum of its attacks. An attack
depends on earlier ones only through a `RoundState`. So a round is computed step by step, with a separate
distribution of the accumulated damage for each state:

    damage[next] = the sum over states and branches of probability * (damage[state] + the branch's damage)
"""

from collections import defaultdict
from collections.abc import Iterator
from operator import mul
from typing import NamedTuple

import numpy as np

from oddsmith.engine.combat.attacks import (
    CRITICAL,
    HIT,
    MISS,
    SPLASH_ONLY,
    Routine,
    build_outcome_damage,
    compute_attack_probabilities,
    get_d20_pmf,
)
from oddsmith.engine.combat.pathfinder import (
    CRITICAL_FAILURE,
    FAILURE,
    compute_degree_probabilities,
    compute_flat_check_probability,
)
from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.dice.nodes import Number
from oddsmith.engine.probability.arrays import Floats, Ints
from oddsmith.engine.probability.distribution import Distribution, build_constant
from oddsmith.engine.probability.sums import CALL_COST, add, mix, repeat
from oddsmith.engine.rules.actions import Attack, AttackRoll
from oddsmith.engine.rules.damage import Damage, DamagePart, Defences, compute_damage_taken, double_total

_ADDITION_COST = 0.3
_PERSISTENT_END_PROBABILITY = compute_flat_check_probability(15)
# The step after the attacks, in which the target takes persistent damage.
_TARGETS_TURN = -1
_NO_DAMAGE: Damage = (DamagePart(Number(0)),)
# Something that an attacker has once a turn: a part of `once`, or None for `savage`.
type _Extra = tuple[int, DamagePart | None]


class RoundState(NamedTuple):
    """The state through which earlier attacks affect later ones."""

    # A bit for each once-per-turn extra that has been used.
    spent_bits: int = 0
    # A bit for each attacker whose next attack has advantage.
    advantage_bits: int = 0
    is_prone: bool = False
    # The outcome that gave the target its persistent damage: MISS for none, and CRITICAL for double.
    persistent: int = MISS


class Step(NamedTuple):
    """One attack of a round, or the target's turn after the attacks."""

    # An index into the routine's attacks.
    attack_index: int
    # The bits of `RoundState.spent_bits` that a later step reads.
    live_bits: int
    ends_round: bool = False


class DamageKey(NamedTuple):
    """The identifier of a step's damage roll: its attack, outcome and extras."""

    attack_index: int
    outcome: int
    # The bits of the once-per-turn extras that apply to it.
    extras: int = 0


class Branch(NamedTuple):
    """One possible result of a step."""

    # For each AC.
    probability: Floats
    damage_key: DamageKey
    next_state: RoundState


class Round:
    """A routine against one target's defences, for any AC."""

    def __init__(self, routine: Routine, defences: Defences, evaluator: Evaluator) -> None:
        self.routine, self.defences, self.evaluator = routine, defences, evaluator
        self._counts = [count for _, count in routine.attacks]
        self._options = [routine.get_options(attack) for attack, _ in routine.attacks]
        self._bonuses = [evaluator.compute_distribution(attack.bonus) for attack, _ in routine.attacks]
        self._persistent = next((options.persistent for options in self._options if options.persistent), ())
        self._bits: dict[_Extra, int] = {}
        self._extras = [self._allocate_extra_bits(attack) for attack, _ in routine.attacks]
        self._probability_cache: dict[tuple[int, AttackRoll, bytes], Floats] = {}
        self._damage_cache: dict[DamageKey, Distribution] = {}
        self.carries_over = any(options.carries_over for options in self._options)
        self._is_independent = not (
            self._bits
            or self.carries_over
            or any(options.topple_probability or options.splash for options in self._options)
        )

    def _allocate_extra_bits(self, attack: Attack) -> int:
        options = self.routine.get_options(attack)
        extras = {*options.once, None} if options.savage else set(options.once)
        return sum(self._bits.setdefault((attack.attacker, extra), 1 << len(self._bits)) for extra in extras)

    def compute_outcome_probabilities(self, armor_classes: Ints) -> list[Floats]:
        """Return for each attack, as if it came first, a row for each AC: P(MISS), P(HIT) and P(CRITICAL)."""
        return [
            self._get_outcome_rows(index, options.roll, armor_classes)
            for index, options in enumerate(self._options)
        ]

    def _get_outcome_rows(self, attack_index: int, roll: AttackRoll, armor_classes: Ints) -> Floats:
        key = attack_index, roll, armor_classes.tobytes()
        if key not in self._probability_cache:
            self._probability_cache[key] = compute_attack_probabilities(
                roll, self._bonuses[attack_index], armor_classes
            )
        return self._probability_cache[key]

    def list_steps(self) -> list[Step]:
        """Return a step for each attack in order, then the target's turn if it can take damage in it."""
        backwards = [Step(_TARGETS_TURN, 0, ends_round=True)] if self._persistent else []
        live_bits = 0
        for index in reversed(range(len(self._counts))):
            for _ in range(self._counts[index]):
                backwards.append(Step(index, live_bits, ends_round=not backwards))
                live_bits |= self._extras[index]
        return backwards[::-1]

    def iter_branches(self, step: Step, round_state: RoundState, armor_classes: Ints) -> Iterator[Branch]:
        """Yield the possible results of `step` from `round_state`. Some may have probability 0."""
        spent, advantage_bits, is_prone, persistent = round_state
        if step.attack_index == _TARGETS_TURN:
            damage_key, certain = DamageKey(_TARGETS_TURN, persistent), np.ones(len(armor_classes))
            yield Branch(
                certain * _PERSISTENT_END_PROBABILITY, damage_key, RoundState(advantage_bits=advantage_bits)
            )
            yield Branch(
                certain * (1 - _PERSISTENT_END_PROBABILITY),
                damage_key,
                RoundState(0, advantage_bits, False, persistent),
            )
            return
        options, attacker_bit = (
            self._options[step.attack_index],
            1 << self.routine.attacks[step.attack_index][0].attacker,
        )
        roll = options.roll.apply_advantage(
            bool(advantage_bits & attacker_bit) or (is_prone and not options.is_ranged),
            is_prone and options.is_ranged,
        )
        missed, *landed = self._get_outcome_rows(step.attack_index, roll, armor_classes).T
        without_advantage, with_advantage = advantage_bits & ~attacker_bit, advantage_bits | attacker_bit
        stays_prone = is_prone and not step.ends_round
        advantage_bits = with_advantage if options.advantage_after_miss else without_advantage
        next_state = RoundState(spent & step.live_bits, advantage_bits, stays_prone, persistent)
        if options.splash:
            bonus, faces = self._bonuses[step.attack_index], get_d20_pmf(roll.dice)
            degrees = np.array(
                [compute_degree_probabilities(bonus, dc, faces) for dc in armor_classes.tolist()]
            )
            missed = degrees[:, CRITICAL_FAILURE]
            yield Branch(degrees[:, FAILURE], DamageKey(step.attack_index, SPLASH_ONLY), next_state)
        yield Branch(missed, DamageKey(step.attack_index, MISS), next_state)
        extras = self._extras[step.attack_index] & ~spent
        spent, advantage_bits = (
            (spent | extras) & step.live_bits,
            with_advantage if options.advantage_after_hit else without_advantage,
        )
        for outcome, probability in enumerate(landed, HIT):
            damage_key = DamageKey(step.attack_index, outcome, extras)
            next_state = RoundState(
                spent, advantage_bits, stays_prone, max(persistent, outcome if options.persistent else MISS)
            )
            if options.topple_probability and not (is_prone or step.ends_round):
                yield Branch(
                    probability * options.topple_probability, damage_key, next_state._replace(is_prone=True)
                )
                yield Branch(probability * (1 - options.topple_probability), damage_key, next_state)
            else:
                yield Branch(probability, damage_key, next_state)

    def build_damage_roll(self, damage_key: DamageKey) -> Damage:
        """Return the damage roll of `damage_key`, before the target's defences."""
        if damage_key.attack_index == _TARGETS_TURN:
            return (_NO_DAMAGE, self._persistent, double_total(self._persistent))[damage_key.outcome]
        attack, options = (
            self.routine.attacks[damage_key.attack_index][0],
            self._options[damage_key.attack_index],
        )
        if damage_key.outcome != MISS and damage_key.extras != self._extras[damage_key.attack_index]:
            options = options._replace(
                once=tuple(
                    part for part in options.once if damage_key.extras & self._bits[attack.attacker, part]
                ),
                savage=options.savage and bool(damage_key.extras & self._bits[attack.attacker, None]),
            )
        return build_outcome_damage(damage_key.outcome, attack, options, self.evaluator)

    def get_defences(self, damage_key: DamageKey) -> Defences:
        """Return the target's defences against `damage_key`."""
        if damage_key.attack_index == _TARGETS_TURN:
            return self.defences
        return self.defences.merge(self.routine.attacks[damage_key.attack_index][0].defences)

    def get_damage_taken(self, damage_key: DamageKey) -> Distribution:
        """Return the cached distribution of the damage of `damage_key` after the target's defences."""
        if damage_key not in self._damage_cache:
            self._damage_cache[damage_key] = compute_damage_taken(
                self.build_damage_roll(damage_key), self.get_defences(damage_key), self.evaluator
            )
        return self._damage_cache[damage_key]

    def compute_mean_damage(self, armor_classes: Ints) -> Floats:
        """Return the mean damage of a first round against each of `armor_classes`."""
        total = np.zeros(len(armor_classes))
        if self._is_independent:
            for index, rows in enumerate(self.compute_outcome_probabilities(armor_classes)):
                means = [
                    self.get_damage_taken(DamageKey(index, outcome)).mean for outcome in (MISS, HIT, CRITICAL)
                ]
                total += self._counts[index] * (rows @ means)
            return total
        reached = {RoundState(): total + 1}
        # The expected number of occurrences of each damage key.
        expected_counts: defaultdict[DamageKey, Floats] = defaultdict(total.copy)
        for step in self.list_steps():
            self.evaluator.budget.spend(CALL_COST * len(reached))
            before, reached = reached, defaultdict(total.copy)
            for round_state, weight in before.items():
                for probability, damage_key, next_state in self.iter_branches(
                    step, round_state, armor_classes
                ):
                    reached[next_state] += weight * probability
                    expected_counts[damage_key] += weight * probability
        return sum(
            (
                counts * self.get_damage_taken(damage_key).mean
                for damage_key, counts in expected_counts.items()
            ),
            total,
        )

    def compute_damage(self, armor_class: int) -> Distribution:
        """Return the distribution of a first round's total damage against `armor_class`."""
        budget, armor_classes = self.evaluator.budget, np.array([armor_class])
        if self._is_independent:
            total = None
            for index, rows in enumerate(self.compute_outcome_probabilities(armor_classes)):
                outcomes = enumerate(rows[0].tolist())
                single_attack = mix(
                    [
                        (probability, self.get_damage_taken(DamageKey(index, component)))
                        for component, probability in outcomes
                        if probability
                    ],
                    budget,
                )
                repeated = repeat(single_attack, self._counts[index], budget)
                total = add(total, repeated, budget) if total else repeated
            return total or build_constant(0)
        # Adding one attack at a time multiplies each outcome of the round by each of an attack's.
        sizes = [
            len(self.get_damage_taken(DamageKey(index, CRITICAL, bits)).outcomes)
            for index, bits in enumerate(self._extras)
        ]
        budget.require(_ADDITION_COST * sum(map(mul, sizes, self._counts, strict=False)) ** 2)
        reached: dict[RoundState, Distribution | None] = {RoundState(): None}
        step_cache: dict[tuple[Step, RoundState], dict[RoundState, Distribution]] = {}
        for step in self.list_steps():
            parts = defaultdict(list)
            for round_state, accumulated in reached.items():
                if (step, round_state) not in step_cache:
                    step_cache[step, round_state] = self._compute_step_damage(
                        step, round_state, armor_classes
                    )
                for next_state, step_damage in step_cache[step, round_state].items():
                    parts[next_state].append(
                        (1.0, add(accumulated, step_damage, budget) if accumulated else step_damage)
                    )
            reached = {next_state: mix(component, budget) for next_state, component in parts.items()}
        return mix([(1.0, component) for component in reached.values() if component], budget)

    def _compute_step_damage(
        self, step: Step, round_state: RoundState, armor_classes: Ints
    ) -> dict[RoundState, Distribution]:
        """Return the damage of `step` for each next state. Their probabilities sum to 1 over all states."""
        parts = defaultdict(list)
        for probability, damage_key, next_state in self.iter_branches(step, round_state, armor_classes):
            if probability[0]:
                parts[next_state].append((probability.item(0), self.get_damage_taken(damage_key)))
        return {
            next_state: mix(components, self.evaluator.budget) for next_state, components in parts.items()
        }
