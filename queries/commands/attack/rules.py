"""Application of options and rules to one attack, in the game's order, where their guards hold."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from oddsmith.config.entries import normalize_name
from oddsmith.engine.combat.attacks import get_d20_pmf
from oddsmith.engine.combat.creatures import PACK_TACTICS, Creature
from oddsmith.engine.combat.saves import compute_save_probabilities
from oddsmith.engine.dice.nodes import Die, Number
from oddsmith.engine.probability.distribution import build_constant
from oddsmith.engine.rules.actions import (
    DEFAULT_ATTACK_OPTIONS,
    Attack,
    AttackOptions,
    AttackRoll,
    Automatic,
    CombatAction,
    LastingEffect,
    Modifier,
    Save,
    collect_defences,
    merge_attack_options,
)
from oddsmith.engine.rules.damage import (
    UNTYPED,
    CriticalDiceRule,
    Damage,
    Defences,
    LowFaceRule,
    add_attack_bonus,
    add_hit_damage,
    double_dice,
    get_constant_value,
    get_weapon_dice,
    replace_weapon_dice,
    split_by_label,
)
from oddsmith.engine.rules.enums import DEFENCE_STATS, Ending, Event, RollEffect, Stat, TargetKind, Timing
from oddsmith.engine.rules.predicates import (
    CreatureFacts,
    Guard,
    PartialSet,
    Predicate,
    PredicateKind,
    RuleContext,
    build_tag_guard,
    evaluate_guard,
    infer_applicable_context,
    iter_predicates,
    requires_critical,
    set_tag,
)
from oddsmith.queries.catalog.creatures.attack_parser import (
    ATTACK_ROLL_OPTIONS,
    SAVAGE,
    MergedOptions,
    ParsedOption,
    apply_attack_options,
)
from oddsmith.queries.catalog.creatures.classes import FEATURES
from oddsmith.queries.catalog.creatures.damage import describe_defences, format_damage, parse_damage
from oddsmith.queries.catalog.creatures.routines import describe_attack_options, format_signed_bonus
from oddsmith.queries.catalog.creatures.rule_entries import RuleEntry, RuleFinder, decode_rule_keys
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.game_settings import Ruleset
from oddsmith.queries.catalog.rules.fields import CONDITIONS, SPELLS, TRAITS, WEAPONS
from oddsmith.queries.commands.attack.base_attacks import (
    AttackerStats,
    BaseAttack,
    RuleLoader,
    ScaledRule,
    collect_tags,
)
from oddsmith.queries.commands.attack.options import (
    CRITSMITE,
    DEADLY,
    FATAL,
    FLANKING,
    GWF,
    MASTERY,
    OFFGUARD,
    ONCRIT,
    PERSISTENT,
    SAVE,
    SMITE,
    SNEAK,
    SPLASH,
    WEAPON_CRIT,
)
from oddsmith.queries.commands.shared.guard_wording import (
    ATTACKER_SUBJECTS,
    DEFENDER_SUBJECTS,
    describe_failure,
    format_inapplicable_note,
)
from oddsmith.queries.commands.shared.targets import Target
from oddsmith.queries.responses.answer import Suggestion
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code, join_with_conjunction
from oddsmith.queries.responses.spans import TextEdit


def build_attack_context(
    base_attack: BaseAttack,
    tags: PartialSet,
    attacker_effects: Iterable[str],
    target: Target,
    target_effects: PartialSet,
) -> RuleContext:
    """Return what the line states about `base_attack` and `target`, apart from the roll.

    `attacker_effects` are the normalized names of the rules that the attacker is known to have.
    """
    creature = base_attack.resolved_creature.creature if base_attack.resolved_creature else None
    attacker = (creature.static_facts if creature else CreatureFacts())._replace(
        effects=PartialSet(frozenset(attacker_effects)),
        # A character is assumed to fight beside an ally.
        has_ally_near=True if creature and creature.is_character else None,
        is_own_turn=True,
    )
    damage_types = frozenset(part.type for part in base_attack.attack.damage)
    return RuleContext(
        actor=attacker,
        target=target.facts._replace(effects=target_effects, is_own_turn=False),
        tags=tags,
        spell_level=base_attack.action.spell_level if base_attack.action else None,
        damage_types=PartialSet(damage_types, is_complete=all(damage_types)),
        save_labels=PartialSet.from_complete(()),
    )


def _apply_defaults(context: RuleContext) -> RuleContext:
    """Complete `context` for the rules that the line does not assert.

    The attack is then a nonmagical melee weapon attack, and the target has no type and no effect, unless
    `context` says otherwise.
    """
    tags = context.tags
    for tag in ("melee", "weapon"):
        if tags.contains(tag) is None:
            tags = set_tag(tags, tag)
    target = context.target._replace(
        creature_type=context.target.creature_type or "",
        effects=PartialSet.from_complete(context.target.effects.present),
    )
    return context._replace(
        target=target,
        tags=PartialSet.from_complete(tags.present),
        spell_level=context.spell_level or 0,
        damage_types=PartialSet.from_complete(context.damage_types.present),
    )


_ADVANTAGE_EFFECTS = (RollEffect.ADVANTAGE, RollEffect.DISADVANTAGE)
ATTACKER_STATS = (Stat.ATTACK, Stat.DAMAGE)
DEFENDER_STATS = (Stat.ATTACKED, Stat.AC)
_PHYSICAL_TYPES = frozenset({"bludgeoning", "piercing", "slashing"})
_HIT_POINT_KINDS = (PredicateKind.HIT_POINTS_AT_MOST, PredicateKind.BLOODIED, PredicateKind.HURT)
_WEAPON_GUARD = build_tag_guard({"weapon"})


class RuleOutcome(NamedTuple):
    """The outcome of applying a rule to an attack."""

    descriptions: tuple[str, ...] = ()
    # Whether a part of the rule that could change the damage was not counted.
    is_partial: bool = False
    # Whether a guard of the rule failed.
    is_inapplicable: bool = False
    # Whether the attack's description shows the whole effect, as it does for a bonus or extra damage.
    is_shown_in_attack: bool = True
    # The requirement text of each guard that failed.
    requirements: tuple[str, ...] = ()


_NO_WEAPON_DICE = RuleOutcome(
    is_inapplicable=True, requirements=("the damage has plain dice, such as `2d6`",)
)


def merge_outcomes(outcomes: Iterable[RuleOutcome]) -> RuleOutcome:
    """Return one `RuleOutcome` that combines `outcomes`."""
    outcomes = list(outcomes)
    return RuleOutcome(
        tuple(description for outcome in outcomes for description in outcome.descriptions),
        any(outcome.is_partial for outcome in outcomes),
        any(outcome.is_inapplicable for outcome in outcomes),
        all(outcome.is_shown_in_attack for outcome in outcomes),
        tuple(requirement for outcome in outcomes for requirement in outcome.requirements),
    )


class AttackState:
    """A mutable attack to which rules are applied one at a time.

    `context` is what the line states. A guard that `assume_rule` has assumed holds unless `context` makes it
    false. Any other guard is evaluated with the defaults of `_apply_defaults`, and is not counted if those
    leave it undetermined. `get_save_bonus` returns the target's bonus for an ability, if that is known.
    """

    def __init__(
        self,
        attack: Attack,
        style: AttackOptions,
        context: RuleContext,
        target: Creature | None,
        get_save_bonus: Callable[[str], int | None],
    ) -> None:
        self.attack, self.style, self.context = attack, style, context
        self._target, self._get_save_bonus = target, get_save_bonus
        self._assumed_guards: set[Guard] = set()

    def assume_rule(self, guards: Sequence[Guard], *, is_defender_rule: bool = False) -> None:
        """Assume that a named rule, whose parts have `guards`, applies where the line leaves that unknown."""
        guard, context = infer_applicable_context(
            guards, self.context.swap_creatures() if is_defender_rule else self.context
        )
        self._assumed_guards.add(guard)
        self.context = self.context._replace(tags=context.tags)

    def apply_attacker_modifiers(self, modifiers: Iterable[Modifier]) -> RuleOutcome:
        """Apply the `attack` and `damage` entries of `modifiers`, and return the outcome."""
        attacker_modifiers = (modifier for modifier in modifiers if modifier.stat in ATTACKER_STATS)
        return merge_outcomes(
            self.check_guard(modifier.guard, is_critical=True) or self._add_critical_damage(modifier.amount)
            if modifier.stat is Stat.DAMAGE and requires_critical(modifier.guard)
            else self.check_guard(modifier.guard) or self._apply_modifier(modifier)
            for modifier in attacker_modifiers
        )

    def apply_defender_modifiers(self, modifiers: Iterable[Modifier]) -> RuleOutcome:
        """Apply the `attacked` and `ac` entries of the target's `modifiers`, and return the outcome."""
        defender_modifiers = (modifier for modifier in modifiers if modifier.stat in DEFENDER_STATS)
        return merge_outcomes(
            self.check_guard(modifier.guard, is_defender_rule=True) or self._apply_modifier(modifier)
            for modifier in defender_modifiers
        )

    def apply_defences(self, modifiers: Iterable[Modifier], *, is_weapon_untyped: bool) -> RuleOutcome:
        """Apply the target's resistances, immunities and vulnerabilities in `modifiers`.

        With `is_weapon_untyped`, a defence that covers all three physical types also covers untyped damage.
        """
        failure_by_modifier = {
            modifier: self.check_guard(modifier.guard, is_defender_rule=True)
            for modifier in modifiers
            if modifier.stat in DEFENCE_STATS
        }
        defences = collect_defences(
            [modifier for modifier, failure in failure_by_modifier.items() if failure is None]
        )
        if is_weapon_untyped:
            defences = Defences(
                *(types | {UNTYPED} if types >= _PHYSICAL_TYPES else types for types in defences)
            )
        self.attack = self.attack._replace(defences=self.attack.defences.merge(defences))
        dealt_types = {part.type for part in self.attack.damage}
        dealt_types |= {part.type for part in (*self.style.once, *self.style.on_critical) if part.type}
        matching_defences = Defences(
            *(frozenset(name or "this damage" for name in types & dealt_types) for types in defences)
        )
        descriptions = tuple(f"it {defence}" for defence in describe_defences(matching_defences))
        return merge_outcomes([RuleOutcome(descriptions), *filter(None, failure_by_modifier.values())])

    def remove_inapplicable_savage(self) -> RuleOutcome | None:
        """Remove Savage Attacker from a non-weapon attack and return the failure, or else return None."""
        failure = self.check_guard(_WEAPON_GUARD) if self.style.savage else None
        if failure:
            self.style = self.style._replace(savage=False)
        return failure

    def apply_critical_dice(self, rule: CriticalDiceRule) -> RuleOutcome:
        """Apply the weapon dice that `rule` adds to a critical hit, and return the outcome."""
        if failure := self.check_guard(build_tag_guard(rule.tags)):
            return failure
        extra = rule.compute_extra(self.attack.damage)
        return self._add_critical_damage(extra) if extra else _NO_WEAPON_DICE

    def apply_low_face_rule(self, rule: LowFaceRule) -> RuleOutcome:
        """Apply `rule` to the low faces of the weapon's dice, and return the outcome."""
        if failure := self.check_guard(build_tag_guard(rule.tags)):
            return failure
        if get_weapon_dice(self.attack.damage) is None:
            return _NO_WEAPON_DICE
        self.attack = self.attack._replace(damage=rule.apply(self.attack.damage))
        descriptions = [f"a {_format_face_range(rule.reroll)} is rerolled once"] if rule.reroll else []
        if rule.at_least > 1:
            descriptions.append(f"a {_format_face_range(rule.at_least - 1)} counts as {rule.at_least}")
        return RuleOutcome(tuple(descriptions))

    def apply_trigger(
        self, action: CombatAction, *, is_requested: bool, is_once_per_turn: bool = False
    ) -> RuleOutcome:
        """Apply the trigger or rider `action`, and return the outcome.

        An action with limited uses is counted only if `is_requested`. `is_once_per_turn` is true if its
        parent action occurs once per turn.
        """
        response = action.response
        if response is None or response.watches or response.event not in (Event.HITS, Event.MISSES):
            return RuleOutcome()
        if not can_affect_damage(action):
            return RuleOutcome()
        if (action.charges and not is_requested) or action.probability < 1:
            return RuleOutcome(is_partial=True)
        is_once_per_turn = is_once_per_turn or action.once_a_turn or action.when is not Timing.FREE
        is_critical_only = requires_critical(action.guard)
        if failure := self.check_guard(action.guard, is_critical=is_critical_only):
            return failure
        if is_critical_only:
            if is_once_per_turn or not response.extra:
                return RuleOutcome(is_partial=True)
            return self._add_critical_damage(
                double_dice(response.extra) if action.is_extra_doubled else response.extra
            )
        return (
            self._apply_hit_trigger(action, is_once_per_turn)
            if response.event is Event.HITS
            else self._apply_miss_trigger(action)
        )

    def apply_lasting_effects(self, action: CombatAction, *, is_once_per_turn: bool = False) -> RuleOutcome:
        """Apply the effects of `action` on later attacks. See `apply_trigger` for `is_once_per_turn`."""
        return merge_outcomes(
            self._apply_lasting_effect(effect, action, is_once_per_turn)
            for effect in action.lasting
            if _can_affect_attacks(effect, action)
        )

    def _apply_modifier(self, modifier: Modifier) -> RuleOutcome:
        stat, roll_effect, amount, _ = modifier
        roll = self.style.roll
        if stat is Stat.DAMAGE:
            self.attack = self.attack._replace(damage=add_hit_damage(self.attack.damage, amount))
            return RuleOutcome((f"{_format_signed_damage(amount)} on each hit",))
        if amount:
            bonus = add_attack_bonus(self.attack.bonus, amount[0].roll, is_penalty=stat is Stat.AC)
            self.attack = self.attack._replace(bonus=bonus)
            return RuleOutcome(
                (f"{format_signed_bonus(amount[0].roll)} to {'AC' if stat is Stat.AC else 'hit'}",)
            )
        if roll_effect in _ADVANTAGE_EFFECTS:
            self.style = self.style._replace(
                roll=roll.apply_advantage(
                    roll_effect == RollEffect.ADVANTAGE, roll_effect == RollEffect.DISADVANTAGE
                )
            )
            return RuleOutcome((roll_effect,))
        if roll_effect == RollEffect.CRITICAL:
            self.style = self.style._replace(roll=roll._replace(hits_are_critical=True))
            return RuleOutcome(("every hit is critical",), is_shown_in_attack=False)
        return RuleOutcome(is_partial=True)

    def _apply_hit_trigger(self, action: CombatAction, is_once_per_turn: bool) -> RuleOutcome:
        assert action.response
        extra, is_automatic = action.response.extra, isinstance(action.delivery, Automatic)
        outcomes = [self.apply_lasting_effects(action, is_once_per_turn=is_once_per_turn)]
        if extra and is_automatic:
            if is_once_per_turn:
                self.style = self.style._replace(once=self.style.once + extra)
            else:
                self.attack = self.attack._replace(damage=add_hit_damage(self.attack.damage, extra))
            outcomes.insert(
                0,
                RuleOutcome(
                    (f"{_format_signed_damage(extra)} on {'the first' if is_once_per_turn else 'each'} hit",)
                ),
            )
        if action.delivery.damage or (extra and not is_automatic):
            outcomes.append(RuleOutcome(is_partial=True))
        for rider in filter(can_affect_damage, action.riders):
            follows_hit = is_automatic and rider.response and rider.response.event is Event.HITS
            rider_outcome = (
                self.apply_trigger(rider, is_requested=False, is_once_per_turn=is_once_per_turn)
                if follows_hit
                else None
            )
            outcomes.append(
                rider_outcome._replace(is_inapplicable=False, requirements=())
                if rider_outcome
                else RuleOutcome(is_partial=True)
            )
        return merge_outcomes(outcomes)

    def _apply_miss_trigger(self, action: CombatAction) -> RuleOutcome:
        damage = action.delivery.damage
        if (
            not isinstance(action.delivery, Automatic)
            or action.once_a_turn
            or action.when is not Timing.FREE
            or action.charges
        ):
            return RuleOutcome(is_partial=True)
        if not damage:
            return self.apply_lasting_effects(action) if action.lasting else RuleOutcome(is_partial=True)
        flat_damage = get_constant_value(damage[0].roll) if len(damage) == 1 and not damage[0].type else None
        if flat_damage is None:
            self.style = self.style._replace(on_miss=self.style.on_miss + damage)
        else:
            self.style = self.style._replace(graze=max(self.style.graze, flat_damage))
        return RuleOutcome(
            (f"a miss deals {format_damage(damage)}",), is_shown_in_attack=flat_damage is not None
        )

    def _apply_lasting_effect(
        self, effect: LastingEffect, action: CombatAction, is_once_per_turn: bool
    ) -> RuleOutcome:
        is_after_miss = action.response is not None and action.response.event is Event.MISSES
        if is_once_per_turn:
            return RuleOutcome(is_partial=True)
        if "prone" in effect.conditions and not is_after_miss:
            return self._apply_topple(action)
        ends_on_use = not effect.until.isdisjoint(
            (Ending.ATTACKS, Ending.ATTACKED, Ending.ATTACKED_BY_SOURCE)
        )
        gives_advantage = any(modifier.word == RollEffect.ADVANTAGE for modifier in effect.trait.modifiers)
        if isinstance(action.delivery, Save) or not (ends_on_use and gives_advantage):
            return RuleOutcome(is_partial=True)
        if is_after_miss:
            self.style = self.style._replace(advantage_after_miss=True)
        else:
            self.style = self.style._replace(advantage_after_hit=True)
        description = f"a {'miss' if is_after_miss else 'hit'} gives the next attack advantage"
        return RuleOutcome((description,), is_shown_in_attack=False)

    def _apply_topple(self, action: CombatAction) -> RuleOutcome:
        traits = self._target.features if self._target else ()
        if any(
            modifier[:2] == (Stat.CONDITION_IMMUNE, "prone")
            for trait in traits
            for modifier in trait.modifiers
        ):
            return RuleOutcome(is_inapplicable=True, requirements=("the target can be knocked prone",))
        description, probability = "a hit knocks the target prone until its turn", 1.0
        if isinstance(action.delivery, Save):
            bonus = self._get_save_bonus(action.delivery.ability)
            if bonus is None:
                return RuleOutcome(is_partial=True)
            probability = compute_save_probabilities(
                build_constant(bonus), action.delivery.dc, get_d20_pmf()
            )[0]
            description += f" unless its {bonus:+} save makes DC {action.delivery.dc}"
        self.style = self.style._replace(topple_probability=max(self.style.topple_probability, probability))
        return RuleOutcome((description,), is_shown_in_attack=False)

    def _add_critical_damage(self, extra: Damage) -> RuleOutcome:
        self.style = self.style._replace(on_critical=self.style.on_critical + extra)
        return RuleOutcome((f"{_format_signed_damage(extra)} on a critical",))

    def check_guard(
        self, guard: Guard, *, is_defender_rule: bool = False, is_critical: bool = False
    ) -> RuleOutcome | None:
        """Return the outcome of a rule whose `guard` does not hold, or None if it holds.

        `is_defender_rule` is true if the rule is the target's, and `is_critical` if the hit is critical.
        """
        if not guard:
            return None
        is_assumed, dice = guard in self._assumed_guards, self.style.roll.dice
        context = (self.context if is_assumed else _apply_defaults(self.context))._replace(
            has_advantage=dice > 1, has_disadvantage=dice < 0, is_critical=is_critical
        )
        if is_defender_rule:
            context = context.swap_creatures()
        result = evaluate_guard(guard, context)
        if result is False:
            requirement = describe_failure(
                guard, context, DEFENDER_SUBJECTS if is_defender_rule else ATTACKER_SUBJECTS
            )
            # Hit points fall from round to round, which the exact engine does not track for guards.
            may_hold_later = any(predicate.kind in _HIT_POINT_KINDS for predicate in iter_predicates(guard))
            return RuleOutcome(is_partial=may_hold_later, is_inapplicable=True, requirements=(requirement,))
        return None if result or is_assumed else RuleOutcome(is_partial=True)


