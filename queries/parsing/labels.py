"""Detection of the positions at which an unknown word is a label, and cannot be a rule."""

from oddsmith.queries.parsing.tokenizer import Token, TokenKind, Tokens, get_text_at

LABEL_ADVICE = "If it is only a label, put it at the end, after `#`."
_VALUE_KINDS = (TokenKind.NUMBER, TokenKind.DICE, TokenKind.PROBABILITY, TokenKind.SPAN)
# The number of values in a complete query: the roll and its target.
_COMPLETE_VALUE_COUNT = 2
# Each introduces a modifier or a condition, so the words after it are not a label.
_CONNECTIVES = frozenset(
    ["with", "using", "plus", "if", "when", "after", "before", "while", "given", "have", "has"]
)


def is_label_position(tokens: Tokens, word: Token, *, names_any_value: bool = False) -> bool:
    """Return whether the position of `word` in `tokens` shows that it is a label.

    That holds for an opening title (`Thorin: +5 dc 15`), for an opening name before a bonus
    (`lockpick +5 dc 15`), and for a purpose that closes a complete question (`+5 dc 15 to climb the wall`).
    With `names_any_value`, an opening name may also precede an unsigned value (`psychology 60`).
    """
    index = next((index for index, token in enumerate(tokens) if token.start == word.start), None)
    if index is None:
        return False
    first_value_index = next(
        (index for index, token in enumerate(tokens) if token.kind in _VALUE_KINDS), len(tokens)
    )
    if any(token.text == ":" for token in tokens[index:first_value_index]):
        return True
    if index < first_value_index < len(tokens):
        is_named_value = names_any_value or tokens[first_value_index].is_signed
        return is_named_value and not has_connective(tokens[:index])
    return _is_in_purpose_clause(tokens, index)


def _is_in_purpose_clause(tokens: Tokens, index: int) -> bool:
    """Return whether `tokens[index]` is in a closing `to …` clause that follows a roll and its target."""
    start = next((start for start in reversed(range(index)) if get_text_at(tokens, start) == "to"), None)
    if start is None or any(token.kind is not TokenKind.WORD for token in tokens[start:]):
        return False
    value_count = sum(token.kind in _VALUE_KINDS for token in tokens[:start])
    return value_count >= _COMPLETE_VALUE_COUNT and not has_connective(tokens[start:index])


def has_connective(tokens: Tokens) -> bool:
    """Return whether `tokens` hold a word, such as `with`, that introduces a modifier."""
    return any(token.text.lower() in _CONNECTIVES for token in tokens)
