"""Decoding the actions, traits, pools and plans of a monster or a character."""

import re
from collections.abc import Mapping
from itertools import combinations_with_replacement, islice, product

from oddsmith.config.entries import Data, normalize_name
from oddsmith.engine.rules.actions import (
    DEFAULT_ATTACK_OPTIONS,
    LEGENDARY,
    Attack,
    Automatic,
    CombatAction,
    LastingEffect,
    Plan,
    Response,
    Trait,
    Uses,
    format_slot_name,
    merge_attack_options,
)
from oddsmith.engine.rules.damage import LowFaceRule
from oddsmith.engine.rules.enums import Event, TargetKind, Timing
from oddsmith.engine.rules.predicates import Predicate, PredicateKind
from oddsmith.queries.catalog.creatures.classes import FEATURES
from oddsmith.queries.catalog.creatures.progressions import resolve_at_level
from oddsmith.queries.catalog.creatures.routines import MAX_ATTACKS, parse_saved_routine
from oddsmith.queries.catalog.creatures.rule_entries import RuleEntry, get_spell_level
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.rules.actions import ActionDecoder
from oddsmith.queries.catalog.rules.fields import (
    CONDITIONS,
    MAX_ITEMS,
    SPELLS,
    TRAITS,
    WEAPONS,
    FieldMap,
    decode_uses,
    resolve_rule_reference,
    split_at_commas,
    substitute_fields,
    truncate_name,
)
from oddsmith.queries.catalog.rules.inspection import iter_resource_names
from oddsmith.queries.catalog.rules.reference_expansion import (
    ACTION_KEYS,
    ExpandedAction,
    ReferenceExpander,
)
from oddsmith.queries.catalog.rules.traits import TRAIT_KEYS, DecodeContext
from oddsmith.queries.catalog.schema import Field
from oddsmith.queries.parsing.argument_types import Choice, Integer
from oddsmith.queries.responses.errors import suggest_closest_match
from oddsmith.queries.responses.formatting import format_inline_code

_STEP = re.compile(r"(?:([0-9]{1,3}) *(?:x +|x| ))? *(.*)", re.IGNORECASE | re.DOTALL)
_SLOT_LEVELS = 9
# The ranges in feet for an attack under `attacks`: those of a handaxe and a shortbow.
_THROWN_RANGE, _RANGED_RANGE = 20, 80


