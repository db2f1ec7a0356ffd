"""The checker: is a statement a fact or an opinion, and does a fact show signs of slant?"""

from dataclasses import dataclass

from core import prompts
from core.explanation import Kind
from core.models import Chooser, Pick
from core.usage import Meter

# A small model's doubt about a plain fact is itself a sign of slant.
SURELY_PLAIN = 0.9
# It also calls many a rant tinted news.
_SURELY_NEWS = 0.95


@dataclass(frozen=True)
class Checked:
    # None for a slanted statement that could be either. `settle_kind` then tells.
    kind: Kind | None
    needs_validation: bool


async def check(chooser: Chooser, passage: str, meter: Meter) -> Checked:
    pick = await _ask(chooser, passage, ("opinion", "tinted", "fact"), meter)
    if pick.option == "tinted":
        return Checked(Kind.FACT if pick.likelihood >= _SURELY_NEWS else None, True)
    kind = Kind(pick.option)
    return Checked(kind, kind is Kind.OPINION or pick.likelihood < SURELY_PLAIN)


async def settle_kind(chooser: Chooser, passage: str, meter: Meter) -> Kind:
    return Kind((await _ask(chooser, passage, ("opinion", "fact"), meter)).option)


async def _ask(chooser: Chooser, passage: str, options: tuple[str, ...], meter: Meter) -> Pick:
    question = prompts.template("checker").fill(post=passage, temperature=0)
    [pick] = await chooser.choose([question], options, meter)
    return pick
