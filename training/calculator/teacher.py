"""Has a large model label public posts by the rubric, a numbered sheet at a time.

python -m training.calculator.teacher sheets TRAIN_FOLDER build/sheets/NAME < ids.txt
python -m training.calculator.teacher collect build/sheets/NAME-01
"""

import argparse
import csv
import json
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

LABELS = Path(__file__).with_name("teacher_labels")
COLUMNS = ("id", "level", "political", "target", "threat", "doxxing", "at_risk", "x", "y", "spans")
_SHEET_POSTS = 600
_SHEET_CHARACTERS = 85_000
_TARGETS = {"m": "member", "f": "figure", "s": "side", "g": "group"}
_NUMBERED = re.compile(r"(\d+) (.+)")
_ANSWER = re.compile(r"([0-4])([pmfsgtdrLRAF]*) *(?:\|(.*))?")

Post = tuple[str, str]


def write_sheets(folder: Path, ids: Sequence[str], stem: Path) -> Iterator[Path]:
    """Write NAME-NN.txt for the teacher, and NAME-NN.json for `collect`. An id is file:id."""
    texts = {
        f"{source}:{row['id']}": row["text"]
        for source in {each.partition(":")[0] for each in ids}
        for row in map(json.loads, (folder / f"{source}.jsonl").read_bytes().splitlines())
    }
    stem.parent.mkdir(parents=True, exist_ok=True)
    for number, posts in enumerate(_shares([(each, texts[each]) for each in ids]), 1):
        sheet = stem.with_name(f"{stem.name}-{number:02}.txt")
        lines = (f"#{n} {' '.join(text.split())}\n" for n, (_, text) in enumerate(posts, 1))
        sheet.write_text("".join(lines), encoding="utf-8")
        sheet.with_suffix(".json").write_text(json.dumps(posts))
        yield sheet


def _shares(posts: Sequence[Post]) -> Iterator[list[Post]]:
    share: list[Post] = []
    for post in posts:
        if len(share) == _SHEET_POSTS or sum(len(text) for _, text in share) > _SHEET_CHARACTERS:
            yield share
            share = []
        share.append(post)
    yield share


def collect(sheet: Path, labels: Path = LABELS) -> Path:
    return store(sheet, labels, COLUMNS, _label)


def store(
    sheet: Path,
    labels: Path,
    columns: Sequence[str],
    label: Callable[[str, str], Sequence[int | str]],
) -> Path:
    """Turn NAME-NN.answers into labels by id, which hold none of the posts' words."""
    posts = json.loads(sheet.with_suffix(".json").read_text())
    lines = sheet.with_suffix(".answers").read_text(encoding="utf-8").splitlines()
    # A later line for the same post corrects an earlier one.
    answers = {int(it[1]): it[2] for line in lines if (it := _NUMBERED.fullmatch(line.strip()))}
    rows, faults = [], []
    for number, (post_id, text) in enumerate(posts, 1):
        try:
            rows.append((post_id, *label(answers.get(number, ""), text)))
        except ValueError as fault:
            faults.append(f"#{number}: {fault}")
    if faults:
        raise ValueError("\n".join(faults))
    out = labels / f"{sheet.stem}.csv"
    with out.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([columns, *rows])
    return out


def _label(line: str, text: str) -> tuple[int | str, ...]:
    if not (answer := _ANSWER.fullmatch(line)):
        raise ValueError("no readable answer")
    level, tags = int(answer[1]), answer[2]
    targets = [name for letter, name in _TARGETS.items() if letter in tags]
    if len(targets) != (level >= 3):
        raise ValueError("levels 3 and 4 take one target, and the others none")
    if "t" in tags and level != 4:
        raise ValueError("a threat is level 4")
    quotes = filter(None, map(str.strip, (answer[3] or "").split("|")))
    return (
        level,
        int(any(letter in tags for letter in "pLRAF")),
        "".join(targets),
        *(int(letter in tags) for letter in "tdr"),
        ("R" in tags) - ("L" in tags),
        ("A" in tags) - ("F" in tags),
        " ".join(span_of(quote, text) for quote in quotes),
    )


def span_of(quote: str, text: str) -> str:
    words = r"\s+".join(map(re.escape, quote.split()))
    pattern = re.sub("['\u2019]", "['\u2019]", words)
    # As whole words first, so that "rat" is not found in "Democrat".
    for each in (rf"(?<!\w){pattern}(?!\w)", pattern):
        if found := re.search(each, text, re.IGNORECASE):
            return f"{found.start()}-{found.end()}"
    raise ValueError(f"the post does not say {quote!r}: {text!r}")


def main(usage: str | None = __doc__, collect: Callable[[Path], Path] = collect) -> None:
    parser = argparse.ArgumentParser(description=usage)
    commands = parser.add_subparsers(dest="command", required=True)
    sheets = commands.add_parser("sheets")
    sheets.add_argument("folder", type=Path, help="the public training files")
    sheets.add_argument("stem", type=Path)
    commands.add_parser("collect").add_argument("sheet", type=Path)
    options = parser.parse_args()
    if options.command == "sheets":
        print(*write_sheets(options.folder, sys.stdin.read().split(), options.stem), sep="\n")
        return
    try:
        print(collect(options.sheet))
    except ValueError as error:
        sys.exit(f"{error}\nAdd a corrected line for each to the answers, and collect again.")


if __name__ == "__main__":
    main()
