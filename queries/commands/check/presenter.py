"""The values, summary and answer of one check, and of a comparison of two."""

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from oddsmith.config.entries import normalize_name
from oddsmith.engine.probability.clamping import export_probability
from oddsmith.queries.catalog.checks.binding import BoundCheck, CheckOdds
from oddsmith.queries.catalog.checks.labels import is_abbreviation
from oddsmith.queries.catalog.checks.schema import Check
from oddsmith.queries.catalog.checks.setups import CheckSetup
from oddsmith.queries.responses.answer import Answer, Table
from oddsmith.queries.responses.chart import BarPanel, Chart
from oddsmith.queries.responses.comparison import find_best_indices, format_verdict
from oddsmith.queries.responses.distributions import (
    DEFAULT_VIEWS,
    build_at_least_table,
    build_distribution_chart,
    describe_range,
    export_distribution_values,
)
from oddsmith.queries.responses.formatting import (
    describe_frequency,
    format_inline_code,
    format_number,
    format_percent,
    format_probability,
    join_footer,
    join_with_conjunction,
)
from oddsmith.queries.responses.result import Measure, Summary

_MAX_FIGURE_TABLES = 2


class CheckResult(NamedTuple):
    """The computed probabilities of one check."""

    setup: CheckSetup
    bound_check: BoundCheck
    odds: CheckOdds

    @property
    def score(self) -> float:
        """The probability of success, or of the best outcome if the check defines no success."""
        return next(iter(self.odds.outcomes.values())) if self.odds.success is None else self.odds.success

    @property
    def subject(self) -> str:
        """The description of `score` in a summary."""
        check = self.setup.check
        return "The chance to succeed" if check.successes else f"The chance of {check.ranking[0]}"

    @property
    def means(self) -> dict[str, float]:
        """The mean of each of the check's numeric `figures`, by name."""
        return {name: figure.compute_mean_and_sd()[0] for name, figure in self.odds.figures.items()}

    @property
    def primary_figure(self) -> str | None:
        """The name of the figure that is the answer, if the check has figures and defines no success."""
        return None if self.setup.check.successes else next(iter(self.odds.figures), None)

    @property
    def title_parts(self) -> list[str]:
        """The game and its settings, for a chart's title."""
        return [self.setup.check.title, *self.setup.format_arguments()]

    def export_values(self) -> Mapping[str, Any]:
        """Return the probabilities of the outcomes, the flags and success, and the figures' distributions."""
        outcomes, flags, success, figures = self.odds
        values: dict[str, Any] = {
            "outcomes": {name: export_probability(probability) for name, probability in outcomes.items()},
            "flags": {name: export_probability(probability) for name, probability in flags.items()},
            "success": None if success is None else export_probability(success),
        }
        if figures:
            values["figures"] = {name: export_distribution_values(figure) for name, figure in figures.items()}
        return values

    def summarize(self) -> Summary:
        """Return the measures for sweeps and comparisons, with the primary one first."""
        check, outcomes = self.setup.check, self.odds.outcomes
        measures = [Measure("Succeed" if check.successes else check.ranking[0], self.score)]
        means = [Measure(name, mean, "number") for name, mean in self.means.items()]
        if self.primary_figure:
            return Summary(f"The average {self.primary_figure}", means, query_parts=self.title_parts)
        measures += means
        if len(check.successes) > 1:
            measures += [Measure(name, outcomes[name]) for name in check.ranking[: len(check.successes)]]
        return Summary(
            self.subject,
            measures,
            outcome_probabilities=outcomes,
            favorable_outcomes=check.successes,
            query_parts=self.title_parts,
        )

    def present(self) -> Answer:
        """Return the answer, with tables and a chart of the outcomes or of the primary figure."""
        outcomes, flags, _, figures = self.odds
        headline = self._format_headline()
        tables = [
            Table(
                [header, "Chance"],
                [
                    [name, format_percent(probability)]
                    for name, probability in probabilities.items()
                    if probability
                ],
            )
            for header, probabilities in (("Outcome", outcomes), ("With any of them", flags))
            if any(probabilities.values())
        ]
        notes = [
            f"{name}: {format_number(mean)} on average, range {describe_range(figures[name])}."
            for name, mean in self.means.items()
        ]
        if primary_figure := self.primary_figure:
            tables += self._build_figure_tables()
            name = f"{self.setup.check.title}, {primary_figure}"
            chart = build_distribution_chart(
                name, figures[primary_figure], DEFAULT_VIEWS, headline, mean=self.means[primary_figure]
            )
        else:
            chart = _build_outcome_chart(", ".join(self.title_parts), [""], [self], headline)
        return Answer(
            headline, _format_footer([self]), self.export_values(), tables, notes=notes, chart=chart
        )

    def _build_figure_tables(self) -> list[Table]:
        """Return tables of the first non-constant figures, omitting any that duplicates an earlier one."""
        tables: dict[tuple[str, ...], Table] = {}
        for name, figure in self.odds.figures.items():
            if figure.low < figure.high:
                tables.setdefault(
                    tuple(map(format_number, figure.compute_mean_and_sd())),
                    build_at_least_table(figure, name),
                )
        return list(tables.values())[:_MAX_FIGURE_TABLES]

    def _format_headline(self) -> str:
        outcomes, flags, success, _ = self.odds
        title, probabilities = self.setup.check.title, outcomes | flags
        if success is not None:
            requested = [
                f"{name}: {format_probability(probabilities[name])}"
                for name in self._list_requested_outcomes()
            ]
            parenthetical = f" ({'; '.join(requested)})" if requested else ""
            return f"{title}: you succeed {describe_frequency(success)}{parenthetical}."
        if figure := self.primary_figure:
            return f"{title}: {figure} averages {format_number(self.means[figure])}."
        mode = max(outcomes, key=outcomes.__getitem__)
        return f"{title}: most likely {mode}, {describe_frequency(outcomes[mode])}."

    def _list_requested_outcomes(self) -> list[str]:
        """Return the outcomes and flags that the label refers to, as `crit` refers to a critical."""
        words = [word for word in normalize_name(self.setup.label).split() if word != "success"]
        return [
            name
            for name in (*self.odds.outcomes, *self.odds.flags)
            if words
            and all(
                any(is_abbreviation(word, part) for part in normalize_name(name).split()) for word in words
            )
        ]


