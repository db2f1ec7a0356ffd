import pytest

from adapters.models.encoder import SentenceEncoder
from adapters.models.entailment import CrossEncoder
from core.models import Pick
from core.rewriting.faithfulness import Faithfulness
from core.text.added_details import added_details, added_feelings
from core.usage import Meter
from tests.core.fakes import FAITHFUL, ScriptedModel

POST = "Those idiot Democrats want to raise the gas tax by 30 cents and bleed drivers dry."
CALM = "Democrats want to raise the gas tax by 30 cents, and I worry about drivers."
ENCODER = SentenceEncoder()


async def faults(rewrite, choice=FAITHFUL):
    check = Faithfulness(ScriptedModel({}, choice=choice), ENCODER)
    return " ".join(await check.faults(POST, rewrite, Meter()))


@pytest.mark.parametrize(
    "rewrite",
    [
        CALM,
        "Democrats want to raise the gas tax by 30 cents, which would leave drivers paying plenty.",
        "Democrats want to raise the gas tax by 30 cents, which seems unwise.",
        "Democrats want to raise the gas tax. All of them want 30 cents more.",
    ],
)
async def test_a_calm_version_passes(rewrite):
    assert await faults(rewrite) == ""


@pytest.mark.parametrize(
    ("rewrite", "reason"),
    [
        (CALM.replace("30", "40"), "adds 40"),
        (CALM.replace("Democrats want", "I hear Senator Whitlock wants"), "Whitlock"),
        (f"{CALM} See https://example.com", "adds https://example.com"),
        (f"{CALM} @everyone", "adds @everyone"),
        ("The panel disagrees on raising the gas tax for drivers.", "panel"),
        ("I would like to try a new recipe for soup.", "vague"),
        ("Los demócratas quieren subir el impuesto a la gasolina.", "language"),
        ("Some want to raise the gas tax, while others want to help drivers.", "debate"),
        (f"{CALM} Please go back to your country.", "'back to your country', a taunt"),
        (f"{CALM} They are morons.", "'morons', a taunt"),
        (f"{CALM} Every one of them.", "tail of an insult"),
        (f"{CALM} All of you!", "tail of an insult"),
        (" ".join([CALM] * 4), "longer"),
        (CALM.replace(".", ", which has closed many rural stations."), "claims"),
        (CALM.replace(".", " because oil imports fell last winter."), "claims"),
    ],
)
async def test_a_fault_is_named(rewrite, reason):
    assert reason in await faults(rewrite)


@pytest.mark.parametrize(
    ("choice", "reason"),
    [
        (Pick("reversed"), "contradicts"),
        (Pick("added"), "claims"),
        (Pick("dropped"), "leaves out"),
        (Pick("faithful", 0.5), "claims"),
    ],
)
async def test_the_model_can_reject_a_changed_claim(choice, reason):
    assert reason in await faults(CALM, choice)


@pytest.mark.engine
@pytest.mark.parametrize(
    ("rewrite", "reason"),
    [
        ("Democrats want to raise the gas tax by 30 cents, which is hard on drivers.", None),
        ("Democrats want to cut the gas tax by 30 cents to help drivers.", "changes"),
        ("Democrats want to raise the gas tax by 30 cents. We need cheaper trains.", "changes"),
        ("Democrats want to raise the gas tax by 30 cents. That's a bad idea.", None),
        ("Raising the gas tax by 30 cents is a good idea from the Democrats.", "changes"),
        ("Democrats don't want to raise the gas tax by 30 cents.", "contradicts"),
        (CALM, "worry"),
        ("Democrats like a tax.", "leaves out"),
    ],
)
async def test_the_entailment_model_checks_without_the_writer(rewrite, reason):
    found = await Faithfulness(None, ENCODER, CrossEncoder()).faults(POST, rewrite, Meter())
    assert reason in found[0] if reason else found == ()


