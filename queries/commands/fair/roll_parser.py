"""Parsing of a die and its inline rolls for `fair`: `d20 3 17 8`, `d20 20=5` or `d20 1=3 of 10`."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from oddsmith.config.entries import BUNDLED
from oddsmith.engine.dice.evaluate import evaluate_expression
from oddsmith.engine.dice.symbols import SymbolDie
from oddsmith.engine.fairness.loaded_die import MAX_FACES, MAX_ROLLS
from oddsmith.engine.limits import Budget, check_limit
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.commands.fair.roll_verdicts import FaceCountsQuery
from oddsmith.queries.commands.fair.shot_parser import OF_WORD
from oddsmith.queries.importers.roll_logs.faces import (
    TestedDie,
    count_faces,
    find_formula,
    parse_numeric_face,
)
from oddsmith.queries.importers.roll_logs.roll_log import DieFinder
from oddsmith.queries.importers.roll_logs.shot_columns import parse_result
from oddsmith.queries.parsing.argument_types import Integer
from oddsmith.queries.parsing.notation.presenter import describe_with_hints
from oddsmith.queries.parsing.notation.symbol_faces import parse_symbol_face
from oddsmith.queries.parsing.shot_lists import SHOTS_WORD
from oddsmith.queries.parsing.tokenizer import TokenKind, Tokens, unquote
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code, join_footer, truncate_text

# The normalizer's marker for natural rolls, which are those of a d20 unless a die is named.
_NATURAL = "nat"


def join_roll_tokens(tokens: Tokens) -> list[str]:
    """Join `tokens` into dice, faces and `face=count`, ignoring spaces around `=` or a symbol's `+`."""
    words: list[str] = []
    previous_text = ""
    for token in tokens:
        if token.gap and token.text.isdigit() and previous_text.isdigit():
            words.append(token.text)
            continue
        # In `d6: 1:10 2:12` the first colon only ends the die's name.
        text = "=" if token.text == ":" and len(words) > 1 else token.text
        if text in (",", ";", ":"):
            previous_text = ","
            continue
        if words and previous_text != "," and (not token.gap or _is_continuation(words[-1], text)):
            words[-1] += text
        else:
            words.append(text)
        previous_text = text
    return words


def _is_continuation(word: str, text: str) -> bool:
    """Return whether `text`, which follows a space, is part of the preceding `word`."""
    if text == "=" or word[-1] == "=":
        return True
    if text[0] != "+" and word[-1] != "+":
        return False
    return word.rstrip("+")[-1:].isalpha() and not word.lower().endswith(("df", "df+"))


def split_die_and_rolls(tokens: Tokens, catalog: Catalog) -> tuple[str, list[str]]:
    """Return the die that `tokens` name, or "" if there is none, and the remaining words."""
    words = join_roll_tokens(tokens)
    rolls = [word for word in words if word.lower() != _NATURAL]
    if rolls and (tokens[0].kind is TokenKind.DICE or catalog.find("dice", unquote(rolls[0]))):
        return rolls[0], rolls[1:]
    is_one_line = not any("\n" in token.gap for token in tokens)
    die = next((token.text for token in tokens if token.kind is TokenKind.DICE), "")
    if is_one_line and die in rolls:
        rolls.remove(die)
        return die, rolls
    if rolls != words and is_one_line:
        return "d20", rolls
    # A word that is alone or precedes only numbers is treated as a die, so that the nearest name is
    # suggested.
    is_name = bool(rolls) and rolls[0][0].isalpha() and "=" not in rolls[0] and parse_result(rolls[0]) is None
    return (rolls[0], rolls[1:]) if is_name and all(map(str.isdigit, rolls[1:])) else ("", rolls)


def parse_face_counts(die: TestedDie, rolls: list[str]) -> FaceCountsQuery | None:
    """Parse `rolls` as counts of faces of `die` out of a total, as in `1=3 of 10`. None if no total."""
    words = list(map(str.lower, rolls))
    if OF_WORD not in words and SHOTS_WORD not in words:
        return None
    total_indices = {index + 1 for index, word in enumerate(words) if word == OF_WORD}
    total_indices |= {index - 1 for index, word in enumerate(words) if word == SHOTS_WORD}
    count_words = [
        word
        for index, word in enumerate(words)
        if index not in total_indices and word not in (OF_WORD, SHOTS_WORD)
    ]
    total_index = total_indices.pop()
    if (
        total_indices
        or not 0 <= total_index < len(words)
        or not count_words
        or not all("=" in word for word in count_words)
    ):
        raise Refusal("Say which face came up how often, as in `fair d20 three 1s in 10 rolls`.")
    total, counts = Integer(1, MAX_ROLLS).parse(words[total_index], "rolls"), count_faces(die, count_words)
    named_faces = {die.parse_face(word.partition("=")[0]) for word in count_words}
    counts_by_face = {
        index: int(counts[index]) for index, face in enumerate(die.faces) if face in named_faces
    }
    if (
        not counts_by_face
        or counts.sum() > total
        or (len(counts_by_face) == len(counts) and counts.sum() < total)
    ):
        raise Refusal(f"Those counts don't fit {total:,} rolls. {die.describe_faces()}")
    return FaceCountsQuery(die, counts_by_face, total)


def parse_tested_die(text: str, catalog: Catalog, budget: Budget) -> TestedDie:
    """Return the die that `text` denotes, as notation or a name in `catalog`, evaluated within `budget`."""
    scope = DiceScope(catalog)
    die = scope.find_die(text)
    if isinstance(die, SymbolDie):
        tested_die = _build_symbol_die(die)
    else:
        expression = scope.parse(text)
        distribution = evaluate_expression(expression.node, budget)
        check_limit(len(distribution.outcomes), 100 * MAX_FACES, "different results")
        faces = [str(face) for face in distribution.outcomes.tolist()]
        name = truncate_text(text, 30)
        tested_die = TestedDie(
            name, describe_with_hints(expression), faces, distribution.probabilities, parse_numeric_face
        )
    if len(tested_die.faces) < 2:
        raise Refusal(f"{format_inline_code(text)} always shows the same, so there is nothing to test.", text)
    return tested_die


def create_die_finder(catalog: Catalog, budget: Budget) -> DieFinder:
    """Return a cached function that resolves the dice named in a log, using `catalog` and `budget`."""

    @cache
    def find_die(text: str) -> TestedDie | None:
        """Return the die that `text` denotes, or None if it is unknown or cannot be tested."""
        if not find_formula(text) and not catalog.find("dice", text):
            return None
        # Charge the fixed cost of parsing a die, because a log may name thousands.
        budget.spend(1_000_000)
        try:
            return parse_tested_die(text, catalog, budget)
        except Refusal:
            return None

    return find_die


def _build_symbol_die(die: SymbolDie) -> TestedDie:
    faces = die.compute_face_pmf(_format_symbols)

    def normalize_face(text: str) -> str | None:
        """Return the canonical form of the symbols in `text`, or None if it cannot be parsed."""
        symbols = parse_symbol_face(text)
        return None if symbols is None else _format_symbols(symbols)

    origin = f"{die.name}: {die.origin}" if die.origin != BUNDLED else ""
    return TestedDie(
        die.name, join_footer(die.name, origin), list(faces), np.array(list(faces.values())), normalize_face
    )


def _format_symbols(symbols: Mapping[str, int]) -> str:
    parts = (f"{count if count > 1 else ''}{symbol}" for symbol, count in sorted(symbols.items()) if count)
    return "+".join(parts) or "blank"
