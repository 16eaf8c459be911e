"""An entry that others use is not removed or replaced without naming them, and `undo` always progresses."""

import random

import pytest

from oddsmith.queries import Refusal

CUP = "dice: {green: [brain, brain, shot], red: [brain, shot, shot]}\ndecks: {cup: '6 green, 3 red'}"
CHECK = "{rolls: {total: adv}, outcomes: {hit: total >= 10, miss: otherwise}, success: [hit]}"


@pytest.mark.parametrize(
    ("document", "removed", "dependent"),
    [
        (CUP, "red", "cup"),
        ("dice: {adv: 3d20kh1, smite: adv + 1}", "adv", "smite"),
        (f"dice: {{adv: 3d20kh1}}\nchecks: {{heist: {CHECK}}}", "adv", "heist"),
        ("characters: {Scout: {class: rogue, level: 5}}\ngroups: {party: Scout}", "Scout", "party"),
        ("monsters: {Ogre: {cr: 9}}\ngroups: {foes: 2 ogres}", "Ogre", "foes"),
        ("monsters: {Elf: {cr: 9}}\ngroups: {foes: 2 elves}", "Elf", "foes"),
        ("characters: {Aria: {level: 5}}\ngroups: {party: Aria=8 Bram=1}", "Aria", "party"),
        ("monsters: {Gruk: {cr: 9}}\ngroups: {foes: Gruk 3}", "Gruk", "foes"),
        ("groups: {scout: Al=1 Bo=2, party: scout Cy=3}", "scout", "party"),
        ("dice: {scout: d12}\ngroups: {party: '3:scout'}", "scout", "party"),
        (
            "weapons: {Club: {dice: 2d12, type: bludgeoning}}\n"
            "monsters: {Gruk: {cr: 1, actions: {Hit: {weapon: club}}}}",
            "Club",
            "Gruk",
        ),
        (
            "dice: {siege: [hit, block], net: '3 siege: hit'}\ncancels: [[hit, block]]",
            "cancel hit block",
            "net",
        ),
    ],
)
def test_removing_used_entry_is_refused(gm, document, removed, dependent):
    gm.ask("dice import", document)
    before = gm.export_homebrew()
    assert f"`{dependent}`, which uses" in gm.get_refusal_message(f"dice remove {removed}")
    assert gm.export_homebrew() == before
    gm.ask(f"dice remove {dependent}")
    gm.ask(f"dice remove {removed}")


def test_removing_class_names_every_dependent(gm):
    editor = gm.ask("dice edit class fighter").editor
    gm.ask(editor.line, editor.text.replace("  Fighter:", "  Brute:"))
    gm.ask("group add party brute 5")
    gm.ask("character add Ugg brute 3")
    assert "`party` and `Ugg`" in gm.get_refusal_message("dice remove class brute")


def test_mere_mention_does_not_block_removal(gm):
    gm.ask(
        "dice import", "dice: {red: d4, blue: {about: not red, faces: [red, blank]}}\ngroups: {team: red=3}"
    )
    gm.ask("dice remove red")
    gm.ask("character add Aria rogue 5")
    gm.ask("group add party Ariadne=3")
    gm.ask("character remove Aria")


def test_undo_and_editor_cannot_remove_used_entry(gm):
    gm.ask("dice add red [brain, shot, shot]")
    gm.ask("dice add deck cup 3 red, 2 blank")
    assert "`cup`" in gm.get_refusal_message("dice undo 1")
    editor = gm.ask("dice edit").editor
    assert "`cup`" in gm.get_refusal_message(editor.line, "decks: {cup: '4 red, 2 blank'}")
    assert gm.ask("dice remove red cup").values["removed"] == ["red", "cup"]


def test_import_replaces_used_entry_only_on_request(gm):
    gm.ask("dice import", CUP)
    assert "would change `cup`" in gm.get_refusal_message("dice import", "dice: {red: [shot, shot]}")
    assert gm.ask("dice import replace", "dice: {red: [shot, shot]}").values["dependents"] == ["cup"]
    assert gm.ask("dice import", CUP).values["changed"] == ["red"]


def test_replacement_and_addition_name_their_dependents(gm):
    gm.ask("dice add deck cup 3 red, 2 green")
    for line in ("dice add red [brain, shot]", "dice add red [shot, blank]", "dice undo", "dice undo"):
        assert "This also changes `cup`." in gm.ask(line).notes


def test_personal_override_can_be_removed_where_server_uses_name(gm):
    gm.ask("dice import", "dice: {base: d4, more: base + 1}")
    gm.ask("dice add mine base d6")
    gm.ask("dice remove mine base")
    assert gm.get_mean("more") == 3.5


@pytest.mark.parametrize("seed", range(8))
def test_undo_always_reaches_start_of_history(gm, seed):
    rng = random.Random(seed)
    gm.ask("dice add first d3")
    for _ in range(9):
        name = rng.choice(["aa", "bb"])
        add = f"dice add {name} d{rng.choice([4, 6])}"
        try:
            gm.ask(rng.choice([add, add, f"dice remove {name}", f"dice undo {rng.randint(2, 5)}"]))
        except Refusal:
            continue
    for _ in range(10):
        if "first" in gm.ask("dice undo").values["removed"]:
            break
    assert "first" not in gm.ask("dice").values["dice"]


def test_undo_is_possible_after_host_removes_dependency(gm):
    host_file = gm.write("dice.yaml", "dice: {base: d4}")
    gm.ask("dice add more base + 1")
    gm.ask("dice remove more")
    host_file.unlink()
    assert gm.ask("dice undo").values["added"] == ["more"]
