"""The `rapid` command: one shot compared with several shots at an aim penalty."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.clamping import export_probability
from oddsmith.engine.shots.rapid import RapidFire
from oddsmith.engine.shots.volley import HitDamage, Justice, Shot, Volley, compute_damage_pmf
from oddsmith.queries.command import Command, Example, Request, Topic
from oddsmith.queries.commands.shared.shot_options import MAX_HP, HitDamageText, ShotCount, accept_shot_list
from oddsmith.queries.parsing.argument_types import Integer, Probability
from oddsmith.queries.parsing.options import Option
from oddsmith.queries.parsing.probabilities import (
    BARE_NUMBER_NOTE,
    format_input_probability,
    format_percentage_points,
    is_numeric,
    require_option,
)
from oddsmith.queries.parsing.shot_lists import parse_shot_list, parse_shot_terms
from oddsmith.queries.responses.answer import Answer, LazySequence, Table
from oddsmith.queries.responses.chart import Chart, Mark, Plot, Series
from oddsmith.queries.responses.comparison import find_best_indices, format_verdict
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import (
    format_fixed,
    format_number,
    format_percent,
    join_footer,
    join_with_conjunction,
)
from oddsmith.queries.responses.result import Measure, Summary
lazy from oddsmith.queries.commands.shot.query import ShotDamage

_Ranges = Sequence[tuple[float, float]]
_PROBABILITY_GRID = np.arange(101) / 100
_CHOICE_LABELS = ("One shot", "Rapid fire")


class _PointComparison(NamedTuple):
    """Both choices at one displayed hit probability. Each pair is (single shot, rapid fire)."""

    hit_probabilities: tuple[float, float]
    kill_probabilities: tuple[float, float]
    mean_hits: tuple[float, float]
    mean_ammunition: float


class RapidResult:
    """The comparison of a single shot with rapid fire, over all hit probabilities and at a given one."""

    def __init__(
        self,
        rapid_fire: RapidFire,
        probability: float | None,
        mean_damage: float | None,
        budget: Budget,
        *,
        compares_damage: bool,
        footer: str,
    ) -> None:
        """Compare `rapid_fire` with a single shot, and also at `probability` if given.

        `mean_damage` is that of one hit, if known. With `compares_damage`, the verdict is on damage, not
        kills.
        """
        self._rapid_fire, self._mean_damage, self._compares_damage, self._footer = (
            rapid_fire,
            mean_damage,
            compares_damage,
            footer,
        )
        self._kill_ranges = rapid_fire.find_better_intervals(budget)
        self._percent_ranges = [
            percents
            for bounds in self._kill_ranges
            if (percents := rapid_fire.find_percent_endpoints(*bounds))
        ]
        self._comparison = None
        if probability is not None:
            probabilities = np.array([probability])
            aim, mean_ammunition = (
                round(float(rapid_fire.apply_penalty(probabilities)[0]), 15),
                float(rapid_fire.compute_mean_shots(probabilities)[0]),
            )
            self._comparison = _PointComparison(
                (probability, aim),
                rapid_fire.compute_kill_probabilities(probability),
                (probability, rapid_fire.shot_count * aim),
                mean_ammunition,
            )

    def export_values(self) -> dict[str, Any]:
        """Return the ranges where rapid fire is better, and any comparison at the given probability."""
        values: dict[str, Any] = {
            "kill_range": list(self._kill_ranges[0]) if self._kill_ranges else None,
            "kill_ranges": [list(bounds) for bounds in self._kill_ranges],
            "whole_percents": self._percent_ranges[0] if self._percent_ranges else None,
            "damage_from": self._rapid_fire.compute_damage_threshold(),
        }
        if comparison := self._comparison:
            best_indexes = find_best_indices(self._compute_scores(comparison))
            values |= {
                "single": export_probability(comparison.kill_probabilities[0]),
                "rapid": export_probability(comparison.kill_probabilities[1]),
                "verdict": "either" if len(best_indexes) == 2 else ("single", "rapid")[best_indexes[0]],
                "single_ammo": 1.0,
                "rapid_ammo": comparison.mean_ammunition,
                "single_hits": comparison.mean_hits[0],
                "rapid_hits": comparison.mean_hits[1],
            }
            if self._mean_damage is not None:
                values["single_damage"], values["rapid_damage"] = self._compute_mean_damage(comparison)
        return values

    def summarize(self) -> Summary:
        """Return each choice's score, or else the first range where rapid fire kills more often."""
        if self._comparison is None:
            low, high = self._kill_ranges[0] if self._kill_ranges else (None, None)
            subject = "The aim from which rapid fire kills more often"
            return Summary(subject, [Measure("From", low), Measure("To", high)])
        scores = zip(("Single", "Rapid"), self._compute_scores(self._comparison), strict=True)
        measures = [
            Measure(name, score, "number" if self._compares_damage else "chance") for name, score in scores
        ]
        return Summary(
            "The average damage" if self._compares_damage else "The chance to kill",
            measures,
            is_comparison=True,
        )

    def present(self) -> Answer:
        """Return the reply with the verdict, a table and the kill and damage curves."""
        rapid_fire, comparison = self._rapid_fire, self._comparison
        notes = [
            _format_kill_advice(rapid_fire, self._kill_ranges, self._percent_ranges),
            _format_damage_advice(rapid_fire),
        ]
        if comparison is None:
            headline, table = notes.pop(0), _build_overview_table(rapid_fire)
            notes.append("The table is the chance to kill, and the shots that rapid fire spends on average.")
        else:
            headline, table = self._format_verdict(comparison), self._build_comparison_table(comparison)
        plots = LazySequence(
            lambda: _build_plots(
                rapid_fire,
                self._kill_ranges,
                comparison.hit_probabilities[0] if comparison else None,
                self._mean_damage,
            )
        )
        return Answer(
            headline=headline,
            tables=[table],
            notes=notes,
            reading=self._footer,
            values=self.export_values(),
            chart=Chart(f"One shot against rapid fire. {headline}", plots),
            show_chart=comparison is None,
        )

    def _compute_mean_damage(self, comparison: _PointComparison) -> Sequence[float]:
        return (
            comparison.mean_hits
            if self._mean_damage is None
            else [hits * self._mean_damage for hits in comparison.mean_hits]
        )

    def _compute_scores(self, comparison: _PointComparison) -> Sequence[float]:
        return (
            self._compute_mean_damage(comparison) if self._compares_damage else comparison.kill_probabilities
        )

    def _format_verdict(self, comparison: _PointComparison) -> str:
        scores = self._compute_scores(comparison)
        if not any(scores):
            return f"Neither can {'deal any damage' if self._compares_damage else 'kill that target'}."
        if self._compares_damage:
            return format_verdict(_CHOICE_LABELS, scores, "deals {} damage on average", format_number)
        return format_verdict(_CHOICE_LABELS, scores, "kills {} of the time")

    def _build_comparison_table(self, comparison: _PointComparison) -> Table:
        shot_count = self._rapid_fire.shot_count
        rows = [
            (
                "Aim",
                format_input_probability(comparison.hit_probabilities[0]),
                f"{shot_count}×{format_input_probability(comparison.hit_probabilities[1])}",
            ),
            (
                "Any hit" if self._compares_damage else "Kills",
                *map(format_percent, comparison.kill_probabilities),
            ),
            (
                "Hits" if self._mean_damage is None else "Damage",
                *map(format_number, self._compute_mean_damage(comparison)),
            ),
            (
                "Ammo",
                "1",
                str(shot_count) if self._compares_damage else format_number(comparison.mean_ammunition),
            ),
        ]
        return Table(("", "One shot", "Rapid"), rows)


