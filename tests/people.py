"""Fixtures for a user who sends queries and saves homebrew."""

from dataclasses import dataclass, replace

import pytest

from oddsmith.config.settings import Settings
from oddsmith.config.storage.database import close_databases
from oddsmith.queries import Refusal, ask
from oddsmith.queries.catalog.context import Context, Requester
from oddsmith.queries.responses.answer import File


@dataclass(frozen=True)
class Person:
    settings: Settings
    server: int | None = 111
    user: int | None = 1
    manager: bool = True
    roles: frozenset = frozenset()

    def copy_with(self, **changes):
        return replace(self, **changes)

    @property
    def context(self):
        return Context(Requester(self.server, self.user, self.manager, self.roles), self.settings)

    def ask(self, line, file=None):
        content = file.encode() if isinstance(file, str) else file
        return ask(
            line, self.context._replace(attachment=None if file is None else File("dice.yaml", content))
        )

    def get_refusal_message(self, line, file=None, kind=Refusal):
        with pytest.raises(kind) as exc_info:
            self.ask(line, file)
        return str(exc_info.value)

    def get_mean(self, dice):
        return self.ask(f"odds {dice}").values["mean"]

    def export_homebrew(self):
        return self.ask("dice export").files[0].content.decode()

    def write(self, name, text):
        """Write `text` to the file `name` in the operator's config directory, and return its path."""
        path = self.settings.config_dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path


@pytest.fixture
def gm(tmp_path):
    """A manager of server 111, on SQLite."""

    yield Person(Settings(tmp_path / "config", tmp_path / "data"))
    close_databases()


@pytest.fixture
def any_gm(stored_settings):
    """A manager of server 111, on each database backend."""
    return Person(stored_settings)
