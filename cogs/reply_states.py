"""The state of recent replies, which serializes concurrent edits, button presses and chart uploads."""

import asyncio
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

import discord

MAX_TRACKED_REPLIES = 5000


@dataclass
class ReplyState:
    """The mutable state of one reply. The defaults apply to a reply sent before a restart."""

    # The prefix used in the reply's examples.
    prefix: str = "/"
    # The query's attachments, for a suggested line that needs them again.
    attachments: Sequence[discord.Attachment] = ()
    # Whether the reply shows a roll or a change, and so must not be replaced.
    once: bool = False
    # The number of times that the reply was replaced. A chart for an earlier revision is discarded.
    revision: int = 0
    # Held while the message is being edited.
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class ReplyStateCache:
    """Reply states by message id, retained while the reply is recent or its query is tracked."""

    def __init__(self) -> None:
        self._by_id: WeakValueDictionary[int, ReplyState] = WeakValueDictionary()
        self._recent: deque[ReplyState] = deque(maxlen=MAX_TRACKED_REPLIES)

    def get_or_create(self, reply_id: int) -> ReplyState:
        """Return the state of `reply_id`, creating it if none is cached."""
        state = self._by_id.get(reply_id)
        if state is None:
            state = ReplyState()
            self.store(reply_id, state)
        return state

    def store(self, reply_id: int, state: ReplyState) -> None:
        """Cache `state` under `reply_id`."""
        self._by_id[reply_id] = state
        self._recent.append(state)
