"""Asking by prefix, mention and direct message, and editing a question."""

import pytest

from oddsmith.cogs import messages
from oddsmith.cogs.rate_limits import USER_QUOTA
from oddsmith.cogs.workers import jobs
from tests.cogs.simulated import INIT, ROLL, get_button_labels, get_file_names, render_reply_text

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest.mark.parametrize("line", [INIT, "dmg target=33"])
async def test_text_comes_first_and_its_picture_follows(server, line):
    reply = await server.send_message(f"!{line}")
    assert reply.content == render_reply_text(line)
    assert reply.reference.message_id == server.question.id
    assert (await reply.attachments[0].read()).startswith(b"\x89PNG")
    assert get_button_labels(reply) == ["Full table"]
    sent, edited = [request for request in server.env.http_requests if str(server.channel.id) in request.path]
    assert (sent.method, sent.json.get("attachments") or []) == ("POST", [])
    assert edited.json["attachments"][0]["description"]


@pytest.mark.parametrize(
    "form", ["{me} odds 2d6", "{me}: !odds 2d6", "!ODDS 2d6", "! odds 2d6", "！prob\n2d6"]
)
async def test_ways_of_asking(server, form):
    assert (
        await server.send_message(form.format(me=server.env.bot.user.mention))
    ).content == render_reply_text("odds 2d6")


async def test_a_direct_message_needs_no_prefix(server):
    await server.player.send_dm("odds 2d6")
    assert server.player.user.dm_channel.last_message.content == render_reply_text("odds 2d6")


async def test_quotes_reach_the_command_as_typed(server):
    assert "Bob's wolf" in (await server.send_message('!init "Bob’s wolf"=2 “Big Bob”=1 chart=no')).content


@pytest.mark.parametrize(
    "text",
    [
        "!play a song",
        "!poll pizza?",
        "!role add",
        "!shop",
        "!host",
        "!ban <@123456789012345678>",
        "!role <@123456789012345678>",
        "!rank",
        "!",
        "!!!",
        "! hi",
        "?odds 2d6",
        "odds",
    ],
)
async def test_other_bots_commands_get_no_reply(server, text):
    assert await server.send_message(text) is None


async def test_a_typo_or_a_mention_gets_a_hint(server):
    me = server.env.bot.user.mention
    assert "Did you mean `init`?" in (await server.send_message("!inti")).content
    assert "Did you mean `roll`?" in (await server.send_message("!rool 2d6")).content
    assert "Did you mean `roll`?" in (await server.send_message("!roll2d6")).content
    assert "Did you mean `encounter`?" in (await server.send_message("!encouter")).content
    assert "There is no command `play`" in (await server.send_message(f"{me} play")).content
    assert (await server.send_message(me)).content == render_reply_text("help")


async def test_ordinary_chat_starts_no_work(server, monkeypatch):
    await server.send_message("!help")
    monkeypatch.setattr("oddsmith.cogs.addressing.PREFIX_TTL_SECONDS", 0)
    dispatcher = server.env.bot.get_cog("Oddsmith").dispatcher
    monkeypatch.setattr(dispatcher, "run_lookup", lambda *_: pytest.fail("chat was looked up"))
    for text in ("hello there", "I roll to hit", "for the horde", ":) nice", "what are the odds"):
        assert await server.send_message(text) is None


async def test_bad_input_is_pointed_at(server):
    reply = await server.send_message("!dmg 33 sprad=low")
    assert "Did you mean `spread=`?" in reply.content
    assert "Try `!dmg 33 spread=low`" in reply.content
    assert (
        "reads no file" in (await server.send_message("!odds 2d6", attachments=[("notes.csv", b"1")])).content
    )
    assert (
        "one file at a time"
        in (await server.send_message("!fair", attachments=[("a.csv", b"1")] * 2)).content
    )
    huge = [("log.csv", bytes(10 * 2**20 + 1))]
    assert "the limit is 10 MB" in (await server.send_message("!fair", attachments=huge)).content


async def test_our_bug_is_logged_without_what_was_typed(server, monkeypatch, caplog):
    # `int(line, context)` fails inside the worker.
    monkeypatch.setattr(jobs, "answer", int)
    reply = await server.send_message("!odds secretword")
    assert "bug in Oddsmith" in reply.content
    assert f"Bug {reply.content[-7:-1]}" in caplog.text
    assert "TypeError" in caplog.text
    assert "secretword" not in caplog.text


