"""The query and presenter for an adventuring day: several fights, with rests between them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.arrays import Bools
from oddsmith.engine.probability.clamping import clamp_probability
from oddsmith.engine.simulation.danger import classify_danger
from oddsmith.engine.simulation.day import (
    Day,
    Stage,
    StageResults,
    compute_day_probability,
    replay_day,
    simulate_day,
)
from oddsmith.engine.simulation.fight import DEFAULT_FIGHT_COUNT, compute_margin
from oddsmith.queries.commands.encounter.figures import (
    compute_book_metrics,
    compute_fight_metrics,
    list_unmodelled,
)
from oddsmith.queries.commands.encounter.incomplete_foes import (
    format_label,
    format_lower_bound_caveat,
    list_missing_actions,
)
from oddsmith.queries.commands.encounter.matchup import Matchup, describe_side
from oddsmith.queries.commands.encounter.presenter import (
    MIN_REPORTED_PROBABILITY,
    TACTICS_DESCRIPTIONS,
    build_sweep_measures,
    build_unmodelled_notes,
    describe_sources,
    format_rounded_probability,
    format_short_name,
)
from oddsmith.queries.commands.encounter.replay import format_day_replay
from oddsmith.queries.responses.answer import Answer, File, Table
from oddsmith.queries.responses.chart import BarPanel, Chart, Plot, Series
from oddsmith.queries.responses.formatting import (
    format_count,
    format_sampled_probability,
    join_footer,
    truncate_text,
)
from oddsmith.queries.responses.result import Summary

Rests = Sequence[tuple[str, ...]]
_MAX_LABEL_LENGTH = 14


def _describe_day(matchups: Sequence[Matchup], rests: Rests) -> str:
    steps = [
        step
        for matchup, rests_before in zip(matchups, rests, strict=True)
        for step in (*rests_before, describe_side(matchup.foes, 60))
    ]
    return f"{describe_side(matchups[0].party)} vs {' then '.join(steps)}"


def _build_day_answer(
    matchups: Sequence[Matchup],
    rests: Rests,
    values: dict[str, Any],
    group_sources: Sequence[str],
    files: Sequence[File],
) -> Answer:
    first_matchup, combatants = matchups[0], [item for matchup in matchups for item in matchup.combatants]
    footer = join_footer(
        _describe_day(matchups, rests),
        *(
            f"fight {fight_number}: {item.surprise_description}"
            for fight_number, item in enumerate(matchups, 1)
            if item.surprised is not None
        ),
        *describe_sources(combatants, group_sources),
        f"monsters {TACTICS_DESCRIPTIONS[values['tactics']]}" if first_matchup.has_tactics else "",
        f"an area catches {first_matchup.area}" if first_matchup.area else "",
        "slots and uses are shared out by XP, until someone is down",
        "a fight's figures are for a party that gets that far",
        f"{values['fights']:,} simulated days, ±{format_count(round(100 * values['margin']), 'point')}",
    )
    return Answer(
        _format_headline(values),
        footer,
        values,
        [_build_table(values)],
        notes=[*_build_notes(values), *build_unmodelled_notes(combatants)],
        chart=_build_chart(first_matchup, values),
        show_chart=True,
        files=files,
    )


def _format_headline(values: dict[str, Any]) -> str:
    wins = format_sampled_probability(values["party_wins"], values["fights"])
    label = format_label(f"{values['danger'].capitalize()} day", values["missing_actions"])
    opening = f"{label} party wins every fight {wins} of the time"
    if values["danger"] == "overwhelming":
        return f"{opening}."
    for key, verb in (("anyone_dies", "dies"), ("anyone_drops", "drops")):
        if values[key] >= MIN_REPORTED_PROBABILITY:
            return (
                f"{opening}, and someone {verb} on "
                f"{format_rounded_probability(values[key], values['fights'])} of days."
            )
    return f"{opening}, and hardly ever does anyone drop."


def _build_table(values: dict[str, Any]) -> Table:
    rows = []
    for stage in values["stages"]:
        rows += [[f" {rest}", "", ""] for rest in stage["rests_before"]]
        rows.append(
            [
                truncate_text(stage["foes"], _MAX_LABEL_LENGTH),
                *(_format_probability_cells(stage) if stage["reached"] else ("-", "-")),
            ]
        )
    return Table(["Fight", "Wins", "A drop"], [*rows, ["Whole day", *_format_probability_cells(values)]])


def _format_probability_cells(values: dict[str, Any]) -> list[str]:
    return [
        format_sampled_probability(values[key], values["fights"]) for key in ("party_wins", "anyone_drops")
    ]


def _build_notes(values: dict[str, Any]) -> list[str]:
    lines = [
        f"Fight {fight_number} {_describe_stage(stage)}."
        for fight_number, stage in enumerate(values["stages"], 1)
    ]
    if other := values["other_tactics"]:
        lines.append(
            f"If the monsters {TACTICS_DESCRIPTIONS[other['tactics']]} "
            f"(`{other['tactics']}`), the party wins "
            f"{format_rounded_probability(other['party_wins'], other['fights'])} "
            f"of days and someone drops on "
            f"{format_rounded_probability(other['anyone_drops'], other['fights'])}."
        )
    return lines


def _describe_stage(stage: dict[str, Any]) -> str:
    if not stage["reached"]:
        return "was never reached"
    book_difficulty = f", {stage['difficulty'].title()} by the book" if "difficulty" in stage else ""
    slots = f", {stage['slots_spent']:.1f} slots" if stage["slots_total"] else ""
    costs = f"{stage['hp_start']:,.0f} HP to {stage['hp_left']:,.0f}{slots}"
    lower_bound_prefix = "at least " if stage["missing_actions"] else ""
    return f"is {lower_bound_prefix}{stage['danger']} ({stage['xp']:,} XP{book_difficulty}): {costs}"


def _build_chart(first_matchup: Matchup, values: dict[str, Any]) -> Chart:
    stages = [stage for stage in values["stages"] if stage["reached"]]
    names = [
        f"{fight_number}: {truncate_text(stage['foes'], 20)}" for fight_number, stage in enumerate(stages, 1)
    ]
    risks = {
        f"someone {verb}": [clamp_probability(metrics[f"anyone_{verb}"]) for metrics in (*stages, values)]
        for verb in ("drops", "dies")
    }
    hit_points = [
        Series(range(len(stages)), [stage[key] for stage in stages], label, "bars")
        for key, label in (("hp_start", "before"), ("hp_left", "after"))
    ]
    fight_numbers = [str(fight_number) for fight_number in range(1, len(stages) + 1)]
    return Chart(
        f"Bar charts of the risk in each fight, and of the party's hit points. {_format_headline(values)}",
        [
            BarPanel(
                f"A day for {format_short_name(first_matchup.party)}",
                [*names, "Whole day"],
                risks,
                sample_count=values["fights"],
            ),
            Plot(
                "The party's hit points",
                "Fight",
                "Average HP",
                hit_points,
                y_unit="number",
                categories=fight_numbers,
            ),
        ],
    )


# The sample size under the alternative tactics, which are simulated only if the budget allows.
_ALTERNATIVE_DAY_COUNT = 1_000


class DayQuery(NamedTuple):
    """A query for a sequence of fights by one party."""

    matchups: Sequence[Matchup]
    # The rests taken before each fight.
    rests: Sequence[tuple[str, ...]]
    rules: str
    group_sources: Sequence[str]
    includes_replay: bool

    def compute(self, budget: Budget) -> DayResult:
        """Simulate the day within `budget`, and return the metrics of each fight and of the whole day."""
        first_matchup = self.matchups[0]
        spent_before = budget.spent
        results = simulate_day(self._build_day(first_matchup.focus), budget, DEFAULT_FIGHT_COUNT)
        cost = budget.spent - spent_before
        stages: list[dict[str, Any]] = [
            {"foes": describe_side(matchup.foes), "rests_before": list(rests), "reached": 0.0}
            | compute_book_metrics(matchup, self.rules)
            for matchup, rests in zip(self.matchups, self.rests, strict=True)
        ]
        for stage, matchup, stage_results in zip(stages, self.matchups, results, strict=False):
            stage |= _compute_stage_metrics(stage_results, matchup)
        replay_stages = (
            replay_day(self._build_day(first_matchup.focus), budget) if self.includes_replay else []
        )
        alternative_values = None
        if first_matchup.has_tactics and budget.remaining > cost:
            alternative_results = simulate_day(
                self._build_day(not first_matchup.focus), budget, _ALTERNATIVE_DAY_COUNT
            )
            alternative_values = _compute_day_metrics(alternative_results, self.matchups) | {
                "tactics": "spread" if first_matchup.focus else "focus"
            }
        metrics = _compute_day_metrics(results, self.matchups) | {
            "rules": self.rules,
            "xp": sum(stage["xp"] for stage in stages),
            "tactics": "focus" if first_matchup.focus else "spread",
            "other_tactics": alternative_values,
            "unmodelled": list_unmodelled(
                member for matchup in self.matchups for member in matchup.combatants
            ),
            "missing_actions": list_missing_actions(foe for matchup in self.matchups for foe in matchup.foes),
            "stages": stages,
        }
        return DayResult(self, metrics, replay_stages)

    def _build_day(self, focus: bool) -> Day:
        """Build the `Day` with the tactics `focus`. Each fight's share of resources is proportional to XP."""
        stages = [
            Stage(
                matchup.build_setup()._replace(focus=focus),
                max(sum(combatant.xp * size for combatant, size in matchup.foes), 1),
                rests,
            )
            for matchup, rests in zip(self.matchups, self.rests, strict=True)
        ]
        return Day(stages, restores_all_hit_dice=self.rules != "2014")


