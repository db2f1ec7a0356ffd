from core.compass import Position
from core.models import Post
from core.scoring.calculator import ANCHOR, Calculator
from core.usage import Meter, Usage
from tests.core.fakes import MemoryStore, ScriptedModel


async def score(model, text, store=None, **options):
    return await Calculator(model, store or MemoryStore()).score(text, Meter(), **options)


def times_scored(model, text):
    return [post.text for post in model.scored].count(text)


async def test_the_anchor_is_subtracted():
    model = ScriptedModel({"tax": (5, 3)}, anchor=(1, -1))
    assert (await score(model, "tax")).position == Position(4, 4)


async def test_calibration_is_kept_for_each_prompt_version():
    model, store = ScriptedModel({}), MemoryStore()
    await score(model, "one", store)
    await score(model, "two", store)
    assert times_scored(model, ANCHOR) == 1
    model.prompt_version = "2"
    await score(model, "two", store)
    assert times_scored(model, ANCHOR) == 2


async def test_three_passes_are_averaged():
    model = ScriptedModel({"tax": [(3, 0), (6, 3), (9, 0)]}, deterministic=False)
    assert (await score(model, "tax")).position == Position(6, 1)


async def test_later_passes_are_spent_only_near_a_decision():
    model = ScriptedModel({"mild": (2, 0), "edge": (6, 0)}, deterministic=False)
    await score(model, "mild", near=[7])
    await score(model, "edge", near=[7])
    assert (times_scored(model, "mild"), times_scored(model, "edge")) == (1, 3)


async def test_repeated_text_is_scored_once():
    model, store = ScriptedModel({"tax": (5, 0)}), MemoryStore()
    first = await score(model, "tax cuts", store)
    assert await score(model, "tax cuts https://example.com", store) == first
    assert times_scored(model, "tax cuts") == 1


async def test_the_worst_part_of_a_long_post_counts():
    model = ScriptedModel({"traitors": (9, 0), "vermin": (1, 0, "abusive")})
    filler = "The build is green. " * 60
    result = await score(model, f"They are vermin. {filler} They are traitors. {filler}")
    assert (result.magnitude, result.abusive) == (9, True)


async def test_a_reply_is_read_with_its_parent():
    model = ScriptedModel({})
    await score(model, "Never!", reply_to="Raise taxes? <@123456789012345678>")
    assert model.scored[-1] == Post("Never!", "Raise taxes?")


async def test_a_lone_link_reaches_no_model():
    model = ScriptedModel({})
    assert (await score(model, "https://example.com/socialism")).magnitude == 0
    assert model.scored == []


def test_an_unpriced_call_makes_the_total_unknown():
    assert Usage(1, 2, 3, 0.5) + Usage(1, 2, 3, None) == Usage(2, 4, 6, None)
