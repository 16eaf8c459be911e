"""The sources of a requester's homebrew: the database and the operator's files."""

from collections.abc import Sequence
from functools import cached_property, partial

from oddsmith.config.entries import Definitions
from oddsmith.config.errors import DatabaseError, DocumentError
from oddsmith.config.storage.owners import Owner
from oddsmith.config.storage.saved import load_definitions
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.context import Context, Requester
from oddsmith.queries.catalog.layers import Layer, extract_name_words
lazy from oddsmith.config.storage.operator_files import MISSING_FILE, FileParser, load_operator_file
lazy from oddsmith.config.yaml.reader import decode_yaml_text
lazy from oddsmith.queries.catalog.validation.changes import parse_and_validate_file
lazy from oddsmith.queries.catalog.validation.documents import parse_document

GLOBAL_FILE_ORIGIN = "from the bot's host"
SERVER_FILE_ORIGIN = "this server's, from the bot's host"


def open_catalog(context: Context) -> Catalog:
    """Return the catalog for the requester of `context`. Its layers are loaded at the first lookup."""
    return Catalog(context, _RequesterLayers(context))


class _RequesterLayers:
    def __init__(self, context: Context) -> None:
        self._context = context

    @cached_property
    def saved(self) -> Sequence[Layer]:
        """The requester's personal layer, then the server's."""
        requester, settings = self._context.requester, self._context.settings
        server = None if requester.server is None else Owner(requester.server)
        owners = [owner for owner in (get_personal_owner(requester), server) if owner]
        if settings is None or not owners:
            return ()
        documents, error = load_definitions(settings, owners, one_off=requester.is_operator)
        return [Layer(document, format_database_outage(error) if error else "") for document in documents]

    @cached_property
    def files(self) -> Sequence[Layer]:
        """The layers from the operator's files."""
        return load_file_layers(self._context)


def get_personal_owner(requester: Requester) -> Owner | None:
    """Return the owner of the personal homebrew of `requester`, or None for the operator in a server."""
    if requester.user is not None:
        return Owner(user_id=requester.user)
    return Owner() if requester.is_operator and requester.server is None else None


def format_database_outage(error: DatabaseError) -> str:
    """Return the message of `error`, capitalized as the start of a sentence."""
    return str(error)[0].upper() + str(error)[1:]


def load_file_layers(context: Context) -> Sequence[Layer]:
    """Return the layers from the operator's files for `context`: the server's, then the global one."""
    if (settings := context.settings) is None or not settings.config_dir.exists():
        return ()
    files = [("dice.yaml", GLOBAL_FILE_ORIGIN)]
    if context.requester.server is not None:
        files.append((f"servers/{context.requester.server}.yaml", SERVER_FILE_ORIGIN))
    layers: tuple[Layer, ...] = ()
    file = MISSING_FILE
    for name, origin in files:
        parser = FileParser(partial(_parse_definitions, origin), partial(_parse_and_validate, origin, layers))
        file = load_operator_file(settings.config_dir / name, settings, parser, file)
        outage = f"The host's file `{name}` is broken"
        if file.error and file.error.line:
            outage += f" at line {file.error.line}"
        if file.definitions is None:
            layer = Layer({}, outage, _extract_file_words(file.content))
        else:
            warning = f"{outage}, so its last good version is in use." if file.error else ""
            layer = Layer(file.definitions, warning=warning)
        layers = (layer, *layers)
    return layers


def _parse_definitions(origin: str, content: bytes) -> Definitions:
    return parse_document(content, origin).definitions


def _parse_and_validate(origin: str, lower_layers: Sequence[Layer], content: bytes) -> Definitions:
    return parse_and_validate_file(content, origin, lower_layers)


def _extract_file_words(content: bytes | None) -> frozenset[str] | None:
    """Return the words of an invalid file's `content`, or None if it cannot be fully decoded as text."""
    try:
        return None if content is None else extract_name_words(decode_yaml_text(content))
    except DocumentError:
        return None
