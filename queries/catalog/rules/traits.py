"""Decoding traits, guards, modifiers, and the effects and conditions that grant a trait temporarily."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from oddsmith.config.entries import normalize_name
from oddsmith.engine.combat.creatures import ABILITIES, Creature
from oddsmith.engine.rules.actions import (
    SIZES,
    SLOTS,
    Automatic,
    CombatAction,
    Fortitude,
    LastingEffect,
    Modifier,
    Recovery,
    Regeneration,
    Response,
    Save,
    Trait,
)
from oddsmith.engine.rules.damage import DAMAGE_TYPES, EVERY_TYPE, CriticalDiceRule, DamagePart, LowFaceRule
from oddsmith.engine.rules.enums import (
    DEFENCE_STATS,
    TURN_ENDINGS,
    Ending,
    Event,
    ReactionRefresh,
    Restriction,
    RollEffect,
    SaveRepeat,
    Stat,
    State,
    TargetKind,
    Timing,
)
from oddsmith.engine.rules.predicates import Guard, Predicate, PredicateKind
from oddsmith.queries.catalog.creatures.damage import parse_damage, parse_roll
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.rules.fields import (
    ABILITY,
    CONDITIONS,
    DAMAGE_TYPE,
    DIFFICULTY_CLASS,
    USES,
    FieldMap,
    decode_enum,
    resolve_rule_reference,
    split_at_commas,
    substitute_fields,
    truncate_name,
)
from oddsmith.queries.catalog.schema import Field
from oddsmith.queries.parsing.argument_types import Choice, Integer
from oddsmith.queries.responses.errors import find_closest_match, suggest_closest_match
from oddsmith.queries.responses.formatting import format_inline_code, join_with_conjunction

_RECOVERY_KEYS = ("pool", "amount", "at_least", "highest_slot", "after", "heal")


def _decode_recovery(field: Field, numbers: Mapping[str, int], scope: DiceScope) -> Recovery:
    keys = substitute_fields(field.decode_keys(*_RECOVERY_KEYS, required=["pool"]), numbers)
    if ("amount" in keys) == ("at_least" in keys):
        raise field.build_error("It needs one of `amount` and `at_least`.")
    if "at_least" in keys and "heal" in keys:
        raise keys["heal"].build_error("`heal` goes with `amount`.")
    with keys.get("heal", field).locate_errors():
        heal = parse_damage(keys["heal"].decode_text(), scope) if "heal" in keys else ()
    return Recovery(
        resource=normalize_name(keys["pool"].decode_text()),
        amount=keys.decode_int("amount", USES),
        highest_slot=keys.decode_int("highest_slot", Integer(1, 9), 9),
        needs_short_rest=keys.decode_string("after", Choice("short rest", "fight"), "short rest")
        == "short rest",
        heal=heal,
        at_least=keys.decode_int("at_least", USES),
    )


def validate_recoveries(creature: Creature, field: Field) -> None:
    """Raise `ValidationError` at `field` if a trait of `creature` recovers a resource that it lacks."""
    for trait in creature.features:
        if (
            trait.recovery
            and (name := trait.recovery.resource) != SLOTS
            and not creature.find_resource_name(name)
        ):
            raise field.build_error(
                f"{trait.name} recovers {format_inline_code(name)}, which is no pool and no action with uses."
            )


SIZE = Choice(*SIZES)
_AMOUNT = Integer(0, 10_000)
_NULLARY_PREDICATES = {
    **{
        kind.value: Predicate(kind)
        for kind in (
            *(PredicateKind.BLOODIED, PredicateKind.HURT, PredicateKind.IS_SOURCE, PredicateKind.ALLY_NEAR),
            *(PredicateKind.OWN_TURN, PredicateKind.CHARGING, PredicateKind.ENGAGED),
            *(PredicateKind.ADVANTAGE, PredicateKind.DISADVANTAGE, PredicateKind.CRITICAL),
            *(PredicateKind.CONCENTRATION, PredicateKind.DEATH_SAVE),
        )
    },
    **{tag: Predicate(PredicateKind.TAG, tag) for tag in ("melee", "ranged", "spell", "weapon", "magical")},
    "down": Predicate(PredicateKind.HIT_POINTS_AT_MOST),
}
# The kinds that take an argument, longest first so that `has my` is matched before `has`.
_PREDICATE_PREFIXES = sorted(
    (kind for kind in PredicateKind if kind not in _NULLARY_PREDICATES), key=len, reverse=True
)
# These depend only on the current action, so they are evaluated first.
_CHEAP_PREDICATE_KINDS = (
    *(PredicateKind.TAG, PredicateKind.ABILITY, PredicateKind.AGAINST),
    *(PredicateKind.CONCENTRATION, PredicateKind.DEATH_SAVE),
)


def decode_guard(keys: FieldMap) -> Guard:
    """Decode the `if` of `keys`. With no `if`, the guard is empty and always holds."""
    clauses = [
        tuple(
            _decode_predicate(Field(text, field.path))
            for text in normalize_name(field.decode_text()).split(" or ")
        )
        for field in keys.list_words("if")
    ]
    return tuple(
        sorted(
            clauses,
            key=lambda clause: any(predicate.kind not in _CHEAP_PREDICATE_KINDS for predicate in clause),
        )
    )


def _decode_predicate(field: Field) -> Predicate:
    text = " ".join(field.decode_text().replace("<=", " <= ").replace(">=", " >= ").split())
    negated, text = text.startswith("not "), text.removeprefix("not ")
    of_target, text = text.startswith("target "), text.removeprefix("target ")
    predicate = _NULLARY_PREDICATES.get(text) or _parse_unary_predicate(text, field)
    return predicate._replace(of_target=of_target, negated=negated)


def _parse_unary_predicate(text: str, field: Field) -> Predicate:
    prefix = next((prefix for prefix in _PREDICATE_PREFIXES if text.startswith(f"{prefix} ")), None)
    if prefix is None:
        hint = (
            suggest_closest_match(text, [*_NULLARY_PREDICATES, *_PREDICATE_PREFIXES])
            or " Tests look like `melee` or `target has prone`."
        )
        raise field.build_error(f"I don't know the test {format_inline_code(text)}.{hint}")
    argument = Field(text[len(prefix) + 1 :], field.path)
    match prefix:
        case (
            PredicateKind.HIT_POINTS_AT_MOST
            | PredicateKind.ROUND_AT_MOST
            | PredicateKind.SPELL_LEVEL_AT_MOST
            | PredicateKind.DAMAGE_AT_LEAST
            | PredicateKind.FAILED_BY_AT_LEAST
        ):
            return Predicate(prefix, number=argument.decode_as(_AMOUNT))
        case PredicateKind.SIZE_AT_MOST:
            return Predicate(prefix, number=SIZES.index(argument.decode_as(SIZE)))
        case PredicateKind.DAMAGE_TYPE:
            return Predicate(prefix, argument.decode_as(DAMAGE_TYPE))
        case PredicateKind.ABILITY:
            return Predicate(prefix, argument.decode_as(ABILITY))
    return Predicate(prefix, argument.decode_text())


MAX_REGENERATION = 1_000
_ADVANTAGE_EFFECTS = (RollEffect.ADVANTAGE, RollEffect.DISADVANTAGE)
# Each of these stats takes one of its effects, or an amount.
_ROLL_EFFECTS_BY_STAT = {
    Stat.ATTACK: _ADVANTAGE_EFFECTS,
    Stat.ATTACKED: (*_ADVANTAGE_EFFECTS, RollEffect.CRITICAL, RollEffect.MISS, RollEffect.NO_ADVANTAGE),
    Stat.SAVE: (*_ADVANTAGE_EFFECTS, RollEffect.FAIL, RollEffect.SUCCEED, RollEffect.EVASION),
    Stat.CHECK: _ADVANTAGE_EFFECTS,
    Stat.AC: (),
    Stat.DC: (),
}
_ENUMS_BY_STAT: dict[Stat, type[StrEnum]] = {
    Stat.CANNOT: Restriction,
    Stat.STATE: State,
    Stat.REACTIONS: ReactionRefresh,
}
# These determine which creatures take part in the fight, so they cannot depend on a guard.
_UNGUARDABLE_MODIFIERS = {
    *((Stat.CANNOT, word) for word in (Restriction.ACT, Restriction.HARM_SOURCE)),
    *((Stat.STATE, word) for word in (State.OUT, State.AWAY, State.INSIDE, State.CONTROLLED)),
}
MODIFIER_KEYS = (*(stat.value for stat in Stat), "if", "also")


def decode_modifiers(keys: FieldMap, numbers: Mapping[str, int], scope: DiceScope) -> tuple[Modifier, ...]:
    """Decode the modifiers of `keys`, guarded by its `if`, and those under its `also`."""
    guard = decode_guard(keys)
    modifiers = [modifier._replace(guard=guard) for modifier in _iter_unguarded_modifiers(keys, scope)]
    for stat, word, _, _ in modifiers if guard else ():
        if (stat, word) in _UNGUARDABLE_MODIFIERS:
            raise keys["if"].build_error(
                f"{format_inline_code(f'{stat}: {word}')} takes no `if`. "
                f"Put that on the action that gives it."
            )
    for extra_field in keys.list_items("also"):
        modifiers += decode_modifiers(
            substitute_fields(extra_field.decode_keys(*MODIFIER_KEYS[:-1]), numbers), numbers, scope
        )
    return tuple(modifiers)


def decode_regeneration(field: Field, numbers: Mapping[str, int]) -> Regeneration:
    """Decode `field` as a number of hit points, or as `hp` with `stopped_by` and `revives`."""
    if isinstance(field.data, str):
        return Regeneration(field.decode_as(Integer(0, MAX_REGENERATION)))
    keys = substitute_fields(field.decode_keys("hp", "stopped_by", "revives", required=["hp"]), numbers)
    hit_points = keys.decode_int("hp", Integer(1, MAX_REGENERATION))
    return Regeneration(hit_points, keys.decode_choices("stopped_by", DAMAGE_TYPE), keys.is_set("revives"))


def _decode_fortitude(field: Field) -> Fortitude:
    """Decode `field` with a bonus of 0. The actual bonus is the holder's Constitution save."""
    keys = FieldMap(field.decode_keys("dc", "unless", required=["dc"]))
    return Fortitude(0, keys.decode_int("dc", DIFFICULTY_CLASS), keys.decode_choices("unless", DAMAGE_TYPE))


