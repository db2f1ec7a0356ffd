"""What the bot says about suggestions, sanctions, appeals and reports."""

from storage.tables import AppealState

# Suggestions
SUGGESTION_TITLE = "A suggestion about your post"
YOUR_POST = "Your post"
SUGGESTED_WORDING = "Suggested wording"
WHY = "Why you got this"
HOW_IT_READS = "How it may come across"
WHY_FLAGGED = "A model read the post as contemptuous. "
WHY_REPORTED = "The post was brought to the moderators' attention. "
WHY_NUDGE = "This channel sends such suggestions automatically, and moderators can see the post."
WHY_MODERATOR = "A moderator then chose to send you a suggestion."
SUGGESTION_FOOTER = (
    "Only a suggestion: your post is untouched. /polquad privacy turns these messages on or off."
)
SUGGESTION_WAITS = (
    "There is a suggestion for a post of yours. Your post is untouched, and other members do not "
    "see this."
)
SUGGESTION_ERASED = "This suggestion has expired or been erased."
SINCE_DISMISSED = "Moderators have since decided that your post was fine."
SINCE_FIXED = "You have since edited the post, and it is no longer flagged."
SINCE_DELETED = "The post has since been deleted."

# Sanctions
ABOUT_A_POST = "About a post of yours"
BEFORE_AN_EDIT = "Your post, before an edit"
JUST_BEFORE = "Just before, you wrote"
SINCE = "Since then"
STANDS = "The moderators' decision stands."

# Appeals
APPEAL_TITLE = "Your appeal"
APPEALS = {
    AppealState.OPEN: (
        "Your appeal is with the moderators. I will send you their answer, and it will be in "
        "/polquad inbox."
    ),
    AppealState.UPHELD: "Moderators agree with you: your post should not have been flagged.",
    AppealState.REJECTED: "Moderators looked at your post again, and their decision stands.",
    AppealState.LAPSED: "No moderator answered your appeal in time, so nothing has changed.",
}
ADD_WORDS = "Add a few words"
WORDS_LABEL = "What should the moderators know?"
APPEAL_WORDS_HINT = "They see this with your appeal."
REPORT_WORDS_HINT = "They see this without your name. The author does not see it."
WORDS_SENT = "The moderators have your words."
WORDS_TOO_LATE = "That is no longer waiting for the moderators, so your words were not sent."
NOT_YOURS = "That post is not yours, or it has expired or been erased."

# The inbox
ABOUT_INBOX = "Read the suggestions and sanctions for your posts"
INBOX_EMPTY = "There are no suggestions or sanctions for you."
NEWER = "Newer"
OLDER = "Older"

# No politics here
POINTER_TITLE = "A better place for politics"
NO_POLITICS = " is kept free of politics, and a post of yours there looks political. Please use "
POST_STAYS = " for that. Your post is untouched."
POINTER_FOOTER = "This is automatic. /polquad privacy turns it off."

# Send to moderators
REPORT_ACTION = "Send to moderators"
REPORT_SENT = "The moderators have this post. Neither they nor its author are told who sent it."
WHAT_IS_IT = "What is it? The first two are urgent."
REPORT_URGENT = (
    "The moderators have this as urgent. If a life is in danger now, call the emergency services."
)
REPORT_NOTED = "The moderators have your reason."
REPORT_NO_TEXT = "That message has no text for me to pass on."
REPORT_NOT_SET_UP = "No review channel is set up here yet. Ask an admin to run /polquad setup."
REPORT_OUT_OF_BOUNDS = (
    "I pass on posts only from public or watched channels. Please write to a moderator yourself."
)
SUGGESTION_HINT = "Edit it, or copy it and cancel. The author is not told who sent it."
SUGGESTION_SUBMIT = "Send"
ALREADY_SUGGESTED = "Case {id} already has a suggestion, and gets only one. {fate}"
NOBODY_TO_SUGGEST_TO = "The post in case {id} has no author that I can write to."
SUGGESTION_NEEDS_SCORE = "Case {id} has no score yet, so it cannot have a suggestion."
