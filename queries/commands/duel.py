"""The `duel` command: initiative between two creatures, and a die's or feat's equivalent flat bonus."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.initiative.duel import DuelOdds, compute_duel_odds
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.clamping import export_probabilities, export_probability
from oddsmith.queries.catalog.creatures.initiative import Initiative, InitiativeDie
from oddsmith.queries.catalog.creatures.lineups import Member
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
from oddsmith.queries.parsing.lineups import LineupItem
from oddsmith.queries.responses.answer import Answer, LazySequence, Suggestion, Table
from oddsmith.queries.responses.chart import Chart, Mark, Plot, Series
from oddsmith.queries.responses.comparison import find_best_indices, format_verdict
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_percent, join_footer
from oddsmith.queries.responses.result import Measure, Summary
from oddsmith.queries.responses.sweep import Curve, SweepParameter

# Every duel is evaluated at these offsets from its difference in bonuses.
GAP_OFFSETS = np.arange(-20, 21)
_ZERO_OFFSET_INDEX = 20
_GAP_LABEL = "Your bonus minus theirs"
_SUBJECT = "The chance to go first"
_GOES_FIRST = "goes first {} of the time"


class PairResult(NamedTuple):
    """The odds of each choice going before one opponent."""

    choices: Sequence[Initiative]
    odds: Sequence[DuelOdds]
    opponent: Initiative
    opponent_odds: DuelOdds
    footer: str

    def export_values(self) -> dict[str, Any]:
        """Return the win probability and equivalent bonus of each choice as `Answer.values`."""
        original, *variants = (
            {
                "name": choice.label,
                "win": export_probability(_get_win_probability(odds)),
                "worth": _get_equivalent_bonus(odds),
            }
            for choice, odds in zip(self.choices, self.odds, strict=True)
        )
        return {
            "win": original["win"],
            "lose": export_probability(_get_win_probability(self.opponent_odds)),
            "plain": export_probability(self.odds[0].baseline_probabilities[_ZERO_OFFSET_INDEX]),
            "worth": original["worth"],
            "variants": variants,
        }

    def summarize(self) -> Summary:
        """Return each choice's probability of going first as one point of a sweep."""
        return _summarize_choices(
            self.choices,
            self.odds,
            f"The chance that {self.choices[0].name or 'the first creature'} goes first",
        )

    def present(self) -> Answer:
        """Return the answer: the probability of going first, or the best choice if there are several."""
        first, first_odds = self.choices[0], self.odds[0]
        table_entries = list(zip(self.choices, self.odds, strict=True))
        if len(table_entries) > 1:
            headline = format_verdict(
                [choice.label for choice in self.choices],
                list(map(_get_win_probability, self.odds)),
                _GOES_FIRST,
            )
        else:
            headline = (
                f"{first.turn_phrase} first {format_percent(_get_win_probability(first_odds))} of the time."
            )
            table_entries.append((self.opponent, self.opponent_odds))
        rows = [
            [
                choice.label,
                format_percent(_get_win_probability(odds)),
                f"{_get_equivalent_bonus(odds):+.1f}" if choice.die.label else "-",
            ]
            for choice, odds in table_entries
        ]
        return Answer(
            headline=headline,
            reading=self.footer,
            values=self.export_values(),
            tables=[Table(["Who", "First", "Die worth"], rows)],
            notes=[f"Here, {first.die.label} is worth a flat {_get_equivalent_bonus(first_odds):+.1f}."]
            if first.die.label
            else [],
            chart=Chart(f"The chance to go first, by the gap in bonuses. {headline}", [self._build_plot()]),
        )

    def _build_plot(self) -> Plot:
        first, opponent = self.choices[0], self.opponent
        gaps = GAP_OFFSETS + first.bonus - opponent.bonus
        series = [Series(gaps, self.odds[0].win_probabilities, first.die.label or "plain die")]
        if first.die.label:
            series.append(Series(gaps, self.odds[0].baseline_probabilities, "plain die", is_baseline=True))
        marks = [
            Mark(
                f"{choice.label}: {format_percent(_get_win_probability(odds))}",
                choice.bonus - opponent.bonus,
                _get_win_probability(odds),
            )
            for choice, odds in zip(self.choices, self.odds, strict=True)
        ]
        return Plot(f"Chance to go before {opponent.label}", _GAP_LABEL, "Chance", series, marks)


