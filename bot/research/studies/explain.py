"""The checker and validator against one zero-shot prompt, and the justifier's phrases."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bot.research.figures import Figure, Report
from bot.research.items import Item
from bot.research.studies import Study, prompts
from core.evaluation.estimates import auc, proportion
from core.evaluation.f1 import macro_f1, share_within
from core.explaining.explanation import Bias, Explanation
from core.text.cleaning import clean
from core.text.locating import words_of
from core.usage import Meter

_SCORE = ".3f"
_METHOD, _BASELINE = "Checker and validator", "Zero-shot"


@dataclass(frozen=True)
class Judged:
    item: Item
    likelihood: float
    explanation: Explanation
    zero_shot: float

    @property
    def is_high(self) -> bool:
        return self.explanation.bias is Bias.HIGH


async def measure(study: Study) -> Report:
    sample = study.draw(
        [item for item in study.items if _is_biased(item) is not None and clean(item.text)],
        "`text`, and with `label` (biased or neutral) or `label_bias` (Biased or Non-biased)",
    )
    chooser = study.model
    explainer = replace(study.runtime.models.main.explainer, model=chooser)

    async def judge(item: Item) -> Judged:
        question = prompts.template("zero_shot").fill(post=clean(item.text), temperature=0)
        [pick] = await chooser.choose([question], ("biased", "neutral"), Meter())
        passages = await explainer.assess(item.text, Meter())
        explanation = await asyncio.to_thread(explainer.justify, item.text, passages)
        likelihood = max(each.bias for each in passages.values())
        return Judged(item, likelihood, explanation, pick.likelihood_of("biased"))

    rows = await study.each("Judging", judge, sample)
    biased = sum(bool(_is_biased(row.item)) for row in rows)
    pointed = [
        (row.item, row.explanation.wordings(row.item.text))
        for row in rows
        if row.is_high and _marked_words(row.item)
    ]
    return study.report(
        f"{len(rows)} statements, {biased} of them labelled biased",
        [*_verdict_figures(rows), *(_phrase_figures(pointed) if pointed else ())],
        statements=len(rows),
    )


def _is_biased(item: Item) -> bool | None:
    label = str(item.labels.get("label_bias", item.labels.get("label"))).casefold()
    if label == "biased":
        return True
    # WikiNPOV adds the name of the subset, as in "neutral_cw-hard".
    return False if label == "non-biased" or label.startswith("neutral") else None


def _marked_words(item: Item) -> set[str]:
    marked = item.labels.get("biased_words")
    listed = marked if isinstance(marked, list) else []
    return {word for entry in listed for word in words_of(str(entry))}


def _verdict_figures(rows: Sequence[Judged]) -> Iterator[Figure]:
    truth = [bool(_is_biased(row.item)) for row in rows]
    ours = [row.is_high for row in rows]
    # The baseline's verdict is simply its likelier answer.
    theirs = [row.zero_shot > 0.5 for row in rows]
    for name, verdicts, likelihoods in (
        (_METHOD, ours, [row.likelihood for row in rows]),
        (_BASELINE, theirs, [row.zero_shot for row in rows]),
    ):
        pairs = list(zip(truth, verdicts, strict=True))
        ranked = list(zip(truth, likelihoods, strict=True))
        high, low = ([p for label, p in ranked if label is side] for side in (True, False))
        yield Figure(f"{name}: accuracy", proportion(label == said for label, said in pairs))
        yield Figure(f"{name}: macro F1", macro_f1(truth, verdicts), _SCORE)
        yield Figure(f"{name}: precision", proportion(label for label, said in pairs if said))
        yield Figure(f"{name}: recall", proportion(said for label, said in pairs if label))
        yield Figure(f"{name}: AUC", auc(high, low), _SCORE)
    yield Figure("Macro F1 gained over zero-shot", macro_f1(truth, ours, minus=theirs), "+.3f")


def _phrase_figures(pointed: Sequence[tuple[Item, list[str]]]) -> Iterator[Figure]:
    """Word by word, beside a guess of as many words that takes the statement's longest."""
    marked = [_marked_words(item) for item, _ in pointed]
    ours = [{word for phrase in found for word in words_of(phrase)} for _, found in pointed]
    longest = [
        set(sorted(dict.fromkeys(words_of(item.text)), key=len, reverse=True)[: len(words)])
        for (item, _), words in zip(pointed, ours, strict=True)
    ]
    yield Figure("Phrases: at least one verified", proportion(map(bool, ours)))
    for name, picked in (("Phrases", ours), ("Longest words", longest)):
        hits = (bool(right & said) for right, said in zip(marked, picked, strict=True))
        yield Figure(f"{name}: hit a marked word", proportion(hits))
        yield Figure(f"{name}: word precision", share_within(picked, marked))
        yield Figure(f"{name}: word recall", share_within(marked, picked))
