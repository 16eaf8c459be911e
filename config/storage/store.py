"""Saved homebrew: one document for each owner, and its most recent changes.

Concurrency is optimistic: a change is computed and validated without a lock, then saved only if the document
is still at the version that it started from.
"""

import json
import secrets
import threading
import time
from collections.abc import Sequence
from functools import cache

import sqlalchemy as sa
from cachetools import LRUCache

from oddsmith.config.entries import Definitions, index_definitions, to_document
from oddsmith.config.settings import Settings
from oddsmith.config.storage.database import erase_server, erase_user, open_database
from oddsmith.config.storage.owners import NO_ID, Owner
from oddsmith.config.storage.tables import current, history
from oddsmith.config.storage.versions import EMPTY_VERSION, MAX_RETAINED_CHANGES, Change, Draft, Version

_MAX_CACHE_CHARACTERS = 4_000_000
# The cost of a cache entry beyond its text, so that the number of empty versions is bounded too.
_ENTRY_OVERHEAD_CHARACTERS = 100
# By database and owner, each version with its size.
_versions: LRUCache[tuple[str, Owner], tuple[Version, int]] = LRUCache(
    _MAX_CACHE_CHARACTERS, getsizeof=lambda cached: cached[1]
)
_versions_lock = threading.Lock()


class Store:
    """The homebrew documents in the database of `settings`, behind a process-wide version cache."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def load(self, owners: Sequence[Owner]) -> list[Version]:
        """Return the version of each of `owners` in one query, fetching only the uncached documents."""
        cached_versions = {owner: self.get_cached_version(owner) for owner in owners}
        parameters = {
            f"{key}{index}": value
            for index, (owner, version) in enumerate(cached_versions.items())
            for key, value in (*owner._asdict().items(), ("stamp", version.stamp))
        }
        with open_database(self._settings).begin_read() as connection:
            result_rows = connection.execute(_build_lookup_query(len(cached_versions)), parameters).all()
        rows = {Owner(server, user): rest for server, user, *rest in result_rows}
        return [
            self._refresh_version(owner, cached_versions[owner], *rows.get(owner, (0, "0", None)))
            for owner in owners
        ]

    def get_cached_version(self, owner: Owner) -> Version:
        """Return the last version of `owner` that this process loaded, or `EMPTY_VERSION`."""
        with _versions_lock:
            return _versions.get((self._settings.database_address, owner), (EMPTY_VERSION, 0))[0]

    def _refresh_version(
        self, owner: Owner, cached: Version, number: int, stamp: str, document: str | None
    ) -> Version:
        if stamp == cached.stamp:
            return cached
        version = Version(number, stamp, index_definitions(json.loads(document or "{}"), owner.origin))
        with _versions_lock:
            _versions[self._settings.database_address, owner] = (
                version,
                len(document or "") + _ENTRY_OVERHEAD_CHARACTERS,
            )
        return version

    def save(self, owner: Owner, base: Version, draft: Draft) -> Version | None:
        """Save `draft` and return the new version, or return None without writing if `base` is stale."""
        definitions, summary, undoes = draft
        saved = Version(base.number + 1, f"{base.number + 1}-{secrets.token_hex(4)}", definitions)
        row = {
            **owner._asdict(),
            "number": saved.number,
            "stamp": saved.stamp,
            "document": _serialize_definitions(definitions),
        }
        change = {"saved_at": int(time.time()), "summary": summary, "undoes": undoes}
        try:
            with open_database(self._settings).begin_write() as connection:
                conditional_update = current.update().where(
                    _build_owner_filter(current, owner), current.c.stamp == base.stamp
                )
                if not base.number:
                    connection.execute(current.insert(), row)
                elif not connection.execute(conditional_update, row).rowcount:
                    return None
                connection.execute(
                    history.insert(), {**row, **change, "document": _serialize_definitions(base.definitions)}
                )
                is_expired = history.c.number <= saved.number - MAX_RETAINED_CHANGES
                connection.execute(history.delete().where(_build_owner_filter(history, owner), is_expired))
        except sa.exc.IntegrityError:
            return None
        return saved

    def list_changes(self, owner: Owner) -> list[Change]:
        """Return the retained changes of `owner`, newest first."""
        query = sa.select(*(history.c[field] for field in Change._fields)).where(
            _build_owner_filter(history, owner)
        )
        with open_database(self._settings).begin_read() as connection:
            return [Change(*row) for row in connection.execute(query.order_by(history.c.number.desc()))]

    def load_before_change(self, owner: Owner, number: int) -> Definitions | None:
        """Return the definitions of `owner` before change `number`, or None if it is no longer retained."""
        query = sa.select(history.c.document).where(
            _build_owner_filter(history, owner), history.c.number == number
        )
        with open_database(self._settings).begin_read() as connection:
            document = connection.scalar(query)
        return None if document is None else index_definitions(json.loads(document), owner.origin)

    def erase(self, owner: Owner) -> bool:
        """Delete all data stored about `owner`, and return whether there was any."""
        if owner.is_server:
            return erase_server(self._settings, owner.server_id)
        if owner.user_id != NO_ID:
            return erase_user(self._settings, owner.user_id)
        with open_database(self._settings).begin_write() as connection:
            connection.execute(history.delete().where(_build_owner_filter(history, owner)))
            return (
                connection.execute(current.delete().where(_build_owner_filter(current, owner))).rowcount > 0
            )


def _build_owner_filter(table: sa.Table, owner: Owner) -> sa.ColumnElement[bool]:
    return sa.and_(table.c.server_id == owner.server_id, table.c.user_id == owner.user_id)


@cache
def _build_lookup_query(owner_count: int) -> sa.Executable:
    """Build the query for `owner_count` owners. Cached, because building takes longer than running it."""
    columns = current.c
    selects = (
        sa.select(
            columns.server_id,
            columns.user_id,
            columns.number,
            columns.stamp,
            sa.case((columns.stamp != sa.bindparam(f"stamp{index}"), columns.document)),
        ).where(*(columns[key] == sa.bindparam(f"{key}{index}") for key in Owner._fields))
        for index in range(owner_count)
    )
    return sa.union_all(*selects)


def _serialize_definitions(definitions: Definitions) -> str:
    return json.dumps(to_document(definitions), ensure_ascii=False, separators=(",", ":"))
