"""The whole map: as text, or as one HTML file that has no script and asks for nothing else."""

from collections.abc import Iterator
from itertools import chain, pairwise

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, select_autoescape

from bot.features.lens import wording
from bot.terminal import labelled, printable
from core.lens.article import Article
from core.lens.framing_map import FramingMap, Source

_TEMPLATES = Environment(
    # The report's folder has the style sheet.
    loader=ChoiceLoader([PackageLoader("bot.features.lens"), PackageLoader("bot.features.report")]),
    autoescape=select_autoescape(disabled_extensions=["txt"], default=True),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(say=wording, labelled=labelled)
_TEMPLATES.filters["printable"] = printable


def render_map(article: Article, framing_map: FramingMap, source: Source = Source.TEXT) -> str:
    return _TEMPLATES.get_template("map.html").render(
        article=article,
        map=framing_map,
        findings=framing_map.findings,
        notices=wording.notices(framing_map, source),
        pieces=_marked(article, framing_map),
    )


def map_as_text(framing_map: FramingMap) -> str:
    template = _TEMPLATES.get_template("map.txt")
    return template.render(map=framing_map, findings=framing_map.findings)


def _marked(article: Article, framing_map: FramingMap) -> Iterator[tuple[str, bool, list[int]]]:
    """The text in stretches: whether each is quoted, and the numbers of the quotes that it ends."""
    text = article.text
    places = {
        number: (place, place + len(each.quote))
        for number, each in enumerate(framing_map.findings.quotes, 1)
        if (place := text.find(each.quote, article.starts[each.sentence])) >= 0
    }
    for start, end in pairwise(sorted({0, len(text), *chain(*places.values())})):
        over = {n: last for n, (first, last) in places.items() if first <= start < last}
        yield text[start:end], bool(over), [n for n, last in over.items() if last == end]
