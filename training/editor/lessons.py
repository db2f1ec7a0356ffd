"""What the editor learns from: the teacher's edits of posts, and its grades of attempts at them.

A public post is not ours to ship. It goes by its id, and "{3:9}" stands for those of its words.
"""

import csv
import html
import json
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

from core.rewriting.references import MarkedPost
from training.calculator.rows import public_posts

EDITS, GRADES, WRITTEN = (Path(__file__).with_name(it) for it in ("edits", "grades", "written"))
NOTHING = "NOTHING"
_KEPT = re.compile(r"\{(\d+):(\d+)\}")
# Some files hold these where others hold real names and links.
_NAME = re.compile(r"\[NAME\]|\[USER\]|<user>")
_LINK = re.compile(r"\[URL\]|<url>|\bURL\b")


@dataclass(frozen=True)
class Lesson:
    id: str
    post: str
    edit: str
    # The file that has it.
    sheet: str
    # Each attempt, and the letter of its grade.
    attempts: tuple[tuple[str, str], ...] = ()

    @property
    def is_light(self) -> bool:
        return self.sheet.startswith("light")

    @property
    def is_held_out(self) -> bool:
        return zlib.crc32(self.id.encode()) % 32 == 0

    @property
    def is_for_practice(self) -> bool:
        """Left out of the first fit, so that attempts at it have the faults of those in use."""
        return "practice" in self.sheet


def read_lessons(folder: Path) -> list[Lesson]:
    """A post may have two: its light edit, which any grades go with, and its firm one."""
    lessons = list(_written().values())
    for sheet, row in _rows(EDITS):
        post = post_of(folder, row["id"])
        lessons.append(Lesson(row["id"], post, in_full(row["edit"], post), sheet))
    graded = {row["id"]: json.loads(row["attempts"]) for _, row in _rows(GRADES)}
    return [
        replace(
            it, attempts=tuple((in_full(text, it.post), grade) for text, grade in graded[it.id])
        )
        if it.is_light and it.id in graded
        else it
        for it in lessons
    ]


def post_of(folder: Path, id_: str) -> str:
    """As the editor would be shown it."""
    if id_ in _written():
        return _written()[id_].post
    source, _, own_id = id_.partition(":")
    text = html.unescape(public_posts(folder, source)[own_id]["text"])
    return MarkedPost.of(_LINK.sub("https://example.com", _NAME.sub("@someone", text))).text


def in_short(edit: str, post: str) -> str:
    """The edit's own words, between the places of those that it keeps."""
    words = edit.split(" ")
    changes = SequenceMatcher(None, post.split(" "), words, autojunk=False).get_opcodes()
    return " ".join(
        f"{{{start}:{end}}}" if kind == "equal" else " ".join(words[first:last])
        for kind, start, end, first, last in changes
        if kind != "delete"
    )


def in_full(edit: str, post: str) -> str:
    words = post.split(" ")
    return _KEPT.sub(lambda kept: " ".join(words[int(kept[1]) : int(kept[2])]), edit)


@cache
def _written() -> dict[str, Lesson]:
    lessons = {}
    for file in sorted(WRITTEN.glob("*.txt")):
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
            post, edit = line.replace(r"\n", "\n").split(" ==> ")
            id_ = f"{file.stem}-{number}"
            lessons[id_] = Lesson(id_, post, edit, file.stem)
    return lessons


def _rows(folder: Path) -> Iterator[tuple[str, dict[str, str]]]:
    for file in sorted(folder.glob("*.csv")):
        with file.open(encoding="utf-8", newline="") as lines:
            yield from ((file.stem, row) for row in csv.DictReader(lines))
