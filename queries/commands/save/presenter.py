"""The results of a save by one kind of target: save probability, damage and kills."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from oddsmith.engine.combat.saves import (
    SavedDamage,
    TargetGroup,
    compute_death_distribution,
    convolve_binomials,
)
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.arrays import Floats
from oddsmith.engine.probability.clamping import clamp_probability, export_probabilities, export_probability
from oddsmith.engine.probability.distribution import Distribution
from oddsmith.queries.catalog.creatures.damage import build_damage_table
from oddsmith.queries.commands.save.effects import SaveStatistics
from oddsmith.queries.responses.answer import Answer, LazySequence, Table
from oddsmith.queries.responses.chart import BarPanel, Chart, Mark, Plot, Series
from oddsmith.queries.responses.distributions import export_distribution_values, select_table_outcomes
from oddsmith.queries.responses.formatting import describe_frequency, format_number, format_percent
from oddsmith.queries.responses.result import Measure, Summary

_DAMAGE_TITLE = "Damage to one target"
_DEGREE_LABELS = ("Critical failure", "Failure", "Success", "Critical success")


class DefeatLabels(NamedTuple):
    """The verb and the column heading for reaching 0 hit points."""

    verb: str
    heading: str


DEATH_LABELS, DROP_LABELS = DefeatLabels("die", "Dead"), DefeatLabels("drop", "Down")


class SaveOutcome(NamedTuple):
    """The save statistics of one kind of target, with the reply's footer and notes."""

    save_statistics: SaveStatistics
    footer: str
    notes: Sequence[str]
    # None if the line gives no target count.
    target_count: int | None = None
    # In Pathfinder, the probability of each degree of success, worst first.
    degree_probabilities: Floats | None = None
    # The chart title: "Fireball, DC 15 vs Ogre".
    subject: str = ""

    def export_values(self) -> dict[str, Any]:
        """Return the save, duration and degree entries for `Answer.values`."""
        values = {
            "fail": export_probability(self.save_statistics.failure_probability),
            "succeed": export_probability(self.save_statistics.success_probability),
        }
        return values | self.save_statistics.export_values() | self.export_degree_values()

    def export_degree_values(self) -> dict[str, Any]:
        """Return the probability of each degree of success under `outcomes`, or nothing in 5e."""
        if self.degree_probabilities is None:
            return {}
        return {
            "outcomes": dict(
                zip(
                    map(str.lower, _DEGREE_LABELS),
                    export_probabilities(self.degree_probabilities),
                    strict=True,
                )
            )
        }

    def build_degree_tables(self) -> list[Table]:
        """Return a table of the possible degrees of success, best first, or no table in 5e."""
        if self.degree_probabilities is None:
            return []
        rows = [
            [name, format_percent(probability)]
            for name, probability in zip(_DEGREE_LABELS, self.degree_probabilities, strict=True)
            if probability
        ]
        return [Table((), rows[::-1])]


class SaveProbabilityResult:
    """The result of a save that involves no damage."""

    def __init__(self, outcome: SaveOutcome) -> None:
        self._outcome, self._target_count = outcome, outcome.target_count or 1
        self._failure_pmf = convolve_binomials(
            [
                (
                    outcome.save_statistics.failure_probability,
                    outcome.save_statistics.success_probability,
                    self._target_count,
                )
            ]
        )

    def export_values(self) -> dict[str, Any]:
        """Return the save probabilities and, for several targets, the distribution of failures."""
        values = self._outcome.export_values()
        if self._target_count > 1:
            values["failures"] = export_probabilities(self._failure_pmf)
        return values

    def summarize(self) -> Summary:
        """Return the mean casts or turns if they apply, or else the save probabilities."""
        save_statistics = self._outcome.save_statistics
        if measures := save_statistics.build_measures():
            return Summary(
                next(iter(measures)),
                [*measures.values(), Measure("Fail", save_statistics.failure_probability)],
            )
        return Summary(
            "The chance to save",
            [
                Measure("Save", save_statistics.success_probability),
                Measure("Fail", save_statistics.failure_probability),
            ],
        )

    def present(self) -> Answer:
        """Return the reply with the save probability and any effect duration."""
        outcome, save_statistics, target_count = (
            self._outcome,
            self._outcome.save_statistics,
            self._target_count,
        )
        sentences = [save_statistics.describe_mean_casts()] if save_statistics.legendary_resistances else []
        if target_count > 1:
            failures_text = (
                f"{format_number(save_statistics.failure_probability * target_count, 1)} "
                f"of the {target_count} fail on average"
            )
            sentences.append(
                f"Each saves {describe_frequency(save_statistics.success_probability)}; {failures_text}."
            )
        if save_statistics.active_probabilities is not None:
            pronoun = (
                "With none left, it"
                if save_statistics.legendary_resistances
                else "Each"
                if target_count > 1
                else "It"
            )
            sentences.append(
                f"{pronoun} fails the save {describe_frequency(save_statistics.failure_probability)}, "
                f"and {save_statistics.describe_mean_turns()}."
            )
        elif target_count == 1:
            sentences.append(
                f"The save succeeds {describe_frequency(save_statistics.success_probability)}, "
                f"and fails {format_percent(save_statistics.failure_probability)}."
            )
        headline, *notes = sentences
        tables, chart = outcome.build_degree_tables(), None
        if target_count > 1 and save_statistics.failure_probability and save_statistics.success_probability:
            tables = [build_count_table("Fail", self._failure_pmf)]
        elif table_and_plot := save_statistics.build_table_and_plot(outcome.subject):
            tables, chart = (
                [table_and_plot[0]],
                Chart(f"Bar chart: {table_and_plot[1].y_label}. {headline}", [table_and_plot[1]]),
            )
        return Answer(
            headline,
            outcome.footer,
            self.export_values(),
            tables,
            notes=[*notes, *outcome.notes],
            chart=chart,
        )