def _can_affect_attacks(effect: LastingEffect, action: CombatAction) -> bool:
    """Return whether `effect` of `action` can change the attacker's rolls or deals damage itself."""
    stats = ATTACKER_STATS if action.target is TargetKind.SELF else DEFENDER_STATS
    deals_damage = any(trigger.delivery.damage for trigger in effect.trait.triggers)
    return deals_damage or any(modifier.stat in stats for modifier in effect.trait.modifiers)


def can_affect_damage(action: CombatAction) -> bool:
    """Return whether `action`, its effects or its riders can change the damage dealt."""
    response = action.response
    if response and (response.extra or response.add or response.reroll or response.negates):
        return True
    changes_attacks = any(_can_affect_attacks(effect, action) for effect in action.lasting)
    return (
        changes_attacks
        or bool(action.delivery.damage or action.kills)
        or any(map(can_affect_damage, action.riders))
    )


def _format_face_range(max_face: int) -> str:
    return {1: "1", 2: "1 or 2"}.get(max_face, f"{max_face} or less")


def _format_signed_damage(damage: Damage) -> str:
    text = format_damage(damage)
    return text if text.startswith("-") else f"+{text}"


_OFF_GUARD_PENALTY = 2
# The tag of a spell or a feature that makes its holder's weapon magical.
_ENCHANTS_WEAPON_TAG = "enchants weapon"
_NOT_MAGICAL_CLAUSE = (Predicate(PredicateKind.TAG, "magical", negated=True),)
_NOT_SPELL_GUARD = ((Predicate(PredicateKind.TAG, "spell", negated=True),),)
# The options that give the dice of a rule, with that rule's section and name.
_RIDER_OPTION_RULES = {
    SNEAK: (FEATURES, "Sneak Attack"),
    SMITE: (SPELLS, "Divine Smite"),
    CRITSMITE: (SPELLS, "Divine Smite"),
}


