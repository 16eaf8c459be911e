"""Verdicts on which choice is best. They report ties, and make claims only about the examined range."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from oddsmith.engine.probability.arrays import Bools, Floats, Ints
from oddsmith.queries.responses.chart import Mark
from oddsmith.queries.responses.formatting import format_percent, join_with_conjunction, join_with_limit

_MAX_REPORTED_LEADS = 4
_MAX_REPORTED_TIES = 2
_MAX_REPORTED_NAMES = 4
# A step at which every probability is this close to 0, or every one to 1, is irrelevant to the choice.
_NEGLIGIBLE_PROBABILITY = 0.005
# Scores this close, in relative terms, differ only by rounding.
_TIE_TOLERANCE = 1e-10


class LeaderInterval(NamedTuple):
    """Consecutive steps, from index `first` to `last`, with the same `leaders`."""

    leaders: tuple[int, ...]
    first: int
    last: int


def is_best(scores: Floats, complements: Floats | None = None) -> Bools:
    """Return a mask of the highest `scores` along the first axis, which indexes the contenders.

    If the scores are probabilities, `complements` may hold 1 minus each, to distinguish those near 1.
    """
    max_scores = scores.max(axis=0)
    best: Bools = scores >= max_scores - abs(max_scores) * _TIE_TOLERANCE
    if complements is None:
        return best
    return np.where(max_scores < 0.5, best, complements <= complements.min(axis=0) * (1 + _TIE_TOLERANCE))


def split_by_leaders(best: Bools) -> list[LeaderInterval]:
    """Split the steps wherever the leaders change. The mask `best` has a row for each contender."""
    changes = (np.flatnonzero((best[:, 1:] != best[:, :-1]).any(axis=0)) + 1).tolist()
    starts, ends = [0, *changes], [*changes, best.shape[1]]
    columns = best[:, starts].T.tolist()
    return [
        LeaderInterval(tuple(index for index, is_leader in enumerate(column) if is_leader), start, end - 1)
        for column, start, end in zip(columns, starts, ends, strict=True)
    ]


def find_best_indices(scores: Sequence[float] | Floats) -> list[int]:
    """Return the indices of the highest of `scores` and of any that tie with it."""
    indices: list[int] = np.flatnonzero(is_best(np.asarray(scores, np.float64))).tolist()
    return indices


def format_verdict(
    names: Sequence[str],
    scores: Sequence[float],
    predicate_template: str,
    format_score: Callable[[float], str] = format_percent,
) -> str:
    """Return a sentence that says which of `names` has the highest of `scores`.

    `predicate_template` receives the formatted score: "goes first {} of the time".
    """
    best = find_best_indices(scores)
    claim = predicate_template.format(format_score(scores[best[0]]))
    if len(best) == len(names):
        return f"They tie: each {claim}."
    if len(best) > 1:
        return (
            f"{join_with_limit(_MAX_REPORTED_NAMES, [names[index] for index in best])} tie for best: "
            f"each {claim}."
        )
    if len(names) > 2:
        return f"{names[best[0]]} is best: it {claim}."
    other_score = format_score(scores[1 - best[0]])
    if other_score == format_score(scores[best[0]]):
        return f"{names[best[0]]} is better by a hair: each {claim}."
    return f"{names[best[0]]} is better: it {claim}, against {other_score}."


class Scale(NamedTuple):
    """The steps at which choices are compared, such as ACs, and their formatting."""

    steps: Sequence[int] | Ints
    # "at AC {}", where {} is one step or "10 to 15".
    phrase_template: str
    format_step: Callable[[int], str] = str

    def describe_interval(self, first: int, last: int) -> str:
        """Return the phrase for the steps from index `first` to index `last`."""
        ends = dict.fromkeys(self.format_step(int(self.steps[index])) for index in (first, last))
        return self.phrase_template.format(" to ".join(ends))


class Comparison:
    """A comparison of choices over a scale. `scores` has a row for each choice and a column for each step."""

    def __init__(
        self,
        names: Sequence[str],
        scores: Floats,
        scale: Scale,
        *,
        are_probabilities: bool = False,
        shortfalls: Floats | None = None,
        tie_breakers: Floats | None = None,
    ) -> None:
        self._names, self._scores, self._scale = names, scores, scale
        self._is_best = is_best(scores, shortfalls)
        if tie_breakers is not None:
            self._is_best = is_best(np.where(self._is_best, tie_breakers, -np.inf))
        self._interval_cache: dict[tuple[int, int], list[LeaderInterval]] = {}
        # The indices of the first and last step of the relevant range.
        self._first, self._last = 0, scores.shape[1] - 1
        if are_probabilities:
            is_uncertain = (scores.max(axis=0) >= _NEGLIGIBLE_PROBABILITY) & (
                scores.min(axis=0) <= 1 - _NEGLIGIBLE_PROBABILITY
            )
            if (is_uncertain & ~self._is_best.all(axis=0)).any():
                self._first, self._last = np.flatnonzero(is_uncertain)[[0, -1]].tolist()

    def export_leads(self, key: str) -> list[dict[str, int]]:
        """Return each interval in which a choice leads, with its index under `key`, for `Answer.values`."""
        steps = self._scale.steps
        return [
            {key: leader, "from": int(steps[first]), "to": int(steps[last])}
            for leaders, first, last in self._list_leads(0, self._is_best.shape[1] - 1)
            for leader in leaders
        ]

    def format_verdict(self, predicate: str = "") -> str:
        """Return a sentence on the relevant range. `predicate` describes a leader: "deals more"."""
        range_phrase = self._scale.describe_interval(self._first, self._last)
        leads = self._list_leads(self._first, self._last)
        if not leads:
            return f"They tie {range_phrase}."
        predicate = predicate or ("is better" if len(self._names) == 2 else "is best")
        ties = [stretch for stretch in self._get_intervals(self._first, self._last) if self._is_tie(stretch)]
        if len(leads) > 1 and len({lead.leaders for lead in leads}) == 1:
            return f"{self._format_claim(leads[0], predicate)} or ties {range_phrase}."
        clauses = [f"{self._format_claim(leads[0], predicate)} {self._describe_interval(leads[0])}"]
        clauses += [
            f"{self._format_leaders(lead)} {self._describe_interval(lead)}"
            for lead in leads[1:_MAX_REPORTED_LEADS]
        ]
        if len(leads) > _MAX_REPORTED_LEADS:
            return f"{', '.join(clauses[:-1])}, and the lead keeps changing."
        sentence = clauses[0] if len(clauses) == 1 else f"{', '.join(clauses[:-1])}, and {clauses[-1]}"
        if 0 < len(ties) <= _MAX_REPORTED_TIES:
            sentence += f"; they tie {join_with_conjunction(map(self._describe_interval, ties))}"
        return f"{sentence}."

    def build_notes(self) -> list[str]:
        """Return a note on a choice that leads only where the probabilities are close to 0 or 1, if any."""
        reported_leaders = {
            leader for lead in self._list_leads(self._first, self._last) for leader in lead.leaders
        }
        for lead in self._list_leads(0, self._is_best.shape[1] - 1):
            if reported_leaders.isdisjoint(lead.leaders):
                extreme = "all but impossible" if self._scores[0, lead.first] < 0.5 else "all but certain"
                return [
                    f"{self._format_leaders(lead)} leads {self._describe_interval(lead)}, "
                    f"where it is {extreme} for each."
                ]
        return []

    def build_marks(self) -> list[Mark]:
        """Return a chart mark at each step of the scale where the leader changes."""
        leads, marks = self._list_leads(self._first, self._last), []
        for previous_lead, (leaders, first, _) in pairwise(leads[:_MAX_REPORTED_LEADS]):
            if leaders != previous_lead.leaders:
                step = int(self._scale.steps[first])
                label = f"{self._names[leaders[0]].replace('`', '')} from {self._scale.format_step(step)}"
                marks.append(Mark(label, step, float(self._scores[leaders[0], first])))
        return marks

    def _get_intervals(self, first: int, last: int) -> list[LeaderInterval]:
        if (first, last) not in self._interval_cache:
            intervals = split_by_leaders(self._is_best[:, first : last + 1])
            self._interval_cache[first, last] = [
                LeaderInterval(leaders, start + first, end + first) for leaders, start, end in intervals
            ]
        return self._interval_cache[first, last]

    def _list_leads(self, first: int, last: int) -> list[LeaderInterval]:
        return [stretch for stretch in self._get_intervals(first, last) if not self._is_tie(stretch)]

    def _is_tie(self, stretch: LeaderInterval) -> bool:
        return len(stretch.leaders) == len(self._names)

    def _format_leaders(self, lead: LeaderInterval) -> str:
        return join_with_limit(_MAX_REPORTED_NAMES, [self._names[leader] for leader in lead.leaders])

    def _format_claim(self, lead: LeaderInterval, predicate: str) -> str:
        return (
            f"{self._format_leaders(lead)} {predicate}"
            if len(lead.leaders) == 1
            else f"Each of {self._format_leaders(lead)} {predicate}"
        )

    def _describe_interval(self, stretch: LeaderInterval) -> str:
        return self._scale.describe_interval(stretch.first, stretch.last)