def _format_kill_advice(
    rapid_fire: RapidFire, ranges: _Ranges, percent_ranges: Sequence[Sequence[int]]
) -> str:
    if not rapid_fire.kill_probability_by_hits[-1]:
        return f"Even {rapid_fire.shot_count} hits cannot kill that target."
    if not ranges:
        return "For a kill, rapid fire is never better than one shot."
    bounds: Sequence[Sequence[float]] = percent_ranges or [(low * 100, high * 100) for low, high in ranges]
    ranges_text = join_with_conjunction(
        f"from {format_number(low)}% to {format_number(high)}%" for low, high in bounds
    )
    return f"For a kill, rapid fire is better {ranges_text} to hit."


def _format_damage_advice(rapid_fire: RapidFire) -> str:
    threshold = rapid_fire.compute_damage_threshold()
    if threshold is None or threshold == 1:
        return "For damage, it is never better."
    return f"For damage, it is better above {format_input_probability(threshold)}."


def _build_overview_table(rapid_fire: RapidFire) -> Table:
    probabilities = np.array([0.2, 0.35, 0.5, 0.65, 0.8, 0.95, 1.0])
    rows = [
        (
            format_input_probability(probability),
            *map(format_percent, rapid_fire.compute_kill_probabilities(probability)),
            format_fixed(mean_ammunition, 2),
        )
        for probability, mean_ammunition in zip(
            probabilities.tolist(), rapid_fire.compute_mean_shots(probabilities), strict=True
        )
    ]
    return Table(("Aim", "Single", "Rapid", "Ammo"), rows)


