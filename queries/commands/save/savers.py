"""The creatures that make a 5e save: each kind of target, with its saving throw and applicable traits."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from oddsmith.config.entries import normalize_name
from oddsmith.engine.combat.creatures import Creature
from oddsmith.engine.combat.saves import SavingThrow
from oddsmith.engine.dice.nodes import Number
from oddsmith.engine.rules.actions import LastingEffect, Modifier, Trait, collect_defences
from oddsmith.engine.rules.enums import DEFENCE_STATS, Event, RollEffect, Stat, TargetKind
from oddsmith.engine.rules.predicates import (
    Guard,
    PartialSet,
    Predicate,
    PredicateKind,
    RuleContext,
    evaluate_guard,
    infer_applicable_context,
    iter_predicates,
)
from oddsmith.queries.catalog.creatures.attack_parser import ADV, DIS
from oddsmith.queries.catalog.creatures.damage import parse_roll
from oddsmith.queries.catalog.creatures.routines import format_signed_bonus, prefix_count
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.rules.d20_modifiers import load_d20_modifiers
from oddsmith.queries.catalog.rules.fields import CONDITIONS
from oddsmith.queries.command import Request
from oddsmith.queries.commands.save.options import ABILITY, MODIFIER_OPTIONS
from oddsmith.queries.commands.save.parser import ParsedSave
from oddsmith.queries.commands.save.spells import load_named_effect
from oddsmith.queries.commands.shared.guard_wording import SAVER_SUBJECTS, describe_failure
from oddsmith.queries.commands.shared.targets import Target, build_target, parse_targets
from oddsmith.queries.parsing.notation.origins import describe_origins
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import join_with_conjunction

_OPTION_BY_ROLL_EFFECT = {RollEffect.ADVANTAGE: ADV, RollEffect.DISADVANTAGE: DIS}
_ROLL_EFFECT_DESCRIPTIONS: dict[str, str] = {
    RollEffect.FAIL: "it fails outright",
    RollEffect.SUCCEED: "it succeeds outright",
    RollEffect.EVASION: "none on a success, half on a failure",
    RollEffect.LUCKY: "a natural 1 is rerolled",
    RollEffect.REROLL: "one d20 is rerolled if the save fails",
}
_DEFENCE_VERBS = {Stat.RESIST: "resists", Stat.IMMUNE: "is immune to", Stat.VULNERABLE: "is vulnerable to"}
_UNKNOWN_TAGS = PartialSet()
_SAVE_STATS = (Stat.SAVE, Stat.CONDITION_IMMUNE, *DEFENCE_STATS)


class Saver(NamedTuple):
    """One kind of target, with its saving throw and the traits that apply to it."""

    target: Target
    throw: SavingThrow
    # The formatted save bonus, before traits are applied.
    bonus_text: str
    context: RuleContext
    traits: Sequence[Trait]
    # Footer text for the effect of each of its own traits on this save.
    trait_descriptions: Sequence[str]
    # The traits that the line names, without the guards that naming them asserts.
    named_traits: Sequence[Trait]
    # Whether `throw` includes a modifier that it spends, so that a later save has other probabilities.
    spends_modifier: bool

    def is_valid_target(self, guard: Guard) -> bool:
        """Return whether an action with `guard` can affect it. An undetermined guard holds."""
        return evaluate_guard(guard, RuleContext(target=self.context.actor)) is not False

    def is_immune_to(self, effect: LastingEffect) -> bool:
        """Return whether an active trait gives immunity to a condition of `effect`."""
        modifiers = _iter_active_modifiers(self.traits, self.context)
        return any(
            modifier.stat is Stat.CONDITION_IMMUNE and modifier.word in effect.conditions
            for modifier in modifiers
        )


class SaverFactory:
    """Parses the `targets` of a line and the effects common to them, and creates a `Saver` for each."""

    def __init__(self, request: Request, parsed_save: ParsedSave, scope: DiceScope) -> None:
        self._request, self._catalog = request, scope.catalog
        self.bonus = parse_roll(parsed_save.bonus, scope) if parsed_save.bonus else None
        self._roll_effects = frozenset(
            roll_effect for roll_effect, option in _OPTION_BY_ROLL_EFFECT.items() if request[option]
        )
        self._d20_modifiers = [
            load_d20_modifiers()[option.name] for option in MODIFIER_OPTIONS if request[option]
        ]
        mentions = {item.rule.name: item for item in parsed_save.rules.modifiers}
        self._named_effects = [load_named_effect(item, scope) for item in mentions.values()]
        self.sources: list[str] = describe_origins(self.bonus) if self.bonus else []
        self.targets = self._parse_targets(parsed_save.lineup, scope)
        creatures = [target.resolved_creature.creature for target in self.targets if target.resolved_creature]
        self._auras = list({aura.name: aura for item in creatures for aura in _iter_auras(item)}.values())

    def _parse_targets(self, lineup: str, scope: DiceScope) -> list[Target]:
        if not lineup:
            return [build_target(None, self._request)]
        targets, sources = parse_targets(lineup, self._request, scope)
        self.sources += sources
        return targets

    @property
    def implies_concentration(self) -> bool:
        """Whether the line names a trait that applies only to concentration, such as War Caster."""
        return any(
            modifiers
            and all(
                Predicate(PredicateKind.CONCENTRATION) in iter_predicates(modifier.guard)
                for modifier in modifiers
            )
            for modifiers in (effect.trait.modifiers for effect in self._named_effects)
        )

    def refuse_single_use_modifier(self, subject: str) -> None:
        """Raise `Refusal` if the line has a modifier that one save spends, since `subject` has several."""
        for modifier in self._d20_modifiers:
            if modifier.is_single_use:
                raise Refusal(f"{modifier.title} is spent on one save, so I can't count it for {subject}.")

    def create_saver(
        self,
        target: Target,
        ability: str,
        save_labels: Iterable[str] = (),
        tags: PartialSet = _UNKNOWN_TAGS,
        active_effect: LastingEffect | None = None,
    ) -> Saver:
        """Return the `Saver` for a save of `ability` by `target`.

        `save_labels` classify the save, and `tags` describe what forces it. `active_effect` is an effect that
        `target` already has when it repeats the save.
        """
        creature = target.resolved_creature.creature if target.resolved_creature else None
        line_traits = [effect.trait for effect in self._named_effects]
        effect_names = {name for effect in self._named_effects for name in effect.names}
        line_modifiers = [modifier for trait in line_traits for modifier in trait.modifiers]
        features = (*(creature.features if creature else ()), *self._auras)
        own_traits = [trait for trait in features if trait.name.lower() not in effect_names]
        if active_effect:
            own_traits, effect_names = [*own_traits, active_effect.trait], effect_names | active_effect.names
        labels = frozenset({f"ability {ability}", *save_labels})
        stated_context = self._build_stated_context(target, effect_names, labels, tags)
        assumed_guards = set()
        for trait in line_traits:
            guard, stated_context = infer_applicable_context(_list_save_guards(trait), stated_context)
            assumed_guards.add(guard)
        context = stated_context._replace(
            actor=stated_context.actor._replace(effects=PartialSet.from_complete(effect_names)),
            tags=PartialSet.from_complete(stated_context.tags.present),
            save_labels=PartialSet.from_complete(labels),
        )
        named_traits = [
            _remove_assumed_guards(trait, assumed_guards, stated_context) for trait in line_traits
        ]
        modifiers = list(_iter_active_modifiers([*own_traits, *named_traits], context))
        bonus = self.bonus or Number(creature.saves[ability] if creature and ability else 0)
        bonus_text = format_signed_bonus(bonus)
        depends_on_ability = any(
            predicate.kind is PredicateKind.ABILITY
            for modifier in line_modifiers
            for predicate in iter_predicates(modifier.guard)
        )
        if ability and (
            ABILITY in self._request
            or depends_on_ability
            or "spell" in context.tags.present
            or (creature and not self.bonus)
        ):
            bonus_text += f" ({ability.title()})"
        trait_descriptions = [
            f"{trait.name}: {description}"
            for trait in own_traits
            if trait not in self._auras and (description := _describe_trait_effect(trait, context))
        ]
        target = target._replace(defences=target.defences.merge(collect_defences(modifiers)))
        d20_modifiers = [item for item in self._d20_modifiers if not (active_effect and item.is_single_use)]
        roll_effects = self._roll_effects.union(item.effects[self._catalog.edition] for item in d20_modifiers)
        throw = SavingThrow(bonus, roll_effects).apply_modifiers(modifiers)
        return Saver(
            target,
            throw,
            bonus_text,
            context,
            [*own_traits, *named_traits],
            trait_descriptions,
            named_traits,
            any(item.is_single_use for item in d20_modifiers),
        )

    def _build_stated_context(
        self, target: Target, effect_names: set[str], labels: frozenset[str], tags: PartialSet
    ) -> RuleContext:
        """Return what the line states about the save of `target`, whose known save labels are `labels`."""
        modifiers = [modifier for effect in self._named_effects for modifier in effect.trait.modifiers]
        # With no spell, condition or special kind of save, the line does not say what the save is against.
        is_source_unknown = not tags.is_complete and len(labels) == 1
        unknown_labels = frozenset(
            predicate.save_label
            for modifier in modifiers
            for predicate in iter_predicates(modifier.guard)
            if is_source_unknown and predicate.kind is PredicateKind.AGAINST
        )
        # A condition that the line does not name is absent.
        conditions = frozenset(map(normalize_name, self._catalog.list_names(CONDITIONS)) if modifiers else ())
        return RuleContext(
            actor=target.facts._replace(effects=PartialSet(frozenset(effect_names), conditions)),
            tags=tags,
            save_labels=PartialSet(labels, is_complete=True, unknown=unknown_labels),
        )

    def describe_line_effects(self, saver: Saver) -> list[str]:
        """Return footer text for the effects of the line's options, named rules and auras on `saver`."""
        descriptions: list[str] = [
            word for word in ("advantage", "disadvantage") if word in self._roll_effects
        ]
        for modifier in self._d20_modifiers:
            word = modifier.effects[self._catalog.edition]
            limit = ", on this save only" if modifier.is_single_use else ""
            descriptions.append(f"{modifier.title}: {_ROLL_EFFECT_DESCRIPTIONS.get(word, word)}{limit}")
        for trait in saver.named_traits:
            descriptions.append(
                f"{trait.name}: "
                f"{_describe_trait_effect(trait, saver.context) or _describe_no_change(trait, saver)}"
            )
        for aura in self._auras:
            if effect := _describe_trait_effect(aura, saver.context):
                descriptions.append(f"{aura.name}: {effect} for all, if they are near")
        if {"advantage", "disadvantage"} <= saver.throw.roll_effects:
            descriptions.append("advantage and disadvantage cancel")
        return descriptions


