"""Decoding one action, trigger or rider from its keys."""

import math
from collections.abc import Callable, Container

from oddsmith.config.entries import normalize_name
from oddsmith.engine.combat.creatures import AREA_TARGETS
from oddsmith.engine.dice.nodes import Number
from oddsmith.engine.rules.actions import LEGENDARY, Attack, Automatic, CombatAction, Plan, Response, Save
from oddsmith.engine.rules.damage import DAMAGE_TYPES, Damage, DamagePart
from oddsmith.engine.rules.enums import Event, Lethality, TargetKind, TargetLimit, Timing
from oddsmith.queries.catalog.creatures.damage import parse_damage, parse_roll
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.rules.fields import (
    ABILITY,
    DIFFICULTY_CLASS,
    USES,
    FieldMap,
    decode_uses,
    substitute_fields,
)
from oddsmith.queries.catalog.rules.reference_expansion import ExpandedAction, ReferenceExpander
from oddsmith.queries.catalog.rules.traits import DecodeContext, TraitDecoder, decode_duration, decode_guard
from oddsmith.queries.catalog.schema import Field
from oddsmith.queries.parsing.argument_types import Choice, Flag, Integer, Probability
from oddsmith.queries.responses.errors import suggest_closest_match
from oddsmith.queries.responses.formatting import format_inline_code, join_with_conjunction

# The feet of an area's size per creature in it, by shape (the 2014 Dungeon Master's Guide).
_FEET_PER_CREATURE = {"cone": 10, "sphere": 5, "cylinder": 5, "emanation": 5, "cube": 5, "line": 30}
_FEET, _COUNT = Integer(0, 10_000), Integer(1, 100)
_TURN_EVENTS = (
    Event.STARTS_FIGHT,
    Event.STARTS_TURN,
    Event.ENDS_TURN,
    Event.SOURCE_STARTS_TURN,
    Event.SOURCE_ENDS_TURN,
    Event.CASTS,
)
# For each event, the keys by which a trigger may modify it.
_MODIFIER_KEYS_BY_EVENT: dict[Event, tuple[str, ...]] = {
    **dict.fromkeys((*_TURN_EVENTS, Event.TAKES_DAMAGE, Event.DEALS_DAMAGE, Event.DIES, Event.KILLS), ()),
    Event.HITS: ("extra",),
    Event.MISSES: ("add", "reroll", "negates"),
    Event.IS_HIT: ("add", "negates", "reduces"),
    Event.FAILS_SAVE: ("add", "reroll", "negates"),
    Event.CASTS: ("add", "negates"),
    Event.DROPS: ("negates",),
}
_EVENT_MODIFIER_KEYS = ("extra", "add", "reroll", "negates", "reduces")
_SUPPORT_KEYS = ("heal", "temp_hp", "cures")
_OUTCOME_KEYS = (
    *_EVENT_MODIFIER_KEYS,
    *_SUPPORT_KEYS,
    "damage",
    "effect",
    "self_effect",
    "riders",
    "does",
    "kills",
    "drains",
    "stabilises",
)


