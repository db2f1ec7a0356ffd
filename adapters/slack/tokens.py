"""The tokens: what each must look like and allow, and how to get one that does."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from slack_sdk.web.async_slack_response import AsyncSlackResponse

from adapters.slack.clients import SlackClient
from adapters.slack.errors import SlackRefusedError
from adapters.slack.text import Json
from core.chat.platform import Finding
from core.errors import PlatformError

SCOPES = frozenset(
    {
        "channels:history",
        "channels:join",
        "channels:read",
        "chat:write",
        "commands",
        "files:read",
        "files:write",
        "groups:history",
        "groups:read",
        "im:write",
        "usergroups:read",
        "users:read",
    }
)
WRONG_KIND = "A Slack token is missing or of the wrong kind."
REFUSED = "Slack refused a token ({code})."
_SCOPES_FIX = "Add them under OAuth & Permissions, Bot Token Scopes, and reinstall the app."
_NETWORK_FIX = "Check the network, HTTPS_PROXY and POLQUAD_SLACK_API_URL."


@dataclass(frozen=True)
class TokenKind:
    subject: str
    prefix: str
    fix: str

    def fits(self, token: str) -> bool:
        return token.startswith(self.prefix) and token.isascii() and token.isprintable()


BOT = TokenKind(
    "Slack bot token",
    "xoxb-",
    "Set SLACK_BOT_TOKEN to the Bot User OAuth Token (xoxb-...) on the app's"
    " OAuth & Permissions page; install the app to the workspace first.",
)
APP = TokenKind(
    "Slack app token",
    "xapp-",
    "Set SLACK_APP_TOKEN to an app-level token (xapp-...) with the connections:write scope,"
    " from the app's Basic Information page, and turn Socket Mode on.",
)
ADMIN = TokenKind(
    "Slack admin token",
    "xoxp-",
    "Give the app the user scope chat:write, have an admin reinstall it, and set"
    " POLQUAD_SLACK_ADMIN_TOKEN to its User OAuth Token (xoxp-...).",
)


async def check_tokens(
    client: SlackClient, app_token: str, admin_token: str | None
) -> list[Finding]:
    async def try_bot_token() -> list[Finding]:
        answer = await client.auth_test()
        workspace = answer.get("team") or answer["team_id"]
        belongs = Finding(BOT.subject, f"It belongs to the workspace {workspace}.")
        return [belongs, _check_scopes(_scopes_of(answer))]

    async def try_app_token() -> list[Finding]:
        # This only issues an address. No socket is opened, so a running bot loses no event.
        await client.apps_connections_open(app_token=app_token)
        return [Finding(APP.subject, "It can open Socket Mode connections.")]

    async def try_admin_token() -> list[Finding]:
        answer = await client.auth_test(token=admin_token)
        user: Json = (await client.users_info(user=answer["user_id"])).get("user", {})
        if "chat:write" in (_scopes_of(answer) or "") and user.get("is_admin"):
            return [Finding(ADMIN.subject, "It can delete posts.")]
        return [Finding(ADMIN.subject, "It is no admin's, or lacks chat:write.", ADMIN.fix)]

    return [
        *await _check(BOT, client.token or "", try_bot_token),
        *await _check(APP, app_token, try_app_token),
        *(await _check(ADMIN, admin_token, try_admin_token) if admin_token else ()),
    ]


async def _check(
    kind: TokenKind, token: str, attempt: Callable[[], Awaitable[list[Finding]]]
) -> list[Finding]:
    if not kind.fits(token):
        return [Finding(kind.subject, WRONG_KIND, kind.fix)]
    try:
        return await attempt()
    except SlackRefusedError as error:
        return [Finding(kind.subject, REFUSED.format(code=error.code), kind.fix)]
    except PlatformError as error:
        return [Finding(kind.subject, str(error), _NETWORK_FIX)]


def _scopes_of(answer: AsyncSlackResponse) -> str | None:
    return {name.lower(): value for name, value in answer.headers.items()}.get("x-oauth-scopes")


def _check_scopes(granted: str | None) -> Finding:
    subject = "Slack scopes"
    if granted is None:
        return Finding(subject, "The answer did not list them.", _NETWORK_FIX)
    if missing := SCOPES - {scope.strip() for scope in granted.split(",")}:
        return Finding(subject, f"The bot token lacks {', '.join(sorted(missing))}.", _SCOPES_FIX)
    return Finding(subject, f"All {len(SCOPES)} are granted.")
