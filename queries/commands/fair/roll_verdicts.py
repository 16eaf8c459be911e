"""The `fair` queries about one or more dice, their results, and the presentation of those."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from oddsmith.engine.fairness.calibration import compute_wilson_interval
from oddsmith.engine.fairness.loaded_die import (
    DieTest,
    FaceCountTest,
    compute_die_test,
    compute_face_test,
    find_common_faces,
    merge_rare_faces,
)
from oddsmith.engine.fairness.mean_test import MeanTest, compute_mean_test
from oddsmith.engine.fairness.significance import SIGNIFICANCE_LEVEL
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.arrays import Floats, Ints
from oddsmith.engine.probability.clamping import export_probabilities, export_probability
from oddsmith.queries.commands.fair.presenter import DECISION_RULE, MAX_WIDE_TABLE_ROWS, format_p_value
from oddsmith.queries.importers.roll_logs.faces import TestedDie
from oddsmith.queries.importers.roll_logs.roll_log import CountedDie, RollLog
from oddsmith.queries.parsing.probabilities import format_input_probability
from oddsmith.queries.responses.answer import Answer, LazySequence, Suggestion, Table
from oddsmith.queries.responses.chart import BarPanel, Chart, Mark, Plot, Series
from oddsmith.queries.responses.findings import MAX_TABLE_ROWS
from oddsmith.queries.responses.formatting import (
    describe_frequency,
    format_count,
    format_inline_code,
    format_number,
    format_percent,
    format_probability,
    join_footer,
    join_with_limit,
    truncate_text,
)
from oddsmith.queries.responses.result import Measure, Summary

_MAX_EXTREME_FACES = 6


class DieVerdict(NamedTuple):
    """The test result of one die, with its rare faces pooled into one category."""

    name: str
    faces: Sequence[str]
    probabilities: Floats
    counts: Ints
    test: DieTest

    @property
    def roll_count(self) -> int:
        """The total number of rolls."""
        return int(self.counts.sum())

    @property
    def most_extreme_index(self) -> int:
        """The index of the face with the smallest p-value."""
        return int(self.test.face_p_values.argmin())

    def export_values(self) -> dict[str, Any]:
        """Return the die's statistics for `Answer.values`."""
        test = self.test
        return {
            "unfair": test.is_unfair,
            "verdict": test.verdict,
            "chi_square": test.chi_square,
            "freedom": len(self.faces) - 1,
            "p_value": export_probability(test.p.value),
            "margin": test.p.margin,
            "rolls": self.roll_count,
            "faces": list(self.faces),
            "counts": self.counts.tolist(),
            "expected": (self.probabilities * self.roll_count).tolist(),
            "face_p_values": export_probabilities(test.face_p_values),
            "detectable": test.detectable_probability and test.detectable_probability - test.fair_probability,
            "mean": test.mean and test.mean.observed,
            "expected_mean": test.mean and test.mean.expected,
            "mean_p_value": test.mean and export_probability(test.mean.p_value),
        }

    def format_headline(self) -> str:
        """Return the verdict as one sentence, with the smallest bias that the rolls could detect."""
        test, sample_size = self.test, format_count(self.roll_count, "roll")
        detectable_bias = self.describe_detectable_bias()
        if test.has_biased_mean:
            return f"This die looks loaded: {self.describe_evidence()}."
        if test.is_unfair:
            power_text = (
                f"could catch {detectable_bias}"
                if detectable_bias
                else "would miss a lesser bias of any size"
            )
            return f"This die looks loaded: {self.describe_evidence()} ({sample_size} {power_text})."
        if test.verdict == "no_sign":
            return f"No sign of loading in {sample_size}, which could have caught {detectable_bias}."
        if detectable_bias:
            return f"Too few rolls to tell: {sample_size} could only have caught {detectable_bias}."
        return f"Too few rolls to tell: {sample_size} could not have caught a bias of any size."

    def describe_detectable_bias(self) -> str:
        """Describe the smallest bias that these rolls could detect, or return "" if there is none."""
        if not self.test.detectable_probability:
            return ""
        return (
            f"a face rising from {format_input_probability(self.test.fair_probability, 3)} "
            f"to {format_input_probability(self.test.detectable_probability, 3)}"
        )

    def describe_mean(self) -> list[str]:
        """Return a sentence on the test of the mean, or no sentence if the mean was not tested."""
        if (mean := self.test.mean) is None or mean.p_value == 1:
            return []
        frequency = describe_frequency(mean.p_value)
        if self.test.has_biased_mean:
            return [f"An honest die's average is this far off {frequency}."]
        return [f"The average is {_format_means(mean)}: an honest die is this far off {frequency}."]

    def describe_evidence(self) -> str:
        """Describe the evidence of bias: the mean if it is biased, or else the most extreme face."""
        if self.test.mean and self.test.has_biased_mean:
            return f"its {format_count(self.roll_count, 'roll')} average {_format_means(self.test.mean)}"
        observed, expected = (
            self.counts[self.most_extreme_index] / self.roll_count,
            self.probabilities[self.most_extreme_index],
        )
        face = self.faces[self.most_extreme_index]
        return (
            f"its oddest face, {face}, came up {format_percent(observed)} of the time, "
            f"not {format_percent(expected)}"
        )

    def build_wide_table(self) -> Table:
        """Return the table of each face's observed count, expected count and p-value."""
        p_values = self.test.face_p_values.tolist()
        rows = LazySequence(
            lambda: [
                (*self._format_face_row(face), format_probability(p_value))
                for face, p_value in enumerate(p_values)
            ]
        )
        return Table(("Face", "Rolled", "Due", "Two-sided p"), rows)

    def build_table(self) -> Table:
        """Return the observed and expected counts of every face, or of the most extreme if there are many."""
        if len(self.faces) <= MAX_TABLE_ROWS:
            return Table(("Face", "Rolled", "Due"), list(map(self._format_face_row, range(len(self.faces)))))
        extreme_faces = self.test.face_p_values.argsort(kind="stable")[:_MAX_EXTREME_FACES].tolist()
        return Table(("Oddest", "Rolled", "Due"), list(map(self._format_face_row, extreme_faces)))

    def _format_face_row(self, face_index: int) -> tuple[str, str, str]:
        expected = self.probabilities.item(face_index) * self.roll_count
        return (
            self.faces[face_index],
            f"{self.counts.item(face_index):,}",
            format_number(expected, 1) if expected >= 0.05 else "<0.1",
        )

    def build_plot(self) -> Plot:
        """Return a plot of each face's observed frequency, with its 95% interval, and its probability."""
        is_numeric = all(face.lstrip("-").isdigit() for face in self.faces)
        x_values = np.array([int(face) for face in self.faces]) if is_numeric else np.arange(len(self.faces))
        interval = compute_wilson_interval(self.counts, self.roll_count)
        series = [
            Series(x_values, self.probabilities, "Honest", "bars", is_baseline=True),
            Series(
                x_values, self.counts / self.roll_count, "Yours, with 95% range", "points", interval=interval
            ),
        ]
        marks = (
            [Mark("Oddest", x=int(x_values[self.most_extreme_index]))]
            if self.test.is_unfair and not self.test.has_biased_mean
            else []
        )
        categories = [] if is_numeric else [_abbreviate_face(face) for face in self.faces]
        title = f"{self.name}: {format_count(self.roll_count, 'roll')}"
        return Plot(title, "Face", "Share of rolls", series, marks, categories=categories)


