"""Rolls in Avrae's replies, such as `2d20kh1 (~~3~~, 14) + 5 = 19`.

Avrae keeps fractions and truncates only the total. Its modifiers act in the order written, its `d%` shows 0,
10 … 90, and `ra6` adds one die if any die shows a 6.
"""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from oddsmith.queries.importers.roll_messages.expressions import (
    CLAMP,
    PRODUCT,
    REROLL,
    SELECT,
    STANDARD_PRECEDENCE,
    Dialect,
    Operand,
    PoolModifier,
    QuotedRoll,
    build_pool,
    build_refusal,
    divide_down,
    parse_arithmetic,
    parse_constant,
    truncate_result,
    verify_total,
)
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code

_DIALECT = Dialect(STANDARD_PRECEDENCE | {"//": PRODUCT}, {"//": divide_down})
# `plain` is a total in text that was copied from the screen, and so has lost its Markdown.
_TOTAL = re.compile(
    r" = `(?P<inline>-?[0-9]{1,15}|HIT|MISS|CRIT)`"
    r"|\s{0,3}\*\*Total(?:\*\*:|:\*\*) (?P<block>-?[0-9]{1,15})"
    r"|(?:\s{0,3}Total:| =) (?P<plain>-?[0-9]{1,15}|HIT|MISS|CRIT)\b"
)
_MARKDOWN = re.compile(r"\*\*|~~|\\|^- ")
_DICE = r"(?P<count>[0-9]{0,4})d(?P<sides>[0-9]{1,9}|%)(?P<modifiers>[a-z!<>][a-z0-9!<>]*)?"
_FACE = r"[0-9]{1,9}(?: -> [0-9]{1,9})*!?"
_TOKEN = re.compile(
    rf"(?P<dice>{_DICE}(?: \((?P<faces>{_FACE}(?:, {_FACE})*)\))?)"
    r"|(?P<number>[0-9]{1,15}(?:\.[0-9]{1,9})?)(?!\w)"
    r"|(?P<sign>//|[-+*/(,]|\)(?:[kp][a-z0-9<>]+)?)"
    r"|(?P<ignored>\s+|\[[^\[\]]*\])"
    r"|\w+|."
)
_HIDDEN_ROLL = re.compile(r"\b[0-9]+d[0-9]+[a-z0-9<>]*(?: \([^()]*)?(?:\.\.\.|…)$")
_MODIFIER = re.compile(r"(rr|ro|ra|mi|ma|[ekp])([hl<>]?)([0-9]{1,9})")
_MODIFIER_NAMES = {"p": "d", "e": "!", "ra": "xo"}
_TENS_DIE = "{0,10,20,30,40,50,60,70,80,90}"


def iter_avrae_rolls(message: str) -> Iterator[QuotedRoll | Refusal]:
    """Yield each roll in `message`, or the refusal of one that cannot be translated."""
    start = 0
    for total in _TOTAL.finditer(message):
        line = _MARKDOWN.sub("", message[start : total.start()].rpartition("\n")[2])
        start = total.end()
        try:
            if roll := _parse_roll(line, total[total.lastgroup or 0], has_markdown=not total["plain"]):
                yield roll
        except Refusal as refusal:
            yield refusal


def _parse_roll(line: str, total: str, *, has_markdown: bool) -> QuotedRoll | None:
    """Translate the expression at the end of `line`. Return None if it is not an Avrae roll."""
    if _HIDDEN_ROLL.search(line):
        raise build_refusal("Avrae has hidden part of it")
    tokens = list(_TOKEN.finditer(line))
    shows_faces = any(token["faces"] for token in tokens)
    if not (shows_faces or (has_markdown and any(token["dice"] for token in tokens))):
        return None
    start = _find_expression_start(tokens)
    if total.isalpha() or any(token["faces" if shows_faces else "dice"] for token in tokens[:start]):
        raise build_refusal("I don't know its notation")
    tokens = [token for token in tokens[start:] if not token["ignored"]]
    # Without faces this is not Avrae's format, and only a plain sum means the same in every dialect.
    if not shows_faces and not all(re.fullmatch(r"[-+]|[0-9]*d?[0-9]+", token[0]) for token in tokens):
        raise build_refusal("I don't know that bot's notation")
    operand = parse_arithmetic(map(_translate_token, tokens), _DIALECT)
    return verify_total(truncate_result(operand), int(total))


