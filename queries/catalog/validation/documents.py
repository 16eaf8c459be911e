"""A homebrew document as YAML: `version`, then sections of named entries."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from oddsmith.config.entries import Data, Definitions, format_pair_name, index_definitions, to_document
from oddsmith.config.errors import DocumentError
from oddsmith.config.yaml.reader import MAX_BYTES, YamlTree, parse_yaml
from oddsmith.config.yaml.writer import serialize_yaml
from oddsmith.queries.catalog.layers import SETTINGS
from oddsmith.queries.catalog.schema import Field, ValidationError
from oddsmith.queries.catalog.validation.sections import SECTIONS
from oddsmith.queries.responses.errors import find_closest_match
from oddsmith.queries.responses.formatting import format_inline_code

FORMAT_VERSION = 1
# The limit for one import. More values could not be validated on one budget, and take too long to parse.
MAX_IMPORTED_VALUES = 80_000
_STRUCTURE_HINT = (
    "Homebrew starts with a section such as `dice:`, with `name: definition` lines indented under it."
)


class Document(NamedTuple):
    """A parsed homebrew document, with the YAML tree that maps key paths to line numbers."""

    definitions: Definitions
    tree: YamlTree
    # The `settings` section, which only an import applies.
    settings: Field | None


def parse_document(
    content: bytes, origin: str, max_values: int = MAX_BYTES, max_bytes: int = MAX_BYTES
) -> Document:
    """Parse `content` and validate its structure, but not its entries. Raises `DocumentError`."""
    tree = parse_yaml(content, max_values, max_bytes)
    with add_line_numbers(tree):
        sections = _decode_sections(tree)
    settings = sections.pop(SETTINGS, None)
    return Document(
        index_definitions(sections, origin), tree, Field(settings, (SETTINGS,)) if settings else None
    )


@contextmanager
def add_line_numbers(tree: YamlTree) -> Iterator[None]:
    """Convert a `ValidationError` raised within the block to a `DocumentError` with its line in `tree`."""
    try:
        yield
    except ValidationError as error:
        raise DocumentError(error.message, tree.find_line(error.path), error.pointer) from None


def serialize_document(definitions: Definitions, *, versioned: bool = True) -> str:
    """Return `definitions` as YAML, with the settings last, and with a `version` key if `versioned`."""
    sections = to_document({section: definitions.get(section, {}) for section in (*SECTIONS, SETTINGS)})
    return serialize_yaml({"version": str(FORMAT_VERSION), **sections} if versioned else sections)


def _decode_sections(tree: YamlTree) -> dict[str, Data]:
    if not tree.data:
        return {}
    if not isinstance(tree.data, dict):
        raise DocumentError(_STRUCTURE_HINT, 1)
    root = Field(tree.data, ())
    for key, field in root.decode_mapping().items():
        # Validated before the other keys, since a later format may add keys.
        if key.lower() == "version" and field.data not in (str(FORMAT_VERSION), f"{FORMAT_VERSION}.0"):
            message = (
                f"This Oddsmith reads `version: "
                f"{FORMAT_VERSION}`, not {format_inline_code(field.decode_text())}."
            )
            raise ValidationError(f"{message} A later version needs a newer Oddsmith.", path=field.path)
    if not any(find_closest_match(key, ("version", *SECTIONS, SETTINGS)) for key in tree.data):
        first_key = next(iter(tree.data))
        raise ValidationError(
            f"I don't know the key {format_inline_code(first_key)}. {_STRUCTURE_HINT}", path=(first_key,)
        )
    fields = root.decode_keys("version", *SECTIONS, SETTINGS)
    fields.pop("version", None)
    for section, field in fields.items():
        if field.data and section == "cancels":
            _index_cancel_pairs(field, tree)
        elif field.data and not isinstance(field.data, dict):
            raise field.build_error(
                "This should hold `name: definition` lines, with a space after each colon."
            )
    return {section: field.data for section, field in fields.items()}


def _index_cancel_pairs(cancels: Field, tree: YamlTree) -> None:
    """Record the line of each pair of `cancels` in `tree` under the pair's name, as for other entries."""
    for pair in cancels.decode_list():
        path = ("cancels", format_pair_name(pair.data))
        if path in tree.lines:
            raise pair.build_error(f"This pair is a duplicate: line {tree.lines[path]} has it.")
        tree.lines[path] = tree.find_line(pair.path) or 1
