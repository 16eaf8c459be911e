"""Parsing of untrusted YAML.

The data is built from the parser's events, so no tag is ever evaluated, every scalar stays a string, and size
and depth are checked incrementally.
"""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import yaml

from oddsmith.config.entries import Data, normalize_name
from oddsmith.config.errors import DocumentError
from oddsmith.config.text import decode_text, sanitize_text
from oddsmith.config.yaml.backend import Loader

MAX_BYTES = 500_000
MAX_DEPTH = 12
_TOO_BIG_MESSAGE = f"That is too big: the limit is {MAX_BYTES // 1000} kB of YAML."
# Phones and web pages indent with Unicode spaces that YAML does not treat as whitespace.
_SPACE_TRANSLATION = {0xA0: " ", 0x202F: " ", 0x3000: " ", 0x200B: None, 0xFEFF: None}
_FENCE = re.compile(r"(?m)^```\w*(?=\r?$)")
_QUOTING_HINT = (
    "Put quotes around a value that starts with a sign such as `{`, `*` or `!`, or that holds `: `."
)

_Path = tuple[str | int, ...]


class YamlTree(NamedTuple):
    """Parsed YAML data, with the line number of each path."""

    data: Data
    lines: dict[_Path, int]

    def find_line(self, path: Sequence[str | int]) -> int | None:
        """Return the line of the key or item at `path`, or of its nearest enclosing entry, or None."""
        steps = tuple(normalize_name(step) if isinstance(step, str) else step for step in path)
        candidates = (
            self.lines.get(steps[:length]) for length in range(len(steps), min(len(steps) - 1, 1), -1)
        )
        return next(filter(None, candidates), None)


def parse_yaml(content: bytes, max_values: int = MAX_BYTES, max_bytes: int = MAX_BYTES) -> YamlTree:
    """Parse `content` as one document of at most `max_values` nodes, or raise `DocumentError`."""
    text = unicodedata.normalize("NFC", decode_yaml_text(content, max_bytes).translate(_SPACE_TRANSLATION))
    # Discord converts a long message to a file, including its code fence.
    text = _FENCE.sub("", text)
    if not re.search(r"(?m)^\t* ", text):
        text = re.sub(r"(?m)^\t+", lambda tabs: "  " * len(tabs[0]), text)
    try:
        return _TreeBuilder(text, max_values).build()
    except yaml.MarkedYAMLError as error:
        raise _convert_parser_error(error, text) from None
    except yaml.reader.ReaderError:
        # Search for the character, because the two parsers report its position in different units.
        match = yaml.reader.Reader.NON_PRINTABLE.search(text)
        line = text.count("\n", 0, match.start() if match else 0) + 1
        raise DocumentError("This holds a control character, so it is not a YAML text.", line) from None


def decode_yaml_text(content: bytes, max_bytes: int = MAX_BYTES) -> str:
    """Decode `content`, or raise `DocumentError` if it exceeds `max_bytes` or is not Unicode."""
    if len(content) > max_bytes:
        raise DocumentError(_TOO_BIG_MESSAGE)
    try:
        return decode_text(content, errors="strict")
    except UnicodeDecodeError as error:
        line = content[: error.start].count(b"\n") + 1
        raise DocumentError("This is not UTF-8 text. Save the file as UTF-8.", line) from None


def _convert_parser_error(error: yaml.MarkedYAMLError, text: str) -> DocumentError:
    """Convert the parser's `error` to a `DocumentError` with a hint and the relevant line of `text`."""
    is_unterminated = error.context in ("while scanning a simple key", "while scanning a quoted scalar") or (
        "flow" in (error.context or "") and "node" not in (error.context or "")
    )
    mark = (error.context_mark if is_unterminated else None) or error.problem_mark
    lines = re.split("\r\n|[\r\n\x85\u2028\u2029]", text.rstrip())
    line = min(mark.line if mark else 0, len(lines) - 1)
    if re.match(r" *\t", lines[line]):
        advice = "Indent with spaces only, not tabs and spaces."
    elif is_unterminated:
        advice = "Look for a missing bracket, quote or colon."
    elif re.search(r": +[{*!&%@`>|]|: .*: ", lines[line]):
        advice = _QUOTING_HINT
    else:
        advice = "Line up the indentation, and put a colon and a space after each name."
    return DocumentError(f"This is not valid YAML. {advice}", line + 1)


def _get_line_number(event: yaml.Event) -> int:
    return event.start_mark.line + 1 if event.start_mark else 1


