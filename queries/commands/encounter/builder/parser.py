"""Parsing of the `encounter` lines that ask the builder for budgets, fights or monster counts."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from oddsmith.engine.encounters.candidates import SHAPES, Candidate
from oddsmith.engine.simulation.danger import DANGER_LEVELS
from oddsmith.queries.catalog.creatures.combatants import has_characters, resolve_combatants
from oddsmith.queries.catalog.creatures.creature_index import (
    CHARACTERS,
    MONSTERS,
    CreatureIndex,
    CreatureMatch,
    iter_singulars,
)
from oddsmith.queries.catalog.creatures.families import Bestiary, list_theme_words
from oddsmith.queries.catalog.creatures.lineups import LineupResolver
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.command import Command, Request
from oddsmith.queries.commands.encounter.builder.head_counts import MonsterCountQuery
from oddsmith.queries.commands.encounter.builder.offers import (
    BOOK_GRADES,
    OfferCriteria,
    OffersQuery,
    format_monster_count,
)
from oddsmith.queries.commands.encounter.builder.party import PartyBudgets, PlannedParty
from oddsmith.queries.commands.encounter.incomplete_foes import check_foes_can_attack
from oddsmith.queries.commands.encounter.matchup import add_torches
from oddsmith.queries.commands.encounter.query import EncounterQuery
from oddsmith.queries.commands.encounter.surprise import AMBUSHING, SURPRISED
from oddsmith.queries.line_parser import LineParser
from oddsmith.queries.parsing.argument_types import Choice, Flag, Text
from oddsmith.queries.parsing.bound_query import BoundQuery
from oddsmith.queries.parsing.lineups import LineupItem
from oddsmith.queries.parsing.options import Option
from oddsmith.queries.parsing.terms import parse_count
from oddsmith.queries.parsing.tokenizer import (
    Token,
    TokenKind,
    Tokens,
    get_kind_at,
    get_text_at,
    is_joined,
    join_tokens,
    split_tokens,
    unquote,
)
from oddsmith.queries.responses.errors import Refusal, build_unknown_word_error, is_typo
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.result import Query
from oddsmith.queries.responses.spans import TextEdit

DANGER = Option(
    "danger",
    Choice(*DANGER_LEVELS[:-1], *BOOK_GRADES),
    "Offer fights: easy to deadly as simulated, low to high by the book's budget",
    None,
    is_positional=True,
)
SHAPE = Option("shape", Choice(*SHAPES), "Offer only a lone boss, a boss with minions, or a band", None)
SKIP = Option(
    "skip",
    Text("a code"),
    "The offers to leave out, as the button for three more fills it in",
    "",
    is_listed=False,
)
MANY = Option(
    "many",
    Flag(),
    "Say how many of a monster make each danger, as a plural with no number does",
    False,
    is_listed=False,
)
PLANNING_OPTIONS = (DANGER, SHAPE, MANY, SKIP)
_DEFAULT_DANGER = "medium"
# A placeholder foe, so that the party can be parsed as one side of a fight.
_PLACEHOLDER_FOE = Token(TokenKind.NAME, "cr 1", 0)
_WORD_KINDS = (TokenKind.WORD, TokenKind.NAME)
_MAX_THEME_TERMS, _MAX_PREFIX_ATTEMPTS = 8, 12
# A longer line is not treated as a builder query, since looking up each of its words would be slow.
_MAX_TOKENS = 150
# The cost, in budget steps, of parsing one generated fight.
_PARSE_STEPS = 15_000_000

# Parses the tokens of a fight's two sides, with the options of the request.
type FightParser = Callable[[Sequence[Tokens]], EncounterQuery]


def parse_planning_query(request: Request, command: Command, parse_sides: FightParser) -> Query | None:
    """Return the builder query for a `request` that omits the monsters or their count, or else None."""
    query = _PlanParser(request, command, parse_sides).parse_query()
    if query is not None:
        # The other options apply to each simulated fight.
        request.mark_options_used(option for option in command.options if option.name != "replay")
    return query


class _PlanParser:
    def __init__(self, request: Request, command: Command, parse_sides: FightParser) -> None:
        self._request, self._catalog = request, request.catalog
        self._command, self._parse_sides = command, parse_sides
        self._creature_index = CreatureIndex(self._catalog)
        self._rules = self._catalog.get_setting("rules") or "2024"
        self._bestiary = Bestiary(self._creature_index, self._rules)
        excluded_prefixes = [f"{option.name}=" for option in PLANNING_OPTIONS] + ["chart=", "replay="]
        self._option_texts = [
            option_text
            for option_text in request.format_options()
            if not option_text.startswith(tuple(excluded_prefixes))
        ]

    def parse_query(self) -> Query | None:
        """Return the query for monster counts, XP budgets or offers, or None if the line is none of these."""
        request = self._request
        sides = [side for side in request.sides if side]
        if len(request.tokens) > _MAX_TOKENS:
            return None
        has_two_sides = len(sides) > 1
        # Monsters named after `vs` are explicit foes, so other words there are not theme terms.
        if has_two_sides and not (
            SHAPE in request or SKIP in request or self._has_theme_word(request.tokens)
        ):
            if request[DANGER] in BOOK_GRADES:
                word = join_tokens(request.get_value_tokens(DANGER))
                raise Refusal(
                    f"{format_inline_code(word)} is for having the monsters chosen: `encounter 4x5 {word}`.",
                    word,
                )
            count_query = self._parse_count_query(request.tokens) if len(sides) == 2 else None
            if count_query is None and request.is_named(DANGER):
                raise Refusal(
                    "`danger` is for having monsters chosen or counted. Leave it out to rate these, "
                    "or leave out their number, as in `encounter 4x5 vs ogres danger=hard`.",
                    DANGER.name,
                )
            return count_query
        uncounted_tokens = [
            token for side in sides for index, token in enumerate(side) if _is_uncounted(side, index)
        ]
        shapes = [
            token
            for token in uncounted_tokens
            if token.kind is TokenKind.WORD and token.text.lower() in SHAPES
        ]
        terms = [token for token in uncounted_tokens if token not in shapes and self._is_theme_term(token)]
        consumed_tokens = {
            *shapes,
            *terms,
            *(token for token in uncounted_tokens if terms and token.text.lower() == "or"),
        }
        party_tokens = _remove_dangling_commas(
            [token for side in sides for token in side if token not in consumed_tokens]
        )
        shape = request[SHAPE] or max(
            (token.text.lower() for token in shapes), key=SHAPES.index, default=None
        )
        is_planned = bool(shape or request[DANGER] or request[SKIP])
        if not party_tokens and (is_planned or not terms):
            raise self._build_missing_party_refusal()
        if not self._is_party(party_tokens, is_planned) or len(terms) > _MAX_THEME_TERMS:
            return None
        if terms and all(map(self._find_monster, terms)) and (request[MANY] or not is_planned):
            if not request[MANY] and not any(map(self._is_plural, terms)):
                return None
            foes = ", ".join(term.text for term in terms)
            return self._parse_edited_query(
                request.build_query().replace_operands(f"{join_tokens(party_tokens)} vs {foes}")
            )
        party, base_query = self._parse_party(party_tokens)
        if not is_planned and not terms:
            return PartyBudgets(party)
        words = [term.text for term in terms]
        criteria = OfferCriteria(
            party, request[DANGER] or _DEFAULT_DANGER, words, shape, request[SKIP].lower()
        )
        return OffersQuery(
            criteria, self._bestiary, self._creature_index, partial(self._build_fight, base_query)
        )

    def _parse_edited_query(self, query: BoundQuery) -> Query:
        request = self._request
        request.budget.spend(_PARSE_STEPS)
        return LineParser(request.context, self._catalog, request.budget).parse(self._command, query).query

    def _parse_fight(self, sides: Sequence[Tokens]) -> EncounterQuery:
        self._request.budget.spend(_PARSE_STEPS)
        return self._parse_sides(sides)

    def _build_fight(self, base_query: EncounterQuery, candidate: Candidate) -> EncounterQuery:
        """Return `base_query` with the monsters of `candidate` as its foes."""
        parser, scope = LineupResolver(self._catalog, "count"), DiceScope(self._catalog)
        members = parser.resolve_members(
            [LineupItem(kind.name, name=kind.name, copies=count) for kind, count in candidate.members]
        )
        foes = resolve_combatants(members, parser, scope)
        check_foes_can_attack(foes, members)
        party = add_torches(base_query.matchup.party, foes, scope)
        return base_query._replace(matchup=base_query.matchup._replace(party=party, foes=foes))

    def _parse_party(self, tokens: Tokens) -> tuple[PlannedParty, EncounterQuery]:
        """Return the party that `tokens` name, and its fight against a placeholder foe."""
        options = [option_text for option_text in self._option_texts if not option_text.startswith("area=")]
        if options != self._option_texts:
            raise Refusal("`area` is for a fight whose monsters you name.", "area")
        base_query = self._parse_fight([tokens, [_PLACEHOLDER_FOE]])
        side = base_query.matchup.party
        levels = [combatant.level for combatant, size in side if combatant.level for _ in range(size)]
        return PlannedParty(join_tokens(tokens), levels, self._rules, options), base_query

    def _parse_count_query(self, tokens: Tokens) -> MonsterCountQuery | None:
        """Parse `tokens` as a fight with an uncounted plural among its monsters, or return None."""
        versus_index = max(
            index
            for index, token in enumerate(tokens)
            if token.kind is TokenKind.VERSUS and index < len(tokens) - 1
        )
        name_indices = [
            index
            for index, token in enumerate(tokens)
            if self._find_monster(token) and _is_uncounted(tokens, index)
        ]
        plural_indices = [index for index in name_indices if self._is_plural(tokens[index])]
        if self._request[MANY]:
            plural_indices = plural_indices or name_indices
        if not plural_indices:
            return None
        is_party_first = self._has_characters(tokens[:versus_index])
        if not is_party_first and not self._has_characters(tokens[versus_index + 1 :]):
            return None
        plural_indices = [index for index in plural_indices if (index > versus_index) == is_party_first]

        def format_arguments(count_text: str) -> str:
            """Return the line's text with `count_text` before each uncounted plural."""
            counted_tokens = [
                token._replace(text=self._format_counted_name(token, count_text))
                if index in plural_indices
                else token
                for index, token in enumerate(tokens)
            ]
            return " ".join([join_tokens(counted_tokens), *self._option_texts])

        def parse_counted_fight(count: int) -> EncounterQuery:
            """Parse `tokens` with `count` inserted before each uncounted plural."""
            counted_tokens = list(tokens)
            for index in reversed(plural_indices):
                name = tokens[index]
                count_token = Token(TokenKind.NUMBER, str(count), name.start)._replace(gap=" ")
                counted_tokens[index : index + 1] = [count_token, name._replace(gap=" ")]
            return self._parse_fight(split_tokens(TokenKind.VERSUS, counted_tokens))

        target_danger = self._request[DANGER]
        plurals = [tokens[index].text for index in plural_indices]
        return (
            MonsterCountQuery(plurals, format_arguments, target_danger, parse_counted_fight)
            if plural_indices
            else None
        )

    def _format_counted_name(self, name: Token, count_text: str) -> str:
        if count_text == "1":
            entry = self._creature_index.require(name.text).entry
            return f"1 {format_monster_count(entry.name, 1, self._creature_index)}"
        return f"{count_text} {name.text}"

    def _has_characters(self, tokens: Tokens) -> bool:
        """Return whether `tokens` start with characters, regardless of what follows them."""
        parser = LineupResolver(self._catalog, "level")
        tokens = [token for token in tokens if token.kind is not TokenKind.VERSUS]
        for end in range(len(tokens), 0, -1)[:_MAX_PREFIX_ATTEMPTS]:
            with suppress(Refusal):
                return has_characters(parser.parse_members(tokens[:end]))
        return False

    def _is_party(self, tokens: Tokens, is_planned: bool) -> bool:
        """Return whether `tokens` name characters, and no monster that could be their foe."""
        parser = LineupResolver(self._catalog, "level")
        for token in tokens:
            if self._catalog.find("groups", token.text) and not has_characters(parser.parse_members([token])):
                return False
            if is_planned and DANGER.value_type.can_start_with(token):
                raise Refusal("Ask for one danger at a time.", token.text).add_edits(TextEdit(token.span, ""))
            if is_planned and token.kind is TokenKind.WORD and not parser.classify_name(token.text):
                self._refuse_misspelt_theme(token)
        if any(
            self._find_monster(token) and not self._creature_index.resolve_class_name(token.text)
            for token in tokens
        ):
            return False
        return self._has_characters(tokens)

    def _refuse_misspelt_theme(self, token: Token) -> None:
        word = token.text
        if similar_themes := [theme for theme in list_theme_words() if is_typo(word.lower(), theme)]:
            raise build_unknown_word_error(
                f"I know no theme {format_inline_code(word)}.", word, token.span, similar_themes
            )

    def _has_theme_word(self, tokens: Tokens) -> bool:
        """Return whether `tokens` contain a theme word that is not a monster, such as `undead`."""
        return any(
            token.kind is TokenKind.WORD and self._is_theme_word(token) and _is_uncounted(tokens, index)
            for index, token in enumerate(tokens)
        )

    def _is_theme_word(self, token: Token) -> bool:
        is_listed = not {token.text.lower(), *iter_singulars(token.text)}.isdisjoint(
            (*SHAPES, *list_theme_words())
        )
        return is_listed and not token.is_saved_name

    def _is_theme_term(self, token: Token) -> bool:
        if token.kind not in _WORD_KINDS:
            return False
        if self._catalog.find("groups", token.text) or self._creature_index.resolve_class_name(token.text):
            return False
        match = CreatureIndex(self._catalog, CHARACTERS).find(token.text)
        return (match is None or match.section == MONSTERS) and bool(
            self._bestiary.find_monsters(unquote(token.text))
        )

    def _find_monster(self, token: Token) -> CreatureMatch | None:
        match = self._creature_index.find(token.text) if token.kind is TokenKind.NAME else None
        return match if match and match.section == MONSTERS else None

    def _is_plural(self, token: Token) -> bool:
        match = self._find_monster(token)
        return bool(match and match.is_plural and not self._catalog.find("groups", token.text))

    def _build_missing_party_refusal(self) -> Refusal:
        refusal = Refusal(
            "Say who the party is: levels such as `4x5`, or a group saved with "
            "`group add party fighter 5, cleric 5, rogue 5, wizard 5`."
        )
        return refusal.add_edits(
            self._request.build_query().replace_operands(f"4x5 {self._request.text}").to_suggestion()
        )


