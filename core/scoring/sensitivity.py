"""What a community has chosen for each reason: a card, the digest only, or off."""

from dataclasses import replace
from typing import Any

from core.chat.policy import SETTINGS, OneOf, Policy, Sensitivity
from core.scoring.reasons import Reason, Reasons

# The field of `Policy` for each reason that has one, gravest first.
SETTING_OF = {reason: name for reason in Reason if (name := f"flags_{reason}") in SETTINGS}


def choices_for(reason: Reason) -> tuple[Sensitivity, ...]:
    kind = SETTINGS[SETTING_OF[reason]].kind if reason in SETTING_OF else None
    return tuple(it for it in Sensitivity if isinstance(kind, OneOf) and it in kind.options)


CAN_BE_OFF = tuple(reason for reason in SETTING_OF if Sensitivity.OFF in choices_for(reason))


def sensitivity_to(reason: Reason, policy: Policy) -> Sensitivity:
    return getattr(policy, SETTING_OF[reason]) if reason in SETTING_OF else Sensitivity.CARD


def with_sensitivity(policy: Policy, reasons: Reasons, sensitivity: Sensitivity) -> Policy:
    chosen: dict[str, Any] = {SETTING_OF[reason]: sensitivity for reason in reasons}
    return replace(policy, **chosen)


def turned_off(policy: Policy) -> Reasons:
    return tuple(it for it in CAN_BE_OFF if sensitivity_to(it, policy) is Sensitivity.OFF)


def is_for_the_digest(reasons: Reasons, policy: Policy) -> bool:
    """Nearly every smear is over the threshold too, so heat counts only where it stands alone."""
    deciding = [reason for reason in reasons if reason is not Reason.PARTISAN] or reasons
    return {sensitivity_to(reason, policy) for reason in deciding} == {Sensitivity.DIGEST}
