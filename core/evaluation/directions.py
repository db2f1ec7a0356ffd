"""Whether scores fall on the labelled side of an axis."""

from collections.abc import Sequence

from core.evaluation.estimates import Estimate, balanced_accuracy


def sign_accuracy(readings: Sequence[tuple[float, float]]) -> Estimate:
    """From (label, coordinate) pairs. A label of 0 is unrated; a coordinate of 0 is a miss."""
    return balanced_accuracy(
        [coordinate > 0 for label, coordinate in readings if label > 0],
        [coordinate < 0 for label, coordinate in readings if label < 0],
    )
