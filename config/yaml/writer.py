"""Serialization of data as readable YAML that round-trips through `parse_yaml`."""

from collections.abc import Iterator
from functools import partial

import yaml

from oddsmith.config.entries import Data
from oddsmith.config.yaml.backend import Dumper

_UNLIMITED_WIDTH = 2**30
# Mappings with values as short as those of `weights` are written on one line.
_MAX_FLOW_VALUE_LENGTH = 5


def serialize_yaml(data: Data) -> str:
    """Return `data` as YAML text."""
    start = [yaml.StreamStartEvent(), yaml.DocumentStartEvent(explicit=False)]
    end = [yaml.DocumentEndEvent(explicit=False), yaml.StreamEndEvent()]
    events = [*start, *_iter_events(data, 0), *end]
    emit = partial(yaml.emit, events, allow_unicode=True, width=_UNLIMITED_WIDTH)
    text = str(emit(Dumper=Dumper))
    # The libyaml emitter writes emoji as escape sequences.
    return str(emit(Dumper=yaml.Dumper)) if "\\U" in text else text


def _iter_events(data: Data, depth: int) -> Iterator[yaml.Event]:
    if isinstance(data, str):
        yield yaml.ScalarEvent(None, None, (True, True), data)
    elif isinstance(data, list):
        is_flow_style = all(isinstance(item, str) for item in data)
        yield yaml.SequenceStartEvent(None, None, True, flow_style=is_flow_style)
        for item in data:
            yield from _iter_events(item, depth + 1)
        yield yaml.SequenceEndEvent()
    else:
        is_flow_style = depth > 2 and all(
            isinstance(item, str) and len(item) <= _MAX_FLOW_VALUE_LENGTH for item in data.values()
        )
        yield yaml.MappingStartEvent(None, None, True, flow_style=is_flow_style)
        for key, value in data.items():
            yield from _iter_events(key, depth + 1)
            yield from _iter_events(value, depth + 1)
        yield yaml.MappingEndEvent()
