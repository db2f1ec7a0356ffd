import pytest

from bot import wording
from bot.features.settings import wording as settings_wording
from core.chat.message import Member
from core.chat.policy import Page
from storage import communities
from storage.communities import audit
from tests.support.chats import showing
from tests.support.desk import choose
from tests.support.provider import REFUSAL
from tests.support.rows import set_channels
from tests.support.samples import CHAT, CIVIL, STRIDENT, STRIDENT_LEFT

pytestmark = pytest.mark.usefixtures("watching")


async def form_for(chat, label):
    card = await chat.command(chat.admin, "settings")
    return await chat.click_for_form(chat.admin, label, on=card)


async def change(chat, label, expected=settings_wording.SAVED, **answers):
    saved = await chat.submit(chat.admin, await form_for(chat, label), **answers)
    return await showing(saved, expected)


async def policy(chat, bot, channel=None):
    channel_id = chat.id_of(channel) if channel else None
    return await bot.database.read(communities.policy_for, chat.community, channel_id)


async def test_a_preset_changes_what_is_flagged_and_is_logged(chat, bot):
    assert (await policy(chat, bot)).hide_positions == (chat.name == "slack")
    assert "9 (relaxed)" in await change(chat, Page.FLAGGING, threshold="9")
    await change(chat, Page.FLAGGING, own_threshold="3,5", mode="shadow")
    assert chat.form_values(await form_for(chat, Page.FLAGGING))["threshold"] == ["3.5"]

    await chat.post(chat.alice, chat.general, CIVIL)
    await bot.idle()
    assert await bot.counts() == {"flagged": 1}
    log = await showing(await chat.command(chat.admin, "audit"), settings_wording.AUDIT_TITLE)
    assert "threshold: 9 to 3.5; mode: default to shadow" in log and "admin" in log
    assert "hide positions" not in log


async def test_a_channel_inherits_from_the_community_and_that_from_the_operator(chat, bot):
    await bot.restart(threshold=8)
    assert (await policy(chat, bot, chat.general)).threshold == 8
    form = await form_for(chat, settings_wording.ONE_CHANNEL)
    card = await chat.submit(chat.admin, form, channel=chat.general)
    await showing(card, "8 (as the community)")
    form = await chat.click_for_form(chat.admin, settings_wording.CHANGE, on=card)
    card = await chat.submit(chat.admin, form, threshold="5", cards_per_hour="2")
    await showing(card, settings_wording.SAVED)

    assert "threshold 5 (strict), cards per channel and hour 2" in await change(
        chat, Page.FLAGGING, mode="nudge"
    )
    own, other = await policy(chat, bot, chat.general), await policy(chat, bot, chat.other)
    assert (own.threshold, own.cards_per_hour, own.mode) == (5, 2, "nudge")
    assert (other.threshold, other.cards_per_hour, other.mode) == (8, 10, "nudge")


async def test_hiding_positions_reaches_the_cards_already_sent(chat, bot):
    await change(chat, Page.FLAGGING, positions="shown", positions_on_cards="on")
    await chat.post(chat.alice, chat.general, STRIDENT)
    await bot.idle()
    await showing(chat.cards, "Authoritarian Right")
    await change(chat, Page.FLAGGING, positions="hidden")
    await bot.idle()
    [card] = chat.cards()
    assert "9.5" in card and "Right" not in card and "+9.0" not in card


async def test_limits_and_the_report_time(chat, bot):
    await change(chat, Page.LIMITS, retention_days="7", lapse_hours=" 24 ")
    card = await change(chat, Page.REPORT_TIME, day="friday", hour="17", time_zone="new york")
    assert "Fridays at 17:00, America/New_York" in card.replace("\\", "")
    saved = await policy(chat, bot)
    assert (saved.retention_days, saved.lapse_hours, saved.report_weekday) == (7, 24, 4)
    await showing(await chat.command(chat.admin, "audit"), "weekday: default to Friday")


async def test_a_stale_form_saves_only_its_edits_and_refuses_a_conflict(chat, bot):
    stale = await form_for(chat, Page.LIMITS)
    await choose(chat, bot, lapse_hours=5)
    await showing(await chat.submit(chat.admin, stale, retention_days="20"), settings_wording.SAVED)
    stale = await form_for(chat, Page.LIMITS)
    await choose(chat, bot, lapse_hours=6)
    refused = await chat.submit(chat.admin, stale, retention_days="3", lapse_hours="9")
    await showing(refused, "is now: 6.")
    saved = await policy(chat, bot)
    assert (saved.retention_days, saved.lapse_hours) == (20, 6)


