"""The XP and threat of a Pathfinder 2e encounter. No fight is simulated."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from oddsmith.config.rule_tables import load_rule_tables
from oddsmith.engine.encounters.budgets import adjust_budget_for_size, find_budget_index
from oddsmith.engine.limits import Budget
from oddsmith.queries.catalog.creatures.combatants import resolve_combatants
from oddsmith.queries.catalog.creatures.lineups import LineupResolver
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.game_settings import GAME, build_5e_correction
from oddsmith.queries.command import Request
from oddsmith.queries.parsing.argument_types import Integer
from oddsmith.queries.parsing.lineups import MAX_LINEUP_SIZE
from oddsmith.queries.parsing.options import Option
from oddsmith.queries.parsing.tokenizer import (
    Token,
    TokenKind,
    Tokens,
    get_kind_at,
    get_span,
    get_text_at,
    is_joined,
    join_tokens,
    to_fragments,
    tokenize_fragments,
)
from oddsmith.queries.responses.answer import Answer, Table
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_count, format_inline_code, join_footer
from oddsmith.queries.responses.result import Measure, Summary
from oddsmith.queries.responses.spans import TextEdit

_CREATURE_LEVEL, _COUNT = Integer(-1, 30), Integer(1, MAX_LINEUP_SIZE)
_LEVEL_WORDS = ("level", "lvl", "lv", "l")
_PARTY_LEVEL_WORDS = ("pl", "apl")
_STOP_WORDS = (
    "creatures",
    "creature",
    "monsters",
    "monster",
    "enemies",
    "enemy",
    "foes",
    "boss",
    "minions",
    "mooks",
    "s",
    "=",
)
_DEFAULT_PARTY_SIZE = 4


def _load_xp_table() -> Mapping[int, int]:
    """Return the XP of a creature, keyed by its level minus the party's level."""
    return {
        int(level_difference): xp
        for level_difference, xp in load_rule_tables()["pathfinder_creature_xp"].items()
    }


class ThreatQuery(NamedTuple):
    """A query for the threat of a Pathfinder 2e encounter, or for its budgets if there are no foes."""

    party_levels: Sequence[int]
    party_level: int
    # The creature count by level.
    foes: Mapping[int, int]
    sources: Sequence[str]

    def compute(self, budget: Budget) -> ThreatResult:
        """Return the foes' total XP and the threat budgets for the party's size."""
        table, threats = _load_xp_table(), load_rule_tables()["pathfinder_budgets"]
        xp = sum(count * table.get(level - self.party_level, 0) for level, count in self.foes.items())
        budgets = adjust_budget_for_size(threats.values(), len(self.party_levels) - _DEFAULT_PARTY_SIZE)
        return ThreatResult(self, xp, dict(zip(threats, budgets, strict=True)))


class ThreatResult(NamedTuple):
    """An encounter's XP, and the party's XP budget for each threat."""

    query: ThreatQuery
    xp: int
    budgets: Mapping[str, int]

    @property
    def threat(self) -> str:
        """The name of the lowest threat whose budget is at least `xp`."""
        names = [*self.budgets, f"beyond {list(self.budgets)[-1]}"]
        return names[find_budget_index(list(self.budgets.values()), self.xp)]

    def export_values(self) -> dict[str, Any]:
        """Return the party level, the budgets and, if there are foes, the XP and threat."""
        values = {"party_level": self.query.party_level, "budget": list(self.budgets.values())}
        return values | {"xp": self.xp, "difficulty": self.threat} if self.query.foes else values

    def summarize(self) -> Summary | None:
        """Return the XP and threat as one point of a sweep, or None if there are no foes."""
        if not self.query.foes:
            return None
        threat = Measure("Threat", self.xp, "number", self.threat)
        return Summary("The XP", [Measure("XP", self.xp, "number"), threat])

    def present(self) -> Answer:
        """Return the answer: the threat and a table of the budgets."""
        levels, party_level, foes, sources = self.query
        party = f"{format_count(len(levels), 'character')} of level {party_level}"
        headline = f"These are the XP budgets for {party}."
        if foes:
            headline = f"The threat is {self.threat}: {self.xp:,} XP."
        rows = [
            [name.title(), f"{budget:,}", "<" if foes and name == self.threat else ""]
            for name, budget in self.budgets.items()
        ]
        table = _load_xp_table()
        costs = (
            f"{count}× level {level} at {table.get(level - party_level, 0)} XP"
            for level, count in foes.items()
        )
        footer = join_footer(
            f"Pathfinder 2e: {party}",
            "that is their average level" if len(set(levels)) > 1 else "",
            ", ".join(costs),
            "the threat is the first budget that holds the XP" if foes else "",
            *sources,
        )
        notes = ["This is the book's arithmetic alone: no fight is played out by Pathfinder's rules."]
        return Answer(
            headline, footer, self.export_values(), [Table(["Threat", "Up to", ""], rows)], notes=notes
        )


