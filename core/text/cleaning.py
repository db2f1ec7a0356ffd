"""Reduces a message to the words that a reader sees, for scoring. The original is what is shown.

Every pattern stops at its own opening mark or has a bounded reach, which keeps the time linear.
"""

import html
import html.entities
import re
import string
import unicodedata
from contextlib import suppress
from functools import cache

import regex
from rich.emoji import Emoji

_MAX_PASSES = 6
_MAYBE_MARKUP = re.compile(r"[^ -~]|[&<>*_~|`:@/\\]|# |www\.", re.IGNORECASE)
_PUNCTUATION = re.compile(r"[&<>*_~|`:@/\\#.]")
_LETTER = re.compile(r"[^\W\d_]")


def clean(text: str) -> str:
    """Return the text on one line without markup or disguises, or "" when no word is left."""
    if _MAYBE_MARKUP.search(text):
        text = _settle(text)
    return " ".join(text.split()) if _LETTER.search(text) else ""


def _settle(text: str) -> str:
    # Removing one layer can uncover another. Markup nested too deep just loses its punctuation.
    for passes in range(2 * _MAX_PASSES):
        if passes >= _MAX_PASSES:
            text = _PUNCTUATION.sub(" ", text)
        previous, text = text, _strip_markup(plain_characters(text))
        if text == previous:
            break
    return text


# Markup

_URL_TAIL = r"[^\s<>`\"|\u3000-\ud7ff]*(?<![.,;:!?*_~'])"
SLACK_LINK = re.compile(r"<((?:https?://|mailto:|tel:)[^\s<>|]++)(?:\|([^<>]*+))?>", re.IGNORECASE)
MASKED_LINK = re.compile(r"\[([^\[\]]*+)\]\((<?https?://[^\s()]++(?:\([^\s()]*+\))?>?)\)")
BARE_LINK = re.compile(
    r"(?:https?://|\bwww\.(?=\w)"
    r"|(?<![\w.-])(?:[a-z0-9-]++\.){1,4}(?:com|org|net|gov|edu|io|gg|co|ly|be|tv|me)/)" + _URL_TAIL,
    re.IGNORECASE,
)
REFERENCE = re.compile(
    r"""
      <[@\#!][!&]?[\w^:{}/.-]++(?:\|[^<>]{0,40})?>      # member, role, channel, group
    | <!date\^\d++\^[^<>]{1,200}>
    | <(?:a?:\w++|/[\w -]{1,100}|t):-?\d++(?::[a-zA-Z])?>  # custom emoji, command, timestamp
    | <id:\w++>
    | (?<![\w@])(?:RT\ )?@[\w\u00c0-\u024f]{1,32}(?:[.-]\w{1,32})?(?::(?!\S))?
    | (?<![\w:])(?::[a-z0-9_+-]{1,100}:)++              # :shortcode:
    | (?<=[a-zA-Z])(?::[a-z0-9_+-]{1,100}:)++(?!\w)
    """,
    re.VERBOSE | re.ASCII,
)
# Discord's and Slack's names for the emoji that are letters.
_LETTER_CODE = re.compile(r":(?:regional_indicator_|alphabet-(?:white|yellow)-)([a-z]):")
_EMOJI = regex.compile(r"\p{Emoji}(?<!\p{ASCII})|.\ufe0f?\u20e3")
_LINE_MARK = re.compile(r"^(?:[ \t]*+(?:>(?![\d=])|#{1,3} |-# ))++", re.MULTILINE)
_ALWAYS_MARKUP = re.compile(r"\|\||~~|`|\\(?=[*_~|>#])")
_EMPHASES = (
    re.compile(r"(?<![^\W_])(?<!\*)(\*{1,3})([^\s*][^*]*+)(?<!\s)\1"),
    re.compile(r"(?<!\*)(\*{1,3})([^\W\d]++)\1"),
    re.compile(r"(?<!\w)(_{1,3})([^\s_][^_]*+)(?<!\s)\1(?!\w)"),
    re.compile(r"(?<!\w)(~)([^\s~][^~]*+)(?<!\s)~(?!\w)"),
)


def _strip_markup(text: str) -> str:
    text = SLACK_LINK.sub(lambda link: link[2] or " ", text)
    text = _LETTER_CODE.sub(r"\1", text)
    text = MASKED_LINK.sub(r"\1", text)
    text = BARE_LINK.sub(" ", text)
    text = REFERENCE.sub(_emoji_named, text)
    text = _CODE_BLOCK.sub(_prose_in_block, text)
    text = _CODE_SPAN.sub(lambda span: span[1] if _is_prose(span[1]) else " ", text)
    text = _LINE_MARK.sub("", text)
    text = _ALWAYS_MARKUP.sub("", text)
    for emphasis in _EMPHASES:
        text = emphasis.sub(r"\2", text)
    return " ".join(text.split())


