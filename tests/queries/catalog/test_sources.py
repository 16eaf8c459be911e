import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import sqlalchemy as sa

from oddsmith.config.storage import operator_files
from oddsmith.config.storage.database import close_databases, open_database, schema_version
from oddsmith.config.storage.fast_read import load_from_sqlite
from oddsmith.config.storage.owners import Owner
from oddsmith.config.storage.store import Store
from oddsmith.queries.catalog.sources import open_catalog
from oddsmith.queries.responses.errors import UnavailableError


@pytest.fixture
def restart(monkeypatch):
    return lambda: monkeypatch.setattr(operator_files, "_files", {})


def test_each_layer_hides_the_ones_before(gm):
    steps = [
        (lambda: gm.write("dice.yaml", "dice: {adv: 1}"), "from the bot's host"),
        (lambda: gm.write("servers/111.yaml", "dice: {ADV: 2}"), "this server's, from the bot's host"),
        (lambda: gm.ask("dice add adv 3"), "this server's"),
        (lambda: gm.ask("dice add mine adv 4"), "your own"),
    ]
    for value, (define, origin) in enumerate(steps, 1):
        define()
        answer = gm.ask("odds adv")
        assert answer.values["mean"] == value
        assert answer.reading.endswith(f": {origin}")
    assert gm.copy_with(server=222, user=2).get_mean("adv") == 1


def test_cancelling_pairs_add_up_over_layers(gm):
    gm.write("dice.yaml", "cancels: [[Hit, block]]")
    gm.ask("dice add cancel sun moon")
    assert open_catalog(gm.context).list_cancel_pairs(include_bundled=False) == [
        ("hit", "block"),
        ("sun", "moon"),
    ]
    gm.ask("dice remove cancel moon sun")
    assert open_catalog(gm.context).list_cancel_pairs()[-2:] == [("advantage", "threat"), ("hit", "block")]


def test_a_broken_edit_keeps_the_last_good_version(gm, caplog, restart):
    for value in (1, 2):
        path = gm.write("dice.yaml", f"dice:\n  wild: {value}\n")
        assert gm.get_mean("wild") == value
    path.write_text("dice:\n  wild: 3\n  bad: d1!\n")
    assert gm.get_mean("wild") == gm.get_mean("wild") == 2
    (logged,) = caplog.messages
    assert logged.startswith(f"{path}: Line 3: In `bad`: That die would never stop")
    restart()
    assert gm.get_mean("wild") == 2
    assert "broken at line 3" in gm.ask("dice").notes[-1]
    path.write_text("dice:\n  wild: 3\n")
    assert gm.get_mean("wild") == 3


def test_the_last_good_version_needs_no_writable_data_directory(gm):
    path = gm.write("dice.yaml", "dice: {wild: 2}")
    gm.settings.data_dir.mkdir()
    (gm.settings.data_dir / "last-good").touch()
    assert gm.get_mean("wild") == 2
    path.write_text("dice: {wild: [}")
    assert gm.get_mean("wild") == 2


def test_a_deleted_file_does_not_come_back(gm, restart):
    path = gm.write("dice.yaml", "dice: {wild: 2}")
    assert gm.get_mean("wild") == 2
    path.unlink()
    assert "no die called" in gm.get_refusal_message("odds wild")
    path.write_text("dice: {wild: [}")
    restart()
    gm.get_refusal_message("odds wild", kind=UnavailableError)


def test_a_file_that_was_never_good_lends_its_names_to_no_other_definition(gm):
    gm.write("dice.yaml", "dice: {wild: 1, tame: 5}")
    gm.write("servers/111.yaml", "dice:\n  Wild: 2\n  adv: [3\n")
    for name in ("wild", "adv"):
        assert "`servers/111.yaml` is broken at line 3" in gm.get_refusal_message(
            f"odds {name}", kind=UnavailableError
        )
    gm.get_refusal_message("dice export", kind=UnavailableError)
    assert gm.get_mean("tame + dis + d3") == pytest.approx(5 + 7.175 + 2)
    assert gm.copy_with(server=222).get_mean("wild") == 1


def test_fixing_the_shared_file_fixes_a_servers(gm):
    gm.write("servers/111.yaml", "dice: {more: base + 1}")
    gm.get_refusal_message("odds more", kind=UnavailableError)
    gm.write("dice.yaml", "dice: {base: 4}")
    assert gm.get_mean("more") == 5


def test_what_the_operator_broke_does_not_block_other_changes(gm):
    path = gm.write("dice.yaml", "dice: {base: 4}")
    gm.ask("dice import", "dice: {other: 1, more: base + other}")
    path.write_text("dice: {}")
    assert "no die called `base`" in gm.get_refusal_message("odds more")
    assert gm.ask("dice add other 2").values["changed"] == ["other"]


def test_the_example_directory_works(gm):
    example = gm.copy_with(
        settings=replace(gm.settings, config_dir=Path(__file__).parents[3] / "config" / "example")
    )
    assert (
        example.get_mean("halfling"),
        example.copy_with(server=222).get_mean("halfling"),
    ) == pytest.approx((11, 10.975))


def test_a_question_costs_one_query_and_none_without_names(any_gm):
    any_gm.ask("dice add wild d3")
    any_gm.ask("dice add mine own d3")
    statements = []
    engine = open_database(any_gm.settings).engine
    sa.event.listen(engine, "before_cursor_execute", lambda *event: statements.append(event[2]))
    any_gm.ask("odds 4d6kh3 + 2")
    assert statements == []
    any_gm.ask("init 3:wild 2:own 1:adv")
    assert len(statements) == 1
    assert open_catalog(any_gm.context).find("dice", "wild") is open_catalog(any_gm.context).find(
        "dice", "wild"
    )


def test_reading_loads_no_database_library_and_makes_no_file(tmp_path):
    program = """
import sys
from oddsmith.terminal import run_terminal
for line in ("odds adv", "init 3 1", "dice", "dice export", "dice history", "settings"):
    assert run_terminal(["--server", "111", line]) == 0
assert "sqlalchemy" not in sys.modules
"""
    directories = {
        "ODDSMITH_DATA_DIR": str(tmp_path / "data"),
        "ODDSMITH_CONFIG_DIR": str(tmp_path / "config"),
    }
    environment = {**os.environ, **directories, "ODDSMITH_DATABASE_URL": ""}
    subprocess.run([sys.executable, "-c", program], env=environment, cwd=tmp_path, check=True)
    assert not list(tmp_path.iterdir())


def test_the_terminal_reads_what_the_store_saved(gm):
    gm.ask("dice import", "dice: {épée: 2d4, loaded: [1, 6, 6]}")
    gm.copy_with(server=222).ask("dice add other d6")
    for owner in (Owner(111), Owner(222), Owner()):
        assert load_from_sqlite(gm.settings.database_file, [owner]) == [
            Store(gm.settings).load([owner])[0].definitions
        ]
    with open_database(gm.settings).begin_write() as connection:
        connection.execute(schema_version.update().values(version=99))
    close_databases()
    assert "newer" in gm.copy_with(user=None).get_refusal_message("odds loaded", kind=UnavailableError)


def test_is_saved_knows_homebrew_names_only(gm):
    gm.write("dice.yaml", "dice: {épée: 2d4}")
    gm.ask("group add Party 1 2")
    gm.ask("settings ties=coin")
    words = ("EPEE", "party", "adv", "ties", "other")
    assert [word for word in words if open_catalog(gm.context).is_saved(word)] == ["EPEE", "party"]
