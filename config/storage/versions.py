"""The versions and change history of a saved document.

A version's stamp is its number plus a random suffix, so that it never matches another owner's, or one from
before an erasure or a restored backup.
"""

from typing import NamedTuple

from oddsmith.config.entries import Definitions

SCHEMA_VERSION = 1
MAX_RETAINED_CHANGES = 20


class Version(NamedTuple):
    """One numbered version of an owner's definitions."""

    number: int
    stamp: str
    definitions: Definitions


class Draft(NamedTuple):
    """A document that is ready to be saved."""

    definitions: Definitions
    summary: str
    # The number of the change that this one reverts.
    undoes: int | None = None


class Change(NamedTuple):
    """The metadata of one entry in a document's history."""

    number: int
    stamp: str
    # Unix time in seconds.
    saved_at: int
    summary: str
    undoes: int | None


EMPTY_VERSION = Version(0, "0", {})
