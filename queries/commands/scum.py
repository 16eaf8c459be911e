"""The `scum` command: what reloading a saved game reveals about the hidden roll, and what it gains."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.clamping import export_probability
from oddsmith.engine.shots.reloads import (
    compute_pattern_probability,
    compute_scheme_probabilities,
    compute_separation_probability,
    infer_shared_roll,
)
from oddsmith.queries.command import Command, Example, Request, Topic
from oddsmith.queries.commands.shared.shot_options import ShotCount, accept_shot_list, build_operand_query
from oddsmith.queries.parsing.bound_query import BoundQuery
from oddsmith.queries.parsing.options import Arguments, Option
from oddsmith.queries.parsing.probabilities import (
    BARE_NUMBER_NOTE,
    format_input_probability,
    format_probability_list,
    is_numeric,
)
from oddsmith.queries.parsing.shot_lists import (
    ProbabilityList,
    format_shot_groups,
    is_result_word,
    parse_hits_and_misses,
    parse_shot_list,
    parse_shot_terms,
)
from oddsmith.queries.parsing.terms import Term
from oddsmith.queries.responses.answer import Answer, LazySequence, Table
from oddsmith.queries.responses.chart import Chart, Mark, Plot, Series
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import (
    describe_frequency,
    format_count,
    format_number,
    format_percent,
    join_footer,
)
from oddsmith.queries.responses.result import Measure, Summary

_SCHEME_LABELS = {
    "reseeded": "Reseeded",
    "saved": "Saved state",
    "burn": "Saved, spare shot",
    "per_soldier": "Roll per soldier",
    "hashed": "Hashed sets",
}
# The cost of one shot, in budget steps.
_SHOT_COST = 1_000


class ReloadQuery(NamedTuple):
    """A query for the probability of at least one hit within `reload_count` reloads."""

    probabilities: Sequence[float]
    reload_count: int
    spare_count: int
    has_bare_number: bool

    def compute(self, budget: Budget) -> _ReloadResult:
        """Return the hit probability under each save scheme, charging the work to `budget`."""
        budget.spend(_SHOT_COST * len(self.probabilities))
        return _ReloadResult(
            self, compute_scheme_probabilities(self.probabilities, self.reload_count + 1, self.spare_count)
        )


class _ReloadResult(NamedTuple):
    """The probability of a hit under each scheme for saving the random number generator."""

    query: ReloadQuery
    # The keys are those of `_SCHEME_LABELS`.
    probability_by_scheme: dict[str, float]

    def export_values(self) -> dict[str, Any]:
        """Return each scheme's hit probability for `Answer.values`."""
        probability_by_scheme = {
            key: export_probability(probability) for key, probability in self.probability_by_scheme.items()
        }
        return {"schemes": probability_by_scheme, "burn": probability_by_scheme["burn"]}

    def summarize(self) -> Summary:
        """Return the hit probabilities of the reseeded, saved and spare-shot schemes."""
        labels = {"reseeded": "Reseed", "saved": "Saved", "burn": "Spare"}
        measures = [Measure(label, self.probability_by_scheme[key]) for key, label in labels.items()]
        return Summary("The chance of a hit, if the game reseeds,", measures)

    def present(self) -> Answer:
        """Return the reply, with a table row for each scheme."""
        (probabilities, reload_count, spare_count, has_bare_number), probability_by_scheme = self
        headline = (
            f"With {format_count(reload_count, 'reload')} you land a hit "
            f"{describe_frequency(probability_by_scheme['reseeded'])} if the game "
            f"reseeds, and {format_percent(probability_by_scheme['saved'])} if it saves its state."
        )
        rows = [(label, format_percent(probability_by_scheme[key])) for key, label in _SCHEME_LABELS.items()]
        return Answer(
            headline=headline,
            tables=[Table(("Scheme", "A hit"), rows)],
            notes=[
                "A saved state gives every soldier the same roll, so only a wasted shot reaches a new one. "
                "With a roll per soldier, or hashed sets, you try another soldier each load."
            ],
            reading=join_footer(
                format_probability_list(probabilities),
                BARE_NUMBER_NOTE if has_bare_number else "",
                f"{format_count(reload_count + 1, 'load')}, one shot each, by any soldier",
                f"{format_count(spare_count, 'spare shot')}, whose own hits don't count",
            ),
            values=self.export_values(),
            chart=Chart(headline, LazySequence(lambda: [self._build_plot()])),
        )

    def _build_plot(self) -> Plot:
        probabilities, reload_count, spare_count, _ = self.query
        counts = np.arange(min(max(reload_count + 1, len(probabilities), 4), 12) + 1)
        curves = [
            compute_scheme_probabilities(probabilities, count + 1, spare_count) for count in counts.tolist()
        ]
        labels = {key: label for key, label in _SCHEME_LABELS.items() if key != "hashed"}
        labels["per_soldier"] = "Per soldier, or hashed"
        series = [
            Series(counts, [1 - curve[key] for curve in curves], label, is_baseline=key == "saved")
            for key, label in labels.items()
        ]
        marks = (
            [Mark(format_count(reload_count, "reload"), x=reload_count)] if reload_count <= counts[-1] else []
        )
        return Plot("Still no hit, after reloading", "Reloads", "Chance", series, marks)