class ActionDecoder:
    """A decoder for the actions, triggers and riders of one creature."""

    def __init__(
        self,
        scope: DiceScope,
        expander: ReferenceExpander,
        pools: Container[str],
        decode_plan: Callable[[Field], Plan],
    ) -> None:
        self._scope, self._expander, self._pools, self._decode_plan = scope, expander, pools, decode_plan
        self.trait_decoder = TraitDecoder(scope, self._decode_effect_trigger)

    def decode(self, expanded: ExpandedAction, is_rider: bool = False) -> CombatAction:
        """Decode `expanded` into a combat action, as a rider of another action if `is_rider`."""
        field, context = expanded.field, expanded.context
        self.trait_decoder.count_part(field)
        keys = substitute_fields(expanded.keys, context.numbers)
        if keys.keys().isdisjoint(_OUTCOME_KEYS):
            raise field.build_error(
                "It needs `damage`, or something else that it does, such as `heal` or `effect`."
            )
        tags = expanded.tags | {normalize_name(tag.decode_text()) for tag in keys.list_words("tags")}
        if context.is_magical:
            tags |= {"magical"}
        if "spell" in expanded.tags and not expanded.spell_level:
            tags |= {"cantrip"}
        delivery, response = (
            self._decode_delivery(keys, field, context),
            self._decode_response(keys, field, is_rider),
        )
        inner_context = context._replace(
            is_magical="magical" in tags, save=delivery if isinstance(delivery, Save) else context.save
        )
        if "duration" in keys:
            inner_context = inner_context._replace(duration_rounds=decode_duration(keys["duration"]))
        uses = decode_uses(keys)
        is_extra_action = "does" in keys and keys["does"].data == "action"
        heals_from_pool = "heal" in keys and keys["heal"].data == "pool"
        if heals_from_pool and "cost" not in keys:
            raise keys["heal"].build_error("It needs a `cost`, which names the pool.")
        riders = [*((context.name, rider) for rider in keys.list_items("riders")), *expanded.riders]
        return CombatAction(
            name=context.name,
            delivery=delivery,
            recharge=uses.recharge,
            uses=uses.size,
            rest=uses.rest,
            when=_decode_timing(keys, field, response),
            cost=self._decode_cost(keys["cost"]) if "cost" in keys else None,
            slot=expanded.slot,
            spell_level=expanded.spell_level,
            once_a_turn=bool(keys.decode_string("once", Choice("turn"))),
            concentration=keys.is_set("concentration"),
            eager=keys.is_set("eager"),
            tags=tags,
            target=_decode_target(keys, response, is_rider),
            range=keys.decode_int("range", _FEET),
            reach=keys.decode_int("reach", _FEET),
            area_target_count=_count_area_targets(keys["area"]) if "area" in keys else 0,
            area=normalize_name(keys["area"].decode_text()) if "area" in keys else "",
            targets=keys.decode_int("targets", _COUNT, 1),
            times=keys.decode_int("times", _COUNT, 1),
            guard=decode_guard(keys),
            probability=keys["chance"].decode_as(Probability()) if "chance" in keys else 1.0,
            once_per_target=keys.decode_member("once_per_target", TargetLimit),
            heal=() if heals_from_pool else self._decode_dice(keys, "heal"),
            heals_from_pool=heals_from_pool,
            temporary_hit_points=self._decode_dice(keys, "temp_hp"),
            lasting=self.trait_decoder.decode_effects(keys, "effect", inner_context),
            lasting_on_self=self.trait_decoder.decode_effects(keys, "self_effect", inner_context),
            cures=frozenset(normalize_name(name.decode_text()) for name in keys.list_words("cures")),
            drains=keys.decode_string("drains", Choice("all", *DAMAGE_TYPES)),
            leeches=keys.decode_string("leeches", Choice("all", "half", *DAMAGE_TYPES)),
            kills=keys.decode_member("kills", Lethality),
            stabilises=keys.is_set("stabilises"),
            riders=tuple(
                self.decode(expanded_rider, is_rider=True)
                for name, rider in riders
                for expanded_rider in self._expander.expand_action(
                    rider, inner_context.enter_nested(rider)._replace(name=name)
                )
            ),
            does=self._decode_plan(keys["does"]) if "does" in keys and not is_extra_action else (),
            extra_action=is_extra_action,
            response=response,
        )

    def _decode_effect_trigger(self, field: Field, context: DecodeContext) -> CombatAction:
        triggers = [
            self.decode(expanded)
            for expanded in self._expander.expand_action(field, context._replace(save=None))
        ]
        if not triggers or not triggers[0].response:
            raise field.build_error("An effect's action needs a `trigger`, such as `starts turn`.")
        return triggers[0]

    def _decode_dice(self, keys: FieldMap, key: str) -> Damage:
        if key not in keys:
            return ()
        with keys[key].locate_errors():
            return parse_damage(keys[key].decode_text(), self._scope)

    def _decode_delivery(
        self, keys: FieldMap, field: Field, context: DecodeContext
    ) -> Attack | Save | Automatic:
        damage = self._decode_dice(keys, "damage")
        is_save = "save" in keys and ("dc" in keys or context.is_spell)
        if "hit" in keys and keys.keys().isdisjoint(("dc", "save", "half", "area")):
            if keys["hit"].data == "yes":
                return Attack(Number(context.numbers["hit"]), damage)
            with keys["hit"].locate_errors():
                return Attack(parse_roll(keys["hit"].decode_text(), self._scope), damage)
        if is_save and "hit" not in keys:
            dc = keys.decode_int("dc", DIFFICULTY_CLASS, context.numbers["dc"])
            is_area = "area" in keys and _count_area_targets(keys["area"]) > 0
            return Save(dc, keys.decode_string("save", ABILITY), damage, keys.is_set("half"), is_area)
        if keys.keys().isdisjoint(("hit", "dc", "save", "half")):
            return Automatic(damage)
        raise field.build_error(
            "An action has `hit`, or else `dc` and `save`, which may have `half` and `area`."
        )

    def _decode_response(self, keys: FieldMap, field: Field, is_rider: bool) -> Response | None:
        text = (
            normalize_name(keys["trigger"].decode_text()) if "trigger" in keys else "hits" if is_rider else ""
        )
        watched_side, _, event = text.partition(" ")
        if watched_side not in (TargetKind.ALLY, TargetKind.ENEMY):
            watched_side, event = "", text
        events = (Event.HITS, Event.MISSES) if is_rider else _MODIFIER_KEYS_BY_EVENT
        if text and (event not in events or (is_rider and watched_side)):
            hint = (
                suggest_closest_match(event, events)
                or f" The triggers are {join_with_conjunction(map(format_inline_code, events))}."
            )
            raise keys["trigger"].build_error(
                f"I don't know the trigger {format_inline_code(text)} here.{hint}"
            )
        for key in _EVENT_MODIFIER_KEYS:
            if key in keys and (
                not text or key not in _MODIFIER_KEYS_BY_EVENT[Event(event)] or (is_rider and key != "extra")
            ):
                valid_triggers = [
                    format_inline_code(candidate)
                    for candidate, modifier_keys in _MODIFIER_KEYS_BY_EVENT.items()
                    if key in modifier_keys
                ]
                raise keys[key].build_error(
                    f"This needs the `trigger` {join_with_conjunction(valid_triggers, 'or')}."
                )
        if not text:
            return None
        halves = "reduces" in keys and keys["reduces"].data == "half"
        return Response(
            Event(event),
            TargetKind(watched_side) if watched_side else None,
            add=tuple(DamagePart(part.roll) for part in self._decode_dice(keys, "add")),
            reroll=keys.is_set("reroll"),
            negates=keys.is_set("negates"),
            extra=self._decode_dice(keys, "extra"),
            halves=halves,
            reduces=() if halves else self._decode_dice(keys, "reduces"),
        )

    def _decode_cost(self, field: Field) -> tuple[str, int]:
        count, _, pool = normalize_name(field.decode_text()).partition(" ")
        if not count.isdecimal():
            count, pool = "1", normalize_name(field.decode_text())
        if pool not in self._pools and pool != LEGENDARY:
            raise field.build_error(f"There is no pool {format_inline_code(pool)}. Give it under `pools`.")
        return pool, Field(count, field.path).decode_as(USES)


