"""The words that features and the command line share. Each feature keeps its own beside it."""

from core.compass import Score
from core.result import Neutralization, Verdict

NAME = "POLQUAD"

# Commands
ABOUT_LAST = "Show your latest /neutralize answer again"
ABOUT_HELP = "What this bot does, and its commands"
ABOUT_NEUTRALIZE = "Get a calmer wording of your text, privately"
FOR_MEMBERS = "Everyone"
FOR_MODERATORS = "Moderators"
FOR_ADMINS = "Admins"
IN_MESSAGE_MENU = "In the menu of any message: {labels}"
NEUTRALIZE_ACTION = "Neutralize"
HELP = (
    "I show moderators stridently partisan posts in watched channels, with a calmer wording. "
    "I only suggest: I never delete or edit a post, and I judge messages, never people."
)
HELP_FOOTER = "Magnitude is the distance from the centre of the compass: 0 is neutral, 14 the most."
UNKNOWN_COMMAND = "I do not know that command. These are the ones I have."
UNKNOWN_CONTROL = "This control no longer works."
RATE_LIMITED = "You have reached the limit for that. Try again in {minutes} min."
NO_WORDS = "That text has no words in it."
COMMUNITY_ONLY = "This works only inside a server or workspace."

# Access
ADMINS_ONLY = "Only an admin can do that."

# Scores and rewrites
POSITION = "Position"
MAGNITUDE = "Magnitude"
BEFORE = "Before"
AFTER = "After"
REWRITE = "Suggested rewrite"
CONVERGED = "Converged: the rewrite scores as neutral."
NOT_CONVERGED = "Did not converge: the rewrite is calmer, but does not score as neutral."
NO_REWRITE = {
    Verdict.ALREADY_NEUTRAL: "This text is already neutral, so it needs no rewrite.",
    Verdict.NO_IMPROVEMENT: "No attempt was both faithful and calmer, so there is no rewrite.",
    Verdict.NO_POINT: "Without the insult there is no point left to make, so there is no rewrite.",
    Verdict.ABUSIVE: "This reads as a threat, a slur or dehumanising, so it gets no rewrite.",
}

# /neutralize
REQUEST_TITLE = "Neutralize"
NO_TEXT = "There are no words to work on. Try /neutralize followed by your text."
TOO_LONG = "That is too long. I can take up to {limit:,} characters."
WORKING = "Working on it: scoring the text."
HEARING_OPINIONS = "Working on it: hearing the perspectives."
WRITING = "Working on it: writing the rewrite."
WORKING_FOOTER = "If this reply stops changing, /polquad last has the answer for 24 hours."
DELAYED = "The model is not available just now. I will keep trying."
REQUEST_FAILED = "The model gave no usable answer, so I cannot say how this reads. Try again."
NO_REQUEST = "You have no /neutralize answer from the last 24 hours."
MODEL_CAVEAT = "Written by a language model. Check that it says what was meant."

# Cases
CASE_TITLE = "Case {id}: flagged post"
POST = "Post"
AUTHOR = "Author"
UNKNOWN_AUTHOR = "Unknown"
CHANNEL = "Channel"
OPEN_POST = "Open the post"
REWRITE_WAITING = "A rewrite is on its way."
REWRITE_FAILED = "The rewrite failed: the model gave no usable answer. The flag stands."
POST_EDITED = "The post was edited. This is its latest text."
POST_CLEARED = "The post was edited, and is no longer over the threshold."
POST_DELETED = "The post was deleted."
CASE_FOOTER = "Scored by {model}. Nothing has been done to the post."
PERSPECTIVES = "Perspectives"
PERSPECTIVES_TITLE = "Case {id}: perspectives"
PERSPECTIVES_FOOTER = "What each side would object to. A model wrote these, to inform the rewrite."
NO_PERSPECTIVES = "This case has no perspectives."
REVIEWERS_ONLY = "Only moderators can do that."
NO_CASE = "There is no such case here."


def position(score: Score) -> str:
    x, y = (round(axis, 1) + 0.0 for axis in (score.position.x, score.position.y))
    return f"{score.position.label} (x {x:+.1f}, y {y:+.1f})"


def magnitude(score: Score) -> str:
    return f"{score.magnitude:.1f}"


def reading(score: Score, *, hide_position: bool = False) -> str:
    if hide_position:
        return f"{MAGNITUDE} {magnitude(score)}"
    return f"{position(score)}, magnitude {magnitude(score)}"


def conclusion(result: Neutralization) -> str:
    if result.best is None:
        return NO_REWRITE[result.verdict]
    return CONVERGED if result.converged else NOT_CONVERGED
