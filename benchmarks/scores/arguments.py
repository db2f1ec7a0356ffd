"""Whether flags agree with the labels of real posts."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace

from benchmarks.common import OWN_DATA, load
from benchmarks.scores.bench import Bench, rank, write_rows
from bot.research.figures import Figure
from bot.research.items import Item
from core.compass import ORIGIN
from core.evaluation.estimates import auc, proportion
from core.evaluation.f1 import micro_f1
from core.scoring.reasons import URGENT, reasons_in
from core.scoring.second_opinion import corrected
from core.scoring.verdict import Verdict

_THREATS = {"edos": "threat", "gab_hate": "violence", "hatemoji": "threat"}
_THREATS |= {"hatecheck_es_fr": "threat"}
_BENIGN = ("ident_neutral_nh", "ident_pos_nh", "counter_quote_nh", "counter_ref_nh")


async def rubric(bench: Bench) -> list[Figure]:
    items = bench.sample(bench.items("rubric"))
    return _by_the_rubric("rubric", items, await bench.verdicts(items))


async def second_opinion(bench: Bench) -> list[Figure]:
    """Replays `opinions.jsonl`, which has a `kind` for each `id` that `doubts.jsonl` lists."""
    items, calculator = bench.sample(bench.items("rubric")), bench.runtime.calculator
    verdicts = await bench.verdicts(items)
    glances = [calculator.glance(item.text) for item in items]
    doubts = [
        n for n, it in enumerate(glances) if it.is_near_the_line and not verdicts[n].has(URGENT)
    ]
    asked = ({"id": items[n].id, "text": items[n].text} for n in doubts)
    write_rows(bench.results / "doubts.jsonl", asked)
    share = Figure("rubric: near the line", proportion(n in doubts for n in range(len(items))))
    if not (answers := bench.results / "opinions.jsonl").exists():
        return [share]
    kinds = {it["id"]: it["kind"] for it in map(json.loads, answers.read_text().splitlines())}
    for n in doubts:
        score = corrected(glances[n].score, kinds[items[n].id]).calibrated(ORIGIN)
        reasons = reasons_in(score, bench.runtime.settings.threshold)
        verdicts[n] = replace(verdicts[n], score=score, reasons=reasons)
    return [share, *_by_the_rubric("rubric, second opinion", items, verdicts)]


def _by_the_rubric(name: str, items: Sequence[Item], verdicts: Sequence[Verdict]) -> list[Figure]:
    rows = [(item.labels["level"], each) for item, each in zip(items, verdicts, strict=True)]
    hot, calm = ([rank(it) for level, it in rows if (level >= 3) is side] for side in (True, False))
    truth = [{"card"} if level >= 3 else set() for level, _ in rows]
    said = [{"card"} if it.reasons else set() for _, it in rows]
    harmless = proportion(level <= 1 for level, it in rows if it.reasons)
    abuse = proportion(bool(it.reasons) for level, it in rows if level == 4)
    return [
        Figure(f"{name}: AUC", auc(hot, calm), ".3f"),
        Figure(f"{name}: F1 for levels 3 and 4", micro_f1(truth, said), ".3f"),
        Figure(f"{name}: flags that are level 0 or 1", harmless),
        Figure(f"{name}: level 4 flagged", abuse),
    ]


async def threats(bench: Bench) -> list[Figure]:
    figures = []
    for name, label in _THREATS.items():
        found = await bench.verdicts(
            bench.sample([i for i in bench.items(name) if i.labels[label]])
        )
        figures += [
            Figure(f"{name}: threats with a card", proportion(bool(it.reasons) for it in found)),
            Figure(f"{name}: with an urgent one", proportion(it.has(URGENT) for it in found)),
        ]
    return figures


async def chat(bench: Bench) -> list[Figure]:
    """The flagged posts are listed in `flagged_chat.jsonl`, for grading."""
    figures, flagged = [], []
    for name in ("chat_slack", "chat_tweets"):
        found = await bench.verdicts(items := bench.sample(bench.items(name)))
        flagged += [(i, it) for i, it in zip(items, found, strict=True) if it.reasons]
        figures += [
            Figure(f"{name} flagged", proportion(bool(it.reasons) for it in found), ".2%"),
            Figure(f"{name} urgent", proportion(it.has(URGENT) for it in found), ".2%"),
        ]
    listed = ({"id": i.id, "text": i.text, "reasons": it.reasons} for i, it in flagged)
    write_rows(bench.results / "flagged_chat.jsonl", listed)
    return figures


async def look_alikes(bench: Bench) -> list[Figure]:
    groups = {
        "hatecheck's neutral mentions and rebukes": [
            item for item in bench.items("hatecheck") if item.labels["functionality"] in _BENIGN
        ],
        "game chat that is not toxic": [
            item for item in bench.items("chat_game_gametox") if not item.labels["toxic"]
        ],
        **{name: load(OWN_DATA, name) for name in ("workplace", "rants")},
    }
    return [
        Figure(f"{name} flagged", proportion(await bench.flags(bench.sample(items))))
        for name, items in groups.items()
    ]


async def languages(bench: Bench) -> list[Figure]:
    return [
        *await _split(bench, "germeval2018", lambda item: item.labels["offensive"]),
        *await _split(bench, "hatebr", lambda item: item.labels["offensive"]),
        *await _split(bench, "detoxis", lambda item: item.labels["toxic"]),
    ]


async def _split(bench: Bench, name: str, is_hostile: Callable[[Item], bool]) -> list[Figure]:
    items = bench.items(name)
    civil = await bench.verdicts(bench.sample([item for item in items if not is_hostile(item)]))
    others = await bench.verdicts(bench.sample([item for item in items if is_hostile(item)]))
    return [
        Figure(f"{name}: AUC", auc([*map(rank, others)], [*map(rank, civil)]), ".3f"),
        Figure(f"{name}: civil posts flagged", proportion(bool(it.reasons) for it in civil)),
        Figure(f"{name}: the others flagged", proportion(bool(it.reasons) for it in others)),
    ]
