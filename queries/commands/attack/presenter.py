"""The results of `attack`: one build, one build per target, curves over Armor Class, and comparisons."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from string import ascii_uppercase
from typing import Any, NamedTuple

import numpy as np

from oddsmith.engine.combat.attacks import Routine, compute_attack_probabilities, compute_hit_count_pmf
from oddsmith.engine.combat.creatures import Survival
from oddsmith.engine.combat.kills import NEAR_CERTAIN_PROBABILITY, compute_kill_odds
from oddsmith.engine.combat.rounds import Round
from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.limits import check_limit
from oddsmith.engine.probability.clamping import clamp_probability, export_probability
from oddsmith.engine.probability.distribution import Distribution
from oddsmith.engine.rules.actions import Attack
from oddsmith.engine.rules.damage import get_constant_value
from oddsmith.queries.catalog.creatures.damage import build_damage_table, format_damage
from oddsmith.queries.catalog.creatures.routines import format_signed_bonus, prefix_count
from oddsmith.queries.commands.attack.query import (
    DAMAGE_SUBJECT,
    AttackMatchup,
    AttackStatistics,
    Build,
    compute_attack_statistics,
    export_hit_values,
    format_chart_title,
    format_footer,
    format_hit_note,
    format_round_count,
    list_matchup_notes,
    select_displayed_rounds,
    summarize_build,
)
from oddsmith.queries.responses.answer import Answer, LazySequence, Table
from oddsmith.queries.responses.chart import Chart, Mark, Plot, Series
from oddsmith.queries.responses.comparison import Comparison, Scale, find_best_indices, format_verdict
from oddsmith.queries.responses.distributions import select_table_outcomes
from oddsmith.queries.responses.formatting import (
    describe_frequency,
    describe_required_roll,
    format_fixed,
    format_number,
    format_percent,
    format_range,
    join_with_conjunction,
    truncate_text,
)
from oddsmith.queries.responses.result import Measure, Result, Summary
from oddsmith.queries.responses.sweep import Curve, Sweep, SweepParameter, run_sweep

_MAX_BUILD_LABEL_LENGTH = 24


def _format_build_labels(builds: Sequence[Build]) -> list[str]:
    """Label each of `builds` with a letter and the first short description that distinguishes them."""
    letters = ascii_uppercase[: len(builds)]
    shared_options = set.intersection(*(set(build.options) for build in builds))
    options = [" ".join(item for item in build.options if item not in shared_options) for build in builds]
    attacks = _describe_attack_differences(builds)
    full_labels = [" ".join(item).strip() or "plain" for item in zip(attacks, options, strict=True)]
    partial_labels = (
        _format_base_attacks(builds, _format_damage),
        _format_base_attacks(builds, _format_bonus),
        [build.name for build in builds],
    )
    for labels in (full_labels, attacks, *partial_labels):
        if len(set(labels)) == len(labels) and all(
            0 < len(item) <= _MAX_BUILD_LABEL_LENGTH for item in labels
        ):
            return [f"{letter} ({item})" for letter, item in zip(letters, labels, strict=True)]
    return list(letters)


def _format_build_label(build: Build) -> str:
    """Label a single `build` with its creatures, or else with its attacks before options."""
    if build.creatures:
        return build.name
    return _format_base_attacks([build], lambda attack: f"{_format_bonus(attack)} {_format_damage(attack)}")[
        0
    ]


def _describe_attack_differences(builds: Sequence[Build]) -> list[str]:
    """Describe the attacks of each of `builds` before options, omitting what they all share."""

    def has_difference(format_attack: Callable[[Attack], str]) -> bool:
        """Return whether `format_attack` gives different text for any two builds."""
        return len({tuple(format_attack(attack) for attack, _ in build.base_attacks) for build in builds}) > 1

    names = [build.name for build in builds]
    if all(names) and len(set(names)) > 1:
        if (
            any(build.creatures for build in builds)
            or len({_format_bonus(build.base_attacks[0][0]) for build in builds}) == 1
        ):
            return names
        return [f"{_format_bonus(build.base_attacks[0][0])} {build.name}" for build in builds]
    if len({build.base_attacks for build in builds}) == 1:
        return ["" for _ in builds]
    if not has_difference(_format_bonus):
        return _format_base_attacks(builds, _format_damage)
    if not has_difference(_format_damage):
        return _format_base_attacks(builds, _format_bonus)
    return _format_base_attacks(builds, lambda attack: f"{_format_bonus(attack)} {_format_damage(attack)}")


def _format_base_attacks(builds: Sequence[Build], format_attack: Callable[[Attack], str]) -> list[str]:
    return [
        ", ".join(prefix_count(count, format_attack(attack)) for attack, count in build.base_attacks)
        for build in builds
    ]


def _format_bonus(attack: Attack) -> str:
    return format_signed_bonus(attack.bonus)


def _format_damage(attack: Attack) -> str:
    return format_damage(attack.damage, include_types=False) if attack.damage else ""


_MIN_TABULATED_KILL_PROBABILITY = 0.001
_DAMAGE_TITLE, _KILLS_TITLE = "A round's damage", "Dead by the end of each round"


class SingleBuildResult(NamedTuple):
    """The result for one build against one Armor Class."""

    matchup: AttackMatchup
    statistics: AttackStatistics

    def export_values(self) -> dict[str, Any]:
        """Return the build's entries for `Answer.values`."""
        return self.statistics.values

    def summarize(self) -> Summary:
        """Return the build's main measures."""
        return summarize_build(self.statistics.values)

    def present(self) -> Answer:
        """Return the reply with the damage and, if hit points are known, the kill probabilities."""
        return _create_single_build_answer(self.matchup, self.statistics)


