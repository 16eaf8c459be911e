"""The fights behind a search's trials: their metrics, and their part of a reply."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from oddsmith.engine.encounters.difficulty_model import Observation, build_observation
from oddsmith.engine.encounters.trials import PartyStrength, Sample, Trial
from oddsmith.engine.limits import Budget
from oddsmith.engine.simulation.fight import FightResults, simulate_fights
from oddsmith.queries.catalog.creatures.difficulty import compute_difficulty_2024
from oddsmith.queries.commands.encounter.figures import compute_book_metrics, compute_fight_metrics
from oddsmith.queries.commands.encounter.incomplete_foes import format_danger_cell
from oddsmith.queries.commands.encounter.matchup import Matchup
from oddsmith.queries.commands.encounter.query import EncounterQuery
from oddsmith.queries.responses.formatting import format_count, format_sampled_probability

# The metrics that determine the danger label, in the classifier's parameter order.
_LABEL_KEYS = ("party_wins", "anyone_drops", "anyone_dies")
# The fixed charge, in budget steps, for building the fight of one trial.
_TRIAL_SETUP_STEPS = 15_000_000


class TrialReport(NamedTuple):
    """One simulated lineup, as a reply shows it."""

    # The complete `encounter` line for this fight.
    line: str
    query: EncounterQuery
    metrics: dict[str, Any]
    # Whether a full simulation is certain to give the same danger.
    is_certain: bool

    def export_values(self) -> dict[str, Any]:
        """Return the line and its main metrics, for `Answer.values`."""
        keys = ("danger", *_LABEL_KEYS, "xp", "difficulty", "unmodelled", "missing_actions", "fights")
        return {"line": self.line, **{key: self.metrics[key] for key in keys}}

    def format_cells(self) -> list[str]:
        """Return the table cells: the danger, and the win, drop and death probabilities."""
        metrics = self.metrics
        return [
            format_danger_cell(metrics["danger"], metrics["missing_actions"]),
            *(
                format_sampled_probability(metrics[key], metrics["fights"], is_whole=True)
                for key in _LABEL_KEYS
            ),
        ]


class FightSampler:
    """A search's sampler, which simulates the fight that `build_query` returns for a lineup row."""

    def __init__(self, build_query: Callable[[int], EncounterQuery], budget: Budget) -> None:
        self._build_query, self._budget = build_query, budget
        # Both are keyed by lineup row.
        self._queries: dict[int, EncounterQuery] = {}
        self._metrics: dict[int, dict[str, Any]] = {}

    def sample_fights(self, row: int, fight_count: int) -> Sample:
        """Simulate the lineup at `row` up to `fight_count` times, and record its metrics."""
        if row not in self._queries:
            self._budget.spend(_TRIAL_SETUP_STEPS)
            self._queries[row] = self._build_query(row)
        query = self._queries[row]
        matchup = query.matchup
        if fight_count == query.fight_count:
            # A full sample is computed as the offered line is, so their metrics are equal.
            result = query.compute(self._budget)
            results, metrics = result.fight_results, result.metrics
        else:
            results = simulate_fights(matchup.build_setup(), self._budget, fight_count)
            metrics = compute_book_metrics(matchup, query.rules) | compute_fight_metrics(results, matchup)
        self._metrics[row] = metrics
        wins, drops, deaths = (metrics[key] for key in _LABEL_KEYS)
        return Sample((wins, drops, deaths), metrics["fights"], observe_results(results, metrics, matchup))

    def build_report(self, row: int, trial: Trial, arguments: str) -> TrialReport:
        """Return the report of the `trial` at `row`, whose line has the text `arguments`."""
        is_certain = len(trial.possible_ranks) == 1
        return TrialReport(f"encounter {arguments}", self._queries[row], self._metrics[row], is_certain)


def build_party_strength(levels: Sequence[int]) -> PartyStrength:
    """Return the difficulty model's input for characters of `levels`."""
    return PartyStrength(levels, compute_difficulty_2024(levels, 0).budget[-1])


def observe_results(results: FightResults, metrics: dict[str, Any], matchup: Matchup) -> Observation:
    """Return the difficulty model's observation of `results`, given their `metrics` and `matchup`."""
    party_loss_fraction, foe_loss_fraction = (
        1
        - hit_points.clip(0).sum(axis=0).mean()
        / sum(size * combatant.creature.hit_points for combatant, size in side)
        for side, hit_points in (
            (matchup.party, results.party.hit_points),
            (matchup.foes, results.foes_hit_points),
        )
    )
    return build_observation(
        metrics["party_wins"], metrics["anyone_drops"], party_loss_fraction, foe_loss_fraction
    )


def describe_sample_sizes(trials: Sequence[TrialReport]) -> str:
    """Return the footer text for the sample sizes of `trials` and their widest margin of error."""
    min_count, max_count = (
        aggregate(trial.metrics["fights"] for trial in trials) for aggregate in (min, max)
    )
    points = format_count(round(100 * max(trial.metrics["margin"] for trial in trials)), "point")
    sizes = f"{min_count:,}" if min_count == max_count else f"{min_count:,} to {max_count:,}"
    return f"{sizes} simulated fights{' each' if len(trials) > 1 else ''}, ±{points}"
