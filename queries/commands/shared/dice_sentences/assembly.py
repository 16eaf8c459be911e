"""Assembly of one roll from its parts: dice, bonuses, modifiers and advantage."""

from collections.abc import Sequence
from dataclasses import replace

from oddsmith.engine.dice.nodes import Dice, Die, Named, Node, Number, Pool, Select, Sum, Unary, walk_tree
from oddsmith.engine.dice.trees import has_own_dice, replace_node, rewrite_tree
from oddsmith.queries.catalog.dice import DiceScope
from oddsmith.queries.catalog.rules.d20_modifiers import (
    infer_roll_type,
    load_d20_modifiers,
    resolve_spell_effect,
    validate_roll_type,
)
from oddsmith.queries.commands.shared.dice_sentences.ambiguities import match_plain_dice
from oddsmith.queries.commands.shared.dice_sentences.parts import (
    ADVANTAGES,
    ROLL_WORDS,
    AmbiguousInputError,
    PartKind,
    SentencePart,
)
from oddsmith.queries.parsing.notation.formatter import format_expression
from oddsmith.queries.parsing.notation.modifiers import MODIFIER
from oddsmith.queries.parsing.notation.parser import apply_modifier_text
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.spans import NO_SPAN, Span, TextEdit, are_adjacent, merge_spans

_KEEP_HIGHEST, _KEEP_LOWEST = Select("keep", "high", 1), Select("keep", "low", 1)
_HALFLING_LUCK = "halfling"


def build_pool(sides: int, count: int = 1) -> Pool:
    """Return a pool of `count` dice with `sides` faces each."""
    return Pool((Dice(Number(count), Die(1, sides)),))


def assemble_roll(
    parts: Sequence[SentencePart], scope: DiceScope, *, implies_d20: bool = False, text: str = ""
) -> Node:
    """Build the roll of `parts`. Without dice it is a d20, given a bonus, advantage or `implies_d20`."""
    rolls = [part.node for part in parts if part.kind is PartKind.ROLL]
    advantages = {part.text for part in parts if part.kind is PartKind.KEYWORD and part.text in ADVANTAGES}
    table = load_d20_modifiers()
    named = {
        part.text: table[part.text] for part in parts if part.kind is PartKind.KEYWORD and part.text in table
    }
    has_bonus = bool(named) or any(part.kind is PartKind.BONUS for part in parts)
    if len(rolls) > 1 or not (rolls or advantages or has_bonus or implies_d20):
        raise AmbiguousInputError
    if rolls and not has_own_dice(rolls[0]):
        raise AmbiguousInputError
    node = rolls[0] if rolls else build_pool(scope.size)
    for part in parts:
        if part.kind is PartKind.BONUS:
            node = Sum((*_get_terms(node), *_get_terms(part.node)))
        elif part.kind is PartKind.MODIFIER:
            node = apply_modifier_to_pools(node, part.text, scope, part.span)
    roll_type = infer_roll_type(text) if named else None
    source_parts = list(walk_tree(node))
    for modifier in named.values():
        validate_roll_type(modifier, roll_type, scope)
        if modifier.spell:
            effect = resolve_spell_effect(modifier, roll_type, scope)
            advantages.update(effect.keywords)
            for amount in effect.amounts:
                dice = amount.operand if isinstance(amount, Unary) else amount
                if isinstance(dice, Pool) and dice in source_parts:
                    # In `d20+d4 bless`, the spell only names the die that is there.
                    source_parts.remove(dice)
                else:
                    node = Sum((*_get_terms(node), *_get_terms(amount)))
    if advantages:
        node = _apply_advantage(node, advantages, scope, _find_advantage_span(parts))
    for keyword, modifier in named.items():
        if modifier.notation and keyword != _HALFLING_LUCK:
            node = _apply_d20_modifier(node, keyword, scope)
    return _apply_d20_modifier(node, _HALFLING_LUCK, scope) if _HALFLING_LUCK in named else node


def _find_advantage_span(parts: Sequence[SentencePart]) -> Span:
    """Return the span of the roll in `parts` with its advantage, or `NO_SPAN` if other text lies within."""
    spans = [
        part.span
        for part in parts
        if part.kind in (PartKind.ROLL, PartKind.BONUS, PartKind.MODIFIER) or part.text in ROLL_WORDS
    ]
    spans += [part.span for part in parts if part.text == "with"]
    # A comparison in the notation has the same span as its roll.
    has_target = any(part.kind is PartKind.RELATION and part.span in spans for part in parts)
    return merge_spans(spans) if are_adjacent(spans) and not has_target else NO_SPAN


def _apply_d20_modifier(node: Node, feature: str, scope: DiceScope) -> Node:
    pools = (part for part in walk_tree(node) if isinstance(part, Pool))
    d20s = [pool for pool in pools if pool.groups[0].die == Die(1, scope.size)]
    if len(d20s) != 1:
        raise Refusal(
            f"{format_inline_code(feature)} changes one d20, "
            f"and {format_inline_code(format_expression(node))} has no such die.",
            feature,
        )
    (pool,) = d20s
    if feature == _HALFLING_LUCK and pool.selects and pool.groups[0].count != Number(1):
        return replace_node(node, pool, _reroll_one_natural_one(pool, scope))
    return replace_node(node, pool, apply_modifier_text(pool, load_d20_modifiers()[feature].notation, scope))


