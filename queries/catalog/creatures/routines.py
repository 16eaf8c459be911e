"""Building the engine's attack routine from parsed attacks, and describing a routine as text."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from oddsmith.engine.combat.attacks import Routine
from oddsmith.engine.dice.nodes import Node
from oddsmith.engine.rules.actions import DEFAULT_ATTACK_OPTIONS, Attack, AttackOptions
from oddsmith.engine.rules.damage import DAMAGE_TYPES, has_dice
from oddsmith.queries.catalog.creatures.attack_parser import (
    ATTACK_ROLL_OPTIONS,
    KIND_TAGS,
    MAGICAL,
    TAG_OPTIONS,
    AttackParser,
    ParsedAttack,
    ParsedOption,
    ParsedRound,
    apply_attack_options,
    check_attack_count,
)
from oddsmith.queries.catalog.creatures.attack_parser import MAX_ATTACKS as MAX_ATTACKS
from oddsmith.queries.catalog.creatures.damage import format_damage, format_dice, parse_damage, parse_roll
from oddsmith.queries.catalog.creatures.operands import OperandKind, strip_d20
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.name_index import NameIndex
from oddsmith.queries.parsing.options import Arguments
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code, join_with_conjunction
from oddsmith.queries.responses.spans import TextEdit, merge_spans

_D20_NOTATIONS = {"2d20kh1": "adv d20", "2d20kl1": "dis d20"}


class SavedRoutine(NamedTuple):
    """A creature's `attacks`, with the tags that keywords such as `ranged` give each attack."""

    routine: Routine
    tags: Sequence[frozenset[str]]


def parse_saved_routine(text: str, scope: DiceScope) -> SavedRoutine:
    """Parse `text`, the value of a creature's `attacks`.

    An option of `TAG_OPTIONS` applies to the attacks in its clause. Any other applies to every attack.
    """
    # A die that was saved as `sword` keeps its meaning.
    options = [
        *ATTACK_ROLL_OPTIONS,
        *(option for option in TAG_OPTIONS if not scope.catalog.is_saved(option.name)),
    ]
    option_names = [option.name for option in options]
    tokens, vocabulary, _ = NameIndex(scope.catalog).normalize_line(
        text, "routines", option_names=option_names
    )
    parsed = ParsedRound(tokens, options, vocabulary, scope, is_stored=True)
    for operand in parsed.operands:
        if operand.kind is OperandKind.WORDS:
            raise Arguments("", ATTACK_ROLL_OPTIONS).build_unexpected_word_error(
                operand.text, [*scope.list_names(), *DAMAGE_TYPES], operand.span
            )
    attacks = AttackParser(parsed.operands, is_stored=True).attacks
    for attack in attacks:
        require_damage(attack)
    counted_attacks = tuple((build_attack(attack, scope), attack.count) for attack in attacks)
    routine = validate_routine(
        Routine(counted_attacks, apply_attack_options(DEFAULT_ATTACK_OPTIONS, parsed.options, scope))
    )
    return SavedRoutine(routine, _assign_tags(attacks, parsed.options))


def _assign_tags(attacks: Sequence[ParsedAttack], options: Sequence[ParsedOption]) -> list[frozenset[str]]:
    """Return the tags of each of `attacks`. An option in a clause of its own is the preceding attack's."""
    clauses = [attack.operands[0].clause for attack in attacks]
    tags = [frozenset[str]() for _ in attacks]
    for option in options:
        if option.option not in TAG_OPTIONS or not option.value:
            continue
        added = {"magical"} if option.option is MAGICAL else KIND_TAGS[option.option].present - {"weapon"}
        owner_clause = max((clause for clause in clauses if clause <= option.clause), default=clauses[0])
        tags = [
            attack_tags | added if clause == owner_clause else attack_tags
            for attack_tags, clause in zip(tags, clauses, strict=True)
        ]
    return tags


def build_attack(parsed: ParsedAttack, scope: DiceScope) -> Attack:
    """Return the attack for `parsed`: its bonus, and its damage if it has any."""
    return Attack(
        parse_attack_bonus(parsed, scope), parse_damage(parsed.damage_text, scope) if parsed.damage else ()
    )


def parse_attack_bonus(parsed: ParsedAttack, scope: DiceScope) -> Node:
    """Return the bonus to hit of `parsed`. Raise `Refusal` if it has none."""
    if not parsed.operands:
        raise Refusal("Give an attack: its bonus and then its damage, such as `+5 1d8+3`.")
    if not parsed.bonus:
        damage, (*dice, last) = parsed.damage_text, parsed.damage
        refusal = Refusal(
            f"An attack starts with its bonus to hit, as in {format_inline_code(f'+5 {damage}')}.", damage
        )
        span = merge_spans(operand.span for operand in parsed.damage)
        if parsed.name:
            refusal.add_edits(TextEdit.insert_before(span, "+5", "With +5 to hit"))
        if dice and last.is_signed:
            swapped = " ".join(operand.text for operand in (last, *dice))
            refusal.add_edits(TextEdit(span, swapped, f"{last.text} to hit"))
        first = parsed.damage[0]
        for notation, replacement in _D20_NOTATIONS.items():
            if first.text.lower().startswith(notation):
                refusal.add_edits(TextEdit(first.span, replacement + first.text[len(notation) :]))
        raise refusal
    return parse_roll(strip_d20(parsed.bonus_text), scope)


