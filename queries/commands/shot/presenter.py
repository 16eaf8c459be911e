"""The parts of a `shot` result: hit counts, critical hits, justice, damage, kills and firing plans."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from oddsmith.engine.probability.clamping import export_probabilities, export_probability
from oddsmith.engine.shots.justice import compute_long_run_rates, find_balancing_penalty
from oddsmith.engine.shots.order import find_best_order
from oddsmith.engine.shots.reloads import compute_pattern_probability
from oddsmith.engine.shots.targets import AimedShot, FiringPlan, ShotOutcome
from oddsmith.engine.shots.volley import DamageTotals, HitDamage, Justice, Shot, Volley, sum_probability_range
from oddsmith.queries.parsing.probabilities import (
    format_input_probability,
    format_percentage_points,
    format_probability_list,
)
from oddsmith.queries.responses.answer import Table
from oddsmith.queries.responses.chart import Plot, Series
from oddsmith.queries.responses.findings import (
    MAX_TABLE_ROWS,
    Finding,
    build_count_plot,
    build_count_tables,
    select_spaced_indexes,
)
from oddsmith.queries.responses.formatting import (
    describe_frequency,
    format_count,
    format_number,
    format_ordinal,
    format_percent,
    format_probability,
    format_range,
    join_with_conjunction,
    truncate_text,
)
from oddsmith.queries.responses.result import Measure, Summary

_NEAR_CERTAIN_PROBABILITY = 0.9995


class CountCondition(NamedTuple):
    """The condition on the number of hits or misses whose probability is the headline."""

    relation: Literal["At least", "Exactly", "At most"]
    number: int
    counts_misses: bool

    def get_matching_counts(self, shot_count: int) -> range:
        """Return the numbers of hits or misses, out of `shot_count`, that satisfy the condition."""
        low = 0 if self.relation == "At most" else self.number
        return range(low, (shot_count if self.relation == "At least" else self.number) + 1)

    def describe_event(self, shot_count: int, qualifier: str) -> str:
        """Return the condition for `shot_count` shots as a clause, such as "Both shots miss".

        `qualifier` is inserted after the noun.
        """
        singular_verb, plural_verb = ("misses", "miss") if self.counts_misses else ("hits", "hit")
        counts = self.get_matching_counts(shot_count)
        if shot_count == 1 and len(counts) == 1:
            return f"The shot {'hits' if (self.number == 1) != self.counts_misses else 'misses'}"
        if counts == range(shot_count, shot_count + 1):
            return f"{'Both' if shot_count == 2 else f'All {shot_count:,}'} shots{qualifier} {plural_verb}"
        quantifier = "None" if counts == range(1) else f"{self.relation} {self.number:,}"
        return (
            f"{quantifier} of the {format_count(shot_count, 'shot')}{qualifier} "
            f"{singular_verb if self.number <= 1 else plural_verb}"
        )


class HitCountResult:
    """The distribution of the number of hits in a volley."""

    def __init__(
        self,
        volley: Volley,
        missed_probabilities: Sequence[float],
        condition: CountCondition | None,
        *,
        is_secondary: bool,
    ) -> None:
        """Compute the hit counts of `volley`, and the probability of `condition` if given.

        `missed_probabilities` are the displayed hit probabilities of the shots that have already missed. With
        `is_secondary`, the finding has at most one sentence.
        """
        self._shots, self._missed_probabilities, self._condition, self._is_secondary = (
            volley.shots,
            missed_probabilities,
            condition,
            is_secondary,
        )
        self._hit_pmf, self._shot_probabilities = (
            volley.compute_hit_count_pmf(),
            volley.hit_and_crit_probabilities,
        )
        self._shot_count = shot_count = len(volley.shots)
        self._any_hit_probability = self._condition_probability = sum_probability_range(
            self._hit_pmf, 1, shot_count
        )
        self._mean_hits = float(self._hit_pmf @ np.arange(shot_count + 1))
        self._all_miss_from_start = compute_pattern_probability([self._hit_pmf[0]], missed_probabilities)
        # The pmf of the number of hits, or of misses if the condition counts those.
        self._count_pmf = self._hit_pmf[::-1] if condition and condition.counts_misses else self._hit_pmf
        self._matching_counts = (
            condition.get_matching_counts(shot_count) if condition else range(1, shot_count + 1)
        )
        if condition:
            self._condition_probability = sum_probability_range(
                self._count_pmf, self._matching_counts[0], self._matching_counts[-1]
            )

    def export_values(self) -> dict[str, Any]:
        """Return the hit count distribution and each shot's probabilities for `Answer.values`."""
        missed_shots = [
            {"chance": probability, "hit": 0.0, "crit": 0.0, "missed": True}
            for probability in self._missed_probabilities
        ]
        remaining_shots = [
            {"chance": shot.probability, "hit": hit, "crit": crit, "missed": False}
            for shot, (hit, crit) in zip(self._shots, self._shot_probabilities, strict=True)
        ]
        values = {
            "hits": export_probabilities(self._hit_pmf),
            "all_hit": export_probability(self._hit_pmf[-1]),
            "all_miss": export_probability(self._hit_pmf[0]),
            "any_hit": export_probability(self._any_hit_probability),
            "mean_hits": self._mean_hits,
            "next": self._shot_probabilities[0][0],
            "shots": missed_shots + remaining_shots,
        }
        if self._missed_probabilities:
            values["all_miss_from_start"] = export_probability(self._all_miss_from_start)
        if self._condition:
            values["chance"] = export_probability(self._condition_probability)
        return values

    def summarize(self) -> Summary:
        """Return the probability of the condition, or else of any and all hits, and the mean hits."""
        mean = Measure("Hits", self._mean_hits, "number")
        if self._condition:
            subject = f"The chance of that many {'misses' if self._condition.counts_misses else 'hits'}"
            return Summary(subject, [Measure("Chance", self._condition_probability), mean])
        measures = [Measure("Any", self._any_hit_probability), Measure("All", self._hit_pmf[-1]), mean]
        return Summary("The chance of at least one hit", measures)

    def build_finding(self) -> Finding:
        """Return the sentence, tables, notes and chart panel of this part."""
        sentences = self._describe_remaining_shots()
        if self._missed_probabilities:
            total_shot_count = self._shot_count + len(self._missed_probabilities)
            if self._shot_count == 1 and not self._condition:
                sentences = []
            sentences.insert(1 if self._condition else 0, self._describe_next_shot())
            sentences.append(
                f"Missing {'both' if total_shot_count == 2 else f'all {total_shot_count:,}'} was "
                f"{format_probability(self._all_miss_from_start)} before the first shot, "
                "but what has happened no longer counts."
            )
        if self._is_secondary:
            sentences = sentences[:1] if self._missed_probabilities else [""]
        name, verb = (
            ("Misses", "miss") if self._condition and self._condition.counts_misses else ("Hits", "hit")
        )
        plot = build_count_plot(f"How many shots {verb}", name, self._count_pmf, self._matching_counts)
        table, wide_table = (
            build_count_tables(name, self._count_pmf) if self._shot_count > 1 else (None, None)
        )
        return Finding(sentences[0], table, wide_table, sentences[1:], plot)

    def _describe_remaining_shots(self) -> list[str]:
        shot_count, hit_pmf, any_hit_probability = self._shot_count, self._hit_pmf, self._any_hit_probability
        qualifier = " left" if self._missed_probabilities else ""
        mean_text = f"Expect {format_count(round(self._mean_hits, 2), 'hit')}"
        extremes_text = (
            f"{'Both' if shot_count == 2 else 'All'} hit: "
            f"{format_probability(hit_pmf[-1])}. None: {format_probability(hit_pmf[0])}."
        )
        notes = [f"{extremes_text} {mean_text}."] if shot_count > 1 else []
        if self._condition:
            return [
                f"{self._condition.describe_event(shot_count, qualifier)} "
                f"{describe_frequency(self._condition_probability)}.",
                *notes,
            ]
        if shot_count == 1:
            return [f"The shot hits {describe_frequency(any_hit_probability)}."]
        if any_hit_probability == 1 and shot_count <= 3:
            is_by_justice = all(shot.probability < 1 for shot in self._shots)
            cause = ", as justice lifts one to 100% if need be" if is_by_justice else ""
            return [f"At least one of the {shot_count} shots{qualifier} is sure to hit{cause}.", *notes]
        if any_hit_probability < _NEAR_CERTAIN_PROBABILITY or shot_count <= 3:
            return [
                f"At least one of the {shot_count:,} shots{qualifier} "
                f"hits {describe_frequency(any_hit_probability)}.",
                *notes,
            ]
        return [f"{mean_text} from the {shot_count:,} shots.", extremes_text]

    def _describe_next_shot(self) -> str:
        ordinal_text, base_probability, probability = (
            format_ordinal(len(self._missed_probabilities) + 1),
            self._shots[0].probability,
            self._shot_probabilities[0][0],
        )
        if probability > base_probability:
            return (
                f"Justice lifts the {ordinal_text} shot from "
                f"{format_input_probability(base_probability)} to {format_input_probability(probability)}."
            )
        return (
            f"The {ordinal_text} shot is still {format_input_probability(probability)}: "
            f"the dice have no memory."
        )


