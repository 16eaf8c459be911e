"""Errors from settings, storage and YAML, in a module that imports no third-party library."""

from typing import Literal

type Cause = Literal["locked", "contended", "full", "away", "newer", "older", "unusable", "unescaped"]

_CAUSES: dict[Cause, str] = {
    "locked": "the database is busy",
    "contended": "others keep saving at the same moment",
    "full": "the database has no room left",
    "away": "the database is out of reach",
    "newer": "the database was written by a newer Oddsmith",
    "older": "the database has an older layout, which this Oddsmith cannot upgrade",
    "unescaped": "in ODDSMITH_DATABASE_URL, an @ in the password must be written %40",
    "unusable": "ODDSMITH_DATABASE_URL needs a SQLite address, or a PostgreSQL one and the postgres extra",
}


class SettingsError(Exception):
    """An invalid setting. The message says what the operator should change, and never quotes a value."""


class DatabaseError(Exception):
    """A database failure. The message is safe to show: it contains no URL, password or stored data."""

    def __init__(self, cause: Cause) -> None:
        super().__init__(cause)
        self.cause = cause

    def __str__(self) -> str:
        return _CAUSES[self.cause]


class DocumentError(Exception):
    """An error in a homebrew document, with its line number."""

    def __init__(self, message: str, line: int | None = None, pointer: str = "") -> None:
        super().__init__(message, line, pointer)
        self.message = message
        self.line = line
        self.pointer = pointer

    def __str__(self) -> str:
        return f"Line {self.line}: {self.message}" if self.line else self.message
