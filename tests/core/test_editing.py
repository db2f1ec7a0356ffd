"""The loop with the embedded editor as its judge."""

import pytest

from core.compass import Position, Score
from core.models import Edited, Pick
from core.rewriting.editing import Editing
from core.rewriting.loop import Limits, Neutralizer, Retry
from core.rewriting.panel import Panel
from core.rewriting.result import Attempt, Conclusion, Edit
from core.rewriting.strategies import Full
from core.scoring.calculator import Calculator
from core.usage import Meter
from tests.core.fakes import MemoryStore, ScriptedModel

SCORES = {"idiot": (9, 0), "fool": (8, 0), "\U0001f921": (6, 0), "tax": (3, 0)}
POST = "The idiot raised the tax by 5 points"


class ScriptedEditor:
    def __init__(self, *rounds):
        self.rounds, self.asked, self.manners = list(rounds), [], []

    async def edit(self, post, meter, *, is_light, by_chance):
        self.asked.append(post)
        self.manners.append(("light" if is_light else "firm") + " by chance" * by_chance)
        return [Edited(*each) for each in self.rounds.pop(0).items()]


async def run(editor, text=POST, *, retry=None, by_panel=()):
    model = ScriptedModel(SCORES, by_panel, choice=Pick("fit"))
    calculator = Calculator(model, MemoryStore())
    panel = Panel(model, is_small=True)
    loop = Neutralizer(calculator, panel, Limits(), lambda _: [], Editing(editor))
    return await loop.neutralize(text, Full(), Meter(), retry=retry)


async def test_the_best_graded_attempt_that_is_calm_and_adds_no_number_is_offered():
    attempts = {
        "He raised the tax": 0.8,
        "The fool raised the tax by 5 points": 0.99,
        "He raised the tax by 50 points": 0.98,
        "He raised the tax by 5 points": 0.9,
    }
    result = await run(ScriptedEditor(attempts))
    assert (result.best.text, result.opinions) == ("He raised the tax by 5 points", ())


async def test_calm_attempts_with_poor_grades_are_withheld():
    editor = ScriptedEditor({"He cut the tax": 0.2}, {"tax the": 0.1}, {"A tax": 0.3})
    result = await run(editor)
    assert (result.verdict, result.best) == (Conclusion.NO_IMPROVEMENT, None)
    assert all(attempt.faults for attempt in result.attempts)
    assert editor.manners == ["light", "firm", "light by chance"]


async def test_a_bare_insult_has_no_point():
    assert (await run(ScriptedEditor({}), "You idiot")).verdict is Conclusion.NO_POINT


async def test_only_the_hot_passages_of_a_long_post_are_edited():
    calm = "The **tax** is due on Friday.\n\n- Bring the form.\n" * 8
    hot = "The idiot raised it again, " + "and then again, " * 10 + "<@42>."
    editor = ScriptedEditor({"He raised it again, @1.": 0.9})
    result = await run(editor, f"{calm}{hot}\n{calm}".strip())
    [asked] = editor.asked
    assert "idiot" in asked and len(asked) <= 401
    assert result.best.text.startswith(calm + "He raised it again, <@42>.\n")
    assert result.best.text.endswith("Friday.\n\n- Bring the form.")


async def test_a_lighter_edit_is_the_closest_fit_one_that_was_not_turned_down():
    shown, close = "The man raised the tax by 5 points", "The mayor raised the tax by 5 points"
    editor = ScriptedEditor({shown: 0.99, "A tax rose by 5": 0.95, close: 0.85})
    retry = Retry(Edit.LIGHTER, Attempt(shown, Score(Position(3, 0))))
    assert (await run(editor, retry=retry)).best.text == close
    assert editor.manners == ["light"]


@pytest.mark.parametrize(
    ("text", "retry"),
    [
        (POST, Retry(Edit.STRONGER, Attempt("He raised the tax", Score(Position(3, 0))))),
        ("He RAISED the tax, the genius", None),
    ],
)
async def test_a_stronger_edit_is_firm_and_so_is_that_of_a_post_with_no_contempt(text, retry):
    editor = ScriptedEditor({"He raised it": 0.9})
    assert (await run(editor, text, retry=retry)).best.text == "He raised it"
    assert editor.manners == ["firm"]


async def test_a_post_in_another_language_goes_to_the_language_model_and_must_stay_in_it():
    text = "Dieser idiot hat schon wieder die Steuern erhöht, und niemand tut etwas dagegen"
    english = "He has raised the rates yet again, and nobody is doing anything about it"
    german = text.replace(" idiot", "")
    result = await run(ScriptedEditor(), text, by_panel=[english, german])
    assert (result.best.text, result.opinions) == (german, ())


async def test_a_long_passage_in_which_it_finds_no_point_is_not_silently_lost():
    calm, hot = "The tax is due on Friday. " * 15, "You idiot, and one thing more. " * 12
    assert (await run(ScriptedEditor({}, {}, {}), calm + hot)).best is None
    assert (await run(ScriptedEditor({}), calm + "You idiot, you.")).best.text == calm.strip()


async def test_code_comes_back_as_it_was_without_reaching_the_editor():
    code = "```py\nx  =  rates[0]\n    y = tax(x)\n```"
    editor = ScriptedEditor({"This breaks the tax sum:\n[1]": 0.9})
    result = await run(editor, f"This breaks the tax sum, idiot:\n{code}")
    assert "rates" not in editor.asked[0]
    assert result.best.text == f"This breaks the tax sum:\n{code}"


async def test_the_rest_of_a_long_rant_is_not_edited_once_a_passage_has_failed():
    editor = ScriptedEditor(*[{"tax the": 0.1}] * 3)
    assert (await run(editor, f"{POST}. " * 100)).best is None
    assert len(editor.asked) == 3


@pytest.mark.parametrize(
    ("text", "verdict"),
    [("Raise the tax, I say", Conclusion.ALREADY_NEUTRAL), (POST, Conclusion.NO_IMPROVEMENT)],
)
async def test_the_same_words_are_no_rewrite_and_only_a_civil_post_may_stand(text, verdict):
    result = await run(ScriptedEditor(*[{text.replace(",", "") + ".": 0.9}] * 3), text)
    assert (result.verdict, result.best) == (verdict, None)


@pytest.mark.parametrize(("emoji", "kept"), [("\U0001f921", ""), ("\U0001f499", " \U0001f499")])
async def test_an_emoji_comes_back_unless_it_adds_heat(emoji, kept):
    editor = ScriptedEditor({"He raised the tax [1] by 5 points": 0.9})
    result = await run(editor, f"The idiot raised the tax {emoji} by 5 points")
    assert result.best.text == f"He raised the tax{kept} by 5 points"


async def test_a_guessed_name_is_never_offered_but_a_mended_one_is():
    post = "The idiot Mayor McUseless and the Demorats raised the tax"
    guess, mended = "So Mayor Lund raised the tax", "The mayor and the Democrats raised the tax"
    assert (await run(ScriptedEditor({guess: 0.99, mended: 0.7}), post)).best.text == mended
    assert (await run(ScriptedEditor(*[{guess: 0.99}] * 3), post)).best is None
