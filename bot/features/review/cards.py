"""What moderators see of cases. A card is always drawn from its cases as they stand."""

from collections.abc import Collection, Iterator, Sequence

from bot import wording as shared
from bot.chat import sections as shared_sections
from bot.chat.cases import DISMISSALS, SUGGESTION_FATES, author_of, tags_of
from bot.chat.routes import Control, control_id
from bot.features.review import wording
from bot.wording import excerpt
from core.chat.card import (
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
from core.chat.platform import Power
from core.chat.policy import Policy
from core.rewriting.result import Opinion
from core.scoring.reasons import BY_SCORE, NEVER_REWRITTEN
from storage.tables import (
    Act,
    Action,
    Case,
    PostState,
    ReviewStatus,
    RewriteState,
)

_REPLIED_TO_CHARACTERS = 500
_PASSAGE_CHARACTERS = 400
_UNTIL_ASKED = {
    RewriteState.ON_REQUEST: wording.REWRITE_ON_REQUEST,
    RewriteState.DEFERRED: wording.REWRITE_DEFERRED,
}
_HISTORY_LISTED = 10
_EMPHASES = {Control.CONFIRM: Emphasis.PRIMARY, Control.DELETE: Emphasis.DANGER}

_Controls = Iterator[tuple[Control, str]]


def case_card(
    case: Case,
    policy: Policy,
    *,
    powers: Collection[Power] = (),
    history: Sequence[Case] = (),
    subject: str = "",
) -> Card:
    """`history` is its author's, and `subject` is what its buttons carry, if not just its id."""
    if case.text is None:
        return _closed_card(case)
    hide_positions = policy.hides_positions_on_cards
    sections = (
        *_post(case, case.text, hide_positions),
        *_history_line([other for other in history if other.id != case.id], policy),
        *_why(case, case.text),
        *_rewrite(case, hide_positions),
        *_review(case),
    )
    footer = (
        wording.CASE_FOOTER.format(model=case.model) if case.is_scored else "",
        wording.CONFIRM_HINT if case.awaits_decision else "",
    )
    controls = (*_decisions(case), *_actions(case, policy, powers), *_rewording(case))
    return Card(
        title(case),
        sections,
        footer=" ".join(filter(None, footer)) or None,
        buttons=tuple(
            Button(control_id(it, subject or case.id), label, _EMPHASES.get(it, Emphasis.PLAIN))
            for it, label in controls
        ),
    )


def alarm(case: Case) -> Card:
    """It is never redrawn, so it quotes nothing and names nobody."""
    gravest = case.reasons[0].rule.wording
    return Card(
        wording.ALARM_TITLE.format(id=case.id, title=gravest.title),
        (paragraph(wording.ALARM.format(why=gravest.why)),),
        buttons=(_opening(case),),
    )


def warning_card(case: Case, text: str, policy: Policy) -> Card:
    """It quotes no post, since erasure could not reach it, and names no moderator."""
    sections = [paragraph(text), shared_sections.posted_in(case)]
    if policy.rules_link:
        sections.append(paragraph(Link(shared.RULES, policy.rules_link)))
    return Card(wording.WARNING_TITLE, tuple(sections), footer=wording.WARNING_FOOTER)


def history_card(name: str, history: Sequence[Case], policy: Policy) -> Card:
    """It holds what moderators confirmed and did, and no score or position."""
    sections: list[Section] = [paragraph(record_of(history, policy))]
    for case in history[:_HISTORY_LISTED]:
        heading = " · ".join((shared.CASE.format(id=case.id), *tags_of(case)))
        outcome = " ".join(filter(None, (decision(case), *map(action_line, case.sanctions))))
        sections += [
            Quote(heading, shared.passage(case.text or "", case.causes, _PASSAGE_CHARACTERS // 2)),
            paragraph(ChannelLink(case.channel_id), ", ", case.sent_at, f". {outcome}"),
        ]
    if (more := len(history) - _HISTORY_LISTED) > 0:
        sections.append(paragraph(shared.AND_MORE.format(count=more)))
    buttons = tuple(map(_opening, history[:_HISTORY_LISTED]))
    return Card(wording.HISTORY_TITLE.format(name=name), tuple(sections), buttons=buttons)


def record_of(history: Sequence[Case], policy: Policy) -> str:
    confirmed = sum(case.status is ReviewStatus.CONFIRMED for case in history)
    return (wording.RECORD if history else wording.CLEAN_RECORD).format(
        cases=shared.counted(confirmed, "confirmed case"),
        actions=shared.counted(sum(len(case.sanctions) for case in history), "action"),
        days=shared.counted(policy.retention_days, "day"),
    )


def action_line(action: Action) -> str:
    line = f"{action.moderator_name or wording.A_MODERATOR} {action.act}"
    line += f" for {action.detail}" * (action.act is Act.TIME_OUT)
    return f"{line}." if action.is_done else wording.UNCERTAIN.format(line=line)


def _opening(case: Case) -> Button:
    return Button(control_id(Control.CASE, case.id), shared.CASE.format(id=case.id))


def _history_line(others: Sequence[Case], policy: Policy) -> Iterator[Section]:
    if policy.history:
        yield paragraph(record_of(others, policy), heading=wording.HISTORY)


def perspectives_card(case: Case) -> Card:
    title = wording.PERSPECTIVES_TITLE.format(id=case.id)
    quotes = tuple(Quote(opinion.quadrant.label, opinion.text) for opinion in _opinions(case))
    if not quotes:
        return Card(title, (paragraph(wording.NO_PERSPECTIVES),))
    return Card(title, quotes, footer=wording.PERSPECTIVES_FOOTER, buttons=(_opening(case),))


def appeal_notice(case: Case) -> Card:
    """It is never redrawn, so it quotes nothing and names nobody."""
    return Card(
        wording.APPEAL_NOTICE_TITLE.format(id=case.id),
        (paragraph(wording.APPEAL_NOTICE),),
        buttons=(_opening(case),),
    )


def _closed_card(case: Case) -> Card:
    verdict = (paragraph(decision(case), heading=wording.DECISION),) if case.decided_at else ()
    return Card(wording.CLOSED_TITLE.format(id=case.id), (paragraph(wording.CLOSED), *verdict))


def title(case: Case) -> str:
    if case.is_appealed:
        state = wording.APPEALED
    elif case.status in wording.STATES:
        state = wording.STATES[case.status]
    else:
        state = case.reasons[0].rule.wording.title if case.reasons else wording.CLEARED
    return f"{shared.CASE.format(id=case.id)}: {state}"


def _post(case: Case, text: str, hide_positions: bool) -> Iterator[Section]:
    if case.reply_to_text:
        yield Quote(wording.IN_REPLY_TO, excerpt(case.reply_to_text, _REPLIED_TO_CHARACTERS))
    yield from (Quote(wording.BEFORE_AN_EDIT, earlier) for earlier in case.earlier_texts or ())
    heading = wording.AS_FLAGGED if case.edited_text is not None else wording.POST
    if case.lead_up:
        yield Quote(wording.LEAD_UP, case.lead_up[-_REPLIED_TO_CHARACTERS:])
    # A platform cuts a long quote short, and would leave only its calm start.
    if case.causes and case.causes[0][1] > _PASSAGE_CHARACTERS:
        yield Quote(wording.PASSAGE, shared.passage(text, case.causes, _PASSAGE_CHARACTERS))
    yield shared_sections.highlighted(heading, text, case.explanation)
    if case.edited_text is not None:
        yield Quote(wording.AS_EDITED, case.edited_text or wording.EMPTIED)
    facts: list[tuple[str, Span]] = [
        (wording.AUTHOR, author_of(case)),
        (wording.CHANNEL, ChannelLink(case.channel_id)),
    ]
    if case.is_scored:
        facts += shared.standing(case.score, hide_position=hide_positions)
    else:
        facts.append((shared.HEAT, wording.NOT_SCORED))
    yield Facts(tuple(facts))
    if case.link and case.post_state is not PostState.DELETED:
        yield paragraph(Link(shared.OPEN_POST, case.link))
    yield from map(paragraph, remarks(case))
    yield from (Quote(wording.REPORT_NOTE, note) for note in case.report_notes or ())


def remarks(case: Case) -> Iterator[str]:
    """How the post came here, if not by its score, and what has become of it."""
    if case.watched_phrase:
        yield wording.WATCHED.format(phrase=case.watched_phrase)
    if case.reported_at:
        yield wording.REPORTED
    if case.post_state is PostState.DELETED:
        yield wording.POST_DELETED
    elif case.post_state is PostState.CLEARED:
        yield wording.POST_CLEARED if case.revision > 1 else wording.POST_RESCORED
    elif case.revision > 1 and case.edited_text is None:
        yield wording.POST_EDITED


def _why(case: Case, text: str) -> Iterator[Section]:
    if why := shared.why_flagged(case.verdict, text):
        yield paragraph(why, heading=shared_sections.WHY)


def _rewrite(case: Case, hide_positions: bool) -> Iterator[Section]:
    if case.result and (best := case.result.best):
        yield Quote(shared.REWRITE, best.text)
        after = (shared.AFTER, shared.plain_reading(best.score, hide_position=hide_positions))
        if model := case.other_rewriting_model:
            before = shared.plain_reading(case.result.original, hide_position=hide_positions)
            yield Facts(((shared.BEFORE, before), after))
            yield paragraph(wording.OTHER_MODEL.format(model=model))
        else:
            yield Facts((after,))
        yield paragraph(shared.conclusion(case.result))
    elif note := why_no_rewrite(case):
        yield paragraph(note)


def why_no_rewrite(case: Case) -> str | None:
    if not case.is_scored:
        is_failed = case.rewrite_state is RewriteState.FAILED
        return wording.SCORE_WAITING if case.needs_score else wording.SCORE_FAILED * is_failed
    if case.result:
        return shared.conclusion(case.result)
    if case.rewrite_state is RewriteState.ON_REQUEST and case.is_live and not case.has(BY_SCORE):
        return wording.NOT_PARTISAN
    if case.rewrite_state is RewriteState.WAITING:
        return wording.REWRITE_WAITING if case.needs_rewrite else None
    if case.rewrite_state in _UNTIL_ASKED:
        return _UNTIL_ASKED[case.rewrite_state] if case.is_live else None
    if case.rewrite_state is RewriteState.FAILED:
        return wording.REWRITE_FAILED
    return None


def _review(case: Case) -> Iterator[Section]:
    if case.suggestion_text and case.suggestion_text != case.rewrite:
        yield Quote(wording.SUGGESTION_AS_SENT, case.suggestion_text)
    if case.suggestion_state:
        source = wording.BY_NUDGE if case.is_nudge else ""
        fate = SUGGESTION_FATES[case.suggestion_state]
        yield paragraph(source + fate, heading=wording.SUGGESTION)
    for action in case.actions or ():
        is_worded = action.act in (Act.WARN, Act.NOTE)
        yield (
            Quote(action_line(action), action.detail)
            if is_worded
            else paragraph(action_line(action))
        )
    if verdict := decision(case):
        yield paragraph(verdict, heading=wording.DECISION)
    if case.appeal_state:
        yield paragraph(wording.APPEALS[case.appeal_state], heading=wording.APPEAL)
    if case.appeal_text:
        yield Quote(wording.APPEAL_TEXT, case.appeal_text)


def _decisions(case: Case) -> _Controls:
    if case.awaits_decision:
        yield from ((Control.CONFIRM, wording.CONFIRM), (Control.DISMISS_NOW, wording.DISMISS))
    if case.status is not ReviewStatus.OPEN and not case.is_appealed:
        yield Control.REOPEN, wording.REOPEN
    if case.lacks_reason:
        yield Control.DISMISS, wording.GIVE_REASON
    if case.may_be_allowed:
        yield Control.ALLOW, wording.ALLOW


def offered_actions(case: Case, policy: Policy, powers: Collection[Power]) -> list[Act]:
    is_possible = {
        Act.DELETE: Power.DELETE in powers and case.post_state is not PostState.DELETED,
        Act.TIME_OUT: Power.TIME_OUT in powers and case.author_id,
        Act.WARN: case.author_id,
    }
    is_on = policy.actions and case.may_be_acted_on
    return [act for act, can in is_possible.items() if is_on and can and not case.action(act)]


def _actions(case: Case, policy: Policy, powers: Collection[Power]) -> _Controls:
    controls = {
        Act.DELETE: (Control.DELETE, wording.DELETE),
        Act.TIME_OUT: (Control.TIME_OUT, wording.TIME_OUT),
        Act.WARN: (Control.WARN, wording.WARN),
    }
    yield from (controls[act] for act in offered_actions(case, policy, powers))
    yield Control.NOTE, wording.NOTE


def _rewording(case: Case) -> _Controls:
    is_settled = case.rewrite_state is not RewriteState.WAITING
    if is_settled and case.may_be_suggested:
        yield Control.SUGGEST, shared.SEND_SUGGESTION
    if is_settled and case.is_live and not case.has(NEVER_REWRITTEN):
        is_first = case.rewrite_state in _UNTIL_ASKED
        yield Control.REWRITE, wording.REWRITE_FIRST if is_first else wording.REWRITE_AGAIN
    if _opinions(case):
        yield Control.PERSPECTIVES, wording.PERSPECTIVES


def _opinions(case: Case) -> tuple[Opinion, ...]:
    return case.result.opinions if case.result else ()


def decision(case: Case) -> str:
    """Empty for an open case."""
    by = wording.BY.format(name=case.decider_name) if case.decider_name else ""
    if case.status is ReviewStatus.CONFIRMED:
        return wording.CONFIRMED_BY.format(by=by)
    if case.status is ReviewStatus.DISMISSED:
        reason = f": {DISMISSALS[case.dismiss_reason].label.lower()}" if case.dismiss_reason else ""
        return wording.DISMISSED_BY.format(by=by, reason=reason)
    return wording.LAPSED if case.status is ReviewStatus.LAPSED else ""
