"""What the names in an `attack` line stand for: weapons, spells, features and creatures' attacks.

Each rule is loaded from the catalog and scaled to the line's numeric options.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from oddsmith.config.entries import normalize_name
from oddsmith.engine.combat.creatures import ABILITIES, select_at_will_attacks
from oddsmith.engine.combat.rating import compute_mean_damage
from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.dice.nodes import Number
from oddsmith.engine.rules.actions import Attack, AttackOptions, CombatAction, Trait, compute_cantrip_tier
from oddsmith.engine.rules.damage import (
    UNTYPED,
    Damage,
    DamagePart,
    add_hit_damage,
    find_flat_bonus,
    get_weapon_dice,
    sum_constant_terms,
)
from oddsmith.engine.rules.predicates import PartialSet, set_tag
from oddsmith.queries.catalog.creatures.attack_parser import (
    KIND_TAGS,
    MAGICAL,
    RANGED,
    THROWN,
    ParsedAttack,
    ParsedOption,
    ParsedRound,
    check_attack_count,
)
from oddsmith.queries.catalog.creatures.creature_cache import load_creature, load_standalone_rule
from oddsmith.queries.catalog.creatures.creature_index import CLASSES
from oddsmith.queries.catalog.creatures.damage import format_damage, parse_damage
from oddsmith.queries.catalog.creatures.lineups import Member
from oddsmith.queries.catalog.creatures.progressions import compute_proficiency, resolve_at_level
from oddsmith.queries.catalog.creatures.resolved_creature import ResolvedCreature
from oddsmith.queries.catalog.creatures.routines import build_attack, parse_attack_bonus, prefix_count
from oddsmith.queries.catalog.creatures.rule_entries import (
    RuleEntry,
    describe_included_homebrew,
    get_spell_level,
    inspect_rule,
)
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.rules.fields import SPELLS
from oddsmith.queries.catalog.rules.reference_expansion import SPELL_LEVEL
from oddsmith.queries.catalog.schema import Field
from oddsmith.queries.commands.attack.options import (
    DC,
    LEVEL,
    MOD,
    NUMBER_OPTIONS,
    PROF,
    SPELL_SLOT,
    VERSATILE,
)
from oddsmith.queries.parsing.options import Option
from oddsmith.queries.parsing.tokenizer import join_tokens
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.spans import TextEdit

_MODIFIER_VARIABLES = frozenset(("mod", *ABILITIES))
_ATTACK_VARIABLES = _MODIFIER_VARIABLES | {"slot", "dc", "hit", "die", "items", "prof", "min", "max"}
_PROFICIENCY_RANGE = (2, 6)


class ScaledRule(NamedTuple):
    """A rule with its numeric variables substituted, in the form that the simulation uses."""

    # The name shown in the footer, with its edition and level.
    title: str
    actions: Sequence[CombatAction]
    traits: Sequence[Trait]
    style: AttackOptions

    @property
    def grants_extra_action(self) -> bool:
        """Whether the rule grants an extra action, as Action Surge does."""
        return any(action.extra_action for action in self.actions)


class AttackerStats(NamedTuple):
    """The attacker's statistics that can be inferred from one attack."""

    attack_bonus: int
    # The flat bonus of a weapon's damage.
    modifier: int | None = None
    level: int | None = None
    # The index of the attack's comma-separated clause.
    clause: int = 0
    # Whether the attack is a spell whose damage has a flat bonus.
    has_spell_damage_bonus: bool = False