class HiddenRollQuery(NamedTuple):
    """A query for the single roll that explains the first shots after loading, given their probabilities."""

    hits: Sequence[float]
    misses: Sequence[float]

    def compute(self, budget: Budget) -> _HiddenRollResult:
        """Return the bounds of the roll, and the likelihood of the results under independent rolls."""
        hits, misses = self
        budget.spend(_SHOT_COST * (len(hits) + len(misses)))
        single_roll_probability = compute_separation_probability([*hits, *misses])
        return _HiddenRollResult(
            hits,
            misses,
            infer_shared_roll(hits, misses),
            compute_pattern_probability(hits, misses),
            single_roll_probability,
        )


class _HiddenRollResult(NamedTuple):
    """The range of the hidden roll that is consistent with `hits` and `misses`."""

    hits: Sequence[float]
    misses: Sequence[float]
    # The exclusive lower and inclusive upper bounds of the roll, or None if no roll is consistent.
    roll_bounds: tuple[float, float] | None
    # With an independent roll for each shot: the probability of exactly these results, and of any results
    # that a single roll explains.
    pattern_probability: float
    single_roll_probability: float

    def export_values(self) -> dict[str, Any]:
        """Return the roll's bounds and both probabilities for `Answer.values`."""
        return {
            "roll": self._compute_percent_bounds()[0] or None,
            "clean_split": export_probability(self.single_roll_probability),
            "pattern": export_probability(self.pattern_probability),
        }

    def summarize(self) -> Summary:
        """Return the probabilities of these results, and of any consistent ones, under independent rolls."""
        measures = [
            Measure("These", self.pattern_probability),
            Measure("Any fit", self.single_roll_probability),
        ]
        return Summary("The chance of these results from separate rolls", measures)

    def _compute_percent_bounds(self) -> tuple[list[float], bool]:
        """Return the bounds of the roll out of 100, and whether they are inclusive integers."""
        if self.roll_bounds is None:
            return [], True
        lower, upper = (round(bound * 100, 10) for bound in self.roll_bounds)
        if lower % 1 == upper % 1 == 0:
            return [int(lower) + 1, int(upper)], True
        return [lower, upper], False

    def present(self) -> Answer:
        """Return the reply with the range of the hidden roll, or the reason that none is consistent."""
        hits, misses, roll_bounds, pattern_probability, single_roll_probability = self
        percent_bounds, is_integer = self._compute_percent_bounds()
        independent_text = (
            f"If each shot had its own roll, exactly these results "
            f"would come {describe_frequency(pattern_probability)}."
        )
        notes = [independent_text]
        if roll_bounds:
            headline = (
                f"The hidden roll is {_format_roll_range(percent_bounds[0], percent_bounds[1], is_integer)}."
            )
            guarantee_text = f"As the first shot, {format_input_probability(roll_bounds[1])} or more will hit"
            consistent_text = (
                f" Results that still fit a single roll would come "
                f"{describe_frequency(single_roll_probability)}."
            )
            notes = [
                f"{guarantee_text}, and {format_input_probability(roll_bounds[0])} or less will miss."
                if roll_bounds[0]
                else f"{guarantee_text}.",
                independent_text + consistent_text if single_roll_probability < 1 else independent_text,
            ]
        elif pattern_probability:
            headline = (
                f"No single roll fits: {format_input_probability(min(hits))} hit, "
                f"yet {format_input_probability(max(misses))} missed."
            )
        else:
            headline = f"No roll fits: a {'100% shot cannot miss' if 1 in misses else '0% shot cannot hit'}."
            notes = ["The game is not using the chance that it shows."]
        return Answer(
            headline=headline,
            notes=notes,
            reading=join_footer(
                f"hit at {format_probability_list(sorted(hits))}" if hits else "",
                f"missed at {format_probability_list(sorted(misses))}" if misses else "",
                f"a shot hits if a roll {'of 1 to' if is_integer else 'from 0 to'} "
                f"100 is at most its percentage",
            ),
            values=self.export_values(),
            chart=Chart(headline, LazySequence(lambda: [self._build_plot()])),
        )

    def _build_plot(self) -> Plot:
        hits, misses, roll_bounds, _, _ = self
        series = [
            Series(probabilities, [height] * len(probabilities), label, "points")
            for probabilities, height, label in ((hits, 1.0, "Hit"), (misses, 0.0, "Missed"))
            if probabilities
        ]
        if roll_bounds:
            series.append(Series([0, *roll_bounds, 1], [0, 0, 1, 1], "With this roll", is_baseline=True))
        marks = [Mark("The roll", x=sum(roll_bounds) / 2)] if roll_bounds else []
        return Plot("First shots after loading", "Chance shown", "Hits", series, marks, "chance")


