"""Decoding a YAML definition, with errors that name the invalid key."""

from collections.abc import Sequence
from typing import NamedTuple

from oddsmith.config.entries import Data, normalize_name
from oddsmith.engine.limits import EngineError
from oddsmith.queries.parsing.argument_types import ArgumentType
from oddsmith.queries.parsing.tokenizer import normalize_text
from oddsmith.queries.responses.errors import (
    Refusal,
    UnavailableError,
    convert_engine_error,
    suggest_closest_match,
)
from oddsmith.queries.responses.formatting import format_inline_code, join_with_conjunction

KeyPath = tuple[str | int, ...]


class ValidationError(Refusal):
    """An invalid definition.

    `path` leads from the document's root to the error: section, name, then keys and list indexes.
    """

    def __init__(self, message: str, word: str = "", pointer: str = "", path: KeyPath = ()) -> None:
        super().__init__(message, word, pointer)
        self.path = path


class Field(NamedTuple):
    """A value within a definition, and its key path."""

    data: Data
    path: KeyPath

    def build_error(self, message: str, pointer: str = "") -> ValidationError:
        """Return a `ValidationError` with `message` that names this field."""
        location = ".".join(segment for segment in self.path[1:] if isinstance(segment, str)) or str(
            self.path[0]
        )
        return ValidationError(
            f"In {format_inline_code(location)}: {message}", pointer=pointer, path=self.path
        )

    def locate_errors(self) -> _ErrorLocator:
        """Return a context manager that adds this field's name and path to an error raised within it."""
        return _ErrorLocator(self)

    def decode_text(self) -> str:
        """Return the normalized text of this field, which must be a scalar."""
        if not isinstance(self.data, str):
            raise self.build_error("This should be one value, not a list or a set of keys.")
        return normalize_text(self.data)

    def decode_as[T](self, argument_type: ArgumentType[T]) -> T:
        """Return this field's text, parsed by `argument_type`."""
        with self.locate_errors():
            return argument_type.parse(self.decode_text(), str(self.path[-1]))

    def decode_list(self) -> list[Field]:
        """Return the items of this field, which must be a non-empty list."""
        if not isinstance(self.data, list) or not self.data:
            raise self.build_error("This should be a list with something in it, such as `[1, 2, 3]`.")
        return [Field(item, (*self.path, index)) for index, item in enumerate(self.data)]

    def decode_mapping(self) -> dict[str, Field]:
        """Return the fields of this non-empty mapping, whose keys are user-defined."""
        if not isinstance(self.data, dict) or not self.data:
            raise self.build_error("This should hold `key: value` pairs.")
        return {key: Field(value, (*self.path, key)) for key, value in self.data.items()}

    def decode_keys(self, *allowed: str, required: Sequence[str] = ()) -> dict[str, Field]:
        """Return the fields of this mapping by normalized key.

        Every key must be in `allowed`, ignoring case, and every key in `required` must be present.
        """
        fields = {}
        for key, field in self.decode_mapping().items():
            if (normalized_key := normalize_name(key)) not in allowed:
                hint = (
                    suggest_closest_match(key, allowed)
                    or f" The keys are {join_with_conjunction(map(format_inline_code, allowed))}."
                )
                raise field.build_error(f"I don't know the key {format_inline_code(key)}.{hint}")
            fields[normalized_key] = field
        if missing := [format_inline_code(key) for key in required if key not in fields]:
            raise self.build_error(f"It needs {join_with_conjunction(missing)}.")
        return fields


class _ErrorLocator:
    """A context manager that converts an error to a `ValidationError` at `field`."""

    def __init__(self, field: Field) -> None:
        self._field = field

    def __enter__(self) -> None:
        pass

    def __exit__(self, error_type: object, error: BaseException | None, traceback: object) -> None:
        if error is None or isinstance(error, ValidationError | UnavailableError):
            return
        if isinstance(error, Refusal):
            raise self._field.build_error(error.message, error.pointer) from None
        if isinstance(error, EngineError | RecursionError):
            raise self._field.build_error(convert_engine_error(error).message) from None
