"""Rewrites of input in the conventions of other dice rollers. They are never applied to saved dice."""

import re

from oddsmith.engine.dice.nodes import Binary, Node, Number, Sum, Unary
from oddsmith.engine.dice.trees import build_chained_comparison, rewrite_tree

_MARKED_D20 = re.compile(r"(?<![\w)])(1?d20)((?:c[sf][<>=]*[0-9]+)+)(\s*[+-]\s*[0-9])?", re.IGNORECASE)
_JOINED_ADVANTAGE = re.compile(
    r"((?:^[+-]|d20\s*[+-])\s*[0-9]+|d20)(adv|dis)(?:antage|advantage)?\b", re.IGNORECASE
)
# Every line that needs a rewrite matches this pattern.
_REWRITE_TRIGGER = re.compile(r"^[/!+-]|^[0-9]+k|adv|dis|[0-9]'?s|d20c", re.IGNORECASE)
_PASTED_COMMAND = re.compile(r"^[/!]r(?:oll)? +", re.IGNORECASE)
_PLURAL_DICE = re.compile(r"\b([0-9]*d[0-9]+)'?s\b", re.IGNORECASE)
_ROLL_AND_KEEP = re.compile(r"(10|[1-9])k(10|[1-9])\b", re.IGNORECASE)
_DICE_MAIDEN_ADVANTAGE = re.compile(r"[+-]d(?:20|%)(?![0-9a-z!])", re.IGNORECASE)
# A percentile roll succeeds by rolling under, so advantage keeps the lower tens die.
_DICE_MAIDEN_EXPANSIONS = {
    "+d20": ("2d20kh1", "advantage"),
    "-d20": ("2d20kl1", "disadvantage"),
    "+d%": ("(2d10kl1*10+d10-10)", "advantage on the tens die"),
    "-d%": ("(2d10kh1*10+d10-10)", "disadvantage on the tens die"),
}


def translate_foreign_notation(text: str) -> tuple[str, str]:
    """Return `text` with another roller's notation translated, and a note on that for the footer."""
    if not _REWRITE_TRIGGER.search(text):
        return text, ""
    text = _PLURAL_DICE.sub(r"\1", _JOINED_ADVANTAGE.sub(r"\1 \2", _PASTED_COMMAND.sub("", text)))
    if advantage := _DICE_MAIDEN_ADVANTAGE.match(text):
        dice, description = _DICE_MAIDEN_EXPANSIONS[advantage[0].lower()]
        return dice + text[advantage.end() :], f"`{advantage[0]}` is {description}, as in Dice Maiden"
    if (keep_match := _ROLL_AND_KEEP.match(text)) and int(keep_match[2]) <= int(keep_match[1]):
        note = f"`{keep_match[0]}` is roll and keep, as in Legend of the Five Rings"
        return f"{keep_match[1]}d10!!kh{keep_match[2]}{text[keep_match.end() :]}", note
    marked_match = _MARKED_D20.search(text)
    if marked_match and (
        "f" in marked_match[2].lower()
        or (marked_match[3] and re.fullmatch(r"cs>\d+", marked_match[2].lower()))
    ):
        return text[: marked_match.end(1)] + text[
            marked_match.end(2) :
        ], f"`{marked_match[2]}` only colours the die, as in Roll20"
    return text, ""


def rewrite_spans(node: Node) -> Node:
    """Return `node` with a comparison such as `d20 = 19-20` as an interval test, not a subtraction."""

    def rewrite_comparison(part: Node) -> Node | None:
        """Return the interval test for `part`, or None if it does not compare with a span."""
        match part:
            case Binary("=" | ">=" | "!=" as sign, roll, Sum((Number(low), Number(high)))) if (
                0 <= low < -high
            ):
                interval_test = build_chained_comparison(Number(low), "<=", roll, "<=", Number(-high))
                return Unary("not", interval_test) if sign == "!=" else interval_test
        return None

    return rewrite_tree(node, rewrite_comparison)