def _iter_unguarded_modifiers(keys: FieldMap, scope: DiceScope) -> Iterator[Modifier]:
    for stat in (Stat(key) for key in keys if key in Stat):
        if stat in _ROLL_EFFECTS_BY_STAT:
            yield from (_decode_roll_modifier(stat, field, scope) for field in keys.list_items(stat))
        elif stat is Stat.DAMAGE:
            with keys[stat].locate_errors():
                yield Modifier(stat, amount=parse_damage(keys[stat].decode_text(), scope))
        elif stat in DEFENCE_STATS:
            types = keys.decode_choices(stat, Choice(*DAMAGE_TYPES, "all"))
            yield from (Modifier(stat, word) for word in sorted(EVERY_TYPE if "all" in types else types))
        elif stat is Stat.CONDITION_IMMUNE:
            for name in keys.list_words(stat):
                resolve_rule_reference(CONDITIONS, name, scope.catalog)
                yield Modifier(stat, normalize_name(name.decode_text()))
        elif stat in _ENUMS_BY_STAT:
            yield from (
                Modifier(stat, word) for word in sorted(keys.decode_members(stat, _ENUMS_BY_STAT[stat]))
            )


def _decode_roll_modifier(stat: Stat, field: Field, scope: DiceScope) -> Modifier:
    text, effects = field.decode_text(), _ROLL_EFFECTS_BY_STAT[stat]
    if normalize_name(text) in effects:
        return Modifier(stat, RollEffect(normalize_name(text)))
    if text[:1].isalpha() and find_closest_match(text, effects, 0.4) and not scope.find_die(text):
        raise field.build_error(
            f"This should be an amount such as `+2`, "
            f"or {join_with_conjunction(map(format_inline_code, effects), 'or')}."
        )
    with field.locate_errors():
        return Modifier(stat, amount=(DamagePart(parse_roll(text, scope)),))