def _find_expression_start(tokens: Sequence[re.Match[str]]) -> int:
    """Return the index after the last word, or after the open parenthesis of an inline roll."""
    depth = 0
    for index, token in reversed(list(enumerate(tokens))):
        if token["sign"]:
            depth += token[0].startswith(")") - (token[0] == "(")
        if token.lastgroup is None or depth < 0 or (depth == 0 and token[0] == ","):
            return index + 1
    return 0


def _translate_token(token: re.Match[str]) -> Operand | str:
    if token["dice"]:
        return _translate_dice(token)
    return parse_constant(token[0]) if token["number"] else token[0].replace(")p", ")d")


def _translate_dice(token: re.Match[str]) -> Operand:
    count = int(token["count"] or 1)
    die = "d" + token["sides"].replace("%", _TENS_DIE)
    modifiers = _translate_modifiers(token["modifiers"] or "")
    faces = _list_final_faces(token["faces"], count, modifiers) if token["faces"] else None
    triggers = [modifier for modifier in modifiers if modifier.name == "xo"]
    if not triggers:
        return build_pool(f"{count}{die}", modifiers, faces)
    preceding = modifiers[: -len(triggers)]
    if any(modifier.stage not in (REROLL, CLAMP) for modifier in preceding):
        raise build_refusal(f"I don't compute {format_inline_code('ra')} with those other modifiers")
    pool = build_pool(f"{count}{die}", preceding, faces)
    conditions = "".join(str(trigger._replace(name="cs")) for trigger in triggers)
    return replace(pool, notation=f"(p={pool.notation}: p + (p {conditions} >= 1) * {die})")


def _translate_modifiers(text: str) -> list[PoolModifier]:
    unknown_modifier_error = build_refusal(f"I don't know what {format_inline_code(text)} does there")
    if _MODIFIER.sub("", text):
        raise unknown_modifier_error
    modifiers = []
    for source_name, selector, number in _MODIFIER.findall(text):
        name = _MODIFIER_NAMES.get(source_name, source_name)
        if name in ("k", "d") and selector.isalpha():
            modifiers.append(PoolModifier(name + selector, "", int(number)))
        elif name in ("mi", "ma") and not selector:
            modifiers.append(PoolModifier(name, "", int(number)))
        elif name not in ("mi", "ma") and not selector.isalpha():
            modifiers.append(PoolModifier(name, selector or "=", int(number)))
        else:
            raise unknown_modifier_error
    for first, second in pairwise(modifiers):
        # Avrae merges adjacent keeps, or adjacent drops, into one union, whereas ours act in turn.
        is_union = first.stage == second.stage == SELECT and first.name[0] == second.name[0]
        if is_union or {first.name, second.name} == {"ro", "rr"}:
            raise unknown_modifier_error
    # Our keep or drop by value combines only with rerolls, and each clamp may occur once.
    non_rerolls = [modifier for modifier in modifiers if modifier.stage != REROLL]
    selects_by_value = any(modifier.name in ("k", "d") for modifier in non_rerolls)
    clamps = [modifier.name for modifier in non_rerolls if modifier.stage == CLAMP]
    if (selects_by_value and len(non_rerolls) > 1) or len(clamps) > len(set(clamps)):
        raise unknown_modifier_error
    return modifiers


def _list_final_faces(text: str, count: int, modifiers: Sequence[PoolModifier]) -> list[int]:
    """Return the faces in `text` that were not rerolled. `1 -> 2` is a 1 that was clamped to 2."""
    histories = deque([int(face) for face in item.rstrip("!").split(" -> ")] for item in text.split(", "))
    rerolls = [modifier for modifier in modifiers if modifier.stage == REROLL]
    faces: list[int] = []
    while histories and len(faces) < count:
        history = histories.popleft()
        while histories and any(reroll.is_match(history[0]) for reroll in rerolls):
            history = histories.popleft()
            if rerolls[0].name == "ro":
                break
        faces.append(history[-1])
    return faces + [history[-1] for history in histories]
