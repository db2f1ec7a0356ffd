"""The labelled texts, real and written, as pieces and a target for each head."""

import csv
import random
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from adapters.models.calculator.wording import HEADS, is_word, pieces_of
from training.calculator import rows as calculator_rows
from training.calculator.rows import Words, among, cleaned, public_posts
from training.calculator.variations import with_the_other_party
from training.wording.teacher import LABELS, WRITTEN, Label, written

_HELD_OUT_ONE_IN = 12
# The marks that make the writer's own wording biased.
_BIASING = frozenset("BLNE")
_CIVIL_OPINION: Label = (1, 1, "")


@dataclass(frozen=True)
class Row:
    # A public post's id, or a written one's file.
    source: str
    pieces: Words
    # The heads that should say yes, for the whole text and for each piece.
    heads: Words
    marks: tuple[Words, ...]

    @property
    def is_written(self) -> bool:
        return ":" not in self.source

    @property
    def is_held_out(self) -> bool:
        return zlib.crc32(" ".join(self.pieces).encode()) % _HELD_OUT_ONE_IN == 0


def labelled_rows(folder: Path) -> list[Row]:
    rows = [
        _row(file.stem, text, label)
        for file in sorted(WRITTEN.glob("*.txt"))
        for text, label in written(file)
    ]
    for file in sorted(LABELS.glob("*.csv")):
        for it in csv.DictReader(file.read_text().splitlines()):
            source, _, post_id = it["id"].partition(":")
            text = public_posts(folder, source)[post_id]["text"]
            rows.append(_row(it["id"], text, (int(it["opinion"]), int(it["slant"]), it["marks"])))
    return [row for row in {row.pieces: row for row in rows}.values() if row.pieces]


def civil_pairs(folder: Path, labelled: Sequence[Row]) -> list[list[Row]]:
    """The rest of TwinViews, which was written to be civil, as a row from each side."""
    known = {row.source for row in labelled}
    pairs: dict[int, list[Row]] = {}
    for post_id, post in public_posts(folder, "twinviews").items():
        row = _row(f"twinviews:{post_id}", post["text"], _CIVIL_OPINION)
        pairs.setdefault(post["pair"], []).append(row)
    return [pair for pair in pairs.values() if known.isdisjoint(row.source for row in pair)]


def varied(rows: Sequence[Row], chance: random.Random) -> Iterator[Row]:
    """One pass, in which neither a party's name nor a last full stop predicts a label."""
    for row in rows:
        swapped = with_the_other_party(calculator_rows.Row(row.source, row.pieces, {})).words
        if len(swapped) == len(row.pieces) and chance.random() < 0.5:
            row = replace(row, pieces=swapped)
        if row.pieces[-1] == "." and chance.random() < 0.15:
            row = replace(row, pieces=row.pieces[:-1], marks=row.marks[:-1])
        yield row


def _row(source: str, text: str, label: Label) -> Row:
    opinion, slant, stretches = label
    pieces = tuple(piece.spelling for piece in pieces_of(cleaned(text)))
    places = [number for number, piece in enumerate(pieces) if is_word(piece)]
    words = tuple(pieces[number] for number in places)
    heads = {*HEADS[:opinion], *HEADS[1 : 1 + slant]}
    marks: list[set[str]] = [set() for _ in pieces]
    for stretch in stretches.split():
        letters, _, span = stretch.partition(":")
        heads.update(letters)
        quote = text[slice(*map(int, span.split("-")))]
        for number, is_quoted in zip(places, among(words, [quote]), strict=True):
            if is_quoted:
                marks[number].update(letters, ["biased"] * bool(_BIASING.intersection(letters)))
    return Row(source, pieces, tuple(sorted(heads)), tuple(tuple(sorted(it)) for it in marks))
