"""The database schema. A homebrew document is JSON, and is always written whole.

Erasure finds the rows of a server or a user by the columns `server_id` and `user_id`.
"""

import sqlalchemy as sa

metadata = sa.MetaData()
schema_version = sa.Table("oddsmith_schema", metadata, sa.Column("version", sa.Integer, nullable=False))


def _build_owned_table(
    name: str, is_number_in_key: bool, *columns: sa.Column[str] | sa.Column[int]
) -> sa.Table:
    return sa.Table(
        name,
        metadata,
        sa.Column("server_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("user_id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("number", sa.Integer, primary_key=is_number_in_key, autoincrement=False, nullable=False),
        sa.Column("stamp", sa.Text, nullable=False),
        *columns,
        # Last, so that reading the other columns does not page through it.
        sa.Column("document", sa.Text, nullable=False),
    )


# The current document of each owner.
current = _build_owned_table("homebrew", False)
# The latest changes, each with the document as it was before.
history = _build_owned_table(
    "homebrew_history",
    True,
    sa.Column("saved_at", sa.BigInteger, nullable=False),
    sa.Column("summary", sa.Text, nullable=False),
    sa.Column("undoes", sa.Integer),
)

button_lines = sa.Table(
    "button_lines",
    metadata,
    sa.Column("key", sa.String(32), primary_key=True),
    sa.Column("server_id", sa.BigInteger, index=True),
    sa.Column("user_id", sa.BigInteger, index=True),
    # UTF-8, because PostgreSQL's text cannot hold every character that a line can.
    sa.Column("line", sa.LargeBinary, nullable=False),
    sa.Column("expires", sa.BigInteger, nullable=False, index=True),
)
# Only a server that this application was once in can have removed it. So a test bot on the same database, or
# a server known only through a user install or the terminal, never starts the retention period.
memberships = sa.Table(
    "memberships",
    metadata,
    sa.Column("application", sa.BigInteger, primary_key=True),
    # Not `server_id`: this row must outlive `dice forget`.
    sa.Column("server", sa.BigInteger, primary_key=True),
    sa.Column("departed", sa.BigInteger),
)
synced_trees = sa.Table(
    "synced_trees",
    metadata,
    sa.Column("application", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("digest", sa.String(64), nullable=False),
)
