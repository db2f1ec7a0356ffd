"""The checker and validator against one zero-shot prompt, and the justifier's phrases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil

from bot.research.figures import Figure, Report
from bot.research.items import Item, in_seeded_order
from bot.research.journal import Journal
from bot.research.studies import Study
from core import checker, prompts
from core.cleaning import clean
from core.errors import InputError
from core.evaluation.estimates import auc, proportion, proportion_of_repeats
from core.evaluation.f1 import macro_f1
from core.explainer import Assessment, assess, loaded_phrases
from core.locating import words_of
from core.usage import Meter

# Writing is slow, so the phrases are checked on at most this share of the sample.
PHRASE_SHARE = 0.25
_SCORE = ".3f"
_METHOD, _BASELINE = "Checker and validator", "Zero-shot"


@dataclass(frozen=True)
class Judged:
    item: Item
    assessments: list[Assessment]
    zero_shot: float

    @property
    def likelihood(self) -> float:
        return max(each.likelihood for each in self.assessments)

    @property
    def biased_passages(self) -> list[str]:
        return [each.passage for each in self.assessments if each.is_biased]


class _Readings:
    """Asks the model only for what no earlier run has written down."""

    def __init__(self, study: Study) -> None:
        self._model = study.runtime.model
        self._assessments = Journal(study.out / "explain_verdicts.jsonl", list[Assessment])
        self._zero_shot = Journal(study.out / "explain_zero_shot.jsonl", float)
        self._phrases = Journal(study.out / "explain_phrases.jsonl", list[str])

    async def assessments(self, item: Item) -> list[Assessment]:
        key = [*self._key(item, "checker", "validator"), checker.SURELY_PLAIN]
        if (known := self._assessments.get(key)) is not None:
            return known
        return self._assessments.add(key, await assess(self._model, item.text, Meter()))

    async def zero_shot(self, item: Item) -> float:
        key = self._key(item, "zero_shot")
        if (known := self._zero_shot.get(key)) is not None:
            return known
        question = prompts.template("zero_shot").fill(post=clean(item.text), temperature=0)
        [pick] = await self._model.choose([question], ("biased", "neutral"), Meter())
        return self._zero_shot.add(key, pick.likelihood_of("biased"))

    async def phrases(self, row: Judged) -> list[str]:
        text, key = row.item.text, [*self._key(row.item, "justifier"), row.biased_passages]
        if (known := self._phrases.get(key)) is not None:
            return known
        found = await loaded_phrases(self._model, text, row.biased_passages, Meter())
        return self._phrases.add(key, [text[phrase.start : phrase.end] for phrase in found])

    def _key(self, item: Item, *asked: str) -> list[object]:
        return [self._model.name, item.text, *(prompts.template(name).version for name in asked)]


async def measure(study: Study) -> Report:
    sample, readings, workers = _draw(study), _Readings(study), study.workers
    await study.runtime.prepare()

    async def judge(item: Item) -> Judged:
        return Judged(item, await readings.assessments(item), await readings.zero_shot(item))

    rows = [row for row in await workers.map("Judging", judge, sample) if row]
    marked = [row for row in rows if row.biased_passages and _marked_words(row.item)]
    marked = marked[: ceil(PHRASE_SHARE * len(sample))]
    phrases = await workers.map("Justifying", readings.phrases, marked)

    model, seeds = study.runtime.settings.model, study.plan.seeds
    biased = sum(bool(_is_biased(row.item)) for row in rows)
    report = Report(
        {"measure": "explain", "model": model, "seeds": seeds, "statements": len(rows)},
        [
            f"{len(rows)} statements, {biased} of them labelled biased, model {model}, "
            f"seed {', '.join(map(str, seeds))}. Brackets hold 95% intervals."
        ],
    )
    pointed = [(row.item, found or []) for row, found in zip(marked, phrases, strict=True)]
    report.add_figures([*_verdict_figures(rows), *(_phrase_figures(pointed) if pointed else ())])
    return report


def _draw(study: Study) -> list[Item]:
    usable = [item for item in study.items if _is_biased(item) is not None and clean(item.text)]
    if not usable:
        raise InputError(
            "--measure explain needs JSON Lines with `text`, and with `label` (biased or neutral) "
            "or `label_bias` (Biased or Non-biased)."
        )
    plan = study.plan
    drawn = (item for seed in plan.seeds for item in in_seeded_order(usable, seed)[: plan.sample])
    return list({item.text: item for item in drawn}.values())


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
    ours = [bool(row.biased_passages) for row in rows]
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
        pairs = list(zip(marked, picked, strict=True))
        precise = ([word in right for word in said] for right, said in pairs if said)
        recalled = ([word in said for word in right] for right, said in pairs)
        yield Figure(f"{name}: hit a marked word", proportion(bool(a & b) for a, b in pairs))
        yield Figure(f"{name}: word precision", proportion_of_repeats(precise))
        yield Figure(f"{name}: word recall", proportion_of_repeats(recalled))
