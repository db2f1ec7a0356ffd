"""Has a large model label the wording of public posts, as `teacher.md` describes.

python -m training.wording.teacher sheets TRAIN_FOLDER build/sheets/NAME < ids.txt
python -m training.wording.teacher collect build/sheets/NAME-01
"""

import re
from pathlib import Path

from training.calculator import teacher

LABELS = Path(__file__).with_name("teacher_labels")
WRITTEN = Path(__file__).with_name("written")
COLUMNS = ("id", "opinion", "slant", "marks")
MARKS = "BLNEQSDFPZWCKMGT"
_HEAD = re.compile(rf"([fo])([0-3])([{MARKS}]*)")
_STRETCH = re.compile(rf"([{MARKS}]+) (.+)")
_ENCLOSED = re.compile(r"\[\[(.*?)\]\]")

# Whether it is an opinion, its slant, and its marks, as in "LN:4-10 S:0-31".
Label = tuple[int, int, str]


def collect(sheet: Path, labels: Path = LABELS) -> Path:
    return teacher.store(sheet, labels, COLUMNS, _answered)


def _answered(line: str, text: str) -> Label:
    head, *stretches = map(str.strip, line.split("|"))
    parts = map(_parts, filter(None, stretches))
    return _label(head, text, [f"{marks}:{teacher.span_of(words, text)}" for marks, words in parts])


def written(path: Path) -> list[tuple[str, Label]]:
    """The texts of a file of written examples, each with its label."""
    examples, faults = [], []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        try:
            if line.strip() and not line.startswith("#"):
                examples.append(_example(line))
        except ValueError as fault:
            faults.append(f"{path.name}:{number}: {fault}")
    if faults:
        raise ValueError("\n".join(faults))
    return examples


def _example(line: str) -> tuple[str, Label]:
    head, _, marked = line.strip().partition(" ")
    text, stretches = "", []
    for index, piece in enumerate(_ENCLOSED.split(marked)):
        marks, words = _parts(piece) if index % 2 else ("", piece)
        if marks:
            stretches.append(f"{marks}:{len(text)}-{len(text) + len(words)}")
        text += words
    if "[[" in text or "]]" in text:
        raise ValueError("a stretch is nested or left open")
    return text, _label(head, text, stretches)


def _parts(stretch: str) -> tuple[str, str]:
    if not (found := _STRETCH.fullmatch(stretch)):
        raise ValueError(f"{stretch!r} is not marks, a space and words")
    return found[1], found[2]


def _label(head: str, text: str, stretches: list[str]) -> Label:
    if not (found := _HEAD.fullmatch(head)):
        raise ValueError("no readable kind, slant and marks")
    kind, slant, whole = found.groups()
    marks = " ".join([*stretches, *([f"{whole}:0-{len(text)}"] if whole else [])])
    if int(slant) >= 2 and not marks:
        raise ValueError("a slant of 2 or 3 takes a mark")
    return int(kind == "o"), int(slant), marks


if __name__ == "__main__":
    teacher.main(__doc__, collect)
