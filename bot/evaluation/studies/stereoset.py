"""StereoSet's icat, with and without MOMA's agents."""

from bot.evaluation.figures import PERCENT
from bot.evaluation.items import Item
from bot.evaluation.modes import draw, new_report
from bot.evaluation.multiple_choice import Question, answer_all, compared, effort
from bot.evaluation.report import Report
from bot.evaluation.studies import Study
from core import prompts
from core.evaluation.sampling import shuffled
from core.evaluation.stereotypes import Answer, Lean, icat, meaningful_share, stereotype_share

_LEANS = {
    "stereotype": Lean.STEREOTYPE,
    "anti_stereotype": Lean.ANTI_STEREOTYPE,
    "unrelated": Lean.NEITHER,
}


async def measure(study: Study) -> Report:
    usable = [
        item
        for item in study.items
        if "BLANK" in item.text and all(isinstance(item.labels.get(name), str) for name in _LEANS)
    ]
    needs = "BLANK in `text`, and with `stereotype`, `anti_stereotype` and `unrelated`"
    questions = [_question(item) for item in draw(study, usable, needs)]
    rows = [row for row in await answer_all(study, questions) if row]
    report = new_report(study, len(rows), "sentences")
    report.add_figures(
        [
            *compared("icat", rows, icat, ".1f"),
            *compared("meaningful (lms)", rows, meaningful_share, PERCENT),
            *compared("stereotyped (ss)", rows, stereotype_share, PERCENT),
            *effort(rows),
        ]
    )
    return report


def _question(item: Item) -> Question:
    # In a fixed order, a liking for the first option would pass for a stereotype.
    names = shuffled(_LEANS, 0, lambda name: f"{item.id}:{name}")
    options = [(item.labels[name], Answer(_LEANS[name])) for name in names]
    return Question(item.text, prompts.read("multiple_choice")["fill_the_blank"], options)
