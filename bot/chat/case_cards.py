"""What moderators see of a case. A card is always drawn from the case as it stands."""

from bot import wording
from bot.chat.controls import Action, control_id
from core.card import Button, Card, ChannelLink, Facts, Link, Quote, Section, paragraph
from core.result import Opinion, Verdict
from storage.tables import Case, PostState, RewriteState


def case_card(case: Case) -> Card:
    sections: list[Section] = [Quote(wording.POST, case.text)] if case.text else []
    sections.append(
        Facts(
            (
                (wording.AUTHOR, case.author_name or case.author_id or wording.UNKNOWN_AUTHOR),
                (wording.CHANNEL, ChannelLink(case.channel_id)),
                (wording.POSITION, wording.position(case.score)),
                (wording.MAGNITUDE, wording.magnitude(case.score)),
            )
        )
    )
    if case.link and case.post_state is not PostState.DELETED:
        sections.append(paragraph(Link(wording.OPEN_POST, case.link)))
    if change := _change_to_post(case):
        sections.append(paragraph(change))
    perspectives = Button(control_id(Action.PERSPECTIVES, case.id), wording.PERSPECTIVES)
    return Card(
        wording.CASE_TITLE.format(id=case.id),
        (*sections, *_rewrite(case)),
        footer=wording.CASE_FOOTER.format(model=case.model),
        buttons=(perspectives,) if _opinions(case) else (),
    )


def perspectives_card(case: Case) -> Card:
    title = wording.PERSPECTIVES_TITLE.format(id=case.id)
    quotes = tuple(Quote(opinion.quadrant.label, opinion.text) for opinion in _opinions(case))
    if not quotes:
        return Card(title, (paragraph(wording.NO_PERSPECTIVES),))
    return Card(title, quotes, footer=wording.PERSPECTIVES_FOOTER)


def _opinions(case: Case) -> tuple[Opinion, ...]:
    return case.result.opinions if case.result else ()


def _change_to_post(case: Case) -> str | None:
    if case.post_state is PostState.DELETED:
        return wording.POST_DELETED
    if case.post_state is PostState.CLEARED:
        return wording.POST_CLEARED
    return wording.POST_EDITED if case.revision > 1 else None


def _rewrite(case: Case) -> tuple[Section, ...]:
    if case.result and (best := case.result.best):
        return (
            Quote(wording.REWRITE, best.text),
            Facts(((wording.AFTER, wording.reading(best.score)),)),
            paragraph(wording.conclusion(case.result)),
        )
    if case.rewrite_state is RewriteState.WAITING:
        return (paragraph(wording.REWRITE_WAITING),) if case.needs_rewrite else ()
    if case.rewrite_state is RewriteState.FAILED:
        return (paragraph(wording.REWRITE_FAILED),)
    note = wording.NO_REWRITE.get(Verdict(case.rewrite_state))
    return (paragraph(note),) if note else ()