def compute_die_verdict(counted_die: CountedDie, dice_count: int, budget: Budget) -> DieVerdict:
    """Test `counted_die` within `budget`, as one of `dice_count` dice that share the false positive rate."""
    is_common = find_common_faces(counted_die.die.probabilities)
    faces = [face for face, is_kept in zip(counted_die.die.faces, is_common.tolist(), strict=True) if is_kept]
    if not is_common.all():
        faces.append("rarer")
    probabilities, counts = (
        merge_rare_faces(counted_die.die.probabilities, is_common),
        merge_rare_faces(counted_die.counts, is_common),
    )
    values, mean = counted_die.die.get_face_values(), None
    if values is not None and len(faces) > 2:
        mean = compute_mean_test(
            values, counted_die.die.probabilities, counted_die.counts, budget, dice_count
        )
    return DieVerdict(
        counted_die.name,
        faces,
        probabilities,
        counts,
        compute_die_test(probabilities, counts, budget, dice_count, mean),
    )


def _format_means(mean: MeanTest) -> str:
    decimals = 1 if abs(mean.observed - mean.expected) >= 1 else 2
    return (
        f"{format_number(mean.observed, decimals)}, against {format_number(mean.expected, decimals)} expected"
    )


def _abbreviate_face(face: str) -> str:
    # The full names of several symbols do not fit under the bars.
    return re.sub(r"(\w{4})\w+", r"\1", face) if len(face) > 8 else face


_VERDICT_LABELS = {"unfair": "loaded", "no_sign": "no sign", "too_few": "too few"}
_MAX_CHART_PANELS = 3


class RollsQuery(NamedTuple):
    """A goodness-of-fit test of each die in `log`."""

    log: RollLog
    suggestions: Sequence[Suggestion] = ()
    # Only inline data can be swept, since a log is expensive to parse again.
    is_inline: bool = False

    def compute(self, budget: Budget) -> RollsResult:
        """Test every die in the log within `budget`."""
        dice = self.log.dice
        return RollsResult(
            self, [compute_die_verdict(counted_die, len(dice), budget) for counted_die in dice]
        )