def _emoji_named(reference: re.Match[str]) -> str:
    """Slack sends an emoji by its name, which must be read as the emoji is on Discord."""
    names = reference[0].split(":") if reference[0].startswith(":") else ()
    return f" {''.join(each for each in map(_emoji, names) if _EMOJI.match(each))} "


def _emoji(name: str) -> str:
    if re.fullmatch("flag-[a-z]{2}", name):
        return "".join(chr(0x1F1E6 + ord(letter) - ord("a")) for letter in name[-2:])
    for spelling in (name, name.replace("-", "_"), name.replace("_", "-", 1)):
        if not (found := Emoji.replace(f":{spelling}:")).isascii():
            return found
    with suppress(KeyError):
        return unicodedata.lookup(name.replace("_", " "))
    return ""


# Code

_CODE_BLOCK = re.compile(r"```(?:[a-z][a-z0-9+#]{0,11}\r?\n)?(.*?)```", re.DOTALL)
_CODE_SPAN = re.compile(r"`([^`]++)`")
_CODE_TOKEN = re.compile(
    r"[=<>{}\[\]\\|]|[^\W_]_++[^\W_]|\w\(|\);|[a-z]\.[a-z]{2}|::|^--?[a-z]|^[.~]*/\w|^\$[A-Za-z]"
)
# Short statements that are made of plain words.
_STATEMENT = re.compile(
    r"(?:\$ )?(?:sudo|git|pip|uv|npm|npx|yarn|cargo|apt|brew|docker|kubectl|cd|ls|rm)(?: \S+){0,4}"
    r"|import \S+(?: as \S+)?|from \S+ import \S+(?:, \S+){0,5}|return(?: \S+)?"
    r"|(?:if|elif|else|for|while|with|try|except|class)(?: \S+){0,4}:"
    r"|SELECT \S+(?:, \S+){0,5} FROM \S+(?: WHERE(?: \S+){1,3})?"
)
_ENGLISH = re.compile(r" (?:the|are|you|they|them|these|those|their) ", re.IGNORECASE)
_SENTENCE_WORDS = 4
_LONG_SENTENCE_WORDS = 8


def _prose_in_block(block: re.Match[str]) -> str:
    lines = [line for line in block[1].splitlines() if line.strip()]
    prose = [line for line in lines if _is_prose(line)]
    if 2 * len(prose) <= len(lines):
        # Among real code, a word or two on a line is a keyword.
        prose = [line for line in prose if len(line.split()) >= _SENTENCE_WORDS]
    return "\n".join(["", *prose, ""])


def _is_prose(line: str) -> bool:
    tokens = line.split()
    if _STATEMENT.fullmatch(" ".join(tokens)) and not _ENGLISH.search(f"{line} "):
        return False
    code = sum(bool(_CODE_TOKEN.search(token)) for token in tokens)
    words = sum(bool(_LETTER.search(token)) and not _CODE_TOKEN.search(token) for token in tokens)
    return words > 4 * code or words >= _LONG_SENTENCE_WORDS


# Characters