async def test_a_bug_in_the_bots_own_process_is_owned_up_to_as_well(server, monkeypatch):
    monkeypatch.setattr(server.env.bot.get_cog("Oddsmith").dispatcher, "build_context", None)
    assert "bug in Oddsmith" in (await server.send_slash_command("help")).response.content


async def test_a_reply_that_discord_refuses_is_not_left_unexplained(server):
    server.env.inject_error("POST", f"/channels/{server.channel.id}/messages", status=413, code=40005)
    assert "Discord refused my reply (code 40005)" in (await server.send_message("!odds 2d6")).content


async def test_too_fast_is_said_once_and_only_to_that_person(server):
    rate_limits = server.env.bot.get_cog("Oddsmith").dispatcher.rate_limits
    rate_limits._users.queries.spend(server.player.id, 3 * USER_QUOTA.queries_per_minute)
    assert "Too fast" in (await server.send_message("!odds 2d6")).content
    assert await server.send_message("!odds 2d6") is None
    result = await server.send_slash_command("odds", text="2d6")
    assert result.ephemeral
    assert "Too fast" in result.response.content
    assert (await server.send_message("!odds 2d6", server.other)).content == render_reply_text("odds 2d6")


async def test_editing_a_command_edits_its_reply(server):
    first = await server.send_message(f"!{INIT}")
    await server.player.edit(server.question, "!odds 3d6")
    (reply,) = server.list_replies()
    assert (reply.id, reply.content) == (first.id, render_reply_text("odds 3d6"))
    assert (get_file_names(reply), get_button_labels(reply)) == ([], ["Chart"])


async def test_a_pin_changes_nothing(server):
    await server.send_message("!odds 2d6")
    await server.player.edit(server.question, "!odds 3d6")
    before = len(server.env.http_requests)
    await server.guild.add_member(server.guild.owner).set_pinned(server.question, True)
    assert len(server.env.http_requests) == before


async def test_chat_that_is_edited_into_a_command_is_answered(server):
    await server.env.advance_time(1)
    await server.send_message("odds 2d6")
    await server.player.edit(server.question, "!odds 2d6")
    assert [reply.content for reply in server.list_replies()] == [render_reply_text("odds 2d6")]


async def test_an_edit_may_correct_a_roll_but_never_replaces_one(server):
    await server.send_message(f"!{ROLL}+")
    await server.player.edit(server.question, f"!{ROLL}")
    (rolled,) = server.list_replies()
    assert "20d1000" in rolled.content
    assert get_button_labels(rolled) == []
    for text in (f"!{ROLL}+0", "!help", f"!{ROLL}"):
        await server.player.edit(server.question, text)
    first, notice = server.list_replies()
    assert first.content == rolled.content
    assert "stands as it was first sent" in notice.content


async def test_a_roll_that_has_been_forgotten_is_not_rolled_again(server, monkeypatch):
    monkeypatch.setattr(messages, "MAX_TRACKED_REPLIES", 1)
    server.env.bot.get_cog("Oddsmith")._messages._exchanges.clear()
    await server.send_message(f"!{ROLL}")
    roll = server.question
    await server.send_message("!help")
    before = [reply.content for reply in server.list_replies()]
    await server.player.edit(roll, f"!{ROLL}+0")
    assert [reply.content for reply in server.list_replies()] == before


async def test_a_deleted_reply_is_sent_anew_on_an_edit(server):
    await server.guild.add_member(server.guild.owner).delete(await server.send_message("!odds 2d6"))
    await server.player.edit(server.question, "!odds 3d6")
    assert [reply.content for reply in server.list_replies()] == [render_reply_text("odds 3d6")]


async def test_a_label_pings_nobody(server):
    reply = await server.send_message(f"!roll d20 # @everyone {server.gm.mention}")
    assert not reply.mention_everyone
    assert not reply.mentions


async def test_a_log_is_read_from_an_attachment(server):
    log = ("shots.csv", b"chance,hit\n" + b"85,1\n85,0\n50,1\n65,0\n" * 20)
    by_prefix = await server.send_message("!fair", attachments=[log])
    by_slash = (await server.send_slash_command("fair", file=log)).response
    assert "80 shots" in by_prefix.content
    assert by_slash.content == by_prefix.content
    # The file is not kept, so no button could ask about it again.
    assert get_button_labels(by_prefix) == []
