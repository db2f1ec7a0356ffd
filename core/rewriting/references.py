"""Carries a post's mentions, links, code and emoji through a rewrite, behind numbered marks."""

import re
from dataclasses import dataclass, replace

import regex

from core.text.added_details import added_particulars
from core.text.cleaning import (
    BARE_LINK,
    MASKED_LINK,
    REFERENCE,
    SLACK_LINK,
    clean,
    plain_characters,
)

_EMOJI = regex.compile(r"(?=\p{Emoji_Presentation}|.\ufe0f)\X")
# Such as a footnote's number, which could otherwise pass for one of our marks.
_TAG = re.compile(r"\[[A-Z\d]{1,8}\]")
_CODE = re.compile(r"```.*?```|`[^`]++`", re.DOTALL)
_GAP = re.compile(r"(?<=\S)\s+")
_MENTION = re.compile(r"<?@")
_MARK = re.compile(r"@(\d{1,4})\b|\[(\d{1,4})\]")
# Private-use characters stand in for the references while the text is cleaned.
_FIRST_STAND_IN = 0xF0000
_STAND_IN = "[\U000f0000-\U000ffffd]"
_RUN = re.compile(f"{_STAND_IN}(?:[ ,]*{_STAND_IN})*")


@dataclass(frozen=True)
class MarkedPost:
    # With "@1" for a run of mentions and "[2]" for one of links, code or emoji.
    text: str
    references: tuple[str, ...]
    references_without_emoji: tuple[str, ...]

    @classmethod
    def of(cls, raw: str, *, shows_emoji: bool = False) -> "MarkedPost":
        """An emoji can be a sneer, so a writer who can tell is shown them."""
        held: dict[int, str] = {}

        def hold(reference: str) -> str:
            held[code := _FIRST_STAND_IN + len(held)] = reference.translate(held)
            return chr(code)

        text = re.sub(_STAND_IN, "", raw)
        # Prose in backticks can be a rant, so it stays in view.
        text = _CODE.sub(lambda code: code[0] if clean(code[0]) else hold(code[0]), text)
        # A link's label is the author's own words, so it is rewritten with the rest.
        text = MASKED_LINK.sub(lambda link: f"{link[1]} {hold(link[2])}", text)
        text = SLACK_LINK.sub(lambda link: f"{link[2] or ''} {hold(link[1])}", text)
        for pattern in (BARE_LINK, REFERENCE, _TAG, _EMOJI):
            text = pattern.sub(lambda found: hold(found[0]), text)
        runs: list[str] = []

        def mark(run: re.Match[str]) -> str:
            runs.append(run[0])
            is_mention = _MENTION.match(run[0].translate(held))
            after = " " if run.string[run.end() :][:1].isalnum() else ""
            return (f"@{len(runs)}" if is_mention else f"[{len(runs)}]") + after

        emoji = {code: it for code, it in held.items() if _is_emoji(it)}
        text = _RUN.sub(mark, _tidy(plain_characters(text)).translate(emoji if shows_emoji else {}))
        bare = (run.translate(dict.fromkeys(emoji)).strip(" ,").translate(held) for run in runs)
        return cls(text, tuple(run.translate(held) for run in runs), tuple(bare))

    def without_emoji(self) -> "MarkedPost":
        return replace(self, references=self.references_without_emoji)

    def restore(self, rewrite: str) -> str:
        """Each reference once: at its mark, or at the nearer end if the writer lost the mark."""
        missing = set(range(1, len(self.references) + 1))

        def once(mark: re.Match[str]) -> str:
            is_first = _number(mark) in missing
            missing.discard(_number(mark))
            return mark[0] * is_first

        text, before, after = _MARK.sub(once, rewrite), list[str](), list[str]()
        for mark in _MARK.finditer(self.text):
            (before if 2 * mark.start() < len(self.text) else after).append(once(mark))
        whole = " ".join([*before, text, *after])
        whole = _tidy(_MARK.sub(lambda mark: mark[0] * bool(self._reference(_number(mark))), whole))
        return _MARK.sub(lambda mark: self._reference(_number(mark)), whole)

    def _reference(self, number: int) -> str:
        return dict(enumerate(self.references, 1)).get(number, "")


def _is_emoji(reference: str) -> bool:
    """Slack sends one by its name, between colons."""
    return reference.startswith(":") or bool(_EMOJI.match(reference))


def _number(mark: re.Match[str]) -> int:
    return int(mark[1] or mark[2])


def invented(post: str, rewrite: str) -> list[str]:
    """The links, mentions and numbers that one marked text has, and the other lacks."""
    return added_particulars(_MARK.sub("", post), _MARK.sub("", rewrite))


def _tidy(text: str) -> str:
    """Single spaces between words. Lines and their indents stay."""
    return "\n".join(_GAP.sub(" ", line).rstrip() for line in text.strip().splitlines())
