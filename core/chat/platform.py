"""The two directions between a chat platform and the bot."""

from collections.abc import AsyncGenerator, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Protocol

from core.chat.card import Answers, Attachment, Card, Form
from core.chat.message import ChannelRef, Community, Member, Message, MessageRef, SharedFile
from core.errors import PolquadError, RefusedError


@dataclass(frozen=True)
class ReplyToken:
    """Lets any process change a private reply until it expires. The value is a secret."""

    value: str
    expires_at: datetime


class Responder(Protocol):
    """Answers one interaction. The adapter acknowledges within 3 s however slow the bot is."""

    async def reply(self, card: Card, files: Sequence[Attachment] = ()) -> ReplyToken:
        """Show a card to this member only. A click on a private card replaces that card."""

    async def open(self, form: Form) -> None:
        """Open a form. It must come promptly and first, and cannot answer another form."""

    async def reject(self, field: str, problem: str) -> bool:
        """Keep a submitted form open, with the problem at its field. False if that cannot be."""


@dataclass(frozen=True)
class Interaction:
    """A member's command, click or form."""

    # The same when the platform delivers it again.
    id: str
    # None in a Discord DM, where only buttons and forms arrive.
    community: Community | None
    platform: str
    channel_id: str
    member: Member
    responder: Responder
    # Given with a command.
    files: tuple[SharedFile, ...] = ()
    # Set when it came from a message in a Slack thread.
    thread_id: str | None = None


@dataclass(frozen=True)
class CommandSpec:
    """A `/polquad` subcommand, with at most one optional text argument."""

    name: str
    description: str
    argument: str | None = None
    argument_description: str = ""
    # An optional file beside the argument, on a platform whose commands can carry one.
    takes_file: bool = False


@dataclass(frozen=True)
class MessageActionSpec:
    """An entry in a message's menu."""

    name: str
    label: str


class NotStoredError(PolquadError):
    """The bot could not take an event, and has logged why. It must not be acknowledged."""


class Inbound(Protocol):
    """What the bot hears. Once a call returns, the event is safe and may be acknowledged."""

    @property
    def subcommands(self) -> Sequence[CommandSpec]: ...

    @property
    def message_actions(self) -> Sequence[MessageActionSpec]: ...

    async def on_message(self, message: Message) -> None:
        """A new post in a community's channel, a bot's included, but no system notice."""

    async def on_edit(self, message: Message) -> None:
        """A post's text was changed. Pins and link previews are not edits."""

    async def on_delete(self, ref: MessageRef | ChannelRef) -> None:
        """A post was deleted, or a channel with every post in it and in its threads."""

    async def on_command(self, interaction: Interaction, name: str, argument: str) -> None:
        """`name` is "neutralize", or the word after `/polquad`, which may be unknown or empty."""

    async def on_message_action(
        self, interaction: Interaction, name: str, message: Message
    ) -> None: ...

    async def on_button(self, interaction: Interaction, button_id: str) -> None: ...

    async def on_form(self, interaction: Interaction, form_id: str, answers: Answers) -> None: ...

    async def on_presence(self, community: Community, *, present: bool) -> None:
        """The bot is in a community, or was removed. An outage or a revoked token is neither."""


@dataclass(frozen=True)
class Channel:
    id: str
    name: str
    # Hidden from ordinary members.
    is_private: bool
    # Shared with another organisation (Slack Connect).
    is_external: bool
    bot_can_read: bool
    bot_can_post: bool


class Power(StrEnum):
    """What the bot can do for a moderator, on some platforms."""

    DELETE = "delete posts"
    TIME_OUT = "time members out"
    BAN = "ban members"
    SLOW_MODE = "set slow mode"