class SavedDamageResult:
    """The result of a save against damage by one kind of target."""

    def __init__(
        self,
        outcome: SaveOutcome,
        saved_damage: SavedDamage,
        hit_points: int | None,
        defeat_labels: DefeatLabels,
        budget: Budget,
    ) -> None:
        self._outcome, self._saved_damage, self._hit_points, self._defeat_labels = (
            outcome,
            saved_damage,
            hit_points,
            defeat_labels,
        )
        self._target_count = outcome.target_count or 1
        self._damage = saved_damage.compute_distribution()
        self._kill_probability, self._kill_pmf = 0.0, np.zeros(0)
        if hit_points:
            self._kill_pmf, (self._kill_probability,) = compute_death_distribution(
                [TargetGroup(saved_damage, hit_points, self._target_count)], budget
            )

    def export_values(self) -> dict[str, Any]:
        """Return the damage distribution, the save probabilities and any kill probabilities."""
        values = export_distribution_values(self._damage) | self._outcome.export_values()
        values["total_mean"] = values["mean"] * self._target_count
        if self._saved_damage.is_unbounded:
            values["max"] = None
        if self._hit_points:
            values |= {
                "hp": self._hit_points,
                "kill": export_probability(self._kill_probability),
                "kills": export_probabilities(self._kill_pmf),
                "mean_kills": export_probability(self._kill_probability) * self._target_count,
            }
        return values

    def summarize(self) -> Summary:
        """Return the kill measure if hit points are known, the mean damage and the failure probability."""
        damage, failure_measure = (
            Measure("Damage", self._damage.mean, "number"),
            Measure("Fail", self._outcome.save_statistics.failure_probability),
        )
        verb, heading = self._defeat_labels
        if not self._hit_points:
            return Summary("The average damage", [damage, failure_measure])
        if self._outcome.target_count is None:
            return Summary(
                f"The chance that it {verb}s",
                [Measure(f"{verb.title()}s", self._kill_probability), damage, failure_measure],
            )
        kill_measure = Measure(heading, self._kill_probability * self._target_count, "number")
        return Summary(f"The average number who {verb}", [kill_measure, damage, failure_measure])

    def present(self) -> Answer:
        """Return the reply with the damage and, if hit points are known, the kills."""
        values, hit_points, target_count, kill_probability = (
            self.export_values(),
            self._hit_points,
            self._target_count,
            self._kill_probability,
        )
        outcome, save_statistics, pronoun = (
            self._outcome,
            self._outcome.save_statistics,
            "Each" if target_count > 1 else "It",
        )
        average_text = (
            f"{pronoun} fails the save {format_percent(save_statistics.failure_probability)} of the time, "
        )
        average_text += f"and takes {format_number(values['mean'])} damage on average"
        average_text += f", {format_number(values['total_mean'])} in all." if target_count > 1 else "."
        headline, notes = (
            (self._format_kill_headline(hit_points), [average_text]) if hit_points else (average_text, [])
        )
        if self._is_kill_count_random:
            notes.append(f"Each {self._defeat_labels.verb}s {format_percent(kill_probability)} of the time.")
            tables = [build_count_table(self._defeat_labels.heading, self._kill_pmf)]
        else:
            tables = outcome.build_degree_tables() or [build_damage_table(self._damage)]
        if (
            self._defeat_labels is DROP_LABELS
            and hit_points
            and (instant_death_probability := self._damage.compute_upper_tail(2 * hit_points))
        ):
            notes.append(
                f"{pronoun} is killed outright, by twice its hit points, "
                f"{describe_frequency(instant_death_probability)}."
            )
        if save_statistics.active_probabilities is not None:
            notes.append(f"{pronoun} {save_statistics.describe_mean_turns()}, if it is still up.")
        if save_statistics.legendary_resistances:
            notes.append(
                f"That is if it spends no Legendary Resistance. {save_statistics.describe_mean_casts()}"
            )
        chart_subject = (
            f"{self._kill_count_title} and {_DAMAGE_TITLE}" if self._is_kill_count_random else _DAMAGE_TITLE
        )
        chart = Chart(f"Bar chart of {chart_subject.lower()}. {headline}", LazySequence(self._build_panels))
        return Answer(headline, outcome.footer, values, tables, notes=[*notes, *outcome.notes], chart=chart)

    @property
    def _is_kill_count_random(self) -> bool:
        return self._target_count > 1 and 0 < self._kill_probability < 1

    @property
    def _kill_count_title(self) -> str:
        return f"How many {self._defeat_labels.verb}"

    def _build_panels(self) -> list[Plot | BarPanel]:
        bulk, mean, hit_points = self._damage.trim_tails(), self._damage.mean, self._hit_points
        lethal_mask, mark = None, Mark(f"average {format_number(mean)}", x=mean)
        if hit_points and hit_points <= bulk.outcomes[-1]:
            lethal_mask = bulk.outcomes >= hit_points
            mark = Mark(f"{hit_points} HP: {format_percent(self._kill_probability)}", x=hit_points)
        bars = Series(bulk.outcomes, bulk.probabilities, "", "bars", lethal_mask)
        count_plots = (
            [build_target_count_plot(self._kill_count_title, self._kill_pmf)]
            if self._is_kill_count_random
            else []
        )
        return add_chart_subject(
            [*count_plots, Plot(_DAMAGE_TITLE, "Damage", "Chance", [bars], [mark])], self._outcome.subject
        )

    def _format_kill_headline(self, hit_points: int) -> str:
        verb = self._defeat_labels.verb
        if self._kill_probability and self._target_count > 1:
            return format_count_headline(self._kill_pmf, verb)
        if self._kill_probability:
            return f"It {verb}s {format_percent(self._kill_probability)} of the time."
        if not self._damage.high:
            return "It takes no damage from this."
        if self._damage.high < hit_points and not self._saved_damage.is_unbounded:
            prefix = "It cannot die of this" if self._defeat_labels is DEATH_LABELS else "This cannot drop it"
            return f"{prefix}: it takes {int(self._damage.high):,} at most."
        trait = "Regeneration" if self._saved_damage.survival.regeneration.revives else "Undead Fortitude"
        return f"It cannot die of this: {trait} keeps it alive."


