"""The settings that apply only to the Discord bot."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from oddsmith.config.errors import SettingsError
from oddsmith.config.settings import load_environment


class BotSettings(NamedTuple):
    """Worker pool sizes, worker limits and sharding."""

    # One user occupies at most one worker and one server two, so three slow queries still leave one free.
    workers: int = 4
    picture_workers: int = 1
    deadline_s: int = 10
    worker_megabytes: int = 1024
    # None lets Discord choose.
    shard_count: int | None = None
    shard_ids: tuple[int, ...] | None = None


_INTEGER_SETTINGS = {
    "workers": ("ODDSMITH_WORKERS", 1, 64),
    "picture_workers": ("ODDSMITH_PICTURE_WORKERS", 1, 64),
    "deadline_s": ("ODDSMITH_DEADLINE_SECONDS", 1, 600),
    "worker_megabytes": ("ODDSMITH_WORKER_MEGABYTES", 150, 1_000_000),
    "shard_count": ("ODDSMITH_SHARD_COUNT", 1, 100_000),
}


def load_bot_settings(variables: Mapping[str, str | None] | None = None) -> BotSettings:
    """Load the settings from `variables` or the environment. Raise `SettingsError` if one is invalid."""
    variables = load_environment() if variables is None else variables
    numbers = {
        field: _parse_integer(name, text, low, high)
        for field, (name, low, high) in _INTEGER_SETTINGS.items()
        if (text := variables.get(name))
    }
    ids = variables.get("ODDSMITH_SHARD_IDS")
    return BotSettings(
        **numbers, shard_ids=_parse_shard_ids(ids, numbers.get("shard_count")) if ids else None
    )


def _parse_shard_ids(text: str, shard_count: int | None) -> tuple[int, ...]:
    if shard_count is None:
        raise SettingsError("ODDSMITH_SHARD_IDS needs ODDSMITH_SHARD_COUNT, the number of shards in all.")
    words = re.split(r"[\s,]+", text.strip())
    return tuple(
        sorted({_parse_integer("Each of ODDSMITH_SHARD_IDS", word, 0, shard_count - 1) for word in words})
    )


def _parse_integer(name: str, text: str, low: int, high: int) -> int:
    if not re.fullmatch(r"\s*[0-9]{1,9}\s*", text) or not low <= int(text) <= high:
        # The value is not quoted: if a line break is missing from `.env`, it contains the next setting too.
        raise SettingsError(f"{name} must be a whole number from {low} to {high}.")
    return int(text)
