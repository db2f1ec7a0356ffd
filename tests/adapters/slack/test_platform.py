from datetime import UTC, datetime

import pytest

from adapters.slack.connection import SlackConnection
from core.chat.card import Attachment, Card
from core.chat.message import Community, MessageRef
from core.chat.platform import Channel
from core.errors import GoneError, PlatformError, RefusedError


async def test_a_card_is_sent_updated_and_found_by_key(slack, platform, community, general, ann):
    ts = await platform.send(community, general, Card("Flagged"), key="case-1")
    await platform.send(community, general, Card("Another"), key="case-2")
    forged = {"event_type": "polquad_card", "event_payload": {"key": "case-1"}}
    await slack.post(ann, general, "another app's", bot_id="B1", metadata=forged)
    await platform.update(MessageRef(community, general, ts), Card("Rewritten"))

    assert [sent.text for sent in slack.messages(general)] == ["Rewritten", "Another"]
    assert await platform.find(community, general, key="case-1") == ts
    assert await platform.find(community, general, key="case-3") is None


async def test_a_deleted_card_is_gone(slack, platform, community, general):
    ts = await platform.send(community, general, Card("Flagged"), key="k")
    await slack.delete(general, ts)
    with pytest.raises(GoneError):
        await platform.update(MessageRef(community, general, ts), Card("Rewritten"))


async def test_a_rate_limit_is_waited_out(slack, platform, community, general):
    slack.fail_next("chat.postMessage", "ratelimited")
    await platform.send(community, general, Card("Flagged"), key="k")
    assert len(slack.messages(general)) == 1


@pytest.mark.parametrize(
    ("fault", "posted"), [("lost_answer", True), ("outage", False), ("internal_error", False)]
)
async def test_an_uncertain_send_is_not_repeated(
    slack, platform, community, general, fault, posted
):
    slack.fail_next("chat.postMessage", fault)
    with pytest.raises(PlatformError) as raised:
        await platform.send(community, general, Card("Flagged"), key="k")

    assert not isinstance(raised.value, RefusedError)
    assert slack.calls.count("chat.postMessage") == 1
    assert bool(await platform.find(community, general, key="k")) is posted


async def test_the_bot_must_join_before_it_posts(slack, platform, community):
    news = slack.add_channel("news", has_bot=False, is_ext_shared=True)
    assert await platform.channel(community, news) == Channel(
        news, "news", is_private=False, is_external=True, bot_can_read=False, bot_can_post=False
    )
    with pytest.raises(RefusedError, match="not_in_channel"):
        await platform.send(community, news, Card("Flagged"), key="k")

    await platform.join(community, news)
    channel = await platform.channel(community, news)
    assert channel.bot_can_read and channel.bot_can_post


async def test_a_private_channel_is_unseen_until_the_bot_is_invited(slack, platform, community):
    hidden = slack.add_channel("hidden", private=True, has_bot=False)
    await platform.join(community, hidden)
    assert await platform.channel(community, hidden) is None

    slack.workspace.channels[hidden].has_bot = True
    assert (await platform.channel(community, hidden)).is_private


async def test_another_workspace_gets_nothing(slack, platform, general, ann):
    other = Community("slack", "TOTHER")
    post = await slack.post(ann, general, "hello")
    assert await platform.channel(other, general) is None
    assert await platform.member(other, ann) is None
    assert await platform.fetch(MessageRef(other, general, post.ts)) is None
    with pytest.raises(RefusedError):
        await platform.send(other, general, Card("Flagged"), key="k")


async def test_a_direct_message_can_be_updated(slack, platform, community, ann):
    ref = await platform.send_direct(community, ann, Card("A suggestion"))
    await platform.update(ref, Card("Withdrawn"))

    assert [sent.text for sent in slack.messages(slack.direct_channel(ann))] == ["Withdrawn"]
    assert await platform.channel(community, ref.channel_id) is None
    with pytest.raises(RefusedError):
        await platform.send_direct(community, "UNOBODY", Card("A suggestion"))


async def test_files_are_uploaded_whole(slack, platform, community, general):
    files = {"week.png": b"\x89PNG\x00\xff", "week.html": b"<p>Hi</p>"}
    await platform.upload(community, general, [Attachment(*file) for file in files.items()])
    assert slack.uploads(general) == files


