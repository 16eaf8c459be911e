"""Construction of a 5e saving throw query: against damage, a spell or an unspecified effect."""

from collections.abc import Sequence

from oddsmith.config.entries import BUNDLED
from oddsmith.engine.combat.creatures import MAGIC_RESISTANCE
from oddsmith.engine.combat.damage_rolls import FULL, HALF, NO_DAMAGE
from oddsmith.engine.rules.actions import LastingEffect, Trait
from oddsmith.engine.rules.damage import Damage
from oddsmith.engine.rules.enums import RollEffect, SaveRepeat
from oddsmith.engine.rules.predicates import PartialSet
from oddsmith.queries.catalog.creatures.attack_parser import ADV
from oddsmith.queries.catalog.creatures.damage import format_damage, parse_damage
from oddsmith.queries.catalog.creatures.routines import prefix_count
from oddsmith.queries.catalog.creatures.rule_entries import RuleEntry, RuleFinder
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.game_settings import RULES
from oddsmith.queries.catalog.rules.fields import TRAITS
from oddsmith.queries.command import Request
from oddsmith.queries.commands.save import options
from oddsmith.queries.commands.save.effects import EffectDuration, has_computable_duration, has_repeated_save
from oddsmith.queries.commands.save.parser import ParsedSave
from oddsmith.queries.commands.save.presenter import DEATH_LABELS, DROP_LABELS
from oddsmith.queries.commands.save.query import SaveQuery, TargetSave
from oddsmith.queries.commands.save.savers import Saver, SaverFactory, list_uncounted_traits
from oddsmith.queries.commands.save.spells import (
    AttackSpellError,
    SaveSpell,
    load_condition,
    load_save_spell,
    load_save_trait,
)
from oddsmith.queries.commands.shared.guard_wording import (
    SAVER_SUBJECTS,
    describe_failure,
    format_inapplicable_note,
)
from oddsmith.queries.commands.shared.targets import HP, TARGET, Target
from oddsmith.queries.parsing.bound_query import BoundQuery
from oddsmith.queries.parsing.notation.origins import describe_origins
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import (
    format_count,
    format_inline_code,
    join_footer,
    join_with_conjunction,
    join_with_limit,
    truncate_text,
)

# Keyed by the damage multipliers of a failure and of a success.
_MULTIPLIER_DESCRIPTIONS = {
    (FULL, HALF): "a success takes half, rounded down",
    (FULL, NO_DAMAGE): "a success takes nothing",
    (HALF, NO_DAMAGE): "evasion: a success takes nothing, a failure half",
}
_DEFAULT_LEGENDARY_RESISTANCES = 3
# A caster's save DC exceeds its spell attack bonus by this much.
_BASE_SAVE_DC = 8
_DEFAULT_ATTACK_BONUS = "+5"
_MAX_TRAIT_TEXT_LENGTH, _MAX_NOTES = 600, 6


