"""The judge, and the lone editors that the simpler strategies put in its place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from core import prompts
from core.charged_words import ChargedWords
from core.models import Prompt
from core.result import Edit, Opinion
from core.words import content_words

_FIRST_TEMPERATURE = 0.3
_NO_POINT = "NOTHING"
# A post with more content words than this says something, whatever the judge makes of it.
_WORDS_OF_AN_INSULT = 6


@dataclass(frozen=True)
class Rejected:
    """An earlier wording, as the judge wrote it."""

    text: str
    faults: Sequence[str] = ()
    charged_words: Sequence[str] = ()

    @property
    def reason(self) -> str:
        wording = prompts.read("feedback")
        reasons = list(self.faults) or [wording["too_strong"]]
        if self.charged_words:
            reasons.append(wording["without"].format(words=", ".join(self.charged_words)))
        return " ".join(reasons)


def rewrite_prompt(
    role: str,
    post: str,
    opinions: Sequence[Opinion],
    charged: ChargedWords,
    rejected: Sequence[Rejected],
    edit: Edit | None = None,
) -> Prompt:
    """Each request continues the one before, so that a model need read only what is new."""
    parts = [("post", post), *((opinion.quadrant.value, opinion.text) for opinion in opinions)]
    for each in rejected:
        parts += [("rejected", each.text), ("reason", each.reason)]
    if edit:
        parts.append(("edit", prompts.read("feedback")["edits"][edit]))
    prompt = prompts.template(role).form(parts, "edited")
    strictly = edit is Edit.STRONGER or any(each.charged_words for each in rejected)
    return replace(
        prompt,
        bars=partial(charged.bars, strictly=strictly),
        # The likeliest wording comes first, and chance only once that has failed.
        temperature=prompt.temperature if rejected else _FIRST_TEMPERATURE,
    )


def is_no_point(answer: str) -> bool:
    return answer.strip(" .").upper() == _NO_POINT


def may_be_pointless(post: str) -> bool:
    return len(content_words(post)) <= _WORDS_OF_AN_INSULT
