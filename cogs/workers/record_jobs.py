"""Jobs on the bot's own database records.

The storage modules are imported lazily, in a worker, so that the bot process never loads SQLAlchemy.
"""

import logging
from collections.abc import Callable, Mapping, Set

from oddsmith.cogs.reply import ButtonId
from oddsmith.config.errors import DatabaseError
from oddsmith.config.settings import Settings
from oddsmith.queries.catalog.context import Context, Requester
from oddsmith.queries.responses.errors import Refusal, UnavailableError
lazy from oddsmith.config.storage import bot_records
lazy from oddsmith.config.storage.bot_records import RETENTION_DAYS, load_button_line

_EMPTY_DATABASE_WARNING = (
    "The bot is already in %d server(s), but its database is empty: %s. If it has run before, its homebrew"
    " is in another database: stop it, and check ODDSMITH_DATA_DIR, ODDSMITH_DATABASE_URL or the volume."
)
log = logging.getLogger(__name__)


def try_job[T](job: Callable[[Settings], T], settings: Settings) -> T | None:
    """Return `job(settings)`, or None on a database error: the bot can answer without these records."""
    try:
        return job(settings)
    except DatabaseError as error:
        log.warning("Could not reach the bot's own records: %s", error)
        return None


def ensure_database(settings: Settings) -> bool:
    """Open or create the database in `settings`, and return True."""
    return bot_records.ensure_database(settings)


def load_tree_digest(application: int, settings: Settings) -> str | None:
    """Return the digest of the slash commands last synced for `application`, or None."""
    return bot_records.load_tree_digest(settings, application)


def store_tree_digest(application: int, digest: str, settings: Settings) -> None:
    """Store `digest` as that of the slash commands last synced for `application`."""
    bot_records.store_tree_digest(settings, application, digest)


def record_membership(application: int, server: int, present: bool, settings: Settings) -> None:
    """Record whether `application` is `present` in `server`."""
    bot_records.record_membership(settings, application, server, present)


def expire_records(
    application: int, present: Set[int], shards: Set[int], shard_count: int, settings: Settings
) -> int:
    """Delete expired records, and return the number of departed servers that were erased.

    Log a warning if the bot is in the servers `present` although its database has never recorded one.
    """
    if present and (location := bot_records.locate_unused_database(settings)):
        log.warning(_EMPTY_DATABASE_WARNING, len(present), location)
    return bot_records.expire_records(settings, application, present, shards, shard_count)


def store_button_lines(lines: Mapping[str, str], requester: Requester, settings: Settings) -> None:
    """Store `lines`, which are too long for their button ids, on behalf of `requester`."""
    bot_records.store_button_lines(settings, lines, requester.server, requester.user)


def resolve_button_line(button_id: ButtonId, context: Context) -> str:
    """Return the command line of `button_id`, loading it from the database if it is stored there."""
    if not button_id.line.startswith("#"):
        return button_id.line
    assert context.settings is not None
    try:
        line = load_button_line(context.settings, button_id.line[1:])
    except DatabaseError:
        raise UnavailableError(
            "I can't reach my database, where that question is kept. Try again soon."
        ) from None
    if line is None:
        raise Refusal(
            f"I no longer have that question: long ones are kept for {RETENTION_DAYS} days. Ask again."
        )
    return line
