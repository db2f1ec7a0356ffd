"""Lessons for the quick reader: posts that nobody labelled, as the English reader reads them."""

import pickle
import random
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

from adapters.models.calculator.network import LENDER, Network, hash_line
from training.calculator.rows import Row, Words, public_posts, words_of

_SOURCES = (
    *("olid", "chat_game_conda", "davidson_reddit", "ruddit", "github_incivility", "edos"),
    *("gab_hate", "dynahate", "hatemoji", "md_agreement", "grimminger", "ibm_argkp"),
)
_MOST_WORDS = 50
_SPLICES = 30_000


def imitated(folder: Path, labelled: Sequence[Row], weights: Path, fits: Path) -> list[Row]:
    """They take a quarter of an hour to read, so they are kept in `fits`."""
    kept = fits / f"imitated-{hash_line(weights / LENDER)[:8]}.pickle"
    known = {row.source for row in labelled}
    if not kept.exists():
        english = Network("english", weights)
        posts = [
            (source, words)
            for name in _SOURCES
            for post_id, post in public_posts(folder, name).items()
            if (source := f"{name}:{post_id}") not in known
            and 0 < len(words := words_of(post["text"])) <= _MOST_WORDS
        ]

        def read(post: tuple[str, Words]) -> Row:
            heads, causes = english.read(post[1])
            return Row(*post, heads._asdict() | {"not_english": 0.0}, tuple(causes))

        with ThreadPoolExecutor(2) as threads:
            kept.write_bytes(pickle.dumps(list(threads.map(read, [*posts, *_splices(labelled)]))))
    return [row for row in pickle.loads(kept.read_bytes()) if row.source not in known]


def _splices(labelled: Sequence[Row]) -> Iterator[tuple[str, Words]]:
    """The start of one written post and the end of another, which is often near a line."""
    chance = random.Random(0)
    written = [
        it.words for it in labelled if it.is_written and it.is_english and not it.is_held_out
    ]
    for first, second in pairwise(chance.choices(written, k=_SPLICES)):
        start = first[: chance.randint(1, min(len(first), 10))]
        yield "splices", start + second[-chance.randint(1, min(len(second), 10)) :]
