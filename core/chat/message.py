"""A chat message, whichever platform or file it came from."""

import re
from dataclasses import dataclass, field
from datetime import datetime

FILE_PLATFORM = "file"

# The community of everyone who has added `/neutralize` to their own Discord account.
USER_INSTALLS = "user-installs"

# Slack delivers up to 40,000 characters and Discord 4,000, each with as much again forwarded.
MAX_MESSAGE_CHARACTERS = 100_000

_HASH = re.compile("-[0-9a-f]{12}$")
# DiscordChatExporter names such a file after the other person, and WhatsApp does in any language.
DIRECT_EXPORT = re.compile(r"direct[\W_]*messages|.*whatsapp", re.IGNORECASE)


@dataclass(frozen=True)
class Community:
    """A Discord server, a Slack workspace or an imported file."""

    platform: str
    id: str

    @property
    def is_file(self) -> bool:
        return self.platform == FILE_PLATFORM

    @property
    def short_id(self) -> str:
        """A scanned file's id is its name and a hash."""
        return _HASH.sub("", self.id) if self.is_file else self.id

    @property
    def is_in_chat(self) -> bool:
        """Whether it has channels and moderators."""
        return not self.is_file and self.id != USER_INSTALLS


@dataclass(frozen=True)
class Member:
    id: str
    name: str
    # Discord roles or Slack user groups.
    group_ids: frozenset[str] = frozenset()
    # Manage Server on Discord; a workspace admin or owner on Slack.
    is_admin: bool = False
    is_bot: bool = False
    # Of those groups; on Discord the highest role comes first.
    group_names: tuple[str, ...] = ()
    # Slack does not say.
    joined_at: datetime | None = None


@dataclass(frozen=True)
class ChannelRef:
    """A channel, or a Discord thread."""

    community: Community
    channel_id: str


@dataclass(frozen=True)
class MessageRef:
    community: Community
    channel_id: str
    id: str


@dataclass(frozen=True)
class SharedFile:
    """A member's file, as the platform describes it. `Platform.download` has its content."""

    name: str
    size: int
    # It may be signed.
    url: str = field(repr=False)
    # The platform made it from a post that was too long to send.
    is_paste: bool = False


@dataclass(frozen=True)
class Message:
    ref: MessageRef
    # On Slack only `id` and `is_bot` are sure to be set: `Platform.member` has the rest.
    author: Member
    # As the author wrote it, with any forwarded text after it.
    text: str
    sent_at: datetime
    edited_at: datetime | None = None
    # Set in a Discord thread or forum post, which is a channel of its own.
    parent_channel_id: str | None = None
    # The post that this one answers; `Platform.fetch` has its text.
    reply_to_id: str | None = None
    # Neither is stored. A preview is the text that the platform shows for a link.
    files: tuple[SharedFile, ...] = ()
    previews: tuple[str, ...] = ()
    # Set in a Slack thread, which lies inside its channel.
    thread_id: str | None = None
    # Set on the copy that a proxy, such as PluralKit, sends of a member's post and then deletes.
    copy_of_id: str | None = None
    # Who wrote the post that this one answers, if the platform says. On Slack, the thread's first.
    reply_to_author_id: str | None = None

    @property
    def home_channel_id(self) -> str:
        """The channel whose settings apply."""
        return self.parent_channel_id or self.ref.channel_id
