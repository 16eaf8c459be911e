"""Homebrew and settings from Discord: who may change what, and who sees it."""

import discord
import pytest

from tests.cogs.simulated import SimulatedServer, get_button_labels, get_file_names, get_last_response

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def get_die_value(server, name, who=None):
    """Return the value of the constant die `name`, or None if it is not defined."""
    content = (await server.send_message(f"!roll {name}", who)).content
    return int(content.split(": ")[1].split("*")[0].strip(".")) if content.startswith("**") else None


def get_modal_text(result):
    return result.modal["components"][0]["component"]["value"]


async def test_two_servers_are_kept_apart(server):
    elsewhere = SimulatedServer(server.env)
    await server.send_message("!dice add lucky [7]", server.gm)
    assert await get_die_value(server, "lucky") == 7
    assert await get_die_value(elsewhere, "lucky") is None
    await elsewhere.send_message("!dice add lucky [13]", elsewhere.gm)
    assert (await get_die_value(server, "lucky"), await get_die_value(elsewhere, "lucky")) == (7, 13)


async def test_a_player_is_denied_until_given_the_gm_role(server):
    assert "Manage Server" in (await server.send_message("!dice add lucky [7]")).content
    denied = await server.send_slash_command("dice", text="add lucky [7]")
    assert denied.ephemeral
    assert await get_die_value(server, "lucky") is None
    role = server.guild.create_role("GM")
    deputy = server.guild.add_member(server.env.create_user("deputy"), roles=[role])
    await server.send_slash_command("settings", server.gm, gm_role=role.mention)
    await server.send_message("!dice add lucky [7]", deputy)
    await server.send_slash_command("dice", deputy, text="add unlucky [13]")
    assert (await get_die_value(server, "lucky"), await get_die_value(server, "unlucky")) == (7, 13)


async def test_import_and_export(server):
    await server.send_message(
        "!dice import", server.gm, attachments=[("mine.yaml", b"dice:\r\n  one: [1]\r\n")]
    )
    await server.send_message("!dice import\n```yaml\ndice:\n  two: [2]\n```", server.gm)
    await server.send_slash_command(
        "dice", server.gm, text="import", file=("more.yaml", b"dice: {three: [3]}")
    )
    (exported,) = (await server.send_message("!dice export", server.gm)).attachments
    elsewhere = SimulatedServer(server.env)
    await elsewhere.send_message(
        "!dice import", elsewhere.gm, attachments=[("x.yaml", await exported.read())]
    )
    assert [await get_die_value(elsewhere, name) for name in ("one", "two", "three")] == [1, 2, 3]


async def test_a_slash_command_opens_the_editor_at_once(server):
    await server.send_message("!dice add lucky [7]", server.gm)
    opened = await server.send_slash_command("dice", server.gm, text="edit")
    await server.gm.submit_modal(opened, {"text": get_modal_text(opened).replace("7", "8")})
    assert await get_die_value(server, "lucky") == 8


async def test_an_edit_that_began_in_private_stays_private(server):
    opened = await server.send_slash_command("dice", text="edit", mine=True, private=True)
    await server.player.submit_modal(opened, {"text": "dice: {secret: [7]}"})
    assert server.list_replies() == []
    assert await get_die_value(server, "secret") == 7


async def test_a_prefix_command_opens_it_through_a_button_that_checks_the_presser(server):
    name = "a_die_whose_name_is_rather_long"
    await server.send_message(f"!dice add {name} [7]", server.gm)
    offer = await server.send_message(f"!dice edit {name}", server.gm)
    denied = await server.player.click(offer, label="Edit")
    assert (denied.modal, denied.ephemeral) == (None, True)
    opened = await server.gm.click(offer, label="Edit")
    await server.gm.submit_modal(opened, {"text": get_modal_text(opened).replace("7", "8")})
    assert await get_die_value(server, name) == 8


async def test_a_modal_checks_rights_when_it_is_submitted_and_gives_the_text_back(server):
    opened = await server.send_slash_command("dice", server.gm, text="edit")
    await (
        server.env.bot.get_guild(server.guild.id)
        .get_role(server.guild.roles["Managers"].id)
        .edit(permissions=discord.Permissions.none())
    )
    await server.env.settle()
    refused = get_last_response(await server.gm.submit_modal(opened, {"text": "dice: {lucky: [7]}"}))
    assert refused.ephemeral
    assert await refused.attachments[0].read() == b"dice: {lucky: [7]}"
    assert await get_die_value(server, "lucky") is None


