"""Shows the platforms' codes for members, groups, channels and links as a reader sees them."""

import re
from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

from core.text.cleaning import SLACK_LINK

_MENTION = re.compile(r"<(@&|!subteam\^|@!?|#|!)(\w{1,32})(?:\|([^<>]{0,80}))?>")
_CUSTOM_EMOJI = re.compile(r"<a?(:\w{1,32}:)\d{1,20}>")


class Kind(Enum):
    MEMBER = auto()
    GROUP = auto()
    CHANNEL = auto()


class Mention(NamedTuple):
    kind: Kind
    id: str


_KINDS = {
    "@": Kind.MEMBER,
    "@!": Kind.MEMBER,
    "@&": Kind.GROUP,
    "!subteam^": Kind.GROUP,
    "#": Kind.CHANNEL,
}


def mentions_in(text: str) -> list[Mention]:
    found = _MENTION.findall(text)
    return [Mention(_KINDS[sign], id_) for sign, id_, _ in found if sign in _KINDS]


def readable(text: str, names: Mapping[Mention, str]) -> str:
    """A name that is not known is given as its id."""

    def name(mention: re.Match[str]) -> str:
        sign, id_, label = mention.groups()
        known = names.get(Mention(_KINDS[sign], id_)) if sign in _KINDS else None
        return ("#" if sign == "#" else "@") + str(known or label or id_).lstrip("@")

    def link(found: re.Match[str]) -> str:
        url, label = found.groups()
        return f"{label} ({url})" if label and label not in url else url

    return SLACK_LINK.sub(link, _CUSTOM_EMOJI.sub(r"\1", _MENTION.sub(name, text)))
