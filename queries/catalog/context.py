"""The requester of a query, and the context that accompanies it."""

from typing import NamedTuple

from oddsmith.config.settings import Settings
from oddsmith.engine.limits import Budget
from oddsmith.queries.responses.answer import File

MAX_ATTACHMENT_BYTES = 10 * 2**20


class Requester(NamedTuple):
    """The identity and permissions of the user who sends a query."""

    server: int | None = None
    # None is the operator, in a terminal.
    user: int | None = None
    # Whether the user has the Manage Server permission in `server`, or is the operator.
    manager: bool = False
    roles: frozenset[int] = frozenset()

    @property
    def is_operator(self) -> bool:
        """Whether the requester uses a terminal on the host, and may therefore name its files."""
        return self.user is None and self.manager


class Context(NamedTuple):
    """The requester, settings and attachment of one query."""

    requester: Requester = Requester()
    # If None, only the bundled definitions are available, and no operator file is accessed.
    settings: Settings | None = None
    attachment: File | None = None
    # The command prefix of examples.
    prefix: str = "!"
    # A description of the `!` commands that another bot handles in this server. Empty if there is no such
    # bot.
    delegated_commands: str = ""
    # Charged for each step in addition to the query's own budget, so that the caller can abort the work.
    parent_budget: Budget | None = None
