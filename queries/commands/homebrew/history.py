"""The `dice history` and `dice undo` subcommands."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from oddsmith.config.storage.versions import MAX_RETAINED_CHANGES, Change, Version
from oddsmith.engine.limits import Budget
from oddsmith.queries.catalog.validation.merging import apply_changes, compute_differences, find_conflicts
from oddsmith.queries.commands.homebrew.changes import ChangeResult, build_change_result
from oddsmith.queries.commands.homebrew.presenter import format_names
from oddsmith.queries.commands.homebrew.saved_homebrew import Proposal, SavedHomebrew
from oddsmith.queries.responses.answer import Answer, Table
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code

_TIME_UNITS = (("d", 86_400), ("h", 3_600), ("m", 60))


class HistoryQuery(NamedTuple):
    """A request for the recent changes to `homebrew`."""

    homebrew: SavedHomebrew

    def compute(self, budget: Budget) -> HistoryResult:
        """Load the retained changes."""
        return HistoryResult(self.homebrew, self.homebrew.load_history())


class HistoryResult(NamedTuple):
    """The retained `changes` to `homebrew`, newest first."""

    homebrew: SavedHomebrew
    changes: Sequence[Change]

    def present(self) -> Answer:
        """Return a table of the changes, with the age of each."""
        homebrew, changes = self
        values = {
            "changes": [
                {"number": change.number, "time": change.saved_at, "summary": change.summary}
                for change in changes
            ]
        }
        if not changes:
            return Answer(f"No changes are saved for {homebrew.owner_label}.", "", values)
        rows = [(str(change.number), _format_age(change.saved_at), change.summary) for change in changes]
        undo_example = homebrew.format_example("undo", str(changes[0].number))
        return Answer(
            headline=f"The latest change for {homebrew.owner_label} {changes[0].summary}.",
            tables=[Table(("#", "Ago", "Change"), rows, label_column_count=3)],
            notes=[f"{undo_example} takes back one change, and leaves the others."],
            reading=f"the last {MAX_RETAINED_CHANGES} changes are kept",
            values=values,
        )


def _format_age(timestamp: int) -> str:
    seconds = int(time.time()) - timestamp
    return next(
        (f"{seconds // unit_seconds}{unit}" for unit, unit_seconds in _TIME_UNITS if seconds >= unit_seconds),
        "now",
    )


class UndoQuery(NamedTuple):
    """A request to undo one change to `homebrew`."""

    homebrew: SavedHomebrew
    # A change's number or stamp. Empty for the latest.
    change_id: str

    def compute(self, budget: Budget) -> UndoResult:
        """Revert the change and save the result within `budget`."""
        undone_changes = []

        def build_undo_proposal(base: Version) -> Proposal:
            """Return the proposal that reverts the requested change in `base`."""
            # A change that was saved after `base` was loaded makes the save fail, and this is called again.
            changes = [change for change in self.homebrew.load_history() if change.number <= base.number]
            if self.change_id:
                change = _find_change(self.homebrew, changes, self.change_id)
                proposal = self._build_proposal(change, base, skip_conflicts=False)
            else:
                change, proposal = self._find_latest_effective_change(changes, base)
            undone_changes.append(change)
            return proposal

        saved = self.homebrew.save_change(build_undo_proposal, budget)
        return UndoResult(build_change_result(self.homebrew, saved), undone_changes[-1])

    def _find_latest_effective_change(
        self, changes: Sequence[Change], base: Version
    ) -> tuple[Change, Proposal]:
        """Find the newest of `changes` that still affects `base`, and the proposal that undoes it."""
        for change in _iter_undoable_changes(changes):
            proposal = self._build_proposal(change, base, skip_conflicts=True)
            if compute_differences(base.definitions, proposal.definitions):
                return change, proposal
        raise Refusal("There is nothing to undo.")

    def _build_proposal(self, change: Change, base: Version, *, skip_conflicts: bool) -> Proposal:
        """Revert `change` in `base`. An entry that changed again is refused, unless `skip_conflicts`."""
        document = self.homebrew.document
        before = document.load_before_change(change.number)
        after = (
            base.definitions
            if change.number == base.number
            else document.load_before_change(change.number + 1)
        )
        if before is None or after is None:
            raise Refusal(f"Change #{change.number} is no longer kept.")
        changes = compute_differences(after, before)
        conflicting_changes = find_conflicts(changes, base.definitions)
        if conflicting_changes and not skip_conflicts:
            names, history_example = (
                format_names([conflict.name for conflict in conflicting_changes]),
                self.homebrew.format_example("history"),
            )
            raise Refusal(f"A later change altered {names} again. Undo that first: {history_example}.")
        conflicts = {(conflict.section, conflict.key) for conflict in conflicting_changes}
        reverted = apply_changes(
            base.definitions,
            (difference for difference in changes if (difference.section, difference.key) not in conflicts),
        )
        if compute_differences(before, reverted):
            return Proposal(reverted, change.number)
        return Proposal(reverted, change.number, is_rollback=True, prevalidated=reverted)


class UndoResult(NamedTuple):
    """The `change` that reverted `undone_change`."""

    change: ChangeResult
    undone_change: Change

    def present(self) -> Answer:
        """Return the confirmation, whose headline names the change that was undone."""
        answer = self.change.present()
        if not self.change.saved.differences:
            return answer
        return replace(
            answer, headline=f"Undid change #{self.undone_change.number}, which {self.undone_change.summary}."
        )


def _find_change(homebrew: SavedHomebrew, changes: Sequence[Change], text: str) -> Change:
    """Return the one of `changes` whose number or stamp is `text`, or raise `Refusal`.

    A button passes a stamp, which cannot match a change of another owner.
    """
    for change in changes:
        if text.removeprefix("#") in (str(change.number), change.stamp):
            return change
    history_example = homebrew.format_example("history")
    raise Refusal(
        f"No change {format_inline_code(text)} is kept for {homebrew.owner_label}. "
        f"{history_example} lists them."
    )


def _iter_undoable_changes(changes: Sequence[Change]) -> Iterator[Change]:
    """Yield those of `changes`, newest first, that neither are an undo nor have been undone."""
    undone_numbers = set()
    for change in changes:
        if change.number in undone_numbers:
            continue
        if change.undoes is None:
            yield change
        undone_numbers.add(change.undoes)
