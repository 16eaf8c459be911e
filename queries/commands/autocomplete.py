"""Autocomplete for a command's free text."""

import re

from oddsmith.config.entries import normalize_name
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.sources import open_catalog
from oddsmith.queries.command import Command
from oddsmith.queries.parsing.argument_types import Flag

# A name can be several words long (`adult red dragon`), so each of the last few words may start it.
_WORD_START = re.compile(r"(?<![^\W\dx])(?=[^\W\d])|(?<=[\s:={,+])$")
_MAX_NAME_LENGTH = 40


def complete_text(command: Command, partial_text: str, context: Context) -> list[str]:
    """Return the completions of `partial_text` for `command`, best first.

    Each is a whole text. A non-blank `partial_text` is itself the first, so that Enter never changes the
    input.
    """
    examples = [example.line.partition(" ")[2] for example in command.examples]
    if not partial_text.strip():
        return [example for example in examples if example]
    words = list(command.list_completions(open_catalog(context))) if command.list_completions else []
    for option in command.options:
        if isinstance(option.value_type, Flag):
            words.append(option.name)
        else:
            words += [f"{option.name}={choice}" for choice in option.value_type.choices or [""]]
    normalized_words = [(normalize_name(word), word) for word in words]
    completions = [partial_text]
    for match in _WORD_START.finditer(partial_text, max(len(partial_text) - _MAX_NAME_LENGTH, 0)):
        name_prefix = normalize_name(partial_text[match.start() :])
        matches = [
            partial_text[: match.start()] + word
            for key, word in normalized_words
            if key.startswith(name_prefix)
        ]
        if matches:
            completions += matches
            break
    return list(
        dict.fromkeys([*completions, *(example for example in examples if example.startswith(partial_text))])
    )