class ActionSet:
    """A creature's actions and traits, and its available plans for each timing."""

    def __init__(
        self, keys: FieldMap, spellcasting: FieldMap, numbers: Mapping[str, int], scope: DiceScope
    ) -> None:
        self._scope, self._numbers = scope, numbers
        self.actions: list[CombatAction] = []
        self.plans: dict[Timing, list[Plan]] = {timing: [] for timing in Timing}
        self.features: list[Trait] = []
        self.pools: dict[str, Uses] = {}
        self.attack_options = DEFAULT_ATTACK_OPTIONS
        self._expander = ReferenceExpander(scope.catalog, self._add_slot_pools(spellcasting))
        self._decoder = ActionDecoder(
            scope, self._expander, self.pools, lambda field: self._decode_plans(field)[0]
        )
        # Each action's index by its normalized name, or None for a trigger or a spell with no combat effect.
        self._indexes: dict[str, int | None] = {}
        self._expanded_actions: list[ExpandedAction] = []
        self._triggers: list[ExpandedAction] = []
        self._add_pools_and_actions(keys)
        self._add_spells(keys)
        self._add_traits(keys)
        for expanded in self._expanded_actions:
            action = self._decoder.decode(expanded)
            self.plans[action.when].append((len(self.actions),))
            self.actions.append(action)
        self._validate_action_chains()
        self.features.append(Trait("", triggers=tuple(map(self._decoder.decode, self._triggers))))
        for key, timing in (("multiattack", Timing.ACTION), ("legendary", Timing.LEGENDARY)):
            # First, so that a multiattack is preferred to an action that only equals it.
            self.plans[timing][:0] = [
                plan for field in keys.list_items(key) for plan in self._decode_plans(field) if plan
            ]
        if "attacks" in keys:
            self.add_routine(keys["attacks"])
        for rule in (trait.low_faces for trait in self.features if trait.low_faces):
            self.actions = [_apply_low_faces(action, rule) for action in self.actions]
        for trait in self.features:
            self.actions = [_add_critical_dice(action, trait) for action in self.actions]

    @property
    def is_exhaustible(self) -> bool:
        """Whether every plan for its action has limited uses."""
        return all(all(self.actions[index].charges for index in plan) for plan in self.plans[Timing.ACTION])

    @property
    def unmodelled(self) -> list[str]:
        """The names of its spells that the rule format cannot express."""
        return self._expander.unmodelled

    @property
    def has_legendary_cost(self) -> bool:
        """Whether any of its rules costs legendary actions."""
        actions = (*self.actions, *(trigger for trait in self.features for trigger in trait.triggers))
        return any(
            part.cost and part.cost[0] == LEGENDARY for action in actions for part in action.iter_parts()
        )

    def decode_condition(self, name: str, field: Field) -> LastingEffect:
        """Decode the condition `name`, reporting any error at `field`."""
        return self._decoder.trait_decoder.decode_condition(
            Field(name, field.path), DecodeContext("", self._numbers)
        )

    def add_routine(self, field: Field) -> None:
        """Add the attacks of the `attacks` value `field`, and make them the preferred plan."""
        if field.data == "none":
            return
        with field.locate_errors():
            text = ", ".join(part.decode_text() for part in FieldMap(attacks=field).list_items("attacks"))
            (attacks, attack_options), tags = parse_saved_routine(text, self._scope)
        self.attack_options = merge_attack_options(self.attack_options, attack_options)
        plan: Plan = ()
        for number, ((attack, count), attack_tags) in enumerate(zip(attacks, tags, strict=True), 1):
            plan += (len(self.actions),) * count
            name = f"Attack {number}" if len(attacks) > 1 else "Attack"
            range_feet = (
                _THROWN_RANGE if "thrown" in attack_tags else _RANGED_RANGE if "ranged" in attack_tags else 0
            )
            self.actions.append(
                CombatAction(name, attack, tags=attack_tags - {"melee", "ranged"}, range=range_feet)
            )
        self.plans[Timing.ACTION].insert(0, plan)

    def _add_slot_pools(self, spellcasting: FieldMap) -> list[int]:
        """Add a pool for each slot level of `spellcasting`, and return the levels that have slots."""
        counts = [field.decode_as(Integer(0, 100)) for field in spellcasting.list_words("slots")]
        if len(counts) > _SLOT_LEVELS:
            raise spellcasting["slots"].build_error(f"Slots go up to level {_SLOT_LEVELS}.")
        levels = [level for level, count in enumerate(counts, 1) if count]
        for level in levels:
            self.pools[format_slot_name(level)] = Uses(counts[level - 1], rest=spellcasting.decode_rest())
        return levels

    def _add_pools_and_actions(self, keys: FieldMap) -> None:
        """Add the pools and actions in `keys`, which are those of the creature or of one of its traits."""
        for name, field in keys.decode_named_items("pools").items():
            fields = (
                {"uses": field}
                if isinstance(field.data, str)
                else field.decode_keys("uses", "recharge", "rest")
            )
            uses = decode_uses(substitute_fields(fields, self._numbers))
            self.pools[normalize_name(name)] = uses._replace(size=uses.size or 1)
        for name, field in keys.decode_named_items("actions").items():
            self._add_variants(name, self._expander.expand_action(field, DecodeContext(name, self._numbers)))

    def _add_spells(self, keys: FieldMap) -> None:
        context = DecodeContext("", self._numbers)
        for name, usage in _decode_named_items(keys, SPELLS):
            overrides, is_at_will = FieldMap(), False
            if usage and isinstance(usage.data, str):
                is_at_will = usage.decode_as(Choice("at will", "slots")) == "at will"
            elif usage:
                overrides = FieldMap(usage.decode_keys(*ACTION_KEYS, "slot"))
            self._add_variants(
                name.decode_text(), self._expander.expand_spell(name, overrides, context, is_at_will)
            )

    def _add_variants(self, name: str, variants: list[ExpandedAction]) -> None:
        is_trigger = bool(variants) and "trigger" in variants[0].keys
        if self._indexes.get(normalize_name(name)) is None:
            self._indexes[normalize_name(name)] = (
                len(self._expanded_actions) if variants and not is_trigger else None
            )
        (self._triggers if is_trigger else self._expanded_actions).extend(variants)

    def _add_traits(self, keys: FieldMap) -> None:
        for name, inline_definition in _decode_named_items(keys, TRAITS):
            field = inline_definition or resolve_rule_reference(TRAITS, name, self._scope.catalog)
            trait = substitute_fields(field.decode_keys(*TRAIT_KEYS), self._numbers)
            self._add_pools_and_actions(trait)
            context = DecodeContext(truncate_name(str(field.path[-1])), self._numbers)
            self.features.append(self._decoder.trait_decoder.decode_trait(trait, context))
            for options in trait.list_items("style"):
                with options.locate_errors():
                    # The options are parsed as those of a dummy attack.
                    attack_options = parse_saved_routine(
                        f"+0 1d4 {options.decode_text()}", self._scope
                    ).routine.options
                self.attack_options = merge_attack_options(self.attack_options, attack_options)

    def _validate_action_chains(self) -> None:
        for action, expanded in zip(self.actions, self._expanded_actions, strict=True):
            if any(self.actions[index].does for index in action.does):
                raise expanded.keys["does"].build_error(
                    "This cannot name an action that itself `does` others."
                )

    def _decode_plans(self, field: Field) -> list[Plan]:
        """Decode `field`, such as `2 Claw, Bite or Tail`, into one plan for each combination of choices."""
        steps: list[list[Plan]] = []
        total = 0
        for step in split_at_commas(field):
            parts = _STEP.fullmatch(step.decode_text())
            assert parts is not None
            count = int(parts[1] or 1)
            total += count
            if not 0 < total <= MAX_ATTACKS:
                raise field.build_error(f"This should take from 1 to {MAX_ATTACKS} actions.")
            names = [parts[2]] if self._find_action_key(parts[2]) else parts[2].split(" or ")
            indexes = [index for name in names if (index := self._get_action_index(name, field)) is not None]
            if indexes:
                steps.append(list(islice(combinations_with_replacement(indexes, count), MAX_ITEMS)))
        return [sum(combination, ()) for combination in islice(product(*steps), MAX_ITEMS)]

    def _find_action_key(self, name: str) -> str | None:
        key = normalize_name(truncate_name(name.strip()))
        return next(
            (candidate for candidate in (key, key.removesuffix("s")) if candidate in self._indexes), None
        )

    def _get_action_index(self, name: str, field: Field) -> int | None:
        if (key := self._find_action_key(name)) is None:
            raise field.build_error(
                f"There is no action "
                f"{format_inline_code(name)}.{suggest_closest_match(normalize_name(name), self._indexes)}"
            )
        return self._indexes[key]