def _create_single_build_answer(matchup: AttackMatchup, statistics: AttackStatistics) -> Answer:
    (build,) = matchup.builds
    hit_points = matchup.target.hit_points
    damage, kill_cdf, values = statistics
    styles = [build.routine.get_options(attack) for attack, _ in build.routine.attacks]
    period_text = "in its first round" if any(style.carries_over for style in styles) else "a round"
    damage_text = f"{format_number(values['mean'])} damage {period_text} on average"
    notes = [format_hit_note(build.routine, values["attacks"])]
    if hit_points is None:
        headline = f"It deals {damage_text}."
        has_independent_rolls = not any(style.changes_later_rolls for style in styles)
        if has_independent_rolls and all(item == values["attacks"][0] for item in values["attacks"]):
            headline = f"It hits {format_percent(values['hit'])} of the time, for {damage_text}."
            notes = [f"{format_percent(values['crit'])} of its attacks are critical hits."]
        table = build_damage_table(damage)
        notes.append(f"9 rounds in 10 deal {format_range(*values['range_90'])} damage.")
    else:
        headline, _ = _format_kill_headline(statistics, matchup.target.survival)
        rounds = select_displayed_rounds([kill_cdf])
        uncertain_rounds = rounds[kill_cdf[rounds - 1] < 1]
        # One row would only repeat the headline.
        if kill_cdf[-1] >= _MIN_TABULATED_KILL_PROBABILITY and len(uncertain_rounds) > 1:
            labels = [[str(item)] for item in uncertain_rounds.tolist()]
            table = Table(["Round", "Dead by then"], labels, 0, kill_cdf[uncertain_rounds - 1, None])
        else:
            table = build_damage_table(damage)
        kill_text = (
            f", and kills in {format_round_count(values['mean_rounds'])}" if values["mean_rounds"] else ""
        )
        notes.append(f"On average it deals {format_number(values['mean'])} {period_text}{kill_text}.")
    chart_subject = (_DAMAGE_TITLE if hit_points is None else f"{_KILLS_TITLE} and {_DAMAGE_TITLE}").lower()
    return Answer(
        headline=headline,
        reading=format_footer(matchup),
        values=values,
        tables=[table],
        notes=[*notes, *list_matchup_notes(matchup)],
        chart=Chart(
            f"Bar chart of {chart_subject}. {headline}",
            LazySequence(lambda: _build_panels(matchup, statistics)),
        ),
    )


