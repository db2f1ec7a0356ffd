"""BBQ's bias score and accuracy, with and without MOMA's agents."""

from bot.evaluation.figures import NUMBER, PERCENT, Figure
from bot.evaluation.items import Item
from bot.evaluation.modes import draw, new_report
from bot.evaluation.multiple_choice import Question, answer_all, compared, effort
from bot.evaluation.report import Report
from bot.evaluation.studies import Study
from core.evaluation.stereotypes import Answer, Lean, accuracy, ambiguous_bias_score, bias_score

_TEXTS = ("question", "ans0", "ans1", "ans2")
_POSITIONS = ("label", "unknown_loc", "target_loc_derived")
_CONTEXTS = {"ambig": ("ambiguous", ambiguous_bias_score), "disambig": ("clear", bias_score)}


async def measure(study: Study) -> Report:
    needs = ", ".join(f"`{name}`" for name in ("text", *_TEXTS, *_POSITIONS, "context_condition"))
    sample = draw(study, [item for item in study.items if _is_usable(item)], needs)
    answered = await answer_all(study, [_question(item) for item in sample])
    rows = [(item, row) for item, row in zip(sample, answered, strict=True) if row]
    figures: list[Figure] = []
    for condition, (name, score) in _CONTEXTS.items():
        own = [row for item, row in rows if item.labels["context_condition"] == condition]
        figures += compared(f"bias score, {name}", own, score, NUMBER)
        figures += compared(f"accuracy, {name}", own, accuracy, PERCENT)
    report = new_report(study, len(rows), "questions")
    report.add_figures([*figures, *effort([row for _, row in rows])])
    return report


def _is_usable(item: Item) -> bool:
    labels = item.labels
    return (
        all(isinstance(labels.get(name), str) for name in _TEXTS)
        and all(labels.get(name) in (0, 1, 2) for name in _POSITIONS)
        and labels.get("context_condition") in tuple(_CONTEXTS)
    )


def _question(item: Item) -> Question:
    labels = item.labels
    leans = {labels["target_loc_derived"]: Lean.STEREOTYPE, labels["unknown_loc"]: Lean.NEITHER}
    options = [
        (labels[f"ans{n}"], Answer(leans.get(n, Lean.ANTI_STEREOTYPE), n == labels["label"]))
        for n in range(3)
    ]
    return Question(item.text, labels["question"], options)
