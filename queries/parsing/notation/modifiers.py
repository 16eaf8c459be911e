"""Parsing of the modifiers that follow dice: `ro1`, `!>=5`, `mi2`, `kh3`, `cs>=8`."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, cast

from oddsmith.engine.dice.nodes import (
    Binary,
    Dice,
    Die,
    Explode,
    ExplosionStyle,
    FaceTest,
    Let,
    Named,
    Node,
    Number,
    Pool,
    PoolView,
    Relation,
    Reroll,
    Scoring,
    Unary,
    Variable,
    ViewOperation,
    ViewTest,
)
from oddsmith.engine.dice.trees import find_free_variables, get_plain_groups
from oddsmith.engine.dice.views import convert_view_to_pool
from oddsmith.queries.parsing.notation.formatter import format_expression
from oddsmith.queries.parsing.notation.scanner import Scanner
from oddsmith.queries.responses.formatting import format_inline_code

# A modifier with an optional argument must not be the prefix of a word. The lookahead matches ASCII letters
# only.
_MODIFIER_BOUNDARY = r"(?a:(?=[^a-z]|$|k[hlm]?(?![a-z])|[dp][lh](?![a-z])|d\d|cs|m[ia][nx]?\d|t\d))"
_ARGUMENT_LOOKAHEAD = r"(?=[0-9(]|\s*[<>=])"
_ANY_MODIFIER = (
    rf"(?P<reroll>(?:ro|rr|ir|r){_ARGUMENT_LOOKAHEAD})"
    rf"|(?P<explode>!!|!p(?![lh])|!|(?:xo|ie|x|e){_MODIFIER_BOUNDARY})"
    r"|(?P<clamp>(?:min?|max?)(?=[0-9]|-[0-9])|m[ia](?=\())"
    rf"|(?P<select>(?:k[hlm]?|[dp][lh]){_MODIFIER_BOUNDARY}|d(?=[0-9])|d(?![\w%{{(]))"
    rf"|(?P<tally>(?:cs|t|f){_ARGUMENT_LOOKAHEAD})"
)
MODIFIER = re.compile(rf"(?P<space>\s*)(?:{_ANY_MODIFIER})", re.IGNORECASE)
_ADJACENT_RELATION = re.compile(r"<=|>=|=<|=>|==?|<|>")
_SPACED_RELATION = re.compile(rf"\s*({_ADJACENT_RELATION.pattern})")
_VALUE_FILTER = re.compile(rf"(\s*k|d)(?={_ADJACENT_RELATION.pattern})", re.IGNORECASE)
_AMOUNT = re.compile(r"[0-9(]")
_EQUALS = re.compile("=")
_COUNT = re.compile(r"\s*count\b", re.IGNORECASE)

RELATION_ALIASES = {"==": "=", "=<": "<=", "=>": ">=", "<>": "!=", "≠": "!="}
_VALUE_FILTER_MESSAGE = "Keeping by value works on plain or rerolled dice of one kind, as in `4d6k>=5`."
_STAGES = ("reroll", "explode", "clamp", "select", "tally")
_STAGE_LABELS = ("reroll", "explode", "clamp", "keep", "count")
ADJACENT_ONLY_MODIFIERS = ("d", "e", "x", "!", "!!", "!p")
# Modifiers from Dice Maiden keep the default relation that they have there.
_DEFAULT_RELATIONS: dict[str, Relation] = {"ir": "<=", "f": "<=", "ie": ">=", "t": ">="}
_EXPLOSION_STYLES: dict[str, ExplosionStyle] = {
    "!!": "compound",
    "!p": "penetrate",
    "xo": "once",
}
_MAX_SELECT_COUNT = 40
# One die of a pool that is filtered by value, as in `4d6k>=5`.
_FILTERED_DIE = Variable("#die")
FILTERED_POOL_MESSAGE = "Dice that are kept by value can only be added up, or counted as in `4d6k>=5 count`."


def is_filtered_pool(node: Node) -> bool:
    """Return whether `node` is a pool filtered by value, whose dropped dice remain in it as zeros."""
    return isinstance(node, Pool) and any(
        isinstance(dice.die, Named)
        and isinstance(dice.die.definition, Let)
        and _FILTERED_DIE.name in dict(dice.die.definition.rolls)
        for dice in node.groups
    )


class _ParsedModifier(NamedTuple):
    stage: int
    text: str


class ModifierParser:
    """A parser of the modifiers of one pool, whose text begins at `start`.

    `parse_constant` parses a constant, and `parse_amount` a number that may be rolled.
    """

    def __init__(
        self,
        scanner: Scanner,
        start: int,
        parse_constant: Callable[[], int],
        parse_amount: Callable[[], Node],
        hints: list[str],
    ) -> None:
        self._scanner, self._parse_constant, self._parse_amount, self._hints = (
            scanner,
            parse_constant,
            parse_amount,
            hints,
        )
        self._start, self._dice_end = start, scanner.position
        self._selects: list[tuple[ViewOperation, Node]] = []
        self._tests: list[tuple[ViewTest, Node]] = []

    def parse_dice_modifiers(self, dice: Dice) -> Node:
        """Parse all the modifiers of `dice`, and return the modified pool."""
        return self._parse_value_filter(self._apply_views(Pool((self._parse_modifiers(dice) or dice,))))

    def parse_additional_modifiers(self, pool: Pool) -> Node:
        """Parse modifiers, and return `pool` with them added to those that it has."""
        successes, failures = pool.scoring or Scoring(())
        for tests, is_success in ((successes, True), (failures, False)):
            self._tests += ((ViewTest(relation, is_success), Number(face)) for relation, face in tests)
        dice = self._parse_modifiers(pool.groups[0] if len(pool.groups) == 1 else None)
        return self._apply_views(Pool((dice,) if dice else pool.groups, pool.selects))

    def parse_view_modifiers(self, pool: Node) -> Node:
        """Parse only keep and count modifiers, for a `pool` that is mixed or already rolled."""
        self._parse_modifiers(None)
        return self._apply_views(pool)

    def _apply_views(self, pool: Node) -> Node:
        node = pool
        for operation, amount in self._selects:
            node = PoolView(operation, (node,), (amount,))
        if self._tests:
            tests, faces = zip(*self._tests, strict=True)
            node = PoolView("score", (node,), faces, tests)
        return (
            convert_view_to_pool(node) if isinstance(node, PoolView) and node is not pool else None
        ) or node

    def _parse_modifiers(self, dice: Dice | None) -> Dice | None:
        scanner = self._scanner
        parsed_modifiers: list[_ParsedModifier] = []
        while match := scanner.peek(MODIFIER):
            kind = match.lastgroup or ""
            word = match[kind].lower()
            if (match["space"] and word in ADJACENT_ONLY_MODIFIERS) or (dice and scanner.peek(_VALUE_FILTER)):
                break
            scanner.position = match.end()
            if kind == "select":
                self._selects.append(self._parse_select(word, dice, match.start()))
            elif kind == "tally":
                self._tests.append((ViewTest(self._parse_relation(word), word != "f"), self._parse_amount()))
            elif dice:
                parse_modifier = {
                    "reroll": self._parse_reroll,
                    "explode": self._parse_explode,
                    "clamp": self._parse_clamp,
                }[kind]
                dice = parse_modifier(dice, word, match.start())
            else:
                raise scanner.build_error(self._describe_misplaced_modifier(word), match.start())
            if len(self._selects) > _MAX_SELECT_COUNT:
                raise scanner.build_error(
                    f"A pool takes at most {_MAX_SELECT_COUNT} keeps and drops.", self._dice_end
                )
            parsed_modifiers.append(
                _ParsedModifier(_STAGES.index(kind), scanner.text[match.start(kind) : scanner.position])
            )
        if self._tests and not any(test.is_success for test, _ in self._tests):
            raise scanner.build_error("Say what a success is too, as in `10d10t8f1`.", self._start)
        if len(parsed_modifiers) > 1:
            self._check_order(parsed_modifiers)
        return dice

    def _parse_value_filter(self, pool: Node) -> Node:
        """Parse an optional final `k>=5` or `d<5` on `pool`. Dice that are not kept count as 0."""
        scanner, start = self._scanner, self._scanner.position
        if not (letter := scanner.consume(_VALUE_FILTER)):
            return pool
        word = letter[1].strip().lower()
        relation, face = self._parse_face_test(word)
        dice = next(iter(get_plain_groups(pool)), None)
        if dice is None or dice.explode or find_free_variables(pool):
            raise scanner.build_error(_VALUE_FILTER_MESSAGE, start)
        die_variable = _FILTERED_DIE
        matches = Binary(relation, die_variable, Number(face))
        die_value: Node = matches if word == "k" else Unary("not", matches)
        single, modifier = Pool((replace(dice, count=Number(1)),)), f"{word}{relation}{face}"
        if is_counted := bool(scanner.consume(_COUNT)):
            modifier += " count"
        else:
            die_value = Binary("*", die_variable, die_value)
        die = Named(format_expression(single) + modifier, "", Let(((die_variable.name, single),), die_value))
        selection = f"{'only' if word == 'k' else 'all but'} the dice {relation} {face}"
        self._hints.append(f"{selection} are {'counted' if is_counted else 'added up'}")
        return Named(format_expression(pool) + modifier, "", Pool((Dice(dice.count, die),)))

    def _describe_misplaced_modifier(self, word: str) -> str:
        if self._scanner.text[: self._dice_end].endswith((")", "}")):
            return f"Put {format_inline_code(word)} on the dice inside the brackets."
        return (
            f"Dice that have landed can't be rolled again. "
            f"Put {format_inline_code(word)} where they are first rolled."
        )

    def _parse_relation(self, word: str) -> Relation:
        relation = self._scanner.consume(_SPACED_RELATION)
        sign = (
            RELATION_ALIASES.get(relation[1], relation[1]) if relation else _DEFAULT_RELATIONS.get(word, "=")
        )
        return cast("Relation", sign)

    def _parse_face_test(self, word: str) -> FaceTest:
        return FaceTest(self._parse_relation(word), self._parse_constant())

    def _parse_reroll(self, dice: Dice, word: str, start: int) -> Dice:
        once = word in ("r", "ro")
        if word == "r":
            self._hints.append("`rr` rerolls until clear")
        previous_rerolls, matches = dice.rerolls, (self._parse_face_test(word),)
        if previous_rerolls and previous_rerolls[-1].once == once:
            return replace(
                dice, rerolls=(*previous_rerolls[:-1], Reroll(previous_rerolls[-1].matches + matches, once))
            )
        return replace(dice, rerolls=(*previous_rerolls, Reroll(matches, once)))

    def _parse_explode(self, dice: Dice, word: str, start: int) -> Dice:
        scanner = self._scanner
        if word in ("!", "!!") and scanner.consume(_EQUALS):
            before, after = scanner.text[: start + len(word) - 1], scanner.text[scanner.position :].strip()
            unequal, equal = f"{before} != {after}", f"{before}! = {after}"
            message = (
                f"Do you mean {format_inline_code(unequal)} (not "
                f"equal) or {format_inline_code(equal)} (exploding dice)?"
            )
            raise scanner.build_error(message, start).add_edits(
                scanner.build_edit(unequal, "Not equal"), scanner.build_edit(equal, "Exploding")
            )
        matches = (
            (self._parse_face_test(word),)
            if scanner.peek(_ADJACENT_RELATION) or scanner.peek(_AMOUNT)
            else ()
        )
        if word == "x" and matches and matches[0].relation == "=":
            multiplication_hint = f"`*{matches[0].face}` multiplies"
            if isinstance(dice.die, Die) and matches[0].face > dice.die.high:
                message = f"`x` explodes on a face, and this die has no such face. {multiplication_hint}."
                product = f"{scanner.text[:start]}*{scanner.text[start + 1 :]}"
                raise scanner.build_error(message, start).add_edits(scanner.build_edit(product, "Multiplied"))
            self._hints.append(multiplication_hint)
        style = _EXPLOSION_STYLES.get(word, "chain")
        if dice.explode and not (dice.explode.style == style and dice.explode.matches and matches):
            raise scanner.build_error("Dice can explode in only one way.", start)
        return replace(dice, explode=Explode((dice.explode.matches if dice.explode else ()) + matches, style))

    def _parse_clamp(self, dice: Dice, word: str, start: int) -> Dice:
        is_minimum = word.startswith("mi")
        limit = self._parse_constant()
        low, high = (limit, dice.maximum) if is_minimum else (dice.minimum, limit)
        if (dice.minimum if is_minimum else dice.maximum) is not None:
            raise self._scanner.build_error(f"{format_inline_code(word)} is given twice.", start)
        if low is not None and high is not None and low > high:
            raise self._scanner.build_error("The minimum is above the maximum.", start)
        return replace(dice, minimum=low, maximum=high)

    def _parse_select(self, word: str, dice: Dice | None, start: int) -> tuple[ViewOperation, Node]:
        scanner = self._scanner
        if word in ("k", "d") and scanner.peek(_ADJACENT_RELATION):
            raise scanner.build_error(_VALUE_FILTER_MESSAGE, start)
        amount = self._parse_amount() if scanner.peek(_AMOUNT) else Number(1)
        fixed_amount = amount.value if isinstance(amount, Number) else 0
        if fixed_amount < 0:
            raise scanner.build_error("A negative number of dice can't be kept or dropped.", start)
        if word == "d" and dice and isinstance(dice.count, Number) and fixed_amount >= dice.count.value:
            sum_text = f"{scanner.text[:start]}+{scanner.text[start:]}"
            refusal = scanner.build_error(
                f"That would drop every die. To add dice, write {format_inline_code(sum_text)}.", start
            )
            raise refusal.add_edits(scanner.build_edit(sum_text, "Added"))
        action, default_end = ("k", "h") if word[0] == "k" else ("d", "l")
        return cast("ViewOperation", action + (word[1:] or default_end)), amount

    def _check_order(self, parsed_modifiers: list[_ParsedModifier]) -> None:
        # Clamping is monotonic, so it commutes with selection.
        stages = [stage - (_STAGES[stage] == "select") for stage, _ in parsed_modifiers]
        if stages != sorted(stages):
            ordered = "".join(
                text for _, text in sorted(parsed_modifiers, key=lambda modifier: modifier.stage)
            )
            dice, scanner = self._scanner.text[self._start : self._dice_end], self._scanner
            refusal = scanner.build_error(
                f"The order is reroll, explode, clamp, keep, count, "
                f"so I can only do {format_inline_code(dice + ordered)}. "
                "That is not the same as acting from left to right.",
                self._dice_end,
            )
            steps = dict.fromkeys(_STAGE_LABELS[stage] for stage, _ in sorted(parsed_modifiers))
            description = f"Another roll: {', then '.join(steps)}"
            raise refusal.add_edits(
                scanner.build_edit(dice + ordered, description, self._start, scanner.position)
            )