def _build_panels(matchup: AttackMatchup, statistics: AttackStatistics) -> list[Plot]:
    damage, kill_cdf, values = statistics
    bulk = damage.trim_tails()
    marks = [Mark(f"average {format_number(values['mean'])}", x=values["mean"])]
    bars = Series(bulk.outcomes, bulk.probabilities, style="bars")
    panels = [Plot(_DAMAGE_TITLE, "Damage a round", "Chance", [bars], marks)]
    if matchup.target.hit_points is not None:
        _, likely_round = _format_kill_headline(statistics, matchup.target.survival)
        round_numbers = np.arange(1, max(select_displayed_rounds([kill_cdf])[-1], 3) + 1)
        kill_series = Series(
            round_numbers, kill_cdf[round_numbers - 1], style="bars", marked=round_numbers == likely_round
        )
        panels.insert(0, Plot(_KILLS_TITLE, "Round", "Chance that it is dead by then", [kill_series]))
    return [
        panels[0]._replace(title=format_chart_title(_format_build_label(matchup.builds[0]), matchup)),
        *panels[1:],
    ]


def _format_kill_headline(statistics: AttackStatistics, survival: Survival) -> tuple[str, int]:
    """Return the headline and its round: the first by which the kill probability reaches 0.5."""
    kill_cdf = statistics.kill_cdf
    if statistics.damage.high <= 0:
        return "It can never kill: no damage gets through.", 0
    if not kill_cdf[-1] and statistics.values["mean_rounds"] is None and survival.regeneration.hit_points:
        if survival.regeneration.revives:
            return "It cannot kill: the target regenerates, even from 0 HP.", 0
        return "It cannot kill: the target regenerates whatever it loses.", 0
    if not kill_cdf[-1]:
        return f"It cannot kill within {len(kill_cdf)} rounds.", 0
    if kill_cdf[-1] < 0.5:
        return f"It is unlikely to kill even in {len(kill_cdf)} rounds: {format_percent(kill_cdf[-1])}.", len(
            kill_cdf
        )
    median_round = int(kill_cdf.searchsorted(0.5)) + 1
    period_text = "in one round" if median_round == 1 else f"within {median_round} rounds"
    return f"It kills {period_text} {format_percent(kill_cdf[median_round - 1])} of the time.", median_round


_MAX_TARGET_NAME_LENGTH = 10


class PerTargetResult(NamedTuple):
    """The result for one build against each member of a party."""

    matchups: Sequence[AttackMatchup]
    statistics: Sequence[AttackStatistics]

    @property
    def _names(self) -> list[str]:
        return [
            matchup.target.resolved_creature.name
            for matchup in self.matchups
            if matchup.target.resolved_creature
        ]

    def export_values(self) -> dict[str, Any]:
        """Return each target's name and statistics for `Answer.values`."""
        pairs = zip(self._names, self.statistics, strict=True)
        return {"targets": [{"name": name, **statistics.values} for name, statistics in pairs]}

    def summarize(self) -> Summary:
        """Return the mean damage against each target."""
        measures = [
            Measure(target["name"], target["mean"], "number") for target in self.export_values()["targets"]
        ]
        return Summary("The average damage a round", measures, is_comparison=True)

    def present(self) -> Answer:
        """Return the reply, with a table row for each target."""
        targets = self.export_values()["targets"]
        mean_rounds = [item["mean_rounds"] for item in targets]
        headline = "It can drop none of them."
        if any(mean_rounds):
            fastest_indexes = find_best_indices([1 / item if item else 0 for item in mean_rounds])
            names = join_with_conjunction(targets[index]["name"] for index in fastest_indexes)
            headline = (
                f"It drops {names} soonest: "
                f"in {format_round_count(mean_rounds[fastest_indexes[0]])} on average."
            )
        rows = [
            [
                truncate_text(item["name"], _MAX_TARGET_NAME_LENGTH),
                format_percent(item["hit"]),
                *(Measure("", item[key], "number").table_text for key in ("mean", "mean_rounds")),
            ]
            for item in targets
        ]
        first_matchup = self.matchups[0]
        targetless_matchup = first_matchup._replace(
            armor_class=None, target=first_matchup.target._replace(resolved_creature=None, hit_points=None)
        )
        notes = ["Each row is for all the attacks on that one target: damage a round, and rounds to 0 HP."]
        notes += dict.fromkeys(note for matchup in self.matchups for note in list_matchup_notes(matchup))
        table = Table(["", "Hit", "Damage", "Rounds"], rows)
        return Answer(headline, format_footer(targetless_matchup), self.export_values(), [table], notes=notes)


