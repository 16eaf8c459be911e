"""Loading of a named spell as the save that it forces, and of a trait or condition as save modifiers."""

from collections.abc import Sequence
from typing import NamedTuple

from oddsmith.config.entries import normalize_name
from oddsmith.engine.rules.actions import Attack, CombatAction, LastingEffect, Modifier, Save, Trait
from oddsmith.engine.rules.enums import Lethality
from oddsmith.engine.rules.predicates import Guard, PredicateKind, iter_predicates
from oddsmith.queries.catalog.creatures.creature_cache import load_standalone_rule
from oddsmith.queries.catalog.creatures.rule_entries import (
    RuleEntry,
    decode_rule_keys,
    describe_included_homebrew,
    get_spell_level,
)
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.rules.fields import ABILITY, CONDITIONS, SPELLS, substitute_fields
from oddsmith.queries.catalog.rules.reference_expansion import SPELL_LEVEL
from oddsmith.queries.catalog.rules.traits import decode_modifiers
from oddsmith.queries.commands.save.names import RuleMention, requires_amount
from oddsmith.queries.commands.save.options import CAST_LEVEL
from oddsmith.queries.parsing.argument_types import Integer
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code
lazy from oddsmith.queries.catalog.creatures.sheets import CreatureSheet

_SAVE_KEYS = ("save", "resist", "immune", "vulnerable", "if", "also")


class AttackSpellError(Exception):
    """The spell is delivered by an attack roll, and forces no save."""


class SaveSpell(NamedTuple):
    """The saving throw that a spell forces, with its consequences."""

    name: str
    # The name shown in the footer: "Fireball (2024 rules) at level 3".
    title: str
    save: Save
    tags: frozenset[str]
    # The guard that a valid target satisfies.
    guard: Guard
    # The lasting effect of a failed save.
    effect: LastingEffect | None
    # Whether a target that it reduces to 0 hit points dies.
    is_lethal: bool
    notes: Sequence[str]


def load_save_spell(mention: RuleMention, level: int | None, dc: int, scope: DiceScope) -> SaveSpell:
    """Return the save at `dc` that the spell in `mention` forces.

    `level` is the slot level or, for a cantrip, the caster's level. Raise `AttackSpellError` if the spell
    is an attack, and `Refusal` if it has no save for another reason.
    """
    entry = mention.rule.entry
    with scope.catalog.record_homebrew_rules() as entries:
        action, level_text = _load_spell_action(mention, level, dc, scope)
    save_action = next((part for part in action.iter_parts() if isinstance(part.delivery, Save)), None)
    if save_action is None and isinstance(action.delivery, Attack):
        raise AttackSpellError
    if save_action is None:
        raise Refusal(f"{entry.name} allows no saving throw.", mention.text)
    assert isinstance(save_action.delivery, Save)
    save, effects, notes = save_action.delivery, save_action.lasting, []
    counted_parts = [save_action]
    for rider in save_action.riders:
        # The rule data represents a save with advantage as two saves.
        if isinstance(rider.delivery, Save) and not (effects or save.damage):
            effects = rider.lasting
            counted_parts.append(rider)
            notes.append(f"If you are fighting it, it saves against {entry.name} with advantage: add `adv`.")
    lethal_riders = [
        rider
        for rider in save_action.riders
        if rider.kills is Lethality.KILLS and _requires_zero_hit_points(rider)
    ]
    other_parts = [part for part in action.iter_parts() if part not in (*counted_parts, *lethal_riders)]
    if action.delivery is save_action.delivery and not (
        save_action.delivery.damage or effects or save_action.response
    ):
        notes.append(f"This is only the save against {entry.name}, not what it does.")
    elif any(part.delivery.damage or part.kills for part in other_parts):
        notes.append(f"Not counted for {entry.name}: what it deals besides this save's damage.")
    elif save_action is not action and save_action not in action.riders:
        notes.append(f"This is one turn of {entry.name}.")
    guard = action.guard if save_action is action else save_action.guard
    title = f"{mention.rule.title} {level_text}{describe_included_homebrew(mention.rule, entries)}"
    tags = action.tags | save_action.tags
    return SaveSpell(
        entry.name, title, save, tags, guard, next(iter(effects), None), bool(lethal_riders), notes
    )


