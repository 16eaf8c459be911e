"""The layers of homebrew that override the bundled definitions."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from oddsmith.config.entries import Definitions, normalize_name

# The section of a saved document that holds its owner's settings.
SETTINGS = "settings"
_WORD = re.compile(r"\b(?!\d*d\d)\w+")


class Layer(NamedTuple):
    """One source of homebrew definitions, and its availability."""

    definitions: Definitions
    # Why the layer is unavailable, as the start of a sentence. If set, `definitions` are the last ones
    # loaded.
    outage: str = ""
    # The words of an invalid file. The file defines no name that is not made of them.
    words: frozenset[str] | None = None
    # A warning for the layer's maintainers.
    warning: str = ""

    def can_shadow(self, key: str) -> bool:
        """Return whether this layer is unavailable and could define the normalized name `key`."""
        return bool(self.outage) and (
            self.words is None or self.words.issuperset(extract_name_words(key) or [key])
        )


class LayerSource(Protocol):
    """A requester's layers. Each shadows those after it, and `saved` shadows `files`."""

    @property
    def saved(self) -> Sequence[Layer]:
        """The layers that are stored in the database."""

    @property
    def files(self) -> Sequence[Layer]:
        """The layers that are loaded from the operator's files."""


class FixedLayers(NamedTuple):
    """A `LayerSource` of layers that are already loaded, such as those of a change under validation."""

    saved: Sequence[Layer] = ()
    files: Sequence[Layer] = ()


def extract_name_words(text: str) -> frozenset[str]:
    """Return the normalized words of `text` that could be part of a name."""
    return frozenset(_WORD.findall(normalize_name(text)))
