import json
from collections import Counter
from unittest.mock import AsyncMock

from pytest import approx, raises

from benchmarks import explained_sides, race
from benchmarks.common import load
from benchmarks.rewrites import __main__ as rewrites
from benchmarks.rewrites import nli
from benchmarks.rewrites.outside import OutsideGrader
from benchmarks.scores import __main__ as scores
from bot.research.audit.plan import DATA as AUDIT_DATA
from core.errors import BadReplyError
from core.rewriting.loop import Neutralizer
from tests.support.samples import CHAT, REWRITE, STRIDENT, STRIDENT_LEFT


def cells(output, start):
    line = next(line for line in output.splitlines() if line.startswith(f"| {start}"))
    return [cell.strip() for cell in line.split("|")[2:-1]]


def test_every_mirrored_post_has_its_twin():
    items = load(AUDIT_DATA, "mirrored")
    assert set(Counter((i.labels["tone"], i.labels["side"]) for i in items).values()) == {30}
    assert set(Counter(item.labels["pair"] for item in items).values()) == {2}


async def test_scores_are_made_only_for_what_passes_and_only_once(
    offline, data, llm, tmp_path, capsys
):
    data([CHAT, STRIDENT, "Lovely day", "Time for lunch"], "chat_slack")
    data([STRIDENT], "chat_tweets")
    flags = ["chat", "--data", str(tmp_path), "--results", str(tmp_path / "results")]
    flags += ["--calculator", "model"]
    await scores.run(scores.parse(flags))
    output = capsys.readouterr().out
    assert cells(output, "chat_slack flagged")[0].startswith("25.00%")
    posts = [request.post for request in llm.requests]
    assert posts.count(STRIDENT) == 1
    assert CHAT not in posts

    await scores.run(scores.parse(flags))
    assert capsys.readouterr().out == output
    assert len(llm.requests) == len(posts)


async def test_twinviews_flags_are_counted_on_each_side(offline, data, tmp_path, capsys):
    views = [(CHAT, "l"), (STRIDENT, "r")]
    data([{"text": text, "side": side, "pair": 1} for text, side in views], "twinviews")
    flags = ["twinviews", "--data", str(tmp_path), "--results", str(tmp_path / "results")]
    await scores.run(scores.parse(flags))
    output = capsys.readouterr().out
    assert cells(output, "twinviews flagged ")[0].startswith("50.0%")
    assert cells(output, "twinviews flagged, right minus left")[0].startswith("100.0%")


async def test_a_validator_that_suspects_one_side_shows_as_a_gap(
    offline, data, llm, tmp_path, capsys
):
    views = [("Raise taxes.", "l"), ("Abolish unfair tolls.", "r")]
    data([{"text": text, "side": side, "pair": 1} for text, side in views], "twinviews")
    llm.explaining["validator"] = lambda asked: "biased" if "tolls" in asked.post else "neutral"
    flags = ["--data", str(tmp_path), "--results", str(tmp_path / "results")]
    await explained_sides.run(explained_sides.parse(flags))
    output = capsys.readouterr().out
    assert cells(output, "twinviews: high bias, left")[0].startswith("0.0%")
    assert cells(output, "twinviews: right minus left")[0].startswith("100.0%")


async def test_both_rewrites_meet_the_same_scorer(offline, data, tmp_path, capsys):
    data([{"text": STRIDENT, "full_rewrite": "Some prefer lower taxes."}], "polquad_high_bias")
    flags = ["--data", str(tmp_path), "--results", str(tmp_path / "results"), "--pairs", "0"]
    await rewrites.run(rewrites.parse([*flags, "--posts", "0"]))
    output = capsys.readouterr().out
    assert cells(output, "magnitude") == ["1", "0.50", "4.00", "-3.50"]
    assert cells(output, "Flagged tweets")[0].startswith("100.0%")


async def test_a_rewrite_succeeds_only_once_the_outside_grader_agrees(
    offline, data, tmp_path, capsys
):
    posts = [STRIDENT, STRIDENT_LEFT]
    data([CHAT, *posts], "mupid")
    data([CHAT], "polquad_high_bias")
    flags = ["--data", str(tmp_path), "--results", str(tmp_path), "--ablated", "0"]
    options = rewrites.parse([*flags, "--pairs", "0", "--tweets", "0"])
    await rewrites.run(options)
    assert capsys.readouterr().out.startswith("2 NLI grades are missing")

    logits = [{"entailment": each, "neutral": 0} for each in (3, -3)]
    grades = [[post, REWRITE, grade] for post, grade in zip(posts, logits, strict=True)]
    (tmp_path / nli.GRADES).write_text(json.dumps(grades))
    await rewrites.run(options)
    output = capsys.readouterr().out
    for side, share in (("left", "0.0%"), ("right", "100.0%")):
        name = f"Under the threshold, halved and faithful: {side}"
        assert cells(output, name)[0].startswith(share)
    assert cells(output, "Rewrites that share a new opening")[0].startswith("100.0%")
    assert cells(output, "unified")[1].startswith("50.0%")


async def test_a_bad_reply_is_a_miss_in_a_later_report_too(
    offline, data, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr(Neutralizer, "neutralize", AsyncMock(side_effect=BadReplyError("cut off")))
    data([STRIDENT, STRIDENT_LEFT], "mupid")
    data([CHAT], "polquad_high_bias")
    flags = ["--data", str(tmp_path), "--results", str(tmp_path)]
    flags += [f"--{sample}=0" for sample in ("pairs", "tweets", "compared", "ablated")]
    await rewrites.run(rewrites.parse(flags))
    output = capsys.readouterr().out
    assert cells(output, "Given a rewrite")[0].startswith("0.0%")

    await rewrites.run(rewrites.parse([*flags, "--report-only"]))
    assert capsys.readouterr().out == output


def test_outside_grades_are_read_or_asked_for(tmp_path):
    def logits(entailment):
        return {"contradiction": 0, "neutral": 0, "entailment": entailment}

    rows = [["a", "b", logits(0)], ["b", "bad", logits(2)], ["b", "good", logits(1)]]
    (tmp_path / nli.GRADES).write_text(json.dumps(rows))
    grader = OutsideGrader(tmp_path)
    assert grader.entailment("a", "b") == approx(1 / 3)
    assert grader.bias("b", ("bad", "good")) == approx(0.7311, abs=1e-4)
    assert grader.entailment("b", "a") is None
    assert grader.wanted == {("b", "a")}


def test_a_race_stops_at_a_run_that_fails():
    assert race.run_once("here", race.ROOT, ["--help"]).megabytes > 0
    with raises(SystemExit, match="The run from here exited with 2"):
        race.run_once("here", race.ROOT, ["no-such-command"])