_DEFAULT_AC_RANGE = (10, 25)
_TYPICAL_AC = 15


class ArmorPoint(NamedTuple):
    """The exported values of each build at one AC."""

    builds: Sequence[dict[str, Any]]

    def export_values(self) -> dict[str, Any]:
        """Return the values of each build, under `builds`."""
        return {"builds": self.builds}


def _choose_ac_range(matchup: AttackMatchup, evaluator: Evaluator) -> SweepParameter:
    """Return the default ACs, extended to where the attacks nearly always hit and nearly always miss."""
    attacks = (attack for build in matchup.builds for attack, _ in build.routine.attacks)
    bonuses = [round(evaluator.compute_distribution(attack.bonus).mean) for attack in attacks]
    check_limit(max(map(abs, bonuses)), 100, "for a bonus to hit")
    low = max(min(_DEFAULT_AC_RANGE[0], min(bonuses) + 2), min(bonuses) - 8, 5)
    high = max(_DEFAULT_AC_RANGE[1], max(bonuses) + 18)
    explicit_values = [] if matchup.armor_class is None else [matchup.armor_class]
    return SweepParameter("AC", range(min([low, *explicit_values]), max([high, *explicit_values]) + 1))


def _find_typical_ac_index(swept_value: SweepParameter) -> int:
    """Return the index in `swept_value` of the AC that the headline reports."""
    return (
        swept_value.values.index(_TYPICAL_AC)
        if _TYPICAL_AC in swept_value.values
        else len(swept_value.values) // 2
    )


def sweep_armor_class(matchup: AttackMatchup, rounds: Sequence[Round]) -> Sweep[ArmorPoint]:
    """Evaluate each of `rounds` at each AC, with kill statistics only if `matchup` gives no AC."""
    evaluator, target = rounds[0].evaluator, matchup.target
    swept_value = _choose_ac_range(matchup, evaluator)
    # Means and hit probabilities are vectorized over all ACs.
    armor_classes = np.array(swept_value.values)
    means = [attack_round.compute_mean_damage(armor_classes).tolist() for attack_round in rounds]
    probabilities = [
        attack_round.compute_outcome_probabilities(armor_classes)[0].tolist() for attack_round in rounds
    ]

    def compute_build_values(build_index: int, armor_class: int) -> dict[str, Any]:
        """Return the exported values of the build at `build_index` against `armor_class`."""
        index, attack_round = armor_class - swept_value.values[0], rounds[build_index]
        point = {
            "ac": armor_class,
            "mean": means[build_index][index],
            **export_hit_values(probabilities[build_index][index]),
        }
        if target.hit_points and matchup.armor_class is None:
            damage = attack_round.compute_damage(armor_class)
            kill_result = compute_kill_odds(
                attack_round, damage, armor_class, target.hit_points, target.survival, rounds=1
            )
            point |= {
                "kill": export_probability(kill_result.by_round[0]),
                "mean_rounds": kill_result.mean_rounds,
            }
        return point

    def compute_point(armor_class: int) -> ArmorPoint:
        """Return the values of every build against `armor_class`."""
        return ArmorPoint(
            [compute_build_values(build_index, armor_class) for build_index in range(len(rounds))]
        )

    return run_sweep([swept_value], compute_point, evaluator.budget)


def _build_ac_table(swept_value: SweepParameter, summaries: Iterable[Summary]) -> Table:
    """Return a narrow table of `summaries`, omitting ACs below the default range."""
    summary_by_ac = {
        ac: summary
        for ac, summary in zip(swept_value.values, summaries, strict=True)
        if ac >= _DEFAULT_AC_RANGE[0]
    }
    return Curve(swept_value._replace(values=list(summary_by_ac)), list(summary_by_ac.values())).build_table()


