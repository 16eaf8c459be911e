"""The `init` command: each creature's probability of each rank in the initiative order."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from oddsmith.engine.initiative.lineup import Contender, Lineup, compute_mean_ranks
from oddsmith.engine.initiative.order import TurnOrderOdds
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.arrays import Floats
from oddsmith.engine.probability.clamping import export_probabilities, export_probability
from oddsmith.queries.catalog.creatures.initiative import Initiative
from oddsmith.queries.catalog.game_settings import GAME, RULES
from oddsmith.queries.command import Command, Example, Request, Topic
from oddsmith.queries.commands.shared.initiative_options import (
    DIE,
    PARTICIPANT_NAMES,
    TIES,
    TRY,
    ParticipantParser,
    list_known_names,
    resolve_tie_rule,
)
from oddsmith.queries.parsing.argument_types import Flag
from oddsmith.queries.parsing.options import Option
from oddsmith.queries.responses.answer import Answer, Table
from oddsmith.queries.responses.chart import Chart, HeatMap
from oddsmith.queries.responses.comparison import find_best_indices, format_verdict
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_count, format_fixed, format_percent, join_footer
from oddsmith.queries.responses.result import Measure, Summary

_MAX_NARROW_ROWS = 14
_SIDES = ("Left", "Right")
_ALL_FIRST_NOTE = "All first: that whole side acts before any of the other."


class InitiativeResult(NamedTuple):
    """The rank distribution of every creature, and of the first creature under each `try=` variant."""

    creatures: Sequence[Initiative]
    # One row for each copy of each creature, and one column for each rank.
    rank_probabilities: Floats
    order: TurnOrderOdds
    variants: Sequence[Initiative]
    # The first creature's row under each of `variants`.
    variant_rank_probabilities: Floats
    is_grouped: bool
    footer: str

    def export_values(self) -> dict[str, Any]:
        """Return the rank probabilities and mean ranks of the creatures and variants as `Answer.values`."""
        values: dict[str, Any] = {
            "names": self._list_row_names(),
            "places": export_probabilities(self.rank_probabilities),
            "mean_place": compute_mean_ranks(self.rank_probabilities),
        }
        if self.order.side_first:
            values["side_first"] = list(map(export_probability, self.order.side_first))
            values["side_sweep"] = list(map(export_probability, self.order.side_sweep))
        if self.variants:
            rows = zip(
                self.variants,
                export_probabilities(self.variant_rank_probabilities),
                compute_mean_ranks(self.variant_rank_probabilities),
                strict=True,
            )
            values["variants"] = [
                {"name": variant.label, "places": row, "mean_place": mean} for variant, row, mean in rows
            ]
        return values

    def summarize(self) -> Summary:
        """Return the probability of going first, by variant, side or creature, as one point of a sweep."""
        if self.variants:
            first_probabilities = [self.rank_probabilities[0, 0], *self.variant_rank_probabilities[:, 0]]
            labels = [creature.roll_text for creature in (self.creatures[0], *self.variants)]
            return Summary(
                "The chance to go first",
                list(map(Measure, labels, first_probabilities, strict=False)),
                is_comparison=True,
            )
        if self.order.side_first:
            measures = [
                Measure("First", self.order.side_first[0]),
                Measure("All first", self.order.side_sweep[0]),
            ]
            return Summary("The left side's chance of the first turn", measures)
        (mean,) = compute_mean_ranks(self.rank_probabilities[:1])
        measures = [
            Measure("First", self.rank_probabilities[0, 0]),
            Measure("Last", self.rank_probabilities[0, -1]),
        ]
        subject = f"The chance that {self.creatures[0].name or 'the first creature'} goes first"
        return Summary(subject, [*measures, Measure("Avg", mean, "number")])

    def present(self) -> Answer:
        """Return the answer: who goes first, with tables and a heat map of the ranks."""
        values = self.export_values()
        names, side_tables = values["names"], self._build_side_tables()
        rolls = [
            creature.roll_text if creature.name else ""
            for creature in self.creatures
            for _ in range(creature.copies)
        ]
        labels = [f"{name} {roll}".rstrip() for name, roll in zip(names, rolls, strict=True)]
        full_table = _build_wide_table(labels, self.rank_probabilities)
        if self.variants:
            return self._build_variants_answer(values, side_tables, full_table)
        headline = self._format_headline()
        return Answer(
            headline=headline,
            reading=self.footer,
            values=values,
            tables=[*side_tables, self._build_creature_table()],
            wide_tables=[*side_tables, full_table],
            notes=[_ALL_FIRST_NOTE] if side_tables else [],
            narrow_notes=self._build_narrow_notes(),
            chart=_build_heat_map(headline, "Chance of each place", names, self.rank_probabilities, 0),
            show_chart=len(names) > 1,
        )

    def _list_row_names(self) -> list[str]:
        return [
            f"{creature.label} #{copy + 1}" if creature.copies > 1 else creature.label
            for creature in self.creatures
            for copy in range(creature.copies)
        ]

    def _format_headline(self) -> str:
        if first_probabilities := self.order.side_first:
            leaders = find_best_indices(first_probabilities)
            subject = f"The {_SIDES[leaders[0]].lower()} side" if len(leaders) == 1 else "Each side"
            return (
                f"{subject} has the first turn {format_percent(first_probabilities[leaders[0]])} of the time."
            )
        first = self.creatures[0]
        subject = first.turn_phrase
        if first.copies > 1:
            quantifier = "Each of the" if first.label.islower() and first.label.endswith("s") else "Each"
            subject = (
                f"The {first.label} group goes" if self.is_grouped else f"{quantifier} {first.label} goes"
            )
        return f"{subject} first {format_percent(self.rank_probabilities[0, 0])} of the time."

    def _build_side_tables(self) -> list[Table]:
        sides = zip(_SIDES, self.order.side_first, self.order.side_sweep, strict=False)
        rows = [[side, format_percent(first), format_percent(sweep)] for side, first, sweep in sides]
        return [Table(["Side", "First turn", "All first"], rows)] if rows else []

    def _build_creature_table(self) -> Table:
        shown = self.creatures[:_MAX_NARROW_ROWS]
        first_copy_rows = list(accumulate((creature.copies for creature in shown[:-1]), initial=0))
        labels = [
            f"{creature.copies}×{creature.label}" if creature.copies > 1 else creature.label
            for creature in shown
        ]
        return _build_narrow_table("Who", labels, self.rank_probabilities[first_copy_rows])

    def _build_narrow_notes(self) -> list[str]:
        notes = []
        if any(creature.copies > 1 for creature in self.creatures[:_MAX_NARROW_ROWS]):
            notes.append(
                "A group's row is its first member's." if self.is_grouped else "A × row is for each copy."
            )
        if len(self.creatures) > _MAX_NARROW_ROWS:
            notes.append(f"The picture and the wide table have all {len(self.rank_probabilities):,}.")
        return notes

    def _build_variants_answer(
        self, values: dict[str, Any], side_tables: Sequence[Table], full_table: Table
    ) -> Answer:
        labels, rows, current_roll = (
            [variant.label for variant in self.variants],
            self.variant_rank_probabilities,
            self.creatures[0].roll_text,
        )
        if all(variant.roll_text != current_roll for variant in self.variants):
            labels, rows = [f"{current_roll} (now)", *labels], np.vstack((self.rank_probabilities[0], rows))
        headline = format_verdict(labels, rows[:, 0].tolist(), "goes first {} of the time")
        best, earliest = find_best_indices(rows[:, 0]), find_best_indices(-np.array(compute_mean_ranks(rows)))
        notes = [] if set(best) <= set(earliest) else [f"{labels[earliest[0]]} has the best average place."]
        if side_tables:
            notes.append(f"The sides are as typed. {_ALL_FIRST_NOTE}")
        return Answer(
            headline=headline,
            reading=self.footer,
            values=values,
            tables=[_build_narrow_table("Try", labels, rows), *side_tables],
            wide_tables=[_build_wide_table(labels, rows), *side_tables, full_table],
            notes=notes,
            chart=_build_heat_map(headline, "Places with each choice", labels, rows, best[0]),
            show_chart=len(self.rank_probabilities) > 1,
        )


def _build_narrow_table(label_heading: str, labels: Sequence[str], rank_probabilities: Floats) -> Table:
    first_and_last = rank_probabilities[:, [0, -1]].tolist()
    rows = [
        [label, format_percent(first), format_percent(last), format_fixed(mean, 1)]
        for label, (first, last), mean in zip(
            labels, first_and_last, compute_mean_ranks(rank_probabilities), strict=True
        )
    ]
    return Table([label_heading, "First", "Last", "Avg"], rows)


def _build_wide_table(labels: Sequence[str], rank_probabilities: Floats) -> Table:
    header = ["Who", "Avg", *map(str, range(1, rank_probabilities.shape[1] + 1))]
    rows = [
        [label, format_fixed(mean, 2)]
        for label, mean in zip(labels, compute_mean_ranks(rank_probabilities), strict=True)
    ]
    return Table(header, rows, probabilities=rank_probabilities)


def _build_heat_map(
    headline: str, title: str, labels: Sequence[str], rank_probabilities: Floats, marked_row: int
) -> Chart:
    columns = list(map(str, range(1, rank_probabilities.shape[1] + 1)))
    heat_map = HeatMap(title, "Place in the order", "", columns, labels, rank_probabilities, (marked_row, 0))
    return Chart(f"Heat map of each row's chance of each place in the order. {headline}", [heat_map])


GROUP = Option("group", Flag(), "Copies share one roll, and act one after another", False)


class _InitQuery(NamedTuple):
    sides: Sequence[Sequence[Initiative]]
    variants: Sequence[Initiative]
    tie_rule_name: str
    is_grouped: bool
    footer: str

    def compute(self, budget: Budget) -> InitiativeResult:
        """Return the rank distribution of every creature and variant, computed within `budget`."""
        contenders = [
            Contender(creature.die.node, creature.bonus, creature.copies, index)
            for index, side in enumerate(self.sides)
            for creature in side
        ]
        lineup = Lineup(contenders, self.tie_rule_name, self.is_grouped, budget)
        rank_probabilities, order = lineup.compute_order()
        replacements = [Contender(creature.die.node, creature.bonus) for creature in self.variants]
        variant_rank_probabilities = (
            lineup.compute_hypothetical_ranks(replacements) if replacements else rank_probabilities[:0]
        )
        creatures = [creature for side in self.sides for creature in side]
        return InitiativeResult(
            creatures,
            rank_probabilities,
            order,
            self.variants,
            variant_rank_probabilities,
            self.is_grouped,
            self.footer,
        )


def _parse_query(request: Request) -> _InitQuery:
    contestants = ParticipantParser(request)
    members = contestants.parse_sides()
    sides = [list(map(contestants.initiative_parser.resolve, side)) for side in members]
    if len(sides) > 2:
        raise Refusal("There can be two sides at most, with one `vs` between them.")
    if not all(sides):
        raise Refusal("Each side of `vs` needs a creature." if len(sides) > 1 else "Give at least one bonus.")
    first, ties, is_grouped = sides[0][0], resolve_tie_rule(request, members), request[GROUP]
    variants = contestants.parse_try_entries(first.bonus)
    creature_count = sum(creature.copies for side in sides for creature in side)
    footer = join_footer(
        f"{format_count(creature_count, 'creature')} on a d{request[DIE]}",
        *contestants.list_footer_parts(),
        "copies share one roll" if is_grouped else "",
        "only the first copy is replaced" if variants and first.copies > 1 and not is_grouped else "",
        ties.description,
    )
    return _InitQuery(sides, variants, ties.name, is_grouped, footer)


COMMAND = Command(
    name="init",
    topic=Topic.INITIATIVE,
    aliases=["initiative"],
    summary="Who goes first, and everyone's chance of every place",
    usage="CREATURE… [vs CREATURE…]",
    parse=_parse_query,
    options=[DIE, TIES, GROUP, TRY, GAME, RULES],
    examples=[
        Example("init 8:rolltwice 1 0 2 3 4", "a +8 who rolls twice, against five others"),
        Example('init Aria=3 "Big Bob"=-1 vs 6xGoblin=2 group', "two sides; the goblins share a roll"),
        Example("init 8 1 0 2 3 4 try=10,12,8:rolltwice", "which feat is best?"),
    ],
    details=[
        "A creature is `[Nx][Name=]BONUS[:DIE]`, a saved group or character, or a monster: `3xogre`.",
        "DIE is dice (`2d10`) or a name: `adv`, `dis`, `rolltwice`, `reroll`, `cheat`, `max`, `min`.",
    ],
    names=PARTICIPANT_NAMES,
    list_completions=list_known_names,
)