class DayResult(NamedTuple):
    """The metrics of a simulated day, and its replay if one was requested."""

    query: DayQuery
    metrics: dict[str, Any]
    replay_stages: Sequence[StageResults]

    def export_values(self) -> dict[str, Any]:
        """Return the day's metrics as `Answer.values`."""
        return self.metrics

    def summarize(self) -> Summary:
        """Return the day's win, drop and death probabilities as one point of a sweep."""
        query_parts = [_describe_day(self.query.matchups, self.query.rests)]
        measures = build_sweep_measures(self.metrics, has_label=self.query.matchups[0].has_characters)
        caveat = format_lower_bound_caveat(self.metrics["missing_actions"])
        return Summary(
            "The chance to win every fight", measures, query_parts=query_parts, plotted_count=2, caveat=caveat
        )

    def present(self) -> Answer:
        """Return the day's answer, with the replay as an attachment if there is one."""
        matchups, rests, _, sources, _ = self.query
        files = []
        if self.replay_stages:
            files.append(File("replay.txt", format_day_replay(matchups, rests, self.replay_stages).encode()))
        return _build_day_answer(matchups, rests, self.metrics, sources, files)


def _compute_stage_metrics(stage: StageResults, matchup: Matchup) -> dict[str, Any]:
    """Return the metrics of `stage`, conditional on the party reaching it.

    Deaths in earlier fights are excluded.
    """
    fights, start = stage.fights, stage.start
    if start is None:
        return compute_fight_metrics(fights, matchup) | {"reached": 1.0}
    spent = {key: amounts - start.spent.get(key, 0) for key, amounts in fights.party.spent.items()}
    party = fights.party._replace(spent=spent)
    values = compute_fight_metrics(fights._replace(party=party), matchup, start.dead)
    return values | {
        "reached": stage.reach_probability,
        "hp_start": float(start.hit_points.sum(axis=0).mean()),
        "margin": compute_margin(stage.distinct_start_count),
    }


