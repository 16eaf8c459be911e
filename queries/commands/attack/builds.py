"""Resolution of a parsed `attack` line into matchups: the builds that it compares, and their targets."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from oddsmith.config.entries import BUNDLED
from oddsmith.engine.combat.attacks import Routine, get_multiple_attack_penalty
from oddsmith.engine.dice.evaluate import Evaluator
from oddsmith.engine.dice.nodes import Number
from oddsmith.engine.limits import check_limit
from oddsmith.engine.rules.actions import DEFAULT_ATTACK_OPTIONS, Attack, AttackOptions
from oddsmith.engine.rules.damage import DamagePart, add_attack_bonus, add_hit_damage, find_flat_bonus
from oddsmith.engine.rules.enums import Timing
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.creatures.attack_parser import (
    ADV,
    CRIT,
    ELVEN,
    GRAZE,
    LUCKY,
    SAVAGE,
    TURN_OPTIONS,
    MergedOptions,
    ParsedAttack,
    ParsedOption,
    ParsedRound,
    build_rule_option,
    iter_parsed_options,
)
from oddsmith.queries.catalog.creatures.classes import FEATURES
from oddsmith.queries.catalog.creatures.lineups import LineupResolver, Member
from oddsmith.queries.catalog.creatures.operands import Operand
from oddsmith.queries.catalog.creatures.resolved_creature import ResolvedCreature
from oddsmith.queries.catalog.creatures.routines import (
    describe_routine,
    prefix_count,
    require_damage,
    validate_routine,
)
from oddsmith.queries.catalog.creatures.rule_entries import RuleEntry, RuleFinder
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.game_settings import GAME, PATHFINDER, RULES, Ruleset, resolve_ruleset
from oddsmith.queries.catalog.name_index import mark_creature_names
from oddsmith.queries.catalog.rules.fields import TRAITS, WEAPONS, resolve_rule_reference
from oddsmith.queries.catalog.schema import Field
from oddsmith.queries.command import Request
from oddsmith.queries.commands.attack.base_attacks import (
    BaseAttack,
    NumericOptions,
    RuleLoader,
    collect_creature_attacks,
    resolve_parsed_attack,
)
from oddsmith.queries.commands.attack.options import (
    AC,
    AGILE,
    CRITSMITE,
    GWF,
    GWM,
    MAP,
    MASTERY,
    NICK,
    ONCRIT,
    PATHFINDER_OPTIONS,
    PERSISTENT,
    POWER_FEATS,
    SHARPSHOOTER,
    SMITE,
    SNEAK,
    SPLASH,
    WEAPON_CRIT,
)
from oddsmith.queries.commands.attack.parser import (
    ParsedLine,
    get_selected_attack,
    join_creature_names,
    remove_options,
)
from oddsmith.queries.commands.attack.query import AttackMatchup, Build
from oddsmith.queries.commands.attack.rules import OptionApplier
from oddsmith.queries.commands.shared.targets import (
    HP,
    RESIST,
    TARGET,
    VULNERABLE,
    Target,
    get_single_name,
    parse_target,
    parse_targets,
    reject_partial_resistance,
)
from oddsmith.queries.commands.shared.trait_presenter import format_omission_notes, list_attacker_omissions
from oddsmith.queries.parsing.options import Option
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code, join_with_conjunction
from oddsmith.queries.responses.spans import TextEdit


def _extract_shared_style(
    attacks: Sequence[tuple[Attack, int]],
) -> tuple[tuple[tuple[Attack, int], ...], AttackOptions]:
    """Return `attacks` with equivalent adjacent attacks merged, and the style of the first attack.

    That style becomes the routine's default, so it is removed from every attack that has it.
    """
    shared_style = attacks[0][0].options or DEFAULT_ATTACK_OPTIONS
    merged_attacks: list[tuple[Attack, int]] = []
    for attack, count in attacks:
        style = attack.options or DEFAULT_ATTACK_OPTIONS
        attack = attack._replace(options=None if style == shared_style else style)
        depends_on_attacker = style.once or style.savage or style.changes_later_rolls
        if (
            merged_attacks
            and not depends_on_attacker
            and merged_attacks[-1][0]._replace(attacker=attack.attacker) == attack
        ):
            count += merged_attacks.pop()[1]
        merged_attacks.append((attack, count))
    return tuple(merged_attacks), shared_style


_MAX_DESCRIBED_CREATURE_KINDS = 2


class AttackWithOptions(NamedTuple):
    """A base attack and the options that apply to it."""

    base_attack: BaseAttack
    options: Sequence[ParsedOption]
    # The index of its comma-separated clause.
    clause: int = 0


class BuildFactory(NamedTuple):
    """Creates the builds of one side of a line against one target."""

    rule_loader: RuleLoader
    ruleset: Ruleset
    target: Target
    scope: DiceScope

    def create_build(self, input_attacks: Sequence[AttackWithOptions]) -> Build:
        """Return the build that results from applying the options of `input_attacks`."""
        options = [option for item in input_attacks for option in item.options]
        attacks = [self._add_fighting_style(self._add_weapon_mastery(item)) for item in input_attacks]
        build = self._assemble_build(attacks)
        option_specs = [option.option for option in options]
        styles = (build.routine.get_options(attack) for attack, _ in build.routine.attacks)
        if (
            ELVEN in option_specs
            and ADV not in option_specs
            and any(style.changes_later_rolls for style in styles)
        ):
            # With another source of advantage, Elven Accuracy applies only once that source does.
            conditional_attacks = [
                item._replace(options=[*item.options, ParsedOption(ADV, False, 0, 0, "")]) for item in attacks
            ]
            build = self._assemble_build(conditional_attacks)
            build = build._replace(
                explanations=[*build.explanations, "Elven Accuracy: three d20 once it has advantage"]
            )
        return build._replace(
            options=list(
                dict.fromkeys(item.canonical_text.lower() for item in options if item.value is not False)
            ),
            base_attacks=tuple(
                (item.base_attack.attack, item.base_attack.attack_count) for item in input_attacks
            ),
        )

    def _assemble_build(self, configured_attacks: Sequence[AttackWithOptions]) -> Build:
        applier = OptionApplier(self.rule_loader, self.ruleset, self.target, self.scope)
        explanations = applier.explanations
        explanations |= dict.fromkeys(
            item.base_attack.explanation for item in configured_attacks if item.base_attack.explanation
        )
        configured_attacks = [
            *_add_nick_attack(configured_attacks, explanations),
            *filter(self._is_repeated_by_extra_action, configured_attacks),
        ]
        configured_attacks.sort(key=lambda item: item.base_attack.attack.attacker)
        attacks = [
            (applier.apply_options(*item), item.base_attack.attack_count) for item in configured_attacks
        ]
        if self.ruleset.is_pathfinder:
            attacks = list(_apply_multiple_attack_penalty(attacks, configured_attacks, explanations))
        notes = applier.finalize_notes()
        if len({attack.options.persistent for attack, _ in attacks if attack.options} - {()}) > 1:
            raise Refusal("I can follow one kind of persistent damage at a time.", "persistent")
        routine = validate_routine(Routine(*_extract_shared_style(attacks)))
        creature_by_attacker = {
            item.base_attack.attack.attacker: item.base_attack.resolved_creature
            for item in configured_attacks
        }
        creature_by_name = {
            resolved_creature.name: resolved_creature
            for resolved_creature in creature_by_attacker.values()
            if resolved_creature
        }
        notes += format_omission_notes("this attack", applier.omitted_rules.get("", ()))
        if creature_by_name:
            notes += list_attacker_omissions(list(creature_by_name.values()), routine, applier.omitted_rules)
            name, description = _describe_attackers(
                attacks,
                [
                    resolved_creature.name
                    for resolved_creature in creature_by_attacker.values()
                    if resolved_creature
                ],
            )
        else:
            names = (item.base_attack.rule.name for item in configured_attacks if item.base_attack.rule)
            name, description = ", ".join(dict.fromkeys(names)), describe_routine(routine)
        build = Build(
            routine,
            description,
            list(creature_by_name.values()),
            name,
            (),
            list(explanations),
            notes,
            applier.alternatives,
        )
        return build._replace(counted_target_traits=frozenset(applier.counted_target_traits))

    def _is_repeated_by_extra_action(self, configured_attack: AttackWithOptions) -> bool:
        """Return whether a rule such as Action Surge gives a second action for `configured_attack`."""
        base_attack, options, clause = configured_attack
        if base_attack.action and base_attack.action.when is Timing.BONUS:
            return False
        return any(
            option.rule
            and self.rule_loader.load_rule(
                option.rule, base_attack.infer_attacker_stats(clause)
            ).grants_extra_action
            for option in options
        )

    def _add_fighting_style(self, configured_attack: AttackWithOptions) -> AttackWithOptions:
        """Return `configured_attack` with the feat for `gwf` added to its options, if it has `gwf`."""
        if not MergedOptions(configured_attack.options)[GWF]:
            return configured_attack
        gwf_option = next(option for option in configured_attack.options if option.option is GWF)
        feat = RuleFinder(self.scope.catalog).get_rule(FEATURES, "Great Weapon Fighting")
        return configured_attack._replace(
            options=[*configured_attack.options, build_rule_option(feat, gwf_option)]
        )

    def _add_weapon_mastery(self, configured_attack: AttackWithOptions) -> AttackWithOptions:
        """Return `configured_attack` with its weapon's mastery added to its options, if it has `mastery`."""
        mastery_option = next(
            (
                candidate
                for candidate in configured_attack.options
                if candidate.option is MASTERY and candidate.value
            ),
            None,
        )
        weapon = configured_attack.base_attack.rule
        if mastery_option is None or configured_attack.base_attack.resolved_creature:
            return configured_attack
        if weapon is None or weapon.section != WEAPONS or not weapon.has_key("mastery"):
            raise Refusal(
                "`mastery` needs a weapon's name. Or name the mastery, such as `vex`.", MASTERY.name
            )
        name = Field(weapon.entry.data, (WEAPONS, weapon.name)).decode_mapping()["mastery"]
        trait = str(resolve_rule_reference(TRAITS, name, self.scope.catalog).path[-1])
        mastery: RuleEntry = RuleFinder(self.scope.catalog).get_rule(TRAITS, trait)
        option = (
            mastery_option._replace(option=NICK)
            if trait.lower() == NICK.name
            else build_rule_option(mastery, mastery_option)
        )
        return configured_attack._replace(options=[*configured_attack.options, option])


