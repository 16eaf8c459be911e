"""The named definitions that are visible to one requester."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from functools import cached_property

from oddsmith.config.entries import BUNDLED, EDITION_2024, Entry, load_bundled_section, normalize_name
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.layers import SETTINGS, FixedLayers, Layer, LayerSource
from oddsmith.queries.responses.answer import Answer
from oddsmith.queries.responses.errors import PermissionDeniedError, Refusal, UnavailableError
from oddsmith.queries.responses.formatting import format_inline_code

# Parsers look up any word that might be a name. Plain dice and words with operators are never names.
_NEVER_A_NAME = re.compile(r"\d*x?\d*(?:d(?:\d|f(?![a-z_])).*)?|.*[^\w '.-].*", re.DOTALL)
_EDITION_SECTIONS = frozenset({"spells", "weapons", "traits", "conditions", "features"})
_RULE_SECTIONS = _EDITION_SECTIONS | {"classes"}
# The sections of homebrew that no rule or creature definition refers to.
_UNREFERENCED_SECTIONS = frozenset({"monsters", "characters", "groups", SETTINGS})


class Catalog:
    """Name lookup for one query. `sources.open_catalog` creates one with the requester's homebrew.

    While a layer is unavailable, looking up any name that it could define raises an error. Any other answer
    that was computed without that layer has a warning: see `add_outage_note`.
    """

    def __init__(self, context: Context, homebrew: LayerSource | None = None) -> None:
        """Without `homebrew`, the catalog holds only the bundled definitions."""
        assert homebrew or not context.settings, "a requester with settings needs `open_catalog`"
        self.context = context
        self._homebrew = homebrew or FixedLayers()
        self._setting_overrides: Mapping[str, str] = {}
        # Shared with the copies that `override_setting` returns.
        self._outages: list[str] = []
        self._recordings: list[list[Entry]] = []

    @property
    def outage(self) -> str:
        """The reason why a lookup may have missed a definition, or "" if there is none."""
        return self._outages[0] if self._outages else ""

    @outage.setter
    def outage(self, reason: str) -> None:
        if reason:
            self._outages[:] = [reason]

    def override_setting(self, name: str, value: str) -> Catalog:
        """Return a copy of the catalog in which `value` overrides the server's setting `name`."""
        catalog = copy(self)
        catalog._setting_overrides = {**self._setting_overrides, name: value}
        return catalog

    @property
    def may_change_rules(self) -> bool:
        """Whether any layer is unavailable, or has entries that a rule or a creature could refer to."""
        return any(
            layer.outage or any(map(layer.definitions.get, layer.definitions.keys() - _UNREFERENCED_SECTIONS))
            for layer in self.layers
        )

    @cached_property
    def layers(self) -> Sequence[Layer]:
        """The homebrew layers. Each shadows those after it, and all shadow the bundled definitions."""
        return (*self._homebrew.saved, *self._homebrew.files)

    def find(self, section: str, name: str) -> Entry | None:
        """Return the entry `name` in `section`, or None. Raise if an unavailable layer could define it.

        A bundled rule resolves to its variant for `edition`, named as in `Ice Storm (2014)`, if it has one.
        """
        entry = self._find_exact_name(section, name)
        if entry and entry.origin == BUNDLED and section in _EDITION_SECTIONS:
            entry = self._find_exact_name(section, f"{entry.name} ({self.edition})") or entry
        if entry and entry.origin != BUNDLED and section in _RULE_SECTIONS:
            for recording in self._recordings:
                recording.append(entry)
        return entry

    @contextmanager
    def record_homebrew_rules(self) -> Iterator[list[Entry]]:
        """Yield a list that collects each homebrew rule or class that `find` returns within the block."""
        self._recordings.append([])
        try:
            yield self._recordings[-1]
        finally:
            self._recordings.pop()

    @property
    def edition(self) -> str:
        """The active edition of 5e: the `rules` option, else the server's setting, else 2024."""
        return self.get_setting("rules") or EDITION_2024

    def _find_exact_name(self, section: str, name: str) -> Entry | None:
        key = normalize_name(name)
        if not any(map(str.isalpha, key)):
            return None
        for layer in self.layers:
            entry = layer.definitions.get(section, {}).get(key)
            if layer.outage and (entry or (layer.can_shadow(key) and not _NEVER_A_NAME.fullmatch(key))):
                raise UnavailableError(
                    f"{layer.outage}, so I can't tell what {format_inline_code(name)} is here."
                )
            if entry:
                return entry
        return load_bundled_section(section).get(key)

    def is_saved(self, word: str) -> bool:
        """Return whether any homebrew has an entry named `word`.

        It never raises. If the database is unavailable, it uses the cached definitions and sets `outage`.
        """
        key = normalize_name(word)
        for layer in self.layers:
            if any(key in entries for section, entries in layer.definitions.items() if section != SETTINGS):
                return True
            if layer.can_shadow(key) and not _NEVER_A_NAME.fullmatch(key):
                if layer.words is not None:
                    return True
                self.outage = layer.outage
        return False

    def can_override(self, sections: Collection[str]) -> bool:
        """Return whether any homebrew layer has entries in `sections` or is unavailable."""
        return any(layer.outage or any(map(layer.definitions.get, sections)) for layer in self.layers)

    def list_entries(self, section: str, *, include_bundled: bool = True) -> list[Entry]:
        """Return the unshadowed entries of `section`, with the bundled ones if `include_bundled`."""
        entries = dict(load_bundled_section(section)) if include_bundled else {}
        for layer in reversed(self.layers):
            entries |= layer.definitions.get(section, {})
            if layer.can_shadow(section):
                self.outage = layer.outage
        return list(entries.values())

    def list_names(self, section: str) -> list[str]:
        """Return the names of the entries of `section`."""
        return [entry.name for entry in self.list_entries(section)]

    def list_cancel_pairs(self, *, include_bundled: bool = True) -> list[tuple[str, str]]:
        """Return each pair of normalized symbols that cancel, with the bundled ones if `include_bundled`."""
        entries = self.list_entries("cancels", include_bundled=include_bundled)
        pairs = (entry.data for entry in entries if isinstance(entry.data, list))
        return [
            (normalize_name(str(first)).strip(), normalize_name(str(second)).strip())
            for first, second in pairs
        ]

    def get_setting(self, name: str) -> str | None:
        """Return the server's setting `name`, or None if it is unset.

        The settings are `prefix`, `gm_role` (an ID), `ties`, `rules` and `game`. Outside a server they are
        the requester's. If the database is unavailable, the cached values are used.
        """
        if name in self._setting_overrides:
            return self._setting_overrides[name]
        if not self._homebrew.saved:
            return None
        settings_layer = self._homebrew.saved[-1]
        self.outage = self.outage or settings_layer.outage
        entry = settings_layer.definitions.get(SETTINGS, {}).get(name)
        return str(entry.data) if entry else None

    def add_outage_note(self, answer: Answer) -> Answer:
        """Return `answer`, with a warning if it was computed without some of the homebrew."""
        if not self.outage:
            return answer
        warning = f"⚠️ {self.outage}, so this answer may not follow your homebrew and settings."
        return replace(answer, notes=(warning, *answer.notes))

    def add_outage_cause(self, refusal: Refusal) -> Refusal:
        """Return `refusal` with any outage as its cause, since bad input may be an unavailable name."""
        if not self.outage or isinstance(refusal, PermissionDeniedError | UnavailableError):
            return refusal
        message = f"{self.outage}, so I can't see all your homebrew. Without it: {refusal.message}"
        return UnavailableError(message, pointer=refusal.pointer)
