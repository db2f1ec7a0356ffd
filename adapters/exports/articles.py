"""An article from the bytes of a text or HTML file. Nothing that a page links to is fetched."""

import io
import json
import logging
import re
import warnings
from pathlib import PurePath

from adapters.exports.entries import tidy
from adapters.exports.text import decode, is_binary
from core.errors import InputError
from core.lens.article import Article, accept

# A saved news page is mostly scripts and menus.
MAX_FILE_BYTES = 2_000_000
TOO_LARGE = f"The file is over {MAX_FILE_BYTES // 10**6} MB. Save the article's text alone."
HTML_SUFFIXES = (".html", ".htm", ".xhtml")
TEXT_SUFFIXES = (".txt", ".text", ".md", ".markdown")

# Finding the main text takes longer than in proportion to these.
_MAX_TAGS = 30_000
_OPENS_AS_HTML = re.compile(
    r"\s*<(?:!doctype html|!--|\?xml|(?:html|head|body|article|main|div|h1|p)[\s>])", re.IGNORECASE
)
_DOCUMENT_STARTS = ("%PDF-", "PK\x03\x04", "{\\rtf")
_TITLE_CHARACTERS = 200

logging.getLogger("trafilatura").setLevel(logging.CRITICAL)


def read_article(content: bytes, filename: str = "") -> Article:
    """Raise `InputError` for a file that holds no article of a length that can be mapped."""
    if len(content) > MAX_FILE_BYTES:
        raise InputError(TOO_LARGE)
    text = decode(io.BytesIO(content)).read()
    if is_binary(text) or text.startswith(_DOCUMENT_STARTS):
        raise InputError("That is not a text or HTML file. Save the article as one.")
    if PurePath(filename).suffix.lower() in HTML_SUFFIXES or _OPENS_AS_HTML.match(text):
        return accept(*_main_text(tidy(text)))
    return accept(tidy(text))


def _main_text(html: str) -> tuple[str, str]:
    """The article's paragraphs, and the page's title."""
    if html.count("<") > _MAX_TAGS:
        raise InputError("The page is too intricate to read. Save the article's text alone.")
    # Its downloader, which is never used here, warns that it cannot reach SOCKS proxies.
    with warnings.catch_warnings(action="ignore"):
        from trafilatura import extract

    found = extract(
        html if "<html" in html.lower() else f"<html>{html}</html>",
        output_format="json",
        with_metadata=True,
        include_comments=False,
        prune_xpath="//*[@hidden]",
        date_extraction_params={"extensive_search": False},
    )
    if not found:
        raise InputError("No article was found in that page.")
    article = json.loads(found)
    return article["text"].replace("\n", "\n\n"), (article["title"] or "")[:_TITLE_CHARACTERS]
