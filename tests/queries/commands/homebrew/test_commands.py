from pathlib import Path

import pytest

from oddsmith.config.storage.versions import MAX_RETAINED_CHANGES
from oddsmith.queries import Refusal, ask
from oddsmith.queries.catalog.sources import open_catalog
from oddsmith.queries.commands.autocomplete import complete_text
from oddsmith.queries.commands.registry import find_command
from oddsmith.queries.responses.errors import PermissionDeniedError
from oddsmith.render.message import render_answer, render_refusal

SAMPLE = (Path(__file__).parents[3] / "config/storage/stored/format-1.yaml").read_text("utf-8")


@pytest.mark.parametrize(
    ("source_text", "mean"),
    [
        ("wild 2d8kh1", 5.8125),
        ("Wild = 2d8kh1", 5.8125),
        ("wild: `2d8kh1`", 5.8125),
        ("die wild “2d6 − 1”", 6),
        ("wild 2d6\\*2", 14),
        ("wild {d2,d2}kh1", 1.75),
        ("wild [1, 1, 4]", 2),
        ("wild 1,1,4", 2),
        ("wild 1 1 4", 2),
        ("wild -1 0 4", 1),
        ("wild 4 -1", 3),
        ("wild [blank, 1, 2]", 1),
        ("wild {1: 3, 5: 1}", 2),
        ("wild weights:{1:75%, 5:25%}", 2),
        ("wild {about: this is mine, roll: d3}", 2),
        ("wild\n```yaml\nroll: d3\nabout: this is mine\n```", 2),
    ],
)
def test_a_die_can_be_typed_in_many_ways(gm, source_text, mean):
    assert gm.ask(f"dice add {source_text}").once
    assert gm.copy_with(user=2).get_mean("wild") == pytest.approx(mean)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        *((f"dice add {name} d6", "notation") for name in ("d20", "DF", "d6x", "x", "or", "kh3", "2d6", "7")),
        ("dice add vs d6", "commands use"),
        ("dice add chart d6", "commands use"),
        ("dice add fire-bolt d6", "one word"),
        (f"dice add {'a' * 41} d6", "too long"),
        ("dice add wild", "definition"),
        ("dice add wild 1,000", "one number or several"),
        ("dice add wild d6 chart", "does not go with"),
        ("dice add loop loop+1", "defined by itself"),
        ("dice remove adv", "built in"),
        ("dice history 3", "nothing more"),
        ("dice undo", "nothing to undo"),
        ("dice improt", "`import`"),
        ("dice 2d6", "`!roll 2d6`"),
        ("dice import", "Attach"),
        ("dice import please ```dice: {a: d6}```", "`please`"),
        ("dice forget wild", "remove"),
        ("group forget", "`!dice forget`"),
        ("group add foes 3 ogr", "`ogr`"),
        ("settings ties=left-handed", "`left-handed`"),
        ("settings prefix=/", "`prefix`"),
        ("settings game=blaeds", "`blades`"),
    ],
)
def test_bad_input_is_named_and_nothing_is_saved(gm, line, words):
    assert words in gm.get_refusal_message(line)
    assert not gm.settings.data_dir.exists()


def test_servers_and_people_are_kept_apart(any_gm):
    any_gm.ask("dice add wild d3")
    any_gm.copy_with(server=222).ask("dice add wild d5")
    player = any_gm.copy_with(user=111, manager=False)
    assert (player.get_mean("wild"), player.copy_with(server=222).get_mean("wild")) == (2, 3)
    for elsewhere in (
        player.copy_with(server=333),
        player.copy_with(server=None),
        any_gm.copy_with(server=None, user=None),
    ):
        assert "no die called `wild`" in elsewhere.get_refusal_message("odds wild")
    player.ask("dice add wild d7 mine")
    assert player.get_mean("wild") == player.copy_with(server=None).get_mean("wild") == pytest.approx(4)
    assert "wild: your own" in player.ask("odds wild").reading
    assert "wild: this server's" in any_gm.ask("odds wild").reading


def test_only_a_manager_or_the_gm_role_changes_a_server(gm):
    undo = gm.ask("dice add wild d3").actions[0].line
    edit, erase = gm.ask("dice edit").editor.line, gm.ask("dice forget").actions[0].line
    player = gm.copy_with(user=2, manager=False, roles=frozenset({77}))
    for line in (
        "dice add a d6",
        "dice remove wild",
        "dice edit",
        "dice forget",
        "settings gm=77",
        undo,
        erase,
    ):
        assert "Manage Server" in player.get_refusal_message(line, kind=PermissionDeniedError)
    for line in ("dice import", edit):
        player.get_refusal_message(line, "dice: {wild: d9}", kind=PermissionDeniedError)
    assert player.ask("dice").values["dice"] == ["wild"]
    gm.ask("settings gm_role=<@&77>")
    player.ask("dice add wild d5")
    player.copy_with(roles=frozenset({78})).get_refusal_message(
        "dice add wild d7", kind=PermissionDeniedError
    )
    player.copy_with(server=222).get_refusal_message("dice add wild d7", kind=PermissionDeniedError)
    assert gm.get_mean("wild") == 3


