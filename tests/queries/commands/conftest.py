import pytest

from oddsmith.config.settings import Settings
from oddsmith.queries import ask
from oddsmith.queries.catalog.context import Context, Requester
from oddsmith.queries.responses.answer import File


@pytest.fixture
def server(tmp_path):
    """Provide a function that imports homebrew into a new server and returns an `ask` for that server."""

    def import_homebrew(text):
        context = Context(Requester(server=1, manager=True), Settings(tmp_path / "config", tmp_path / "data"))
        ask("dice import", context._replace(attachment=File("homebrew.yaml", text.encode())))
        return lambda line, server=1: ask(
            line, context._replace(requester=Requester(server=server, manager=True))
        )

    return import_homebrew
