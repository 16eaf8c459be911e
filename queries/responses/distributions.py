"""The headline, table, values and chart of a distribution, shared by the commands that display one."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from oddsmith.engine.probability.arrays import Ints
from oddsmith.engine.probability.clamping import clamp_probability
from oddsmith.engine.probability.distribution import Distribution
from oddsmith.engine.probability.operators import RELATIONS
from oddsmith.queries.responses.answer import Answer, LazySequence, Table
from oddsmith.queries.responses.chart import Chart, Mark, Plot, Series
from oddsmith.queries.responses.formatting import (
    choose_round_step,
    format_number,
    format_percent,
    join_footer,
)
from oddsmith.queries.responses.result import Measure, Summary

VIEW_LABELS = {"exactly": "exactly", "atleast": "at least", "atmost": "at most"}
DEFAULT_VIEWS = ("exactly", "atleast")
_MAX_BAR_COUNT = 700
# The tail of an unbounded roll is listed while the relative error of its probabilities is below this.
_MAX_RELATIVE_ERROR = 1e-3
_TARGET_ROW_COUNT, _MAX_COMPLETE_ROW_COUNT = 12, 16


def build_distribution_answer(
    name: str,
    distribution: Distribution,
    footer: str,
    views: Sequence[str] = DEFAULT_VIEWS,
    *,
    show_chart: bool = False,
) -> Answer:
    """Return the complete answer for `distribution`, which the headline calls `name`."""
    values = export_distribution_values(distribution)
    mean, (low, high) = values["mean"], values["range_90"]
    if low == high and distribution.low == distribution.high:
        return Answer(f"{name} is always {format_number(distribution.low)}.", footer, values)
    headline = f"{name} averages {format_number(mean)}; 9 rolls in 10 land from {low:,} to {high:,}."
    if (low, high) == (values["min"], values["max"]) or low == high:
        headline = f"{name} averages {format_number(mean)}."
    return Answer(
        headline=headline,
        reading=footer,
        tables=LazySequence(lambda: [build_at_least_table(distribution)]),
        notes=LazySequence(lambda: [_describe_statistics(distribution, values)]),
        chart=build_distribution_chart(name, distribution, views, headline, mean=mean),
        show_chart=show_chart,
        values=values,
    )


def summarize_distribution(distribution: Distribution) -> Summary:
    """Return a summary with the mean and standard deviation of `distribution`."""
    mean, sd = distribution.compute_mean_and_sd()
    return Summary("The average", [Measure("Average", mean, "number"), Measure("±", sd, "number")])


def _describe_statistics(distribution: Distribution, values: dict[str, Any]) -> str:
    mode_text = _describe_modes(
        values["most_likely"], clamp_probability(distribution.probabilities.max()), distribution
    )
    return join_footer(
        f"Range: {describe_range(distribution)}", mode_text, f"spread ±{format_number(values['sd'])}"
    )


def export_summary_statistics(distribution: Distribution) -> dict[str, Any]:
    """Return the mean, standard deviation, bounds and 90% range of `distribution`, for `Answer.values`."""
    mean, sd = distribution.compute_mean_and_sd()
    low, high = distribution.low, distribution.high
    return {
        "mean": mean,
        "sd": sd,
        "min": None if math.isinf(low) else int(low),
        "max": None if math.isinf(high) else int(high),
        "range_90": list(distribution.compute_central_interval(0.9)),
    }


def export_distribution_values(distribution: Distribution) -> dict[str, Any]:
    """Return the summary statistics, modes and pmf of `distribution`, for `Answer.values`."""
    values = export_summary_statistics(distribution)
    values["most_likely"] = distribution.find_modes()
    values["pmf"] = distribution.drop_imprecise_outcomes(_MAX_RELATIVE_ERROR).to_dict()
    return values


def describe_range(distribution: Distribution) -> str:
    """Return the range of `distribution` as text, such as "3 to 18" or "1 and up"."""
    low, high = distribution.low, distribution.high
    if math.isinf(low):
        return "any number" if math.isinf(high) else f"{int(high):,} or less"
    return f"{int(low):,} and up" if math.isinf(high) else f"{int(low):,} to {int(high):,}"


def _describe_modes(modes: list[int], probability: float, distribution: Distribution) -> str:
    if len(modes) == len(distribution.outcomes):
        return "all equally likely"
    if len(modes) == 1:
        return f"most likely {modes[0]:,} ({format_percent(probability)})"
    if len(modes) == 2:
        return f"most likely {modes[0]:,} or {modes[1]:,} ({format_percent(probability)} each)"
    count_prefix = "" if modes[-1] - modes[0] + 1 == len(modes) else f"{len(modes):,} results from "
    return f"most likely {count_prefix}{modes[0]:,} to {modes[-1]:,} ({format_percent(probability)} each)"


def select_table_outcomes(distributions: Sequence[Distribution]) -> Ints:
    """Return the outcomes for a table of `distributions`: all if few, else round numbers in the bulk."""
    if len(distributions) == 1 and len(distributions[0].outcomes) <= _MAX_COMPLETE_ROW_COUNT:
        return distributions[0].outcomes
    quantiles = [
        quantile
        for distribution in distributions
        for quantile in distribution.compute_quantiles((0.005, 0.995))
    ]
    low, high = min(quantiles), max(quantiles)
    step = int(choose_round_step((high - low + 1) / _TARGET_ROW_COUNT, is_integer=True))
    return np.arange(low + -low % step, high + 1, step)


def build_at_least_table(distribution: Distribution, header: str = "Roll") -> Table:
    """Return a table of the "at least" and "exactly" probabilities of `distribution`."""
    targets = select_table_outcomes([distribution])
    rows = [[str(target)] for target in targets.tolist()]
    probabilities = np.array((distribution.compute_at_least(targets), distribution.compute_pmf(targets))).T
    return Table([header, "At least", "Exactly"], rows, 0, probabilities)


def build_distribution_chart(
    name: str,
    distribution: Distribution,
    views: Sequence[str],
    headline: str,
    *,
    mean: float | None = None,
    highlight: tuple[str, int, float] | None = None,
) -> Chart:
    """Return a chart of `distribution` with a panel for each of `views`.

    `highlight` is a (relation, target, probability) tuple, which is marked in place of `mean`.
    """
    panels = LazySequence(lambda: _build_panels(name.replace("`", ""), distribution, views, mean, highlight))
    return Chart(f"Bar chart of the chance of each result. {headline}", panels)


def _build_panels(
    name: str,
    distribution: Distribution,
    views: Sequence[str],
    mean: float | None,
    highlight: tuple[str, int, float] | None,
) -> list[Plot]:
    bulk = distribution.trim_tails()
    outcomes = bulk.outcomes
    marks = [Mark(f"average {format_number(mean)}", x=mean)] if mean is not None else []
    if highlight:
        relation, target, probability = highlight
        margin = int(outcomes[-1] - outcomes[0]) + 2
        is_nearby = outcomes[0] - margin <= target <= outcomes[-1] + margin
        marks = [Mark(f"{relation} {target}: {format_percent(probability)}", x=target)] if is_nearby else []
    panels = []
    for view in views:
        targets, probabilities = outcomes, bulk.probabilities
        if view != "exactly":
            targets = np.arange(outcomes[0], outcomes[-1] + 1, bulk.span // _MAX_BAR_COUNT + 1)
            probabilities = (
                distribution.compute_at_most(targets)
                if view == "atmost"
                else distribution.compute_at_least(targets)
            )
        series = Series(
            targets, probabilities, "", "bars", highlight and RELATIONS[highlight[0]](targets, highlight[1])
        )
        panels.append(Plot(f"{name}: {VIEW_LABELS[view]} this", "Result", "Chance", [series], marks))
    return panels