class CriticalHitResult:
    """The critical hit probabilities of a volley."""

    def __init__(self, volley: Volley, first_shot_number: int) -> None:
        """Compute the critical probabilities of `volley`, whose shots count from `first_shot_number`."""
        self._any_crit_probability, self._shot_probabilities, self._first_shot_number = (
            volley.compute_any_crit_probability(),
            volley.hit_and_crit_probabilities,
            first_shot_number,
        )

    def export_values(self) -> dict[str, Any]:
        """Return `compute_any_crit_probability` for `Answer.values`."""
        return {"any_crit": export_probability(self._any_crit_probability)}

    def summarize(self) -> Summary:
        """Return the probability of at least one critical hit."""
        return Summary("The chance of a critical hit", [Measure("Critical", self._any_crit_probability)])

    def build_finding(self) -> Finding:
        """Return the sentence, tables, notes and chart panel of this part."""
        shot_count = len(self._shot_probabilities)
        subject = "The shot" if shot_count == 1 else f"At least one of the {shot_count:,} shots"
        sentence = f"{subject} is critical {describe_frequency(self._any_crit_probability)}."
        if shot_count > MAX_TABLE_ROWS:
            return Finding(sentence)
        rows = [
            (str(shot_number), *map(format_percent, probabilities))
            for shot_number, probabilities in enumerate(self._shot_probabilities, self._first_shot_number)
        ]
        return Finding(sentence, Table(("Shot", "Hits", "Critical"), rows))