def _reroll_one_natural_one(pool: Pool, scope: DiceScope) -> Node:
    """Return `pool`, which keeps its highest or lowest d20, with one natural 1 rerolled at most."""
    count, _ = match_plain_dice(Pool(pool.groups)) or (0, None)
    if count and pool.selects == (_KEEP_HIGHEST,):
        template = "p={dice}: if p kl1 = 1 then max(p kh1, {die}) else p kh1"
    elif count == 2 and pool.selects == (_KEEP_LOWEST,):
        template = "p={dice}: if p kl1 = 1 then min(p kh1, {die}) else p kl1"
    else:
        raise Refusal(
            "Halfling Luck rerolls only one d20, and I can't apply it to "
            f"{format_inline_code(format_expression(pool))}."
        )
    return scope.parse(template.format(dice=f"{count}d{scope.size}", die=f"d{scope.size}")).node


def double_dice(node: Node) -> Node:
    """Return the critical hit damage of `node`: twice the dice, and the same flat bonus."""

    def double_pool(part: Node) -> Node | None:
        """Return `part` with twice the dice if it is a pool, otherwise None."""
        if not isinstance(part, Pool):
            return None
        if part.selects or part.scoring:
            raise AmbiguousInputError
        return Pool(tuple(map(_double_count, part.groups)))

    return rewrite_tree(node, double_pool)


def _double_count(dice: Dice) -> Dice:
    if not isinstance(dice.count, Number):
        raise AmbiguousInputError
    return replace(dice, count=Number(2 * dice.count.value))


def compute_extreme_total(node: Node, *, highest: bool) -> int:
    """Return the maximum of `node`, a sum of plain dice and numbers, if `highest`, otherwise its minimum."""
    match node:
        case Number(value):
            return value
        case Sum(terms):
            return sum(compute_extreme_total(term, highest=highest) for term in terms)
        case Unary("-", operand):
            return -compute_extreme_total(operand, highest=not highest)
        case Pool(groups, selects, None) if len(selects) < 2 and (dice := match_plain_dice(Pool(groups))):
            count, die = dice
            for action, _, amount in selects:
                count = min(amount, count) if action == "keep" else count - amount
            return count * (die.high if highest else die.low)
    raise AmbiguousInputError


def apply_modifier_to_pools(node: Node, modifier: str, scope: DiceScope, span: Span = NO_SPAN) -> Node:
    """Apply `modifier`, typed at `span`, to each eligible pool of `node`.

    A single d20 is eligible only without other dice.
    """
    pools = [part for part in walk_tree(node) if isinstance(part, Pool)]
    pools = [pool for pool in pools if pool != build_pool(scope.size)] or pools
    modifier_match = MODIFIER.match(modifier)
    if modifier_match and modifier_match["select"]:
        pools = [pool for pool in pools if pool.groups[0].count != Number(1) or len(pool.groups) > 1]
    if not pools or (modifier_match and modifier_match["select"] and len(pools) > 1):
        raise Refusal(
            f"I can't tell which dice {format_inline_code(modifier)} is for. "
            f"Put it right after them: `4d6kh3+2`."
        )
    amount = modifier[modifier_match.end() :] if modifier_match and modifier_match["select"] else ""
    count = pools[0].groups[0].count
    if amount.endswith("+") or (
        amount.isdigit() and isinstance(count, Number) and int(amount) >= count.value
    ):
        refusal = Refusal(
            f"{format_inline_code(format_expression(pools[0]))} has "
            f"too few dice to keep or drop {format_inline_code(amount)}.",
            amount,
        )
        raise refusal.add_edits(
            TextEdit(span.find_last(f" {amount}"), f", {amount}", f"With {amount} as the result")
        )
    return rewrite_tree(
        node,
        lambda part: (
            apply_modifier_text(part, modifier, scope) if isinstance(part, Pool) and part in pools else None
        ),
    )


def _get_terms(node: Node) -> tuple[Node, ...]:
    return node.terms if isinstance(node, Sum) else (node,)


def _apply_advantage(node: Node, advantages: set[str], scope: DiceScope, span: Span) -> Node:
    """Apply `advantages` to the d20 in `node`, both typed at `span`. Advantage and disadvantage cancel."""
    if "inspiration" in advantages and len(advantages) > 1:
        raise Refusal(
            "Beside advantage or disadvantage, inspiration differs between the 2014 and 2024 rules. "
            "Write the dice, such as `3d20kh1`."
        )
    has_advantage, has_disadvantage = bool(advantages - {"dis"}), "dis" in advantages
    if has_advantage and has_disadvantage:
        return node
    copies, select = Number(3 if "ea" in advantages else 2), _KEEP_HIGHEST if has_advantage else _KEEP_LOWEST
    pools = [part for part in walk_tree(node) if isinstance(part, Pool | Named)]
    d20s = [pool for pool in pools if isinstance(pool, Pool) and pool.groups[0].die == Die(1, scope.size)]
    if len(d20s or pools) == 1 and isinstance(pool := (d20s or pools)[0], Pool) and len(pool.groups) == 1:
        dice = pool.groups[0]
        # Games with a d100 roll under the target, so the higher of two rolls would be the worse.
        is_single = dice.count == Number(1) and not (pool.selects or dice.explode or pool == build_pool(100))
        # `2d20 adv` states advantage twice.
        if not pool.scoring and (
            is_single or (d20s and dice.count == copies and pool.selects in ((), (select,)))
        ):
            return replace_node(node, pool, Pool((replace(dice, count=copies),), (select,)))
    roll = format_expression(node)
    replacement = f"{'max' if has_advantage else 'min'}({roll}, {roll})"
    description = f"The {'higher' if has_advantage else 'lower'} of two whole rolls"
    refusal = Refusal(f"That changes one d20, and {format_inline_code(roll)} has no such die.")
    raise refusal.add_edits(TextEdit(span, replacement, description))
