"""What the encoder says of a post, and the place on the compass that follows."""

from dataclasses import dataclass, fields

from adapters.models.curves import Curve, worth
from core.compass import CENTRE_BAND, Position, Score
from core.scoring.reasons import is_flagged


@dataclass(frozen=True)
class Scale:
    """Set on rows of the training files that nothing was fitted on."""

    opinion_points: float = 2.0
    hostility_points: Curve = ((0.0, 0.17, 0.5, 0.8, 1.0), (0.0, 5.0, 7.0, 8.5, 10.0))
    # The most that a post can get, by how likely it is to be political. A bare insult is about
    # 0.4, and so stays under the default threshold unless what went before says more.
    ceiling: Curve = ((0.05, 0.12, 0.3, 0.65, 0.8), (0.0, 3.5, 5.5, 7.0, 10.0))
    threat_above: float = 0.6
    dehumanising_above: float = 0.7
    # Under this, the other party's name would not bring a post near a flag.
    names_matter_above: float = 0.1
    # Under this, a calm post is taken for chat.
    political_above: float = 0.3
    # Under this, a post has no place on the compass. A bare insult is just under it.
    placed_above: float = 0.45
    # No threat taught that head anything, and it leans towards yes on them.
    threat_placed_above: float = 0.9
    # Under this, the vermin in a post may be real ones, and a post in a language that was not
    # fitted may be game talk, which a language model takes for abuse.
    surely_political_above: float = 0.65
    # Under this, what went before cannot bring a post near a flag.
    context_matters_above: float = 0.5


SCALE = Scale()


@dataclass(frozen=True)
class Reading:
    """The likelihood that each head gives."""

    political: float
    # The author takes a side, and does not just report or ask.
    opinion: float
    rude: float
    # A partisan attack, however polished.
    attack: float
    # Contempt for a group of people.
    contempt: float
    # A slur, or words that make people less than human.
    dehumanising: float
    threat: float
    right: float
    authoritarian: float

    @property
    def hostile(self) -> float:
        """The likelihood that it is rude, an attack or contempt: their odds add up."""
        odds = sum(each / (1 - each + 1e-9) for each in (self.rude, self.attack, self.contempt))
        return odds / (1 + odds)

    @property
    def may_matter(self) -> bool:
        score = self.score()
        return self.political > SCALE.political_above or is_flagged(score, CENTRE_BAND)

    @property
    def needs_context(self) -> bool:
        """A threat does not borrow a side from the argument before it."""
        is_capped = 0 < self._ceiling < self._points and not self.score().threat
        return self.hostile > SCALE.context_matters_above and is_capped

    def score(self) -> Score:
        """The wording gives the distance, and the author's stance the direction."""
        distance = min(self._points, self._ceiling)
        threat = self.threat > SCALE.threat_above
        dehumanises = self.dehumanising > SCALE.dehumanising_above
        return Score(
            Position.towards(self.right - 0.5, self.authoritarian - 0.5, magnitude=distance),
            abusive=threat or (dehumanises and self.political > SCALE.surely_political_above),
            threat=threat,
            political=self.political
            > (SCALE.threat_placed_above if threat else SCALE.placed_above),
        )

    @property
    def _points(self) -> float:
        of_opinion = SCALE.opinion_points * self.opinion * self.political
        return max(of_opinion, worth(SCALE.hostility_points, self.hostile))

    @property
    def _ceiling(self) -> float:
        return worth(SCALE.ceiling, self.political)


HEADS = tuple(field.name for field in fields(Reading))
HOSTILE_HEADS = ("rude", "attack", "contempt")
# Stands between earlier messages and the post that is read after them.
AFTER_CONTEXT = " \u00bb\u00bb "
