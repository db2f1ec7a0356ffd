"""An article from the bytes of a text or HTML file. Nothing that a page links to is fetched."""

import io
import re
from pathlib import PurePath

from adapters.exports.text import decode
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
_BINARY = re.compile(r"\A(?:%PDF-|PK\x03\x04|\{\\rtf)|\x00")
_BLOCKS = ("p", "div", "li", "tr", "br", "blockquote", "pre", "figcaption", "section", "dd", "dt")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_FURNITURE = ("nav", "aside", "footer", "form", "button", "template", "svg")
_TITLE_CHARACTERS = 200


def read_article(content: bytes, filename: str = "") -> Article:
    """Raise `InputError` for a file that holds no article of a length that can be mapped."""
    if len(content) > MAX_FILE_BYTES:
        raise InputError(TOO_LARGE)
    text = decode(io.BytesIO(content)).read()
    if _BINARY.search(text):
        raise InputError("That is not a text or HTML file. Save the article as one.")
    if PurePath(filename).suffix.lower() in HTML_SUFFIXES or _OPENS_AS_HTML.match(text):
        return accept(*_main_text(text))
    return accept(text)


def _main_text(html: str) -> tuple[str, str]:
    """The article's paragraphs, and the page's title."""
    import lxml.etree
    import lxml.html
    from readability import Document

    if html.count("<") > _MAX_TAGS:
        raise InputError("The page is too intricate to read. Save the article's text alone.")
    try:
        # As bytes, because lxml refuses a string that declares an encoding.
        page = lxml.html.document_fromstring(html.encode(), lxml.html.HTMLParser(encoding="utf-8"))
        title = " ".join((page.findtext(".//title") or "").split())
        for element in list(page.iter(*_FURNITURE)):
            # Some sites wrap the whole page in a form.
            if element.tag != "form" or element.find(".//p") is None:
                element.drop_tree()
            else:
                element.tag = "div"
        main = lxml.html.fromstring(Document(page).summary(html_partial=True))
    except (ValueError, lxml.etree.LxmlError):
        raise InputError("No article was found in that page.") from None
    for element in main.iter():
        element.text, element.tail = (
            re.sub(r"\s+", " ", text or "") for text in (element.text, element.tail)
        )
        if element.tag in _BLOCKS + _HEADINGS:
            element.text, element.tail = f"\n{element.text}", f"\n{element.tail}"
        elif element.tag in ("td", "th"):
            element.tail += " "
    lines = (" ".join(line.split()) for line in main.text_content().split("\n"))
    return "\n\n".join(filter(None, lines)), title[:_TITLE_CHARACTERS]
