"""Interactions that a platform's own interface would not offer, but that anyone can send."""

from dataclasses import replace

import pytest

from bot import wording
from bot.app.running import ROUTES
from bot.chat.router import Router
from bot.features.authors import wording as authors_wording
from bot.features.neutralize import wording as neutralize_wording
from bot.features.review import wording as review_wording
from core.chat.card import Answers
from core.chat.message import Community, Member
from core.chat.platform import Interaction
from core.usage import Usage
from storage import cases, communities, requests
from storage.cases import changes, suggestions
from tests.support.intake import intake_of, verdict_at
from tests.support.rows import set_channels
from tests.support.samples import COMMUNITY, STRIDENT, message

ADMIN = Member("1", "admin", is_admin=True)
OTHER = Community("discord", "2")


class Replies(list):
    async def reply(self, card):
        self.append(card.sections[0].spans[0])


@pytest.fixture
async def router(database):
    for community in (COMMUNITY, OTHER):
        await database.write(set_channels, community, f"review-{community.id}", [])
    [admission] = await intake_of(database).admit([message(STRIDENT)])
    details = {"reply_to": None, "model": "m", "prompt_version": "p", "usage": Usage()}
    verdict = verdict_at(9, 0)
    await database.write(changes.record_verdict, admission.post, verdict, **details)
    return Router(ROUTES, None, database, {"discord": None}, scheduler=None, settings=None)


@pytest.fixture
def interaction():
    return Interaction("i", COMMUNITY, "discord", "general", Member("2", "alice"), Replies())


@pytest.mark.parametrize(
    ("changes", "button", "answer"),
    [
        ({}, "v1:perspectives:1", wording.REVIEWERS_ONLY),
        ({"member": ADMIN}, "v1:perspectives:1", review_wording.NO_PERSPECTIVES),
        ({"channel_id": "review-1"}, "v1:perspectives:1", review_wording.NO_PERSPECTIVES),
        ({"channel_id": "review-2"}, "v1:perspectives:1", wording.REVIEWERS_ONLY),
        ({"member": ADMIN, "community": OTHER}, "v1:perspectives:1", wording.NO_CASE),
        ({"member": ADMIN, "community": None}, "v1:perspectives:1", wording.COMMUNITY_ONLY),
        ({"member": ADMIN}, "v1:perspectives:" + "9" * 40, wording.NO_CASE),
        ({"member": ADMIN}, "v2:perspectives:1", wording.UNKNOWN_CONTROL),
    ],
)
async def test_who_may_open_a_case(router, interaction, changes, button, answer):
    await router.on_button(replace(interaction, **changes), button)
    assert interaction.responder == [answer]


async def test_the_setup_form_is_checked_again_when_submitted(router, interaction, database):
    await router.on_form(interaction, "v1:setup:channels", Answers({"review": ("mine",)}))
    assert interaction.responder == [wording.ADMINS_ONLY]
    assert await database.read(communities.review_channel, COMMUNITY) == "review-1"


@pytest.mark.parametrize(
    ("member_id", "button", "answer"),
    [
        ("2", "v1:appeal:1@1", authors_wording.NOT_YOURS),
        ("author-7", "v1:appeal:1@2", authors_wording.NOT_YOURS),
        ("author-7", "v1:appeal:1", wording.COMMUNITY_ONLY),
        ("author-7", "v1:confirm:1@1", wording.COMMUNITY_ONLY),
    ],
)
async def test_a_direct_message_reaches_only_its_authors_appeal(
    router, interaction, database, member_id, button, answer
):
    await database.write(
        lambda session: suggestions.offer(cases.get(session, COMMUNITY, 1), "Calm", is_nudge=False)
    )
    clicker = replace(ADMIN, id=member_id)
    await router.on_button(replace(interaction, community=None, member=clicker), button)
    assert interaction.responder == [answer]
    case = await database.read(cases.get, COMMUNITY, 1)
    assert (case.status, case.appeal_state) == ("open", None)


@pytest.mark.parametrize("button", ["v1:edit:1", "v1:post:1.0"])
async def test_nobody_edits_or_posts_anothers_rewrite(router, interaction, database, button):
    details = {"interaction_id": "x", "channel_id": "general", "member_id": "7", "text": STRIDENT}
    await database.write(requests.add, COMMUNITY, **details)
    await router.on_button(interaction, button)
    assert interaction.responder == [neutralize_wording.REQUEST_GONE]
