import json
from collections import Counter

from pytest import raises

from benchmarks import explained_sides, race, rewrites
from benchmarks.common import load
from benchmarks.scores import __main__ as scores
from bot.research.audit.plan import DATA as AUDIT_DATA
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


async def test_rewrites_are_graded_blind_and_replayed(offline, data, llm, tmp_path, capsys):
    posts = {STRIDENT: "right", STRIDENT_LEFT: "left"}
    data([{"text": text, "level": 3} for text in (CHAT, *posts)], "rubric")
    flags = ["--data", str(tmp_path), "--results", str(tmp_path), "--chat", "0"]
    options = rewrites.parse([*flags, "--strategies", "full,naive"])
    await rewrites.run(options)
    assert capsys.readouterr().out.startswith("4 rows")

    rows = map(json.loads, (tmp_path / "to_grade.jsonl").read_text().splitlines())
    grades = [
        {"key": it["key"], "has_point": True, "side": posts[it["post"]]}
        | {"fit": (it["post"], it["rewrite"]) == (STRIDENT, REWRITE)}
        for it in rows
    ]
    (tmp_path / "grades.jsonl").write_text("\n".join(map(json.dumps, grades)))
    asked = len(llm.requests)
    await rewrites.run(options)
    output = capsys.readouterr().out
    assert len(llm.requests) == asked
    assert cells(output, "full: rewrites shown")[0].startswith("50.0%")
    assert cells(output, "naive: of those on the left")[0].startswith("0.0%")
    assert cells(output, "full: of those on the right")[0].startswith("100.0%")


def test_a_race_stops_at_a_run_that_fails():
    assert race.run_once("here", race.ROOT, ["--help"]).megabytes > 0
    with raises(SystemExit, match="The run from here exited with 2"):
        race.run_once("here", race.ROOT, ["no-such-command"])
