"""`streak`: runs of hits or misses, and random generators that cap their length."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from oddsmith.engine.limits import Budget
from oddsmith.engine.luck.streaks import (
    compute_capped_rates,
    compute_longest_run_mean,
    compute_longest_run_quantile,
    compute_mean_wait,
    compute_run_probability,
)
from oddsmith.engine.probability.clamping import export_probability
from oddsmith.queries.command import Command, Example, Request, Topic
from oddsmith.queries.commands.shared.probability_line import (
    discard_connectives,
    list_numbers,
    list_probabilities,
    reject_unbound_terms,
    take_probability,
)
from oddsmith.queries.parsing.argument_types import Flag, Integer, Probability
from oddsmith.queries.parsing.options import Option
from oddsmith.queries.parsing.probabilities import (
    format_input_probability,
    is_integer_up_to,
    is_marker,
    parse_probability,
)
from oddsmith.queries.responses.answer import LazySequence, Table
from oddsmith.queries.responses.chart import Mark, Plot, Series
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.findings import CombinedResult, Finding, ResultPart
from oddsmith.queries.responses.formatting import (
    describe_frequency,
    format_count,
    format_number,
    format_percent,
    join_footer,
)
from oddsmith.queries.responses.result import Measure, Summary

_TABLE_ROW_COUNT = 7
# The cost of the quantile searches for the longest run, in budget steps.
_SEARCH_COST = 2_000_000


class StreakQuery(NamedTuple):
    """A query about runs in `trial_count` independent trials."""

    hit_probability: float
    counts_misses: bool
    trial_count: int
    # Each is 0 if it was not given.
    run_length: int
    cap: int
    footer: str

    @property
    def continue_probability(self) -> float:
        """The probability that one trial extends a run."""
        return 1 - self.hit_probability if self.counts_misses else self.hit_probability

    @property
    def outcome_nouns(self) -> tuple[str, str]:
        """The singular and plural names of the counted outcome."""
        return ("miss", "misses") if self.counts_misses else ("hit", "hits")

    def compute(self, budget: Budget) -> CombinedResult:
        """Return the results for the cap and the run length, where given, and for the longest run."""
        parts: list[ResultPart] = []
        if self.cap:
            parts.append(_CappedRuns(self))
        if self.run_length:
            parts.append(_RunProbability(self))
        return CombinedResult([*parts, _LongestRun(self, budget)], self.footer)


class _RunProbability:
    def __init__(self, query: StreakQuery) -> None:
        probability, run_length = query.continue_probability, query.run_length
        self._query, self._mean_wait = query, compute_mean_wait(probability, run_length)
        self._anywhere_probability, self._immediate_probability = (
            compute_run_probability(probability, run_length, query.trial_count),
            compute_run_probability(probability, run_length, run_length),
        )

    def export_values(self) -> dict[str, Any]:
        """Return the probabilities of the run and the mean number of trials until it occurs."""
        anywhere_probability = export_probability(self._anywhere_probability)
        values = {
            "chance": anywhere_probability,
            "in_a_row": export_probability(self._immediate_probability),
            "mean_wait": self._mean_wait,
        }
        if self._query.cap:
            # The cap has no effect until a run reaches it, so the probability of a shorter run is unchanged.
            values["capped_chance"] = (
                anywhere_probability if self._query.run_length <= self._query.cap else 0.0
            )
        return values

    def summarize(self) -> Summary:
        """Return the probability that the run occurs in the trials."""
        return Summary("The chance of such a run", [Measure("Comes up", self._anywhere_probability)])

    def build_finding(self) -> Finding:
        """Return the sentence on the probability of the run, with a note on the mean wait."""
        query, wait = self._query, self._mean_wait
        scope_text = f"somewhere in {format_count(query.trial_count, 'try', 'tries')}"
        if query.trial_count == query.run_length:
            scope_text = "starting now"
        scope_text = f"Without the cap, {scope_text}" if query.cap else scope_text.capitalize()
        sentence = (
            f"{scope_text}, a run of {format_count(query.run_length, *query.outcome_nouns)} "
            f"comes {describe_frequency(self._anywhere_probability)}."
        )
        if wait is None or query.continue_probability == 1:
            return Finding(sentence)
        wait_text = format_number(wait, 1 if wait < 100 else 0) if wait < 1e15 else f"{wait:.1e}"
        return Finding(sentence, notes=[f"On average the first such run takes {wait_text} tries."])


class _LongestRun:
    def __init__(self, query: StreakQuery, budget: Budget) -> None:
        budget.spend(_SEARCH_COST)
        self._query, self._mean = (
            query,
            compute_longest_run_mean(query.continue_probability, query.trial_count, budget),
        )
        self._quantile = partial(compute_longest_run_quantile, query.continue_probability, query.trial_count)
        self._low, self._median, self._high = map(self._quantile, (0.05, 0.5, 0.95))

    def export_values(self) -> dict[str, Any]:
        """Return the mean, the median and the central 90% interval of the longest run."""
        return {
            "longest_mean": self._mean,
            "longest_median": self._median,
            "longest_range": [self._low, self._high],
        }

    def summarize(self) -> Summary:
        """Return the median and the mean of the longest run."""
        measures = [Measure("Median", self._median, "number"), Measure("Average", self._mean, "number")]
        return Summary("The longest run to expect", measures)

    def build_finding(self) -> Finding:
        """Return the sentence, table and plot of the distribution of the longest run."""
        query, quantile, low, median, high = (
            self._query,
            self._quantile,
            self._low,
            self._median,
            self._high,
        )
        probability, trial_count, run_length, outcome_nouns = (
            query.continue_probability,
            query.trial_count,
            query.run_length,
            query.outcome_nouns,
        )
        interval_text = f"; 9 times in 10 it is {low:,} to {high:,}" if low < high else ""
        sentence_start = "Without the cap, expect" if query.cap and not run_length else "Expect"
        sentence = (
            f"{sentence_start} a longest run of about {format_count(median, *outcome_nouns)}{interval_text}."
        )
        first, last = max(quantile(0.01), 1), max(quantile(0.99), 1)
        lengths = sorted(
            {*range(first, last + 1, -(-(last - first + 1) // _TABLE_ROW_COUNT)), run_length or first}
        )
        rows = [
            (f"{length:,}", format_percent(compute_run_probability(probability, length, trial_count)))
            for length in lengths
        ]
        end = min(max(quantile(0.999), min(run_length, 2 * last)) + 1, trial_count)
        plotted_lengths = np.linspace(1, end, min(end, 120)).round().astype(np.int64)

        def build_series() -> list[Series]:
            """Return the probability of a run of at least each plotted length."""
            probabilities = [
                compute_run_probability(probability, length, trial_count)
                for length in plotted_lengths.tolist()
            ]
            if end > 40:
                return [Series(plotted_lengths, probabilities)]
            return [
                Series(
                    plotted_lengths,
                    probabilities,
                    style="bars",
                    marked=plotted_lengths == (run_length if 0 < run_length <= end else median),
                )
            ]

        marks = (
            [Mark(f"{run_length or median:,} in a row", x=run_length or median)]
            if end > 40 and run_length <= end
            else []
        )
        title = f"A run this long, or longer, in {format_count(trial_count, 'try', 'tries')}"
        plot = Plot(
            title, f"{outcome_nouns[1].capitalize()} in a row", "Chance", LazySequence(build_series), marks
        )
        table = Table(("Run of", "Comes up"), rows)
        return Finding(sentence, table, panel=plot)


class _CappedRuns:
    def __init__(self, query: StreakQuery) -> None:
        rules = {"hits": (True, False), "misses": (False, True), "both": (True, True)}
        self._query = query
        self._rates_by_rule = {
            name: compute_capped_rates(query.hit_probability, query.cap, hits=hits, misses=misses)
            for name, (hits, misses) in rules.items()
        }
        self._rate, self._forced_fraction = self._rates_by_rule[query.outcome_nouns[1]]

    def export_values(self) -> dict[str, Any]:
        """Return the true hit rate and the fraction of forced trials under each kind of cap."""
        caps = {
            name: {"true_rate": rates.rate, "predictable": rates.forced}
            for name, rates in self._rates_by_rule.items()
        }
        return {"true_rate": self._rate, "predictable": self._forced_fraction, "caps": caps}

    def summarize(self) -> Summary:
        """Return the true hit rate and the fraction of forced trials."""
        return Summary(
            "The true hit rate",
            [Measure("True rate", self._rate), Measure("Foreseen", self._forced_fraction)],
        )

    def build_finding(self) -> Finding:
        """Return the sentence, table and plot of the true hit rate under the cap."""
        query, rate = self._query, self._rate
        hit_probability, cap, misses, outcome_nouns = (
            query.hit_probability,
            query.cap,
            query.counts_misses,
            query.outcome_nouns,
        )
        caps = np.arange(1, max(min(cap + 3, 30), 8) + 1)
        rates = [
            compute_capped_rates(hit_probability, length, hits=not misses, misses=misses).rate
            for length in caps.tolist()
        ]
        marks = [Mark(f"Shown: {format_input_probability(hit_probability)}", y=hit_probability)]
        if cap <= caps[-1]:
            marks.append(Mark(format_percent(rate), cap, rate))
        return Finding(
            f"With at most {format_count(cap, *outcome_nouns)} in a row, "
            f"a shown {format_input_probability(hit_probability)} really hits {describe_frequency(rate)}.",
            Table(
                ("Cap on", "True rate", "Foreseen"),
                [
                    (name, *map(format_percent, rule_rates))
                    for name, rule_rates in self._rates_by_rule.items()
                ],
            ),
            notes=[
                f"After {format_count(cap, *outcome_nouns)} in a row a player knows that the next will "
                f"{'hit' if misses else 'miss'}, so a try can be "
                f"foreseen {describe_frequency(self._forced_fraction)}."
            ],
            panel=Plot(
                "The true hit rate under each cap",
                f"Most {outcome_nouns[1]} in a row",
                "Hit rate",
                [Series(caps, rates)],
                marks,
            ),
        )


MAX_TRIES = 10**12
_DEFAULT_TRIES = 100
# A single number above this is more likely the trial count than the run length.
_MAX_LIKELY_RUN_LENGTH = 30
# The marker of "back to back", which is a run of two unless the line gives another.
_ADJACENT = "adjacent"

RUN = Option("run", Integer(1, MAX_TRIES), "How many in a row", 0)
IN = Option("in", Integer(1, MAX_TRIES), "How many tries (as many as the run, or 100 without one)", 0)
MISSES = Option("misses", Flag(), "Count runs of misses, not of hits", False)
MISS_RATE = Option("miss_rate", Probability(), "The chance of a miss, in place of the chance of a hit", 0.0)
CAP = Option("cap", Integer(1, 1_000_000), "The generator forbids a run longer than this", 0)


def _parse_query(request: Request) -> StreakQuery:
    discard_connectives(request)
    operand = None if MISS_RATE in request else take_probability(request)
    # "50% coin" states the same probability twice.
    request.discard_terms(
        term
        for term in list_probabilities(request)
        if operand and parse_probability(term.text, "streak") == operand.value
    )
    markers = [term for term in request.terms if is_marker(term, _ADJACENT)]
    request.discard_terms(markers)
    _bind_numbers(request)
    if markers:
        request.bind_implied_value("2", RUN)
    reject_unbound_terms(request)
    if operand is None and MISS_RATE not in request:
        raise Refusal("Give the chance of one try first, such as `50%` or `1/6`.")
    hit_probability = operand.value if operand else 1 - request[MISS_RATE]
    counts_misses = request[MISSES] or (MISS_RATE in request and MISSES not in request)
    if counts_misses and operand and hit_probability < 0.5:
        query = request.build_query().bind_term(operand.term, MISS_RATE.name)
        request.add_alternative(
            query.to_suggestion(f"With {format_input_probability(hit_probability)} to miss")
        )
    trial_count = request[IN] or request[RUN] or _DEFAULT_TRIES
    footer = join_footer(
        f"{format_input_probability(hit_probability)} to hit",
        operand.assumption if operand else "",
        f"runs of {'misses' if counts_misses else 'hits'} "
        f"anywhere in {format_count(trial_count, 'try', 'tries')}",
        "" if IN in request else "`in=` sets the tries",
    )
    return StreakQuery(hit_probability, counts_misses, trial_count, request[RUN], request[CAP], footer)


def _bind_numbers(request: Request) -> None:
    """Bind the larger of two bare numbers of `request` to `in`, and a single small one to `run`."""
    numbers = list_numbers(request)
    if len(numbers) == 1 and RUN not in request and IN not in request:
        text = numbers[0].value_text
        option, alternative = (RUN, IN) if is_integer_up_to(text, _MAX_LIKELY_RUN_LENGTH) else (IN, RUN)
        request.bind_term(numbers[0], option)
        if not is_integer_up_to(text, _MAX_LIKELY_RUN_LENGTH // 3):
            query = request.build_query().move_option(option.name, alternative.name)
            request.add_alternative(
                query.to_suggestion("As the tries" if alternative is IN else "As the run")
            )
        return
    for term, option in zip(numbers, [option for option in (IN, RUN) if option not in request], strict=False):
        request.bind_term(term, option)


COMMAND = Command(
    name="streak",
    topic=Topic.LUCK,
    aliases=("streaks",),
    summary="The chance of a run of hits or misses, and the longest to expect",
    usage="CHANCE",
    parse=_parse_query,
    options=(RUN, IN, MISSES, MISS_RATE, CAP),
    examples=(
        Example("streak 55% 6 in a row in 100 games", "such a run, somewhere"),
        Example("streak 85 misses in=500", "the worst run of misses to expect"),
        Example("streak 1/6 run=5", "five sixes, starting now"),
        Example("streak 55 cap=3", "a generator that forbids longer runs"),
    ),
)
