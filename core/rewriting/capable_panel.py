"""The panel as the paper means it, and its check, for a model that can follow a brief.

What never changes comes first in each prompt, so that a provider can cache it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.compass import Quadrant
from core.models import Chooser, Prompt
from core.rewriting import prompts
from core.rewriting.panel import Rejected
from core.rewriting.references import MarkedPost
from core.rewriting.result import Edit, Opinion
from core.text.added_details import added_particulars
from core.usage import Meter

_FIT = "fit"


class CapablePanel:
    keeps_layout = True

    def opinion(self, post: str, quadrant: Quadrant) -> Prompt:
        side = prompts.read("capable_agent")["sides"][quadrant]
        return prompts.template("capable_agent").fill(post=post, side=side, max_tokens=200)

    def rewrite(
        self,
        role: str,
        post: str,
        opinions: Sequence[Opinion],
        rejected: Sequence[Rejected],
        edit: Edit | None,
    ) -> Prompt:
        wording = prompts.read("capable_editor")
        parts = [("post", post), *((opinion.quadrant, opinion.text) for opinion in opinions)]
        for each in rejected:
            reasons = [*each.faults, *[wording["too_strong"]] * each.is_too_strong]
            if each.charged_words:
                reasons.append(wording["suspects"].format(words=", ".join(each.charged_words)))
            parts += [("rejected", each.text), ("reason", " ".join(reasons))]
        if edit:
            parts.append(("wish", wording["wishes"][edit]))
        prompt = prompts.template("capable_editor").fill_in_order(parts)
        briefs = (wording["briefs"][name].strip() for name in wording["roles"][role])
        instructions = "\n\n".join([*briefs, prompt.instructions])
        return replace(prompt, instructions=instructions, temperature=0.7 if rejected else 0.3)

    def may_be_pointless(self, post: str) -> bool:
        return True


@dataclass(frozen=True)
class RubricCheck:
    """A `FaultFinder`. Links, mentions and numbers are checked exactly, and the rest is asked."""

    chooser: Chooser

    async def faults(self, original: str, rewrite: str, meter: Meter) -> tuple[str, ...]:
        if invented := added_particulars(*map(MarkedPost.unmarked, (original, rewrite))):
            return (prompts.read("feedback")["invented"].format(items=", ".join(invented)),)
        faults = prompts.read("capable_check")["faults"]
        question = prompts.template("capable_check").fill(
            post=original, rewrite=rewrite, temperature=0
        )
        [pick] = await self.chooser.choose([question], (_FIT, *faults), meter)
        return () if pick.option == _FIT else (faults[pick.option],)