class _TreeBuilder:
    def __init__(self, text: str, max_values: int) -> None:
        self._max_values = max_values
        self._events = yaml.parse(text, Loader)
        self._lines: dict[_Path, int] = {}
        # Each anchor's data, size and value count. None if it contains an alias, which allows exponential
        # expansion.
        self._anchors: dict[str | None, tuple[Data, int, int] | None] = {}
        self._size = self._value_count = self._alias_count = 0

    def build(self) -> YamlTree:
        """Consume the parser's events, and return the only non-empty document."""
        data: Data = ""
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                document = self._build_node(event, ())
                if data and document:
                    raise DocumentError(
                        "A second document starts here. Remove the `---`.", _get_line_number(event)
                    )
                data = data or document
        return YamlTree(data, self._lines)

    def _build_node(self, event: yaml.Event, path: _Path) -> Data:
        if isinstance(event, yaml.AliasEvent):
            return self._resolve_alias(event)
        assert isinstance(event, yaml.ScalarEvent | yaml.CollectionStartEvent)
        if event.tag:
            raise DocumentError(f"YAML tags are not allowed. {_QUOTING_HINT}", _get_line_number(event))
        if len(path) > MAX_DEPTH:
            raise DocumentError(
                f"This is nested too deeply: the limit is {MAX_DEPTH} levels.", _get_line_number(event)
            )
        size, value_count, alias_count = self._size, self._value_count, self._alias_count
        self._count_values(1, event)
        self._size += 1
        data: Data
        if isinstance(event, yaml.ScalarEvent):
            data = sanitize_text(event.value)
            self._size += len(data)
        elif isinstance(event, yaml.SequenceStartEvent):
            data = self._build_list(path)
        else:
            data = self._build_mapping(path, is_flow_style=bool(event.flow_style))
        if event.anchor:
            anchored = data, self._size - size, self._value_count - value_count
            self._anchors[event.anchor] = anchored if alias_count == self._alias_count else None
        return data

    def _resolve_alias(self, event: yaml.AliasEvent) -> Data:
        if (anchored := self._anchors.get(event.anchor)) is None:
            message = "An alias (`*name`) must repeat an earlier anchor (`&name`) that holds no alias itself."
            raise DocumentError(message, _get_line_number(event))
        self._alias_count += 1
        self._size += anchored[1]
        if self._size > MAX_BYTES:
            raise DocumentError(
                f"{_TOO_BIG_MESSAGE} Each alias counts as all that it repeats.", _get_line_number(event)
            )
        self._count_values(anchored[2], event)
        return anchored[0]

    def _count_values(self, count: int, event: yaml.Event) -> None:
        self._value_count += count
        if self._value_count > self._max_values:
            limit = f"the limit is {self._max_values:,} keys and values, with all that each alias repeats"
            raise DocumentError(
                f"That is too much at once: {limit}. Split it into parts.", _get_line_number(event)
            )

    def _build_list(self, path: _Path) -> list[Data]:
        items: list[Data] = []
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            item_path = (*path, len(items))
            self._lines[item_path] = _get_line_number(event)
            items.append(self._build_node(event, item_path))
        return items

    def _build_mapping(self, path: _Path, is_flow_style: bool) -> dict[str, Data]:
        pairs: dict[str, Data] = {}
        line_by_key: dict[str, int] = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key = self._build_node(event, (*path, "")) if isinstance(event, yaml.ScalarEvent) else None
            if not isinstance(key, str):
                raise DocumentError(
                    f"A key must be a word or a number. {_QUOTING_HINT}", _get_line_number(event)
                )
            value = self._build_node(next(self._events), (*path, normalize_name(key)))
            is_quoted = isinstance(event, yaml.ScalarEvent) and bool(event.style)
            if is_flow_style and not is_quoted and value == "" and ":" in key:
                # Accept `{1:3, 2:1}`, which lacks the spaces that YAML requires.
                key, value = (part.strip() for part in key.split(":", 1))
            if normalize_name(key) in line_by_key:
                display_key = " ".join(key[:40].replace("`", "'").split())
                raise DocumentError(
                    f"`{display_key}` is a duplicate: line {line_by_key[normalize_name(key)]} has it.",
                    _get_line_number(event),
                )
            line_by_key[normalize_name(key)] = self._lines[(*path, normalize_name(key))] = _get_line_number(
                event
            )
            pairs[key] = value
        return pairs
