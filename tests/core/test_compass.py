import pytest

from core.compass import Position, Score
from core.scoring.reasons import is_flagged
from core.text.passages import split_passages


@pytest.mark.parametrize(
    ("x", "y", "label"),
    [
        (0, 0, "Neutral"),
        (0.6, -0.7, "Neutral"),
        (-5, 5, "Authoritarian Left"),
        (5, 5, "Authoritarian Right"),
        (-5, -5, "Libertarian Left"),
        (5, -5, "Libertarian Right"),
        (0.5, 3, "Authoritarian Centrist"),
        (-0.5, -3, "Libertarian Centrist"),
        (-3, 0.5, "Centrist Left"),
        (4, 0, "Centrist Right"),
        (9.6, 0.3, "Right"),
        (-6, 0.5, "Left"),
        (0.5, 6, "Authoritarian"),
        (-0.5, -6, "Libertarian"),
    ],
)
def test_label(x, y, label):
    assert Position(x, y).label == label


def test_calibration_stays_on_the_compass():
    assert Position(10, -3).relative_to(Position(-1, 1)) == Position(10, -4)


def test_only_a_magnitude_above_the_threshold_or_abuse_is_flagged():
    assert not is_flagged(Score(Position(3, 4)), 5)
    assert is_flagged(Score(Position(3, 4)), 4.9)
    assert is_flagged(Score(Position(0, 0), abusive=True), 7)


@pytest.mark.parametrize(
    "text", ["One. Two! Three? " * 90, "x" * 1500, "word " * 500, "文。" * 700]
)
def test_passages_are_short_and_lose_nothing(text):
    passages = split_passages(text)
    assert max(map(len, passages)) <= 400
    assert "".join(passages).replace(" ", "") == text.replace(" ", "")
