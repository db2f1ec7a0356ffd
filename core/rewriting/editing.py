"""The embedded editor as the judge: it writes several attempts at once, and its grades choose."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher

from core.models import Edited, Editor
from core.rewriting import prompts
from core.rewriting.judge import Brief, Draft
from core.rewriting.references import invented
from core.rewriting.result import Edit
from core.text.added_details import added_names
from core.usage import Meter

# Set on held-out posts, graded blind.
_FIT_ENOUGH = 0.65
# In characters. Leaving out more of a long post would likely lose a point.
_LONGEST_BARE_INSULT = 100
# As long as the posts that it learnt from. It ends with a sentence if it can, or else a word.
_PASSAGE = re.compile(r".{1,400}(?:[.!?]\s+|\n+|\Z)|.{1,400}\s+|.{1,400}", re.DOTALL)


@dataclass(frozen=True)
class Editing:
    editor: Editor

    async def draft(self, brief: Brief, meter: Meter) -> Draft | None:
        """The calm passages of a long post stay as they are."""
        passages, text, is_fit = _PASSAGE.findall(brief.post), "", True
        is_long = len(passages) > 1
        hot = [it for it in passages if is_long and not await brief.is_calm(it)] or passages
        for passage in passages:
            # After one failure, editing the rest would only cost time.
            if passage not in hot or not is_fit:
                text += passage
            elif best := await self._best(passage.strip(), brief, meter):
                text += passage.replace(passage.strip(), best.text)
                is_fit &= best.fitness >= _FIT_ENOUGH
            elif len(passage) > _LONGEST_BARE_INSULT:
                is_fit = False
        faults = () if is_fit else (prompts.read("feedback")["unfit"],)
        return Draft(text.strip(), faults) if text.strip() else None

    async def faults(self, post: str, draft: Draft, meter: Meter) -> tuple[str, ...]:
        return draft.faults

    async def _best(self, passage: str, brief: Brief, meter: Meter) -> Edited | None:
        def worth(each: Edited) -> tuple[float, ...]:
            is_close = brief.edit is Edit.LIGHTER and each.fitness >= _FIT_ENOUGH
            return is_close and SequenceMatcher(None, passage, each.text).ratio(), each.fitness

        is_light, by_chance = await _manner(brief)
        edits = await self.editor.edit(passage, meter, is_light=is_light, by_chance=by_chance)
        # It guesses whom a nickname means, and a wrong guess blames a real person.
        edits = [Edited(it.text, 0) if added_names(passage, it.text) else it for it in edits]
        edits.sort(key=worth, reverse=True)
        usable = [it for it in edits if not invented(passage, it.text)]
        spent = [each.text for each in brief.rejected] + [passage] * bool(brief.edit)
        # Last, and not never: in a long post, the fault may have lain in another passage.
        usable.sort(key=lambda it: any(it.text in each for each in spent))
        for each in usable:
            if each.fitness >= _FIT_ENOUGH and await brief.is_calm(each.text):
                return each
        return next(iter(usable or edits), None)


async def _manner(brief: Brief) -> tuple[bool, bool]:
    """Whether to edit lightly, and whether by chance, once the likeliest wordings have failed."""
    if brief.edit:
        return brief.edit is Edit.LIGHTER, len(brief.rejected) > 1
    # A post with no contempt in it leaves a light edit nothing to do.
    if await brief.is_calm(brief.post):
        return False, bool(brief.rejected)
    return len(brief.rejected) != 1, len(brief.rejected) > 1
