"""The operator's YAML files, which are read for each query and never written.

The last valid version of each is copied to the data directory, so that a worker that starts after an invalid
edit answers like the others, and so that an unchanged file is not validated again.
"""

import logging
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from cachetools import LRUCache

from oddsmith.config.entries import Definitions
from oddsmith.config.errors import DocumentError
from oddsmith.config.settings import Settings
from oddsmith.config.storage.presence import has_been_seen

_MAX_CACHE_BYTES = 4_000_000
# The cost of a cache entry beyond its content, so that the number of missing files is bounded too.
_ENTRY_OVERHEAD_BYTES = 100

log = logging.getLogger(__name__)


class OperatorFile(NamedTuple):
    """A file's content, its last valid definitions, and its current error if any."""

    # None if it could not be read.
    content: bytes | None
    # The last valid version. None if the file is invalid and has never been valid.
    definitions: Definitions | None
    error: DocumentError | None = None


class FileParser(NamedTuple):
    """Two functions that raise `DocumentError`: `parse` checks syntax, `validate` also each definition."""

    parse: Callable[[bytes], Definitions]
    validate: Callable[[bytes], Definitions]


MISSING_FILE = OperatorFile(b"", {})
# Each file is cached with its base file at validation time, because fixing the base may fix this one.
_files: LRUCache[tuple[Path, Path], tuple[OperatorFile, OperatorFile]] = LRUCache(
    _MAX_CACHE_BYTES, getsizeof=lambda cached: len(cached[0].content or b"") + _ENTRY_OVERHEAD_BYTES
)
_files_lock = threading.Lock()


def load_operator_file(
    path: Path, settings: Settings, parser: FileParser, base_file: OperatorFile = MISSING_FILE
) -> OperatorFile:
    """Load the definitions at `path`, or the last valid ones if it is invalid. It extends `base_file`."""
    data_dir = settings.data_dir
    with _files_lock:
        cached, cached_base = _files.get((path, data_dir)) or (None, MISSING_FILE)
    content, load_error = _load_content(path)
    if cached and cached.content == content and (cached_base is base_file or not cached.error):
        return cached
    definitions = None
    if content == b"":
        # Deleted definitions must not be restored by the next invalid edit.
        with suppress(OSError):
            if (data_dir / "last-good").exists():
                _get_backup_path(path, data_dir).unlink()
        return _cache_file(path, data_dir, MISSING_FILE, base_file)
    backup_path = _get_backup_path(path, data_dir)
    backup_content, _ = _load_content(backup_path)
    try:
        if content is not None:
            definitions = parser.parse(content) if content == backup_content else parser.validate(content)
            # Do not recreate a data directory that has disappeared: the original could then not be moved
            # back.
            if content != backup_content and (
                data_dir.exists() or settings.database_url or not has_been_seen(settings)
            ):
                _write_backup(backup_path, content)
    except DocumentError as error:
        load_error = error
    if load_error:
        definitions = cached.definitions if cached and cached is not MISSING_FILE else None
        with suppress(DocumentError):
            definitions = parser.parse(backup_content) if backup_content else definitions
        outcome = "Its names are refused" if definitions is None else "Its last good version stays in use"
        log.error("%s: %s %s until it is mended.", path, load_error, outcome)
    return _cache_file(path, data_dir, OperatorFile(content, definitions, load_error), base_file)


def _cache_file(path: Path, data_dir: Path, file: OperatorFile, base_file: OperatorFile) -> OperatorFile:
    with _files_lock:
        _files[path, data_dir] = file, base_file
    return file


def _load_content(path: Path) -> tuple[bytes | None, DocumentError | None]:
    """Return the content at `path`, empty if missing, and any error. Unlike mtime, it shows every edit."""
    try:
        with path.open("rb") as file:
            # Read enough for the parser to detect that a file exceeds its limit.
            return file.read(min(os.fstat(file.fileno()).st_size, _MAX_CACHE_BYTES // 4)), None
    except FileNotFoundError, NotADirectoryError:
        return b"", None
    except OSError as error:
        return None, DocumentError(f"It cannot be read: {error.strerror}.")


def _get_backup_path(path: Path, data_dir: Path) -> Path:
    return data_dir / "last-good" / f"{path.stem}-{sha256(bytes(path.absolute())).hexdigest()[:16]}.yaml"


def _write_backup(backup_path: Path, content: bytes) -> None:
    temporary_path = backup_path.with_suffix(f".{os.urandom(4).hex()}")
    try:
        backup_path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        backup_path.parent.mkdir(exist_ok=True)
        temporary_path.write_bytes(content)
        temporary_path.replace(backup_path)
    except OSError as error:
        log.warning("Cannot keep a last good copy in %s: %s.", backup_path.parent, error.strerror)
        # A stale backup would be mistaken for the last valid version.
        for path in (temporary_path, backup_path):
            with suppress(OSError):
                path.unlink()
