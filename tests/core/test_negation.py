import pytest

from core.rewriting.negation import flipped_phrases


@pytest.mark.parametrize(
    ("original", "rewrite", "flipped"),
    [
        (
            "Fools! NO new tolls is the answer",
            "We agree, and new tolls is the answer",
            ["new tolls"],
        ),
        ("The vote was a sham, idiot", "The vote wasn\u2019t a sham", ["a sham"]),
        ("That clown never paid rent", "He paid rent", ["paid rent"]),
        ("That clown never paid rent", "He hasn't paid rent", []),
        ("These ghouls dont help renters", "They should help renters", []),
        ("These ghouls dont help renters", "They fail to help renters", []),
        ("These ghouls dont help renters", "They don't really help renters", []),
        ("No, tolls work, idiot", "Tolls work", []),
    ],
)
def test_a_lost_or_gained_negation_is_found(original, rewrite, flipped):
    assert flipped_phrases(original, rewrite) == flipped
