"""The checker: is a statement a fact or an opinion, and does a fact show signs of slant?"""

from dataclasses import dataclass

from core import prompts
from core.explanation import Kind
from core.models import Chooser
from core.usage import Meter

# A small model's doubt about a plain fact is itself a sign of slant.
SURELY_PLAIN = 0.8
_ANSWERS = ("opinion", "tinted", "fact")


@dataclass(frozen=True)
class Checked:
    kind: Kind
    needs_validation: bool


async def check(chooser: Chooser, passage: str, meter: Meter) -> Checked:
    question = prompts.template("checker").fill(post=passage, temperature=0)
    [pick] = await chooser.choose([question], _ANSWERS, meter)
    is_plain = pick.option == "fact" and pick.likelihood >= SURELY_PLAIN
    return Checked(Kind.OPINION if pick.option == "opinion" else Kind.FACT, not is_plain)