class OptionApplier:
    """Applies options to the attacks of one build, and collects the resulting explanations and notes."""

    def __init__(self, rule_loader: RuleLoader, ruleset: Ruleset, target: Target, scope: DiceScope) -> None:
        self._rule_loader, self._ruleset, self._target, self._scope = rule_loader, ruleset, target, scope
        self._target_creature = target.resolved_creature.creature if target.resolved_creature else None
        # Footer text that explains each named rule, as an ordered set.
        self.explanations: dict[str, None] = {}
        # The rules that are not fully counted, keyed by creature name, or by "" for the line's own rules.
        self.omitted_rules: dict[str, dict[str, None]] = {}
        self.alternatives: list[TextEdit] = []
        self.counted_target_traits: set[str] = set()
        # The attackers' traits that already show in their bonus or damage, so the footer only names them.
        self._counted_traits: dict[str, None] = {}
        self._named_rules: dict[str, tuple[ParsedOption, ScaledRule, list[RuleOutcome]]] = {}
        self._notes: dict[str, None] = {}

    def apply_options(self, base_attack: BaseAttack, options: Sequence[ParsedOption], clause: int) -> Attack:
        """Return `base_attack` with `options` applied, and with its own `AttackOptions`.

        `clause` is the index of the comma-separated clause that contains the attack.
        """
        is_plain = base_attack.action is None and self._target_creature is None
        if is_plain and all(option.option in ATTACK_ROLL_OPTIONS for option in options):
            default_style = AttackOptions(AttackRoll(degrees=self._ruleset.is_pathfinder))
            return _apply_pathfinder_labels(
                base_attack.attack, apply_attack_options(default_style, options, self._scope)
            )
        option_values, numbers = MergedOptions(options), base_attack.infer_attacker_stats(clause)
        rule_options = {item.rule.name: item for item in options if item.rule}
        named_rules = [
            (item, self._rule_loader.load_rule(item.rule, numbers))
            for item in rule_options.values()
            if item.rule
        ]
        attacker_effects = {
            normalize_name(option.rule.base_name)
            for option, rule in named_rules
            if option.rule and not _is_defender_rule(option, rule)
        }
        attacker_effects |= {"sneak attack"} if option_values[SNEAK] else set()
        stances = [
            item for item in _iter_stances(base_attack) if normalize_name(item.name) not in attacker_effects
        ]
        attack = self._create_attack_state(
            base_attack,
            options,
            named_rules,
            {*attacker_effects, *(normalize_name(item.name) for item in stances)},
            numbers,
        )
        self._apply_builtin_options(attack, option_values, base_attack)
        # Modifiers are applied first, since a trigger's guard may test for advantage.
        modifier_results = [self._apply_rule_modifiers(attack, option, rule) for option, rule in named_rules]
        self._apply_innate_rules(attack, base_attack, stances, attacker_effects)
        self._apply_rider_options(attack, option_values, base_attack)
        self._apply_weapon_critical(attack, option_values[WEAPON_CRIT], base_attack)
        savage_failure = attack.remove_inapplicable_savage()
        if savage_failure and option_values[SAVAGE]:
            self._add_inapplicable_note("Savage Attacker", attack, base_attack, savage_failure)
        for (option, rule), modifier_result in zip(named_rules, modifier_results, strict=True):
            assert option.rule
            failure = self._check_mastery(option.rule, base_attack) or (
                savage_failure if rule.style.savage else None
            )
            result = failure or merge_outcomes(
                [modifier_result, _apply_remaining_effects(attack, rule, option)]
            )
            if result.is_inapplicable and not result.descriptions:
                self._add_inapplicable_note(option.rule.display_name, attack, base_attack, result)
            self._named_rules.setdefault(rule.title, (option, rule, []))[2].append(result)
        self._apply_target_defences(attack, base_attack)
        is_ranged = "ranged" in attack.context.tags.present
        return _apply_pathfinder_labels(attack.attack, attack.style._replace(is_ranged=is_ranged))

    def finalize_notes(self) -> list[str]:
        """Add an explanation for each named rule, and return the notes on inapplicable rules.

        Raise `Refusal` if a named rule has no effect that can be counted.
        """
        if self._counted_traits:
            self.explanations[f"counts {join_with_conjunction(self._counted_traits)}"] = None
        for title, (option, rule, results) in self._named_rules.items():
            assert option.rule
            result = merge_outcomes(results)
            if result.descriptions:
                self.explanations[f"{title}: {join_with_conjunction(dict.fromkeys(result.descriptions))}"] = (
                    None
                )
                if result.is_partial:
                    self.omitted_rules.setdefault("", {})[f"the rest of {option.rule.name}"] = None
            elif result.is_inapplicable:
                continue
            elif option.canonical_text == MASTERY.name and not (result.is_partial and _can_topple(rule)):
                self.explanations[f"{title}: no more damage to this target"] = None
            else:
                raise build_unsupported_rule_error(option, needs_save_bonus=_can_topple(rule))
        return list(self._notes)

    def _create_attack_state(
        self,
        base_attack: BaseAttack,
        options: Sequence[ParsedOption],
        named_rules: Sequence[tuple[ParsedOption, ScaledRule]],
        attacker_effects: set[str],
        numbers: AttackerStats,
    ) -> AttackState:
        """Return the initial state of `base_attack`, with the facts the line and `named_rules` assert."""
        style = (
            base_attack.resolved_creature.creature.attack_options
            if base_attack.resolved_creature
            else DEFAULT_ATTACK_OPTIONS
        )
        for _, rule in named_rules:
            style = merge_attack_options(style, rule.style)
        style = style._replace(roll=style.roll._replace(degrees=self._ruleset.is_pathfinder))

        def get_save_bonus(ability: str) -> int | None:
            """Return the target's save bonus for `ability`, or None if it is unknown."""
            explicit_bonus, creature = (
                self._rule_loader.consume_option(SAVE, numbers),
                self._target_creature,
            )
            return creature.saves[ability] if explicit_bonus is None and creature else explicit_bonus

        defender_rules = [rule for option, rule in named_rules if _is_defender_rule(option, rule)]
        attacker_rules = [rule for option, rule in named_rules if not _is_defender_rule(option, rule)]
        tags = collect_tags(base_attack, options)
        if any(_ENCHANTS_WEAPON_TAG in action.tags for rule in attacker_rules for action in rule.actions):
            tags = set_tag(tags, "magical")
        target_effects = PartialSet(
            frozenset(
                name for rule in defender_rules for effect in _iter_effects(rule) for name in effect.names
            ),
            # A condition that the line does not name is absent, since it would change the roll too.
            frozenset(map(normalize_name, self._scope.catalog.list_names(CONDITIONS)) if named_rules else ()),
        )
        context = build_attack_context(base_attack, tags, attacker_effects, self._target, target_effects)
        style = apply_attack_options(style, options, self._scope)
        attack = AttackState(base_attack.attack, style, context, self._target_creature, get_save_bonus)
        for rule in attacker_rules:
            attack.assume_rule(_list_attacker_guards(rule))
        for rule in defender_rules:
            guards = [modifier.guard for modifier in _iter_modifiers(rule) if modifier.stat in DEFENDER_STATS]
            attack.assume_rule(guards, is_defender_rule=True)
        return attack

    def _add_inapplicable_note(
        self, rule_name: str, attack: AttackState, base_attack: BaseAttack, failure: RuleOutcome
    ) -> None:
        attack_name = "this attack"
        if base_attack.rule:
            attack_name = f"the {base_attack.rule.base_name} attack"
        elif kinds := attack.context.tags.present & {"melee", "ranged"}:
            attack_name = f"the {min(kinds)} attack"
        if base_attack.resolved_creature and base_attack.action:
            attack_name = f"{base_attack.resolved_creature.name}'s {base_attack.action.name}"
        self._notes[format_inapplicable_note(rule_name, attack_name, failure.requirements)] = None

    def _check_mastery(self, rule: RuleEntry, base_attack: BaseAttack) -> RuleOutcome | None:
        """Return why `rule` does not apply if it is a mastery, and the named weapon or spell lacks it."""
        if rule.section != TRAITS or base_attack.rule is None:
            return None
        weapons = (RuleEntry(WEAPONS, entry) for entry in self._scope.catalog.list_entries(WEAPONS))
        name = normalize_name(rule.base_name)
        weapon_mastery = _get_mastery(base_attack.rule)
        if weapon_mastery == name or name not in map(_get_mastery, weapons):
            return None
        if not weapon_mastery and base_attack.rule.section == WEAPONS:
            return None
        mastery_text = f", and this one has {weapon_mastery.title()}" if weapon_mastery else ""
        return RuleOutcome(
            is_inapplicable=True, requirements=(f"the attack's weapon has that mastery{mastery_text}",)
        )

    def _apply_rider_options(
        self, attack: AttackState, option_values: MergedOptions, base_attack: BaseAttack
    ) -> None:
        """Add the dice of `sneak=`, `smite=` and `critsmite=` to `attack`, unless the rule's guard fails."""
        for option_spec, (section, name) in _RIDER_OPTION_RULES.items():
            if not option_values[option_spec] or self._ruleset.is_pathfinder:
                continue
            rule = RuleFinder(self._scope.catalog).get_rule(section, name)
            guard = next(
                (trigger.guard for trigger in _iter_triggers(self._rule_loader.load_unscaled_rule(rule))), ()
            )
            attack.assume_rule([guard])
            if failure := attack.check_guard(guard):
                self._add_inapplicable_note(rule.display_name, attack, base_attack, failure)
                continue
            damage, style = parse_damage(option_values[option_spec], self._scope), attack.style
            if option_spec is not SNEAK:
                damage = tuple(part._replace(type=part.type or "radiant") for part in damage)
            if option_spec is CRITSMITE:
                attack.style = style._replace(on_critical=style.on_critical + double_dice(damage))
            else:
                attack.style = style._replace(once=style.once + damage)

    def _apply_weapon_critical(self, attack: AttackState, lowest_face: int, base_attack: BaseAttack) -> None:
        """Make `lowest_face` and above critical for `attack`, unless it is a spell attack."""
        roll = attack.style.roll
        if lowest_face >= roll.critical:
            return
        if failure := attack.check_guard(_NOT_SPELL_GUARD):
            self._add_inapplicable_note("Improved Critical", attack, base_attack, failure)
        else:
            attack.style = attack.style._replace(roll=roll._replace(critical=lowest_face))

    def _apply_target_defences(self, attack: AttackState, base_attack: BaseAttack) -> None:
        """Apply the defences that the target's traits give it against `attack`."""
        is_untyped = any(not part.type for part in attack.attack.damage)
        is_weapon_untyped = (
            is_untyped and base_attack.action is None and "weapon" in attack.context.tags.present
        )
        for trait in self._target_creature.features if self._target_creature else ():
            modifiers = [modifier for modifier in trait.modifiers if modifier.stat in DEFENCE_STATS]
            if not modifiers or not attack.attack.damage:
                continue
            result = attack.apply_defences(modifiers, is_weapon_untyped=is_weapon_untyped)
            if result.descriptions:
                is_bypassable = any(_NOT_MAGICAL_CLAUSE in modifier.guard for modifier in modifiers)
                advice = " (add `magical` for a magic weapon)" if is_bypassable else ""
                self.explanations[f"{trait.name}: {join_with_conjunction(result.descriptions)}{advice}"] = (
                    None
                )
            elif is_untyped and not result.is_inapplicable and not is_weapon_untyped:
                self._notes[f"To count {trait.name}, give the damage a type, as in `1d8+3 slashing`."] = None
            if not result.is_partial and len(modifiers) == len(trait.modifiers):
                self.counted_target_traits.add(trait.name)

    def _apply_builtin_options(
        self, attack: AttackState, option_values: MergedOptions, base_attack: BaseAttack
    ) -> None:
        """Apply to `attack` the options that do not name a catalog entry."""
        style, bonus, damage = attack.style, attack.attack.bonus, attack.attack.damage
        dice = get_weapon_dice(damage)
        for option_spec in (GWF, FATAL, DEADLY):
            if option_values[option_spec] and dice is None:
                raise Refusal(
                    f"{format_inline_code(option_spec.name)} needs a weapon's plain dice, such as `2d6+3`.",
                    option_spec.name,
                )
        if (
            "two-handed" in attack.context.tags.present
            and base_attack.has_named_dice
            and "versatile" in base_attack.tags
            and dice
        ):
            assert isinstance(dice.die, Die)
            dice = replace(dice, die=Die(1, dice.die.high + 2))
            damage = replace_weapon_dice(damage, dice)
            self.explanations["in two hands: the next larger die"] = None
        sneak, on_critical, persistent, splash = (
            parse_damage(option_values[option_spec], self._scope) if option_values[option_spec] else ()
            for option_spec in (SNEAK, ONCRIT, PERSISTENT, SPLASH)
        )
        if self._ruleset.is_pathfinder:
            damage = add_hit_damage(damage, sneak) if sneak else damage
            if option_values[OFFGUARD] or option_values[FLANKING]:
                bonus = add_attack_bonus(bonus, Number(_OFF_GUARD_PENALTY))
                self.explanations[
                    f"off-guard: -{_OFF_GUARD_PENALTY} to AC, counted as +{_OFF_GUARD_PENALTY} to hit"
                ] = None
        elif option_values[FLANKING]:
            style = style._replace(roll=style.roll.apply_advantage(advantage=True, disadvantage=False))
            self.explanations["flanking (2014, optional): advantage"] = None
        attack.attack = attack.attack._replace(bonus=bonus, damage=damage)
        attack.style = style._replace(
            on_critical=on_critical,
            deadly=option_values[DEADLY],
            fatal=option_values[FATAL],
            persistent=persistent,
            splash=splash,
        )

    def _apply_rule_modifiers(
        self, attack: AttackState, option: ParsedOption, rule: ScaledRule
    ) -> RuleOutcome:
        """Apply the modifiers of `rule` as the attacker's, or as the target's if that is more likely."""
        assert option.rule
        modifiers = list(_iter_modifiers(rule))
        attacker_modifiers = [modifier for modifier in modifiers if modifier.stat in ATTACKER_STATS]
        if not _is_defender_rule(option, rule):
            return attack.apply_attacker_modifiers(attacker_modifiers)
        if option.rule.section == CONDITIONS and attacker_modifiers and not option.follows_versus:
            description = f"If the attacker is {option.rule.name.lower()}"
            self.alternatives.append(TextEdit(option.span, "dis", description))
        result = attack.apply_defender_modifiers(modifiers)
        descriptions = (
            (f"the target's, so {join_with_conjunction(result.descriptions)}",) if result.descriptions else ()
        )
        return result._replace(descriptions=descriptions, is_partial=result.is_partial and not descriptions)

    def _apply_innate_rules(
        self,
        attack: AttackState,
        base_attack: BaseAttack,
        stances: Sequence[CombatAction],
        named_rule_names: set[str],
    ) -> None:
        """Apply the attack's riders, and the attacker's traits and `stances` not in `named_rule_names`."""
        action, resolved_creature = base_attack.action, base_attack.resolved_creature
        traits = resolved_creature.creature.features if resolved_creature else ()
        results = [
            (trait.name, attack.apply_attacker_modifiers(trait.modifiers))
            for trait in traits
            if normalize_name(trait.name) not in named_rule_names
        ]
        results += (
            (source_action.name, attack.apply_attacker_modifiers(_iter_lasting_modifiers(source_action)))
            for source_action in stances
        )
        triggers = [trigger for trait in traits for trigger in trait.triggers]
        if action:
            results.append((action.name, attack.apply_lasting_effects(action)))
            triggers += action.riders
        results += (
            (source_action.name, attack.apply_trigger(source_action, is_requested=False))
            for source_action in triggers
            if normalize_name(source_action.name) not in named_rule_names
        )
        for name, (descriptions, is_partial, _, is_shown_in_attack, _) in results:
            if descriptions and is_shown_in_attack:
                self._counted_traits[name] = None
            elif descriptions:
                self.explanations[f"{name}: {join_with_conjunction(descriptions)}"] = None
            if is_partial and normalize_name(name) != PACK_TACTICS:
                omitted_name = f"the rest of {name}" if action and name == action.name else name
                self.omitted_rules.setdefault(resolved_creature.name if resolved_creature else "", {})[
                    omitted_name
                ] = None


