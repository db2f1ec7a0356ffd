"""Has a language model say which way a calm opinion points, which the encoder often gets wrong."""

from dataclasses import replace

from core.compass import CENTRE_BAND, Position, Score
from core.models import Chooser
from core.scoring import prompts
from core.text.cleaning import clean
from core.text.passages import PASSAGE_CHARS
from core.usage import Meter

# Above this a post names its target, and the encoder finds its side.
_CALM_UP_TO = 5.0
_AXES = {"side": ("right", "left"), "values": ("authority", "liberty")}


def is_calm_opinion(score: Score) -> bool:
    return CENTRE_BAND < score.magnitude <= _CALM_UP_TO and not score.marks


async def redirected(score: Score, text: str, chooser: Chooser, meter: Meter) -> Score:
    """The same magnitude, in the direction that the model finds."""
    post, leanings = [("post", clean(text)[:PASSAGE_CHARS])], []
    for axis, options in _AXES.items():
        question = replace(prompts.template("direction").form(post, axis), temperature=0)
        [pick] = await chooser.choose([question], options, meter)
        leanings.append(pick.likelihood_of(options[0]) - 0.5)
    return replace(score, position=Position.towards(*leanings, magnitude=score.magnitude))