def _format_footer(results: Sequence[CheckResult]) -> str:
    setups = [result.setup for result in results]
    checks = [setup.check for setup in setups]
    parts = [
        " vs ".join(setup.canonical_text for setup in setups),
        *(f"label {format_inline_code(setup.label)}" for setup in setups if setup.label),
        *(check.edition for check in checks),
        *(
            f"succeeding is {join_with_conjunction(check.successes, 'or')}"
            for check in checks
            if _has_custom_successes(check)
        ),
        *(source for result in results for source in result.bound_check.list_footer_notes()),
    ]
    return join_footer(*dict.fromkeys(parts))


def _has_custom_successes(check: Check) -> bool:
    """Return whether `check` counts outcomes other than `success` as a success."""
    return check.successes not in ((), ("success",))


def _build_outcome_rows(results: Sequence[CheckResult]) -> dict[str, list[float]]:
    """Map each outcome and flag that is possible in any of `results` to its probability in each."""
    all_odds = [result.odds for result in results]
    outcomes = dict.fromkeys(name for check_odds in all_odds for name in check_odds.outcomes)
    flags = dict.fromkeys(name for check_odds in all_odds for name in check_odds.flags)
    rows = {name: [check_odds.outcomes.get(name, 0.0) for check_odds in all_odds] for name in outcomes} | {
        f"with {name}": [check_odds.flags.get(name, 0.0) for check_odds in all_odds] for name in flags
    }
    return {name: probabilities for name, probabilities in rows.items() if any(probabilities)}


def _build_outcome_chart(
    title: str, labels: Sequence[str], results: Sequence[CheckResult], headline: str
) -> Chart:
    rows = _build_outcome_rows(results)
    probabilities = {label: [row[index] for row in rows.values()] for index, label in enumerate(labels)}
    success_indexes = [index for index, name in enumerate(rows) if name in results[0].setup.check.successes]
    bars = BarPanel(
        title, list(rows), probabilities, success_indexes if success_indexes and len(labels) == 1 else None
    )
    return Chart(f"The chance of each outcome. {headline}", [bars])


class _Criterion(NamedTuple):
    """One criterion by which the choices are compared."""

    # The predicate of the sentence about a choice: "gives critical {} of the time".
    predicate_template: str
    scores: Sequence[float]
    format_score: Callable[[float], str] = format_percent

    @property
    def best_index(self) -> int | None:
        """The index of the best choice, or None for a tie."""
        best = find_best_indices(self.scores)
        return best[0] if len(best) == 1 else None