def _decode_timing(keys: FieldMap, field: Field, response: Response | None) -> Timing:
    if response:
        return keys.decode_member("when", (Timing.FREE, Timing.REACTION, Timing.BONUS)) or Timing.FREE
    timing = keys.decode_member("when", Timing) or Timing.ACTION
    if timing is Timing.REACTION:
        raise field.build_error("A reaction needs a `trigger`, such as `is hit`.")
    return timing


def _decode_target(keys: FieldMap, response: Response | None, is_rider: bool) -> TargetKind:
    is_support = not keys.keys().isdisjoint(_SUPPORT_KEYS) and keys.keys().isdisjoint(
        ("damage", "hit", "save")
    )
    if response is None:
        target = keys.decode_member("target", (TargetKind.ENEMY, TargetKind.ALLY, TargetKind.SELF))
        return target or (TargetKind.ALLY if is_support else TargetKind.ENEMY)
    default_target = TargetKind.OTHER
    if is_support and response.watches is not TargetKind.ALLY and not is_rider:
        default_target = TargetKind.SELF
    elif not response.watches and (response.event in _TURN_EVENTS or "area" in keys):
        default_target = TargetKind.ENEMY
    return keys.decode_member("target", TargetKind) or default_target


def _count_area_targets(field: Field) -> int:
    feet, _, shape = normalize_name(field.decode_text()).partition(" ")
    if not shape:
        return AREA_TARGETS if field.decode_as(Flag()) else 0
    shape = Field(shape, field.path).decode_as(Choice(*_FEET_PER_CREATURE))
    return math.ceil(Field(feet, field.path).decode_as(Integer(1, 10_000)) / _FEET_PER_CREATURE[shape])
