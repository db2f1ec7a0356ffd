"""The panel as the paper means it: a language model as the opinion agents, the judge and the check.

What never changes comes first in each prompt, so that a provider can cache it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.compass import Quadrant
from core.models import Model, Prompt, Steering
from core.rewriting import prompts
from core.rewriting.judge import Brief, Draft
from core.rewriting.result import Opinion
from core.text.comparison import words_of
from core.usage import Meter

_NO_POINT = "NOTHING"
_FIT = "fit"


@dataclass(frozen=True)
class Panel:
    model: Model
    steering: Steering = Steering.OFF
    # A small model hears no opinions, and is shown examples in place of a brief.
    is_small: bool = False

    async def hear(
        self, post: str, quadrants: Sequence[Quadrant], meter: Meter
    ) -> tuple[Opinion, ...]:
        """No agent sees another's answer."""
        agent, sides = prompts.template("agent"), prompts.read("agent")["sides"]
        asked = [agent.fill(post=post, side=sides[each], max_tokens=200) for each in quadrants]
        return tuple(map(Opinion, quadrants, await self.model.write(asked, meter)))

    async def draft(self, brief: Brief, meter: Meter) -> Draft | None:
        prompt = (_by_example if self.is_small else _by_brief)(brief)
        prompt = replace(prompt, temperature=0.7 if brief.rejected else 0.3, steering=self.steering)
        [text] = await self.model.write([prompt], meter)
        return None if text.strip(" .").upper() == _NO_POINT else Draft(text)

    async def faults(self, post: str, draft: Draft, meter: Meter) -> tuple[str, ...]:
        if self.is_small:
            # It cannot judge its own work, so it may only cut words, and fewer than half.
            before, after = set(words_of(post)), set(words_of(draft.text))
            is_cut = after <= before and 2 * len(after) > len(before)
            return () if is_cut else (prompts.read("feedback")["unfit"],)
        faults = prompts.read("check")["faults"]
        question = prompts.template("check").fill(post=post, rewrite=draft.text, temperature=0)
        [pick] = await self.model.choose([question], (_FIT, *faults), meter)
        return () if pick.option == _FIT else (faults[pick.option],)


def _by_example(brief: Brief) -> Prompt:
    return prompts.template("small_judge").fill(post=brief.post)


def _by_brief(brief: Brief) -> Prompt:
    wording = prompts.read("judge")
    parts = [("post", brief.post), *((each.quadrant, each.text) for each in brief.opinions)]
    for each in brief.rejected:
        reasons = [*each.faults, *[wording["too_strong"]] * each.is_too_strong]
        if each.charged_words:
            reasons.append(wording["suspects"].format(words=", ".join(each.charged_words)))
        parts += [("rejected", each.text), ("reason", " ".join(reasons))]
    if brief.edit:
        parts.append(("wish", wording["wishes"][brief.edit]))
    prompt = prompts.template("judge").fill_in_order(parts)
    briefs = (wording["briefs"][name].strip() for name in wording["roles"][brief.role])
    instructions = "\n\n".join([*briefs, prompt.instructions])
    return replace(prompt, instructions=instructions)