def _list_save_guards(trait: Trait) -> list[Guard]:
    return [modifier.guard for modifier in trait.modifiers if modifier.stat in _SAVE_STATS]


def _remove_assumed_guards(
    trait: Trait, assumed_guards: Collection[Guard], stated_context: RuleContext
) -> Trait:
    """Return `trait` without the guards in `assumed_guards` that `stated_context` does not make false."""
    modifiers = (
        modifier._replace(guard=())
        if modifier.guard in assumed_guards and evaluate_guard(modifier.guard, stated_context) is not False
        else modifier
        for modifier in trait.modifiers
    )
    return trait._replace(modifiers=tuple(modifiers))


def _describe_no_change(trait: Trait, saver: Saver) -> str:
    """Return text stating that `trait` does not change the save of `saver`, with any unmet requirement."""
    requirements = (
        describe_failure(guard, saver.context, SAVER_SUBJECTS) for guard in _list_save_guards(trait)
    )
    requirement = next(filter(None, requirements), "")
    return (
        f"does not apply to this save (it applies only if {requirement})"
        if requirement
        else "no change to this save"
    )


def _iter_active_modifiers(traits: Iterable[Trait], context: RuleContext) -> Iterator[Modifier]:
    return (
        modifier
        for trait in traits
        for modifier in trait.modifiers
        if evaluate_guard(modifier.guard, context)
    )


