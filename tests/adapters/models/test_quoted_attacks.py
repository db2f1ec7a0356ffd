"""How the embedded scorer treats a quote, with the model's answers scripted."""

import asyncio
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest

from adapters.models.local.scoring import read_score
from core.compass import Position, Score
from core.models import Pick, Post
from core.text.quoting import own_words

REPORT = 'The senator called them "traitors" on Monday.'


class Form:
    async def read(self, post):
        is_attack = "traitors" in post.text or "liar" in post.text
        score = Score(Position(9 if is_attack else 1, 0), abusive="vermin" in post.text)
        return SimpleNamespace(score=lambda: score)


def scored(text, pick):
    writing = SimpleNamespace(choose=AsyncMock(return_value=pick))
    return asyncio.run(read_score(Post(text), Form(), writing))


@pytest.mark.parametrize(
    ("text", "pick", "magnitude"),
    [
        (REPORT, Pick("reports", 0.99), 1),
        (REPORT, Pick("reports", 0.6), 9),
        (REPORT, Pick("agrees", 0.99), 9),
        (f"{REPORT} What a liar.", Pick("reports", 0.99), 9),
        ('"They are traitors."', Pick("reports", 0.99), 9),
    ],
)
def test_only_a_quote_that_is_surely_reported_is_left_out(text, pick, magnitude):
    assert scored(text, pick).magnitude == magnitude


def test_quoted_abuse_still_reaches_the_moderators():
    assert scored('He said "traitors and vermin".', Pick("reports")).abusive


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "She said \u201cno way\u201d, and he wrote \u2018it\u2019s on\u2019.",
            'She said "...", and he wrote "...".',
        ),
        ("He called it 'a sham' in Tuesday's debate.", 'He called it "..." in Tuesday\'s debate.'),
        ("He said it's the voters' fault.", None),
        ('"He said they are traitors."', None),
        ('Their "reform" is theft.', None),
    ],
)
def test_a_quote_needs_marks_and_a_speaker(text, expected):
    assert own_words(text) == expected