async def test_only_this_workspace_has_admins(slack, platform, community):
    owner = slack.add_member("owner", is_owner=True)
    visitor = slack.add_member("visitor", admin=True, team_id="TOTHER")

    assert (await platform.member(community, owner)).is_admin
    assert not (await platform.member(community, visitor)).is_admin
    assert await platform.member(community, slack.add_member("left", deleted=True)) is None
    assert await platform.member(community, "UNOBODY") is None


async def test_who_may_post(slack, platform, community):
    names = {name: slack.add_member(name) for name in ("ann", "bob", "cy")}
    names["guest"] = slack.add_member("guest", is_restricted=True)
    names["admin"] = slack.add_member("admin", admin=True)

    async def writers(restriction=None, **fields):
        properties = {"posting_restricted_to": restriction}
        channel = slack.add_channel("channel", properties=properties, **fields)
        return {n for n in names if await platform.can_post(community, channel, names[n])}

    assert await writers() == set(names)
    assert await writers(members=[names["bob"]]) == {"bob"}
    assert await writers({"type": ["admin"], "user": [names["cy"]]}) == {"admin", "cy"}
    assert await writers({"type": ["ra"]}) == set(names) - {"guest"}
    assert await writers(is_archived=True) == set()


async def test_posts_and_thread_replies_are_fetched_and_linked(
    slack, platform, community, general, ann
):
    parent = await slack.post(ann, general, "a & b")
    replies = [await slack.post(ann, general, f"reply {n}", thread_ts=parent.ts) for n in range(3)]
    parent_ref, reply_ref = (MessageRef(community, general, p.ts) for p in (parent, replies[-1]))

    assert (await platform.fetch(parent_ref)).text == "a & b"
    assert (await platform.fetch(reply_ref)).text == "reply 2"
    assert (await platform.link(reply_ref)).endswith(reply_ref.id.replace(".", ""))

    await slack.delete(general, parent_ref.id)
    await slack.delete(general, reply_ref.id)
    assert await platform.fetch(parent_ref) is None
    assert await platform.fetch(reply_ref) is None
    assert await platform.link(reply_ref) is None


async def test_the_posts_around_one_are_read_with_their_authors_names(
    slack, platform, community, general, ann
):
    posts = [await slack.post(ann, general, f"post {n}") for n in range(7)]
    replies = [await slack.post(ann, general, f"re {n}", thread_ts=posts[0].ts) for n in range(4)]

    async def around(post, **thread):
        ref = MessageRef(community, general, post.ts)
        return await platform.around(ref, before=2, after=1, **thread)

    shown = await around(posts[3])
    assert [it.text for it in shown] == ["post 1", "post 2", "post 3", "post 4"]
    assert {it.author.name for it in shown} == {"ann"}
    thread = await around(replies[1], thread_id=posts[0].ts)
    assert [it.text for it in thread] == ["post 0", "re 0", "re 1", "re 2"]
    assert [it.reply_to_author_id for it in thread] == [None, ann, ann, ann]

    span = community, general, shown[0].sent_at, shown[2].sent_at
    assert await platform.between(*span, limit=9) == shown[:3]
    assert await platform.between(*span, limit=2) == shown[:2]
    span = community, general, thread[2].sent_at, thread[3].sent_at
    assert await platform.between(*span, limit=9, thread_id=posts[0].ts) == thread[2:]

    await slack.delete(general, posts[3].ts)
    assert [it.text for it in await around(posts[3])] == ["post 1", "post 2", "post 4"]


async def test_a_deletion_out_of_the_admins_sight_is_explained(slack, community, ann):
    slack.add_member("admin", admin=True)
    hidden = slack.add_channel("hidden", private=True, members=[ann])
    post = await slack.post(ann, hidden, "hello")
    connection = SlackConnection(
        slack.bot_token, slack.app_token, api_url=slack.api_url, admin_token=slack.admin_token
    )
    with pytest.raises(RefusedError, match="is not in that private channel"):
        await connection.platform.delete(MessageRef(community, hidden, post.ts))


async def test_what_slack_lacks_is_refused_by_name(slack, platform, community, general, ann):
    until = datetime.now(UTC)
    for lacking, act, *arguments in (
        ("timeouts", platform.time_out, ann, until),
        ("timeouts", platform.lift_timeout, ann, until),
        ("bans", platform.ban, ann),
        ("bans", platform.lift_ban, ann),
        ("slow mode", platform.set_slow_mode, general, 30),
    ):
        with pytest.raises(RefusedError, match=f"Slack has no {lacking}"):
            await act(community, *arguments, reason="")
    assert await platform.slow_mode(community, general) == 0
    assert await platform.has_rules_for(community, general, ann) is False