class NumericOptions:
    """The line's `level=`, `dc=` and similar options. A rule uses the nearest occurrence of each."""

    def __init__(self, sides: Sequence[ParsedRound]) -> None:
        self._options = [
            (side, option) for side in sides for option in side.options if option.option in NUMBER_OPTIONS
        ]
        self._used_options: list[ParsedOption] = []

    def consume_value(
        self, option_spec: Option[int | None], side: ParsedRound, clause: int = 0
    ) -> int | None:
        """Return the value of `option_spec` nearest to `clause` of `side` and mark it used, or None."""
        nearest = self._find_nearest(option_spec, side, clause)
        if nearest is None:
            return None
        self._used_options.append(nearest[1])
        return int(str(nearest[1].value))

    def consume_spell_slot(self, side: ParsedRound, clause: int) -> int | None:
        """Consume and return `slot=`, or else a `level=` that is not a character level, or else None."""
        if slot_level := self.consume_value(SPELL_SLOT, side, clause):
            return slot_level
        nearest = self._find_nearest(LEVEL, side, clause)
        if nearest is None or any(map(_is_level_dependent, nearest[0].rules)):
            return None
        return self.consume_value(LEVEL, side, clause)

    def _find_nearest(
        self, option_spec: Option[object], side: ParsedRound, clause: int
    ) -> tuple[ParsedRound, ParsedOption] | None:
        candidates = (candidate for candidate in self._options if candidate[1].option is option_spec)
        return min(
            candidates,
            key=lambda candidate: (candidate[0] is not side, candidate[1].clause != clause),
            default=None,
        )

    def find_unused(self) -> ParsedOption | None:
        """Return the first numeric option that was never consumed, if any."""
        return next((option for _, option in self._options if option not in self._used_options), None)


def _is_level_dependent(rule: RuleEntry) -> bool:
    outline = inspect_rule(rule)
    return outline.has_progression or bool(outline.variables - _ATTACK_VARIABLES)


class RuleLoader:
    """Loads and caches the rules that one side of a line names."""

    def __init__(self, side: ParsedRound, numeric_options: NumericOptions, scope: DiceScope) -> None:
        self._side, self._numeric_options, self._scope = side, numeric_options, scope
        self._cache: dict[tuple[str, str, AttackerStats], ScaledRule] = {}

    def load_rule(self, rule: RuleEntry, attacker: AttackerStats) -> ScaledRule:
        """Return `rule` scaled to the line's numeric options and to `attacker`."""
        key = rule.section, rule.name, attacker
        if key not in self._cache:
            self._cache[key] = self._scale_rule(rule, attacker)
        return self._cache[key]

    def load_unscaled_rule(self, rule: RuleEntry) -> ScaledRule:
        """Return `rule` with 1 for each variable, to inspect its guards. No option is consumed."""
        variables = dict.fromkeys({"level", *inspect_rule(rule).variables}, 1)
        action_set = load_standalone_rule(rule, variables, self._scope)
        return ScaledRule(rule.title, action_set.actions, action_set.features, action_set.attack_options)

    def consume_option(self, option_spec: Option[int | None], attacker: AttackerStats) -> int | None:
        """Consume and return the value of `option_spec` nearest to the clause of `attacker`, or None."""
        return self._numeric_options.consume_value(option_spec, self._side, attacker.clause)

    def _scale_rule(self, rule: RuleEntry, attacker: AttackerStats) -> ScaledRule:
        title, slot_level = rule.title, 0
        variables = self._resolve_variables(rule, attacker)
        if _is_level_dependent(rule):
            title += f" at level {variables['level']}"
        if rule.section == SPELLS and "slot" in inspect_rule(rule).variables:
            slot_level = self._resolve_slot_level(rule, attacker)
            title += f" with a level {slot_level} slot"
        with self._scope.catalog.record_homebrew_rules() as entries:
            action_set = load_standalone_rule(rule, variables, self._scope, slot_level)
        title += describe_included_homebrew(rule, entries)
        return ScaledRule(title, action_set.actions, action_set.features, action_set.attack_options)

    def _resolve_slot_level(self, rule: RuleEntry, attacker: AttackerStats) -> int:
        min_slot_level = get_spell_level(rule)
        slot_level = self._numeric_options.consume_spell_slot(self._side, attacker.clause) or min_slot_level
        if not min_slot_level <= slot_level <= SPELL_LEVEL.maximum:
            raise Refusal(
                f"{rule.name} takes a slot of level {min_slot_level} "
                f"to {SPELL_LEVEL.maximum}, not {slot_level}."
            )
        return slot_level

    def _resolve_variables(self, rule: RuleEntry, attacker: AttackerStats) -> dict[str, int]:
        """Return the value of each `$name` in `rule`, from the line or else from `attacker`."""
        variable_names, level = inspect_rule(rule).variables, attacker.level
        needs_level = "prof" in variable_names or (
            variable_names & _MODIFIER_VARIABLES and attacker.modifier is None
        )
        if needs_level or _is_level_dependent(rule):
            level = self.consume_option(LEVEL, attacker) or level
        if level is None and "level" in variable_names:
            raise self._build_missing_value_error(rule, "the character's level", "level=5")
        proficiency = None if level is None else compute_proficiency(level)
        if "prof" in variable_names:
            proficiency = self.consume_option(PROF, attacker) or proficiency
        modifier = (
            self._resolve_ability_modifier(rule, attacker, proficiency)
            if variable_names & _MODIFIER_VARIABLES
            else 0
        )
        if proficiency is None:
            min_proficiency, max_proficiency = _PROFICIENCY_RANGE
            proficiency = min(
                max(attacker.attack_bonus - (attacker.modifier or 0), min_proficiency), max_proficiency
            )
        variables = {"level": level or 1, "prof": proficiency, "items": 0, "die": 1}
        variables |= dict.fromkeys(ABILITIES, modifier)
        variables |= {"mod": modifier, "hit": attacker.attack_bonus, "tier": compute_cantrip_tier(level or 1)}
        dc = self.consume_option(DC, attacker) if "dc" in variable_names else None
        variables["dc"] = 8 + attacker.attack_bonus if dc is None else dc
        if variable_names - variables.keys() - _ATTACK_VARIABLES:
            return {**self._collect_class_variables(variables["level"]), **variables}
        return variables

    def _resolve_ability_modifier(
        self, rule: RuleEntry, attacker: AttackerStats, proficiency: int | None
    ) -> int:
        if (
            attacker.has_spell_damage_bonus
            and rule.has_key("damage")
            and self.consume_option(MOD, attacker) is None
        ):
            message = f"The damage has a bonus already. To add {rule.name}'s as well, give `mod=`."
            spans = (option.span for option in self._side.options if option.rule == rule)
            raise Refusal(message).add_edits(*(TextEdit(span, "", "The bonus is that") for span in spans))
        derived = None if proficiency is None else attacker.attack_bonus - proficiency
        for modifier in (self.consume_option(MOD, attacker), attacker.modifier, derived):
            if modifier is not None:
                return modifier
        raise self._build_missing_value_error(rule, "the ability modifier", "mod=3")

    def _collect_class_variables(self, level: int) -> Mapping[str, int]:
        """Return the variables that classes define for their features at `level`, such as rage damage."""
        variables: dict[str, int] = {}
        for entry in self._scope.catalog.list_entries(CLASSES):
            progression = Field(entry.data, (CLASSES, entry.name)).decode_mapping().get("numbers")
            level_values = resolve_at_level(progression, level) if progression else None
            if isinstance(level_values, dict):
                variables |= {
                    name: int(str(value)) for name, value in level_values.items() if str(value).isdecimal()
                }
        return variables

    def _build_missing_value_error(self, rule: RuleEntry, description: str, example: str) -> Refusal:
        refusal = Refusal(f"{rule.name} needs {description}, as in {format_inline_code(example)}.")
        return refusal.add_edits(
            TextEdit.insert_before(self._side.tokens[0].span, example, f"With {example}")
        )


