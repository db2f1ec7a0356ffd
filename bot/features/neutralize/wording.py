"""What `/neutralize` says."""

from core.rewriting.result import Edit
from storage.tables import ExplanationState, PostingState, RequestState

# Commands
ABOUT_LAST = "Show your latest /neutralize answer again"
ABOUT_NEUTRALIZE = "Get a calmer wording of your text, privately"
NEUTRALIZE_ACTION = "Neutralize"

# /neutralize
REQUEST_TITLE = "Neutralize"
NO_TEXT = "There are no words to work on. Try /neutralize followed by your text."
WORKING = "Working on it: scoring the text."
HEARING_OPINIONS = "Working on it: hearing the perspectives."
WRITING = "Working on it: writing the rewrite."
WORKING_FOOTER = "If this reply stops changing, /polquad last has the answer for 24 hours."
DELAYED = "The model is not available just now. I will keep trying."
REQUEST_FAILED = "The model gave no usable answer, so I cannot say how this reads. Try again."
NO_REQUEST = "You have no /neutralize answer from the last 24 hours."
MODEL_CAVEAT = "Written by a language model. Check that it says what was meant."

# Edit and Post
EDIT = "Edit"
POST_BUTTON = "Post"
CHANGED = "What changed: the words in bold were cut or replaced"
TO_CHANGE = "The words in bold are the ones to change"
WOULD_BE_FLAGGED = "As it stands, this wording would be shown to the moderators."
TRY_AGAIN = {Edit.LIGHTER: "Try again, lighter", Edit.STRONGER: "Try again, stronger"}
NO_OTHER_WORDING = "I found no other wording that is faithful and calmer, so this one stands."
YOUR_EDIT = "Your edit"
EDIT_TITLE = "Edit the wording"
EDIT_LABEL = "Your wording"
EDIT_HINT = "Nothing is posted until you click Post."
POST_GOES_TO = "Post sends this text to "
POST_IS_NAMED = ", with your name on it."
POSTED_FOR = "Posted for {name}"
POSTED_FOOTER = "Sent at their request, from /neutralize."
POSTING_OFF = "Post is turned off here. Copy the text and send it yourself."
REQUEST_GONE = "That answer has expired. Run /neutralize again."
DRAFT_CHANGED = "You have edited the text since. This is how it now stands."
OVER_BUDGET = "Today's budget for the model is spent, so I cannot do this now. Try again tomorrow."

NO_NEW_ANSWER = {
    RequestState.UNCHANGED: NO_OTHER_WORDING,
    RequestState.FAILED: "The model gave no usable answer this time, so this wording stands.",
    RequestState.OVER_BUDGET: OVER_BUDGET,
}
POSTINGS = {
    PostingState.WAITING: "Checking the text before I post it.",
    PostingState.POSTED: "Posted.",
    PostingState.UNCERTAIN: (
        "I cannot tell whether it was posted, and I will not send it twice. Look in the channel."
    ),
    PostingState.FLAGGED: "Not posted: I would flag this text. Edit it and try again.",
    PostingState.UNCHECKED: "Not posted: I could not check it just now. Try again.",
    PostingState.FORBIDDEN: "Not posted: you cannot write here just now, or I cannot see it.",
    PostingState.TO_PASTE: (
        "Not posted: this server's filters or slow mode may apply to you, and would not to me. "
        "Copy the text above and send it yourself."
    ),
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
