"""The console beside a running bot: who gets in, and what reaches chat."""

import re
from datetime import timedelta

import pytest

from core.chat.message import Community
from core.clock import now
from storage.communities import sign_ins
from tests.support import rows
from tests.support.chats import showing
from tests.support.console import link_for
from tests.support.desk import choose, flag
from tests.support.samples import ABUSIVE, STRIDENT, STRIDENT_LEFT

pytestmark = pytest.mark.usefixtures("watching")
on_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)


@pytest.mark.shipped
async def test_a_decision_here_updates_the_card_in_chat(chat, bot, visit):
    await chat.empower()
    await choose(chat, bot, actions=True)
    await flag(chat, bot)
    abuse = await flag(chat, bot, ABUSIVE)
    async with visit(chat.admin) as admin:
        _, page = await admin.ask("GET", "queue")
        assert page.index("vermin") < page.index("traitors") and "#general" in page
        _, page = await admin.post("queue?case=2", do="delete")
        assert "The post is deleted" in page and not chat.is_there(abuse)
        await admin.post("queue?case=1", do="dismiss", reason="civil")
        await showing(chat.cards, "Dismissed by admin: civil")
        status, page = await admin.post("queue?case=1", do="confirm")
        assert status == 422 and "already decided" in page


async def test_a_stranger_an_ex_moderator_and_a_neighbour_get_nothing(chat, bot, visit):
    await flag(chat, bot)
    mo = await chat.add_member("mo", sees_review=True)
    await choose(chat, bot, moderator_members=[chat.id_of(mo)])
    neighbours = Community(chat.name, "999")
    await bot.database.write(rows.add, rows.case(community=neighbours, text=STRIDENT))
    theirs = f"/c/{bot.database.digest('console', chat.name, '999')[:12]}"
    async with visit(mo) as moderator, visit() as stranger:
        assert "traitors" in (await moderator.ask("GET", "queue"))[1]
        assert await stranger.statuses_everywhere(moderator.base) == {401}
        assert {(await stranger.ask("GET", path))[0] for path in ("/", "/admin")} == {401}
        assert await moderator.statuses_everywhere(theirs) == {403}
        assert "no such case" in (await moderator.ask("GET", "queue?case=2"))[1]
        assert "Only an admin" in (await moderator.post("tuning", own_threshold="3"))[1]

        await choose(chat, bot, moderator_members=[chat.id_of(chat.alice)])
        assert (await moderator.ask("GET", "queue"))[0] == 403
        await choose(chat, bot, moderator_members=[chat.id_of(mo)])
        assert await moderator.statuses_everywhere(moderator.base) == {401}
    assert (await bot.cases())[0].status == "open"


@on_slack
async def test_a_link_survives_a_preview_works_once_and_expires(chat, bot, visit, monkeypatch):
    link, late = [await link_for(chat, chat.admin) for _ in range(2)]
    async with visit() as first, visit() as second:
        assert [(await first.ask(method, link))[0] for method in ("HEAD", "GET")] == [200, 200]
        assert [await browser.sign_in(link) for browser in (first, second)] == [200, 403]
        second.session.cookie_jar.update_cookies({"polquad_console": late.rpartition("/")[2]})
        assert (await second.ask("GET", "/"))[0] == 401

        monkeypatch.setattr(sign_ins, "now", lambda: now() + timedelta(minutes=11))
        assert await second.sign_in(late) == 403 and (await first.ask("GET", "queue"))[0] == 200
        monkeypatch.setattr(sign_ins, "now", lambda: now() + timedelta(hours=13))
        assert (await first.ask("GET", "queue"))[0] == 401


