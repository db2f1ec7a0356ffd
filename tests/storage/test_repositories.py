from datetime import timedelta

import pytest
from sqlmodel import select

from core.chat.message import Community
from core.chat.platform import ReplyToken
from core.clock import now
from core.compass import Position, Quadrant, Score
from core.models import Post
from core.rewriting.result import Attempt, Conclusion, Neutralization, Opinion
from core.scoring.reasons import Reason
from core.scoring.verdict import Verdict
from core.usage import Usage
from storage import cases, communities, requests
from storage.cases import cards, changes
from storage.communities import spending
from storage.intake import receipts
from storage.intake.score_cache import StoredScores
from storage.privacy.expiry import expire
from storage.tables import CachedScore, DailyUsage, PendingPost, Receipt, Request
from tests.support.databases import stored
from tests.support.intake import intake_of
from tests.support.rows import set_channels, unscored
from tests.support.samples import COMMUNITY, STRIDENT, STRIDENT_LEFT, message

SCORE = Score(Position(9, 3))
BEST = Attempt("Calmer.", Score(Position(1, 0)))
RESULT = Neutralization(
    SCORE,
    Conclusion.REWRITTEN,
    converged=True,
    best=BEST,
    opinions=(Opinion(Quadrant.LIBERTARIAN_LEFT, "A view."),),
    attempts=(Attempt("Unfaithful.", SCORE, ("invented",)), BEST),
)


async def flag(database, text):
    [admission] = await intake_of(database).admit([message(text)], again=True)
    return await database.write(
        changes.record_verdict,
        admission.post,
        Verdict(SCORE, (Reason.PARTISAN,)),
        reply_to=None,
        model="m",
        prompt_version="p",
        usage=Usage(1, 10, 1, 0.25),
    )


async def rewrite(database, case):
    await database.write(
        changes.record_rewrite,
        COMMUNITY,
        case,
        result=RESULT,
        failure=None,
        rewriter="r",
        usage=Usage(2, 20, 2, 0.5),
    )
    return await database.read(cases.get, COMMUNITY, case.id)


async def ask(database, text="private words"):
    return await database.write(
        requests.add, COMMUNITY, interaction_id="i", channel_id="c", member_id="m", text=text
    )


async def test_a_case_keeps_its_whole_result_and_cost(database):
    case = await rewrite(database, await flag(database, STRIDENT))
    assert (case.result, case.rewrite, case.rewrite_x) == (RESULT, "Calmer.", 1)
    assert case.usage == Usage(3, 30, 3, 0.75)


async def test_a_rewrite_of_an_outdated_revision_is_discarded(database):
    first = await flag(database, STRIDENT)
    await flag(database, STRIDENT_LEFT)
    case = await rewrite(database, first)
    assert (case.id, case.revision, case.result, case.needs_rewrite) == (first.id, 2, None, True)


@pytest.mark.parametrize("other", [Community("discord", "2"), Community("slack", COMMUNITY.id)])
async def test_no_community_reaches_anothers_rows(database, other):
    case, request = await flag(database, STRIDENT), await ask(database)
    await database.write(set_channels, COMMUNITY, "review", ["general"])
    await database.write(cards.describe, other, case.id, "stolen", "stolen")

    assert await database.read(cases.get, other, case.id) is None
    assert await database.read(requests.get, other, request.id) is None
    assert await database.read(requests.latest, other, "m") is None
    assert await database.read(unscored, other, 10) == []
    assert await database.read(communities.watched_channels, other) == []
    assert (await database.read(cases.get, COMMUNITY, case.id)).link is None


async def test_scores_are_cached_by_scorer_and_context_without_text(database, home, url):
    store, post = StoredScores(database), Post("private words", "their context")
    await store.cache("a", post, SCORE)
    await store.save_calibration("a", Position(1, 2))
    assert await store.cached("a", post) == SCORE
    assert await store.cached("b", post) is None
    assert await store.cached("a", Post(post.text)) is None
    assert [await store.calibration(scorer) for scorer in "ab"] == [Position(1, 2), None]
    assert b"private words" not in stored(home, url)


async def test_what_expires_is_gone_from_the_files_and_the_counts_stay(database, home, url):
    await ask(database)
    await intake_of(database).admit([message(STRIDENT)])
    await StoredScores(database).cache("a", Post("text"), SCORE)

    async def left_after(**time):
        await expire(database, now() + timedelta(**time))
        tables = (Request, PendingPost, Receipt, CachedScore)
        return await database.read(lambda s: {t for t in tables if s.exec(select(t)).first()})

    assert Request in await left_after(hours=23)
    assert b"private words" in stored(home, url)
    assert await left_after(hours=25) == {PendingPost, Receipt, CachedScore}
    assert b"private words" not in stored(home, url)
    assert await left_after(days=36) == set()
    assert b"traitors" not in stored(home, url)
    assert (await database.read(receipts.totals, COMMUNITY)).total() == 1


async def test_an_answer_is_out_of_reach_even_before_it_is_deleted(database, monkeypatch):
    await ask(database)
    monkeypatch.setattr("storage.tables.requests.now", lambda: now() + timedelta(hours=25))
    assert await database.read(requests.latest, COMMUNITY, "m") is None


async def test_a_reply_token_is_rationed(database):
    request, token = await ask(database), ReplyToken("secret", now() + timedelta(minutes=15))
    await database.write(requests.set_token, request, token)
    claims = [await database.write(requests.claim_update, request, allowance=2) for _ in range(3)]
    assert claims == [token, token, None]


async def test_unpriced_calls_are_not_counted_as_free(database):
    await database.write(communities.ensure, COMMUNITY)
    for usage in (Usage(1, 10, 1, 0.5), Usage(2, 20, 2, None)):
        await database.write(spending.record, [spending.Charge(COMMUNITY, "m", usage)])
    day = await database.read(lambda session: session.exec(DailyUsage.of(COMMUNITY)).one())
    assert (day.calls, day.input_tokens, day.cost_usd, day.unpriced_calls) == (3, 30, 0.5, 2)