def _decode_critical_dice(field: Field) -> CriticalDiceRule:
    """Decode a trait's `critical_dice`: a `count`, and the `tags` that an attack needs."""
    keys = FieldMap(field.decode_keys("count", "tags", required=["count"]))
    tags = frozenset(normalize_name(tag.decode_text()) for tag in keys.list_words("tags"))
    return CriticalDiceRule(keys.decode_int("count", Integer(1, 20)), tags)


def _decode_low_faces(field: Field) -> LowFaceRule:
    keys, face_type = FieldMap(field.decode_keys("at_least", "reroll", "tags")), Integer(1, 100)
    tags = frozenset(normalize_name(tag.decode_text()) for tag in keys.list_words("tags"))
    return LowFaceRule(keys.decode_int("at_least", face_type), keys.decode_int("reroll", face_type), tags)


TRAIT_KEYS = (
    *MODIFIER_KEYS,
    "about",
    "edition",
    "actions",
    "aura",
    "pools",
    "regeneration",
    "fortitude",
    "style",
    "low_faces",
    "critical_dice",
    "recovers",
)
_EFFECT_KEYS = (
    *(*MODIFIER_KEYS, "about", "actions", "aura", "condition", "name", "until", "repeat_save", "repeat"),
    *("worsens", "escape", "breaks", "regurgitate", "limit", "stacks", "per", "fatal"),
)
_DECLARABLE_ENDINGS = [ending for ending in Ending if ending is not Ending.CONCENTRATION]
_COUNT = Integer(1, 1_000)
_ROUNDS_PER_UNIT = {"round": 1, "minute": 10}
_MAX_DEPTH = 8
_AURA_TARGET_COUNT = 600


