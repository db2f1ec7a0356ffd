"""The propaganda detector against one zero-shot prompt, on texts with labelled techniques."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.research.figures import Figure, Report
from bot.research.items import Item
from bot.research.studies import Study, prompts
from core.evaluation.estimates import proportion, proportion_of_repeats
from core.evaluation.f1 import macro_f1, micro_f1, share_within
from core.lens import detector
from core.lens.article import Article
from core.lens.framing_map import Technique
from core.models import Tactic
from core.text.cleaning import clean
from core.text.locating import words_of
from core.usage import Meter

_LABELS: dict[str, str] = prompts.read("lens_zero_shot")["techniques"]
# SemEval-2021's names.
_LABEL_OF_NAME: dict[str, str] = {
    detector.ABUSE: _LABELS["hate"],
    Tactic.SLANT: _LABELS["loaded"],
    Tactic.LOADED: _LABELS["loaded"],
    Tactic.NAME_CALLING: _LABELS["insult"],
    Tactic.EXAGGERATION: _LABELS["exaggeration"],
    Tactic.SMEAR: _LABELS["character"],
    Tactic.DOUBT: _LABELS["doubt"],
    Tactic.FEAR: _LABELS["fear"],
    Tactic.FLAG_WAVING: _LABELS["patriotism"],
    Tactic.SLOGAN: _LABELS["slogan"],
    Tactic.WHATABOUTISM: _LABELS["whataboutism"],
    Tactic.ONE_CAUSE: _LABELS["blame"],
    Tactic.BLACK_AND_WHITE: _LABELS["ultimatum"],
    Tactic.STRAW_MAN: "Misrepresentation of Someone's Position (Straw Man)",
    Tactic.GLITTER: "Glittering generalities (Virtue)",
    Tactic.CLICHE: "Thought-terminating cliché",
}
_SCORE, _GAIN = ".3f", "+.3f"


@dataclass(frozen=True)
class Detected:
    item: Item
    techniques: list[Technique]
    zero_shot: str


async def measure(study: Study) -> Report:
    sample = study.draw(
        [item for item in study.items if _has_labels(item) and clean(item.text)],
        "`text` and `labels`, a list of objects with `technique` and `text_fragment`",
    )
    model = study.model

    async def detect(item: Item) -> Detected:
        article = Article(item.text)
        whole = range(len(article.sentences))
        found = await asyncio.to_thread(detector.detect, article, whole, study.runtime.calculator)
        question = prompts.template("lens_zero_shot").fill(text=clean(item.text), temperature=0)
        [pick] = await model.choose([question], ("none", *_LABELS), Meter())
        return Detected(item, found, pick.option)

    rows = await study.each("Detecting", detect, sample)
    labelled = sum(bool(row.item.labels["labels"]) for row in rows)
    return study.report(
        f"{len(rows)} texts, {labelled} of them labelled with a technique",
        [*_detection_figures(rows), *_quote_figures(rows)],
        "A labelled technique that the detector has no name for counts as missed. "
        "The three are loaded language, name-calling and smears.",
        texts=len(rows),
    )


def _has_labels(item: Item) -> bool:
    labels = item.labels.get("labels")
    return isinstance(labels, list) and all(
        isinstance(label, dict) and isinstance(label.get("technique"), str) for label in labels
    )


def _detection_figures(rows: Sequence[Detected]) -> Iterator[Figure]:
    truth = [{label["technique"] for label in row.item.labels["labels"]} for row in rows]
    ours = [{_LABEL_OF_NAME[each.name] for each in row.techniques} for row in rows]
    theirs = [{_LABELS[row.zero_shot]} if row.zero_shot in _LABELS else set() for row in rows]
    constant = [{_LABELS["loaded"]} for _ in rows]
    commonest = [{_LABELS[each] for each in ("loaded", "insult", "character")} for _ in rows]
    has_any = list(map(bool, truth))
    for name, said in (
        ("Detector", ours),
        ("Zero-shot", theirs),
        ("Always loaded", constant),
        ("Always all three", commonest),
    ):
        yield Figure(f"{name}: any technique, macro F1", macro_f1(has_any, _any(said)), _SCORE)
        yield Figure(f"{name}: which technique, micro F1", micro_f1(truth, said), _SCORE)
        yield Figure(f"{name}: precision", share_within(said, truth))
        yield Figure(f"{name}: recall", share_within(truth, said))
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