def require_damage(parsed: ParsedAttack) -> None:
    """Raise `Refusal` if `parsed` has a bonus but no damage."""
    if parsed.bonus and not parsed.damage:
        bonus = parsed.bonus_text
        raise Refusal(
            f"After the bonus comes the damage, as in {format_inline_code(f'{bonus} 1d8+3')}.", bonus
        )


def validate_routine(routine: Routine) -> Routine:
    """Return `routine`. Raise `Refusal` if it has too many attacks or its options cannot apply."""
    check_attack_count(sum(count for _, count in routine.attacks))
    if routine.options.savage and not any(
        has_dice(part.roll) for attack, _ in routine.attacks for part in attack.damage
    ):
        raise Refusal("`savage` rolls the weapon's dice twice, and this damage has no dice.", "savage")
    return routine


def iter_routine_rolls(routine: Routine) -> Iterator[Node]:
    """Yield every bonus and damage expression of `routine`."""
    for attack, _ in routine.attacks:
        yield attack.bonus
        attack_options = routine.get_options(attack)
        yield from (
            part.roll
            for part in (
                *attack.damage,
                *attack_options.once,
                *attack_options.on_critical,
                *attack_options.persistent,
                *attack_options.splash,
            )
        )


def format_signed_bonus(bonus: Node) -> str:
    """Return `bonus` as text with a leading sign."""
    text = format_dice(bonus)
    return text if text.startswith("-") else f"+{text}"


def prefix_count(count: int, text: str) -> str:
    """Return `text`, prefixed as in `2× ` if `count` is greater than 1."""
    return f"{count}× {text}" if count > 1 else text


def describe_routine(routine: Routine) -> str:
    """Describe each attack of `routine` with its own options, and then the shared options."""
    phrases_by_attack = [_describe_roll_options(routine.get_options(attack)) for attack, _ in routine.attacks]
    shared = [
        phrase
        for phrase in phrases_by_attack[0]
        if all(phrase in attack_phrases for attack_phrases in phrases_by_attack)
    ]
    attacks = ", then ".join(
        prefix_count(
            count, _describe_attack(attack, [phrase for phrase in attack_phrases if phrase not in shared])
        )
        for (attack, count), attack_phrases in zip(routine.attacks, phrases_by_attack, strict=True)
    )
    if shared and sum(count for _, count in routine.attacks) > 1:
        shared = [f"{join_with_conjunction(shared)} on every attack"]
    turn_phrases = (
        phrase
        for attack, _ in routine.attacks
        for phrase in _describe_turn_options(routine.get_options(attack))
    )
    return ", ".join([attacks, *shared, *dict.fromkeys(turn_phrases)])


def describe_d20_count(d20_count: int) -> str:
    """Return the phrase for the signed `d20_count`, such as "advantage" for 2, or "" for 1."""
    return {1: "", 2: "advantage", 3: "best of three d20", -2: "disadvantage"}[d20_count]


def describe_attack_options(attack_options: AttackOptions) -> list[str]:
    """Return a phrase for each of `attack_options` that differs from its default."""
    return [*_describe_roll_options(attack_options), *_describe_turn_options(attack_options)]


def _describe_attack(attack: Attack, options: Sequence[str]) -> str:
    description = f"{format_signed_bonus(attack.bonus)} to hit"
    if attack.damage:
        description += f" for {format_damage(attack.damage)}"
    return f"{description} ({', '.join(options)})" if options else description


def _describe_roll_options(attack_options: AttackOptions) -> list[str]:
    phrases = (
        describe_d20_count(attack_options.roll.dice),
        "one natural 1 rerolled" if attack_options.roll.lucky else "",
        f"critical on {attack_options.roll.critical}–20" if attack_options.roll.critical < 20 else "",
        f"{attack_options.graze} damage for a miss" if attack_options.graze else "",
        f"{format_damage(attack_options.on_critical)} more for a critical"
        if attack_options.on_critical
        else "",
        f"deadly d{attack_options.deadly}" if attack_options.deadly else "",
        f"fatal d{attack_options.fatal}" if attack_options.fatal else "",
        f"{format_damage(attack_options.persistent)} persistent" if attack_options.persistent else "",
        f"{format_damage(attack_options.splash)} splash (also on a failure, never doubled)"
        if attack_options.splash
        else "",
    )
    return list(filter(None, phrases))


def _describe_turn_options(attack_options: AttackOptions) -> list[str]:
    phrases = (
        f"{format_damage(attack_options.once)} on the first hit" if attack_options.once else "",
        "the first hit rolls its first dice twice and takes the better" if attack_options.savage else "",
    )
    return list(filter(None, phrases))
