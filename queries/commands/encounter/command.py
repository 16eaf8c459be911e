"""The `encounter` command and its parser: the two sides, the stages of a day, and the options."""

from collections.abc import Sequence
from typing import NamedTuple

from oddsmith.engine.simulation.day import LONG_REST, SHORT_REST
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.creatures.combatants import CombatantGroup, has_characters, resolve_combatants
from oddsmith.queries.catalog.creatures.creature_index import RATED_NAME, list_creature_names
from oddsmith.queries.catalog.creatures.families import list_theme_words
from oddsmith.queries.catalog.creatures.lineups import LineupResolver
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.game_settings import GAME, RULES, resolve_ruleset
from oddsmith.queries.catalog.name_index import NameScope
from oddsmith.queries.command import Command, Example, Request, Topic
from oddsmith.queries.commands.encounter.builder.head_counts import MonsterCountQuery
from oddsmith.queries.commands.encounter.builder.offers import OffersQuery
from oddsmith.queries.commands.encounter.builder.parser import DANGER, PLANNING_OPTIONS, parse_planning_query
from oddsmith.queries.commands.encounter.day import DayQuery
from oddsmith.queries.commands.encounter.incomplete_foes import check_foes_can_attack
from oddsmith.queries.commands.encounter.matchup import Matchup, add_torches
from oddsmith.queries.commands.encounter.pathfinder import parse_threat_query
from oddsmith.queries.commands.encounter.query import EncounterQuery
from oddsmith.queries.commands.encounter.relative_counts import refuse_relative_counts
from oddsmith.queries.commands.encounter.surprise import ROLES, SURPRISED, Surprise, extract_surprise
from oddsmith.queries.commands.shared.magic_items import ITEMS, build_unused_items_error
from oddsmith.queries.parsing.argument_types import Choice, Flag, Integer
from oddsmith.queries.parsing.entities import CREATURE_KINDS
from oddsmith.queries.parsing.options import CHART, Option
from oddsmith.queries.parsing.ranges import ParsedRange
from oddsmith.queries.parsing.tokenizer import Token, TokenKind, Tokens, join_tokens, split_tokens, tokenize
from oddsmith.queries.responses.answer import Suggestion
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.result import Query

# A sweep with more points than this uses fewer fights per point, so that a typical range fits the budget.
_MAX_FULL_SAMPLE_POINTS = 4
_FIGHTS_PER_POINT = 2_000


def _prepare_sweep_point(query: Query, point_count: int) -> Query:
    """Return `query` with the sample size for a sweep of `point_count` points, or raise `Refusal`."""
    if isinstance(query, OffersQuery | MonsterCountQuery):
        raise Refusal("A range is for a fight whose monsters are all counted, as in `4x1..5 vs 6 goblins`.")
    if isinstance(query, EncounterQuery) and query.includes_replay:
        raise Refusal("`replay` is for one fight, and not for a range.", "replay")
    if isinstance(query, EncounterQuery) and point_count > _MAX_FULL_SAMPLE_POINTS:
        return query._replace(fight_count=_FIGHTS_PER_POINT)
    return query


def _describe_range(parsed_range: ParsedRange, first: Query, second: Query) -> ParsedRange:
    """Name `parsed_range` after what differs between `first` and `second`: foes, party size or level."""
    if not isinstance(first, EncounterQuery) or not isinstance(second, EncounterQuery):
        return parsed_range
    before, after = _get_sweep_dimensions(first), _get_sweep_dimensions(second)
    name = next((name for name in before if before[name] != after[name]), parsed_range.parameter.name)
    return parsed_range._replace(parameter=parsed_range.parameter._replace(name=name))


def _get_sweep_dimensions(query: EncounterQuery) -> dict[str, int]:
    party = query.matchup.party
    return {
        # Only the last group is counted, since two ranges with the same name would vary together.
        "foes": query.matchup.foes[-1].size,
        "party": sum(size for _, size in party),
        "level": sum(size * (combatant.level or 0) for combatant, size in party),
    }


THEN = "then"
MAX_STAGES = 10
# Keyed by the normalized word.
_RESTS = {"short-rest": SHORT_REST, "long-rest": LONG_REST}


