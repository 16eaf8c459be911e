"""The `dice show` subcommand, which shows one definition, its origin and, for a die, its distribution."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from oddsmith.config.entries import BUNDLED, Entry, normalize_name
from oddsmith.engine.dice.evaluate import evaluate_expression
from oddsmith.engine.dice.nodes import Deck, Faces, Named, Number
from oddsmith.engine.dice.symbols import SymbolDeck, SymbolDie
from oddsmith.engine.limits import Budget
from oddsmith.engine.probability.distribution import Distribution
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.dice import DiceScope, SymbolRoll
from oddsmith.queries.catalog.validation.documents import serialize_document
from oddsmith.queries.catalog.validation.sections import SECTIONS
from oddsmith.queries.commands.homebrew.lookup import build_unknown_name_error, find_named_entries
from oddsmith.queries.commands.homebrew.parser import Subcommand
from oddsmith.queries.commands.homebrew.presenter import get_about_text
from oddsmith.queries.commands.homebrew.saved_homebrew import SavedHomebrew
from oddsmith.queries.commands.shared.symbol_pools import SymbolMarginalsQuery, SymbolMarginalsResult
from oddsmith.queries.parsing.notation.formatter import format_expression, format_symbol_face
from oddsmith.queries.parsing.notation.origins import describe_origins
from oddsmith.queries.parsing.notation.presenter import describe_cancellations, describe_expression
from oddsmith.queries.parsing.options import CHART
from oddsmith.queries.responses.answer import Answer, Table
from oddsmith.queries.responses.chart import Chart, Plot, Series
from oddsmith.queries.responses.distributions import build_distribution_answer, describe_range
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import (
    format_count,
    format_inline_code,
    format_number,
    join_footer,
    join_with_conjunction,
    truncate_text,
)

_MAX_CHART_FACES = 12
_MAX_ROW_COUNT = 16


class NumberedDieOdds(NamedTuple):
    """A numeric die and the distribution of one roll."""

    die: Named
    distribution: Distribution


class SymbolDieOdds(NamedTuple):
    """A symbol die, the probability of each face, and the pairs of symbols that cancel."""

    die: SymbolDie
    # Keyed by the formatted face.
    probabilities: dict[str, float]
    cancels: list[tuple[str, str]]


class DeckCards(NamedTuple):
    """The contents of a deck."""

    # The number of copies of each item.
    copies: dict[str, int]
    # The items that are dice, to be rolled once drawn.
    dice: list[str]


DieOdds = NumberedDieOdds | SymbolDieOdds


class ShowQuery(NamedTuple):
    """A request to show the entry called `name`."""

    homebrew: SavedHomebrew
    catalog: Catalog
    section: str | None
    name: str
    show_chart: bool

    def compute(self, budget: Budget) -> ShowResult:
        """Find the entry and, for a die or a deck, compute its probabilities within `budget`."""
        homebrew = self.homebrew
        catalog = homebrew.build_catalog(homebrew.load_version()) if homebrew.is_personal else self.catalog
        if not (matches := find_named_entries(catalog.find, self.section, self.name)):
            raise build_unknown_name_error(catalog, self.section, self.name)
        (section, entry), *other_matches = matches
        odds: DieOdds | SymbolMarginalsResult | DeckCards | None = None
        if section == "dice":
            odds = compute_die_odds(entry, catalog, budget) or _compute_pool_odds(entry, catalog, budget)
        elif section == "decks":
            odds = _count_deck_cards(DiceScope(catalog).get_deck(entry.name))
        return ShowResult(self, section, entry, odds, [other_section for other_section, _ in other_matches])


class ShowResult(NamedTuple):
    """An `entry`, with its `odds` if it is a die or a deck."""

    query: ShowQuery
    section: str
    entry: Entry
    odds: DieOdds | SymbolMarginalsResult | DeckCards | None
    # The other sections that have an entry of the same name.
    other_sections: Sequence[str]

    def present(self) -> Answer:
        """Return the entry's YAML and origin, with its probabilities if it has any."""
        homebrew, entry, answer = self.query.homebrew, self.entry, self._build_odds_answer()
        text = serialize_document({self.section: {normalize_name(entry.name): entry}}, versioned=False)
        notes = list(answer.notes)
        if self.other_sections:
            lines = [
                homebrew.format_example("show", SECTIONS[other_section].noun, entry.name)
                for other_section in self.other_sections
            ]
            notes.append(f"The name has other meanings too: {join_with_conjunction(lines)}.")
        return replace(
            answer,
            listing=text,
            notes=notes,
            show_chart=bool(answer.chart) and self.query.show_chart,
            values={
                **answer.values,
                "name": entry.name,
                "section": self.section,
                "origin": entry.origin,
                "about": get_about_text(entry),
                "definition": entry.data,
                "yaml": text,
            },
        )

    def _build_odds_answer(self) -> Answer:
        name, origin_text = format_inline_code(self.entry.name), f"{self.entry.name}: {self.entry.origin}"
        match self.odds:
            case NumberedDieOdds(die, distribution):
                footer = join_footer(
                    _describe_definition(die), origin_text, *describe_origins(die.definition)
                )
                return build_distribution_answer(name, distribution, footer, ["exactly"])
            case SymbolDieOdds():
                return _build_faces_answer(self.odds, origin_text, self.query.homebrew.context.prefix)
            case DeckCards():
                return _build_deck_answer(self.odds, self.entry, self.query.homebrew.context.prefix)
            case SymbolMarginalsResult():
                return self.odds.present()
        return Answer(f"This is the {SECTIONS[self.section].noun} {name}.", origin_text)


