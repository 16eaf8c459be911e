"""The cost of decoding definitions during validation, in the engine's budget steps."""

from collections.abc import Sequence

from oddsmith.config.entries import Data, Entry, normalize_name
from oddsmith.engine.limits import Budget
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.layers import FixedLayers, Layer

# Enough for 500 kB of monsters like the SRD's.
MAX_CHANGE_STEPS = 1_500_000_000
# The operator's files cannot be split up, and are validated only when they are edited.
MAX_FILE_STEPS = 6_000_000_000
# The cost of searching one entry for a name.
SEARCH_STEPS = 50
_LISTING_STEPS = 300
_ENTRY_STEPS = 20_000
_VALUE_STEPS = 8_000
_DICE_CHARACTER_STEPS = 3_000
# Checks, groups and creatures mix names and words with their dice, and those are cheaper to parse.
_OTHER_CHARACTER_STEPS = 1_500
_CLASS_COST_DIVISOR = 3


class MeteredCatalog(Catalog):
    """A catalog that charges `budget` for each entry that it returns, since the caller will decode it."""

    def __init__(self, layers: Sequence[Layer], budget: Budget) -> None:
        super().__init__(Context(), FixedLayers(layers))
        self.budget = budget
        self._charged_entry: Entry | None = None
        # The section and normalized name of each entry that was looked up since `start_entry`.
        self.resolved_keys: set[tuple[str, str]] = set()

    def start_entry(self, section: str, entry: Entry) -> None:
        """Charge for `entry` of `section` before its validation. Later lookups of it are free."""
        self.budget.spend(estimate_decoding_steps(section, entry))
        self._charged_entry = entry
        self.resolved_keys.clear()

    def find(self, section: str, name: str) -> Entry | None:
        """Return the entry `name` in `section`, or None. Charge for it and record its key."""
        entry = super().find(section, name)
        if entry and entry is not self._charged_entry:
            self.budget.spend(estimate_decoding_steps(section, entry))
            self.resolved_keys.add((section, normalize_name(entry.name)))
        return entry

    def list_entries(self, section: str, *, include_bundled: bool = True) -> list[Entry]:
        """Return the entries of `section`, and charge for listing them."""
        entries = super().list_entries(section, include_bundled=include_bundled)
        self.budget.spend(_LISTING_STEPS * len(entries))
        if section == "cancels":
            # These apply all together, and are never looked up by name.
            self.resolved_keys.update((section, normalize_name(entry.name)) for entry in entries)
        return entries


def estimate_decoding_steps(section: str, entry: Entry) -> int:
    """Return the estimated cost, in steps, of decoding `entry` of `section`."""
    character_steps = _DICE_CHARACTER_STEPS if section in ("dice", "decks") else _OTHER_CHARACTER_STEPS
    steps = _ENTRY_STEPS + _estimate_data_steps(entry.data, character_steps)
    # Decoding a class parses only the part for one level.
    return steps // _CLASS_COST_DIVISOR if section == "classes" else steps


def flatten_to_text(data: Data) -> str:
    """Return all keys and values of `data`, joined by spaces."""
    if isinstance(data, str):
        return data
    return " ".join(map(flatten_to_text, [*data, *data.values()] if isinstance(data, dict) else data))


def _estimate_data_steps(data: Data, character_steps: int) -> int:
    if isinstance(data, str):
        return _VALUE_STEPS + character_steps * len(data)
    if isinstance(data, dict):
        # An `about` is never parsed.
        data = [
            part for key, value in data.items() if normalize_name(key) != "about" for part in (key, value)
        ]
    return sum(_estimate_data_steps(part, character_steps) for part in data)