class FeatsByGapResult(NamedTuple):
    """The odds of dice or flat bonuses, each against a plain die at every gap in bonuses."""

    feats: Sequence[Initiative]
    odds: Sequence[DuelOdds]
    # The number of feats given as creatures and not in `try=`.
    positional_count: int
    footer: str

    @property
    def _labels(self) -> list[str]:
        return [
            feat.name or (feat.roll_text if feat.bonus else feat.die.label) or feat.roll_text
            for feat in self.feats
        ]

    def export_values(self) -> dict[str, Any]:
        """Return each feat's win probability, gain and equivalent bonus by gap as `Answer.values`."""
        feat_values = [
            {
                "name": label,
                "win": export_probabilities(wins),
                "gain": (wins - baseline).tolist(),
                "worth": equivalent_bonuses.tolist(),
            }
            for label, (wins, baseline, equivalent_bonuses) in zip(self._labels, self.odds, strict=True)
        ]
        return {
            "gap": GAP_OFFSETS.tolist(),
            "plain": self.odds[0].baseline_probabilities.tolist(),
            **feat_values[0],
            "variants": feat_values[self.positional_count :],
        }

    def summarize(self) -> Summary:
        """Return each feat's probability of going first at gap 0 as one point of a sweep."""
        return _summarize_choices(self.feats, self.odds, _SUBJECT)

    def present(self) -> Answer:
        """Return the answer: the result at gap 0, and a table and chart by gap."""
        labels, wins = self._labels, list(map(_get_win_probability, self.odds))
        best_index = find_best_indices(wins)[0]
        if len(labels) > 1:
            headline = format_verdict(labels, wins, f"{_GOES_FIRST} when bonuses are otherwise equal")
        else:
            equivalence = (
                f", like a flat {_get_equivalent_bonus(self.odds[0]):+.1f}" if self.feats[0].die.label else ""
            )
            goes_first = _GOES_FIRST.format(format_percent(wins[0]))
            headline = f"With bonuses otherwise equal, {labels[0]} {goes_first}{equivalence}."
        zero_gap_tables = [self._build_zero_gap_table()] if len(labels) > 1 else []
        return Answer(
            headline=headline,
            reading=join_footer("gap: your bonus minus theirs", self.footer),
            values=self.export_values(),
            tables=zero_gap_tables or LazySequence(lambda: [self._build_gap_curve().build_table()]),
            wide_tables=LazySequence(lambda: [*zero_gap_tables, self._build_gap_curve().build_table(None)]),
            chart=self._build_chart(self.odds[best_index], headline),
            show_chart=True,
        )

    def _build_gap_curve(self) -> Curve:
        summaries = []
        for index, baseline in enumerate(self.odds[0].baseline_probabilities.tolist()):
            measures = [Measure("Plain", baseline)]
            for label, odds in zip(self._labels, self.odds, strict=True):
                heading = label if len(self.odds) > 1 or len(label) < 12 else "Yours"
                measures += (
                    Measure(heading, odds.win_probabilities[index]),
                    Measure("Worth", odds.equivalent_bonuses[index], "bonus"),
                )
            summaries.append(Summary(_SUBJECT, measures))
        return Curve(SweepParameter("Gap", GAP_OFFSETS.tolist(), "{:+}"), summaries)

    def _build_zero_gap_table(self) -> Table:
        rows = [
            [label, format_percent(_get_win_probability(odds)), f"{_get_equivalent_bonus(odds):+.1f}"]
            for label, odds in zip(self._labels, self.odds, strict=True)
        ]
        baseline_row = ["plain", format_percent(self.odds[0].baseline_probabilities[_ZERO_OFFSET_INDEX]), "-"]
        return Table(["At gap 0", "First", "Worth"], [baseline_row, *rows])

    def _build_chart(self, best_odds: DuelOdds, headline: str) -> Chart:
        gain, equivalent_bonus = (
            _get_win_probability(best_odds) - best_odds.baseline_probabilities[_ZERO_OFFSET_INDEX],
            _get_equivalent_bonus(best_odds),
        )
        labelled = list(zip(self._labels, self.odds, strict=True))
        gain_series = [
            Series(GAP_OFFSETS, odds.win_probabilities - odds.baseline_probabilities, label)
            for label, odds in labelled
        ]
        bonus_series = [Series(GAP_OFFSETS, odds.equivalent_bonuses, label) for label, odds in labelled]
        bonus_mark = Mark(f"{equivalent_bonus:+.1f}", 0, equivalent_bonus)
        panels = [
            Plot(
                "Gain in the chance to go first",
                _GAP_LABEL,
                "Gain",
                gain_series,
                [Mark(f"{gain:+.1%}", 0, gain)],
            ),
            Plot("Worth as a flat bonus", _GAP_LABEL, "Bonus", bonus_series, [bonus_mark], y_unit="number"),
        ]
        return Chart(f"The gain in chance, and its worth as a flat bonus, by gap. {headline}", panels)


def _get_win_probability(odds: DuelOdds) -> float:
    return float(odds.win_probabilities[_ZERO_OFFSET_INDEX])


def _get_equivalent_bonus(odds: DuelOdds) -> float:
    return float(odds.equivalent_bonuses[_ZERO_OFFSET_INDEX])


def _summarize_choices(choices: Sequence[Initiative], odds: Sequence[DuelOdds], subject: str) -> Summary:
    if len(odds) == 1:
        return Summary(subject, [Measure("First", _get_win_probability(odds[0]))])
    measures = [
        Measure(choice.label, _get_win_probability(choice_odds))
        for choice, choice_odds in zip(choices, odds, strict=True)
    ]
    return Summary(_SUBJECT, measures, is_comparison=True)


