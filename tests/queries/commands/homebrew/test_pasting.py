import json

import pytest

from oddsmith.queries.responses.errors import PermissionDeniedError
from oddsmith.render.message import render_answer
from tests.queries.importers.stat_blocks.samples import DOCUMENTS, PLAIN

ODD = f"{PLAIN}\nHowl. The lurker makes the moon rise early."
TWO = f"{PLAIN}\n\n{PLAIN.replace('Mire', 'Fen').replace('Points 52', 'Points 190')}"


def get_monster_statistics(person, name="mire lurker"):
    values = person.ask(f"monster {name}").values
    return values["ac"], values["hp"], values["cr"], values["unmodelled"]


@pytest.mark.parametrize("command", ["monster add", "dice import"])
@pytest.mark.parametrize("kind", DOCUMENTS)
def test_a_block_is_saved_whether_attached_or_pasted(gm, command, kind):
    text = DOCUMENTS[kind]
    fenced = text if kind == "obsidian" else f"```\n{text}\n```"
    assert gm.ask(command, text).values["added"] == ["Mire Lurker"]
    assert get_monster_statistics(gm) == (14, 52, "3", [])
    for pasted in (f" {text}", f"\n{fenced}"):
        assert gm.ask(command + pasted).headline.startswith("Nothing changed")


def test_the_reply_shows_what_was_understood_and_what_was_not(gm):
    answer = gm.ask(f"monster add {ODD}")
    message = render_answer(answer).content
    assert "AC 14, 52 HP" in message
    assert "DC 13 Con, paralyzed (save ends)" in message
    assert "Howl: “The lurker makes the moon rise early.”" in message
    assert get_monster_statistics(gm)[-1] == ["Howl"]


def test_a_file_holds_the_sentences_that_a_message_cannot(gm):
    sentences = [f"It hums tune {number}." for number in range(12)]
    (file,) = gm.ask(f"monster add {ODD} {' '.join(sentences)}").files
    assert all(sentence in file.content.decode() for sentence in sentences)


def test_an_unknown_spell_is_left_out_until_the_server_defines_it(gm):
    text = (
        f"{PLAIN}\nSpellcasting. The lurker casts one of the following spells, using Wisdom as the "
        "spellcasting ability (spell save DC 12):\nAt Will: Mud Bolt, Melf's Acid Arrow"
    )
    gm.ask("monster add", text)
    assert get_monster_statistics(gm)[-1] == ["Mud Bolt"]
    gm.ask("dice import", "spells:\n  Mud Bolt: {level: 1, hit: yes, range: 30, damage: 2d6}")
    gm.ask("monster add", text)
    assert get_monster_statistics(gm)[-1] == []


def test_many_are_saved_at_once_and_one_can_be_renamed(gm):
    assert gm.ask("dice import", TWO).values["added"] == ["Mire Lurker", "Fen Lurker"]
    assert get_monster_statistics(gm, "fen lurker")[1] == 190
    assert gm.ask("monster add Old Mudface", PLAIN).values["added"] == ["Old Mudface"]
    assert "can't all be" in gm.get_refusal_message("monster add Old Mudface", TWO)


def test_a_saved_block_survives_an_export(gm):
    gm.ask("monster add", ODD)
    assert gm.ask("dice import", gm.export_homebrew()).headline.startswith("Nothing changed")


def test_saving_takes_the_right_to(gm):
    player = gm.copy_with(user=2, manager=False)
    player.get_refusal_message("monster add", PLAIN, PermissionDeniedError)
    assert "for you" in player.ask("monster add mine", PLAIN).headline


@pytest.mark.parametrize("command", ["monster add", "dice import", "cr"])
def test_files_that_are_no_stat_block_are_named(gm, command):
    assert "Foundry VTT" in gm.get_refusal_message(
        command, json.dumps({"name": "Ogre", "prototypeToken": {}})
    )
    assert "Copy the text" in gm.get_refusal_message(command, b"%PDF-1.7")
    assert "UTF-8" in gm.get_refusal_message(
        command, DOCUMENTS["plain"].replace("5-6", "5–6").encode("cp1252")
    )


def test_cr_rates_a_block_as_it_would_the_saved_monster_and_saves_nothing(gm):
    pasted, attached, rescaled = gm.ask(f"cr {ODD}"), gm.ask("cr this", ODD), gm.ask("cr to=8", ODD)
    assert "I know no monster" in gm.get_refusal_message("monster mire lurker")
    gm.ask("monster add", ODD)
    unread = {"not_understood": {"Mire Lurker": ["The lurker makes the moon rise early."]}}
    assert pasted.values == attached.values == gm.ask("cr mire lurker").values | unread
    assert rescaled.values == gm.ask("cr mire lurker to=8").values | unread


def test_cr_rates_many(gm):
    weak, strong = gm.ask("cr", TWO).values["monsters"]
    assert (weak["name"], strong["name"]) == ("Mire Lurker", "Fen Lurker")
    assert int(strong["cr"]) > int(weak["cr"])
