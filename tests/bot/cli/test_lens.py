import io
import re
from pathlib import Path

import pytest

from bot.features.lens import wording
from tests.support import lens_samples as sample
from tests.support.provider import REFUSAL
from tests.support.samples import ABUSIVE

PAGE = f"""<!doctype html><html><head><title>Café &lt;b&gt;fares</title>
<script>var secret = "tracker";</script></head><body>
<nav><a href="/">Home page and sports</a></nav>
<article><p>{sample.LOADED.replace("cruel", "<em>cruel</em>")}
{sample.SENTENCES[1]}</p><p hidden>Unseen words.</p><p>{sample.FEAR}</p></article>
<footer><p>Subscribe to our newsletter, today, for less.</p></footer></body></html>"""


@pytest.fixture(autouse=True)
def _scripted(llm):
    sample.teach_lens(llm)


def saved(content, name="article.txt"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def test_the_map_as_json_and_as_text(polquad):
    [record] = polquad("lens", saved(sample.ARTICLE), "--json").lines
    assert record["facts"] == [sample.FACT] and record["summary"] == sample.SUMMARY
    assert record["framings"]["conservative"]["views"] == [sample.CONSERVATIVE]
    assert record["techniques"][0] == {
        "name": "Loaded language",
        "quote": "cruel, heartless",
        "sentence": 0,
    }
    assert (record["divergence"], record["manipulation"]) == (0.75, 0.5)

    ran = polquad("lens", "article.txt")
    assert ran.status == 0 and ran.out.endswith(f"{wording.CAVEAT}\n")
    assert sample.PROGRESSIVE in ran.out and 'Loaded language: "cruel, heartless"' in ran.out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_only_the_article_of_a_page_is_read(polquad, llm, monkeypatch, encoding):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(PAGE.encode(encoding))))
    [record] = polquad("lens", "-", "--json", "--out", "map.html").lines
    assert record["sentences_checked"] == 3
    assert not re.search("tracker|Home|Unseen|Subscribe", str([r.text for r in llm.requests]))
    assert "Café &lt;b&gt;fares" in Path("map.html").read_text()


def test_the_page_marks_each_quote_and_keeps_text_as_text(polquad):
    text = f'{sample.ARTICLE}\n\nA cruel <script src="https://x.test/a"></script> \x1b[2J line.'
    ran = polquad("lens", saved(text), "--out", "map.html")
    page = Path("map.html").read_text()
    assert 'heartless</mark><sup id="quote-1">' in page and wording.CAVEAT in page
    assert "&lt;script" in page and not re.search(r"<script|(?:src|href)=\"http", page)
    assert "\x1b" not in page + ran.out


@pytest.mark.parametrize(
    ("content", "arguments", "words"),
    [
        (sample.ARTICLE, ["missing.txt"], "Cannot read"),
        (sample.ARTICLE, ["."], "Cannot read"),
        (sample.ARTICLE, ["https://news.test/story"], "fetches no URL"),
        (sample.ARTICLE, ["a.html", "--out", "map.txt"], "ends in .html"),
        (sample.ARTICLE, ["a.html", "--out", "no/map.html"], "does not exist"),
        (sample.ARTICLE, ["a.html", "--out", "./a.html"], "overwrite"),
        ("", ["a.html"], "No article"),
        ("<html><script>go()</script></html>", ["a.html"], "No article"),
        ("word " * 7000, ["a.html"], "limit is 30,000"),
        ("word " * 500_000, ["a.html"], "over 2 MB"),
        ("<p>a" * 40_000, ["a.html"], "too intricate"),
        (b"%PDF-1.7 and then a great many more bytes than that", ["a.html"], "not a text"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_refused_before_any_call(polquad, llm, content, arguments, words):
    saved(content, "a.html")
    ran = polquad("lens", *arguments)
    assert (ran.status, ran.out, llm.requests) == (2, "", []) and words in ran.err


def test_what_was_not_looked_for_is_not_reported_as_absent(polquad):
    ran = polquad("lens", saved(ABUSIVE), "--out", "map.html")
    shown = ran.out + Path("map.html").read_text()
    assert ran.status == 0 and "not restated" in shown and wording.NONE_FOUND not in shown


def test_an_incomplete_map_is_shown_says_so_and_fails(polquad, llm):
    llm.fault = lambda request: REFUSAL if "Route 40 " in request.text else None
    ran = polquad("lens", saved(sample.long_article(2)))
    assert ran.status == 1 and sample.SUMMARY in ran.out and "1 of 2 parts" in ran.out
