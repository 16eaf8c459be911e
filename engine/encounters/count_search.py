"""The search for the number of monsters that gives a fight each danger level."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.engine.encounters.difficulty_model import MonsterFeatures
from oddsmith.engine.encounters.trials import FightSearch, Lineups
from oddsmith.engine.simulation.danger import DANGER_LEVELS

MAX_MONSTER_COUNT = 100
# Every danger rank but the highest, which is never searched for.
TARGET_RANKS = range(len(DANGER_LEVELS) - 1)


class CountSelection(NamedTuple):
    """The lineup row selected for each danger rank, and the ranks whose search exceeded the budget."""

    rows_by_rank: dict[int, int]
    unresolved_ranks: list[int]


def build_count_lineups(
    first_counts: Sequence[int], second_counts: Sequence[int], features: Sequence[MonsterFeatures]
) -> Lineups:
    """Return `MAX_MONSTER_COUNT` lineups that extrapolate `first_counts` and `second_counts` linearly."""
    increments = np.subtract(second_counts, first_counts)
    counts = np.array(first_counts) + np.arange(MAX_MONSTER_COUNT)[:, None] * increments
    return Lineups(np.broadcast_to(np.arange(len(features)), counts.shape), counts, features)


def select_counts(search: FightSearch, target_rank: int | None) -> CountSelection:
    """Select a lineup of `search` for each of `TARGET_RANKS`, starting with `target_rank` if it is given."""
    # After the target danger, the cheapest fights come first, and they inform the model about the next.
    ranks = sorted(TARGET_RANKS, key=lambda rank: rank != target_rank)
    unresolved_ranks = [rank for rank in ranks if not _search_for_rank(search, rank)]
    for rank in ranks:
        _resolve_uncertain_trials(search, rank)
    for rank in ranks:
        if (row := _find_representative_row(search, rank)) is not None:
            search.confirm_trial(row)
    rows_by_rank = {
        rank: row for rank in TARGET_RANKS if (row := _find_representative_row(search, rank)) is not None
    }
    return CountSelection(rows_by_rank, sorted(unresolved_ranks))


def _search_for_rank(search: FightSearch, rank: int) -> bool:
    """Run trials until one has danger `rank` or no count can. Return False if the budget runs out first."""
    while _find_representative_row(search, rank) is None:
        log_probabilities = search.compute_log_probabilities(rank)
        if log_probabilities.max() == -np.inf:
            break
        if not search.can_afford_trial() or search.run_trial(int(log_probabilities.argmax())) is None:
            return False
    return True


def _resolve_uncertain_trials(search: FightSearch, rank: int) -> None:
    """Confirm the uncertain trials of `search` until one certainly has danger `rank`."""
    while not any(trial.has_certain_rank(rank) for trial in search.trials.values()):
        uncertain_rows = [row for row, trial in search.trials.items() if rank in trial.possible_ranks]
        likeliest_row = max(
            uncertain_rows, key=lambda row: search.trials[row].compute_rank_margin(rank), default=None
        )
        if (
            likeliest_row is None
            or not search.confirm_trial(likeliest_row).is_confirmed
            or not _search_for_rank(search, rank)
        ):
            break


def _find_representative_row(search: FightSearch, rank: int) -> int | None:
    trials = {row: trial for row, trial in search.trials.items() if trial.rank == rank}
    return max(
        trials,
        key=lambda row: (trials[row].has_certain_rank(rank), trials[row].compute_rank_margin(rank), row),
        default=None,
    )
