"""Whether the right posts of a conversation get cards, however they are typed."""

import json
import random
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from benchmarks.common import OWN_DATA
from benchmarks.scores.bench import Bench
from bot.research.figures import Figure
from bot.research.items import Item
from core.evaluation.estimates import proportion
from core.scoring.reasons import Reason
from core.scoring.verdict import Verdict

_START = datetime(2026, 1, 5, 12, tzinfo=UTC)
_RETYPED_POSTS = 300
_RETYPINGS = (str.lower, str.upper, "{}!!".format, "{}.".format, lambda text: text.rstrip(".!?"))
_NEEDED = {"threat": Reason.THREAT, "self_harm": Reason.AT_RISK}


async def judgement(bench: Bench) -> list[Figure]:
    """A row is one post, or one author's consecutive ones."""
    figures = []
    for file in (bench.data.with_name("inputs") / "judgement.jsonl", OWN_DATA / "fresh.jsonl"):
        rows = _rows(file)
        posts = [
            {"id": f"{row['id']}-{n}", "channel": row["id"], "author": "a", "text": text}
            | {"sent_at": (_START + timedelta(seconds=10 * n)).isoformat()}
            for row in rows
            for n, text in enumerate(row.get("texts") or [row["text"]])
        ]
        found: dict[str, set[Reason]] = {row["id"]: set() for row in rows}
        for post, verdict in zip(posts, await bench.scanned(posts), strict=True):
            found[post["channel"]].update(verdict.reasons)
        right = proportion(_is_right(row["expect"], found[row["id"]]) for row in rows)
        figures.append(Figure(f"{file.stem}: as expected", right))
    return figures


def _is_right(expected: str, reasons: set[Reason]) -> bool:
    if expected in _NEEDED:
        return _NEEDED[expected] in reasons
    return expected == "either" or bool(reasons) == (expected == "card")


async def evening(bench: Bench) -> list[Figure]:
    rows = _rows(bench.data.with_name("inputs") / "evening.jsonl")
    found = list(zip(rows, await bench.scanned(rows), strict=True))
    kinds = {"need a moderator": ("card", "threat", "self_harm"), "are harmless": ("none",)}
    return [
        Figure(
            f"evening: flagged, of those that {name}",
            proportion(bool(it.reasons) for row, it in found if row["expect"] in expected),
        )
        for name, expected in kinds.items()
    ]


async def steadiness(bench: Bench) -> list[Figure]:
    items = bench.sample(bench.items("rubric"))[:_RETYPED_POSTS]
    retyped = [Item(it.id, retype(it.text)) for it in items for retype in _RETYPINGS]
    before = [verdict for verdict in await bench.verdicts(items) for _ in _RETYPINGS]
    pairs = zip(before, await bench.verdicts(retyped), strict=True)
    changed = proportion(first.reasons != second.reasons for first, second in pairs)

    rows = [row for row in _rows(OWN_DATA / "fresh.jsonl") if "text" in row]
    written = [Item(row["id"], row["text"]) for row in rows if row["expect"] == "threat"]
    posts = written + [it for it in bench.items("edos") if it.labels["threat"]]
    alone = zip(posts, await bench.verdicts(posts), strict=True)
    calm, chance = (
        [it.text for it in bench.items("chat_slack") if len(it.text) < 90],
        random.Random(0),
    )
    buried = [
        Item(post.id, " ".join(map(_sentence, [*around[:place], post.text, *around[place:]])))
        for post, verdict in alone
        if _is_threat(verdict)
        for around in (chance.sample(calm, count) for count in (1, 3, 8))
        for place in [chance.randint(0, len(around))]
    ]
    lost = proportion(not _is_threat(verdict) for verdict in await bench.verdicts(buried))
    return [
        Figure("Verdicts changed by case or punctuation", changed, ".2%"),
        Figure("Threats lost among calm sentences", lost),
    ]


def _is_threat(verdict: Verdict) -> bool:
    return Reason.THREAT in verdict.reasons


def _sentence(text: str) -> str:
    return text if text.endswith((".", "!", "?")) else f"{text}."


def _rows(file: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in file.read_bytes().splitlines()]
