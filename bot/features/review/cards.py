"""What moderators see of cases. A card is always drawn from its cases as they stand."""

from collections.abc import Iterator

from bot import wording as shared
from bot.chat.cases import DISMISSALS, SUGGESTION_FATES, author_of, opening
from bot.chat.context import NotAllowedError
from bot.chat.sections import WHY, Part, compose, headed, highlighted, linked, quoted
from bot.features.review import wording
from bot.features.review.background import facts_about
from bot.features.review.history import in_brief
from bot.wording import excerpt
from core.chat.card import Button, Card, ChannelLink, Facts, Quote, Span
from core.chat.message import Member
from core.chat.policy import Policy
from core.scoring.reasons import BY_SCORE, NO_OFFENCE
from storage.cases.history import History
from storage.tables import Action, Case, PostState, ReviewStatus, RewriteState

_REPLIED_TO_CHARACTERS = 500
_PASSAGE_CHARACTERS = 400
_UNTIL_ASKED = {
    RewriteState.ON_REQUEST: wording.REWRITE_ON_REQUEST,
    RewriteState.DEFERRED: wording.REWRITE_DEFERRED,
}


def case_card(
    case: Case,
    policy: Policy,
    buttons: tuple[Button, ...],
    *,
    history: History | None,
    author: Member | None,
) -> Card:
    if case.text is None:
        verdict = headed(wording.DECISION, decision(case)) if case.decided_at else None
        return compose(wording.CLOSED_TITLE.format(id=case.id), wording.CLOSED, verdict)
    hint = wording.CARE_HINT if case.is_no_offence else wording.CONFIRM_HINT
    footer = (
        wording.CASE_FOOTER.format(model=case.model) if case.is_scored else "",
        hint if case.awaits_decision and not case.is_appealed else "",
    )
    return compose(
        title(case),
        *_post(case, case.text, author, policy.hides_positions_on_cards),
        headed(WHY, shared.why_flagged(case.verdict, case.text)),
        *_care(case, policy),
        None if history is None else in_brief(history, policy),
        *_rewrite(case, policy.hides_positions_on_cards),
        *_review(case),
        footer=" ".join(filter(None, footer)),
        buttons=buttons,
    )


def alarm(case: Case) -> Card:
    """It is never redrawn, so it quotes nothing and names nobody."""
    gravest = case.reasons[0].rule.wording
    title = wording.ALARM_TITLE.format(id=case.id, title=gravest.title)
    return compose(title, wording.ALARM.format(why=gravest.why), buttons=[opening(case)])


def action_line(action: Action) -> str:
    line = f"{action.moderator_name or wording.A_MODERATOR} {action.act}"
    line += f" for {action.length}" * bool(action.length)
    line = f"{line}." if action.is_done else wording.UNCERTAIN.format(line=line)
    remarks = {wording.UNTOLD: action.is_untold, wording.WITHDRAWN: action.is_withdrawn}
    return " ".join((line, *filter(remarks.get, remarks)))


def perspectives_card(case: Case) -> Card:
    title = wording.PERSPECTIVES_TITLE.format(id=case.id)
    opinions = case.result.opinions if case.result else ()
    quotes = [Quote(opinion.quadrant.label, opinion.text) for opinion in opinions]
    if not quotes:
        return compose(title, wording.NO_PERSPECTIVES)
    return compose(title, *quotes, footer=wording.PERSPECTIVES_FOOTER, buttons=[opening(case)])


def appeal_notice(case: Case) -> Card:
    """It is never redrawn, so it quotes nothing and names nobody."""
    title = wording.APPEAL_NOTICE_TITLE.format(id=case.id)
    return compose(title, wording.APPEAL_NOTICE, buttons=[opening(case)])


def title(case: Case) -> str:
    if case.is_appealed:
        state = wording.APPEALED
    elif case.is_no_offence and case.decided_at:
        state = wording.CARED_FOR
    elif case.status in wording.STATES:
        state = wording.STATES[case.status]
    else:
        state = case.reasons[0].rule.wording.title if case.reasons else wording.CLEARED
    return f"{shared.CASE.format(id=case.id)}: {state}"


