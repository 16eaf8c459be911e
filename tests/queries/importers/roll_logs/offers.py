"""A helper that runs the lines that a refusal suggests."""

import pytest

from oddsmith.queries import Refusal
from tests.queries.commands.luck_helpers import get_answer, get_values


def get_suggestion_values(line, content=None):
    """Return the `values` of each line suggested by the refusal of `line`."""
    with pytest.raises(Refusal) as exc_info:
        get_answer(line, content)
    return [get_values(suggestion.line, content) for suggestion in exc_info.value.suggestions]
