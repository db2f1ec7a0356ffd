"""The model-written edits that the editor learns from, as lines of the judge's form.

A row of `edits.jsonl` has a `post` of its own, or the `id` of a post in a public file. That post
is not ours to ship, so an edit of it holds "{3:9}" where it keeps those words of the post.
"""

import json
import random
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from core.compass import Quadrant
from core.errors import InputError
from core.prompting import labelled_lines
from core.rewriting import prompts
from core.rewriting.references import MarkedPost
from core.rewriting.result import Edit

EDITS = Path(__file__).with_name("edits.jsonl")
_KEPT = re.compile(r"\{(\d+):(\d+)\}")
_EDITED = ("edited", *Edit)


@dataclass(frozen=True)
class Line:
    question: str
    answer: str


@dataclass(frozen=True)
class Lesson:
    post: str
    opinions: tuple[Line, ...]
    # Each follows the post and the opinions, and none sees another.
    edits: tuple[Line, ...]


def read_edits(folder: Path, edits: Path = EDITS) -> Iterator[dict[str, str]]:
    """Each row with its `post`, and with its edits in full."""
    rows = _rows(edits)
    sources = {row["source"] for row in rows if "source" in row}
    public = {row["id"]: row["text"] for name in sources for row in _rows(folder / f"{name}.jsonl")}
    for row in rows:
        if "id" in row and row["id"] not in public:
            raise InputError(f"{row['source']}.jsonl has no row with the id {row['id']}.")
        post = row.get("post") or MarkedPost.of(public[row["id"]]).text
        yield {name: _in_full(text, post) for name, text in row.items()} | {"post": post}


def read_lessons(folder: Path, chance: random.Random, edits: Path = EDITS) -> Iterator[Lesson]:
    labels = prompts.template("judge").labels
    for row in read_edits(folder, edits):
        lines = {
            name: Line(f"{label}:", f" {json.dumps(row[name], ensure_ascii=False)}\n")
            for name, label in labels.items()
            if name in row
        }
        opinions = [lines[name] for name in Quadrant if name in lines]
        # In use, each agent answers straight after the post, so each must at times come first.
        chance.shuffle(opinions)
        yield Lesson(
            labelled_lines(labels, {"post": row["post"]}) + "\n",
            tuple(opinions),
            tuple(lines[name] for name in _EDITED if name in lines),
        )


def _in_full(edit: str, post: str) -> str:
    words = post.split()
    return _KEPT.sub(lambda kept: " ".join(words[int(kept[1]) : int(kept[2])]), edit)


def _rows(file: Path) -> list[Mapping[str, str]]:
    if not file.is_file():
        raise InputError(f"There is no file at {file}.")
    with file.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