class RollsResult(NamedTuple):
    """The verdict on each die of a `RollsQuery`."""

    query: RollsQuery
    dice: Sequence[DieVerdict]

    def export_values(self) -> dict[str, Any]:
        """Return the statistics of the only die, or the combined verdict and those of each die."""
        if len(self.dice) == 1:
            return self.dice[0].export_values()
        verdicts = {die.test.verdict for die in self.dice}
        return {
            "unfair": "unfair" in verdicts,
            "verdict": next(verdict for verdict in ("unfair", "too_few", "no_sign") if verdict in verdicts),
            "rolls": sum(die.roll_count for die in self.dice),
            "each": [{"name": die.name, **die.export_values()} for die in self.dice],
        }

    def summarize(self) -> Summary | None:
        """Return the p-value for a sweep, or None if the rolls came from a log."""
        if not self.query.is_inline:
            return None
        p_value_measure = Measure("By luck", self.dice[0].test.p.value)
        return Summary("The chance of such uneven rolls from an honest die", [p_value_measure])

    def present(self) -> Answer:
        """Return the answer for one die or for several."""
        return (
            self._present_single_die(self.dice[0]) if len(self.dice) == 1 else self._present_multiple_dice()
        )

    def _format_footer(self, rule: str) -> str:
        log = self.query.log
        die_descriptions = list(dict.fromkeys(counted_die.die.description for counted_die in log.dice))
        rolls = format_count(sum(die.roll_count for die in self.dice), "roll")
        return join_footer(join_with_limit(4, die_descriptions), rolls, log.description, rule)

    def _present_single_die(self, die: DieVerdict) -> Answer:
        uniformity_text = "No rolls could be more even."
        if die.test.p.value < 1:
            uniformity_text = f"An honest die is this uneven {format_p_value(die.test.p)}."
        evidence = (
            die.describe_mean() if die.test.has_biased_mean else [uniformity_text, *die.describe_mean()]
        )
        return Answer(
            headline=die.format_headline(),
            tables=[die.build_table()],
            wide_tables=[die.build_wide_table()] if len(die.faces) <= MAX_WIDE_TABLE_ROWS else (),
            notes=[*evidence, *self.query.log.notes],
            reading=self._format_footer(DECISION_RULE),
            values=self.export_values(),
            chart=Chart(
                f"How often each face came up. {die.format_headline()}",
                LazySequence(lambda: [die.build_plot()]),
            ),
            show_chart=len(die.faces) > MAX_TABLE_ROWS,
            suggestions=self.query.suggestions,
        )

    def _present_multiple_dice(self) -> Answer:
        ranked_dice = sorted(self.dice, key=lambda die: (not die.test.is_unfair, die.test.p.value))
        displayed_dice = self.dice if len(self.dice) <= MAX_TABLE_ROWS else ranked_dice[:MAX_TABLE_ROWS]
        headline = _format_multiple_dice_headline(ranked_dice)
        notes = []
        if len(self.dice) > _MAX_CHART_PANELS:
            notes.append(f"The chart shows the {_MAX_CHART_PANELS} most uneven.")
        truncation_notes = (
            [f"These are the {len(displayed_dice)} most uneven."]
            if len(displayed_dice) < len(self.dice)
            else []
        )
        return Answer(
            headline=headline,
            tables=[Table(("Die", "Rolls", "Verdict"), [_format_die_row(die)[:3] for die in displayed_dice])],
            wide_tables=[
                Table(
                    ("Die", "Rolls", "Verdict", "This uneven", "Could catch"),
                    list(map(_format_die_row, self.dice)),
                )
            ],
            notes=[*notes, *self.query.log.notes],
            narrow_notes=truncation_notes,
            reading=self._format_footer("if all are honest, any of them is accused at most 1 time in 20"),
            values=self.export_values(),
            chart=Chart(
                f"How often each face came up, for the most uneven dice. {headline}",
                [die.build_plot() for die in ranked_dice[:_MAX_CHART_PANELS]],
            ),
            suggestions=self.query.suggestions,
        )


def _format_die_row(die: DieVerdict) -> tuple[str, ...]:
    p_value = die.test.p
    p_value_text = (
        f"{format_probability(p_value.value)} ±{max(p_value.margin * 100, 0.1):.1f}"
        if p_value.draws
        else format_probability(p_value.value)
    )
    detectable_bias = die.describe_detectable_bias().removeprefix("a face rising from ") or "nothing"
    return die.name, f"{die.roll_count:,}", _VERDICT_LABELS[die.test.verdict], p_value_text, detectable_bias


