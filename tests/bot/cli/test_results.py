import pytest

from bot.cli.results import case_rewrite_lines, rewrite_lines
from core.chat.policy import Policy
from core.compass import Position, Score
from core.rewriting.result import Conclusion, Neutralization
from core.scoring.reasons import NEVER_REWRITTEN
from tests.support import rows


@pytest.mark.parametrize("reason", sorted(NEVER_REWRITTEN))
def test_a_listed_case_says_why_it_has_no_rewrite(reason):
    [line] = case_rewrite_lines(rows.case(reasons=[reason]))
    assert reason.rule.wording.no_rewrite[:30] in line


def test_a_text_by_somebody_at_risk_is_answered_with_helplines():
    result = Neutralization(Score(Position(0, 0)).marked({"at_risk"}), Conclusion.WITHHELD)
    assert Policy().helpline_link in rewrite_lines(result)[-1]
