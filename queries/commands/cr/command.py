"""The `cr` command: rate a monster's numbers, look up a rating, or rescale a monster."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from oddsmith.config.entries import Entry
from oddsmith.engine.combat.rating import RatedTraits, collect_rated_traits
from oddsmith.engine.limits import Budget
from oddsmith.engine.rules.damage import Damage
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.creatures.creature_cache import load_creature
from oddsmith.queries.catalog.creatures.creature_decoder import decode_creature
from oddsmith.queries.catalog.creatures.creature_index import (
    MONSTERS,
    CreatureIndex,
    CreatureMatch,
    list_creature_names,
)
from oddsmith.queries.catalog.creatures.damage import parse_damage
from oddsmith.queries.catalog.creatures.operands import Operand, OperandKind, parse_operands
from oddsmith.queries.catalog.creatures.resolved_creature import ResolvedCreature
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.game_settings import RULES
from oddsmith.queries.catalog.name_index import NameScope
from oddsmith.queries.command import Command, Example, Request, Topic
from oddsmith.queries.commands.cr.options import (
    AC,
    ATTACKS,
    DC,
    DMG,
    HIT,
    HP,
    NUMBER_OPTIONS,
    OPTIONS,
    OPTIONS_BY_TRAIT,
    TO,
    TRAIT_OPTIONS,
    remove_cr_prefix,
)
from oddsmith.queries.commands.cr.presenter import RatingRow
from oddsmith.queries.commands.cr.query import RateQuery, RescaleQuery
from oddsmith.queries.commands.monster.pasted_blocks import (
    build_no_stat_block_refusal,
    contains_stat_block,
    decode_attachment,
    export_unparsed_sentences,
    parse_pasted_monsters,
    report_unparsed_sentences,
)
from oddsmith.queries.commands.shared.targets import (
    build_unknown_term_error,
    collect_reserved_words,
    find_creature,
    get_single_name,
)
from oddsmith.queries.parsing.argument_types import RealNumber, parse_number
from oddsmith.queries.parsing.entities import CREATURE_KINDS
from oddsmith.queries.parsing.options import Option
from oddsmith.queries.parsing.ratings import ChallengeRating
from oddsmith.queries.parsing.terms import Term, TermKind
from oddsmith.queries.parsing.tokenizer import TokenKind
from oddsmith.queries.responses.answer import Answer, Table
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_count, format_inline_code, join_with_conjunction
from oddsmith.queries.responses.result import Presentable, Query
lazy from oddsmith.queries.importers.stat_blocks.definition import ParsedMonster

_ORIGIN = "read from its stat block"
_LEGENDARY_ACTIONS = "legendary-actions"


class _PastedRatingsQuery(NamedTuple):
    """One query for each pasted stat block."""

    monsters: Sequence[ParsedMonster]
    queries: Sequence[Query]

    def compute(self, budget: Budget) -> _PastedRatingsResult:
        """Compute every query within `budget`, and return the results with their monsters."""
        return _PastedRatingsResult(self.monsters, [query.compute(budget) for query in self.queries])


class _PastedRatingsResult(NamedTuple):
    monsters: Sequence[ParsedMonster]
    results: Sequence[Presentable]

    def present(self) -> Answer:
        """Return the single monster's answer or a table of all, with notes on the unparsed sentences."""
        answers = [result.present() for result in self.results]
        answer = answers[0] if len(answers) == 1 else self._build_table_answer(answers)
        unparsed_notes, files = report_unparsed_sentences(self.monsters)
        values = {**answer.values, **export_unparsed_sentences(self.monsters)}
        return replace(
            answer, values=values, notes=[*answer.notes, *unparsed_notes], files=[*answer.files, *files]
        )

    def _build_table_answer(self, answers: Sequence[Answer]) -> Answer:
        pairs = list(zip(self.monsters, answers, strict=True))
        rows = [
            [monster.name, str(monster.definition["cr"]), str(answer.values["cr"])]
            for monster, answer in pairs
        ]
        agreement_count = sum(listed_rating == computed_rating for _, listed_rating, computed_rating in rows)
        return Answer(
            headline=f"Of {format_count(len(rows), 'monster')}, "
            f"the numbers give the listed CR for {agreement_count}.",
            reading="read from their stat blocks · 2014 table",
            values={"monsters": [{"name": monster.name, **answer.values} for monster, answer in pairs]},
            tables=[Table(["Monster", "Listed", "Rated"], rows)],
        )


def _build_pasted_query(
    monsters: Sequence[ParsedMonster], scope: DiceScope, build_query: Callable[[ResolvedCreature], Query]
) -> Query:
    """Resolve each of `monsters` in `scope`, and combine the queries that `build_query` returns for them."""
    matches = (CreatureMatch(MONSTERS, Entry(item.name, item.definition, _ORIGIN)) for item in monsters)
    return _PastedRatingsQuery(monsters, [build_query(decode_creature(item, scope)) for item in matches])


