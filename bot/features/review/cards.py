"""What moderators see of cases. A card is always drawn from its cases as they stand."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from bot import wording as shared
from bot.chat import sections as shared_sections
from bot.chat.cases import SUGGESTION_FATES
from bot.chat.routes import Control, control_id
from bot.features.review import wording
from bot.wording import excerpt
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
from storage.tables import (
    Case,
    Digest,
    DismissReason,
    ExplanationState,
    Origin,
    PostState,
    ReviewStatus,
    RewriteState,
)

_REPLIED_TO_CHARACTERS = 500
_UNTIL_ASKED = {
    RewriteState.ON_REQUEST: wording.REWRITE_ON_REQUEST,
    RewriteState.DEFERRED: wording.REWRITE_DEFERRED,
}

TEXTS_SHOWN = 8

_EXCERPT_CHARACTERS = 200


def case_card(case: Case, *, hide_positions: bool) -> Card:
    if case.text is None:
        return _closed_card(case)
    sections = (
        *_post(case, case.text, hide_positions),
        *_why(case, case.text),
        *_rewrite(case, hide_positions),
        *_review(case),
    )
    footer = wording.CASE_FOOTER if case.is_scored else wording.UNSCORED_FOOTER
    hint = f" {wording.CONFIRM_HINT}" if case.awaits_decision else ""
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
    back = Button(control_id(Control.CASE, case.id), wording.CASE.format(id=case.id))
    return Card(title, quotes, footer=wording.PERSPECTIVES_FOOTER, buttons=(back,))


def appeal_notice(case: Case) -> Card:
    """It is never redrawn, so it quotes nothing and names nobody."""
    return Card(
        wording.APPEAL_NOTICE_TITLE.format(id=case.id),
        (paragraph(wording.APPEAL_NOTICE),),
        buttons=(Button(control_id(Control.CASE, case.id), wording.CASE.format(id=case.id)),),
    )


def _closed_card(case: Case) -> Card:
    verdict = (paragraph(decision(case), heading=wording.DECISION),) if case.decided_at else ()
    return Card(wording.CLOSED_TITLE.format(id=case.id), (paragraph(wording.CLOSED), *verdict))


def _title(case: Case) -> str:
    if case.is_appealed:
        return wording.APPEALED_TITLE
    undecided = wording.REPORTED_TITLE if case.origin is Origin.REPORT else wording.CASE_TITLE
    return wording.TITLES.get(case.status, undecided)


def _post(case: Case, text: str, hide_positions: bool) -> Iterator[Section]:
    if case.reply_to_text:
        yield Quote(wording.IN_REPLY_TO, excerpt(case.reply_to_text, _REPLIED_TO_CHARACTERS))
    yield shared_sections.highlighted(wording.POST, text, case.shown_explanation)
    facts: list[tuple[str, Span]] = [
        (wording.AUTHOR, case.author_name or case.author_id or wording.UNKNOWN_AUTHOR),
        (wording.CHANNEL, ChannelLink(case.channel_id)),
    ]
    if case.is_scored and not hide_positions:
        facts.append((shared.POSITION, shared.position(case.score)))
    magnitude = shared.magnitude(case.score) if case.is_scored else wording.NOT_SCORED
    yield Facts((*facts, (shared.MAGNITUDE, magnitude)))
    if case.link and case.post_state is not PostState.DELETED:
        yield paragraph(Link(shared.OPEN_POST, case.link))
    if case.reported_at:
        yield paragraph(wording.REPORTED)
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
        remark = wording.NEVER_NUDGED if case.is_plain_fact else ""
        yield from shared_sections.why(text, explanation, remark=remark)
    elif note := _why_no_explanation(case):
        yield paragraph(note, heading=shared_sections.WHY)


def _why_no_explanation(case: Case) -> str | None:
    if case.abusive:
        return wording.EXPLAINED_AS_ABUSE
    if case.explanation_state is ExplanationState.FAILED:
        return wording.EXPLANATION_FAILED
    if case.needs_explanation:
        return wording.EXPLANATION_WAITING
    is_put_off = case.awaits_explanation and case.is_live and case.is_scored
    return wording.EXPLANATION_ON_REQUEST if is_put_off else None


def _rewrite(case: Case, hide_positions: bool) -> Iterator[Section]:
    if case.result and (best := case.result.best):
        yield Quote(shared.REWRITE, best.text)
        after = (shared.AFTER, shared.reading(best.score, hide_position=hide_positions))
        if model := case.other_rewriting_model:
            before = shared.reading(case.result.original, hide_position=hide_positions)
            yield Facts(((shared.BEFORE, before), after))
            yield paragraph(wording.OTHER_MODEL.format(model=model))
        else:
            yield Facts((after,))
        yield paragraph(shared.conclusion(case.result))
    elif note := _why_no_rewrite(case):
        yield paragraph(note)


def _why_no_rewrite(case: Case) -> str | None:
    if not case.is_scored:
        return wording.SCORE_WAITING if case.needs_score else wording.SCORE_FAILED
    if case.rewrite_state is RewriteState.WAITING:
        return wording.REWRITE_WAITING if case.needs_rewrite else None
    if case.rewrite_state in _UNTIL_ASKED:
        return _UNTIL_ASKED[case.rewrite_state] if case.is_live else None
    if case.rewrite_state is RewriteState.FAILED:
        return wording.REWRITE_FAILED
    return shared.NO_REWRITE.get(Verdict(case.rewrite_state))


def _review(case: Case) -> Iterator[Section]:
    if case.suggestion_text and case.suggestion_text != case.rewrite:
        yield Quote(wording.SUGGESTION_AS_SENT, case.suggestion_text)
    if case.suggestion_state:
        source = wording.BY_NUDGE if case.is_nudge else ""
        fate = SUGGESTION_FATES[case.suggestion_state]
        yield paragraph(source + fate, heading=wording.SUGGESTION)
    if verdict := decision(case):
        yield paragraph(verdict, heading=wording.DECISION)
    if case.appeal_state:
        yield paragraph(wording.APPEALS[case.appeal_state], heading=wording.APPEAL)


def _buttons(case: Case) -> Iterator[Button]:
    def button(action: Control, label: str, emphasis: Emphasis = Emphasis.PLAIN) -> Button:
        return Button(control_id(action, case.id), label, emphasis)

    is_settled = case.rewrite_state is not RewriteState.WAITING
    if case.awaits_decision:
        yield button(Control.CONFIRM, wording.CONFIRM, Emphasis.PRIMARY)
        yield button(Control.DISMISS, wording.DISMISS)
    if is_settled and case.may_be_suggested:
        yield button(Control.SUGGEST, shared.SEND_SUGGESTION)
    if is_settled and case.is_live and not case.abusive:
        is_first = case.rewrite_state in _UNTIL_ASKED
        yield button(Control.REWRITE, wording.REWRITE_FIRST if is_first else wording.REWRITE_AGAIN)
    if case.status is not ReviewStatus.OPEN and not case.is_appealed:
        yield button(Control.REOPEN, wording.REOPEN)
    if _opinions(case):
        yield button(Control.PERSPECTIVES, wording.PERSPECTIVES)


def _opinions(case: Case) -> tuple[Opinion, ...]:
    return case.result.opinions if case.result else ()


def digest_card(digest: Digest, cases: Sequence[Case]) -> Card:
    waiting = [case for case in cases if case.is_queued]
    groups = _grouped(waiting)
    sections: list[Section] = [
        paragraph(ChannelLink(digest.home_channel_id), wording.DIGEST_REASON),
        paragraph(wording.DIGEST_STATE.format(waiting=len(waiting), total=len(cases))),
        *(summary(copies[0], copies=len(copies)) for copies in groups[:TEXTS_SHOWN]),
    ]
    if hidden := sum(map(len, groups[TEXTS_SHOWN:])):
        sections.append(paragraph(wording.DIGEST_MORE.format(texts=hidden)))
    # The last id keeps Dismiss all away from cases that arrive after the click.
    shown = f"{digest.id}.{max((case.id for case in cases), default=0)}"
    buttons = (
        Button(control_id(Control.QUEUE, f"1.{digest.id}"), wording.ONE_BY_ONE),
        Button(control_id(Control.DISMISS_ALL, shown), wording.DISMISS_ALL),
    )
    return Card(
        wording.DIGEST_TITLE.format(total=len(cases), posts="post" if len(cases) == 1 else "posts"),
        tuple(sections),
        footer=wording.DIGEST_FOOTER,
        buttons=buttons if waiting else (),
    )


def _grouped(cases: Sequence[Case]) -> list[list[Case]]:
    """Copies of one text together, and the worst text first."""
    groups: defaultdict[object, list[Case]] = defaultdict(list)
    for case in cases:
        groups[case.text_hash or case.id].append(case)
    return sorted(groups.values(), key=lambda group: (not group[0].abusive, -group[0].magnitude))


def decision(case: Case) -> str:
    """Empty for an open case."""
    by = wording.BY.format(name=case.decider_name) if case.decider_name else ""
    if case.status is ReviewStatus.CONFIRMED:
        return wording.CONFIRMED_BY.format(by=by)
    if case.status is ReviewStatus.DISMISSED:
        reason = wording.REASONS[case.dismiss_reason or DismissReason.OTHER]
        return wording.DISMISSED_BY.format(by=by, reason=reason.lower())
    return wording.LAPSED if case.status is ReviewStatus.LAPSED else ""


def summary(case: Case, *, copies: int = 1) -> Quote:
    magnitude = wording.TAG_MAGNITUDE.format(magnitude=shared.magnitude(case.score))
    tags = (
        (wording.CASE.format(id=case.id), True),
        (wording.TAG_COPIES.format(copies=copies), copies > 1),
        (wording.TAG_APPEALED, case.is_appealed),
        (wording.TAG_THREAT if case.threat else wording.TAG_ABUSIVE, case.abusive),
        (wording.TAG_PLAIN_FACT, case.is_plain_fact),
        (wording.TAG_REPORTED, case.reported_at is not None),
        (magnitude, case.is_scored),
    )
    heading = " · ".join(tag for tag, applies in tags if applies)
    return Quote(heading, excerpt(case.text or "", _EXCERPT_CHARACTERS))
