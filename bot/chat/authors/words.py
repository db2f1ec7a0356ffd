"""What the bot says to members about suggestions, appeals, reports and posting."""

from core.result import Edit
from storage.tables import AppealState, PostingState
from storage.tables.explained import ExplanationState

# Suggestions
SUGGESTION_TITLE = "A suggestion about your post"
YOUR_POST = "Your post"
SUGGESTED_WORDING = "Suggested wording"
POSTED_IN = "You posted in "
WHY = "Why you got this"
HOW_IT_READS = "How a language model read it"
WHY_FLAGGED = "A language model read the post as stridently partisan. "
WHY_REPORTED = "The post was brought to the moderators' attention. "
WHY_NUDGE = "This channel sends such suggestions automatically, and moderators can see the post."
WHY_MODERATOR = "A moderator then chose to send you this wording."
SUGGESTION_FOOTER = (
    "Only a suggestion: your post is untouched. /polquad privacy turns these messages on or off."
)
SUGGESTION_ERASED = "This suggestion has expired or been erased."
SINCE_DISMISSED = "Moderators have since decided that your post was fine."
SINCE_FIXED = "You have since edited the post, and it is no longer flagged."
SINCE_DELETED = "The post has since been deleted."

# Appeals
APPEAL_BUTTON = "This is wrong"
APPEAL_TITLE = "Your appeal"
APPEALS = {
    AppealState.OPEN: (
        "Your appeal is with the moderators. The outcome will be in /polquad inbox, and in a "
        "direct message if you take them."
    ),
    AppealState.UPHELD: "Moderators agree with you: your post should not have been flagged.",
    AppealState.REJECTED: (
        "Moderators looked at your post again and kept the flag. I have done nothing to the post."
    ),
    AppealState.LAPSED: "No moderator answered your appeal in time. Your post is untouched.",
}
NOT_YOURS = "That suggestion is not yours, or it has expired or been erased."

# The inbox
ABOUT_INBOX = "Read the suggestions about your posts"
INBOX_EMPTY = "There are no suggestions for you."
NEWER = "Newer"
OLDER = "Older"

# Send to moderators
REPORT_ACTION = "Send to moderators"
REPORT_SENT = "The moderators have this post. Neither they nor its author are told who sent it."
REPORT_NO_TEXT = "That message has no text for me to pass on."
REPORT_NOT_SET_UP = "No review channel is set up here yet. Ask an admin to run /polquad setup."
REPORT_OUT_OF_BOUNDS = (
    "I pass on posts only from public or watched channels. Please write to a moderator yourself."
)

# Edit and Post
EDIT = "Edit"
POST = "Post"
CHANGED = "What changed: the words in bold were cut or replaced"
OVER_THRESHOLD = "This wording is over the community's threshold."
TRY_AGAIN = {Edit.LIGHTER: "Try again, lighter", Edit.STRONGER: "Try again, stronger"}
NO_OTHER_WORDING = "I found no other wording that is faithful and calmer, so this one stands."
YOUR_EDIT = "Your edit"
EDIT_TITLE = "Edit the rewrite"
EDIT_LABEL = "Your wording"
EDIT_HINT = "Nothing is posted until you click Post."
POST_GOES_TO = "Post sends this text to "
POST_IS_NAMED = ", with your name on it."
POSTED_FOR = "Posted for {name}"
POSTED_FOOTER = "Sent at their request, from /neutralize."
REQUEST_GONE = "That answer has expired. Run /neutralize again."
DRAFT_CHANGED = "You have edited the text since. This is how it now stands."
OVER_BUDGET = "Today's budget for the model is spent, so I cannot do this now. Try again tomorrow."
POSTINGS = {
    PostingState.WAITING: "Checking the text before I post it.",
    PostingState.POSTED: "Posted.",
    PostingState.UNCERTAIN: (
        "I cannot tell whether it was posted, and I will not send it twice. Look in the channel."
    ),
    PostingState.FLAGGED: "Not posted: I would flag this text. Edit it and try again.",
    PostingState.UNCHECKED: "Not posted: I could not check it just now. Try again.",
    PostingState.FORBIDDEN: "Not posted: you cannot write here just now, or I cannot see it.",
    PostingState.REFUSED: "Not posted: I cannot post here. You can copy the text instead.",
}

# Why?
ASK_WHY = "Why?"
ORIGINAL = "The original"
UNEXPLAINED = {
    ExplanationState.WAITING: "Working on it: reading the wording.",
    ExplanationState.FAILED: "The model gave no usable explanation. You can ask again.",
    ExplanationState.OVER_BUDGET: OVER_BUDGET,
}