@on_slack
async def test_forged_requests_and_foreign_hosts_are_refused(chat, bot, visit):
    await flag(chat, bot, f"{STRIDENT} <script>alert(1)</script>")
    async with visit(chat.admin) as admin:
        _, page = await admin.ask("GET", "queue")
        assert "<script>alert" not in page and "&lt;script&gt;alert" in page
        assert "default-src 'none'" in admin.response.headers["Content-Security-Policy"]
        assert (await admin.post("queue?case=1", do="confirm", csrf="é"))[0] == 403
        form = {"do": "confirm", "csrf": admin.csrf}
        for origin in ("http://other.invalid", "null"):
            sent = await admin.ask("POST", "queue?case=1", data=form, headers={"Origin": origin})
            assert sent[0] == 403
        assert (await admin.ask("GET", "queue", headers={"Host": "other.invalid"}))[0] == 421
        for odd in ("case=99999999999999999999999", "from=0001-01-01&to=x", "page=-1&kind=%00"):
            for path in ("queue", "report", "incidents", "status"):
                assert (await admin.ask("GET", f"{path}?{odd}"))[0] in (200, 422)
        assert (await admin.post("sign-out"))[0] == 200
        assert (await admin.ask("GET", "queue"))[0] == 401
    assert (await bot.cases())[0].status == "open"


@on_slack
async def test_hidden_positions_stay_hidden_and_an_incident_is_calmed(chat, bot, visit):
    await choose(chat, bot, incident_posts=2)
    await flag(chat, bot)
    await flag(chat, bot, STRIDENT_LEFT, author=await chat.add_member("bob"))
    async with visit(chat.admin) as admin:
        pages = [(await admin.ask("GET", path))[1] for path in ("queue", "incidents/1", "report")]
        pages.append((await admin.post("try/place", text=STRIDENT))[1])
        assert not any(shown in page for shown in ("(x +", 'class="post" cx') for page in pages)
        await admin.post("incidents/1", do="cool-down", notice="Easy, now.")
        await showing(chat.posts(chat.general), "Easy, now.")


@on_slack
async def test_the_command_says_when_the_console_is_off(chat, bot):
    await showing(await chat.command(chat.admin, "console"), "POLQUAD_CONSOLE=true")


@on_slack
async def test_a_warning_from_here_reaches_its_author_on_slack(chat, bot, visit):
    await choose(chat, bot, actions=True)
    await flag(chat, bot)
    async with visit(chat.admin) as admin:
        await admin.post("queue?case=1", do="warn", warning="Mind your tone.", note="Second time.")
        await showing(chat.directs(chat.alice), "Mind your tone.")
        await showing(chat.cards, "Confirmed by admin")
    assert [each.detail for each in (await bot.cases())[0].actions] == [
        "Second time.",
        "Mind your tone.",
    ]


@on_slack
async def test_a_second_click_on_sign_in_works_for_that_page_alone(chat, bot, visit):
    link = await link_for(chat, chat.admin)
    async with visit() as browser:
        pages = [(await browser.ask("GET", link))[1] for _ in range(2)]
        own, other = (re.search(r'name="nonce" value="(.+?)"', page)[1] for page in pages)
        for nonce, status in ((own, 200), (other, 403), ("", 403), (own, 200)):
            browser.session.cookie_jar.clear()
            assert (await browser.ask("POST", link, data={"nonce": nonce}))[0] == status


@on_slack
async def test_the_queue_has_names_and_years_and_filters_by_author(chat, bot, visit):
    said = f"Ask <@{chat.id_of(chat.alice)}> or <@U404>."
    made = [
        rows.case(
            community=chat.community, has_card=False, opened_at=now(), sent_at=now() - age, **fields
        )
        for age, fields in (
            (timedelta(), {"author_id": "al", "text": "First.", "reasons": ["smear"]}),
            (timedelta(days=400), {"author_id": "alan", "text": said, "status": "confirmed"}),
        )
    ]
    await bot.database.write(rows.add, *made)
    async with visit(chat.admin) as admin:
        _, page = await admin.ask("GET", "queue?status=any&case=1")
        assert "Ask @alice or @unknown-member." in page
        assert f" {made[1].sent_at.year}, " in page and f" {now().year}, " not in page
        for query in ("author=al", "kind=smears", "q=FIRST+alice+example"):
            _, page = await admin.ask("GET", f"queue?status=any&{query}")
            assert re.findall(r'id="row-(\d+)"', page) == ["1"]
