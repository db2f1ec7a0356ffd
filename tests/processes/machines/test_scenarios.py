"""The scenarios with the most varied queries, again on PostgreSQL."""

# ruff: noqa: F401

import pytest

from bot.settings import Settings
from tests.scenarios.conftest import chat, no_real_platforms, watching
from tests.scenarios.test_floods import test_erasure_takes_the_quotes_off_cards_and_digests
from tests.scenarios.test_neutralize import test_the_answer_is_private_and_kept_for_its_member_alone
from tests.scenarios.test_report import test_a_moderator_gets_the_report_privately
from tests.scenarios.test_review import (
    test_an_undecided_case_lapses_and_can_still_be_decided,
    test_the_queue_pages_worst_first_and_drops_fixed_and_deleted_posts,
)
from tests.scenarios.test_settings import (
    test_preview_counts_stored_scores_and_asks_no_model,
    test_status_shows_failures_and_missing_permissions,
)
from tests.support.running_bot import RunningBot

pytestmark = [
    pytest.mark.postgres,
    pytest.mark.usefixtures("watching"),
    pytest.mark.parametrize("chat", ["slack"], indirect=True),
]


@pytest.fixture
def bot(home, llm, postgres_url):
    return RunningBot(
        Settings(
            home=home,
            database_url=postgres_url,
            model=llm.model,
            api_base=llm.url,
            calculator="model",
            passes=1,
        )
    )
