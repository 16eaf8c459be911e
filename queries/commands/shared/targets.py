"""The target of damage, given by numeric options or by the name of a monster or character."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from oddsmith.config.entries import SRD_ORIGINS
from oddsmith.engine.combat.creatures import NO_SURVIVAL, Survival
from oddsmith.engine.rules.damage import DAMAGE_TYPES, EVERY_TYPE, NO_DEFENCES, Damage, Defences
from oddsmith.engine.rules.predicates import CreatureFacts
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.creatures.attack_parser import MergedOptions
from oddsmith.queries.catalog.creatures.creature_cache import load_creature
from oddsmith.queries.catalog.creatures.creature_index import (
    CreatureIndex,
    CreatureMatch,
    list_creature_names,
)
from oddsmith.queries.catalog.creatures.damage import describe_defences
from oddsmith.queries.catalog.creatures.operands import Operand, OperandKind
from oddsmith.queries.catalog.creatures.resolved_creature import ResolvedCreature
from oddsmith.queries.catalog.dice import DiceScope, list_dice_names
from oddsmith.queries.catalog.name_index import mark_creature_names
from oddsmith.queries.catalog.rules.fields import HIT_POINTS
from oddsmith.queries.commands.shared.trait_presenter import describe_survival_traits, format_omission_notes
from oddsmith.queries.parsing.argument_types import Flag, Text
from oddsmith.queries.parsing.options import CHART, Arguments, Option
from oddsmith.queries.parsing.terms import parse_terms
from oddsmith.queries.parsing.tokenizer import TokenKind, Tokens, find_joined_end, get_span, join_tokens
from oddsmith.queries.parsing.vocabulary import load_vocabulary
from oddsmith.queries.responses.errors import Refusal, is_within_one_edit
from oddsmith.queries.responses.formatting import format_inline_code, join_with_conjunction
from oddsmith.queries.responses.spans import TextEdit
lazy from oddsmith.queries.catalog.creatures.combatants import resolve_combatants
lazy from oddsmith.queries.catalog.creatures.lineups import LineupResolver
lazy from oddsmith.queries.parsing.lineups import BareNumber

_DICE_PATTERN = re.compile(r"d[0-9]")
# The number of tokens that distinguishes `3x ogre` from `3 x2`.
_COUNT_LOOKAHEAD = 3


class _CreatureName(Text):
    """A creature name with its count. An unknown name is consumed whole, so that one can be suggested."""

    token_kinds = (TokenKind.NAME,)

    def find_value_end(self, tokens: Tokens, start: int, stop: int) -> int:
        """Return the end index of the count and name that begin at `start` in `tokens`."""
        first_term = parse_terms(tokens[start : start + _COUNT_LOOKAHEAD])[0]
        count_length = len(first_term.tokens) if first_term.is_prefix_count else tokens[start].text.isdigit()
        end = super().find_value_end(tokens, min(start + count_length, stop - 1), stop)
        is_known = tokens[end - 1].kind is TokenKind.NAME
        while end < stop and tokens[end].kind is TokenKind.WORD:
            word = tokens[end].text.lower()
            if word in DAMAGE_TYPES or (is_known and word in load_vocabulary("combat_numbers").stop_words):
                break
            end += 1
        return end

    def parse(self, text: str, name: str) -> str:
        """Return `text` unchanged. The name is resolved later."""
        return text


HP = Option("hp", HIT_POINTS, "The target's hit points, for the chance of a kill", None)
TARGET = Option(
    "target", _CreatureName("a monster or a character"), "A monster or saved character, by name", ""
)
RESIST = Option("resist", Flag(), "The target takes half damage", False)
VULNERABLE = Option("vulnerable", Flag(), "The target takes double damage", False)


class Target(NamedTuple):
    """One kind of target: its creature if named, its hit points and its defences."""

    resolved_creature: ResolvedCreature | None
    hit_points: int | None
    defences: Defences
    # The number of creatures named, as in `6 goblins`.
    copies: int = 1

    @property
    def survival(self) -> Survival:
        """The traits that can keep the target alive, such as Regeneration."""
        return self.resolved_creature.creature.survival if self.resolved_creature else NO_SURVIVAL

    @property
    def facts(self) -> CreatureFacts:
        """The facts available to guards. It is known to be hurt only if `hp=` is below its maximum."""
        if self.resolved_creature is None:
            return CreatureFacts(hit_points=self.hit_points)
        creature = self.resolved_creature.creature
        is_hurt = self.hit_points is not None and self.hit_points < creature.hit_points
        return CreatureFacts(
            creature.type or None, creature.size, self.hit_points, creature.hit_points if is_hurt else None
        )

    def describe_defences(self, *damages: Damage) -> list[str]:
        """Return footer text for the target's sources and its defences and traits against `damages`."""
        dealt_types = {part.type for damage in damages for part in damage}
        matching_defences = Defences(
            *(frozenset() if types == EVERY_TYPE else types & dealt_types for types in self.defences)
        )
        descriptions = self.resolved_creature.list_sources() if self.resolved_creature else []
        descriptions += (f"it {defence}" for defence in describe_defences(matching_defences))
        if self.defences.resist == EVERY_TYPE:
            descriptions.append("resistance halves each hit, rounding down")
        if self.defences.vulnerable == EVERY_TYPE:
            descriptions.append("vulnerability doubles it")
        return [*descriptions, *describe_survival_traits(self.survival)] if self.hit_points else descriptions

    def list_untyped_damage_notes(self, *damages: Damage) -> list[str]:
        """Return a warning if any of `damages` is untyped and a type could change the result."""
        if self.resolved_creature is None or all(part.type for damage in damages for part in damage):
            return []
        descriptions = describe_defences(self.resolved_creature.creature.defences)
        if watched_types := self.survival.watched_types:
            descriptions.append(
                f"is easier to kill with {join_with_conjunction(sorted(watched_types), 'or')}"
            )
        advice = "To count that, give the damage a type, as in `2d6[fire]`."
        return (
            [f"{self.resolved_creature.name} {join_with_conjunction(descriptions)}. {advice}"]
            if descriptions
            else []
        )

    def list_omission_notes(self, traits: Iterable[str]) -> list[str]:
        """Return a note that `traits`, and any unmodelled homebrew traits, are not counted."""
        if self.resolved_creature is None:
            return []
        # The SRD's unmodelled traits are all offensive. A homebrew creature's may be defensive.
        unmodelled_names = (
            () if self.resolved_creature.origin in SRD_ORIGINS else self.resolved_creature.unmodelled
        )
        non_class_names = (
            name for name in unmodelled_names if name not in self.resolved_creature.class_unmodelled
        )
        return format_omission_notes(self.resolved_creature.name, (*traits, *non_class_names))


