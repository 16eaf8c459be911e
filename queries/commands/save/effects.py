"""Consequences of a failed save other than damage: effect duration and Legendary Resistance."""

from typing import Any, NamedTuple

import numpy as np

from oddsmith.engine.combat.saves import (
    SavingThrow,
    compute_effect_probability,
    compute_effect_survival,
    compute_mean_casts,
)
from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.probability.arrays import Floats
from oddsmith.engine.rules.actions import LastingEffect
from oddsmith.engine.rules.enums import Ending, Restriction, SaveRepeat, Stat, State
from oddsmith.queries.responses.answer import Table
from oddsmith.queries.responses.chart import Plot, Series
from oddsmith.queries.responses.formatting import format_count, format_number, join_with_conjunction
from oddsmith.queries.responses.result import Measure

# One minute of game time.
MAX_TURNS = 10
_SINGLE_TURN_ENDINGS = frozenset(
    {Ending.END_OF_ITS_NEXT_TURN, Ending.START_OF_SOURCES_NEXT_TURN, Ending.END_OF_SOURCES_NEXT_TURN}
)
# The timing of these endings depends on more than saves, so the effect's duration is not computed.
_ACTION_DEPENDENT_ENDINGS = frozenset(
    {
        Ending.STANDS,
        Ending.USED,
        Ending.ATTACKS,
        Ending.SAVES,
        Ending.END_OF_TURN,
        Ending.START_OF_ITS_NEXT_TURN,
    }
)
_EXTRA_CAST_COUNTS = (1, 2, 3, 5, 7, 10, 15)


class EffectDuration(NamedTuple):
    """The duration of an effect on one kind of target."""

    effect: LastingEffect
    # None if the save is not repeated.
    repeated_save: SavingThrow | None

    @property
    def max_turns(self) -> int:
        """The maximum number of turns that the effect lasts, capped at `MAX_TURNS`."""
        if self.effect.until & _SINGLE_TURN_ENDINGS:
            return 1
        return min(self.effect.rounds or MAX_TURNS, MAX_TURNS)

    def compute_active_probabilities(self, failure_probability: float, evaluator: Evaluator) -> Floats:
        """Return the probability that the effect is active on each of the target's turns.

        `failure_probability` is that of the initial save.
        """
        repeat_failure_probability = (
            self.repeated_save.compute_probabilities(self.effect.repeat_dc, evaluator)[0]
            if self.repeated_save
            else 1.0
        )
        continuation_probabilities = [repeat_failure_probability] * self.max_turns
        if self.effect.worsens:
            continuation_probabilities[1:] = [1.0] * (self.max_turns - 1)
        if SaveRepeat.START_OF_TURN not in self.effect.repeats:
            continuation_probabilities = [1.0, *continuation_probabilities[:-1]]
        return compute_effect_survival(failure_probability, continuation_probabilities)

    def describe_duration(self) -> str:
        """Return footer text with the effect's conditions, repeated save and maximum duration."""
        effect = self.effect
        parts = [join_with_conjunction(sorted(effect.conditions))] if effect.conditions else []
        if self.repeated_save:
            turn_boundary = "start" if SaveRepeat.START_OF_TURN in effect.repeats else "end"
            parts.append(
                f"it saves again at the {turn_boundary} of "
                f"{'its next turn' if effect.worsens else 'each turn'}"
            )
        parts.append(f"{format_count(self.max_turns, 'turn')} at most")
        if Ending.DAMAGED in effect.until | effect.repeats:
            parts.append("if nothing damages it")
        return ", ".join(parts)


def has_computable_duration(effect: LastingEffect) -> bool:
    """Return whether the duration of `effect` depends only on saves and elapsed turns."""
    return effect.escape_dc is None and effect.until.isdisjoint(_ACTION_DEPENDENT_ENDINGS)


def has_repeated_save(effect: LastingEffect) -> bool:
    """Return whether the target repeats the save against `effect` at the start or end of its turns."""
    return not effect.repeats.isdisjoint((SaveRepeat.START_OF_TURN, SaveRepeat.END_OF_TURN))