def _build_plots(
    rapid_fire: RapidFire, ranges: _Ranges, probability: float | None, mean_damage: float | None
) -> list[Plot]:
    input_marks = (
        [] if probability is None else [Mark(f"Your {format_input_probability(probability)}", x=probability)]
    )
    crossovers = [bound for bounds in ranges for bound in bounds if 0 < bound < 1]
    kill_marks = [
        Mark(format_percent(bound), bound, bound * float(rapid_fire.kill_probability_by_hits[1]))
        for bound in crossovers
    ]
    damage_per_hit = 1 if mean_damage is None else mean_damage
    threshold = rapid_fire.compute_damage_threshold()
    damage_marks = (
        [Mark(format_input_probability(threshold), threshold, threshold * damage_per_hit)]
        if threshold
        else []
    )
    kill_series = [
        Series(_PROBABILITY_GRID, rapid_fire.compute_single_kill(_PROBABILITY_GRID), "One shot"),
        Series(_PROBABILITY_GRID, rapid_fire.compute_rapid_kill(_PROBABILITY_GRID), "Rapid fire"),
    ]
    damage_series = [
        Series(_PROBABILITY_GRID, _PROBABILITY_GRID * damage_per_hit, "One shot"),
        Series(
            _PROBABILITY_GRID,
            rapid_fire.shot_count * rapid_fire.apply_penalty(_PROBABILITY_GRID) * damage_per_hit,
            "Rapid fire",
        ),
    ]
    x_label, unit = "Chance to hit with one shot", "Hits" if mean_damage is None else "Damage"
    return [
        Plot("For a kill", x_label, "Chance to kill", kill_series, kill_marks + input_marks, "chance"),
        Plot(
            "For damage",
            x_label,
            f"{unit} on average",
            damage_series,
            damage_marks + input_marks,
            "chance",
            "number",
        ),
    ]


MAX_RAPID_SHOTS = 100


class _AimPenalty(Probability):
    """An aim penalty in percentage points, with or without the minus sign that games display."""

    def parse(self, text: str, name: str) -> float:
        """Parse `text` as a probability, ignoring a leading minus sign."""
        return super().parse(text.removeprefix("-"), name)


PENALTY = Option("penalty", _AimPenalty(), "Points of aim that each rapid shot loses (15)", 0.15)
SHOTS = Option("shots", ShotCount(2, MAX_RAPID_SHOTS), "How many rapid shots (2)", 2)
DMG = Option("dmg", HitDamageText(), "Damage of a hit: 3-5 or dice", "")
HP = Option("hp", Integer(1, MAX_HP), "The target's hit points. Without it, one hit kills", 0)


