"""`/polquad preview`: what another threshold, or sensitivity to a reason, would have done."""

from datetime import datetime, timedelta

from bot import wording as shared
from bot.chat.context import Context, NotAllowedError
from bot.features.settings import fields, forms, wording
from core.chat.card import Card, Section, paragraph
from core.chat.policy import SETTINGS, Sensitivity
from core.clock import now
from core.scoring.reasons import Reason
from core.scoring.sensitivity import SETTING_OF, choices_for, sensitivity_to
from storage.reporting.preview import Preview, Shift, preview, preview_reasons
from storage.tables import ReviewStatus

PREVIEW_DAYS = 30

_REASONS = {word: it for it in SETTING_OF for word in (it.value, it.rule.wording.listed_as)}


def preview_start() -> datetime:
    return now() - timedelta(days=PREVIEW_DAYS)


async def show_preview(context: Context, argument: str) -> None:
    word, _, choice = " ".join(argument.lower().split()).partition(" ")
    if word in _REASONS:
        await _show_reason(context, _REASONS[word], choice)
        return
    try:
        threshold = fields.parse_threshold(argument)
    except NotAllowedError as error:
        raise NotAllowedError(f"{error} {wording.PREVIEW_OR_A_REASON}") from None
    found = await context.database.read(preview, context.community, threshold, preview_start())
    await context.reply(
        Card(
            wording.PREVIEW_TITLE.format(value=threshold),
            (*_preview_sections(found), *forms.reach_warning(context, threshold)),
            footer=wording.PREVIEW_FOOTER.format(value=(await context.policy()).threshold),
        )
    )


def _preview_sections(found: Preview) -> list[Section]:
    posts = found.posts
    summary = wording.PREVIEW_POSTS if posts.total else wording.PREVIEW_EMPTY
    scored = shared.counted(posts.total, "post")
    sections: list[Section] = [
        paragraph(
            summary.format(
                scored=scored, days=PREVIEW_DAYS, would=posts.would_flag, were=posts.flagged
            )
        )
    ]
    decided = {wording.CONFIRMED_CASES: found.confirmed, wording.DISMISSED_CASES: found.dismissed}
    sections += [paragraph(_change(s), heading=name) for name, s in decided.items() if s.total]
    if found.channels_with_their_own:
        channels = shared.counted(found.channels_with_their_own, "channel")
        sections.append(paragraph(wording.PREVIEW_APART.format(channels=channels)))
    return sections


def _change(shift: Shift) -> str:
    gained = wording.PREVIEW_GAINED.format(gained=shift.gained) if shift.gained else ""
    return f"{wording.PREVIEW_LOST.format(lost=shift.lost, total=shift.total)}{gained}."


async def _show_reason(context: Context, reason: Reason, typed: str) -> None:
    choice = next((it for it in choices_for(reason) if it == typed.removesuffix(" only")), None)
    if choice is None:
        lines = (
            f"/polquad preview {reason.rule.wording.listed_as} {it}" for it in choices_for(reason)
        )
        raise NotAllowedError(wording.PREVIEW_CHOICES.format(choices=" or ".join(lines)))
    community, name = context.community, SETTING_OF[reason]
    choices = [(reason, choice)]
    [found] = await context.database.read(preview_reasons, community, choices, preview_start())
    present, moved = sensitivity_to(reason, await context.policy()), found.moved
    outcome = wording.PREVIEW_MOVED.format(
        moved=moved.total(),
        fate=wording.PREVIEW_FATES[choice],
        confirmed=moved[ReviewStatus.CONFIRMED],
        dismissed=moved[ReviewStatus.DISMISSED],
    )
    apart = shared.counted(found.channels_with_their_own, "channel")
    sentences = [
        wording.PREVIEW_CASES.format(cases=shared.counted(found.cases, "case"), days=PREVIEW_DAYS),
        *[outcome] * bool(found.cases),
        *[wording.PREVIEW_KEPT] * (moved.total() < found.cases),
        *[wording.PREVIEW_WAS_OFF] * (present is Sensitivity.OFF),
        *[wording.PREVIEW_OWN_SETTING.format(channels=apart)] * bool(found.channels_with_their_own),
    ]
    tried, kept = (fields.shown(name, it, community.platform).lower() for it in (choice, present))
    title = wording.PREVIEW_REASON_TITLE.format(label=SETTINGS[name].label.lower(), choice=tried)
    footer = wording.PREVIEW_REASON_FOOTER.format(choice=kept)
    await context.reply(Card(title, (paragraph(" ".join(sentences)),), footer))