class BaseAttack(NamedTuple):
    """An attack before options are applied, with the weapon, spell or creature that it comes from."""

    attack: Attack
    attack_count: int
    # The action of its weapon, spell or creature, which holds its tags and riders.
    action: CombatAction | None = None
    # The weapon or spell that the line names, and the footer text that explains it.
    rule: RuleEntry | None = None
    explanation: str = ""
    has_named_dice: bool = False
    resolved_creature: ResolvedCreature | None = None

    @property
    def tags(self) -> frozenset[str]:
        """The attack tags of its action, or none if it has no action."""
        return self.action.get_attack_tags() if self.action else frozenset()

    def infer_attacker_stats(self, clause: int) -> AttackerStats:
        """Return the attacker statistics that this attack implies, for the clause at index `clause`."""
        attack_bonus, damage_bonus = (
            sum_constant_terms(self.attack.bonus),
            find_flat_bonus(self.attack.damage),
        )
        level = self.resolved_creature.level if self.resolved_creature else None
        if "spell" in self.tags:
            return AttackerStats(
                attack_bonus, None, level, clause, has_spell_damage_bonus=damage_bonus is not None
            )
        return AttackerStats(attack_bonus, damage_bonus, level, clause)


def resolve_parsed_attack(
    parsed_attack: ParsedAttack, rule_loader: RuleLoader, scope: DiceScope
) -> BaseAttack:
    """Return the `BaseAttack` for `parsed_attack`. Explicit dice replace a named weapon's or spell's."""
    check_attack_count(parsed_attack.count)
    name = parsed_attack.name
    if name is None or name.rule is None:
        return BaseAttack(build_attack(parsed_attack, scope), parsed_attack.count)
    bonus = parse_attack_bonus(parsed_attack, scope)
    attacker_stats = AttackerStats(sum_constant_terms(bonus), clause=name.clause)
    scaled_rule = rule_loader.load_rule(name.rule, attacker_stats)
    if not scaled_rule.actions or not scaled_rule.actions[0].delivery.damage:
        raise Refusal(f"I have no damage for {name.rule.name}. Type its dice.", name.text)
    action = scaled_rule.actions[0]
    damage: Damage = action.delivery.damage
    if parsed_attack.label:
        explicit_damage = parse_damage(parsed_attack.damage_text, scope)
        dice = [
            weapon_roll.die if weapon_roll else None
            for weapon_roll in (get_weapon_dice(explicit_damage), get_weapon_dice(damage))
        ]
        if "spell" in action.tags and dice[0] != dice[1]:
            raise Refusal(
                f"{name.rule.name} deals {format_damage(damage)}. Give it or other dice, not both.", name.text
            ).add_edits(TextEdit(name.span, "", "These dice"))
        damage = tuple(part._replace(type=part.type or damage[0].type) for part in explicit_damage)
        explanation = f"{name.rule.display_name}: its dice and options as typed"
    else:
        explanation = f"{scaled_rule.title}: {prefix_count(action.times, format_damage(damage))}"
        suffix = " ".join(
            [join_tokens(name.tokens[1:]), *(operand.text for operand in parsed_attack.damage[1:])]
        ).strip()
        damage = _apply_damage_suffix(damage, suffix, scope) if suffix else damage
        if (
            "weapon" in action.tags
            and find_flat_bonus(damage) is None
            and (modifier := rule_loader.consume_option(MOD, attacker_stats))
        ):
            damage = add_hit_damage(damage, (DamagePart(Number(modifier)),))
    count = parsed_attack.count if parsed_attack.count > 1 else action.times
    if parsed_attack.label and count > parsed_attack.count:
        explanation = f"{scaled_rule.title}: {count} attacks"
    return BaseAttack(Attack(bonus, damage), count, action, name.rule, explanation, not parsed_attack.label)