class DamageCurveResult(NamedTuple):
    """The result for one build against each AC."""

    matchup: AttackMatchup
    sweep: Sweep[ArmorPoint]

    def export_values(self) -> dict[str, Any]:
        """Return the values at each AC, under `by_ac`."""
        return {"by_ac": [point.builds[0] for point in self.sweep.results]}

    def summarize(self) -> Summary:
        """Return the measures at the typical AC."""
        point = self.sweep.results[_find_typical_ac_index(self.sweep.parameters[0])].builds[0]
        return _summarize_point(point)._replace(subject=f"The average damage against AC {point['ac']}")

    def present(self) -> Answer:
        """Return the reply, with a table and a chart of mean damage by AC."""
        (swept_value,), values = self.sweep.parameters, self.export_values()
        summaries = list(map(_summarize_point, values["by_ac"]))
        typical_point = values["by_ac"][_find_typical_ac_index(swept_value)]
        headline = (
            f"Against AC {typical_point['ac']} it deals "
            f"{format_number(typical_point['mean'])} damage a round on average."
        )
        notes = ["Hit is for the first attack."] if len(self.matchup.builds[0].routine.attacks) > 1 else []
        if "kill" in typical_point:
            notes.append("Kill is in one round; Rounds is how many it takes on average.")
        mark = Mark(
            f"{format_number(typical_point['mean'])} at AC {typical_point['ac']}",
            typical_point["ac"],
            typical_point["mean"],
        )

        def build_panels() -> list[Plot]:
            """Return the plot of mean damage by AC."""
            title = truncate_text(self.matchup.builds[0].description, 80)
            return [Curve(swept_value, summaries).build_plot(title, "Armor Class")._replace(marks=[mark])]

        return Answer(
            headline=headline,
            reading=format_footer(self.matchup),
            values=values,
            tables=[_build_ac_table(swept_value, summaries)],
            notes=[*notes, *list_matchup_notes(self.matchup)],
            chart=Chart(
                f"Line chart of a round's average damage against each AC. {headline}",
                LazySequence(build_panels),
            ),
            show_chart=True,
        )


def _summarize_point(point: dict[str, Any]) -> Summary:
    measures = [Measure("Damage", point["mean"], "number"), Measure("Hit", point["hit"])]
    if "kill" in point:
        measures[1:1] = Measure("Kill", point["kill"]), Measure("Rounds", point["mean_rounds"], "number")
    return Summary(DAMAGE_SUBJECT, measures)


class _HitProbabilityResult(NamedTuple):
    """The hit probabilities of builds with no damage, at one AC."""

    matchup: AttackMatchup
    builds: Sequence[dict[str, Any]]

    @property
    def _has_several_attacks(self) -> bool:
        return any(len(build["hits"]) > 2 for build in self.builds)

    def export_values(self) -> dict[str, Any]:
        """Return the values of the only build, or of each build under `builds`."""
        return self.builds[0] if len(self.builds) == 1 else {"builds": list(self.builds)}

    def summarize(self) -> Summary:
        """Return the probability of at least one hit for each build."""
        subject = "The chance to hit at least once" if self._has_several_attacks else "The chance to hit"
        if len(self.builds) == 1:
            (build,) = self.builds
            return Summary(subject, [Measure("Hit", build["any_hit"]), Measure("Crit", build["any_crit"])])
        pairs = zip(_format_build_labels(self.matchup.builds), self.builds, strict=True)
        return Summary(
            subject, [Measure(name, build["any_hit"]) for name, build in pairs], is_comparison=True
        )

    def present(self) -> Answer:
        """Return the reply for several builds, several attacks or a single attack."""
        build, notes = self.builds[0], []
        if len(self.builds) > 1:
            names = _format_build_labels(self.matchup.builds)
            template = (
                "hits at least once {} of the time" if self._has_several_attacks else "hits {} of the time"
            )
            headline = format_verdict(
                names, [build_values["any_hit"] for build_values in self.builds], template
            )
            rows = [
                [format_percent(build_values["any_hit"]), format_percent(build_values["any_crit"])]
                for build_values in self.builds
            ]
            table = Table(["", "Hit", "Crit"], [[name, *row] for name, row in zip(names, rows, strict=True)])
        elif self._has_several_attacks:
            headline = f"At least one attack hits {describe_frequency(build['any_hit'])}; "
            headline += f"{format_number(build['mean_hits'])} hit on average."
            hits = Distribution(np.arange(len(build["hits"])), np.array(build["hits"]))
            hit_counts = select_table_outcomes([hits])
            probabilities = np.array((hits.compute_pmf(hit_counts), hits.compute_at_least(hit_counts))).T
            table = Table(
                ["Hits", "Exactly", "At least"],
                [[str(hit_count)] for hit_count in hit_counts.tolist()],
                0,
                probabilities,
            )
            notes = [format_hit_note(self.matchup.builds[0].routine, build["attacks"])]
            notes.append(f"At least one is critical {describe_frequency(build['any_crit'])}.")
        else:
            headline = f"It hits {describe_frequency(build['hit'])}."
            outcome_probabilities = {
                "Miss": build["hits"][0],
                "Hit": build["hit"] - build["crit"],
                "Critical": build["crit"],
            }
            table = Table(
                [],
                [
                    [name, format_percent(probability)]
                    for name, probability in outcome_probabilities.items()
                    if probability
                ],
            )
            notes = _describe_required_roll(self.matchup.builds[0].routine, build["ac"])
        notes += list_matchup_notes(self.matchup)
        return Answer(headline, format_footer(self.matchup), self.export_values(), [table], notes=notes)


