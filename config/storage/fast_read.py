"""A direct read of the SQLite file, without SQLAlchemy, for a single terminal query."""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from oddsmith.config.entries import Definitions, index_definitions
from oddsmith.config.storage.owners import Owner
from oddsmith.config.storage.versions import SCHEMA_VERSION

_QUERY = """
SELECT version, (SELECT document FROM homebrew WHERE server_id = ? AND user_id = ?) FROM oddsmith_schema
"""


def load_from_sqlite(file: Path, owners: Sequence[Owner]) -> list[Definitions] | None:
    """Return the definitions of each of `owners` in `file`, or None to fall back to `Store`."""
    documents = []
    address = f"{file.absolute().as_uri()}?mode=rw"
    try:
        with closing(sqlite3.connect(address, uri=True, timeout=0)) as connection:
            for owner in owners:
                rows = connection.execute(_QUERY, owner).fetchall()
                if [version for version, _ in rows] != [SCHEMA_VERSION]:
                    return None
                documents.append(index_definitions(json.loads(rows[0][1] or "{}"), owner.origin))
    except sqlite3.Error:
        return None
    return documents