def _apply_damage_suffix(damage: Damage, suffix: str, scope: DiceScope) -> Damage:
    """Return `damage` plus `suffix`, the text after a weapon's or spell's name.

    A damage type in `suffix` that follows no dice replaces the type of `damage`.
    """
    if suffix[0] in "*/":
        raise Refusal(
            f"After a name I can only add or take off, not {format_inline_code(suffix)}. Type its dice.",
            suffix,
        )
    placeholder, *added_parts = parse_damage(f"1d2 {suffix}", scope)
    if placeholder.type != UNTYPED:
        damage = tuple(part._replace(type=placeholder.type) for part in damage)
    return add_hit_damage(damage, tuple(added_parts))


def collect_creature_attacks(
    members: Sequence[Member], selected_rule: RuleEntry | None, scope: DiceScope, evaluator: Evaluator
) -> tuple[list[BaseAttack], list[str]]:
    """Return the attacks of `members`, and the names of the members that have none.

    Each creature makes its default attacks, or those with the weapon or spell `selected_rule` if given.
    """
    base_attacks: list[BaseAttack] = []
    unarmed_names = []
    attacker_index = 0
    for member in members:
        if member.match is None:
            raise Refusal(
                f"{format_inline_code(member.item.source_text)} is "
                f"no monster or saved character, so it has no attacks."
            )
        resolved_creature = load_creature(member.match, scope)
        mean_damages = [
            compute_mean_damage(action.delivery.damage, evaluator)
            for action in resolved_creature.creature.actions
        ]
        counted_actions = (
            _find_named_attack(selected_rule, resolved_creature)
            if selected_rule
            else select_at_will_attacks(resolved_creature.creature, mean_damages)
        )
        if not counted_actions:
            unarmed_names.append(resolved_creature.name)
        check_attack_count(len(base_attacks) + len(counted_actions) * member.item.copies)
        for _ in range(member.item.copies):
            base_attacks += (
                BaseAttack(
                    action.delivery._replace(attacker=attacker_index),
                    count,
                    action,
                    resolved_creature=resolved_creature,
                )
                for action, count in counted_actions
                if isinstance(action.delivery, Attack)
            )
            attacker_index += 1
    if not base_attacks:
        raise Refusal(
            f"{unarmed_names[0]} has no attack roll that it can make every turn.",
            normalize_name(unarmed_names[0]),
        )
    return base_attacks, unarmed_names


