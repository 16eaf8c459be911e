from pathlib import Path

import pytest

from oddsmith.config.errors import SettingsError
from oddsmith.config.settings import load_settings

ENV = "# Café\r\nDISCORD_TOKEN=the.secret\r\nODDSMITH_DATA_DIR=dice\r\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    for name in ("DISCORD_TOKEN", "ODDSMITH_DATA_DIR", "ODDSMITH_DATABASE_URL"):
        monkeypatch.delenv(name, raising=False)

    def from_bytes(content):
        (tmp_path / ".env").write_bytes(content)
        return load_settings(tmp_path / ".env")

    return from_bytes


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_an_env_file_means_the_same_however_it_was_saved(load, encoding):
    settings = load(ENV.encode(encoding))
    assert (settings.token, settings.data_dir) == ("the.secret", Path("dice"))
    assert "secret" not in repr(settings)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("ODDSMITH_DATABASE_URL=postgresql://u:sécret@/x".encode("cp1252"), "ODDSMITH_DATABASE_URL in"),
        (ENV.replace("=dice", "=José").encode("cp1252"), "ODDSMITH_DATA_DIR in"),
        (b"# Settings\n" + "DISCORD_TOKEN=secret\r\n".encode("utf-16-le"), "line 2"),
    ],
)
def test_a_value_that_cannot_be_read_is_named_and_not_shown(load, content, cause):
    with pytest.raises(SettingsError, match="UTF-8") as exc_info:
        load(content)
    assert cause in str(exc_info.value)
    assert "cret" not in repr(exc_info.value)
