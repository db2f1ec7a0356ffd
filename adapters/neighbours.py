"""The posts on each side of one. Both platforms' ids are numbers that grow with time."""

from bisect import bisect_left, bisect_right
from decimal import Decimal

from core.chat.message import Message


def neighbours(posts: list[Message], post_id: str, before: int, after: int) -> list[Message]:
    """`posts` come oldest first, and may lack the post itself."""
    ids, own = [Decimal(post.ref.id) for post in posts], Decimal(post_id)
    return posts[max(bisect_left(ids, own) - before, 0) : bisect_right(ids, own) + after]