def _iter_auras(creature: Creature) -> Iterator[Trait]:
    """Yield the traits that `creature` gives to all its allies from the start of a fight."""
    for trigger in (trigger for trait in creature.features for trigger in trait.triggers):
        if (
            trigger.response
            and trigger.response.event is Event.STARTS_FIGHT
            and trigger.target is TargetKind.ALLY
        ):
            yield from (effect.trait for effect in trigger.lasting)


def _describe_trait_effect(trait: Trait, context: RuleContext) -> str:
    modifiers = list(_iter_active_modifiers([trait], context))
    descriptions = [
        format_signed_bonus(modifier.amount[0].roll)
        if modifier.amount
        else _ROLL_EFFECT_DESCRIPTIONS.get(modifier.word, modifier.word)
        for modifier in modifiers
        if modifier.stat is Stat.SAVE
    ]
    descriptions = [prefix_count(count, word) for word, count in Counter(descriptions).items()]
    for stat, verb in _DEFENCE_VERBS.items():
        if types := [modifier.word for modifier in modifiers if modifier.stat == stat]:
            descriptions.append(f"{verb} {'all damage' if '' in types else join_with_conjunction(types)}")
    return ", ".join(descriptions)


def list_uncounted_traits(saver: Saver, *, has_evasion: bool) -> list[str]:
    """Return the traits that could change the save of `saver` but are not counted, as they are optional."""
    resolved_creature = saver.target.resolved_creature
    if resolved_creature is None:
        return []
    optional_triggers = [
        trigger.name
        for trait in resolved_creature.creature.features
        for trigger in trait.triggers
        if trigger.response and (trigger.response.event, trigger.response.watches) == (Event.FAILS_SAVE, None)
    ]
    counted_names = {"legendary resistance", "evasion"} if has_evasion else {"legendary resistance"}
    return [
        name
        for name in (*resolved_creature.other_traits.saving, *optional_triggers)
        if name.lower() not in counted_names
    ]
