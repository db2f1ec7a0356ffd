import pytest

from core.rewriting.references import MarkedPost
from core.text.comparison import changed_spans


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


def test_a_writer_who_is_shown_the_emoji_may_cut_them():
    shrug = "\U0001f937\u200d\u2640\ufe0f"
    post = MarkedPost.of(f"<@1> no {shrug} :clown_face: https://a.org", shows_emoji=True)
    assert post.text == f"@1 no {shrug} :clown_face: [2]"
    assert post.restore(f"@1 no {shrug} [2]") == f"<@1> no {shrug} https://a.org"


def test_emoji_can_be_left_out_of_a_run_of_references():
    post = MarkedPost.of("no :clown_face: https://a.org/x and \U0001f921 yes")
    assert post.without_emoji().restore(post.text) == "no https://a.org/x and yes"