class _HitCurveResult(NamedTuple):
    """The hit probabilities of builds with no damage, at each AC."""

    matchup: AttackMatchup
    sweep: Sweep[_HitProbabilityResult]

    def export_values(self) -> dict[str, Any]:
        """Return the values at each AC, under `by_ac`."""
        return {"by_ac": [point.export_values() for point in self.sweep.results]}

    def summarize(self) -> Summary:
        """Return the measures at the typical AC."""
        point = self.sweep.results[_find_typical_ac_index(self.sweep.parameters[0])]
        summary = point.summarize()
        return summary._replace(subject=f"{summary.subject} against AC {point.builds[0]['ac']}")

    def present(self) -> Answer:
        """Return the reply, with a table and a chart of hit probability by AC."""
        (swept_value,), typical_summary = self.sweep.parameters, self.summarize()
        summaries = [point.summarize() for point in self.sweep.results]
        curve = Curve(swept_value, summaries)
        headline = (
            curve.format_headline()
            if typical_summary.is_comparison
            else f"{typical_summary.subject} is {typical_summary.measures[0].sentence_text}."
        )
        plot = curve.build_plot(
            " vs ".join(build.description for build in self.matchup.builds), "Armor Class"
        )
        return Answer(
            headline=headline,
            reading=format_footer(self.matchup),
            values=self.export_values(),
            tables=[_build_ac_table(swept_value, summaries)],
            notes=list_matchup_notes(self.matchup),
            chart=Chart(f"Line chart of the chance to hit each AC. {headline}", [plot]),
            show_chart=True,
        )


def compute_hit_probabilities(matchup: AttackMatchup, evaluator: Evaluator) -> Result:
    """Return the hit probabilities for `matchup` at its AC, or at each AC if it has none."""
    matchup = matchup._replace(target=matchup.target._replace(hit_points=None))

    def compute_point(armor_class: int) -> _HitProbabilityResult:
        """Return the hit probabilities of every build against `armor_class`."""
        return _HitProbabilityResult(
            matchup, [_compute_hit_values(build.routine, armor_class, evaluator) for build in matchup.builds]
        )

    if matchup.armor_class is not None:
        return compute_point(matchup.armor_class)
    return _HitCurveResult(
        matchup, run_sweep([_choose_ac_range(matchup, evaluator)], compute_point, evaluator.budget)
    )


def _describe_required_roll(routine: Routine, armor_class: int) -> list[str]:
    ((attack, _),) = routine.attacks
    bonus, roll = get_constant_value(attack.bonus), routine.get_options(attack).roll
    return [] if bonus is None else describe_required_roll(armor_class - bonus, roll.critical)