def parse_show(homebrew: SavedHomebrew, subcommand: Subcommand, catalog: Catalog) -> ShowQuery:
    """Parse `subcommand` into a query that shows an entry of `catalog`, or of a personal `homebrew`."""
    if not subcommand.text:
        raise Refusal(f"Say what to show: {homebrew.format_example('show', 'adv')}.")
    show_chart = CHART not in subcommand.options or subcommand.options[CHART]
    return ShowQuery(homebrew, catalog, subcommand.section, subcommand.text, show_chart)


def compute_die_odds(entry: Entry, catalog: Catalog, budget: Budget) -> DieOdds | None:
    """Return the probabilities of the die `entry` within `budget`, or None for a pool of symbol dice."""
    die = DiceScope(catalog).find_die(entry.name)
    if isinstance(die, Named):
        return NumberedDieOdds(die, evaluate_expression(die, budget))
    if not isinstance(die, SymbolDie):
        return None
    symbols = {symbol for face in die.faces for symbol in face}
    cancel_pairs = [
        pair
        for pair in catalog.list_cancel_pairs(include_bundled=die.origin == BUNDLED)
        if symbols & set(pair)
    ]
    return SymbolDieOdds(die, die.compute_face_pmf(format_symbol_face), cancel_pairs)


def describe_die(odds: DieOdds) -> str:
    """Describe the die of `odds` in one line, so that its author can check how it was parsed."""
    if isinstance(odds, SymbolDieOdds):
        return f"symbols: {truncate_text(', '.join(odds.probabilities), 200)}"
    die, distribution = odds
    return join_footer(
        _describe_definition(die),
        f"{describe_range(distribution)}, average {format_number(distribution.mean)}",
        *describe_origins(die.definition),
    )


def _describe_definition(die: Named) -> str:
    is_weighted = isinstance(die.definition, Faces) and len(set(die.definition.weights)) > 1
    return "" if is_weighted else describe_expression(die.definition, with_origins=False)


def _compute_pool_odds(entry: Entry, catalog: Catalog, budget: Budget) -> SymbolMarginalsResult:
    pool = DiceScope(catalog).parse_symbol_pool(entry.name)
    return SymbolMarginalsQuery(SymbolRoll(pool)).compute(budget)


def _count_deck_cards(deck: Deck | SymbolDeck) -> DeckCards:
    cards = DeckCards({}, [])
    for copies, item in deck.items:
        name = item.name if isinstance(item, SymbolDie) else format_expression(item)
        is_die = len(item.faces) > 1 if isinstance(item, SymbolDie) else not isinstance(item, Number)
        if is_die and name not in cards.copies:
            cards.dice.append(name)
        cards.copies[name] = cards.copies.get(name, 0) + copies
    return cards


def _build_deck_answer(cards: DeckCards, entry: Entry, prefix: str) -> Answer:
    size = sum(cards.copies.values())
    rows = [[truncate_text(name, 14), f"{copies:,}"] for name, copies in cards.copies.items()]
    probabilities = np.array([*cards.copies.values()])[:, None] / size
    header = ("Item", "Copies", "Chance")
    dice_note = (
        f"{truncate_text(join_with_conjunction(cards.dice), 100)}: rolled once drawn" if cards.dice else ""
    )
    hidden_row_count = len(rows) - _MAX_ROW_COUNT
    return Answer(
        headline=f"{format_inline_code(entry.name)} holds {format_count(size, 'item')}, "
        f"of {format_count(len(rows), 'kind')}.",
        tables=[Table(header, rows[:_MAX_ROW_COUNT], 1, probabilities[:_MAX_ROW_COUNT])],
        wide_tables=[Table(header, rows, 1, probabilities)],
        notes=[f"To draw from it: `{prefix}odds {min(size, 3)} from {entry.name}`"],
        narrow_notes=[f"The full table has {hidden_row_count:,} more."] if hidden_row_count > 0 else [],
        reading=join_footer(dice_note, f"{entry.name}: {entry.origin}"),
        values={"size": size, "items": cards.copies},
    )


def _build_faces_answer(odds: SymbolDieOdds, origin_text: str, prefix: str) -> Answer:
    die, probabilities, cancel_pairs = odds
    headline = f"{format_inline_code(die.name)} has {format_count(len(probabilities), 'kind')} of face."
    bars = Series(range(len(probabilities)), list(probabilities.values()), style="bars")
    plot = Plot(
        f"{die.name}: each face",
        "Face",
        "Chance",
        [bars],
        categories=[face.replace(" + ", "+") for face in probabilities],
    )
    return Answer(
        headline=headline,
        tables=[
            Table(
                ("Face", "Chance"),
                [[face] for face in probabilities],
                1,
                np.array([*probabilities.values()])[:, None],
            )
        ],
        notes=[f"For a pool of them: `{prefix}odds 3 {die.name}`"],
        reading=join_footer(describe_cancellations(cancel_pairs), origin_text),
        values={"faces": probabilities},
        chart=Chart(f"Bar chart of each face's chance. {headline}", [plot])
        if len(probabilities) <= _MAX_CHART_FACES
        else None,
    )
