"""The query for `encounter 4x3 vs goblins`: the monster count that gives each danger."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from oddsmith.engine.encounters.count_search import (
    MAX_MONSTER_COUNT,
    TARGET_RANKS,
    build_count_lineups,
    select_counts,
)
from oddsmith.engine.encounters.trials import FightSearch
from oddsmith.engine.limits import Budget
from oddsmith.engine.simulation.danger import DANGER_LEVELS
from oddsmith.queries.catalog.creatures.combatants import CombatantGroup
from oddsmith.queries.catalog.creatures.families import build_monster_features
from oddsmith.queries.commands.encounter.builder.trials import (
    FightSampler,
    TrialReport,
    build_party_strength,
    describe_sample_sizes,
)
from oddsmith.queries.commands.encounter.incomplete_foes import (
    format_lower_bound_caveat,
    list_missing_actions,
)
from oddsmith.queries.commands.encounter.matchup import describe_side
from oddsmith.queries.commands.encounter.presenter import build_unmodelled_notes
from oddsmith.queries.commands.encounter.query import EncounterQuery
from oddsmith.queries.parsing.lineups import check_lineup_size
from oddsmith.queries.responses.answer import Answer, Suggestion, Table
from oddsmith.queries.responses.formatting import format_inline_code, join_footer, join_with_conjunction


class MonsterCountQuery(NamedTuple):
    """A query for the number of monsters that makes a fight easy, medium, hard and deadly."""

    # The source text of each plural that has no count.
    plurals: Sequence[str]
    # Returns the line's text with a count or a range inserted before each plural.
    format_arguments: Callable[[str], str]
    # The danger to search for first, if the line names one.
    target_danger: str | None
    # Parses the fight with a count applied to each plural.
    parse_fight: Callable[[int], EncounterQuery]

    def compute(self, budget: Budget) -> MonsterCountResult:
        """Search the counts up to `MAX_MONSTER_COUNT` within `budget`, and return one for each danger."""
        base_query = self.parse_fight(1)
        party, foes = base_query.matchup.party, base_query.matchup.foes
        lineups = build_count_lineups(
            [size for _, size in foes],
            [size for _, size in self.parse_fight(2).matchup.foes],
            [
                build_monster_features(
                    combatant.name, combatant.origin, combatant.xp, "legendary" in combatant.definition
                )
                for combatant, _ in foes
            ],
        )

        def build_query(row: int) -> EncounterQuery:
            """Return the fight against the counts of the lineup at `row`."""
            sizes = lineups.counts[row].tolist()
            check_lineup_size(sum(sizes))
            groups = [
                CombatantGroup(combatant, size) for (combatant, _), size in zip(foes, sizes, strict=True)
            ]
            return base_query._replace(matchup=base_query.matchup._replace(foes=groups))

        levels = [combatant.level for combatant, size in party if combatant.level for _ in range(size)]
        sampler = FightSampler(build_query, budget)
        search = FightSearch(lineups, build_party_strength(levels), sampler.sample_fights, budget)
        selection = select_counts(
            search, DANGER_LEVELS.index(self.target_danger) if self.target_danger else None
        )
        reports = {
            row + 1: sampler.build_report(row, trial, self.format_arguments(str(row + 1)))
            for row, trial in sorted(search.trials.items())
        }
        counts_by_rank = {rank: row + 1 for rank, row in selection.rows_by_rank.items()}
        return MonsterCountResult(self, reports, counts_by_rank, selection.unresolved_ranks)


class MonsterCountResult(NamedTuple):
    """The trials of a count search, and the count selected for each danger."""

    query: MonsterCountQuery
    # Keyed by monster count.
    trials: dict[int, TrialReport]
    # A monster count for each danger found, keyed by its index in DANGERS.
    counts_by_rank: dict[int, int]
    unresolved_ranks: Sequence[int]

    def export_values(self) -> dict[str, Any]:
        """Return the count for each danger and the metrics of every trial as `Answer.values`."""
        return {
            "counts": {DANGER_LEVELS[rank]: self.counts_by_rank.get(rank) for rank in TARGET_RANKS},
            "tried": [{"count": count, **trial.export_values()} for count, trial in self.trials.items()],
        }

    def summarize(self) -> None:
        """Return None, since a count search cannot be swept."""
        return

    def present(self) -> Answer:
        """Return the answer: a table of the counts, and a suggested fight for each danger."""
        offered_counts = [*self.counts_by_rank.values()] or [min(self.trials)]
        shown_trials = {
            count: trial
            for count, trial in self.trials.items()
            if count in offered_counts or (trial.is_certain and len(self.trials) <= 8)
        }
        matchup = self.trials[offered_counts[0]].query.matchup
        rows = [[str(count), *trial.format_cells()] for count, trial in shown_trials.items()]
        caveat = format_lower_bound_caveat(list_missing_actions(matchup.foes))
        return Answer(
            f"{self._format_headline()} {caveat}".rstrip(),
            join_footer(
                f"{describe_side(matchup.party)} vs "
                f"{join_with_conjunction(combatant.name for combatant, _ in matchup.foes)}",
                "Drop: someone reaches 0 hit points",
                describe_sample_sizes(list(shown_trials.values())),
            ),
            self.export_values(),
            [Table(["No.", "Danger", "Wins", "Drop", "Dies"], rows, 2)],
            notes=[
                *self._describe_missing_dangers(),
                *self._suggest_sweep(),
                *build_unmodelled_notes(matchup.foes),
            ],
            suggestions=[
                Suggestion(self.trials[count].line, self._describe_count(count)) for count in offered_counts
            ],
        )

    def _describe_count(self, count: int) -> str:
        trial = self.trials[count]
        qualifier = "" if trial.is_certain else "about "
        return f"{qualifier}{count} for {trial.metrics['danger']}"

    def _format_headline(self) -> str:
        plurals = self.query.plurals
        subject = f"How many {join_with_conjunction(plurals)}" + (", of each" if len(plurals) > 1 else "")
        if not self.counts_by_rank:
            count = min(self.trials)
            return f"{subject}: even {count} is {self.trials[count].metrics['danger']}."
        return f"{subject}: {join_with_conjunction(map(self._describe_count, self.counts_by_rank.values()))}."

    def _describe_missing_dangers(self) -> list[str]:
        notes = []
        missing_ranks = [
            rank
            for rank in TARGET_RANKS
            if rank not in self.counts_by_rank and rank not in self.unresolved_ranks
        ]
        if missing_ranks and self.counts_by_rank:
            limit = f" up to {MAX_MONSTER_COUNT}" if MAX_MONSTER_COUNT in self.trials else ""
            notes.append(
                f"No number{limit} is "
                f"{join_with_conjunction((DANGER_LEVELS[rank] for rank in missing_ranks), 'or')}."
            )
        if unresolved_dangers := [
            DANGER_LEVELS[rank] for rank in self.unresolved_ranks if rank not in self.counts_by_rank
        ]:
            notes.append(
                f"These fights are long, and there was no time to "
                f"settle {join_with_conjunction(unresolved_dangers)}."
            )
        return notes

    def _suggest_sweep(self) -> list[str]:
        low, high = min(self.trials), max(self.trials)
        if high - low < 3 or len(self.query.plurals) > 1:
            return []
        return [
            f"For the curve: "
            f"{format_inline_code('encounter ' + self.query.format_arguments(f'{low}..{high}'), 300)}"
        ]