class DecodeContext(NamedTuple):
    """The values that a rule inherits from the definition that contains it."""

    name: str
    numbers: Mapping[str, int]
    # Whether the rule is part of a spell, which supplies its DC, and whether it is part of anything magical.
    is_spell: bool = False
    is_magical: bool = False
    # The save that an effect repeats.
    save: Save | None = None
    depth: int = 0
    # The action's `duration`, for each of its effects that sets none. 0 is no limit.
    duration_rounds: int = 0

    def enter_nested(self, field: Field) -> DecodeContext:
        """Return the context one level deeper. Raise `ValidationError` at `field` beyond `_MAX_DEPTH`."""
        if self.depth >= _MAX_DEPTH:
            raise field.build_error(f"Rules are built on rules too deeply: the limit is {_MAX_DEPTH} levels.")
        return self._replace(depth=self.depth + 1)


class TraitDecoder:
    """A decoder for the traits, effects and conditions of one creature."""

    def __init__(
        self, scope: DiceScope, decode_trigger: Callable[[Field, DecodeContext], CombatAction]
    ) -> None:
        self._scope, self._decode_trigger = scope, decode_trigger
        self._remaining_part_count = 1_000

    def count_part(self, field: Field) -> None:
        """Count one action or effect. Raise `ValidationError` at `field` if the creature has too many."""
        self._remaining_part_count -= 1
        if self._remaining_part_count < 0:
            raise field.build_error(
                "That is too much for one creature: the limit is 1,000 actions and effects."
            )

    def decode_trait(self, keys: FieldMap, context: DecodeContext) -> Trait:
        """Decode a permanent trait from `keys`. Its `actions`, `pools` and `style` are left to the caller."""
        trait = Trait(
            context.name,
            decode_modifiers(keys, context.numbers, self._scope),
            regeneration=decode_regeneration(keys["regeneration"], context.numbers)
            if "regeneration" in keys
            else None,
            fortitude=_decode_fortitude(keys["fortitude"]) if "fortitude" in keys else None,
            low_faces=_decode_low_faces(keys["low_faces"]) if "low_faces" in keys else None,
            critical_dice=_decode_critical_dice(keys["critical_dice"]) if "critical_dice" in keys else None,
            recovery=_decode_recovery(keys["recovers"], context.numbers, self._scope)
            if "recovers" in keys
            else None,
        )
        if not keys.decode_string("aura", Choice("allies")):
            return trait
        triggers = _build_aura_triggers(
            trait, (Event.STARTS_FIGHT, Event.STARTS_TURN), (Ending.SOURCE_INCAPACITATED,)
        )
        return trait._replace(modifiers=(), triggers=triggers)

    def decode_effects(self, keys: FieldMap, key: str, context: DecodeContext) -> tuple[LastingEffect, ...]:
        """Decode the effects at `key` of `keys`, each defined inline or named as a condition."""
        items = keys.list_items(key)
        fields = [
            effect_field
            for item in items
            for effect_field in (split_at_commas(item) if isinstance(item.data, str) else [item])
        ]
        return tuple(self.decode_effect(field, context) for field in fields)

    def decode_effect(self, field: Field, context: DecodeContext) -> LastingEffect:
        """Decode `field` as one effect, merged with the conditions that it includes."""
        self.count_part(field)
        context = context.enter_nested(field)
        raw_keys = {"condition": field} if isinstance(field.data, str) else field.decode_keys(*_EFFECT_KEYS)
        keys = substitute_fields(raw_keys, context.numbers)
        included = [self.decode_condition(name, context) for name in keys.list_words("condition")]
        conditions = [normalize_name(condition.trait.name) for condition in included]
        modifiers = decode_modifiers(keys, context.numbers, self._scope)
        triggers = tuple(
            self._decode_trigger(trigger, context._replace(name=name))
            for name, trigger in keys.decode_named_items("actions").items()
        )
        is_single_condition = len(included) == 1 and not modifiers and not triggers
        name = (
            truncate_name(keys["name"].decode_text())
            if "name" in keys
            else conditions[0]
            if is_single_condition
            else context.name
        )
        if keys.decode_string("aura", Choice("allies")):
            until = (Ending.SOURCE_INCAPACITATED, Ending.START_OF_SOURCES_NEXT_TURN)
            triggers += _build_aura_triggers(
                Trait(name, modifiers), (Event.STARTS_TURN, Event.ENDS_TURN), until
            )
        modifiers += tuple(modifier for condition in included for modifier in condition.trait.modifiers)
        triggers += tuple(trigger for condition in included for trigger in condition.trait.triggers)
        # The first condition supplies the endings, unless the effect defines its own.
        effect = (included[0] if included else LastingEffect(Trait(""), frozenset()))._replace(
            trait=Trait(name, tuple(dict.fromkeys(modifiers)), triggers),
            names=frozenset({normalize_name(name)}).union(*(condition.names for condition in included)),
            conditions=frozenset(conditions),
            cured_by=_find_cause_names(included, modifiers) | {normalize_name(name)},
        )
        effect = self._apply_stacks(self._apply_endings(effect, keys, context), keys)
        if effect.rounds or effect.until & TURN_ENDINGS:
            return effect
        return effect._replace(rounds=context.duration_rounds)

    def decode_condition(self, name: Field, context: DecodeContext) -> LastingEffect:
        """Look up the condition `name` in the catalog, and decode it as an effect."""
        entry = resolve_rule_reference(CONDITIONS, name, self._scope.catalog)
        entry.decode_mapping()
        effect = self.decode_effect(entry, context._replace(name=str(entry.path[-1]), duration_rounds=0))
        condition_name = normalize_name(str(entry.path[-1]))
        return effect._replace(
            trait=effect.trait._replace(name=condition_name),
            names=effect.names | {condition_name},
            cured_by=effect.cured_by | {condition_name},
        )

    def _apply_endings(self, effect: LastingEffect, keys: FieldMap, context: DecodeContext) -> LastingEffect:
        if "until" in keys or "repeat_save" in keys:
            effect = effect._replace(until=effect.until & {Ending.SOURCE_INCAPACITATED, Ending.SOURCE_DROPS})
        for ending in keys.list_words("until"):
            if ending.decode_text()[:1].isdigit():
                effect = effect._replace(rounds=decode_duration(ending))
            else:
                effect = effect._replace(until=effect.until | {decode_enum(ending, _DECLARABLE_ENDINGS)})
        if "repeat" in keys:
            repeat = substitute_fields(
                keys["repeat"].decode_keys("dc", "ability", required=["dc", "ability"]), context.numbers
            )
            save = Save(
                repeat.decode_int("dc", DIFFICULTY_CLASS), repeat.decode_string("ability", ABILITY), ()
            )
            context = context._replace(save=save)
        if "repeat_save" in keys:
            if context.save is None:
                example = format_inline_code("repeat: {dc: 14, ability: con}")
                raise keys["repeat_save"].build_error(
                    f"No save gives this effect, so say which, as in {example}."
                )
            repeats = keys.decode_members("repeat_save", SaveRepeat)
            effect = effect._replace(
                repeats=repeats, repeat_dc=context.save.dc, repeat_ability=context.save.ability
            )
        if "worsens" in keys:
            if not effect.repeats:
                raise keys["worsens"].build_error(
                    "An effect worsens when a save fails, so it needs `repeat_save`."
                )
            effect = effect._replace(worsens=self.decode_effect(keys["worsens"], context))
        if "escape" in keys:
            effect = effect._replace(escape_dc=keys.decode_int("escape", DIFFICULTY_CLASS))
        if "breaks" in keys:
            effect = effect._replace(breaks=_decode_int_pair(keys["breaks"], "ac", "hp", context))
        if "regurgitate" in keys:
            effect = effect._replace(
                regurgitate=_decode_int_pair(keys["regurgitate"], "damage", "dc", context)
            )
        return effect._replace(limit=keys.decode_int("limit", _COUNT, effect.limit))

    def _apply_stacks(self, effect: LastingEffect, keys: FieldMap) -> LastingEffect:
        if "stacks" in keys:
            with keys["stacks"].locate_errors():
                effect = effect._replace(
                    stacks=(DamagePart(parse_roll(keys["stacks"].decode_text(), self._scope)),)
                )
        if "fatal" in keys:
            fatal = keys["fatal"]
            effect = effect._replace(
                fatal=fatal.decode_text() if fatal.decode_text() in ABILITIES else fatal.decode_as(_COUNT)
            )
        for key in ("per", "fatal"):
            if key in keys and not effect.stacks:
                raise keys[key].build_error("This needs `stacks`.")
        return effect._replace(stacks_per_amount=keys.decode_int("per", _COUNT, effect.stacks_per_amount))


