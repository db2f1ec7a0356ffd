"""What the loop needs of whoever writes and checks an attempt."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from core.rewriting.result import Edit, Opinion
from core.usage import Meter


@dataclass(frozen=True)
class Draft:
    """A wording, with marks for the post's references, and what is known to be wrong with it."""

    text: str
    faults: tuple[str, ...] = ()
    is_too_strong: bool = False
    charged_words: Sequence[str] = ()


@dataclass(frozen=True)
class Brief:
    post: str
    role: str
    opinions: Sequence[Opinion]
    rejected: Sequence[Draft]
    edit: Edit | None
    # Whether the calculator would let a wording stand.
    is_calm: Callable[[str], Awaitable[bool]]


class Judge(Protocol):
    async def draft(self, brief: Brief, meter: Meter) -> Draft | None:
        """None for a post that is only an insult."""

    async def faults(self, post: str, draft: Draft, meter: Meter) -> tuple[str, ...]:
        """Why a calm draft is not fit to send."""
