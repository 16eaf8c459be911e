"""SQLAlchemy engines for SQLite and PostgreSQL, with a timeout on every wait."""

import re
import sqlite3
from contextlib import closing
from functools import partial

import sqlalchemy as sa
from sqlalchemy.engine.interfaces import DBAPIConnection
lazy import psycopg

from oddsmith.config.errors import DatabaseError

# An unescaped `@` ends the password early. The rest would be parsed as the host, and shown in errors.
_AT_IN_PASSWORD = re.compile(r"://[^:/]*:[^@]*@.*@")


def create_engine(address: str | sa.URL, timeout_seconds: float) -> sa.Engine:
    """Return an engine for `address` without connecting, or raise `DatabaseError` if it is unusable."""
    try:
        url = sa.make_url(address)
        if url.get_backend_name() in ("postgres", "postgresql"):
            if isinstance(address, str) and _AT_IN_PASSWORD.search(address):
                raise DatabaseError("unescaped")
            return _create_postgresql_engine(url, timeout_seconds)
    except sa.exc.ArgumentError, ValueError, ImportError:
        raise DatabaseError("unusable") from None
    if url.drivername != "sqlite" or url.database in (None, "", ":memory:") or url.host or url.password:
        raise DatabaseError("unusable")
    engine = sa.create_engine(
        url,
        connect_args={"timeout": timeout_seconds, "isolation_level": None},
        pool_timeout=timeout_seconds,
        hide_parameters=True,
    )
    sa.event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.executescript("PRAGMA synchronous = FULL; PRAGMA secure_delete = ON")


def _create_postgresql_engine(url: sa.URL, timeout_seconds: float) -> sa.Engine:
    """Create an engine with no session state, since PgBouncer may switch sessions between transactions."""
    timeout_ms = round(timeout_seconds * 1000)
    engine = sa.create_engine(
        url.set(drivername="postgresql+psycopg"),
        connect_args={
            "connect_timeout": timeout_seconds,
            "tcp_user_timeout": timeout_ms,
            "prepare_threshold": None,
        },
        pool_size=2,
        pool_timeout=timeout_seconds,
        hide_parameters=True,
    )
    sa.event.listen(engine, "checkout", partial(_begin_with_timeouts, timeout_ms))
    return engine


def _begin_with_timeouts(timeout_ms: int, connection: DBAPIConnection, *_: object) -> None:
    """Begin a checkout's only transaction. This also detects a dropped connection for the pool to replace."""
    try:
        with closing(connection.cursor()) as cursor:
            cursor.execute(
                f"SET LOCAL statement_timeout = {timeout_ms};"
                f"SET LOCAL idle_in_transaction_session_timeout = {5 * timeout_ms}"
            )
    except psycopg.Error:
        raise sa.exc.DisconnectionError from None
