"""Access to saved homebrew. SQLAlchemy is imported, and the database created, only when needed."""

import random
import time
from collections.abc import Callable, Sequence

from oddsmith.config.entries import Definitions
from oddsmith.config.errors import DatabaseError
from oddsmith.config.settings import Settings
from oddsmith.config.storage.owners import Owner
from oddsmith.config.storage.presence import has_database, mark_seen
from oddsmith.config.storage.versions import EMPTY_VERSION, Change, Draft, Version
lazy from oddsmith.config.storage.database import open_database
lazy from oddsmith.config.storage.fast_read import load_from_sqlite
lazy from oddsmith.config.storage.store import Store

_RETRY_TIMEOUT_SECONDS = 4


def load_definitions(
    settings: Settings, owners: Sequence[Owner], *, one_off: bool
) -> tuple[list[Definitions], DatabaseError | None]:
    """Return the definitions of each of `owners`, and any database error.

    After an error, the definitions are the last that this process loaded. `one_off` marks a process that
    answers one query, which reads SQLite directly.
    """
    if not has_database(settings):
        return [], None
    is_direct = one_off and not settings.database_url
    if is_direct and (documents := load_from_sqlite(settings.database_file, owners)) is not None:
        mark_seen(settings)
        return documents, None
    store = _create_store(settings)
    try:
        return [version.definitions for version in store.load(owners)], None
    except DatabaseError as error:
        return [store.get_cached_version(owner).definitions for owner in owners], error


class SavedDocument:
    """One owner's document and its history. Any method may raise `DatabaseError`."""

    def __init__(self, settings: Settings, owner: Owner) -> None:
        self._settings, self._owner = settings, owner

    def load_version(self) -> Version:
        """Return the current version, which is `EMPTY_VERSION` if there is no database."""
        return (
            _create_store(self._settings).load([self._owner])[0]
            if has_database(self._settings)
            else EMPTY_VERSION
        )

    def list_changes(self) -> list[Change]:
        """Return the retained changes, newest first."""
        return _create_store(self._settings).list_changes(self._owner) if has_database(self._settings) else []

    def load_before_change(self, number: int) -> Definitions | None:
        """Return the definitions before change `number`, or None if that change is no longer retained."""
        return _create_store(self._settings).load_before_change(self._owner, number)

    def update(self, make_draft: Callable[[Version], Draft | None]) -> tuple[Version, Version]:
        """Save the draft that `make_draft` builds from the current version. Return the old and new versions.

        After a concurrent save, `make_draft` is called again with the newer version. If it returns None,
        nothing is saved.
        """
        deadline = time.monotonic() + _RETRY_TIMEOUT_SECONDS
        while True:
            base = self.load_version()
            draft = make_draft(base)
            saved = _create_store(self._settings).save(self._owner, base, draft) if draft else base
            if saved:
                return base, saved
            if time.monotonic() > deadline:
                raise DatabaseError("contended")
            time.sleep(random.uniform(0, 0.02))

    def erase(self) -> bool:
        """Delete all data stored about the owner, and return whether there was any."""
        return has_database(self._settings) and _create_store(self._settings).erase(self._owner)

    def describe_database(self) -> str:
        """Return the location of the database for the operator, without any password."""
        if not self._settings.database_url:
            return str(self._settings.database_file.absolute())
        return open_database(self._settings).name


def _create_store(settings: Settings) -> Store:
    return Store(settings)