def _format_multiple_dice_headline(dice: Sequence[DieVerdict]) -> str:
    unfair_names = [format_inline_code(die.name, 24) for die in dice if die.test.is_unfair]
    inconclusive_count = sum(die.test.verdict == "too_few" for die in dice)
    if len(unfair_names) == 1:
        return f"Of {len(dice)} dice, {unfair_names[0]} looks loaded: {dice[0].describe_evidence()}."
    if unfair_names:
        return f"Of {len(dice)} dice, {join_with_limit(4, unfair_names)} look loaded."
    if inconclusive_count == len(dice):
        return f"None of the {len(dice)} dice looks loaded, but each has too few rolls to tell."
    if inconclusive_count:
        return (
            f"None of the {len(dice)} dice looks loaded, "
            f"but for {inconclusive_count} the rolls are too few to tell."
        )
    return f"No sign of loading in any of the {len(dice)} dice."


class FaceCountsQuery(NamedTuple):
    """A test of the `counts` of some faces of `die` in `roll_count` rolls."""

    die: TestedDie
    # Keyed by the face's index in `die.faces`.
    counts: Mapping[int, int]
    roll_count: int

    def compute(self, budget: Budget) -> _FaceCountsResult:
        """Test the count of each face within `budget`."""
        faces = [
            _CountedFace(
                self.die.faces[face],
                count,
                compute_face_test(self.die.probabilities, face, count, self.roll_count, budget),
            )
            for face, count in budget.iter_scattered(list(self.counts.items()))
        ]
        return _FaceCountsResult(self, sorted(faces, key=lambda face: (face.test.p_value, face.test.tail)))


class _CountedFace(NamedTuple):
    name: str
    observed_count: int
    test: FaceCountTest


class _FaceCountsResult(NamedTuple):
    query: FaceCountsQuery
    # In ascending order of p-value.
    faces: Sequence[_CountedFace]

    @property
    def is_unfair(self) -> bool:
        """Whether the most extreme count is statistically significant."""
        return self.faces[0].test.p_value <= SIGNIFICANCE_LEVEL

    def export_values(self) -> dict[str, Any]:
        """Return the counts and their tail probabilities for `Answer.values`."""
        return {
            "unfair": self.is_unfair,
            "p_value": export_probability(self.faces[0].test.p_value),
            "rolls": self.query.roll_count,
            "faces": [face.name for face in self.faces],
            "counts": [face.observed_count for face in self.faces],
            "expected": [face.test.expected for face in self.faces],
            "tails": [export_probability(face.test.tail) for face in self.faces],
        }

    def summarize(self) -> Summary:
        """Return the tail probability of the most extreme count, for a sweep."""
        return Summary(
            "The chance of so odd a count from an honest die", [Measure("By luck", self.faces[0].test.tail)]
        )

    def present(self) -> Answer:
        """Return the answer, which leads with the most extreme count."""
        die, _, roll_count = self.query
        most_extreme, displayed_faces = self.faces[0], self.faces[:MAX_TABLE_ROWS]
        direction = (
            "or more" if most_extreme.observed_count >= most_extreme.test.expected - 1e-9 else "or fewer"
        )
        count_text = {0: "no", roll_count: "only"}.get(
            most_extreme.observed_count, f"{most_extreme.observed_count:,} {direction}"
        )
        event = f"{count_text} {most_extreme.name}s in {format_count(roll_count, 'roll')}"
        headline = f"An honest {die.name} gives {event} {describe_frequency(most_extreme.test.tail)}."
        verdict = "That is no proof of loading, as any face may stand out. List all the rolls to test more."
        if self.is_unfair:
            verdict = "This die looks loaded, even allowing that some face always stands out."
        rows = [
            (
                truncate_text(face.name, 10),
                f"{face.observed_count:,}",
                format_number(face.test.expected, 1),
                format_percent(face.test.tail),
            )
            for face in displayed_faces
        ]
        frequencies = {
            "Yours": [face.observed_count / roll_count for face in displayed_faces],
            "Honest": [face.test.expected / roll_count for face in displayed_faces],
        }
        bars = BarPanel(
            f"{die.name}: share of {format_count(roll_count, 'roll')}",
            [face.name for face in displayed_faces],
            frequencies,
        )
        return Answer(
            headline=headline,
            tables=[Table(("Face", "Rolled", "Due", "By luck"), rows)],
            notes=[verdict],
            reading=join_footer(die.description, "honest dice are accused at most 1 time in 20"),
            values=self.export_values(),
            chart=Chart(f"How often each face came up. {headline}", [bars]),
        )
