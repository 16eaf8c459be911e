"""Storage faults: concurrent processes, kills, and a database that is locked, full or unavailable."""

import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace

import pytest
import sqlalchemy as sa

from oddsmith.config.storage import database
from oddsmith.config.storage.database import close_databases, open_database
from oddsmith.config.storage.owners import Owner
from oddsmith.config.storage.store import Store
from oddsmith.config.storage.versions import Draft
from oddsmith.queries.responses.errors import UnavailableError
from tests.databases import connect_to_postgres

# Asks its lines as a manager of server 111. A line `die:EVENT:TEXT` arms a kill at that point of a save.
OTHER_PROCESS = """
import os, signal, sys
from pathlib import Path
import sqlalchemy as sa
from oddsmith.config.settings import Settings
from oddsmith.queries import ask
from oddsmith.queries.catalog.context import Requester, Context

context = Context(Requester(111, 2, True), Settings(Path("none"), Path(sys.argv[1]), sys.argv[2] or None))
for line in sys.argv[3:]:
    if line.startswith("die:"):
        _, event, text = line.split(":")
        kill = lambda *details: text in str(details) and os.kill(os.getpid(), signal.SIGKILL)
        sa.event.listen(sa.Engine, event, kill)
    else:
        ask(line, context)
os.kill(os.getpid(), signal.SIGKILL)
"""
needs_kill = pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")


def run_in_other_process(person, *lines):
    settings = person.settings
    command = [sys.executable, "-c", OTHER_PROCESS, settings.data_dir, settings.database_url or "", *lines]
    assert subprocess.run(command, check=False).returncode == -9


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(database, "TIMEOUT_SECONDS", 0.3)
    monkeypatch.setattr(database, "COOLDOWN_SECONDS", 0)


@contextmanager
def lock_database(settings):
    """Lock the database of `settings` against readers and writers."""
    close_databases()
    if settings.database_url:
        with connect_to_postgres(settings.database_url) as connection:
            connection.execute("LOCK TABLE homebrew")
            yield
    else:
        with closing(sqlite3.connect(settings.database_file)) as connection:
            connection.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
            yield


@needs_kill
def test_an_answered_save_survives_a_kill_and_is_seen_at_once(any_gm):
    any_gm.ask("dice add wild d3")
    assert any_gm.get_mean("wild") == 2
    # The revision number is reused, so comparing only the number would leave this process with d3.
    run_in_other_process(any_gm, "dice forget confirm", "dice add wild d5")
    assert any_gm.get_mean("wild") == 3


@needs_kill
@pytest.mark.parametrize("moment", ["after_cursor_execute:UPDATE homebrew", "commit:"])
def test_a_kill_during_a_save_leaves_the_old_version(any_gm, moment):
    any_gm.ask("dice add wild d3")
    run_in_other_process(any_gm, f"die:{moment}", "dice import dice: {wild: d5, more: d7}")
    assert any_gm.export_homebrew().startswith("version: 1\ndice:\n  wild: d3\n# checksum")
    assert any_gm.ask("dice add next d4").values["revision"] == 2


def test_many_saving_at_once_lose_nothing(any_gm):
    names = [f"die{number}" for number in range(16)]
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda name: any_gm.ask(f"dice add {name} d6"), names))
    assert sorted(answer.values["revision"] for answer in answers) == list(range(1, 17))
    assert sorted(any_gm.ask("dice").values["dice"]) == sorted(names)


def test_a_save_that_started_before_an_erasure_brings_nothing_back(any_gm):
    any_gm.ask("dice add wild d3")
    store = Store(any_gm.settings)
    (base,) = store.load([Owner(111)])
    any_gm.ask("dice forget confirm")
    assert store.save(Owner(111), base, Draft(base.definitions, "late")) is None
    any_gm.get_refusal_message("odds wild")


def test_a_locked_database_never_changes_what_a_name_means(any_gm, impatient):
    any_gm.ask("dice add adv 3d20kh1")
    any_gm.ask("settings ties=coin")
    expected = any_gm.ask("init 5 0").values
    with lock_database(any_gm.settings):
        assert "busy" in any_gm.get_refusal_message("odds adv", kind=UnavailableError)
        any_gm.get_refusal_message("dice add wild d6", kind=UnavailableError)
        during = any_gm.ask("init 5 0")
    assert during.values == expected
    assert during.notes[0].startswith("⚠️ The database is busy")
    assert any_gm.get_mean("adv") == pytest.approx(15.4875)


def test_after_a_slow_failure_readers_do_not_wait_again(gm, impatient, monkeypatch):
    gm.ask("dice add wild d3")
    monkeypatch.setattr(database, "COOLDOWN_SECONDS", 1000)
    with lock_database(gm.settings):
        gm.get_refusal_message("odds wild", kind=UnavailableError)
    gm.get_refusal_message("odds wild", kind=UnavailableError)


@pytest.mark.parametrize("fault", ["no server", "no database"])
def test_with_the_database_away_plain_dice_answer_and_names_are_refused(gm, tmp_path, fault):
    if fault == "no server":
        url = f"postgresql://user:secret@/dice?host={tmp_path}"
        gm = gm.copy_with(settings=replace(gm.settings, database_url=url))
    else:
        gm.settings.data_dir.mkdir()
        gm.settings.database_file.write_text("not a database" * 100)
    gm.write("dice.yaml", "dice: {lucky: d20ro1}")
    assert not any("⚠️" in note for note in gm.ask("odds 2d6").notes)
    assert "may not follow your homebrew" in gm.ask("init 3 1").notes[0]
    gm.get_refusal_message("odds adv", kind=UnavailableError)
    for line in ("odds lucky", "odds wild", "init party 3", "dice export", "dice add a d6", "settings"):
        assert "secret" not in gm.get_refusal_message(line, kind=UnavailableError)


def test_a_full_database_refuses_the_change_and_keeps_answering(any_gm):
    any_gm.ask("dice add wild d3")
    engine = open_database(any_gm.settings).engine
    with engine.begin() as connection:
        if engine.name == "sqlite":
            sa.event.listen(
                engine, "checkout", lambda raw, *_: raw.executescript("PRAGMA max_page_count = 1")
            )
        else:
            connection.exec_driver_sql(
                "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';"
                "CREATE TRIGGER no_room BEFORE INSERT ON homebrew_history EXECUTE FUNCTION no_room()"
            )
    big = f"dice:\n  wild: {{roll: d5, about: {'x' * 50_000}}}"
    assert "no room" in any_gm.get_refusal_message("dice import", big, kind=UnavailableError)
    assert any_gm.get_mean("wild") == 2


def test_a_dropped_connection_is_replaced(gm, postgres_url):

    gm = gm.copy_with(settings=replace(gm.settings, database_url=postgres_url))
    gm.ask("dice add wild d3")
    with open_database(gm.settings).begin_read() as connection:
        backend = connection.scalar(sa.select(sa.func.pg_backend_pid()))
    with connect_to_postgres(postgres_url) as other:
        other.execute("SELECT pg_terminate_backend(%s, 2000)", [backend])
    assert gm.get_mean("wild") == 2
