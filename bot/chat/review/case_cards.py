"""What moderators see of a case. A card is always drawn from the case as it stands."""

from collections.abc import Iterator

from bot import wording
from bot.chat import explanation_sections
from bot.chat.controls import Action, control_id
from bot.chat.review import words
from bot.chat.review.summaries import decision, excerpt
from core.card import (
    Button,
    Card,
    ChannelLink,
    Emphasis,
    Facts,
    Link,
    Quote,
    Section,
    Span,
    paragraph,
)
from core.result import Opinion, Verdict
from storage import suggestions
from storage.tables import AppealState, Case, Origin, PostState, ReviewStatus, RewriteState
from storage.tables.explained import ExplanationState

_REPLIED_TO_CHARACTERS = 500
_UNTIL_ASKED = {
    RewriteState.ON_REQUEST: words.REWRITE_ON_REQUEST,
    RewriteState.DEFERRED: words.REWRITE_DEFERRED,
}


def case_card(case: Case, *, hide_positions: bool) -> Card:
    if case.text is None:
        return _closed_card(case)
    sections = (
        *_post(case, case.text, hide_positions),
        *_why(case, case.text),
        *_rewrite(case, hide_positions),
        *_review(case),
    )
    footer = wording.CASE_FOOTER if case.is_scored else words.UNSCORED_FOOTER
    hint = f" {words.CONFIRM_HINT}" if case.awaits_decision else ""
    return Card(
        _title(case).format(id=case.id),
        sections,
        footer=footer.format(model=case.model) + hint,
        buttons=tuple(_buttons(case)),
    )


def perspectives_card(case: Case) -> Card:
    title = wording.PERSPECTIVES_TITLE.format(id=case.id)
    quotes = tuple(Quote(opinion.quadrant.label, opinion.text) for opinion in _opinions(case))
    if not quotes:
        return Card(title, (paragraph(wording.NO_PERSPECTIVES),))
    back = Button(control_id(Action.CASE, case.id), words.CASE.format(id=case.id))
    return Card(title, quotes, footer=wording.PERSPECTIVES_FOOTER, buttons=(back,))


def appeal_notice(case: Case) -> Card:
    """It is never redrawn, so it quotes nothing and names nobody."""
    return Card(
        words.APPEAL_NOTICE_TITLE.format(id=case.id),
        (paragraph(words.APPEAL_NOTICE),),
        buttons=(Button(control_id(Action.CASE, case.id), words.CASE.format(id=case.id)),),
    )


def _closed_card(case: Case) -> Card:
    verdict = (paragraph(decision(case), heading=words.DECISION),) if case.decided_at else ()
    return Card(words.CLOSED_TITLE.format(id=case.id), (paragraph(words.CLOSED), *verdict))


def _title(case: Case) -> str:
    if case.appeal_state is AppealState.OPEN:
        return words.APPEALED_TITLE
    undecided = words.REPORTED_TITLE if case.origin is Origin.REPORT else wording.CASE_TITLE
    return words.TITLES.get(case.status, undecided)


def _post(case: Case, text: str, hide_positions: bool) -> Iterator[Section]:
    if case.reply_to_text:
        yield Quote(words.IN_REPLY_TO, excerpt(case.reply_to_text, _REPLIED_TO_CHARACTERS))
    yield explanation_sections.highlighted(wording.POST, text, case.shown_explanation)
    facts: list[tuple[str, Span]] = [
        (wording.AUTHOR, case.author_name or case.author_id or wording.UNKNOWN_AUTHOR),
        (wording.CHANNEL, ChannelLink(case.channel_id)),
    ]
    if case.is_scored and not hide_positions:
        facts.append((wording.POSITION, wording.position(case.score)))
    magnitude = wording.magnitude(case.score) if case.is_scored else words.NOT_SCORED
    yield Facts((*facts, (wording.MAGNITUDE, magnitude)))
    if case.link and case.post_state is not PostState.DELETED:
        yield paragraph(Link(wording.OPEN_POST, case.link))
    if case.reported_at:
        yield paragraph(words.REPORTED)
    if change := _change_to_post(case):
        yield paragraph(change)