_MAX_RUN_LENGTH = 4


class JusticeResult:
    """The long-run effect of the justice bonus on the hit rate and on runs of misses."""

    def __init__(self, volley: Volley, probabilities: Sequence[float]) -> None:
        """Compute the long-run statistics of `probabilities` with and without the justice of `volley`.

        `probabilities` includes the shots that have already missed, because the whole list repeats.
        """
        self._justice, self._probabilities = volley.justice, probabilities
        # The most expensive step is first, so that an oversized query fails early.
        self._aim_reduction = find_balancing_penalty(probabilities, volley.justice, volley.budget)
        self._baseline = compute_long_run_rates(probabilities, Justice(), _MAX_RUN_LENGTH, volley.budget)
        self._with_justice = compute_long_run_rates(
            probabilities, volley.justice, _MAX_RUN_LENGTH, volley.budget
        )
        self._baseline_all_miss = compute_pattern_probability((), [shot.probability for shot in volley.shots])

    def export_values(self) -> dict[str, Any]:
        """Return the long-run statistics and the balancing aim reduction for `Answer.values`."""
        aim_reduction = self._aim_reduction
        return {
            "long_run": self._with_justice.rate,
            "long_run_plain": self._baseline.rate,
            "miss_runs": self._with_justice.miss_runs,
            "miss_runs_plain": self._baseline.miss_runs,
            "all_miss_plain": export_probability(self._baseline_all_miss),
            "balance_cut": aim_reduction,
            "balanced_aims": None
            if aim_reduction is None
            else [max(probability - aim_reduction, 0.0) for probability in self._probabilities],
        }

    def summarize(self) -> Summary:
        """Return the long-run hit rates with and without justice."""
        rates = [Measure("Justice", self._with_justice.rate), Measure("Plain", self._baseline.rate)]
        return Summary("The long-run hit rate", rates)

    def build_finding(self) -> Finding:
        """Return the sentence, tables, notes and chart panel of this part."""
        baseline, with_justice = self._baseline, self._with_justice
        if self._aim_reduction == 0:
            reason = (
                f"no shot that can miss is shown at "
                f"{format_input_probability(self._justice.threshold)} or more"
            )
            return Finding(f"Justice never starts here: {reason}. `at=` moves that bar.")
        run_lengths = np.arange(1, _MAX_RUN_LENGTH + 1)
        rows = [
            (
                f"Next {run_length}",
                *(
                    _format_short_odds(statistics.miss_runs[run_length - 1])
                    for statistics in (baseline, with_justice)
                ),
            )
            for run_length in run_lengths
        ]
        bars = [
            Series(run_lengths, baseline.miss_runs, "Plain", "bars", is_baseline=True),
            Series(run_lengths, with_justice.miss_runs, "With justice", "bars"),
        ]
        rates_text = f"from {format_percent(baseline.rate)} to {format_percent(with_justice.rate)}"
        return Finding(
            f"In the long run justice lifts the hit rate {rates_text}.",
            Table(("All miss", "Plain", "Justice"), rows),
            notes=[_describe_aim_reduction(self._probabilities, self._justice, self._aim_reduction)],
            panel=Plot("Runs of misses, as the list repeats", "Misses in a row", "Chance", bars),
        )