def _post(case: Case, text: str, author: Member | None, hide_positions: bool) -> Iterator[Part]:
    if case.reply_to_text:
        yield Quote(wording.IN_REPLY_TO, excerpt(case.reply_to_text, _REPLIED_TO_CHARACTERS))
    yield from (Quote(wording.BEFORE_AN_EDIT, earlier) for earlier in case.earlier_texts or ())
    heading = wording.AS_FLAGGED if case.edited_text is not None else wording.POST
    if case.lead_up:
        yield Quote(wording.LEAD_UP, case.lead_up[-_REPLIED_TO_CHARACTERS:])
    # A platform cuts a long quote short, and would leave only its calm start.
    if case.causes and case.causes[0][1] > _PASSAGE_CHARACTERS:
        yield Quote(wording.PASSAGE, shared.passage(text, case.causes, _PASSAGE_CHARACTERS))
    yield highlighted(heading, text, case.explanation)
    if case.edited_text is not None:
        yield Quote(wording.AS_EDITED, case.edited_text or wording.EMPTIED)
    facts: list[tuple[str, Span]] = [
        (wording.AUTHOR, author_of(case)),
        *facts_about(author),
        (wording.CHANNEL, ChannelLink(case.channel_id)),
    ]
    if not case.is_scored:
        facts.append((shared.HEAT, wording.NOT_SCORED))
    elif not case.is_no_offence:
        facts += shared.standing(case.score, hide_position=hide_positions)
    yield Facts(tuple(facts))
    if case.post_state is not PostState.DELETED:
        yield linked(shared.OPEN_POST, case.link)
    yield from remarks(case)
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


def _care(case: Case, policy: Policy) -> Iterator[Part]:
    if case.has(NO_OFFENCE) and case.awaits_decision:
        yield headed(wording.WHAT_TO_DO, wording.CARE)
        yield Quote(wording.WHAT_TO_SAY, wording.WORDS_OF_CARE)
        yield linked(shared.HELPLINES, policy.helpline_link)


def _rewrite(case: Case, hide_positions: bool) -> Iterator[Part]:
    if case.result and (best := case.result.best):
        yield Quote(shared.REWRITE, best.text)
        after = (shared.AFTER, shared.plain_reading(best.score, hide_position=hide_positions))
        if model := case.other_rewriting_model:
            before = shared.plain_reading(case.result.original, hide_position=hide_positions)
            yield Facts(((shared.BEFORE, before), after))
            yield wording.OTHER_MODEL.format(model=model)
        else:
            yield Facts((after,))
        yield shared.conclusion(case.result)
    else:
        yield why_no_rewrite(case)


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
    return wording.REWRITE_FAILED if case.rewrite_state is RewriteState.FAILED else None


def _review(case: Case) -> Iterator[Part]:
    if case.suggestion_text != case.rewrite:
        yield quoted(wording.SUGGESTION_AS_SENT, case.suggestion_text)
    if case.suggestion_state:
        source = wording.BY_NUDGE if case.is_nudge else ""
        yield headed(wording.SUGGESTION, source + SUGGESTION_FATES[case.suggestion_state])
    yield from (quoted(action_line(it), it.words) or action_line(it) for it in case.actions or ())
    yield headed(wording.DECISION, decision(case))
    if case.appeal_state:
        yield headed(wording.APPEAL, wording.APPEALS[case.appeal_state])
    yield quoted(wording.APPEAL_TEXT, case.appeal_text)


def too_late(case: Case) -> NotAllowedError:
    return NotAllowedError(wording.ALREADY_DECIDED.format(id=case.id, decision=decision(case)))


def decision(case: Case) -> str:
    """Empty for an open case."""
    by = wording.BY.format(name=case.decider_name) if case.decider_name else ""
    if case.is_no_offence and case.decided_at:
        is_confirmed = case.status is ReviewStatus.CONFIRMED
        return (wording.REACHED_OUT_BY if is_confirmed else wording.NOT_AT_RISK_BY).format(by=by)
    if case.status is ReviewStatus.CONFIRMED:
        return wording.CONFIRMED_BY.format(by=by)
    if case.status is ReviewStatus.DISMISSED:
        reason = f": {DISMISSALS[case.dismiss_reason].label.lower()}" if case.dismiss_reason else ""
        return wording.DISMISSED_BY.format(by=by, reason=reason)
    return wording.LAPSED if case.status is ReviewStatus.LAPSED else ""