def _change_to_post(case: Case) -> str | None:
    if case.post_state is PostState.DELETED:
        return wording.POST_DELETED
    if case.post_state is PostState.CLEARED:
        return wording.POST_CLEARED
    return wording.POST_EDITED if case.revision > 1 else None


def _why(case: Case, text: str) -> Iterator[Section]:
    if explanation := case.shown_explanation:
        remark = words.NEVER_NUDGED if case.is_plain_fact else ""
        yield from explanation_sections.why(text, explanation, remark=remark)
    elif note := _why_no_explanation(case):
        yield paragraph(note, heading=explanation_sections.HEADING)


def _why_no_explanation(case: Case) -> str | None:
    if case.abusive:
        return words.EXPLAINED_AS_ABUSE
    if case.explanation_state is ExplanationState.FAILED:
        return words.EXPLANATION_FAILED
    if case.needs_explanation:
        return words.EXPLANATION_WAITING
    is_put_off = case.awaits_explanation and case.is_live and case.is_scored
    return words.EXPLANATION_ON_REQUEST if is_put_off else None


def _rewrite(case: Case, hide_positions: bool) -> Iterator[Section]:
    if case.result and (best := case.result.best):
        yield Quote(wording.REWRITE, best.text)
        after = (wording.AFTER, wording.reading(best.score, hide_position=hide_positions))
        if model := case.other_rewriting_model:
            before = wording.reading(case.result.original, hide_position=hide_positions)
            yield Facts(((wording.BEFORE, before), after))
            yield paragraph(words.OTHER_MODEL.format(model=model))
        else:
            yield Facts((after,))
        yield paragraph(wording.conclusion(case.result))
    elif note := _why_no_rewrite(case):
        yield paragraph(note)


def _why_no_rewrite(case: Case) -> str | None:
    if not case.is_scored:
        return words.SCORE_WAITING if case.needs_score else words.SCORE_FAILED
    if case.rewrite_state is RewriteState.WAITING:
        return wording.REWRITE_WAITING if case.needs_rewrite else None
    if case.rewrite_state in _UNTIL_ASKED:
        return _UNTIL_ASKED[case.rewrite_state] if case.is_live else None
    if case.rewrite_state is RewriteState.FAILED:
        return wording.REWRITE_FAILED
    return wording.NO_REWRITE.get(Verdict(case.rewrite_state))


def _review(case: Case) -> Iterator[Section]:
    if case.suggestion_text and case.suggestion_text != case.rewrite:
        yield Quote(words.SUGGESTION_AS_SENT, case.suggestion_text)
    if case.suggestion_state:
        source = words.BY_NUDGE if case.is_nudge else ""
        fate = words.SUGGESTION_FATES[case.suggestion_state]
        yield paragraph(source + fate, heading=words.SUGGESTION)
    if verdict := decision(case):
        yield paragraph(verdict, heading=words.DECISION)
    if case.appeal_state:
        yield paragraph(words.APPEALS[case.appeal_state], heading=words.APPEAL)


def _buttons(case: Case) -> Iterator[Button]:
    def button(action: Action, label: str, emphasis: Emphasis = Emphasis.PLAIN) -> Button:
        return Button(control_id(action, case.id), label, emphasis)

    is_settled = case.rewrite_state is not RewriteState.WAITING
    if case.awaits_decision:
        yield button(Action.CONFIRM, words.CONFIRM, Emphasis.PRIMARY)
        yield button(Action.DISMISS, words.DISMISS)
    if is_settled and suggestions.may_offer(case):
        yield button(Action.SUGGEST, words.SEND_SUGGESTION)
    if is_settled and case.is_live and not case.abusive:
        is_first = case.rewrite_state in _UNTIL_ASKED
        yield button(Action.REWRITE, words.REWRITE_FIRST if is_first else words.REWRITE_AGAIN)
    if case.status is not ReviewStatus.OPEN and case.appeal_state is not AppealState.OPEN:
        yield button(Action.REOPEN, words.REOPEN)
    if _opinions(case):
        yield button(Action.PERSPECTIVES, wording.PERSPECTIVES)


def _opinions(case: Case) -> tuple[Opinion, ...]:
    return case.result.opinions if case.result else ()