class ParsedStage(NamedTuple):
    """The tokens of one fight in a day, and the rests that precede it."""

    tokens: Tokens
    rests_before: tuple[str, ...]


def _is_day(tokens: Tokens) -> bool:
    return any(map(_is_stage_separator, tokens))


def _split_stages(tokens: Tokens) -> list[ParsedStage]:
    """Split `tokens` into stages at each `then` or rest. The first stage also contains the party."""
    stages = []
    fight_tokens: list[Token] = []
    rests: list[str] = []
    for token in tokens:
        if not _is_stage_separator(token):
            if fight_tokens or token.kind not in (TokenKind.COMMA, TokenKind.VERSUS):
                fight_tokens.append(token)
            continue
        if fight_tokens:
            stages.append(ParsedStage(fight_tokens, tuple(rests)))
            fight_tokens, rests = [], []
        if (rest := _RESTS.get(token.text.lower())) and rest not in rests:
            rests.append(rest)
    stages.append(ParsedStage(fight_tokens, tuple(rests)))
    if not fight_tokens or len(stages) < 2 or stages[0].rests_before:
        raise Refusal(
            "`then` and rests go between fights, as in `4x5 vs 2 ogres then short rest then troll`."
        )
    if len(stages) > MAX_STAGES:
        raise Refusal(f"That is too many fights in a row: the limit is {MAX_STAGES}.")
    return stages


def _is_stage_separator(token: Token) -> bool:
    return token.kind is TokenKind.WORD and token.text.lower() in (THEN, *_RESTS)


TACTICS = Option(
    "tactics",
    Choice("focus", "spread"),
    "Whom monsters attack: all the weakest, or each a foe of its own",
    None,
)
FOCUS = Option("focus", Flag(), "Short for tactics=focus", False)
SPREAD = Option("spread", Flag(), "Short for tactics=spread, the default", False)
AREA = Option("area", Integer(1, 100), "How many every area catches, whatever its size", None)
REPLAY = Option("replay", Flag(), "Attach one of the fights, blow by blow", False)
# The number of positions at which a missing `vs` is tried.
_MAX_SPLIT_ATTEMPTS = 12


def _parse_query(request: Request) -> Query:
    rules = resolve_ruleset(request, request.catalog)
    if rules.is_pathfinder:
        # In `is this too hard: 4x4 vs …`, `hard` is not a requested danger.
        ignored_options = [DANGER] if len(request.sides) > 1 else []
        return parse_threat_query(
            request, [option for option in COMMAND.options if option not in ignored_options]
        )
    refuse_relative_counts(request)
    if _is_day(request.tokens):
        return _parse_day_query(request, rules.edition)
    parser = _MatchupParser(request, rules.edition)
    if planning_query := parse_planning_query(request, COMMAND, parser.parse_fight):
        return planning_query
    matchup = parser.parse_matchup(request.sides)
    parser.check_options([matchup])
    if parser.surprise.ambiguous_text and matchup.surprised is not None:
        other_role = ROLES[1 - matchup.surprised]
        query = request.build_query()
        query = query.replace_term(query.terms[-1], "").set_option(SURPRISED, other_role)
        request.add_alternative(query.to_suggestion(f"With the {other_role} surprised"))
    return EncounterQuery(matchup, rules.edition, parser.sources, request[REPLAY])


def _parse_day_query(request: Request, edition: str) -> DayQuery:
    first_stage, *later_stages = stages = _split_stages(request.tokens)
    parser = _MatchupParser(request, edition)
    matchups = [parser.parse_matchup(split_tokens(TokenKind.VERSUS, first_stage.tokens), needs_counts=True)]
    for stage in later_stages:
        *leading_sides, foes = split_tokens(TokenKind.VERSUS, stage.tokens)
        if (
            any(token.text.lower() != SURPRISED for side in leading_sides for token in side)
            or len(leading_sides) > 1
        ):
            raise Refusal("The party is the same all day, so after `then` come only monsters.", THEN)
        party = [*parser.party_tokens, *(leading_sides[0] if leading_sides else ())]
        matchups.append(parser.parse_matchup([party, foes], needs_counts=True))
    parser.check_options(matchups)
    rests = [stage.rests_before for stage in stages]
    return DayQuery(matchups, rests, edition, parser.sources, request[REPLAY])