def _add_nick_attack(
    attacks: Sequence[AttackWithOptions], explanations: dict[str, None]
) -> Sequence[AttackWithOptions]:
    """Return `attacks` plus Nick's extra attack, unless they already include a second attack."""
    if not any(MergedOptions(configured_attack.options)[NICK] for configured_attack in attacks):
        return attacks
    if len(attacks) > 1:
        explanations["Nick (2024): its attack is among these, as given"] = None
        return attacks
    (only_attack,) = attacks
    attack = only_attack.base_attack.attack
    if modifier := max(find_flat_bonus(attack.damage) or 0, 0):
        attack = attack._replace(damage=add_hit_damage(attack.damage, (DamagePart(Number(-modifier)),)))
    explanations["Nick (2024), or an off hand: one more attack, with no flat bonus to damage"] = None
    return [
        only_attack,
        only_attack._replace(base_attack=only_attack.base_attack._replace(attack=attack, attack_count=1)),
    ]


def _apply_multiple_attack_penalty(
    attacks: Sequence[tuple[Attack, int]],
    configured_attacks: Sequence[AttackWithOptions],
    explanations: dict[str, None],
) -> Iterator[tuple[Attack, int]]:
    """Yield each of `attacks` singly, with the multiple attack penalty applied.

    A bonus in the line is assumed to include its penalty already, unless `map` is given.
    """
    earlier_count = 0
    for (attack, count), configured_attack in zip(attacks, configured_attacks, strict=True):
        option_values = MergedOptions(configured_attack.options)
        is_agile = option_values[AGILE]
        included_penalty = 0 if option_values[MAP] else get_multiple_attack_penalty(earlier_count, is_agile)
        for index in range(earlier_count, earlier_count + count):
            penalty = (
                0
                if option_values[MAP] is False
                else get_multiple_attack_penalty(index, is_agile) - included_penalty
            )
            if penalty:
                second_penalty, third_penalty = (
                    get_multiple_attack_penalty(attack_index, is_agile) for attack_index in (1, 2)
                )
                explanations[f"multiple attack penalty: -{second_penalty}, then -{third_penalty}"] = None
            yield attack._replace(bonus=add_attack_bonus(attack.bonus, Number(-penalty))), 1
        if earlier_count and not option_values[MAP]:
            explanations["each bonus that was typed stays as typed"] = None
        earlier_count += count


