"""Named definitions, and the loading of those bundled with Oddsmith, the SRD's monsters included."""

import json
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

lazy import yaml

from oddsmith.config.text import REPLACEMENT_CHARACTER, sanitize_text
lazy from oddsmith.config.yaml.backend import Loader

# Every scalar stays a string, so `yes`, `010` and `8:20` are not reinterpreted.
type Data = str | list[Data] | dict[str, Data]

BUNDLED = "built in"


@dataclass(frozen=True)
class Entry:
    """One definition, with its name as written and its origin."""

    name: str
    data: Data
    origin: str

    @property
    def base_name(self) -> str:
        """`name` without a bundled entry's edition suffix: `Ice Storm` for `Ice Storm (2014)`."""
        return self.name.partition(" (")[0] if self.origin == BUNDLED else self.name


# Entries by section, then by normalized name.
type Definitions = Mapping[str, Mapping[str, Entry]]


def normalize_name(name: str) -> str:
    """Return `name` without case or accents, the form in which names are compared."""
    if name.isascii():
        return name.lower()
    return "".join(
        character
        for character in unicodedata.normalize("NFD", name.casefold())
        if not unicodedata.combining(character)
    )


def format_pair_name(pair: Data) -> str:
    """Return the name of a `pair` in `cancels`: its normalized symbols, in sorted order."""
    return " ".join(
        sorted(normalize_name(str(symbol)) for symbol in (pair if isinstance(pair, list) else [pair]))
    )


def sanitize_data(data: Data) -> Data:
    """Apply `sanitize_text` to every key and value in `data`. Keys that would collide stay distinct."""
    if isinstance(data, str):
        return sanitize_text(data)
    if isinstance(data, list):
        return [sanitize_data(item) for item in data]
    sanitized: dict[str, Data] = {}
    for key, value in data.items():
        safe_key = sanitize_text(key)
        while safe_key != key and (safe_key in data or safe_key in sanitized):
            safe_key += REPLACEMENT_CHARACTER
        sanitized[safe_key] = sanitize_data(value)
    return sanitized


def index_definitions(document: Mapping[str, Data], origin: str) -> Definitions:
    """Index the entries of a structurally valid `document` by section and normalized name."""
    definitions = {}
    for section, data in document.items():
        section_data = data if origin == BUNDLED else sanitize_data(data)
        if not isinstance(section_data, str):
            data_by_name = (
                {format_pair_name(pair): pair for pair in section_data}
                if isinstance(section_data, list)
                else section_data
            )
            definitions[section] = {
                normalize_name(name): Entry(name, body, origin) for name, body in data_by_name.items()
            }
    return definitions


def to_document(definitions: Definitions) -> dict[str, Data]:
    """Convert `definitions` to a document, as the inverse of `index_definitions`."""
    return {
        section: [entry.data for entry in entries.values()]
        if section == "cancels"
        else {entry.name: entry.data for entry in entries.values()}
        for section, entries in definitions.items()
        if entries
    }


def load_bundled_section(section: str) -> Mapping[str, Entry]:
    """Return the bundled entries of `section`, by normalized name."""
    # `cache` keys a StrEnum member apart from the equal `str`, which would parse the file twice.
    return _load_bundled_definitions("dice" if section == "cancels" else str(section)).get(section, {})


@cache
def _load_bundled_definitions(stem: str) -> Definitions:
    return index_definitions(load_bundled_document(stem), BUNDLED)


@cache
def load_bundled_document(stem: str) -> Mapping[str, Data]:
    """Return the bundled YAML file `stem`, or an empty mapping if it does not exist."""
    path = Path(__file__).parent / "bundled" / f"{stem}.yaml"
    return yaml.load(path.read_text("utf-8"), Loader) if path.exists() else {}


def load_bundled_part(stem: str, key: str) -> Mapping[str, Data]:
    """Return the value of the top-level `key` in the bundled file `stem`."""
    part = load_bundled_document(stem).get(key, {})
    assert isinstance(part, dict)
    return part


# The editions, as `rules` names them.
EDITION_2024, EDITION_2014 = "2024", "2014"
SRD_2024, SRD_2014 = "SRD 5.2.1", "SRD 5.1, 2014 rules"
SRD_ORIGINS = (SRD_2024, SRD_2014)
ATTRIBUTION_2024 = (
    "This work includes material from the System Reference Document 5.2.1 (“SRD 5.2.1”) by Wizards of the "
    "Coast LLC, available at https://www.dndbeyond.com/srd. The SRD 5.2.1 is licensed under the Creative "
    "Commons Attribution 4.0 International License, available at "
    "https://creativecommons.org/licenses/by/4.0/legalcode."
)
ATTRIBUTION_2014 = (
    "This work includes material taken from the System Reference Document 5.1 (“SRD 5.1”) by Wizards of the "
    "Coast LLC and available at https://dnd.wizards.com/resources/systems-reference-document. The SRD 5.1 is "
    "licensed under the Creative Commons Attribution 4.0 International License available at "
    "https://creativecommons.org/licenses/by/4.0/legalcode."
)


def get_monster_file_path(edition: str) -> Path:
    """Return the path of the bundled monster file for `edition`."""
    return Path(__file__).parent / "bundled" / f"srd_monsters_{edition}.json"


def load_srd_monsters(edition: str = EDITION_2024) -> Mapping[str, Entry]:
    """Return the SRD monsters of `edition`, by name."""
    return _load_monster_file(edition)


@cache
def _load_monster_file(edition: str) -> Mapping[str, Entry]:
    origin = SRD_2024 if edition == EDITION_2024 else SRD_2014
    definitions = json.loads(get_monster_file_path(edition).read_bytes())["monsters"]
    return {name: Entry(name, data, origin) for name, data in definitions.items()}


STRAINS_FILE = Path(__file__).parent / "bundled" / "monster_strains.json"


@cache
def load_measured_strains() -> Mapping[str, Mapping[str, list[float]]]:
    """Return each monster's strain surplus and drop point, by origin and name, for encounter search."""
    strains: dict[str, dict[str, list[float]]] = json.loads(STRAINS_FILE.read_bytes())
    return strains