def _parse_query(request: Request) -> Query:
    scope, attachment = DiceScope(request.catalog), request.context.attachment
    name, operands = _parse_name_and_amounts(request, scope)
    if attachment and name:
        raise Refusal("Give a monster's name or attach its stat block, not both.")
    monster = load_creature(find_creature(name, request.catalog)[0], scope) if name else None
    has_rating = len(operands) == 1 and TO not in request and _is_rating(operands[0])
    if has_rating and not (monster or attachment):
        _refuse_options(request, OPTIONS, "has no place with a rating, which only shows its row")
        return RatingRow(ChallengeRating().parse(remove_cr_prefix(operands[0].text), "cr"))
    if has_rating and not request.filter_given(NUMBER_OPTIONS):
        _bind_operand(request, operands[0], TO)
    elif TO not in request:
        _bind_numbers(request, operands)
    elif operands:
        raise request.build_unexpected_word_error(operands[0].text, span=operands[0].span)
    if attachment:
        return _parse_stat_block_query(decode_attachment(attachment), request)
    return _build_query(request, monster, scope)


def _parse_name_and_amounts(request: Request, scope: DiceScope) -> tuple[str, list[Operand]]:
    """Return the monster's name in `request`, or "", and the other operands except damage types."""
    terms = request.terms
    for term in terms:
        if term.kind is TermKind.MARKER and term.value == _LEGENDARY_ACTIONS:
            raise Refusal(
                "Add the damage of legendary actions to `dmg=`, which is a round's.", term.span.text
            )
    if terms and _is_spelled_rating(terms[-1], request):
        operands = [*parse_operands(terms[:-1], scope), Operand(OperandKind.AMOUNT, (terms[-1],))]
    else:
        operands = parse_operands(terms, scope)
    names, amounts = [], []
    for operand in operands:
        if operand.kind is OperandKind.DAMAGE_TYPE:
            request.discard_terms(operand.terms)
        elif operand.kind is not OperandKind.WORDS:
            amounts.append(operand)
        elif operand.has_name or operand.is_saved_name:
            names.append(operand)
        else:
            raise build_unknown_term_error(operand, request, scope, may_be_name=True)
    request.discard_terms(term for term in terms if term.kind is TermKind.SEPARATOR)
    return get_single_name(names), amounts


def _is_spelled_rating(term: Term, request: Request) -> bool:
    """Return whether `term` is a rating such as `¼` or `cr 8`. With options, `cr 8` is a monster."""
    if term.kind is TermKind.ENTITY:
        return TO.value_type.can_start_with(term.tokens[0]) and not request.filter_given(OPTIONS)
    return term.kind is TermKind.WORD and term.text.isnumeric()


def _is_rating(operand: Operand) -> bool:
    is_dice = operand.tokens[0].kind is TokenKind.DICE
    return operand.kind is OperandKind.AMOUNT and not operand.is_signed and not is_dice


def _bind_operand(request: Request, operand: Operand, option: Option[object]) -> None:
    request.bind_implied_value(
        str(operand.copies) if operand.kind is OperandKind.COUNT else operand.text, option
    )
    request.discard_terms(operand.terms)


def _bind_numbers(request: Request, operands: Sequence[Operand]) -> None:
    """Bind a count in `operands` to `attacks`, a signed number to `hit` and dice to `dmg`, or refuse."""
    unbound_operands = []
    for operand in operands:
        option: Option[object] | None = None
        if operand.kind is OperandKind.COUNT:
            option = ATTACKS
        elif operand.is_signed and parse_number(operand.text) is not None:
            option = HIT
        elif operand.tokens[0].kind is TokenKind.DICE:
            option = DMG
        if option and option not in request:
            _bind_operand(request, operand, option)
        else:
            unbound_operands.append(operand)
    if unbound_operands:
        raise _build_unbound_operands_error(request, unbound_operands)


def _parse_stat_block_query(text: str, request: Request) -> Query:
    scope = DiceScope(request.catalog)
    monsters = parse_pasted_monsters(text, scope)
    if not monsters:
        raise build_no_stat_block_refusal()
    if len(monsters) > 1:
        _refuse_options(request, (*NUMBER_OPTIONS, TO), "is for one monster, and there are several here")
    return _build_pasted_query(monsters, scope, lambda monster: _build_query(request, monster, scope))


def _select_pasted_variant(text: str, catalog: Catalog) -> Command | None:
    """Return the variant of `cr` that parses all of `text` as stat blocks, or None if it contains none."""
    if not contains_stat_block(text):
        return None
    return COMMAND._replace(
        parse=lambda request: _parse_stat_block_query(request.raw_text, request),
        is_verbatim=True,
        takes_file=False,
    )


