"""The `dice forget` subcommand, which erases everything that is saved for one owner."""

from typing import NamedTuple

from oddsmith.config.storage.versions import Version
from oddsmith.engine.limits import Budget
from oddsmith.queries.catalog.validation.merging import iter_entries
from oddsmith.queries.commands.homebrew.parser import Subcommand
from oddsmith.queries.commands.homebrew.presenter import format_entry_counts
from oddsmith.queries.commands.homebrew.saved_homebrew import SavedHomebrew
from oddsmith.queries.responses.answer import Action, Answer
from oddsmith.queries.responses.errors import Refusal
from oddsmith.queries.responses.formatting import format_inline_code

_MAX_PATH_LENGTH = 1_000


class ForgetQuery(NamedTuple):
    """A request to erase `homebrew`. Unless `is_confirmed`, it only asks for confirmation."""

    homebrew: SavedHomebrew
    is_confirmed: bool
    # The stamp of the version that the confirmation button was created for.
    stamp: str | None = None

    def compute(self, budget: Budget) -> ForgetResult:
        """Erase the homebrew if confirmed. Raise `Refusal` if `stamp` is not that of the current version."""
        homebrew = self.homebrew
        version = homebrew.load_writable_version()
        if self.stamp not in (None, version.stamp):
            forget_example = homebrew.format_example("forget")
            raise Refusal(f"That was asked about other homebrew than this. Ask {forget_example} again.")
        # The database's location is disclosed only to the operator.
        database = homebrew.document.describe_database() if homebrew.context.requester.is_operator else ""
        if self.is_confirmed:
            return ForgetResult(
                homebrew, version, database, is_confirmed=True, is_erased=homebrew.document.erase()
            )
        host_has_homebrew = any(layer.definitions for layer in homebrew.host_layers)
        return ForgetResult(homebrew, version, database, host_has_homebrew=host_has_homebrew)


class ForgetResult(NamedTuple):
    """The outcome of a `ForgetQuery`."""

    homebrew: SavedHomebrew
    # The version before any erasure.
    version: Version
    database: str
    is_confirmed: bool = False
    is_erased: bool = False
    host_has_homebrew: bool = False

    def present(self) -> Answer:
        """Return the confirmation prompt, or a report of what was erased."""
        homebrew, values = self.homebrew, {"erased": self.is_erased}
        notes = [f"Database: {format_inline_code(self.database, _MAX_PATH_LENGTH)}"] if self.database else []
        if self.is_erased:
            headline = f"Erased all that was saved for {homebrew.owner_label}: {self._describe_contents()}."
            return Answer(headline, "", values, notes=notes, once=True)
        if self.is_confirmed or not self.version.number:
            if self.database:
                notes.append("If the bot uses another, set `ODDSMITH_DATA_DIR` or `ODDSMITH_DATABASE_URL`.")
            headline = f"No homebrew is saved for {homebrew.owner_label}, so there is nothing to erase."
            return Answer(headline, "", values, notes=notes, once=self.is_confirmed)
        host_note = " What comes from the bot's host stays." if self.host_has_homebrew else ""
        confirmation_hint = f"To go ahead: {homebrew.format_example('forget', 'confirm')}"
        return Answer(
            headline=f"Erase all that is saved for {homebrew.owner_label}? This cannot be undone.",
            notes=[f"That is {self._describe_contents()}.{host_note}", *notes, confirmation_hint],
            reading=f"{homebrew.format_example('export')} gives you a copy first",
            values=values,
            actions=[
                Action(
                    "Erase everything", homebrew.format_command("forget", "confirm", self.version.stamp), True
                )
            ],
        )

    def _describe_contents(self) -> str:
        if not self.version.number:
            return "only the questions kept for buttons"
        sections = [section for section, _, _ in iter_entries(self.version.definitions)]
        return f"the history, with {format_entry_counts(sections)}" if sections else "only the history"


def parse_forget(homebrew: SavedHomebrew, subcommand: Subcommand) -> ForgetQuery:
    """Parse `subcommand`, which is empty, `confirm` or `confirm STAMP`, into a query on `homebrew`."""
    match subcommand.text.lower().split():
        case []:
            return ForgetQuery(homebrew, is_confirmed=False)
        case ["confirm"]:
            return ForgetQuery(homebrew, is_confirmed=True)
        case ["confirm", stamp]:
            return ForgetQuery(homebrew, is_confirmed=True, stamp=stamp)
    raise Refusal(
        f"`forget` erases everything. To remove one thing: {homebrew.format_example('remove', 'NAME')}."
    )
