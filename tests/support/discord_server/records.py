"""What a test reads back: messages, and interactions with their answers."""

import asyncio
import time
from dataclasses import dataclass, field

from tests.support.discord_sim import shown_embeds

WAIT_SECONDS = 30
EPHEMERAL = 64
LOADING = 128


async def wait_for(find, what, timeout=WAIT_SECONDS):
    """Poll until `find()` gives something, and return that."""
    deadline = time.monotonic() + timeout
    while not (found := find()):
        assert time.monotonic() < deadline, f"Timed out waiting for {what}"
        await asyncio.sleep(0.01)
    return found


@dataclass
class StoredMessage:
    """A message as it is now: the bot's edits show up in the same object."""

    payload: dict
    # The bot's request bodies, the send first and then each edit, with their allowed_mentions.
    writes: list = field(default_factory=list)
    files: dict = field(default_factory=dict)
    deleted: bool = False

    @property
    def id(self):
        return self.payload["id"]

    @property
    def channel_id(self):
        return self.payload["channel_id"]

    @property
    def is_private(self):
        return bool(self.payload["flags"] & EPHEMERAL)

    @property
    def text(self):
        """The words that a member sees."""
        return f"{self.payload['content']}\n{shown_embeds(self.payload['embeds'])}".strip()

    @property
    def buttons(self):
        """Each button's id, by its label."""
        rows = self.payload["components"]
        return {item["label"]: item["custom_id"] for row in rows for item in row["components"]}

    def is_in(self, channel_id):
        return self.channel_id == channel_id and not (self.deleted or self.is_private)

    def shows(self, words):
        return not self.deleted and not self.payload["flags"] & LOADING and words in self.text


@dataclass
class Exchange:
    """One command, click or submitted form, and how the bot has answered so far."""

    id: str
    token: str
    member_id: str
    channel_id: str
    source: StoredMessage | None
    started: float = field(default_factory=time.monotonic)
    # Discord's callback type: 4 reply, 5 thinking, 6 silent, 7 update, 9 modal.
    callback_type: int | None = None
    seconds_to_acknowledge: float | None = None
    modal: dict | None = None
    original: StoredMessage | None = None
    followups: list = field(default_factory=list)
    answered: bool = False

    async def acknowledged(self):
        return await wait_for(lambda: self.callback_type, "an acknowledgement")

    async def form(self):
        """Wait for a modal, and return its controls by name."""
        await wait_for(lambda: self.modal, "a form")
        controls = [label["component"] for label in self.modal["components"]]
        return {control["custom_id"]: control for control in controls}

    async def reply(self, containing="", *, timeout=WAIT_SECONDS):
        """Wait until the reply, or a follow-up, shows these words."""

        def find():
            replies = [*([self.original] if self.answered else []), *self.followups]
            return next((reply for reply in replies if reply.shows(containing)), None)

        return await wait_for(find, f"a reply containing {containing!r}", timeout)