def _compute_day_metrics(results: Sequence[StageResults], matchups: Sequence[Matchup]) -> dict[str, Any]:
    first_matchup = matchups[0]
    # Only characters count towards the danger: allied monsters are excluded.
    is_counted = [
        bool(combatant.level) or not first_matchup.has_characters
        for combatant, size in first_matchup.party
        for _ in range(size)
    ]

    def compute_any_probability(get_mask: Callable[[StageResults], Bools]) -> float:
        """Return the probability that `get_mask` is true for any counted creature during the day."""
        return compute_day_probability(
            results, lambda stage: np.logical_or.reduce(get_mask(stage)[is_counted])
        )

    wins = results[-1].reach_probability * float(results[-1].fights.won.mean())
    drops = compute_any_probability(lambda stage: stage.dropped_so_far)
    deaths = compute_any_probability(lambda stage: stage.fights.party.dead | stage.fights.lost)
    fight_count = min(len(stage.fights.won) for stage in results)
    return {
        "danger": classify_danger(wins, drops, deaths),
        "party_wins": wins,
        "party_loses": compute_day_probability(results, lambda stage: stage.fights.lost),
        "anyone_drops": drops,
        "anyone_dies": deaths,
        "fights": fight_count,
        "margin": compute_margin(fight_count),
    }
