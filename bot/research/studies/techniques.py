"""The propaganda detector against one zero-shot prompt, on texts with labelled techniques."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.research.figures import Figure, Report
from bot.research.items import Item, in_seeded_order
from bot.research.journal import Replay
from bot.research.studies import Study, prompts
from core.errors import InputError
from core.evaluation.estimates import proportion, proportion_of_repeats
from core.evaluation.f1 import macro_f1, micro_f1
from core.lens import detector
from core.lens.article import Article
from core.lens.framing_map import Technique
from core.text.cleaning import clean
from core.text.locating import words_of
from core.usage import Meter

# SemEval-2021's name for each of the baseline's answers. It has no class for abuse.
_LABELS = {
    "loaded": "Loaded Language",
    "insult": "Name calling/Labeling",
    "hate": "Name calling/Labeling",
    "fear": "Appeal to fear/prejudice",
    "exaggeration": "Exaggeration/Minimisation",
    "doubt": "Doubt",
    "character": "Smears",
    "slogan": "Slogans",
    "patriotism": "Flag-waving",
    "blame": "Causal Oversimplification",
    "ultimatum": "Black-and-white Fallacy/Dictatorship",
    "whataboutism": "Whataboutism",
    "authority": "Appeal to authority",
}
_LABEL_OF_NAME = {
    detector.LOADED: _LABELS["loaded"],
    detector.NAME_CALLING: _LABELS["insult"],
    detector.ABUSE: _LABELS["hate"],
    detector.SMEAR: _LABELS["character"],
}
_SCORE, _GAIN = ".3f", "+.3f"


@dataclass(frozen=True)
class Detected:
    item: Item
    techniques: list[Technique]
    zero_shot: str


async def measure(study: Study) -> Report:
    sample, model = _draw(study), Replay(study.runtime.model, study.out)
    await study.runtime.prepare()

    async def detect(item: Item) -> Detected:
        article = Article(item.text)
        whole = range(len(article.sentences))
        found = await asyncio.to_thread(detector.detect, article, whole, study.runtime.calculator)
        question = prompts.template("lens_zero_shot").fill(text=clean(item.text), temperature=0)
        [pick] = await model.choose([question], ("none", *_LABELS), Meter())
        return Detected(item, found, pick.option)

    rows = [row for row in await study.workers.map("Detecting", detect, sample) if row]
    name, seeds = study.runtime.settings.model, study.plan.seeds
    labelled = sum(bool(row.item.labels["labels"]) for row in rows)
    report = Report(
        {"measure": "techniques", "model": name, "seeds": seeds, "texts": len(rows)},
        [
            f"{len(rows)} texts, {labelled} of them labelled with a technique, model {name}, "
            f"seed {', '.join(map(str, seeds))}. Brackets hold 95% intervals.",
            "A labelled technique that the detector has no name for counts as missed.",
        ],
    )
    report.add_figures([*_detection_figures(rows), *_quote_figures(rows)])
    return report


def _draw(study: Study) -> list[Item]:
    usable = [item for item in study.items if _has_labels(item) and clean(item.text)]
    if not usable:
        raise InputError(
            "--measure techniques needs JSON Lines with `text` and `labels`, a list of objects "
            "with `technique` and `text_fragment`."
        )
    plan = study.plan
    drawn = (item for seed in plan.seeds for item in in_seeded_order(usable, seed)[: plan.sample])
    return list({item.text: item for item in drawn}.values())


def _has_labels(item: Item) -> bool:
    labels = item.labels.get("labels")
    return isinstance(labels, list) and all(
        isinstance(label, dict) and isinstance(label.get("technique"), str) for label in labels
    )


def _detection_figures(rows: Sequence[Detected]) -> Iterator[Figure]:
    truth = [{label["technique"] for label in row.item.labels["labels"]} for row in rows]
    ours = [{_LABEL_OF_NAME[each.name] for each in row.techniques if each.name} for row in rows]
    theirs = [{_LABELS[row.zero_shot]} if row.zero_shot in _LABELS else set() for row in rows]
    constant = [{_LABELS["loaded"]} for _ in rows]
    commonest = [set(_LABEL_OF_NAME.values()) for _ in rows]
    has_any = list(map(bool, truth))
    for name, said in (
        ("Detector", ours),
        ("Zero-shot", theirs),
        ("Always loaded", constant),
        ("Always all three", commonest),
    ):
        pairs = list(zip(truth, said, strict=True))
        precise = ([label in right for label in guess] for right, guess in pairs if guess)
        recalled = ([label in guess for label in right] for right, guess in pairs if right)
        yield Figure(f"{name}: any technique, macro F1", macro_f1(has_any, _any(said)), _SCORE)
        yield Figure(f"{name}: which technique, micro F1", micro_f1(truth, said), _SCORE)
        yield Figure(f"{name}: precision", proportion_of_repeats(precise))
        yield Figure(f"{name}: recall", proportion_of_repeats(recalled))
    gain = macro_f1(has_any, _any(ours), minus=_any(theirs))
    yield Figure("Macro F1 gained over zero-shot", gain, _GAIN)
    yield Figure("Micro F1 gained over zero-shot", micro_f1(truth, ours, minus=theirs), _GAIN)


def _any(said: Sequence[set[str]]) -> list[bool]:
    return list(map(bool, said))


def _quote_figures(rows: Sequence[Detected]) -> Iterator[Figure]:
    """Beside quoting the whole text, on the texts where both a quote and a label exist."""
    quoted, whole = [], []
    for row in rows:
        fragments = (str(label.get("text_fragment", "")) for label in row.item.labels["labels"])
        marked = set(words_of(" ".join(fragments)))
        words = words_of(" ".join(each.quote for each in row.techniques))
        if marked and words:
            quoted.append([word in marked for word in words])
            whole.append([word in marked for word in words_of(row.item.text)])
    yield Figure("Quotes: touch a labelled span", proportion(map(any, quoted)))
    yield Figure("Quotes: words in a labelled span", proportion_of_repeats(quoted))
    yield Figure("Whole text: words in a labelled span", proportion_of_repeats(whole))