def _is_uncounted(tokens: Tokens, index: int) -> bool:
    """Return whether the name at `index` has no count, and is not a label, labelled or after `without`."""
    for token in reversed(tokens[:index]):
        if token.kind is TokenKind.VERSUS:
            break
        if token.text.lower() == "without":
            return False
    if is_joined(tokens, index) or get_text_at(tokens, index + 1) == "=":
        return False
    # In `2 ogres, the ogres are surprised`, the second mention adds no monsters.
    is_repeated = any(token.text.lower() == get_text_at(tokens, index) for token in tokens[:index])
    if is_repeated and get_text_at(tokens, index + 1) in (SURPRISED, AMBUSHING):
        return False
    if get_kind_at(tokens, index - 1) is TokenKind.TIMES or parse_count(tokens, index + 1, is_prefix=False):
        return False
    if get_kind_at(tokens, index - 1) not in (TokenKind.NUMBER, TokenKind.RANGE):
        return True
    # The number may end `4x5` or `hp=30`, or an option's word may have been between them: `5,5,4 hard orcs`.
    number, name = tokens[index - 1 : index + 1]
    is_party_level = all(token.kind is not TokenKind.VERSUS for token in tokens)
    is_separated = number.start + len(number.text + name.gap) < name.start
    return is_joined(tokens, index - 1) or (is_separated and is_party_level)


def _remove_dangling_commas(tokens: Sequence[Token]) -> list[Token]:
    """Remove the leading, trailing and repeated commas that theme terms left in `tokens`."""
    kept = [
        token
        for index, token in enumerate(tokens)
        if token.kind is not TokenKind.COMMA or get_kind_at(tokens, index + 1) not in (TokenKind.COMMA, None)
    ]
    return kept[1:] if get_kind_at(kept, 0) is TokenKind.COMMA else kept
