"""The result of a worker job: a rendered message, and buttons whose ids encode all their state."""

import re
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Literal, NamedTuple

from oddsmith.queries.responses.answer import File
from oddsmith.render.message import Message

Status = Literal["answered", "bad input", "denied", "unavailable", "too fast", "busy", "too costly", "bug"]

MAX_CUSTOM_ID_LENGTH = 100
# The 1 is the format's version: buttons stay in channels for years.
_CUSTOM_ID_PATTERN = re.compile(r"odds1:([ctaywmpsgfn]):([0-9a-f]+):([0-9a-f]*):(.*)", re.DOTALL)


class ButtonPurpose(StrEnum):
    """The action of a button. The value is the letter in its custom id."""

    CHART = "c"
    TABLE = "t"
    ACTION = "a"
    CONFIRM = "y"
    EDIT = "w"
    SHARE = "s"
    # Suggested lines: one that replaces the reply, one that also needs the query's attachment, and one under
    # a roll or a change, which must not be replaced.
    SUGGESTION = "g"
    FILE_SUGGESTION = "f"
    FOLLOW_UP = "n"
    # Modals, not buttons: an editor, and an editor that was requested privately.
    MODAL = "m"
    PRIVATE_MODAL = "p"


REPLACING_PURPOSES = (ButtonPurpose.SUGGESTION, ButtonPurpose.FILE_SUGGESTION)
SUGGESTION_PURPOSES = (*REPLACING_PURPOSES, ButtonPurpose.FOLLOW_UP)


class ButtonId(NamedTuple):
    """A button's parsed custom id. It needs no in-memory state, so it survives a restart."""

    purpose: ButtonPurpose
    requester_id: int
    # The fingerprint of the answer that the button is attached to.
    fingerprint: str = ""
    # The command line to run, or `#` and its key in the database.
    line: str = ""

    @property
    def custom_id(self) -> str:
        """The serialized form that is sent to Discord."""
        return f"odds1:{self.purpose}:{self.requester_id:x}:{self.fingerprint}:{self.line}"

    @classmethod
    def parse(cls, custom_id: str) -> ButtonId | None:
        """Parse `custom_id`, or return None if it is not an Oddsmith id."""
        match = _CUSTOM_ID_PATTERN.fullmatch(custom_id)
        return cls(ButtonPurpose(match[1]), int(match[2], 16), match[3], match[4]) if match else None


class Button(NamedTuple):
    """A button's label and id."""

    label: str
    id: ButtonId


class EditorModal(NamedTuple):
    """A modal for editing `text`, which is submitted under `button_id`."""

    title: str
    text: str
    button_id: ButtonId


class Reply(NamedTuple):
    """A rendered message with its status, buttons and deferred work."""

    status: Status
    message: Message
    buttons: Sequence[Button] = ()
    # A pickled `Chart`, to be rendered and attached after the text is sent.
    chart: bytes | None = None
    editor: EditorModal | None = None
    once: bool = False
    # Lines too long for their button ids, by key, to be stored after the text is sent.
    long_lines: Mapping[str, str] = {}
    # The command's name, for the log.
    command: str = ""

    def has_button(self, *purposes: ButtonPurpose) -> bool:
        """Return whether the reply has a button with any of `purposes`."""
        return any(button.id.purpose in purposes for button in self.buttons)


class ChartImage(NamedTuple):
    """A rendered chart and its alt text."""

    file: File
    alt_text: str


def build_notice(status: Status, text: str) -> Reply:
    """Return a reply with `status` that contains only `text`."""
    return Reply(status, Message(text))


def extract_command_name(line: str) -> str:
    """Return the first word of `line`, in lower case."""
    return re.split(r"[\s`]", line.lstrip(), maxsplit=1)[0].lower()
