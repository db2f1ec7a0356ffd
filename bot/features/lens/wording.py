"""What the framing map says, on the card, the page and the command line."""

from collections.abc import Iterator

from core.lens.framing_map import FramingMap, Grade, Side, Source

TITLE = "Framing map"
CAVEAT = "A model made this map, and checked nothing against sources."

SUMMARY = "In brief"
FACTS = "Key statements"
CLAIMS = "Claims and views, not always the writer's"
OMISSIONS = "To check"
TECHNIQUES = "Possible techniques, by the writer or someone cited"
IN_THE_TEXT = "In the text"
DIVERGENCE = "Divergence"
MANIPULATION = "Manipulation"
NONE_FOUND = "None found."
NOT_MEASURED = "not measured"
FRAMINGS = {Side.PROGRESSIVE: "Progressive framing", Side.CONSERVATIVE: "Conservative framing"}
GRADES = {
    Grade.EVIDENCED: "Cites a study or record",
    Grade.ATTRIBUTED: "Reports what someone said",
    Grade.UNSUPPORTED: "Names no source nearby",
    None: "Not graded",
}
ABOUT_DIVERGENCE = "0 when the two framings use the same words, 1 when they share none"
ABOUT_MANIPULATION = "The share of sentences with a technique"
SOURCES = {
    Source.TEXT_WITH_LINK: "Links were not opened. This map covers only the words around them.",
    Source.PREVIEW: (
        "The link was not opened. This map covers only the preview that the chat shows for it, "
        "with any words posted beside it."
    ),
}

ABOUT_LENS = "map an article's framing"
ARGUMENT = "The article's text. Leave it out to see your latest map."
ACTION = "Map the framing"
OPEN = "Get the whole map"
CHECK = "Check progress"
WORKING = "Reading the article: {done} of {parts} parts done. This can take some minutes."
COMING_BACK = "If this message goes away, /polquad lens with no text shows the map for 24 hours."
PAUSED = "Today's model budget is spent. Reading goes on when it starts again."
OVER_BUDGET = "Today's model budget is spent. Please try again tomorrow."
FAILED = (
    "No model gave a usable answer about this article. If it happens again, tell whoever runs "
    "this bot."
)
NO_MAP = (
    f'You have no map from the last 24 hours. Paste an article after /polquad lens, or choose "'
    f'{ACTION}" in the menu of a long post, a link or a text or HTML file.'
)
NO_PREVIEW = (
    "POLQUAD never opens links, and no preview came with this one. Paste the article's text, or "
    f'post the link and choose "{ACTION}" in its menu once the preview shows.'
)
NOT_A_TEXT_FILE = "Only text and HTML files can be read. Save the article as .txt or .html."
NO_DOWNLOAD = "The file could not be downloaded. {reason}"
ALREADY_READING = "Your last article is still being read. /polquad lens with no text shows how far."
GONE = "That map is no longer kept."
MORE = "and {count} more in the whole map"


def index(value: float | None) -> str:
    return NOT_MEASURED if value is None else f"{value:.2f}"


def technique(name: str, quote: str) -> str:
    return f'{name}: "{quote}"' if name else f'"{quote}"'


def notices(framing_map: FramingMap, source: Source = Source.TEXT) -> Iterator[str]:
    """Whatever keeps the map from covering a whole article."""
    findings = framing_map.findings
    if source in SOURCES:
        yield SOURCES[source]
    if findings.incomplete_parts:
        where = _share(findings.incomplete_parts, findings.parts)
        yield f"This map is incomplete: the model gave no usable answer on {where}."
    if findings.abusive_parts:
        where = _share(findings.abusive_parts, findings.parts)
        yield f"Threats or dehumanising words fill much of {where}, so it is not restated here."


def _share(count: int, parts: int) -> str:
    return "the text" if parts == 1 else f"{count} of {parts} parts"