def _is_defender_rule(option: ParsedOption, rule: ScaledRule) -> bool:
    """Return whether `rule` is the target's: `option` follows `vs`, or `rule` would not help an attacker."""
    modifiers = list(_iter_modifiers(rule))
    helps_attacker = any(
        modifier.stat is Stat.DAMAGE or modifier[:2] == (Stat.ATTACK, RollEffect.ADVANTAGE)
        for modifier in modifiers
    )
    has_defender_stats = any(modifier.stat in DEFENDER_STATS for modifier in modifiers)
    return option.follows_versus or (has_defender_stats and not helps_attacker)


def _list_attacker_guards(rule: ScaledRule) -> list[Guard]:
    """List the guard of each part of `rule` that can change its holder's attack."""
    dice_rules = (part for trait in rule.traits for part in (trait.low_faces, trait.critical_dice) if part)
    return [
        *(modifier.guard for modifier in _iter_modifiers(rule) if modifier.stat in ATTACKER_STATS),
        *(build_tag_guard(part.tags) for part in dice_rules),
        *(trigger.guard for trigger in _iter_triggers(rule) if can_affect_damage(trigger)),
    ]


def _apply_remaining_effects(attack: AttackState, rule: ScaledRule, option: ParsedOption) -> RuleOutcome:
    """Apply to `attack` every effect of `rule`, which `option` names, except its roll modifiers."""
    descriptions = describe_attack_options(rule.style)
    if rule.grants_extra_action:
        descriptions.append("its action's attacks are made twice, in every round")
    defences = _iter_modifiers(rule) if _is_defender_rule(option, rule) else ()
    return merge_outcomes(
        [
            RuleOutcome(tuple(descriptions)),
            *(attack.apply_low_face_rule(trait.low_faces) for trait in rule.traits if trait.low_faces),
            *(
                attack.apply_critical_dice(trait.critical_dice)
                for trait in rule.traits
                if trait.critical_dice
            ),
            *(attack.apply_trigger(trigger, is_requested=True) for trigger in _iter_triggers(rule)),
            attack.apply_defences(defences, is_weapon_untyped=False),
        ]
    )