class _MatchupParser:
    """A parser for the fights of one line. `party_tokens` and `surprise` describe the last one parsed."""

    def __init__(self, request: Request, edition: str) -> None:
        self._request, self._edition, self._scope = request, edition, DiceScope(request.catalog)
        option_names = [option.name for option in (*COMMAND.options, CHART)]
        self._lineup_parsers = (
            LineupResolver(request.catalog, "level", option_names, budget_for_changes=request.budget),
            LineupResolver(request.catalog, "count", option_names, budget_for_changes=request.budget),
        )
        self.party_tokens: Tokens = ()
        self.surprise = Surprise()

    @property
    def sources(self) -> list[str]:
        """The distinct origins of the saved groups parsed so far."""
        return list(dict.fromkeys(source for parser in self._lineup_parsers for source in parser.sources))

    def parse_matchup(self, side_tokens: Sequence[Tokens], *, needs_counts: bool = False) -> Matchup:
        """Parse the two sides in `side_tokens`, in either order, into a `Matchup`.

        With `needs_counts`, a plural monster name without a count raises `Refusal`.
        """
        request, parsers = self._request, self._lineup_parsers
        if len(side_tokens) != 2:
            refusal = Refusal("Give the party, then `vs`, then the monsters.")
            is_whole_line = len(side_tokens) == 1 and not needs_counts
            raise (
                refusal.add_edits(*_suggest_missing_versus(request, side_tokens[0], parsers[0]))
                if is_whole_line
                else refusal
            )
        sides, self.surprise = extract_surprise(*side_tokens)
        is_reversed = not has_characters(parsers[0].parse_members(sides[0])) and has_characters(
            parsers[0].parse_members(sides[1])
        )
        if is_reversed:
            sides.reverse()
        self.party_tokens = sides[0]
        members = [parser.parse_members(side) for parser, side in zip(parsers, sides, strict=True)]
        for parsed_member, match, group, _ in members[1] if needs_counts else ():
            if (
                match
                and match.is_plural
                and not group
                and parsed_member.copies == 1
                and not parsed_member.source_text[0].isdigit()
            ):
                raise Refusal(
                    f"In a day, say how many, as in {format_inline_code(f'4 {parsed_member.name}')}.",
                    parsed_member.name,
                )
        party, foes = (
            resolve_combatants(side, parser, self._scope, request[ITEMS])
            for parser, side in zip(parsers, members, strict=True)
        )
        _check_sides(party, foes)
        if any(combatant.level for combatant, _ in party):
            check_foes_can_attack(foes, members[1])
        return Matchup(
            add_torches(party, foes, self._scope),
            foes,
            _is_focus(request),
            request[AREA],
            self.surprise.resolve_side(is_reversed),
            surprise_costs_turn=self._edition == "2014",
        )

    def parse_fight(self, side_tokens: Sequence[Tokens]) -> EncounterQuery:
        """Parse the two sides in `side_tokens` into a query without a replay."""
        matchup = self.parse_matchup(side_tokens)
        self.check_options([matchup])
        return EncounterQuery(matchup, self._edition, self.sources)

    def check_options(self, matchups: Sequence[Matchup]) -> None:
        """Raise `Refusal` if `items` or `area` is given but has no effect on `matchups`."""
        if self._request[ITEMS] and not matchups[0].has_characters:
            raise build_unused_items_error()
        if AREA in self._request and not any(matchup.has_area for matchup in matchups):
            raise Refusal(
                "`area` would change nothing: nobody here has a breath or other area action.", "area"
            )


