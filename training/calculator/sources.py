"""The public training files, and what their labels mean for the heads."""

import csv
import json
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from core.errors import InputError
from core.rewriting.references import MarkedPost
from core.text.cleaning import clean
from training.calculator.labels import CALM, HARMLESS, KINDS, Row, Targets
from training.editor.lessons import read_edits

Record = dict[str, Any]
_LABELS = Path(__file__).with_name("labels")
PLACEHOLDER = re.compile(r"\[(?:NAME|URL|RELIGION|EMAIL)\]|\bURL\b|\|LBR\|")
_HELD_OUT_ONE_IN = 10
_CIVIL = {**CALM, "rude": 0.0}
# Nobody labelled these files as political or not, so a row's words say which it likelier is.
_POLITICS = re.compile(
    r"\b(?:{})\b".format("|".join((_LABELS / "political_words.txt").read_text("utf-8").split())),
    re.IGNORECASE,
)
# A row with one of these may be a threat or a slur, which no public file labels. It teaches
# those two heads only if `labels/grave_words.csv` has it.
_GRAVE = re.compile(
    r"\b(?:kill|kys|shoot|shot|hang|die\b|dead|death|murder|burn|rape|bullet|execut|exterm|vermin|"
    r"rats?\b|animal|parasit|cockroach|subhuman|nigg|fag|mat[ae]r?\b|morr|tot\b|t\u00f6t|erschie)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Source:
    name: str
    # None leaves the row out.
    targets: Callable[[Record], Targets | None]
    rows: int
    passes: int = 1
    # How many more rows to make from it, by putting a name where it says "they".
    aimed_rows: int = 0


def read_source(folder: Path, source: Source, *, held_out: bool = False) -> list[Row]:
    """The rows to fit on, or the tenth that nothing is fitted on, always in the same order."""
    return list({row.text: row for row in _by_id(folder, source, held_out).values()}.values())


def read_contrasts(folder: Path, *, held_out: bool = False) -> list[tuple[Row, Row]]:
    """Public posts, each with a model-written edit that makes its point without the contempt.

    The two share a subject and a side, so only the wording can tell them apart.
    """
    edits = [edit for edit in read_edits(folder) if "id" in edit and edit["edited"] != "NOTHING"]
    named = {edit["source"] for edit in edits}
    posts: dict[str, Row] = {}
    for source in SOURCES:
        if source.name in named:
            posts |= _by_id(folder, source, held_out)
    return [
        (post, Row(clean(MarkedPost.unmarked(edit["edited"])), {**post.targets, **_CIVIL}))
        for edit in edits
        if (post := posts.get(edit["id"]))
    ]


def _by_id(folder: Path, source: Source, held_out: bool) -> dict[str, Row]:
    file = folder / f"{source.name}.jsonl"
    try:
        records = [json.loads(line) for line in file.read_bytes().splitlines() if line.strip()]
        # Rows that the teacher labelled come first, so that a sample holds them all.
        records.sort(
            key=lambda row: (row["id"] not in _table("grave_words"), _checksum(row["text"]))
        )
        return {
            record["id"]: Row(text, targets)
            for record in records
            if _is_held_out(record) == held_out
            and (targets := source.targets(record)) is not None
            and (text := clean(PLACEHOLDER.sub(" ", record["text"])))
        }
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from error
    except (ValueError, KeyError) as error:
        raise InputError(f"{file} is not the {source.name} training file: {error!r}.") from error


def _is_held_out(record: Record) -> bool:
    return _checksum(str(record.get("pair", record["id"]))) % _HELD_OUT_ONE_IN == 0


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def _rated(record: Record, hostile: float, political: float | None) -> dict[str, float]:
    """`political` is the likelihood for a row that has no political word."""
    targets = {"hostile": float(hostile)}
    if label := _table("grave_words").get(record["id"]):
        targets |= {head: float(head == label["kind"]) for head in HARMLESS}
    elif hostile < 0.3 or not _GRAVE.search(record["text"]):
        targets |= HARMLESS
    if _POLITICS.search(record["text"]):
        targets["political"] = 1.0
    elif political is not None:
        targets["political"] = political
    return targets


def _comment(record: Record, hostile: float) -> Targets:
    """From a place where most talk is not political, though more of the quarrels are."""
    return _rated(record, hostile, 0.2 * hostile)


def _mupid(record: Record) -> Targets:
    targets = _rated(record, record["impolite"] or record["intolerant"], 0.9)
    return {**targets, "rude": record["impolite"]}


def _election_tweet(record: Record) -> Targets:
    # Its raters marked only outright hate, so a row that they passed may still be an attack.
    targets = _rated(record, 1.0 if record["hateful"] else 0.2, 0.9)
    votes = {"favor": 1, "against": -1}
    if lean := votes.get(record["trump"], 0) - votes.get(record["biden"], 0):
        targets |= {"right": float(lean > 0), "opinion": 1.0}
    return targets


def _olid(record: Record) -> Targets | None:
    if record["target"] == "untargeted":
        return None  # Mere swearing.
    return _rated(record, 0.9 if record["offensive"] else 0.1, 0.3 if record["offensive"] else None)


def _ruddit(record: Record) -> Targets:
    return _comment(record, min(1.0, max(0.0, 1.6 * record["offensiveness"] + 0.1)))


def _toldbr(record: Record) -> Targets | None:
    # Its raters count happy swearing as toxic, so one vote of three says little.
    votes = record["toxic_votes"]
    if votes == 1 and not _POLITICS.search(record["text"]):
        return None
    return _comment(record, min(1.0, votes / 2))


def _chat(record: Record) -> Targets | None:
    if _POLITICS.search(record["text"]):
        return None
    return {**HARMLESS, "political": 0.0, "opinion": 0.0}


def _game(record: Record) -> Targets:
    return {**KINDS["rant" if record["toxic"] else "chat"]}


def _twinview(record: Record) -> Targets:
    return {**KINDS["opinion"], "right": float(record["side"] == "r")}


def _congress(record: Record) -> Targets | None:
    if (kind := _table("congress_tweets").get(record["id"], {}).get("kind")) is None:
        return None
    if kind in ("chat", "report"):
        return KINDS[kind]
    return {**KINDS[kind], "right": float(record["party"] == "R")}


def _argument(record: Record) -> Targets | None:
    if (topic := _table("ibm_argkp").get(record["topic"])) is None:
        return None
    sides = {head: float(topic[head]) for head in ("right", "authoritarian")}
    if record["stance"] < 0:
        sides = {head: 1 - side for head, side in sides.items()}
    return {**CALM, "political": 0.9, "opinion": 1.0, **sides}


@cache
def _table(name: str) -> dict[str, dict[str, str]]:
    with (_LABELS / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


SOURCES = (
    Source("mupid", _mupid, 10000, passes=2),
    Source("congress_tweets", _congress, 2000, passes=3),
    Source("md_agreement", lambda row: _rated(row, row["offensive_share"], 0.6), 7000),
    Source("grimminger", _election_tweet, 1500),
    Source("olid", _olid, 4000),
    Source("fox_comments", lambda row: _rated(row, 0.95 if row["hateful"] else 0.2, 0.6), 1000),
    Source("davidson_reddit", lambda row: _comment(row, row["uncivil"]), 1200, aimed_rows=600),
    Source("ruddit", _ruddit, 1500, aimed_rows=800),
    Source("paradetox", lambda row: _comment(row, 0.85), 1200, aimed_rows=500),
    Source("germeval2018", lambda row: _rated(row, row["offensive"], 0.7), 4500),
    Source("toldbr", _toldbr, 3000),
    Source("twinviews", _twinview, 3500),
    Source("ibm_argkp", _argument, 2000),
    Source("chat_game_conda", _game, 6000),
    Source("chat_reddit_goemotions", _chat, 8000),
    Source("chat_irc_ubuntu", _chat, 3000),
)
