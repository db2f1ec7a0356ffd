"""What an application's own record says about its set-up."""

import discord

from adapters.discord import wording
from core.chat.platform import Finding


def check_application(application: discord.AppInfo) -> list[Finding]:
    findings = [Finding(wording.TOKEN_SUBJECT, f"It belongs to {application.name}.")]
    flags = application.flags
    if flags.gateway_message_content or flags.gateway_message_content_limited:
        findings.append(Finding(wording.INTENT_SUBJECT, "Message Content is on."))
    else:
        findings.append(Finding(wording.INTENT_SUBJECT, wording.NO_INTENT, wording.INTENT_FIX))
    if application.interactions_endpoint_url:
        findings.append(Finding("Discord commands", wording.HAS_ENDPOINT, wording.ENDPOINT_FIX))
    return findings
