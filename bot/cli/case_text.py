"""A case's rewrite, for the terminal."""

from bot import wording
from bot.cli.neutralize import rewrite_lines
from bot.cli.output import labelled
from core.result import Verdict
from storage.tables import Case


def case_rewrite_lines(case: Case, *, hide_position: bool = False) -> list[str]:
    if case.result:
        return rewrite_lines(case.result, hide_position=hide_position)
    if case.rewrite_failure:
        return [labelled("Result", f"The rewrite failed. {case.rewrite_failure}")]
    if case.abusive:
        return [labelled("Result", wording.NO_REWRITE[Verdict.ABUSIVE])]
    return [labelled("Result", "Not rewritten yet.")] if case.needs_rewrite else []
