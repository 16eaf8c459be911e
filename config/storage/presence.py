"""Distinguishes a database that was never created from one that existed and is now missing."""

from oddsmith.config.settings import Settings

_seen_addresses: set[str] = set()


def mark_seen(settings: Settings) -> None:
    """Record, for the lifetime of this process, that the database in `settings` has existed."""
    _seen_addresses.add(settings.database_address)


def has_been_seen(settings: Settings) -> bool:
    """Return whether the database in `settings` has existed. If so, no empty one may replace it."""
    return settings.expects_database or settings.database_address in _seen_addresses


def has_database(settings: Settings) -> bool:
    """Return whether the database in `settings` may exist. If not, a reader need not open or create it."""
    if settings.database_url or has_been_seen(settings):
        return True
    try:
        settings.database_file.stat()
    except FileNotFoundError:
        return False
    except OSError:
        # The file may exist but be inaccessible. Opening it will report the error.
        return True
    return True
