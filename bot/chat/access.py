"""Who may do what. Neither platform guards buttons or forms, so every click is checked here."""

from bot import wording
from bot.chat.context import Context, NotAllowedError
from storage import communities


def require_admin(context: Context) -> None:
    if not context.member.is_admin:
        raise NotAllowedError(wording.ADMINS_ONLY)


async def is_moderator(context: Context) -> bool:
    """Admins and the named moderators. Until any are named, whoever acts in the review channel."""
    if context.member.is_admin:
        return True
    policy = await context.database.read(communities.policy_for, context.community)
    if policy.moderators:
        return context.member in policy.moderators
    review_channel = await context.database.read(communities.review_channel, context.community)
    return context.interaction.channel_id == review_channel


async def require_moderator(context: Context) -> None:
    if not await is_moderator(context):
        raise NotAllowedError(wording.REVIEWERS_ONLY)
