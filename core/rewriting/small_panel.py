"""The panel as the embedded model was fitted to it: a form, where agents only name words."""

from collections.abc import Sequence
from dataclasses import replace

from core.compass import Quadrant
from core.models import Prompt
from core.rewriting import prompts
from core.rewriting.panel import Rejected
from core.rewriting.result import Edit, Opinion
from core.text.comparison import content_words

# For the first try at a kind of edit, and for a repeat: the likeliest wording comes first, and
# chance only once that has failed. Any further from the post, and most edits change its meaning.
_TEMPERATURES = (0.3, 0.7)
_COPY_PENALTIES = (0.5, 1.2)
# A post with more content words than this says something, whatever a small judge makes of it.
_WORDS_OF_AN_INSULT = 6


class SmallPanel:
    """Each request continues the one before, so that the model need read only what is new."""

    keeps_layout = False

    def opinion(self, post: str, quadrant: Quadrant) -> Prompt:
        return prompts.template("judge").form([("post", post)], quadrant)

    def rewrite(
        self,
        role: str,
        post: str,
        opinions: Sequence[Opinion],
        rejected: Sequence[Rejected],
        edit: Edit | None,
    ) -> Prompt:
        parts = [("post", post), *((opinion.quadrant, opinion.text) for opinion in opinions)]
        earlier: list[tuple[str, str]] = []
        for each in rejected:
            earlier += [("rejected", each.text), ("reason", _reason(each))]
        template, kind = prompts.template(role), edit or _kind_after(rejected)
        is_repeat = bool(rejected) and kind == (edit or _kind_after(rejected[:-1]))
        return replace(
            template.form(parts + earlier, kind),
            distractions=frozenset(template.fill_in_order(earlier).request.split("\n")),
            source=post,
            copy_penalty=0.0 if edit is Edit.LIGHTER else _COPY_PENALTIES[is_repeat],
            temperature=_TEMPERATURES[is_repeat],
        )

    def may_be_pointless(self, post: str) -> bool:
        return len(content_words(post)) <= _WORDS_OF_AN_INSULT


def _reason(rejected: Rejected) -> str:
    wording = prompts.read("feedback")
    reasons = [*rejected.faults, *[wording["too_strong"]] * rejected.is_too_strong]
    if rejected.charged_words:
        reasons.append(wording["without"].format(words=", ".join(rejected.charged_words)))
    return " ".join(reasons)


def _kind_after(rejected: Sequence[Rejected]) -> str:
    return Edit.STRONGER if any(each.is_too_strong for each in rejected) else "edited"
