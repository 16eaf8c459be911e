"""Comparing and merging documents, entry by entry."""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from oddsmith.config.entries import Definitions, Entry


class Difference(NamedTuple):
    """One added, changed or removed entry. `old` or `new` is None where the entry is absent."""

    section: str
    key: str
    old: Entry | None
    new: Entry | None

    @property
    def name(self) -> str:
        """The entry's name, from its new version if there is one."""
        entry = self.new or self.old
        return entry.name if entry else self.key

    @property
    def kind(self) -> str:
        """One of "added", "removed" and "changed"."""
        return "added" if self.old is None else "removed" if self.new is None else "changed"


def iter_entries(definitions: Definitions) -> Iterator[tuple[str, str, Entry]]:
    """Yield the section, the key and the entry of each of `definitions`."""
    return ((section, *item) for section, entries in definitions.items() for item in entries.items())


def compute_differences(old: Definitions, new: Definitions) -> list[Difference]:
    """Return the entries that were added, changed or removed between `old` and `new`."""
    entry_keys = dict.fromkeys(
        (section, key) for document in (new, old) for section, key, _ in iter_entries(document)
    )
    candidates = (
        Difference(section, key, *_get_entry_versions(section, key, old, new)) for section, key in entry_keys
    )
    return [difference for difference in candidates if not _are_entries_equal(difference.old, difference.new)]


def apply_changes(definitions: Definitions, changes: Iterable[Difference]) -> Definitions:
    """Return a copy of `definitions` with `changes` applied."""
    result = {section: dict(entries) for section, entries in definitions.items()}
    for section, key, _, new in changes:
        if new:
            result.setdefault(section, {})[key] = new
        else:
            result.get(section, {}).pop(key, None)
    return result


def merge_definitions(base: Definitions, overrides: Definitions) -> Definitions:
    """Return the union of `base` and `overrides`. Where both define a name, `overrides` wins."""
    return apply_changes(base, compute_differences({}, overrides))


def find_conflicts(changes: Iterable[Difference], current: Definitions) -> list[Difference]:
    """Return the `changes` whose entry in `current` equals neither their old nor their new version."""
    return [
        change
        for change in changes
        for current_entry in _get_entry_versions(change.section, change.key, current)
        if not (
            _are_entries_equal(current_entry, change.old) or _are_entries_equal(current_entry, change.new)
        )
    ]


def _get_entry_versions(section: str, key: str, *documents: Definitions) -> list[Entry | None]:
    return [document.get(section, {}).get(key) for document in documents]


def _are_entries_equal(first: Entry | None, second: Entry | None) -> bool:
    if first is second or first is None or second is None:
        return first is second
    # Compared as JSON text, because key order matters: a check takes the first matching outcome.
    return first.name == second.name and json.dumps(first.data) == json.dumps(second.data)
