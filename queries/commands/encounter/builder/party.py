"""The party that a fight is planned for, and its XP budgets."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from oddsmith.engine.limits import Budget
from oddsmith.engine.simulation.danger import DANGER_LEVELS
from oddsmith.queries.catalog.creatures.difficulty import compute_difficulty_2014, compute_difficulty_2024
from oddsmith.queries.commands.encounter.figures import DIFFICULTY_GRADES
from oddsmith.queries.responses.answer import Answer, Suggestion, Table
from oddsmith.queries.responses.formatting import (
    format_count,
    format_inline_code,
    format_range,
    join_footer,
    join_with_conjunction,
)
from oddsmith.queries.responses.result import Measure, Summary


class PlannedParty(NamedTuple):
    """The party for which the builder plans a fight."""

    # The source text of the party.
    text: str
    levels: Sequence[int]
    rules: str
    # The options that every generated line repeats, as `name=value`.
    option_texts: Sequence[str] = ()

    def format_arguments(self, *words: str) -> str:
        """Return the text of an `encounter` line: the party, then `words`, then the options."""
        return " ".join(filter(None, (self.text, *words, *self.option_texts)))

    @property
    def budget(self) -> list[int]:
        """The party's XP budget for each difficulty grade, in ascending order."""
        if self.rules == "2014":
            return compute_difficulty_2014(self.levels, 0, 1).budget
        return compute_difficulty_2024(self.levels, 0).budget

    @property
    def description(self) -> str:
        """The party's size and level range, such as "4 characters of level 5"."""
        return (
            f"{format_count(len(self.levels), 'character')} of "
            f"level {format_range(min(self.levels), max(self.levels))}"
        )


class PartyBudgets(NamedTuple):
    """A party's XP budgets. It is both query and result, since it is only a table lookup."""

    party: PlannedParty

    def compute(self, budget: Budget) -> PartyBudgets:
        """Return `self`, since there is nothing to compute."""
        return self

    def export_values(self) -> dict[str, Any]:
        """Return the edition, the levels and the budgets as `Answer.values`."""
        return {"rules": self.party.rules, "levels": list(self.party.levels), "budget": self.party.budget}

    def summarize(self) -> Summary:
        """Return the XP of each grade as one point of a sweep."""
        measures = [
            Measure(grade.title(), xp, "number", f"{xp:,}") for grade, xp in self._list_grade_budgets()
        ]
        return Summary(f"The XP of a {self._list_grade_budgets()[0][0]} fight", measures)

    def present(self) -> Answer:
        """Return the answer: a table of the budgets, and a suggested query for each danger."""
        party = self.party
        amounts = join_with_conjunction(f"{xp:,} {grade}" for grade, xp in self._list_grade_budgets())
        rows = [
            [grade.title(), f"{xp:,}", f"{xp / len(party.levels):,.0f}"]
            for grade, xp in self._list_grade_budgets()
        ]
        rule = "floors, after the multiplier for several monsters" if party.rules == "2014" else "ceilings"
        themed_example = format_inline_code(f"encounter {party.format_arguments('hard undead')}", 200)
        return Answer(
            f"The XP budgets for {party.description} are {amounts}.",
            join_footer(f"the {party.rules} book's budgets are {rule}"),
            self.export_values(),
            [Table(["Fight", "XP", "Each"], rows)],
            notes=[f"For fights to choose from, add a danger and perhaps a theme: {themed_example}."],
            suggestions=[
                Suggestion(f"encounter {party.format_arguments(danger)}", f"{danger.title()} fights")
                for danger in DANGER_LEVELS[:-1]
            ],
        )

    def _list_grade_budgets(self) -> list[tuple[str, int]]:
        return list(zip(DIFFICULTY_GRADES[self.party.rules], self.party.budget, strict=False))
