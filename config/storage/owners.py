"""The owner of a homebrew document: a server, a user, or the operator's terminal."""

from typing import NamedTuple

# No Discord ID is negative.
NO_ID = -1


class Owner(NamedTuple):
    """The key of a homebrew document. With neither id, the owner is the operator's terminal."""

    server_id: int = NO_ID
    user_id: int = NO_ID

    @property
    def is_server(self) -> bool:
        """Whether the owner is a server."""
        return self.server_id != NO_ID

    @property
    def origin(self) -> str:
        """The label that replies show for this owner's definitions."""
        return "this server's" if self.is_server else "your own"
