"""A parsed 5e saving throw query, and its result for several kinds of target."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any, NamedTuple

from oddsmith.engine.combat.damage_rolls import NO_DAMAGE, DamageRolls, compute_damage_rolls
from oddsmith.engine.combat.saves import (
    SavedDamage,
    TargetGroup,
    compute_death_distribution,
    convolve_binomials,
)
from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.clamping import export_probabilities, export_probability
from oddsmith.engine.rules.damage import Damage
from oddsmith.queries.catalog.creatures.routines import prefix_count
from oddsmith.queries.commands.save.effects import EffectDuration, SaveStatistics, is_disabling
from oddsmith.queries.commands.save.presenter import (
    DefeatLabels,
    SavedDamageResult,
    SaveOutcome,
    SaveProbabilityResult,
    add_chart_subject,
    build_target_count_plot,
    format_count_headline,
)
from oddsmith.queries.commands.save.savers import Saver
from oddsmith.queries.responses.answer import Answer, Table
from oddsmith.queries.responses.chart import BarPanel, Chart, Plot
from oddsmith.queries.responses.formatting import format_fixed, format_number, format_percent
from oddsmith.queries.responses.result import Measure, Result, Summary

_MAX_ROWS = 20


class LineupRow(NamedTuple):
    """The save statistics and damage of one kind of target."""

    name: str
    target_count: int
    save_statistics: SaveStatistics
    # None if there is no damage.
    target_group: TargetGroup | None


class LineupSaveResult:
    """The result of a save by several kinds of target."""

    def __init__(
        self,
        rows: Sequence[LineupRow],
        defeat_labels: DefeatLabels,
        subject: str,
        footer: str,
        notes: Sequence[str],
        budget: Budget,
    ) -> None:
        self._rows, self._defeat_labels, self._footer, self._notes = rows, defeat_labels, footer, notes
        self._subject = subject
        self._target_count = sum(row.target_count for row in rows)
        self._failure_pmf = convolve_binomials(
            (
                row.save_statistics.failure_probability,
                row.save_statistics.success_probability,
                row.target_count,
            )
            for row in rows
        )
        target_groups = [row.target_group for row in rows if row.target_group]
        kill_result = compute_death_distribution(target_groups, budget) if target_groups else None
        self._kill_pmf = kill_result.counts if kill_result else None
        self._row_values = list(
            map(_export_row_values, rows, kill_result.by_group if kill_result else repeat(0.0), strict=False)
        )

    def _sum_over_targets(self, key: str) -> float:
        return float(sum(row["count"] * row.get(key, 0) for row in self._row_values))

    def export_values(self) -> dict[str, Any]:
        """Return `Answer.values`. `fail`, `succeed`, `mean`, `kill` and `turns` are means over targets."""
        averaged_keys = (key for key in ("fail", "succeed", "mean", "kill", "turns") if self._has_key(key))
        values: dict[str, Any] = {
            key: self._sum_over_targets(key) / self._target_count for key in averaged_keys
        }
        values |= {"each": self._row_values, "failures": export_probabilities(self._failure_pmf)}
        if self._kill_pmf is not None:
            values |= {
                "total_mean": self._sum_over_targets("mean"),
                "mean_kills": self._sum_over_targets("kill"),
            }
            values["kills"] = export_probabilities(self._kill_pmf)
        return values

    def _has_key(self, key: str) -> bool:
        return any(key in row for row in self._row_values)

    def summarize(self) -> Summary:
        """Return the mean number of failures and, with damage, the mean kills and total damage."""
        failure_measure = Measure("Fail", self._sum_over_targets("fail"), "number")
        if self._kill_pmf is None:
            return Summary("The average number who fail", [failure_measure])
        kill_measure = Measure(self._defeat_labels.heading, self._sum_over_targets("kill"), "number")
        damage = Measure("Damage", self._sum_over_targets("mean"), "number")
        return Summary(
            f"The average number who {self._defeat_labels.verb}", [kill_measure, damage, failure_measure]
        )

    def present(self) -> Answer:
        """Return the reply, with a table row for each kind of target."""
        verb, count_pmf, notes = "fail", self._failure_pmf, []
        headline = format_count_headline(count_pmf, verb)
        if self._kill_pmf is not None:
            damage_text = f"take {format_number(self._sum_over_targets('mean'), 1)} damage in all, on average"
            headline = f"Nobody can {self._defeat_labels.verb}: the {self._target_count} {damage_text}."
            if self._kill_pmf[1:].any():
                verb, count_pmf, notes = self._defeat_labels.verb, self._kill_pmf, [f"They {damage_text}."]
                headline = format_count_headline(count_pmf, verb)
        columns = {"fail": "Fail", "mean": "Dmg", "kill": self._defeat_labels.heading, "turns": "Turns"}
        keys = [
            key for key in columns if self._has_key(key) and (key == "fail" or self._sum_over_targets(key))
        ]
        displayed_rows = self._row_values[:_MAX_ROWS]
        names = [prefix_count(row["count"], row["name"]) for row in displayed_rows]
        cells = [
            [name, *(_format_cell(key, row) for key in keys)]
            for name, row in zip(names, displayed_rows, strict=True)
        ]
        if len(displayed_rows) < len(self._row_values):
            notes.append(f"The table shows the first {_MAX_ROWS} kinds.")
        probabilities = {
            columns[key]: [row[key] for row in displayed_rows] for key in keys if key in ("fail", "kill")
        }
        panels: list[BarPanel | Plot] = [
            BarPanel("Each one's chances", names, probabilities),
            build_target_count_plot(f"How many {verb}", count_pmf),
        ]
        return Answer(
            headline,
            self._footer,
            self.export_values(),
            [Table(["", *map(columns.__getitem__, keys)], cells)],
            notes=[*notes, *self._notes],
            chart=Chart(
                f"Bar charts of each target's chances, and of how many {verb}. {headline}",
                add_chart_subject(panels, self._subject),
            ),
        )


def _export_row_values(row: LineupRow, kill_probability: float) -> dict[str, Any]:
    save_statistics, target_group = row.save_statistics, row.target_group
    values: dict[str, Any] = {"name": row.name, "count": row.target_count}
    values |= {
        "fail": export_probability(save_statistics.failure_probability),
        "succeed": export_probability(save_statistics.success_probability),
        **save_statistics.export_values(),
    }
    if target_group:
        values |= {
            "mean": target_group.damage.compute_distribution().mean,
            "hp": target_group.hit_points,
            "kill": export_probability(kill_probability),
        }
    return values


def _format_cell(key: str, values: dict[str, Any]) -> str:
    value = values.get(key, 0.0)
    return format_percent(value) if key in ("fail", "kill") else format_fixed(value, 1)


class TargetSave(NamedTuple):
    """The save of one kind of target, with the consequences of failure and success."""

    saver: Saver
    # False if it is not a valid target, or is immune to the spell's only effect.
    is_affected: bool
    damage_multipliers: tuple[int, int]
    legendary_resistances: int | None
    duration: EffectDuration | None

    @property
    def name(self) -> str:
        """The name of the target's creature, or "" if it has none."""
        return self.saver.target.resolved_creature.name if self.saver.target.resolved_creature else ""

    def compute_statistics(self, dc: int, evaluator: Evaluator) -> SaveStatistics:
        """Return the target's save probabilities against `dc`, and the duration of any effect."""
        failure_probability, success_probability = (
            self.saver.throw.compute_probabilities(dc, evaluator) if self.is_affected else (0.0, 1.0)
        )
        if self.duration is None:
            return SaveStatistics(failure_probability, success_probability, self.legendary_resistances)
        active_probabilities = self.duration.compute_active_probabilities(failure_probability, evaluator)
        return SaveStatistics(
            failure_probability,
            success_probability,
            self.legendary_resistances,
            active_probabilities,
            is_disabling(self.duration.effect),
            bool(self.duration.repeated_save),
            self.saver.spends_modifier,
        )

    def build_saved_damage(self, rolls: DamageRolls, save_statistics: SaveStatistics) -> SavedDamage:
        """Return the damage that the target takes from `rolls`, given `save_statistics`."""
        target, damage_multipliers = (
            self.saver.target,
            self.damage_multipliers if self.is_affected else (NO_DAMAGE, NO_DAMAGE),
        )
        results = list(
            zip(
                damage_multipliers,
                (save_statistics.failure_probability, save_statistics.success_probability),
                strict=True,
            )
        )
        return SavedDamage(rolls, target.defences, target.survival, results)


