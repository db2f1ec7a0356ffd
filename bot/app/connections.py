"""A connection for each platform that has credentials. None is opened until it is used."""

from bot.settings import Settings
from core.chat.platform import Connection
from core.errors import InputError


def connections_for(settings: Settings) -> list[Connection]:
    connections: list[Connection] = []
    bot_token, app_token = settings.slack_bot_token, settings.slack_app_token
    if bool(bot_token) != bool(app_token):
        raise InputError("Slack needs both SLACK_BOT_TOKEN and SLACK_APP_TOKEN.")
    if settings.discord_token:
        from adapters.discord.connection import DiscordConnection

        connections.append(
            DiscordConnection(
                settings.discord_token.get_secret_value(),
                api_url=settings.discord_api_url,
                gateway_url=settings.discord_gateway_url,
                shard_count=settings.discord_shard_count,
                shard_ids=settings.discord_shards,
                user_install=settings.discord_user_install,
            )
        )
    if bot_token and app_token:
        from adapters.slack.connection import SlackConnection

        admin_token = settings.slack_admin_token
        connections.append(
            SlackConnection(
                bot_token.get_secret_value(),
                app_token.get_secret_value(),
                api_url=settings.slack_api_url,
                admin_token=admin_token.get_secret_value() if admin_token else None,
            )
        )
    if not connections:
        raise InputError(
            "There is no platform to serve. "
            "Set DISCORD_TOKEN, or SLACK_BOT_TOKEN and SLACK_APP_TOKEN."
        )
    return connections
