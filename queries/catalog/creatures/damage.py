"""Parsing and formatting damage: dice or a range such as `3-5`, each followed by its type."""

import re
from collections.abc import Iterable

import numpy as np

from oddsmith.engine.dice.nodes import (
    Labelled,
    Named,
    Node,
    Pool,
    Sum,
    Unary,
    get_children,
    is_condition,
    walk_tree,
)
from oddsmith.engine.probability.distribution import Distribution
from oddsmith.engine.rules.damage import DAMAGE_TYPES, UNTYPED, Damage, DamagePart, Defences, has_dice
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.parsing.notation.formatter import format_expression
from oddsmith.queries.parsing.tokenizer import mask_nested_text
from oddsmith.queries.responses.answer import Table
from oddsmith.queries.responses.distributions import select_table_outcomes
from oddsmith.queries.responses.errors import Refusal, find_closest_match
from oddsmith.queries.responses.formatting import format_inline_code, format_percent, join_with_conjunction

_BARE_TYPE = re.compile(rf"(?<=[^\s+*/-]) +({'|'.join(DAMAGE_TYPES)})\b", re.IGNORECASE)
_LONE_DIE = re.compile(r"(?<![\w)}])d(?=[0-9])")
_RANGE = re.compile(r"([0-9]{1,9}) *(-|\.\.) *([0-9]{1,9})(?= *(?:$|[-+*\[]))")


def parse_roll(text: str, scope: DiceScope) -> Node:
    """Parse `text` as dice that give an amount. Raise `Refusal` if it is a comparison."""
    node = scope.parse(text).node
    if is_condition(node):
        raise Refusal(
            f"{format_inline_code(text)} is a comparison. Here I need an amount, such as `2d6+3`.", text
        )
    return node


def parse_damage_roll(text: str, scope: DiceScope, *, may_subtract: bool = False) -> Node:
    """Parse `text` as dice that may start with a range, such as `3-5`. With `may_subtract`, `5-3` is 2."""
    if span := _RANGE.match(text):
        low, dash, high = span.groups()
        if int(low) <= int(high):
            text = f"d{{{low}..{high}}}{text[span.end() :]}"
        elif not (may_subtract and dash == "-"):
            raise Refusal(
                f"A range of damage goes from low to high, and {format_inline_code(text)} does not.", text
            )
    return parse_roll(text, scope)


def parse_damage(text: str, scope: DiceScope) -> Damage:
    """Parse `text` as damage. A type applies to the preceding dice, with their bonuses and penalties."""
    parts: list[DamagePart] = []
    group: list[Node] = []
    group_type = UNTYPED
    bracketed = wrap_damage_types(text, scope)
    terms = _flatten_sum(parse_damage_roll(bracketed, scope, may_subtract=True))
    if "[" not in bracketed:
        return tuple(map(DamagePart, terms))
    for term in terms:
        term_type = _find_term_type(term, text)
        starts_group = _is_added_dice(term) and (group_type or any(map(_is_added_dice, group)))
        if starts_group or (term_type and group_type):
            parts += (DamagePart(roll, group_type) for roll in group)
            group, group_type = [], UNTYPED
        group += _flatten_sum(_strip_type(term))
        group_type = group_type or term_type
    return (*parts, *(DamagePart(roll, group_type) for roll in group))


def wrap_damage_types(text: str, scope: DiceScope) -> str:
    """Return `text` with `2d6 fire` rewritten as `2d6[fire]`, unless `scope` has a die of that name."""
    if " " not in text:
        return text
    for word in reversed(list(_BARE_TYPE.finditer(mask_nested_text(text)))):
        if scope.find_die(word[1]) is None:
            text = f"{text[: word.start()]}[{word[1]}]{text[word.end() :]}"
    return text


def format_dice(roll: Node) -> str:
    """Return `roll` in stat block notation, with `1d8` for `d8`."""
    return _LONE_DIE.sub("1d", format_expression(roll))


