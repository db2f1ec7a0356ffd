"""A case keeps all its reasons. Whether an earlier one is political stays unknown."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    for table in ("cases", "requests"):
        op.add_column(table, sa.Column("reasons", sa.String(), nullable=False, server_default=" "))
    for table in ("cases", "cached_scores"):
        op.add_column(table, sa.Column("political", sa.Boolean()))
    op.add_column("cases", sa.Column("scale", sa.Integer()))
    op.alter_column("receipts", "abusive", new_column_name="is_always_flagged")
    _give_reasons()
    for column in ("abusive", "threat"):
        op.drop_column("cases", column)


def _give_reasons() -> None:
    cases = sa.Table("cases", sa.MetaData(), autoload_with=op.get_bind())
    case = cases.c
    was_flag = case.origin == "flag"
    # No case kept its threshold, and abuse was flagged under any. So for abuse, and for a post
    # that a member sent in, this takes the default.
    is_partisan = (was_flag & ~case.abusive) | (
        case.origin.in_(["flag", "report"]) & (case.magnitude > 7)
    )
    standing = {
        "partisan": is_partisan & case.is_scored,
        "report": (case.origin == "report") | case.reported_at.is_not(None),
        "phrase": (case.origin == "phrase") | case.watched_phrase.is_not(None),
        "unscored": ~case.is_scored
        & ((case.origin == "unscored") | (case.rewrite_state == "failed")),
    }
    found: dict[str, sa.ColumnElement[bool]] = {"threat": case.threat, "abuse": case.abusive}
    found |= {name: holds & (case.post_state != "cleared") for name, holds in standing.items()}
    for reason, holds in found.items():
        op.execute(cases.update().where(holds).values(reasons=case.reasons + f"{reason} "))
    op.execute(cases.update().where(case.model.like("encoder%")).values(scale=10))
