"""Who may do what. Neither platform guards buttons or forms, so every handler asks here."""

from bot import wording
from bot.chat.context import Context, NotAllowedError
from storage import communities


def require_admin(context: Context) -> None:
    if not context.member.is_admin:
        raise NotAllowedError(wording.ADMINS_ONLY)


async def require_reviewer(context: Context) -> None:
    """Admins, and whoever acts from inside this community's private review channel."""
    review_channel = await context.database.read(communities.review_channel, context.community)
    if not context.member.is_admin and context.interaction.channel_id != review_channel:
        raise NotAllowedError(wording.REVIEWERS_ONLY)