def _describe_attackers(attacks: Sequence[tuple[Attack, int]], names: Sequence[str]) -> tuple[str, str]:
    """Return a name for the attackers, and a description that lists `attacks` if there are few kinds.

    `names` has one entry for each attacker.
    """
    turns = [list(turn) for _, turn in groupby(attacks, key=lambda pair: pair[0].attacker)]
    groups = [list(group) for _, group in groupby(zip(names, turns, strict=True), key=lambda pair: pair[0])]
    group_names = [prefix_count(len(group), group[0][0]) for group in groups]
    if len(groups) > _MAX_DESCRIBED_CREATURE_KINDS:
        return join_with_conjunction(
            group_names
        ), f"the usual attacks of {join_with_conjunction(group_names)}, in that order"
    descriptions = (describe_routine(Routine(*_extract_shared_style(group[0][1]))) for group in groups)
    return join_with_conjunction(group_names), "; ".join(
        f"{name}'s {turn}" for name, turn in zip(group_names, descriptions, strict=True)
    )


_MAX_TARGETS = 12


def _parse_members(names: str, catalog: Catalog) -> list[Member]:
    """Parse `names` as creatures and saved groups, where a bare number is a level."""
    return LineupResolver(catalog, "level").parse_members(mark_creature_names(names, catalog))


