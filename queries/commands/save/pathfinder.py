"""Pathfinder 2e saving throws, flat checks and persistent damage: parsing, queries and results."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from oddsmith.engine.combat.attacks import get_d20_pmf
from oddsmith.engine.combat.creatures import NO_SURVIVAL
from oddsmith.engine.combat.damage_rolls import (
    DOUBLE,
    FULL,
    HALF,
    NO_DAMAGE,
    DamageRolls,
    compute_damage_rolls,
)
from oddsmith.engine.combat.pathfinder import (
    SUCCESS,
    compute_degree_probabilities,
    compute_flat_check_probability,
    compute_persistent_damage,
)
from oddsmith.engine.combat.saves import SavedDamage
from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.dice.nodes import Node, Number, Sum
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.clamping import clamp_probability, export_probability
from oddsmith.engine.rules.damage import NO_DEFENCES, Damage, split_by_label
from oddsmith.queries.catalog.creatures.attack_parser import ADV, DIS, DMG, count_d20s
from oddsmith.queries.catalog.creatures.damage import format_damage, parse_damage, parse_roll
from oddsmith.queries.catalog.creatures.routines import format_signed_bonus
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.game_settings import build_5e_correction
from oddsmith.queries.command import Request
from oddsmith.queries.commands.save import options
from oddsmith.queries.commands.save.effects import SaveStatistics
from oddsmith.queries.commands.save.fifth_edition import build_missing_dc_error
from oddsmith.queries.commands.save.parser import ParsedSave
from oddsmith.queries.commands.save.presenter import (
    DEATH_LABELS,
    SavedDamageResult,
    SaveOutcome,
    SaveProbabilityResult,
)
from oddsmith.queries.commands.shared.targets import HP, RESIST, VULNERABLE
from oddsmith.queries.parsing.notation.origins import describe_origins
from oddsmith.queries.responses.answer import Answer, Table
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import (
    describe_frequency,
    format_count,
    format_inline_code,
    format_number,
    join_footer,
    truncate_text,
)
from oddsmith.queries.responses.result import Measure, Result, Summary

# The damage multiplier for each degree of success, worst first.
DegreeMultipliers = tuple[int, int, int, int]
_DISPLAYED_ROUND_COUNT = 6


class PathfinderSaveQuery(NamedTuple):
    """A query about a Pathfinder 2e saving throw, with optional direct and persistent damage."""

    # None for persistent damage that allows no save.
    dc: int | None
    bonus: Node
    d20_count: int
    # The number of degrees by which each result is improved.
    degree_shift: int
    damage: Damage
    damage_multipliers: DegreeMultipliers
    persistent_damage: Damage
    persistent_multipliers: DegreeMultipliers
    flat_dc: int
    # The target's weakness minus its resistance.
    damage_adjustment: int
    hit_points: int | None
    target_count: int | None
    footer: str

    def compute(self, budget: Budget) -> Result:
        """Return the save, damage or persistent damage result, charging the work to `budget`."""
        evaluator = Evaluator(budget)
        degree_probabilities = np.array([0.0, 1.0, 0.0, 0.0])
        if self.dc is not None:
            degree_probabilities = compute_degree_probabilities(
                evaluator.compute_distribution(self.bonus),
                self.dc,
                get_d20_pmf(self.d20_count),
                self.degree_shift,
            )
        failure_degrees, success_degrees = degree_probabilities[:SUCCESS], degree_probabilities[SUCCESS:]
        failure_probability, success_probability = (
            clamp_probability(
                probabilities.sum(), possible=bool(probabilities.any()), certain=not complement.any()
            )
            for probabilities, complement in (
                (failure_degrees, success_degrees),
                (success_degrees, failure_degrees),
            )
        )
        damage_text = truncate_text(format_damage(self.damage), 20) if self.damage else "Pathfinder"
        subject = f"{damage_text}, DC {self.dc} vs {format_signed_bonus(self.bonus)}"
        outcome = SaveOutcome(
            SaveStatistics(failure_probability, success_probability),
            self.footer,
            (),
            self.target_count,
            degree_probabilities,
            subject,
        )
        rolls = self._compute_damage_rolls(self.damage, evaluator) if self.damage else None
        if self.persistent_damage:
            continuation_probability = 1 - compute_flat_check_probability(
                self.flat_dc, 1 if self.dc is not None else self.d20_count
            )
            results = list(
                zip(
                    self.damage_multipliers,
                    self.persistent_multipliers,
                    degree_probabilities.tolist(),
                    strict=True,
                )
            )
            persistent_rolls = self._compute_damage_rolls(self.persistent_damage, evaluator)
            mean, kill_probability = compute_persistent_damage(
                rolls, persistent_rolls, results, continuation_probability, self.hit_points, budget
            )
            return PersistentDamageResult(self, outcome, mean, kill_probability, continuation_probability)
        if rolls is None:
            return SaveProbabilityResult(outcome)
        saved_damage = SavedDamage(
            rolls,
            NO_DEFENCES,
            NO_SURVIVAL,
            list(zip(self.damage_multipliers, degree_probabilities.tolist(), strict=True)),
        )
        return SavedDamageResult(outcome, saved_damage, self.hit_points, DEATH_LABELS, budget)

    def _compute_damage_rolls(self, damage: Damage, evaluator: Evaluator) -> DamageRolls:
        return compute_damage_rolls(damage, (), evaluator)._replace(
            adjustment=self.damage_adjustment, minimum_half=1
        )


class PersistentDamageResult(NamedTuple):
    """The total damage, duration and kill probability of persistent damage."""

    query: PathfinderSaveQuery
    outcome: SaveOutcome
    mean_damage: float
    kill_probability: float | None
    # The probability that the damage continues after one flat check.
    continuation_probability: float

    @property
    def mean_rounds(self) -> float:
        """The mean number of times that the damage is dealt, given that it starts."""
        return 1 / (1 - self.continuation_probability)

    def export_values(self) -> dict[str, Any]:
        """Return the mean damage and rounds, and any kill and save probabilities."""
        values: dict[str, Any] = {"mean": self.mean_damage, "rounds": self.mean_rounds}
        if self.kill_probability is not None:
            values |= {"hp": self.query.hit_points, "kill": export_probability(self.kill_probability)}
        return values if self.query.dc is None else values | self.outcome.export_values()

    def summarize(self) -> Summary:
        """Return the kill probability if known, the mean damage and the mean rounds."""
        measures = [
            Measure("Damage", self.mean_damage, "number"),
            Measure("Rounds", self.mean_rounds, "number"),
        ]
        if self.kill_probability is None:
            return Summary("The average damage in all", measures)
        return Summary("The chance that it drops", [Measure("Drops", self.kill_probability), *measures])

    def present(self) -> Answer:
        """Return the reply, with a table of degrees of success or of duration."""
        sentences = [
            f"It takes {format_number(self.mean_damage)} damage in all, on average.",
            f"The persistent damage is dealt {format_count(round(self.mean_rounds, 2), 'time')} on average.",
        ]
        if self.kill_probability is not None:
            sentences.insert(0, f"It drops to 0 hit points {describe_frequency(self.kill_probability)}.")
        tables: Sequence[Table] = self.outcome.build_degree_tables()
        if self.query.dc is None:
            rounds = np.arange(2, _DISPLAYED_ROUND_COUNT + 1)
            duration_table = Table(
                ["Round", "Still on"],
                [[str(round_number)] for round_number in rounds],
                0,
                np.power(self.continuation_probability, rounds[:, None] - 1),
            )
            tables = [duration_table] if self.continuation_probability else []
        return Answer(sentences[0], self.query.footer, self.export_values(), tables, notes=sentences[1:])


FORTUNE_DESCRIPTIONS = {1: "", 2: "fortune: the better of two", -2: "misfortune: the worse of two"}
_BASIC_MULTIPLIERS, _FAILURE_ONLY_MULTIPLIERS = (
    (DOUBLE, FULL, HALF, NO_DAMAGE),
    (DOUBLE, FULL, NO_DAMAGE, NO_DAMAGE),
)
_MULTIPLIER_DESCRIPTIONS = {
    _BASIC_MULTIPLIERS: "a basic save takes none, half, all or double",
    _FAILURE_ONLY_MULTIPLIERS: "a success takes nothing, and a critical failure double",
}
_ADVICE_BY_INVALID_LABEL = {
    "splash": "Splash belongs to a Strike: ask `attack`.",
    "persistent": "Write it as in `2d6 + 1d6 persistent`.",
}
_SUPPORTED_OPTIONS = (
    *(
        options.DC,
        options.BONUS,
        DMG,
        ADV,
        DIS,
        options.ABILITY,
        options.TARGETS,
        options.MAGICAL,
        options.HALVED,
        options.EVASION,
        options.HALF_ON_FAILURE,
    ),
    *(options.STATUS, options.INCAPACITATION),
    *(HP, options.BASIC, options.WEAKNESS, options.REDUCTION, options.PERSISTENT, options.FLAT_DC),
)


def get_d20_count(request: Request) -> int:
    """Return the d20 count for `request`: 2 for fortune, -2 for misfortune, and otherwise 1."""
    return count_d20s(2 if request[ADV] else 1, request[DIS])


def reject_fifth_edition_names(request: Request, parsed_save: ParsedSave) -> None:
    """Raise `Refusal` if `parsed_save` names a creature, spell or condition, as those have 5e rules."""
    rules = [*parsed_save.rules.modifiers, *parsed_save.rules.save_sources]
    for name in filter(None, [*(rule.text for rule in rules), parsed_save.lineup]):
        message = (
            f"I hold only 5e's {format_inline_code(name)}. "
            f"For Pathfinder, type the damage, the bonus and `hp=`."
        )
        raise Refusal(message, name).add_edits(build_5e_correction(request.build_query()))


def parse_flat_check(request: Request) -> FlatCheckQuery:
    """Return the flat check query for `request`."""
    options.reject_unsupported_options(request, (options.FLAT_DC, ADV, DIS), "a flat check")
    return FlatCheckQuery(request[options.FLAT_DC], get_d20_count(request))


class FlatCheckQuery(NamedTuple):
    """A query about a Pathfinder 2e flat check."""

    dc: int
    d20_count: int

    def compute(self, budget: Budget) -> Result:
        """Return the probability that the check succeeds."""
        success_probability = compute_flat_check_probability(self.dc, self.d20_count)
        footer = join_footer(
            f"Pathfinder 2e: a DC {self.dc} flat check", FORTUNE_DESCRIPTIONS[self.d20_count]
        )
        return SaveProbabilityResult(
            SaveOutcome(SaveStatistics(1 - success_probability, success_probability), footer, ())
        )


def parse_pathfinder_save(request: Request, parsed_save: ParsedSave, scope: DiceScope) -> PathfinderSaveQuery:
    """Validate `request` and `parsed_save`, and return the Pathfinder saving throw query."""
    if VULNERABLE in request or RESIST in request:
        raise Refusal("In Pathfinder that has a value, as in `weakness=5` or `resistance=5`.")
    resistance = request[options.REDUCTION]
    options.reject_unsupported_options(request, _SUPPORTED_OPTIONS, "a Pathfinder save")
    if not request.is_named(options.ABILITY):
        # The `reflex` of `basic reflex` only labels the save.
        request.unbind_option(options.ABILITY)
    damage, persistent_damage = (
        parse_damage(text, scope) if text else ()
        for text in (parsed_save.damage, request[options.PERSISTENT])
    )
    for label, advice in _ADVICE_BY_INVALID_LABEL.items():
        if split_by_label(damage, label)[1]:
            raise Refusal(
                f"A save's damage takes no {format_inline_code(f'[{label}]')} label. {advice}", label
            )
    bonus, signed_d20_count = (
        parse_roll(parsed_save.bonus, scope) if parsed_save.bonus else Number(0),
        get_d20_count(request),
    )
    has_save = (
        not persistent_damage
        or bool(parsed_save.bonus)
        or any(option in request for option in (options.BASIC, options.HALVED))
    )
    if has_save and parsed_save.dc is None:
        raise build_missing_dc_error(request)
    flat_dc = request[options.FLAT_DC]
    if not has_save and parsed_save.dc is not None:
        if damage or options.FLAT_DC in request:
            has_save = True
        else:
            flat_dc = options.FLAT_DC.value_type.parse(str(parsed_save.dc), options.DC.name)
    unusable_options = [
        *(() if damage or persistent_damage else options.DAMAGE_OPTIONS),
        *(() if persistent_damage else [options.FLAT_DC]),
    ]
    for unusable_option in [option for option in unusable_options if option in request][:1]:
        raise Refusal(
            f"For {format_inline_code(unusable_option.name)} I "
            f"need the damage, such as `6d6` or `persistent=1d6`.",
            unusable_option.name,
        )
    is_basic = request[options.BASIC] and (request[options.HALVED] or options.HALVED not in request)
    damage_multipliers = (
        _BASIC_MULTIPLIERS
        if is_basic and not (request[options.EVASION] or request[options.HALF_ON_FAILURE])
        else _FAILURE_ONLY_MULTIPLIERS
    )
    target_count, hit_points = parsed_save.resolve_target_count(1), request[HP]
    if persistent_damage and target_count > 1:
        raise Refusal("Ask about persistent damage on one target at a time.")
    damage_adjustment = request[options.WEAKNESS] - resistance
    if damage_adjustment and damage and persistent_damage:
        raise Refusal(
            "A weakness or resistance may cover only one of those. Ask about each damage by itself."
        )
    damage_texts = [format_damage(damage)] if damage else []
    rule_texts = (
        [
            _MULTIPLIER_DESCRIPTIONS[damage_multipliers]
            if damage or persistent_damage
            else "10 over or under is critical"
        ]
        if has_save
        else []
    )
    if persistent_damage:
        damage_texts.append(f"{format_damage(persistent_damage)} persistent")
        if damage and has_save:
            rule_texts.append("the persistent damage needs a failure, and a critical one doubles it")
        rule_texts.append(f"after each turn's damage a DC {flat_dc} flat check ends it")
    footer = join_footer(
        truncate_text(" and ".join(damage_texts), 300),
        f"DC {parsed_save.dc} against {format_signed_bonus(bonus)}" if has_save else "",
        f"-{request[options.STATUS]} status penalty" if request[options.STATUS] else "",
        "incapacitation: one degree better" if request[options.INCAPACITATION] else "",
        FORTUNE_DESCRIPTIONS[signed_d20_count],
        format_count(target_count, "target") if target_count > 1 else "",
        f"{hit_points} HP" if hit_points else "",
        f"weakness {request[options.WEAKNESS]}" if options.WEAKNESS in request else "",
        f"resistance {resistance}" if resistance else "",
        f"Pathfinder 2e: {'; '.join(rule_texts)}",
        "a natural 20 or 1 moves the result one step" if has_save else "",
        *describe_origins(bonus, *(part.roll for part in (*damage, *persistent_damage))),
        "one damage roll for all, separate saves" if damage and target_count > 1 else "",
    )
    return PathfinderSaveQuery(
        dc=parsed_save.dc if has_save else None,
        bonus=Sum((bonus, Number(-request[options.STATUS]))) if request[options.STATUS] else bonus,
        d20_count=signed_d20_count,
        degree_shift=int(request[options.INCAPACITATION]),
        damage=damage,
        damage_multipliers=damage_multipliers,
        persistent_damage=persistent_damage,
        persistent_multipliers=_FAILURE_ONLY_MULTIPLIERS if damage else damage_multipliers,
        flat_dc=flat_dc,
        damage_adjustment=damage_adjustment,
        hit_points=hit_points,
        target_count=target_count if target_count > 1 or options.TARGETS in request else None,
        footer=footer,
    )