def _describe_aim_reduction(
    probabilities: Sequence[float], justice: Justice, aim_reduction: float | None
) -> str:
    if aim_reduction is None:
        return "No lower aim balances it: the bonus alone hits more often than these shots."
    aim_text = (
        f", to {format_number(max(probabilities[0] - aim_reduction, 0) * 100, 1)}%"
        if len(set(probabilities)) == 1
        else ""
    )
    crosses_threshold = any(
        probability - aim_reduction < justice.threshold <= probability for probability in probabilities
    )
    threshold_text = (
        f", and the {format_input_probability(justice.threshold)} that earns the bonus by as much"
        if crosses_threshold
        else ""
    )
    return (
        f"To cancel that gain, "
        f"lower aim by {format_percentage_points(aim_reduction, 1)}{aim_text}{threshold_text}."
    )


def _format_short_odds(probability: float) -> str:
    """Format `probability` briefly enough for two columns to fit on a phone screen."""
    return format_probability(probability) if probability > 1e-5 else format_percent(probability)


class VolleyWithDamage(NamedTuple):
    """The remaining shots, with the damage of each weapon."""

    volley: Volley
    weapons: Sequence[HitDamage]
    # The number of shots that precede the volley in the input list.
    missed_count: int

    def find_input_indexes(self, order: Iterable[Shot]) -> list[int]:
        """Return the zero-based index in the input list of each shot in `order`."""
        indexes_by_shot: defaultdict[Shot, deque[int]] = defaultdict(deque)
        for index, shot in enumerate(self.volley.shots, self.missed_count):
            indexes_by_shot[shot].append(index)
        return [indexes_by_shot[shot].popleft() for shot in order]

    def format_shot_labels(self, order: Sequence[Shot]) -> list[str]:
        """Label each shot in `order` by its probability, and by its position if that is ambiguous."""
        distinct_shots = set(self.volley.shots)
        if len({shot.probability for shot in distinct_shots}) == len(distinct_shots):
            return [format_input_probability(shot.probability) for shot in order]
        indexes = self.find_input_indexes(order)
        return [
            f"{format_input_probability(shot.probability)} #{index + 1}"
            for shot, index in zip(order, indexes, strict=True)
        ]


