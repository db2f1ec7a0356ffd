"""The judge, and the lone editors that the simpler strategies put in its place."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from core.models import Prompt
from core.rewriting import prompts
from core.rewriting.result import Edit, Opinion
from core.text.comparison import content_words

# For the first try at a kind of edit, and for a repeat: the likeliest wording comes first, and
# chance only once that has failed. Any further from the post, and most edits change its meaning.
_TEMPERATURES = (0.3, 0.7)
_COPY_PENALTIES = (0.5, 1.2)
_NO_POINT = "NOTHING"
# A post with more content words than this says something, whatever the judge makes of it.
_WORDS_OF_AN_INSULT = 6


@dataclass(frozen=True)
class Rejected:
    """An earlier wording, as the judge wrote it."""

    text: str
    faults: Sequence[str] = ()
    is_too_strong: bool = False
    charged_words: Sequence[str] = ()

    @property
    def reason(self) -> str:
        wording = prompts.read("feedback")
        reasons = [*self.faults, wording["too_strong"]] if self.is_too_strong else [*self.faults]
        if self.charged_words:
            reasons.append(wording["without"].format(words=", ".join(self.charged_words)))
        return " ".join(reasons)


def rewrite_prompt(
    role: str,
    post: str,
    opinions: Sequence[Opinion],
    rejected: Sequence[Rejected],
    edit: Edit | None = None,
) -> Prompt:
    """Each request continues the one before, so that a model need read only what is new."""
    parts = [("post", post), *((opinion.quadrant, opinion.text) for opinion in opinions)]
    earlier: list[tuple[str, str]] = []
    for each in rejected:
        earlier += [("rejected", each.text), ("reason", each.reason)]
    template, kind = prompts.template(role), edit or _kind_after(rejected)
    is_repeat = bool(rejected) and kind == (edit or _kind_after(rejected[:-1]))
    return replace(
        template.form(parts + earlier, kind),
        distractions=frozenset(template.fill_in_order(earlier).request.split("\n")),
        source=post,
        copy_penalty=0.0 if edit is Edit.LIGHTER else _COPY_PENALTIES[is_repeat],
        temperature=_TEMPERATURES[is_repeat],
    )


def is_no_point(answer: str) -> bool:
    return answer.strip(" .").upper() == _NO_POINT


def may_be_pointless(post: str) -> bool:
    return len(content_words(post)) <= _WORDS_OF_AN_INSULT


def _kind_after(rejected: Sequence[Rejected]) -> str:
    return Edit.STRONGER if any(each.is_too_strong for each in rejected) else "edited"