_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[a-zA-Z]\w{1,31};)")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")
_JOINING_SCRIPT = r"[\u0600-\u06ff\u0750-\u077f\u0900-\u0dff]"
_INVISIBLE = regex.compile(
    # The group holds invisible characters that belong to an emoji or to a script's spelling.
    r"(\U0001f3f4[\U000e0061-\U000e007a]{5}\U000e007f"
    r"|(?<=\p{Extended_Pictographic})\ufe0f|\ufe0f(?=\u20e3)"
    r"|(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\ufe0f?)\u200d(?=\p{Extended_Pictographic})"
    rf"|(?<={_JOINING_SCRIPT})[\u200c\u200d](?={_JOINING_SCRIPT}))"
    r"|[\p{Default_Ignorable_Code_Point}\p{Cs}\x80-\x84\x86-\x9f\ufff9-\ufffd]"
)
# No script stacks this many marks, and normalising a long stack takes quadratic time.
_MARK_PILE = regex.compile(r"([\p{M}\uff9e\uff9f]{6})[\p{M}\uff9e\uff9f]+")
_DIACRITICS = r"\u0300-\u036f\u0488\u0489\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20e2\ufe20-\ufe2f"
_DIACRITIC = re.compile(f"[{_DIACRITICS}]")
_STRAY_DIACRITIC = re.compile(rf"(?<!\S)[{_DIACRITICS}]+")
# Once composed, real spelling leaves at most one common accent on a letter.
_ZALGO = re.compile(
    rf"[{_DIACRITICS}]{{2}}|(?![\u0300-\u0304\u0306-\u030d\u0323-\u0329\u0331])[{_DIACRITICS}]"
)
_EMOJI_OR_TEXT = regex.compile(
    r"(\p{Emoji_Presentation}|\p{Extended_Pictographic}\ufe0f)"
    r"|(?:(?!\p{Emoji_Presentation}|\p{Extended_Pictographic}\ufe0f).){1,1000}",
    regex.DOTALL,
)
# A pair of regional indicators that stands alone, or is only repeated, is a country's flag.
_INDICATOR = "[\U0001f1e6-\U0001f1ff]"
_FLAG_OR_LETTERS = re.compile(
    rf"((?<![a-zA-Z])({_INDICATOR}{{2}})\2*+(?!{_INDICATOR}))|{_INDICATOR}++"
    "|[\U0001f150-\U0001f169\U0001f170-\U0001f189]\ufe0f?"
)
_EMOJI_LETTERS: dict[int, str] = {0xFE0F: ""} | {
    first + number: letter
    for first in (0x1F1E6, 0x1F150, 0x1F170)
    for number, letter in enumerate(string.ascii_lowercase)
}
_WORD = re.compile(r"[^\W\d_]+")
_LATIN = re.compile(r"[a-zA-Z]")
_GREEK_OR_CYRILLIC = re.compile(r"[\u0370-\u052f]")


def plain_characters(text: str) -> str:
    text = _CONTROL.sub("", _ENTITY.sub(_unescape, text).replace("&amp;", "&"))
    if text.isascii():
        return text
    text = _FLAG_OR_LETTERS.sub(lambda run: run[1] or run[0].translate(_EMOJI_LETTERS), text)
    text = _INVISIBLE.sub(lambda found: found[1] or "", text)
    text = _MARK_PILE.sub(r"\1", text).replace("\u2800", " ").replace("\u00b4", "'")
    if _DIACRITIC.search(text):
        text = re.sub(r"\S+", _without_zalgo, text)
    if not unicodedata.is_normalized("NFKC", text):
        text = _EMOJI_OR_TEXT.sub(lambda run: run[1] or unicodedata.normalize("NFKC", run[0]), text)
    return _fold_look_alikes(_STRAY_DIACRITIC.sub("", text))


def _unescape(entity: re.Match[str]) -> str:
    name = entity[1]
    return html.unescape(f"&{name}") if name[0] == "#" else html.entities.html5.get(name, entity[0])


def _without_zalgo(word: re.Match[str]) -> str:
    is_zalgo = _ZALGO.search(unicodedata.normalize("NFC", word[0]))
    return _DIACRITIC.sub("", word[0]) if is_zalgo else word[0]


def _fold_look_alikes(text: str) -> str:
    foreign = _GREEK_OR_CYRILLIC.findall(text)
    if not foreign:
        return text
    twins = _latin_twins()
    if len(foreign) > len(_LATIN.findall(text)) and any(ord(c) not in twins for c in foreign):
        return text  # It really is written in Greek or Cyrillic.

    def fold(word: re.Match[str]) -> str:
        folded = word[0].translate(twins)
        is_disguise = _LATIN.search(word[0]) and not _GREEK_OR_CYRILLIC.search(folded)
        return folded if is_disguise else word[0]

    return _WORD.sub(fold, text)


@cache
def _latin_twins() -> dict[int, str]:
    # Imported here because its table takes a tenth of a second to load and is seldom needed.
    from confusable_homoglyphs.confusables import confusables_data

    twins = {}
    for letter in map(chr, range(0x370, 0x530)):
        # Some small letters resemble a Latin capital, and only their own capital is listed.
        forms = letter if letter == "\u03bc" else letter + letter.upper()  # Mu is a unit prefix.
        glyphs = (glyph["c"] for form in forms for glyph in confusables_data.get(form, ()))
        if twin := next(filter(_LATIN.fullmatch, glyphs), None):
            # The table gives "l" for every upright stroke, the capital I included.
            twins[ord(letter)] = twin.lower() if letter.islower() else twin.replace("l", "I")
    return twins
