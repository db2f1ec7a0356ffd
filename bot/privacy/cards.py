"""The notice to pin, and what `/polquad privacy` shows."""

from datetime import timedelta
from enum import StrEnum
from urllib.parse import urlsplit

from bot.chat.controls import control_id
from bot.chat.settings.wording import counted
from bot.privacy import wording
from bot.settings import LOCAL_MODEL, Settings
from core.card import Button, Card, Emphasis, paragraph
from core.policy import Policy
from storage.lifetimes import PENDING_LIFETIME, RECEIPT_LIFETIME, REQUEST_LIFETIME


class Action(StrEnum):
    SHOW = "privacy"
    OPT_IN = "opt-in"
    OPT_OUT = "opt-out"
    DOWNLOAD = "my-data"
    ASK_TO_ERASE = "erase-ask"
    ERASE = "erase"


_OPT_IN = Button(control_id(Action.OPT_IN), wording.OPT_IN, Emphasis.PRIMARY)
_OPT_OUT = Button(control_id(Action.OPT_OUT), wording.OPT_OUT)
_OUT_OF_REACH = paragraph(wording.OUT_OF_REACH_BODY, heading=wording.OUT_OF_REACH)
_BACK = Button(control_id(Action.SHOW), wording.PRIVACY)

NOTICE = Card(
    wording.NOTICE_TITLE,
    (paragraph(wording.NOTICE_BODY), paragraph(wording.NOTICE_OFFER)),
    footer=wording.NOTICE_FOOTER,
    buttons=(_OPT_IN, _OPT_OUT, _BACK),
)
DOWNLOAD = Card(wording.DOWNLOAD_TITLE, (paragraph(wording.DOWNLOAD_BODY),), buttons=(_BACK,))
CONFIRM_ERASURE = Card(
    wording.ERASE_TITLE,
    (paragraph(wording.ERASE_BODY), _OUT_OF_REACH),
    buttons=(
        Button(control_id(Action.ERASE), wording.ERASE_NOW, Emphasis.DANGER),
        Button(control_id(Action.SHOW), wording.KEEP),
    ),
)


def privacy_card(settings: Settings, policy: Policy, *, gets_messages: bool) -> Card:
    kept = wording.KEPT_BODY.format(
        days=counted(policy.retention_days, "day"),
        pending_days=min(PENDING_LIFETIME.days, policy.retention_days),
        receipt_days=RECEIPT_LIFETIME.days,
        request_hours=REQUEST_LIFETIME // timedelta(hours=1),
    )
    storage = wording.ENCRYPTED if settings.encryption_key else wording.UNENCRYPTED
    messages = wording.MESSAGES_ON if gets_messages else wording.MESSAGES_OFF
    return Card(
        wording.PRIVACY,
        (
            paragraph(messages, heading=wording.MESSAGES),
            paragraph(f"{kept} {storage}", heading=wording.KEPT),
            paragraph(
                f"{_destination(settings)} {wording.SENT_TO_MODERATORS}", heading=wording.SENT
            ),
        ),
        buttons=(
            _OPT_OUT if gets_messages else _OPT_IN,
            Button(control_id(Action.DOWNLOAD), wording.DOWNLOAD),
            Button(control_id(Action.ASK_TO_ERASE), wording.ERASE, Emphasis.DANGER),
        ),
    )


def erased_card(texts: int) -> Card:
    done = wording.ERASED.format(texts=counted(texts, "text"))
    outcome = paragraph(done if texts else wording.NOTHING_TO_ERASE)
    return Card(wording.ERASED_TITLE, (outcome, _OUT_OF_REACH))


def _destination(settings: Settings) -> str:
    if settings.model == LOCAL_MODEL:
        return wording.SENT_NOWHERE
    # The host alone: the rest of a URL may hold a key.
    host = urlsplit(settings.api_base or "").hostname
    return wording.SENT_TO.format(model=settings.model, where=host or wording.ITS_PROVIDER)
