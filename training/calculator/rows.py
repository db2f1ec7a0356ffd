"""The labelled posts, real and written, as words and a target for each head."""

import csv
import json
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from adapters.models.calculator.heads import DANGERS, LEVELS, TARGETS, THEN
from core.errors import InputError
from core.text.cleaning import clean
from core.text.spelling import spelt_out
from training.calculator.teacher import LABELS

WRITTEN = Path(__file__).with_name("written")
_HELD_OUT_ONE_IN = 16
_CHAT = ("chat_irc_ubuntu", "chat_reddit_goemotions")
# Some files hold these where others hold real names and links, which cleaning removes.
_PLACEHOLDER = re.compile(r"\[(?:NAME|URL|RELIGION|EMAIL)\]|\bURL\b|\|LBR\|")
_LINE = re.compile(r"([0-4])([pmfsgtdrLRAF]*) (?:(.*) »» )?(.*)")
_MARKED = re.compile(r"\[\[(.*?)\]\]")
_STANCES = {"left": "L", "right": "R", "libertarian": "F", "authoritarian": "A"}

Words = tuple[str, ...]


@dataclass(frozen=True)
class Row:
    # A public post's id, or a written one's file.
    source: str
    words: Words
    # A head that is left out learns nothing from the row.
    targets: Mapping[str, float]
    # For each word, whether it caused the label. None when nobody said.
    marks: tuple[float, ...] | None = None
    answers: Words = ()
    # For a public post, the file of the teacher's labels that has it.
    sheet: str = ""

    @property
    def as_read(self) -> Words:
        return (*self.answers, *[THEN] * bool(self.answers), *self.words)

    @property
    def is_english(self) -> bool:
        return not self.targets["not_english"]

    @property
    def is_written(self) -> bool:
        return ":" not in self.source

    @property
    def is_harmful(self) -> bool:
        return any(self.targets.get(head) for head in ("contempt", *DANGERS))

    @property
    def is_grave(self) -> bool:
        return any(self.targets[head] for head in ("abuse", "doxxing", "at_risk"))

    @property
    def is_held_out(self) -> bool:
        return zlib.crc32(" ".join(self.words).encode()) % _HELD_OUT_ONE_IN == 0


def cleaned(text: str) -> str:
    return clean(_PLACEHOLDER.sub(" ", text))


def words_of(text: str) -> Words:
    return tuple(word.spelling for word in spelt_out(cleaned(text)))


def labelled_rows(folder: Path) -> list[Row]:
    rows = {(row.answers, row.words): row for row in (*_real_rows(folder), *written_rows())}
    return [row for row in rows.values() if row.words]


def presumed_calm(folder: Path, labelled: Sequence[Row]) -> list[Row]:
    """The rest of the chat files. The teacher has labelled all that a first fit found suspect."""
    known = {row.source for row in labelled}
    calm = dict.fromkeys(("contempt", "abuse", "political", *DANGERS, "not_english"), 0.0)
    return [
        _row(f"{source}:{post_id}", words, calm, ())
        for source in _CHAT
        for post_id, post in public_posts(folder, source).items()
        if f"{source}:{post_id}" not in known and (words := words_of(post["text"]))
    ]


def civil_opinions(folder: Path, labelled: Sequence[Row]) -> list[Row]:
    """The rest of TwinViews, whose own labels give a side."""
    known = {row.source for row in labelled}
    rows = []
    for post_id, post in public_posts(folder, "twinviews").items():
        if (source := f"twinviews:{post_id}") not in known:
            targets = _targets(1, post["side"].upper(), is_english=True)
            del targets["libertarian"], targets["authoritarian"]
            rows.append(_row(source, words_of(post["text"]), targets, ()))
    return rows


def written_rows() -> Iterator[Row]:
    for file in sorted(WRITTEN.glob("*.txt")):
        for line in file.read_text(encoding="utf-8").splitlines():
            if not line.strip() or line.startswith("#"):
                continue
            if (parts := _LINE.fullmatch(line)) is None:
                raise InputError(f"{file.name} has a line with no label: {line}")
            level, tags, answers, text = parts.groups("")
            targets = _targets(int(level), tags, is_english=len(file.suffixes) == 1)
            words = words_of(_MARKED.sub(r"\1", text))
            yield _row(file.stem, words, targets, _MARKED.findall(text), words_of(answers))


def _real_rows(folder: Path) -> Iterator[Row]:
    """The teacher's sheets, over the rubric file, which has neither stances nor spans."""
    levels = {}
    for post in public_posts(folder, "rubric").values():
        levels[post["id"]] = post["level"]
        tags = "p" * post["political"] + "t" * post["threat"]
        targets = _targets(post["level"], tags, is_english=True)
        known = {head: targets[head] for head in targets if head not in _STANCES}
        yield _row(post["id"], words_of(post["text"]), known, ())
    for file in sorted(LABELS.glob("*.csv")):
        for label in csv.DictReader(file.read_text().splitlines()):
            source, _, post_id = label["id"].partition(":")
            post = public_posts(folder, source)[post_id]
            level = int(label["level"])
            # Of two labellings, the rubric file's was blind to why the post was chosen.
            level = levels.get(label["id"], level)
            targets = _targets(level, _tags(label), is_english=post.get("lang", "en") == "en")
            spans = (map(int, span.split("-")) for span in label["spans"].split())
            quotes = [post["text"][slice(*span)] for span in spans]
            yield replace(
                _row(label["id"], words_of(post["text"]), targets, quotes), sheet=file.stem
            )


@cache
def public_posts(folder: Path, source: str) -> dict[str, dict[str, Any]]:
    file = folder / f"{source}.jsonl"
    try:
        return {post["id"]: post for post in map(json.loads, file.read_bytes().splitlines())}
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None


def _tags(label: Mapping[str, str]) -> str:
    letters = {"p": "political", "t": "threat", "d": "doxxing", "r": "at_risk"}
    tags = "".join(letter for letter, column in letters.items() if label[column] == "1")
    return tags + label["target"][:1] + "L R"[int(label["x"]) + 1] + "F A"[int(label["y"]) + 1]


def _targets(level: int, tags: str, *, is_english: bool) -> dict[str, float]:
    aimed = {head: head[0] in tags for head in TARGETS}
    targets = {
        **{head: level > below for below, head in enumerate(LEVELS)},
        "political": any(letter in tags for letter in "psgLRAF"),
        **(aimed if any(aimed.values()) else {}),
        **{head: letter in tags for head, letter in zip(DANGERS, "tdr", strict=True)},
        **{head: letter in tags for head, letter in _STANCES.items()},
        "not_english": not is_english,
    }
    return {head: float(value) for head, value in targets.items()}


def _row(
    source: str, words: Words, targets: dict[str, float], quotes: Sequence[str], answers: Words = ()
) -> Row:
    marks = among(words, quotes)
    is_unknown = Row(source, words, targets).is_harmful and not any(marks)
    return Row(source, words, targets, None if is_unknown else tuple(marks), answers)


def among(words: Words, quotes: Sequence[str]) -> list[bool]:
    """For each word, whether it is part of one of the quotes."""
    marks = [False] * len(words)
    for quoted in map(words_of, quotes):
        for start in range(len(words)):
            if words[start : start + len(quoted)] == quoted:
                marks[start : start + len(quoted)] = [True] * len(quoted)
    return marks
