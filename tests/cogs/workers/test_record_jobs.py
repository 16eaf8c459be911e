"""The bot's own records, and the 30-day retention period after a server removes it."""

import time
from types import SimpleNamespace

import pytest

from oddsmith.config.storage import bot_records
from oddsmith.config.storage.bot_records import (
    expire_records,
    load_button_line,
    record_membership,
    store_button_lines,
)
from oddsmith.queries import ask
from oddsmith.queries.catalog.context import Context, Requester

APP, OTHER_APP = 1, 2
# On shard 0 and shard 1 of two.
EVEN, ODD = 2 << 22, 3 << 22


@pytest.fixture
def wait(monkeypatch):
    clock = SimpleNamespace(now=time.time())
    monkeypatch.setattr(bot_records, "time", SimpleNamespace(time=lambda: clock.now))
    return lambda days: setattr(clock, "now", clock.now + days * 86_400)


@pytest.fixture
def saved(stored_settings):
    """The servers that still have their homebrew."""
    contexts = {
        server: Context(Requester(server, 5, manager=True), stored_settings) for server in (EVEN, ODD)
    }
    for context in contexts.values():
        ask("dice add lucky [7]", context)
    return lambda: {
        server for server, context in contexts.items() if ask("dice history", context).values["changes"]
    }


def test_a_long_question_is_kept_for_thirty_days(stored_settings, wait):
    for _ in range(2):
        store_button_lines(stored_settings, {"key": "odds d6 # \0 é"}, EVEN, 5)
    wait(29)
    assert load_button_line(stored_settings, "key") == "odds d6 # \0 é"
    wait(2)
    expire_records(stored_settings, APP, set(), {0}, 1)
    wait(-2)
    assert load_button_line(stored_settings, "key") is None


def test_a_server_is_erased_thirty_days_after_it_removes_the_bot(stored_settings, saved, wait):
    expire_records(stored_settings, APP, {EVEN, ODD}, {0}, 1)
    record_membership(stored_settings, APP, ODD, present=False)
    wait(29.9)
    assert expire_records(stored_settings, APP, {EVEN}, {0}, 1) == 0
    wait(0.2)
    assert expire_records(stored_settings, APP, {EVEN}, {0}, 1) == 1
    assert saved() == {EVEN}


def test_comings_and_goings_while_the_bot_was_down_are_caught(stored_settings, saved, wait):
    expire_records(stored_settings, APP, {EVEN, ODD}, {0}, 1)
    record_membership(stored_settings, APP, ODD, present=False)
    wait(40)
    expire_records(stored_settings, APP, {ODD}, {0}, 1)
    assert saved() == {EVEN, ODD}
    wait(31)
    expire_records(stored_settings, APP, {ODD}, {0}, 1)
    assert saved() == {ODD}


def test_another_shard_or_application_never_starts_the_thirty_days(stored_settings, saved, wait):
    expire_records(stored_settings, APP, {EVEN, ODD}, {0}, 1)
    expire_records(stored_settings, OTHER_APP, {EVEN}, {0}, 1)
    for _ in range(3):
        expire_records(stored_settings, APP, {EVEN}, {0}, 2)
        expire_records(stored_settings, OTHER_APP, set(), {0}, 1)
        wait(31)
    assert saved() == {EVEN, ODD}
