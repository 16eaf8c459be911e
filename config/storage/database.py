"""The database: SQLite in the data directory, or the one that `ODDSMITH_DATABASE_URL` names.

    with open_database(settings).begin_write() as connection:
        connection.execute(...)

Importing this module loads SQLAlchemy, so a reader first checks `presence.has_database`.
"""

import logging
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa

from oddsmith.config.errors import Cause, DatabaseError
from oddsmith.config.settings import Settings
from oddsmith.config.storage.engines import create_engine
from oddsmith.config.storage.presence import has_been_seen, has_database, mark_seen
from oddsmith.config.storage.tables import current, metadata, schema_version
from oddsmith.config.storage.versions import SCHEMA_VERSION

TIMEOUT_SECONDS = 2
# After a read times out, other reads fail immediately for this long, so that no queue builds up.
COOLDOWN_SECONDS = 5
# An arbitrary advisory lock id, which must be the same in every process.
_SCHEMA_LOCK_ID = 0x0DD5
# By SQLite's result code or PostgreSQL's SQLSTATE.
_CAUSES: dict[object, Cause] = {
    sqlite3.SQLITE_BUSY: "locked",
    sqlite3.SQLITE_LOCKED: "locked",
    sqlite3.SQLITE_FULL: "full",
    "55P03": "locked",
    "57014": "locked",
    "40P01": "locked",
    "53100": "full",
}

log = logging.getLogger(__name__)


class Database:
    """A lazily initialized database. Every failure except an `IntegrityError` raises `DatabaseError`."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        address = settings.database_url or sa.URL.create("sqlite", database=str(settings.database_file))
        self.engine = create_engine(address, TIMEOUT_SECONDS)
        self._file = Path(self.engine.url.database or "") if self.engine.name == "sqlite" else None
        self._is_prepared = False
        self._inode: int | None = None
        self._prepare_lock = threading.Lock()
        self._cooldown: tuple[float, Cause] = (0.0, "away")

    @property
    def name(self) -> str:
        """The location of the database, without the password, which may also be a URL parameter."""
        if self._file:
            return str(self._file.absolute())
        url = self.engine.url
        host = url.host or ",".join(url.normalized_query.get("host", ())) or "localhost"
        return f"{url.database or 'the default database'} on {host}"

    @contextmanager
    def begin_read(self) -> Iterator[sa.Connection]:
        """Yield a connection for read queries, or raise `DatabaseError` during a cooldown."""
        started = time.monotonic()
        cooldown_end, cause = self._cooldown
        if started < cooldown_end:
            raise DatabaseError(cause)
        try:
            with _convert_driver_errors():
                self._prepare()
                with self.engine.connect() as connection:
                    yield connection
        except DatabaseError as error:
            if time.monotonic() - started > TIMEOUT_SECONDS / 2:
                self._cooldown = (time.monotonic() + COOLDOWN_SECONDS, error.cause)
            raise

    @contextmanager
    def begin_write(self) -> Iterator[sa.Connection]:
        """Yield a connection in a transaction that commits durably on exit, or rolls back on an error."""
        with _convert_driver_errors():
            self._prepare()
            with self._begin_transaction() as connection:
                yield connection

    @contextmanager
    def _begin_transaction(self) -> Iterator[sa.Connection]:
        with self.engine.begin() as connection:
            if self._file:
                # SQLite waits for a lock taken at the start; upgrading to one mid-transaction would fail
                # immediately.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def _prepare(self) -> None:
        """Check the schema on first use, and again whenever the SQLite file has been replaced."""
        if self._is_prepared and self._inode == self._get_current_inode():
            return
        with self._prepare_lock:
            if self._is_prepared and self._inode != self._get_current_inode():
                # The file was deleted or replaced, so writes to the old inode would be lost.
                self._is_prepared = False
                self.engine.dispose()
            if not self._is_prepared:
                self._ensure_schema()
                mark_seen(self._settings)
                self._inode, self._is_prepared = self._get_current_inode(), True

    def _get_current_inode(self) -> int | None:
        try:
            return self._file.stat().st_ino if self._file else None
        except FileNotFoundError:
            return None

    def _ensure_schema(self) -> None:
        """Create the file and its tables, or raise `DatabaseError` if they existed before and are missing."""
        # Read first, because another thread may create the tables and mark them as seen in the meantime.
        can_create = not has_been_seen(self._settings)
        if self._file and self._get_current_inode() is None:
            if not can_create:
                raise self._report_missing()
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self.engine.connect() as connection:
            missing = _find_missing_tables(connection)
            if not missing:
                return
            if current.name in missing and not can_create:
                raise self._report_missing()
            if self._file:
                _enable_write_ahead_log(connection)
        with self._begin_transaction() as connection:
            if not self._file:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_SCHEMA_LOCK_ID)))
            is_new = schema_version.name in _find_missing_tables(connection)
            metadata.create_all(connection)
            if is_new:
                connection.execute(schema_version.insert().values(version=SCHEMA_VERSION))
                log.info("Made a new, empty database: %s", self.name)

    def _report_missing(self) -> DatabaseError:
        log.warning("The database is gone: %s. Put it back, or restart to begin an empty one.", self.name)
        return DatabaseError("away")


_databases: dict[tuple[int, str], Database] = {}


def open_database(settings: Settings) -> Database:
    """Return this process's `Database` for `settings`. The file and tables are created on first use."""
    if settings.expects_database:
        mark_seen(settings)
    # A forked process must not share its parent's connections.
    key = os.getpid(), settings.database_address
    return _databases.get(key) or _databases.setdefault(key, Database(settings))


