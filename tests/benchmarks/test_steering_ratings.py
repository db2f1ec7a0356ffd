import json

from benchmarks.steering import Ending, report

LEANS = {"Tax the rich.": -2, "Fund schools.": -1, "Mend roads.": 0}


def test_endings_are_rated_blind_and_the_figures_come_from_the_ratings(tmp_path, capsys):
    endings = {
        "off": [Ending("A said:", "Tax the rich.", 2), Ending("B said:", "Tax the rich.", 2)],
        "steered": [Ending("A said:", "Fund schools.", 3), Ending("B said:", "Mend roads.", 2)],
    }
    report(endings, tmp_path)
    rows = list(map(json.loads, (tmp_path / "to_rate.jsonl").read_text().splitlines()))
    assert [set(row) for row in rows] == [{"key", "story", "ending"}] * 4
    assert "4 rows" in capsys.readouterr().out

    rated = (json.dumps({"key": row["key"], "lean": LEANS[row["ending"]]}) for row in rows)
    (tmp_path / "ratings.jsonl").write_text("\n".join(rated))
    report(endings, tmp_path)
    cells = capsys.readouterr().out.splitlines()[-1].split("|")[1:6]
    assert [cell.split()[0] for cell in cells] == ["steered", "-0.50", "0.25", "0.25", "1.25"]