_MAX_CHOICES = 8
# The first creature's probability of winning a tie, by tie rule. With None, the higher bonus wins.
_TIE_WIN_PROBABILITIES = {"bonus": None, "coin": 0.5, "left": 1.0, "right": 0.0}


class _DuelQuery(NamedTuple):
    # The first creature, followed by its alternatives from `try=`.
    choices: Sequence[Initiative]
    # The number of choices given as creatures and not in `try=`.
    positional_count: int
    # If None, the choices are evaluated as feats, against a plain die at every gap in bonuses.
    opponent: Initiative | None
    plain_die: InitiativeDie
    tie_win_probability: float | None
    footer: str

    def compute(self, budget: Budget) -> PairResult | FeatsByGapResult:
        """Return the odds of each choice against the opponent, or against a plain die if there is none."""
        evaluator = Evaluator(budget)
        baseline = evaluator.compute_distribution(self.plain_die.node)

        def compute_odds(
            first_die: InitiativeDie,
            second_die: InitiativeDie,
            tie_probability: float | None,
            gap: int,
            feat_bonus: int,
        ) -> DuelOdds:
            """Return the odds of `first_die` against `second_die` at each offset from `gap`."""
            dice = (
                evaluator.compute_distribution(first_die.node),
                evaluator.compute_distribution(second_die.node),
            )
            return compute_duel_odds(*dice, baseline, tie_probability, GAP_OFFSETS + gap, feat_bonus, budget)

        opponent, tie_probability = self.opponent, self.tie_win_probability
        if opponent is None:
            choice_odds = [
                compute_odds(feat.die, self.plain_die, tie_probability, 0, feat.bonus)
                for feat in self.choices
            ]
            return FeatsByGapResult(self.choices, choice_odds, self.positional_count, self.footer)
        choice_odds = [
            compute_odds(first.die, opponent.die, tie_probability, first.bonus - opponent.bonus, 0)
            for first in self.choices
        ]
        first, opponent_tie_probability = (
            self.choices[0],
            None if tie_probability is None else 1 - tie_probability,
        )
        opponent_odds = compute_odds(
            opponent.die, first.die, opponent_tie_probability, opponent.bonus - first.bonus, 0
        )
        return PairResult(self.choices, choice_odds, opponent, opponent_odds, self.footer)


def _parse_query(request: Request) -> _DuelQuery:
    contestants = ParticipantParser(request)
    sides = contestants.parse_sides()
    creatures = [
        contestants.initiative_parser.resolve(member, default_bonus=0) for side in sides for member in side
    ]
    are_singles = len(sides) == 1 or list(map(len, sides)) == [1, 1]
    if len(creatures) == 1 and creatures[0].copies == 2 and creatures[0].name:
        creatures = [creatures[0]._replace(copies=1)] * 2
    if (
        not (creatures or TRY in request)
        or len(creatures) > 2
        or not are_singles
        or any(creature.copies > 1 for creature in creatures)
    ):
        refusal = Refusal("A duel takes two creatures, or one die. For more creatures, use `init`.")
        raise refusal.add_edits(Suggestion(f"init {request.raw_text}"))
    opponent = creatures.pop() if len(creatures) == 2 else None
    choices = [*creatures, *contestants.parse_try_entries(creatures[0].bonus if opponent else 0)]
    if len(choices) > _MAX_CHOICES:
        raise Refusal(f"A duel can weigh {_MAX_CHOICES} choices at most.")
    # With one die, or copies of one creature, the tie rule is resolved for two anonymous sides.
    pair = [[member] for side in sides for member in side]
    ties = resolve_tie_rule(request, pair if len(pair) == 2 else [[Member(LineupItem(""))]] * 2)
    footer = join_footer(
        f"d{request[DIE]}" if opponent else f"against a plain d{request[DIE]}",
        *contestants.list_footer_parts(),
        ties.description,
    )
    plain_die = contestants.initiative_parser.base_die
    return _DuelQuery(choices, len(creatures), opponent, plain_die, _TIE_WIN_PROBABILITIES[ties.name], footer)


COMMAND = Command(
    name="duel",
    topic=Topic.INITIATIVE,
    summary="One against one in initiative, and what a die is worth as a bonus",
    usage="CREATURE CREATURE, or DIE",
    parse=_parse_query,
    options=[DIE, TIES, TRY, GAME, RULES],
    examples=[
        Example("duel 2:adv 5", "+2 with advantage against +5"),
        Example("duel rolltwice", "what rolling twice is worth at every gap in bonuses"),
        Example("duel rolltwice try=2,4", "beside feats that give +2 and +4"),
    ],
    details=["Worth is the flat bonus that gives a plain die the same chance."],
    names=PARTICIPANT_NAMES,
    list_completions=list_known_names,
)