def test_without_settings_nothing_is_saved():
    with pytest.raises(Refusal, match="nowhere to save"):
        ask("dice add wild d6")


def test_import_merges_and_says_what_changed(any_gm):
    any_gm.ask("dice import ```yaml\ndice:\n  kept: d3\n  same: d4\n  wild: d6\n```")
    answer = any_gm.ask("dice import\ndice:\n  same: d4\n  wild: d5\n  fresh: wild + kept")
    assert [answer.values[kind] for kind in ("added", "changed", "removed")] == [["fresh"], ["wild"], []]
    assert any_gm.get_mean("fresh") == pytest.approx(5)


def test_a_change_is_applied_whole_or_not_at_all(any_gm):
    any_gm.ask("dice import", SAMPLE)
    before = any_gm.export_homebrew()
    assert "Line 3" in any_gm.get_refusal_message("dice import", "dice:\n  good: d6\n  bad: 2d\n")
    assert "Line 3: That would break `smite`" in any_gm.get_refusal_message(
        "dice import", "dice:\n  a: 1\n  loaded: [up]"
    )
    assert "would break `smite`" in any_gm.get_refusal_message("dice remove lucky loaded")
    assert any_gm.export_homebrew() == before
    assert any_gm.ask("dice remove smite, loaded").values["removed"] == ["loaded", "smite"]


def test_a_change_is_tried_on_what_uses_it_indirectly(gm):
    gm.ask("dice import", "dice: {base: d4+1, less: base-1, share: 12/less}\ngroups: {foes: '3:share'}")
    assert "would break `share`" in gm.get_refusal_message("dice add base d4")
    assert "would break `foes`" in gm.get_refusal_message("dice remove share")


def test_export_then_import_gives_the_same_dice(any_gm):
    any_gm.write("servers/111.yaml", SAMPLE)
    any_gm.ask("dice add mighty smite + 1")
    any_gm.ask("settings prefix=?")
    other = any_gm.copy_with(server=222)
    other.ask("dice import", any_gm.export_homebrew())
    assert (
        other.export_homebrew().partition("# checksum")[0]
        == any_gm.export_homebrew().partition("settings:")[0]
    )
    assert other.ask("odds mighty").values == any_gm.ask("odds mighty").values
    assert other.ask("settings").values["prefix"] == "!"


def test_undo_walks_backwards_and_can_itself_be_undone(any_gm):
    for size in (3, 5, 7):
        any_gm.ask(f"dice add wild d{size}")
    any_gm.ask("dice undo")
    redo = any_gm.ask("dice undo").actions[0].line
    assert any_gm.get_mean("wild") == 2
    any_gm.ask(redo)
    assert any_gm.get_mean("wild") == 3
    any_gm.ask("dice undo")
    any_gm.ask("dice undo")
    assert any_gm.ask("dice").values["dice"] == []
    assert "nothing to undo" in any_gm.get_refusal_message("dice undo")


def test_an_undo_button_takes_back_its_own_change_only(gm):
    first = gm.ask("dice add first d3").actions[0].line
    second = gm.ask("dice add second d3").actions[0].line
    gm.ask("dice add second d5")
    gm.ask(first)
    assert gm.ask("dice").values["dice"] == ["second"]
    assert "later change" in gm.get_refusal_message(second)
    own_undo = gm.ask("dice add mine own d3").actions[0].line
    other = gm.copy_with(user=2)
    other.ask("dice add mine own d5")
    other.get_refusal_message(own_undo)
    assert other.get_mean("own") == 3


def test_history_is_bounded(any_gm):
    for size in range(1, MAX_RETAINED_CHANGES + 4):
        any_gm.ask(f"dice add wild d{size}")
    changes = any_gm.ask("dice history").values["changes"]
    assert [change["number"] for change in changes] == list(range(MAX_RETAINED_CHANGES + 3, 3, -1))
    assert changes[0]["summary"] == "changed wild"


def test_two_editors_lose_nothing(any_gm):
    any_gm.ask("dice import", "dice: {one: d3, two: d5, three: d7}")
    first, second, third = (any_gm.ask("dice edit").editor for _ in range(3))
    any_gm.ask(first.line, first.text.replace("d3", "d9") + "  four: d11\n")
    any_gm.ask(second.line, second.text.replace("  two: d5\n", ""))
    assert any_gm.export_homebrew().startswith(
        "version: 1\ndice:\n  one: d9\n  three: d7\n  four: d11\n# checksum"
    )
    clashing = third.text.replace("d3", "d13")
    with pytest.raises(Refusal, match="Someone changed `one`") as exc_info:
        any_gm.ask(third.line, clashing)
    assert render_refusal(exc_info.value).files[0].content.decode() == clashing
    assert any_gm.get_mean("one") == pytest.approx(5)


