"""The operator's settings, from the environment or a `.env` file."""

import io
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

lazy import platformdirs
lazy from dotenv import dotenv_values

from oddsmith.config.errors import SettingsError
from oddsmith.config.text import decode_text

_QUOTED_VALUE = re.compile(r"""\s*(["'])(.*?)\1\s*(?:#.*)?""")


@dataclass(frozen=True)
class Settings:
    """The locations of homebrew storage, and the bot's token."""

    config_dir: Path
    data_dir: Path
    database_url: str | None = field(default=None, repr=False)
    token: str | None = field(default=None, repr=False)
    # Whether another process has seen the database, so that a missing one is an outage and must not be
    # created.
    expects_database: bool = False

    @property
    def database_file(self) -> Path:
        """The path of the default SQLite database."""
        return self.data_dir / "oddsmith.sqlite3"

    @property
    def database_address(self) -> str:
        """The URL or path that identifies the database. It may contain a password, so it is never shown."""
        return self.database_url or str(self.database_file)


def load_environment(env_file: Path = Path(".env")) -> dict[str, str | None]:
    """Return the variables of `env_file`, if it exists, overridden by those of the environment."""
    variables = {name: _strip_quotes(value) for name, value in os.environ.items() if _is_setting(name)}
    return {**_load_env_file(env_file), **variables}


def load_settings(env_file: Path = Path(".env")) -> Settings:
    """Load the settings from the environment and `env_file`, or raise `SettingsError`."""
    variables = load_environment(env_file)
    config_dir = variables.get("ODDSMITH_CONFIG_DIR") or _find_checkout_config_dir()
    return Settings(
        config_dir=Path(config_dir or platformdirs.user_config_dir("oddsmith")),
        data_dir=Path(variables.get("ODDSMITH_DATA_DIR") or platformdirs.user_data_dir("oddsmith")),
        database_url=variables.get("ODDSMITH_DATABASE_URL") or None,
        token=variables.get("DISCORD_TOKEN") or None,
    )


def _is_setting(name: str) -> bool:
    return name == "DISCORD_TOKEN" or name.startswith("ODDSMITH_")


def _strip_quotes(value: str) -> str:
    """Remove the quotes around `value`, which `docker run --env-file` and cmd's `set` pass on."""
    match = _QUOTED_VALUE.fullmatch(value)
    return match[2] if match else value


def _find_checkout_config_dir() -> Path | None:
    # An installed package has no pyproject.toml, and must not hold the operator's files.
    package = Path(__file__).resolve().parent
    return package / "local" if (package.parent / "pyproject.toml").is_file() else None


def _load_env_file(path: Path) -> dict[str, str | None]:
    """Load the `.env` file at `path`. An error names a line or a setting, never a possibly secret value."""
    try:
        if not path.is_file():
            return {}
        text = decode_text(path.read_bytes())
    except OSError as error:
        raise SettingsError(f"{path} cannot be read: {error.strerror}.") from None
    if "\0" in text:
        line = text.partition("\0")[0].count("\n") + 1
        raise SettingsError(
            f"{path} changes its encoding at line {line}, as it does after PowerShell's `>>`."
            " Type that line again in an editor, and save the file as UTF-8."
        )
    values = dotenv_values(stream=io.StringIO(text, newline=None))
    for name, value in values.items():
        if _is_setting(name) and name not in os.environ and "\ufffd" in (value or ""):
            raise SettingsError(f"{name} in {path} is not UTF-8 text. Save the file as UTF-8.")
    return values