def format_count_headline(pmf: Floats, verb: str) -> str:
    """Return a sentence on how many targets `verb` applies to, given the `pmf` of that count."""
    mean = float(pmf @ np.arange(len(pmf)))
    average_text = f"{format_number(mean, 1 if mean >= 1 else 2)} of the {len(pmf) - 1} {verb} on average"
    if not np.count_nonzero(pmf[:-1]):
        return f"All {len(pmf) - 1} {verb}, whatever is rolled."
    if 0 < mean < 0.01:
        return (
            f"At least one of the {len(pmf) - 1} {verb}s "
            f"{describe_frequency(compute_nonzero_probability(pmf))}."
        )
    if pmf[-1] > pmf[0]:
        return f"{average_text}; all of them {format_percent(pmf[-1])} of the time."
    return f"{average_text}; at least one {format_percent(compute_nonzero_probability(pmf))} of the time."


def compute_nonzero_probability(pmf: Floats) -> float:
    """Return the probability that a count with `pmf` is at least 1."""
    return clamp_probability(
        np.add.reduce(pmf[1:]), possible=bool(np.count_nonzero(pmf[1:])), certain=not pmf[0]
    )


def build_count_table(heading: str, pmf: Floats) -> Table:
    """Return a table of exact and at-least probabilities for a target count with `pmf`."""
    (counts,) = pmf.nonzero()
    distribution = Distribution(counts, pmf[counts])
    row_counts = select_table_outcomes([distribution])
    cells = np.array((distribution.compute_pmf(row_counts), distribution.compute_at_least(row_counts))).T
    return Table(
        [heading, "Exactly", "At least"], [[str(row_count)] for row_count in row_counts.tolist()], 0, cells
    )


def add_chart_subject(panels: Sequence[Plot | BarPanel], subject: str) -> list[Plot | BarPanel]:
    """Return `panels` with `subject` in the first title, so that a shared chart is self-contained."""
    first_panel, *other_panels = panels
    if isinstance(first_panel, Plot):
        return [first_panel._replace(title=subject, x_label=first_panel.title), *other_panels]
    return [first_panel._replace(title=f"{subject}: {first_panel.title.lower()}"), *other_panels]


def build_target_count_plot(title: str, pmf: Floats) -> Plot:
    """Return a bar plot with `title` of the `pmf` of a target count."""
    return Plot(title, "Targets", "Chance", [Series(range(len(pmf)), pmf, "", "bars")])