def _get_mastery(weapon: RuleEntry) -> str:
    """Return the normalized name of the mastery of `weapon`, or "" if it has none."""
    return (
        normalize_name(decode_rule_keys(weapon)["mastery"].decode_text()) if weapon.has_key("mastery") else ""
    )


def _can_topple(rule: ScaledRule) -> bool:
    """Return whether some part of `rule` knocks its target prone on a failed save."""
    parts = (part for action in (*rule.actions, *_iter_triggers(rule)) for part in action.iter_parts())
    return any(
        isinstance(part.delivery, Save) and any("prone" in effect.names for effect in part.lasting)
        for part in parts
    )


def _iter_effects(rule: ScaledRule) -> Iterator[LastingEffect]:
    for action in rule.actions:
        yield from (*action.lasting, *action.lasting_on_self)


def _apply_pathfinder_labels(attack: Attack, style: AttackOptions) -> Attack:
    """Return `attack` with `style`, to which its damage labelled `[splash]` or `[persistent]` is moved."""
    if not style.roll.degrees:
        return attack._replace(options=style)
    damage, splash = split_by_label(attack.damage, SPLASH.name)
    damage, persistent = split_by_label(damage, PERSISTENT.name)
    if attack.damage and not damage:
        raise Refusal("Give the hit's own damage too, as in `1d8 + 1[splash]`.")
    style = style._replace(splash=style.splash + splash, persistent=style.persistent + persistent)
    return attack._replace(damage=damage, options=style)


