"""Queries on a rule's YAML, for what must be known before the rule can be decoded.

Decoding needs the `$numbers` and the pools that a rule refers to. These functions find them by key.
"""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from oddsmith.config.entries import Data, normalize_name

PLACEHOLDER = re.compile(r"\$(?:([a-z_]+)|\(((?:[^()]|\([^()]*\))*)\))")
_IDENTIFIER = re.compile(r"[a-z_]+")
_LEADING_COUNT = re.compile(rf"^(?:[0-9]+|{PLACEHOLDER.pattern}) ")
_FREE_TEXT_KEY = "about"


class Scalar(NamedTuple):
    """One value of a definition, under its normalized `keys`, outermost first. Levels are not keys."""

    keys: tuple[str, ...]
    text: str

    @property
    def key(self) -> str:
        """The innermost key, or "" for a definition that is one value."""
        return self.keys[-1] if self.keys else ""


def iter_scalars(data: Data, keys: tuple[str, ...] = ()) -> Iterator[Scalar]:
    """Yield each value at any depth of `data`, which lies under `keys`. Free text is skipped."""
    if isinstance(data, str):
        yield Scalar(keys, data)
    elif isinstance(data, list):
        for item in data:
            yield from iter_scalars(item, keys)
    else:
        for key, value in data.items():
            if normalize_name(key) != _FREE_TEXT_KEY:
                yield from iter_scalars(value, keys if key.isdecimal() else (*keys, normalize_name(key)))


def iter_values(data: Data, *keys: str) -> Iterator[str]:
    """Yield each value at any depth of `data` whose innermost key is one of `keys`."""
    return (scalar.text for scalar in iter_scalars(data) if scalar.key in keys)


def iter_resource_names(data: Data) -> Iterator[str]:
    """Yield the name of each pool that the rule `data` spends or recovers, which its holder must have."""
    for cost in iter_values(data, "cost"):
        yield _LEADING_COUNT.sub("", cost.strip())
    yield from iter_values(data, "pool")


def collect_number_names(data: Data, ignored_keys: Container[str] = ()) -> set[str]:
    """Return the names in the `$` placeholders of `data`, except those under its top-level `ignored_keys`."""
    return {
        name
        for scalar in iter_scalars(data)
        if not (scalar.keys and scalar.keys[0] in ignored_keys)
        for placeholder in PLACEHOLDER.finditer(scalar.text)
        for name in _IDENTIFIER.findall(placeholder[0])
    }