class CheckComparison(NamedTuple):
    """The comparison of the results of two checks."""

    results: Sequence[CheckResult]

    def export_values(self) -> Mapping[str, Any]:
        """Return the name and the values of each choice."""
        pairs = zip(self._build_choice_names(), self.results, strict=True)
        return {"choices": [{"name": name, **result.export_values()} for name, result in pairs]}

    def summarize(self) -> Summary:
        """Return the primary measure of each choice, with the deciding criterion as the tie-breaker."""
        first, criteria = self.results[0], self._list_criteria()
        deciding = next(
            (criterion for criterion in criteria if criterion.best_index is not None), criteria[0]
        )
        figure = self._get_primary_figure()
        measures = [
            Measure(name, score, "number") if figure else Measure(name, score)
            for name, score in zip(self._build_choice_names(), criteria[0].scores, strict=True)
        ]
        subject = f"The average {figure}" if figure else first.subject
        return Summary(
            subject, measures, True, query_parts=self._list_title_parts(), tie_breakers=deciding.scores
        )

    def present(self) -> Answer:
        """Return the answer, with the outcomes of both choices in one table and one chart."""
        names, headline = self._build_choice_names(), self._format_headline()
        rows = [
            [name, *map(format_percent, probabilities)]
            for name, probabilities in _build_outcome_rows(self.results).items()
        ]
        rows += [
            [f"mean {name}", *map(format_number, means)]
            for name, means in self._collect_shared_means().items()
        ]
        return Answer(
            headline=headline,
            reading=_format_footer(self.results),
            tables=[Table(["Outcome", "A", "B"], rows)],
            notes=[f"A is {names[0]}; B is {names[1]}."],
            chart=_build_outcome_chart(", ".join(self._list_title_parts()), names, self.results, headline),
            show_chart=True,
            values=self.export_values(),
        )

    def _format_headline(self) -> str:
        names, (primary, *_) = self._build_choice_names(), self._list_criteria()
        deciding = [criterion for criterion in self._list_criteria() if criterion.best_index is not None] or [
            primary
        ]
        sentence = format_verdict(
            names, deciding[0].scores, deciding[0].predicate_template, deciding[0].format_score
        )
        if deciding[0] != primary:
            sentence += f" Each {primary.predicate_template.format(primary.format_score(primary.scores[0]))}."
        for criterion in deciding:
            if criterion.best_index is not None and criterion.best_index != deciding[0].best_index:
                higher_text, lower_text = map(criterion.format_score, sorted(criterion.scores, reverse=True))
                return (
                    f"{sentence} But {names[criterion.best_index]} "
                    f"{criterion.predicate_template.format(higher_text)}, against {lower_text}."
                )
        return sentence

    def _list_criteria(self) -> list[_Criterion]:
        """Return the criteria in order: success, then each outcome or better, then each figure.

        If there is a primary figure, only the figures are criteria.
        """
        means = self._collect_shared_means().items()
        figures = [
            _Criterion(f"averages {{}} {_escape_braces(name)}", choice_means, format_number)
            for name, choice_means in means
        ]
        if self._get_primary_figure():
            return figures
        first, second = (result.setup.check for result in self.results)
        verb_phrase = "succeeds" if first.successes else f"gives {_escape_braces(first.ranking[0])}"
        criteria = [_Criterion(f"{verb_phrase} {{}} of the time", [result.score for result in self.results])]
        if first.ranking == second.ranking:
            cumulative_probabilities = zip(
                *(accumulate(result.odds.outcomes.values()) for result in self.results), strict=True
            )
            for name, probabilities in zip(first.ranking[:-1], cumulative_probabilities, strict=False):
                or_better = "" if name == first.ranking[0] else " or better"
                criteria.append(
                    _Criterion(f"gives {_escape_braces(name)}{or_better} {{}} of the time", probabilities)
                )
        return criteria + figures

    def _get_primary_figure(self) -> str | None:
        first, second = (result.primary_figure for result in self.results)
        return first if first == second else None

    def _collect_shared_means(self) -> dict[str, list[float]]:
        first, second = (result.means for result in self.results)
        return {name: [first[name], second[name]] for name in first if name in second}

    def _list_title_parts(self) -> list[str]:
        first, second = self.results
        if first.setup.check.entry != second.setup.check.entry:
            return [f"{first.setup.check.title} vs {second.setup.check.title}"]
        return [part for part in first.title_parts if part in second.title_parts]

    def _build_choice_names(self) -> list[str]:
        """Return a name for each choice, made of the settings that distinguish it from the other."""
        parts = [[result.setup.check.entry.name, *result.setup.format_arguments()] for result in self.results]
        distinct_parts = [
            [part for part in choice_parts if part not in other_parts]
            for choice_parts, other_parts in (parts, parts[::-1])
        ]
        if not any(distinct_parts):
            return [" ".join(name_parts[1:]) or name_parts[0] for name_parts in parts]
        return [
            " ".join(choice_parts) or f"without {' '.join(other_parts)}"
            for choice_parts, other_parts in (distinct_parts, distinct_parts[::-1])
        ]


def _escape_braces(name: str) -> str:
    """Escape the braces in `name` for `str.format`."""
    return name.replace("{", "{{").replace("}", "}}")
