"""The `fair` query about shots, its result, and the presentation of that."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from oddsmith.engine.fairness.calibration import (
    Calibration,
    ProbabilityGroup,
    ShotTally,
    build_tally,
    compute_calibration,
    compute_wilson_interval,
)
from oddsmith.engine.fairness.serial_correlation import SerialCorrelationTest, compute_serial_correlation_test
from oddsmith.engine.fairness.significance import SIGNIFICANCE_LEVEL
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.clamping import export_probability
from oddsmith.queries.commands.fair.presenter import DECISION_RULE, MAX_WIDE_TABLE_ROWS, format_p_value
from oddsmith.queries.importers.roll_logs.shot_log import ShotLog
from oddsmith.queries.parsing.probabilities import format_input_probability, format_percentage_points
from oddsmith.queries.responses.answer import Answer, LazySequence, Suggestion, Table
from oddsmith.queries.responses.chart import Chart, Mark, Plot, Series
from oddsmith.queries.responses.findings import MAX_TABLE_ROWS
from oddsmith.queries.responses.formatting import (
    describe_frequency,
    format_count,
    format_number,
    format_percent,
    format_probability,
    join_footer,
)
from oddsmith.queries.responses.result import Measure, Summary

_MAX_REPORTED_P_VALUE = 0.2


class ShotsQuery(NamedTuple):
    """A calibration test of the shots in `log`. `prior` is the prior probability of no bias."""

    log: ShotLog
    # Whether the log's rows are single shots, in the order of firing.
    is_ordered: bool
    prior: float
    suggestions: Sequence[Suggestion] = ()
    # Only inline data can be swept, since a log is expensive to parse again.
    is_inline: bool = False

    def compute(self, budget: Budget) -> ShotsResult:
        """Test the calibration within `budget`, and the serial correlation if the shots are ordered."""
        log = self.log
        has_shots = log.shots > 0
        tally = build_tally(log.probabilities[has_shots], log.shots[has_shots], log.hits[has_shots])
        streaks = (
            compute_serial_correlation_test(log.probabilities[has_shots], log.hits[has_shots] > 0)
            if self.is_ordered
            else None
        )
        return ShotsResult(self, tally, streaks, compute_calibration(tally, streaks, budget))


class ShotsResult(NamedTuple):
    """The calibration and serial correlation tests of a `ShotsQuery`."""

    query: ShotsQuery
    tally: ShotTally
    streaks: SerialCorrelationTest | None
    test: Calibration

    def export_values(self) -> dict[str, Any]:
        """Return the test statistics for `Answer.values`."""
        tally, streaks, test = self.tally, self.streaks, self.test
        bins = tally.merge_into_bins()
        low, high = compute_wilson_interval(bins.hits, bins.shots)
        posterior = test.compute_fair_posterior(self.query.prior)
        return {
            "unfair": test.is_unfair,
            "verdict": test.verdict,
            "p_value": export_probability(test.p_value),
            "shots": int(tally.shots.sum()),
            "hits": int(tally.hits.sum()),
            "expected": tally.expected_hits,
            "overall": {"p_value": export_probability(test.overall)},
            "groups": [_export_group_values(group) for group in test.groups],
            "bins": [
                dict(zip(("chance", "shots", "hits", "low", "high"), row, strict=True))
                for row in zip(*(column.tolist() for column in (*bins, low, high)), strict=True)
            ],
            "streaks": streaks
            and {
                "correlation": streaks.correlation,
                "p_value": export_probability(streaks.p.value),
                "margin": streaks.p.margin,
            },
            "bias": test.bias and {"mean": test.bias.mean, "low": test.bias.low, "high": test.bias.high},
            "honest": posterior and export_probability(posterior),
            "detectable": test.largest_detectable,
            "detectable_rise": test.detectable[0],
            "detectable_fall": test.detectable[1],
        }

    def summarize(self) -> Summary | None:
        """Return the p-value for a sweep, or None if the shots came from a log."""
        if not self.query.is_inline:
            return None
        return Summary(
            "The chance of such odd results from an honest game", [Measure("By luck", self.test.p_value)]
        )

    def present(self) -> Answer:
        """Return the answer: the verdict, the hit rate at each probability, and a calibration chart."""
        query, tally, streaks, test = self
        bins = tally.merge_into_bins()
        shots, hits, expected = int(tally.shots.sum()), int(tally.hits.sum()), tally.expected_hits
        headline = _format_headline(test, streaks, shots, hits, expected)
        notes = [*_format_test_notes(test, streaks, hits, expected), *_format_bias_notes(test, query.prior)]
        notes += query.log.notes
        if streaks and streaks.p.value < SIGNIFICANCE_LEVEL and streaks.correlation > 0:
            notes.append("If the log was sorted, its streaks mean nothing: ask again with `sorted`.")
        streak_remark = "" if streaks else "streaks not tested"
        return Answer(
            headline=headline,
            tables=[_build_table(tally if len(tally.probabilities) <= MAX_TABLE_ROWS else bins)],
            wide_tables=[_build_wide_table(test.groups)] if len(test.groups) <= MAX_WIDE_TABLE_ROWS else (),
            notes=notes,
            reading=join_footer(
                format_count(shots, "shot"), query.log.description, streak_remark, DECISION_RULE
            ),
            values=self.export_values(),
            chart=Chart(
                f"How often shots really hit, against the chance shown. {headline}",
                LazySequence(lambda: [_build_plot(bins, test)]),
            ),
            show_chart=len(bins.probabilities) > 2,
            suggestions=query.suggestions,
        )


def _build_plot(bins: ShotTally, test: Calibration) -> Plot:
    interval = compute_wilson_interval(bins.hits, bins.shots)
    series = [
        Series([0, 1], [0, 1], "Honest", is_baseline=True),
        Series(
            bins.probabilities, bins.hits / bins.shots, "Yours, with 95% range", "points", interval=interval
        ),
    ]
    marks = []
    if test.tests.get("groups", 1) <= test.level:
        marks.append(
            Mark(
                f"Oddest: {format_input_probability(test.most_significant_group.probability)}",
                x=test.most_significant_group.probability,
            )
        )
    return Plot("Shown against real, in 5% bins", "Chance shown", "Really hit", series, marks, "chance")


def _format_test_notes(
    test: Calibration, streaks: SerialCorrelationTest | None, hits: int, expected: float
) -> list[str]:
    deviation_text = ""
    if test.overall < 1 and "impossible" not in test.tests:
        deviation_text = f"; luck strays that far {describe_frequency(test.overall)}"
    notes = [f"Hits: {hits:,}, against {format_number(expected, 1)} due{deviation_text}."]
    if 0 < test.tests.get("groups", 1) <= _MAX_REPORTED_P_VALUE:
        extreme_probability = format_input_probability(test.most_significant_group.probability)
        notes.append(
            f"Oddest: the {extreme_probability} shots. "
            f"Luck makes some group this odd {describe_frequency(test.tests['groups'])}."
        )
    return notes + ([_format_streak_note(streaks)] if streaks else [])


def _export_group_values(group: ProbabilityGroup) -> dict[str, Any]:
    probability, shots, hits, tail, p_value, q_value = group
    return {
        "chance": probability,
        "shots": shots,
        "hits": hits,
        "tail": export_probability(tail),
        "p_value": export_probability(p_value),
        "q_value": q_value and export_probability(q_value),
    }


def _format_headline(
    test: Calibration, streaks: SerialCorrelationTest | None, shots: int, hits: int, expected: float
) -> str:
    rise, fall = test.detectable
    kind = "a bias" if rise and fall else "a rise" if rise else "a fall"
    detectable_bias = f"{kind} of {format_percentage_points(test.largest_detectable or 0.0, 1)}"
    sample_size = format_count(shots, "shot")
    if test.verdict == "unfair":
        power_text = (
            f"could catch {detectable_bias}" if rise or fall else "would miss a lesser bias of any size"
        )
        return (
            f"This looks rigged: "
            f"{_describe_evidence(test, streaks, shots, hits, expected)} ({sample_size} {power_text})."
        )
    if test.verdict == "no_sign":
        return f"No sign of rigging in {sample_size}, which could have caught {detectable_bias} or more."
    if rise or fall:
        return f"Too few shots to tell: {sample_size} could only have caught {detectable_bias} or more."
    return f"Too few shots to tell: {sample_size} could not have caught a bias of any size."


def _describe_evidence(
    test: Calibration, streaks: SerialCorrelationTest | None, shots: int, hits: int, expected: float
) -> str:
    significant_tests = {name for name, p_value in test.tests.items() if p_value <= test.level}
    if "impossible" in significant_tests:
        probability = next(group.probability for group in test.groups if not group.p_value)
        return "a 100% shot missed" if probability else "a 0% shot hit"
    if "groups" in significant_tests:
        most_extreme = test.most_significant_group
        if "overall" not in significant_tests or most_extreme.p_value < test.overall:
            return (
                f"the {format_input_probability(most_extreme.probability)} shots "
                f"hit {describe_frequency(most_extreme.hits / most_extreme.shots)}"
            )
    if "overall" in significant_tests:
        return f"the shots hit {describe_frequency(hits / shots)}, not {format_percent(expected / shots)}"
    assert streaks is not None
    return f"hits and misses {'come in streaks' if streaks.correlation > 0 else 'take turns'} too much"


def _format_streak_note(streaks: SerialCorrelationTest) -> str:
    if streaks.p.value > _MAX_REPORTED_P_VALUE:
        return "Streaks: nothing unusual."
    amount = "more" if streaks.correlation > 0 else "fewer"
    return f"Streaks: {amount} than usual. Luck does that {format_p_value(streaks.p)}."


def _format_bias_notes(test: Calibration, prior: float) -> list[str]:
    if test.bias is None or "impossible" in test.tests:
        return []
    mean, low, high = (f"{change * 100:+z.1f}" for change in test.bias[:3])
    return [
        f"Any bias across all shots is about {mean} points (95% sure: {low} to {high}). "
        f"If you were {format_input_probability(prior)} sure there is none, "
        f"now be {format_percent(test.bias.compute_fair_posterior(prior))} sure."
    ]


def _build_table(tally: ShotTally) -> Table:
    rows = [
        (format_input_probability(probability, 3), f"{hits:,}/{shots:,}", format_percent(hits / shots))
        for probability, shots, hits in zip(*(column.tolist() for column in tally), strict=True)
    ]
    return Table(("Shown", "Hits", "Really"), rows)


def _build_wide_table(groups: Sequence[ProbabilityGroup]) -> Table:
    rows = [
        (
            format_input_probability(group.probability),
            f"{group.hits:,}/{group.shots:,}",
            format_percent(group.hits / group.shots),
            format_probability(group.tail),
            format_probability(group.p_value),
            "too few" if group.q_value is None else format_probability(group.q_value),
        )
        for group in groups
    ]
    return Table(("Shown", "Hits", "Really", "One-sided p", "Two-sided p", "Adjusted q"), rows)
