"""The search for fights to offer, by simulated danger or by the rulebook's XP budget."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from oddsmith.engine.encounters.budgets import Difficulty
from oddsmith.engine.encounters.candidates import Candidate, MonsterSummary
from oddsmith.engine.encounters.trials import FightSearch, Lineups
from oddsmith.engine.probability.arrays import Floats

MAX_OFFERS = 3
_MAX_TRIALS = 24
# A lineup with a lower log probability is unlikely. The search ends after this many unlikely ones fail.
_UNLIKELY_LOG_PROBABILITY, _MAX_UNLIKELY_TRIALS = -4.0, 3
# The penalties for sharing a shape, a leader or a creature type with a selected offer.
_SAME_SHAPE_PENALTY, _SAME_LEADER_PENALTY, _SAME_TYPE_PENALTY = 3.0, 2.0, 0.7
# The weight of a lineup's log probability relative to its penalties. It exceeds 1 because trials are few.
_LOG_PROBABILITY_WEIGHT = 2.0


class OfferSelection(NamedTuple):
    """The rows of the selected candidates, in shape order."""

    rows: list[int]
    # Whether the rows meet the target. If not, the only row is the nearest to it.
    is_satisfied: bool
    # Whether the budget ran out before `MAX_OFFERS` were found.
    is_budget_exhausted: bool


def build_candidate_lineups(candidates: Sequence[Candidate], kinds: Sequence[MonsterSummary]) -> Lineups:
    """Return one lineup row for each of `candidates`, whose monsters are all among `kinds`."""
    kind_indices = {kind: index for index, kind in enumerate(kinds)}
    return Lineups(
        np.array(
            [(kind_indices[candidate.leader], kind_indices[candidate.follower]) for candidate in candidates]
        ),
        np.array([(candidate.leader_count, candidate.follower_count) for candidate in candidates]),
        [kind.features for kind in kinds],
    )


class OfferSelector:
    """A greedy selection of varied offers from `candidates`, which are the lineups of `search`.

    `penalties` has one entry per candidate, and `is_skipped` tests whether a candidate was offered before.
    """

    def __init__(
        self,
        search: FightSearch,
        candidates: Sequence[Candidate],
        penalties: Floats,
        is_skipped: Callable[[Candidate], bool],
    ) -> None:
        self._search, self._candidates = search, candidates
        self._penalties, self._is_skipped = penalties.copy(), is_skipped
        self._shapes = np.array([candidate.shape for candidate in candidates])
        self._types = np.array([candidate.leader.type for candidate in candidates])
        self._selected_rows: list[int] = []
        self._is_budget_exhausted = False

    def select_by_danger(self, rank: int) -> OfferSelection:
        """Select lineups whose simulated danger is `rank`, or else the nearest lineup."""
        search, unlikely_count = self._search, 0
        while len(self._selected_rows) < MAX_OFFERS and len(search.trials) < _MAX_TRIALS:
            log_probabilities = search.compute_log_probabilities(rank)
            row = self._find_best_row(_LOG_PROBABILITY_WEIGHT * log_probabilities)
            if row is None or unlikely_count == _MAX_UNLIKELY_TRIALS:
                break
            trial = search.run_trial(row) if search.can_afford_trial() else None
            if trial is None:
                self._is_budget_exhausted = True
                break
            if trial.has_certain_rank(rank) or (
                trial.rank == rank and search.confirm_trial(row).has_certain_rank(rank)
            ):
                self._select_row(row)
            elif log_probabilities[row] < _UNLIKELY_LOG_PROBABILITY:
                unlikely_count += 1
        return self._confirm_selection(rank)

    def select_by_xp_budget(
        self, grade: int, target_xp: float, rate_difficulty: Callable[[int, int], Difficulty]
    ) -> OfferSelection:
        """Select lineups of the rulebook's `grade` whose adjusted XP is nearest to `target_xp`.

        `rate_difficulty` takes a lineup's total XP and its monster count.
        """
        totals = [(candidate.xp, candidate.size) for candidate in self._candidates]
        difficulties = {total: rate_difficulty(*total) for total in set(totals)}
        has_grade = np.array([difficulties[total].grade == grade for total in totals])
        adjusted_xp = np.array([difficulties[total].adjusted_xp + 1 for total in totals])
        scores = -6 * np.abs(np.log(adjusted_xp / target_xp))
        if is_satisfied := bool(has_grade.any()):
            scores[~has_grade] = -np.inf
        offer_count = MAX_OFFERS if is_satisfied else 1
        while len(self._selected_rows) < offer_count and (row := self._find_best_row(scores)) is not None:
            if not self._search.can_afford_trial() or self._search.run_trial(row) is None:
                self._is_budget_exhausted = True
                break
            self._select_row(row)
        for row in self._selected_rows:
            self._search.confirm_trial(row)
        return self._build_selection(self._selected_rows, is_satisfied=is_satisfied)

    def _confirm_selection(self, rank: int) -> OfferSelection:
        """Resolve the uncertain trials, then confirm the selected rows at `rank` as the budget allows."""
        search, selected_rows = self._search, self._selected_rows
        rows_by_margin = sorted(search.trials, key=lambda row: -search.trials[row].compute_rank_margin(rank))
        for row in rows_by_margin:
            is_uncertain = row not in selected_rows and rank in search.trials[row].possible_ranks
            if (
                is_uncertain
                and len(selected_rows) < MAX_OFFERS
                and search.confirm_trial(row).has_certain_rank(rank)
            ):
                self._select_row(row)
        if confirmed_rows := [row for row in selected_rows if search.confirm_trial(row).rank == rank]:
            return self._build_selection(confirmed_rows, is_satisfied=True)
        nearest_row = min(rows_by_margin, key=lambda row: abs(search.trials[row].rank - rank))
        return self._build_selection(
            [nearest_row], is_satisfied=search.confirm_trial(nearest_row).rank == rank
        )

    def _build_selection(self, rows: Sequence[int], *, is_satisfied: bool) -> OfferSelection:
        sorted_rows = sorted(rows, key=lambda row: self._candidates[row].shape)
        return OfferSelection(sorted_rows, is_satisfied, self._is_budget_exhausted)

    def _find_best_row(self, base_scores: Floats) -> int | None:
        """Return the row with the highest `base_scores` minus penalty that was not offered before, or None.

        If no trial has run yet, a previously offered row is acceptable.
        """
        scores = base_scores - self._penalties
        for row in np.argsort(-scores, kind="stable").tolist():
            if scores[row] == -np.inf:
                break
            if not self._is_skipped(self._candidates[row]):
                return int(row)
        return None if self._search.trials else int(scores.argmax())

    def _select_row(self, row: int) -> None:
        self._selected_rows.append(row)
        kinds = self._search.lineups.kinds
        for feature, penalty in (
            (self._shapes, _SAME_SHAPE_PENALTY),
            (kinds[:, 0], _SAME_LEADER_PENALTY),
            (self._types, _SAME_TYPE_PENALTY),
        ):
            self._penalties += penalty * (feature == feature[row])
        # Exclude lineups that differ from this one only in their counts.
        has_same_kinds = (kinds == kinds[row]).all(axis=1)
        self._penalties[has_same_kinds & (self._shapes == self._shapes[row])] = np.inf
