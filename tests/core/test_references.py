import pytest

from core.charged_words import ChargedWords
from core.compass import Quadrant
from core.references import MarkedPost
from core.result import Opinion
from core.text_comparison import changed_spans


@pytest.mark.parametrize(
    ("post", "marked"),
    [
        ("<@1> <@&2> is wrong, see https://a.org/x?y=1.", "@1 is wrong, see [2]."),
        ("<@U1|ann> said so in <#C2|news> :roll_eyes:", "@1 said so in [2]"),
        ("@user, @other taxes \U0001f644 again \U0001f1fa\U0001f1f8", "@1 taxes [2] again [3]"),
        ("Note [2] says so \u2764\ufe0f <:pog:123>", "Note [1] says so [2]"),
        ("No marks at all, for $5 or 3%", "No marks at all, for $5 or 3%"),
    ],
)
def test_references_are_marked_and_restored_where_they_stood(post, marked):
    assert MarkedPost.of(post).text == marked
    assert MarkedPost.of(post).restore(marked) == post


@pytest.mark.parametrize("link", ["[these crooks](https://a.org)", "<https://a.org|these crooks>"])
def test_a_links_label_is_rewritten_and_its_address_kept(link):
    post = MarkedPost.of(f"Look at {link}")
    assert post.text == "Look at these crooks [1]"
    assert post.restore("Look at this [1]") == "Look at this https://a.org"


def test_a_lost_mark_returns_at_the_nearer_end_and_an_invented_one_goes():
    post = MarkedPost.of("@ann that is a silly plan https://a.org")
    assert post.restore("That plan is poor [7]") == "@ann That plan is poor https://a.org"
    assert post.restore("@1 no @1 [2]") == "@ann no https://a.org"


def test_the_words_that_were_cut_or_replaced_are_found():
    post = "Greedy Republicans would gut the buses, didn't you know"
    spans = changed_spans(post, "republicans would cut the buses")
    assert [post[start:end] for start, end in spans] == ["Greedy", "gut", "didn't you know"]


def test_a_word_goes_if_all_agents_name_it_or_the_encoder_seconds_one():
    said = ["cronies, mandates, Democrats", "cronies, hacks, Democrats"]
    sting = {"hacks": 0.1, "sheep": 0.1, "democrats": 0.0}
    opinions = [Opinion(*pair) for pair in zip(Quadrant, said, strict=False)]
    charged = ChargedWords("I hope so", opinions, lambda word: sting.get(word, 0.01))
    words = ["Cronies", "mandates", "Democrats", "hacks", "sheep", "hope", "worry"]
    assert list(filter(charged.bars, words)) == ["Cronies", "hacks", "worry"]


def test_no_insult_gives_way_to_another_or_to_praise():
    post = 'That vile group, led by Dan Savage, will wreck our amazing town. He said "idiots".'
    charged = ChargedWords(post, (), lambda _: 0.0)
    words = ["vile", "nasty", "great", "wreck", "Savage", "amazing", "idiots", "harm"]
    assert list(filter(charged.bars, words)) == ["vile", "nasty", "great"]
    assert charged.left_in(post) == ["vile", "wreck"]