def format_damage(damage: Damage, *, include_types: bool = True) -> str:
    """Return `damage` as text. With `include_types`, each set of dice is followed by its type."""
    if not include_types or {part.type for part in damage} == {UNTYPED}:
        return format_dice(Sum(tuple(part.roll for part in damage)))
    groups: list[list[DamagePart]] = []
    for part in damage:
        last = groups[-1] if groups else []
        starts_group = _is_added_dice(part.roll) and any(_is_added_dice(other.roll) for other in last)
        if not last or part.type != last[0].type or (part.type and starts_group):
            groups.append([])
        groups[-1].append(part)
    return " + ".join(
        f"{format_damage(tuple(group), include_types=False)} {group[0].type}".rstrip() for group in groups
    )


def describe_defences(defences: Defences) -> list[str]:
    """Return a phrase each for the resistances, immunities and vulnerabilities of `defences`, if any."""
    verbs = ("resists", "is immune to", "is vulnerable to")
    return [
        f"{verb} {join_with_conjunction(sorted(types))}"
        for verb, types in zip(verbs, defences, strict=True)
        if types
    ]


def build_damage_table(damage: Distribution) -> Table:
    """Return a table of P(`damage` >= amount). Of rows with equal percentages, the highest is kept."""
    thresholds = sorted({max(threshold, 1) for threshold in select_table_outcomes([damage]).tolist()})
    probabilities = damage.compute_at_least(np.array(thresholds))
    kept_indexes = list(
        {
            format_percent(probability): index for index, probability in enumerate(probabilities.tolist())
        }.values()
    )
    return Table(
        ["Damage", "At least"],
        [[str(thresholds[index])] for index in kept_indexes],
        0,
        probabilities[kept_indexes, None],
    )


def _flatten_sum(node: Node) -> list[Node]:
    return [part for term in node.terms for part in _flatten_sum(term)] if isinstance(node, Sum) else [node]


def _is_added_dice(term: Node) -> bool:
    """Return whether `term` adds dice. A flat bonus or a penalty belongs to the dice before it."""
    if isinstance(term, Labelled):
        return _is_added_dice(term.operand)
    return has_dice(term) and not (isinstance(term, Unary) and term.operator == "-")


def _find_term_type(term: Node, text: str) -> str:
    """Return the damage type of `term`. Raise `Refusal` if it has several, or dice outside that type."""
    labelled = [
        node for node in walk_tree(term) if isinstance(node, Labelled) and _parse_damage_type(node.label)
    ]
    if not labelled:
        return UNTYPED
    types = {_parse_damage_type(node.label) for node in labelled}
    if len(types) > 1 or _count_dice_sets([term]) > max(_count_dice_sets(labelled), 1):
        raise Refusal("Give each type of damage a term of its own, as in `1d8[slashing] + 2d6[fire]`.", text)
    return types.pop()


def _count_dice_sets(nodes: Iterable[Node]) -> int:
    return sum(
        has_dice(node) if isinstance(node, Pool | Named) else _count_dice_sets(get_children(node))
        for node in nodes
    )


def _strip_type(term: Node) -> Node:
    match term:
        case Labelled(label, operand) if label.lower() in DAMAGE_TYPES:
            return operand
        case Unary("-", operand):
            return Unary("-", _strip_type(operand))
    return term


def _parse_damage_type(label: str) -> str:
    """Return the damage type in `label`, or `UNTYPED`. Raise `Refusal` if `label` is a typo of one."""
    words = label.lower().replace(",", " ").split()
    damage_type = next((word for word in words if word in DAMAGE_TYPES), UNTYPED)
    if not damage_type and (suggestion := find_closest_match(label, DAMAGE_TYPES, 0.75)):
        raise Refusal(
            f"{format_inline_code(label)} is not a type of damage. "
            f"Did you mean {format_inline_code(suggestion)}?",
            label,
        )
    return damage_type