def collect_reserved_words(options: Iterable[Option[object]]) -> frozenset[str]:
    """Return the names of `options` and the damage types, which outrank a character named `Lucky`."""
    return frozenset((CHART.name, *DAMAGE_TYPES, *(option.name for option in options)))


def find_creature(
    name: str, catalog: Catalog, bare_number: BareNumber = "count"
) -> tuple[CreatureMatch, int]:
    """Parse `name` as a lineup of one kind of creature, and return its match and its count."""
    members = LineupResolver(catalog, bare_number).parse_members(mark_creature_names(name, catalog))
    first_match = members[0].match if members else None
    if first_match is None or any(
        not member.match or member.match.entry != first_match.entry for member in members
    ):
        raise Refusal(
            f"I need one kind of monster or one character here, not {format_inline_code(name)}.", name
        )
    return first_match, sum(member.item.copies for member in members)


def parse_target(options: Arguments | MergedOptions, name: str, scope: DiceScope) -> Target:
    """Return the target that `options` describe. `name` is a creature named without `target=`, or ""."""
    if name and TARGET in options:
        raise Refusal("That names two targets. Ask about one at a time.", name)
    name = name or options[TARGET]
    match, copies = find_creature(name, scope.catalog) if name else (None, 1)
    return build_target(load_creature(match, scope) if match else None, options, copies)