class SaveQueryBuilder:
    """Validates a parsed 5e `save` line and builds its `SaveQuery`."""

    def __init__(
        self, request: Request, parsed_save: ParsedSave, saver_factory: SaverFactory, scope: DiceScope
    ) -> None:
        self._request, self._parsed_save, self._saver_factory = request, parsed_save, saver_factory
        self._dc = parsed_save.dc or 0
        rule = parsed_save.rules.spell
        if options.CAST_LEVEL in request and rule is None:
            raise Refusal(
                "`level` is for a spell, as in `save fireball level=5 dc=15`.", options.CAST_LEVEL.name
            )
        try:
            spell = load_save_spell(rule, request[options.CAST_LEVEL], self._dc, scope) if rule else None
        except AttackSpellError:
            raise _build_attack_spell_error(request, parsed_save) from None
        self._spell = spell
        if parsed_save.dc is None:
            raise build_missing_dc_error(request)
        self._damage = _resolve_damage(parsed_save.damage, spell, scope)
        for name in parsed_save.standalone_types:
            if {part.type for part in self._damage} != {name}:
                raise Refusal(f"Not all of this damage is {name}. Name a target that has that defence.", name)
        if not self._damage and (
            option := next((candidate for candidate in options.DAMAGE_OPTIONS if candidate in request), None)
        ):
            raise Refusal(
                f"For {format_inline_code(option.name)} I need the damage, such as `8d6`.", option.name
            )
        self._ability = request[options.ABILITY] or (spell.save.ability if spell else "dex")
        self._is_halved = request[options.HALVED] or bool(
            spell and spell.save.half and options.HALVED not in request
        )
        self._tags = _collect_tags(request, spell)
        # Notes on why the line's `evasion` does not apply, as an ordered set.
        self._evasion_notes: dict[str, None] = {}
        self._scope = scope
        self._effect = spell.effect if spell else None
        if parsed_save.rules.condition and not self._effect:
            self._effect = load_condition(parsed_save.rules.condition.rule, scope)
        if request[options.REPEATED] and not (self._effect and has_repeated_save(self._effect)):
            self._effect = (self._effect or LastingEffect(Trait(""), frozenset()))._replace(
                repeats=frozenset({SaveRepeat.END_OF_TURN}), repeat_dc=self._dc, repeat_ability=self._ability
            )

    def build_query(self) -> SaveQuery:
        """Return the query. Raise `Refusal` if no target can be affected."""
        targets, explicit_count = self._saver_factory.targets, None
        target_count = self._parsed_save.resolve_target_count(sum(target.copies for target in targets))
        if len(targets) == 1:
            targets = [targets[0]._replace(copies=target_count)]
            explicit_count = target_count if target_count > 1 or options.TARGETS in self._request else None
        target_saves = list(map(self._build_target_save, targets))
        if not any(item.is_affected for item in target_saves):
            raise self._build_unaffected_error(target_saves)
        has_character = any(
            item.resolved_creature and item.resolved_creature.creature.is_character for item in targets
        )
        defeat_labels = (
            DROP_LABELS if has_character and not (self._spell and self._spell.is_lethal) else DEATH_LABELS
        )
        damage_text = format_damage(self._damage) if self._damage else ""
        footer, notes = (
            self._format_footer(target_saves, target_count, truncate_text(damage_text, 300)),
            self._list_notes(target_saves),
        )
        short_damage_text = truncate_text(damage_text, 20)
        subject = ", ".join(
            filter(None, (self._spell.name if self._spell else short_damage_text, f"DC {self._dc}"))
        )
        if len(target_saves) == 1:
            first_save = target_saves[0]
            subject += f" vs {prefix_count(target_count, first_save.name or first_save.saver.bonus_text)}"
        return SaveQuery(
            self._dc, self._damage, target_saves, explicit_count, defeat_labels, subject, footer, notes
        )

    def _build_target_save(self, target: Target) -> TargetSave:
        request, effect = self._request, self._effect
        save_labels = [f"against {name}" for name in effect.names] if effect else []
        saver = self._saver_factory.create_saver(target, self._ability, save_labels, self._tags)
        is_valid_target = not self._spell or saver.is_valid_target(self._spell.guard)
        is_immune = effect is not None and saver.is_immune_to(effect)
        duration = None
        is_timed = bool(self._spell and self._spell.effect) or request[options.REPEATED]
        if effect and is_timed and not is_immune and has_computable_duration(effect):
            ability = self._ability if options.ABILITY in request else effect.repeat_ability or self._ability
            repeat_saver = self._saver_factory.create_saver(target, ability, save_labels, self._tags, effect)
            duration = EffectDuration(effect, repeat_saver.throw if has_repeated_save(effect) else None)
        has_evasion = self._is_halved and RollEffect.EVASION in saver.throw.roll_effects
        if options.EVASION in request:
            has_evasion = request[options.EVASION] and self._check_evasion(saver)
        has_evasion |= request[options.HALF_ON_FAILURE]
        damage_multipliers = (
            (HALF, NO_DAMAGE) if has_evasion else (FULL, HALF if self._is_halved else NO_DAMAGE)
        )
        legendary_resistances = request[options.LEGENDARY_RESISTANCES]
        if legendary_resistances is None:
            legendary_resistances = (
                target.resolved_creature.creature.legendary_resistance if target.resolved_creature else 0
            )
            legendary_resistances = legendary_resistances or (
                _DEFAULT_LEGENDARY_RESISTANCES if self._parsed_save.has_legendary_keyword else None
            )
        if legendary_resistances is not None:
            self._saver_factory.refuse_single_use_modifier("the casts that Legendary Resistance takes")
        is_affected = is_valid_target and (bool(self._damage) or not is_immune)
        return TargetSave(saver, is_affected, damage_multipliers, legendary_resistances, duration)

    def _check_evasion(self, saver: Saver) -> bool:
        """Return whether the line's `evasion` applies to `saver`. If it does not, record the reason."""
        rule = RuleFinder(self._scope.catalog).get_rule(TRAITS, "Evasion")
        trait = load_save_trait(rule, self._scope)
        guards = [modifier.guard for modifier in trait.modifiers if modifier.word == RollEffect.EVASION]
        requirements = [describe_failure(guard, saver.context, SAVER_SUBJECTS) for guard in guards]
        # A success is assumed to halve explicit damage, unless the line says otherwise.
        if not self._is_halved and (self._spell or options.HALVED in self._request):
            requirements = ["a success takes half damage"]
        if not requirements or not all(requirements):
            return True
        self._is_halved |= not self._spell and options.HALVED not in self._request
        self._evasion_notes[format_inapplicable_note(rule.display_name, "this save", requirements)] = None
        return False

    def _build_unaffected_error(self, target_saves: Sequence[TargetSave]) -> Refusal:
        saver, lineup, spell = target_saves[0].saver, self._parsed_save.lineup, self._spell
        creature = saver.target.resolved_creature.creature if saver.target.resolved_creature else None
        reason = "is immune to it"
        if spell and creature and not saver.is_valid_target(spell.guard):
            reason = f"is no target for it ({creature.type})" if creature.type else "is no target for it"
        refusal = Refusal(
            f"{spell.name if spell else 'That'} does nothing here: {target_saves[0].name or 'it'} {reason}.",
            lineup,
        )
        if len(target_saves) > 1 or not lineup:
            return refusal
        bonus = saver.bonus_text.partition(" ")[0]
        query = self._parsed_save.build_query_without_targets().set_option(options.BONUS.name, bonus)
        if saver.target.copies > 1:
            query = query.set_option(options.TARGETS.name, str(saver.target.copies))
        return refusal.add_edits(query.to_suggestion("If it could be affected"))

    def _format_footer(self, target_saves: Sequence[TargetSave], target_count: int, damage_text: str) -> str:
        first_save, damage = target_saves[0], self._damage
        spell_title = self._spell.title if self._spell else ""
        condition = self._parsed_save.rules.condition
        if len(target_saves) > 1:
            save_text, target_parts = f"DC {self._dc} {self._ability.title()}, each with its own save", []
            if self._saver_factory.bonus:
                save_text = f"DC {self._dc} against {first_save.saver.bonus_text}"
            damage_multipliers = (
                (HALF, NO_DAMAGE)
                if self._request[options.HALF_ON_FAILURE]
                or (self._request[options.EVASION] and not self._evasion_notes)
                else (FULL, HALF if self._is_halved else NO_DAMAGE)
            )
            trait_descriptions = [self._describe_target_traits(target_save) for target_save in target_saves]
            traits = [
                f"{target_save.name}: {', '.join(descriptions)}"
                for target_save, descriptions in zip(target_saves, trait_descriptions, strict=True)
                if descriptions
            ]
        else:
            save_text, damage_multipliers = (
                f"DC {self._dc} against {first_save.saver.bonus_text}",
                first_save.damage_multipliers,
            )
            target = first_save.saver.target
            target_parts = (
                [prefix_count(target_count, first_save.name)]
                if first_save.name
                else [format_count(target_count, "target")]
                if target_count > 1
                else []
            )
            if damage and target.hit_points:
                target_parts.append(f"{target.hit_points} HP")
            traits = [
                *(target.resolved_creature.list_sources() if target.resolved_creature else ()),
                *self._describe_target_traits(first_save),
            ]
        rule_text = (
            _MULTIPLIER_DESCRIPTIONS[damage_multipliers]
            if damage
            else "5e: a natural 1 or 20 is nothing special"
        )
        has_evasion_option = options.EVASION in self._request or options.HALF_ON_FAILURE in self._request
        if damage and len(target_saves) == 1 and damage_multipliers[0] == HALF and not has_evasion_option:
            # The target's own Evasion is described with its traits.
            rule_text = ""
        if damage and damage_multipliers == (FULL, NO_DAMAGE) and not self._spell:
            rule_text += " (add `half` for half)"
        return join_footer(
            ": ".join(filter(None, (spell_title, damage_text))),
            save_text,
            f"or it is {_format_condition_name(condition.rule)}"
            if condition and (not first_save.duration or condition.rule.entry.origin != BUNDLED)
            else "",
            *self._saver_factory.describe_line_effects(first_save.saver),
            ", ".join(target_parts),
            rule_text,
            next(
                (
                    target_save.duration.describe_duration()
                    for target_save in target_saves
                    if target_save.duration
                ),
                "",
            ),
            truncate_text(join_footer(*traits), _MAX_TRAIT_TEXT_LENGTH),
            *self._saver_factory.sources,
            *describe_origins(*(part.roll for part in damage)),
            "one damage roll for all, separate saves" if damage and target_count > 1 else "",
        )

    def _describe_target_traits(self, target_save: TargetSave) -> list[str]:
        """Return footer text for the traits and defences that count in `target_save`."""
        if not target_save.is_affected:
            return ["cannot be affected"]
        target, descriptions = target_save.saver.target, list(target_save.saver.trait_descriptions)
        if target_save.legendary_resistances and not self._damage:
            descriptions.append(format_count(target_save.legendary_resistances, "Legendary Resistance"))
        if self._damage:
            sources = target.resolved_creature.list_sources() if target.resolved_creature else ()
            descriptions += (
                description
                for description in target.describe_defences(self._damage)
                if description not in sources
            )
        if self._effect and self._damage and target_save.saver.is_immune_to(self._effect):
            descriptions.append(f"immune to being {join_with_conjunction(sorted(self._effect.conditions))}")
        return descriptions

    def _list_notes(self, target_saves: Sequence[TargetSave]) -> list[str]:
        notes = [*self._evasion_notes, *(self._spell.notes if self._spell else ())]
        if self._request[ADV]:
            notes = [note for note in notes if "`adv`" not in note]
        magic_resistant_names = []
        for target_save in target_saves:
            saver, target = target_save.saver, target_save.saver.target
            traits = list_uncounted_traits(saver, has_evasion=target_save.damage_multipliers[0] == HALF)
            if target_save.legendary_resistances and len(target_saves) > 1:
                traits.append("Legendary Resistance")
            notes += target.list_untyped_damage_notes(self._damage)
            notes += target.list_omission_notes(traits)
            creature = saver.target.resolved_creature.creature if saver.target.resolved_creature else None
            if (
                creature
                and MAGIC_RESISTANCE in creature.traits
                and RollEffect.ADVANTAGE not in saver.throw.roll_effects
            ):
                magic_resistant_names.append(target_save.name)
        del notes[_MAX_NOTES:]
        if magic_resistant_names and options.MAGICAL not in self._request:
            verb = "has" if len(magic_resistant_names) == 1 else "have"
            notes.append(
                f"{join_with_limit(3, magic_resistant_names)} {verb} Magic Resistance: "
                f"add `magical` if this is magic."
            )
        return notes