def _resolve_targets(
    names: Sequence[Operand], options: Sequence[ParsedOption], scope: DiceScope
) -> list[Target]:
    """Return the target given by `names` and `options`, or one for each member of a saved group."""
    name = get_single_name(names)
    option_values = MergedOptions(options)
    group_name = name or option_values[TARGET]
    if group_name and not (name and TARGET in option_values) and scope.catalog.find("groups", group_name):
        other_options = MergedOptions(option for option in options if option.option is not TARGET)
        targets, _ = parse_targets(group_name, other_options, scope)
        check_limit(len(targets), _MAX_TARGETS, "different targets")
        return targets
    target = parse_target(option_values, name, scope)
    if target.resolved_creature and target.copies > 1:
        span = names[0].span if names else next(option.span for option in options if option.option is TARGET)
        raise Refusal("`attack` has one target. For a whole fight, use `encounter`.", group_name).add_edits(
            TextEdit(span, target.resolved_creature.name.lower(), "One of them")
        )
    return [target]


_5E_ONLY_OPTIONS = frozenset(
    (
        ELVEN,
        LUCKY,
        CRIT,
        SAVAGE,
        GRAZE,
        RESIST,
        VULNERABLE,
        SMITE,
        CRITSMITE,
        WEAPON_CRIT,
        GWF,
        *POWER_FEATS,
        MASTERY,
        NICK,
    )
)
_FEAT_NAMES = {GWM.name: "Great Weapon Master", SHARPSHOOTER.name: "Sharpshooter"}


def _resolve_ruleset(
    options: Sequence[ParsedOption],
    rules: Sequence[RuleEntry],
    creatures: Sequence[ResolvedCreature | None],
    request: Request,
) -> Ruleset:
    """Return the game and edition for the line, and raise `Refusal` for anything from the other game.

    A Pathfinder option such as `agile` selects that game. `rules` are those whose numbers the line relies on.
    """
    edition_options = iter_parsed_options(request, [RULES], 0)
    option_values = MergedOptions(
        [*(option for option in options if option.option is GAME), *edition_options]
    )
    ruleset = resolve_ruleset(option_values, request.catalog)
    pathfinder_option_name = next(
        (option.option.name for option in options if option.option in PATHFINDER_OPTIONS), ""
    )
    if pathfinder_option_name and not ruleset.is_pathfinder:
        if GAME in option_values or RULES in option_values:
            raise Refusal(
                f"{format_inline_code(pathfinder_option_name)} "
                f"is a Pathfinder rule, so it has no place in 5e.",
                pathfinder_option_name,
            )
        ruleset = ruleset._replace(game=PATHFINDER)
    if ruleset.is_pathfinder and (refusal := _find_5e_only_error(options, rules, creatures)):
        if GAME not in option_values and not pathfinder_option_name:
            refusal.message += " The server plays Pathfinder: add `5e` to ask about that game."
            refusal.add_edits(TextEdit.insert_before(request.tokens[0].span, "5e", "By 5e rules"))
        raise refusal
    return ruleset


