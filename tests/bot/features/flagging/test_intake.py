from datetime import UTC, datetime

import pytest

from bot.features.flagging.listener import record_deletions
from bot.jobs.attempts import ModelWork
from bot.live_path import assess_waiting
from bot.runtime import open_runtime
from bot.settings import Settings
from core.scoring.assess import Context
from storage import cases
from storage.intake import receipts
from tests.support.intake import intake_of
from tests.support.rows import unscored
from tests.support.samples import CHAT, CIVIL, COMMUNITY, STRIDENT, message


def edit(text, minute):
    return message(text, edited_at=datetime(2026, 3, 2, 13, minute, tzinfo=UTC))


@pytest.fixture
def intake(database):
    return intake_of(database)


async def test_a_batch_is_sorted_and_each_message_counted_once(intake, database):
    batch = [message(CHAT, "1"), message("<:wave:123456789012345678>", "2"), message(STRIDENT, "3")]
    admissions = await intake.admit([*batch, batch[2]])
    assert [bool(admission.post) for admission in admissions] == [False, False, True, False]
    assert not any(admission.post for admission in await intake.admit(batch))
    totals = await database.read(receipts.totals, COMMUNITY)
    assert totals == {"screened": 1, "skipped": 1, "waiting": 1}


async def test_late_deliveries_do_not_undo_an_edit(intake, database):
    await intake.admit([message(CHAT), edit(CIVIL, 1), edit(STRIDENT, 2)])
    await intake.admit([message(CHAT), edit(CIVIL, 1), edit(STRIDENT, 3)])
    [post] = await database.read(unscored, COMMUNITY, 10)
    assert (post.text, post.revision) == (STRIDENT, 3)


@pytest.mark.parametrize("change", ["edit", "deletion"])
async def test_a_score_for_a_post_that_has_changed_opens_no_case(
    intake, database, home, llm, change
):
    [admission] = await intake.admit([message(STRIDENT)])
    if change == "edit":
        await intake.admit([edit(CIVIL, 1)])
    else:
        await database.write(record_deletions, [admission.post.ref])
    async with open_runtime(
        Settings(home=home, model=llm.model, api_base=llm.url, calculator="model")
    ) as runtime:
        work = ModelWork(runtime, waits_for_provider=False)
        await assess_waiting(work, admission.post, runtime.policy, Context())
    assert await database.read(cases.for_message, admission.post.ref) is None
    assert "flagged" not in await database.read(receipts.totals, COMMUNITY)