async def test_undo_is_for_those_who_may_and_works_once(server):
    await server.send_message("!dice add lucky [7]", server.gm)
    changed = await server.send_message("!dice add lucky [8]", server.gm)
    assert get_last_response(await server.player.click(changed, label="Undo")).ephemeral
    assert await get_die_value(server, "lucky") == 8
    await server.gm.click(changed, label="Undo")
    assert await get_die_value(server, "lucky") == 7
    assert get_button_labels(next(reply for reply in server.list_replies() if reply.id == changed.id)) == []


async def test_editing_a_change_does_not_redo_it(server):
    await server.send_message("!dice add lucky [7]", server.gm)
    await server.gm.edit(server.question, "!dice add lucky [8]")
    assert await get_die_value(server, "lucky") == 7


async def test_only_its_requester_can_confirm_forgetting_and_only_for_a_while(server):
    await server.send_message("!dice add lucky [7]", server.gm)
    stale = await server.send_message("!dice forget", server.gm)
    await server.env.advance_time(11 * 60)
    assert "expired" in get_last_response(await server.gm.click(stale, label="Erase everything")).content
    query = await server.send_message("!dice forget", server.gm)
    owner = server.guild.add_member(server.guild.owner)
    assert "Only the person" in get_last_response(await owner.click(query, label="Erase everything")).content
    assert await get_die_value(server, "lucky") == 7
    await server.gm.click(query, label="Erase everything")
    assert await get_die_value(server, "lucky") is None


async def test_a_button_uses_its_requesters_dice_and_never_shows_a_later_definition(server):
    await server.send_slash_command("dice", text="add secret 3d4", mine=True, private=True)
    await server.send_message("!dice add secret d100 mine", server.other)
    first, second = await server.send_message("!odds secret"), await server.send_message("!odds secret")
    await server.other.click(first, label="Chart")
    assert get_file_names(next(reply for reply in server.list_replies() if reply.id == first.id)) == [
        "chart.png"
    ]
    await server.send_slash_command("dice", text="add secret 3d8", mine=True, private=True)
    assert "have changed" in get_last_response(await server.other.click(second, label="Chart")).content
    assert get_file_names(server.list_replies()[-1]) == []


async def test_nobody_else_can_open_the_table_of_a_persons_own_dice(server):
    await server.send_slash_command(
        "dice", text="add secret 1d4+1d6+1d8+1d10+1d12+1d20+777", mine=True, private=True
    )
    listing = await server.send_message("!dice")
    assert "777" not in get_last_response(await server.other.click(listing, label="Full table")).content
    assert "777" in get_last_response(await server.player.click(listing, label="Full table")).content


async def test_forgetting_ones_own_dice_also_forgets_ones_long_questions(server):
    await server.send_message("!dice add lucky [7] mine")
    reply = await server.send_message("!odds " + " + ".join(["2d6"] * 30))
    await server.send_message("!dice forget confirm mine")
    assert "no longer have" in get_last_response(await server.player.click(reply, label="Chart")).content


async def test_names_autocomplete_in_their_own_server_only(server):
    elsewhere = SimulatedServer(server.env)
    await server.send_message("!dice add cursed [1, 1, 20]", server.gm)
    for target_server, expected in ((server, True), (elsewhere, False)):
        choices = await target_server.player.autocomplete(target_server.channel, "init", "text", "3:curs")
        assert ("3:cursed" in [choice["value"] for choice in choices]) is expected


async def test_a_servers_prefix_replaces_the_default_there_alone(server):
    elsewhere = SimulatedServer(server.env)
    await server.send_message("!settings prefix=o!", server.gm)
    helped = await server.send_message("O!help")
    assert "`o!help init`" in helped.content
    assert get_file_names(helped) == []
    assert await server.send_message("!help") is None
    assert await elsewhere.send_message("o!help") is None
    assert "`o!help init`" in (await server.send_message(server.env.bot.user.mention)).content


async def test_no_path_on_the_host_is_read(server, folder):
    path = folder / "host.yaml"
    path.write_text("dice: {hidden: [1]}")
    me = server.env.bot.user.mention
    for line in (
        f"validate {path}",
        f"dice import {path}",
        f"fair {path}",
        f"shell {path}",
        f"--file {path} validate",
    ):
        content = (await server.send_message(f"{me} {line}", server.gm)).content
        await server.gm.send_dm(line)
        for answer in (content, server.gm.user.dm_channel.last_message.content):
            assert not answer.startswith("**")
            assert "hidden" not in answer