class _RapidQuery(NamedTuple):
    """A query that compares a single shot with `shot_count` shots at an aim `penalty`."""

    probability: float | None
    penalty: float
    shot_count: int
    damage: ShotDamage | None
    # 0 if it was not given.
    hp: int
    footer: str

    def compute(self, budget: Budget) -> RapidResult:
        """Return the comparison, charging the work to `budget`."""
        kill_probabilities, mean_damage = np.ones(self.shot_count), None
        if self.damage:
            distribution = self.damage.compute_distribution(self.hp, budget)
            mean_damage = float(distribution.outcomes.clip(0) @ distribution.probabilities)
            if self.hp:
                damage_pmf = compute_damage_pmf(distribution, self.hp, budget)
                certain_volley = Volley([Shot(1.0)] * self.shot_count, Justice(), budget)
                kill_probabilities = certain_volley.compute_damage_totals(
                    [HitDamage(damage_pmf, damage_pmf)], self.hp
                ).reached
        rapid_fire = RapidFire(self.penalty, np.append(0.0, kill_probabilities))
        compares_damage = mean_damage is not None and not self.hp
        return RapidResult(
            rapid_fire,
            self.probability,
            mean_damage,
            budget,
            compares_damage=compares_damage,
            footer=self.footer,
        )


def _parse_query(request: Request) -> _RapidQuery:
    if request[HP] > 1:
        require_option(request, HP, DMG, "the damage of a hit, such as `dmg=3-5`")
    terms = [term for term in parse_shot_terms(request.tokens) if term.value != "vs"]
    negative_term = next((term for term in terms if is_numeric(term) and term.text.startswith("-")), None)
    if negative_term and request.bind_term(negative_term, PENALTY):
        terms.remove(negative_term)
    shot_list = parse_shot_list(request, terms, "rapid")
    probability, penalty, shot_count = (
        next(iter(shot_list.probabilities), None),
        request[PENALTY],
        request[SHOTS],
    )
    if len(shot_list.probabilities) > 1:
        probability, penalty, shot_count = _parse_explicit_choices(request, shot_list.probability_groups)
        shot_list = shot_list._replace(alternatives=())
    accept_shot_list(request, shot_list)
    damage = ShotDamage.from_text(request.catalog, request[DMG]) if DMG in request else None
    footer = join_footer(
        "" if probability is None else format_input_probability(probability),
        BARE_NUMBER_NOTE if shot_list.has_bare_number else "",
        f"rapid fire: {shot_count} shots, each {format_percentage_points(penalty)} worse",
        *(damage.list_footer_parts() if damage else ()),
        f"{request[HP]:,} hp" if HP in request else "for a kill, one hit is enough",
    )
    return _RapidQuery(probability, penalty, shot_count, damage, request[HP], footer)


def _parse_explicit_choices(request: Request, groups: Sequence[Sequence[float]]) -> tuple[float, float, int]:
    """Return the probability, penalty and shot count of a line that gives both choices (`80 vs 2x65`)."""
    single_probability, *rapid_probabilities = sorted(
        (probability for group in groups for probability in group), reverse=True
    )
    if len(groups) == 1 and len(groups[0]) <= MAX_RAPID_SHOTS and SHOTS not in request:
        return single_probability, request[PENALTY], len(groups[0])
    shot_count = request[SHOTS] if len(rapid_probabilities) == 1 else len(rapid_probabilities)
    is_given_twice = PENALTY in request or (SHOTS in request and shot_count != request[SHOTS])
    if is_given_twice or len(set(rapid_probabilities)) > 1 or shot_count > MAX_RAPID_SHOTS:
        raise Refusal("Give one chance, and how rapid fire differs: `rapid 70 penalty=15 shots=2`.")
    # The 15 of `70 15` is a penalty, since it is implausibly low for a hit probability.
    is_penalty = len(rapid_probabilities) == 1 and rapid_probabilities[0] < single_probability / 2
    return (
        single_probability,
        rapid_probabilities[0] if is_penalty else round(single_probability - rapid_probabilities[0], 15),
        shot_count,
    )


COMMAND = Command(
    name="rapid",
    topic=Topic.LUCK,
    aliases=("rapidfire",),
    summary="One shot, or several worse ones?",
    usage="[CHANCE]",
    parse=_parse_query,
    options=(PENALTY, SHOTS, DMG, HP),
    examples=(
        Example("rapid 70", "a verdict for this shot"),
        Example("rapid", "where rapid fire wins, for a kill and for damage"),
        Example("rapid 70 dmg=3-5 hp=5", "when one hit may not be enough"),
        Example("rapid penalty=30 shots=3", "another design"),
    ),
    needs_text=False,
)
