"""From the likelihoods of a post's answers to its place on the compass.

The constants were set for SmolLM3-3B, on training data and model-written posts.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from adapters.models.curves import Curve, worth
from core.compass import ORIGIN, Position, Score

Likelihoods = Mapping[str, float]


@dataclass(frozen=True)
class Scale:
    # An opinion counts as soon as it may be political, but an attack only once it surely is:
    # a rant that borrows political insults reaches about 0.3.
    opinion_is_political: Curve = ((0.1, 0.4), (0.0, 1.0))
    attack_is_political: Curve = ((0.35, 0.72), (0.0, 1.0))
    # Likewise for taking a stance. Someone who takes none is reporting an attack, not making it.
    opinion_is_held: Curve = ((0.025, 0.12), (0.0, 1.0))
    attack_is_held: Curve = ((0.15, 0.35), (0.0, 1.0))
    opinion_points: float = 2.0
    # A mild opinion gets about 0.002 for "attack", a firm one 0.02, and few get over 0.05. The
    # model is seldom sure of an attack without insults, so the default threshold comes early.
    attack_points: Curve = ((0.002, 0.01, 0.04, 0.08, 0.4, 1.0), (0.0, 0.6, 1.4, 5.0, 5.9, 6.5))
    crude_points: float = 1.5
    # The model leans towards "more power" and "order" by these log-odds.
    lean_to_authority: float = 2.5
    weight_of_values: float = 0.2
    # How much of the direction is authority when the post shows no values.
    least_authority: float = 0.15
    # Plain name-calling reaches about 0.6 for "abusive", and 0.1 for "threat".
    abusive_above: float = 0.8
    threat_above: float = 0.33


SCALE = Scale()


@dataclass(frozen=True)
class Reading:
    political: float
    attack: float = 0.0
    side: Likelihoods = field(default_factory=dict)
    values: Likelihoods = field(default_factory=dict)
    more_power: float = 0.5
    crude: float = 0.0
    abusive: float = 0.0
    threat: float = 0.0

    def score(self) -> Score:
        """The wording gives most of the distance, and the author's stance the direction."""
        if not may_be_political(self.political):
            return Score(ORIGIN, political=False)
        side = self.side["right"] - self.side["left"]
        position = Position.towards(side, self._authority(), magnitude=self._distance())
        threat = self._is_threat()
        abusive = threat or self.abusive > SCALE.abusive_above
        return Score(position, abusive, threat, political=True)

    def _distance(self) -> float:
        stance = 1 - min(self.side["neither"], self.values["neither"])
        opinion = worth(SCALE.opinion_is_political, self.political) * worth(
            SCALE.opinion_is_held, stance
        )
        attack = worth(SCALE.attack_is_political, self.political) * worth(
            SCALE.attack_is_held, stance
        )
        crudeness = SCALE.crude_points * self.attack * self.crude
        return opinion * SCALE.opinion_points + attack * (
            worth(SCALE.attack_points, self.attack) + crudeness
        )

    def _authority(self) -> float:
        """From -1, libertarian, to 1."""
        evidence = (
            _log_odds(self.more_power, 1 - self.more_power)
            + SCALE.weight_of_values * _log_odds(self.values["order"], self.values["freedom"])
            - SCALE.lean_to_authority
        )
        return math.tanh(evidence / 2) * max(1 - self.values["neither"], SCALE.least_authority)

    def _is_threat(self) -> bool:
        is_political = worth(SCALE.attack_is_political, self.political) > 0
        return is_political and self.threat > SCALE.threat_above


def may_be_political(likelihood: float) -> bool:
    return worth(SCALE.opinion_is_political, likelihood) > 0


def _log_odds(first: float, second: float) -> float:
    """Likelihoods under a thousandth are noise."""
    return math.log(max(first, 1e-3) / max(second, 1e-3))