def _find_cause_names(conditions: Sequence[LastingEffect], modifiers: Sequence[Modifier]) -> frozenset[str]:
    """Return the names that cure the one of an effect's `conditions` on which the others depend.

    That is a hold by the source, such as `swallowed`, or else the first condition that changes anything.
    An effect whose `modifiers` put its holder inside the source is itself the hold.
    """
    holds = [
        condition
        for condition in conditions
        if condition.until and _has_modifier(condition.trait.modifiers, Stat.CANNOT, Restriction.MOVE)
    ]
    if not holds and _has_modifier(modifiers, Stat.STATE, State.INSIDE):
        return frozenset()
    active = [condition for condition in conditions if condition.trait.modifiers or condition.trait.triggers]
    return next((condition.cured_by for condition in (*holds, *active, *conditions)), frozenset())


def _has_modifier(modifiers: Sequence[Modifier], stat: Stat, word: str) -> bool:
    return any((modifier.stat, modifier.word) == (stat, word) for modifier in modifiers)


def decode_duration(field: Field) -> int:
    """Decode `field`, a duration such as `3 rounds` or `1 minute`, into a number of rounds."""
    count, _, unit = normalize_name(field.decode_text()).partition(" ")
    if unit.removesuffix("s") not in _ROUNDS_PER_UNIT:
        raise field.build_error(
            f"A duration is in rounds or minutes, as in `1 minute`, "
            f"not {format_inline_code(field.decode_text())}."
        )
    return Field(count, field.path).decode_as(_COUNT) * _ROUNDS_PER_UNIT[unit.removesuffix("s")]


def _decode_int_pair(
    field: Field, first_key: str, second_key: str, context: DecodeContext
) -> tuple[int, int]:
    keys = substitute_fields(
        field.decode_keys(first_key, second_key, required=[first_key, second_key]), context.numbers
    )
    return keys.decode_int(first_key, _COUNT), keys.decode_int(second_key, _COUNT)


def _build_aura_triggers(
    trait: Trait, events: tuple[Event, ...], until: tuple[Ending, ...]
) -> tuple[CombatAction, ...]:
    """Return a trigger for each of `events` that grants the modifiers of `trait` to all allies."""
    effect = LastingEffect(
        Trait(trait.name, trait.modifiers),
        frozenset({normalize_name(trait.name)}),
        cured_by=frozenset({normalize_name(trait.name)}),
        until=frozenset(until),
    )
    can_act = ((Predicate(PredicateKind.HAS, "incapacitated", negated=True),),)
    aura = CombatAction(
        trait.name,
        Automatic(),
        target=TargetKind.ALLY,
        targets=_AURA_TARGET_COUNT,
        guard=can_act,
        lasting=(effect,),
    )
    return tuple(aura._replace(when=Timing.FREE, response=Response(event)) for event in events)