def _suggest_missing_versus(request: Request, tokens: Tokens, parser: LineupResolver) -> list[Suggestion]:
    """Suggest a `vs` at the first index that separates the characters in `tokens` from the monsters."""
    for split_index in [split_index for split_index, token in enumerate(tokens) if split_index and token.gap][
        :_MAX_SPLIT_ATTEMPTS
    ]:
        halves = (
            tokens[: split_index - 1]
            if tokens[split_index - 1].kind is TokenKind.COMMA
            else tokens[:split_index],
            tokens[split_index:],
        )
        try:
            kinds = [{has_characters([member]) for member in parser.parse_members(half)} for half in halves]
        except Refusal:
            continue
        if kinds in ([{True}, {False}], [{False}, {True}]):
            party, foes = halves if kinds[0] == {True} else halves[::-1]
            operands = f"{join_tokens(party)} vs {join_tokens(foes)}"
            return [request.build_query().replace_operands(operands).to_suggestion()]
    return []


def _split_rescale_ratings(tokens: Tokens, _: Catalog) -> Tokens:
    """Retokenize the `cr 5` of `ogre at cr 5` as words, since it is a target rating and not a monster."""
    rewritten: list[Token] = []
    for token in tokens:
        previous_words = [
            previous.text.lower() for previous in rewritten[-3:] if previous.text.lower() not in ("=", "a")
        ]
        rating = RATED_NAME.fullmatch(token.text)
        if rating and not rating[2] and previous_words[-1:] in (["at"], ["as"], ["to"]):
            rewritten += [part._replace(span=token.span) for part in tokenize(f" cr {rating[1]}")]
        else:
            rewritten.append(token)
    return rewritten


def _check_sides(party: Sequence[CombatantGroup], foes: Sequence[CombatantGroup]) -> None:
    if not party:
        raise Refusal("Before `vs` comes the party: levels such as `4x5` or `5,5,4`, or saved characters.")
    if not foes:
        raise Refusal("After `vs` come the monsters, such as `2 ogres` or `3 cr2`.")
    for combatant, _ in foes:
        if combatant.rating is None:
            raise Refusal(f"{combatant.name} is a character, and has no XP. After `vs` come monsters.")


def _is_focus(request: Request) -> bool:
    chosen = {request[TACTICS]} - {None}
    for flag, other in ((FOCUS, SPREAD), (SPREAD, FOCUS)):
        if flag in request:
            chosen.add((flag if request[flag] else other).name)
    if len(chosen) > 1:
        raise Refusal("Choose one of `focus` and `spread`.")
    return "focus" in chosen


COMMAND = Command(
    name="encounter",
    topic=Topic.ENCOUNTERS,
    aliases=["fight"],
    summary="How dangerous a fight is, or fights built to the danger that you want",
    usage="PARTY [vs MONSTERS | DANGER THEME]",
    parse=_parse_query,
    options=[RULES, GAME, TACTICS, FOCUS, SPREAD, AREA, ITEMS, REPLAY, *PLANNING_OPTIONS],
    examples=[
        Example("encounter 4x5 vs 2 ogres, 4 goblin warriors", "four level 5 characters"),
        Example("encounter 4x3 hard undead", "three fights to choose from; the theme may be your own boss"),
        Example("encounter 4x3 vs goblins", "how many make it easy, medium, hard and deadly"),
        Example("encounter 4x5", "the XP budgets"),
        Example("encounter 5,5,4 vs young green dragon replay", "with one fight, blow by blow"),
        Example("encounter 4x5 vs 2 ogres then short rest then 2 trolls", "a whole day"),
        Example("encounter 4x3 surprised vs goblin boss to=3 hp=60", "an ambush, by a retuned monster"),
        Example("encounter 4x3 vs 3 cr2 rules=2014", "generic monsters, and the older budgets"),
        Example("encounter owlbear vs 2 dire wolves", "monsters on both sides"),
    ],
    details=[
        "The party is levels, classes, saved characters or a saved group; a monster there is an ally.",
        "Save yours with `group add party fighter 5, wizard 5`. Paste your boss after `monster add`.",
    ],
    names=NameScope(CREATURE_KINDS, rewrite_tokens=_split_rescale_ratings),
    describe_range=_describe_range,
    build_sweep_point=_prepare_sweep_point,
    list_completions=lambda catalog: [
        *catalog.list_names("groups"),
        *list_creature_names(catalog),
        *list_theme_words(),
    ],
)