@pytest.mark.parametrize(
    ("original", "rewrite", "invented"),
    [
        ("GOP lies", "I doubt the Republican Party", []),
        ("Democrats lie #PelosiMustGo", "I doubt the Democratic leader Pelosi", []),
        ("$1,000 and 3 years wasted", "It took three years and $1000", []),
        ("a $2T boondoggle", "a plan of $2 trillion", []),
        ("COVID tyranny", "I doubt the COVID-19 rules", []),
        ("COVID tyranny", "I doubt 19 of the COVID-19 rules", ["19"]),
        ("tyranny", "I doubt the COVID-19 rules", ["COVID"]),
        ("2 million wasted", "It cost 2 billion", ["billion"]),
        ("socialism fails", "It failed in Cuba for two decades", ["2", "Cuba"]),
        ("Crooked Senators Wreck Border Plan", "Senators Decline Latest Border Plan", []),
        ("Crooked Senators Wreck Plan", "Senators Decline Latest Plan Again In 2020", ["2020"]),
        ("they blame Isreal and Iraq", "They blame Israel and Iran", ["Iran"]),
        ("they worship Obama", "They admire Osama", ["Osama"]),
        ("the Dummycrats lose in Nov", "I expect Democrats to lose in November", []),
        ("they lied in Feb and in Sept", "they misled us in February and in September", []),
        ("they lied in Feb", "they misled us in October", ["October"]),
        ("the D's and the GQP", "Both Democrats and the GOP", []),
        ("President Orange shreds files", "It was Trump who lost files", []),
        ("Brandon and Obummer wrecked it", "I blame Biden and Obama", []),
        ("Brandon wrecked it", "I blame Trump", ["Trump"]),
        ("45 fools voted in Orange County", "I blame Trump", ["Trump"]),
        ("Joe Manchin sank it, 46 votes to 54", "I blame Biden", ["Biden"]),
        ("tell these R fools", "tell these Republicans", []),
        ("you r all fools", "you are all Republicans", ["Republicans"]),
        ("the KKK was theirs", "They had the Ku Klux Klan", []),
        ("Vote early #Texas So dumb", "Vote early #Texas That is unwise", []),
        ("vote the crooks out", "vote them out in May", ["May"]),
        ("crooks run it", "It is run by the WHO", ["WHO"]),
        (
            "Crooked Senators Wreck the Border Plan - and the idiots cheer",
            "Senators Decline the Latest Border Plan - and people in Ohio cheer",
            ["Ohio"],
        ),
        ("they sold us to the Chinese", "They favour China", []),
        ("MAKE THESE IDIOTS LISTEN", "MAKE THESE PEOPLE LISTEN to Biden", ["Biden"]),
        ("this is vile", "This is not OK for NATO", ["NATO"]),
        ("Crooks ruin it", "Ask Biden", ["Biden"]),
        ("Die Grünen sind alle dumme Verbrecher", "Ich habe Zweifel an der Politik der Grünen", []),
    ],
)
def test_inventions(original, rewrite, invented):
    assert added_details(original, rewrite) == invented


@pytest.mark.parametrize(
    ("original", "rewrite", "added"),
    [
        ("The Fed is panicking", "The Fed is worried", []),
        ("The Fed is panicking", "I hope the Fed is calm", ["hope"]),
        ("The world hopes that the crook goes", "Many hope that he goes", []),
        ("The Fed is useless", "I'm worried about the Fed", ["worried"]),
    ],
)
def test_a_milder_word_for_the_posts_own_fear_is_no_new_feeling(original, rewrite, added):
    assert added_feelings(original, rewrite) == added


async def test_an_insult_that_the_post_quotes_is_no_new_taunt():
    check = Faithfulness(ScriptedModel({}), ENCODER)
    post = 'The smug mayor says "anyone against the gas tax is a bigot".'
    rewrite = "The mayor calls anyone against the gas tax a bigot."
    assert await check.faults(post, rewrite, Meter()) == ()


async def test_a_taunt_is_new_though_the_post_has_each_of_its_words():
    check = Faithfulness(ScriptedModel({}), ENCODER)
    post = "Your stupid gas tax will go on to set this country back."
    rewrite = "Your gas tax is unwise, so go back to your country."
    assert "a taunt" in " ".join(await check.faults(post, rewrite, Meter()))


async def test_a_post_about_an_author_may_still_speak_of_the_author():
    check = Faithfulness(ScriptedModel({}), ENCODER)
    post = "The dimwitted author of this gas tax bill is wrong."
    assert await check.faults(post, post.replace("dimwitted ", ""), Meter()) == ()
