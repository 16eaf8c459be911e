"""The keywords and token patterns of the dice notation."""

import re

from oddsmith.queries.parsing.notation.modifiers import MODIFIER

FUNCTIONS = ("min", "max", "abs", "floor", "ceil", "round")
# These are reserved. Any other keyword can be shadowed by a name.
LOGICAL_KEYWORDS = ("and", "or", "not")


def compile_token(pattern: str) -> re.Pattern[str]:
    """Compile `pattern` as a case-insensitive token with optional leading whitespace."""
    return re.compile(rf"\s*(?:{pattern})", re.IGNORECASE)


_LETTER_DIE = rf"[fx](?:(?!\w)|(?={MODIFIER.pattern}))"
DIE = compile_token(rf"d(?=[0-9%({{]|{_LETTER_DIE})")
NAME = compile_token(r"([^\W\d]\w*)")
SIGN, COMMA, RANGE = compile_token(r"([+-])"), compile_token(","), compile_token(r"\.\.")
OPEN_BRACE, CLOSE_BRACE = compile_token(r"\{"), compile_token(r"\}")


def is_reserved_word(name: str) -> bool:
    """Return whether the grammar would parse `name` as something other than a name."""
    return bool(DIE.match(name)) or name.lower() in (*LOGICAL_KEYWORDS, "d", "x") or not NAME.fullmatch(name)