class TotalDamageResult:
    """The distribution of a volley's total damage."""

    def __init__(self, armed_volley: VolleyWithDamage) -> None:
        volley, weapons, _ = armed_volley
        max_damage = sum(max(map(len, weapons[shot.weapon])) - 1 for shot in volley.shots)
        self._shot_count, self._damage_pmf = (
            len(volley.shots),
            volley.compute_damage_totals(weapons, max_damage).probabilities,
        )
        self._mean_damage = float(self._damage_pmf @ np.arange(max_damage + 1))

    def export_values(self) -> dict[str, Any]:
        """Return the mean and the pmf of the damage for `Answer.values`."""
        return {"mean_damage": self._mean_damage, "damage": export_probabilities(self._damage_pmf)}

    def summarize(self) -> Summary:
        """Return the mean damage."""
        return Summary("The average damage", [Measure("Damage", self._mean_damage, "number")])

    def build_finding(self) -> Finding:
        """Return the sentence, tables, notes and chart panel of this part."""
        return Finding(
            f"Expect {format_number(self._mean_damage)} damage "
            f"from {format_count(self._shot_count, 'shot')}.",
            *build_count_tables("Damage", self._damage_pmf),
            panel=build_count_plot("Damage dealt", "Damage", self._damage_pmf),
        )


class SingleTargetResult:
    """The kill probability against one target, in the input order and in the best order."""

    def __init__(self, armed_volley: VolleyWithDamage, hp: int) -> None:
        volley, weapons, _ = armed_volley
        self._armed_volley, self._hp = armed_volley, hp
        self._input_totals = input_totals = volley.compute_damage_totals(weapons, hp)
        order, self._is_proven = find_best_order(volley, weapons, hp)
        best_totals = (
            input_totals
            if list(order) == list(volley.shots)
            else volley.compute_damage_totals(weapons, hp, order)
        )
        self._kill_probability, self._best_kill_probability = (
            float(input_totals.probabilities[-1]),
            float(best_totals.probabilities[-1]),
        )
        self._improves_kill = self._best_kill_probability > self._kill_probability * (1 + 1e-9)
        if not self._improves_kill and best_totals.shots_spent > input_totals.shots_spent - 1e-9:
            order, best_totals = volley.shots, input_totals
        self._best_order, self._best_totals = order, best_totals

    def export_values(self) -> dict[str, Any]:
        """Return the kill probability and mean shots of both orders for `Answer.values`."""
        return {
            "kill": export_probability(self._kill_probability),
            "shots_spent": self._input_totals.shots_spent,
            "order": self._armed_volley.find_input_indexes(self._best_order),
            "order_proven": self._is_proven,
            "best_kill": export_probability(self._best_kill_probability),
            "best_shots_spent": self._best_totals.shots_spent,
            "best_kill_by": export_probabilities(self._best_totals.reached),
        }

    def summarize(self) -> Summary:
        """Return the kill probability and the mean shots spent in the input order."""
        shots = Measure("Shots", self._input_totals.shots_spent, "number")
        return Summary("The chance to kill", [Measure("Kill", self._kill_probability), shots])

    def build_finding(self) -> Finding:
        """Return the sentence, tables, notes and chart panel of this part."""
        if not self._best_kill_probability:
            return Finding(f"Even at their best these shots cannot deal {self._hp:,} damage.")
        labels = self._armed_volley.format_shot_labels(self._best_order)
        notes = [self._format_order_advice(labels)] if len(labels) > 1 else []
        if not self._is_proven:
            notes.append("There are too many orders to try them all.")
        qualifier = " in your order" if self._improves_kill else ""
        return Finding(
            f"The {self._hp:,} hp target dies {describe_frequency(self._kill_probability)}{qualifier}.",
            _build_order_table(labels, self._best_totals, self._armed_volley.missed_count),
            notes=notes,
            panel=_build_kill_plot(self._input_totals, self._best_totals),
        )

    def _format_order_advice(self, labels: Sequence[str]) -> str:
        mean_shots_text = f"{format_number(self._best_totals.shots_spent)} shots on average"
        if len(set(self._best_order)) == 1:
            return f"Stop at the kill: it spends {mean_shots_text}."
        if self._best_totals is self._input_totals:
            return f"Your order is {'best' if self._is_proven else 'good'}: it spends {mean_shots_text}."
        sequence = format_probability_list(shot.probability for shot in self._best_order)
        if "#" in labels[0]:
            sequence = truncate_text(", ".join(labels), 160)
        if self._improves_kill:
            return (
                f"Fire {sequence} instead: "
                f"that kills {describe_frequency(self._best_kill_probability)} and spends {mean_shots_text}."
            )
        return (
            f"Fire {sequence}: that spends {mean_shots_text}, "
            f"and your order {format_number(self._input_totals.shots_spent)}."
        )