class Platform(Protocol):
    """What the bot does, by REST and stored ids alone. Calls raise `PlatformError`.

    A platform with no timeouts, bans, filters or slow mode inherits the methods for those.
    """

    name: str
    powers: frozenset[Power]
    # The communities that this process hears, and since when without a gap.
    listening: dict[Community, datetime]

    async def send(
        self,
        community: Community,
        channel_id: str,
        card: Card,
        *,
        key: str,
        thread_id: str | None = None,
    ) -> str:
        """Post a card and return its message id. `key` lets `find` recognise it."""

    async def find(self, community: Community, channel_id: str, *, key: str) -> str | None:
        """The id of a recent card of ours that was sent with this key."""

    async def update(self, ref: MessageRef, card: Card) -> None: ...

    async def withdraw(self, ref: MessageRef) -> None:
        """Delete a message of the bot's own."""

    async def upload(
        self, community: Community, channel_id: str, files: Sequence[Attachment]
    ) -> None: ...

    async def send_direct(self, community: Community, member_id: str, card: Card) -> MessageRef: ...

    async def whisper(
        self, post: MessageRef, member_id: str, card: Card, *, thread_id: str | None = None
    ) -> None:
        """Show a card to one member, beside their post, without a direct message."""

    async def update_reply(self, token: ReplyToken, card: Card) -> None:
        """Replace a private reply. Slack allows four of these for one token."""

    async def channel(self, community: Community, channel_id: str) -> Channel | None:
        """None when there is no such channel in this community, or the bot cannot see it."""

    async def join(self, community: Community, channel_id: str) -> None:
        """Enter a channel where the platform needs that and lets the bot do it by itself."""

    async def member(self, community: Community, member_id: str) -> Member | None: ...

    async def can_post(self, community: Community, channel_id: str, member_id: str) -> bool:
        """Whether the member may write there now. A timed-out member may not."""

    async def has_rules_for(
        self, community: Community, channel_id: str, member_id: str
    ) -> bool | None:
        """Whether a filter or slow mode binds the member there, and not the bot. None: unknown."""
        return False

    async def community_name(self, community: Community) -> str | None: ...

    async def group_name(self, community: Community, group_id: str) -> str | None: ...

    async def staff(self, community: Community, review_channel_id: str) -> Collection[str]:
        """The ids of members who may be moderators, as far as the platform will list them."""

    async def has_power(
        self,
        community: Community,
        channel_id: str,
        power: Power,
        *,
        member_id: str | None = None,
        over_id: str | None = None,
    ) -> bool:
        """Whether the member, or else the bot, can do this there by hand, to that other member.

        Somebody who has left, or is banned, has no rank: they can be banned, but not timed out.
        """

    async def delete(self, ref: MessageRef) -> None:
        """A post that is gone already is no failure."""

    async def time_out(
        self, community: Community, member_id: str, until: datetime, *, reason: str
    ) -> None:
        """A longer timeout is left as it is."""
        raise RefusedError(f"{self.name.title()} has no timeouts.")

    async def lift_timeout(
        self,
        community: Community,
        member_id: str,
        until: datetime,
        *,
        reason: str,
        down_to: datetime | None = None,
    ) -> bool:
        """End the timeout given until then, or cut it short. False if a longer one holds."""
        raise RefusedError(f"{self.name.title()} has no timeouts.")

    async def ban(self, community: Community, member_id: str, *, reason: str) -> None:
        """Their posts stay, and they can no longer be messaged."""
        raise RefusedError(f"{self.name.title()} has no bans.")

    async def lift_ban(self, community: Community, member_id: str, *, reason: str) -> None:
        """A ban that is lifted already is no failure."""
        raise RefusedError(f"{self.name.title()} has no bans.")

    async def slow_mode(self, community: Community, channel_id: str) -> int:
        """The seconds that a member must wait between posts."""
        return 0

    async def set_slow_mode(
        self, community: Community, channel_id: str, seconds: int, *, reason: str
    ) -> None:
        raise RefusedError(f"{self.name.title()} has no slow mode.")

    async def fetch(self, ref: MessageRef) -> Message | None: ...

    async def around(
        self, ref: MessageRef, *, before: int, after: int, thread_id: str | None = None
    ) -> list[Message]:
        """Up to so many posts on each side of one, and itself unless it is deleted.

        They come oldest first, and their authors have names.
        """

    async def between(
        self,
        community: Community,
        channel_id: str,
        start: datetime,
        end: datetime,
        *,
        limit: int,
        thread_id: str | None = None,
    ) -> list[Message]:
        """The first posts of a channel or a thread in that time, ends included, as `around`."""

    async def download(self, file: SharedFile, *, limit: int) -> bytes:
        """Refuses a file of over `limit` bytes, or one that is not on the platform's own host."""

    async def link(self, ref: MessageRef) -> str | None:
        """A URL that opens the message."""

    def history(
        self, community: Community, channel_id: str, *, after: datetime, with_groups: bool = False
    ) -> AsyncGenerator[list[Message]]:
        """Pages of posts: the channel's own, newest first, and then its threads'.

        `with_groups` asks for authors as live posts have them, which can cost a call each.
        """

    async def has_left(self, community: Community) -> bool:
        """Whether this process can be sure that the bot is no longer in the community."""


@dataclass(frozen=True)
class Finding:
    """One result of checking a platform's set-up."""

    subject: str
    detail: str
    # Empty when nothing is wrong.
    fix: str = ""

    @property
    def ok(self) -> bool:
        return not self.fix


class Rehearsal(Protocol):
    """What only the platform knows of trying the bot's calls. Each cleans up after itself."""

    async def rights(
        self, community: Community, channel_id: str, *, is_review: bool, with_actions: bool
    ) -> Finding:
        """Whether the bot has what it needs in the review channel, or in a watched one."""

    async def cautions(
        self,
        community: Community,
        review_channel_id: str,
        *,
        pinged: Collection[str],
        with_actions: bool,
    ) -> list[Finding]:
        """What in the community's own settings would stop a ping or an action."""

    async def thread(self, beside: MessageRef, card: Card) -> str:
        """Open a thread and reply in it. Returns a remark on whatever could not be removed."""

    async def file(self, community: Community, channel_id: str, file: Attachment) -> bytes:
        """Upload a file, and return it as downloaded again."""


class Connection(Protocol):
    """A platform's live side."""

    platform: Platform
    rehearsal: Rehearsal

    @property
    def connected(self) -> bool:
        """Whether events can arrive now."""

    async def check(self) -> list[Finding]:
        """Try the credentials and the app's set-up by REST alone. A failure is a finding."""

    async def serve(self, inbound: Inbound) -> None:
        """Deliver events until cancelled. Bad credentials or set-up raise `InputError`."""

    async def close(self) -> None: ...