def _find_5e_only_error(
    options: Sequence[ParsedOption], rules: Sequence[RuleEntry], creatures: Sequence[ResolvedCreature | None]
) -> Refusal | None:
    for name in (option.option.name for option in options if option.option in _5E_ONLY_OPTIONS):
        return Refusal(f"{format_inline_code(name)} is a 5e rule, so it has no place with `game=pf2e`.", name)
    for name in (rule.name for rule in rules if rule.entry.origin == BUNDLED):
        message = (
            f"I know only 5e's {name}. With `game=pf2e`, type its numbers and traits, such as `deadly d8`."
        )
        spans = (option.span for option in options if option.rule and option.rule.name == name)
        return Refusal(message, name).add_edits(*(TextEdit(span, "", f"Without {name}") for span in spans))
    for resolved_creature in filter(None, creatures):
        return Refusal(
            f"{resolved_creature.name} has 5e numbers. With `game=pf2e`, type the attacks, `ac=` and `hp=`."
        )
    return None


def _expand_power_feats(
    sides: Sequence[Sequence[AttackWithOptions]], request: Request, notes: list[str]
) -> list[tuple[int, Sequence[AttackWithOptions]]]:
    """Return each build with the index of its side in `sides`, appending explanations to `notes`.

    A single side with a -5/+10 feat expands to two builds: without the feat and with it. `gwm` means this
    unless the line itself asks for the 2024 feat, which has no trade-off to compare.
    """
    feats = [
        option for side in sides for attack in side for option in attack.options if _is_power_feat(option)
    ]
    if not feats:
        return list(enumerate(sides))
    is_gwm, rule_finder = feats[0].option is GWM, RuleFinder(request.catalog)
    requested_edition = request[RULES]
    edition = "2024" if requested_edition == "2024" else "2014"
    sharpshooter_options = [feat for feat in feats if feat.option is SHARPSHOOTER]
    if edition == "2024" and sharpshooter_options:
        raise Refusal(
            "The 2024 Sharpshooter changes neither the bonus to hit nor the damage.", "sharpshooter"
        ).add_edits(remove_options(request.build_query(), sharpshooter_options).to_suggestion("Without it"))

    def apply_feats(side: Sequence[AttackWithOptions], *, uses_feat: bool) -> list[AttackWithOptions]:
        """Return `side` with its power feat options resolved to rules if `uses_feat`, or else removed."""

        def replace_feat_options(attack: AttackWithOptions) -> list[ParsedOption]:
            """Return the options of `attack` with each power feat resolved or removed."""
            feat_options = [
                build_rule_option(
                    rule_finder.get_rule(FEATURES, f"{_FEAT_NAMES[option.option.name]} ({edition})"), option
                )
                for option in attack.options
                if uses_feat and _is_power_feat(option)
            ]
            return [*(option for option in attack.options if not _is_power_feat(option)), *feat_options]

        return [attack._replace(options=replace_feat_options(attack)) for attack in side]

    if is_gwm:
        notes.append("The feat's bonus attack after a critical or a kill is not counted.")
    if requested_edition is None and is_gwm:
        request.add_alternative(
            TextEdit(feats[0].span, f"{feats[0].span.text} rules=2024", "With the 2024 feat")
        )
    elif requested_edition is None:
        notes.append("The 2024 Sharpshooter has no -5/+10: with it, the attack is as typed.")
    builds = [(side_index, apply_feats(side, uses_feat=True)) for side_index, side in enumerate(sides)]
    if len(sides) == 1 and edition == "2014":
        return [(0, apply_feats(sides[0], uses_feat=False)), *builds]
    return list(builds)


def _is_power_feat(option: ParsedOption) -> bool:
    return option.option in POWER_FEATS and option.value is True


_OPTIONS_REQUIRING_DAMAGE: tuple[Option[object], ...] = (
    *(HP, RESIST, VULNERABLE, GRAZE, *TURN_OPTIONS),
    *(SNEAK, SMITE, ONCRIT, CRITSMITE, *POWER_FEATS, PERSISTENT, SPLASH),
)