def parse_threat_query(request: Request, options: Sequence[Option[object]]) -> ThreatQuery:
    """Parse `request` as a Pathfinder 2e encounter.

    `options` are the command's options. All but `game` apply to a simulated fight, and raise `Refusal` if
    given.
    """
    for option in options:
        if option in request and option is not GAME:
            raise _build_5e_only_refusal(
                request,
                f"{format_inline_code(option.name)} is for a fight, and Pathfinder has none here.",
                option.name,
            )
    party_tokens, *foe_sides = request.sides
    parser = LineupResolver(request.catalog, "level")
    members = parser.parse_members(party_tokens)
    if len(foe_sides) > 1 or not members:
        raise Refusal("Give the party, then `vs`, then the creatures' levels, as in `4x4 vs 2 level 4`.")
    levels = []
    for combatant, size in resolve_combatants(members, parser, DiceScope(request.catalog)):
        if combatant.level is None:
            raise _build_5e_only_refusal(
                request, f"{combatant.name} has no level. The party is levels, as in `4x5`.", ""
            )
        levels += [combatant.level] * size
    party_level = (2 * sum(levels) + len(levels)) // (2 * len(levels))
    foes: Counter[int] = Counter()
    for level, count in _iter_foe_levels(request, foe_sides[0] if foe_sides else (), party_level):
        if level - party_level > (max_difference := max(_load_xp_table())):
            message = (
                f"A level {level} creature is more than "
                f"{max_difference} levels above the party, so it has no XP"
            )
            raise Refusal(f"{message}: the threat is beyond extreme.")
        foes[level] += count
    return ThreatQuery(levels, party_level, foes, list(parser.sources))


def _build_5e_only_refusal(request: Request, message: str, word: str) -> Refusal:
    return Refusal(message, word).add_edits(build_5e_correction(request.build_query()))


def _iter_foe_levels(request: Request, side: Tokens, party_level: int) -> Iterator[tuple[int, int]]:
    """Parse `2 level 4`, `2x4`, `level 4 x2` or `2 pl+1` in `side`, and yield each level with its count."""
    tokens = [part for token in tokenize_fragments(to_fragments(side)) for part in _split_level_token(token)]
    tokens = [token for token in tokens if token.text.lower() not in _STOP_WORDS]
    index = 0
    while index < len(tokens):
        if tokens[index].kind is TokenKind.COMMA or get_text_at(tokens, index) in ("+", "&"):
            index += 1
            continue
        start, count = index, "1"
        if get_kind_at(tokens, index + 1) is TokenKind.TIMES:
            count, index = tokens[index].text, index + 2
        elif tokens[index].text.isdigit() and get_text_at(tokens, index + 1) in (
            *_LEVEL_WORDS,
            *_PARTY_LEVEL_WORDS,
        ):
            count, index = tokens[index].text, index + 1
        word = get_text_at(tokens, index)
        index += word in (*_LEVEL_WORDS, *_PARTY_LEVEL_WORDS)
        has_number = get_kind_at(tokens, index) is TokenKind.NUMBER
        if word in _PARTY_LEVEL_WORDS:
            has_number = has_number and tokens[index].is_signed
            level = party_level + (Integer(-20, 20).parse(tokens[index].text, word) if has_number else 0)
        elif has_number and not tokens[index].text.startswith("+"):
            level = _CREATURE_LEVEL.parse(tokens[index].text, "level")
        else:
            source_text = join_tokens(tokens[min(start, len(tokens) - 1) : index + 1])
            message = (
                f"I don't understand {format_inline_code(source_text)}. "
                f"Pathfinder's creatures are levels, as in `2 level 4`."
            )
            raise _build_5e_only_refusal(request, message, source_text)
        index += has_number
        if get_kind_at(tokens, index) is TokenKind.TIMES and index == start + 1 + has_number:
            count, index = get_text_at(tokens, index + 1), index + 2
        elif (
            index == start + 1
            and get_kind_at(tokens, index) is TokenKind.NUMBER
            and not is_joined(tokens, index)
        ):
            source_text = join_tokens(tokens[start : index + 1])
            edits = (
                TextEdit(get_span(tokens[start : index + 1]), source_text.replace(" ", separator))
                for separator in (" level ", ", ")
            )
            raise Refusal(
                f"Say whether {format_inline_code(source_text)} is a count and a level, or two levels.",
                source_text,
            ).add_edits(*edits)
        yield level, _COUNT.parse(count, "count")


def _split_level_token(token: Token) -> Tokens:
    """Split a `token` such as `lvl4` into a word and a number."""
    word = token.text.rstrip("0123456789s")
    if token.kind is not TokenKind.WORD or word.lower() not in _LEVEL_WORDS:
        return [token]
    return tokenize_fragments([(f"{word} {token.text[len(word) :].removesuffix('s')}", token.span)])
