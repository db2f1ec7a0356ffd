"""Reports and previews read their figures from indexes."""

from alembic import op

revision = "0022"
down_revision = "0021"

_COMMUNITY = ("platform", "community_id")


def upgrade() -> None:
    shared = "status", "origin", "post_state", "reasons", "is_scored"
    reported = (
        *("political", "dismiss_reason", "appeal_state", "rewrite_state"),
        *("sent_at", "opened_at", "decided_at", "suggested_at", "edited_at", "text_hash"),
        *("x", "y", "rewrite_x", "rewrite_y"),
    )
    op.create_index("ix_cases_by_kind", "cases", [*_COMMUNITY, *shared, *reported])
    op.drop_index("ix_cases_platform_community_id_opened_at", "cases")
    previewed = "opened_at", *shared, "magnitude", "home_channel_id"
    op.create_index("ix_cases_by_opening", "cases", [*_COMMUNITY, *previewed])
    of_counts = "channel_id", "outcome", "day", "messages"
    op.create_index("ix_daily_counts_by_channel", "daily_counts", [*_COMMUNITY, *of_counts])
