"""The result of a change to homebrew, and its presentation."""

from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from oddsmith.config.entries import Data, Entry, normalize_name
from oddsmith.config.storage.versions import Version
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.layers import FixedLayers
from oddsmith.queries.catalog.validation.merging import Difference
from oddsmith.queries.catalog.validation.sections import SECTIONS
from oddsmith.queries.commands.homebrew.presenter import format_entry_counts, format_names
from oddsmith.queries.commands.homebrew.saved_homebrew import SavedChange, SavedHomebrew
from oddsmith.queries.responses.answer import Action, Answer
from oddsmith.queries.responses.formatting import format_inline_code, join_footer

_VERBS_BY_CHANGE_KIND = {"added": "Saved", "changed": "Replaced", "removed": "Removed"}
_MAX_DROPPED_KEY_NOTES = 3


class ChangeResult(NamedTuple):
    """A saved change to `homebrew`, with its side effects. `description` goes in the reply's footer."""

    homebrew: SavedHomebrew
    saved: SavedChange
    # Each addition or removal whose name is also bundled or defined by the host, with that other entry.
    shadowed_entries: Sequence[tuple[Difference, Entry]]
    description: str = ""
    # For each entry that was replaced, the keys that it had and now lacks.
    dropped_keys: Mapping[str, Sequence[str]] = MappingProxyType({})

    def add_dropped_keys(self) -> ChangeResult:
        """Return a copy whose `dropped_keys` lists the keys that each replaced entry has lost."""
        dropped_keys = {
            change.name: keys
            for change in self.saved.differences
            if change.old
            and change.new
            and (keys := list(_iter_missing_keys(change.old.data, change.new.data)))
        }
        return self._replace(dropped_keys=dropped_keys)

    def present(self) -> Answer:
        """Return the confirmation of the change, with an Undo button if anything changed."""
        changes, version, dependents = self.saved
        changes_by_kind = {
            kind: [change for change in changes if change.kind == kind] for kind in _VERBS_BY_CHANGE_KIND
        }
        names = {kind: [change.name for change in items] for kind, items in changes_by_kind.items()}
        values: dict[str, object] = {**names, "revision": version.number}
        if self.dropped_keys:
            values["dropped"] = dict(self.dropped_keys)
        if not changes:
            headline = "Nothing changed: that is what was saved already."
            return Answer(headline, self.description, values, once=True)
        if len(changes) == 1 and (only_change := changes[0]).section in SECTIONS:
            summary, notes = (
                f"{_VERBS_BY_CHANGE_KIND[only_change.kind]} the "
                f"{SECTIONS[only_change.section].noun} {format_inline_code(only_change.name)}",
                [],
            )
        else:
            summary = "; ".join(
                f"{kind} {format_entry_counts(change.section for change in items)}"
                for kind, items in changes_by_kind.items()
                if items
            ).capitalize()
            notes = [f"{kind.title()}: {format_names(items)}" for kind, items in names.items() if items]
        if dependents:
            values["dependents"] = list(dependents)
            notes.append(f"This also changes {format_names(dependents)}.")
        return Answer(
            headline=f"{summary} for {self.homebrew.owner_label}.",
            notes=[*notes, *self._format_dropped_key_notes(), *self._format_shadowing_notes()],
            reading=join_footer(self.description, f"change #{version.number}"),
            values=values,
            actions=[build_undo_action(self.homebrew, version)],
            once=True,
        )

    def _format_dropped_key_notes(self) -> list[str]:
        notes = [
            f"{format_inline_code(name)} no longer has {format_names(keys)}."
            for name, keys in self.dropped_keys.items()
        ]
        if len(notes) > _MAX_DROPPED_KEY_NOTES:
            notes[_MAX_DROPPED_KEY_NOTES:] = [
                f"{format_names([*self.dropped_keys][_MAX_DROPPED_KEY_NOTES:])} lost keys too."
            ]
        return notes

    def _format_shadowing_notes(self) -> list[str]:
        """Return notes on which definition of each shadowed name is now in effect."""
        names: dict[tuple[str, str], list[str]] = {}
        for change, shadowed_entry in self.shadowed_entries:
            effect = "This hides" if change.new else "Back in use:"
            names.setdefault((effect, shadowed_entry.origin), []).append(shadowed_entry.name)
        return [
            f"{effect} {format_names(entry_names)} ({origin})."
            for (effect, origin), entry_names in names.items()
        ]


def build_change_result(homebrew: SavedHomebrew, saved: SavedChange, description: str = "") -> ChangeResult:
    """Return the result of `saved`, with the entries beneath `homebrew` that it shadows or restores."""
    available_layers = [layer for layer in homebrew.host_layers if not layer.outage]
    base_catalog = Catalog(homebrew.context, FixedLayers(files=available_layers))
    shadowed_entries = [
        (change, shadowed_entry)
        for change in saved.differences
        if change.kind != "changed" and (shadowed_entry := base_catalog.find(change.section, change.key))
    ]
    return ChangeResult(homebrew, saved, shadowed_entries, description)


def _iter_missing_keys(old: Data, new: Data) -> Iterator[str]:
    """Yield the keys of `old` that `new` lacks. A nested key is a dotted path, such as `actions.Bite`."""
    if isinstance(old, dict) and isinstance(new, dict):
        new_items = {normalize_name(key): value for key, value in new.items()}
        for key, value in old.items():
            if normalize_name(key) in new_items:
                yield from (
                    f"{key}.{nested_key}"
                    for nested_key in _iter_missing_keys(value, new_items[normalize_name(key)])
                )
            else:
                yield key


def build_undo_action(homebrew: SavedHomebrew, version: Version) -> Action:
    """Return the button that undoes the change that produced `version` of `homebrew`."""
    return Action("Undo", homebrew.format_command("undo", version.stamp))
