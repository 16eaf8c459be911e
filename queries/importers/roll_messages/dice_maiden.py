"""Rolls in Dice Maiden's replies, such as `Request: 4d6 k3 Roll: [6, 4, 2, 1] = 12`.

Modifiers act in stages whatever their order: rerolls and explosions, keeps and drops, then targets. The Rust
version, whose total follows `=`, evaluates from left to right and truncates each quotient. The Ruby version,
whose total follows `Result:`, has the usual precedence and rounds each quotient down.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from oddsmith.queries.importers.roll_messages.expressions import (
    EXPLODE,
    SCORE,
    STANDARD_PRECEDENCE,
    SUM,
    Dialect,
    Operand,
    PoolModifier,
    QuotedRoll,
    build_pool,
    build_refusal,
    divide_down,
    divide_toward_zero,
    parse_arithmetic,
    parse_constant,
    verify_total,
)
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code, truncate_text

RUST_DIALECT = Dialect(dict.fromkeys("+-*/", SUM), {"/": divide_toward_zero})
RUBY_DIALECT = Dialect(STANDARD_PRECEDENCE, {"/": divide_down})
# A request that was copied from the screen has no backticks, and ends where its label or result starts.
_REQUEST = re.compile(
    r"(?:Request:|Private Roll\*{0,2}) "
    r"(?:`(?P<quoted>[^`\n]+)`|(?P<plain>[^`\n]{1,200}?)(?=\n| Rolls?:| Result:| = | Set 1:))"
)
_MARKDOWN = re.compile(r"\*\*|~~|[`\\]")
_TOTAL = re.compile(r"(?:=|Result:) (-?[0-9]{1,15})\b")
_FACES = r"\[([^\[\]]*)\]"
# Dropped dice are listed again after their group, with no operator between.
_RUST_FACES, _RUBY_FACES = re.compile(rf"(?:Roll:|[-+*/]) {_FACES}"), re.compile(_FACES)
_NUMBERS = re.compile(r"[0-9]{1,9}(?:, [0-9]{1,9})*")
_FLAGS_AND_LABEL = re.compile(r"(?:(?:p|s|nr|ul) +|\((?P<label>[a-z][^()]*)\) *)*")
_SET_SIZE = re.compile(r"([0-9]{1,2}) +(?=[0-9a-z(]|[+-]d)")
_FORGED_IN_THE_DARK = re.compile(r"fitd([0-9]{1,2})")
# Each pattern matches at the start of a request. `N` stands for a number.
_ALIASES = {
    r"\+d%": "2d10 kl1 * 10 + 1d10 - 10",
    r"-d%": "2d10 k1 * 10 + 1d10 - 10",
    r"\+dN": r"2d\1 k1",
    r"-dN": r"2d\1 kl1",
    r"attack|skill|save": "1d20",
    r"age": "2d6 + 1d6",
    r"alienN": r"\1d6 t6",
    r"Ncod": r"\1d10 t8 ie10",
    r"Ncod([89])": r"\1d10 t8 ie\2",
    r"d6sN": r"\1d6 + 1d6 ie",
    r"dd([1-9])([1-9])": r"1d\1 * 10 + 1d\2",
    r"Ndf": r"\1d3 t3 f1",
    r"exN": r"\1d10 t7 t10",
    r"exNtN": r"\1d10 t\2 t10",
    r"snmN": r"\1d6 ie6 t4",
    r"spN": r"\1d10 t8 ie10",
    r"spNtN": r"\1d10 t\2 ie10",
    r"srN": r"\1d6 t5",
    r"NwhN\+": r"\1d6 t\2",
    r"Nyz": r"\1d6 t6",
}
_RUST_ALIASES = _ALIASES | {r"NwodN": r"\1d10 t\2 f1"}
_RUBY_ALIASES = _ALIASES | {r"NwodN": r"\1d10 t\2 f1 ie10"}
_MODIFIERS = {
    "r": ("ro", "<="),
    "ir": ("rr", "<="),
    "rg": ("ro", ">="),
    "irg": ("rr", ">="),
    "e": ("xo", ">="),
    "ie": ("!", ">="),
    "k": ("kh", ""),
    "kl": ("kl", ""),
    "km": ("km", ""),
    "d": ("dl", ""),
    "t": ("cs", ">="),
    "tl": ("cs", "<="),
    "f": ("f", "<="),
}
# `dN` is a die at the start or after an operator, and otherwise drops dice.
_TOKEN = re.compile(
    r"(?:(?<![^-+*/(])|(?=[0-9]))(?P<count>[0-9]{0,4})d(?P<sides>[0-9]{1,9}|%)"
    r"|(?P<number>[0-9]{1,15})|(?P<sign>[-+*/()])|(?P<name>[a-z]+)(?P<argument>[0-9]{0,9})|\S"
)


@dataclass
class _DiceTerm:
    count: int
    sides: int
    modifiers: list[PoolModifier] = field(default_factory=list)


def iter_dice_maiden_rolls(message: str) -> Iterator[QuotedRoll | Refusal]:
    """Yield each roll in `message`, or the refusal of one that cannot be translated."""
    requests = list(_REQUEST.finditer(message))
    for index, request in enumerate(requests, 1):
        end = requests[index].start() if index < len(requests) else len(message)
        body = _MARKDOWN.sub("", message[request.end() : end]).partition("Reason:")[0]
        if "Roll" in body or _TOTAL.search(body):
            dialect = RUBY_DIALECT if "Result:" in body else RUST_DIALECT
            try:
                yield from translate_request(request["quoted"] or request["plain"], dialect, body)
            except Refusal as refusal:
                yield refusal


def translate_request(request: str, dialect: Dialect, body: str = "") -> list[QuotedRoll]:
    """Return the rolls of `request` in `dialect`, with the results in `body` if it has been rolled.

    A set of rolls gives its sum first, and then each roll.
    """
    expression, set_size = _extract_expression(request)
    if action_roll := _FORGED_IN_THE_DARK.fullmatch(expression):
        return [QuotedRoll(f"blades dice={action_roll[1]}", is_check=True)]
    tokens = _tokenize_expression(_expand_alias(expression, dialect), dialect)
    # The pieces alternate between the text before a total and that total.
    pieces = _TOTAL.split(body)
    results: list[tuple[str, int | None]] = [
        (text, int(total)) for text, total in zip(pieces[::2], pieces[1::2], strict=False)
    ]
    if set_size > 1 and body and len(results) != set_size:
        raise build_refusal(f"it doesn't show all {set_size} totals of its set")
    rolls = [
        verify_total(_translate_tokens(tokens, dialect, text), total)
        for text, total in results[:set_size] or [(body, None)]
    ]
    if len(rolls) == 1:
        return rolls
    return [QuotedRoll(f"{set_size}d{{{rolls[0].dice}}}", sum(roll.total or 0 for roll in rolls)), *rolls]


def _extract_expression(request: str) -> tuple[str, int]:
    """Return `request` without its flags, label, comment and set size, and that set size."""
    text = re.sub(r"^[/!]\w+ +", "", request.lower().strip("[] ")).partition("!")[0].strip()
    prefix = _FLAGS_AND_LABEL.match(text)
    assert prefix is not None
    # Without backticks, the reply's copy of the label is part of the match.
    text = text[prefix.end() :].removesuffix(f" {prefix['label']}:")
    text = re.sub(r"^dndstats$", "6 4d6 k3", text)
    set_size = _SET_SIZE.match(text)
    return (text[set_size.end() :], max(int(set_size[1]), 1)) if set_size else (text, 1)


def _expand_alias(expression: str, dialect: Dialect) -> str:
    for pattern, expansion in (_RUST_ALIASES if dialect is RUST_DIALECT else _RUBY_ALIASES).items():
        if alias := re.match(rf"(?:{pattern.replace('N', '([0-9]{1,4})')})(?!\w)", expression):
            return alias.expand(expansion) + expression[alias.end() :]
    return expression


def _tokenize_expression(expression: str, dialect: Dialect) -> list[_DiceTerm | Operand | str]:
    unknown_notation_error = build_refusal(
        f"I don't know Dice Maiden's {format_inline_code(truncate_text(expression, 60))}"
    )
    tokens: list[_DiceTerm | Operand | str] = []
    terms: list[_DiceTerm] = []
    for match in _TOKEN.finditer(re.sub(r"(?<=[-+*/(]) +", "", expression)):
        if match["sides"]:
            terms.append(_DiceTerm(int(match["count"] or 1), int(match["sides"].replace("%", "100"))))
            tokens.append(terms[-1])
        elif match["number"]:
            tokens.append(parse_constant(match[0]))
        elif match["sign"] and (dialect is RUBY_DIALECT or match[0] not in "()"):
            tokens.append(match[0])
        elif terms and match["name"] == "b":
            # Botches are reported beside the total, and do not change it.
            continue
        elif terms and (modifier := _translate_modifier(match, terms[-1])):
            # Here the bot applies the arithmetic to each die, or the modifier to other dice as well.
            follows_arithmetic = tokens[-1] is not terms[-1]
            if follows_arithmetic and (modifier.stage == SCORE or len(terms) > 1):
                raise unknown_notation_error
            if dialect is RUBY_DIALECT and len(terms) > 1 and re.search(r" [a-z]+[0-9]+$", expression):
                raise unknown_notation_error
            terms[-1].modifiers.append(modifier)
        else:
            raise unknown_notation_error
    if not terms or not all(_is_supported(term, len(terms)) for term in terms):
        raise unknown_notation_error
    return tokens


def _translate_modifier(match: re.Match[str], term: _DiceTerm) -> PoolModifier | None:
    name, argument = match["name"], match["argument"]
    if name == "ds" and term.modifiers and (target := term.modifiers[-1]).name == "cs":
        return target._replace(number=int(argument or target.number))
    if name in _MODIFIERS and (argument or name in ("e", "ie")):
        return PoolModifier(*_MODIFIERS[name], int(argument or term.sides))
    return None


def _is_supported(term: _DiceTerm, term_count: int) -> bool:
    """Return whether `term`, one of `term_count`, means the same in our notation as in Dice Maiden."""
    names = [modifier.name for modifier in term.modifiers]
    drop_count = sum(modifier.number for modifier in term.modifiers if modifier.name == "dl")
    # A target also counts the other terms' dice. A second reroll sees the results of the first.
    return (
        (term_count == 1 or "cs" not in names)
        and ("f" not in names or "cs" in names)
        and sum(modifier.stage <= EXPLODE for modifier in term.modifiers) <= 1
        and drop_count < term.count
    )


def _translate_tokens(tokens: Sequence[_DiceTerm | Operand | str], dialect: Dialect, text: str) -> Operand:
    """Return the operand for `tokens`, evaluated on the faces in `text` if it lists them for every term."""
    groups = (_RUST_FACES if dialect is RUST_DIALECT else _RUBY_FACES).findall(text)
    term_count = sum(isinstance(token, _DiceTerm) for token in tokens)
    shows_faces = len(groups) == term_count and all(map(_NUMBERS.fullmatch, groups))
    face_lists = ([int(face) for face in group.split(", ")] for group in groups)

    def translate_term(term: _DiceTerm) -> Operand:
        """Return the operand for `term`, with its modifiers in the order in which `dialect` applies them."""
        # The Ruby version also drops before it keeps.
        modifiers = sorted(
            term.modifiers,
            key=lambda modifier: (modifier.stage, dialect is RUBY_DIALECT and modifier.name != "dl"),
        )
        return build_pool(f"{term.count}d{term.sides}", modifiers, next(face_lists) if shows_faces else None)

    operands = [translate_term(token) if isinstance(token, _DiceTerm) else token for token in tokens]
    return parse_arithmetic(operands, dialect)