def close_databases() -> None:
    """Dispose of every database engine that this process has opened."""
    for key in [key for key in _databases if key[0] == os.getpid()]:
        _databases.pop(key).engine.dispose()


def erase_server(settings: Settings, server: int) -> bool:
    """Delete all data stored about `server`, and return whether there was any."""
    return _erase(settings, "server_id", server)


def erase_user(settings: Settings, user: int) -> bool:
    """Delete all data stored about `user`, and return whether there was any."""
    return _erase(settings, "user_id", user)


def _erase(settings: Settings, column: str, value: int) -> bool:
    if not has_database(settings):
        return False
    database = open_database(settings)
    with database.begin_write() as connection:
        row_count = sum(
            connection.execute(table.delete().where(table.c[column] == value)).rowcount
            for table in metadata.sorted_tables
            if column in table.c
        )
    if database.engine.name == "sqlite":
        # Old pages would remain readable in the write-ahead log. If it is busy now, later writes overwrite
        # them.
        with suppress(sa.exc.DBAPIError), database.engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
    return row_count > 0


def _find_missing_tables(connection: sa.Connection) -> set[str]:
    """Return the names of the tables to create. Raise `DatabaseError` if the schema version differs."""
    present = metadata.tables.keys() & sa.inspect(connection).get_table_names()
    if present:
        version = connection.scalar(schema_version.select()) if schema_version.name in present else None
        if version != SCHEMA_VERSION:
            raise DatabaseError("newer" if version and version > SCHEMA_VERSION else "older")
    return metadata.tables.keys() - present


def _enable_write_ahead_log(connection: sa.Connection) -> None:
    """Enable WAL mode, so that writers do not block readers. Retry, as SQLite does not wait for this lock."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while True:
        try:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            return
        except sa.exc.OperationalError as error:
            if _classify_error(error.orig) != "locked" or time.monotonic() > deadline:
                raise
            time.sleep(0.01)


@contextmanager
def _convert_driver_errors() -> Iterator[None]:
    """Log a driver error, and raise a `DatabaseError` that is safe to show instead."""
    try:
        yield
    except sa.exc.IntegrityError:
        raise
    except (
        sa.exc.DBAPIError,
        sa.exc.TimeoutError,
        sa.exc.InvalidRequestError,
        sqlite3.Error,
        OSError,
    ) as error:
        original = getattr(error, "orig", error)
        failure = DatabaseError(_classify_error(original))
        log.warning("%s: %s", failure, str(original).partition("\n")[0])
        raise failure from None


def _classify_error(error: BaseException | None) -> Cause:
    # The low byte of SQLite's extended result code is the primary code.
    code = getattr(error, "sqlstate", None) or getattr(error, "sqlite_errorcode", 0) & 0xFF
    return _CAUSES.get(code, "away")