async def test_a_bad_answer_is_explained_and_saves_nothing(chat, bot):
    before = await policy(chat, bot)
    await change(chat, Page.FLAGGING, "from 0 to 14", own_threshold="nan", mode="nudge")
    await change(chat, Page.LIMITS, "from 1 to 365", retention_days="0", lapse_hours="5")
    await change(chat, Page.REPORT_TIME, "Europe/London", day="friday", time_zone="Londn")
    assert await policy(chat, bot) == before
    assert await bot.database.read(audit.latest, chat.community, 10) == []


async def test_exempt_members_and_groups_are_never_scored(chat, bot, llm):
    press = await chat.add_group("Press")
    reporter = await chat.add_member("reporter", groups=[press])
    await change(chat, Page.EXEMPT, members=[chat.alice], groups=[press])
    await chat.post(chat.alice, chat.general, STRIDENT)
    await chat.post(reporter, chat.general, STRIDENT)
    assert await bot.counts() == {"skipped": 2} and not llm.requests

    await change(chat, Page.EXEMPT, members=[])
    await chat.post(chat.alice, chat.general, STRIDENT_LEFT)
    await showing(chat.cards, STRIDENT_LEFT)


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
async def test_slack_is_not_asked_about_the_authors_of_screened_posts(chat, bot, monkeypatch):
    await change(chat, Page.EXEMPT, groups=[await chat.add_group("Press")])
    asked = []

    async def member(community, member_id):
        asked.append(member_id)

    monkeypatch.setattr(chat.platform, "member", member)
    await chat.post(chat.alice, chat.general, CHAT)
    assert asked == []
    await chat.post(chat.alice, chat.general, CIVIL)
    assert asked == [chat.alice]


async def test_naming_moderators_shuts_out_the_rest_of_the_review_channel(chat):
    team = await chat.add_group("Mods")
    moderator = await chat.add_member("mo", groups=[team])
    onlooker = await chat.add_member("olly", sees_review=True)
    await showing(
        await chat.command(onlooker, "status", channel=chat.review), settings_wording.BACKLOG
    )

    await change(chat, Page.MODERATORS, groups=[team])
    refused = await chat.command(onlooker, "status", channel=chat.review)
    await showing(refused, wording.REVIEWERS_ONLY)
    card = await chat.command(moderator, "settings")
    await showing(card, "Threshold")
    assert card.buttons() == {}


async def test_preview_counts_stored_scores_and_asks_no_model(chat, bot, llm):
    await showing(await chat.command(chat.admin, "preview 6"), "nothing to compare")
    for text in (STRIDENT, CIVIL, CHAT):
        await chat.post(chat.alice, chat.general, text)
    await bot.idle()
    calls = len(llm.requests)
    preview = await showing(await chat.command(chat.admin, "preview 3"), "threshold 3")
    assert "Of 2 posts scored in the last 30 days, 2 would have been flagged" in preview
    await showing(await chat.command(chat.admin, "preview relaxed"), "1 would have been flagged")
    await showing(await chat.command(chat.admin, "preview lots"), "from 0 to 14")
    assert len(llm.requests) == calls and (await policy(chat, bot)).threshold == 7


async def test_status_shows_failures_and_missing_permissions(chat, bot, llm):
    await showing(await chat.command(chat.admin, "status"), "read 1 watched channel.")
    llm.fault = lambda request: REFUSAL if "crooks" in request.text else None
    await chat.post(chat.alice, chat.general, STRIDENT)
    await chat.post(chat.alice, chat.general, STRIDENT_LEFT)
    await bot.idle()
    await bot.database.write(set_channels, chat.community, chat.id_of(chat.general), ["404"])
    status = await showing(await chat.command(chat.admin, "status"), "Open cases: 2")
    for expected in ("could not be scored: 1", "open to everyone", "closed to me"):
        assert expected in status


async def test_the_audit_log_is_paged_and_can_be_narrowed_to_a_case(chat, bot):
    for case_id in range(1, 13):
        actor = Member("9", "Mo")
        await bot.database.write(
            audit.record, chat.community, "confirmed", actor=actor, case_id=case_id
        )
    first = await chat.command(chat.admin, "audit")
    assert "case 2" not in await showing(first, "case 12")
    older = await chat.click(chat.admin, settings_wording.OLDER, on=first)
    assert "case 3" not in await showing(older, "case 2")
    assert "case 6" not in await showing(await chat.command(chat.admin, "audit 5"), "case 5")
    await showing(await chat.command(chat.admin, "audit five"), "Give a case number")
