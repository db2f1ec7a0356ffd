"""Chooses the rows that one fit learns from, and how often it sees each."""

import argparse
import random
from collections.abc import Sequence

from adapters.models.calculator.network import (
    CHANGES,
    Network,
)
from adapters.models.calculator.reading import may_matter
from core.errors import InputError
from training.calculator.bases import PLANS, Plan
from training.calculator.imitation import imitated
from training.calculator.rows import Row, civil_opinions, presumed_calm
from training.calculator.variations import varied

# They repeat one another.
_OPINION_SHARE = 0.3
# Of the calm rows that the quick reader clears, which the close reader seldom meets.
_CLEARED_SHARE = 0.1


def lessons_of(rows: Sequence[Row], options: argparse.Namespace) -> list[Row]:
    plan, chance = PLANS[options.reader], random.Random(options.seed)
    taught = [row for row in rows if not row.is_held_out]
    again = [row for row in taught if (row.sheet or row.source).startswith(tuple(options.files))]
    if options.again and not again:
        raise InputError("--again needs --files that start the name of some examples or labels.")
    lessons = _told(taught, plan, options.passes, chance)
    lessons += _told(again, plan, options.again, chance)
    unlabelled = [
        (presumed_calm(options.folder, rows), plan.chat_share),
        (civil_opinions(options.folder, rows), _OPINION_SHARE * plan.english_share),
    ]
    if plan.imitated_share:
        read = imitated(options.folder, rows, options.out, options.fits)
        unlabelled.append((read, plan.imitated_share))
    for more, share in unlabelled:
        unseen = [row for row in more if not row.is_held_out]
        lessons += _drawn(unseen, share * options.passes, chance)
    if options.reader not in CHANGES:
        return lessons
    quick = Network("quick", options.out)
    return [
        row
        for row in lessons
        if row.is_harmful
        or chance.random() < _CLEARED_SHARE
        or may_matter(quick.read(row.as_read)[0])
    ]


def _told(rows: Sequence[Row], plan: Plan, passes: float, chance: random.Random) -> list[Row]:
    lessons = []
    for is_english, share in ((True, plan.english_share), (False, plan.other_repeats)):
        own, left = [row for row in rows if row.is_english == is_english], share * passes
        # Grave posts are rare.
        own += [row for row in own if row.is_grave]
        while left > 0:
            lessons += _drawn(varied(own, chance), min(left, 1), chance)
            left -= 1
    return lessons


def _drawn(rows: Sequence[Row], times: float, chance: random.Random) -> list[Row]:
    return [*rows] * int(times) + chance.sample(rows, int(len(rows) * (times % 1)))
