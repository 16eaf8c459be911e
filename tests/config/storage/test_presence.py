"""A database that existed and is now missing is reported as unavailable."""

import sys
from dataclasses import replace

import pytest

from oddsmith.config.storage.database import close_databases, open_database
from oddsmith.config.storage.tables import metadata
from oddsmith.queries.catalog.sources import open_catalog
from oddsmith.queries.responses.errors import UnavailableError

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be moved there")


@pytest.fixture
def newcomer(gm):
    """Provide a user on a worker that never opened the database, which the bot knows to have existed."""
    return gm.copy_with(settings=replace(gm.settings, expects_database=True))


@pytest.mark.parametrize("user", [1, None])
def test_a_vanished_directory_is_away_until_it_is_back(gm, tmp_path, user):
    gm = gm.copy_with(user=user)
    gm.ask("dice add adv d3")
    gm.settings.data_dir.rename(tmp_path / "moved")
    gm.write("dice.yaml", "dice: {other: d4}")
    for line in ("odds adv", "odds dis", "dice add fresh d5", "dice forget confirm", "dice export"):
        assert "out of reach" in gm.get_refusal_message(line, kind=UnavailableError)
    assert not gm.settings.data_dir.exists()
    (tmp_path / "moved").rename(gm.settings.data_dir)
    assert gm.get_mean("adv") == 2
    assert gm.ask("dice add fresh d5").values["revision"] == 2


def test_an_emptied_database_gets_no_new_tables(any_gm):
    any_gm.ask("dice add adv d3")
    with open_database(any_gm.settings).begin_write() as connection:
        metadata.drop_all(connection)
    close_databases()
    for line in ("odds adv", "dice add fresh d5"):
        any_gm.get_refusal_message(line, kind=UnavailableError)


@pytest.mark.parametrize(
    "line",
    [
        "odds adv",
        "roll adv+5",
        "init 8:rolltwice 1",
        "init ogre 3",
        "check blades 2",
        "monster ogre",
        "attack +5 1d8+3 target=ogre",
        "encounter 4x5 vs 2 ogre",
        "settings ties=coin",
    ],
)
def test_built_in_names_are_refused(newcomer, line):
    assert "out of reach" in newcomer.get_refusal_message(line, kind=UnavailableError)
    assert not newcomer.settings.data_dir.exists()


@pytest.mark.parametrize(
    "line",
    [
        "odds 4d6kh3 + 2 >= 15",
        "odds max(d6, d8)",
        "roll d20 + 5",
        "roll 6x 4d6kh3",
        "roll 4dF",
        "roll d%",
        "compare 2d6 vs d12",
        "init Aria=8 Bram=1 vs 4x2",
        "init 3:2d10 1",
        "duel 3 vs 1",
        "attack +5 1d8+3 ac=15",
        "attack +5 1d8+3[fire] ac=15 adv",
        "dmg 33",
        "shot 85",
        "fair 85=25/25",
        "help",
    ],
)
def test_plain_dice_and_numbers_still_answer(newcomer, line):
    assert newcomer.ask(line).headline


def test_is_saved_does_not_refuse_but_warns(newcomer):
    catalog = open_catalog(newcomer.context)
    assert not catalog.is_saved("advantage")
    assert catalog.outage == "The database is out of reach"
