"""The last few minutes of each conversation. It is held in memory, and never stored."""

from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from time import monotonic

from core.chat.message import Community, Message, MessageRef
from core.text.cleaning import clean
from core.text.passages import PASSAGE_CHARS

POSTS_READ = 3
SPAN = timedelta(minutes=15)
# An author's posts are read together while each follows the last this closely.
PAUSE = timedelta(minutes=2)
OWN_POSTS_READ = 4
_POSTS_KEPT = 10_000

_Conversation = tuple[Community, str, str | None]


@dataclass
class _Said:
    conversation: _Conversation
    text: str
    sent_at: datetime
    heard: float
    # None for a reply outside a thread, which names the one post that it follows from.
    follows: MessageRef | None
    author_id: str
    # Its author's last post here.
    continues: MessageRef | None


class RecentPosts:
    def __init__(self) -> None:
        self._said: OrderedDict[MessageRef, _Said] = OrderedDict()
        self._latest: dict[_Conversation, MessageRef] = {}
        self._latest_by: dict[tuple[_Conversation, str], MessageRef] = {}

    def note(self, messages: Iterable[Message]) -> None:
        heard = monotonic()
        for message in messages:
            ref, text = message.ref, message.text[: 4 * PASSAGE_CHARS]
            if said := self._said.get(ref):
                said.text = text
            elif not message.edited_at and not message.author.is_bot:
                conversation = (ref.community, ref.channel_id, message.thread_id)
                is_direct_reply = message.reply_to_id and not message.thread_id
                follows = None if is_direct_reply else self._latest.get(conversation)
                speaker = conversation, message.author.id
                self._said[ref] = _Said(
                    conversation,
                    text,
                    message.sent_at,
                    heard,
                    follows,
                    message.author.id,
                    self._latest_by.get(speaker),
                )
                self._latest[conversation] = self._latest_by[speaker] = ref
        self._drop_before(heard - SPAN.total_seconds())

    def forget(self, ref: MessageRef) -> None:
        if said := self._said.get(ref):
            said.text = ""

    def text_of(self, ref: MessageRef) -> str | None:
        return said.text if (said := self._said.get(ref)) else None

    def lead_up(self, ref: MessageRef) -> str | None:
        """What its author said just before, a post to a line."""
        earlier: list[str] = []
        later = self._said.get(ref)
        while later and later.author_id and later.continues and len(earlier) < OWN_POSTS_READ:
            said = self._said.get(later.continues)
            if said is None or not timedelta() <= later.sent_at - said.sent_at <= PAUSE:
                break
            earlier.insert(0, said.text)
            later = said
        return "\n".join(filter(None, earlier)) or None

    def context(self, ref: MessageRef, answered: str | None) -> str | None:
        """The post that it answers, and then the ends of those just before it, oldest first."""
        earlier: list[str] = []
        post = said = self._said.get(ref)
        while post and said and said.follows and len(earlier) < POSTS_READ:
            said = self._said.get(said.follows)
            if said and timedelta() <= post.sent_at - said.sent_at <= SPAN:
                earlier.insert(0, clean(said.text))
            else:
                break
        if not (earlier := list(filter(None, earlier))):
            return answered
        parts = list(filter(None, [clean(answered or ""), *earlier]))
        # A scorer reads one passage of context.
        share = PASSAGE_CHARS // len(parts) - 1
        return " ".join(part[-share:] for part in parts)

    def _drop_before(self, heard: float) -> None:
        while self._said:
            ref, oldest = next(iter(self._said.items()))
            if oldest.heard >= heard and len(self._said) <= _POSTS_KEPT:
                return
            del self._said[ref]
            if self._latest[oldest.conversation] == ref:
                del self._latest[oldest.conversation]
            if self._latest_by[speaker := (oldest.conversation, oldest.author_id)] == ref:
                del self._latest_by[speaker]
