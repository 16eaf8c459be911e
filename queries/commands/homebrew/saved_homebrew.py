"""Access by one requester to one owner's saved homebrew: loading, permissions, validation and saving."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from oddsmith.config.entries import Definitions
from oddsmith.config.storage.owners import Owner
from oddsmith.config.storage.saved import SavedDocument
from oddsmith.config.storage.versions import EMPTY_VERSION, Change, Draft, Version
from oddsmith.engine.limits import Budget
from oddsmith.queries.catalog.catalog import Catalog
from oddsmith.queries.catalog.context import Context
from oddsmith.queries.catalog.layers import SETTINGS, FixedLayers, Layer
from oddsmith.queries.catalog.schema import ValidationError
from oddsmith.queries.catalog.sources import get_personal_owner, load_file_layers
from oddsmith.queries.catalog.validation.costs import MAX_CHANGE_STEPS
from oddsmith.queries.catalog.validation.merging import Difference, compute_differences
from oddsmith.queries.commands.homebrew.presenter import format_names
from oddsmith.queries.responses.errors import PermissionDeniedError, Refusal
from oddsmith.queries.responses.formatting import join_with_conjunction, truncate_text
lazy from oddsmith.config.yaml.reader import MAX_BYTES
lazy from oddsmith.queries.catalog.validation.changes import (
    Dependency,
    ValidationCostError,
    find_dependencies,
    validate_change,
)
lazy from oddsmith.queries.catalog.validation.documents import serialize_document


class Proposal(NamedTuple):
    """The proposed contents of the whole document."""

    definitions: Definitions
    # The number of the change that this proposal undoes.
    undoes: int | None = None
    # Whether `definitions` is exactly an earlier version.
    is_rollback: bool = False
    # The entries of the file that it merges, and whether they may overwrite one that other entries use.
    imported: Definitions | None = None
    may_replace: bool = False
    # Entries that were saved together before, and are not evaluated again.
    prevalidated: Definitions | None = None


class SavedChange(NamedTuple):
    """The `differences` that were saved, and the resulting `version`."""

    differences: Sequence[Difference]
    version: Version
    # The names of the other entries whose meaning changed with it.
    dependents: Sequence[str] = ()


class SavedHomebrew:
    """The server's homebrew, or the requester's own if they pass `mine` or are outside a server."""

    def __init__(self, context: Context, is_personal: bool = False) -> None:
        self.context, self.is_personal = context, is_personal
        requester = context.requester
        owner = (
            get_personal_owner(requester)
            if is_personal or requester.server is None
            else Owner(requester.server)
        )
        if owner is None and requester.server is not None:
            raise Refusal("In a terminal, leave out `--server` to work on your own homebrew.")
        self.owner = owner or Owner()
        self._document = SavedDocument(context.settings, owner) if owner and context.settings else None

    @property
    def owner_label(self) -> str:
        """The owner as a reply names it: "this server" or "you"."""
        return "this server" if self.owner.is_server else "you"

    def format_command(self, verb: str, *arguments: str) -> str:
        """Return the `dice` command line with `verb` and `arguments` that acts on this homebrew."""
        return " ".join(filter(None, ("dice", verb, "mine" if self.is_personal else "", *arguments)))

    def format_example(self, verb: str, *arguments: str) -> str:
        """Return the command line for `verb` and `arguments` with the requester's prefix, as inline code."""
        return f"`{self.context.prefix}{self.format_command(verb, *arguments)}`"

    @property
    def document(self) -> SavedDocument:
        """The stored document. Accessing it raises `Refusal` if there is no storage."""
        if self._document is None:
            raise Refusal("There is nowhere to save homebrew here. Use the terminal or Discord.")
        return self._document

    def load_version(self) -> Version:
        """Return the current version, or `EMPTY_VERSION` if there is no storage."""
        return self._document.load_version() if self._document else EMPTY_VERSION

    def load_history(self) -> list[Change]:
        """Return the retained changes, newest first."""
        return self._document.list_changes() if self._document else []

    @cached_property
    def host_layers(self) -> Sequence[Layer]:
        """The host's file layers beneath this homebrew. Personal homebrew excludes any server's file."""
        server = self.owner.server_id if self.owner.is_server else None
        return load_file_layers(
            self.context._replace(requester=self.context.requester._replace(server=server))
        )

    def build_catalog(self, version: Version) -> Catalog:
        """Return the owner's catalog at `version`, regardless of who the requester is."""
        return Catalog(self.context, FixedLayers([Layer(version.definitions)], self.host_layers))

    def load_writable_version(self) -> Version:
        """Return the current version, or raise `PermissionDeniedError` if the requester may not change it."""
        version = self.load_version()
        self._require_write_permission(version)
        return version

    def save_change(self, build_proposal: Callable[[Version], Proposal], budget: Budget) -> SavedChange:
        """Validate the result of `build_proposal` within `budget`, and save it atomically.

        `build_proposal` receives the current version, and is called again if another writer saves first.
        """
        dependents: list[str] = []

        def build_draft(base: Version) -> Draft | None:
            """Return the validated draft that follows `base`, or None if nothing would change."""
            self._require_write_permission(base)
            proposal = build_proposal(base)
            changes = compute_differences(base.definitions, proposal.definitions)
            dependents.clear()
            if not changes:
                return None
            dependents.extend(self.validate(base.definitions, proposal, budget))
            summary = f"undid #{proposal.undoes}" if proposal.undoes else _summarize_changes(changes)
            return Draft(proposal.definitions, summary, proposal.undoes)

        before, after = self.document.update(build_draft)
        return SavedChange(compute_differences(before.definitions, after.definitions), after, dependents)

    def validate(self, old: Definitions, proposal: Proposal, budget: Budget) -> list[str]:
        """Raise `ValidationError` unless `proposal` may replace `old`, within a bounded share of `budget`.

        Returns the names of the other entries whose meaning it changes.
        """
        new = proposal.definitions
        dependencies = self._find_dependencies(old, proposal, budget)
        if not proposal.is_rollback:
            removals = [dependency for dependency in dependencies if dependency.change.kind == "removed"]
            _reject_dependencies(removals, "break", "Change or remove what uses it first.")
        validation_budget = Budget(min(MAX_CHANGE_STEPS, budget.remaining))
        server_layers = self._load_server_layers()
        validate_change(old, new, server_layers or self.host_layers, validation_budget, proposal.prevalidated)
        if server_layers:
            try:
                validate_change(old, new, self.host_layers, validation_budget, proposal.prevalidated)
            except ValidationError as error:
                if type(error) is not ValidationError:
                    raise
                message = f"{error.message} Your own homebrew goes everywhere, so it can't use this server's."
                raise ValidationError(message, path=error.path) from None
        if proposal.imported and not proposal.may_replace:
            replacements = [dependency for dependency in dependencies if dependency.change.kind == "changed"]
            advice = f"To overwrite it all the same, use {self.format_example('import', 'replace')}."
            _reject_dependencies(replacements, "change", advice)
        # Measured as an export, without its settings.
        if len(serialize_document({**new, SETTINGS: {}}).encode()) > MAX_BYTES:
            raise ValidationError(f"That is too much homebrew: the limit is {MAX_BYTES // 1000} kB of YAML.")
        budget.spend(validation_budget.spent)
        return _list_dependents(dependencies)

    def _find_dependencies(self, old: Definitions, proposal: Proposal, budget: Budget) -> list[Dependency]:
        validation_budget = Budget(min(MAX_CHANGE_STEPS, budget.remaining))
        try:
            dependencies = find_dependencies(
                old, proposal.definitions, self.host_layers, validation_budget, proposal.imported or {}
            )
        except ValidationCostError:
            # A rollback only reports its dependencies, and must stay possible without them.
            if proposal.is_rollback:
                return []
            raise
        budget.spend(validation_budget.spent)
        return dependencies

    def _load_server_layers(self) -> Sequence[Layer]:
        """Return the layers, if any, of the server in which a user is changing their personal homebrew."""
        if self.owner.is_server or self.context.requester.server is None:
            return ()
        server_homebrew = SavedHomebrew(self.context)
        layers = server_homebrew.build_catalog(server_homebrew.load_version()).layers
        return layers if any(layer.definitions or layer.outage for layer in layers) else ()

    def _require_write_permission(self, version: Version) -> None:
        requester = self.context.requester
        role = version.definitions.get(SETTINGS, {}).get("gm_role")
        if self.owner.is_server and not (
            requester.manager or (role and int(str(role.data)) in requester.roles)
        ):
            required_permission = "Manage Server or the GM role" if role else "Manage Server"
            raise PermissionDeniedError(
                f"Changing this server's homebrew or settings takes {required_permission}."
                f" Anyone can keep dice of their own: `{self.context.prefix}dice add mine wild 2d8kh1`."
            )


def _list_dependents(dependencies: Sequence[Dependency]) -> list[str]:
    return list(dict.fromkeys(dependency.dependent.name for dependency in dependencies))


def _reject_dependencies(dependencies: Sequence[Dependency], verb: str, advice: str) -> None:
    """Raise `ValidationError` if there are `dependencies`. `verb` is what would happen to the dependents."""
    if not dependencies:
        return
    dependents, first_change = _list_dependents(dependencies), dependencies[0].change
    used_names = format_names(list(dict.fromkeys(dependency.change.name for dependency in dependencies)))
    uses = "uses" if len(dependents) == 1 else "use"
    message = f"That would {verb} {format_names(dependents)}, which {uses} {used_names}. {advice}"
    raise ValidationError(message, path=(first_change.section, first_change.key))


def _summarize_changes(changes: Sequence[Difference]) -> str:
    names: dict[str, list[str]] = {}
    for change in changes:
        names.setdefault("set" if change.section == SETTINGS else change.kind, []).append(change.name)
    parts = (
        f"{kind} {join_with_conjunction(entry_names) if len(entry_names) < 3 else len(entry_names)}"
        for kind, entry_names in names.items()
    )
    return truncate_text(", ".join(parts), 100)
