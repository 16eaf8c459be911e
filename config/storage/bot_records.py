"""The bot's own records: long button lines, server memberships, and the last slash command sync."""

import time
from collections.abc import Mapping, Set
from contextlib import suppress

import sqlalchemy as sa

from oddsmith.config.settings import Settings
from oddsmith.config.storage.database import erase_server, open_database
from oddsmith.config.storage.tables import button_lines, memberships, synced_trees

RETENTION_DAYS = 30
_RETENTION_SECONDS = RETENTION_DAYS * 24 * 3600


def store_button_lines(
    settings: Settings, lines: Mapping[str, str], server: int | None, user: int | None
) -> None:
    """Store `lines` by key for `RETENTION_DAYS`, attributed to `server` and `user`."""
    common_columns = {"server_id": server, "user_id": user, "expires": int(time.time()) + _RETENTION_SECONDS}
    rows = [
        {"key": key, "line": line.encode(errors="replace"), **common_columns} for key, line in lines.items()
    ]
    # A key is a hash of its line, so a conflict means that another process has just stored the same line.
    with suppress(sa.exc.IntegrityError), open_database(settings).begin_write() as connection:
        connection.execute(button_lines.delete().where(button_lines.c.key.in_(lines)))
        connection.execute(button_lines.insert(), rows)


def load_button_line(settings: Settings, key: str) -> str | None:
    """Return the line stored under `key`, or None if it is missing or expired."""
    condition = (button_lines.c.key == key) & (button_lines.c.expires > int(time.time()))
    with open_database(settings).begin_read() as connection:
        line = connection.scalar(sa.select(button_lines.c.line).where(condition))
    return None if line is None else bytes(line).decode()


def record_membership(settings: Settings, application: int, server: int, present: bool) -> None:
    """Record whether `application` is `present` in `server`, with the departure time if it is not."""
    with open_database(settings).begin_write() as connection:
        _set_membership(connection, application, {server}, None if present else int(time.time()))


def expire_records(
    settings: Settings, application: int, present: Set[int], shards: Set[int], shard_count: int
) -> int:
    """Delete expired records, and return the number of servers that were erased.

    `present` holds every server that the bot is in on `shards`. Servers on other shards belong to another
    process.
    """
    now = int(time.time())
    database = open_database(settings)
    with database.begin_write() as connection:
        connection.execute(button_lines.delete().where(button_lines.c.expires <= now))
        rows = connection.execute(memberships.select().where(memberships.c.application == application))
        departure_by_server = {
            row.server: row.departed for row in rows if (row.server >> 22) % shard_count in shards
        }
        members = {server for server, departed in departure_by_server.items() if departed is None}
        _set_membership(connection, application, present - members, None)
        _set_membership(connection, application, members - present, now)
    expired_servers = [
        server
        for server in departure_by_server.keys() - members - present
        if departure_by_server[server] <= now - _RETENTION_SECONDS
    ]
    return sum(_erase_departed(settings, application, server) for server in expired_servers)


def _erase_departed(settings: Settings, application: int, server: int) -> bool:
    """Erase `server` and return True, unless another application in the database has a membership in it."""
    membership_query = memberships.select().where(memberships.c.server == server)
    database = open_database(settings)
    with database.begin_read() as connection:
        other_membership = connection.execute(
            membership_query.where(memberships.c.application != application)
        ).first()
    if not other_membership:
        erase_server(settings, server)
    with database.begin_write() as connection:
        connection.execute(memberships.delete().filter_by(application=application, server=server))
    return not other_membership


def _set_membership(
    connection: sa.Connection, application: int, servers: Set[int], departed: int | None
) -> None:
    if servers:
        rows = [{"application": application, "server": server, "departed": departed} for server in servers]
        delete_statement = memberships.delete().filter_by(
            application=application, server=sa.bindparam("server")
        )
        connection.execute(delete_statement, [{"server": server} for server in servers])
        connection.execute(memberships.insert(), rows)


def ensure_database(settings: Settings) -> bool:
    """Open the database, creating it if it has never existed. Return True, or raise `DatabaseError`."""
    with open_database(settings).begin_read():
        return True


def locate_unused_database(settings: Settings) -> str | None:
    """Return the path or address of the database in `settings` if it records no server, else None."""
    database = open_database(settings)
    with database.begin_read() as connection:
        return None if connection.execute(memberships.select().limit(1)).first() else database.name


def load_tree_digest(settings: Settings, application: int) -> str | None:
    """Return the digest of the slash commands last synced for `application`, or None."""
    with open_database(settings).begin_read() as connection:
        digest = connection.scalar(sa.select(synced_trees.c.digest).filter_by(application=application))
    return None if digest is None else str(digest)


def store_tree_digest(settings: Settings, application: int, digest: str) -> None:
    """Store `digest` as that of the slash commands last synced for `application`."""
    with open_database(settings).begin_write() as connection:
        connection.execute(synced_trees.delete().filter_by(application=application))
        connection.execute(synced_trees.insert().values(application=application, digest=digest))