def _apply_low_faces(action: CombatAction, rule: LowFaceRule) -> CombatAction:
    attack = action.delivery
    if not isinstance(attack, Attack) or not rule.tags <= action.get_attack_tags():
        return action
    return action._replace(delivery=attack._replace(damage=rule.apply(attack.damage)))


def _add_critical_dice(action: CombatAction, trait: Trait) -> CombatAction:
    """Give `action` a rider with the `critical_dice` of `trait`, if it has any and they apply."""
    rule, attack = trait.critical_dice, action.delivery
    if rule is None or not isinstance(attack, Attack) or not rule.tags <= action.get_attack_tags():
        return action
    if not (extra := rule.compute_extra(attack.damage)):
        return action
    rider = CombatAction(
        trait.name,
        Automatic(),
        when=Timing.FREE,
        target=TargetKind.OTHER,
        guard=((Predicate(PredicateKind.CRITICAL),),),
        response=Response(Event.HITS, extra=extra),
    )
    return action._replace(riders=(*action.riders, rider))


def _decode_named_items(keys: FieldMap, key: str) -> list[tuple[Field, Field | None]]:
    """Return each name at `key` of `keys`, with its value if it is a mapping key, or else with None."""
    items: list[tuple[Field, Field | None]] = []
    for item in keys.list_items(key):
        if isinstance(item.data, dict):
            items += [(Field(name, field.path), field) for name, field in item.decode_mapping().items()]
        else:
            items += [(name, None) for name in split_at_commas(item)]
    if len(items) > MAX_ITEMS:
        raise keys[key].build_error(f"That is too many {key}: the limit is {MAX_ITEMS}.")
    return items


def decode_standalone_rule(
    rule: RuleEntry, numbers: Mapping[str, int], scope: DiceScope, slot: int
) -> ActionSet:
    """Decode `rule` as a fight would, on an otherwise empty creature with the `$` values in `numbers`.

    `slot` is a spell's slot level, or 0 for its base level.
    """
    field = Field(rule.entry.data, (rule.section, rule.name))
    keys: dict[str, Data] = {"pools": dict.fromkeys(iter_resource_names(field.data), "1")}
    if rule.section == SPELLS:
        keys[SPELLS] = {rule.name: {"slot": str(slot or get_spell_level(rule))}}
    elif rule.section == WEAPONS:
        keys["actions"] = {rule.name: {"weapon": rule.name}}
    elif rule.section == CONDITIONS:
        keys["actions"] = {rule.name: {"effect": rule.name}}
    elif data := resolve_at_level(field, numbers["level"]) if rule.section == FEATURES else field.data:
        keys[TRAITS] = {rule.name: data}
    fields = FieldMap({key: Field(data, (rule.section,)) for key, data in keys.items() if data})
    return ActionSet(fields, FieldMap(), numbers, scope)