def _iter_modifiers(rule: ScaledRule) -> Iterator[Modifier]:
    """Yield the modifiers of `rule`, and those of the effects that it gives without an attack roll."""
    for trait in rule.traits:
        yield from trait.modifiers
    for action in rule.actions:
        yield from _iter_lasting_modifiers(action)


def _iter_lasting_modifiers(action: CombatAction) -> Iterator[Modifier]:
    for effect in (*action.lasting, *action.lasting_on_self):
        # An effect that ends after one attack, such as Steady Aim, does not apply to a whole round. A named
        # rule counts as one stack, which is too few for the 2014 Exhaustion.
        if effect.until.isdisjoint((Ending.ATTACKS, Ending.ATTACKED)) and effect.stacks_per_amount == 1:
            yield from effect.trait.modifiers


def _iter_stances(base_attack: BaseAttack) -> Iterator[CombatAction]:
    """Yield the attacker's actions that start with every fight and then persist, such as Rage."""
    for action in base_attack.resolved_creature.creature.actions if base_attack.resolved_creature else ():
        predicates = list(iter_predicates(action.guard))
        is_activated_once = bool(predicates) and all(
            predicate.kind is PredicateKind.HAS and predicate.negated for predicate in predicates
        )
        if (
            action.eager
            and action.target is TargetKind.SELF
            and action.when is not Timing.ACTION
            and is_activated_once
        ):
            yield action