def parse_targets(
    lineup: str, options: Arguments | MergedOptions, scope: DiceScope
) -> tuple[list[Target], Sequence[str]]:
    """Return a target for each kind of creature in `lineup`, and the sources of its saved groups."""
    catalog = scope.catalog
    # A saved party may list levels, as in `4x5`.
    has_group = any(catalog.find("groups", name) for name in lineup.split(", "))
    lineup_parser = LineupResolver(catalog, "level" if has_group else "count")
    combatants = resolve_combatants(
        lineup_parser.parse_members(mark_creature_names(lineup, catalog)), lineup_parser, scope
    )
    return [build_target(resolved_creature, options, count) for resolved_creature, count in combatants], list(
        lineup_parser.sources
    )


def build_target(
    resolved_creature: ResolvedCreature | None, options: Arguments | MergedOptions, copies: int = 1
) -> Target:
    """Return a `Target` for `copies` of `resolved_creature`, adjusted by `options`."""
    defences = resolved_creature.creature.defences if resolved_creature else NO_DEFENCES
    if options[RESIST]:
        defences = defences._replace(resist=EVERY_TYPE)
    if options[VULNERABLE]:
        defences = defences._replace(vulnerable=EVERY_TYPE)
    hit_points = options[HP] or (resolved_creature.creature.hit_points if resolved_creature else None)
    return Target(resolved_creature, hit_points, defences, copies)


def build_unknown_term_error(
    operand: Operand, arguments: Arguments, scope: DiceScope, *, may_be_name: bool
) -> Refusal:
    """Return the `Refusal` for the unrecognized `operand`, suggesting the nearest option or name."""
    tokens = operand.tokens
    tokens = tokens[next((index for index, token in enumerate(tokens) if token.kind is TokenKind.WORD), 0) :]
    text, word_tokens = join_tokens(tokens), tokens[: find_joined_end(tokens, 0)]
    word = join_tokens(word_tokens)
    # The correction of `name=value` replaces only `name=`.
    sign_index = next((index for index, token in enumerate(word_tokens) if token.text in ("=", ":")), None)
    span = get_span(word_tokens if sign_index is None else word_tokens[: sign_index + 1])
    refusal = arguments.build_unexpected_word_error(word, [*scope.list_names(), *DAMAGE_TYPES], span)
    is_typo = any(
        isinstance(edit, TextEdit) and is_within_one_edit(span.text.lower(), edit.replacement)
        for edit in refusal.edits
    )
    if is_typo or "=" in text or "needs a value" in refusal.message:
        return refusal
    creature_index = CreatureIndex(scope.catalog)
    if may_be_name or any(
        is_within_one_edit(text.lower(), name) for name in creature_index.find_similar_names(text)
    ):
        return creature_index.build_unknown_name_error(text).relocate_edits(text, get_span(tokens))
    return Refusal(f"I don't understand {format_inline_code(text)}.", text)


def reject_partial_resistance(operands: Sequence[Operand], options: Arguments | MergedOptions) -> None:
    """Raise `Refusal` for `resistant to fire` with mixed damage, since `resist` covers every type."""
    if not (options[RESIST] or options[VULNERABLE]):
        return
    damage = " ".join(operand.text.lower() for operand in operands if not operand.is_d20)
    is_mixed = len(_DICE_PATTERN.findall(damage)) > 1 or sum(name in damage for name in DAMAGE_TYPES) > 1
    for previous, operand in pairwise(operands):
        if is_mixed and operand.kind is OperandKind.DAMAGE_TYPE and not operand.is_directly_after(previous):
            message = (
                "`resist` and `vulnerable` cover all the damage. For one type, name a monster that has it."
            )
            raise Refusal(message, operand.text)


def get_single_name(operands: Sequence[Operand]) -> str:
    """Return the text of the only one of `operands`, or "" if empty. Raise `Refusal` for several."""
    if len(operands) > 1:
        raise Refusal("That names two targets. Ask about one at a time.", operands[1].text)
    return operands[0].text if operands else ""


def list_creature_and_dice_names(catalog: Catalog) -> list[str]:
    """Return the names of the creatures and dice in `catalog`."""
    return [*list_creature_names(catalog), *list_dice_names(catalog)]