class SaveQuery(NamedTuple):
    """A query about a 5e saving throw by one or more kinds of target."""

    dc: int
    # Empty if the query asks only for the save probability.
    damage: Damage
    target_saves: Sequence[TargetSave]
    # The count for targets of one kind, or None if the line gives none.
    target_count: int | None
    defeat_labels: DefeatLabels
    subject: str
    footer: str
    notes: Sequence[str]

    def compute(self, budget: Budget) -> Result:
        """Return the save, damage and kill probabilities, charging the work to `budget`."""
        evaluator = Evaluator(budget)
        targets = [target_save.saver.target for target_save in self.target_saves]
        tracked_types = {
            name
            for target in targets
            for name in target.defences.affected_types | target.survival.watched_types
        }
        rolls = compute_damage_rolls(self.damage, tracked_types, evaluator) if self.damage else None
        rows = []
        for target_save, target in zip(self.target_saves, targets, strict=True):
            save_statistics = target_save.compute_statistics(self.dc, evaluator)
            target_group = (
                TargetGroup(
                    target_save.build_saved_damage(rolls, save_statistics),
                    target.hit_points or 0,
                    target.copies,
                )
                if rolls
                else None
            )
            rows.append(LineupRow(target_save.name, target.copies, save_statistics, target_group))
        if len(rows) > 1:
            return LineupSaveResult(rows, self.defeat_labels, self.subject, self.footer, self.notes, budget)
        outcome, target_group = (
            SaveOutcome(
                rows[0].save_statistics, self.footer, self.notes, self.target_count, subject=self.subject
            ),
            rows[0].target_group,
        )
        if target_group is None:
            return SaveProbabilityResult(outcome)
        return SavedDamageResult(
            outcome, target_group.damage, targets[0].hit_points, self.defeat_labels, budget
        )
