"""The validator: how likely is it that a statement's own wording is biased?"""

from core import prompts
from core.models import Chooser
from core.usage import Meter

# Bias is high above this likelihood. Set for the embedded model, which leans to "neutral", on
# benchmarks/data/wording.jsonl.
CUT = 0.3
# It half suspects any view, however politely put, and a right-wing one more.
OPINION_CUT = 0.8


async def validate(chooser: Chooser, passage: str, meter: Meter) -> float:
    """0 or 1 from a model that gives no likelihoods."""
    question = prompts.template("validator").fill(post=passage, temperature=0)
    [pick] = await chooser.choose([question], ("biased", "neutral"), meter)
    return pick.likelihood_of("biased")