def is_disabling(effect: LastingEffect) -> bool:
    """Return whether `effect` prevents its holder from taking an action of its own choice."""
    disabling_modifiers = {
        (Stat.CANNOT, Restriction.ACT),
        (Stat.CANNOT, Restriction.ACTION),
        (Stat.STATE, State.CONTROLLED),
    }
    return any(
        (modifier.stat, modifier.word) in disabling_modifiers and not modifier.guard
        for modifier in effect.trait.modifiers
    )


class SaveStatistics(NamedTuple):
    """The save probabilities and effect duration for one kind of target."""

    failure_probability: float
    success_probability: float
    # None if Legendary Resistance does not apply.
    legendary_resistances: int | None = None
    # The probability that the effect is active on each turn, once no Legendary Resistance remains.
    active_probabilities: Floats | None = None
    are_turns_lost: bool = False
    is_repeated: bool = False
    # If true, the probabilities hold for the first cast only, and `mean_casts` does not apply.
    spends_modifier: bool = False

    @property
    def mean_turns(self) -> float:
        """The expected number of turns for which the effect is active."""
        return 0.0 if self.active_probabilities is None else float(self.active_probabilities.sum())

    @property
    def mean_casts(self) -> float | None:
        """The expected number of casts until one takes effect, or None if the save never fails."""
        return compute_mean_casts(self.failure_probability, self.legendary_resistances or 0)

    def export_values(self) -> dict[str, Any]:
        """Return `casts` and `turns` for `Answer.values`, where they apply."""
        values: dict[str, Any] = {}
        has_casts = self.legendary_resistances is not None or self.active_probabilities is not None
        if has_casts and not self.spends_modifier:
            values["casts"] = self.mean_casts
        if self.active_probabilities is not None:
            values["turns"] = self.mean_turns
        return values

    def build_measures(self) -> dict[str, Measure]:
        """Return the applicable measures keyed by subject, with the primary measure first."""
        measures = {}
        if self.legendary_resistances is not None:
            measures["The average number of casts"] = Measure("Casts", self.mean_casts, "number")
        if self.are_turns_lost or self.is_repeated:
            measures["The average number of turns"] = Measure("Turns", self.mean_turns, "number")
        return measures

    def describe_mean_casts(self) -> str:
        """Return a sentence with the mean number of casts needed to exhaust Legendary Resistance."""
        if self.mean_casts is None:
            return "It never fails this save, so nothing sticks."
        resistances_text = format_count(self.legendary_resistances or 0, "Legendary Resistance")
        return (
            f"It takes {format_number(self.mean_casts, 1)} "
            f"casts on average to get one past {resistances_text}."
        )

    def describe_mean_turns(self) -> str:
        """Return a verb phrase with the mean number of turns lost or affected."""
        turns_text = format_count(round(self.mean_turns, 2), "turn")
        return f"{'loses' if self.are_turns_lost else 'is affected for'} {turns_text} on average"

    def build_table_and_plot(self, subject: str) -> tuple[Table, Plot] | None:
        """Return a table and a plot titled `subject`, by cast or by turn, or None if nothing varies."""
        if self.legendary_resistances and self.failure_probability and self.success_probability:
            x_values = [self.legendary_resistances + extra_count for extra_count in _EXTRA_CAST_COUNTS]
            probabilities = np.array(
                [
                    compute_effect_probability(
                        cast_count,
                        self.failure_probability,
                        self.success_probability,
                        self.legendary_resistances,
                    )
                    for cast_count in x_values
                ]
            )
            header, y_label, x_label = ["Casts", "Stuck"], "Chance that one has stuck", "Casts"
        elif (
            self.active_probabilities is not None
            and self.active_probabilities[0] > self.active_probabilities[-1] > 0
        ):
            x_values, probabilities = (
                list(range(1, len(self.active_probabilities) + 1)),
                self.active_probabilities,
            )
            header = ["Turn", "Lost" if self.are_turns_lost else "Affected"]
            y_label, x_label = "Chance that it still holds", "Its turn"
        else:
            return None
        table = Table(header, [[str(x_value)] for x_value in x_values], 0, probabilities[:, None])
        return table, Plot(subject, x_label, y_label, [Series(x_values, probabilities, "", "bars")])