class MatchupResolver:
    """Resolves the parsed `line` of `request` into matchups. Names resolve in `scope`."""

    def __init__(self, request: Request, line: ParsedLine, scope: DiceScope) -> None:
        self._request, self._line, self._scope, self._sides = request, line, scope, line.sides
        all_sides = [*line.sides, *filter(None, [line.target_side])]
        self._options = [option for side in all_sides for option in side.options]
        self._numeric_options = NumericOptions(all_sides)
        self._notes = line.notes

    def resolve_matchups(self) -> list[AttackMatchup]:
        """Return a matchup for each target. Only a party yields more than one."""
        line, parsed_attacks = self._line, self._line.attacks
        rule_loaders = [RuleLoader(side, self._numeric_options, self._scope) for side in self._sides]
        base_attacks = list(
            map(self._resolve_base_attacks, self._sides, parsed_attacks, rule_loaders, strict=False)
        )
        option_values = MergedOptions(line.shared_options)
        targets = _resolve_targets(line.target_names, line.shared_options, self._scope)
        for side in self._sides:
            reject_partial_resistance(side.operands, option_values)
        creatures = [
            *(target.resolved_creature for target in targets),
            *(item[0].resolved_creature for item in base_attacks),
        ]
        rules = [option.rule for option in self._options if option.rule]
        rules += (
            item.rule for attacks in base_attacks for item in attacks if item.rule and item.has_named_dice
        )
        ruleset = _resolve_ruleset(self._options, rules, creatures, self._request)
        configured_attacks = [
            [AttackWithOptions(attack, *scope) for attack, scope in zip(attacks, scopes, strict=True)]
            for attacks, scopes in zip(base_attacks, line.assign_options(base_attacks), strict=True)
        ]
        variants = _expand_power_feats(configured_attacks, self._request, self._notes)
        matchups = []
        for target in targets:
            creature = target.resolved_creature.creature if target.resolved_creature else None
            factories = [
                BuildFactory(rule_loader, ruleset, target, self._scope) for rule_loader in rule_loaders
            ]
            builds = [factories[side].create_build(attacks) for side, attacks in variants]
            armor_class = option_values[AC] if AC in option_values or not creature else creature.armor_class
            notes = dict.fromkeys([*(note for build in builds for note in build.notes), *self._notes])
            matchups.append(
                AttackMatchup(builds, armor_class, target, ruleset.is_pathfinder, list(filter(None, notes)))
            )
        self._validate_matchups(matchups, [attack for attacks in parsed_attacks for attack in attacks])
        return matchups

    def _validate_matchups(
        self, matchups: Sequence[AttackMatchup], parsed_attacks: Sequence[ParsedAttack]
    ) -> None:
        """Reject unused options and missing damage in `matchups`, and report the builds' alternatives."""
        if unused := self._numeric_options.find_unused():
            raise Refusal(
                f"Nothing here depends on {format_inline_code(unused.canonical_text)}.", unused.option.name
            ).add_edits(remove_options(self._request.build_query(), [unused]).to_suggestion("Without it"))
        builds = matchups[0].builds
        if len(matchups) > 1 and len(builds) > 1:
            raise Refusal("Weigh builds against one target at a time, or one build against a party.")
        styles = (
            build.routine.get_options(attack) for build in builds for attack, _ in build.routine.attacks
        )
        needs_damage = any(style.changes_later_rolls or style.once for style in styles) or len(matchups) > 1
        if (
            matchups[0].has_damage
            or needs_damage
            or any(option.option in _OPTIONS_REQUIRING_DAMAGE for option in self._options)
        ):
            for attack in parsed_attacks:
                require_damage(attack)
        for alternative in (alternative for build in builds for alternative in build.alternatives):
            self._request.add_alternative(alternative)

    def _resolve_base_attacks(
        self, side: ParsedRound, parsed_attacks: Sequence[ParsedAttack], rule_loader: RuleLoader
    ) -> list[BaseAttack]:
        if parsed_attacks:
            return [
                resolve_parsed_attack(parsed_attack, rule_loader, self._scope)
                for parsed_attack in parsed_attacks
            ]
        members = _parse_members(join_creature_names(side), self._scope.catalog)
        base_attacks, unarmed_names = collect_creature_attacks(
            members, get_selected_attack(side), self._scope, Evaluator(self._request.budget)
        )
        if unarmed_names:
            self._notes.append(
                f"Left out, with no attack roll to make every turn: {join_with_conjunction(unarmed_names)}."
            )
        return base_attacks