def _iter_triggers(rule: ScaledRule) -> Iterator[CombatAction]:
    for trait in (*rule.traits, *(effect.trait for effect in _iter_effects(rule))):
        yield from trait.triggers


def build_unsupported_rule_error(option: ParsedOption, *, needs_save_bonus: bool = False) -> Refusal:
    """Return the `Refusal` for an `option` whose rule has no countable effect on an attack."""
    assert option.rule
    name, source_text = option.rule.name, option.canonical_text
    if option.rule.section == SPELLS and option.rule.has_key("save"):
        refusal = Refusal(f"{name} has a saving throw, and no attack roll. Ask `save` about it.", source_text)
        return refusal.add_edits(
            Suggestion(f"save {option.span.source}"),
            Suggestion(f"save {name.lower()} dc=15 +2", "DC 15, against a +2 save"),
        )
    if option.rule.section == SPELLS and option.rule.has_key("damage"):
        return Refusal(f"{name} has no attack roll. For its damage, give its dice to `odds`.", source_text)
    if needs_save_bonus:
        refusal = Refusal(
            f"{name} needs the target's bonus to the save, as in `save=2`, or its name.", source_text
        )
        return refusal.add_edits(TextEdit(option.span, f"{option.span.text} save=2", "Against a +2 save"))
    message = f"I can't count {name} in an attack on one target. Type what it adds, such as `adv` or `x2`."
    return Refusal(message, source_text)