def _build_order_table(labels: Sequence[str], best_totals: DamageTotals, missed_count: int) -> Table:
    indexes = select_spaced_indexes(len(labels), MAX_TABLE_ROWS)
    rows = [
        (f"{missed_count + index + 1:,}", labels[index], format_percent(best_totals.reached[index]))
        for index in indexes
    ]
    return Table(("Shot", "Fire", "Dead by now"), rows)


def _build_kill_plot(input_totals: DamageTotals, best_totals: DamageTotals) -> Plot:
    shot_numbers = np.arange(1, len(best_totals.reached) + 1)
    orders = (
        [("", best_totals)]
        if best_totals is input_totals
        else [("Your order", input_totals), ("Best order", best_totals)]
    )
    series = [
        Series(
            shot_numbers,
            totals.reached,
            label,
            "bars" if len(shot_numbers) <= 30 else "line",
            is_baseline=totals is not best_totals,
        )
        for label, totals in orders
    ]
    return Plot("The target is dead after each shot", "Shots fired", "Chance", series)


class MultiTargetResult:
    """The optimal firing plan against several targets, and its distribution of kills."""

    def __init__(
        self, armed_volley: VolleyWithDamage, hp: Sequence[int], prioritizes_all_kills: bool
    ) -> None:
        self._armed_volley, self._hp, self._prioritizes_all_kills = armed_volley, hp, prioritizes_all_kills
        self._plan = FiringPlan(armed_volley.volley, armed_volley.weapons, hp, prioritizes_all_kills)
        self._likeliest_shots = list(self._plan.iter_likeliest_shots())
        self._mean_kills = float(self._plan.kill_probabilities @ np.arange(len(hp) + 1))

    def export_values(self) -> dict[str, Any]:
        """Return the kill distribution and the most likely shot sequence for `Answer.values`."""
        indexes = self._armed_volley.find_input_indexes(
            aimed_shot.shot for aimed_shot in self._likeliest_shots
        )
        return {
            "kill": export_probability(self._plan.kill_probabilities[-1]),
            "kills": export_probabilities(self._plan.kill_probabilities),
            "mean_kills": self._mean_kills,
            "shots_spent": self._plan.shots_spent,
            "plan": [
                {"shot": index, "target": aimed_shot.target}
                for index, aimed_shot in zip(indexes, self._likeliest_shots, strict=True)
            ],
        }

    def summarize(self) -> Summary:
        """Return the probability of killing every target and the mean kills, with the goal first."""
        all_die, kills = (
            Measure("All die", self._plan.kill_probabilities[-1]),
            Measure("Kills", self._mean_kills, "number"),
        )
        if self._prioritizes_all_kills:
            return Summary("The chance to kill them all", [all_die, kills])
        return Summary("The average number of kills", [kills, all_die])

    def build_finding(self) -> Finding:
        """Return the sentence, tables, notes and chart panel of this part."""
        armed_volley, hp, plan, aimed_shots = self._armed_volley, self._hp, self._plan, self._likeliest_shots
        highlighted_counts = range(len(hp) if plan.kill_probabilities[-1] else 1, len(hp) + 1)
        plot = build_count_plot("How many targets die", "Kills", plan.kill_probabilities, highlighted_counts)
        if not self._mean_kills:
            return Finding("Even at their best these shots cannot kill any of the targets.", panel=plot)
        all_targets_text = "both" if len(hp) == 2 else f"all {len(hp)}"
        labels, first_shot = (
            armed_volley.format_shot_labels([aimed_shot.shot for aimed_shot in aimed_shots]),
            aimed_shots[0],
        )
        opening_text = (
            f"Open with the {labels[0]} shot at "
            f"{_get_target_letter(first_shot.target)} ({hp[first_shot.target]:,} hp)"
        )
        if self._prioritizes_all_kills and plan.kill_probabilities[-1]:
            sentence = (
                f"{opening_text}: played well, {all_targets_text} die "
                f"{describe_frequency(plan.kill_probabilities[-1])}."
            )
        else:
            sentence = (
                f"{opening_text}: played well, expect {format_count(round(self._mean_kills, 2), 'kill')}."
            )
        sequence = (
            f"{label} at {_get_target_letter(aimed_shot.target)}"
            for label, aimed_shot in zip(labels, aimed_shots, strict=True)
        )
        distribution_text = join_with_conjunction(
            f"{kills} ({format_percent(probability)})"
            for kills, probability in enumerate(plan.kill_probabilities)
            if probability
        )
        notes = [
            f"Likeliest course: {truncate_text(', '.join(sequence), 160)}. Ask again as it changes.",
            f"Kills: {distribution_text}, for {format_count(round(plan.shots_spent, 2), 'shot')} on average.",
        ]
        if len(armed_volley.volley.shots) == 1:
            return Finding(
                sentence, build_count_tables("Kills", plan.kill_probabilities)[0], None, notes, plot
            )
        return Finding(sentence, _build_second_shot_table(armed_volley, plan, first_shot), None, notes, plot)


