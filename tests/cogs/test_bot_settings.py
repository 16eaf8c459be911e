"""Reading the bot's own settings."""

import pytest

from oddsmith.cogs.bot_settings import BotSettings, load_bot_settings
from oddsmith.config.errors import SettingsError


def test_bot_settings_are_read_or_refused_by_name():
    given = {"ODDSMITH_SHARD_COUNT": "4", "ODDSMITH_SHARD_IDS": "2, 3", "ODDSMITH_WORKERS": ""}
    assert load_bot_settings(given) == BotSettings(shard_count=4, shard_ids=(2, 3))
    for wrong in (
        {"ODDSMITH_WORKERS": "0"},
        {"ODDSMITH_SHARD_IDS": "1"},
        given | {"ODDSMITH_SHARD_IDS": "4"},
    ):
        with pytest.raises(SettingsError, match=list(wrong)[len(wrong) > 1]):
            load_bot_settings(wrong)
