"""An export restores all that was saved, and stored text is safe to display."""

import json
import sqlite3
from contextlib import closing

import pytest

from oddsmith.config.entries import EDITION_2014, EDITION_2024, load_srd_monsters
from oddsmith.config.yaml.writer import serialize_yaml
from oddsmith.queries import Refusal
from oddsmith.render.message import render_answer
from oddsmith.render.terminal import format_terminal_text

SETTINGS = {"prefix": "?", "gm_role": "77", "ties": "coin", "rules": "2014", "game": "blades"}
UNSAFE_CHARACTERS = "\x1b\x07\x00\x9b\u202e\u2066\u061c"


def build_dice_document(prefix, count, definition):
    return serialize_yaml({"dice": {f"{prefix}{index}x": definition for index in range(count)}})


def assert_restores(gm):
    backup = gm.export_homebrew()
    gm.ask("dice forget confirm")
    gm.ask("dice import", backup.replace("\n", "\r\n").encode("utf-8-sig"))
    assert gm.export_homebrew() == backup


def test_full_bestiary_imports_with_or_without_checksum(gm):
    entries = [*load_srd_monsters(EDITION_2024).values(), *load_srd_monsters(EDITION_2014).values()]
    monsters = {f"Beast n{index}": entry.data for index, entry in enumerate(entries[:600])}
    assert (
        len(gm.ask("dice import", serialize_yaml({"version": "1", "monsters": monsters})).values["added"])
        == 600
    )
    assert_restores(gm)


def test_export_too_costly_to_validate_is_restored(gm):
    for prefix in "abc":
        gm.ask("dice import", build_dice_document(prefix, 25, "d999999"))
    edited = gm.export_homebrew().replace("a0x", "renamed")
    assert_restores(gm)
    assert "too costly" in gm.copy_with(server=222).get_refusal_message("dice import", edited)


def test_export_with_hosts_entries_may_exceed_limits(gm):
    long_die = {"roll": "d6", "about": "x" * 250}
    gm.write("dice.yaml", build_dice_document("host", 1200, long_die))
    gm.ask("dice import", build_dice_document("own", 1200, long_die))
    assert_restores(gm)


def test_settings_are_restored(gm):
    gm.ask("settings " + " ".join(f"{name}={value}" for name, value in SETTINGS.items()))
    assert_restores(gm)
    assert gm.ask("settings").values == SETTINGS


def test_prefix_and_gm_role_stay_with_their_server(gm):
    gm.ask("settings " + " ".join(f"{name}={value}" for name, value in SETTINGS.items()))
    other = gm.copy_with(server=222)
    assert "`prefix` and `gm_role`" in other.ask("dice import", gm.export_homebrew()).notes[-1]
    assert other.ask("settings").values == SETTINGS | {"prefix": "!", "gm_role": None}


def test_export_works_as_host_file(gm):
    gm.ask("dice add wild d3")
    gm.ask("settings ties=coin")
    gm.write("servers/222.yaml", gm.export_homebrew())
    assert gm.copy_with(server=222).get_mean("wild") == 2


@pytest.mark.parametrize("setting", ["ties: maybe", "colour: red", "game: nosuchgame"])
def test_invalid_imported_setting_is_refused(gm, setting):
    for line in ("dice import", "validate"):
        assert gm.get_refusal_message(line, f"dice: {{wild: d3}}\nsettings:\n  {setting}\n").startswith(
            "Line 3"
        )


def collect_reply_text(gm, line, file=None):
    try:
        reply = gm.ask(line, file)
    except Refusal as refusal:
        return str(refusal)
    parts = [
        render_answer(reply).content,
        format_terminal_text(reply),
        reply.editor.text if reply.editor else "",
    ]
    return "".join([*parts, *(file.content.decode() for file in reply.files)])


@pytest.mark.parametrize("is_stored_by_release", [False, True])
def test_control_characters_do_not_reach_replies(gm, is_stored_by_release):
    text = f"a{UNSAFE_CHARACTERS}b"
    bite = {"hit": "+4", "damage": "1d6"}
    document = {
        "dice": {"wild": {"about": text, "roll": "d\u202e3"}},
        "monsters": {"Gruk": {"cr": "1", "about": text, "actions": {f"Bite{text}": bite}}},
    }
    if is_stored_by_release:
        gm.ask("dice add wild d4")
        with closing(sqlite3.connect(gm.settings.database_file)) as connection, connection:
            connection.execute("UPDATE homebrew SET stamp = '1-old', document = ?", [json.dumps(document)])
    else:
        gm.ask("dice import", json.dumps(document))
    assert gm.get_mean("wild") == 2
    assert "Bitea" in format_terminal_text(gm.ask("monster Gruk"))
    for line in ("dice", "dice show wild", "dice show Gruk", "monster Gruk", "dice edit", "dice export"):
        assert not set(collect_reply_text(gm, line)) & set(UNSAFE_CHARACTERS)


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("dice import", json.dumps({f"di{UNSAFE_CHARACTERS}": "x"})),
        ("dice import", json.dumps({"dice": {f"a{UNSAFE_CHARACTERS}": "d6"}})),
        (f"dice add wild {UNSAFE_CHARACTERS}", None),
        (
            "monster add",
            f"Gr{UNSAFE_CHARACTERS}uk\nArmor Class 12\nHit Points 9\nSpeed 30 ft.\nChallenge 1\n",
        ),
        (
            "monster add",
            "Gruk\nArmor Class 12\nHit Points 9\nSpeed 30 ft.\nChallenge 1\nActions\n"
            f"Bi{UNSAFE_CHARACTERS}te. It does {UNSAFE_CHARACTERS} 2d6 odd things.",
        ),
    ],
    ids=range(5),
)
def test_control_characters_are_not_echoed(gm, line, file):
    assert not set(collect_reply_text(gm, line, file)) & set(UNSAFE_CHARACTERS)
