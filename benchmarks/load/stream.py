"""The posts to send, and a provider that flags and rewrites the political ones."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from adapters.models.calculator.reader import EncoderReader
from benchmarks.loopback import OPINION, support
from bot.research.items import Item
from core.models import Post

_MARKER = "item"


class Stream:
    """Goes round the file as often as needed. Numbers keep the repeats out of the score cache."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._items = items

    def texts(self, start: int, stop: int) -> list[str]:
        return [self._text(number) for number in range(start, stop)]

    @contextmanager
    def provider(self) -> Iterator[Any]:
        is_opinion = support("samples", "is_opinion")

        def write(request: Any) -> str:
            marked = re.search(rf"\({_MARKER} (\d+)\)", request.text)
            return OPINION if is_opinion(request) or not marked else self._item(int(marked[1])).text

        with support("provider", "Provider")() as provider:
            provider.scores = {f"({_MARKER} ": (9, 3)}
            provider.rewrite = write
            yield provider

    def _item(self, number: int) -> Item:
        return self._items[number % len(self._items)]

    def _text(self, number: int) -> str:
        item = self._item(number)
        is_political = item.labels["source"] == "political"
        return f"{item.text} ({_MARKER} {number})" if is_political else f"{item.text} ({number})"


def bare_rate(texts: Sequence[str]) -> float:
    """Messages a second through the encoder alone, on one core."""
    reader = EncoderReader()
    reader.load()
    start = time.perf_counter()
    for text in texts:
        reader.read(Post(text))
    return len(texts) / (time.perf_counter() - start)
