"""A parsed `shot` query, and the computation of the parts of its result."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from oddsmith.engine.limits import Budget
from oddsmith.engine.shots.volley import (
    HitDamage,
    Justice,
    Shot,
    Volley,
    apply_earlier_misses,
    compute_damage_pmf,
)
from oddsmith.queries.commands.shot.presenter import (
    CountCondition,
    CriticalHitResult,
    HitCountResult,
    JusticeResult,
    MultiTargetResult,
    SingleTargetResult,
    TotalDamageResult,
    VolleyWithDamage,
    describe_targets,
)
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.findings import CombinedResult, ResultPart
from oddsmith.queries.responses.formatting import (
    format_inline_code,
    format_ordinal,
    join_footer,
    truncate_text,
)
from oddsmith.queries.responses.spans import TextEdit
lazy from oddsmith.engine.dice.evaluate import Evaluator
lazy from oddsmith.engine.dice.nodes import Binary, Node, Number, Sum
lazy from oddsmith.engine.probability.distribution import PRECISION, Distribution
lazy from oddsmith.queries.catalog.catalog import Catalog
lazy from oddsmith.queries.catalog.creatures.damage import parse_damage_roll
lazy from oddsmith.queries.catalog.dice import DiceScope
lazy from oddsmith.queries.parsing.notation.formatter import format_expression
lazy from oddsmith.queries.parsing.notation.origins import describe_origins

_RANGE_DIE_PATTERN = re.compile(r"(?<![0-9)])d\{([0-9]+)\.\.([0-9]+)\}")
_MIN_TAIL_PROBABILITY = 1e-318


class ShotDamage(NamedTuple):
    """The damage of a hit, and of a critical hit if the line gives it."""

    normal: Node
    critical_text: str = ""
    # The total damage of a critical hit, or the extra damage if `critical_text` starts with `+`.
    critical: Node | None = None
    # The corrections to offer if the total damage of a critical hit is less than that of a normal hit.
    critical_edits: tuple[TextEdit, ...] = ()

    @classmethod
    def from_text(cls, catalog: Catalog, normal_text: str, critical_text: str = "") -> ShotDamage:
        """Parse `normal_text` and the optional `critical_text`, using the dice in `catalog`."""
        scope = DiceScope(catalog)
        critical_node = parse_damage_roll(critical_text.removeprefix("+"), scope) if critical_text else None
        return cls(parse_damage_roll(normal_text, scope), critical_text, critical_node)

    def compute_distribution(self, hp: int, budget: Budget) -> Distribution:
        """Return the damage distribution of a normal hit, accurate for the probability of reaching `hp`."""
        return _evaluate_damage(self.normal, hp, budget)

    def build_critical_roll(self, mean: float, adds_flat_bonus: bool, budget: Budget) -> Node:
        """Return the damage expression of a critical hit, given the `mean` of a normal hit.

        By default it adds half the roll, or half of `mean` if `adds_flat_bonus`. Raise `Refusal` if an
        explicit total averages less than `mean`.
        """
        if self.critical is None and adds_flat_bonus:
            return Sum((self.normal, Number(max(int(mean / 2 + 1e-9), 0))))
        if self.critical is None:
            return Binary("/", Binary("*", self.normal, Number(3)), Number(2))
        critical_text = self.critical_text
        if critical_text.startswith("+"):
            return Sum((self.normal, self.critical))
        if _evaluate_damage(self.critical, 0, budget).mean < mean - 1e-9:
            raise Refusal(
                f"`critdmg` is a critical hit's whole damage, "
                f"and {format_inline_code(critical_text)} is less than a plain hit's. "
                f"To add it on, write {format_inline_code(f'critdmg=+{critical_text}')}.",
                critical_text,
            ).add_edits(*self.critical_edits)
        return self.critical

    def list_footer_parts(self) -> list[str]:
        """Return footer text for the normal damage and the origins of its dice."""
        return [f"damage {_format_damage(self.normal)}", *describe_origins(self.normal)]


class DamageQuery(NamedTuple):
    """The damage part of a `shot` query."""

    # One for each weapon.
    damages: Sequence[ShotDamage]
    hp: Sequence[int]
    prioritizes_all_kills: bool
    has_crits: bool
    crit_adds_flat_bonus: bool

    def compute(self, volley: Volley, missed_count: int) -> tuple[ResultPart, list[str]]:
        """Return the damage result and its footer text for `volley`, after `missed_count` misses."""
        budget = volley.budget
        weapon_by_index = {
            index: self._compute_hit_damage(self.damages[index], budget)
            for index in budget.iter_scattered(range(len(self.damages)))
        }
        weapons, descriptions = zip(
            *(weapon_by_index[index] for index in sorted(weapon_by_index)), strict=True
        )
        armed_volley = VolleyWithDamage(volley, weapons, missed_count)
        damage_nodes = (node for damage in self.damages for node in (damage.normal, damage.critical) if node)
        footer_parts = [
            f"damage {truncate_text(', '.join(descriptions), 200)}",
            *describe_origins(*damage_nodes),
        ]
        if self.has_crits and self.damages[0].critical is None:
            footer_parts.append(
                "a critical hit deals half as much again, rounded down, unless `critdmg=` says"
            )
        if len(self.hp) <= 1:
            return SingleTargetResult(armed_volley, self.hp[0]) if self.hp else TotalDamageResult(
                armed_volley
            ), footer_parts
        assumption = "each shot is chosen after seeing the last, and is as likely on any target"
        return MultiTargetResult(armed_volley, self.hp, self.prioritizes_all_kills), [
            *footer_parts,
            describe_targets(self.hp),
            assumption,
        ]

    def _compute_hit_damage(self, damage: ShotDamage, budget: Budget) -> tuple[HitDamage, str]:
        max_hp, description = max(self.hp, default=None), _format_damage(damage.normal)
        normal = critical = damage.compute_distribution(max_hp or 0, budget)
        if self.has_crits:
            critical_node = damage.build_critical_roll(normal.mean, self.crit_adds_flat_bonus, budget)
            critical = _evaluate_damage(critical_node, max_hp or 0, budget)
            if damage.critical or self.crit_adds_flat_bonus:
                description += f" (critical {_format_damage(critical_node)})"
        return HitDamage(
            *(compute_damage_pmf(roll, max_hp, budget) for roll in (normal, critical))
        ), description


def _evaluate_damage(node: Node, hp: int, budget: Budget) -> Distribution:
    """Return the distribution of `node`, with enough explosion depth for an accurate tail at `hp`."""
    distribution = Evaluator(budget).compute_distribution(node)
    if (
        distribution.remainder
        and distribution.compute_upper_tail(hp) * PRECISION < distribution.remainder.probability
    ):
        return Evaluator(budget, _MIN_TAIL_PROBABILITY).compute_distribution(node)
    return distribution


def _format_damage(node: Node) -> str:
    return truncate_text(_RANGE_DIE_PATTERN.sub(r"\1-\2", format_expression(node)), 40)


class VolleyQuery(NamedTuple):
    """A query about a sequence of shots."""

    # Every shot, starting with the `missed_count` shots that have already missed.
    shots: Sequence[Shot]
    missed_count: int
    count_condition: CountCondition | None
    justice: Justice
    has_crits: bool
    crit_of_hits: bool
    damage: DamageQuery | None
    footer: str

    def compute(self, budget: Budget) -> CombinedResult:
        """Return the combined hit, critical, justice and damage results, charging `budget`."""
        probabilities = [shot.probability for shot in self.shots]
        missed_probabilities, accumulated_bonus = apply_earlier_misses(
            probabilities[: self.missed_count], self.justice
        )
        if 1 in missed_probabilities:
            index = missed_probabilities.index(1)
            cause = "with justice it was" if probabilities[index] < 1 else "it is"
            raise Refusal(f"The {format_ordinal(index + 1)} shot can't have missed: {cause} 100%.", "missed")
        remaining_shots = self.shots[self.missed_count :]
        volley = Volley(
            remaining_shots,
            self.justice,
            budget,
            stack_count=accumulated_bonus,
            crit_of_hits=self.crit_of_hits,
        )
        # Damage is the most expensive part. It is computed first so that an oversized query fails early.
        parts: list[ResultPart] = []
        footer_parts: list[str] = []
        if self.damage:
            damage, footer_parts = self.damage.compute(volley, self.missed_count)
            parts.append(damage)
        index_after_damage = len(parts)
        if self.justice.bonus:
            parts.append(JusticeResult(volley, probabilities))
        if self.has_crits:
            parts.append(CriticalHitResult(volley, self.missed_count + 1))
        # With damage, the hit count is secondary unless the query asks for it.
        hits = HitCountResult(
            volley,
            missed_probabilities,
            self.count_condition,
            is_secondary=bool(self.damage and not self.count_condition),
        )
        if self.count_condition:
            parts.insert(0, hits)
        else:
            parts.insert(index_after_damage if missed_probabilities else len(parts), hits)
        return CombinedResult(parts, join_footer(self.footer, *footer_parts))
