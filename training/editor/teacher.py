"""Has a large model edit public posts, and grade a first fit's attempts, a sheet at a time.

python -m training.editor.teacher posts TRAIN_FOLDER build/sheets/posts < ids.txt
python -m training.editor.teacher attempts TRAIN_FOLDER build/sheets/attempts
python -m training.editor.teacher collect TRAIN_FOLDER build/sheets/posts-01
"""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from string import ascii_uppercase

from adapters.models.editor import base
from adapters.models.editor.model import Loaded
from adapters.models.local.catalogue import EDITOR
from training.calculator.teacher import store
from training.editor.lessons import EDITS, GRADES, NOTHING, Lesson, in_short, post_of, read_lessons

_SHEET_POSTS = 120

# An id, and the post followed by any attempts at it.
Entry = tuple[str, list[str]]


def write_sheets(entries: Iterable[Entry], stem: Path) -> None:
    stem.parent.mkdir(parents=True, exist_ok=True)
    entries = iter(entries)
    for number in count(1):
        if not (share := list(islice(entries, _SHEET_POSTS))):
            break
        lines = (
            f"{label} {text}".replace("\n", r"\n") + "\n"
            for n, (_, texts) in enumerate(share, 1)
            for label, text in zip((f"#{n}", *ascii_uppercase), texts, strict=False)
        )
        sheet = stem.with_name(f"{stem.name}-{number:02}.txt")
        sheet.with_suffix(".json").write_text(json.dumps([(a, json.dumps(b)) for a, b in share]))
        sheet.write_text("".join(lines), encoding="utf-8")


def attempts_at(lessons: Sequence[Lesson], editor: Loaded) -> Iterator[Entry]:
    """Three light ones whose words differ and a firm one, in an order that hides which is which."""
    for first in range(0, len(lessons), _SHEET_POSTS):
        share = lessons[first : first + _SHEET_POSTS]
        posts = [each.post for each in share]
        both = editor.attempts(posts, 4, is_light=True), editor.attempts(posts, 1, is_light=False)
        for lesson, light, firm in zip(share, *both, strict=True):
            yield lesson.id, [lesson.post, *sorted({*light[:3], *firm} or {lesson.post})]


def collect(sheet: Path) -> Path:
    if sheet.name.startswith("attempts"):
        return store(sheet, GRADES, ("id", "attempts"), _grades)
    return store(sheet, EDITS, ("id", "edit"), _edit)


def _edit(answer: str, texts: str) -> tuple[str]:
    if not answer:
        raise ValueError("no answer")
    return (in_short(answer.replace(r"\n", "\n"), json.loads(texts)[0]),)


def _grades(answer: str, texts: str) -> tuple[str]:
    post, *attempts = json.loads(texts)
    if len(answer) != len(attempts) or not set(answer) <= base.GRADES.keys():
        raise ValueError(f"it takes {len(attempts)} of the letters {''.join(base.GRADES)}")
    graded = [(in_short(each, post), letter) for each, letter in zip(attempts, answer, strict=True)]
    return (json.dumps(graded, ensure_ascii=False),)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=("posts", "attempts", "collect"))
    parser.add_argument("folder", type=Path, help="the public training files")
    parser.add_argument("stem", type=Path)
    options = parser.parse_args()
    folder, stem = options.folder, options.stem
    if options.command == "posts":
        write_sheets(((it, [post_of(folder, it)]) for it in sys.stdin.read().split()), stem)
    elif options.command == "attempts":
        lessons = [it for it in read_lessons(folder) if it.is_for_practice]
        lessons = [it for it in lessons if it.edit != NOTHING and not it.attempts]
        write_sheets(attempts_at(lessons, Loaded.of(EDITOR.file, threads=0)), stem)
    else:
        try:
            print(collect(stem))
        except ValueError as error:
            sys.exit(f"{error}\nAdd a corrected line for each to the answers, and collect again.")


if __name__ == "__main__":
    main()