def _collect_tags(request: Request, spell: SaveSpell | None) -> PartialSet:
    """Return the known tags of the effect that forces the save, from `spell` or else `request`."""
    if spell:
        return PartialSet.from_complete(spell.tags)
    if options.MAGICAL not in request:
        return PartialSet()
    tags = frozenset({"magical", "spell"})
    return PartialSet(present=tags) if request[options.MAGICAL] else PartialSet(absent=tags)


def _format_condition_name(rule: RuleEntry) -> str:
    return rule.base_name.lower() if rule.entry.origin == BUNDLED else rule.title


def _resolve_damage(damage_text: str, spell: SaveSpell | None, scope: DiceScope) -> Damage:
    """Return the damage in `damage_text`, which replaces that of `spell` and inherits its type."""
    spell_parts = spell.save.damage if spell else ()
    damage = parse_damage(damage_text, scope) if damage_text else spell_parts
    if len({part.type for part in spell_parts}) == 1:
        return tuple(part._replace(type=part.type or spell_parts[0].type) for part in damage)
    return damage


def build_missing_dc_error(request: Request) -> Refusal:
    """Return the `Refusal` for a `request` with no DC, suggesting a sweep over DCs."""
    refusal = Refusal("Give the DC of the save, as in `dc=15`.")
    query = request.build_query().set_option(options.DC.name, "10..20")
    return refusal.add_edits(query.to_suggestion("For each DC from 10 to 20"))


def _build_attack_spell_error(request: Request, parsed_save: ParsedSave) -> Refusal:
    """Return the `Refusal` of a spell attack, which offers `attack` for the same caster, slot and target."""
    spell, dc = parsed_save.rules.spell, parsed_save.dc
    assert spell is not None
    bonus = parsed_save.bonus or _DEFAULT_ATTACK_BONUS if dc is None else str(dc - _BASE_SAVE_DC)
    bonus = bonus if bonus[0] in "+-" else f"+{bonus}"
    kept_names = (RULES.name, options.CAST_LEVEL.name, HP.name)
    query = BoundQuery("attack").append_terms(f"{bonus} {spell.text}")
    for binding in request.bound_options:
        if binding.name in kept_names:
            query = query.set_option(binding.name, binding.text)
    if parsed_save.lineup:
        query = query.set_option(TARGET.name, parsed_save.lineup)
    description = f"With {bonus} to hit" + ("" if dc is None else f", as a caster with DC {dc} has")
    refusal = Refusal(f"{spell.rule.entry.name} is an attack roll, so ask `attack` about it.", spell.text)
    return refusal.add_edits(query.to_suggestion(description))
