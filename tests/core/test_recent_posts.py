from dataclasses import replace
from datetime import timedelta

from core.chat.message import Community
from core.chat.recent_posts import SPAN, RecentPosts
from core.text.passages import PASSAGE_CHARS
from tests.support.samples import message


def context_of(*messages, answered=None):
    recent = RecentPosts()
    recent.note(messages)
    return recent.context(messages[-1].ref, answered)


def test_a_post_follows_the_three_before_it():
    assert context_of(*(message(word, word) for word in "abcde")) == "b c d"


def test_other_communities_threads_bots_and_old_posts_are_no_context():
    last = message("last", "9")
    for other in (
        message("other", community=Community("discord", "2")),
        message("other", thread_id="1", reply_to_id="1"),
        message("other", is_bot=True),
        replace(message("other"), sent_at=last.sent_at - SPAN - timedelta(seconds=1)),
    ):
        assert context_of(other, last) is None


def test_a_reply_has_what_it_answers_and_in_a_thread_the_replies_before_it():
    before = message("before", "2", thread_id="1", reply_to_id="1")
    in_thread = message("last", "3", thread_id="1", reply_to_id="1")
    assert context_of(before, in_thread, answered="root") == "root before"
    direct = message("last", "3", reply_to_id="1")
    assert context_of(message("before", "2"), direct, answered="parent") == "parent"


def test_edits_and_deletions_reach_the_context():
    recent, posts = RecentPosts(), [message(word, word) for word in "abc"]
    recent.note([*posts, replace(posts[0], text="edited", edited_at=posts[0].sent_at)])
    recent.forget(posts[1].ref)
    assert recent.context(posts[2].ref, None) == "edited"


def test_a_long_root_leaves_room_for_the_last_reply():
    replies = [message(text, text, thread_id="1", reply_to_id="1") for text in ("before", "last")]
    context = context_of(*replies, answered="word " * 500)
    assert context.endswith("before") and len(context) <= PASSAGE_CHARS


def test_nothing_outlives_the_span(monkeypatch):
    recent, posts = RecentPosts(), [message(word, word) for word in "ab"]
    monkeypatch.setattr("core.chat.recent_posts.monotonic", lambda: 0)
    recent.note(posts)
    monkeypatch.setattr("core.chat.recent_posts.monotonic", lambda: SPAN.total_seconds() + 1)
    recent.note([])
    assert recent.context(posts[1].ref, None) is None