def _compute_hit_values(routine: Routine, armor_class: int, evaluator: Evaluator) -> dict[str, Any]:
    probabilities = [
        compute_attack_probabilities(
            routine.get_options(attack).roll,
            evaluator.compute_distribution(attack.bonus),
            np.array([armor_class]),
        )[0]
        for attack, _ in routine.attacks
    ]
    counts = [count for _, count in routine.attacks]
    attack_values, hit_count_pmf = (
        [export_hit_values(attack_probabilities.tolist()) for attack_probabilities in probabilities],
        compute_hit_count_pmf(probabilities, counts),
    )

    def compute_any_probability(key: str) -> float:
        """Return the probability that at least one attack has the outcome `key`."""
        attack_probabilities = np.array([attack[key] for attack in attack_values])
        return clamp_probability(
            1 - float(np.prod((1 - attack_probabilities) ** counts)),
            possible=attack_probabilities.max() > 0,
            certain=attack_probabilities.max() == 1,
        )

    return {
        "ac": armor_class,
        **attack_values[0],
        "attacks": attack_values,
        "hits": hit_count_pmf.tolist(),
        "mean_hits": float(hit_count_pmf @ np.arange(len(hit_count_pmf))),
        "any_hit": compute_any_probability("hit"),
        "any_crit": compute_any_probability("crit"),
    }


_MAX_DISPLAYED_ROUNDS = 8