def _format_roll_range(low: float, high: float, is_integer: bool) -> str:
    if not is_integer:
        return f"above {format_number(low, 4)} and at most {format_number(high, 4)}"
    return {0: f"{low}", 1: f"{low} or {high}"}.get(int(high - low), f"from {low} to {high}")


HIT = Option("hit", ProbabilityList(), "Chances that hit as the first shot after loading: 42,45", ())
MISS = Option("miss", ProbabilityList(), "Chances that missed as the first shot after loading: 40,38", ())
RELOADS = Option("reloads", ShotCount(0, 1_000_000), "How many times the player will reload (1)", 1)
LOADS = Option("loads", ShotCount(1, 1_000_001), "In place of `reloads`: how many goes in all", 2)
SPARES = Option("spares", ShotCount(0, 1_000), "Shots that may be wasted first, to reach later rolls (1)", 1)


def _parse_query(request: Request) -> ReloadQuery | HiddenRollQuery:
    # `hit` and `miss` may each occur many times, so they are not bound as options.
    arguments = Arguments(request.tokens, (RELOADS, LOADS, SPARES), request.vocabulary)
    terms = parse_shot_terms(arguments.tokens)
    if any(map(is_result_word, terms)):
        return _parse_hidden_roll_query(request, arguments, terms)
    shot_list = parse_shot_list(arguments, terms, "scum")
    if not shot_list.groups:
        raise Refusal("Give each soldier's chance to hit.")
    accept_shot_list(request, shot_list, arguments)
    first_group, *other_groups = shot_list.groups
    if not other_groups and first_group.copies > 1 and not arguments.filter_given((RELOADS, LOADS)):
        query = build_operand_query(request, first_group._replace(copies=1).format(), arguments)
        request.add_alternative(
            query.set_option(LOADS.name, str(first_group.copies)).to_suggestion("As that many goes")
        )
    if RELOADS in arguments and LOADS in arguments:
        raise Refusal("Give `reloads` or `loads`, not both.", LOADS.name)
    reload_count = arguments[LOADS] - 1 if LOADS in arguments else arguments[RELOADS]
    return ReloadQuery(shot_list.probabilities, reload_count, arguments[SPARES], shot_list.has_bare_number)


def _parse_hidden_roll_query(
    request: Request, arguments: Arguments, terms: Sequence[Term]
) -> HiddenRollQuery:
    for option in arguments.filter_given((RELOADS, LOADS, SPARES)):
        probability_text = " ".join(term.text for term in terms if is_numeric(term))
        query = build_operand_query(request, probability_text, arguments)
        raise Refusal(
            f"`{option.name}` goes with soldiers' chances, as in `scum 85 65 reloads=2`. "
            "`hit` and `miss` ask what the hidden roll is.",
            option.name,
        ).add_edits(query.to_suggestion("What reloading gains"))
    shots_by_result = parse_hits_and_misses(arguments, "scum")

    def build_query() -> BoundQuery:
        query = build_operand_query(request, "")
        for result, shot_list in shots_by_result.items():
            if shot_list.groups:
                query = query.set_option(result, format_shot_groups(shot_list.groups, ", "))
        return query

    request.query_builder = build_query
    return HiddenRollQuery(shots_by_result[HIT.name].probabilities, shots_by_result[MISS.name].probabilities)


COMMAND = Command(
    name="scum",
    topic=Topic.LUCK,
    aliases=("savescum", "reload"),
    summary="What reloading a save shows about the hidden roll, and what it gains",
    usage="CHANCE… | hit=… miss=…",
    parse=_parse_query,
    binds_own_options=True,
    options=(HIT, MISS, RELOADS, LOADS, SPARES),
    examples=(
        Example("scum hit=42,45 miss=40,38", "which hidden rolls fit"),
        Example("scum 85 65 45 reloads=2", "landing a hit, under each way of saving the generator"),
    ),
)