def _find_named_attack(
    selected_rule: RuleEntry, resolved_creature: ResolvedCreature
) -> list[tuple[CombatAction, int]]:
    """Return the creature's action named `selected_rule`, with its number of attack rolls per turn."""
    creature = resolved_creature.creature
    for index, action in enumerate(creature.actions):
        if normalize_name(action.name) == normalize_name(selected_rule.name) and isinstance(
            action.delivery, Attack
        ):
            max_use_count = max((plan.count(index) for plan in creature.turns), default=1)
            return [(action, max(max_use_count, 1) * action.times)]
    raise Refusal(
        f"{resolved_creature.name} has no {selected_rule.name}. "
        f"Type the attack, as in `+5 {selected_rule.name.lower()}`.",
        selected_rule.name,
    )


_WEAPON_ABILITIES = frozenset({"str", "dex"})


def collect_tags(base_attack: BaseAttack, options: Sequence[ParsedOption]) -> PartialSet:
    """Return the known tags of `base_attack`, from its weapon, spell or action and its `options`."""
    tags = _collect_action_tags(base_attack)
    enabled_specs = [option.option for option in options if option.value is True]
    if MAGICAL in enabled_specs:
        tags = set_tag(tags, "magical")
    if VERSATILE in enabled_specs and tags.contains("two-handed") is None:
        tags = set_tag(tags, "two-handed")
    # An attack's own option comes first in `options`, and overrides one that is every attack's.
    for option_spec in (option_spec for option_spec in enabled_specs if option_spec in KIND_TAGS):
        tags = _apply_kind_option(tags, option_spec, base_attack)
    return tags


def _apply_kind_option(tags: PartialSet, option_spec: Option[object], base_attack: BaseAttack) -> PartialSet:
    """Return `tags` updated by `option_spec`, a key of `KIND_TAGS`, as it applies to `base_attack`."""
    present, absent, *_ = KIND_TAGS[option_spec]
    is_contradicted = any(tags.contains(tag) is False for tag in present)
    if base_attack.action is None:
        for tag in () if is_contradicted else present | absent:
            tags = set_tag(tags, tag, is_present=tag in present)
        return tags
    if option_spec in (RANGED, THROWN):
        # A named attack keeps its properties.
        return set_tag(tags, "ranged")
    if base_attack.resolved_creature and is_contradicted:
        raise Refusal(
            f"{base_attack.resolved_creature.name}'s usual attack is {base_attack.action.name}. "
            "For another, name its weapon or spell, as in `goblin shortbow`.",
            option_spec.name,
        )
    return tags


def _collect_action_tags(base_attack: BaseAttack) -> PartialSet:
    action = base_attack.action
    if action is None:
        return PartialSet()
    tags = action.get_attack_tags() | {normalize_name(action.name)}
    if "spell" in tags:
        return PartialSet.from_complete(tags)
    if "weapon" not in action.tags:
        # A stat block gives no weapon properties.
        absent = {"spell", "melee"} | KIND_TAGS[RANGED].absent if "ranged" in tags else {"spell", "ranged"}
        return PartialSet(tags, frozenset(absent) - tags)
    unknown = {"magical"}
    if base_attack.rule and "finesse" in tags:
        tags, unknown = tags - _WEAPON_ABILITIES, unknown | _WEAPON_ABILITIES
    if base_attack.rule and "versatile" in tags:
        unknown.add("two-handed")
    return PartialSet(tags, is_complete=True, unknown=frozenset(unknown))