def _requires_zero_hit_points(rider: CombatAction) -> bool:
    return any(
        predicate.kind is PredicateKind.HIT_POINTS_AT_MOST and not predicate.number
        for predicate in iter_predicates(rider.guard)
    )


def _load_spell_action(
    mention: RuleMention, level: int | None, dc: int, scope: DiceScope
) -> tuple[CombatAction, str]:
    """Return the action of the spell in `mention` at `level`, and text that states that level."""
    rule = mention.rule
    if min_slot_level := get_spell_level(rule):
        slot_level = Integer(min_slot_level, SPELL_LEVEL.maximum).parse(
            str(level or min_slot_level), CAST_LEVEL.name
        )
        caster_level, level_text = 1, f"at level {slot_level}"
    else:
        slot_level, caster_level, level_text = 0, level or 1, f"from a level {level or 1} caster"
    action_set = load_standalone_rule(
        rule, _build_default_variables(caster_level) | {"dc": dc}, scope, slot_level
    )
    if actions := [
        *action_set.actions,
        *(trigger for trait in action_set.features for trigger in trait.triggers),
    ]:
        return actions[0], level_text
    if rule.has_key("save"):
        save = Save(dc, decode_rule_keys(rule).decode_string("save", ABILITY), ())
        return CombatAction(rule.name, save, tags=frozenset({"spell", "magical"})), level_text
    message = f"I don't hold the rules of {rule.name}. Leave it out, and type its damage if it has any."
    raise Refusal(message, mention.text)


def _build_default_variables(level: int = 1) -> dict[str, int]:
    """Return the `$name` variables of a creature for which only `level` is known."""
    return dict(CreatureSheet({}, level, 2).numbers)


def load_condition(rule: RuleEntry, scope: DiceScope) -> LastingEffect:
    """Return the lasting effect of the condition `rule`."""
    return load_standalone_rule(rule, _build_default_variables(), scope).actions[0].lasting[0]


class NamedEffect(NamedTuple):
    """A trait, spell or condition that the line gives to the creature that saves."""

    trait: Trait
    # Its own name, and every condition that it includes.
    names: frozenset[str]


def load_save_trait(rule: RuleEntry, scope: DiceScope, amount: int | None = None) -> Trait:
    """Return the save modifiers of the trait or feature `rule`, with `amount` for each variable."""
    variables = dict.fromkeys(_build_default_variables(), amount) if amount else {}
    save_fields = {key: value for key, value in decode_rule_keys(rule).items() if key in _SAVE_KEYS}
    return Trait(rule.title, decode_modifiers(substitute_fields(save_fields, variables), variables, scope))


def load_named_effect(mention: RuleMention, scope: DiceScope) -> NamedEffect:
    """Return the rule of `mention` as an effect on the saver. Its title names any homebrew it includes."""
    with scope.catalog.record_homebrew_rules() as entries:
        modifiers, names = _load_modifiers_and_names(mention, scope)
    title = mention.rule.title + describe_included_homebrew(mention.rule, entries)
    return NamedEffect(Trait(title, modifiers), names)


def _load_modifiers_and_names(
    mention: RuleMention, scope: DiceScope
) -> tuple[tuple[Modifier, ...], frozenset[str]]:
    rule, entry = mention.rule, mention.rule.entry
    names = frozenset([normalize_name(rule.base_name)])
    if rule.section == SPELLS:
        effects = _load_spell_action(mention, None, 10, scope)[0].lasting
        modifiers = tuple(modifier for effect in effects for modifier in effect.trait.modifiers)
    elif rule.section == CONDITIONS:
        effect = load_condition(rule, scope)
        step_count = (mention.amount or 1) // effect.stacks_per_amount
        modifiers, names = effect.trait.modifiers * step_count, names | effect.names
    else:
        if requires_amount(entry) and mention.amount is None:
            raise Refusal(
                f"Say what {entry.name} adds, as in {format_inline_code(f'{mention.text} +3')}.", mention.text
            )
        modifiers = load_save_trait(rule, scope, mention.amount).modifiers
    return modifiers, names
