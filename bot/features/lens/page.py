"""The whole map: as text, or as one HTML file that has no script and asks for nothing else."""

from collections.abc import Iterator
from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, select_autoescape

from bot.features.lens import wording
from bot.terminal import labelled, printable
from core.lens.article import Article
from core.lens.framing_map import FramingMap, Source


def render_map(article: Article, framing_map: FramingMap, source: Source = Source.TEXT) -> str:
    return (
        _environment()
        .get_template("map.html")
        .render(
            article=article,
            map=framing_map,
            findings=framing_map.findings,
            notices=wording.notices(framing_map, source),
            pieces=_marked(article, framing_map),
        )
    )


def map_as_text(framing_map: FramingMap) -> str:
    template = _environment().get_template("map.txt")
    return template.render(map=framing_map, findings=framing_map.findings)


def _marked(article: Article, framing_map: FramingMap) -> Iterator[tuple[str, int | None]]:
    """The whole text in order. A quote comes with its number in the list of techniques."""
    quotes = {t.sentence: (t.quote, n) for n, t in enumerate(framing_map.findings.quotes, 1)}
    text, shown, end = article.text, 0, 0
    for index, sentence in enumerate(article.sentences):
        start = text.index(sentence, end)
        end = start + len(sentence)
        quote, number = quotes.get(index, ("", None))
        if quote and (place := text.find(quote, start, end)) >= 0:
            yield text[shown:place], None
            yield quote, number
            shown = place + len(quote)
    yield text[shown:], None


@cache
def _environment() -> Environment:
    environment = Environment(
        # The report's folder has the style sheet.
        loader=ChoiceLoader(
            [PackageLoader("bot.features.lens"), PackageLoader("bot.features.report")]
        ),
        autoescape=select_autoescape(disabled_extensions=["txt"], default=True),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(say=wording, labelled=labelled)
    environment.filters["printable"] = printable
    return environment
