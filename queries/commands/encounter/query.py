"""The query and result for a single simulated fight."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from oddsmith.engine.limits import Budget
from oddsmith.engine.simulation.fight import DEFAULT_FIGHT_COUNT, FightResults, replay_fight, simulate_fights
from oddsmith.engine.simulation.state import CombatEvent
from oddsmith.queries.commands.encounter.figures import compute_book_metrics, compute_fight_metrics
from oddsmith.queries.commands.encounter.incomplete_foes import format_lower_bound_caveat
from oddsmith.queries.commands.encounter.matchup import Matchup
from oddsmith.queries.commands.encounter.presenter import (
    build_fight_chart,
    build_fight_table,
    build_notes,
    build_sweep_measures,
    format_footer,
    format_headline,
    format_short_name,
)
from oddsmith.queries.commands.encounter.replay import format_replay
from oddsmith.queries.responses.answer import Answer, File
from oddsmith.queries.responses.formatting import format_count, join_with_conjunction, truncate_text
from oddsmith.queries.responses.result import Summary

# The alternative tactics get the sample size divided by this, since a margin of about 3 points suffices.
_ALTERNATIVE_SAMPLE_DIVISOR = 10
# The number of seeds tried in the search for a replay with the majority outcome.
_MAX_REPLAY_ATTEMPTS = 4


class EncounterQuery(NamedTuple):
    """A query for the difficulty and the simulated outcome of one matchup."""

    matchup: Matchup
    rules: str
    # The origin of each saved group, for the footer.
    group_sources: Sequence[str] = ()
    includes_replay: bool = False
    fight_count: int = DEFAULT_FIGHT_COUNT

    def compute(self, budget: Budget) -> EncounterResult:
        """Simulate `fight_count` fights within `budget`, and return their metrics."""
        matchup = self.matchup
        alternative_count = self.fight_count // _ALTERNATIVE_SAMPLE_DIVISOR if matchup.has_tactics else 0
        results = simulate_fights(matchup.build_setup(), budget, self.fight_count, alternative_count)
        metrics = compute_book_metrics(matchup, self.rules) | compute_fight_metrics(results, matchup)
        replay_log = (
            self._find_typical_replay(metrics["party_wins"] >= 0.5, budget) if self.includes_replay else None
        )
        return EncounterResult(self, results, metrics, replay_log)

    def _find_typical_replay(
        self, party_wins: bool, budget: Budget
    ) -> tuple[FightResults, list[CombatEvent]]:
        """Return a replay whose outcome is `party_wins`, or the last one that seeds and `budget` allow."""
        for seed in range(_MAX_REPLAY_ATTEMPTS):
            spent_before = budget.spent
            replay_log = replay_fight(self.matchup.build_setup()._replace(seed=seed), budget)
            if replay_log[0].won[0] == party_wins or budget.remaining < 2 * (budget.spent - spent_before):
                break
        return replay_log


class EncounterResult(NamedTuple):
    """The metrics of a simulated matchup, and its replay if one was requested."""

    query: EncounterQuery
    fight_results: FightResults
    metrics: dict[str, Any]
    replay_log: tuple[FightResults, list[CombatEvent]] | None = None

    def export_values(self) -> dict[str, Any]:
        """Return the fight's metrics as `Answer.values`."""
        return self.metrics

    def summarize(self) -> Summary:
        """Return the fight's win, drop and death probabilities as one point of a sweep."""
        matchup = self.query.matchup
        subject = "The party's chance to win" if matchup.has_characters else "The first side's chance to win"
        # In parts, so that a sweep's title keeps the foes' names when their number varies.
        query_parts = [
            format_short_name(matchup.party),
            f"against "
            f"{truncate_text(join_with_conjunction(combatant.name for combatant, _ in matchup.foes), 40)}",
            format_count(sum(size for _, size in matchup.foes), "foe"),
        ]
        measures = build_sweep_measures(self.metrics, has_label=matchup.has_characters)
        caveat = format_lower_bound_caveat(self.metrics["missing_actions"])
        return Summary(subject, measures, query_parts=query_parts, plotted_count=2, caveat=caveat)

    def present(self) -> Answer:
        """Return the fight's answer, with the replay as an attachment if there is one."""
        matchup, values = self.query.matchup, self.metrics
        files = (
            [File("replay.txt", format_replay(matchup, *self.replay_log).encode())] if self.replay_log else []
        )
        return Answer(
            format_headline(matchup, values),
            format_footer(matchup, values, self.query.group_sources),
            values,
            [build_fight_table(matchup, values)],
            notes=build_notes(matchup, values),
            chart=build_fight_chart(matchup, values, self.fight_results),
            show_chart=True,
            files=files,
        )
