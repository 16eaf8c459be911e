"""Messages and suggested corrections for syntax errors in the dice notation."""

import re
from collections.abc import Iterator
from fractions import Fraction

from oddsmith.config.entries import BUNDLED
from oddsmith.engine.dice.nodes import Named, Node, Number
from oddsmith.queries.parsing.notation.modifiers import ADJACENT_ONLY_MODIFIERS, MODIFIER
from oddsmith.queries.parsing.notation.scanner import Scanner
from oddsmith.queries.parsing.tokenizer import Token, TokenKind, join_tokens, tokenize
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code

_DECIMAL_FACTOR = re.compile(r"(?<=\*)\s*([0-9]{0,6})[.,]([0-9]{1,6})")
_LAST_MODIFIER = re.compile(r"(ro?|rr|cs)=?[0-9]+$", re.IGNORECASE)
_DICE = re.compile(r"d[0-9%]+", re.IGNORECASE)
_PERCENTILE_DIE = re.compile(r"d(?:100\b|%)", re.IGNORECASE)
_COUNTED_NAME = re.compile(r"(?<![\w+-])[0-9]{1,15} [^\W\d]\w* ?[+-]$")
_MODIFIERS_WITH_ARGUMENT = ("r", "ro", "rr", "ir", "cs", "mi", "ma")


def build_unexpected_token_error(scanner: Scanner, expected: str = "") -> Refusal:
    """Return a refusal of the next word. An empty `expected` means that a complete roll precedes it."""
    word = scanner.peek_word()
    if not word:
        return scanner.build_error(f"The dice end too soon: I expected {expected}.")
    message = f"I don't understand {format_inline_code(word)} here."
    if expected:
        return scanner.build_error(f"{message} I expected {expected}.")
    before, after = scanner.text[: scanner.position], scanner.text[scanner.position :]
    rewrites = list(_iter_rewrites(before.rstrip(), " " if before[-1:].isspace() else "", after))
    advice = (
        f"Did you mean {format_inline_code(rewrites[0][0])}?"
        if rewrites
        else _describe_violated_rule(word, after)
    )
    edits = (scanner.build_edit(text, description) for text, description in rewrites)
    return scanner.build_error(f"{message} {advice}".strip()).add_edits(*edits)


def _iter_rewrites(before: str, separator: str, after: str) -> Iterator[tuple[str, str]]:
    """Yield (text, description) for each rewrite that makes the first word of `after` valid."""
    token, *rest = tokenize(after)
    if decimal := _DECIMAL_FACTOR.search(before + after):
        fraction = Fraction(f"0{decimal[1]}.{decimal[2]}")
        yield (before + after).replace(decimal[0], str(fraction), 1), "With whole numbers"
    elif token.kind is TokenKind.TIMES and rest:
        if before.isdigit():
            yield f"{before}d{{{join_tokens(rest)}}}", "Rolled that many times and added up"
        yield f"{before if before.isalnum() else f'({before})'}*{join_tokens(rest)}", "Multiplied"
        if not before.isdigit() and join_tokens(rest).isdigit():
            yield f"{join_tokens(rest)}d{{{before}}}", "Rolled that many times and added up"
    elif token.kind is TokenKind.COMMA and (modifier := _LAST_MODIFIER.search(before)):
        yield before + modifier[1] + join_tokens(rest), "With the modifier for each face"
    elif token.text == "%" and _PERCENTILE_DIE.search(before):
        yield before + after[1:], "Without the `%`"
    elif token.kind in (TokenKind.DICE, TokenKind.NUMBER) and token.text[0] != ".":
        yield from _iter_value_rewrites(before, separator, after, token)
    elif modifier := MODIFIER.match(after):
        if separator and modifier[0].lower() in ADJACENT_ONLY_MODIFIERS:
            yield before + after, "Exploding"
        elif dice := [*_DICE.finditer(before)]:
            end = dice[-1].end()
            yield (
                before[:end] + token.text + before[end:] + after[len(token.text) :],
                "On the dice themselves",
            )
    elif token.text.isalpha() and token.text.lower() not in _MODIFIERS_WITH_ARGUMENT and not separator:
        yield f"{before} {after}", "As a word of its own"


def _iter_value_rewrites(before: str, separator: str, after: str, token: Token) -> Iterator[tuple[str, str]]:
    is_bracketed = token.text[0] == "("
    if is_bracketed and not separator:
        yield f"{before}*{after}", "Multiplied"
        return
    if before.isdigit() and is_bracketed:
        yield after, "Only the dice of the stat block"
    elif before.isdigit() and token.kind is TokenKind.DICE:
        yield f"{before}x {after}", "Rolled that many times"
    elif token.text.lower() in ("d1", "d2", "d3") and re.search(r"[2-9]d[0-9]+$", before, re.IGNORECASE):
        yield before + after, "Dropping the lowest"
    yield f"{before}+{after}", "Added"
    if token.kind is TokenKind.NUMBER:
        yield f"{before} >= {after}", "As a number to meet"
    elif not before.isdigit():
        yield f"{before}, {after}", "As separate rolls"


def _describe_violated_rule(word: str, after: str) -> str:
    """Return the rule that `word` violates, or "", for an error that has no correction."""
    if word.lower() in _MODIFIERS_WITH_ARGUMENT:
        return "It needs a number, as in `ro1`, `ro=-1` or `cs>=8`."
    if word == "%":
        return "Dice take whole numbers, and I can't solve for a chance yet."
    if word == "." and after[1:2].isdigit():
        return "Dice take whole numbers."
    if word.lower().startswith(("adv", "dis")):
        return "Write `adv+5` or `dis+5`; or `2d20kh1+5` or `2d20kl1+5`."
    if word.isalpha() and len(word) > 2:
        return "A label goes in square brackets, as in `2d6[fire]`, or at the end after `#`."
    return ""


def is_bonus(scanner: Scanner, start: int) -> bool:
    """Return whether the number at `start` follows a sign and precedes a space, like 5 in `d20+5 d8`."""
    is_signed = scanner.text[:start].rstrip().endswith(("+", "-"))
    return is_signed and scanner.text[scanner.position : scanner.position + 1].isspace()


def refuse_die_after_bonus(scanner: Scanner, count: Node, die: Node, start: int) -> None:
    """Refuse a bonus `count` followed by a named `die`, as in `d20+5 adv`, which would parse as 5 rolls."""
    before = scanner.text[:start].strip()
    if not (isinstance(count, Number) and isinstance(die, Named)):
        return
    name, bonus = format_inline_code(die.name), f"{before[-1]}{count.value}"
    is_d20_bonus = re.fullmatch(r"(1?d20)? ?[+-]", before, re.IGNORECASE)
    if die.origin == BUNDLED or die.name.lower() in ("adv", "dis"):
        if _COUNTED_NAME.search(before):
            advice = f"For {count.value} rolls of it, write `{count.value}d{{{die.name}}}`."
        elif is_d20_bonus:
            advice = f"As a die it stands for the d20, as in {format_inline_code(die.name + bonus)}."
        else:
            advice = f"A modifier goes directly after its dice, as in `2d6ro1{bonus}` or `4d6kh3{bonus}`."
        raise scanner.build_error(f"I don't understand {name} after `{bonus}`. {advice}", start)
    if is_d20_bonus:
        raise scanner.build_error(f"To add {name}, put `+` before it.", start).add_edits(
            scanner.build_edit(f"{count.value}+{die.name}", "Added", start, scanner.position),
            scanner.build_edit(
                f"{count.value}d{{{die.name}}}", f"{count.value} rolls of it", start, scanner.position
            ),
        )