def _build_query(request: Request, monster: ResolvedCreature | None, scope: DiceScope) -> Query:
    rating = request[TO]
    if rating is None:
        return _parse_rate_query(request, monster, scope)
    if monster is None:
        raise Refusal("`to` rescales a monster, so it needs a name, as in `cr goblin boss to=5`.", "to")
    _refuse_options(
        request, (*NUMBER_OPTIONS, *TRAIT_OPTIONS), "has no place with `to`, which sets every number"
    )
    match = CreatureIndex(request.catalog).find(monster.name)
    if not match or match.entry.origin != monster.origin or monster.rating is None:
        return RescaleQuery(monster, rating)
    edition = f" rules={request[RULES]}" if RULES in request else ""
    return RescaleQuery(monster, rating, f'from="{monster.name}"{edition}')


def _refuse_options(request: Request, options: Sequence[Option[object]], reason: str) -> None:
    for option in options:
        if option in request:
            raise Refusal(f"{format_inline_code(option.name)} {reason}.", option.name)


def _parse_rate_query(request: Request, monster: ResolvedCreature | None, scope: DiceScope) -> Query:
    """Return the query that rates the options of `request`, which override the numbers of `monster`."""
    attack_bonus, dice, attack_count = request[HIT], request[DMG], request[ATTACKS]
    creature = monster and monster.creature
    hit_points = request[HP] or (creature.hit_points if creature else None)
    armor_class = request[AC] if AC in request or not creature else creature.armor_class
    required_options = {"`hp=`": HP in request, "`ac=`": AC in request, "`dmg=`": bool(dice)}
    if hit_points is None or armor_class is None or not (creature or all(required_options.values())):
        raise Refusal(
            f"To rate a monster I also need "
            f"{join_with_conjunction(key for key, is_given in required_options.items() if not is_given)}."
        )
    damage: Damage | float | None = None
    if dice:
        damage = (
            parse_damage(dice, scope)
            if parse_number(dice) is None
            else RealNumber(0, 100_000).parse(dice, "dmg")
        )
    if attack_count > 1 and not isinstance(damage, tuple):
        _refuse_ambiguous_damage(request, attack_count)
    traits = collect_rated_traits(creature) if creature else RatedTraits()
    trait_overrides: dict[str, Any] = {
        field: request[option] for field, option in OPTIONS_BY_TRAIT.items() if option in request
    }
    return RateQuery(
        monster,
        hit_points,
        armor_class,
        damage,
        attack_count,
        attack_bonus,
        request[DC],
        traits._replace(**trait_overrides),
    )


def _refuse_ambiguous_damage(request: Request, attack_count: int) -> None:
    """Raise `Refusal`: with `attack_count` attacks, a damage number could be per attack or per round."""
    if DMG not in request:
        raise Refusal("With a number of attacks, give the damage of one, as in `3x 2d6+4`.")
    query = request.build_query().remove_option(ATTACKS.name)
    raise Refusal(
        f"Is {format_inline_code(request[DMG])} the damage of a round, or of each attack?"
    ).add_edits(
        query.to_suggestion("Of a round"),
        query.set_option(DMG.name, f"{request[DMG]}*{attack_count}").to_suggestion("Of each attack"),
    )


def _build_unbound_operands_error(request: Request, operands: Sequence[Operand]) -> Refusal:
    """Return the refusal of `operands`, which offers them as the values of the missing options."""
    missing_options = [option for option in (HP, AC, DMG, HIT) if option not in request]
    text = operands[0].text
    refusal = Refusal(f"Say what {format_inline_code(text)} is, as in `hp=135 ac=15 dmg=33 hit=6`.", text)
    if len(missing_options) != len(operands) or any(len(operand.terms) > 1 for operand in operands):
        return refusal
    query = request.build_query()
    for option, operand in zip(missing_options, operands, strict=True):
        query = query.bind_term(operand.terms[0], option.name)
    return refusal.add_edits(query.to_suggestion())


COMMAND: Command = Command(
    name="cr",
    topic=Topic.ENCOUNTERS,
    summary="Rate a monster, look up a rating, or rescale a monster",
    usage="[RATING | MONSTER | STAT BLOCK]",
    parse=_parse_query,
    select_variant=_select_pasted_variant,
    takes_file=True,
    is_file_rare=True,
    options=[*OPTIONS, RULES],
    examples=[
        Example("cr hp=135 ac=15 dmg=33 hit=6", "what rating is this?"),
        Example("cr 5", "that rating's numbers, with dice for them"),
        Example("cr goblin boss to=5", "a tougher goblin chief"),
    ],
    names=NameScope(CREATURE_KINDS, collect_reserved_words(OPTIONS)),
    list_completions=list_creature_names,
)