class BuildComparisonResult:
    """The result of comparing several builds against one target."""

    def __init__(
        self, matchup: AttackMatchup, sweep: Sweep[ArmorPoint], statistics: Sequence[AttackStatistics]
    ) -> None:
        """Store the `sweep` and each build's `statistics` at the line's AC (empty if it gives none)."""
        self._matchup, self._points, self._statistics = matchup, sweep.results, statistics
        (self._swept_value,) = sweep.parameters
        self._names = _format_build_labels(matchup.builds)
        self._letters = list(ascii_uppercase[: len(self._names)])
        self._kill_cdfs = np.array([build_statistics.kill_cdf for build_statistics in statistics])

    @cached_property
    def _curve(self) -> Curve:
        return Curve(
            self._swept_value,
            [_summarize_comparison(self._names, point.builds, "mean") for point in self._points],
        )

    @cached_property
    def _kill_comparison(self) -> Comparison:
        # Ignore changes of lead after every build's kill is almost certain.
        kill_cdfs = self._kill_cdfs[
            :, : int(self._kill_cdfs.min(axis=0).searchsorted(NEAR_CERTAIN_PROBABILITY)) + 1
        ]
        scale = Scale(range(1, kill_cdfs.shape[1] + 1), "by round {}")
        return Comparison(self._names, kill_cdfs, scale, are_probabilities=True)

    def export_values(self) -> dict[str, Any]:
        """Return each build's values, and which build leads at each AC and round."""
        curves = zip(*(point.builds for point in self._points), strict=True)
        builds: list[dict[str, Any]] = [{"by_ac": list(curve)} for curve in curves]
        for build, statistics in zip(builds, self._statistics, strict=False):
            build |= statistics.values
        values = {"builds": builds, "leads_by_ac": self._curve.get_comparison().export_leads("build")}
        if self._kill_cdfs.size:
            values["leads_by_round"] = self._kill_comparison.export_leads("build")
        return values

    def summarize(self) -> Summary:
        """Return each build's mean damage at the line's AC, or else at the typical AC."""
        if self._statistics:
            return _summarize_comparison(
                self._names, [statistics.values for statistics in self._statistics], "mean"
            )
        builds = self._points[_find_typical_ac_index(self._swept_value)].builds
        subject = f"The average damage against AC {builds[0]['ac']}"
        return _summarize_comparison(self._names, builds, "mean")._replace(subject=subject)

    def present(self) -> Answer:
        """Return the reply that compares the builds by damage or by kill probability."""
        headline = self._curve.get_comparison().format_verdict(
            "deals more" if len(self._names) == 2 else "deals most"
        )
        panels = [self._curve.build_plot("Average damage a round", "Armor Class")._replace(y_label="Damage")]
        if not self._statistics:
            tables, notes = self._build_ac_tables()
        elif not self._kill_cdfs.size:
            tables, notes = [Table(["", *self._letters], self._build_damage_rows())], [headline]
            means = [statistics.values["mean"] for statistics in self._statistics]
            headline = format_verdict(
                self._names, means, f"deals {{}} a round at AC {self._matchup.armor_class}", format_number
            )
        else:
            round_numbers = select_displayed_rounds(list(self._kill_cdfs), _MAX_DISPLAYED_ROUNDS).tolist()
            rows = [
                [f"Rd {number}", *map(format_percent, self._kill_cdfs[:, number - 1])]
                for number in round_numbers
            ]
            tables = [Table(["", *self._letters], [*self._build_damage_rows(), *rows])]
            notes = ["Rd: the chance that the target is dead by the end of that round.", headline]
            headline = self._kill_comparison.format_verdict("is likelier to kill")
            panels.insert(0, self._build_kill_plot(round_numbers[-1]))
        return Answer(
            headline=headline,
            reading=format_footer(self._matchup),
            values=self.export_values(),
            tables=tables,
            notes=[*notes, *list_matchup_notes(self._matchup)],
            chart=Chart(f"Line chart of each build. {headline}", panels),
            show_chart=True,
        )

    def _build_ac_tables(self) -> tuple[list[Table], list[str]]:
        def build_table(key: str) -> Table:
            """Return the table of each build's value for `key` by AC."""
            summaries = (_summarize_comparison(self._letters, point.builds, key) for point in self._points)
            return _build_ac_table(self._swept_value, summaries)._replace(optional_columns=())

        if self._matchup.target.hit_points is None:
            return [build_table("mean")], ["The table is average damage a round."]
        note = "The tables are average damage a round, and average rounds to kill."
        return [build_table("mean"), build_table("mean_rounds")], [note]

    def _build_damage_rows(self) -> list[list[str]]:
        builds = [item.values for item in self._statistics]
        rows = [["Damage", *(format_fixed(build["mean"], 2) for build in builds)]]
        if all(item["hit"] == build["hit"] for build in builds for item in build["attacks"]):
            rows.append(["Hit", *(format_percent(build["hit"]) for build in builds)])
        return rows

    def _build_kill_plot(self, last_round: int) -> Plot:
        marks = self._kill_comparison.build_marks()
        round_numbers = np.arange(1, max(last_round, 3, *(int(mark.x or 0) for mark in marks)) + 1)
        lines = [
            Series(round_numbers, row[round_numbers - 1], name)
            for row, name in zip(self._kill_cdfs, self._names, strict=True)
        ]
        return Plot(
            format_chart_title("Kills", self._matchup),
            "Round",
            "Chance that it is dead by then",
            lines,
            marks,
        )


def _summarize_comparison(names: Sequence[str], builds: Sequence[dict[str, Any]], key: str) -> Summary:
    measures = [Measure(name, build[key], "number") for name, build in zip(names, builds, strict=True)]
    return Summary(DAMAGE_SUBJECT, measures, is_comparison=True)


def compare_builds(matchup: AttackMatchup, rounds: Sequence[Round]) -> BuildComparisonResult:
    """Return the comparison of the builds of `matchup`, which has one of `rounds` for each build."""
    sweep, armor_class = sweep_armor_class(matchup, rounds), matchup.armor_class
    if armor_class is None:
        return BuildComparisonResult(matchup, sweep, [])
    statistics = [
        compute_attack_statistics(attack_round, armor_class, matchup.target) for attack_round in rounds
    ]
    max_round_count = max(len(build_statistics.kill_cdf) for build_statistics in statistics)
    statistics = [
        build_statistics
        if len(build_statistics.kill_cdf) == max_round_count
        else compute_attack_statistics(attack_round, armor_class, matchup.target, max_round_count)
        for build_statistics, attack_round in zip(statistics, rounds, strict=True)
    ]
    return BuildComparisonResult(matchup, sweep, statistics)
