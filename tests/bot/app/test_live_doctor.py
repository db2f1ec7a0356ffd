import re
from contextlib import closing

from core.chat.message import Community
from storage.db.database import Database
from storage.db.encryption import Keys
from tests.bot.app.test_doctor import KEY, doctor, having, set_up
from tests.support import rows
from tests.support.provider import http_error
from tests.support.samples import OPINION, STRIDENT, is_opinion

__all__ = ["doctor", "set_up"]

STEPS = ("Post:", "Find:", "Edit:", "Read:", "Thread:", "File:", "Delete:")
REWRITE = "Parliament raised the fuel tax again, and rural drivers cannot afford it."


async def test_every_call_is_tried_in_the_review_channel_and_nothing_is_left(
    doctor, servers, set_up, home, llm
):
    discord, slack = servers
    llm.rewrite = lambda request: OPINION if is_opinion(request) else REWRITE
    member_post = await discord.post(discord.admin, discord.review, STRIDENT)
    delivery = await slack.post(slack.admin, slack.review, STRIDENT)
    before = (home / "polquad.db").read_bytes()
    ran = await doctor("--live", "--json")

    passed = having("ok", ran)
    assert (ran.status, set(ran.column("status"))) == (0, {"ok"})
    assert all(step in passed[it.subject] for step in STEPS for it in servers)
    assert re.search(r"scored .* s \(1 call, .*rewrote .* in .* s \(\d+ calls", passed["Model"])
    assert [it for it in discord.world.messages.values() if not it.deleted] == [member_post]
    assert not discord.world.threads(archived=False)
    written_to = {call.ids.get("channel") for call in discord.calls if call.method != "GET"}
    assert written_to == {discord.review, discord.world.threads(archived=True)[0]["id"]}
    assert [ts for it in slack.workspace.channels.values() for ts in it.history] == [delivery.ts]
    assert not slack.workspace.files and (home / "polquad.db").read_bytes() == before
    private = (discord.token, slack.bot_token, slack.app_token, KEY, "traitors", "admin")
    assert not any(words in ran.out + ran.err for words in private)


async def test_what_is_taken_away_is_named(doctor, servers, set_up, llm):
    discord, slack = servers
    discord.deny(discord.review, "attach_files", "read_message_history")
    discord.deny(discord.general, "create_private_threads")
    slack.workspace.scopes -= {"files:write", "groups:history"}
    llm.fault = lambda request: http_error(401) if request.kind == "write" else None
    ran = await doctor("--live", "--json")

    failed = having("failed", ran)
    assert (ran.status, failed.keys()) == (
        1,
        {discord.subject, slack.subject, "Slack scopes", "Model"},
    )
    assert "#review: The bot lacks Attach Files, Read Message History." in failed[discord.subject]
    for server in servers:
        assert [it for it in STEPS if it in failed[server.subject]] == ["Find:", "Read:", "File:"]
    assert all(f"scope {it}" in failed[slack.subject] for it in ("files:write", "groups:history"))
    assert "lacks Create Private Threads" in having("warning", ran)[discord.subject]
    assert "API key" in failed["Model"] and "scored" in having("ok", ran)["Model"]
    assert not discord.bot_messages(discord.review) and not slack.messages(slack.review)


async def test_what_would_stop_an_action_or_a_ping_is_named(
    doctor, servers, set_up, home, environment
):
    discord, slack = servers
    discord.world.requires_two_factor = True
    discord.world.roles[discord.world.admin_role_id]["position"] = 2
    hidden = slack.add_channel("hidden", private=True, members=[slack.add_member("ann")])
    await set_up("slack", slack.review, [hidden])
    environment["POLQUAD_SLACK_ADMIN_TOKEN"] = slack.admin_token
    pinged = {
        Community("discord", discord.guild_id): discord.world.admin_role_id,
        Community("slack", slack.team_id): "SGONE",
    }
    with closing(Database.open(home, keys=Keys(KEY))) as database:
        for community, group in pinged.items():
            await database.write(rows.choose, community, actions=True, threat_groups=[group])
    warnings = having("warning", await doctor("--live", "--json"))

    for cause in ("Ban Members", "two-factor", "role is the lowest", "not ping the role Admins"):
        assert cause in warnings[discord.subject]
    for cause in ("#hidden: The owner of POLQUAD_SLACK_ADMIN_TOKEN cannot", "SGONE is deleted"):
        assert cause in warnings[slack.subject]


async def test_with_no_review_channel_it_does_not_pass(doctor):
    failed = having("failed", await doctor("--live", "--json"))
    assert all("No live call was tried" in failed[name] for name in ("Discord", "Slack"))