def _build_second_shot_table(
    armed_volley: VolleyWithDamage, plan: FiringPlan, first_shot: AimedShot
) -> Table:
    """Return a table of the second shot for each outcome of `first_shot`.

    Adjacent non-lethal hits with the same second shot share a row.
    """
    rows: list[tuple[list[ShotOutcome], AimedShot | None]] = []
    for outcome in plan.iter_outcomes(plan.initial_state, first_shot):
        next_shot = plan.get_best_shot(outcome.state)
        is_nonlethal_hit = outcome.hit and outcome.state.hp[first_shot.target] > 0
        if is_nonlethal_hit and rows and rows[-1][0][-1].hit and rows[-1][1] == next_shot:
            rows[-1][0].append(outcome)
        else:
            rows.append(([outcome], next_shot))
    cells = [
        (
            _describe_outcomes(outcomes, first_shot.target),
            f"{armed_volley.format_shot_labels([first_shot.shot, next_shot.shot])[1]} "
            f"at {_get_target_letter(next_shot.target)}",
        )
        for outcomes, next_shot in rows
        if next_shot
    ]
    return Table(("If it", "Fire next"), cells, label_column_count=2)


def _describe_outcomes(outcomes: Sequence[ShotOutcome], target_index: int) -> str:
    max_hp, min_hp = outcomes[0].state.hp[target_index], outcomes[-1].state.hp[target_index]
    if not outcomes[0].hit:
        return "misses"
    return f"leaves {format_range(min_hp, max_hp)} hp" if max_hp else "kills"


def describe_targets(hp: Sequence[int]) -> str:
    """Return the letter and the hit points of each target in `hp`."""
    return ", ".join(
        f"{_get_target_letter(target_index)} {hit_points:,} hp" for target_index, hit_points in enumerate(hp)
    )


def _get_target_letter(target_index: int) -> str:
    return chr(ord("A") + target_index)
