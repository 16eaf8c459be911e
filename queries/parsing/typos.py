"""Distinguishing a mistyped option name (`dei=6`) from a creature's label (`Dee=6`)."""

from collections.abc import Iterable

from oddsmith.queries.responses.errors import Refusal, is_within_one_edit
from oddsmith.queries.responses.formatting import format_inline_code
from oddsmith.queries.responses.spans import Span, TextEdit

# Words within one edit of an option name. `_NAMES` are always labels; `_NOT_NAMES` never are, even if
# capitalized.
_NAMES = frozenset(
    ["adie", "bry", "dee", "dia", "dio", "edie", "fry", "hart", "odie", "tory", "trey", "troy", "ty"]
)
_NOT_NAMES = frozenset(["dei", "dice", "dies", "groups", "gruop", "ide", "teis", "tie"])


def refuse_mistyped_option(label: str, source_text: str, span: Span, option_names: Iterable[str]) -> None:
    """Raise `Refusal` if `label` is one edit from one of `option_names`, unless quoted or capitalized.

    `source_text` is the labelled item, which stands at `span`.
    """
    word = label.lower()
    if word in _NAMES or f'"{label}"' in source_text or f"'{label}'" in source_text:
        return
    for option_name in option_names:
        if is_within_one_edit(word, option_name) and (
            not label.istitle() or word in (*_NOT_NAMES, option_name)
        ):
            quoted = source_text.replace(label, f'"{label}"', 1)
            message = (
                f"Did you mean `{option_name}=`? "
                f"If {format_inline_code(label)} is a name, write {format_inline_code(quoted)}."
            )
            raise Refusal(message, source_text).add_edits(
                TextEdit(span, source_text.replace(label, option_name, 1)),
                TextEdit(span, quoted, "As a name"),
            )
