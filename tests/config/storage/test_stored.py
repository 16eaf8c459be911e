"""What users stored with an earlier release must open in every later one."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from oddsmith.queries.catalog.validation.sections import SECTIONS
from tests.databases import connect_to_postgres

STORED = Path(__file__).parent / "stored"


def restore_database(settings, version):
    if settings.database_url:
        with connect_to_postgres(settings.database_url) as connection:
            connection.execute((STORED / f"schema-{version}.postgresql.sql").read_bytes())
    else:
        settings.data_dir.mkdir()
        with closing(sqlite3.connect(settings.database_file)) as connection:
            connection.executescript((STORED / f"schema-{version}.sqlite.sql").read_text("utf-8"))


def assert_format_1_is_compatible(gm):
    assert gm.get_mean("lucky") == pytest.approx(13.825)
    assert gm.get_mean("smite") == pytest.approx(9 + 27 / 7)
    assert gm.get_mean("cursed") == pytest.approx((3 + sum(range(2, 20)) + 10) / 21.5)
    assert gm.ask("odds siege + shield: hit >= 2").values["chance"] == pytest.approx(1 / 12)
    assert len(gm.ask("init party").values["places"]) == 3
    assert gm.ask("check heist 0").values["success"] == pytest.approx(1 / 6)
    assert gm.ask('attack +0 1d4 target="barrow wight"').values["hit"] == pytest.approx(0.4)
    assert gm.ask("attack +0 1d4 target=aria").values["hit"] == pytest.approx(0.3)


def test_format_1_is_read_as_an_import_and_as_an_operators_file(gm):
    text = (STORED / "format-1.yaml").read_text("utf-8")
    gm.ask("dice import", text)
    gm.write("servers/222.yaml", text)
    for server in (111, 222):
        assert_format_1_is_compatible(gm.copy_with(server=server))


def test_schema_1_opens(any_gm):
    restore_database(any_gm.settings, 1)
    assert any_gm.ask("settings").values == {
        "prefix": "?",
        "gm_role": "77",
        "ties": "coin",
        "rules": "2014",
        "game": "heist",
    }
    assert (
        any_gm.get_mean("epee"),
        any_gm.copy_with(server=None, user=None).get_mean("wild"),
    ) == pytest.approx((5, 5.8125))
    assert any_gm.get_mean("lucky") == pytest.approx(10.975)
    any_gm.ask("dice undo")
    assert_format_1_is_compatible(any_gm)


@pytest.mark.parametrize("section", SECTIONS)
def test_every_kind_can_be_shown_removed_and_restored(gm, section):
    gm.ask("dice import", (STORED / "format-1.yaml").read_text("utf-8"))
    gm.ask("dice import", (STORED / "format-1-later-sections.yaml").read_text("utf-8"))
    if section == "characters":
        gm.ask("group remove party")
    name, noun = gm.ask("dice").values[section][0], SECTIONS[section].noun
    shown = gm.ask(f"dice show {noun} {name}").values
    assert gm.ask(f"dice remove {noun} {name}").values["removed"] == [name]
    gm.get_refusal_message(f"dice show {noun} {name}")
    gm.ask("dice undo")
    assert gm.ask(f"dice show {name}").values == shown


def test_the_default_game_cannot_be_removed(gm):
    gm.ask("dice import", (STORED / "format-1.yaml").read_text("utf-8"))
    gm.ask("settings game=heist")
    assert "would break `game`" in gm.get_refusal_message("dice remove heist")