def test_a_large_document_is_edited_an_entry_at_a_time(gm):
    gm.ask("dice import", "dice:\n" + "".join(f"  die{n}: d{n}\n" for n in range(1, 2001)))
    assert "dice edit NAME" in gm.get_refusal_message("dice edit")
    assert "2,000" in gm.get_refusal_message("dice add extra d6")
    editor = gm.ask("dice edit DIE7").editor
    answer = gm.ask(editor.line, editor.text.replace("die7", "seven"))
    assert (answer.values["added"], answer.values["removed"]) == (["seven"], ["die7"])
    listing = gm.ask("dice")
    assert len(listing.values["dice"]) == 2000
    assert not render_answer(listing).files


def test_editing_a_built_in_die_saves_a_copy(gm):
    editor = gm.ask("dice edit adv").editor
    assert "hides `adv`" in gm.ask(editor.line, editor.text.replace("2dX", "3dX")).notes[0]
    assert (gm.get_mean("adv"), gm.copy_with(server=222).get_mean("adv")) == pytest.approx((15.4875, 13.825))


def test_a_persons_own_dice_cannot_lean_on_one_server(gm):
    gm.ask("dice import", SAMPLE)
    assert "can't use this server's" in gm.get_refusal_message("dice add mine extra loaded + 1")
    assert "would break `smite`" in gm.get_refusal_message("dice add mine loaded [up, down]")


def test_a_group_stands_for_its_line_up(gm):
    gm.ask("group add party Aria=8:rolltwice Bram=1")
    source_text = gm.ask("init Aria=8:rolltwice Bram=1 vs 2x2")
    assert gm.ask("init party vs 2x2").values == source_text.values
    gm.ask("dice add party d6")
    assert "Several things" in gm.get_refusal_message("dice remove party")
    gm.ask("group remove party")
    assert gm.ask("dice show party").values["section"] == "dice"


@pytest.mark.parametrize(
    "source_text",
    ['"Cave Troll" {cr: 5, hp: 90}', "Cave Troll cr=5, HP=90", "Cave Troll\n```\ncr: 5\nhp: 90```"],
)
def test_a_monster_can_be_typed_on_a_line(gm, source_text):
    gm.ask(f"dice add monster {source_text}")
    assert gm.ask("dice show cave troll").values["definition"] == {"cr": "5", "hp": "90"}
    gm.ask('group add foes 2x"cave trolls"')
    assert "would break `foes`" in gm.get_refusal_message("dice remove cave troll")


def test_show_gives_odds_faces_and_origin(gm):
    gm.ask("dice import", SAMPLE)
    cursed, siege = gm.ask("dice show cursed"), gm.ask("dice siege")
    assert cursed.values["pmf"] == gm.ask("odds cursed").values["pmf"]
    assert cursed.show_chart
    assert "Found in the barrow" in cursed.listing
    assert siege.values["faces"]["hit"] == pytest.approx(1 / 3)
    assert siege.reading == "hit and block cancel · siege: this server's"


def test_settings_reach_the_commands(gm):
    gm.ask("settings ties coin prefix=? rules=2014 game=Blades")
    values = gm.copy_with(manager=False).ask("settings").values
    assert values == {"prefix": "?", "gm_role": None, "ties": "coin", "rules": "2014", "game": "blades"}
    assert gm.ask("init 5 0").values == gm.copy_with(server=222).ask("init 5 0 ties=coin").values
    gm.ask("settings ties=default")
    assert gm.ask("init 5 0").values == gm.copy_with(server=222).ask("init 5 0").values


def test_settings_may_be_asked_with_show_list_or_set(gm):
    assert gm.ask("settings set ties coin").values["ties"] == "coin"
    assert gm.ask("settings show").values == gm.ask("settings list").values == gm.ask("settings").values


def test_a_persons_settings_hold_only_outside_servers(gm):
    alone = gm.copy_with(server=None, manager=False)
    alone.ask("settings ties=coin")
    assert "server's setting" in alone.get_refusal_message("settings prefix=?")
    assert (
        open_catalog(alone.context).get_setting("ties"),
        open_catalog(gm.context).get_setting("ties"),
    ) == (
        "coin",
        None,
    )


def test_names_autocomplete_where_they_are_seen(gm):
    gm.ask("dice add wildfire d6")
    assert "show wildfire" in complete_text(find_command("dice"), "show wi", gm.context)
    assert "2 wildfire" not in complete_text(find_command("odds"), "2 wi", gm.copy_with(server=222).context)


def test_only_the_operator_can_validate_a_path(gm):
    gm.write("dice.yaml", "dice: {base: d4}")
    path = gm.write("servers/111.yaml", "dice: {more: base + 1}")
    operator = gm.copy_with(user=None, server=None)
    assert operator.ask(f"validate {path}").values["names"] == ["more"]
    assert "No such file" in operator.get_refusal_message(f"validate {path}x")
    assert "Attach" in gm.get_refusal_message(f"validate {path}")
    with pytest.raises(Refusal, match="Attach"):
        ask(f"validate {path}")
    path.write_text("dice:\n  more: bass + 1")
    assert operator.get_refusal_message(f"validate {path}").startswith("Line 2")
